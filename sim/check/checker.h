// The observer that turns a run's events into findings.
#pragma once

#include "models/machine/chip_spec.h"
#include "sim/check/bounds/overruns.h"
#include "sim/check/order/flag_checker.h"
#include "sim/check/order/host_order.h"
#include "sim/check/order/ordering.h"
#include "sim/check/races/gm_races.h"
#include "sim/check/races/local_races.h"
#include "sim/check/races/vf_races.h"
#include "sim/check/rules/nddma_cache.h"
#include "sim/check/rules/reserved_ub.h"
#include "sim/check/rules/result_registers.h"
#include "sim/check/threads/thread_races.h"
#include "sim/check/values/uninitialized.h"

namespace ascsim::check {

class Checker final : public Observer {
 public:
  Checker(const ChipSpec& chip, FindingLog& findings);

  void on_launch_begin(const LaunchInfo& launch) override;
  void on_launch_end(const LaunchResult& result) override;
  void on_block_begin(Place place, Cycles time) override;
  void on_block_end(Place place, Cycles scalar_end, Cycles time) override;
  void on_issue(Place place, const Step& step) override;
  bool watches(Place place, const Step& step) override;
  void before_execute(Place place, const Step& step, const isa::Memory& memory) override;
  void after_execute(Place place, const Step& step, const isa::Memory& memory) override;
  void on_retire(Place place, const Step& step) override;
  void on_scalar_access(Place place, const ScalarEvent& event) override;
  void on_thread_access(Place place, const ThreadAccess& access) override;
  void on_thread_sync(Place place, const Step& step, const ThreadSync& sync) override;
  void on_cache_clean(Place place, std::optional<std::uint64_t> gm_offset, Site site) override;
  void on_gm_wait(Place place, const char* what, Site site, Cycles start, Cycles end) override;
  void on_buffer(Place place, Range ub_bytes, Site site) override;
  void on_address_taken(Place place, Range buffer) override;

  /// A high-level call of this block was allowed to overwrite its source.
  void reuse_source(std::uint32_t block, Range bytes, Site site);

  Overruns& overruns() { return overruns_; }
  Policy& policy() { return policy_; }
  const ThreadOrder& thread_order() const { return threads_.order(); }

  // What the host does, it tells these.
  GmAllocations& allocations() { return allocations_; }
  HostOrder& host() { return host_; }

 private:
  void retire_instruction(Place place, const Step& step, const Clock& clock);
  void retire_threads(const Accessor& accessor, const isa::Instruction& function);
  /// Before another pipe uses bytes of GM that threads may have.
  void settle_threads(Range bytes);
  void settle_threads(const Step& step);
  void meet_at(Place place, std::uint64_t word, Mode mode, Stamp stamp);
  void note_joining(Site site);

  Policy policy_;
  const bool vector_in_order_;
  FindingLog& findings_;
  Ordering ordering_;
  Buffers buffers_;
  Overruns overruns_;
  RaceReporter reporter_;
  LocalRaces local_;
  VfRaces vf_races_;
  Polling polling_;
  GmRaces gm_;
  FlagChecker flags_;
  GmAllocations allocations_;
  ReservedUb reserved_ub_;
  NdDmaCache nddma_;
  ResultRegisters results_;
  Uninitialized uninitialized_;
  HostOrder host_;
  ThreadRaces threads_;
  LaunchInfo launch_;
  std::unordered_map<std::uint32_t, std::uint32_t> cores_of_blocks_;  // that are running
  std::vector<Stamp> scalar_stamps_;  // by core: what a scalar access would have now
};

}  // namespace ascsim::check
