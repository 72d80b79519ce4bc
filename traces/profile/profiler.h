// The observer that gives every cycle a cause, follows the critical path and records the trace.
#pragma once

#include <map>
#include <vector>

#include "models/machine/chip_spec.h"
#include "traces/output_options.h"
#include "traces/profile/function_shares.h"
#include "traces/profile/path_forest.h"
#include "traces/profile/profile.h"
#include "traces/progress.h"
#include "traces/slowdowns/sample.h"

namespace ascsim::isa {
class VectorFunction;
}

namespace ascsim::traces {

class Profiler final : public Observer {
 public:
  /// Blocks, buffers and events are kept for this many launches.
  static constexpr std::size_t kDetailedLaunches = 10'000;
  static constexpr std::size_t kDetailedBlocks = 100'000;
  static constexpr std::size_t kBuffersPerLaunch = 128;

  Profiler(const OutputOptions& options, const ChipSpec& chip, const std::string& scratch_folder);
  ~Profiler() override;

  /// Closes a launch that is still open, as unfinished.
  Profile& finish();

  void on_launch_begin(const LaunchInfo& launch) override;
  void on_launch_end(const LaunchResult& result) override;
  void on_block_begin(Place place, Cycles time) override;
  void on_block_end(Place place, Cycles scalar_end, Cycles time) override;
  void on_issue(Place place, const Step& step) override;
  void on_retire(Place place, const Step& step) override;
  void on_scalar_access(Place place, const ScalarEvent& event) override;
  void on_scalar_code(Place place, CodeKind kind, Site site, Cycles end) override;
  void on_gm_wait(Place place, const char* what, Site site, Cycles start, Cycles end) override;
  void on_buffer(Place place, Range ub_bytes, Site site) override;

 private:
  struct Core;
  /// The cycles that a step has to itself.
  struct Retiring {
    ActivityId activity;
    Cycles begin;
    Cycles end;
  };

  void run_scalar(Core& core, ActivityId towards, Cycles until);
  /// Gives [begin, end) of a pipe to `cause`, and any gap before it to `not_issued`.
  static void charge(Core& core, Pipe pipe, Cause cause, Cycles begin, Cycles end);
  void stall_at_queue(Core& core, ActivityId id, const Step& step);
  /// Charges its cycles, and lets its pipe's chain come from its issue if that was later.
  Retiring begin_retiring(Core& core, const Step& step);
  void retire_sync(Core& core, const Step& step);
  void retire_instruction(Core& core, const Step& step);
  /// Shares [begin, step.end) out among the instructions of a VF.
  void retire_function(Core& core, ActivityId id, const Step& step, const isa::VectorFunction& function,
                       Cycles begin, Cycles contention);
  void stop_block(Core& core, Cycles time);
  void close_block(Core& core, Cycles time);
  void compact_paths();
  void sum_critical_path(PathEnd last);
  void set_bound();
  void set_range();
  void find_slowdowns();

  EventId record(const Core& core, Event event);
  EventId record_step(Core& core, const Step& step, const Retiring& retiring, Cycles contention,
                      std::uint64_t gm_bytes);
  void open_scalar_code(Core& core, Cycles until);
  void close_scalar_code(Core& core);
  void cut_trace(Cycles time);

  const OutputOptions options_;
  const ChipSpec chip_;
  Profile profile_;
  Progress progress_;
  FunctionShares function_shares_;
  std::map<std::string, std::uint32_t> kernel_numbers_;
  std::size_t detailed_blocks_ = 0;

  // Of the running launch.
  bool running_ = false;
  bool tracing_ = false;
  Launch launch_;
  LaunchDetail* detail_ = nullptr;
  std::vector<Core> cores_;
  std::vector<Core*> used_;
  PathForest paths_;
  Site launch_site_ = 0;
  Sample sample_{chip_};
  // A launch that takes the same course as the one before has the same slowdowns.
  std::tuple<std::uint32_t, Site, Cycles, std::uint64_t> diagnosed_{};
  std::vector<Slowdown> slowdowns_;
};

}  // namespace ascsim::traces
