// Races on a core's UB, between its pipes and within one.
#pragma once

#include <vector>

#include "models/isa/access_log.h"
#include "sim/check/race_reporter.h"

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
  void check(const Accessor& accessor, const Region& region, Mode mode);
  void record(const Accessor& accessor, const Region& region, Mode mode);

 private:
  struct Entry {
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

  RaceReporter& reporter_;
  std::vector<PerPipe<Logs>> cores_;
};

}  // namespace ascsim::check
