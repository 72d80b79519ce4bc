#include "traces/profile/profiler.h"

#include <algorithm>
#include <utility>

#include "models/vf/vector_function.h"
#include "traces/profile/profiler_core.h"

namespace ascsim::traces {
namespace {

using isa::SyncKind;

std::uint32_t saturated(std::uint64_t value) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(value, UINT32_MAX));
}

Event span(Event::Kind kind, ActivityId activity, Cycles begin, Cycles end, EventId after = 0) {
  return {.issued = begin,
          .start = begin,
          .begin = begin,
          .end = end,
          .activity = activity,
          .after = after,
          .kind = kind};
}

/// The first lane that is free at `start`.
std::uint16_t take_lane(std::vector<Cycles>& lane_ends, Cycles start, Cycles end) {
  auto lane = std::find_if(lane_ends.begin(), lane_ends.end(), [&](Cycles taken) { return taken <= start; });
  if (lane == lane_ends.end()) lane = lane_ends.insert(lane, 0);
  *lane = end;
  return static_cast<std::uint16_t>(lane - lane_ends.begin());
}

}  // namespace

void Profiler::on_block_begin(Place place, Cycles time) {
  Core& core = cores_[place.core];
  if (!std::exchange(core.used, true)) used_.push_back(&core);
  if (core.pipes.empty()) {
    core.pipes = is_cube_block(place.block) ? std::span<const Pipe>(kCubeCorePipes) : kVectorCorePipes;
    for (const Pipe pipe : core.pipes) core.queues[pipe].reserve(chip_.scalar.queue_depth);
  }
  core.weight = 1.0 / (launch_.cores * (is_cube_block(place.block) ? 1 : launch_.mix.vectors));
  core.in_block = true;
  core.block = {.place = place, .begin = time};
  core.last_activity = 0;
  PathEnd start = core.latest();
  paths_.extend(start, PathKey{}.packed(), time);
  for (const Pipe pipe : core.pipes) {
    charge(core, pipe, Cause::not_issued, core.ends[pipe].time, start.time);
    core.ends[pipe] = start;
  }
}

void Profiler::on_block_end(Place place, Cycles scalar_end, Cycles time) {
  Core& core = cores_[place.core];
  run_scalar(core, core.last_activity, scalar_end);
  close_block(core, time);
  if (paths_.crowded()) compact_paths();
}

/// Each pipe stood at the head of its queue until the launch was stopped.
void Profiler::stop_block(Core& core, Cycles time) {
  close_scalar_code(core);
  const PathEnd last_done = core.latest();
  bool stuck = false;
  for (const Pipe pipe : core.pipes) {
    if (core.queues[pipe].empty()) continue;
    stuck = true;
    const Queued head = core.queues[pipe].front();
    Activity& activity = profile_.activities[head.activity];
    PathEnd path = core.ends[pipe];
    take_later(path, head.issue, time);
    const Cycles begin = path.time;
    charge(core, pipe, activity.cause, begin, time);
    activity.cycles += core.share(time - begin);
    take_later(path, last_done, time);
    paths_.extend(path, PathKey{head.activity}.packed(), time);
    Event event = span(Event::Kind::unfinished_step, head.activity, begin, time, path.event);
    event.issued = head.issue.time;
    if (const EventId id = record(core, event)) path.event = id;
    core.ends[pipe] = path;
  }
  if (!stuck) run_scalar(core, core.last_activity, time);
  close_block(core, time);
}

void Profiler::close_block(Core& core, Cycles time) {
  close_scalar_code(core);
  Totals& totals = launch_.totals;
  for (const Pipe pipe : core.pipes) {
    core.block.busy[pipe] = core.cycles[pipe].sum(is_busy);
    for (std::size_t i = 0; i < kCauseCount; ++i) {
      totals.pipes[core.reported(pipe)].items[i] += core.share(core.cycles[pipe].items[i]);
    }
    core.queues[pipe].clear();
  }
  totals.bytes_in += core.block.bytes_in;
  totals.bytes_out += core.block.bytes_out;
  core.block.end = time;
  if (detail_ != nullptr && detailed_blocks_ < kDetailedBlocks) {
    detail_->blocks.push_back(core.block);
    ++detailed_blocks_;
  }
  core.cycles = {};
  core.sets.clear();
  core.unlocks = {};
  core.in_block = false;
}

