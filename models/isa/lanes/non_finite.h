// Looks for NaNs and infinities.
#pragma once

#include "models/isa/dtype.h"
#include "models/isa/lanes/call.h"

namespace ascsim::lanes {

/// A kernel that sets the `std::atomic<bool>` at `dst` if a lane of `a` is one. Null for a type that has
/// none.
Kernel find_non_finite(DType type);

}  // namespace ascsim::lanes
