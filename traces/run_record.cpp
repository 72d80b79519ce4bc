#include "traces/run_record.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "traces/files/run_files.h"
#include "traces/findings/known_findings.h"
#include "traces/profile/profiler.h"
#include "traces/run_part.h"
#include "traces/terminal.h"
#include "traces/text.h"
#include "traces/writers/writers.h"

namespace ascsim::traces {
namespace {

using How = ProgramEnd::How;

constexpr std::size_t kTimelineWidth = 72;

ExitCause cause_of(const Outcome& outcome, const Findings& checks, bool launched) {
  ExitCause cause = outcome.cause;
  const auto consider = [&](bool applies, ExitCause other) {
    cause = applies ? std::max(cause, other) : cause;
  };
  consider(checks.count(Severity::warning) != 0, ExitCause::warning);
  consider(!launched, ExitCause::no_launch);
  consider(outcome.end.failed(), outcome.end.how == How::killed ? ExitCause::signal : ExitCause::failure);
  for (const Finding& failure : outcome.failures)
    consider(true, failure.kind == Kind::mismatch ? ExitCause::mismatch : ExitCause::failure);
  consider(checks.count(Severity::error) != 0, ExitCause::error);
  return cause;
}

bool may_spoil_results(const Finding& finding) {
  return finding.severity == Severity::error || finding.kind == Kind::uninitialized;
}

/// The program's own failure needs no finding if another explains it.
bool is_explained(const Outcome& outcome, const Findings& checks) {
  if (outcome.end.how == How::killed) return std::ranges::any_of(checks.standing, &Finding::fatal);
  return !outcome.failures.empty() || std::ranges::any_of(checks.standing, may_spoil_results);
}

/// What the entries of a baseline say about the run that they come from.
KnownFinding origin_of(const Outcome& outcome, Arch arch) {
  KnownFinding run{.arch = name(arch)};
  if (outcome.op) {
    run.op = outcome.op->name;
  } else if (!outcome.build.empty()) {
    run.program = valid_utf8(fs::path(outcome.build.front().source).filename().string());
  }
  return run;
}

/// Applies comments, the baseline and --strict.
struct Judge {
  bool strict = false;
  Baseline baseline;
  bool knows_all = false;  // the findings are about to become the baseline
  KnownFinding run{};

  Findings operator()(const std::vector<Finding>& log, SourceMap& sources) const {
    Findings findings = place_findings(log, sources);
    if (knows_all) set_known_aside(findings, baseline_of(findings, run, sources), run, sources);
    if (!baseline.empty()) set_known_aside(findings, baseline, run, sources);
    if (strict) findings.make_warnings_errors();
    return findings;
  }
};

/// Completes `outcome`, and returns all findings: those of the checks, and the failures after their causes.
Findings settle(Outcome& outcome, std::vector<Finding> log, bool launched, const Judge& judge,
                SourceMap& sources) {
  const ProgramEnd& end = outcome.end;
  if (!launched && end == ProgramEnd{} && place_findings(log, sources).count(Severity::error) == 0) {
    log.push_back({.kind = Kind::failure,
                   .severity = outcome.read_back && !judge.strict ? Severity::advice : Severity::warning,
                   .message = "the program launched no kernel, so none was checked"});
  }
  Findings findings = judge(log, sources);
  outcome.cause = cause_of(outcome, findings, launched);
  outcome.exit_status = exit_status(outcome.cause);
  if (outcome.run_directly && outcome.cause != ExitCause::error && end.failed())
    outcome.exit_status = end.number + (end.how == How::killed ? 128 : 0);

  std::vector<Finding> failures = outcome.failures;
  if (end.failed() && !is_explained(outcome, findings))
    failures.push_back({.kind = Kind::failure, .site = end.site, .message = "the program " + end.phrase()});
  for (Finding& failure : failures) failure.fatal = true;  // no comment silences these
  const std::vector<PlacedFinding> placed = place_findings(failures, sources).standing;
  const auto last_cause =
      std::find_if(findings.standing.rbegin(), findings.standing.rend(), may_spoil_results);
  findings.standing.insert(last_cause.base(), placed.begin(), placed.end());
  outcome.message = outcome.cause == ExitCause::clean || findings.standing.empty()
                        ? findings.tally()
                        : findings.standing.front().message;
  return findings;
}

}  // namespace

struct RunRecord::Parts {
  OutputOptions options;
  ChipSpec chip;
  WrittenSites sources;
  RunFiles files{options};
  Judge judge{options.strict, open_baseline(options), !options.write_baseline.empty()};
  /// The program may change its working folder.
  fs::path new_baseline = judge.knows_all ? fs::absolute(options.write_baseline) : fs::path();
  std::unique_ptr<Profiler> profiler{};
  std::vector<SyncVerdict> verdicts{};
  std::vector<Finding> of_children{};
  Outcome outcome{};

