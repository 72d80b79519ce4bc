// The driver includes this after the precompiled header, when it compiles a file for cube cores.
#pragma once

#undef __DAV_VEC__
#undef __DAV_C220_VEC__
#undef __DAV_C310_VEC__

#define __DAV_CUBE__ 1
#if __NPU_ARCH__ == 2201
#define __DAV_C220_CUBE__ 1
#else
#define __DAV_C310_CUBE__ 1
#endif