inline void Profiler::charge(Core& core, Pipe pipe, Cause cause, Cycles begin, Cycles end) {
  core.cycles[pipe][Cause::not_issued] += begin - core.ends[pipe].time;
  core.cycles[pipe][cause] += end - begin;
}

[[gnu::always_inline]] inline void Profiler::run_scalar(Core& core, ActivityId towards, Cycles until) {
  PathEnd& path = core.ends[Pipe::s];
  core.last_activity = towards;
  if (until <= path.time) return;
  if (tracing_ && core.scalar_code == 0) open_scalar_code(core, until);
  core.cycles[Pipe::s][Cause::work] += until - path.time;
  profile_.activities[towards].scalar += core.share(until - path.time);
  paths_.extend(path, PathKey{towards, true}.packed(), until);
}

void Profiler::on_issue(Place place, const Step& step) {
  if (paths_.crowded()) compact_paths();
  if (progress_.add_work()) progress_.show(profile_.launches.size(), step.issued);
  if (place.block == 0) sample_.issue(step);
  Core& core = cores_[place.core];
  const ActivityId id = profile_.activities.of_step(step, place.block);
  ++profile_.activities[id].count;
  ++launch_.totals.instructions;
  run_scalar(core, id, step.issued - step.queue_stall);
  if (step.issued > core.ends[Pipe::s].time) stall_at_queue(core, id, step);
  Queued& queued = core.queues[step.pipe].push();
  queued.issue = core.ends[Pipe::s];
  queued.activity = id;
}

[[gnu::noinline]] void Profiler::stall_at_queue(Core& core, ActivityId id, const Step& step) {
  PathEnd& scalar = core.ends[Pipe::s];
  const Queue& queue = core.queues[step.pipe];
  close_scalar_code(core);
  const Cycles begin = scalar.time;
  charge(core, Pipe::s, Cause::full_queue, begin, step.issued);
  profile_.activities[id].full_queue += core.share(step.issued - begin);
  // The time went to the step that was in the way, not to the one that had to wait.
  take_later(scalar, core.ends[step.pipe], step.issued);
  paths_.extend(scalar, PathKey{queue.empty() ? id : queue.front().activity}.packed(), step.issued);
  if (tracing_) record(core, span(Event::Kind::full_queue, id, begin, step.issued));
}

[[gnu::always_inline]] inline Profiler::Retiring Profiler::begin_retiring(Core& core, const Step& step) {
  Queue& queue = core.queues[step.pipe];
  const Queued& queued = queue.front();
  queue.pop();
  PathEnd& path = core.ends[step.pipe];
  // Where steps overlap, the cycles stay with the earlier one.
  const Cycles begin = std::max(step.start, path.time);
  const Cycles end = std::max(step.end, begin);
  core.cycles[step.pipe][Cause::not_issued] += begin - path.time;
  if (end != begin) {
    Activity& activity = profile_.activities[queued.activity];
    core.cycles[step.pipe][activity.cause] += end - begin;
    activity.cycles += core.share(end - begin);
  }
  take_later(path, queued.issue, end);
  return {queued.activity, begin, end};
}

