// Misuse of flags and mutexes, judged in program order.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "models/events/finding.h"
#include "models/events/observer.h"
#include "models/machine/flags.h"
#include "sim/check/order/meetings.h"

namespace ascsim::check {

class FlagChecker {
 public:
  FlagChecker(FindingLog& findings, std::uint32_t cores)
      : findings_(findings), cores_(cores), meetings_(findings, cores) {}

  void begin_block(Place place) { cores_[place.core] = {}; }
  [[gnu::always_inline]] void issue(Place place, const Step& step) {
    Core& core = cores_[place.core];
    if (step.sync.kind == isa::SyncKind::wait_flag) {
      --core.flags[flag_index(step.sync)].balance;
    } else if (step.sync.kind == isa::SyncKind::set_flag) {
      if (step.sync.id >= kFirstReservedEvent)
        warn_if_reserved(step, kFirstReservedEvent, 7, "the system and automatic synchronisation");
      set(core.flags[flag_index(step.sync)], step, 1);
    } else {
      issue_other(place, step);
    }
  }
  void end_block(Place place);
  Meetings& meetings() { return meetings_; }

 private:
  static constexpr int kFirstReservedEvent = 6;

  struct Flag {
    std::int64_t balance = 0;  // sets minus waits
    Site last_set = 0;
    bool reported = false;
    isa::CrossCoreMode mode{};  // of the last set of a cross-core flag
  };
  struct Mutex {
    bool held = false;
    Pipe pipe = Pipe::s;
    Site site = 0;
  };
  struct Core {
    isa::PerFlag<Flag> flags;
    std::array<Flag, isa::kCrossCoreIds> cross_flags;
    std::array<Mutex, isa::kMutexIds> mutexes;
  };

  void set(Flag& flag, const Step& step, std::int64_t capacity) {
    const Site earlier = std::exchange(flag.last_set, step.site);
    if (++flag.balance > capacity) overflow(flag, step, capacity, earlier);
  }
  void overflow(Flag& flag, const Step& step, std::int64_t capacity, Site earlier);
  void issue_other(Place place, const Step& step);
  void set_across_cores(Flag& flag, const Step& step);
  void use_mutex(Mutex& mutex, const Step& step);
  void warn_if_reserved(const Step& step, int first, int last, const char* owner);

  FindingLog& findings_;
  std::vector<Core> cores_;
  Meetings meetings_;
};

}  // namespace ascsim::check
