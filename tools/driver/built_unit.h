// How a source was compiled, for the report of the program that it becomes part of.
#pragma once

#include "tools/driver/build.h"

namespace ascsim::tools {

/// As they would be given on a command line, defaults included.
Words option_words(const BuildOptions& options);

/// Asks the compiler for its version.
traces::BuiltUnit built_unit(const fs::path& source, const BuildOptions& options);

/// Preprocessed C++ that tells the runtime of `unit` when its object is loaded.
std::string announcement(const traces::BuiltUnit& unit);

}  // namespace ascsim::tools
