#include <fmt/core.h>
#include <unistd.h>

#include "tools/cli/command_line.h"
#include "tools/driver/cache.h"
#include "tools/driver/installation.h"

namespace ascsim::tools {
namespace {

std::string shell_quoted(const std::string& text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

/// Packages install into the toolkit's own folder, so one who cannot write there gets a folder of links to
/// it.
fs::path toolkit_folder() {
  const char* data = std::getenv("XDG_DATA_HOME");
  const char* user = std::getenv("HOME");
  if (access(home_folder().c_str(), W_OK) == 0 || user == nullptr) return home_folder();
  fs::path folder = (data != nullptr && *data == '/' ? fs::path(data) : fs::path(user) / ".local/share") /
                    "ascsim" / hash_of({home_folder()}).substr(0, 8) / "lib/ascsim";
  std::error_code exists_or_forbidden;
  fs::create_directories(folder, exists_or_forbidden);
  for (const auto& entry : fs::directory_iterator(home_folder())) {
    if (entry.path().filename() != "opp")
      fs::create_symlink(entry.path(), folder / entry.path().filename(), exists_or_forbidden);
  }
  return fs::exists(folder / "bin") ? folder : home_folder();
}

int env(const Command& command, const Words& arguments) {
  if (!parse_plain_command(command, arguments).operands.empty())
    throw std::runtime_error("env takes no operands");
  const std::string home = shell_quoted(toolkit_folder());
  for (const auto& [variable, folder] : {std::pair{"ASCEND_HOME_PATH", ""},
                                         {"ASCEND_INSTALL_PATH", ""},
                                         {"ASCEND_TOOLKIT_HOME", ""},
                                         {"ASCEND_HOME_DIR", ""},
                                         {"DDK_PATH", ""},
                                         {"NPU_HOST_LIB", "/lib64"},
                                         {"ASCEND_OPP_PATH", "/opp"}}) {
    fmt::print("export {}={}{}\n", variable, home, folder);
  }
  fmt::print("[ -n \"${{CMAKE_TOOLCHAIN_FILE:-}}\" ] || export CMAKE_TOOLCHAIN_FILE={}{}\n", home,
             "/share/cmake/ASC/npu_op/toolchain.cmake");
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
