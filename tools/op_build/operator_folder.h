// From an operator's folder to its description.
#pragma once

#include "tools/op_build/operator_build.h"

namespace ascsim::tools {

/// What follows the operator's name in the line that says where its inputs are from.
inline constexpr std::string_view kInputsRemark = ": the inputs are ";

/// A description in the cache, so that nothing is written into the user's tree. Says where its inputs are
/// from.
fs::path describe_folder(const fs::path& folder, const BuildOptions& build, const RunRequest& run,
                         const OperatorOptions& options);

/// Writes a description into `folder` for each operator that it defines.
void init_operator(const fs::path& folder, const BuildOptions& build, const RunRequest& run,
                   const OperatorOptions& options);

/// The start of a description, with its files and the names of its tensors.
std::string outline_of_folder(const fs::path& folder, const BuildOptions& build, const RunRequest& run,
                              const OperatorOptions& options);

}  // namespace ascsim::tools
