// Quantisation, filters and sequences against loops on the host.
#include <algorithm>
#include <array>

#include "ascsim/api/filter.h"
#include "ascsim/api/quantization.h"
#include "ascsim/api/sequence.h"
#include "tests/unit/matrix/harness.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using enum QuantizePolicy;

std::array<u32, 4> philox(unsigned __int128 counter, std::array<u32, 2> key, int rounds) {
  std::array<u32, 4> c{u32(counter), u32(counter >> 32), u32(counter >> 64), u32(counter >> 96)};
  for (int round = 0; round < rounds; ++round, key[0] += 0x9E3779B9, key[1] += 0xBB67AE85) {
    const std::uint64_t a = 0xD2511F53ULL * c[0], b = 0xCD9E8D57ULL * c[2];
    c = {u32(b >> 32) ^ c[1] ^ key[0], u32(b), u32(a >> 32) ^ c[3] ^ key[1], u32(a)};
  }
  return c;
}

Numbers table(u32 count, const std::function<double(u32)>& element) {
  Numbers numbers(count);
  for (u32 i = 0; i < count; ++i) numbers[i] = element(i);
  return numbers;
}

double to_int8(double value) { return std::clamp(std::nearbyint(value), -128.0, 127.0); }

class Elements : public MatrixTest {
 protected:
  /// Multiples of a quarter, whose products and sums are exact.
  Numbers quarters(u32 count, double high) {
    Numbers numbers = random<int>(count, -4 * high, 4 * high);
    for (double& number : numbers) number /= 4;
    return numbers;
  }

  template <QuantizePolicy policy, int axis, class F>
  void check_policy(u32 m, u32 n, u32 group) {
    static constexpr QuantizeConfig kDown{policy, true, RoundMode::CAST_FLOOR, axis};
    static constexpr AntiQuantizeConfig kUp{policy, true, axis};
    static constexpr DequantizeConfig kScaled{policy, false, axis};
    const auto which = [&](u32 i) -> u32 {
      if (policy != PER_GROUP) return policy == PER_CHANNEL ? i % n : i / n;
      return axis == 0 ? i / n / group * n + i % n : i / n * ceil_div(n, group) + i % n / group;
    };
    const Numbers x = quarters(m * n, 60), whole = random<int>(m * n, -128, 127);
    const Numbers scales = quarters(which(m * n - 1) + 1, 3), offsets = quarters(scales.size(), 9);
    SCOPED_TRACE(testing::Message() << "policy " << int(policy) << ", kDim " << axis << ", " << m << " x "
                                    << n);
    GetQuantizeMaxMinTmpSize(shape({m, n}), sizeof(F), most, least);
    run([&] {
      const auto scale = tensor<F>(scales), offset = tensor<F>(offsets), wide = blank<F>(m * n);
      const auto bytes = blank<std::int8_t>(m * n);
      const auto room = scratch();
      Quantize<kDown>(bytes, tensor<F>(x), room, scale, offset, {m, n, group});
      expect("Quantize", bytes, table(m * n, [&](u32 i) {
               return to_int8(std::floor(x[i] * scales[which(i)] + offsets[which(i)]));
             }));
      AntiQuantize<kUp>(wide, tensor<std::int8_t>(whole), scale, offset, room, {m, n, group});
      expect("AntiQuantize", wide,
             table(m * n, [&](u32 i) { return (whole[i] + offsets[which(i)]) * scales[which(i)]; }),
             kTolerance<F>);
      Dequantize<kScaled>(wide, tensor<std::int32_t>(whole), scale, 0, room, {m, n, group});
      expect("Dequantize", wide, table(m * n, [&](u32 i) { return whole[i] * scales[which(i)]; }),
             kTolerance<F>);
    });
  }

