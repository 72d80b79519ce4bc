// Columns of text for a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ascsim::compare {

using Cells = std::vector<std::string>;

/// `alignment` has '<' or '>' for each column. A row may be shorter than the others, or empty.
std::string format_table(const std::vector<Cells>& rows, std::string_view alignment);

/// Rounded: "12,345".
std::string whole(double value);

}  // namespace ascsim::compare
