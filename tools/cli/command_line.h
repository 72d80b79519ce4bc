// The command line of a command that builds and runs a program.
#pragma once

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/variables_map.hpp>

#include "tools/cli/command.h"
#include "tools/op_build/operator_build.h"

namespace ascsim::tools {

namespace po = boost::program_options;

struct CommandLine {
  Words operands;
  po::variables_map values;  // of the command's own options
  BuildOptions build;
  RunRequest run;           // with the words after `--`
  bool names_chip = false;  // by its architecture, its name or its file
  OperatorOptions op;
  /// The operand was an operator's folder or description, and has been replaced by the program that runs it.
  bool is_operator = false;
};

/// Reads `own` options, the build and run options, and ASCSIM_OPTIONS. Throws Help, or an error for the user.
CommandLine parse_program_command(const Command& command, const Words& arguments,
                                  const po::options_description& own = {});

/// The same, but it leaves the operands and the output folder alone.
CommandLine parse_program_options(const Command& command, const Words& arguments,
                                  const po::options_description& own = {});

/// The same for a command that has only its own options.
CommandLine parse_plain_command(const Command& command, const Words& arguments,
                                const po::options_description& own = {});

/// The build options, the run options, the exit statuses and the environment.
std::string shared_help();

}  // namespace ascsim::tools
