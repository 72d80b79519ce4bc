#include "tools/cli/command_line.h"
#include "tools/op_build/operator_build.h"

namespace ascsim::tools {
namespace {

int run_operator(const Command& command, const Words& arguments) {
  po::options_description own("Options of op");
  own.add_options()("init", po::value<std::string>()->value_name("FOLDER"),
                    "write a first description for the operator in FOLDER");
  CommandLine line = parse_program_command(command, arguments, own);
  if (line.values.count("init") != 0) {
    const fs::path folder = line.values["init"].as<std::string>();
    if (!line.operands.empty()) throw std::runtime_error("op --init takes one folder");
    if (!line.names_chip) line.build.arch = arch_of_operator(folder);
    init_operator(folder, line.build, line.run);
    return kClean;
  }
  if (!line.is_operator)
    throw std::runtime_error("op needs one description, a .toml file; op --init FOLDER writes one");
  return run_program(build_program(line.operands, line.build), line.run).status;
}

const bool kAdded = add_command(
    {"op", "DESCRIPTION.toml [options] | --init FOLDER",
     "Run a framework operator, with its own tiling function, and compare its outputs.", run_operator});

}  // namespace
}  // namespace ascsim::tools
