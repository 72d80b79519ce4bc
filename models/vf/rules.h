// The constraints that a VF meets or breaks as a whole.
#pragma once

#include <cstdint>

#include "models/vf/program.h"

namespace ascsim::isa {

/// Fills in `breaches` and `reads_unwritten`, once `last_use` is known.
void judge(VfProgram& program);

/// For an unaligned store whose last `bytes` bytes nothing took from its register.
VfBreach unended_stream(const RegisterOp& store, std::uint32_t bytes);

}  // namespace ascsim::isa
