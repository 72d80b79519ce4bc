// Runs the last launch again in a forked process, for findings that would cost an ordinary run too much.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "sim/session/simulation.h"

namespace ascsim {

/// Call it as soon as the launch has ended, which `took` so long. `replay` finds GM as the launch did, and
/// returns findings with at most one note each. Nothing comes back if it dies or takes far longer.
std::optional<std::vector<Finding>> second_look(Simulation& simulation, std::chrono::duration<double> took,
                                                const std::function<std::vector<Finding>()>& replay);

}  // namespace ascsim
