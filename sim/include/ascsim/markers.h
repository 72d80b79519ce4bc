// The driver includes this ahead of every Ascend C file. A keyword that expands to itself survives
// preprocessing, and the rewriter then finds it.
#pragma once

#include "ascsim/dialect.h"
#include "ascsim/launch.h"

#undef __global__
#define __global__ __global__
#undef __aicore__
#define __aicore__ __aicore__
#undef __host_aicore__
#define __host_aicore__ __aicore__
#undef __vector__
#define __vector__ __vector__
#undef __mix__
#define __mix__(cube, vector) __mix__(cube, vector)
#undef __schedmode__
#define __schedmode__(mode) __schedmode__(mode)
#undef __simd_vf__
#define __simd_vf__ __simd_vf__
#undef __simd_callee__
#define __simd_callee__ __simd_callee__
#undef __simt_vf__
#define __simt_vf__ __simt_vf__
#undef __simt_callee__
#define __simt_callee__ __simt_callee__
#undef __launch_bounds__
#define __launch_bounds__(threads) __launch_bounds__(threads)
#undef __maxnreg__
#define __maxnreg__(registers) __maxnreg__(registers)
#undef __ubuf__
#define __ubuf__ __ubuf__
#undef __BLOCK_LOCAL__
#define __BLOCK_LOCAL__ __BLOCK_LOCAL__
#undef __VEC_SCOPE__
#define __VEC_SCOPE__ __VEC_SCOPE__
#undef __cube__
#define __cube__ __cube__
#undef __kfc_workspace__
#define __kfc_workspace__ __kfc_workspace__
#undef KERNEL_TASK_TYPE_DEFAULT
#define KERNEL_TASK_TYPE_DEFAULT(type) KERNEL_TASK_TYPE_DEFAULT(type);
#undef KERNEL_TASK_TYPE_OF_FILE
#define KERNEL_TASK_TYPE_OF_FILE(type) KERNEL_TASK_TYPE_OF_FILE(type);
#undef KERNEL_TASK_TYPE
#define KERNEL_TASK_TYPE(key, type) KERNEL_TASK_TYPE((TILING_KEY_IS(key)), type);
