// What a launch tells ICPU_RUN_KF.
#pragma once

#include "ascsim/kernel_type.h"

namespace ascsim {

/// A `__global__` function has been entered. This ends the process that ICPU_RUN_KF has forked to find that
/// out, and does nothing in any other.
void end_callable_probe();

/// What SetKernelMode has chosen for code that has no type of its own.
KernelMetaType type_in_cpu_debugging();

}  // namespace ascsim
