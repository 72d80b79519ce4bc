// What a run was and how it ended, apart from its figures and findings.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/events/finding.h"
#include "traces/history.h"

namespace ascsim::traces {

struct ProgramEnd {
  enum class How : std::uint8_t { exited, killed, stopped, never_ran };

  How how = How::exited;
  int number = 0;  // its exit status, or the signal
  Site site = 0;   // where it crashed

  bool failed() const { return how == How::killed || (how == How::exited && number != 0); }
  /// "exited with status 1", "was killed by SIGABRT (Aborted)".
  std::string phrase() const;
  bool operator==(const ProgramEnd&) const = default;
};

/// "SIGTERM".
std::string signal_name(int signal);

/// Why a run has its exit status. A later one wins.
enum class ExitCause : std::uint8_t {
  clean,
  warning,
  no_launch,
  failure,
  signal,
  mismatch,
  usage,
  compile_error,
  error
};

/// As report.json spells it: "compile-error".
const char* name(ExitCause cause);
/// That of `ascsim run`.
int exit_status(ExitCause cause);

/// How one source file was compiled.
struct BuiltUnit {
  std::string source;
  std::string compiler;
  std::string compiler_version;
  std::vector<std::string> options;
};

struct Comparison {
  std::string expected;  // the file
  double rtol = 0;
  double atol = 0;
  std::uint64_t differing = 0;
  double largest_difference = 0;
  std::uint64_t worst_element = 0;  // its flat index, if any differs
};

struct OperatorOutput {
  std::string name;
  std::string dtype;
  std::vector<std::int64_t> shape;
  std::string file;
  std::uint64_t elements = 0;
  std::optional<std::uint64_t> unwritten{};  // unknown without the checks
  std::optional<Comparison> comparison{};
};

struct OperatorFacts {
  std::string name;
  std::uint64_t tiling_key = 0;
  std::uint64_t blocks = 0;
  std::uint64_t workspace_bytes = 0;
  std::vector<OperatorOutput> outputs{};  // none unless the kernel finished
};

struct Outcome {
  ProgramEnd end{};
  std::vector<BuiltUnit> build{};
  std::optional<OperatorFacts> op{};
  /// What is wrong with the program or its results, as opposed to what the checks found.
  std::vector<Finding> failures{};
  std::vector<History> histories{};
  /// The program was not started by `ascsim`, so a failure leaves it its own status.
  bool run_directly = false;
  /// It copied something back from the device, so it may be a test of the host calls alone.
  bool read_back = false;

  // RunRecord::finish settles these. A cause that is given stands unless a later one applies.
  ExitCause cause = ExitCause::clean;
  int exit_status = 0;
  std::string message{};
};

}  // namespace ascsim::traces
