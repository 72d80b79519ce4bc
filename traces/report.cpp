#include "traces/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include "traces/text.h"

namespace ascsim::traces {
namespace {

constexpr const char* kLimits[] = {
    "", "GM bandwidth", "MTE2's peak rate", "MTE3's peak rate", "the vector work", "the peak rate of M"};

template <class Key, class T>
std::vector<T> longest_first(const std::map<Key, T>& by_key) {
  std::vector<T> all;
  for (const auto& entry : by_key) all.push_back(entry.second);
  std::stable_sort(all.begin(), all.end(), [](const T& a, const T& b) { return a.cycles > b.cycles; });
  return all;
}

/// A VF's time on the path is shared among its lines as its time on the pipe is.
std::vector<PathShare> path_by_line(const Report& report, const std::vector<Cycles>& by_key) {
  const ActivityTable& activities = report.profile.activities;
  std::vector<double> with_ops(activities.size());
  for (ActivityId id = 1; id < activities.size(); ++id) {
    with_ops[activities[id].function != 0 ? activities[id].function : id] += activities[id].cycles;
  }
  const auto on_path = [&](PathKey key) {
    return key.packed() < by_key.size() ? double(by_key[key.packed()]) : 0;
  };

  std::map<std::tuple<std::string, int, Pipe>, PathShare> shares;
  std::map<const PathShare*, double> largest_part;
  const auto add = [&](const Activity& activity, bool scalar, double cycles) {
    if (cycles <= 0) return;
    const Location line = report.line_of(activity.site);
    const Pipe pipe = scalar ? activity.scalar_pipe() : activity.pipe;
    PathShare& share =
        shares.try_emplace({line.file, line.line, pipe}, PathShare{line, "", pipe}).first->second;
    share.cycles += cycles;
    if (cycles <= largest_part[&share]) return;
    largest_part[&share] = cycles;
    share.what = scalar ? "scalar code" : report.label(activity);
  };
  for (ActivityId id = 0; id < activities.size(); ++id) {
    const Activity& activity = activities[id];
    const ActivityId owner = activity.function != 0 ? activity.function : id;
    const double part = with_ops[owner] > 0 ? activity.cycles / with_ops[owner] : double(owner == id);
    add(activity, false, on_path({owner}) * part);
    add(activity, true, on_path({id, true}));
  }
  return longest_first(shares);
}

/// Calls `visit(pipe, cause, cycles)` for each way in which the activity lost time.
template <class Visit>
void for_each_stall(const Activity& activity, Visit&& visit) {
  if (activity.cause != Cause::work && activity.cycles > 0)
    visit(activity.pipe, activity.cause, activity.cycles);
  if (activity.contention > 0) visit(activity.pipe, contention_cause(activity.pipe), activity.contention);
  if (activity.full_queue > 0) visit(activity.scalar_pipe(), Cause::full_queue, activity.full_queue);
}

std::vector<LineCost> cost_by_line(const Report& report) {
  std::map<std::pair<std::string, int>, LineCost> lines;
  const auto at = [&](const Location& line) -> LineCost& {
    return lines.try_emplace({line.file, line.line}, LineCost{line}).first->second;
  };
  for (ActivityId id = 0; id < report.profile.activities.size(); ++id) {
    const Activity& activity = report.profile.activities[id];
    LineCost& cost = at(report.line_of(activity.site));
    cost.count += activity.count;
    cost.busy[activity.scalar_pipe()] += activity.scalar;
    if (is_busy(activity.cause)) cost.busy[activity.pipe] += activity.cycles;
    for_each_stall(activity, [&](Pipe, Cause cause, double cycles) { cost.stalls[cause] += cycles; });
  }
  for (const PathShare& share : report.critical_path) at(share.location).critical += share.cycles;

  std::vector<LineCost> all;
  for (const auto& [key, cost] : lines) {
    if (cost.location.line != 0) all.push_back(cost);
  }
  return all;
}

std::vector<Stall> stalls_by_site(const Report& report) {
  std::map<std::tuple<std::string, Pipe, Cause>, Stall> stalls;
  for (ActivityId id = 0; id < report.profile.activities.size(); ++id) {
    const Activity& activity = report.profile.activities[id];
    for_each_stall(activity, [&](Pipe pipe, Cause cause, double cycles) {
      const Stall stall{report.sources.locate(activity.site), report.label(activity), pipe, cause};
      std::string key = stall.what;
      for (const Location& frame : stall.locations) key += '\n' + file_and_line(frame);
      stalls.try_emplace({key, pipe, cause}, stall).first->second.cycles += cycles;
    });
  }
  return longest_first(stalls);
}

std::string bottleneck_sentence(const Report& report, const Kernel& kernel) {
  const Totals& totals = kernel.totals;
  if (totals.cycles == 0) return "none, since the kernel took no time";
  const Pipe pipe = bottleneck_pipe(totals);
  std::string text = fmt::format("{} takes {} of the critical path", name(pipe),
                                 percent(double(totals.critical[pipe]), double(totals.cycles)));
  for (const PathShare& share : path_by_line(report, kernel.critical)) {
    if (share.pipe != pipe || share.location.line == 0) continue;
    text += fmt::format(", most at {} ({})", short_place(share.location), share.what);
    break;
  }
  if (!kernel.longest.finished || totals.bound_cycles < 1) return text;

  text += fmt::format("; {:.1f}x the bound of {} set by {}", double(totals.cycles) / totals.bound_cycles,
                      counted(std::llround(totals.bound_cycles), "cycle"),
                      kLimits[static_cast<int>(kernel.longest.bound)]);
  if (const std::uint32_t room = report.chip.room_for(kernel.longest.mix); kernel.longest.cores < room)
    text += fmt::format(" on {} of {} cores", kernel.longest.cores, room);
  return text;
}

const CoreKind& kind_for(const Profile& profile) {
  for (ActivityId id = 0; id < profile.activities.size(); ++id) {
    if (profile.activities[id].pipe >= Pipe::cube_s) return both_kinds();
  }
  return vector_core();
}

std::string note_on_trace(const OutputOptions& options, const Profile& profile) {
  if (options.trace == TraceLevel::none) return "";
  if (profile.trace_cut) {
    const bool full = profile.events.size() >= options.trace_limit;
    return fmt::format(
        "the trace stops after {}, near cycle {} of launch {}; statistics cover the whole run. "
        "Narrow it with --trace-cores, --trace-launches or --trace-cycles{}",
        full ? counted(profile.events.size(), "event")
             : counted(profile.details.size(), "launch", "launches"),
        grouped(profile.cut_cycle), profile.cut_launch, full ? ", or raise --trace-limit" : "");
  }
  if (profile.trace_thinned) {
    return fmt::format(
        "only core {} has the instructions of all its vector functions; statistics cover the whole run. "
        "Choose another with --trace-cores, or raise --trace-limit",
        options.trace_cores.first);
  }
  std::string narrowed;
  const auto add = [&](const char* what, Interval kept) {
    if (kept.everything()) return;
    narrowed += fmt::format("{}{} {} to {}", narrowed.empty() ? "" : ", ", what, kept.first,
                            kept.last == UINT64_MAX ? "the end" : std::to_string(kept.last));
  };
  add("launches", options.trace_launches);
  add("cores", options.trace_cores);
  add("cycles", options.trace_cycles);
  return narrowed.empty() ? "" : "the trace holds only " + narrowed + "; statistics cover the whole run";
}

}  // namespace

double LineCost::busy_cycles() const {
  return std::accumulate(std::begin(busy.items), std::end(busy.items), 0.0);
}

Report::Report(const OutputOptions& options, const ChipSpec& chip, const Profile& profile,
               const Outcome& outcome, SourceMap& sources, Findings findings,
               std::vector<SyncVerdict> verdicts)
    : options(options),
      chip(chip),
      kind(kind_for(profile)),
      profile(profile),
      outcome(outcome),
      sources(sources),
      findings(std::move(findings)),
      verdicts(std::move(verdicts)),
      trace_note(note_on_trace(options, profile)) {
  for (SyncVerdict& verdict : this->verdicts) verdict.reason = with_lines(verdict.reason, sources);

  std::vector<Cycles> whole_path;
  for (const Kernel& kernel : profile.kernels) {
    whole_path.resize(std::max(whole_path.size(), kernel.critical.size()));
    for (std::size_t key = 0; key < kernel.critical.size(); ++key) whole_path[key] += kernel.critical[key];
    kernel_order.push_back(bottlenecks.size());
    bottlenecks.push_back(bottleneck_sentence(*this, kernel));
  }
  std::stable_sort(kernel_order.begin(), kernel_order.end(), [&](std::size_t a, std::size_t b) {
    return profile.kernels[a].totals.cycles > profile.kernels[b].totals.cycles;
  });
  critical_path = path_by_line(*this, whole_path);
  lines = cost_by_line(*this);
  stalls = stalls_by_site(*this);
}

Location Report::line_of(Site site) const {
  const std::vector<Location>& frames = sources.locate(site);
  return frames.empty() ? Location{} : frames.front();
}

std::string Report::label(const Activity& activity) const {
  if (activity.origin == Origin::automatic) return activity.name + ", automatic";
  if (activity.library_call == nullptr || activity.name == activity.library_call) return activity.name;
  return fmt::format("{} in {}", activity.name, activity.library_call);
}

std::string Report::label(const Event& event) const {
  const Activity& activity = profile.activities[event.activity];
  switch (event.kind) {
    case Event::Kind::scalar_code: return "scalar code";
    case Event::Kind::full_queue: return fmt::format("{} queue full", name(activity.pipe));
    case Event::Kind::unfinished_step: return label(activity) + ", never finished";
    default: return label(activity);
  }
}

std::string Report::diagnosis(const Launch& launch, const std::vector<Slowdown>& slowdowns) const {
  constexpr double kNear = 0.8;
  const auto cycles = double(launch.totals.cycles);
  if (!slowdowns.empty()) {
    const Slowdown& first = slowdowns.front();
    const Location line = line_of(first.sites.front());
    return fmt::format("{}{}{}. That costs about {} ({}).", line.line != 0 ? short_place(line) : "",
                       line.line != 0 ? ": " : "", first.message, counted(first.cycles, "cycle"),
                       percent(double(first.cycles), cycles));
  }
  if (!launch.finished) return "";
  const bool whole_chip = launch.bound == Bound::gm_bandwidth || 2 * launch.cores > chip.cores;
  if (!whole_chip || launch.totals.bound_cycles < kNear * cycles)
    return "No single change that ascsim knows would save much.";
  return fmt::format("It is near the chip's bound: {} alone needs {} of its time.",
                     kLimits[static_cast<int>(launch.bound)], percent(launch.totals.bound_cycles, cycles));
}

const LaunchDetail* Report::detail_of(std::uint64_t launch) const {
  const auto found = std::ranges::lower_bound(profile.details, launch, {}, &LaunchDetail::launch);
  return found != profile.details.end() && found->launch == launch ? &*found : nullptr;
}

std::string Report::verdict() const {
  const bool told = std::ranges::any_of(findings.standing, [](const Finding& finding) {
    return finding.fatal && (finding.kind == Kind::failure || finding.kind == Kind::mismatch);
  });
  return findings.tally() + (outcome.end.failed() && !told ? "; the program " + outcome.end.phrase() : "") +
         (options.timing_only ? "; results are not computed (--timing-only)" : "");
}

Pipe bottleneck_pipe(const Totals& totals) {
  return std::ranges::max(both_kinds().pipes(), {}, [&](Pipe pipe) { return totals.critical[pipe]; });
}

const char* name(Bound bound) {
  constexpr const char* kNames[] = {"none",      "gm_bandwidth", "mte2_rate",
                                    "mte3_rate", "vector_work",  "cube_work"};
  return kNames[static_cast<int>(bound)];
}

const char* warmth_name(double share) { return share < 0.1 ? "cold" : share < 0.9 ? "partly warm" : "warm"; }

std::string describe(const Warmth& warmth) {
  const std::string code = warmth_name(warmth.code);
  const std::string data = warmth_name(warmth.data.value_or(warmth.code));
  return code == data ? code + " caches" : fmt::format("{} code and {} data", code, data);
}

std::vector<std::string> keys_of(const Assumptions& assumptions, const ChipSpec& chip) {
  std::vector<std::string> keys;
  for (std::size_t i = 0; i < chip.assumed.size(); ++i) {
    if (assumptions[i]) keys.push_back(chip.assumed[i].key);
  }
  return keys;
}

}  // namespace ascsim::traces
