// Quicker lane kernels for registers, whose lanes always fill whole blocks.
#pragma once

#include "models/isa/lanes/lanes.h"

namespace ascsim::isa::reg {

/// Gives the bits that `lanes::find` does, for a multiple of 32 bytes. Tests clear `may_be_widest` to reach
/// the kernels of a host without AVX-512.
lanes::Kernel find_for_blocks(lanes::Op op, DType type, bool may_be_widest = true);

}  // namespace ascsim::isa::reg
