// The profiler's part in a launch as a whole: what to keep of it, and its totals.
#include <algorithm>

#include "traces/profile/profiler_core.h"
#include "traces/slowdowns/cube_limit.h"
#include "traces/slowdowns/diagnosis.h"

namespace ascsim::traces {

Profiler::Profiler(const OutputOptions& options, const ChipSpec& chip, const std::string& scratch_folder)
    : options_(options), chip_(chip), profile_(scratch_folder), cores_(chip.all_cores()) {}

Profiler::~Profiler() = default;

Profile& Profiler::finish() {
  if (running_) on_launch_end({});
  progress_.clear();
  return profile_;
}

void Profiler::on_launch_begin(const LaunchInfo& launch) {
  const auto [known, is_new] = kernel_numbers_.try_emplace(launch.kernel, profile_.kernels.size());
  if (is_new) profile_.kernels.push_back({.name = launch.kernel});
  launch_ = {.kernel = known->second,
             .blocks = launch.blocks,
             .cores = std::clamp(launch.blocks, 1U, chip_.room_for(launch.mix)),
             .mix = launch.mix};
  running_ = true;
  launch_site_ = launch.site;
  sample_.clear();

  const std::uint64_t number = profile_.launches.size();
  const bool selected = options_.trace_launches.holds(number);
  tracing_ = selected && options_.trace != TraceLevel::none && !profile_.trace_cut;
  detail_ = nullptr;
  if (!selected) return;
  if (profile_.details.size() < kDetailedLaunches && (tracing_ || detailed_blocks_ < kDetailedBlocks)) {
    detail_ = &profile_.details.emplace_back(LaunchDetail{.launch = number,
                                                          .start_us = profile_.totals.task_duration_us,
                                                          .first_event = profile_.events.size()});
  } else if (tracing_) {
    cut_trace(0);
  }
}

void Profiler::on_launch_end(const LaunchResult& result) {
  Totals& totals = launch_.totals;
  // The scalar unit of a stopped launch may have run ahead of the clock.
  totals.cycles = result.cycles;
  for (const Core* core : used_) {
    if (core->in_block) totals.cycles = std::max(totals.cycles, core->latest().time);
  }
  totals.task_duration_us =
      result.finished ? result.task_duration_us : chip_.microseconds(double(totals.cycles)) + chip_.launch_us;
  totals.traffic = result.traffic;
  totals.assumptions = result.assumptions;
  launch_.warmth = result.warmth;
  launch_.finished = result.finished;
  if (launch_.mix.cubes == 0) find_slowdowns();

  PathEnd last;
  for (Core* core : used_) {
    if (core->in_block) stop_block(*core, totals.cycles);
    take_later(last, core->latest(), UINT64_MAX);
    core->ends = {};
    core->cross_sets.clear();
    core->used = false;
    for (std::vector<Cycles>& lanes : core->lane_ends) lanes.clear();
  }
  for (const Pipe pipe : launch_.pipes()) {
    const double explained = totals.pipes[pipe].sum([](Cause) { return true; });
    totals.pipes[pipe][Cause::finished] = std::max(0.0, double(totals.cycles) - explained);
  }
  paths_.extend(last, PathKey{}.packed(), totals.cycles);
  sum_critical_path(last);
  set_bound();
  if (launch_.mix.cubes != 0) {
    slowdowns_ = diagnose_cube(chip_, launch_, profile_.activities, launch_site_);
    diagnosed_ = {};
  }
  set_range();

  if (detail_ != nullptr) {
    detail_->end_event = profile_.events.size();
    detail_->last_critical = last.event;
    detail_->slowdowns = slowdowns_;
  }
  Kernel& kernel = profile_.kernels[launch_.kernel];
  if (kernel.launches++ == 0 || totals.cycles > kernel.longest.totals.cycles) {
    kernel.longest = launch_;
    kernel.slowdowns = slowdowns_;
  }
  kernel.totals += totals;
  profile_.totals += totals;
  profile_.finished = profile_.finished && result.finished;
  progress_.end_launch(profile_.launches.size(), totals.cycles);
  profile_.launches.push_back(launch_);

  used_.clear();
  paths_.clear();
  running_ = false;
}

void Profiler::find_slowdowns() {
  const Totals& totals = launch_.totals;
  const std::tuple course(launch_.kernel, launch_site_, totals.cycles, totals.instructions);
  if (std::exchange(diagnosed_, course) == course) return;
  std::vector<CoreLoad> loads;
  for (const Core* core : used_) loads.push_back({core->block.place.core, core->latest().time});
  std::ranges::sort(loads, {}, &CoreLoad::core);
  slowdowns_.clear();
  if (launch_.warmth.code == 0) sample_.set_translations_apart();
  if (launch_.finished)
    slowdowns_ = diagnose(chip_, sample_, loads, totals.traffic.read_from_gm + totals.traffic.written_to_gm,
                          launch_site_);
}

void Profiler::sum_critical_path(PathEnd last) {
  std::vector<Cycles>& by_key = profile_.kernels[launch_.kernel].critical;
  paths_.walk(last, [&](PathForest::Key packed, Cycles cycles) {
    if (by_key.size() <= packed) by_key.resize(packed + 1);
    by_key[packed] += cycles;
    const PathKey key = PathKey::unpack(packed);
    const Activity& activity = profile_.activities[key.activity];
    const Pipe pipe = key.scalar ? activity.scalar_pipe() : activity.pipe;
    launch_.totals.critical[launch_.mix.vectors == 0 ? of_cube_core(pipe) : pipe] += cycles;
  });
}

void Profiler::set_range() {
  Totals& totals = launch_.totals;
  const RangeSpec& range = chip_.range;
  Cycles transfers = 0;
  for (const Pipe pipe : launch_.pipes())
    transfers += both_kinds().engine_of(pipe) == Engine::transfer ? totals.critical[pipe] : 0;
  const std::array<double, 2>& factors = totals.task_duration_us < range.short_us
                                             ? (launch_.warmth.code < 1 ? range.short_cold : range.short_warm)
                                         : 2 * transfers > totals.cycles ? range.long_transfers
                                                                         : range.long_work;
  totals.range_us = {factors[0] * totals.task_duration_us, factors[1] * totals.task_duration_us};
}

void Profiler::set_bound() {
  Totals& totals = launch_.totals;
  const auto consider = [&](Bound bound, double amount, double per_cycle) {
    if (per_cycle <= 0) return;
    const double cycles = amount / per_cycle;
    // A limit that the launch beat does not apply to it: L2 served the data, say.
    if (cycles <= totals.bound_cycles || cycles > double(totals.cycles)) return;
    totals.bound_cycles = cycles;
    launch_.bound = bound;
  };
  consider(Bound::gm_bandwidth, double(totals.traffic.read_from_gm + totals.traffic.written_to_gm),
           chip_.gm_bytes_per_cycle());
  if (launch_.mix.cubes == 0) {
    consider(Bound::mte2_rate, double(totals.bytes_in), launch_.cores * chip_.mte2.bytes_per_cycle);
    consider(Bound::mte3_rate, double(totals.bytes_out), launch_.cores * chip_.mte3.bytes_per_cycle);
  }
  consider(Bound::cube_work, totals.mmad_cycles, 1);
  consider(Bound::vector_work, totals.pipes[Pipe::v][Cause::work], 1);
}

}  // namespace ascsim::traces
