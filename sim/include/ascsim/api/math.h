// The element-wise functions and activations of the high-level API, and CumSum.
#pragma once

#include <cstdint>

#include "ascsim/api/arguments.h"
#include "ascsim/api/math_function.h"

namespace ascsim::api {

using ScratchTensor = AscendC::LocalTensor<std::uint8_t>;

/// A count that a call may leave out, to work on all of its first source.
struct Count {
  std::int64_t value = -1;

  Count() = default;
  ASCSIM_API Count(std::uint32_t count) : value(count) {}
};

/// A tensor of `T` or a scalar.
template <class T>
struct Lanes {
  isa::Argument argument;
  std::uint32_t size = 0;

  ASCSIM_API Lanes(const AscendC::LocalTensor<T>& tensor)
      : argument(lanes_of(tensor)), size(tensor.GetSize()) {}
  template <class Scalar, class = std::enable_if_t<!is_local_tensor<Scalar>>>
  ASCSIM_API Lanes(const Scalar& scalar) : argument(scalar_for<T>(scalar)) {}
};

/// In a variant: the call may overwrite its source.
inline constexpr std::uint32_t kReusesSource = 1U << 31;

struct MathArgs {
  Math function;
  std::uint32_t variant;  // the algorithm, or its number of terms or rounds; 0 is the default
  const LocalView* scratch;
  std::uint32_t count;
  isa::Argument dst;
  isa::Argument sources[3];
  std::int64_t second_size = -1;  // of src1, if the call left out the count
};

void math(const MathArgs& args);
void sin_cos(const MathArgs& sine, const isa::Argument& cosine);

template <class T>
ASCSIM_API void math(Math function, std::uint32_t variant, const LocalView* scratch, Count count,
                     const AscendC::LocalTensor<T>& dst, const Given<Lanes<T>>& a,
                     const isa::Argument& b = {}, const isa::Argument& c = {}) {
  const auto lanes = static_cast<std::uint32_t>(count.value < 0 ? a.size : count.value);
  math({function, variant, scratch, lanes, lanes_of(dst), {a.argument, b, c}});
}

template <class T>
ASCSIM_API void math(Math function, std::uint32_t variant, const LocalView* scratch, Count count,
                     const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& a,
                     const AscendC::LocalTensor<T>& b) {
  const auto lanes = static_cast<std::uint32_t>(count.value < 0 ? a.GetSize() : count.value);
  math({function,
        variant,
        scratch,
        lanes,
        lanes_of(dst),
        {lanes_of(a), lanes_of(b)},
        count.value < 0 ? b.GetSize() : std::int64_t{-1}});
}

struct CumSumArgs {
  DType type;
  isa::UbRef dst, last_row, src;
  const LocalView* scratch;
  std::uint32_t rows, columns;
  bool along_rows, has_last_row, names_algorithm;
};

void cumulative_sum(const CumSumArgs& args);

}  // namespace ascsim::api

// Defines a function with and without `sharedTmpBuffer`. Each group of arguments is in parentheses: the
// template parameters, the parameters before and after the scratch tensor, and what `math` takes after the
// scratch space.
#define ASCSIM_LIST(...) __VA_ARGS__
#define ASCSIM_MATH(Name, variant, Template, Before, After, Operands)                                   \
  template <ASCSIM_LIST Template>                                                                       \
  ASCSIM_API void Name(ASCSIM_LIST Before, const ascsim::api::ScratchTensor& sharedTmpBuffer,           \
                       ASCSIM_LIST After) {                                                             \
    ascsim::api::math(ascsim::api::Math::Name, variant, &sharedTmpBuffer.view(), ASCSIM_LIST Operands); \
  }                                                                                                     \
  template <ASCSIM_LIST Template>                                                                       \
  ASCSIM_API void Name(ASCSIM_LIST Before, ASCSIM_LIST After) {                                         \
    ascsim::api::math(ascsim::api::Math::Name, variant, nullptr, ASCSIM_LIST Operands);                 \
  }
