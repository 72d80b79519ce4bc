#include "models/pipe_unit.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace ascsim {
namespace {

using isa::SyncKind;

/// An instruction due this soon is timed at once, which saves a wake-up and barely reorders requests to GM.
constexpr Cycles kLookahead = 64;
constexpr Cycles kJitterScale = 200;

bool raises(SyncKind kind) {
  return kind == SyncKind::set_flag || kind == SyncKind::unlock || kind == SyncKind::cross_set;
}

}  // namespace

PipeUnit::PipeUnit(const sc_core::sc_module_name& name, const CoreParts& core)
    : sc_module(name),
      core_(core),
      depth_(core.context.spec.scalar.queue_depth),
      mask_(std::bit_ceil(depth_) - 1),
      queue_(mask_ + 1) {
  SC_METHOD(advance);
  sensitive << wake_;
  dont_initialize();
}

void PipeUnit::begin_block(Cycles time) {
  for (Step& step : queue_) step.end = 0;
  free_at_ = drained_at_ = time;
}

void PipeUnit::push(Step&& step) {
  const bool behind_another = started_ < pushed_;
  at(pushed_++) = std::move(step);
  if (!behind_another) advance();
}

[[gnu::flatten]] void PipeUnit::advance() {
  if (std::exchange(advancing_, true)) {
    woken_meanwhile_ = true;
    return;
  }
  const Cycles now = core_.context.now();
  const std::uint64_t retired_before = retired_;
  for (bool moved = true; moved;) {
    woken_meanwhile_ = false;
    while (started_ < pushed_ && start_next(now)) ++started_;
    while (retired_ < started_ && retire_next(now)) ++retired_;
    moved = woken_meanwhile_ || (retired_ == started_ && std::exchange(waits_to_see_data_, false));
  }
  advancing_ = false;
  if (retired_ != retired_before) on_progress();
}

void PipeUnit::wake_at(Cycles time, Cycles now) { wake_.notify(sc_core::sc_time::from_value(time - now)); }

bool PipeUnit::start_next(Cycles now) {
  Step& step = at(started_);
  const Cycles time = std::max(step.issued, free_at_);
  if (step.instruction) return start_instruction(step, time, now);

  if (raises(step.sync.kind)) {
    step.end = std::max(time, drained_at_);
    free_at_ = time;
  } else if (step.sync.kind == SyncKind::barrier) {
    free_at_ = step.end = std::max(time, drained_at_);
  } else {
    const auto signal = core_.sync.take(step);
    if (!signal) return false;
    free_at_ = step.end = std::max(time, signal->time);
    step.released_by = signal->index;
  }
  step.start = time;
  drained_at_ = std::max(drained_at_, step.end);
  return true;
}

[[gnu::noinline]] bool PipeUnit::start_instruction(Step& step, Cycles time, Cycles now) {
  if (time > now + kLookahead) {
    wake_at(time, now);
    return false;
  }
  if (!under_way_) {
    waits_to_see_data_ = retired_ < started_ && timed_by_data(step);
    if (waits_to_see_data_) return false;
    step.start = time + core_.context.jitter.delay(kJitterScale);
    core_.ub.start(step);
  }
  const Progress progress = run(step);
  free_at_ = progress.free_at;
  under_way_ = !progress.started;
  if (under_way_) return start_instruction(step, free_at_, now);
  drained_at_ = step.end = std::max(step.end + core_.context.jitter.delay(kJitterScale), drained_at_);
  return true;
}

bool PipeUnit::retire_next(Cycles now) {
  Step& step = at(retired_);
  if (step.instruction) {
    if (step.end > now) {
      wake_at(step.end, now);
      return false;
    }
    core_.ub.complete(step);
    completed(step);
  }
  core_.context.observer.on_retire(core_.place, step);
  step.instruction.reset();
  if (raises(step.sync.kind)) core_.sync.raise(step);
  return true;
}

}  // namespace ascsim
