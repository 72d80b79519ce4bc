// How the program was compiled. The driver adds a call of `ascsim_built_unit` to every object.
#pragma once

#include <vector>

#include "traces/outcome.h"

/// The source, the compiler, its version, then the options, and a null.
extern "C" void ascsim_built_unit(const char* const* words);

namespace ascsim {

/// Of the objects that have been loaded so far.
const std::vector<traces::BuiltUnit>& built_units();

/// How a unit's options record the chip that it was compiled for: as a macro, with the name after this.
inline constexpr char kSocMacro[] = "ASCSIM_NPU_SOC=";
/// That of the first unit that names one, or empty.
std::string built_soc();

}  // namespace ascsim
