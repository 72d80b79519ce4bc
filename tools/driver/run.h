// Running a built program, and judging how it ended.
#pragma once

#include "models/machine/machine.h"
#include "tools/support/files.h"
#include "tools/support/process.h"

namespace ascsim::tools {

/// The exit statuses of `ascsim`.
enum Status : int { kClean = 0, kProgramFailed = 1, kBadUsage = 2, kFoundError = 3 };

/// Thrown when another program has already said what went wrong.
struct Exit {
  Status status;
  std::string message{};  // for the report
};

struct RunRequest {
  Words arguments;
  Words option_words;                              // run options, as `--name=value`; a later one wins
  std::map<std::string, std::string> environment;  // added to ours
  fs::path folder;                                 // empty: the current one
  fs::path log;                                    // takes all that the program prints; empty: our outputs do
  Arch arch = Arch::dav_3510;
  std::vector<fs::path> in_use;  // files that it reads, which an earlier run may have saved
  bool our_arguments = false;    // its status 2 is bad usage of the command
};

struct RunResult {
  Status status = kClean;
  Ending ending;             // the program's own
  fs::path report;           // report.json; empty if this run wrote none
  std::uint64_t cycles = 0;  // of its launches; unlike `report`, no other run can replace this
};

/// Throws Exit if we were asked to end meanwhile.
RunResult run_program(const fs::path& program, const RunRequest& request);

}  // namespace ascsim::tools
