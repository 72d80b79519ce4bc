// report.html: the sources in traces/page/ around one JSON value, whose types are in traces/page/run.js.
#include <algorithm>
#include <set>

#include "traces/writers/writers.h"

namespace ascsim::traces {
namespace {

constexpr std::string_view kMarkup =
#include "traces/page/page.html.inc"
    ;
constexpr std::string_view kStyle =
#include "traces/page/page.css.inc"
    ;
constexpr std::string_view kScripts[] = {
#include "traces/page/run.js.inc"
    ,
#include "traces/page/dom.js.inc"
    ,
#include "traces/page/painter.js.inc"
    ,
#include "traces/page/timeline.js.inc"
    ,
#include "traces/page/source.js.inc"
    ,
#include "traces/page/panels.js.inc"
    ,
#include "traces/page/findings.js.inc"
    ,
#include "traces/page/main.js.inc"
};

// What a browser handles with ease. The page says when it leaves something out.
constexpr std::size_t kMostEvents = 500'000;
constexpr std::size_t kMostLaunches = 500;
constexpr std::size_t kMostSourceLines = 50'000;

class PageData {
 public:
  PageData(const Report& report, OutputFile& out)
      : report_(report), kind_(report.kind), profile_(report.profile), json_(out, 0) {}

  void write() {
    write_run_fields(report_, json_.object());
    write_analysis_fields(report_, json_);
    json_.field("tally", report_.verdict()).field("finished", profile_.finished);
    json_.field("ub_bytes", report_.chip.ub.usable_bytes).field("vector_cores", report_.chip.cores);
    if (profile_.trace_thinned) json_.field("whole_core", report_.options.trace_cores.first);
    json_.field("launch_count", profile_.launches.size()).key("causes").array();
    for (std::size_t i = 0; i < kCauseCount; ++i) {
      json_.object().field("name", name(Cause(i))).field("phrase", phrase(Cause(i))).end();
    }
    json_.end().key("core_pipes").array();
    for (const Pipe pipe : kind_.pipes()) {
      json_.object().field("name", name(pipe)).field("contention", name(contention_cause(pipe)));
      json_.field("on_cube", pipe >= Pipe::cube_s)
          .field("loads", kind_.reads(pipe, Space::gm))
          .field("stores", kind_.writes(pipe, Space::gm))
          .end();
    }
    json_.end().key("launches").array();
    std::size_t events = 0;
    for (std::size_t i = 0; i < std::min(profile_.details.size(), kMostLaunches); ++i) {
      write_launch(profile_.details[i]);
      events = std::min(profile_.details[i].end_event, kMostEvents);
    }
    json_.end();
    write_activities();
    write_events(events);
    write_files();
    json_.end();
  }

 private:
  void write_frames(Site site) {
    const std::vector<Location>& frames = report_.sources.locate(site);
    for (const Location& frame : frames) files_.insert(frame.file);
    write_locations(frames, json_);
  }

  void write_launch(const LaunchDetail& detail) {
    write_launch_fields(report_, detail.launch, json_.object().field("number", detail.launch));
    json_.field("first_event", std::min(detail.first_event, kMostEvents))
        .field("end_event", std::min(detail.end_event, kMostEvents));
    if (detail.end_event > kMostEvents) {
      json_.field("cut_cycle", detail.first_event < kMostEvents ? profile_.events[kMostEvents].begin : 0);
    } else if (profile_.trace_cut && profile_.cut_launch <= detail.launch) {
      json_.field("cut_cycle", profile_.cut_launch == detail.launch ? profile_.cut_cycle : 0);
    }

    json_.key("block_rows").array();
    for (const BlockRecord& block : detail.blocks) {
      json_.array()
          .value(block_number(block.place.block))
          .value(block.place.core)
          .value(block.begin)
          .value(block.end);
      for (const Pipe pipe : kind_.pipes())
        json_.value(as_reported(Pipe(index(pipe)), block.place.block) == pipe ? block.busy[pipe] : 0);
      json_.end();
    }
    json_.end().key("buffers").array();
    for (const BufferRecord& buffer : detail.buffers) {
      json_.object().field("begin", buffer.bytes.begin).field("end", buffer.bytes.end);
      write_frames(buffer.site);
      json_.end();
    }
    json_.end().key("critical_events").array();
    for (EventId id = detail.last_critical; id != 0; id = profile_.events[id - 1].after) {
      if (id <= kMostEvents) json_.value(id - 1);
    }
    json_.end().end();
  }

  void write_activities() {
    json_.key("activities").array();
    for (ActivityId id = 0; id < profile_.activities.size(); ++id) {
      const Activity& activity = profile_.activities[id];
      json_.object()
          .field("label", report_.label(activity))
          .field("track", static_cast<int>(track_of(activity, kind_)));
      json_.field("cause", static_cast<int>(activity.cause));
      write_frames(activity.site);
      json_.end();
    }
    json_.end();
  }

  /// Ten numbers each, with differences where those are shorter.
  void write_events(std::size_t count) {
    json_.key("events").array();
    Cycles previous = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const Event event = profile_.events[i];
      json_.value(event.activity)
          .value(static_cast<int>(event.kind))
          .value(event.core)
          .value(block_number(event.block))
          .value(event.lane);
      json_.value(static_cast<std::int64_t>(event.begin - previous)).value(event.end - event.begin);
      json_.value(event.contention).value(event.gm_bytes);
      json_.value(event.partner == 0 || event.partner > count
                      ? 0
                      : std::int64_t{event.partner} - std::int64_t(i + 1));
      previous = event.begin;
    }
    json_.end();
  }

  void write_files() {
    for (const PlacedFinding& finding : report_.findings.standing) {
      for (const Location& location : finding.locations) files_.insert(location.file);
    }
    for (const History& history : report_.outcome.histories) {
      for (const HistoryStep& step : history.steps) files_.insert(report_.line_of(step.site).file);
    }
    files_.erase("");
    json_.key("files").array();
    for (const std::string& file : files_) {
      const std::vector<std::string>& lines = report_.sources.lines(file);
      json_.object().field("name", file).field("line_count", lines.size()).key("lines").array();
      for (std::size_t i = 0; i < std::min(lines.size(), kMostSourceLines); ++i) json_.value(lines[i]);
      json_.end().end();
    }
    json_.end();
  }

  const Report& report_;
  const CoreKind& kind_;
  const Profile& profile_;
  JsonWriter json_;
  std::set<std::string> files_;
};

}  // namespace

void write_page(const Report& report, OutputFile& out) {
  std::string_view rest = kMarkup;
  const auto copy_up_to = [&](std::string_view slot) {
    const std::size_t at = rest.find(slot);
    out << rest.substr(0, at);
    rest.remove_prefix(at + slot.size());
  };
  copy_up_to("/* style */");
  out << kStyle;
  copy_up_to("\"data\"\n");
  PageData(report, out).write();
  copy_up_to("/* scripts */");
  for (const std::string_view script : kScripts) out << script;
  out << rest;
}

}  // namespace ascsim::traces
