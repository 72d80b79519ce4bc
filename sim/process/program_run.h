// The run of the user's program: from its first static initialiser to its reports.
#pragma once

#include <pthread.h>
#include <sys/types.h>

#include <atomic>
#include <functional>
#include <mutex>

#include "sim/advise/advisor.h"
#include "sim/history/historian.h"
#include "sim/history/watcher.h"
#include "sim/process/family.h"
#include "sim/process/verdict_file.h"
#include "sim/session/dwarf_source_map.h"
#include "sim/session/options.h"
#include "sim/session/simulation.h"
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
  /// Ends the process with kUsageStatus and no report, for a run that cannot be made as it was asked for.
  [[noreturn]] static void refuse(const std::string& why);

  const RunOptions& options() const { return options_; }
  Simulation& simulation() { return simulation_; }
  traces::RunRecord& record() { return record_; }
  /// The simulated time that the launches so far have taken.
  double elapsed_us() const { return elapsed_us_; }

  /// Any thread may call it. Does not return if the launch cannot finish.
  void launch(const LaunchInfo& launch, const std::function<void()>& kernel);

  // For a program that launches nothing itself, and makes one run after another.
  /// Does once what each of those would repeat. `code` is an address in the program.
  void prepare_to_fork(const void* code);
  /// As `fork`, but the child is no part of this run: it reports for itself.
  pid_t fork_run();
  /// Before the first launch: takes the outputs and the questions from `options`. Throws as `RunRecord` does.
  void redirect(const RunOptions& options);

  /// Writes the reports, or in a forked child hands its part over, and returns whether an error stands. Any
  /// thread may call it, and then has to end the process. If the program `crashed`, it did so in the caller.
  bool finish(const traces::ProgramEnd& end, bool crashed = false);
  /// Writes the reports and exits, without running the program's destructors.
  [[noreturn]] void quit();

  // For signal handlers. These three are about the calling thread.
  bool in_launch() const;
  bool in_kernel() const;
  bool is_reporting() const;
  /// Whether the run is ending anyway, so that the calling thread need do nothing about `signal`.
  bool postpones(int signal) const;
  bool is_first_process() const;
  void show_life() const { family_.show_life(); }

 private:
  /// Waiting for children and for advice can take long, so a signal cuts that short, but not the writing.
  enum class Phase : std::uint8_t { running, closing, waiting, writing, done };

  ProgramRun(RunOptions options, Arch arch);

  /// In a forked process: runs the launch for its findings alone.
  advise::Replay replay(const LaunchInfo& launch, const std::function<void()>& kernel);

  void add_observers();
  void remove_observers();
  /// `doubt` is an access of the launch, which has just ended, whose pointer has no known buffer.
  void follow_pointers(const LaunchInfo& launch, const std::function<void()>& kernel,
                       std::chrono::duration<double> took, Site doubt);
  /// For the launch that has just ended.
  void explain_non_finite(const LaunchInfo& launch, const std::function<void()>& kernel,
                          std::chrono::duration<double> took);
  void add_answers();

  void before_fork();
  void after_fork(bool in_child);
  /// In a child, before the first thing that it has to report.
  void join_family();

  /// False for a replay, and for a child that was made behind the C library's back.
  bool reports() const;
  /// Waits until no other thread is launching, and keeps it so.
  void take_over(const traces::ProgramEnd& end);
  int report(const traces::ProgramEnd& end);
  int report_as_child(const traces::ProgramEnd& end);
  void add_children();
  void add_advice();

  static inline ProgramRun* current_ = nullptr;

  RunOptions options_;
  const VerdictSender command_;
  pid_t process_;
  Simulation simulation_;
  DwarfSourceMap sources_;
  traces::RunRecord record_;
  std::unique_ptr<advise::Advisor> advisor_;
  std::unique_ptr<history::Historian> historian_;
  std::unique_ptr<history::Watcher> watcher_;
  std::map<std::string, std::uint64_t> non_finite_launches_;  // by kernel
  std::timed_mutex launching_;
  double elapsed_us_ = 0;
  Cycles cycles_ = 0;
  std::uint32_t launches_ = 0;

  Family family_;
  std::vector<std::uint64_t> inherited_counts_;  // of the parent's findings, in a child
  std::uint32_t inherited_launches_ = 0;

  std::atomic<Phase> phase_ = Phase::running;
  pthread_t reporter_{};
  traces::ProgramEnd end_;
  std::uint32_t launches_reported_ = 0;
  std::size_t findings_reported_ = 0;
  int status_ = 0;
};

}  // namespace ascsim
