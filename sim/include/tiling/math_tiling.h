// The host side of the element-wise functions and activations: how much scratch space they take.
#pragma once

#include <cstdint>

#include "ascsim/api/math_function.h"
#include "graph/tensor.h"
#include "tiling/platform/platform_ascendc.h"

namespace ascsim::api {

/// The bytes with which any algorithm of the function works in one pass, and a repeat at a time.
void math_scratch(Math function, const ge::Shape& shape, std::uint32_t type_size, std::uint32_t& most,
                  std::uint32_t& least, bool reuse_source = false);
/// One pass takes at most `factor` times the bytes of a source, and `extra` more.
void math_scratch_factor(Math function, std::uint32_t type_size, std::uint32_t& factor, std::uint32_t& extra);

}  // namespace ascsim::api

// The arguments after the name are what comes before the usual parameters.
#define ASCSIM_SIZES(Name, ...)                                                                       \
  inline void Get##Name##MaxMinTmpSize(__VA_ARGS__ const ge::Shape& srcShape, std::uint32_t typeSize, \
                                       bool isReuseSource, std::uint32_t& maxValue,                   \
                                       std::uint32_t& minValue) {                                     \
    ascsim::api::math_scratch(ascsim::api::Math::Name, srcShape, typeSize, maxValue, minValue,        \
                              isReuseSource);                                                         \
  }                                                                                                   \
  ASCSIM_FACTOR(Name, __VA_ARGS__)
#define ASCSIM_FACTOR(Name, ...)                                                                         \
  inline void Get##Name##TmpBufferFactorSize(__VA_ARGS__ std::uint32_t typeSize,                         \
                                             std::uint32_t& maxLiveNodeCount, std::uint32_t& extraBuf) { \
    ascsim::api::math_scratch_factor(ascsim::api::Math::Name, typeSize, maxLiveNodeCount, extraBuf);     \
  }
#define ASCSIM_PLAIN(Name) ASCSIM_SIZES(Name, )
#define ASCSIM_ON_CHIP(Name) ASCSIM_SIZES(Name, const platform_ascendc::PlatformAscendC&, )

namespace AscendC {

// clang-format off
ASCSIM_PLAIN(Sigmoid) ASCSIM_PLAIN(GeGLU) ASCSIM_PLAIN(ReGlu) ASCSIM_PLAIN(Floor) ASCSIM_PLAIN(Ceil) ASCSIM_PLAIN(Trunc)
ASCSIM_PLAIN(Frac) ASCSIM_PLAIN(Sign) ASCSIM_PLAIN(Fmod) ASCSIM_PLAIN(Axpy) ASCSIM_PLAIN(Hypot) ASCSIM_PLAIN(Clamp)
ASCSIM_PLAIN(Log) ASCSIM_PLAIN(Log2) ASCSIM_PLAIN(Log10) ASCSIM_PLAIN(Sin) ASCSIM_PLAIN(Cos) ASCSIM_PLAIN(Tan)
ASCSIM_PLAIN(Asin) ASCSIM_PLAIN(Acos) ASCSIM_PLAIN(Atan) ASCSIM_PLAIN(Sinh) ASCSIM_PLAIN(Cosh) ASCSIM_PLAIN(Tanh)
ASCSIM_PLAIN(Asinh) ASCSIM_PLAIN(Acosh) ASCSIM_PLAIN(Atanh) ASCSIM_PLAIN(Erf) ASCSIM_PLAIN(Erfc) ASCSIM_PLAIN(Lgamma)
ASCSIM_PLAIN(Digamma) ASCSIM_PLAIN(Xor)
ASCSIM_ON_CHIP(Round) ASCSIM_ON_CHIP(Rint) ASCSIM_ON_CHIP(Fma) ASCSIM_ON_CHIP(SinCos) ASCSIM_ON_CHIP(Where)
ASCSIM_ON_CHIP(IsNan) ASCSIM_ON_CHIP(IsInf) ASCSIM_ON_CHIP(BitwiseAnd) ASCSIM_ON_CHIP(BitwiseOr)
ASCSIM_ON_CHIP(BitwiseXor) ASCSIM_ON_CHIP(BitwiseNot) ASCSIM_ON_CHIP(LogicalAnd) ASCSIM_ON_CHIP(LogicalAnds)
ASCSIM_ON_CHIP(LogicalOr) ASCSIM_ON_CHIP(LogicalOrs) ASCSIM_ON_CHIP(LogicalXor) ASCSIM_ON_CHIP(LogicalNot)
ASCSIM_SIZES(Sin, const SinConfig&, ) ASCSIM_SIZES(Cos, const CosConfig&, )
ASCSIM_FACTOR(Exp, ) ASCSIM_FACTOR(SwiGLU, )
ASCSIM_FACTOR(Power, bool /*baseIsTensor*/, bool /*expIsTensor*/, bool /*typeIsInt*/, )

inline bool GetExpMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, bool /*isReuseSource*/,
                                std::uint32_t& maxValue, std::uint32_t& minValue) {
  // clang-format on
  ascsim::api::math_scratch(ascsim::api::Math::Exp, srcShape, typeSize, maxValue, minValue);
  return true;
}

inline void GetPowerMaxMinTmpSize(const ge::Shape& srcShape1, const ge::Shape& srcShape2, bool /*typeIsInt*/,
                                  std::uint32_t typeSize, bool /*isReuseSource*/, std::uint32_t& maxValue,
                                  std::uint32_t& minValue) {
  const ge::Shape& larger = srcShape1.GetShapeSize() < srcShape2.GetShapeSize() ? srcShape2 : srcShape1;
  ascsim::api::math_scratch(ascsim::api::Math::Power, larger, typeSize, maxValue, minValue);
}

inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, std::uint32_t& maxValue,
                                   std::uint32_t& minValue, bool /*isReuseSource*/) {
  ascsim::api::math_scratch(ascsim::api::Math::SwiGLU, srcShape, typeSize, maxValue, minValue);
}

/// Silu and Swish work in `dst`.
inline void GetSiluTmpSize(const ge::Shape& /*srcShape*/, std::uint32_t /*typeSize*/, bool /*isReuseSource*/,
                           std::uint32_t& maxValue, std::uint32_t& minValue) {
  maxValue = minValue = 0;
}

inline void GetSwishTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, bool isReuseSource,
                            std::uint32_t& maxValue, std::uint32_t& minValue) {
  GetSiluTmpSize(srcShape, typeSize, isReuseSource, maxValue, minValue);
}

/// These three serve all forms of Gelu, of which FasterGeluV2 takes the most.
inline void GetGeluMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, std::uint32_t& maxValue,
                                 std::uint32_t& minValue) {
  ascsim::api::math_scratch(ascsim::api::Math::FasterGeluV2, srcShape, typeSize, maxValue, minValue);
}
std::uint32_t GetGeluMaxTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize);
std::uint32_t GetGeluMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize);

void GetCumSumMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, bool isLastAxis,
                            bool isReuseSource, std::uint32_t& maxValue, std::uint32_t& minValue);

}  // namespace AscendC

#undef ASCSIM_SIZES
#undef ASCSIM_FACTOR
#undef ASCSIM_PLAIN
#undef ASCSIM_ON_CHIP
