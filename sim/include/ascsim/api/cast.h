// Conversions between element types, of tensors and of scalars.
#pragma once

#include "ascsim/api/arguments.h"

namespace AscendC {

template <class T, class U>
ASCSIM_API void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode,
                     std::int64_t count) {
  using namespace ascsim;
  isa::cast(isa::Extent::first(count), api::lanes_of(dst), api::lanes_of(src), api::round_of(roundMode));
}

template <class T, class U, bool isSetMask = true>
ASCSIM_API void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode,
                     ascsim::api::AnyMask mask, std::int64_t repeatTime,
                     const UnaryRepeatParams& repeatParams) {
  ascsim::isa::cast(mask.repeated(repeatTime, isSetMask), ascsim::api::dst_of(dst, repeatParams),
                    ascsim::api::src_of(src, repeatParams), ascsim::api::round_of(roundMode));
}

template <class T, RoundMode roundMode>
ASCSIM_API void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, std::int64_t count) {
  using namespace ascsim;
  isa::truncate(isa::Extent::first(count), api::lanes_of(dst), api::lanes_of(src), api::round_of(roundMode));
}

#define ASCSIM_CAST_DEQUANT(Name)                                                                       \
  template <class T, class U, bool isVecDeq = true, bool halfBlock = true>                              \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, std::int64_t count) {      \
    ascsim::isa::cast_dequantise(ascsim::isa::Extent::first(count), ascsim::api::lanes_of(dst),         \
                                 ascsim::api::lanes_of(src), isVecDeq, halfBlock);                      \
  }                                                                                                     \
  template <class T, class U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>       \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascsim::api::AnyMask mask, \
                       std::int64_t repeatTime, const UnaryRepeatParams& repeatParams) {                \
    ascsim::isa::cast_dequantise(mask.repeated(repeatTime, isSetMask),                                  \
                                 ascsim::api::dst_of(dst, repeatParams),                                \
                                 ascsim::api::src_of(src, repeatParams), isVecDeq, halfBlock);          \
  }
ASCSIM_CAST_DEQUANT(CastDequant)
ASCSIM_CAST_DEQUANT(CastDeq)
#undef ASCSIM_CAST_DEQUANT

inline constexpr std::uint8_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
  VdeqInfo() = default;
  VdeqInfo(const float scales[], const std::int16_t offsets[], const bool signModes[]) {
    for (int i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
      vdeqScale[i] = scales[i];
      vdeqOffset[i] = offsets[i];
      vdeqSignMode[i] = signModes[i];
    }
  }

  float vdeqScale[VDEQ_TENSOR_SIZE] = {};
  std::int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
  bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

ASCSIM_API void SetDeqScale(half scale) { ascsim::isa::set_half_scale(scale.code); }

ASCSIM_API void SetDeqScale(float scale, std::int16_t offset, bool signMode) {
  ascsim::isa::set_dequantisation(scale, offset, signMode);
}

template <class T>
ASCSIM_API void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& vdeqInfo) {
  ascsim::isa::set_dequantisation(ascsim::api::ref(vdeq), ascsim::dtype_of<PrimT<T>>, vdeqInfo.vdeqScale,
                                  vdeqInfo.vdeqOffset, vdeqInfo.vdeqSignMode);
}

template <class T, class U, RoundMode roundMode>
ASCSIM_API U Cast(T valueIn) {
  static_assert(std::is_same_v<T, float> && (std::is_same_v<U, half> || std::is_same_v<U, std::int32_t>),
                "a scalar Cast with a rounding mode converts float to half or int32_t");
  const std::uint32_t result =
      ascsim::isa::cast_scalar(valueIn, ascsim::dtype_of<U>, ascsim::api::round_of(roundMode));
  if constexpr (std::is_same_v<U, half>) {
    return half::from_bits(result);
  } else {
    return static_cast<U>(result);
  }
}

constexpr bfloat16_t Cast(const float& fVal) { return fVal; }

template <class T, class U = float, std::enable_if_t<ascsim::numbers::is_narrow<T>, int> = 0>
constexpr U Cast(T bVal) {
  return static_cast<float>(bVal);
}

// Older names.
template <class T, class U, RoundMode roundMode>
ASCSIM_API U ScalarCast(T valueIn) {
  return Cast<T, U, roundMode>(valueIn);
}

constexpr bfloat16_t ToBfloat16(const float& fVal) { return fVal; }

template <class T>
constexpr float ToFloat(const T& bVal) {
  return static_cast<float>(bVal);
}

}  // namespace AscendC
