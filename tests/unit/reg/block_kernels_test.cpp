// The kernels that registers have to themselves, against the general ones, which share no code with
// them.
#include "models/isa/reg/block_kernels.h"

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

TEST(BlockKernels, HalfFunctionsGiveTheGeneralBitsForEveryArgument) {
  const Codes all = every_half();
  for (const Op op : {Op::exp, Op::ln, Op::sqrt}) {
    for (const lanes::Flags flags : {lanes::Flags{0}, lanes::kFlush, lanes::kSaturate}) {
      EXPECT_TRUE(results_of(isa::reg::find_for_blocks(op, DType::f16), all, all, flags) ==
                  results_of(lanes::find(op, DType::f16), all, all, flags))
          << "operation " << static_cast<int>(op) << ", flags " << int{flags};
    }
  }
}

TEST(BlockKernels, HalfArithmeticGivesTheGeneralBitsForEveryFirstOperand) {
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
          ASSERT_TRUE(results_of(isa::reg::find_for_blocks(op, DType::f16, widest), all, second, flags) ==
                      expected)
              << "operation " << static_cast<int>(op) << ", flags " << int{flags} << ", second " << second[0];
        }
      }
    }
  }
}

TEST(BlockKernels, FloatArithmeticGivesTheGeneralBitsAndKeepsToItsBlocks) {
  // Zeros, subnormals, one, the largest number, infinities, and quiet and signalling NaNs.
  constexpr std::uint32_t kSpecial[] = {0,          0x80000000, 1,          0x807fffff, 0x3f800000,
                                        0x7f7fffff, 0x7f800000, 0xff800000, 0xffc00000, 0x7f800001};
  std::mt19937 random(2);
  for (std::size_t round = 0; round < 400; ++round) {
    std::vector<std::uint32_t> a(256);
    std::vector<std::uint32_t> b(256);
    for (auto* codes : {&a, &b}) {
      for (std::uint32_t& code : *codes)
        code = random() % 2 == 0 ? random() : kSpecial[random() % std::size(kSpecial)];
    }
    const std::size_t count = 8 * (1 + round % 31);
    for (const Op op : {Op::add, Op::sub, Op::mul}) {
      for (const lanes::Flags flags : {lanes::Flags{0}, lanes::kScalar}) {
        std::vector<std::uint32_t> expected(256, 7);
        std::vector<std::uint32_t> results = expected;
        lanes::find(op, DType::f32)(expected.data(), a.data(), b.data(), nullptr, count, flags);
        isa::reg::find_for_blocks(op, DType::f32)(results.data(), a.data(), b.data(), nullptr, count, flags);
        ASSERT_EQ(results, expected) << "operation " << static_cast<int>(op) << ", round " << round;
      }
    }
  }
}

}  // namespace
}  // namespace ascsim::test
