// Tells the user why a name or header of the vendor's is not there.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ascsim::tools {

/// Whether the error is about a name or a header that does not exist.
bool is_missing_name(std::string_view error);

/// A better text for a compiler's error, if it is about a part of Ascend C that ascsim lacks.
std::optional<std::string> explain_missing_name(std::string_view error);

}  // namespace ascsim::tools
