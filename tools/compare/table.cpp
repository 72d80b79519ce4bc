#include "tools/compare/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "traces/text.h"

namespace ascsim::compare {

std::string format_table(const std::vector<Cells>& rows, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Cells& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = traces::printable(row[i]);
      line += alignment[i] == '<' ? fmt::format("{:<{}}  ", cell, widths[i])
                                  : fmt::format("{:>{}}  ", cell, widths[i]);
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string whole(double value) {
  return (value <= -0.5 ? "-" : "") + traces::grouped(std::llround(std::abs(value)));
}

}  // namespace ascsim::compare