  template <class T>
  void check_antiquant() {
    constexpr u32 kK = 128, kN = 32, kCount = kK * kN;
    const Numbers x = random<int>(kCount, -128, 127), scales = quarters(2 * kN, 3),
                  offsets = quarters(2 * kN, 9);
    GetAscendAntiQuantMaxMinTmpSize(shape({kK, kN}), shape({2, kN}), false, ge::DT_INT8, ge::DT_BF16, most,
                                    least);
    run([&] {
      const auto src = tensor<std::int8_t>(x);
      const auto scale = tensor<T>(scales), offset = tensor<T>(offsets), dst = blank<T>(kCount);
      const auto room = scratch();
      AscendAntiQuant<std::int8_t, T, false>(dst, src, offset, scale, room, kK);
      expect("by rows", dst,
             table(kCount,
                   [&](u32 i) {
                     return (x[i] + offsets[i / 2048 * kN + i % kN]) * scales[i / 2048 * kN + i % kN];
                   }),
             kTolerance<T>);
      AscendAntiQuant<std::int8_t, T, true>(dst, src, scale, room, kK, {0, 0, kN, 2});
      expect("transposed", dst, table(kCount, [&](u32 i) { return x[i] * scales[i / 64]; }), kTolerance<T>);
      AscendAntiQuant<std::int8_t, T, false>(dst, src, T(2.0F), T(0.5F), kK);
      expect("scalars", dst, table(kCount, [&](u32 i) { return (x[i] + 2) / 2; }), kTolerance<T>);
    });
  }

  template <class T, class Mask>
  void check_select(u32 rows, u32 columns, u32 pitch) {
    const Numbers x = random<T>(rows * columns, 1, 9), mask = random<Mask>(rows * pitch, 0, 3);
    const auto is_set = [&](u32 i) { return mask[i / columns * pitch + i % columns] != 0; };
    GetSelectMaxMinTmpSize(shape({rows, columns}), shape({1}), sizeof(T), shape({rows, pitch}), sizeof(Mask),
                           false, most, least);
    run([&] {
      const auto src = tensor<T>(x), dst = blank<T>(x.size());
      Select(dst, src, T(-1.0F), tensor<Mask>(mask), scratch(), {rows, columns, pitch});
      expect("tensor first", dst, table(x.size(), [&](u32 i) { return is_set(i) ? -1 : x[i]; }));
      Select(dst, T(-1.0F), src, tensor<Mask>(mask), scratch(), {rows, columns, pitch});
      expect("scalar first", dst, table(x.size(), [&](u32 i) { return is_set(i) ? x[i] : -1; }));
    });
  }

  template <class T>
  void check_arange(int count, double first, double step) {
    run([&] {
      const auto dst = blank<T>(count);
      Arange(dst, narrow<T>(first), narrow<T>(step), count);
      expect("dst", dst, table(count, [&](u32 i) { return first + i * step; }));
    });
  }
};

TEST_P(Elements, AscendQuantRoundsToEvenAndSaturates) {
  const Numbers x = quarters(960, 60), scales = quarters(160, 2), offsets = quarters(160, 4);
  GetAscendQuantMaxMinTmpSize(shape({960}), 4, most, least);
  run([&] {
    const auto dst = blank<std::int8_t>(960);
    AscendQuant(dst, tensor<float>(x), scratch(), 3.0F, 0.5F);
    expect("per tensor", dst, table(960, [&](u32 i) { return to_int8(x[i] * 3 + 0.5); }));
    AscendQuant(dst, tensor<float>(x), scratch(), tensor<float>(scales), tensor<float>(offsets));
    expect("per channel", dst,
           table(960, [&](u32 i) { return to_int8(x[i] * scales[i % 160] + offsets[i % 160]); }));
    const auto src = tensor<half>(x);
    AscendQuant<half>(src.ReinterpretCast<std::int8_t>(), src, scratch(), tensor<half>(scales), half(1.0F),
                      160, 960);
    expect("in place", src.ReinterpretCast<std::int8_t>(),
           table(960, [&](u32 i) { return to_int8(x[i] * scales[i % 160] + 1); }));
  });
}

