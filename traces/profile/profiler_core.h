// What the profiler keeps for each core.
#pragma once

#include <boost/circular_buffer.hpp>
#include <span>
#include <utility>
#include <vector>

#include "traces/profile/profiler.h"

namespace ascsim::traces {

/// A set or unlock that nothing has taken yet.
struct Signal {
  PathEnd path;
  EventId event = 0;
};

struct Queued {
  PathEnd issue;  // the scalar unit's chain when it issued the step
  ActivityId activity = 0;
};

/// The steps of one pipe that have been issued and have not retired.
class Queue {
 public:
  void reserve(std::size_t steps) {
    ring_.resize(steps + 1);
    clear();
  }
  void clear() { front_ = free_ = ring_.data(); }
  bool empty() const { return front_ == free_; }
  const Queued& front() const { return *front_; }
  Queued& push() { return *std::exchange(free_, after(free_)); }
  void pop() { front_ = after(front_); }

  template <class Visit>
  void for_each(Visit&& visit) {
    for (Queued* each = front_; each != free_; each = after(each)) visit(*each);
  }

 private:
  Queued* after(Queued* each) { return each == &ring_.back() ? ring_.data() : each + 1; }

  Queued* front_ = nullptr;
  Queued* free_ = nullptr;
  std::vector<Queued> ring_;
};

/// What held a step up is whichever of the things that it needs came last.
[[gnu::always_inline]] inline void take_later(PathEnd& chosen, const PathEnd& candidate, Cycles not_after) {
  if (candidate.time > chosen.time && candidate.time <= not_after) chosen = candidate;
}

struct Profiler::Core {
  bool used = false;
  bool in_block = false;
  std::span<const Pipe> pipes;
  double weight = 1;
  BlockRecord block;
  PerPipe<PathEnd> ends;  // each pipe's cycles have their causes up to here
  PerPipe<Queue> queues;
  PerPipe<PerCause<Cycles>> cycles;
  ActivityId last_activity = 0;
  EventId scalar_code = 0;  // the event that scalar work now extends
  PerPair<Signal> sets;
  std::array<Signal, isa::kMutexIds> unlocks;
  // The last few, since a core can reach its next set before the others have passed the previous one.
  boost::circular_buffer<std::pair<int, PathEnd>> cross_sets = decltype(cross_sets)(4);
  std::vector<Cycles> lane_ends[kMaxTracks];

  /// Its cycles, as a share of the mean over the cores of its kind.
  double share(Cycles count) const { return as_double(count) * weight; }
  Pipe reported(Pipe pipe) const { return as_reported(pipe, block.place.block); }

  PathEnd latest() const {
    PathEnd last;
    for (const PathEnd& end : ends.items) take_later(last, end, UINT64_MAX);
    return last;
  }
};

}  // namespace ascsim::traces
