#include <fmt/core.h>

#include "tools/cli/command_line.h"
#include "tools/driver/installation.h"

namespace ascsim::tools {
namespace {

std::string shell_quoted(const std::string& text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

int env(const Command& command, const Words& arguments) {
  if (!parse_plain_command(command, arguments).operands.empty())
    throw std::runtime_error("env takes no operands");
  const std::string home = shell_quoted(home_folder());
  fmt::print("export ASCEND_HOME_PATH={0}\nexport ASCEND_INSTALL_PATH={0}\n", home);
  for (const auto& [variable, folder] :
       {std::pair{"PATH", "/bin"}, {"CMAKE_PREFIX_PATH", ""}, {"LD_LIBRARY_PATH", "/lib64"}}) {
    fmt::print("export {0}={1}{2}\"${{{0}:+:${0}}}\"\n", variable, home, folder);
  }
  return kClean;
}

const bool kAdded = add_command(
    {"env", "", "Print shell exports. After eval \"$(ascsim env)\", find_package(ASC) finds ascsim.", env});

}  // namespace
}  // namespace ascsim::tools
