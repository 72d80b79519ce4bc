#include "tools/op_build/host_program.h"

#include <fmt/core.h>

#include <cstring>
#include <regex>

#include "sim/process/verdict_file.h"
#include "sim/session/options.h"
#include "tools/driver/cache.h"
#include "tools/driver/installation.h"
#include "tools/library/build_settings.h"
#include "tools/library/host_sources.h"
#include "tools/op/attributes.h"

namespace ascsim::tools {
namespace {

using library::Library;

/// What all of a library's host files get. They do not depend on the operator, so shared files compile once.
BuildOptions shared_options(BuildOptions build, const Library* library) {
  const Arch arch = *build.arch;
  build.arch = std::nullopt;
  build.auto_sync = true;
  build.level = "0";
  build.host_prelude = "ascsim/framework/host_prelude.h";
  build.compile_flags.emplace_back("-fsanitize-coverage=trace-pc");  // see tools/op/cases/coverage.h
  if (library == nullptr) return build;
  build.defines = library::host_defines(*library, arch) + build.defines;
  // A library defines some of our stand-in macros again, and g++ has no narrower switch.
  if (!library->root().empty()) build.compile_flags.emplace_back("-w");
  return build;
}

Words own_includes(const fs::path& source, const Library& library, Arch arch) {
  const std::optional<fs::path> own = library::operator_folder_of(source);
  if (!own) return {};
  Words folders = {shown(*own / "op_host"), shown(*own / "op_kernel"), shown(*own)};
  folders += library::added_includes(*own, arch);
  for (const fs::path& other : library::dependencies(library, *own, arch))
    folders.push_back(shown(other / "op_host"));
  if (!library.root().empty()) folders.push_back(shown(own->parent_path()));
  return folders;
}

}  // namespace

fs::path op_library() { return library_folder() / "libascsim_op.so"; }

fs::path generated(const std::string& name, const std::string& text) {
  const Shelf shelf(cache_folder() / "generated", 5000);
  return shelf.find_or_make(hash_of({name, text}), [&](const fs::path& folder) {
    write_file(folder / name, text);
  }) / name;
}

std::string as_own_header() {
  return fmt::format("#line 1 {}\n", op::toml_string(home_folder() / "include/ascsim/generated"));
}

void explain_missing_header(const CompileError& error, const Library* library) {
  const auto explain = [&](const char* note) {
    CompileError explained(error.what() + std::string(note), error.log);
    explained.units = error.units;
    throw explained;
  };
  if (std::regex_search(error.log, std::regex("nlohmann/json.hpp(: No such file|' file not found)")))
    explain("note: the library's own build downloads that header; Debian has it in nlohmann-json3-dev\n");
  static const std::regex kMissing(
      R"((atvoss/|op_kernel/load_store_utils)\S*( No such file|' file not found))");
  if ((library != nullptr && !library->opbase().empty()) || !std::regex_search(error.log, kMissing)) return;
  explain(
      "note: that header is part of opbase, whose licence keeps it out of ascsim. Clone "
      "https://gitcode.com/cann/opbase (or hicann/opbase on GitHub) beside the library, "
      "or name your checkout with --opbase FOLDER\n");
}

HostProgram::HostProgram(Words sources, const Library* library, const BuildOptions& build)
    : sources_(std::move(sources)), arch_(*build.arch) {
  const BuildOptions shared = shared_options(build, library);
  const Words library_includes = library != nullptr ? library->host_includes() : Words{};
  const auto input_for = [&](const std::string& source) {
    Input input{source, shared};
    if (library != nullptr)
      input.options.include_folders += own_includes(source, *library, arch_) + library_includes;
    return input;
  };
  const fs::path main = generated("host.cpp",
                                  "#include <ascsim/framework/entry.h>\nint main(int argc, char** argv) { "
                                  "return ascsim::op::host_main(argc, argv); }\n");
  for (;;) {
    std::vector<Input> inputs = {{main, shared_options({.compiler = build.compiler}, nullptr)}};
    for (const std::string& source : sources_) inputs.push_back(input_for(source));
    inputs.push_back({op_library(), shared});
    try {
      program_ = build_program(inputs, shared);
      return;
    } catch (const CompileError& error) {
      explain_missing_header(error, library);
      if (library == nullptr || !error.units.empty()) throw;
      Words included;
      for (const std::string& source : sources_) included += compile(source, input_for(source).options).files;
      const Words more = library::sources_that_define(*library, error.log, sources_, included);
      if (more.empty()) throw;
      // The last registration of a function wins, and that must be the operator's own.
      sources_ = more + sources_;
    }
  }
}

void HostProgram::run(const RunRequest& request, const Words& arguments) const {
  const VerdictFile refusals;
  Process process{Words{program_, name(arch_)} + arguments, refusals.environment()};
  process.environment["ASCSIM_OPTIONS"] = join_option_words(request.option_words);
  const Ending ending = execute(process);
  if (ending.signal != 0) {
    fmt::print(stderr, "ascsim: the operator's host code crashed: {}\nTo debug it: gdb --args {} {}\n",
               strsignal(ending.signal), program_.string(),
               join_option_words(Words{name(arch_)} + arguments));
  }
  if (ending.ok()) return;
  std::string message = ending.signal != 0
                            ? fmt::format("the operator's host code crashed: {}", strsignal(ending.signal))
                            : fmt::format("the operator's host code exited with status {}", ending.status);
  for (const RunVerdict& refusal : refusals.read()) message = refusal.message;
  throw Exit{ending.status == kBadUsage ? kBadUsage : kProgramFailed, message};
}

}  // namespace ascsim::tools
