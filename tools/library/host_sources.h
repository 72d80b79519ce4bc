// Which of a library's files hold an operator's host functions.
#pragma once

#include "tools/library/layout.h"

namespace ascsim::library {

/// The names in the OP_ADD lines of the folder's host files. The one that the folder is named after comes
/// first.
Words operators_defined_in(const fs::path& folder);

/// The architecture that the folder's definitions are for. The newer wins.
Arch arch_of_operator(const fs::path& folder);

/// False if the definitions name chips, and none of `arch`.
bool is_defined_for(const fs::path& folder, Arch arch);

/// The folder's own sources, and those of the operators that register functions for `op`.
Words host_sources(const Library& library, const fs::path& folder, const std::string& op, Arch arch);

/// Sources of the library or opbase, outside `known`, that define the symbols which a linker's `log` misses.
/// Those beside one of the `included` headers are preferred.
Words sources_that_define(const Library& library, const std::string& log, const Words& known,
                          const Words& included);

}  // namespace ascsim::library
