// The headers that `ACLRT_LAUNCH_KERNEL` needs.
#pragma once

#include "tools/rewrite/rewrite.h"
#include "tools/support/files.h"

namespace ascsim::tools {

/// Writes aclrtlaunch_NAME.h for each kernel. The headers are plain C++, for hosts that ascsim does not
/// compile.
void write_launch_stubs(const std::vector<rewrite::Kernel>& kernels, const fs::path& folder);

}  // namespace ascsim::tools
