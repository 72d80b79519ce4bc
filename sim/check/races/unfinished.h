// The races of a launch that was stopped, with instructions that never ended.
#pragma once

#include "sim/check/order/ordering.h"
#include "sim/check/races/local_races.h"

namespace ascsim::check {

/// Scalar code that reads too early often stops the launch, with a wild index, before the write has ended.
void check_unfinished(Ordering& ordering, LocalRaces& ub);

}  // namespace ascsim::check