#define ASCSIM_IN(name) const LocalTensor<T>& name
#define ASCSIM_REUSE class T, bool isReuseSource = false
#define ASCSIM_UNARY_AS(Name, variant, ...)                                   \
  ASCSIM_MATH(Name, variant, (__VA_ARGS__), (ASCSIM_IN(dst), ASCSIM_IN(src)), \
              (ascsim::api::Count count = {}), (count, dst, src))
#define ASCSIM_BINARY_AS(Name, variant, ...)                                                    \
  ASCSIM_MATH(Name, variant, (__VA_ARGS__), (ASCSIM_IN(dst), ASCSIM_IN(src0), ASCSIM_IN(src1)), \
              (ascsim::api::Count count = {}), (count, dst, src0, src1))
#define ASCSIM_MAY_REUSE(variant) (variant) | (isReuseSource ? ascsim::api::kReusesSource : 0)
#define ASCSIM_PLAIN(Name) ASCSIM_UNARY_AS(Name, 0, ASCSIM_REUSE)
#define ASCSIM_WITH_ALGO(Name, fallback)                                       \
  inline constexpr Name##Config fallback{};                                    \
  ASCSIM_UNARY_AS(Name, static_cast<std::uint32_t>(config.algo), ASCSIM_REUSE, \
                  const Name##Config& config = fallback)
#define ASCSIM_CONFIG(Name, fallback) \
  struct Name##Config {               \
    bool isReuseSource = false;       \
  };                                  \
  inline constexpr Name##Config fallback{};
// The calls whose result may have another type than their sources.
#define ASCSIM_MIXED(Name, scratch, ...) \
  ascsim::api::math({ascsim::api::Math::Name, 0, scratch, count, ascsim::api::lanes_of(dst), {__VA_ARGS__}})
#define ASCSIM_ON_ONE(Name, fallback)                                                    \
  ASCSIM_CONFIG(Name, fallback)                                                          \
  template <const Name##Config& config = fallback, class T, class U>                     \
  ASCSIM_API void Name(ASCSIM_IN(dst), const LocalTensor<U>& src, std::uint32_t count) { \
    ASCSIM_MIXED(Name, nullptr, ascsim::api::lanes_of(src));                             \
  }
#define ASCSIM_TEST(Name, fallback)                                                              \
  ASCSIM_ON_ONE(Name, fallback)                                                                  \
  template <const Name##Config& config = fallback, class T, class U>                             \
  ASCSIM_API void Name(ASCSIM_IN(dst), const LocalTensor<U>& src,                                \
                       const ascsim::api::ScratchTensor& sharedTmpBuffer, std::uint32_t count) { \
    ASCSIM_MIXED(Name, &sharedTmpBuffer.view(), ascsim::api::lanes_of(src));                     \
  }
#define ASCSIM_ON_TWO(Name, fallback)                                                          \
  ASCSIM_CONFIG(Name, fallback)                                                                \
  template <const Name##Config& config = fallback, class T, class U>                           \
  ASCSIM_API void Name(ASCSIM_IN(dst), const LocalTensor<U>& src0, const LocalTensor<U>& src1, \
                       std::uint32_t count) {                                                  \
    ASCSIM_MIXED(Name, nullptr, ascsim::api::lanes_of(src0), ascsim::api::lanes_of(src1));     \
  }
#define ASCSIM_WITH_SCALAR(Name, fallback)                                                  \
  struct Name##Config {                                                                     \
    bool isReuseSource = false;                                                             \
    std::int8_t scalarTensorIndex = 1;                                                      \
  };                                                                                        \
  inline constexpr Name##Config fallback{};                                                 \
  template <const Name##Config& config = fallback, class T, class U, class S>               \
  ASCSIM_API void Name(ASCSIM_IN(dst), const U& src0, const S& src1, std::uint32_t count) { \
    const auto in = ascsim::api::either_order<config.scalarTensorIndex>(src0, src1);        \
    ASCSIM_MIXED(Name, nullptr, in.first, in.second);                                       \
  }

