// Names the element-wise functions of the high-level API, for kernels and for the host's sizing functions.
#pragma once

#include <cstdint>

namespace ascsim::api {

/// Named as the API's functions are.
// clang-format off
enum class Math : std::uint8_t {
  Sigmoid, Silu, Swish, Gelu, FasterGelu, FasterGeluV2, SwiGLU, GeGLU, ReGlu,
  Floor, Ceil, Round, Rint, Trunc, Frac, Sign, Fmod, Fma, Axpy, Hypot, Clamp, ClampMin, ClampMax,
  Exp, Log, Log2, Log10, Power, Sin, Cos, SinCos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh,
  Erf, Erfc, Lgamma, Digamma,
  Xor, BitwiseAnd, BitwiseOr, BitwiseXor, BitwiseNot,
  LogicalAnd, LogicalAnds, LogicalOr, LogicalOrs, LogicalXor, LogicalNot, IsNan, IsInf, IsFinite, Where,
  count
};
// clang-format on

}  // namespace ascsim::api

namespace AscendC {

enum class SinAlgo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
enum class CosAlgo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };

struct SinConfig {
  SinAlgo algo = SinAlgo::POLYNOMIAL_APPROXIMATION;
};
struct CosConfig {
  CosAlgo algo = CosAlgo::POLYNOMIAL_APPROXIMATION;
};

}  // namespace AscendC
