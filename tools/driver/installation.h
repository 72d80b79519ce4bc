// Where ascsim's own files are. The build folder has the layout of an installed prefix, and either can move.
#pragma once

#include "tools/support/files.h"

namespace ascsim::tools {

inline fs::path own_program() { return fs::read_symlink("/proc/self/exe"); }

/// Holds libascsim_runtime.so.
inline fs::path library_folder() { return own_program().parent_path().parent_path() / "lib"; }

/// Laid out like the vendor's toolkit, so that it can be ASCEND_HOME_PATH. No compiler or CMake looks here
/// unless `ascsim env` tells it to.
inline fs::path home_folder() { return library_folder() / "ascsim"; }

}  // namespace ascsim::tools
