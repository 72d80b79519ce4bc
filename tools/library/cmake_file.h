// The commands of a CMake file, read without running it.
#pragma once

#include <vector>

#include "models/machine/machine.h"
#include "tools/support/files.h"
#include "tools/support/process.h"

namespace ascsim::library {

namespace fs = std::filesystem;
using tools::shown;
using tools::Words;

struct CmakeCommand {
  /// The words after `keyword`, up to the next word in capitals.
  Words values(const std::string& keyword) const;

  std::string name;   // in lower case
  Words words;        // with the variables that the file itself sets expanded
  std::string place;  // "file:line"
};

/// Leaves out the branches that test for another chip than `arch`, and takes all others. Empty for no file.
std::vector<CmakeCommand> read_cmake(const fs::path& file, Arch arch);

/// Those of the operator's own CMakeLists.txt files.
std::vector<CmakeCommand> read_operator_cmake(const fs::path& folder, Arch arch);

/// Whether a build's name for a chip, such as "ascend910b" or "Ascend950PR_9599", is one of `arch`.
bool is_unit_of(const std::string& unit, Arch arch);

}  // namespace ascsim::library
