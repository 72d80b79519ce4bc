// The log of a pipe's accesses joins and drops entries. It must still know every byte.
#include "models/support/access_log.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace ascsim::isa {
namespace {

struct Entry {
  Region region;
  std::uint64_t stamp = 0;
  std::uint64_t site = 0;
};

TEST(AccessLog, ScatteredScalarAccessesKeepTheLastStampOfEveryByte) {
  constexpr std::uint64_t kBytes = 4096;
  std::mt19937 random(7);
  AccessLog<Entry> log;
  std::vector<std::uint64_t> last(kBytes);
  for (std::uint64_t stamp = 1; stamp <= 20; ++stamp) {
    for (std::uint64_t left = random() % 1500; left > 0; --left) {
      const std::uint64_t size = 1U << random() % 4;
      const std::uint64_t offset = random() % (kBytes - size);
      log.add_or_extend({{offset, size}, stamp, random() % 6}, [](const Entry& each) { return each.site; });
      std::fill_n(&last[offset], size, stamp);
    }
    for (std::uint64_t byte = 0; byte < kBytes; byte += 1 + random() % 16) {
      std::uint64_t found = 0;
      log.for_each_conflict({byte, 1}, 0, [&](const Entry& entry, Range /*common*/) {
        found = entry.stamp;
        return false;
      });
      ASSERT_EQ(found, last[byte]) << "byte " << byte;
    }
  }
}

}  // namespace
}  // namespace ascsim::isa
