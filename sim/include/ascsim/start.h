// The one header that the driver includes ahead of plain host code too, so it declares nothing at global
// scope.
#pragma once

#include "models/machine/machine.h"

namespace ascsim::runtime {

/// Starts the run, so that even a program that launches nothing leaves a report. Every translation unit
/// must name the same architecture. Returns true.
bool compiled_for(Arch arch);

#if defined(__ASCSIM__) && defined(__NPU_ARCH__)
[[maybe_unused]] static const bool started = compiled_for(Arch{__NPU_ARCH__});
#endif

}  // namespace ascsim::runtime