  /// Returns a line for the summary.
  std::string write_baseline(const std::vector<Finding>& log) {
    const std::string file = printable(options.write_baseline);
    if (outcome.end.how == How::killed) {
      judge.knows_all = false;
      return fmt::format("{} is left as it was, since the run was cut short\n", file);
    }
    const Baseline entries = baseline_of(place_findings(log, sources), judge.run, sources);
    update_baseline(new_baseline, judge.run, entries);
    return fmt::format("baseline {}: {} for this run\n", file, counted(entries.size(), "entry", "entries"));
  }
};

RunRecord::RunRecord(const OutputOptions& options, const ChipSpec& chip, SourceMap& sources)
    : parts_(new Parts{options, chip, WrittenSites(&sources)}) {
  make_way_for_reports(options);
  restart();
}

RunRecord::~RunRecord() = default;
RunRecord& RunRecord::operator=(RunRecord&& other) noexcept = default;

Observer& RunRecord::observer() { return *parts_->profiler; }
Outcome& RunRecord::outcome() { return parts_->outcome; }
RunFiles& RunRecord::files() { return parts_->files; }
Site RunRecord::site_at(const std::string& file, int line) { return parts_->sources.add(file, line); }

void RunRecord::add_verdict(SyncVerdict verdict) { parts_->verdicts.push_back(std::move(verdict)); }

void RunRecord::restart() {
  parts_->profiler = std::make_unique<Profiler>(parts_->options, parts_->chip, parts_->files.folder());
}

std::string RunRecord::pack(const std::vector<Finding>& findings) {
  return pack_part(parts_->profiler->finish(), findings, parts_->sources);
}

void RunRecord::add_part(std::string_view packed) {
  traces::add_part(packed, parts_->options.trace_limit, parts_->profiler->finish(), parts_->of_children,
                   parts_->sources);
}

bool RunRecord::has_error(const std::vector<Finding>& findings) {
  parts_->judge.run = origin_of(parts_->outcome, parts_->chip.arch);
  return parts_->judge(findings, parts_->sources).count(Severity::error) != 0;
}

int RunRecord::finish(const FindingLog& findings, To to) {
  const OutputOptions& options = parts_->options;
  const Profile& profile = parts_->profiler->finish();
  std::vector<Finding> log = findings.all();
  log.insert(log.end(), parts_->of_children.begin(), parts_->of_children.end());

  Outcome& outcome = parts_->outcome;
  parts_->judge.run = origin_of(outcome, parts_->chip.arch);
  std::optional<Report> made;
  const auto report = [&]() -> const Report& {
    if (made) return *made;
    Findings all = settle(outcome, log, profile.launches.size() != 0, parts_->judge, parts_->sources);
    return made.emplace(options, parts_->chip, profile, outcome, parts_->sources, std::move(all),
                        parts_->verdicts);
  };
  std::string unwritten;
  const auto failed = [&](const std::string& why) {
    log.push_back({.kind = Kind::limit, .message = why, .fatal = true});
    unwritten += fmt::format("ascsim: {}\n", printable(why));
    made.reset();
  };
  std::string on_baseline;
  try {
    if (parts_->judge.knows_all && to != To::terminal) on_baseline = parts_->write_baseline(log);
  } catch (const std::exception& problem) {
    parts_->judge.knows_all = false;
    failed(problem.what());
  }
  std::string written;
  if (to != To::terminal) {
    for (const std::string& name : parts_->files.write(report, failed))
      written += (written.empty() ? "" : ", ") + name;
  }
  if (to == To::files) {
    say(unwritten);
    return exit_status(report().outcome.cause);
  }

  const char* no_colour = std::getenv("NO_COLOR");
  std::string text = summary(report(), stderr_is_terminal() && (no_colour == nullptr || *no_colour == '\0'));
  if (options.timeline && unwritten.empty()) text += text_timeline(report(), kTimelineWidth);
  if (!written.empty()) text += fmt::format("files in {}: {}\n", printable(options.folder), written);
  text += on_baseline;
  flush_program_output();
  say(text);
  return exit_status(outcome.cause);
}

}  // namespace ascsim::traces
