// Functions between these two are compiled as device code is: each access that is written is made, and seen.
#pragma once

#if !defined(ASCSIM_DEVICE_LEVEL)
#define ASCSIM_BEGIN_DEVICE_CODE
#define ASCSIM_END_DEVICE_CODE
#elif defined(__clang__)
#define ASCSIM_BEGIN_DEVICE_CODE _Pragma("clang optimize off")
#define ASCSIM_END_DEVICE_CODE _Pragma("clang optimize on")
#else
#define ASCSIM_BEGIN_DEVICE_CODE \
  _Pragma("GCC push_options") _Pragma("GCC optimize(\"Og,no-tree-fre,no-tree-dce\")")
#define ASCSIM_END_DEVICE_CODE _Pragma("GCC pop_options")
#endif
