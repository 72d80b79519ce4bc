#include "models/support/region.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <bitset>
#include <random>

#include "sim/check/races/gm_history.h"

namespace ascsim::test {
namespace {

using Bytes = std::bitset<1024>;

std::uint64_t between(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

Region any_region() {
  return {between(0, 100), between(1, 12), between(1, 5), between(0, 30), between(1, 4), between(0, 90)};
}

Bytes bytes_of(const Region& region) {
  Bytes bytes;
  for (std::uint64_t i = 0; i < region.planes * region.rows * region.bytes; ++i) {
    const std::uint64_t run = i / region.bytes;
    bytes.set(region.offset + run / region.rows * region.plane_stride +
              run % region.rows * region.row_stride + i % region.bytes);
  }
  return bytes;
}

TEST(Regions, SimplifyingKeepsTheSameBytes) {
  EXPECT_TRUE(rc::check([] {
    const Region region = any_region();
    RC_ASSERT(bytes_of(region.simplified()) == bytes_of(region));
  }));
}

TEST(Regions, CommonBytesAreFoundExactlyWhenThereAreSome) {
  EXPECT_TRUE(rc::check([] {
    const Region a = any_region();
    const Region b = any_region();
    const Bytes both = bytes_of(a) & bytes_of(b);
    const auto common = common_bytes(a, b);
    RC_ASSERT(common.has_value() == both.any());
    if (common) RC_ASSERT((bytes_of({common->begin, common->size()}) & ~both).none());
  }));
}

TEST(GmHistory, KnowsTheNewestStampOfEveryByteHoweverItMergesAccesses) {
  constexpr std::uint64_t kBytes = 40'000;
  std::mt19937 random(1);
  check::GmHistory history;
  std::vector<check::Stamp> newest(kBytes + 4000);
  check::Stamp stamp = 0;
  for (int loop = 0; loop < 3000; ++loop) {
    const std::uint64_t bytes = 4 << random() % 4;
    const std::uint64_t stride = bytes * (1 + random() % 3);
    const check::Stamp step = random() % 3;
    for (std::uint64_t at = random() % kBytes / 32 * 32, left = 1 + random() % 20; left > 0;
         --left, at += stride) {
      history.add({.use = check::GmUse::write}, {at, at + bytes}, stamp += step);
      std::fill_n(&newest[at], bytes, stamp);
    }
    const std::uint64_t byte = random() % kBytes;
    check::Stamp found = 0;
    history.for_each_conflict({byte, byte + 1}, check::GmUse::read, {check::Clock{}, 1, std::nullopt},
                              [&](const auto&, Range, check::Stamp seen) {
                                found = std::max(found, seen);
                                return false;
                              });
    ASSERT_EQ(found, newest[byte]) << "loop " << loop;
  }
}

}  // namespace
}  // namespace ascsim::test
