// report.json. Outside scripts rely on it: add fields, never change one.
#include "traces/writers/writers.h"

namespace ascsim::traces {
namespace {

constexpr int kFormat = 1;
/// Sums of fractions leave crumbs.
constexpr double kNegligible = 5e-5;

void write_line_fields(const Location& location, JsonWriter& json) {
  if (location.line != 0) json.field("file", location.file).field("line", location.line);
}

void write_stalls(const PerCause<double>& cycles, JsonWriter& json) {
  json.key("stalls").object();
  for (std::size_t i = 1; i < kCauseCount; ++i) {
    if (cycles.items[i] > kNegligible) json.field(name(Cause(i)), cycles.items[i]);
  }
  json.end();
}

void write_totals(const Totals& totals, const Report& report, JsonWriter& json) {
  const ChipSpec& chip = report.chip;
  json.field("cycles", totals.cycles).field("task_duration_us", totals.task_duration_us);
  json.key("task_duration_range_us").array().value(totals.range_us[0]).value(totals.range_us[1]).end();
  json.key("assumed").array();
  for (const std::string& key : keys_of(totals.assumptions, chip)) json.value(key);
  json.end().field("instructions", totals.instructions).field("vf_instructions", totals.vf_instructions);
  json.field("gm_read_bytes", totals.bytes_in).field("gm_write_bytes", totals.bytes_out);
  json.key("l2").object().field("hit_bytes", totals.traffic.read_from_l2);
  json.field("miss_bytes", totals.traffic.read_from_gm)
      .field("written_back_bytes", totals.traffic.written_to_gm)
      .end();
  json.key("pipes").object();
  for (const Pipe pipe : report.kind.pipes()) {
    json.key(name(pipe)).object();
    json.field("busy_cycles", totals.busy(pipe)).field("work_cycles", totals.pipes[pipe][Cause::work]);
    write_stalls(totals.pipes[pipe], json);
    json.field("critical_cycles", totals.critical[pipe]).end();
  }
  json.end().field("bound_cycles", totals.bound_cycles);
}

void write_race(const Report& report, const Race& race, JsonWriter& json) {
  json.key("race").object().field("space", name(race.space));
  json.field("begin", race.common.begin).field("end", race.common.end).key("accesses").array();
  for (const RaceEnd& access : {race.first, race.second}) {
    json.object();
    write_line_fields(report.line_of(access.site), json);
    json.field("block", block_number(access.block))
        .field("pipe", name(as_reported(access.pipe, access.block)));
    if (is_cube_block(access.block)) json.field("on_cube", true);
    json.field("mode", access.mode == Mode::read ? "read" : "write");
    json.field("begin", access.bytes.begin).field("end", access.bytes.end);
    if (access.end != 0) json.field("start_cycle", access.start).field("end_cycle", access.end);
    json.end();
  }
  json.end().end();
}

void write_findings(const Report& report, const std::vector<PlacedFinding>& findings, JsonWriter& json) {
  json.array();
  for (const PlacedFinding& finding : findings) {
    json.object().field("kind", name(finding.kind)).field("severity", name(finding.severity));
    json.field("message", finding.message).field("count", finding.count);
    const bool both = !finding.fix.empty() && !finding.fix_code.empty();
    json.field("fix", finding.fix + (both ? "\n" : "") + finding.fix_code);
    if (finding.cycles_saved) json.field("cycles_saved", *finding.cycles_saved);
    write_locations(finding.locations, json);
    if (!finding.locations.empty())
      json.field("text", source_text(finding.locations.front(), report.sources));
    json.key("notes").array();
    for (const Note& note : finding.notes) {
      json.object().field("text", note.text);
      write_line_fields(report.line_of(note.site), json);
      json.end();
    }
    json.end().field("launch", finding.launch);
    if (finding.race) write_race(report, *finding.race, json);
    json.end();
  }
  json.end();
}

void write_kernels(const Report& report, JsonWriter& json) {
  json.key("kernels").array();
  for (const std::size_t number : report.kernel_order) {
    const Kernel& kernel = report.profile.kernels[number];
    json.object().field("kernel", kernel.name).field("launches", kernel.launches);
    write_totals(kernel.totals, report, json);
    json.field("bottleneck", report.bottlenecks[number]).end();
  }
  json.end();
}

void write_histories(const Report& report, JsonWriter& json) {
  json.key("histories").array();
  for (const History& history : report.outcome.histories) {
    json.object()
        .field("element", history.element)
        .field("launch", history.launch)
        .field("written", history.written);
    json.field("summary", history_summary(report, history))
        .field("text", history_text(report, history))
        .key("steps")
        .array();
    for (const HistoryStep& step : history.steps) {
      json.object()
          .field("depth", step.depth)
          .field("begins_branch", step.begins_branch)
          .field("text", step.text);
      if (step.site != 0)
        json.field("core", step.place.core)
            .field("block", block_number(step.place.block))
            .field("cycle", step.cycle);
      write_locations(report.sources.locate(step.site), json);
      json.end();
    }
    json.end().end();
  }
  json.end();
}

void write_lines(const Report& report, JsonWriter& json) {
  json.key("lines").array();
  for (const LineCost& cost : report.lines) {
    json.object();
    write_line_fields(cost.location, json);
    json.field("text", source_text(cost.location, report.sources)).field("count", cost.count);
    json.field("busy_cycles", cost.busy_cycles()).field("blocked_cycles", cost.stalls.sum(is_blocked));
    json.field("critical_cycles", cost.critical).key("pipes").object();
    for (const Pipe pipe : report.kind.pipes()) {
      if (cost.busy[pipe] > kNegligible) json.field(name(pipe), cost.busy[pipe]);
    }
    json.end();
    write_stalls(cost.stalls, json);
    json.end();
  }
  json.end();
}

}  // namespace

void write_locations(const std::vector<Location>& locations, JsonWriter& json) {
  json.key("locations").array();
  for (const Location& location : locations) {
    json.object().field("file", location.file).field("line", location.line).end();
  }
  json.end();
}

void write_run_fields(const Report& report, JsonWriter& json) {
  json.field("format", kFormat).field("arch", name(report.chip.arch)).field("soc", report.chip.soc);
  json.field("clock_mhz", report.chip.clock_mhz).field("cores", report.chip.cores);
  if (report.options.timing_only) json.field("results_computed", false);
  write_outcome_fields(report.outcome, json);
}

void write_launch_fields(const Report& report, std::uint64_t number, JsonWriter& json) {
  const Launch launch = report.profile.launches[number];
  json.field("kernel", report.profile.kernels[launch.kernel].name).field("blocks", launch.blocks);
  json.field("cores", launch.cores).field("finished", launch.finished);
  if (launch.mix.cubes != 0)
    json.key("mix").array().value(int{launch.mix.cubes}).value(int{launch.mix.vectors}).end();
  json.key("caches").object().field("code", warmth_name(launch.warmth.code));
  if (launch.warmth.data) json.field("data", warmth_name(*launch.warmth.data));
  json.end();
  write_totals(launch.totals, report, json);
  json.field("bound", name(launch.bound)).field("bottleneck", name(bottleneck_pipe(launch.totals)));
  const LaunchDetail* const detail = report.detail_of(number);
  if (detail != nullptr) json.field("diagnosis", report.diagnosis(launch, detail->slowdowns));
  json.key("slowdowns").array();
  for (const Slowdown& slowdown : detail != nullptr ? detail->slowdowns : std::vector<Slowdown>{}) {
    json.object().field("cause", slowdown.cause).field("cycles", slowdown.cycles);
    json.field("message", slowdown.message).field("fix", slowdown.fix);
    std::vector<Location> lines;
    for (const Site site : slowdown.sites) {
      if (const Location line = report.line_of(site); line.line != 0) lines.push_back(line);
    }
    write_locations(lines, json);
    json.end();
  }
  json.end();
}

void write_analysis_fields(const Report& report, JsonWriter& json) {
  write_findings(report, report.findings.standing, json.key("findings"));
  write_findings(report, report.findings.ignored, json.key("ignored_findings"));
  write_findings(report, report.findings.known, json.key("known_findings"));
  write_kernels(report, json);
  write_histories(report, json);

  json.key("critical_path").array();
  for (const PathShare& share : report.critical_path) {
    json.object();
    write_line_fields(share.location, json);
    json.field("pipe", name(share.pipe)).field("what", share.what).field("cycles", share.cycles).end();
  }
  json.end().key("stalls").array();
  for (const Stall& stall : report.stalls) {
    json.object().field("pipe", name(stall.pipe)).field("cause", name(stall.cause)).field("what", stall.what);
    write_locations(stall.locations, json.field("cycles", stall.cycles));
    json.end();
  }
  json.end();
  write_lines(report, json);

  json.key("sync_sites").array();
  for (const SyncVerdict& verdict : report.verdicts) {
    json.object().field("call", verdict.call).field("verdict", name(verdict.kind));
    json.field("cycles", verdict.cycles).field("reason", verdict.reason);
    write_locations(report.sources.locate(verdict.site), json);
    json.end();
  }
  json.end().key("trace").object().field("events", report.profile.events.size());
  json.field("truncated", report.profile.trace_cut || report.profile.trace_thinned);
  json.field("note", report.trace_note).end();
}

void write_report_json(const Report& report, OutputFile& out) {
  JsonWriter json(out, 2);
  write_run_fields(report, json.object());
  json.key("launches").array();
  for (std::size_t i = 0; i < report.profile.launches.size(); ++i) {
    write_launch_fields(report, i, json.object());
    json.end();
  }
  write_analysis_fields(report, json.end());
  json.end();
}

}  // namespace ascsim::traces
