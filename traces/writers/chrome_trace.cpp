// trace.json: the Chrome trace format, laid out like the vendor simulator's all-core file.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "traces/writers/writers.h"

namespace ascsim::traces {
namespace {

using isa::SyncKind;

/// The text that all events of one activity and kind share, worded once.
struct Wording {
  std::string head;      // up to the phase
  std::string args;      // without the closing brace
  std::string category;  // of the flow between a set and its wait
  bool paired = false;   // written as "B" and "E", as the vendor writes flags
};

class ChromeTrace {
 public:
  ChromeTrace(const Report& report, OutputFile& out)
      : report_(report),
        out_(out),
        wordings_(report.profile.activities.size() * kKinds),
        tracks_(report.chip.all_cores()) {}

  void write() {
    out_ << R"({"schemaVersion":2,"displayTimeUnit":"ns","profilingType":"op","otherData":{"soc":)"
         << json_string(report_.chip.soc) << R"(,"note":)"
         << json_string(report_.options.timing_only ? "results are not computed. " + report_.trace_note
                                                    : report_.trace_note)
         << R"(},"traceEvents":[)";
    for (const LaunchDetail& detail : report_.profile.details) {
      start_ns_ = static_cast<std::uint64_t>(std::ceil(detail.start_us * 1000));
      for (std::size_t i = detail.first_event; i < detail.end_event; ++i) {
        write_event(report_.profile.events[i], static_cast<EventId>(i + 1), detail.launch);
      }
    }
    out_ << "\n]}\n";
  }

 private:
  static constexpr std::size_t kKinds = static_cast<std::size_t>(Event::Kind::unfinished_step) + 1;

  /// Viewers count in whole nanoseconds. Rounding both ends, not the length, keeps neighbours apart.
  std::uint64_t nanoseconds(Cycles cycles) const {
    return start_ns_ + static_cast<std::uint64_t>(double(cycles) * 1000 / report_.chip.clock_mhz);
  }

  void write_time(std::string_view key, std::uint64_t ns) {
    out_ << key << ns / 1000 << '.' << char('0' + ns / 100 % 10) << char('0' + ns / 10 % 10)
         << char('0' + ns % 10);
  }

  OutputFile& next() { return out_ << (std::exchange(first_, false) ? "\n" : ",\n"); }

  /// `,"pid":...,"tid":...`, after naming the track if it is new.
  const std::string& track(const Event& event, Track track) {
    std::map<int, std::string>& known = tracks_[event.core];
    const int order = static_cast<int>(track) * 1000 + event.lane;
    if (const auto found = known.find(order); found != known.end()) return found->second;

    const std::string process = is_cube_block(event.block)
                                    ? fmt::format("core{}.cubecore0", event.core - report_.chip.cores)
                                    : fmt::format("core{}.veccore{}", event.core / 2, event.core % 2);
    const std::string thread =
        vendor_name(track, report_.kind) + (event.lane == 0 ? "" : fmt::format(".{}", event.lane));
    const std::string ids = fmt::format(R"(,"pid":"{}","tid":"{}")", process, thread);
    const auto describe = [&](const char* what, const std::string& name, int sort_index) {
      next() << fmt::format(R"({{"name":"{}_name","ph":"M"{},"args":{{"name":"{}"}}}})", what, ids, name);
      next() << fmt::format(R"({{"name":"{}_sort_index","ph":"M"{},"args":{{"sort_index":{}}}}})", what, ids,
                            sort_index);
    };
    if (known.empty()) describe("process", process, event.core);
    describe("thread", thread, order);
    return known[order] = ids;
  }

  const Wording& wording(const Event& event, const Activity& activity) {
    Wording& wording = wordings_[event.activity * kKinds + static_cast<std::size_t>(event.kind)];
    if (!wording.head.empty()) return wording;
    const std::string detail = report_.label(event);
    const bool step = event.kind != Event::Kind::scalar_code && event.kind != Event::Kind::full_queue;
    const SyncKind sync = step && activity.definition == nullptr ? activity.sync.kind : SyncKind::none;
    wording.paired = sync == SyncKind::set_flag || sync == SyncKind::wait_flag;
    std::string title = step ? activity.name : detail;
    if (wording.paired) title = sync == SyncKind::set_flag ? "SET_FLAG" : "WAIT_FLAG";
    wording.head = fmt::format(R"({{"name":{},"ph":)", json_string(title));

    const Location line = report_.line_of(activity.site);
    wording.args = fmt::format(R"(,"args":{{"code":{},"detail":{})",
                               json_string(line.line != 0 ? file_and_line(line) : ""), json_string(detail));
    const char* colour = cause_of(event, activity) == Cause::work ? "rail_response" : "thread_state_iowait";
    wording.args.insert(0, fmt::format(R"(,"cname":"{}")", colour));
    wording.category = !wording.paired ? "mutex"
                                       : fmt::format("{}To{}", spec_of(activity.sync.from()).vendor_name,
                                                     spec_of(activity.sync.to()).vendor_name);
    return wording;
  }

  void write_event(const Event& event, EventId id, std::uint64_t launch) {
    const Activity& activity = report_.profile.activities[event.activity];
    const std::string& ids = track(event, track_of(event, activity, report_.kind));
    const Wording& words = wording(event, activity);
    const std::uint64_t begin = nanoseconds(event.begin);
    const std::uint64_t end = nanoseconds(event.end);

    next() << words.head << (words.paired ? "\"B\"" : "\"X\"");
    write_time(",\"ts\":", begin);
    if (!words.paired) write_time(",\"dur\":", end - begin);
    out_ << ids << words.args;
    if (!words.paired) {
      out_ << ",\"launch\":" << launch << ",\"block\":" << block_number(event.block)
           << ",\"start_cycle\":" << event.start << ",\"end_cycle\":" << event.end;
      if (event.gm_bytes != 0) out_ << ",\"bytes\":" << event.gm_bytes;
    }
    out_ << "}}";

    if (event.partner != 0) {
      const bool is_set = event.partner > id;
      next() << R"({"name":"flow","cat":")" << words.category
             << (is_set ? R"(","ph":"s")" : R"(","ph":"f","bp":"e")")
             << ",\"id\":" << std::min(id, event.partner);
      write_time(",\"ts\":", is_set ? begin : end);
      out_ << ids << '}';
    }
    if (words.paired) {
      next() << words.head << "\"E\"";
      write_time(",\"ts\":", end);
      out_ << ids << '}';
    }
  }

  const Report& report_;
  OutputFile& out_;
  std::vector<Wording> wordings_;
  std::vector<std::map<int, std::string>> tracks_;
  std::uint64_t start_ns_ = 0;
  bool first_ = true;
};

}  // namespace

void write_chrome_trace(const Report& report, OutputFile& out) { ChromeTrace(report, out).write(); }

}  // namespace ascsim::traces
