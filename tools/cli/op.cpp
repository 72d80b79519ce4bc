#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>

#include "tools/cli/op_all.h"
#include "tools/library/host_sources.h"
#include "tools/op_build/operator_folder.h"

namespace ascsim::tools {
namespace {

/// Runs the operator again for the history, which the reports then have too.
void explain_worst_mismatch(const fs::path& program, RunRequest request, const fs::path& report) {
  const boost::json::object first = boost::json::parse(read_file(report)).as_object();
  const boost::json::value* const outputs = first.if_contains("outputs");
  if (outputs == nullptr || !first.at("histories").as_array().empty()) return;
  for (const boost::json::value& output : outputs->as_array()) {
    const boost::json::value* const comparison = output.as_object().if_contains("comparison");
    if (comparison == nullptr || comparison->at("differing") == 0) continue;
    const ScratchFolder scratch;
    request.log = scratch / "log";
    request.option_words.push_back(fmt::format("--why={}:{}", output.at("name").as_string().c_str(),
                                               comparison->at("worst_element").to_number<std::uint64_t>()));
    if (run_program(program, request).report.empty()) return;
    const boost::json::value second = boost::json::parse(read_file(report));
    for (const boost::json::value& history : second.at("histories").as_array())
      fmt::print(stderr, "\nThe worst element is {}", history.at("text").as_string().c_str());
    return;
  }
}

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
  const fs::path program = build_program(line.operands, line.build);
  const RunResult result = run_program(program, line.run);
  if (result.status != kClean && !result.report.empty())
    explain_worst_mismatch(program, line.run, result.report);
  return result.status;
}

const bool kAdded = add_command(
    {"op", "FOLDER | DESCRIPTION.toml | --all LIBRARY | --init FOLDER  [options]",
     "Run a framework operator, with its own tiling function, and compare its outputs.", run_operator});

}  // namespace
}  // namespace ascsim::tools
