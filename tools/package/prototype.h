// From an operator's JSON prototype to the first version of its source files.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/support/files.h"

namespace ascsim::tools {

/// The texts by their paths in the project. `only` names one operator of the file, or is empty. Throws with
/// the file, the operator and the entry at fault.
std::map<fs::path, std::string> sources_for(const fs::path& prototype, const std::string& only,
                                            const std::vector<std::string>& units);

}  // namespace ascsim::tools
