#include "tools/compare/run_log.h"

#include <sstream>

#include "tools/driver/installation.h"
#include "tools/support/files.h"

namespace ascsim::compare {

tools::Ending run_logged(tools::Words arguments, const std::filesystem::path& log, const std::string& heading,
                         int timeout) {
  arguments.insert(arguments.begin(), tools::own_program());
  if (timeout != 0)
    arguments.insert(arguments.begin(), {"timeout", "--kill-after=5", std::to_string(timeout)});
  return tools::execute({.words = arguments, .log = log, .log_heading = heading});
}

std::string reason_in(const std::filesystem::path& log) {
  std::istringstream lines(tools::read_file(log));
  std::string last;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("# ascsim ")) continue;
    if (line.ends_with("[failure]") && !last.empty()) return last;
    if (line.find("error") != std::string::npos && !line.starts_with("In file") && !line.ends_with(',') &&
        !line.ends_with(':'))
      return line;
    if (line.starts_with("ascsim: ")) return line.find("(dav-") == std::string::npos ? line : last;
    if (!line.empty()) last = line;
  }
  return last;
}

}  // namespace ascsim::compare