namespace AscendC {

enum class AtanAlgo { TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION };
enum class ErfAlgo { PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION };
enum class TanhAlgo { INTRINSIC, SUBSECTION_COMPENSATION };
enum class PowerAlgo { INTRINSIC, DOUBLE_FLOAT_TECH };
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
inline constexpr std::uint32_t FMOD_ITERATION_NUM_MAX = 11;

// clang-format off
struct AtanConfig { AtanAlgo algo = AtanAlgo::TAYLOR_EXPANSION; };
struct ErfConfig { ErfAlgo algo = ErfAlgo::PADE_APPROXIMATION; };
struct TanhConfig { TanhAlgo algo = TanhAlgo::INTRINSIC; };
struct PowerConfig { PowerAlgo algo = PowerAlgo::INTRINSIC; };
struct FmodConfig { FmodAlgo algo = FmodAlgo::NORMAL; std::uint32_t iterationNum = FMOD_ITERATION_NUM_MAX; };
inline constexpr PowerConfig defaultPowerConfig{};
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG{};

ASCSIM_PLAIN(Sigmoid) ASCSIM_PLAIN(Silu) ASCSIM_PLAIN(Floor) ASCSIM_PLAIN(Ceil) ASCSIM_PLAIN(Round)
ASCSIM_PLAIN(Trunc) ASCSIM_PLAIN(Frac) ASCSIM_PLAIN(Sign) ASCSIM_PLAIN(Log) ASCSIM_PLAIN(Log2) ASCSIM_PLAIN(Log10)
ASCSIM_PLAIN(Tan) ASCSIM_PLAIN(Asin) ASCSIM_PLAIN(Acos) ASCSIM_PLAIN(Sinh) ASCSIM_PLAIN(Cosh) ASCSIM_PLAIN(Asinh)
ASCSIM_PLAIN(Acosh) ASCSIM_PLAIN(Atanh) ASCSIM_PLAIN(Erfc)
ASCSIM_UNARY_AS(Lgamma, ASCSIM_MAY_REUSE(0), ASCSIM_REUSE)
ASCSIM_UNARY_AS(Digamma, ASCSIM_MAY_REUSE(0), ASCSIM_REUSE)
inline constexpr SinConfig defaultSinConfig{};
ASCSIM_UNARY_AS(Sin, ASCSIM_MAY_REUSE(static_cast<std::uint32_t>(config.algo)), ASCSIM_REUSE, const SinConfig& config = defaultSinConfig)
inline constexpr CosConfig defaultCosConfig{};
ASCSIM_UNARY_AS(Cos, ASCSIM_MAY_REUSE(static_cast<std::uint32_t>(config.algo)), ASCSIM_REUSE, const CosConfig& config = defaultCosConfig)
ASCSIM_WITH_ALGO(Atan, defaultAtanConfig)
ASCSIM_WITH_ALGO(Erf, defaultErfConfig)
ASCSIM_WITH_ALGO(Tanh, DEFAULT_TANH_CONFIG)
ASCSIM_UNARY_AS(Gelu, highPrecision, class T, bool highPrecision = false, bool highPerformance = false)
ASCSIM_UNARY_AS(FasterGelu, highPrecision, class T, bool highPrecision = false, bool highPerformance = false)
ASCSIM_UNARY_AS(FasterGeluV2, highPrecision, class T, bool highPrecision = false, bool highPerformance = false)
ASCSIM_UNARY_AS(Exp, ASCSIM_MAY_REUSE(taylorExpandLevel), class T, std::uint8_t taylorExpandLevel, bool isReuseSource = false)
ASCSIM_CONFIG(Rint, DEFAULT_RINT_CONFIG)
ASCSIM_UNARY_AS(Rint, 0, const RintConfig& config = DEFAULT_RINT_CONFIG, class T)

ASCSIM_BINARY_AS(GeGLU, 0, ASCSIM_REUSE)
ASCSIM_BINARY_AS(ReGlu, 0, ASCSIM_REUSE)
ASCSIM_BINARY_AS(Hypot, 0, ASCSIM_REUSE)
ASCSIM_BINARY_AS(Xor, 0, ASCSIM_REUSE)
ASCSIM_BINARY_AS(Fmod, config.algo == FmodAlgo::NORMAL ? 0 : config.iterationNum + 1, ASCSIM_REUSE,
                 const FmodConfig& config = DEFAULT_FMOD_CONFIG)

ASCSIM_MATH(SwiGLU, 0, (ASCSIM_REUSE), (ASCSIM_IN(dst), ASCSIM_IN(src0), ASCSIM_IN(src1), float scalarValue),
            (ascsim::api::Count count = {}),
            (count, dst, src0, ascsim::api::lanes_of(src1), ascsim::api::scalar_for<float>(scalarValue)))
ASCSIM_MATH(Power, static_cast<std::uint32_t>(config.algo), (ASCSIM_REUSE, const PowerConfig& config = defaultPowerConfig),
            (ASCSIM_IN(dst), const ascsim::api::Given<ascsim::api::Lanes<T>>& src0, const ascsim::api::Given<ascsim::api::Lanes<T>>& src1),
            (ascsim::api::Count count = {}),
            (count.value < 0 && src0.size == 0 ? src1.size : count, dst, src0, src1.argument))
ASCSIM_MATH(ClampMin, 0, (ASCSIM_REUSE), (ASCSIM_IN(dst), ASCSIM_IN(src)), (ascsim::api::Given<T> scalar, std::uint32_t count),
            (count, dst, src, ascsim::api::scalar_for<T>(scalar)))
ASCSIM_MATH(ClampMax, 0, (ASCSIM_REUSE), (ASCSIM_IN(dst), ASCSIM_IN(src)), (ascsim::api::Given<T> scalar, std::uint32_t count),
            (count, dst, src, ascsim::api::scalar_for<T>(scalar)))
ASCSIM_CONFIG(Fma, DEFAULT_FMA_CONFIG)
ASCSIM_MATH(Fma, 0, (const FmaConfig& config = DEFAULT_FMA_CONFIG, class T),
            (ASCSIM_IN(dst), ASCSIM_IN(src0), ASCSIM_IN(src1), ASCSIM_IN(src2)), (std::uint32_t count),
            (count, dst, src0, ascsim::api::lanes_of(src1), ascsim::api::lanes_of(src2)))

ASCSIM_ON_TWO(BitwiseAnd, DEFAULT_BITWISE_AND_CONFIG)
ASCSIM_ON_TWO(BitwiseOr, DEFAULT_BITWISE_OR_CONFIG)
ASCSIM_ON_TWO(BitwiseXor, DEFAULT_BITWISE_XOR_CONFIG)
ASCSIM_ON_ONE(BitwiseNot, DEFAULT_BITWISE_NOT_CONFIG)
ASCSIM_ON_TWO(LogicalAnd, DEFAULT_LOGICAL_AND_CONFIG)
ASCSIM_ON_TWO(LogicalOr, DEFAULT_LOGICAL_OR_CONFIG)
ASCSIM_ON_TWO(LogicalXor, DEFAULT_LOGICAL_XOR_CONFIG)
ASCSIM_ON_ONE(LogicalNot, DEFAULT_LOGICAL_NOT_CONFIG)
ASCSIM_WITH_SCALAR(LogicalAnds, DEFAULT_LOGICAL_ANDS_CONFIG)
ASCSIM_WITH_SCALAR(LogicalOrs, DEFAULT_LOGICAL_ORS_CONFIG)
ASCSIM_TEST(IsNan, DEFAULT_IS_NAN_CONFIG)
ASCSIM_TEST(IsInf, DEFAULT_IS_INF_CONFIG)
ASCSIM_CONFIG(Clamp, DEFAULT_CLAMP_CONFIG)
ASCSIM_CONFIG(SinCos, DEFAULT_SINCOS_CONFIG)

template <class T, class U>
// clang-format on
ASCSIM_API void IsFinite(const LocalTensor<U>& dst, const LocalTensor<T>& src, std::uint32_t count) {
  ASCSIM_MIXED(IsFinite, nullptr, ascsim::api::lanes_of(src));
}

template <class T, bool isReuseSource = false>
ASCSIM_API void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, std::uint32_t count,
                      ascsim::api::Given<T> scalarValue) {
  ASCSIM_MIXED(Swish, nullptr, ascsim::api::lanes_of(src), ascsim::api::scalar_for<T>(scalarValue));
}

