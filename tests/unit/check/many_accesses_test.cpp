// Verdicts that must not depend on how many lines or blocks came between two accesses.
#include <gtest/gtest.h>

#include "kernel_operator.h"
#include "tests/support/bench.h"

namespace ascsim::test {
namespace {

using namespace AscendC;

constexpr std::uint32_t kPerLine = 16;
constexpr std::uint32_t kLines = 9000;

class ManyAccesses : public testing::Test {
 protected:
  /// Whether `kernel` has a race, and no finding of another kind.
  bool races(const std::function<void()>& kernel, std::uint32_t blocks = 1) {
    Bench bench(Arch::dav_3510);
    words_ = bench.gm(std::vector<std::int32_t>(kLines * kPerLine));
    bench.run(kernel, blocks);
    for (const Finding& finding : bench.findings()) EXPECT_EQ(finding.kind, Kind::race) << finding.message;
    return !bench.findings().empty();
  }

  GlobalTensor<std::int32_t> gm(std::uint64_t offset = 0) const {
    GlobalTensor<std::int32_t> tensor;
    tensor.SetGlobalBuffer(words_ + offset);
    return tensor;
  }
  static LocalTensor<std::int32_t> ub() { return {TPosition::VECCALC, 0, 64}; }

  std::int32_t* words_ = nullptr;
};

TEST_F(ManyAccesses, ALineStaysStaleHoweverManyFollowIt) {
  for (const std::uint32_t line : {0U, kLines / 2}) {
    for (const std::uint32_t cleaned : {line, line + 1}) {
      const auto kernel = [&] {
        for (std::uint32_t i = 0; i < kLines; ++i) gm().GetValue(i * kPerLine);
        Duplicate(ub(), 1, kPerLine);
        PipeBarrier<PIPE_ALL>();
        DataCopy(gm(line * kPerLine), ub(), kPerLine);
        PipeBarrier<PIPE_ALL>();
        DataCacheCleanAndInvalid<std::int32_t, CacheLine::SINGLE_CACHE_LINE>(gm(cleaned * kPerLine));
        gm().GetValue(line * kPerLine);
      };
      EXPECT_EQ(races(kernel), cleaned != line);
    }
  }
}

TEST_F(ManyAccesses, AWriteStaysInTheCacheHoweverManyFollowIt) {
  for (const bool cleaned : {true, false}) {
    const auto kernel = [&] {
      for (std::uint32_t i = 0; i < kLines; ++i) gm().SetValue(i * kPerLine, 1);
      if (cleaned) DataCacheCleanAndInvalid<std::int32_t, CacheLine::ENTIRE_DATA_CACHE>(gm());
      PipeBarrier<PIPE_ALL>();
      DataCopy(ub(), gm(), kPerLine);
    };
    EXPECT_EQ(races(kernel), !cleaned);
  }
}

TEST_F(ManyAccesses, TheLastBlockToCountMayReadAHistogramUnlessOneBlockAddsAfterItCounts) {
  constexpr std::int32_t kBlocks = 1500;
  for (const bool late : {false, true}) {
    const auto kernel = [&] {
      const auto block = static_cast<std::uint32_t>(GetBlockIdx());
      for (const std::uint32_t factor : {7, 13, 29}) AtomicAdd(words_ + 64 + block * factor % 61, 1);
      const bool last = AtomicAdd(words_, 1) == kBlocks - 1;
      if (late && block == 3) AtomicAdd(words_ + 127, 1);
      if (!last) return;
      PipeBarrier<PIPE_ALL>();
      DataCopy(ub(), gm(64), 64);
    };
    EXPECT_EQ(races(kernel, kBlocks), late);
  }
}

}  // namespace
}  // namespace ascsim::test
