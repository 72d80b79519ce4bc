// What bank conflicts cost an instruction that works on UB.
#pragma once

#include "models/isa/instruction.h"
#include "models/machine/chip_spec.h"

namespace ascsim {

/// For all its repeats, each of which takes at least `per_repeat`.
double streaming_cycles(const UbSpec& ub, const isa::Work& work, double per_repeat);

}  // namespace ascsim
