// Running a built program, and judging how it ended.
#pragma once

#include "tools/support/files.h"
#include "tools/support/process.h"

namespace ascsim::tools {

/// The exit statuses of `ascsim`.
enum Status : int { kClean = 0, kProgramFailed = 1, kBadUsage = 2, kFoundError = 3 };

/// Thrown when another program has already said what went wrong.
struct Exit {
  Status status;
};

struct RunRequest {
  Words arguments;
  Words option_words;                              // run options, as `--name=value`; a later one wins
  std::map<std::string, std::string> environment;  // added to ours
  fs::path folder;                                 // empty: the current one
  fs::path log;                                    // takes all that the program prints; empty: our outputs do
};

struct RunResult {
  Status status = kClean;
  Ending ending;    // the program's own
  fs::path report;  // report.json; empty if this run wrote none
};

RunResult run_program(const fs::path& program, const RunRequest& request);

}  // namespace ascsim::tools
