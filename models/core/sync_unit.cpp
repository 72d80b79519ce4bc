#include "models/core/sync_unit.h"

#include <utility>

namespace ascsim {

using isa::SyncKind;

SyncUnit::SyncUnit(const sc_core::sc_module_name& name, RunContext& context, const Place& place)
    : sc_module(name),
      pipes("pipes"),
      cross_core("cross_core"),
      context_(context),
      flag_cycles_(context.spec.scalar.flag_cycles),
      place_(place) {}

void SyncUnit::begin_block() {
  pairs_.clear();
  signals_.clear();
  mutexes_ = {};
}

void SyncUnit::admit(Step& step) { step.sync.is_flag() ? pairs_.admit(step) : admit_other(step); }

Cycles SyncUnit::take(const Step& step) {
  return step.sync.is_flag() ? std::exchange(signals_[step].from, kNotYet) : take_other(step);
}

void SyncUnit::retire(const Step& step) {
  if (step.sync.kind == SyncKind::wait_flag) return pairs_.release(step);
  if (step.sync.kind != SyncKind::set_flag) return retire_other(step);
  signals_[step].from = arrival_of(step);
  pipes[static_cast<int>(index(step.sync.peer))]->wake();
}

[[gnu::noinline]] void SyncUnit::admit_other(Step& step) {
  isa::Sync& sync = step.sync;
  switch (sync.kind) {
    case SyncKind::lock:
      sync.peer = std::exchange(mutexes_[sync.id].holder, std::nullopt).value_or(sync.pipe);
      step.ticket = ++mutexes_[sync.id].locks;
      break;
    case SyncKind::unlock:
      mutexes_[sync.id].holder = sync.pipe;
      step.ticket = mutexes_[sync.id].locks;
      break;
    default: break;
  }
}

[[gnu::noinline]] void SyncUnit::retire_other(const Step& step) {
  if (step.sync.kind != SyncKind::unlock && step.sync.kind != SyncKind::cross_set) return;
  const Cycles arrival = arrival_of(step);
  if (step.sync.kind == SyncKind::cross_set) return cross_core->arrive(place_, step);
  mutexes_[step.sync.id].unlocked = step.ticket;
  mutexes_[step.sync.id].last_unlock = arrival;
  wake();
}

[[gnu::noinline]] Cycles SyncUnit::take_other(const Step& step) {
  if (step.sync.kind == SyncKind::cross_wait) {
    const std::optional<CrossSignal> signal = cross_core->take(place_, step.sync);
    if (signal) last_sender_ = signal->block;
    return signal ? signal->from : kNotYet;
  }
  if (step.sync.peer == step.sync.pipe) return 0;  // a mutex does not order one pipe with itself
  const Mutex& mutex = mutexes_[step.sync.id];
  return mutex.unlocked + 1 >= step.ticket ? mutex.last_unlock : kNotYet;
}

void SyncUnit::wake() {
  for (int slot = 0; slot < pipes.size(); ++slot) pipes[slot]->wake();
}

}  // namespace ascsim
