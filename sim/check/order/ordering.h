// The happens-before order of a launch, built from its synchronisation alone and never from its timing.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "models/events/cross_flags.h"
#include "models/events/observer.h"
#include "models/machine/flags.h"
#include "models/support/fifo.h"
#include "sim/check/order/clock.h"
#include "sim/check/races/policy.h"

namespace ascsim::check {

class Ordering {
 public:
  Ordering(const Policy& policy, std::uint32_t cores) : policy_(policy), cores_(cores) {}

  void begin_launch(const LaunchInfo& launch);
  void begin_block(Place place);
  void issue(Place place, const Step& step) {
    Core& core = cores_[place.core];
    if (step.instruction) core.under_way[step.pipe].push_back(&step);
    if (step.pipe != Pipe::s && !core.up_to_date[step.pipe]) hand_over(core, step);
  }
  /// Returns what is known to have finished when `step` runs.
  [[gnu::always_inline]] const Clock& retire(Place place, const Step& step) {
    Core& core = cores_[place.core];
    Clock& clock = core.clocks[step.pipe];
    if (core.next_handover[step.pipe] == step.index) take_over(core, step.pipe);
    if (step.sync.kind == isa::SyncKind::set_flag) {
      release(core.released[step], clock, step);
    } else if (step.sync.kind == isa::SyncKind::wait_flag) {
      clock.join(core.released[step]);
      if (step.pipe == Pipe::s) core.up_to_date = {};
    } else if (!step.instruction) {
      synchronise(place, step);
    } else {
      core.under_way[step.pipe].pop_front();
    }
    return clock;
  }

  /// What is known to have finished when `step`, the oldest of its pipe, starts.
  const Clock& before(Place place, const Step& step) {
    Core& core = cores_[place.core];
    if (core.next_handover[step.pipe] == step.index) take_over(core, step.pipe);
    return core.clocks[step.pipe];
  }

  const Clock& scalar_clock(Place place) const { return cores_[place.core].clocks[Pipe::s]; }
  /// An uncached scalar access: a write hands the core's earlier work to whoever reads the word later.
  void meet_at(Place place, std::uint64_t gm_offset, Mode mode, Stamp stamp);
  /// The instructions that were issued and have not retired, oldest first.
  const PerPipe<std::deque<const Step*>>& under_way(Place place) const {
    return cores_[place.core].under_way;
  }
  /// The same for all cores, which then have none.
  std::vector<std::pair<Place, const Step*>> take_unfinished();

 private:
  /// What the scalar unit knew when it issued the step `index`.
  struct Handover {
    Stamp index;
    Clock clock;
  };

  struct Core {
    std::uint32_t block = 0;
    PerPipe<bool> up_to_date;
    PerPipe<Stamp> next_handover;  // the index of the first, or 0
    PerPipe<Clock> clocks;
    PerPair<Clock> released;
    PerPipe<isa::Fifo<Handover>> handovers;
    PerPipe<std::deque<const Step*>> under_way;
    Clock fence;  // S's, when it last waited in a way that is documented to hold up every pipe
    std::array<Clock, isa::kMutexIds> mutexes;
  };

  /// A set covers all earlier work of its pipe, but tells that pipe nothing.
  [[gnu::always_inline]] static void release(Clock& released, const Clock& clock, const Step& step) {
    released.own = clock.own;
    released.own[step.pipe] = step.index;
    if (released.others != clock.others) [[unlikely]]
      released.others = clock.others;
  }
  void hand_over(Core& core, const Step& step);
  static void take_over(Core& core, Pipe pipe);
  /// For all but flags.
  void synchronise(Place place, const Step& step);
  void join_round(Place place, const Step& set);

  const Policy& policy_;
  std::vector<Core> cores_;
  CrossFlags<SharedStamps> cross_flags_;
  std::unordered_map<std::uint64_t, SharedStamps> words_;
};

}  // namespace ascsim::check
