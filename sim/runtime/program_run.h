// The run of the user's program: from its first static initialiser to its reports.
#pragma once

#include <sys/types.h>

#include <functional>
#include <mutex>

#include "sim/advise/advisor.h"
#include "sim/runtime/device.h"
#include "sim/runtime/dwarf_source_map.h"
#include "sim/runtime/options.h"
#include "traces/run_record.h"

namespace ascsim {

/// Throws ChipError if the options name a chip of another architecture.
ChipSpec choose_chip(const RunOptions& options, Arch arch);

class ProgramRun {
 public:
  static constexpr int kUsageStatus = 2;
  static constexpr int kErrorStatus = 3;

  /// Makes the run if there is none. Bad options end the process.
  static ProgramRun& start(Arch arch);
  static ProgramRun* current() { return current_; }

  const RunOptions& options() const { return options_; }
  Device& device() { return device_; }
  /// The simulated time that the launches so far have taken.
  double elapsed_us() const { return elapsed_us_; }

  /// Does not return if the launch cannot finish.
  void launch(const LaunchInfo& launch, const std::function<void()>& kernel);

  /// Writes the reports, once, and returns whether an error stands.
  bool finish();
  /// Writes the reports and exits, without running the program's destructors.
  [[noreturn]] void quit();

 private:
  ProgramRun(RunOptions options, Arch arch);

  /// In a forked process: runs the launch for its findings alone.
  advise::Replay replay(const LaunchInfo& launch, const std::function<void()>& kernel);

  void add_advice();

  static inline ProgramRun* current_ = nullptr;

  const RunOptions options_;
  const pid_t process_;
  Device device_;
  DwarfSourceMap sources_;
  traces::RunRecord record_;
  std::unique_ptr<advise::Advisor> advisor_;
  std::mutex launching_;
  double elapsed_us_ = 0;
  bool finished_ = false;
};

}  // namespace ascsim
