// Races on UB and the other memories of a core, between its pipes, within one, and with the other cores of
// its AI Core.
#pragma once

#include <vector>

#include "models/machine/chip_spec.h"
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
  LocalRaces(RaceReporter& reporter, const ChipSpec& chip);

  void begin_launch(CoreMix mix) { layout_.mix = mix; }
  void begin_block(Place place);
  /// Check all of an instruction's operands before recording any: it does not race with itself.
  [[gnu::always_inline]] void check(const Accessor& accessor, const isa::Access& access) {
    if (layout_.mix.cubes != 0 && check_across_cores(accessor, access)) return;
    const Core& core = cores_[accessor.place.core];
    const PerPipe<Logs>& memory = core.memories[index(access.space)].own;
    for (const Pipe pipe : core.pipes) {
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

  /// What a pipe of another core has done to a memory.
  struct Guest {
    std::uint32_t block;
    Pipe pipe;
    Logs logs{};
  };

  struct Memory {
    PerPipe<Logs> own;
    std::vector<Guest> guests;
  };

  struct Core {
    std::vector<Pipe> pipes;
    std::vector<Memory> memories;  // by space, once it has run a block
  };

  /// Returns whether the memory is another core's, so that nothing is left to check.
  bool check_across_cores(const Accessor& accessor, const isa::Access& access);
  static Party party_of(const Entry& entry, std::uint32_t block, Pipe pipe, Mode mode);
  void search(const Accessor& accessor, const isa::Access& access, Pipe pipe, Mode logged,
              const isa::AccessLog<Entry>& log);
  void report_all(const Accessor& accessor, const isa::Access& access, Pipe pipe, Mode logged,
                  const isa::AccessLog<Entry>& log);

  RaceReporter& reporter_;
  Layout layout_;
  std::vector<Core> cores_;
};

}  // namespace ascsim::check
