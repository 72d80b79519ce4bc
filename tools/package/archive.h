// What a package's aclnn library carries, so that it runs without its project: the host library, the kernels'
// sources under their own full paths, and a manifest.
#pragma once

#include "tools/op/plan.h"
#include "tools/package/recipe.h"

namespace ascsim::tools {

/// Compiles each kernel once to check it. Returns the project's files that went in.
Words pack(const Recipe& recipe, const fs::path& archive);

/// A folder in the cache.
fs::path unpack(const fs::path& archive);

/// The library for a plan of an operator of an unpacked archive.
fs::path packaged_kernel(const fs::path& folder, const std::string& op, Arch arch, const op::Plan& plan);

}  // namespace ascsim::tools
