// The lines of GM that a core's data cache may still hold, and what the core knew when it loaded each.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>

#include "sim/check/order/clock.h"

namespace ascsim::check {

/// Nothing is evicted, since no document says when a line is. Neighbours that were loaded with the same
/// knowledge share an entry.
class LoadedLines {
 public:
  /// The result lasts until the next `drop`.
  const Clock& load(std::uint64_t line, const Clock& now) {
    const auto next = runs_.upper_bound(line);
    if (next != runs_.begin()) {
      Run& run = std::prev(next)->second;
      if (run.end == line && run.known.others == now.others &&
          std::ranges::equal(run.known.own.items, now.own.items))
        ++run.end;
      if (line < run.end) return run.known;
    }
    return runs_.emplace_hint(next, line, Run{line + 1, now})->second.known;
  }

  void drop(std::uint64_t line) {
    const auto next = runs_.upper_bound(line);
    if (next == runs_.begin()) return;
    const auto holder = std::prev(next);
    Run& run = holder->second;
    if (line >= run.end) return;
    if (line + 1 < run.end) runs_.emplace_hint(next, line + 1, run);
    run.end = line;
    if (holder->first == line) runs_.erase(holder);
  }

  /// Calls `visit(line)` for each.
  template <class Visit>
  void drop_all(Visit&& visit) {
    for (const auto& [first, run] : runs_) {
      for (std::uint64_t line = first; line < run.end; ++line) visit(line);
    }
    runs_.clear();
  }

 private:
  struct Run {
    std::uint64_t end;
    Clock known;
  };

  std::map<std::uint64_t, Run> runs_;  // by their first line
};

}  // namespace ascsim::check
