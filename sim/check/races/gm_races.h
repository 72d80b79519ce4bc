// Races on GM: between cores, between the pipes of one, and through the scalar units' data caches.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "sim/check/order/polling.h"
#include "sim/check/races/gm_history.h"
#include "sim/check/races/loaded_lines.h"
#include "sim/check/races/local_races.h"

namespace ascsim::check {

/// A cached read may happen as early as its line was first touched, and a cached write as late as its line is
/// cleaned.
class GmRaces {
 public:
  GmRaces(RaceReporter& reporter, const Polling& polling, std::uint32_t cores)
      : reporter_(reporter), polling_(polling), cores_(cores) {}

  void begin_launch();
  /// Reports the races of fetches that did not turn out to be polling.
  void end_launch();
  /// Goes around the data cache: a transfer, or an uncached scalar access.
  void direct(const Accessor& accessor, const Region& region, Mode mode);
  /// Whether the history has an access near these bytes that a thread's might conflict with.
  bool may_meet(Range bytes, Mode mode) {
    return history_.has_conflicting(bytes, use_of(mode)) || !dirty_.empty();
  }
  /// Threads are checked against the other pipes here, and against each other elsewhere.
  void check_thread(const Accessor& function, Range bytes, Mode mode);
  void add_threads(std::uint32_t block, Site function, Stamp stamp, Range bytes, Mode mode) {
    history_.add({block, function, Pipe::v, use_of(mode)}, bytes, stamp);
  }
  void cached(const Accessor& accessor, Range bytes, Mode mode);
  /// One line, or all of them.
  void clean(Place place, std::optional<std::uint64_t> offset, Stamp stamp);

 private:
  struct Dirty {
    std::uint32_t block;
    Site site;
    std::uint64_t bytes;  // one bit each
  };

  struct Doubt {
    Site fetch;
    bool saw_write;
    std::function<void()> report;
  };

  /// A line that the core has, with its own entry in `dirty_` if there is one.
  struct HeldLine {
    std::uint64_t line = 0;
    const Clock* when_loaded = nullptr;
    Dirty* dirty = nullptr;
  };

  struct Core {
    LoadedLines lines;
    std::array<HeldLine, 4> recent;  // saves a scalar loop most of its searches
    std::uint32_t next_recent = 0;
  };

  static GmUse use_of(Mode mode) {
    return mode == Mode::read ? GmUse::read : mode == Mode::write ? GmUse::write : GmUse::atomic;
  }
  HeldLine& hold(const Accessor& accessor, std::uint64_t line);
  /// No fewer than the entries that `dirty_` has for the line. Lines share these counts.
  std::uint16_t& dirty_count(std::uint64_t line);
  std::multimap<std::uint64_t, Dirty>::iterator find_dirty(std::uint64_t line, std::uint32_t block);
  void check_history(const Accessor& accessor, const Clock& clock, Range bytes, GmUse use, Mode mode);
  void check_dirty(const Accessor& accessor, Range bytes, Mode mode, bool through_own_cache);
  void write_back(Place place, std::uint64_t line, Stamp stamp);
  void report(const Accessor& accessor, const GmAuthor& author, Range theirs, Stamp stamp, Range ours,
              Mode mode, bool by_cache);

  RaceReporter& reporter_;
  const Polling& polling_;
  std::map<std::pair<Site, Site>, Doubt> doubts_;
  GmHistory history_;
  std::vector<Core> cores_;
  std::multimap<std::uint64_t, Dirty> dirty_;  // by line
  std::vector<std::uint16_t> dirty_counts_;
  std::vector<Site> reported_;  // for the access in progress
};

}  // namespace ascsim::check
