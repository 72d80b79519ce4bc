// Runs a launch again in a forked process, to see where its NaNs and infinities began.
#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include "sim/session/simulation.h"

namespace ascsim {

/// Call it as soon as the launch has ended. It `took` so long, and `launch` repeats it.
std::vector<Finding> replay_for_non_finite(Simulation& simulation, std::chrono::duration<double> took,
                                           const std::function<void()>& launch);

}  // namespace ascsim
