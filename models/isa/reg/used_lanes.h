// A load always reads a whole register, often past the data that the program means to work on. Bytes that
// can reach no store are not part of a race.
#pragma once

#include <vector>

#include "models/vf/vector_function.h"

namespace ascsim::isa::reg {

/// Cuts from the loads in `touched` the trailing bytes that masks and counts keep out of every result.
void trim_unused_loads(const VectorFunction& function, std::vector<Touch>& touched);

}  // namespace ascsim::isa::reg
