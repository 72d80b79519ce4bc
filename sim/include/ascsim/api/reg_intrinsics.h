// The compiler's own functions that only dav-3510 has: those on registers, and its copies.
#pragma once

// Programs for dav-2201 are free to define these names themselves.
#if !defined(__NPU_ARCH__) || __NPU_ARCH__ != 2201

#include "ascsim/api/intrinsics.h"
#include "ascsim/c_api/movement.h"
#include "ascsim/c_api/reg_types.h"

namespace ascsim::api::raw {

template <auto value>
struct Choice {};

}  // namespace ascsim::api::raw

inline constexpr ascsim::api::raw::Choice<AscendC::Reg::MaskMergeMode::ZEROING> MODE_ZEROING{};
inline constexpr ascsim::api::raw::Choice<AscendC::Reg::MaskMergeMode::MERGING> MODE_MERGING{};
inline constexpr ascsim::api::raw::Choice<AscendC::Reg::HistogramsBinType::BIN0> Bin_N0{};
inline constexpr ascsim::api::raw::Choice<AscendC::Reg::HistogramsBinType::BIN1> Bin_N1{};

ASCSIM_API vector_bool pset_b8(asc_mask_pattern pattern) { return asc_create_mask_b8(pattern); }
ASCSIM_API vector_bool pset_b16(asc_mask_pattern pattern) { return asc_create_mask_b16(pattern); }
ASCSIM_API vector_bool pset_b32(asc_mask_pattern pattern) { return asc_create_mask_b32(pattern); }
ASCSIM_API void mem_bar(MEM_TYPE type) { asc_mem_bar(type); }

template <class T, class Scalar, AscendC::Reg::MaskMergeMode mode>
ASCSIM_API void vdup(AscendC::Reg::RegTensor<T>& dst, Scalar scalar, vector_bool mask,
                     ascsim::api::raw::Choice<mode>) {
  AscendC::Reg::Duplicate<T, mode>(dst, scalar, mask);
}

#define ASCSIM_HISTOGRAM(name, type)                                                                         \
  template <AscendC::Reg::HistogramsBinType bin>                                                             \
  ASCSIM_API void name(vector_uint16_t& dst, vector_uint8_t src, vector_bool mask,                           \
                       ascsim::api::raw::Choice<bin>) {                                                      \
    AscendC::Reg::Histograms<std::uint8_t, std::uint16_t, bin, AscendC::Reg::HistogramsType::type>(dst, src, \
                                                                                                   mask);    \
  }
ASCSIM_HISTOGRAM(dhistv2, FREQUENCY)
ASCSIM_HISTOGRAM(chistv2, ACCUMULATE)
#undef ASCSIM_HISTOGRAM

template <class T>
ASCSIM_API void copy_gm_to_ubuf_align_v2(T* dst, const T* src, std::uint8_t /*sid*/, std::uint32_t bursts,
                                         std::uint32_t bytes, std::uint32_t left, std::uint32_t right,
                                         bool constant_padding, ascsim::c_api::LoadCacheMode cache,
                                         std::uint64_t src_stride, std::uint32_t dst_stride) {
  using namespace ascsim::c_api;
  copy_with_pitches({"copy_gm_to_ubuf_align_v2"}, {Route::gm2ub, dst, src, ascsim::dtype_of<T>, cache.bypass},
                    bytes, {bursts, src_stride, dst_stride}, left, right, constant_padding);
}

ASCSIM_API void copy_ubuf_to_gm_align_v2(void* dst, const void* src, std::uint8_t /*sid*/,
                                         std::uint32_t bursts, std::uint32_t bytes,
                                         ascsim::c_api::StoreCacheMode cache, std::uint64_t dst_stride,
                                         std::uint32_t src_stride) {
  using namespace ascsim::c_api;
  copy_with_pitches({"copy_ubuf_to_gm_align_v2"}, {Route::ub2gm, dst, src, ascsim::DType::u8, cache.bypass},
                    bytes, {bursts, src_stride, dst_stride});
}

#endif
