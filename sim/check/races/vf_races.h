// Races between the loads and stores of one vector function.
#pragma once

#include "models/vf/vector_function.h"
#include "sim/check/races/race_reporter.h"

namespace ascsim::check {

/// `step` is the function's, and has executed.
void check_vf(Place place, const Step& step, const isa::VectorFunction& function, RaceReporter& reporter);

}  // namespace ascsim::check
