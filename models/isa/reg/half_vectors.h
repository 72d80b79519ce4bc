// Quicker lane kernels for registers of `half`.
#pragma once

#include "models/isa/lanes/lanes.h"

namespace ascsim::isa::reg {

/// Gives the bits that `lanes::find(op, DType::f16)` does, for a multiple of 16 lanes. Tests clear
/// `may_be_widest` to reach the kernels of a host without AVX-512.
lanes::Kernel find_for_half_vectors(lanes::Op op, bool may_be_widest = true);

}  // namespace ascsim::isa::reg
