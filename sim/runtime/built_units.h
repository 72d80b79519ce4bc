// How the program was compiled. The driver adds a call of `ascsim_built_unit` to every object.
#pragma once

#include <vector>

#include "traces/outcome.h"

/// The source, the compiler, its version, then the options, and a null.
extern "C" void ascsim_built_unit(const char* const* words);

namespace ascsim {

/// Of the objects that have been loaded so far.
const std::vector<traces::BuiltUnit>& built_units();

}  // namespace ascsim
