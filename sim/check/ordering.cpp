#include "sim/check/ordering.h"

#include <utility>

namespace ascsim::check {

void Ordering::begin_launch(std::uint32_t blocks) {
  blocks_ = blocks;
  open_rounds_.clear();
  words_.clear();
}

void Ordering::begin_block(Place place) { cores_[place.core] = {}; }

void Ordering::issue(Place place, const Step& step) {
  Core& core = cores_[place.core];
  if (step.pipe == Pipe::s || std::exchange(core.up_to_date[step.pipe], true)) return;
  core.handovers[step.pipe].push({step.index, core.clocks[Pipe::s]});
}

const Clock& Ordering::retire(Place place, const Step& step) {
  Core& core = cores_[place.core];
  isa::Fifo<Handover>& handovers = core.handovers[step.pipe];
  if (!handovers.empty() && handovers.front().index == step.index)
    core.clocks[step.pipe].join(handovers.take().clock);
  if (!step.instruction) synchronise(place, step);
  return core.clocks[step.pipe];
}

void Ordering::synchronise(Place place, const Step& step) {
  using isa::SyncKind;
  Core& core = cores_[place.core];
  Clock& clock = core.clocks[step.pipe];
  const isa::Sync& sync = step.sync;
  // A set covers all earlier work of its pipe, but tells that pipe nothing.
  const auto released = [&] {
    Clock copy = clock;
    copy.own[step.pipe] = step.index;
    return copy;
  };
  switch (sync.kind) {
    case SyncKind::set_flag: core.flags[flag_index(sync)].push(released()); return;
    case SyncKind::unlock: core.mutexes[sync.id] = released(); return;
    case SyncKind::cross_set: join_round(place, step, released()); return;
    case SyncKind::none: return;
    case SyncKind::wait_flag: clock.join(core.flags[flag_index(sync)].take()); break;
    case SyncKind::cross_wait: clock.acquire(core.rounds[sync.id].take()->stamps, place.block); break;
    case SyncKind::barrier: clock.own[step.pipe] = step.index; break;
    case SyncKind::lock:
      if (sync.peer != sync.pipe) clock.join(core.mutexes[sync.id]);
      break;
    case SyncKind::barrier_all:
      for (const Pipe pipe : kPipes) {
        clock.join(core.clocks[pipe]);
        clock.own[pipe] = step.index;
      }
      break;
  }
  if (step.pipe == Pipe::s) core.up_to_date = {};
}

void Ordering::join_round(Place place, const Step& set, const Clock& released) {
  const Range group = isa::cross_core_group(set.sync.mode, place.block, blocks_);
  const std::tuple key(set.sync.id, group.begin, group.end, set.ticket);
  std::shared_ptr<Round>& round = open_rounds_[key];
  if (!round) round = std::make_shared<Round>();
  join(round->stamps, released.published(place.block));
  cores_[place.core].rounds[set.sync.id].push(round);
  if (++round->arrivals == group.size()) open_rounds_.erase(key);
}

void Ordering::meet_at(Place place, std::uint64_t gm_offset, Mode mode, Stamp stamp) {
  Core& core = cores_[place.core];
  Clock& clock = core.clocks[Pipe::s];
  if (const auto word = words_.find(gm_offset); mode != Mode::write && word != words_.end()) {
    clock.acquire(word->second, place.block);
    core.up_to_date = {};
  }
  if (mode == Mode::read) return;
  Clock released = clock;
  released.own[Pipe::s] = stamp;
  join(words_[gm_offset], released.published(place.block));
}

}  // namespace ascsim::check