TEST_P(Elements, AscendDequantPadsTheRowsOfItsResult) {
  const Numbers x = random<int>(5 * 72, -900, 900), scales = quarters(70, 3);
  const Numbers wanted =
      table(5 * 80, [&](u32 i) { return i % 80 < 70 ? x[i / 80 * 72 + i % 80] * scales[i % 80] : NAN; });
  GetAscendDequantMaxMinTmpSize(shape({5, 72}), 4, most, least);
  run([&] {
    const auto src = tensor<std::int32_t>(x);
    const auto brains = blank<bfloat16_t>(400);
    const auto halves = blank<half>(400);
    const auto floats = blank<float>(360);
    AscendDequant(brains, src, tensor<bfloat16_t>(scales), scratch(), {5, 72, 70});
    const auto packed = tensor<float>(table(140, [&](u32 i) { return i % 2 == 0 ? scales[i / 2] : 1e9; }));
    AscendDequant(halves, src, packed.ReinterpretCast<std::uint64_t>(), scratch(), {5, 72, 70});
    AscendDequant(floats, src, tensor<float>(scales), {1, 360, 24});
    expect("bfloat16_t", brains, wanted, kTolerance<bfloat16_t>),
        expect("half", halves, wanted, kTolerance<half>);
    expect("one row as many", floats, table(360, [&](u32 i) { return x[i] * scales[i % 24]; }));
  });
}

TEST_P(Elements, AscendAntiQuantSharesScalesAlongK) {
  check_antiquant<half>();
  check_antiquant<bfloat16_t>();
}

TEST_P(Elements, EachPolicySharesItsScales) {
  if (older()) GTEST_SKIP() << "only dav-3510 has policies";
  check_policy<PER_CHANNEL, 1, bfloat16_t>(3, 1056, 0);
  check_policy<PER_TOKEN, 1, half>(37, 32, 0);
  check_policy<PER_TOKEN, 1, float>(3, 1056, 0);
  check_policy<PER_GROUP, 0, bfloat16_t>(70, 64, 32);
  for (const u32 n : {192U, 160U, 1120U}) check_policy<PER_GROUP, 1, half>(5, n, 96);
}

TEST_P(Elements, SmallFloatsSurviveARoundTrip) {
  if (older()) GTEST_SKIP() << "only dav-3510 has these types";
  static constexpr QuantizeConfig kDown{PER_GROUP, false};
  static constexpr AntiQuantizeConfig kUp{PER_GROUP, false};
  const Numbers x = table(256, [](u32 i) { return (i % 7 - 3.0) * (1 << i / 32); });
  const Numbers shrink = table(8, [](u32 i) { return 1.0 / (1 << i); });
  run([&] {
    const auto back = blank<half>(256);
    const auto nibbles = blank<std::uint8_t>(128).ReinterpretCast<fp4x2_e2m1_t>();
    const auto exponents = tensor<std::uint8_t>(table(8, [](u32 i) { return 127 + i; }));
    Quantize<kDown>(nibbles, tensor<half>(x), tensor<half>(shrink), 0, {2, 128, 32});
    AntiQuantize<kUp>(back, nibbles, exponents.ReinterpretCast<fp8_e8m0_t>(), 0, {2, 128, 32});
    expect("4 bits", back, x);
    const auto bytes = blank<hifloat8_t>(256);
    AscendQuant(bytes, tensor<half>(table(256, [](u32 i) { return i % 7; })), 0.5F, 1.0F);
    AscendAntiQuant<hifloat8_t, half, false>(back, bytes, half(-1.0F), half(2.0F), 1);
    expect("8 bits", back, table(256, [](u32 i) { return i % 7; }));
  });
}

TEST_P(Elements, OlderNamesTakePolicies) {
  if (older()) GTEST_SKIP() << "only dav-3510 has policies";
  static constexpr AscendQuantConfig kDown{true, 1};
  static constexpr AscendAntiQuantConfig kUp{false, true, 0};
  static constexpr AscendDeQuantConfig kScaled{false};
  static constexpr QuantizePolicy kTokens = PER_TOKEN, kGroups = PER_GROUP;
  const Numbers x = random<int>(128, -3, 4), scales = {1, 2, 0.5, 4};
  run([&] {
    const auto scale = tensor<float>(scales), wide = blank<float>(128);
    const auto bytes = blank<fp8_e4m3fn_t>(128);
    AscendQuant<fp8_e4m3fn_t, float, float, false, kDown, kTokens>(bytes, tensor<float>(x), scale, 1.0F,
                                                                   {2, 64, 128});
    AscendAntiQuant<float, fp8_e4m3fn_t, float, kUp, kGroups>(wide, bytes, scale, {}, {2, 64, 128, 32});
    expect("there and back", wide,
           table(128, [&](u32 i) { return (x[i] * scales[i / 64] + 1) * scales[i / 32]; }));
    AscendDequant<float, float, float, kScaled, kTokens>(wide, tensor<float>(x), scale, {}, {4, 32, 128});
    expect("from float", wide, table(128, [&](u32 i) { return x[i] * scales[i / 32]; }));
  });
}

