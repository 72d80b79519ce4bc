// Clocks against plain vectors, and the history of GM against a list of every access.
#include "sim/check/races/gm_history.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>
#include <set>

#include "sim/check/races/loaded_lines.h"

namespace ascsim::check {
namespace {

RC_GTEST_PROP(Clock, KnowsWhatAVectorOfEveryBlockWould, (std::uint32_t seed)) {
  // Few blocks are joined at once, and many only when asked.
  const std::uint32_t blocks = seed % 2 == 0 ? 40 : 700;
  using Plain = std::vector<Stamp>;
  const auto join_plain = [](Plain& into, const Plain& from) {
    for (std::size_t i = 0; i < into.size(); ++i) into[i] = std::max(into[i], from[i]);
  };
  std::mt19937 random(seed);
  std::vector<Clock> clocks(8);
  std::vector<SharedStamps> words(6);
  std::vector<Plain> plain_clocks(clocks.size(), Plain(blocks));
  std::vector<Plain> plain_words(words.size(), Plain(blocks));
  for (Stamp stamp = 1; stamp <= 250; ++stamp) {
    const std::size_t core = random() % clocks.size();
    // At first each core has a word of its own, so that what they know grows apart.
    const std::size_t word = (stamp < 200 ? core : random()) % words.size();
    const std::uint32_t block = random() % blocks;
    clocks[core].overhear(words[word], block);
    join_plain(plain_clocks[core], plain_words[word]);
    clocks[core].own[Pipe::s] = stamp;
    join(words[word], clocks[core].published(block));
    join_plain(plain_words[word], plain_clocks[core]);
    plain_words[word][block] = stamp;
    if (stamp < 240) continue;
    Plain known(blocks);
    for (std::uint32_t each = 0; each < blocks; ++each)
      known[each] = clocks[core].of_blocks().at(each)[Pipe::s];
    RC_ASSERT(known == plain_clocks[core]);
  }
}

TEST(Clock, ALongChainThatNothingAskedAboutIsDroppedWithoutRecursion) {
  Clock clock;
  clock.own[Pipe::s] = 1;
  SharedStamps even;
  SharedStamps odd;
  for (std::uint32_t block = 0; block < 1000; ++block)
    join(block % 2 == 0 ? even : odd, clock.published(block));
  join(even, odd);
  for (std::uint32_t block = 0; block < 300'000; ++block) {
    clock.others = even;
    even = clock.published(block % 65535);
  }
  const std::weak_ptr first = odd;
  clock.others = even = odd = nullptr;
  EXPECT_TRUE(first.expired());
}

RC_GTEST_PROP(GmHistory, FindsEverySiteThatAListOfAllAccessesDoes, (std::uint32_t seed)) {
  struct Access {
    GmAuthor author;
    Range bytes;
    Stamp stamp;
  };
  constexpr std::uint32_t kBlocks = 300;
  constexpr std::uint64_t kBase = 16384 - 512;  // across two pages
  std::mt19937 random(seed);
  GmHistory history;
  std::vector<Access> all;
  for (Stamp stamp = 1; all.size() < 1500;) {
    // Site 1 is a crowd on one word, and site 2 a loop.
    const Site site = 1 + random() % 4 * (random() % 2);
    const GmAuthor author{static_cast<std::uint32_t>(random() % kBlocks), site, Pipe::mte3,
                          static_cast<GmUse>((site + seed) % kGmUses)};
    const std::uint64_t begin = kBase + (site == 1 ? 0 : random() % 1024);
    const std::uint64_t bytes = site <= 2 ? 4 : 1 + random() % 200;
    const std::uint64_t stride = 4 + random() % 2 * 12;
    for (std::uint64_t i = 0, count = site == 2 ? 1 + random() % 24 : 1; i < count; ++i) {
      all.push_back({author, {begin + i * stride, begin + i * stride + bytes}, stamp++});
      history.add(author, all.back().bytes, all.back().stamp);
    }
  }

  // The reader knows everything, but for the later work of one block.
  SharedStamps known;
  const std::uint32_t late = all[random() % all.size()].author.block;
  const Stamp limit = random() % all.size();
  for (std::uint32_t block = 0; block < kBlocks; ++block) {
    Clock clock;
    clock.own[Pipe::mte3] = block == late ? limit : UINT32_MAX;
    join(known, clock.published(block));
  }
  const Clock clock{{}, known};
  for (int query = 0; query < 20; ++query) {
    const std::uint64_t begin = kBase + (query % 4 == 0 ? 0 : random() % 1200);
    const Range bytes{begin, begin + 1 + random() % 64};
    const auto use = static_cast<GmUse>(random() % kGmUses);
    std::set<Site> wanted;
    for (const Access& access : all) {
      if (access.author.block == late && access.stamp > limit && conflict(access.author.use, use) &&
          access.bytes.overlaps(bytes))
        wanted.insert(access.author.site);
    }
    std::set<Site> found;
    history.for_each_conflict(bytes, use, {clock, kBlocks, std::nullopt},
                              [&](const GmAuthor& author, Range, Stamp) {
                                found.insert(author.site);
                                return true;
                              });
    RC_ASSERT(found == wanted);
  }
}

RC_GTEST_PROP(GmHistory, AWriteMeetsTheRowsOfReadsThatWerePutOff, (std::uint32_t seed)) {
  std::mt19937 random(seed);
  GmHistory history;
  std::vector<std::pair<Site, Region>> reads;
  const Clock clock;
  for (Site site = 1; site <= 60; ++site) {
    const std::uint64_t begin = random() % (4 << 20);
    if (random() % 6 != 0) {
      const Region region{begin, 1 + random() % 2048, 16 + random() % 16, 4096};
      const GmAuthor reader{0, site, Pipe::mte2, GmUse::read};
      if (!history.put_off(reader, region, site))
        region.for_each_run([&](Range run) { history.add(reader, run, site); });
      reads.emplace_back(site, region);
      continue;
    }
    const Range bytes{begin, begin + 512};
    std::set<Site> wanted;
    for (const auto& [reader, region] : reads) {
      if (common_bytes(region, {bytes.begin, bytes.size()})) wanted.insert(reader);
    }
    std::set<Site> found;
    history.for_each_conflict(bytes, GmUse::write, {clock, 1, Pipe::mte3},
                              [&](const GmAuthor& author, Range, Stamp) {
                                found.insert(author.site);
                                return true;
                              });
    RC_ASSERT(found == wanted);
    history.add({1, site, Pipe::mte3, GmUse::write}, bytes, site);
    RC_ASSERT(!history.put_off({}, {begin, 1, 16, 4096}, site));
  }
}

RC_GTEST_PROP(LoadedLines, KeepsTheClockOfEachLinesFirstLoadUntilItIsDropped, (std::uint32_t seed)) {
  std::mt19937 random(seed);
  LoadedLines lines;
  std::map<std::uint64_t, Stamp> plain;
  Clock now;
  for (int step = 0; step < 200; ++step) {
    const std::uint64_t line = random() % 24;
    if (random() % 16 == 0) ++now.own[Pipe::mte3];
    if (random() % 3 == 0) {
      lines.drop(line);
      plain.erase(line);
    } else {
      RC_ASSERT(lines.load(line, now).own[Pipe::mte3] ==
                plain.try_emplace(line, now.own[Pipe::mte3]).first->second);
    }
  }
  lines.drop_all([&](std::uint64_t line) { RC_ASSERT(plain.erase(line) == 1U); });
  RC_ASSERT(plain.empty());
}

}  // namespace
}  // namespace ascsim::check