template <class T, class U, bool isReuseSource = false>
ASCSIM_API void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascsim::api::Given<U> scalarValue,
                     const ascsim::api::ScratchTensor& sharedTmpBuffer, std::uint32_t count) {
  ASCSIM_MIXED(Axpy, &sharedTmpBuffer.view(), ascsim::api::lanes_of(src),
               ascsim::api::scalar_for<U>(scalarValue), ascsim::api::lanes_of(dst));
}

template <const ClampConfig& config = DEFAULT_CLAMP_CONFIG, class T, class U, class S>
ASCSIM_API void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const U& min, const S& max,
                      std::uint32_t count) {
  using Bound = ascsim::api::Lanes<T>;
  ASCSIM_MIXED(Clamp, nullptr, ascsim::api::lanes_of(src), Bound(min).argument, Bound(max).argument);
}

template <class T, class U, class S, class V>
ASCSIM_API void Where(const LocalTensor<T>& dst, const U& src0, const S& src1,
                      const LocalTensor<V>& condition, std::uint32_t count) {
  static_assert(sizeof(V) == 1, "the condition of Where is a tensor of bool");
  using Choice = ascsim::api::Lanes<T>;
  ASCSIM_MIXED(Where, nullptr, Choice(src0).argument, Choice(src1).argument,
               ascsim::api::lanes_of(condition));
}

