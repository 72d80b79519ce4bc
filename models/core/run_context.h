// What the modules of a chip share: its description, the launch in progress, the clock and the observers.
#pragma once

#include <systemc>

#include "models/core/jitter.h"
#include "models/events/observers.h"
#include "models/exec/data_backlog.h"
#include "models/machine/chip_spec.h"

namespace ascsim {

struct RunContext {
  const ChipSpec& spec;
  Observers& observer;
  Jitter jitter;
  LaunchInfo launch{};
  Cycles max_cycles = 0;
  Cycles origin = 0;  // simulated time when the launch began
  const sc_core::sc_time& clock = sc_core::sc_time_stamp();
  DataBacklog backlog{};

  /// Cycles since the launch began. One unit of SystemC time is one core cycle.
  Cycles now() const { return clock.value() - origin; }
};

}  // namespace ascsim
