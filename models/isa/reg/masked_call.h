// The register instructions that are one call of a lane kernel, under a mask.
#pragma once

#include "models/isa/reg/support.h"
#include "models/vf/program.h"

namespace ascsim::isa::reg {

/// What executing `op` on these registers comes to. For any other instruction it has no kernel.
MaskedCall as_masked_call(const VfProgram& program, const RegisterOp& op, const Operands& operands);

/// Whether its result has every lane of this width active, whatever the data.
bool makes_full_mask(const RegisterOp& op, std::uint32_t width);

[[gnu::always_inline]] inline void run(const MaskedCall& call) {
  call.kernel(call.dst, call.sources[0], call.sources[1], call.sources[2], call.lane_count, call.flags);
  if (call.mask != nullptr)
    Mask(call.mask, kVectorBytes >> std::countr_zero(call.lane_count)).zero_inactive(call.dst);
}

}  // namespace ascsim::isa::reg
