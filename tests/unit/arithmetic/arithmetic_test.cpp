#include <cmath>
#include <complex>

#include "tests/unit/arithmetic/fixture.h"

namespace ascsim::test {
namespace {

constexpr BinaryConfig kScalarFirst{0};

/// `d` starts as `z`; `a` holds `x` and `b` holds `y`.
template <class T>
struct Case {
  const char* call;
  void (*issue)(const LocalTensor<T>& d, const LocalTensor<T>& a, const LocalTensor<T>& b);
  double (*expected)(double x, double y, double z);
};

#define CASE(call, result)                                                                 \
  {                                                                                        \
#call, [](const auto& d, [[maybe_unused]] const auto& a,                               \
              [[maybe_unused]] const auto& b) { call; }, []([[maybe_unused]] double x,     \
                                                            [[maybe_unused]] double y,     \
                                                            [[maybe_unused]] double z)     \
                                                              -> double { return result; } \
  }

constexpr int kCount = 128;

template <class T>
void check(Arch arch, const std::vector<T>& xs, const std::vector<T>& ys, const std::vector<Case<T>>& cases) {
  const std::vector<T> zs{3, 5, 1, 2, 4};
  const std::string findings = run(arch, [&] {
    for (const Case<T>& test : cases) {
      const auto d = tensor(0, zs);
      test.issue(d, tensor(1, xs), tensor(2, ys));
      const std::vector<double> results = values_of(d, kCount + 1);
      for (int i = 0; i < kCount; ++i) {
        const auto expected =
            static_cast<T>(test.expected(xs[i % xs.size()], ys[i % ys.size()], zs[i % zs.size()]));
        ASSERT_EQ(results[i], expected) << test.call << ", lane " << i;
      }
      EXPECT_EQ(results[kCount], zs[kCount % zs.size()]) << test.call << " wrote too far";
    }
  });
  EXPECT_EQ(findings, "");
}

int whole(double value) { return static_cast<int>(value); }

TEST(Arithmetic, FloatCallsMatchTheHostOnBothArchitectures) {
  for (const Arch arch : {kOlder, kNewer}) {
    check<float>(arch, {-2.5, 0.75, 6, -1}, {4, 0.5, 9},
                 {
                     CASE(Abs(d, a, kCount), std::abs(x)),
                     CASE(Relu(d, a, 64, 2, {}), std::max(x, 0.0)),
                     CASE(Exp(d, a, kCount), std::exp(x)),
                     CASE(Ln(d, b, 64, 2, {}), std::log(y)),
                     CASE(Reciprocal(d, a, kCount), 1 / x),
                     CASE(Sqrt(d, b, kCount), std::sqrt(y)),
                     CASE(Rsqrt(d, b, kCount), 1 / std::sqrt(y)),
                     CASE(Add(d, a, b, kCount), x + y),
                     CASE(Sub(d, a, b, 64, 2, {}), x - y),
                     CASE(Mul(d, a, b, kCount), x * y),
                     CASE(Div(d, a, b, 64, 2, {}), x / y),
                     CASE(Max(d, a, b, kCount), std::max(x, y)),
                     CASE(Min(d, a, b, kCount), std::min(x, y)),
                     CASE(Adds(d, a, 2.0F, kCount), x + 2),
                     CASE(Muls(d, a, 3.0F, 64, 2, {}), x * 3),
                     CASE((Maxs<float, float>(d, a, 0.5F, kCount)), std::max(x, 0.5)),
                     CASE(Mins(d, a, 0.5F, kCount), std::min(x, 0.5)),
                     CASE(LeakyRelu(d, a, 0.25F, kCount), x < 0 ? x / 4 : x),
                     CASE(AddRelu(d, a, b, kCount), std::max(x + y, 0.0)),
                     CASE(SubRelu(d, a, b, kCount), std::max(x - y, 0.0)),
                     CASE(Axpy(d, a, 3.0F, kCount), z + 3 * x),
                     CASE(MulAddDst(d, a, b, 64, 2, {}), z + x * y),
                     CASE(FusedMulAdd(d, a, b, kCount), x * z + y),
                     CASE(MulAddRelu(d, a, b, kCount), std::max(x * z + y, 0.0)),
                     CASE(FusedMulAddRelu(d, a, b, 64, 2, {}), std::max(x * z + y, 0.0)),
                     CASE(Duplicate(d, 1.5F, kCount), 1.5),
                     CASE(Cast(d, a, RoundMode::CAST_FLOOR, kCount), std::floor(x)),
                 });
  }
}

TEST(Arithmetic, CallsOfDav3510AloneMatchTheHost) {
  check<float>(kNewer, {-2.5, 0.75, 6, -1}, {4, 0.5, 9},
               {
                   CASE(Neg(d, a, kCount), -x),
                   CASE(Prelu(d, a, b, kCount), x < 0 ? x * y : x),
                   CASE(AbsSub(d, a, b, kCount), std::abs(x - y)),
                   CASE(ExpSub(d, a, b, kCount), std::exp(x - y)),
                   CASE(Subs(d, a, 1.0F, kCount), x - 1),
                   CASE(Subs(d, 1.0F, a, 64, 2, {}), 1 - x),
                   CASE(Divs(d, a, b[1], kCount), x / 0.5),
                   CASE((Divs<BinaryDefaultType, true, kScalarFirst>(d, b[2], a, kCount)), 9 / x),
                   CASE(Duplicate(d, b, kCount), 4),
                   CASE((Truncate<float, RoundMode::CAST_ROUND>(d, a, kCount)), std::round(x)),
               });
}

TEST(Arithmetic, LogicMatchesTheHost) {
  for (const Arch arch : {kOlder, kNewer}) {
    check<std::int16_t>(arch, {-300, 17, 255, -1}, {0, 3, 9},
                        {
                            CASE(Not(d, a, kCount), ~whole(x)),
                            CASE(And(d, a, b, kCount), whole(x) & whole(y)),
                            CASE(Or(d, a, b, 128, 1, {}), whole(x) | whole(y)),
                            CASE(ShiftLeft(d, a, 3, kCount), x * 8),
                            CASE(ShiftRight(d, a, 2, 128, 1, {}), std::floor(x / 4)),
                        });
  }
  check<std::int16_t>(kOlder, {-300, 17, 15}, {0},
                      {CASE(ShiftRight(d, a, 5, 128, 1, {}, true), std::floor(x / 32 + 0.5))});
  check<std::int16_t>(kNewer, {-300, 17, 255, -1}, {0, 3, 9},
                      {
                          CASE(Ands(d, a, 12, kCount), whole(x) & 12),
                          CASE(Ors(d, 12, a, kCount), whole(x) | 12),
                          CASE(ShiftLeft(d, a, b, kCount), std::int16_t(whole(x) << whole(y))),
                          CASE(ShiftRight(d, a, b, kCount), whole(x) >> whole(y)),
                      });
}

TEST(Arithmetic, ASignedLeftShiftKeepsTheSignBitOnDav2201Alone) {
  check<std::int16_t>(kOlder, {std::int16_t(0xaaaa)}, {0},
                      {CASE(ShiftLeft(d, a, 1, kCount), std::int16_t(0xd554))});
  check<std::int16_t>(kNewer, {std::int16_t(0xaaaa)}, {0}, {CASE(ShiftLeft(d, a, 1, kCount), 0x5554)});
}

TEST(Arithmetic, OperatorsWorkOnTheWholeTensor) {
  EXPECT_EQ(run(kOlder,
                [] {
                  auto d = tensor<float>(0);
                  const auto a = tensor<float>(1, {6}), b = tensor<float>(2, {4});
                  d = a + b;
                  d = d * b;
                  d = d - a;
                  d = d / b;
                  EXPECT_LANES(d[kTensorBytes / 4 - 1], 8.5);
                  auto bits = tensor<std::int32_t>(0, {0x30003});
                  bits = bits & tensor<std::int32_t>(1, {0x10006});
                  bits = bits | tensor<std::int32_t>(2, {8});
                  EXPECT_LANES(bits[kTensorBytes / 4 - 1], 0x1000a);
                }),
            "");
}

TEST(Arithmetic, AndOfInt32CountsHalvesOnDav2201) {
  EXPECT_THAT(run(kOlder,
                  [] {
                    const auto d = tensor<std::int32_t>(0, {-1});
                    And(d, d, tensor<std::int32_t>(1, {5}), 4);
                    EXPECT_LANES(d, 5, 5, -1);
                  }),
              HasSubstr("non-portable: And on int32_t counts 16-bit halves"));
}

TEST(Arithmetic, MultiplyAddRoundsTheProductOnDav2201Alone) {
  for (const Arch arch : {kOlder, kNewer}) {
    EXPECT_EQ(run(arch,
                  [&] {
                    const auto d = tensor<half>(0, {-2208}), a = tensor<half>(1, {47});
                    MulAddDst(d, a, a, 1);
                    EXPECT_LANES(d, arch == kOlder ? 0.0 : 1.0);
                    const auto wide = tensor<float>(2, {-2208});
                    MulAddDst(wide, a, a, 64, 2, {1, 1, 1, 8, 4, 4});
                    Axpy(wide, a, half(47), 128);
                    EXPECT_LANES(wide[127], 2210, -2208);
                  }),
              "");
  }
}

TEST(Arithmetic, Dav3510FlushesSubnormalsUnlessConfiguredNotTo) {
  static constexpr ExpConfig kKeep{ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
  for (const Arch arch : {kOlder, kNewer}) {
    EXPECT_EQ(run(arch,
                  [&] {
                    const auto d = tensor<half>(0), a = tensor<half>(1, {-16.640625});
                    Exp(d, a, 1);
                    EXPECT_LANES(d, arch == kOlder ? 0x1p-24 : 0.0);
                    if (arch == kOlder) return;
                    Exp<half, kKeep>(d, a, 1);
                    EXPECT_LANES(d, 0x1p-24);
                  }),
              "");
  }
}

TEST(Arithmetic, HalfOverflowsToInfinityUntilCtrlAsksForSaturation) {
  EXPECT_EQ(run(kNewer,
                [] {
                  const auto d = tensor<half>(0), a = tensor<half>(1, {60000});
                  Add(d, a, a, 1);
                  isa::core().ctrl = 0;
                  Add(d[16], a, a, 1);
                  EXPECT_LANES(d, INFINITY);
                  EXPECT_LANES(d[16], 65504);
                }),
            "");
}

TEST(Arithmetic, NarrowingCallsRoundAndSaturate) {
  EXPECT_EQ(run(kNewer,
                [] {
                  const auto bytes = tensor<std::int8_t>(0);
                  const auto a = tensor<half>(1, {1.25, -7, 100}), b = tensor<half>(2, {2, 2, 100});
                  AddReluCast(bytes, a, b, 3);
                  EXPECT_LANES(bytes, 3, 0, 127, 0);
                  SubReluCast(bytes, b, a, 3, 1, {});
                  EXPECT_LANES(bytes, 1, 9, 0);
                  MulCast(bytes, a, b, 3);
                  EXPECT_LANES(bytes, 2, -14, 127);
                  const auto shorts = tensor<std::int16_t>(3, {30000, 5});
                  AddReluCast(bytes, shorts, shorts, 2);
                  EXPECT_LANES(bytes, 127, 10);
                  MulsCast(a, tensor<float>(3, {1024.5}), 2.0F, 1);
                  EXPECT_LANES(a, 2050);
                  SetDeqScale(half(0.5));
                  AddDeqRelu(a, tensor<std::int32_t>(3, {100000, -9}), tensor<std::int32_t>(4, {2}), 2);
                  EXPECT_LANES(a, 50016, 0);
                }),
            "");
}

TEST(Arithmetic, WideAndComplexTypesWorkInTheCountForm) {
  EXPECT_EQ(run(kNewer,
                [] {
                  const auto longs = tensor<std::int64_t>(0, {1LL << 40});
                  Muls(longs, longs, 3, 40);
                  EXPECT_LANES(longs[39], 0x3p40, 0x1p40);
                  const auto numbers = tensor<complex32>(1, {{1, 2}});
                  Muls(numbers, numbers, complex32(1, 2), 1);
                  EXPECT_LANES(numbers.ReinterpretCast<half>(), -3, 4, 1, 2);
                  const auto sizes = tensor<half>(2);
                  Abs(sizes, numbers, 1);
                  EXPECT_LANES(sizes, 5, 0);
                  const auto low = tensor<std::int32_t>(3), high = tensor<std::int32_t>(4),
                             x = tensor<std::int32_t>(5, {0x10001});
                  Mull(low, high, x, tensor<std::int32_t>(6, {-0x30000}), 1);
                  EXPECT_LANES(low, -0x30000, 0);
                  EXPECT_LANES(high, -4, 0);
                }),
            "");
}

TEST(Arithmetic, CreateVecIndexCountsAcrossRepeats) {
  EXPECT_EQ(run(kOlder,
                [] {
                  const auto d = tensor<float>(0, {-1});
                  CreateVecIndex(d, 0.5F, 3);
                  EXPECT_LANES(d, 0.5, 1.5, 2.5, -1);
                  const auto strided = tensor<std::int32_t>(1, {-1});
                  CreateVecIndex(strided, 10, 64, 2, 2, 16);
                  EXPECT_LANES(strided[7], 17, -1);
                  EXPECT_LANES(strided[128 + 16], 82);
                }),
            "");
}

TEST(Arithmetic, BilinearInterpolationSumsWeightedBlocks) {
  EXPECT_EQ(run(kNewer,
                [] {
                  std::vector<half> data;
                  std::vector<std::uint32_t> offsets;
                  std::vector<half> weights;
                  for (int i = 0; i < 512; ++i) data.push_back(i / 16);
                  for (int i = 0; i < 32; ++i) offsets.push_back((31 - i) * 32);
                  for (int i = 0; i < 32; ++i) weights.push_back(i + 2);
                  const auto d = tensor<half>(0);
                  for (const bool per_block : {false, true}) {
                    BilinearInterpolation(d, tensor(1, data), tensor(2, offsets), tensor(3, weights), 128, 2,
                                          per_block, 1, 128, 2, tensor<std::uint8_t>(4));
                    EXPECT_LANES(d[16], per_block ? 30 * 3 + 22 * 11.0 : 30 * 2 + 22 * 3.0);
                    EXPECT_LANES(d[128], per_block ? 15 * 18 + 7 * 26.0 : 15 * 4 + 7 * 5.0);
                  }
                }),
            "");
}

TEST(Arithmetic, WhatAnArchitectureLacksIsNamed) {
  const auto on_older = [](void (*call)(const LocalTensor<float>&)) {
    return run(kOlder, [=] { call(tensor<float>(0)); });
  };
  EXPECT_THAT(on_older([](const auto& x) { Neg(x, x, 8); }), HasSubstr("Neg"));
  EXPECT_THAT(on_older([](const auto& x) { Adds(x, 1.0F, x, 8); }), HasSubstr("Adds with the scalar first"));
  EXPECT_THAT(on_older([](const auto& x) { Axpy(tensor<half>(1), x, 1.0F, 8); }),
              HasSubstr("Axpy from float to half"));
  EXPECT_THAT(run(kOlder, [] { ShiftLeft(tensor<std::int16_t>(0), tensor<std::int16_t>(1), 17, 8); }),
              HasSubstr("the shift is 17"));
  EXPECT_THAT(run(kNewer, [] { Duplicate(tensor<std::int8_t>(0), 1, 8, 1, 1, 8); }),
              HasSubstr("int8_t has no form with a mask"));
}

}  // namespace
}  // namespace ascsim::test
