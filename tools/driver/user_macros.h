// Keeps a program's macros, such as `-DN=16`, out of our headers, which may have a parameter of that name.
#pragma once

#include "tools/driver/build.h"
#include "tools/driver/diagnostics.h"

namespace ascsim::tools {

/// When a macro of the command line is defined.
enum class MacroTime {
  precompiled,  // our headers test it, so it belongs in the precompiled one
  first,        // the compiler's or the standard library's headers may test it
  late,         // after our headers
};

/// `define` is NAME or NAME=VALUE.
MacroTime time_of(std::string_view define);

/// What follows the prelude: `options.early_headers`, and then the late macros.
std::string preamble(const BuildOptions& options);

/// The only kind of error that a macro makes of a name.
bool is_syntax_error(const CompilerError& error);

/// Our headers that the compiler's `log` shows an include of, as programs name them.
std::set<std::string> our_headers_in(const std::string& log);

/// A note that names the program's macro which has replaced a name of the API on the error's line; empty if
/// there is none. `preprocessed` has every definition.
std::string name_clash(const CompilerError& error, const std::string& preprocessed);

}  // namespace ascsim::tools
