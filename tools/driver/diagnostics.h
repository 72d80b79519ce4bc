// Cuts a compiler's output down to what the user can act on.
#pragma once

#include <string>
#include <string_view>

namespace ascsim::tools {

/// The first few errors (or, if it did not fail, warnings), each at a line of the user's and with that line.
std::string condense(const std::string& log, bool failed);

/// Whether g++ refused C++ that clang, and so the vendor's compiler, accepts.
bool only_clang_accepts(std::string_view messages);

}  // namespace ascsim::tools
