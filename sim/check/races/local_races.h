// Races on UB and the other memories of a core, between its pipes and within one.
#pragma once

#include <vector>

#include "models/machine/core_kind.h"
#include "models/support/access_log.h"
#include "sim/check/races/race_reporter.h"

namespace ascsim::check {

/// An access in the making, and what is known to have finished before it.
struct Accessor {
  Place place;
  Party party;  // all but the mode and bytes
  const Clock& clock;
  bool in_order;  // its pipe finishes each instruction before the next

  Stamp covered(Pipe pipe) const { return in_order && pipe == party.end.pipe ? UINT64_MAX : clock.own[pipe]; }
  Party doing(Mode mode, Range bytes) const {
    Party whole = party;
    whole.end.mode = mode;
    whole.end.bytes = bytes;
    return whole;
  }
};

class LocalRaces {
 public:
  LocalRaces(RaceReporter& reporter, const CoreKind& kind, std::uint32_t cores)
      : reporter_(reporter), pipes_(kind.pipes()), spaces_(kind.space_count()), memories_(cores * spaces_) {}

  void begin_block(Place place);
  /// Check all of an instruction's operands before recording any: it does not race with itself.
  [[gnu::always_inline]] void check(const Accessor& accessor, const isa::Access& access) {
    const PerPipe<Logs>& memory = logs_of(accessor.place, access.space);
    for (const Pipe pipe : pipes_) {
      const Logs& logs = memory[pipe];
      const Stamp covered = accessor.covered(pipe);
      if (access.mode != Mode::read && logs.reads.may_conflict(access.hull(), covered))
        search(accessor, access, pipe, Mode::read, logs.reads);
      if (logs.writes.may_conflict(access.hull(), covered))
        search(accessor, access, pipe, Mode::write, logs.writes);
    }
  }
  void record(const Accessor& accessor, const isa::Access& access);

 private:
  struct Entry {
    Entry(const Accessor& accessor, const Region& bytes);

    Region region;
    Stamp stamp;
    Stamps finished;
    const char* call;
    Cycles start;
    Cycles end;
    Site site;
  };
  struct Logs {
    isa::AccessLog<Entry> reads;
    isa::AccessLog<Entry> writes;
  };

  PerPipe<Logs>& logs_of(Place place, Space space) { return memories_[place.core * spaces_ + index(space)]; }
  void search(const Accessor& accessor, const isa::Access& access, Pipe pipe, Mode logged,
              const isa::AccessLog<Entry>& log);
  void report_all(const Accessor& accessor, const isa::Access& access, Pipe pipe, Mode logged,
                  const isa::AccessLog<Entry>& log);

  RaceReporter& reporter_;
  const std::vector<Pipe> pipes_;
  const std::size_t spaces_;
  std::vector<PerPipe<Logs>> memories_;  // by core, then by space
};

}  // namespace ascsim::check
