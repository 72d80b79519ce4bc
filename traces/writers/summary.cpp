// The terminal summary: findings like a compiler's, then where the time went.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "traces/text.h"
#include "traces/writers/writers.h"

namespace ascsim::traces {
namespace {

constexpr std::size_t kMostFindings = 20;
constexpr std::size_t kMostKernels = 4;
constexpr std::size_t kMostCallers = 4;
constexpr std::size_t kMostSourceBytes = 200;
constexpr int kBarWidth = 20;

// Terminal styles.
constexpr const char* kBold = "1";
constexpr const char* kRed = "1;31";
constexpr const char* kGreen = "1;32";
constexpr const char* kYellow = "1;33";
constexpr const char* kCyan = "1;36";

class Summary {
 public:
  Summary(const Report& report, bool colour) : report_(report), colour_(colour) {}

  std::string text() && {
    const std::vector<PlacedFinding>& findings = report_.findings.standing;
    for (std::size_t i = 0; i < std::min(findings.size(), kMostFindings); ++i) add_finding(findings[i]);
    if (findings.size() > kMostFindings) {
      text_ += fmt::format("... and {} in report.json\n\n",
                           counted(findings.size() - kMostFindings, "more finding"));
    }
    for (const History& history : report_.outcome.histories) text_ += history_text(report_, history) + '\n';
    add_verdicts();
    add_timing();
    add_tally();
    return std::move(text_);
  }

 private:
  std::string styled(const char* style, std::string_view text) const {
    return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", style, printable(text)) : printable(text);
  }

  void add_heading(const Location& at, const char* style, std::string_view label, std::string_view message) {
    text_ += fmt::format("{} {} {}\n", styled(kBold, (at.line != 0 ? file_and_line(at) : "ascsim") + ":"),
                         styled(style, fmt::format("{}:", label)), printable(message));
  }

  void add_source(Site site) {
    const std::vector<Location> frames = report_.sources.locate(site);
    if (frames.empty()) return;
    const std::string line = source_text(frames.front(), report_.sources);
    if (!line.empty()) {
      text_ += fmt::format("{:5} | {}{}\n", frames.front().line, printable(line.substr(0, kMostSourceBytes)),
                           line.size() > kMostSourceBytes ? "..." : "");
    }
    std::string callers;
    for (std::size_t i = 1; i < std::min(frames.size(), kMostCallers + 1); ++i) {
      const bool same_file = frames[i].file == frames[i - 1].file;
      callers += (i == 1 ? "" : ", ") +
                 (same_file ? fmt::format("line {}", frames[i].line) : file_and_line(frames[i]));
    }
    if (!callers.empty()) text_ += fmt::format("      = called from {}\n", printable(callers));
  }

  void add_finding(const PlacedFinding& finding) {
    constexpr const char* kStyles[] = {kRed, kYellow, kCyan};
    const Location at = report_.line_of(finding.site);
    std::string message = fmt::format("{} [{}]", finding.message, name(finding.kind));
    if (finding.count > 1) message += fmt::format(" ({} times)", grouped(finding.count));
    add_heading(at, kStyles[static_cast<int>(finding.severity)], name(finding.severity), message);
    add_source(finding.site);
    Site shown = finding.site;
    for (const Note& note : finding.notes) {
      add_heading(report_.line_of(note.site), kCyan, "note", note.text);
      if (std::exchange(shown, note.site) != note.site) add_source(note.site);
    }
    if (!finding.fix.empty() || !finding.fix_code.empty()) add_heading(at, kGreen, "fix", finding.fix);
    std::istringstream code(finding.fix_code);
    for (std::string line; std::getline(code, line);)
      text_ += fmt::format("      |     {}\n", printable(line));
    text_ += '\n';
  }

  void add_verdicts() {
    if (report_.verdicts.empty()) return;
    std::vector<std::string> places;
    std::size_t place_width = 4;
    std::size_t call_width = 4;
    for (const SyncVerdict& verdict : report_.verdicts) {
      const std::vector<Location>& frames = report_.sources.locate(verdict.site);
      std::string place = frames.empty() ? "?" : short_place(frames.front());
      if (frames.size() > 1) place += fmt::format(" from {}", frames[1].line);
      places.push_back(printable(place));
      place_width = std::max(place_width, place.size());
      call_width = std::max(call_width, verdict.call.size());
    }
    const auto row = [&](auto place, auto call, auto kind, auto cycles, auto reason) {
      return fmt::format("  {:{}}  {:{}}  {:10}  {:>9}  {}", place, place_width, call, call_width, kind,
                         cycles, reason);
    };
    text_ += styled(kBold, row("site", "call", "verdict", "cycles", "why")) + '\n';
    for (std::size_t i = 0; i < places.size(); ++i) {
      const SyncVerdict& verdict = report_.verdicts[i];
      text_ +=
          printable(row(places[i], verdict.call, name(verdict.kind), verdict.cycles, verdict.reason)) + '\n';
    }
    text_ += "  These verdicts hold for the inputs that were run.\n\n";
  }

