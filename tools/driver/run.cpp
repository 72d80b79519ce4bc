#include "tools/driver/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "sim/process/verdict_file.h"
#include "sim/session/options.h"
#include "tools/driver/attempt.h"
#include "traces/terminal.h"

namespace ascsim::tools {
namespace {

using How = traces::ProgramEnd::How;

/// Left to the program, this fault would look like its own failure.
void require_writable(const fs::path& folder) { const ScratchFolder probe(folder); }

/// For a program that was killed outright, replaced itself with another, or failed after it had reported.
void report_in_its_place(const RunRequest& request, RunOptions options, const Ending& ending) {
  const traces::ProgramEnd end{ending.signal != 0 ? How::killed : How::exited,
                               ending.signal != 0 ? ending.signal : ending.status};
  const std::string message =
      fmt::format("the program {} before it could report, so what its kernels did is unknown", end.phrase());
  if (request.log.empty()) traces::say(fmt::format("ascsim: error: {} [failure]\n", message));
  options.output.folder = request.folder / options.output.folder;
  report_failure(options.output, chip_of(options, request.arch), {.end = end}, {{message}}, request.in_use);
}

}  // namespace

RunResult run_program(const fs::path& program, const RunRequest& request) {
  const RunOptions options = parse_run_options(request.option_words);
  const fs::path report = request.folder / options.output.folder / "report.json";
  require_writable(report.parent_path());
  end_attempt();

  const VerdictFile verdicts;
  Process process{Words{program} + request.arguments, request.environment, request.folder, request.log};
  process.environment["ASCSIM_OPTIONS"] = join_option_words(request.option_words);
  for (const auto& [name, value] : verdicts.environment(request.our_arguments))
    process.environment[name] = value;
  process.forward_signals = true;
  RunResult result{.ending = execute(process)};

  std::optional<RunVerdict> own;
  for (const RunVerdict& verdict : verdicts.read()) {
    if (verdict.own) own = verdict;
  }
  if (own && (own->status != kClean || result.ending.ok())) {
    result.status = static_cast<Status>(own->status);
    result.cycles = own->cycles;
  } else {
    result.status = kProgramFailed;
    report_in_its_place(request, options, result.ending);
  }
  if (result.status != kBadUsage && fs::exists(report)) result.report = report;

  // A shell stops a loop only for a command that died of Ctrl-C.
  if (result.ending.forwarded == SIGINT) std::raise(SIGINT);
  if (result.ending.forwarded != 0) throw Exit{result.status};
  return result;
}

}  // namespace ascsim::tools
