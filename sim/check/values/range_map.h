// A value for each of some runs of bytes, in memory that grows with the number of runs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <set>

#include "models/support/region.h"

namespace ascsim::check {

/// Kernels walk through memory, so the usual change moves the ends of runs in place and allocates nothing.
template <class T>
class RangeMap {
 public:
  std::size_t size() const { return runs_.size(); }

  void assign(Range bytes, const T& value) {
    if (bytes.size() == 0) return;
    auto run = runs_.lower_bound(bytes.begin);
    if (run != runs_.end() && run->bytes.begin <= bytes.begin && run->value == value) {
      if (run->bytes.end >= bytes.end) return;
      cut(std::next(run), bytes);
      run->bytes.end = bytes.end;
    } else {
      if (run != runs_.end() && run->bytes.end == bytes.begin) ++run;
      run = runs_.insert(cut(run, bytes), {bytes, value});
    }
    const auto next = std::next(run);
    if (next == runs_.end() || next->bytes.begin != bytes.end || !(next->value == value)) return;
    next->bytes.begin = run->bytes.begin;
    runs_.erase(run);
  }

  void erase(Range bytes) {
    if (bytes.size() != 0) cut(runs_.upper_bound(bytes.begin), bytes);
  }

  bool overlaps(Range bytes) const {
    const auto run = runs_.upper_bound(bytes.begin);
    return run != runs_.end() && run->bytes.begin < bytes.end;
  }

  bool holds(Range bytes, const T& value) const {
    const auto run = runs_.upper_bound(bytes.begin);
    return run != runs_.end() && run->bytes.covers(bytes) && run->value == value;
  }

  /// Calls `visit(part, value)` for each part of `bytes` that has a value, lowest first.
  template <class Visit>
  void for_each_in(Range bytes, Visit&& visit) const {
    for (auto run = runs_.upper_bound(bytes.begin); run != runs_.end() && run->bytes.begin < bytes.end; ++run)
      visit(Range{std::max(run->bytes.begin, bytes.begin), std::min(run->bytes.end, bytes.end)}, run->value);
  }

 private:
  struct Run {
    mutable Range bytes;  // changes keep the order
    T value;
  };
  struct ByEnd {
    using is_transparent = void;
    bool operator()(const Run& a, const Run& b) const { return a.bytes.end < b.bytes.end; }
    bool operator()(const Run& a, std::uint64_t b) const { return a.bytes.end < b; }
    bool operator()(std::uint64_t a, const Run& b) const { return a < b.bytes.end; }
  };
  using Position = typename std::set<Run, ByEnd>::iterator;

  /// Takes `bytes` out of the runs from `run` on, which end after its start. Returns the first run beyond it.
  Position cut(Position run, Range bytes) {
    if (run != runs_.end() && run->bytes.begin < bytes.begin) {
      if (run->bytes.end > bytes.end) {
        runs_.insert(run, {{run->bytes.begin, bytes.begin}, run->value});
      } else {
        (run++)->bytes.end = bytes.begin;
      }
    }
    while (run != runs_.end() && run->bytes.end <= bytes.end) run = runs_.erase(run);
    if (run != runs_.end()) run->bytes.begin = std::max(run->bytes.begin, bytes.end);
    return run;
  }

  std::set<Run, ByEnd> runs_;
};

}  // namespace ascsim::check
