// Gathers the races of a launch, and reports one for each thing that must be fixed.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "models/events/finding.h"
#include "models/events/observer.h"
#include "sim/check/bounds/buffers.h"
#include "sim/check/order/clock.h"
#include "sim/check/races/policy.h"
#include "sim/check/races/statements.h"

namespace ascsim::check {

/// One end of a race, with its place in program order.
struct Party {
  RaceEnd end;
  Stamp stamp = 0;
  Stamps finished{};     // of its own block, before it
  std::uint32_t op = 0;  // inside a VF
};

class RaceReporter {
 public:
  RaceReporter(const Policy& rules, FindingLog& findings, const Buffers& buffers)
      : policy(rules), findings_(findings), buffers_(buffers) {}

  const Policy& policy;

  void begin_launch(const LaunchInfo& launch) { auto_sync_ = launch.auto_sync; }
  void note_flag(const Step& set) { used_flags_.add(set); }

  /// `known` was seen before `current`, which ran at `place`. Within a block, program order decides which
  /// one must wait.
  void report(Place place, Space space, Range common, const Party& known, const Party& current);
  void report(Place place, Race::Scope scope, Space space, Range common, const Party& first,
              const Party& second);

  /// Whether a race with the access at `site` leaves those with earlier accesses of its pipe to be reported.
  bool looks_past(Site site) { return policy.every_pair || is_silenced(site); }

  /// Whether the launch in progress has a race.
  bool any() const { return !pairs_.empty(); }
  void end_launch();

 private:
  struct Instance {
    Party first;
    Party second;
  };

  /// The races between two calls.
  struct CallPair {
    Race race;  // the earliest, in the lowest block
    std::uint32_t core = 0;
    Site first_buffer = 0;
    Site second_buffer = 0;
    std::vector<Instance> instances;  // the first few of that block, earliest in front
    std::uint64_t count = 0;
    std::tuple<std::uint32_t, Stamp, Stamp, std::uint32_t> last;  // two operands can race for one instance
  };

  /// An instance of a reported race: its fix goes just before `second`.
  struct Fix {
    const Instance* instance;
    std::size_t finding;
  };

  static const Fix* covering(const std::vector<Fix>& fixes, const Instance& race);
  bool is_silenced(Site site);
  void add_notes(std::size_t finding, const CallPair& pair);

  FindingLog& findings_;
  const Buffers& buffers_;
  std::map<std::tuple<Site, Site, Space, bool>, CallPair> pairs_;
  UsedFlags used_flags_;
  std::map<Site, bool> silenced_;
  bool auto_sync_ = false;
};

}  // namespace ascsim::check
