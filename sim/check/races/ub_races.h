// Races on a core's UB, between its pipes and within one.
#pragma once

#include <vector>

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
    whole.finished = clock.own;
    whole.end.mode = mode;
    whole.end.bytes = bytes;
    return whole;
  }
};

class UbRaces {
 public:
  UbRaces(RaceReporter& reporter, std::uint32_t cores) : reporter_(reporter), cores_(cores) {}

  void begin_block(Place place);
  /// Check all of an instruction's operands before recording any: it does not race with itself.
  [[gnu::always_inline]] void check(const Accessor& accessor, const isa::Access& access) {
    const PerPipe<Logs>& core = cores_[accessor.place.core];
#pragma GCC unroll 4
    for (std::size_t pipe = 0; pipe < kPipeCount; ++pipe) {
      const Logs& logs = core.items[pipe];
      const Stamp covered = accessor.clock.own.items[pipe];
      if (access.mode != Mode::read && logs.reads.may_conflict(access.hull(), covered))
        search(accessor, access, kPipes[pipe], Mode::read, logs.reads);
      if (logs.writes.may_conflict(access.hull(), covered))
        search(accessor, access, kPipes[pipe], Mode::write, logs.writes);
    }
  }
  void record(const Accessor& accessor, const isa::Access& access);

 private:
  /// A search reads only its first cache line.
  struct alignas(64) Entry {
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

  void search(const Accessor& accessor, const isa::Access& access, Pipe pipe, Mode logged,
              const isa::AccessLog<Entry>& log);
  void report_all(const Accessor& accessor, const isa::Access& access, Pipe pipe, Mode logged,
                  const isa::AccessLog<Entry>& log);

  RaceReporter& reporter_;
  std::vector<PerPipe<Logs>> cores_;
};

}  // namespace ascsim::check
