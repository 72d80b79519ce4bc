// The keywords, macros and constants that the vendor's compiler has built in.
// Here the keywords mean nothing, which is enough for a plain C++ compiler. Under `ascsim cc`, markers.h
// redefines those that the rewriter acts on.
#pragma once

#include <stdint.h>

#include "ascsim/kernel_type.h"
#include "ascsim/runtime.h"
#include "models/isa/fault.h"
#include "models/vf/scope.h"

#define __global__
#define __aicore__
#define __host__
#define __forceinline__ inline
#define __host_aicore__
#define __vector__
#define __cube__
#define __kfc_workspace__
#define __mix__(cube, vector)
#define __schedmode__(mode)
#define __simd_vf__
#define __simd_callee__
#define __simt_vf__
#define __simt_callee__
#define __launch_bounds__(threads)
#define __maxnreg__(registers)
#define LAUNCH_BOUND(threads) __launch_bounds__(threads)
#define __no_simd_vf_fusion__
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __BLOCK_LOCAL__
#define __VEC_SCOPE__ if (const ::ascsim::isa::VfScope ascsim_vf_scope; true)

#define __gm__
#define __ubuf__
#define __local_mem__ __ubuf__
#define GM_ADDR __gm__ uint8_t*
// A pointer into a memory of the cube core holds an offset, and leads nowhere.
#define __ca__
#define __cb__
#define __cc__
#define __cbuf__
#define __fbuf__
#define __ssbuf__

#define __bf16 bfloat16_t

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

extern "C" {
/// The scalar unit switches these as it switches cores. Host files may have variables of the same names.
extern int64_t block_idx asm("ascsim_block_idx");
extern int64_t block_num asm("ascsim_block_num");
}

namespace AscendC {
inline constexpr int32_t MIX = 0;
inline constexpr int32_t AIC = 1;
inline constexpr int32_t AIV = 2;
}  // namespace AscendC

/// In the text for cube cores, the rewriter replaces this name.
inline constexpr int32_t g_coreType = AscendC::AIV;
// Written after `if`, with no parentheses.
#define ASCEND_IS_AIV constexpr(g_coreType == ::AscendC::AIV)
#define ASCEND_IS_AIC constexpr(g_coreType == ::AscendC::AIC)
#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_AIC ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != ::AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != ::AscendC::AIC)

#ifdef __NPU_ARCH__
inline constexpr uint64_t ASC_UB_SIZE = __NPU_ARCH__ == 2201 ? 192 * 1024 - 256 : 248 * 1024;
#endif

namespace ascsim::api {

/// The key that the host chose for the next launches.
std::uint64_t tiling_key();
void set_tiling_key(std::uint64_t key);

}  // namespace ascsim::api

#define TILING_KEY_IS(key) (::ascsim::api::tiling_key() == (key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))
// These two are written with a semicolon after them, and without. The rewriter moves them to the launch.
#define KERNEL_TASK_TYPE_DEFAULT(type) ;
#define KERNEL_TASK_TYPE(key, type) ;
// An operator's build writes this for the type that ASCENDC_TPL_KERNEL_TYPE_SEL chooses.
#define KERNEL_TASK_TYPE_OF_FILE(type)

/// For tilings that are constants of the build.
template <class T>
constexpr T convert_from_bytes(const unsigned char* bytes) {
  struct {
    unsigned char each[sizeof(T)];
  } copy{};
  for (unsigned i = 0; i < sizeof(T); ++i) copy.each[i] = bytes[i];
  return __builtin_bit_cast(T, copy);
}
