// The element-wise functions against <cmath> in double, each in the least scratch space that the host names.
#include <cmath>
#include <numbers>

#include "ascsim/api/math.h"
#include "tests/unit/math/fixture.h"
#include "tiling/math_tiling.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using api::Math;
using api::ScratchTensor;

constexpr double kInf = INFINITY;
constexpr double kMax = 3e38;
constexpr double kNoHalf = -1;
constexpr std::uint32_t kCount = 1501;

template <class T>
using Run = void (*)(const LocalTensor<T>& dst, const LocalTensor<T>& x, const LocalTensor<T>& y,
                     const ScratchTensor& scratch);

struct Case {
  const char* name;
  Math function;
  Run<float> on_float;
  Run<half> on_half;
  double (*oracle)(double x, double y);
  double limit;      // of |x|; infinity includes the special values
  double ulps;       // in float
  double floor = 0;  // the error is measured against a result of at least this size
  double half_ulps = 1;
  double y_limit = 10;
  bool only_3510 = false;
};

double gelu(double x) {
  return x / (1 + std::exp(-2 * std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
}

double parabolic_gelu(double x) {
  const double gap = std::min(std::abs(0.7071 * x), 1.769) - 1.769;
  return x * (std::copysign(0.5 - 0.1444 * gap * gap, x) + 0.5);
}

double digamma(double x) {
  if (x == 0) return -1 / x;
  if (x < 0)
    return x == std::floor(x)
               ? NAN
               : digamma(1 - x) - std::numbers::pi / std::tan(std::numbers::pi * (x - std::rint(x)));
  return x < 100 ? digamma(x + 1) - 1 / x : std::log(x) - 0.5 / x - 1 / (12 * x * x);
}

constexpr SinConfig kWideSin{SinAlgo::RADIAN_REDUCTION};
constexpr CosConfig kWideCos{CosAlgo::RADIAN_REDUCTION};
constexpr TanhConfig kFineTanh{TanhAlgo::SUBSECTION_COMPENSATION};
constexpr ErfConfig kFineErf{ErfAlgo::SUBSECTION_POLYNOMIAL_APPROXIMATION};
constexpr PowerConfig kFinePower{PowerAlgo::DOUBLE_FLOAT_TECH};
constexpr FmodConfig kFineFmod{FmodAlgo::ITERATION_COMPENSATION};

// clang-format off
#define RUN(Type, call) [](auto& d, auto& x, [[maybe_unused]] auto& y, [[maybe_unused]] auto& s) { using T [[maybe_unused]] = Type; call; }
#define CALL(Name, call, oracle, ...) \
  {#call, Math::Name, RUN(float, call), RUN(half, call), [](double x, [[maybe_unused]] double y) -> double { return oracle; }, __VA_ARGS__}
#define UNARY(Name, ...) CALL(Name, Name(d, x, s, kCount), __VA_ARGS__)
const Case kCases[] = {
  UNARY(Sigmoid, 1 / (1 + std::exp(-x)), kInf, 3, 1e-30, kNoHalf),
  CALL(Silu, Silu(d, x, kCount), x / (1 + std::exp(-x)), 11, 3, 0, 3),
  CALL(Swish, Swish(d, x, kCount, 0.5), x / (1 + std::exp(-x / 2)), 22, 3, 0, 3),
  CALL(FasterGeluV2, (Gelu<T, true>(d, x, s, kCount)), gelu(x), kMax, 3, 1),
  CALL(FasterGeluV2, (FasterGelu<T, true>(d, x, s, kCount)), x / (1 + std::exp(-1.702 * x)), kMax, 3, 1),
  CALL(FasterGeluV2, (FasterGeluV2<T, true>(d, x, s, kCount)), parabolic_gelu(x), kMax, 3, 1),
  CALL(SwiGLU, SwiGLU(d, y, x, 2.0F, s), y * x / (1 + std::exp(-2 * x)), 40, 4),
  CALL(GeGLU, GeGLU(d, y, x, s), y * gelu(x), 1000, 4, 10),
  CALL(ReGlu, ReGlu(d, y, x, s, kCount), y * std::max(x, 0.0), 1000, 0.5),
  UNARY(Floor, std::floor(x), kInf, 0, 0, 0),
  UNARY(Ceil, std::ceil(x), kInf, 0, 0, 0),
  UNARY(Round, std::rint(x), kInf, 0, 0, 0),
  UNARY(Rint, std::rint(x), kInf, 0, 0, 0, 1, true),
  UNARY(Trunc, std::trunc(x), kInf, 0, 0, 0),
  UNARY(Frac, x - std::trunc(x), kInf, 0, 0, 0),
  UNARY(Sign, (x > 0) - (x < 0), kInf, 0, 0, 0),
  CALL(Fmod, Fmod(d, x, y, s), std::fmod(x, y), 1000, 0, 0, 0),
  CALL(Fmod, (Fmod<T, false, kFineFmod>(d, x, y, s)), std::fmod(x, y), kInf, 0, 0, kNoHalf, kInf, true),
  CALL(Fma, Fma(d, x, y, x, s, kCount), x * y + x, 1000, 0.5, 0, 0.5, 10, true),
  CALL(Hypot, Hypot(d, x, y, s), std::hypot(x, y), kInf, 2, 0, 1, kInf, true),
  CALL(Clamp, ClampMin(d, x, s, 0.5, kCount), x < 0.5 ? 0.5 : x, kInf, 0, 0, 0),
  CALL(Clamp, ClampMax(d, x, s, 0.5, kCount), x > 0.5 ? 0.5 : x, kInf, 0, 0, 0),
  CALL(Clamp, Clamp(d, x, y, 2, kCount), std::isnan(x) ? x : std::min(std::max(x, y), 2.0), kInf, 0, 0, 0, 10, true),
  CALL(Exp, (Exp<T, 0>(d, x, s, kCount)), std::exp(x), kInf, 1),
  CALL(Exp, (Exp<T, 12>(d, x, s, kCount)), std::exp(x), kInf, 3, 1e-37),
  CALL(Log, Log(d, x), std::log(x), kInf, 1),
  UNARY(Log2, std::log2(x), kInf, 2),
  CALL(Log10, Log10(d, x, kCount), std::log10(x), kInf, 2, 0, 2),
  CALL(Power, Power(d, x, y, s), std::pow(x, y), kInf, 150, 0, 1, kInf),
  CALL(Power, (Power<T, false, kFinePower>(d, x, y, s)), std::pow(x, y), kInf, 4, 1e-37, 1, kInf, true),
  CALL(Power, Power(d, x, 3, s), x * x * x, 10, 150),
  CALL(Power, Power(d, 2, x, s), std::exp2(x), 10, 10),
  UNARY(Sin, std::sin(x), 65504, 3),
  UNARY(Cos, std::cos(x), 65504, 3),
  CALL(Sin, (Sin<T, false, kWideSin>(d, x, s)), std::sin(x), kInf, 3, 0, 1, 10, true),
  CALL(Cos, (Cos<T, false, kWideCos>(d, x, s)), std::cos(x), kInf, 3, 0, 1, 10, true),
  CALL(SinCos, SinCos(d, y, x, s, kCount), std::sin(x), kInf, 3, 0, 1, 10, true),
  CALL(SinCos, SinCos(y, d, x, s, kCount), std::cos(x), kInf, 3, 0, 1, 10, true),
  UNARY(Tan, std::tan(x), 65504, 5),
  UNARY(Asin, std::asin(x), kInf, 4),
  UNARY(Acos, std::acos(x), kInf, 3),
  UNARY(Atan, std::atan(x), kInf, 3),
  UNARY(Sinh, std::sinh(x), kInf, 4),
  UNARY(Cosh, std::cosh(x), kInf, 3),
  UNARY(Tanh, std::tanh(x), kInf, 2, 1),
  CALL(Tanh, (Tanh<T, false, kFineTanh>(d, x, s)), std::tanh(x), kInf, 3, 0, 1, 10, true),
  UNARY(Asinh, std::asinh(x), 65504, 3, 1),
  UNARY(Acosh, std::acosh(x), kInf, 3),
  UNARY(Atanh, std::atanh(x), kInf, 3),
  UNARY(Erf, std::erf(x), kInf, 7),
  CALL(Erf, (Erf<T, false, kFineErf>(d, x, s)), std::erf(x), kInf, 3, 0, 1, 10, true),
  UNARY(Erfc, std::erfc(x), kInf, 6),
  UNARY(Lgamma, std::lgamma(x), kInf, 24, 1),
  UNARY(Digamma, digamma(x), kInf, 24, 1),
};
// clang-format on

/// Special values at `stride` apart, so that two sources meet in every pair, then ranges from narrow to wide.
Numbers inputs(double limit, std::size_t stride) {
  const Numbers special = {0, -0.0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 2.5, 1e-40, kInf, -kInf, NAN};
  Numbers values = uniform(kCount, -1, 1, stride);
  for (std::size_t i = 0; i < kCount; ++i) {
    const double ranges[] = {1, 1, 3, 12, 100, 65504};
    const double fraction = values[i];
    values[i] = i % 8 < 6 ? fraction * std::min(ranges[i % 8], limit)
                          : std::copysign(std::exp2(250 * std::abs(fraction) - 123), fraction);
    if (i < special.size() * special.size()) values[i] = special[i / stride % special.size()];
    if (limit != kInf && !(std::abs(values[i]) <= limit && (stride == 1 || std::abs(values[i]) > 1e-3)))
      values[i] = fraction;
  }
  return values;
}

template <class T>
void check(const Case& test, Run<T> run, double allowed) {
  constexpr bool kIsHalf = sizeof(T) == 2;
  Numbers x = inputs(kIsHalf && test.limit != kInf ? std::min(test.limit, 65504.0) : test.limit, 1);
  Numbers y = inputs(test.y_limit, 15);
  std::uint32_t most = 0;
  std::uint32_t least = 0;
  api::math_scratch(test.function, ge::Shape({kCount}), sizeof(T), most, least);
  Ub ub;
  const auto dst = ub.empty<T>(kCount);
  const auto first = ub.rounded<T>(x);
  const auto second = ub.rounded<T>(y);
  run(dst, first, second, ub.empty<std::uint8_t>(least));
  const Numbers got = numbers_in(dst, kCount);
  double worst = 0;
  std::size_t at = 0;
  for (std::size_t i = 0; i < kCount; ++i) {
    const double exact = test.oracle(x[i], y[i]);
    if (got[i] == static_cast<float>(T(static_cast<float>(exact))) ||
        (std::isnan(got[i]) && std::isnan(exact)))
      continue;
    const int exponent = std::ilogb(std::max({std::abs(exact), test.floor, kIsHalf ? 0x1p-14 : 0x1p-126}));
    const double error =
        std::abs(got[i] - exact) / std::ldexp(kIsHalf ? 0x1p-10 : 0x1p-23, std::min(exponent, 127));
    if (error <= worst) continue;
    worst = std::isnan(error) ? kInf : error;
    at = i;
  }
  EXPECT_LE(worst, allowed) << test.name << " in " << name(dtype_of<T>) << " of " << x[at] << ", " << y[at]
                            << " gave " << got[at];
}

TEST(MathFunctions, AreAsAccurateAsDocumentedInTheLeastScratchSpace) {
  for (const Arch arch : kArchs) {
    Bench bench(arch, {.auto_sync = false});
    bench.run([&] {
      for (const Case& test : kCases) {
        if (test.only_3510 && arch != Arch::dav_3510) continue;
        check<float>(test, test.on_float, test.ulps);
        if (test.half_ulps != kNoHalf) check<half>(test, test.on_half, test.half_ulps);
      }
    });
    // The inputs go beyond the ranges that a chip takes.
    for (const Finding& finding : bench.findings())
      EXPECT_TRUE(finding.message.ends_with("no valid result")) << finding.message;
  }
}

template <class T>
void check_integer_power() {
  std::vector<T> bases, exponents, expected;
  for (int base = -4; base <= 7; ++base) {
    for (int exponent = std::is_signed_v<T> ? -3 : 0; exponent <= 35; ++exponent) {
      std::uint32_t product = 1;
      for (int i = 0; i < std::abs(exponent); ++i) product *= base;
      bases.push_back(base);
      exponents.push_back(exponent);
      expected.push_back(exponent < 0 && std::abs(base) != 1 ? 0 : product);
    }
  }
  Ub ub;
  const auto dst = ub.empty<T>(bases.size());
  const auto x = ub.holding(bases);
  Power(dst, x, ub.holding(exponents));
  EXPECT_EQ(contents(dst, bases.size()), expected) << name(dtype_of<T>);
  Power(dst, x, 5);
  for (std::size_t i = 0; i < bases.size(); ++i)
    expected[i] = static_cast<T>(1U * bases[i] * bases[i] * bases[i] * bases[i] * bases[i]);
  EXPECT_EQ(contents(dst, bases.size()), expected) << name(dtype_of<T>);
}

TEST(MathFunctions, IntegerPowersWrapAround) {
  run_clean(Arch::dav_2201, check_integer_power<std::int32_t>);
  for (const auto check : {check_integer_power<std::int8_t>, check_integer_power<std::uint16_t>,
                           check_integer_power<std::uint32_t>})
    run_clean(Arch::dav_3510, check);
}

using Bytes = std::vector<std::uint8_t>;

template <class T>
void check_logic() {
  using Lanes = std::vector<T>;
  Ub ub;
  const auto a = ub.holding(Lanes{0, 0, 6, 5, 64});
  const auto b = ub.holding(Lanes{0, 3, 0, 12, 1});
  const auto dst = ub.empty<T>(5);
  const auto flags = ub.empty<bool>(5);
  const auto truths = [&] { return contents<bool, std::uint8_t>(flags, 5); };
  LogicalAnd(flags, a, b, 5);
  EXPECT_EQ(truths(), (Bytes{0, 0, 0, 1, 1}));
  LogicalOr(flags, a, b, 5);
  EXPECT_EQ(truths(), (Bytes{0, 1, 1, 1, 1}));
  LogicalAnds(flags, a, b[1], 5);
  EXPECT_EQ(truths(), (Bytes{0, 0, 1, 1, 1}));
  LogicalOrs(flags, 0, b, 5);
  EXPECT_EQ(truths(), (Bytes{0, 1, 0, 1, 1}));
  LogicalNot(flags, a, 5);
  EXPECT_EQ(truths(), (Bytes{1, 1, 0, 0, 0}));
  LogicalXor(flags, a, b, 5);
  EXPECT_EQ(truths(), (Bytes{0, 1, 1, 0, 0}));
  Where(dst, 9, b, flags, 5);
  EXPECT_EQ(contents(dst, 5), (Lanes{0, 9, 9, 12, 1}));
  Clamp(dst, a, 2, 6, 5);
  EXPECT_EQ(contents(dst, 5), (Lanes{2, 2, 6, 5, 6}));
  BitwiseAnd(dst, a, b, 5);
  EXPECT_EQ(contents(dst, 5), (Lanes{0, 0, 0, 4, 0}));
  BitwiseOr(dst, a, b, 5);
  EXPECT_EQ(contents(dst, 5), (Lanes{0, 3, 6, 13, 65}));
  BitwiseXor(dst, a, b, 5);
  EXPECT_EQ(contents(dst, 5), (Lanes{0, 3, 6, 9, 65}));
  BitwiseNot(dst, b, 5);
  EXPECT_EQ(contents(dst, 5), (Lanes{T(-1), T(-4), T(-1), T(-13), T(-2)}));
}

TEST(MathFunctions, LogicWorksOnEveryWidth) {
  for (const auto check : {check_logic<std::int8_t>, check_logic<std::uint32_t>, check_logic<std::int64_t>})
    run_clean(Arch::dav_3510, check);
  run_clean(Arch::dav_2201, [] {
    Ub ub;
    const auto dst = ub.empty<std::int16_t>(2);
    const auto a = ub.holding<std::int16_t>({3, -1});
    Xor(dst, a, ub.holding<std::int16_t>({5, 1}));
    EXPECT_EQ(contents(dst, 2), (std::vector<std::int16_t>{6, -2}));
  });
}

TEST(MathFunctions, SpecialValuesAreFoundAsBoolsOrNumbers) {
  run_clean(Arch::dav_3510, [] {
    Ub ub;
    Numbers values{1, NAN, kInf, -kInf};
    const auto halves = ub.rounded<half>(values);
    const auto brains = ub.rounded<bfloat16_t>(values);
    const auto flags = ub.empty<bool>(4);
    const auto dst = ub.empty<half>(4);
    IsNan(flags, halves, 4);
    EXPECT_EQ((contents<bool, std::uint8_t>(flags, 4)), (Bytes{0, 1, 0, 0}));
    IsInf(dst, halves, 4);
    EXPECT_EQ(numbers_in(dst, 4), (Numbers{0, 0, 1, 1}));
    IsFinite(dst.ReinterpretCast<bfloat16_t>(), brains, 4);
    EXPECT_EQ(numbers_in(dst.ReinterpretCast<bfloat16_t>(), 4), (Numbers{1, 0, 0, 0}));
  });
}

TEST(MathFunctions, AxpyAddsHalvesToFloats) {
  run_clean(Arch::dav_2201, [] {
    Ub ub;
    Numbers sums{1, 100000}, terms{0.25, 60000};
    const auto dst = ub.rounded<float>(sums);
    const auto src = ub.rounded<half>(terms);
    Axpy(dst, src, 2, ub.empty<std::uint8_t>(256), 2);
    EXPECT_EQ(numbers_in(dst, 2), (Numbers{1.5, 220000}));
  });
}

TEST(MathFunctions, MoreScratchSpaceSavesCyclesUpToTheMaximum) {
  std::uint32_t most = 0;
  std::uint32_t least = 0;
  GetErfMaxMinTmpSize(ge::Shape({2048}), sizeof(half), false, most, least);
  const auto cycles = [](std::uint32_t bytes) {
    return Bench(Arch::dav_2201)
        .run([&] {
          Ub ub;
          const auto dst = ub.empty<half>(2048);
          const auto src = ub.empty<half>(2048);
          Erf(dst, src, ub.empty<std::uint8_t>(bytes));
        })
        .cycles;
  };
  EXPECT_GT(cycles(least), 2 * cycles(most));
  EXPECT_EQ(cycles(most), cycles(2 * most));
  std::uint32_t factor = 0;
  std::uint32_t extra = 0;
  GetErfTmpBufferFactorSize(sizeof(half), factor, extra);
  EXPECT_GE(factor * 2048 * sizeof(half) + extra, most);
}

TEST(MathFunctions, HalfIsRoundedAfterEachStepUnlessTheCallWidensIt) {
  const auto rounded = [](double value) { return static_cast<double>(half(value)); };
  for (const Arch arch : kArchs) {
    run_clean(arch, [&] {
      Ub ub;
      Numbers x = uniform(kCount, -6, 6, 3);
      const auto src = ub.rounded<half>(x);
      const auto dst = ub.empty<half>(kCount);
      Sigmoid(dst, src, kCount);
      const Numbers sigmoid = numbers_in(dst, kCount);
      FasterGelu(dst, src, kCount);
      const Numbers faster = numbers_in(dst, kCount);
      Gelu(dst, src, kCount);
      const Numbers plain = numbers_in(dst, kCount);
      for (std::size_t i = 0; i < kCount; ++i) {
        const double power = std::exp(-x[i]);
        const double sum = arch == Arch::dav_2201 ? rounded(1 + rounded(power)) : 1 + power;
        ASSERT_EQ(sigmoid[i], rounded(1 / sum)) << x[i];
        ASSERT_EQ(faster[i], rounded(x[i] / rounded(1 + rounded(std::exp(rounded(x[i] * rounded(-1.702)))))));
        ASSERT_NEAR(plain[i], gelu(x[i]), 1e-3 * (1 + std::abs(x[i])));
      }
    });
  }
}

TEST(MathFunctions, CallsThatBorrowTheSameFreeUbNeedNoBarrier) {
  run_clean(Arch::dav_2201, [] {
    Ub ub;
    Numbers values{-1.251, 1.074, 5.633};
    const auto src = ub.rounded<half>(values);
    const auto first = ub.empty<half>(3);
    const auto second = ub.empty<half>(3);
    Sigmoid(first, src);
    FasterGeluV2(second, src, 3);
    // The figures of the reference's worked example.
    const Numbers expected{-0.1411, 0.916, 5.633};
    for (int i = 0; i < 3; ++i) EXPECT_NEAR(numbers_in(second, 3)[i], expected[i], 1e-3);
  });
}

TEST(MathFunctions, MisuseNamesTheCall) {
  const auto at = [](std::uint32_t offset, std::uint32_t count = 64) {
    return LocalTensor<float>(TPosition::VECCALC, offset, count);
  };
  const auto scratch = [](std::uint32_t offset, std::uint32_t bytes) {
    return ScratchTensor(TPosition::VECCALC, offset, bytes);
  };
  const std::pair<std::function<void()>, const char*> cases[] = {
      {[&] { Sin(at(0), at(256), scratch(512, 32)); }, "out-of-bounds: Sin needs at least"},
      {[&] { Sin(at(0), at(256), scratch(256, 4096)); }, "overlap: Sin: sharedTmpBuffer"},
      {[&] { Tanh(at(32), at(0)); }, "overlap: Tanh: dst"},
      {[&] { Sigmoid(at(0), at(0)); }, "non-portable: Sigmoid: dst is src"},
      {[&] { Sigmoid(at(0, 8), at(256)); }, "out-of-bounds: Sigmoid writes dst"},
      {[&] { Hypot(at(0), at(256), at(512)); }, "unsupported: Hypot does not exist"}};
  for (const auto& [kernel, message] : cases) {
    const std::string report = report_of(Arch::dav_2201, kernel);
    EXPECT_TRUE(report.starts_with(message)) << report;
  }
  EXPECT_EQ(report_of(Arch::dav_2201, [&] { Gelu(at(0), at(0), 64); }), "");
}

template <class T, const CumSumConfig& config>
void check_cumulative_sum(std::uint32_t rows, std::uint32_t columns) {
  Numbers values = uniform(rows * columns, -3, 3);
  for (double& value : values) value = std::round(value);
  std::uint32_t most = 0;
  std::uint32_t least = 0;
  GetCumSumMaxMinTmpSize(ge::Shape({rows, columns}), sizeof(T), config.isLastAxis, false, most, least);
  Ub ub;
  const auto src = ub.rounded<T>(values);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (config.isLastAxis ? i % columns != 0 : i >= columns)
      values[i] += values[i - (config.isLastAxis ? 1 : columns)];
  }
  for (const std::uint32_t bytes : {least, most}) {
    const auto dst = ub.empty<T>(values.size());
    const auto last = ub.empty<T>(columns);
    CumSum<T, config>(dst, last, src, ub.empty<std::uint8_t>(bytes), {rows, columns});
    EXPECT_EQ(numbers_in(dst, values.size()), values);
    EXPECT_EQ(numbers_in(last, columns), Numbers(values.end() - columns, values.end()));
  }
}

constexpr CumSumConfig kDown{false, false, true};

TEST(CumSum, SumsAlongEitherAxis) {
  for (const Arch arch : kArchs) {
    for (const auto check :
         {check_cumulative_sum<float, defaultCumSumConfig>, check_cumulative_sum<half, defaultCumSumConfig>,
          check_cumulative_sum<float, kDown>, check_cumulative_sum<half, kDown>}) {
      for (const auto& shape : {std::pair(1, 16), {7, 208}, {270, 16}, {2, 2096}})
        run_clean(arch, [&] { check(shape.first, shape.second); });
    }
  }
}

}  // namespace
}  // namespace ascsim::test