  void add_pipe(Pipe pipe, const Totals& totals, int width) {
    const auto cycles = double(totals.cycles);
    const int filled =
        cycles > 0 ? int(std::clamp(std::lround(kBarWidth * totals.busy(pipe) / cycles), 0L, long{kBarWidth}))
                   : 0;
    text_ +=
        fmt::format("  {:{}} {}{} {:>4} busy", name(pipe), width, styled(kCyan, std::string(filled, '#')),
                    std::string(kBarWidth - filled, '.'), percent(totals.busy(pipe), cycles));
    // The two longest stalls that are worth a look.
    PerCause<double> stalls = totals.pipes[pipe];
    stalls[Cause::work] = stalls[Cause::not_issued] = stalls[Cause::finished] = 0;
    for (const char* separator : {"; ", ", "}) {
      const auto longest = std::max_element(stalls.items.begin(), stalls.items.end());
      if (*longest <= 0.02 * cycles) break;
      text_ += fmt::format("{}{} {}", separator, percent(*longest, cycles),
                           phrase(Cause(longest - stalls.items.begin())));
      *longest = 0;
    }
    text_ += '\n';
  }

  void add_confidence(const Kernel& kernel) {
    const Totals& totals = kernel.totals;
    text_ += fmt::format("  likely range {:.2f} to {:.2f} us; {} met {}\n", totals.range_us[0],
                         totals.range_us[1], kernel.launches == 1 ? "the launch" : "the longest launch",
                         describe(kernel.longest.warmth));
    if (totals.assumptions.any())
      text_ += fmt::format("  rests on assumed values: {}\n",
                           fmt::join(keys_of(totals.assumptions, report_.chip), ", "));
  }

  void add_diagnosis(const Kernel& kernel) {
    const std::string sentence = report_.diagnosis(kernel.longest, kernel.slowdowns);
    if (!sentence.empty()) text_ += fmt::format("  {}\n", printable(sentence));
    if (kernel.slowdowns.empty()) return;
    text_ += fmt::format("  {} {} [{}]\n", styled(kGreen, "to gain them:"), kernel.slowdowns.front().fix,
                         kernel.slowdowns.front().cause);
  }

  void add_timing() {
    const Profile& profile = report_.profile;
    text_ += fmt::format("{} {} ({}), {}", styled(kBold, "ascsim:"), printable(report_.chip.soc),
                         name(report_.chip.arch),
                         profile.kernels.empty() ? "no kernel was launched"
                                                 : counted(profile.launches.size(), "launch", "launches"));
    if (profile.kernels.size() > 1) text_ += ": " + duration(profile.totals);
    text_ += '\n';
    for (std::size_t i = 0; i < std::min(profile.kernels.size(), kMostKernels); ++i) {
      const std::size_t number = report_.kernel_order[i];
      const Kernel& kernel = profile.kernels[number];
      text_ += fmt::format("{}: {}", styled(kBold, kernel.name), styled(kBold, duration(kernel.totals)));
      text_ += kernel.launches == 1
                   ? fmt::format(", {}\n", counted(kernel.longest.blocks, "block"))
                   : fmt::format(" in {} launches, the longest {}\n", grouped(kernel.launches),
                                 counted(kernel.longest.totals.cycles, "cycle"));
      add_confidence(kernel);
      add_diagnosis(kernel);
      for (const Pipe pipe : kernel.longest.pipes())
        add_pipe(pipe, kernel.totals, kernel.longest.mix.cubes != 0 ? 8 : 4);
      text_ += fmt::format("  bottleneck: {}\n", printable(report_.bottlenecks[number]));
    }
    if (profile.kernels.size() > kMostKernels) {
      text_ += fmt::format("... and {} in report.json\n",
                           counted(profile.kernels.size() - kMostKernels, "more kernel"));
    }
  }

  static std::string duration(const Totals& totals) {
    return fmt::format("{}, {:.2f} us", counted(totals.cycles, "cycle"), totals.task_duration_us);
  }

  void add_tally() {
    const Findings& findings = report_.findings;
    const char* style = findings.count(Severity::error) != 0     ? kRed
                        : findings.count(Severity::warning) != 0 ? kYellow
                                                                 : kGreen;
    text_ += styled(style, report_.verdict());
    if (!report_.profile.finished) text_ += "; the last launch did not finish, so its figures are partial";
    text_ += '\n';
    if (!report_.trace_note.empty())
      text_ += fmt::format("{} {}\n", styled(kCyan, "note:"), report_.trace_note);
  }

  const Report& report_;
  bool colour_;
  std::string text_;
};

}  // namespace

std::string history_summary(const Report& report, const History& history) {
  if (!history.written) return "never written";
  const HistoryStep& last = history.steps.front();
  const std::string block =
      last.place.block != last.place.core ? fmt::format(" ({})", block_name(last.place.block)) : "";
  return fmt::format("written by core {}{} at {}", last.place.core, block,
                     file_and_line(report.line_of(last.site)));
}

std::string history_text(const Report& report, const History& history) {
  std::vector<std::string> places;
  std::size_t width = 0;
  for (const HistoryStep& step : history.steps) {
    places.push_back(step.site != 0 ? short_place(report.line_of(step.site)) : "");
    width = std::max(width, places.back().size());
  }
  std::string text = fmt::format("{}, in launch {}: {}\n", history.element, history.launch,
                                 history_summary(report, history));
  for (std::size_t i = 0; i < places.size(); ++i) {
    const HistoryStep& step = history.steps[i];
    const std::string when =
        step.site != 0 ? fmt::format("core {}, cycle {}", step.place.core, step.cycle) : "";
    text += fmt::format("  {:{}}  {:22}  {:>{}}{}\n", places[i], width, when, step.begins_branch ? "- " : "",
                        2 * step.depth, step.text);
  }
  return printable(text);
}

std::string summary(const Report& report, bool colour) { return Summary(report, colour).text(); }

}  // namespace ascsim::traces
