// C++ that the vendor's compiler accepts and g++ at first refuses.
#pragma once

#include "tools/driver/build.h"

namespace ascsim::tools {

/// Changes `options` so that the errors in the compiler's `log` may go away. Returns false if nothing is
/// left to try.
bool adapt_to_errors(BuildOptions& options, const std::string& log);

/// Whether the log has an error that clang would not give.
bool only_clang_accepts(std::string_view log);

}  // namespace ascsim::tools