void Profiler::on_retire(Place place, const Step& step) {
  Core& core = cores_[place.core];
  if (core.queues[step.pipe].empty()) return;
  if (place.block == 0) sample_.retire(step);
  if (step.instruction) return retire_instruction(core, step);
  const SyncKind kind = step.sync.kind;
  if (tracing_ || step.pipe == Pipe::s || (kind != SyncKind::set_flag && kind != SyncKind::wait_flag))
    return retire_sync(core, step);

  // What `retire_sync` comes to for most steps.
  const Retiring retiring = begin_retiring(core, step);
  PathEnd& path = core.ends[step.pipe];
  PathEnd& signal = core.sets[step].path;
  if (kind == SyncKind::wait_flag) take_later(path, signal, retiring.end);
  paths_.extend(path, PathKey{retiring.activity}.packed(), retiring.end);
  signal = kind == SyncKind::wait_flag ? PathEnd{} : path;
}

[[gnu::noinline]] void Profiler::retire_sync(Core& core, const Step& step) {
  const isa::Sync& sync = step.sync;
  if (step.pipe == Pipe::s) {
    run_scalar(core, core.queues[Pipe::s].front().activity, step.start);
    close_scalar_code(core);
  }
  const PathEnd last_done = sync.kind == SyncKind::barrier_all ? core.latest() : PathEnd{};
  const Retiring retiring = begin_retiring(core, step);
  const bool takes = sync.kind == SyncKind::wait_flag || sync.kind == SyncKind::lock;
  const bool gives = sync.kind == SyncKind::set_flag || sync.kind == SyncKind::unlock;
  const bool is_mutex = sync.kind == SyncKind::lock || sync.kind == SyncKind::unlock;
  Signal none;
  Signal& signal = is_mutex         ? core.unlocks[sync.id % isa::kMutexIds]
                   : sync.is_flag() ? core.sets[step]
                                    : none;

  PathEnd& path = core.ends[step.pipe];
  take_later(path, last_done, retiring.end);
  if (takes) take_later(path, std::exchange(signal.path, {}), retiring.end);
  if (sync.kind == SyncKind::cross_wait) {
    for (const Core* other : used_) {
      for (const auto& [flag, set] : other->cross_sets) {
        if (flag % isa::kCrossCoreIds == sync.id % isa::kCrossCoreIds) take_later(path, set, retiring.end);
      }
    }
  }
  paths_.extend(path, PathKey{retiring.activity}.packed(), retiring.end);

  if (tracing_) {
    const EventId partner = takes ? std::exchange(signal.event, 0) : 0;
    const EventId event = record_step(core, step, retiring, 0, 0);
    if (gives) signal.event = event;
    if (event != 0 && partner != 0) {
      profile_.events.set(partner - 1, &Event::partner, event);
      profile_.events.set(event - 1, &Event::partner, partner);
    }
  }
  if (gives) signal.path = path;
  if (sync.kind == SyncKind::cross_set) core.cross_sets.push_back({sync.id, path});
}

[[gnu::noinline]] void Profiler::retire_instruction(Core& core, const Step& step) {
  const Pipe pipe = step.pipe;
  const Retiring retiring = begin_retiring(core, step);
  const std::uint64_t bytes = step.instruction->gm_bytes();
  const Cycles own = retiring.end - retiring.begin;
  // A transfer is held up all along its way, also in the cycles that stay with the one before it.
  const Cycles contention =
      bytes != 0 && step.contention != 0
          ? std::min(own, own * step.contention / std::max<Cycles>(step.end - step.start, 1))
          : std::min(step.contention, own);
  if (contention != 0) {
    core.cycles[pipe][Cause::work] -= contention;
    core.cycles[pipe][contention_cause(core.reported(pipe))] += contention;
    profile_.activities[retiring.activity].contention += core.share(contention);
  }
  paths_.extend(core.ends[pipe], PathKey{retiring.activity}.packed(), retiring.end);

  (step.instruction->stores_gm() ? core.block.bytes_out : core.block.bytes_in) += bytes;
  if (pipe == Pipe::m) launch_.totals.mmad_cycles += core.share(step.instruction->work().cycles);
  if (tracing_) record_step(core, step, retiring, contention, bytes);
  if (const auto* function = isa::VectorFunction::from(step.instruction.get()))
    retire_function(core, retiring.activity, step, *function, retiring.begin, contention);
  if (const auto* function = simt::Function::from(step.instruction.get())) {
    for (const auto& [site, what, count, cycles] : function->costs.lines) {
      Activity& line = profile_.activities[profile_.activities.of_scalar(site, what, Cause::work, 0)];
      line.pipe = pipe;
      line.count += count;
      line.cycles += core.share(static_cast<Cycles>(cycles));
      profile_.activities[retiring.activity].cycles -= core.share(static_cast<Cycles>(cycles));
    }
  }
}

