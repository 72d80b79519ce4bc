#include <gtest/gtest.h>

#include <bit>
#include <limits>
#include <random>

#include "ascsim/api/number_types.h"
#include "tests/unit/lanes/oracle.h"

namespace ascsim::test {
namespace {

using enum DType;

bool is_integer(DType type) { return type >= i4 && type <= u64; }
bool is_signed(DType type) { return TypeSet{i4, i8, i16, i32, i64}.contains(type); }
std::uint64_t low_bits(std::uint64_t code, DType type) { return code & ~0ULL >> (64 - bits_of(type)); }

long double value_of(std::uint64_t code, DType type) {
  if (type == f32) return std::bit_cast<float>(static_cast<std::uint32_t>(code));
  if (type == f64) return std::bit_cast<double>(code);
  if (type == f8_e8m0) return code == 255 ? NAN : std::ldexp(1.0, static_cast<int>(code) - 127);
  if (!is_integer(type)) return format_of(type).decode(code);
  const bool negative = is_signed(type) && code >> (bits_of(type) - 1) != 0;
  return code - (negative ? std::ldexp(1.0L, bits_of(type)) : 0);
}

template <class Float, class Code>
Code host_float(long double value, Round mode) {
  if (std::isnan(value)) return std::numeric_limits<Code>::max() >> 1;
  const long double size = std::fabs(value);
  auto low = static_cast<Float>(size);
  if (low > size) low = std::nextafter(low, Float{0});
  const Float high = std::nextafter(low, Float{INFINITY});
  const long double next =
      std::isinf(high) ? std::ldexp(1.0L, std::numeric_limits<Float>::max_exponent) : high;
  const Float result =
      rounds_up(size, low, next, std::bit_cast<Code>(low) % 2 != 0, value < 0, mode) ? high : low;
  return std::bit_cast<Code>(std::signbit(value) ? -result : result);
}

std::uint64_t expected_code(long double value, DType from, DType to, Round mode, bool saturate) {
  if (to == f32) return host_float<float, std::uint32_t>(value, mode);
  if (to == f64) return host_float<double, std::uint64_t>(value, mode);
  if (!is_integer(to)) return format_of(to).encode(value, mode, saturate);
  if (std::isnan(value)) return 0;
  const long double low = std::floor(std::fabs(value));
  const bool up = rounds_up(std::fabs(value), low, low + 1, low / 2 != std::floor(low / 2), value < 0, mode);
  long double whole = std::copysign(low + (up ? 1 : 0), value);
  const long double span = std::ldexp(1.0L, bits_of(to));
  const long double least = is_signed(to) ? -span / 2 : 0;
  if (saturate || std::isinf(value) || (is_integer(from) && bits_of(to) > bits_of(from))) {
    whole = std::clamp(whole, least, least + span - 1);
  }
  return static_cast<std::uint64_t>(whole - std::floor(whole / span) * span);
}

/// Every code of a type of up to 16 bits. Otherwise random ones, most cut short so that ties are common.
std::vector<std::uint64_t> codes_of(DType type) {
  std::vector<std::uint64_t> codes;
  if (bits_of(type) <= 16) {
    for (std::uint64_t code = 0; code < 1U << bits_of(type); ++code) codes.push_back(code);
    return codes;
  }
  std::mt19937_64 random(1);
  const std::uint64_t sign = 1ULL << (bits_of(type) - 1);
  codes = {0, sign, sign - 1, low_bits(~0ULL, type), 0x7f80'0000, 0xff80'0000, 0x7f7f'ffff, 0x477f'f000};
  if (type == f64) codes.push_back(std::bit_cast<std::uint64_t>(double{INFINITY}));
  while (codes.size() < 6000) {
    std::uint64_t code = random();
    if (is_integer(type)) {
      code = static_cast<std::int64_t>(code) >> random() % 64;
    } else if (random() % 4 != 0) {
      const double value = std::ldexp(static_cast<double>(static_cast<std::int64_t>(code)),
                                      static_cast<int>(random() % 70) - 95);
      code = type == f64 ? std::bit_cast<std::uint64_t>(value)
                         : std::bit_cast<std::uint32_t>(static_cast<float>(value));
    }
    codes.push_back(low_bits(code & ~0ULL << random() % (bits_of(type) * 3 / 4), type));
  }
  return codes;
}

/// The codes that `codes` become, unpacked.
std::vector<std::uint64_t> convert(const std::vector<std::uint64_t>& codes, DType from, DType to,
                                   lanes::Flags flags) {
  std::vector<std::uint64_t> packed(codes.size());
  for (std::size_t i = 0; i < codes.size(); ++i)
    packed[i * bits_of(from) / 64] |= codes[i] << i * bits_of(from) % 64;
  const auto words = run_kernel<std::uint64_t>(lanes::find_conversion(from, to), packed.data(), nullptr,
                                               nullptr, codes.size(), flags);
  std::vector<std::uint64_t> results(words.size());
  for (std::size_t i = 0; i < words.size(); ++i)
    results[i] = low_bits(words[i * bits_of(to) / 64] >> i * bits_of(to) % 64, to);
  return results;
}

std::vector<Round> modes_for(DType from, DType to) {
  if (to == hif8) return {Round::away};
  if (from == f64 && is_integer(to)) return {Round::trunc};
  const bool exact = is_integer(to) ? is_integer(from) : bits_of(to) > bits_of(from);
  if (exact) return {Round::none};
  if (from == f32 && to == f16)
    return {Round::even, Round::floor, Round::ceil, Round::away, Round::trunc, Round::odd};
  return {Round::even, Round::floor, Round::ceil, Round::away, Round::trunc};
}

class ConversionFrom : public testing::TestWithParam<DType> {};

TEST_P(ConversionFrom, IsBitExactInEveryRoundingAndSaturationMode) {
  const DType from = GetParam();
  const std::vector<std::uint64_t> codes = codes_of(from);
  int targets = 0;
  for (DType to = i4; to < c32; to = static_cast<DType>(static_cast<int>(to) + 1)) {
    if (to == from || to == f8_e8m0 || lanes::find_conversion(from, to) == nullptr) continue;
    ++targets;
    for (const Round mode : modes_for(from, to)) {
      for (const bool saturate : {false, true}) {
        const auto results =
            convert(codes, from, to, lanes::rounding(mode) | (saturate ? lanes::kSaturate : 0));
        ASSERT_EQ(results.size(), codes.size()) << "host instruction sets disagree on " << name(to);
        for (std::size_t i = 0; i < codes.size(); ++i) {
          const std::uint64_t expected = expected_code(value_of(codes[i], from), from, to, mode, saturate);
          if (results[i] == expected) continue;
          FAIL() << std::hex << codes[i] << " to " << name(to) << " in mode " << static_cast<int>(mode)
                 << (saturate ? ", saturating" : "") << " gave " << results[i] << ", not " << expected;
        }
      }
    }
  }
  EXPECT_GT(targets, 0);
}

INSTANTIATE_TEST_SUITE_P(Each, ConversionFrom,
                         testing::Values(i4, i8, u8, i16, u16, i32, u32, i64, f16, bf16, f32, f64, f8_e4m3,
                                         f8_e5m2, f8_e8m0, hif8, f4_e2m1, f4_e1m2),
                         [](const auto& test) { return name(test.param); });

TEST(Conversion, ToE8m0KeepsTheExponentAlone) {
  const std::vector<std::uint64_t> codes = codes_of(bf16);
  const auto results = convert(codes, bf16, f8_e8m0, 0);
  for (const std::uint64_t code : codes) {
    const double value = format_of(bf16).decode(code);
    ASSERT_EQ(results.at(code), std::isnan(value) ? 255 : std::clamp(std::ilogb(value), -127, 127) + 127)
        << code;
  }
}

TEST(Conversion, HybridRoundingTakesItsThresholdFromTheLowBits) {
  // 16 to 20 is one step. The top 14 bits of the fraction must reach the float's lowest 14 bits.
  const std::vector<std::uint64_t> floats{0x4180'0000 | 0x04'0000 | 0x0100, 0x4180'0000 | 0x14'0000 | 0x3fff,
                                          0x3f88'3fff};
  const Format& format = format_of(hif8);
  EXPECT_EQ(convert(floats, f32, hif8, lanes::rounding(Round::hybrid)),
            (std::vector<std::uint64_t>{format.encode(20), format.encode(16), format.encode(1.125)}));
  // For a half, two bits of fraction meet a threshold of 1 or 3, as its last bit says.
  EXPECT_EQ(convert({0x4c40, 0x4c81, 0x4cc1}, f16, hif8, lanes::rounding(Round::hybrid)),
            (std::vector<std::uint64_t>{format.encode(20), format.encode(16), format.encode(20)}));
}

TEST(Conversion, SaturationKeepsNanOnlyWhenAsked) {
  EXPECT_EQ(convert({0x7fc0'0000}, f32, f8_e4m3, lanes::kSaturate).at(0), 0U);
  EXPECT_EQ(convert({0x7fc0'0000}, f32, f8_e4m3, lanes::kSaturate | lanes::kKeepNan).at(0), 0x7fU);
}

TEST(Conversion, CtrlDecidesSaturationUnlessItLeavesThatToTheInstruction) {
  isa::CoreState core;
  EXPECT_EQ(lanes::conversion_flags(core, f16, true), 0);
  EXPECT_EQ(lanes::conversion_flags(core, i8, false), lanes::kSaturate);
  core.ctrl = 1ULL << 59;
  EXPECT_EQ(lanes::conversion_flags(core, f16, false), lanes::kSaturate);
  EXPECT_EQ(lanes::conversion_flags(core, i8, true), 0);
  core.ctrl = 1ULL << 60;
  EXPECT_EQ(lanes::conversion_flags(core, f16, false), 0);
  EXPECT_EQ(lanes::conversion_flags(core, f16, true), lanes::kSaturate);
}

TEST(NumberTypes, RoundADoubleOnce) {
  for (const std::uint64_t code : codes_of(f64)) {
    const auto value = std::bit_cast<double>(code);
    ASSERT_EQ(half(value).code, format_of(f16).encode(value)) << value;
    ASSERT_EQ(bfloat16_t(value).code, format_of(bf16).encode(value)) << value;
  }
  EXPECT_EQ(half(1 + 0x1p-11 + 0x1p-40).code, 0x3c01);
}

TEST(NumberTypes, StayNarrowInArithmeticUnlessMixedWithAWiderFloat) {
  static_assert(std::is_trivial_v<half> && sizeof(half) == 2 && std::is_trivial_v<complex32> &&
                sizeof(complex32) == 4);
  static_assert(std::is_same_v<decltype(half() * 2), half> && std::is_same_v<decltype(half() * 2.0F), float>);
  half big = 2048;
  EXPECT_EQ(big + half(1), 2048);
  EXPECT_EQ(big + 1.0F, 2049);
  EXPECT_EQ(big *= 0.25, 512);
  EXPECT_EQ(big++, 512);
  EXPECT_EQ(-big, -513);
  EXPECT_EQ(int4b_t(-3), -3);
  EXPECT_EQ(complex32(3), complex32(3, 0));
}

}  // namespace
}  // namespace ascsim::test
