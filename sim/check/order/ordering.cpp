#include "sim/check/order/ordering.h"

#include <string_view>

namespace ascsim::check {
namespace {

/// These calls meet in GM too, and are documented to order the cores.
bool in_barrier_of_cores() {
  const char* call = isa::issuer().library_call;
  const std::string_view name = call != nullptr ? call : "";
  return name == "SyncAll" || name == "IBSet" || name == "IBWait";
}

}  // namespace

void Ordering::begin_launch(const LaunchInfo& launch) {
  cross_flags_.begin_launch(launch.blocks, launch.mix);
  words_.clear();
}

void Ordering::begin_block(Place place) {
  cores_[place.core] = Core();
  cores_[place.core].block = place.block;
}

std::vector<std::pair<Place, const Step*>> Ordering::take_unfinished() {
  std::vector<std::pair<Place, const Step*>> steps;
  for (std::uint32_t core = 0; core < cores_.size(); ++core) {
    for (std::deque<const Step*>& pipe : cores_[core].under_way.items) {
      for (const Step* step : pipe) steps.emplace_back(Place{core, cores_[core].block}, step);
      pipe.clear();
    }
  }
  return steps;
}

void Ordering::hand_over(Core& core, const Step& step) {
  isa::Fifo<Handover>& handovers = core.handovers[step.pipe];
  core.up_to_date[step.pipe] = true;
  handovers.push() = {step.index, policy_.documented_only ? core.fence : core.clocks[Pipe::s]};
  core.next_handover[step.pipe] = handovers.front().index;
}

void Ordering::take_over(Core& core, Pipe pipe) {
  isa::Fifo<Handover>& handovers = core.handovers[pipe];
  core.clocks[pipe].join(handovers.front().clock);
  handovers.pop();
  core.next_handover[pipe] = handovers.empty() ? 0 : handovers.front().index;
}

void Ordering::synchronise(Place place, const Step& step) {
  using isa::SyncKind;
  Core& core = cores_[place.core];
  Clock& clock = core.clocks[step.pipe];
  const isa::Sync& sync = step.sync;
  switch (sync.kind) {
    case SyncKind::unlock: return release(core.mutexes[sync.id], clock, step);
    case SyncKind::cross_set: return join_round(place, step);
    case SyncKind::set_flag:
    case SyncKind::wait_flag:
    case SyncKind::none: return;
    case SyncKind::cross_wait:
      if (const auto stamps = cross_flags_.take(place.block, sync)) clock.acquire(*stamps, place.block);
      break;
    case SyncKind::barrier: clock.own[step.pipe] = step.index; break;
    case SyncKind::lock:
      if (sync.peer != sync.pipe) clock.join(core.mutexes[sync.id]);
      break;
    case SyncKind::barrier_all:
      for (const Clock& other : core.clocks.items) clock.join(other);
      std::ranges::fill(clock.own.items, step.index);
      break;
  }
  if (step.pipe != Pipe::s) return;
  core.up_to_date = {};
  if (sync.kind != SyncKind::lock) core.fence = clock;
}

void Ordering::join_round(Place place, const Step& set) {
  Clock released;
  release(released, cores_[place.core].clocks[set.pipe], set);
  cross_flags_.set(place.block, set.sync,
                   [&](SharedStamps& round) { join(round, released.published(place.block)); });
}

void Ordering::meet_at(Place place, std::uint64_t gm_offset, Mode mode, Stamp stamp) {
  if (policy_.documented_only && !in_barrier_of_cores()) return;
  Core& core = cores_[place.core];
  Clock& clock = core.clocks[Pipe::s];
  if (const auto word = words_.find(gm_offset); mode != Mode::write && word != words_.end()) {
    clock.overhear(word->second, place.block);
    core.up_to_date = {};
    core.fence = clock;
  }
  if (mode == Mode::read) return;
  Clock released = clock;
  released.own[Pipe::s] = stamp;
  join(words_[gm_offset], released.published(place.block));
}

}  // namespace ascsim::check
