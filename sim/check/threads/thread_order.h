// Which accesses of SIMT threads have finished before a thread's next one.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "models/events/observer.h"
#include "sim/check/order/clock.h"
#include "sim/check/threads/handovers.h"

namespace ascsim::check {

/// What the run has shown of a barrier or a fence between threads.
struct ThreadSyncUse {
  bool is_fence = false;
  bool needed = false;
  bool in_doubt = false;  // it may order something in a way that is not followed
  Site earlier = 0;       // two accesses that it orders
  Site later = 0;
};

class ThreadOrder {
 public:
  /// One run of a SIMT function.
  struct Function {
    std::uint32_t block;
    Site site;
    Stamp stamp;
  };

  explicit ThreadOrder(std::uint32_t cores) : cores_(cores) {}

  void begin_launch();
  void end_launch();
  /// `clock` has what finished before the function began.
  void begin(Place place, const Step& step, const Clock& clock);
  void barrier(Place place, Site site, bool whole);
  void fence(Place place, std::uint32_t thread, Site site, bool whole_device);
  bool has_fences() const { return !fences_.empty(); }
  /// An atomic or a volatile access, which a fence may order against another without any flag being seen.
  void note_signal() { has_signals_ = true; }
  void write_flag(Place place, const ThreadAccess& access);
  void read_flag(Place place, const ThreadAccess& access);

  /// For each write: whether it is among the thread's first after a fence, of its own or before a barrier.
  bool follows_fence(Place place, std::uint32_t thread) {
    std::vector<Thread>& threads = cores_[place.core].threads;
    if (threads.empty() || threads[thread].flags_left == 0) return false;
    --threads[thread].flags_left;
    return true;
  }
  ThreadMark mark(Place place, const ThreadAccess& access) const {
    const Core& core = cores_[place.core];
    const Fence last = core.threads.empty() ? Fence{} : core.threads[access.thread].fences.block;
    return {core.phase, access.thread,
            last.phase == core.phase ? std::min(last.number, ThreadMark::kMostFences) : 0,
            access.site <= ThreadMark::kMostSites ? access.site : 0};
  }
  const Function& function_of(ThreadMark mark) const { return functions_[phases_[mark.phase].function]; }
  const Function& function_at(Place place) const {
    return functions_[phases_[cores_[place.core].phase].function];
  }
  std::uint32_t first_phase(Place place) const { return cores_[place.core].first_phase; }
  const Clock& clock(Place place) const { return cores_[place.core].clock; }

  /// By program order, barriers, and the synchronisation of pipes and cores.
  bool is_before(Place place, ThreadMark earlier, std::uint32_t thread) const {
    const Core& core = cores_[place.core];
    if (earlier.phase == core.phase) return earlier.thread == thread;
    const Function& function = function_of(earlier);
    return function.block == place.block ||
           (core.clock.others && function.stamp <= core.clock.of_blocks().at(function.block)[Pipe::v]);
  }
  /// By fences and flags. Null if not.
  const Fence* handed_over(Place place, ThreadMark earlier, std::uint32_t thread) const;

  /// Only barriers order the two accesses, which are of different threads.
  void rely_on_barriers(Place place, ThreadMark earlier, Site later);
  void rely_on(const Fence& fence, ThreadMark earlier, Site later);
  /// Over all launches.
  const std::map<Site, ThreadSyncUse>& uses() const { return uses_; }

 private:
  struct Phase {
    std::uint32_t function = 0;
    std::uint32_t previous = 0;
    ThreadSyncUse* barrier = nullptr;  // that began it
  };
  struct Thread {
    Fences fences;
    Flag::Knowledge knowledge;
    std::uint32_t flags_left = 0;
  };
  struct Core {
    std::uint32_t block = UINT32_MAX;
    std::uint32_t phase = 0;
    std::uint32_t first_phase = 0;
    Clock clock;
    std::vector<Thread> threads;  // empty until one of them fences or reads a flag
    Flag::Knowledge knowledge;    // that the whole block has
  };

  void next_phase(Core& core, const Phase& phase);
  Thread& thread_of(Core& core, std::uint32_t thread);
  void share(Core& core);
  /// The barriers so far may be part of the way from one block to another.
  void doubt_barriers(const Core& core);
  std::uint64_t key_of(Place place, const ThreadAccess& access) const;

  std::vector<Core> cores_;
  std::vector<Function> functions_;
  std::vector<Phase> phases_;
  std::unordered_map<std::uint64_t, Flag> flags_;
  std::deque<Flag> barrier_flags_;
  std::map<Site, ThreadSyncUse> uses_;
  std::set<Site> fences_;  // of this launch
  bool has_signals_ = false;
};

}  // namespace ascsim::check
