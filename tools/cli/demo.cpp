#include <fmt/core.h>

#include <fstream>

#include "tools/cli/command_line.h"
#include "tools/cli/demos.h"
#include "tools/driver/installation.h"

namespace ascsim::tools {

std::map<std::string, Demo> find_demos() {
  constexpr std::string_view kLead = "// demo ";
  std::map<std::string, Demo> demos;
  for (const auto& entry : fs::recursive_directory_iterator(fs::canonical(home_folder() / "kernels"))) {
    if (entry.path().extension() != ".asc") continue;
    std::string line;
    std::getline(std::ifstream(entry.path()), line);
    const std::size_t colon = line.find(": ");
    if (!line.starts_with(kLead) || colon == std::string::npos) continue;
    demos[line.substr(kLead.size(), colon - kLead.size())] = {entry.path(), line.substr(colon + 2)};
  }
  return demos;
}

namespace {

int demo(const Command& command, const Words& arguments) {
  CommandLine line = parse_program_command(command, arguments);
  const std::map<std::string, Demo> demos = find_demos();
  if (line.operands.empty()) {
    for (const auto& [name, demo] : demos) {
      fmt::print("{:16} {}\n{:16} {}\n", name, demo.summary, "", demo.source.string());
    }
    return kClean;
  }
  if (line.operands.size() > 1) {
    throw std::runtime_error(fmt::format("'{}': a demo's own arguments go after --", line.operands[1]));
  }
  const auto found = demos.find(line.operands.front());
  if (found == demos.end()) {
    throw std::runtime_error(
        fmt::format("there is no demo '{}'; ascsim demo lists them", line.operands.front()));
  }
  line.run.our_arguments = true;
  return run_program(build_program({found->second.source}, line.build), line.run).status;
}

const bool kAdded = add_command({"demo", "[NAME] [options] [-- ARGS]",
                                 "Run a bundled kernel as `run` would. With no name, list them.", demo});

}  // namespace
}  // namespace ascsim::tools
