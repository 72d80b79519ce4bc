// Builds and runs a suite as its library would, and writes nothing into the library.
#pragma once

#include "tools/driver/build.h"
#include "tools/driver/run.h"
#include "tools/kernel_tests/suite.h"

namespace ascsim::tools {

/// Unless the command line `names_auto_sync`, the operator's own build decides.
Status run_suite(const Suite& suite, const fs::path& folder, const library::Library& library,
                 BuildOptions build, RunRequest run, bool names_auto_sync);

}  // namespace ascsim::tools
