#include "tools/driver/attempt.h"

#include <fmt/core.h>

#include "tools/driver/build.h"
#include "tools/driver/diagnostics.h"
#include "traces/files/run_files.h"
#include "traces/findings/written_sites.h"
#include "traces/run_record.h"
#include "traces/terminal.h"

namespace ascsim::tools {
namespace {

using traces::ExitCause;
using How = traces::ProgramEnd::How;

struct Attempt {
  traces::OutputOptions options;
  ChipSpec chip;
  std::vector<fs::path> in_use;
};

std::optional<Attempt> attempt;

void report_attempt(const traces::Outcome& outcome, const std::vector<Failure>& failures) {
  if (attempt) report_failure(attempt->options, attempt->chip, outcome, failures, attempt->in_use);
}

}  // namespace

void report_failure(const traces::OutputOptions& options, const ChipSpec& chip, traces::Outcome outcome,
                    const std::vector<Failure>& failures, const std::vector<fs::path>& in_use) try {
  traces::WrittenSites no_code;
  traces::RunRecord record(
      {.folder = options.folder, .trace = traces::TraceLevel::none, .sarif = options.sarif}, chip, no_code);
  for (const auto& [message, file, line] : failures) {
    outcome.failures.push_back(
        {.kind = Kind::failure, .site = line != 0 ? record.site_at(file, line) : 0, .message = message});
  }
  record.outcome() = std::move(outcome);
  record.files().keep(in_use);
  record.finish({}, traces::RunRecord::To::files);
} catch (const std::exception& error) {
  traces::say(fmt::format("ascsim: {}\n", error.what()));
}

void begin_attempt(const traces::OutputOptions& options, const ChipSpec& chip, std::vector<fs::path> in_use) {
  attempt = {options, chip, std::move(in_use)};
}

void end_attempt() { attempt.reset(); }

void report_failed_attempt(const CompileError& error) {
  std::vector<Failure> failures;
  for (const CompilerError& each : errors_in(error.what()))
    failures.push_back({"this does not compile: " + each.message(), each.file, static_cast<int>(each.line)});
  if (failures.empty()) {
    const std::string text = error.what();
    failures.push_back({"the program does not build: " + text.substr(0, text.find_last_not_of('\n') + 1)});
  }
  report_attempt({.end = {How::never_ran}, .build = error.units, .cause = ExitCause::compile_error},
                 failures);
}

void report_failed_attempt(const Exit& exit) {
  if (exit.status == kProgramFailed) report_attempt({.end = {How::never_ran}}, {{exit.message}});
}

}  // namespace ascsim::tools
