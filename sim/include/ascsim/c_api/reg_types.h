// The C API's register variables, which are those of `Reg::` under other names, its masks and barriers.
#pragma once

#include "ascsim/api/reg.h"
#include "ascsim/c_api/call.h"

namespace ascsim::c_api {

template <class T>
using Vector = AscendC::Reg::RegTensor<T>;

}  // namespace ascsim::c_api

using vector_bool = AscendC::Reg::MaskReg;
using vector_load_unalign = AscendC::Reg::UnalignRegForLoad;
using vector_store_unalign = AscendC::Reg::UnalignRegForStore;

#define ASCSIM_VECTOR(type) using vector_##type = ascsim::c_api::Vector<type>;
// clang-format off
ASCSIM_VECTOR(int8_t) ASCSIM_VECTOR(int16_t) ASCSIM_VECTOR(int32_t) ASCSIM_VECTOR(int64_t)
ASCSIM_VECTOR(uint8_t) ASCSIM_VECTOR(uint16_t) ASCSIM_VECTOR(uint32_t) ASCSIM_VECTOR(uint64_t)
ASCSIM_VECTOR(half) ASCSIM_VECTOR(bfloat16_t) ASCSIM_VECTOR(float) ASCSIM_VECTOR(hifloat8_t)
ASCSIM_VECTOR(fp8_e4m3fn_t) ASCSIM_VECTOR(fp8_e5m2_t) ASCSIM_VECTOR(fp8_e8m0_t)
ASCSIM_VECTOR(int4x2_t) ASCSIM_VECTOR(fp4x2_e2m1_t) ASCSIM_VECTOR(fp4x2_e1m2_t)
#undef ASCSIM_VECTOR

/// In the order of `Reg::MaskPattern`.
enum asc_mask_pattern {
  PAT_ALL, PAT_VL1, PAT_VL2, PAT_VL3, PAT_VL4, PAT_VL8, PAT_VL16, PAT_VL32, PAT_VL64, PAT_VL128, PAT_M3, PAT_M4,
  PAT_H, PAT_Q, PAT_ALLF = 15
};
// clang-format on

#define ASCSIM_MASKS(bits)                                                                       \
  ASCSIM_API vector_bool asc_create_mask_b##bits(asc_mask_pattern pat_mode) {                    \
    return {ascsim::isa::reg::create_mask(ascsim::api::mask_shape<uint##bits##_t>(),             \
                                          static_cast<AscendC::Reg::MaskPattern>(pat_mode), 0)}; \
  }                                                                                              \
  ASCSIM_API vector_bool asc_update_mask_b##bits(std::uint32_t& value) {                         \
    return AscendC::Reg::UpdateMask<uint##bits##_t>(value);                                      \
  }                                                                                              \
  ASCSIM_API void asc_intlv_b##bits(vector_bool& dst0, vector_bool& dst1, vector_bool src0,      \
                                    vector_bool src1) {                                          \
    AscendC::Reg::Interleave<uint##bits##_t>(dst0, dst1, src0, src1);                            \
  }                                                                                              \
  ASCSIM_API void asc_deintlv_b##bits(vector_bool& dst0, vector_bool& dst1, vector_bool src0,    \
                                      vector_bool src1) {                                        \
    AscendC::Reg::DeInterleave<uint##bits##_t>(dst0, dst1, src0, src1);                          \
  }
ASCSIM_MASKS(8)
ASCSIM_MASKS(16)
ASCSIM_MASKS(32)
#undef ASCSIM_MASKS

ASCSIM_API vector_bool asc_get_mask_spr_b16() { return AscendC::Reg::MoveMask<std::uint16_t>(); }
ASCSIM_API vector_bool asc_get_mask_spr_b32() { return AscendC::Reg::MoveMask<std::uint32_t>(); }

// clang-format off
enum MEM_TYPE {
  VV_ALL, VST_VLD, VLD_VST, VST_VST, VS_ALL, VST_LD, VLD_ST, VST_ST, SV_ALL, ST_VLD, LD_VST, ST_VST,
  SS_ALL, ST_LD, LD_ST, ST_ST
};
// clang-format on

ASCSIM_API void asc_mem_bar(MEM_TYPE mem_type) {
  // Scalar accesses are in order already.
  if (mem_type >= SS_ALL) return;
  using Side = AscendC::Reg::MemType;
  constexpr Side kVector[] = {Side::VEC_ALL, Side::VEC_STORE, Side::VEC_LOAD};
  constexpr Side kScalar[] = {Side::SCALAR_ALL, Side::SCALAR_STORE, Side::SCALAR_LOAD};
  // Each group of four runs: all, store to load, load to store, store to store.
  constexpr int kEarlier[] = {0, 1, 2, 1};
  constexpr int kLater[] = {0, 2, 1, 1};
  const Side* const earlier = mem_type >= SV_ALL ? kScalar : kVector;
  const Side* const later = mem_type / 4 == 1 ? kScalar : kVector;
  ascsim::isa::reg::local_barrier(earlier[kEarlier[mem_type % 4]], later[kLater[mem_type % 4]]);
}
