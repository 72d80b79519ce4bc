#include <fmt/core.h>

#include "sim/session/options.h"
#include "tools/cli/command_line.h"
#include "tools/driver/attempt.h"
#include "tools/kernel_tests/test_program.h"
#include "traces/files/run_files.h"

namespace ascsim::tools {
namespace {

fs::path operator_folder(const Words& operands) {
  if (operands.size() != 1 || !fs::is_directory(operands.front()))
    throw std::runtime_error("test needs the folder of one operator");
  const std::string folder = fs::canonical(operands.front());
  return folder.substr(0, folder.rfind(std::string("/") + kKernelTests));
}

fs::path opbase_of(const OperatorOptions& options) {
  fs::path opbase;
  for (const std::string& setting : options.overrides) {
    if (!setting.starts_with("opbase="))
      throw std::runtime_error("test takes no --set, since it reads no description");
    opbase = setting.substr(setting.find('=') + 1);
  }
  return opbase;
}

int test(const Command& command, const Words& arguments) {
  const CommandLine line = parse_program_options(command, arguments);
  const fs::path folder = operator_folder(line.operands);
  const library::Library library(folder, opbase_of(line.op));
  const std::vector<Suite> suites = suites_of(folder, line.names_chip ? line.build.arch : std::nullopt);
  const RunOptions given = parse_run_options(line.run.option_words);
  Status worst = kClean;
  for (const Suite& suite : suites) {
    // The tests run in a folder of their own.
    const std::string title = fmt::format("{}-{}", suite.name, name(suite.arch));
    const fs::path out = fs::absolute(given.output.folder);
    RunRequest run = line.run;
    run.arch = suite.arch;
    run.option_words.push_back("--out=" + (suites.size() > 1 ? out / title : out).string());
    if (!given.chip_file.empty())
      run.option_words.push_back("--chip=" + fs::absolute(given.chip_file).string());
    const RunOptions options = parse_run_options(run.option_words);
    if (fs::exists(options.output.folder)) traces::make_way_for_reports(options.output);
    begin_attempt(options.output, chip_of(options, suite.arch));
    if (suites.size() > 1) fmt::print(stderr, "== {}\n", title);
    try {
      worst = std::max(worst, run_suite(suite, folder, library, line.build, run, line.op.names_auto_sync));
    } catch (const CompileError& error) {
      std::fputs(error.what(), stderr);
      report_failed_attempt(error);
      worst = std::max(worst, kBadUsage);
    }
  }
  return worst;
}

const bool kAdded = add_command({"test", "FOLDER [options] [-- GTEST_OPTION...]",
                                 "Build and run the ICPU_RUN_KF unit tests of a library's operator.", test});

}  // namespace
}  // namespace ascsim::tools
