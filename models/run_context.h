// What the modules of a chip share: its description, the launch in progress, the clock and the observers.
#pragma once

#include <optional>
#include <systemc>
#include <unordered_map>

#include "models/core/cold_start.h"
#include "models/core/cost_tally.h"
#include "models/core/vector_timing.h"
#include "models/events/environment.h"
#include "models/events/observers.h"
#include "models/exec/data_backlog.h"
#include "models/exec/store_audit.h"
#include "models/machine/chip_spec.h"
#include "models/model_options.h"
#include "models/support/jitter.h"

namespace ascsim {

class RunContext {
 public:
  RunContext(Environment& around, Observers& observers, const ModelOptions& options = {})
      : environment(around),
        spec(around.chip),
        observer(observers),
        jitter(options.jitter),
        max_cycles(options.max_cycles),
        audits(options.audit),
        timing_only(options.timing_only),
        backlog(!options.self_check, options.threads),
        vector_timing(spec, options.self_check),
        cold_start(spec, options.caches),
        period_(sc_core::sc_time(1 / spec.clock_mhz, sc_core::SC_US).value()) {}

  Environment& environment;
  const ChipSpec& spec;
  Observers& observer;
  Jitter jitter;
  const Cycles max_cycles;
  LaunchInfo launch{};
  const bool audits;
  const bool timing_only;
  StoreAudit audit;
  DataBacklog backlog;
  VectorTiming vector_timing;
  ColdStart cold_start;
  std::uint64_t launches = 0;
  CostTally costs{spec};
  /// What the SIMT functions of a launch share.
  struct Simt {
    std::unordered_map<std::uint64_t, double> atomic_queues;
    Cycles busy_until = 0;  // of those that do more than poll
    std::uint64_t work_seen = 0;
    std::uint64_t idle_polls = 0;  // since then
  } simt;
  /// Notified after each write to GM, for cores that wait on a word.
  sc_core::sc_event gm_written;

  void begin_launch(const LaunchInfo& next) {
    launch = next;
    ++launches;
    cold_start.begin_launch(next.kernel, next.blocks, next.mix);
    costs.clear();
    simt = {};
    if (audits) audit.begin_launch(*environment.gm);
    stamp_ = origin_ = clock_.value();
    now_ = 0;
  }

  /// What a pipe's access to GM waits for if the core is cold.
  Cycles translation(Place place, Pipe pipe) {
    const Cycles cycles = cold_start.translate(place.core, pipe);
    if (cycles != 0) costs.add(spec.cold.translation_cycles, as_double(cycles));
    return cycles;
  }

  Layout layout() const { return {spec.cores, launch.mix}; }

  /// Cycles since the launch began.
  Cycles now() const {
    if (clock_.value() != stamp_) {
      stamp_ = clock_.value();
      now_ = (stamp_ - origin_) / period_;
    }
    return now_;
  }
  /// The clock's period is rounded to SystemC's resolution. Reports count cycles, so they lose nothing by
  /// that.
  sc_core::sc_time duration(Cycles cycles) const { return sc_core::sc_time::from_value(cycles * period_); }
  double cycles_in(const sc_core::sc_time& time) const {
    return as_double(time.value()) / as_double(period_);
  }
  /// How many more cycles SystemC's time can count.
  Cycles cycles_left() const { return (UINT64_MAX / 2 - clock_.value()) / period_; }

 private:
  const sc_core::sc_time& clock_ = sc_core::sc_time_stamp();
  const std::uint64_t period_;
  std::uint64_t origin_ = 0;
  mutable std::uint64_t stamp_ = 0;  // at which `now_` holds
  mutable Cycles now_ = 0;
};

}  // namespace ascsim
