// The C API's copies between GM and UB, and the registers that shape them.
#pragma once

#include "ascsim/c_api/instructions.h"

// clang-format off
enum class asc_load_l2_cache_mode : std::uint8_t {
  NORMAL_FIRST_VICTIM, NORMAL_LAST_VICTIM, NORMAL_PERSISTENT, NOTALLOC_KEEP = 4, NOTALLOC_CLEAN, NOTALLOC_DROP
};
enum class asc_store_l2_cache_mode : std::uint8_t {
  NORMAL_FIRST_VICTIM, NORMAL_LAST_VICTIM, NORMAL_PERSISTENT, NOTALLOC_CLEAN = 4
};
// clang-format on

union asc_ndim_pad_count_config {
  std::uint64_t config = 0;
  struct {
    std::uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count;
    std::uint8_t loop3_lp_count, loop3_rp_count, loop4_lp_count, loop4_rp_count;
  };
};

namespace ascsim::c_api {

/// A policy as an enumerator or, in the older forms, a number. All that is modelled is whether L2 is used.
template <class Policy>
struct CacheMode {
  bool bypass;

  ASCSIM_API CacheMode(Policy policy) : bypass(policy >= Policy{4}) {}
  ASCSIM_API CacheMode(std::uint8_t policy) : CacheMode(Policy{policy}) {}
};
using LoadCacheMode = CacheMode<asc_load_l2_cache_mode>;
using StoreCacheMode = CacheMode<asc_store_l2_cache_mode>;

/// `exact` copies need not be whole blocks on dav-2201.
void copy_bytes(CallInfo call, const Ends& ends, std::uint32_t bytes, bool exact);
/// The last two arguments of the call, whose meaning and order depend on the architecture.
void copy_bursts(CallInfo call, const Ends& ends, std::uint32_t count, std::uint32_t length,
                 std::uint32_t first, std::uint32_t second);
/// dav-2201's form, with both gaps in blocks.
void copy_with_gaps(CallInfo call, const Ends& ends, isa::Bursts bursts, std::uint32_t left,
                    std::uint32_t right);
/// dav-3510's form.
void copy_with_pitches(CallInfo call, const Ends& ends, std::uint32_t length, const isa::Loop& runs,
                       std::uint32_t left = 0, std::uint32_t right = 0, bool constant_padding = false);
void copy_axes(CallInfo call, const Ends& ends, const std::uint32_t (&sizes)[5], std::uint32_t left,
               std::uint32_t right, bool constant_padding);

void set_loop_sizes(CallInfo call, Route route, std::uint64_t inner, std::uint64_t outer);
void set_loop_strides(CallInfo call, Route route, int loop, std::uint64_t src, std::uint64_t dst);
void set_axis_strides(CallInfo call, int axis, std::uint64_t dst, std::uint64_t src);
void set_axis_padding(std::uint64_t counts);
void set_axis_pad_value(std::uint64_t value, DType type);

}  // namespace ascsim::c_api

#define ASCSIM_COPY(name, call, route)                                                                   \
  ASCSIM_API void name(void* dst, const void* src, std::uint32_t size) {                                 \
    ascsim::c_api::copy_bytes(call, {ascsim::c_api::Route::route, dst, src}, size, false);               \
  }                                                                                                      \
  ASCSIM_API void name(void* dst, const void* src, std::uint32_t n_burst, std::uint32_t len_burst,       \
                       std::uint32_t first, std::uint32_t second) {                                      \
    ascsim::c_api::copy_bursts(call, {ascsim::c_api::Route::route, dst, src}, n_burst, len_burst, first, \
                               second);                                                                  \
  }
ASCSIM_AND_SYNC(ASCSIM_COPY, asc_copy_gm2ub, gm2ub)
ASCSIM_AND_SYNC(ASCSIM_COPY, asc_copy_ub2gm, ub2gm)
ASCSIM_AND_SYNC(ASCSIM_COPY, asc_copy_ub2ub, ub2ub)
#undef ASCSIM_COPY

#define ASCSIM_ENDS(route, bypass) \
  { ascsim::c_api::Route::route, dst, src, ascsim::dtype_of<T>, bypass }
#define ASCSIM_COPY_ALIGN(name, call, route)                                                               \
  template <class T>                                                                                       \
  ASCSIM_API void name(T* dst, const T* src, std::uint32_t size) {                                         \
    ascsim::c_api::copy_bytes(call, ASCSIM_ENDS(route, false), size, true);                                \
  }                                                                                                        \
  template <class T>                                                                                       \
  ASCSIM_API void name(T* dst, const T* src, std::uint32_t n_burst, std::uint32_t len_burst,               \
                       std::uint32_t left_padding_num, std::uint32_t right_padding_num,                    \
                       std::uint32_t src_gap, std::uint32_t dst_gap) {                                     \
    ascsim::c_api::copy_with_gaps(call, ASCSIM_ENDS(route, false), {n_burst, len_burst, src_gap, dst_gap}, \
                                  left_padding_num, right_padding_num);                                    \
  }
ASCSIM_AND_SYNC(ASCSIM_COPY_ALIGN, asc_copy_gm2ub_align, gm2ub)
ASCSIM_AND_SYNC(ASCSIM_COPY_ALIGN, asc_copy_ub2gm_align, ub2gm)
#undef ASCSIM_COPY_ALIGN

