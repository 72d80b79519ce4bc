#include <fmt/core.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <csignal>
#include <map>

#include "tools/cli/command_line.h"
#include "tools/driver/attempt.h"
#include "tools/driver/diagnostics.h"
#include "traces/terminal.h"
#include "traces/text.h"

namespace ascsim::tools {
namespace {

std::map<std::string, Command>& commands() {
  static std::map<std::string, Command> table;
  return table;
}

std::string overview() {
  std::string text =
      "ascsim runs an Ascend C program on a model of the AI Cores, and reports on its timing and its\n"
      "synchronisation.\n\nUsage: ascsim COMMAND ...    (ascsim COMMAND --help says more; ascsim "
      "--version)\n\n"
      "Commands:\n";
  for (const auto& [name, command] : commands()) {
    text += fmt::format("  {} {}\n      {}\n", name, command.operands, command.summary);
  }
  return text;
}

int dispatch(const Words& words) {
  if (words.empty()) {
    fmt::print(stderr, "{}", overview());
    return kBadUsage;
  }
  const std::string& first = words.front();
  if (first == "--help" || first == "-h" || first == "help") throw Help{overview() + shared_help()};
  if (first == "--version") throw Help{"ascsim " ASCSIM_VERSION "\n"};
  const auto found = commands().find(first);
  if (found == commands().end()) {
    throw std::runtime_error(fmt::format("'{}' is not a command; ascsim --help lists them", first));
  }
  return found->second.main(found->second, Words(words.begin() + 1, words.end()));
}

/// Every command that compiles has this option, so it is taken out here.
bool take_json_errors(Words& words) {
  const auto end = std::ranges::find(words, "--");
  const auto found = std::find(words.begin(), end, "--json-errors");
  if (found == end) return false;
  words.erase(found);
  return true;
}

std::string as_json(const CompileError& error) {
  boost::json::array errors;
  for (const CompilerError& each : errors_in(error.what())) {
    errors.push_back(boost::json::object{{"file", traces::valid_utf8(each.file)},
                                         {"line", each.line},
                                         {"message", traces::valid_utf8(each.message())}});
  }
  return serialize(boost::json::object{{"errors", errors}, {"text", traces::valid_utf8(error.what())}});
}

}  // namespace

std::string Command::usage() const {
  return fmt::format("Usage: ascsim {} {}\n\n{}\n", name, operands, summary);
}

bool add_command(const Command& command) { return commands().emplace(command.name, command).second; }

}  // namespace ascsim::tools

int main(int argc, char** argv) {
  using namespace ascsim::tools;
  // A reader that goes away, or a limit on file sizes, must not cost the exit status.
  std::signal(SIGPIPE, [](int) { ascsim::traces::drop_closed_outputs(); });
  std::signal(SIGXFSZ, [](int) {});
  ascsim::traces::drop_closed_outputs();
  Words words(argv + 1, argv + argc);
  const bool json_errors = take_json_errors(words);
  try {
    return dispatch(words);
  } catch (const Help& help) {
    std::fputs(help.text.c_str(), stdout);
    return kClean;
  } catch (const Exit& exit) {
    report_failed_attempt(exit);
    return exit.status;
  } catch (const CompileError& error) {
    json_errors ? std::puts(as_json(error).c_str()) : std::fputs(error.what(), stderr);
    report_failed_attempt(error);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ascsim: %s\n", error.what());
  }
  return kBadUsage;
}