EventId Profiler::record_step(Core& core, const Step& step, const Retiring& retiring, Cycles contention,
                              std::uint64_t gm_bytes) {
  PathEnd& path = core.ends[step.pipe];
  const EventId event = record(core, {.issued = step.issued,
                                      .start = step.start,
                                      .begin = retiring.begin,
                                      .end = retiring.end,
                                      .activity = retiring.activity,
                                      .after = path.event,
                                      .contention = saturated(contention),
                                      .gm_bytes = saturated(gm_bytes)});
  if (event != 0) path.event = event;
  return event;
}

void Profiler::retire_function(Core& core, ActivityId id, const Step& step,
                               const isa::VectorFunction& function, Cycles begin, Cycles contention) {
  const std::vector<isa::RegisterOp>& ops = function.ops();
  if (ops.empty()) return;
  const Cycles launched = function.launched(step.start);
  launch_.totals.vf_instructions += ops.size();
  if (progress_.add_work(ops.size())) progress_.show(profile_.launches.size(), step.end);

  const Cycles first = std::max(begin, launched + function.span(0).start);
  const FunctionShares::Split& split =
      function_shares_.of(profile_.activities, id, function, first - launched, step.end - launched);
  for (const FunctionShares::Share& part : split.shares) {
    profile_.activities[part.activity].count += part.count;
    profile_.activities[part.activity].cycles += core.share(part.cycles);
  }
  profile_.activities[id].cycles -= core.share(split.shared);
  const Cycles at_barriers = std::min(split.at_barriers, core.ends[Pipe::v].time - begin - contention);
  core.cycles[Pipe::v][Cause::work] -= at_barriers;
  core.cycles[Pipe::v][Cause::local_mem_bar] += at_barriers;

  if (options_.trace != TraceLevel::vf || !options_.trace_cores.holds(core.block.place.core)) return;
  // The other cores get a quarter of the limit, so that the first is whole and all have their pipes.
  if (core.block.place.core != options_.trace_cores.first && tracing_ &&
      profile_.events.size() + ops.size() > options_.trace_limit / 4) {
    profile_.trace_thinned = true;
    return;
  }
  for (std::uint32_t op = 0; op < ops.size() && tracing_; ++op) {
    const ActivityId activity = profile_.activities.of_op(id, ops[op]);
    const Cycles start = launched + function.span(op).start;
    const Cycles end = std::max(start, launched + function.span(op).end);
    const Track track = track_of(profile_.activities[activity], vector_core());
    Event event = span(Event::Kind::register_op, activity, start, end);
    event.lane = take_lane(core.lane_ends[track], start, end);
    record(core, event);
  }
}

void Profiler::on_scalar_access(Place place, const ScalarEvent& event) {
  static constexpr const char* kNames[2][2] = {{"scalar UB read", "scalar UB write"},
                                               {"scalar GM read", "scalar GM write"}};
  if (paths_.crowded()) compact_paths();
  if (progress_.add_work()) progress_.show(profile_.launches.size(), event.end);
  if (place.block == 0) sample_.scalar_access(event);
  const char* what = kNames[event.access.space == Space::gm][event.access.mode != Mode::read];
  const ActivityId id = profile_.activities.of_scalar(event.site, what, Cause::work, place.block);
  ++profile_.activities[id].count;
  run_scalar(cores_[place.core], id, event.end);
}

