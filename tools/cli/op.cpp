#include <algorithm>

#include "tools/cli/op_all.h"
#include "tools/library/host_sources.h"
#include "tools/op_build/operator_folder.h"

namespace ascsim::tools {
namespace {

int run_operator(const Command& command, const Words& arguments) {
  const bool wants_help = std::ranges::count(arguments, "--help") + std::ranges::count(arguments, "-h") != 0;
  if (std::ranges::any_of(
          arguments, [](const std::string& word) { return word == "--all" || word.starts_with("--all="); }) &&
      !wants_help)
    return run_all_operators(command, arguments);
  po::options_description own("Options of op");
  own.add_options()("init", po::value<std::string>()->value_name("FOLDER"),
                    "write a first description for the operator in FOLDER");
  if (wants_help) own.add(survey_option_list());
  CommandLine line = parse_program_command(command, arguments, own);
  if (line.values.count("init") != 0) {
    const fs::path folder = line.values["init"].as<std::string>();
    if (!line.operands.empty()) throw std::runtime_error("op --init takes one folder");
    if (!line.names_chip) line.build.arch = library::arch_of_operator(folder);
    init_operator(folder, line.build, line.run, line.op);
    return kClean;
  }
  if (!line.is_operator)
    throw std::runtime_error("op needs one operator's folder, or one description, a .toml file");
  return run_program(build_program(line.operands, line.build), line.run).status;
}

const bool kAdded = add_command(
    {"op", "FOLDER | DESCRIPTION.toml | --all LIBRARY | --init FOLDER  [options]",
     "Run a framework operator, with its own tiling function, and compare its outputs.", run_operator});

}  // namespace
}  // namespace ascsim::tools
