// The run that this command is trying to make. If it fails before its program can report, the command does.
#pragma once

#include "models/machine/chip_spec.h"
#include "tools/driver/run.h"
#include "traces/outcome.h"
#include "traces/output_options.h"

namespace ascsim::tools {

/// What went wrong, at a line of the user's if there is one.
struct Failure {
  std::string message;
  std::string file{};
  int line = 0;
};

/// Replaces the files in the output folder with the report of a run that has no figures.
void report_failure(const traces::OutputOptions& options, const ChipSpec& chip, traces::Outcome outcome,
                    const std::vector<Failure>& failures, const std::vector<fs::path>& in_use = {});

/// From here to `end_attempt`, `report_failed_attempt` has a run to report on.
void begin_attempt(const traces::OutputOptions& options, const ChipSpec& chip,
                   std::vector<fs::path> in_use = {});
void end_attempt();

class CompileError;
/// These never throw, and print only what the error itself does not say.
void report_failed_attempt(const CompileError& error);
void report_failed_attempt(const Exit& exit);

}  // namespace ascsim::tools
