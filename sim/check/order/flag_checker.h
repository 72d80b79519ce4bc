// Misuse of flags and mutexes, judged in program order.
#pragma once

#include <array>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "models/events/cross_flags.h"
#include "models/events/finding.h"
#include "models/events/observer.h"
#include "models/machine/flags.h"
#include "sim/check/order/meetings.h"

namespace ascsim::check {

class FlagChecker {
 public:
  FlagChecker(FindingLog& findings, std::uint32_t cores)
      : findings_(findings), cores_(cores), meetings_(findings, cores) {}

  void begin_launch(const LaunchInfo& launch) { between_kinds_.begin_launch(launch.blocks, launch.mix); }
  void end_launch(bool finished);
  /// In a launch with cube cores, where a flag may be waited for by other cores than set it.
  void retire(Place place, const Step& step);
  void begin_block(Place place);
  [[gnu::always_inline]] void issue(Place place, const Step& step) {
    Core& core = cores_[place.core];
    if (step.sync.kind == isa::SyncKind::wait_flag) {
      core.sets[step].index = 0;
    } else if (step.sync.kind == isa::SyncKind::set_flag) {
      if (step.sync.id == isa::kCountingEventId) return void(core.sets[step] = {});
      if (step.sync.id >= kFirstReservedEvent)
        warn_if_reserved(step, kFirstReservedEvent, 7, "the system and automatic synchronisation");
      if (step.lead > 1) set_again(core, step);
      core.sets[step] = {step.sync, step.lead > 0 ? step.index : 0, step.site};
    } else {
      issue_other(place, step);
    }
  }
  void end_block(Place place);
  Meetings& meetings() { return meetings_; }

 private:
  static constexpr int kFirstReservedEvent = 6;

  struct Set {
    isa::Sync sync;
    std::uint64_t index = 0;  // 0 once it has had its wait
    Site site = 0;
  };
  struct CrossFlag {
    std::int64_t balance = 0;  // sets minus waits
    Site last_set = 0;
    bool reported = false;
    isa::CrossCoreMode mode{};  // of the last set
  };
  struct Mutex {
    bool held = false;
    Pipe pipe = Pipe::s;
    Site site = 0;
  };
  struct Core {
    PerPair<Set> sets;
    std::set<std::size_t> reported;  // flags that were set twice
    std::array<CrossFlag, isa::kCrossCoreIds> cross_flags;
    std::array<Mutex, isa::kMutexIds> mutexes;
  };

  /// By flag, the last set of each that is still up.
  static std::map<std::size_t, Set> flags_up(Core& core);
  void set_again(Core& core, const Step& step);
  void overflow(const Step& step, std::int64_t capacity, Site earlier);
  void issue_other(Place place, const Step& step);
  void set_across_cores(CrossFlag& flag, const Step& step);
  void use_mutex(Mutex& mutex, const Step& step);
  void warn_if_reserved(const Step& step, int first, int last, const char* owner);

  FindingLog& findings_;
  std::vector<Core> cores_;
  Meetings meetings_;
  CrossFlags<Set> between_kinds_;
};

}  // namespace ascsim::check
