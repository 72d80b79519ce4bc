// The generated aclnn_xxx.h and aclnn_xxx.cpp.
#pragma once

#include "models/machine/machine.h"
#include "tools/support/files.h"

namespace ascsim::tools {

/// Writes them for each operator that this process has registered. `symbol` names the package's archive, and
/// `arch` is what a host runs on unless it chooses a chip.
void write_api_files(const fs::path& folder, const std::string& symbol, Arch arch);

}  // namespace ascsim::tools
