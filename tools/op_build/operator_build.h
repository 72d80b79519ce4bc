// From an operator's description to an ordinary program, so that every command can run it.
#pragma once

#include "tools/driver/build.h"
#include "tools/driver/run.h"
#include "tools/op/plan.h"

namespace ascsim::tools {

bool is_description(const fs::path& path);

/// Runs the operator's host functions, and generates the kernel's caller. Returns the inputs for
/// build_program, and completes `build` and `run`.
Words prepare_operator(const op::Description& description, BuildOptions& build, RunRequest& run);

/// The architecture that the definitions in `folder` are for.
Arch arch_of_operator(const fs::path& folder);

/// Writes a first description into `folder` for each operator that it defines.
void init_operator(const fs::path& folder, const BuildOptions& build, const RunRequest& run);

}  // namespace ascsim::tools
