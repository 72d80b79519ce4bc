// A load always reads a whole register, often past the data that the program means to work on. Bytes that
// can reach no store are not part of a race.
#pragma once

#include <vector>

#include "models/vf/program.h"

namespace ascsim::isa::reg {

/// For each instruction, the UB offset from which on nothing that it loads can reach a result. Empty if every
/// instruction works on whole vectors.
std::vector<std::uint32_t> used_load_ends(const VfListing& program);

/// Cuts from the loads in `touched` the trailing bytes that masks and counts keep out of every result.
void trim_unused_loads(const VfProgram& program, std::vector<Touch>& touched);

}  // namespace ascsim::isa::reg
