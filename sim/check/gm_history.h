// Every GM access of a launch. Blocks that never synchronise can conflict at any distance, so nothing is
// forgotten; instead the accesses of a loop are kept as one arithmetic series.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/events/site.h"
#include "models/isa/region.h"
#include "sim/check/clock.h"

namespace ascsim::check {

enum class GmUse : std::uint8_t {
  read,
  uncached_read,
  write,
  uncached_write,
  atomic,
  write_back,  // of a whole data-cache line, which puts back the bytes that the core did not change
};

constexpr bool only_reads(GmUse use) { return use == GmUse::read || use == GmUse::uncached_read; }

constexpr bool conflict(GmUse a, GmUse b) {
  const auto shared = [](GmUse use) {
    return use == GmUse::uncached_read || use == GmUse::uncached_write || use == GmUse::atomic;
  };
  const auto changes = [](GmUse use) { return !only_reads(use) && use != GmUse::write_back; };
  if (shared(a) && shared(b)) return false;
  return changes(a) || changes(b) || (!only_reads(a) && !only_reads(b));
}

struct GmAuthor {
  std::uint32_t block = 0;
  Site site = 0;
  Pipe pipe = Pipe::s;
  GmUse use = GmUse::read;

  auto operator<=>(const GmAuthor&) const = default;
};

class GmHistory {
 public:
  GmHistory() { pages_.reserve(kExpectedPages); }

  void clear();
  void add(const GmAuthor& author, Range bytes, Stamp stamp);

  /// Calls `visit(author, bytes, stamp)` for the newest access of each series that conflicts with `use` of
  /// `bytes` and whose stamp is above `covered(author)`.
  template <class Covered, class Visit>
  void for_each_conflict(Range bytes, GmUse use, Covered&& covered, Visit&& visit) const {
    for_each_page(bytes, [&](std::uint64_t number, Range part) {
      if (number >= pages_.size()) return;
      const auto search = [&](const List& list) {
        for (const Series& series : list.series) {
          if (series.begin >= part.end || series.end() <= part.begin || !conflict(series.author.use, use))
            continue;
          const std::uint32_t last = series.last_before(part.end);
          const Range found = series.element(last);
          if (found.end <= part.begin || series.stamp_of(last) <= covered(series.author)) continue;
          visit(series.author, Range{number * kPageBytes + found.begin, number * kPageBytes + found.end},
                series.stamp_of(last));
        }
      };
      search(pages_[number].writes);
      if (!only_reads(use)) search(pages_[number].reads);
    });
  }

 private:
  static constexpr std::uint64_t kPageBytes = 16384;
  /// Room that is never used costs only address space, and moving the pages costs time.
  static constexpr std::size_t kExpectedPages = 1 << 17;

  /// `count` accesses of `bytes` bytes at rising addresses within a page.
  struct Series {
    GmAuthor author;
    std::uint32_t stamp_step = 0;
    Stamp stamp = 0;
    std::uint16_t begin = 0;
    std::uint16_t bytes = 0;
    std::uint16_t stride = 0;
    std::uint16_t count = 1;

    Range element(std::uint32_t i) const {
      return {begin + std::uint64_t{i} * stride, begin + std::uint64_t{i} * stride + bytes};
    }
    std::uint64_t end() const { return element(count - 1).end; }
    Stamp stamp_of(std::uint32_t i) const { return stamp + Stamp{i} * stamp_step; }
    std::uint32_t last_before(std::uint64_t offset) const {
      return count == 1 ? 0 : std::min<std::uint32_t>(count - 1, (offset - 1 - begin) / stride);
    }
    bool extend(const Series& single);
  };

  struct List {
    std::vector<Series> series;
    std::uint32_t compact_at = 512;

    void add(const Series& single);
    void compact();
  };

  struct Page {
    List reads;
    List writes;
  };

  template <class Visit>
  static void for_each_page(Range bytes, Visit&& visit) {
    for (std::uint64_t number = bytes.begin / kPageBytes; number * kPageBytes < bytes.end; ++number) {
      const std::uint64_t base = number * kPageBytes;
      visit(number, Range{std::max(bytes.begin, base) - base, std::min(bytes.end - base, kPageBytes)});
    }
  }

  std::vector<Page> pages_;
  std::vector<std::uint64_t> used_;
};

}  // namespace ascsim::check
