#include "tools/kernel_tests/suite.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <regex>
#include <set>

#include "tools/library/build_settings.h"
#include "tools/library/host_sources.h"

namespace ascsim::tools {
namespace {

Words arch_folders(Arch arch) { return arch == Arch::dav_3510 ? Words{"arch35"} : Words{"arch22", "arch32"}; }

Words files_in(const fs::path& folder, std::string_view prefix, std::string_view suffix) {
  std::set<std::string> files;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix) && name.ends_with(suffix)) files.insert(entry.path());
  }
  return {files.begin(), files.end()};
}

/// Keeps the files that `wanted` accepts, unless that would leave none.
template <class Wanted>
void prefer(Words& files, Wanted wanted) {
  if (std::ranges::any_of(files, wanted)) std::erase_if(files, std::not_fn(wanted));
}

Words test_files(const fs::path& tests, const Suite& suite) {
  Words files = files_in(tests, "test_", ".cpp");
  for (const std::string& place : arch_folders(suite.arch)) files += files_in(tests / place, "test_", ".cpp");
  prefer(files,
         [&](const fs::path& file) { return file.filename().native().starts_with("test_" + suite.name); });
  prefer(files, [&](const fs::path& file) {
    const std::string name = file.lexically_relative(tests);
    return (boost::contains(name, "_apt") || boost::contains(name, "arch35")) ==
           (suite.arch == Arch::dav_3510);
  });
  return files;
}

std::optional<fs::path> kernel_file(const fs::path& folder, Arch arch) {
  if (std::optional<fs::path> named = library::named_kernel(folder, arch)) return named;
  const std::string stem = folder.filename();
  for (const std::string& name : arch == Arch::dav_3510 ? Words{stem + "_apt", stem} : Words{stem}) {
    for (const std::string& place : arch_folders(arch) + Words{""}) {
      if (fs::path file = folder / "op_kernel" / place / (name + ".cpp"); fs::exists(file)) return file;
    }
  }
  return std::nullopt;
}

/// Operators of one family share the header of the neighbour whose test code they include.
std::optional<fs::path> own_tiling_header(const fs::path& tests, const Suite& suite,
                                          const std::string& stem) {
  for (const std::string& name : {suite.name, stem}) {
    for (const char* suffix : {"_tiling_def.h", "_tiling.h"}) {
      if (fs::path header = tests / (name + suffix); fs::exists(header)) return header;
    }
  }
  static const std::regex kNeighbours(R"re(#include "(\.\./[^"]*/tests/ut/op_kernel)/)re");
  const std::string text = read_file(suite.tests.front());
  if (std::smatch found; std::regex_search(text, found, kNeighbours)) {
    const Words headers =
        files_in(fs::path(suite.tests.front()).parent_path() / found.str(1), "", "_tiling_def.h");
    if (!headers.empty()) return fs::path(headers.front()).lexically_normal();
  }
  return std::nullopt;
}

bool is_chip(const std::string& word) {
  return boost::istarts_with(word, "ascend") && std::isdigit(word[6]) != 0;
}

void add_declared(std::vector<Suite>& suites, const fs::path& folder, Arch arch) {
  std::vector<library::CmakeCommand> commands = library::read_operator_cmake(folder, arch);
  std::ranges::move(library::read_cmake(folder / kKernelTests / "CMakeLists.txt", arch),
                    back_inserter(commands));
  for (const library::CmakeCommand& command : commands) {
    if (command.name != "addoptestcase" && command.name != "addopstestcase") continue;
    const auto unit = std::ranges::find_if(
        command.words, [&](const std::string& word) { return library::is_unit_of(word, arch); });
    if (unit == command.words.end()) continue;
    const Words named = command.values("OP_NAME");
    Suite suite{named.empty() ? command.words.front() : named.front(), arch, *unit};
    if (is_chip(suite.name) || suite.name.starts_with('$')) suite.name = folder.filename();
    for (const std::string& word : command.words) {
      if (Words parts; word.starts_with('-')) suite.options += boost::split(parts, word, boost::is_space());
    }
    std::erase_if(suite.options,
                  [](const std::string& option) { return option.empty() || boost::contains(option, "${"); });
    const auto same = [&](const Suite& other) { return other.name == suite.name && other.arch == arch; };
    if (std::ranges::none_of(suites, same)) suites.push_back(suite);
  }
}

}  // namespace

std::vector<Suite> suites_of(const fs::path& folder, std::optional<Arch> only) {
  std::vector<Suite> suites;
  for (const Arch arch : {Arch::dav_2201, Arch::dav_3510}) {
    if (only.value_or(arch) == arch) add_declared(suites, folder, arch);
  }
  if (suites.empty()) {
    const Arch arch = only.value_or(library::arch_of_operator(folder));
    suites.push_back({folder.filename(), arch, arch == Arch::dav_3510 ? "ascend950" : "ascend910b"});
  }
  const fs::path tests = folder / kKernelTests;
  for (Suite& suite : suites) suite.tests = test_files(tests, suite);
  std::erase_if(suites, [](const Suite& suite) { return suite.tests.empty(); });
  if (suites.empty()) throw std::runtime_error(fmt::format("{} has no test_*.cpp", shown(tests).string()));
  for (Suite& suite : suites) {
    suite.kernel = kernel_file(folder, suite.arch);
    suite.tiling_header = own_tiling_header(tests, suite, folder.filename());
  }
  return suites;
}

}  // namespace ascsim::tools
