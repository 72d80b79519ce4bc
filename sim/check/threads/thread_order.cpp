#include "sim/check/threads/thread_order.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/isa/fault.h"

namespace ascsim::check {
namespace {

constexpr std::uint32_t kFlagsAfterFence = 2;

}  // namespace

void ThreadOrder::begin_launch() {
  if (phases_.size() > 1) cores_.assign(cores_.size(), {});
  functions_.clear();
  phases_.assign(1, {});
  flags_.clear();
  barrier_flags_.clear();
}

void ThreadOrder::end_launch() {
  for (const Site site : fences_) uses_[site].in_doubt |= has_signals_;
  fences_.clear();
  has_signals_ = false;
}

void ThreadOrder::next_phase(Core& core, const Phase& phase) {
  if (phases_.size() > ThreadMark::kMostPhases) {
    stop(Kind::limit,
         fmt::format("the launch has more than {} SIMT functions and barriers", ThreadMark::kMostPhases),
         "check a smaller problem, or run with --no-check");
  }
  core.phase = static_cast<std::uint32_t>(phases_.size());
  phases_.push_back(phase);
}

void ThreadOrder::begin(Place place, const Step& step, const Clock& clock) {
  Core& core = cores_[place.core];
  if (core.block == place.block) {
    share(core);
  } else {
    core.knowledge.clear();
  }
  core.threads.clear();
  core.block = place.block;
  core.clock = clock;
  functions_.push_back({place.block, step.site, step.index});
  next_phase(core, {static_cast<std::uint32_t>(functions_.size() - 1)});
  core.first_phase = core.phase;
}

/// What each thread has fenced or heard of, all can now pass on.
void ThreadOrder::share(Core& core) {
  if (core.threads.empty()) return;
  Flag& flag = barrier_flags_.emplace_back();
  flag.write(core.block, 0, {}, core.knowledge);
  const auto has_fenced = [&](const Thread& thread) { return thread.fences.block.phase == core.phase; };
  const bool flag_is_due = std::ranges::any_of(
      core.threads, [&](const Thread& thread) { return has_fenced(thread) && thread.flags_left != 0; });
  for (std::uint32_t number = 0; number < core.threads.size(); ++number) {
    Thread& thread = core.threads[number];
    thread.flags_left = flag_is_due ? kFlagsAfterFence : 0;
    if (has_fenced(thread) || !thread.knowledge.empty())
      flag.write(core.block, number, thread.fences, thread.knowledge);
    thread.knowledge.clear();
  }
  core.knowledge = {flag.read()};
}

void ThreadOrder::doubt_barriers(const Core& core) {
  // Each is looked at once: those before the first fence or flag when that comes, and later ones as they are
  // passed.
  if (!core.threads.empty()) return;
  for (std::uint32_t phase = core.phase; phases_[phase].barrier != nullptr; phase = phases_[phase].previous)
    phases_[phase].barrier->in_doubt = true;
}

void ThreadOrder::barrier(Place place, Site site, bool whole) {
  Core& core = cores_[place.core];
  ThreadSyncUse& use = uses_[site];
  use.in_doubt |= !whole || !core.threads.empty();
  share(core);
  next_phase(core, {phases_[core.phase].function, core.phase, &use});
}

ThreadOrder::Thread& ThreadOrder::thread_of(Core& core, std::uint32_t thread) {
  doubt_barriers(core);
  core.threads.resize(simt::kMostThreads);
  return core.threads[thread];
}

void ThreadOrder::fence(Place place, std::uint32_t thread, Site site, bool whole_device) {
  Core& core = cores_[place.core];
  Fences& fences = thread_of(core, thread).fences;
  fences.block = {core.phase, fences.block.phase == core.phase ? fences.block.number + 1 : 1, site};
  core.threads[thread].flags_left = kFlagsAfterFence;
  if (whole_device) fences.device = fences.block;
  uses_[site].is_fence = true;
  fences_.insert(site);
}

std::uint64_t ThreadOrder::key_of(Place place, const ThreadAccess& access) const {
  return access.bytes.begin | (access.space == Space::gm ? 0 : std::uint64_t{place.block + 1} << 40);
}

void ThreadOrder::write_flag(Place place, const ThreadAccess& access) {
  Core& core = cores_[place.core];
  if (core.threads.empty()) return;
  Thread& thread = core.threads[access.thread];
  if (access.mode() == Mode::atomic) thread.flags_left = 0;
  if (thread.fences.block.phase == 0 && thread.knowledge.empty() && core.knowledge.empty()) return;
  Flag& flag = flags_[key_of(place, access)];
  flag.write(place.block, access.thread, thread.fences, thread.knowledge);
  if (!core.knowledge.empty()) flag.write(place.block, 0, {}, core.knowledge);
}

void ThreadOrder::read_flag(Place place, const ThreadAccess& access) {
  if (flags_.empty()) return;
  if (const auto flag = flags_.find(key_of(place, access)); flag != flags_.end())
    Flag::learn(thread_of(cores_[place.core], access.thread).knowledge, flag->second.read());
}

const Fence* ThreadOrder::handed_over(Place place, ThreadMark earlier, std::uint32_t thread) const {
  const Core& core = cores_[place.core];
  if (core.threads.empty() && core.knowledge.empty()) return nullptr;
  const std::uint32_t block = function_of(earlier).block;
  const Fence* const own = core.threads.empty() ? nullptr
                                                : Flag::orders(core.threads[thread].knowledge, earlier, block,
                                                               block == place.block);
  return own != nullptr ? own : Flag::orders(core.knowledge, earlier, block, block == place.block);
}

/// Any one of the barriers between them will do, so the last is kept unless another already is.
void ThreadOrder::rely_on_barriers(Place place, ThreadMark earlier, Site later) {
  constexpr int kMostLooks = 16;
  const std::uint32_t now = cores_[place.core].phase;
  int looks = 0;
  for (std::uint32_t phase = now; phase > earlier.phase && looks++ < kMostLooks;
       phase = phases_[phase].previous) {
    if (phases_[phase].barrier->needed) return;
  }
  ThreadSyncUse& use = *phases_[now].barrier;
  use.needed = true;
  use.earlier = earlier.site;
  use.later = later;
}

void ThreadOrder::rely_on(const Fence& fence, ThreadMark earlier, Site later) {
  ThreadSyncUse& use = uses_[fence.site];
  if (std::exchange(use.needed, true)) return;
  use.earlier = earlier.site;
  use.later = later;
}

}  // namespace ascsim::check
