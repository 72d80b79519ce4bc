// Every GM access of a launch. Blocks that never synchronise can conflict at any distance, so nothing is
// forgotten; instead the accesses of a loop are kept as one arithmetic series.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/check/races/gm_archive.h"

namespace ascsim::check {

class GmHistory {
 public:
  GmHistory() { pages_.reserve(kExpectedPages); }

  void clear();
  void add(const GmAuthor& author, Range bytes, Stamp stamp);

  /// Takes a read of many rows, unless the launch has written near them. It then conflicts with nothing so
  /// far, and is entered row by row only if something comes to write near it, as nothing does for a matmul's
  /// operands.
  bool put_off(const GmAuthor& reader, const Region& region, Stamp stamp);

  /// A quick first test, for a few bytes.
  bool has_conflicting(Range bytes, GmUse use) {
    if (!reads_.empty() && !only_reads(use)) catch_up(bytes);
    const std::uint64_t number = bytes.begin / kPageBytes;
    return number != (bytes.end - 1) / kPageBytes ||
           (number < pages_.size() && (pages_[number].uses & conflicting(use)) != 0);
  }

  /// Calls `visit(author, bytes, stamp)` for the newest access of each series that conflicts with `use` of
  /// `bytes` and is not in `past`. Once that returns true, other accesses of the same site may be left out.
  template <class Visit>
  void for_each_conflict(Range bytes, GmUse use, const GmPast& past, Visit&& visit) {
    if (!reads_.empty() && !only_reads(use)) catch_up(bytes);
    const unsigned uses = conflicting(use);
    for_each_page(bytes, [&](std::uint64_t number, Range part) {
      if (number >= pages_.size() || (pages_[number].uses & uses) == 0) return;
      const Page& page = pages_[number];
      if (page.sole_scalar_block == past.block && past.in_order == Pipe::s) return;
      const auto found = [&visit, base = number * kPageBytes](const GmSeries& series, std::uint32_t i) {
        const Range element = series.element(i);
        return visit(series.author, Range{base + element.begin, base + element.end}, series.stamp_of(i));
      };
      const auto search = [&](const std::vector<GmSeries>& recent) {
        for (const GmSeries& series : recent) {
          const std::optional last = series.last_in(part);
          if (last && (uses & bit_of(series.author.use)) != 0 &&
              !past.holds(series.author, series.stamp_of(*last)))
            found(series, *last);
        }
      };
      if (page.archive) page.archive->search(part, uses & page.uses, past, found);
      if ((page.uses & uses & ~kReads) != 0) search(page.writes);
      if ((page.uses & uses & kReads) != 0) search(page.reads);
    });
  }

 private:
  static constexpr std::uint64_t kPageBytes = 16384;
  /// Room that is never used costs only address space, and moving the pages costs time.
  static constexpr std::size_t kExpectedPages = 1 << 17;
  static constexpr unsigned kReads = bit_of(GmUse::read) | bit_of(GmUse::uncached_read);

  static constexpr std::uint32_t kShared = UINT32_MAX;

  struct Page {
    std::vector<GmSeries> reads;  // the recent ones, which a loop may yet extend
    std::vector<GmSeries> writes;
    std::unique_ptr<GmArchive> archive;
    unsigned uses = 0;
    std::uint32_t sole_scalar_block = kShared;  // if nothing but its scalar unit has used the page
  };

  struct Read {
    GmAuthor author;
    Region region;
    Stamp stamp;
  };
  enum class Stretch : std::uint8_t { plain, has_reads_put_off, written };

  std::span<Stretch> stretches_of(Range bytes);
  /// Before a write to these bytes.
  void catch_up(Range bytes);

  template <class Visit>
  static void for_each_page(Range bytes, Visit&& visit) {
    for (std::uint64_t number = bytes.begin / kPageBytes; number * kPageBytes < bytes.end; ++number) {
      const std::uint64_t base = number * kPageBytes;
      visit(number, Range{std::max(bytes.begin, base) - base, std::min(bytes.end - base, kPageBytes)});
    }
  }

  std::vector<Page> pages_;
  std::vector<std::uint64_t> used_;
  std::vector<Read> reads_;  // that were put off
  std::vector<Stretch> stretches_;
};

}  // namespace ascsim::check
