#include <cmath>

#include "tests/unit/arithmetic/fixture.h"

namespace ascsim::test {
namespace {

using enum RoundMode;
using enum SELMODE;

TEST(Cast, ARepeatHoldsAVectorOfTheWiderType) {
  EXPECT_EQ(run(kOlder,
                [] {
                  const auto whole = tensor<std::int32_t>(0, {-1});
                  Cast(whole, tensor<half>(1, {1.25, -1.25, 7}), CAST_CEIL, 32, 2, {1, 1, 8, 4});
                  EXPECT_LANES(whole[30], 2, -1, -1);
                  EXPECT_LANES(whole[63], -1, -1, 7, 2);
                }),
            "");
}

TEST(Cast, Int4IsPackedTwoToAByte) {
  EXPECT_EQ(run(kOlder,
                [] {
                  const auto bytes = tensor<std::uint8_t>(0, {0x55});
                  Cast(bytes.ReinterpretCast<int4b_t>(), tensor<half>(1, {1, -2, 100, -100}), CAST_RINT, 4, 2,
                       {1, 1, 2, 8});
                  EXPECT_LANES(bytes, 0xe1, 0x87, 0x55);
                  EXPECT_LANES(bytes[64], 0xe1, 0x87, 0x55);
                  const auto back = tensor<half>(2);
                  Cast(back, bytes.ReinterpretCast<int4b_t>(), CAST_NONE, 6);
                  EXPECT_LANES(back, 1, -2, 7, -8, 5, 5, 0);
                }),
            "");
  EXPECT_THAT(
      run(kOlder,
          [] { Cast(tensor<std::uint8_t>(0).ReinterpretCast<int4b_t>(), tensor<half>(1), CAST_RINT, 3); }),
      HasSubstr("splits a byte"));
}

TEST(Cast, APairOrModeThatTheArchitectureLacksIsNamed) {
  const auto half_to_bfloat = [] { Cast(tensor<bfloat16_t>(0), tensor<half>(1), CAST_RINT, 8); };
  EXPECT_EQ(run(kNewer, half_to_bfloat), "");
  EXPECT_THAT(run(kOlder, half_to_bfloat),
              HasSubstr("Cast from half to bfloat16_t does not exist on dav-2201"));
  EXPECT_THAT(run(kOlder, [] { Cast(tensor<bfloat16_t>(0), tensor<float>(1), CAST_NONE, 8); }),
              HasSubstr("has no mode CAST_NONE"));
}

TEST(Cast, ComplexNumbersConvertPartByPart) {
  EXPECT_EQ(run(kNewer,
                [] {
                  const auto wide = tensor<complex64>(0, {{2049.5, -0.5}});
                  const auto narrow = tensor<complex32>(1);
                  Cast(narrow, wide, CAST_FLOOR, 2);
                  EXPECT_LANES(narrow.ReinterpretCast<half>()[2], 2048, -0.5, 0);
                  Cast(wide, narrow, CAST_NONE, 1);
                  Cast(wide[4], wide[4], CAST_FLOOR, 1);
                  EXPECT_LANES(wide.ReinterpretCast<float>(), 2048, -0.5, 2049.5);
                  EXPECT_LANES(wide[4].ReinterpretCast<float>(), 2049, -1, 2049.5);
                }),
            "");
}

TEST(Cast, Int32ToHalfIsScaled) {
  EXPECT_EQ(run(kOlder,
                [] {
                  const auto d = tensor<half>(0);
                  const auto x = tensor<std::int32_t>(1, {1 << 20, -6});
                  SetDeqScale(half(1.0 / 64));
                  Cast(d, x, CAST_NONE, 2);
                  SetDeqScale(half(-2));
                  CastDequant(d[16], x, 2);
                  EXPECT_LANES(d, 16384, -0.09375);
                  EXPECT_LANES(d[16], -INFINITY, 12);
                }),
            "");
}

TEST(Cast, DequantWritesHalfOfEachBlock) {
  EXPECT_EQ(run(kOlder,
                [] {
                  const auto d = tensor<std::int8_t>(0, {9});
                  const auto x = tensor<std::int16_t>(1, {10, -1000, 1000, 0});
                  SetDeqScale(0.5F, -3, true);
                  CastDequant<std::int8_t, std::int16_t, false, false>(d, x, 18);
                  EXPECT_LANES(d[12], 2, -128, 127, -3, 9);
                  EXPECT_LANES(d[31], 9, 2, -128, 9);

                  VdeqInfo factors;
                  for (int i = 0; i < 16; ++i) factors.vdeqScale[i] = static_cast<float>(i + 1);
                  SetDeqScale(tensor<std::uint64_t>(2), factors);
                  const auto bytes = tensor<std::uint8_t>(3, {9});
                  CastDeq<std::uint8_t, std::int16_t>(bytes, x, 128, 2, {});
                  EXPECT_LANES(bytes[256 + 15], 9, 10, 0, 255, 0, 50);
                }),
            "");
}

TEST(Cast, ScalarsRoundAsAsked) {
  EXPECT_EQ((Cast<float, std::int32_t, CAST_RINT>(2.5F)), 2);
  EXPECT_EQ((ScalarCast<float, std::int32_t, CAST_ROUND>(-2.5F)), -3);
  EXPECT_EQ((Cast<float, half, CAST_ODD>(0.5F + 0x1p-12F)), 0.5F + 0x1p-11F);
  EXPECT_EQ(ToFloat(ToBfloat16(257.5F)), 258);
  EXPECT_EQ(Cast(Cast(257.0F)), 256);
  EXPECT_EQ(Cast(fp4x2_e2m1_t::from_bits(0x27)), 6);
}

TEST(Compare, EachModeGivesItsBitsAndNanIsNeverUnequalOnDav2201) {
  for (const Arch arch : {kOlder, kNewer}) {
    EXPECT_EQ(run(arch,
                  [&] {
                    auto bits = tensor<std::uint8_t>(0);
                    const auto a = tensor<float>(1, {1, 2, 3, NAN}), b = tensor<float>(2, {2});
                    const double expected[] = {0x11, 0x44, 0x22,
                                               0x33, 0x66, arch == kOlder ? 0x55 : 0xdd * 1.0};
                    for (int mode = 0; mode < 6; ++mode) {
                      Compare(bits, a, b, static_cast<CMPMODE>(mode), 128);
                      CompareScalar(bits[32], a, 2.0F, static_cast<CMPMODE>(mode), 64, 2, {});
                      EXPECT_LANES(bits[15], expected[mode], 0);
                      EXPECT_LANES(bits[32 + 15], expected[mode], 0);
                    }
                    bits = a >= b;
                    EXPECT_LANES(bits[255], 0x66, 0);
                  }),
              "");
  }
}

TEST(Compare, TheMaskCountsOnDav3510Alone) {
  for (const Arch arch : {kOlder, kNewer}) {
    EXPECT_EQ(run(arch,
                  [&] {
                    const auto bits = tensor<std::uint8_t>(0, {1});
                    const auto a = tensor<float>(1);
                    Compare(bits, a, a, CMPMODE::EQ, 4, 2, {});
                    EXPECT_LANES(bits[7], arch == kOlder ? 0xff : 0.0, arch == kOlder ? 0xff : 15.0);
                  }),
              "");
  }
}

TEST(Compare, Dav2201LeavesOutARaggedTail) {
  EXPECT_THAT(run(kOlder,
                  [] {
                    const auto bits = tensor<std::uint8_t>(0, {1});
                    Compares(bits, tensor<float>(1), 0.0F, CMPMODE::EQ, 100);
                    EXPECT_LANES(bits[7], 0xff, 1);
                  }),
              HasSubstr("leaves out the last 36 elements"));
}

TEST(Compare, AScalarMayComeFirstOnDav3510) {
  EXPECT_EQ(run(kNewer,
                [] {
                  const auto bits = tensor<std::uint8_t>(0);
                  Compares(bits, 2, tensor<std::int8_t>(1, {1, 2, 3, 4}), CMPMODE::LT, 256);
                  EXPECT_LANES(bits[31], 0xcc, 0);
                }),
            "");
}

TEST(Select, EachModeTakesItsOwnBits) {
  static constexpr BinaryConfig kScalarFirst{0};
  EXPECT_EQ(run(kNewer,
                [] {
                  const auto d = tensor<float>(0), a = tensor<float>(1, {1}), b = tensor<float>(2, {2, 3});
                  const auto bits = tensor<std::uint64_t>(3, {0b01, 0b10});
                  Select(d, bits, a, b, VSEL_CMPMASK_SPR, 66);
                  EXPECT_LANES(d[64], 1, 3, 0);
                  Select(d, bits, a, b, VSEL_TENSOR_TENSOR_MODE, 3, 2, {});
                  EXPECT_LANES(d[64], 2, 1, 2, 0);
                  Select(d, bits, a, 7.0F, VSEL_TENSOR_SCALAR_MODE, 66);
                  EXPECT_LANES(d[64], 7, 1, 2);
                  Select<BinaryDefaultType, std::uint64_t, kScalarFirst>(d, bits, b[1], a,
                                                                         VSEL_TENSOR_SCALAR_MODE, 66);
                  EXPECT_LANES(d[64], 1, 3, 2);
                }),
            "");
  EXPECT_THAT(run(kNewer,
                  [] {
                    Select(tensor<float>(0), tensor<std::uint8_t>(1), tensor<float>(2), 1.0F,
                           VSEL_TENSOR_TENSOR_MODE, 8);
                  }),
              HasSubstr("selMode does not suit"));
}

TEST(Select, TheCompareRegisterHoldsBitsAScalarOrAnAddress) {
  EXPECT_EQ(run(kOlder,
                [] {
                  const auto d = tensor<float>(0), a = tensor<float>(1, {1, 5}), b = tensor<float>(2, {4});
                  const auto bits = tensor<std::uint64_t>(3, {0b10, 0b01});
                  Compare(a, b, CMPMODE::LT, 64, {});
                  Select<float, VSEL_CMPMASK_SPR>(d, a, b, 2, {});
                  EXPECT_LANES(d[126], 1, 4, 0);
                  const auto held = tensor<std::uint8_t>(4, {9});
                  GetCmpMask(held);
                  EXPECT_LANES(held[7], 0x55, 0);

                  SetCmpMask(tensor<float>(5, {7}));
                  Select(d, bits, a, 2, {});
                  EXPECT_LANES(d[64], 1, 7);

                  SetCmpMask(tensor<std::uint64_t>(6, {bits.GetPhyAddr()}));
                  Select<float, VSEL_TENSOR_TENSOR_MODE>(d, a, b, 2, {});
                  EXPECT_LANES(d, 4, 5);
                  EXPECT_LANES(d[64], 1, 4);
                }),
            "");
}

}  // namespace
}  // namespace ascsim::test
