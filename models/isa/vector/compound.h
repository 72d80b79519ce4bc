// Kernels of the memory-based instructions that are several lane operations in one.
#pragma once

#include "models/isa/lanes/lanes.h"
#include "models/isa/vector/arithmetic.h"

namespace ascsim::isa {

/// The kernel of an instruction whose result has another type than its sources; null if there is none.
lanes::Kernel find_mixed_kernel(Arithmetic instruction, DType from, DType to);

/// a * b + c on half or float with the product rounded first, as dav-2201 computes it.
lanes::Kernel find_unfused_mul_add(DType type, bool relu);

/// int16_t or int32_t `a` shifted left by the scalar `b` with its sign bit left in place, as on dav-2201.
lanes::Kernel find_sign_keeping_shift(DType type);

/// int32_t `a` times the half at `c`, to half.
lanes::Kernel dequantise_kernel();

}  // namespace ascsim::isa
