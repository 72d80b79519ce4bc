// A mixed kernel is compiled once for each kind of core. The two objects become one.
#pragma once

#include "tools/support/files.h"
#include "tools/support/process.h"

namespace ascsim::tools {

/// Whether one of the user's files names a macro that tells the kinds of core apart.
bool tests_kind_of_core(const Words& files);

/// Adds `cube` to `object`. It keeps all its symbols to itself, and its host code is never started.
void add_cube_object(const fs::path& object, const fs::path& cube);

}  // namespace ascsim::tools
