// Words races, and folds those that one fix would remove.
#pragma once

#include <bitset>
#include <map>
#include <vector>

#include "models/events/finding.h"
#include "models/events/observer.h"
#include "models/isa/flags.h"
#include "sim/check/clock.h"

namespace ascsim::check {

/// One end of a race, with what only the wording needs.
struct Party {
  RaceEnd end;
  Stamp stamp = 0;
  const char* call = "";
};

class RaceReporter {
 public:
  RaceReporter(FindingLog& findings, std::uint32_t cores) : findings_(findings), cores_(cores) {}

  void begin_block(Place place) { cores_[place.core] = {}; }
  void note_buffer(Place place, Range bytes, Site site);
  void note_flag(const isa::Sync& sync) { used_flags_.set(flag_index(sync)); }
  /// Chooses event IDs for the fixes, now that it is known which ones the kernel uses.
  void end_launch();

  /// `known` was seen before `current`, which ran at `place`. Within a block, program order decides which
  /// one must wait.
  void report(Place place, Space space, Range common, const Party& known, const Party& current);
  void report(Place place, Race::Scope scope, Space space, Range common, const Party& first,
              const Party& second);

  /// Whether the launch in progress has a race.
  bool any() const { return any_; }

 private:
  struct Buffer {
    Range bytes;
    Site site;
  };

  /// Where the fix of a reported race goes.
  struct Cut {
    Pipe to;
    Stamp first;
    Stamp second;
    std::size_t finding;
  };

  struct Core {
    std::vector<Buffer> buffers;
    PerPipe<std::vector<Cut>> cuts;  // by the pipe to wait for
  };

  std::string access_text(Place place, Space space, const Party& party) const;
  void add_note(std::size_t finding, Place place, Space space, const Party& party);

  FindingLog& findings_;
  std::vector<Core> cores_;
  std::bitset<std::tuple_size_v<isa::PerFlag<bool>>> used_flags_;
  std::vector<std::size_t> needing_ids_;
  bool any_ = false;
};

}  // namespace ascsim::check