void Profiler::on_scalar_code(Place place, CodeKind kind, Site site, Cycles end) {
  if (paths_.crowded()) compact_paths();
  if (progress_.add_work()) progress_.show(profile_.launches.size(), end);
  if (place.block == 0) sample_.scalar_code(kind, site, end);
  Core& core = cores_[place.core];
  const char* what = kind == CodeKind::start ? "the kernel's start" : "scalar code";
  run_scalar(core, profile_.activities.of_scalar(site, what, Cause::work, place.block), end);
  if (kind == CodeKind::start) close_scalar_code(core);
}

void Profiler::on_gm_wait(Place place, const char* what, Site site, Cycles start, Cycles end) {
  if (paths_.crowded()) compact_paths();
  Core& core = cores_[place.core];
  const ActivityId id = profile_.activities.of_scalar(site, what, Cause::other_cores, place.block);
  ++profile_.activities[id].count;
  run_scalar(core, id, start);
  PathEnd& path = core.ends[Pipe::s];
  if (end <= path.time) return;
  close_scalar_code(core);
  charge(core, Pipe::s, Cause::other_cores, path.time, end);
  profile_.activities[id].cycles += core.share(end - path.time);
  if (const EventId event = record(core, span(Event::Kind::step, id, path.time, end, path.event)))
    path.event = event;
  paths_.extend(path, PathKey{id}.packed(), end);
}

void Profiler::on_buffer(Place place, Range ub_bytes, Site site) {
  if (detail_ == nullptr || place.block != 0 || detail_->buffers.size() == kBuffersPerLaunch) return;
  const auto same = [&](const BufferRecord& known) { return known.bytes == ub_bytes; };
  if (std::none_of(detail_->buffers.begin(), detail_->buffers.end(), same)) {
    detail_->buffers.push_back({ub_bytes, site});
  }
}

void Profiler::compact_paths() {
  paths_.compact([&](const PathForest::EndVisitor& visit) {
    for (Core* core : used_) {
      for (auto& [flag, set] : core->cross_sets) visit(set);
      const auto visit_signal = [&](Signal& signal) {
        if (signal.path.node != 0) visit(signal.path);
      };
      std::ranges::for_each(core->sets, visit_signal);
      std::ranges::for_each(core->unlocks, visit_signal);
      for (const Pipe pipe : core->pipes) {
        visit(core->ends[pipe]);
        core->queues[pipe].for_each([&](Queued& queued) { visit(queued.issue); });
      }
    }
  });
}

EventId Profiler::record(const Core& core, Event event) {
  if (!tracing_ || !options_.trace_cores.holds(core.block.place.core) ||
      event.end < options_.trace_cycles.first || event.begin > options_.trace_cycles.last) {
    return 0;
  }
  if (profile_.events.size() >= options_.trace_limit) {
    cut_trace(event.begin);
    return 0;
  }
  event.core = static_cast<std::uint16_t>(core.block.place.core);
  event.block = core.block.place.block;
  profile_.events.push_back(event);
  return static_cast<EventId>(profile_.events.size());
}

void Profiler::open_scalar_code(Core& core, Cycles until) {
  PathEnd& path = core.ends[Pipe::s];
  core.scalar_code =
      record(core, span(Event::Kind::scalar_code, core.last_activity, path.time, until, path.event));
  if (core.scalar_code != 0) path.event = core.scalar_code;
}

void Profiler::close_scalar_code(Core& core) {
  if (core.scalar_code == 0) return;
  profile_.events.set(std::exchange(core.scalar_code, 0) - 1, &Event::end, core.ends[Pipe::s].time);
}

void Profiler::cut_trace(Cycles time) {
  for (Core* core : used_) close_scalar_code(*core);
  tracing_ = false;
  profile_.trace_cut = true;
  profile_.cut_launch = profile_.launches.size();
  profile_.cut_cycle = time;
}

}  // namespace ascsim::traces