TEST_P(Elements, OnlyTheOlderCoreWidensFourBitIntegers) {
  const Numbers pairs = random<std::uint8_t>(64, 0, 256);
  const std::string report = report_of([&] {
    const auto dst = blank<half>(128);
    AscendAntiQuant<int4b_t, half, false>(dst, tensor<std::uint8_t>(pairs).ReinterpretCast<int4b_t>(),
                                          half(3.0F), blank<std::uint8_t>(0), 2);
    expect("dst", dst,
           table(128, [&](u32 i) { return 3 * (((int(pairs[i / 2]) >> i % 2 * 4 & 15) ^ 8) - 8); }));
  });
  EXPECT_EQ(report.empty(), older()) << report;
  EXPECT_EQ(report.starts_with("unsupported: AscendAntiQuant"), !older()) << report;
}

TEST_P(Elements, SelectIgnoresThePaddingOfItsMask) {
  check_select<float, std::uint8_t>(5, 24, 32);
  check_select<half, std::int16_t>(9, 48, 64);
  check_select<half, u32>(3, 160, 160);
  check_select<float, std::int8_t>(3, 304, 320);
}

TEST_P(Elements, DropOutInfersItsKindOfMask) {
  constexpr u32 kRows = 3;
  for (const auto& [columns, pitch] : {std::pair{160U, 160U}, {144U, 160U}, {160U, 20U}, {160U, 32U}}) {
    const bool bytes = pitch >= columns;
    const Numbers x = random<float>(kRows * columns, 1, 9),
                  mask = random<std::uint8_t>(kRows * pitch, 0, bytes ? 2 : 256);
    GetDropOutMaxMinTmpSize(shape({kRows, columns}), 4, false, most, least);
    run([&, columns = columns, pitch = pitch] {
      const auto data = tensor<float>(x);
      DropOut(data, data, tensor<std::uint8_t>(mask), scratch(), 0.25F, {kRows, columns, pitch});
      expect("dst", data, table(x.size(), [&](u32 i) {
               const double* row = &mask[i / columns * pitch];
               return 4 * x[i] * (bytes ? row[i % columns] : u32(row[i % columns / 8]) >> i % 8 & 1);
             }));
    });
  }
}

TEST_P(Elements, ArangeCountsInSteps) {
  check_arange<float>(3, 1.5, 0.25);
  check_arange<half>(300, -20, 0.5);
  check_arange<std::int32_t>(1001, -70000, 3);
  if (!older()) check_arange<std::int64_t>(99, -5e12, 1e11);
}

TEST(PhiloxOracle, GivesThePublishedAnswerForZeros) {
  EXPECT_EQ(philox(0, {0, 0}, 10), (std::array<u32, 4>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
}

TEST_P(Elements, PhiloxCarriesItsCounterAndSkipsByStride) {
  if (older()) GTEST_SKIP() << "only dav-3510 has it";
  const unsigned __int128 start = UINT64_MAX - 4;
  run([&] {
    const auto words = blank<u32>(701);
    const auto floats = blank<float>(36);
    PhiloxRandom(words, {5, 6}, {UINT32_MAX - 4, UINT32_MAX, 0, 0}, 701);
    PhiloxRandom<10>(floats, {5, 6}, {1, 0, 0, 0}, {20, 3, 12});
    expect("words", words, table(701, [&](u32 i) { return philox(start + i / 4, {5, 6}, 7)[i % 4]; }));
    expect("floats", floats, table(36, [&](u32 i) {
             return std::ldexp(philox(1 + i / 12 * 5 + i % 12 / 4, {5, 6}, 10)[i % 4] & 0x7fffff, -23);
           }));
  });
}

ASCSIM_MATRIX_SUITE(Elements);

}  // namespace
}  // namespace ascsim::test
