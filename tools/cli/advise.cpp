#include <fmt/core.h>

#include <algorithm>

#include "tools/cli/command_line.h"
#include "tools/patch/patch_file.h"
#include "tools/patch/patcher.h"

namespace ascsim::tools {
namespace {

int advise(const Command& command, const Words& arguments) {
  po::options_description own("Options of advise");
  own.add_options()("patch", po::value<std::string>()->value_name("FILE"),
                    "write the repairs as a unified diff, for `patch -p1` in this folder");
  const CommandLine line = parse_program_command(command, arguments, own);
  if (line.operands.empty()) throw std::runtime_error("advise needs a source file");
  const fs::path file = line.values.count("patch") != 0 ? line.values["patch"].as<std::string>() : "";
  if (is_source(file) || file.extension() == ".h" || fs::is_directory(file)) {
    throw std::runtime_error(
        fmt::format("--patch takes the name of the diff to write, and {} cannot be one", file.string()));
  }

  if (!file.empty()) clear_patch_file(file);

  const Advised advised = run_advised(build_program(line.operands, line.build), line.run, !file.empty());
  if (file.empty()) return advised.status;
  const Patch patch = make_patch(line.operands, line.build, line.run, advised);
  for (const std::string& remark : patch.remarks) fmt::print(stderr, "ascsim: {}\n", remark);
  if (!patch.diff.empty()) {
    write_patch_file(file, patch.diff);
    fmt::print(stderr, "ascsim: apply it with: patch -p1 < {}\n", file.string());
  }
  return advised.status;
}

const bool kAdded =
    add_command({"advise", "SOURCE... [options] [-- ARGS]",
                 "Run a program, then judge each barrier: needed, redundant or too strong.", advise});

}  // namespace
}  // namespace ascsim::tools
