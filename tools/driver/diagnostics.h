// Cuts a compiler's output down to what the user can act on.
#pragma once

#include <string>
#include <vector>

namespace ascsim::tools {

/// The first few errors (or, if it did not fail, warnings), each at a line of the user's and with that line.
std::string condense(const std::string& log, bool failed);

struct CompilerError {
  std::string file;
  unsigned line = 0;
  std::string text;

  std::string message() const { return text.substr(std::string_view("error: ").size()); }
};

std::vector<CompilerError> errors_in(const std::string& log);

/// Empty if the file has no such line.
std::string source_line(const std::string& file, unsigned line);

}  // namespace ascsim::tools