template <class T>
ASCSIM_API void asc_copy_gm2ub_align(T* dst, const T* src, std::uint32_t n_burst, std::uint32_t len_burst,
                                     std::uint32_t left_padding_num, std::uint32_t right_padding_num,
                                     bool enable_constant_pad, ascsim::c_api::LoadCacheMode l2_cache_mode,
                                     std::uint64_t src_stride, std::uint32_t dst_stride) {
  ascsim::c_api::copy_with_pitches({"asc_copy_gm2ub_align"}, ASCSIM_ENDS(gm2ub, l2_cache_mode.bypass),
                                   len_burst, {n_burst, src_stride, dst_stride}, left_padding_num,
                                   right_padding_num, enable_constant_pad);
}

template <class T>
ASCSIM_API void asc_copy_ub2gm_align(T* dst, const T* src, std::uint32_t n_burst, std::uint32_t len_burst,
                                     ascsim::c_api::StoreCacheMode l2_cache_mode, std::uint64_t dst_stride,
                                     std::uint32_t src_stride) {
  ascsim::c_api::copy_with_pitches({"asc_copy_ub2gm_align"}, ASCSIM_ENDS(ub2gm, l2_cache_mode.bypass),
                                   len_burst, {n_burst, src_stride, dst_stride});
}

template <class T>
ASCSIM_API void asc_ndim_copy_gm2ub(T* dst, const T* src, std::uint32_t loop0_size, std::uint32_t loop1_size,
                                    std::uint32_t loop2_size, std::uint32_t loop3_size,
                                    std::uint32_t loop4_size, std::uint32_t loop0_lp_count,
                                    std::uint32_t loop0_rp_count, bool padding_mode,
                                    ascsim::c_api::LoadCacheMode l2_cache_mode) {
  ascsim::c_api::copy_axes({"asc_ndim_copy_gm2ub"}, ASCSIM_ENDS(gm2ub, l2_cache_mode.bypass),
                           {loop0_size, loop1_size, loop2_size, loop3_size, loop4_size}, loop0_lp_count,
                           loop0_rp_count, padding_mode);
}
#undef ASCSIM_ENDS

template <class T>
ASCSIM_API void asc_set_copy_pad_val(T pad_value) {
  ascsim::isa::set_pad_value(ascsim::scalar_bits(pad_value));
}
ASCSIM_API void asc_set_gm2ub_pad(std::uint32_t pad_val) { asc_set_copy_pad_val(pad_val); }

template <class T>
ASCSIM_API void asc_set_ndim_pad_value(T pad_value) {
  ascsim::c_api::set_axis_pad_value(ascsim::scalar_bits(pad_value), ascsim::dtype_of<T>);
}
ASCSIM_API void asc_set_ndim_pad_count(const asc_ndim_pad_count_config& config) {
  ascsim::c_api::set_axis_padding(config.config);
}

#define ASCSIM_AXIS(axis)                                                                                 \
  ASCSIM_API void asc_set_ndim_loop##axis##_stride(std::uint64_t dst_stride, std::uint64_t src_stride) {  \
    ascsim::c_api::set_axis_strides({"asc_set_ndim_loop" #axis "_stride"}, axis, dst_stride, src_stride); \
  }
ASCSIM_AXIS(0)
ASCSIM_AXIS(1)
ASCSIM_AXIS(2)
ASCSIM_AXIS(3)
ASCSIM_AXIS(4)
#undef ASCSIM_AXIS

#define ASCSIM_LOOP(route, loop)                                                                \
  ASCSIM_API void asc_set_##route##_loop##loop##_stride(std::uint64_t src_stride,               \
                                                        std::uint64_t dst_stride) {             \
    ascsim::c_api::set_loop_strides({"asc_set_" #route "_loop" #loop "_stride"},                \
                                    ascsim::c_api::Route::route, loop, src_stride, dst_stride); \
  }
#define ASCSIM_LOOPS(route)                                                                                  \
  ASCSIM_LOOP(route, 1)                                                                                      \
  ASCSIM_LOOP(route, 2)                                                                                      \
  ASCSIM_API void asc_set_##route##_loop_size(std::uint64_t loop1_size, std::uint64_t loop2_size) {          \
    ascsim::c_api::set_loop_sizes({"asc_set_" #route "_loop_size"}, ascsim::c_api::Route::route, loop1_size, \
                                  loop2_size);                                                               \
  }
ASCSIM_LOOPS(gm2ub)
ASCSIM_LOOPS(ub2gm)
#undef ASCSIM_LOOPS
#undef ASCSIM_LOOP

#define ASCSIM_ATOMIC(op, suffix, type)                                                      \
  ASCSIM_API void asc_set_atomic_##op##_##suffix() {                                         \
    ascsim::isa::set_atomic_op("asc_set_atomic_" #op "_" #suffix, ascsim::isa::AtomicOp::op, \
                               ascsim::DType::type);                                         \
  }
#define ASCSIM_ATOMICS(op)        \
  ASCSIM_ATOMIC(op, int8, i8)     \
  ASCSIM_ATOMIC(op, int16, i16)   \
  ASCSIM_ATOMIC(op, int, i32)     \
  ASCSIM_ATOMIC(op, bfloat, bf16) \
  ASCSIM_ATOMIC(op, float16, f16) \
  ASCSIM_ATOMIC(op, float, f32)
ASCSIM_ATOMICS(add)
ASCSIM_ATOMICS(max)
ASCSIM_ATOMICS(min)
#undef ASCSIM_ATOMICS
#undef ASCSIM_ATOMIC
ASCSIM_API void asc_set_atomic_none() { ascsim::isa::disable_atomic(); }