template <const SinCosConfig& config = DEFAULT_SINCOS_CONFIG, class T>
ASCSIM_API void SinCos(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src,
                       const ascsim::api::ScratchTensor& sharedTmpBuffer, std::uint32_t count) {
  using namespace ascsim::api;
  sin_cos({Math::SinCos, 0, &sharedTmpBuffer.view(), count, lanes_of(dst0), {lanes_of(src)}}, lanes_of(dst1));
}

template <const SinCosConfig& config = DEFAULT_SINCOS_CONFIG, class T>
ASCSIM_API void SinCos(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src,
                       std::uint32_t count) {
  using namespace ascsim::api;
  sin_cos({Math::SinCos, 0, nullptr, count, lanes_of(dst0), {lanes_of(src)}}, lanes_of(dst1));
}

struct CumSumConfig {
  bool isLastAxis = true;
  bool isReuseSource = false;
  bool outputLastRow = false;
  CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig{true, false, true};

struct CumSumInfo {
  std::uint32_t outter = 0;
  std::uint32_t inner = 0;
};

template <class T, const CumSumConfig& config = defaultCumSumConfig>
ASCSIM_API void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
                       const ascsim::api::ScratchTensor& sharedTmpBuffer, const CumSumInfo& info) {
  using ascsim::api::ref;
  ascsim::api::cumulative_sum({ascsim::dtype_of<PrimT<T>>, ref(dst), ref(lastRow), ref(src),
                               &sharedTmpBuffer.view(), info.outter, info.inner, config.isLastAxis,
                               config.outputLastRow,
                               config.algorithm != CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE});
}

template <class T, const CumSumConfig& config = defaultCumSumConfig>
ASCSIM_API void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
                       const CumSumInfo& info) {
  using ascsim::api::ref;
  ascsim::api::cumulative_sum({ascsim::dtype_of<PrimT<T>>, ref(dst), ref(lastRow), ref(src), nullptr,
                               info.outter, info.inner, config.isLastAxis, config.outputLastRow,
                               config.algorithm != CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE});
}

}  // namespace AscendC

#undef ASCSIM_LIST
#undef ASCSIM_MATH
#undef ASCSIM_IN
#undef ASCSIM_REUSE
#undef ASCSIM_MAY_REUSE
#undef ASCSIM_UNARY_AS
#undef ASCSIM_BINARY_AS
#undef ASCSIM_PLAIN
#undef ASCSIM_WITH_ALGO
#undef ASCSIM_CONFIG
#undef ASCSIM_MIXED
#undef ASCSIM_ON_ONE
#undef ASCSIM_TEST
#undef ASCSIM_ON_TWO
#undef ASCSIM_WITH_SCALAR
