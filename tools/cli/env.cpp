#include <fmt/core.h>
#include <unistd.h>

#include "tools/cli/command_line.h"
#include "tools/driver/cache.h"
#include "tools/driver/compiler.h"
#include "tools/driver/installation.h"
#include "tools/op/attributes.h"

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

/// With these, clang reads Ascend C as C++ in which the keywords mean nothing.
Words editor_flags(Arch arch) {
  return dialect_flags(arch) + Words{"-xc++",
                                     "-std=gnu++17",
                                     "-include",
                                     "ascsim/editor.h",
                                     "-Wno-c++11-narrowing",
                                     "-Wno-unknown-pragmas",
                                     "-Wno-unknown-attributes"};
}

void print_clangd(Arch arch) {
  fmt::print("If:\n  PathMatch: ['.*\\.(asc|cce)', '(.*/)?op_kernel/.*']\nCompileFlags:\n  Add:\n");
  for (const std::string& flag : editor_flags(arch)) fmt::print("    - {}\n", op::toml_string(flag));
}

int env(const Command& command, const Words& arguments) {
  po::options_description own("Options", 110);
  own.add_options()("clangd", "print a .clangd file for a project of Ascend C sources")(
      "compile-flags", "print the same flags one to a line, as compile_flags.txt has them")(
      "gdb", "print the path of the script that lets gdb show tensors: gdb -x \"$(ascsim env --gdb)\"")(
      "arch", po::value<std::string>()->value_name("ARCH")->default_value(name(kDefaultArch)),
      "for the editors' flags");
  const CommandLine line = parse_plain_command(command, arguments, own);
  if (!line.operands.empty()) throw std::runtime_error("env takes no operands");
  const Arch arch = parse_arch(line.values["arch"].as<std::string>());
  if (line.values.count("clangd") != 0) return print_clangd(arch), kClean;
  if (line.values.count("gdb") != 0) {
    fmt::print("{}\n", (home_folder() / "python/site-packages/ascsim/_gdb.py").string());
    return kClean;
  }
  if (line.values.count("compile-flags") != 0) {
    for (const std::string& flag : editor_flags(arch)) fmt::print("{}\n", flag);
    return kClean;
  }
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
  for (const auto& [variable, folder] : {std::pair{"PATH", "/bin"},
                                         {"CMAKE_PREFIX_PATH", ""},
                                         {"LD_LIBRARY_PATH", "/lib64"},
                                         {"PYTHONPATH", "/python/site-packages"}}) {
    fmt::print("export {0}={1}{2}\"${{{0}:+:${0}}}\"\n", variable, home, folder);
  }
  return kClean;
}

const bool kAdded =
    add_command({"env", "[--clangd | --gdb] [--arch ARCH]",
                 "Print shell exports. After eval \"$(ascsim env)\", CMake and Python find ascsim.", env});

}  // namespace
}  // namespace ascsim::tools
