#include "tools/cli/command_line.h"

namespace ascsim::tools {
namespace {

int run(const Command& command, const Words& arguments) {
  const CommandLine line = parse_program_command(command, arguments);
  if (line.operands.empty()) throw std::runtime_error("run needs a source file");
  return run_program(build_program(line.operands, line.build), line.run).status;
}

const bool kAdded =
    add_command({"run", "SOURCE... [options] [-- ARGS]",
                 "Compile a program, run it in the current folder, check it and report.", run});

}  // namespace
}  // namespace ascsim::tools
