#include "tools/cli/op_all.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/parsers.hpp>

#include "sim/session/options.h"
#include "tools/compare/sweep_folder.h"
#include "tools/library/survey_table.h"
#include "tools/support/parallel.h"
#include "traces/files/output_folder.h"
#include "traces/findings/baseline.h"
#include "traces/text.h"

namespace ascsim::tools {
namespace {

using namespace library;

struct Settings {
  po::variables_map values;
  Words passed_on;  // to each operator's run
  std::optional<Arch> arch;
  traces::OutputOptions output;
};

Settings parse_settings(const Command& command, const Words& arguments) {
  const auto style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  const po::options_description options = survey_option_list();
  const po::parsed_options parsed =
      po::command_line_parser(arguments).options(options).style(style).allow_unregistered().run();
  Settings settings{.passed_on = po::collect_unrecognized(parsed.options, po::include_positional)};
  po::store(parsed, settings.values);
  if (settings.values["jobs"].as<int>() < 1) throw std::runtime_error("--jobs takes 1 or more");
  if (settings.values["timeout"].as<int>() < 0) throw std::runtime_error("--timeout takes 0 or more");

  // A mistake in the other options is told once, and not by every run.
  const CommandLine line = parse_program_options(command, settings.passed_on);
  if (!line.operands.empty())
    throw std::runtime_error(
        fmt::format("the folders go right after --all, and '{}' does not", line.operands.front()));
  if (line.names_chip) settings.arch = line.build.arch;
  settings.output = parse_run_options(line.run.option_words).output;
  return settings;
}

/// An operator that does not launch is known by its stage, so that one which stops earlier than before is
/// new.
traces::KnownFinding failure_of(const Surveyed& each) {
  return {.op = each.candidate.op,
          .arch = name(each.candidate.arch),
          .kind = "failure",
          .severity = "error",
          .code = fmt::format("stops at the stage: {}", name(each.stage))};
}

/// Two folders may define one name, so the runs write their parts apart. Other shards' entries stay.
void write_baseline(const Survey& survey, const fs::path& parts, const fs::path& file) {
  std::map<traces::KnownFinding, traces::Baseline> by_operator;
  for (const Surveyed& each : survey) {
    traces::Baseline& entries = by_operator[{.op = each.candidate.op, .arch = name(each.candidate.arch)}];
    if (each.known) entries[failure_of(each)] = 1;
    if (fs::exists(parts / each.candidate.out))
      traces::merge_baseline(entries, traces::load_baseline(parts / each.candidate.out));
  }
  for (const auto& [run, entries] : by_operator) traces::update_baseline(file, run, entries);
}

}  // namespace

po::options_description survey_option_list() {
  po::options_description options("Options of op --all", 110, 70);
  auto add = options.add_options();
  add("all", po::value<Words>()->multitoken()->value_name("FOLDER..."),
      "run every operator in or below the folders");
  add("jobs", po::value<int>()->value_name("N")->default_value(cpu_count(), "all CPUs"),
      "how many run at once");
  add("timeout", po::value<int>()->value_name("SECONDS")->default_value(600),
      "give up on one after this long; 0 is never");
  add("shard", po::value<std::string>()->value_name("I/N"), "run only part I of N, counted from 1");
  return options;
}

int run_all_operators(const Command& command, const Words& arguments) {
  const Settings settings = parse_settings(command, arguments);
  const fs::path out = settings.output.folder;
  const traces::Baseline known = traces::open_baseline(settings.output);
  const bool writes_baseline = !settings.output.write_baseline.empty();
  const ScratchFolder parts;
  const bool is_part = settings.values.count("shard") != 0;
  const compare::Shard shard =
      is_part ? compare::Shard::parse(settings.values["shard"].as<std::string>()) : compare::Shard{};
  const std::vector<Candidate> all = operators_to_survey(settings.values["all"].as<Words>(), settings.arch);
  if (all.empty()) {
    throw std::runtime_error(
        fmt::format("--all: no folder there has an op_kernel, and an op_host that defines an operator{}",
                    settings.arch ? fmt::format(" for {}", name(*settings.arch)) : ""));
  }
  const std::string stem =
      is_part ? fmt::format("operators-{}-of-{}", shard.number, shard.count) : "operators";
  const fs::path csv = out / (stem + ".csv");
  const fs::path sarif = out / (stem + ".sarif");
  for (const fs::path& file : {csv, sarif}) traces::OutputFolder(out).claim(file);

  Survey survey;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (shard.holds(index)) survey.push_back({all[index]});
  }
  run_in_parallel(survey.size(), settings.values["jobs"].as<int>(), "operators", [&](std::size_t index) {
    Surveyed& each = survey[index];
    const Words part = writes_baseline ? Words{"--write-baseline", parts / each.candidate.out} : Words{};
    each =
        survey_operator(each.candidate, out, settings.passed_on + part, settings.values["timeout"].as<int>());
    each.known =
        each.stage != Surveyed::Stage::launched && (writes_baseline || known.contains(failure_of(each)));
    // A CI log has no line to rewrite.
    if (!traces::stderr_is_terminal())
      fmt::print(stderr, "ascsim: [{}/{}] {}: {}\n", index + 1, survey.size(), each.candidate.out.string(),
                 name(each.stage));
  });

  if (writes_baseline) write_baseline(survey, parts.path(), settings.output.write_baseline);
  std::fputs(survey_table(survey).c_str(), stdout);
  std::fflush(stdout);
  compare::write_result(csv, [&](traces::OutputFile& file) { write_survey_csv(survey, file); });
  compare::write_result(sarif, [&](traces::OutputFile& file) { write_survey_sarif(survey, out, file); });
  fmt::print(stderr, "ascsim: {}\nfiles in {}: {}.csv, {}.sarif, and a folder for each operator\n",
             survey_summary(survey), out.string(), stem, stem);
  int status = kClean;
  for (const Surveyed& each : survey) status = std::max(status, each.known ? kClean : each.status);
  return status;
}

}  // namespace ascsim::tools
