#include <gtest/gtest.h>

#include <map>
#include <random>

#include "traces/files/output_file.h"
#include "traces/profile/path_forest.h"
#include "traces/profile/spool.h"
#include "traces/text.h"

namespace ascsim::traces {
namespace {

TEST(Spool, BehavesLikeAVectorWhateverPartIsOnDisk) {
  struct Item {
    std::uint64_t first;
    std::uint32_t second;
  };
  std::mt19937 random(1);
  Spool<Item> spool(testing::TempDir(), 16);
  std::vector<Item> plain;
  for (std::uint32_t i = 0; i < 3000; ++i) {
    plain.push_back({random(), i});
    spool.push_back(plain.back());
    const std::size_t changed = random() % plain.size();
    spool.set(changed, &Item::second, plain[changed].second = random());
    for (const std::size_t place : {changed, random() % plain.size()}) {
      ASSERT_EQ(spool[place].first, plain[place].first);
      ASSERT_EQ(spool[place].second, plain[place].second);
    }
  }
  EXPECT_EQ(spool.size(), plain.size());
}

TEST(Spool, ReportsAFailedWriteWhenItIsRead) {
  Spool<int> spool(testing::TempDir() + "/no such folder", 2);
  for (int i = 0; i < 5; ++i) spool.push_back(i);
  EXPECT_THROW(spool[0], std::system_error);
}

TEST(PathForest, CompactionKeepsEveryChainsCyclesInBoundedRoom) {
  constexpr std::size_t kEnds = 6;
  using Sums = std::map<PathForest::Key, Cycles>;
  std::mt19937 random(2);
  PathForest forest(64);
  PathEnd ends[kEnds];
  Sums expected[kEnds];
  for (int step = 0; step < 20'000; ++step) {
    const std::size_t from = random() % kEnds;
    const std::size_t to = random() % 4 == 0 ? random() % kEnds : from;
    const auto key = static_cast<PathForest::Key>(random() % 5);
    const Cycles cycles = 1 + random() % 100;
    ends[to] = ends[from];
    expected[to] = expected[from];
    forest.extend(ends[to], key, ends[to].time + cycles);
    expected[to][key] += cycles;
    if (forest.crowded()) {
      forest.compact([&](const PathForest::EndVisitor& visit) { std::for_each(ends, ends + kEnds, visit); });
    }
    ASSERT_LT(forest.size(), 300U);
  }
  for (std::size_t i = 0; i < kEnds; ++i) {
    Sums found;
    forest.walk(ends[i], [&](PathForest::Key key, Cycles cycles) { found[key] += cycles; });
    EXPECT_EQ(found, expected[i]);
  }
}

TEST(Text, JsonStringsDropBadBytesAndCannotEndAScript) {
  EXPECT_EQ(json_string("a\xff\"\n\xe4\xb8\xad"), "\"a\\\"\\n\xe4\xb8\xad\"");
  EXPECT_EQ(json_string("<T></script><!--"), R"("<T>\u003c/script>\u003c!--")");
}

TEST(Text, CsvFieldsStayText) {
  EXPECT_EQ(csv_field("plain"), "plain");
  EXPECT_EQ(csv_field("k<a, \"b\">"), "\"k<a, \"\"b\"\">\"");
  EXPECT_EQ(csv_field("=1+1"), "'=1+1");
}

TEST(Text, SourceCannotSteerTheTerminal) { EXPECT_EQ(printable("\ta\x1b[2Jb\r"), "\ta?[2Jb?"); }

}  // namespace
}  // namespace ascsim::traces
