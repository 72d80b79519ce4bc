// The keywords of Ascend C.
#pragma once

#include "ascsim/runtime.h"
#include "models/isa/vf_scope.h"

#define __global__
#define __aicore__
#define __vector__
#define __gm__
#define __ubuf__
#define __local_mem__
#define __simd_vf__
#define __simd_callee__
#define GM_ADDR __gm__ uint8_t*
#define __VEC_SCOPE__ if (::ascsim::isa::VfScope ascsim_vf_scope; true)
