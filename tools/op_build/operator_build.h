// From an operator's description to an ordinary program, so that every command can run it.
#pragma once

#include "tools/driver/build.h"
#include "tools/driver/run.h"
#include "tools/op/plan.h"

namespace ascsim::tools {

/// What the command line says about an operator.
struct OperatorOptions {
  Words overrides;               // KEY=VALUE
  bool names_auto_sync = false;  // so that neither the operator's build nor its description decides
};

bool is_description(const fs::path& path);

/// Runs the operator's host functions, and generates the kernel's caller. Returns the inputs for
/// build_program, and completes `build` and `run`.
Words prepare_operator(const op::Description& description, BuildOptions& build, RunRequest& run,
                       const OperatorOptions& options = {});

}  // namespace ascsim::tools
