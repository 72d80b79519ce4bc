#include <gtest/gtest.h>

#include <bit>
#include <complex>
#include <limits>
#include <random>

#include "tests/unit/lanes/oracle.h"

namespace ascsim::test {
namespace {

using enum DType;
using lanes::Op;
using Real = long double;

constexpr std::size_t kLanes = 4001;  // several chunks, and a ragged end

struct Rule {
  Op op;
  Real (*exact)(Real, Real, Real);
};

Real relu(Real x) { return x <= 0 ? 0 : x; }
Real larger(Real x, Real y) {
  return std::isunordered(x, y) ? NAN : x > y || (x == y && std::signbit(y)) ? x : y;
}

const Rule kRoundedOnce[] = {
    {Op::abs, [](Real x, Real, Real) { return std::fabs(x); }},
    {Op::neg, [](Real x, Real, Real) { return -x; }},
    {Op::relu, [](Real x, Real, Real) { return relu(x); }},
    {Op::integral, [](Real x, Real, Real) { return std::nearbyint(x); }},
    {Op::sqrt, [](Real x, Real, Real) { return std::sqrt(x); }},
    {Op::reciprocal, [](Real x, Real, Real) { return 1 / x; }},
    {Op::add, [](Real x, Real y, Real) { return x + y; }},
    {Op::sub, [](Real x, Real y, Real) { return x - y; }},
    {Op::rsub, [](Real x, Real y, Real) { return y - x; }},
    {Op::mul, [](Real x, Real y, Real) { return x * y; }},
    {Op::div, [](Real x, Real y, Real) { return x / y; }},
    {Op::rdiv, [](Real x, Real y, Real) { return y / x; }},
    {Op::max, [](Real x, Real y, Real) { return larger(x, y); }},
    {Op::min, [](Real x, Real y, Real) { return -larger(-x, -y); }},
    {Op::prelu, [](Real x, Real y, Real) { return std::signbit(x) ? x * y : x; }},
    {Op::add_relu, [](Real x, Real y, Real) { return relu(x + y); }},
    {Op::sub_relu, [](Real x, Real y, Real) { return relu(x - y); }},
    {Op::abs_sub, [](Real x, Real y, Real) { return std::fabs(x - y); }},
    {Op::mul_add, [](Real x, Real y, Real z) { return x * y + z; }},
    {Op::mul_add_relu, [](Real x, Real y, Real z) { return relu(x * y + z); }},
};

const Rule kWithinAnUlp[] = {
    {Op::exp, [](Real x, Real, Real) { return std::exp(x); }},
    {Op::ln, [](Real x, Real, Real) { return std::log(x); }},
    {Op::log2, [](Real x, Real, Real) { return std::log2(x); }},
    {Op::log10, [](Real x, Real, Real) { return std::log10(x); }},
    {Op::rsqrt, [](Real x, Real, Real) { return 1 / std::sqrt(x); }},
};

/// Random codes that start with every pair of special values. Half of the rest are near 1.
template <class Code>
std::vector<Code> operand(int which, Code infinity, std::size_t count = kLanes) {
  constexpr Code kSign = Code{1} << (8 * sizeof(Code) - 1);
  const Code specials[] = {0,
                           kSign,
                           1,
                           Code(infinity - 1),
                           Code(kSign | (infinity - 1)),
                           infinity,
                           Code(kSign | infinity),
                           Code(infinity + 1)};
  std::mt19937 random(which);
  std::vector<Code> codes(count);
  for (std::size_t i = 0; i < count; ++i) {
    const Code near_one = (random() & (kSign | (kSign / 16 - 1))) + kSign / 32 * 15;
    codes[i] = i < 512 ? specials[i >> 3 * which & 7] : i % 2 == 0 ? near_one : random();
  }
  return codes;
}

TEST(FloatLanes, HalfAndBfloat16AreCorrectlyRounded) {
  for (const DType type : {f16, bf16}) {
    const Format& format = format_of(type);
    const auto infinity = static_cast<std::uint16_t>(format.codes.back());
    const auto a = operand(0, infinity), b = operand(1, infinity), c = operand(2, infinity);
    for (const Rule& rule : kRoundedOnce) {
      for (const lanes::Flags flags : {lanes::Flags{0}, lanes::kSaturate, lanes::kScalar}) {
        const std::uint16_t* second = flags == lanes::kScalar ? &b[600] : b.data();
        const auto results =
            run_kernel<std::uint16_t>(lanes::find(rule.op, type), a.data(), second, c.data(), kLanes, flags);
        for (std::size_t i = 0; i < kLanes; ++i) {
          const Real exact =
              rule.exact(format.decode(a[i]), format.decode(second[flags == lanes::kScalar ? 0 : i]),
                         format.decode(c[i]));
          // The oracle itself loses an addend that is 64 bits below the product, which then cannot break a
          // tie.
          if (rule.op >= Op::mul_add && type == bf16 &&
              exact ==
                  rule.exact(format.decode(a[i]), format.decode(second[flags == lanes::kScalar ? 0 : i]), 0))
            continue;
          ASSERT_EQ(results.at(i), format.encode(exact, Round::even, flags == lanes::kSaturate))
              << name(type) << " op " << static_cast<int>(rule.op) << " flags " << int{flags} << " lane "
              << i;
        }
      }
    }
  }
}

TEST(FloatLanes, ATinyAddendBreaksATieInTheProduct) {
  // 1.0625 squared is halfway between two bfloat16 numbers.
  const Format& format = format_of(bf16);
  const std::uint16_t x = format.encode(1.0625), tiny = format.encode(1e-30);
  EXPECT_EQ(run_kernel<std::uint16_t>(lanes::find(Op::mul_add, bf16), &x, &x, &tiny, 1).at(0),
            format.encode(1.1328125));
}

TEST(FloatLanes, FloatFollowsIeeeWithOneNan) {
  const auto a = operand(0, 0x7f80'0000U), b = operand(1, 0x7f80'0000U), c = operand(2, 0x7f80'0000U);
  for (const Rule& rule : kRoundedOnce) {
    const auto results = run_kernel<std::uint32_t>(lanes::find(rule.op, f32), a.data(), b.data(), c.data(),
                                                   kLanes, lanes::kSaturate);
    for (std::size_t i = 0; i < kLanes; ++i) {
      const auto exact = static_cast<float>(
          rule.exact(std::bit_cast<float>(a[i]), std::bit_cast<float>(b[i]), std::bit_cast<float>(c[i])));
      ASSERT_EQ(results.at(i), std::isnan(exact) ? 0x7fff'ffff : std::bit_cast<std::uint32_t>(exact))
          << "op " << static_cast<int>(rule.op) << " lane " << i;
    }
  }
}

TEST(FloatLanes, AKernelForOneVectorFollowsIeeeWithEitherSetOfHostInstructions) {
  constexpr std::size_t kVector = 64;
  const auto a = operand(0, 0x7f80'0000U), b = operand(1, 0x7f80'0000U), c = operand(2, 0x7f80'0000U);
  const auto value = [](std::uint32_t code) { return std::bit_cast<float>(code); };
  const bool was_wide = lanes::use_wide_instructions;
  for (const Rule& rule : kRoundedOnce) {
    for (std::size_t trial = 0; trial < 48; ++trial) {
      const std::size_t first = trial / 4 * kVector;
      const lanes::Flags flags = trial % 2 == 0 ? 0 : lanes::kScalar;
      lanes::use_wide_instructions = was_wide && trial % 4 < 2;
      std::uint32_t results[kVector];
      lanes::for_one_vector(lanes::find(rule.op, f32), flags)(results, &a[first], &b[first], &c[first],
                                                              kVector, flags);
      lanes::use_wide_instructions = was_wide;
      for (std::size_t i = first; i < first + kVector; ++i) {
        const auto exact =
            static_cast<float>(rule.exact(value(a[i]), value(b[flags == 0 ? i : first]), value(c[i])));
        ASSERT_EQ(results[i - first], std::isnan(exact) ? 0x7fff'ffff : std::bit_cast<std::uint32_t>(exact))
            << "op " << static_cast<int>(rule.op) << " trial " << trial << " lane " << i;
      }
    }
  }
}

TEST(FloatLanes, ExpAndLnOfFloatErrByLittleMoreThanHalfAnUlp) {
  const auto codes = operand(0, 0x7f80'0000U, 40'000);
  for (const Rule& rule : kWithinAnUlp) {
    const auto results =
        run_kernel<float>(lanes::find(rule.op, f32), codes.data(), nullptr, nullptr, codes.size());
    for (std::size_t i = 0; i < codes.size(); ++i) {
      const Real exact = rule.exact(std::bit_cast<float>(codes[i]), 0, 0);
      if (results.at(i) == static_cast<float>(exact) || (std::isnan(exact) && std::isnan(results[i])))
        continue;
      const Real ulp = std::ldexp(1.0L, std::max(std::ilogb(exact), -126) - 23);
      ASSERT_LT(std::fabs(results[i] - exact) / ulp, 0.51)
          << "op " << static_cast<int>(rule.op) << " of " << codes[i];
    }
  }
}

TEST(FloatLanes, ExpAndLnOfEveryHalfAreAtMostAFloatUlpFromCorrectlyRounded) {
  const Format& format = format_of(f16);
  std::vector<std::uint16_t> codes(1 << 16);
  for (std::size_t i = 0; i < codes.size(); ++i) codes[i] = i;
  for (const Rule& rule : kWithinAnUlp) {
    const auto results =
        run_kernel<std::uint16_t>(lanes::find(rule.op, f16), codes.data(), nullptr, nullptr, codes.size());
    for (const std::uint16_t code : codes) {
      const Real exact = rule.exact(format.decode(code), 0, 0);
      if (results.at(code) == format.encode(exact * (1 - 0x1p-23L))) continue;
      ASSERT_EQ(results[code], format.encode(exact * (1 + 0x1p-23L)))
          << "op " << static_cast<int>(rule.op) << " of " << code;
    }
  }
}

TEST(FloatLanes, FlushingGivesTheDocumentedResults) {
  const std::vector<std::uint32_t> dividends{0x3f80'0000, 0x0014'440b}, divisors{0x8036'a794, 0x0053'e3cf};
  const auto divide = [&](lanes::Flags flags) {
    return run_kernel<std::uint32_t>(lanes::find(Op::div, f32), dividends.data(), divisors.data(), nullptr, 2,
                                     flags);
  };
  EXPECT_EQ(divide(0), (std::vector<std::uint32_t>{0xff15'e301, 0x3e77'5fbc}));
  EXPECT_EQ(divide(lanes::kFlush), (std::vector<std::uint32_t>{0xff80'0000, 0x7fff'ffff}));

  const std::uint16_t exponent = format_of(f16).encode(-16.640625);
  EXPECT_EQ(run_kernel<std::uint16_t>(lanes::find(Op::exp, f16), &exponent, nullptr, nullptr, 1).at(0), 1);
  EXPECT_EQ(
      run_kernel<std::uint16_t>(lanes::find(Op::exp, f16), &exponent, nullptr, nullptr, 1, lanes::kFlush)
          .at(0),
      0);
  const std::uint16_t least = 1;
  EXPECT_EQ(
      run_kernel<std::uint16_t>(lanes::find(Op::ln, f16), &least, nullptr, nullptr, 1, lanes::kFlush).at(0),
      0xfc00);
  EXPECT_EQ(
      run_kernel<std::uint16_t>(lanes::find(Op::add, f16), &least, &least, nullptr, 1, lanes::kFlush).at(0),
      2);
}

TEST(ComplexLanes, AgreeWithTheHostOnExactValues) {
  using Complex = std::complex<float>;
  const std::vector<Complex> a(700, {3, -4}), b(700, {1, 1});
  const auto last = [&](Op op) {
    return run_kernel<Complex>(lanes::find(op, c64), a.data(), b.data(), nullptr, 700).at(699);
  };
  EXPECT_EQ(last(Op::add), a[0] + b[0]);
  EXPECT_EQ(last(Op::rsub), b[0] - a[0]);
  EXPECT_EQ(last(Op::mul), a[0] * b[0]);
  EXPECT_EQ(last(Op::div), a[0] / b[0]);
  EXPECT_EQ(run_kernel<float>(lanes::find(Op::abs, c64), a.data(), nullptr, nullptr, 700).at(699), 5);
}

/// Lanes of any integer type, as bytes.
struct Integers {
  DType type;
  std::vector<std::uint8_t> bytes;

  bool is_signed() const { return TypeSet{i8, i16, i32, i64}.contains(type); }
  __int128 operator[](std::size_t lane) const {
    std::uint64_t code = 0;
    std::memcpy(&code, &bytes.at(lane * size_of(type)), size_of(type));
    return wrap(code);
  }
  __int128 wrap(__int128 value) const {
    const __int128 span = __int128{1} << bits_of(type);
    value &= span - 1;
    return is_signed() && value >= span / 2 ? value - span : value;
  }
};

Integers random_integers(DType type, int seed, std::size_t count) {
  std::mt19937_64 random(seed);
  Integers lanes{type, std::vector<std::uint8_t>(count * size_of(type))};
  for (std::size_t i = 0; i < count; ++i) {
    // Products must fit the oracle, so uint64_t stays below 2^63.
    const std::int64_t value =
        i % 3 == 0 ? random() % 70 : static_cast<std::int64_t>(random() >> (type == u64)) >> random() % 64;
    std::memcpy(&lanes.bytes[i * size_of(type)], &value, size_of(type));
  }
  return lanes;
}

TEST(IntegerLanes, WrapOrSaturateTheExactResult) {
  using Wide = __int128;
  constexpr std::size_t kCount = 700;
  for (const DType type : {i8, u8, i16, u16, i32, u32, i64, u64}) {
    const Integers a = random_integers(type, 1, kCount), b = random_integers(type, 2, kCount),
                   c = random_integers(type, 3, kCount);
    const int bits = bits_of(type);
    const Wide least = a.is_signed() ? -(Wide{1} << (bits - 1)) : 0;
    for (const lanes::Flags flags : {lanes::Flags{0}, lanes::kSaturate, lanes::kScalar}) {
      const auto check = [&](Op op, bool saturates, auto exact) {
        const auto words = run_kernel<std::uint64_t>(lanes::find(op, type), a.bytes.data(), b.bytes.data(),
                                                     c.bytes.data(), kCount, flags);
        const auto* first = reinterpret_cast<const std::uint8_t*>(words.data());
        const Integers results{type, {first, first + 8 * words.size()}};
        for (std::size_t i = 0; i < kCount; ++i) {
          Wide expected = exact(a[i], b[flags == lanes::kScalar ? 0 : i], c[i]);
          if (saturates && flags == lanes::kSaturate)
            expected = std::clamp(expected, least, least + (Wide{1} << bits) - 1);
          ASSERT_TRUE(results[i] == a.wrap(expected))
              << name(type) << " op " << static_cast<int>(op) << " lane " << i;
        }
      };
      using Exact = Wide (*)(Wide, Wide, Wide);
      const std::pair<Op, Exact> rules[] = {
          {Op::abs, [](Wide x, Wide, Wide) { return x < 0 ? -x : x; }},
          {Op::neg, [](Wide x, Wide, Wide) { return -x; }},
          {Op::relu, [](Wide x, Wide, Wide) { return x < 0 ? 0 : x; }},
          {Op::add, [](Wide x, Wide y, Wide) { return x + y; }},
          {Op::sub, [](Wide x, Wide y, Wide) { return x - y; }},
          {Op::mul, [](Wide x, Wide y, Wide) { return x * y; }},
          {Op::max, [](Wide x, Wide y, Wide) { return x < y ? y : x; }},
          {Op::min, [](Wide x, Wide y, Wide) { return x < y ? x : y; }},
          {Op::mul_add, [](Wide x, Wide y, Wide z) { return x * y + z; }},
          {Op::div, [](Wide x, Wide y, Wide) { return y == 0 ? -1 : x / y; }},
          {Op::bit_not, [](Wide x, Wide, Wide) { return ~x; }},
          {Op::bit_and, [](Wide x, Wide y, Wide) { return x & y; }},
          {Op::bit_or, [](Wide x, Wide y, Wide) { return x | y; }},
          {Op::bit_xor, [](Wide x, Wide y, Wide) { return x ^ y; }},
          {Op::shift_left, [](Wide x, Wide y, Wide) { return y < 0 || y > 63 ? 0 : x << y; }},
          {Op::shift_right, [](Wide x, Wide y, Wide) { return x >> (y < 0 || y > 64 ? 64 : y); }},
      };
      for (std::size_t i = 0; i < std::size(rules); ++i) check(rules[i].first, i < 9, rules[i].second);
    }
  }
}

TEST(ComparisonLanes, GiveABitALaneThatSelectFollows) {
  const Format& format = format_of(f16);
  const auto a = operand<std::uint16_t>(0, 0x7c00), b = operand<std::uint16_t>(1, 0x7c00);
  for (const DType type : {f16, i16, u16}) {
    const auto value = [&](std::uint16_t code) {
      return type == f16 ? format.decode(code) : type == i16 ? std::int16_t(code) : code;
    };
    for (int relation = 0; relation < 7; ++relation) {
      const auto op = static_cast<Op>(static_cast<int>(Op::less) + relation);
      const auto bits = run_kernel<std::uint8_t>(lanes::find(op, type), a.data(), b.data(), nullptr, kLanes);
      const auto chosen =
          run_kernel<std::uint16_t>(lanes::find(Op::select, type), a.data(), b.data(), bits.data(), kLanes);
      for (std::size_t i = 0; i < kLanes; ++i) {
        const double x = value(a[i]), y = value(b[i]);
        const bool truths[] = {(x < y), (x > y), x == y, x <= y, x >= y, x != y, std::islessgreater(x, y)};
        ASSERT_EQ(bits.at(i / 8) >> i % 8 & 1, truths[relation])
            << name(type) << " relation " << relation << " lane " << i;
        ASSERT_EQ(chosen.at(i), truths[relation] ? a[i] : b[i]);
      }
      EXPECT_EQ(bits.at(kLanes / 8) >> kLanes % 8, 0);
    }
  }
}

}  // namespace
}  // namespace ascsim::test
