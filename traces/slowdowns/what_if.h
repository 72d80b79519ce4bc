// Times a block's steps again, on pipes that know nothing but the costs in the sample.
#pragma once

#include <span>

#include "traces/slowdowns/sample.h"

namespace ascsim::traces {

struct WhatIf {
  bool early_loads = false;     // each load is issued one trip sooner
  bool second_buffers = false;  // the waits of `single_buffers` take the signal of the trip before
  bool no_barriers = false;     // in place of the user's, each step waits only for the data that it touches
};

/// In cycles.
double time_of(std::span<const SampledStep> steps, const ChipSpec& chip, const WhatIf& change = {});

/// The sites of the waits that hold a pipe back until the one buffer that it fills on every trip is free.
std::vector<Site> single_buffers(std::span<const SampledStep> steps);

/// Whether it makes S stand until another pipe has come so far.
bool holds_scalar_unit(const SampledStep& step);
bool is_users_barrier(const SampledStep& step);

}  // namespace ascsim::traces
