// The kernels that registers of half have to themselves, against the general ones, which share no code with
// them.
#include "models/isa/reg/half_vectors.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

namespace ascsim::test {
namespace {

using lanes::Op;
using Codes = std::vector<std::uint16_t>;

Codes every_half() {
  Codes codes(1 << 16);
  std::iota(codes.begin(), codes.end(), 0);
  return codes;
}

Codes results_of(lanes::Kernel kernel, const Codes& a, const Codes& b, lanes::Flags flags) {
  Codes results(a.size());
  kernel(results.data(), a.data(), b.data(), nullptr, a.size(), flags);
  return results;
}

TEST(HalfVectors, FunctionsGiveTheGeneralBitsForEveryArgument) {
  const Codes all = every_half();
  for (const Op op : {Op::exp, Op::ln, Op::sqrt}) {
    for (const lanes::Flags flags : {lanes::Flags{0}, lanes::kFlush, lanes::kSaturate}) {
      EXPECT_TRUE(results_of(isa::reg::find_for_half_vectors(op), all, all, flags) ==
                  results_of(lanes::find(op, DType::f16), all, all, flags))
          << "operation " << static_cast<int>(op) << ", flags " << int{flags};
    }
  }
}

TEST(HalfVectors, ArithmeticGivesTheGeneralBitsForEveryFirstOperand) {
  const Codes all = every_half();
  std::vector<Codes> seconds;
  // Zeros, subnormals, the least normal number, one, the largest number, infinities and NaNs.
  for (const int code : {0, 0x8000, 1, 0x83ff, 0x400, 0x3c00, 0x7bff, 0x7c00, 0xfc00, 0x7c01, 0xfe00})
    seconds.emplace_back(all.size(), code);
  std::mt19937 random(1);
  for (int i = 0; i < 8; ++i) std::ranges::shuffle(seconds.emplace_back(all), random);

  for (const Op op : {Op::add, Op::sub, Op::mul, Op::div}) {
    for (const lanes::Flags flags : {lanes::Flags{0}, lanes::kScalar, lanes::kFlush, lanes::kSaturate}) {
      for (const Codes& second : seconds) {
        const Codes expected = results_of(lanes::find(op, DType::f16), all, second, flags);
        for (const bool widest : {false, true}) {
          ASSERT_TRUE(results_of(isa::reg::find_for_half_vectors(op, widest), all, second, flags) == expected)
              << "operation " << static_cast<int>(op) << ", flags " << int{flags} << ", second " << second[0];
        }
      }
    }
  }
}

}  // namespace
}  // namespace ascsim::test
