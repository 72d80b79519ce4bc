// trace.vcd: the state of pipes, queues and flags as waveforms.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "traces/writers/writers.h"

namespace ascsim::traces {
namespace {

/// Every signal is a sum of pulses, so a change is what to add to it.
struct Change {
  std::uint64_t picoseconds = 0;
  std::uint32_t signal = 0;
  std::int32_t by = 0;
};

struct Signal {
  std::uint32_t number = 0;
  int bits = 1;
};

/// By core, then by name.
using Signals = std::map<std::uint32_t, std::map<std::string, Signal>>;

std::vector<Change> collect_changes(const Report& report, Signals& signals, std::uint32_t& signal_count) {
  std::vector<Change> changes;
  for (const LaunchDetail& detail : report.profile.details) {
    const auto picoseconds = [&](Cycles cycles) {
      return static_cast<std::uint64_t>(std::ceil(detail.start_us * 1e6) +
                                        std::round(report.chip.microseconds(double(cycles)) * 1e6));
    };
    for (std::size_t i = detail.first_event; i < detail.end_event; ++i) {
      const Event event = report.profile.events[i];
      if (event.kind == Event::Kind::register_op) continue;
      const auto change = [&](const std::string& name, int bits, Cycles time, int by) {
        const auto [known, is_new] = signals[event.core].try_emplace(name, Signal{signal_count, bits});
        signal_count += is_new ? 1 : 0;
        changes.push_back({picoseconds(time), known->second.number, by});
      };
      const auto pulse = [&](const std::string& name, int bits, Cycles begin, Cycles end, int height = 1) {
        change(name, bits, begin, height);
        change(name, bits, end, -height);
      };

      const Activity& activity = report.profile.activities[event.activity];
      const std::string pipe = name(pipe_of(event, activity));
      pulse(pipe + (is_busy(cause_of(event, activity)) ? "_busy" : "_blocked"), 1, event.begin, event.end);
      pulse(pipe + "_line", 32, event.begin, event.end, report.line_of(activity.site).line);
      if (index(pipe_of(event, activity)) != index(Pipe::s))
        pulse(pipe + "_queue", 16, event.issued, event.end);

      if (event.kind != Event::Kind::step || activity.definition != nullptr) continue;
      const isa::Sync& sync = activity.sync;
      const auto flag = [&] {
        return fmt::format("flag_{}_{}_{}", name(sync.from()), name(sync.to()), sync.id);
      };
      if (sync.kind == isa::SyncKind::set_flag) change(flag(), 1, event.end, 1);
      // A wait whose set lies outside the trace has nothing to lower.
      if (sync.kind == isa::SyncKind::wait_flag && event.partner != 0) change(flag(), 1, event.end, -1);
    }
  }
  std::stable_sort(changes.begin(), changes.end(),
                   [](const Change& a, const Change& b) { return a.picoseconds < b.picoseconds; });
  return changes;
}

}  // namespace

void write_vcd(const Report& report, OutputFile& out) {
  Signals signals;
  std::uint32_t signal_count = 0;
  const std::vector<Change> changes = collect_changes(report, signals, signal_count);

  out << "$version ascsim $end\n";
  if (!report.trace_note.empty()) out << "$comment " << report.trace_note << " $end\n";
  out << "$timescale 1 ps $end\n$scope module chip $end\n";
  std::vector<int> bits(signal_count);
  for (const auto& [core, of_core] : signals) {
    out << "$scope module core" << core << " $end\n";
    for (const auto& [name, signal] : of_core) {
      bits[signal.number] = signal.bits;
      out << fmt::format("$var {} {} s{} {} $end\n", signal.bits == 1 ? "wire" : "integer", signal.bits,
                         signal.number, name);
    }
    out << "$upscope $end\n";
  }
  out << "$upscope $end\n$enddefinitions $end\n#0\n$dumpvars\n";

  std::vector<std::int64_t> sums(signal_count);
  std::vector<std::int64_t> shown(signal_count);
  const auto show = [&](std::uint32_t signal) {
    shown[signal] = sums[signal];
    out << (bits[signal] == 1 ? fmt::format("{:d}s{}\n", sums[signal] > 0, signal)
                              : fmt::format("b{:b} s{}\n", sums[signal], signal));
  };
  for (std::uint32_t signal = 0; signal < signal_count; ++signal) show(signal);
  out << "$end\n";

  std::uint64_t now = 0;
  for (auto first = changes.begin(), last = first; first != changes.end(); first = last) {
    for (; last != changes.end() && last->picoseconds == first->picoseconds; ++last)
      sums[last->signal] += last->by;
    for (; first != last; ++first) {
      if (sums[first->signal] == shown[first->signal]) continue;
      if (now != first->picoseconds) out << '#' << first->picoseconds << '\n';
      now = first->picoseconds;
      show(first->signal);
    }
  }
}

}  // namespace ascsim::traces
