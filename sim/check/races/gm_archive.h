// The older accesses of a page of GM that many blocks use, or that is used in no order. They are sorted, so
// that a search costs little more than the accesses that it meets.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "sim/check/races/gm_access.h"

namespace ascsim::check {

class GmArchive {
 public:
  /// Takes a series and one of its elements, and returns whether it has heard enough of that call site.
  using Visit = std::function<bool(const GmSeries& series, std::uint32_t element)>;

  void add(std::span<const GmSeries> series);
  /// Visits what has one of the `uses`, shares a byte with `part` and is not in `past`.
  void search(Range part, unsigned uses, const GmPast& past, const Visit& visit);

 private:
  /// Sorted by use, by the power of two of their length, and by where they begin. Those that differ only in
  /// block and stamp follow each other, and are a crowd.
  struct Run {
    std::vector<GmSeries> series;
    std::array<std::uint16_t, kGmUses> lengths{};   // a bit for each power
    std::map<const GmSeries*, StampTree> crowds{};  // the stamps of the large ones, by their first

    explicit Run(std::vector<GmSeries> sorted);
    void search(Range part, GmUse use, int power, const GmPast& past, const Visit& visit);
    bool has_passed(std::span<const GmSeries> crowd, const GmPast& past);
  };

  std::vector<Run> runs_;  // each less than half as long as the one before
};

}  // namespace ascsim::check
