#include "sim/check/values/byte_set.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace ascsim::check {
namespace {

TEST(ByteSet, AgreesWithOneFlagForEachByte) {
  constexpr std::uint64_t kBytes = 3 * 4096 + 64;
  std::mt19937 random(1);
  ByteSet set;
  set.fill(kBytes);
  std::vector<char> flags(kBytes, 1);
  const auto any_range = [&] {
    const std::uint64_t begin = random() % kBytes / 16 * 16 + (random() % 2 == 0 ? 0 : random() % 16);
    return Range{begin, std::min(kBytes, begin + (std::uint64_t{1} << random() % 14) + random() % 2)};
  };
  for (int round = 0; round < 2000; ++round) {
    const Range erased = any_range();
    set.erase(erased);
    std::fill(flags.data() + erased.begin, flags.data() + erased.end, 0);
    for (int i = 0; i < 4; ++i) {
      const std::uint64_t byte = random() % kBytes;
      set.insert(byte);
      flags[byte] = 1;
    }
    const Range asked = any_range();
    const std::uint64_t first =
        std::find(flags.data() + asked.begin, flags.data() + asked.end, 1) - flags.data();
    ASSERT_EQ(set.first_in(asked), first == asked.end ? std::nullopt : std::optional(first)) << round;
    const std::uint64_t least = std::ranges::find(flags, 1) - flags.begin();
    ASSERT_EQ(set.may_meet(asked), asked.end > least) << round;
  }
}

}  // namespace
}  // namespace ascsim::check
