#include "models/core/sync_unit.h"

#include <algorithm>
#include <utility>

namespace ascsim {

using isa::SyncKind;

CrossCoreUnit::CrossCoreUnit(const sc_core::sc_module_name& name, const RunContext& context)
    : sc_module(name), context_(context) {}

bool CrossCoreUnit::Round::has(std::uint32_t block) const {
  return std::ranges::find(arrivals, block, &Arrival::block) != arrivals.end();
}

void CrossCoreUnit::arrive(SyncUnit& unit, std::uint32_t block, const isa::Sync& set, Cycles time) {
  const Range group = cross_core_group(set.mode, block, context_.launch.blocks);
  auto round = std::ranges::find_if(rounds_, [&](const Round& open) {
    return open.id == set.id && open.group == group && !open.has(block);
  });
  if (round == rounds_.end()) round = rounds_.insert(round, {set.id, group, {}, 0});
  round->arrivals.push_back({&unit, block});
  round->latest = std::max(round->latest, time);
  if (round->arrivals.size() < group.size()) return;

  const Round complete = std::move(*round);
  rounds_.erase(round);
  for (const Arrival& arrival : complete.arrivals) {
    arrival.unit->release_cross_core(arrival.block, set.id,
                                     complete.latest + context_.spec.scalar.cross_core_cycles);
  }
}

std::vector<std::uint32_t> CrossCoreUnit::missing(std::uint32_t block, int id) const {
  std::vector<std::uint32_t> blocks;
  const auto round =
      std::ranges::find_if(rounds_, [&](const Round& open) { return open.id == id && open.has(block); });
  if (round == rounds_.end()) return blocks;
  for (auto member = static_cast<std::uint32_t>(round->group.begin); member < round->group.end; ++member) {
    if (!round->has(member)) blocks.push_back(member);
  }
  return blocks;
}

SyncUnit::SyncUnit(const sc_core::sc_module_name& name, RunContext& context, const Place& place,
                   CrossCoreUnit& cross_core, std::function<void(Pipe)> wake)
    : sc_module(name),
      context_(context),
      flag_cycles_(context.spec.scalar.flag_cycles),
      place_(place),
      cross_core_(cross_core),
      wake_(std::move(wake)) {}

void SyncUnit::begin_block() {
  flags_ = {};
  mutexes_ = {};
  cross_flags_ = {};
}

void SyncUnit::admit_other(Step& step) {
  isa::Sync& sync = step.sync;
  switch (sync.kind) {
    case SyncKind::cross_set: step.ticket = ++cross_flags_[sync.id].sets; break;
    case SyncKind::cross_wait: step.ticket = ++cross_flags_[sync.id].waits; break;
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

void SyncUnit::raise_other(const Step& step, Signal signal) {
  if (step.sync.kind == SyncKind::unlock) {
    mutexes_[step.sync.id].unlocked = step.ticket;
    mutexes_[step.sync.id].last_unlock = signal;
    for (const Pipe pipe : kPipes) wake_(pipe);
  } else {
    cross_core_.arrive(*this, place_.block, step.sync, step.end);
  }
}

SyncUnit::Signal SyncUnit::take_other(const Step& step) {
  if (step.sync.kind == SyncKind::cross_wait) return cross_flags_[step.sync.id].lower();
  if (step.sync.peer == step.sync.pipe) return Signal{};  // a mutex does not order one pipe with itself
  const Mutex& mutex = mutexes_[step.sync.id];
  return mutex.unlocked + 1 >= step.ticket ? mutex.last_unlock : kNotYet;
}

void SyncUnit::release_cross_core(std::uint32_t block, int id, Cycles time) {
  if (block != place_.block) return;  // that block has ended
  cross_flags_[id].raised.push() = time;
  for (const Pipe pipe : kPipes) wake_(pipe);
}

}  // namespace ascsim
