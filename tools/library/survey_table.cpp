#include "tools/library/survey_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json.hpp>
#include <set>

#include "tools/compare/table.h"
#include "traces/text.h"

namespace ascsim::library {
namespace {

namespace json = boost::json;
using Stage = Surveyed::Stage;

constexpr std::size_t kMostRemarkBytes = 140;

}  // namespace

std::string survey_table(const Survey& survey) {
  std::vector<compare::Cells> rows = {{"operator", "arch", "stage", "errors", "warnings", ""}};
  for (const Surveyed& each : survey) {
    std::string remark = traces::printable(each.remark());
    if (remark.size() > kMostRemarkBytes)
      remark = traces::valid_utf8(remark.substr(0, kMostRemarkBytes)) + "...";
    const auto count = [&](const char* severity) {
      return each.stage == Stage::launched ? std::to_string(each.count(severity)) : "-";
    };
    rows.push_back({each.candidate.out, name(each.candidate.arch), name(each.stage), count("error"),
                    count("warning"), (each.known ? "known: " : "") + remark});
  }
  return compare::format_table(rows, "<<<>><");
}

std::string survey_summary(const Survey& survey) {
  const auto at = [&](Stage stage) { return std::ranges::count(survey, stage, &Surveyed::stage); };
  return fmt::format(
      "{}: {} launched, of which {} with errors; {} stopped at their host files, {} at tiling and {} at "
      "their kernel",
      traces::counted(survey.size(), "operator"), at(Stage::launched),
      std::ranges::count_if(survey, [](const Surveyed& each) { return each.count("error") != 0; }),
      at(Stage::host), at(Stage::tiling), at(Stage::kernel));
}

void write_survey_csv(const Survey& survey, traces::OutputFile& file) {
  using traces::csv_field;
  file << "operator,folder,arch,stage,errors,warnings,report,remark\n";
  for (const Surveyed& each : survey) {
    const Candidate& candidate = each.candidate;
    file << fmt::format("{},{},{},{},{},{},{},{}\n", csv_field(candidate.op),
                        csv_field(candidate.folder.string()), name(candidate.arch), name(each.stage),
                        each.count("error"), each.count("warning"), csv_field(candidate.out.string()),
                        csv_field(each.remark()));
  }
}

void write_survey_sarif(const Survey& survey, const fs::path& out, traces::OutputFile& file) {
  json::array results;
  std::set<std::string> kinds;
  for (const Surveyed& each : survey) {
    const fs::path own = out / each.candidate.out / "findings.sarif";
    json::array theirs;
    if (fs::exists(own)) theirs = json::parse(tools::read_file(own)).at_pointer("/runs/0/results").as_array();
    if (theirs.empty() && !each.failure.empty()) {
      theirs.push_back(json::object{{"ruleId", "failure"},
                                    {"level", "error"},
                                    {"message", json::object{{"text", traces::valid_utf8(each.failure)}}}});
    }
    for (json::value& result : theirs) {
      json::object& fields = result.as_object();
      kinds.emplace(fields["ruleId"].as_string());
      fields["properties"] = {
          {"operator", each.candidate.op}, {"arch", name(each.candidate.arch)}, {"stage", name(each.stage)}};
      if (each.known) fields["baselineState"] = "unchanged";
      results.push_back(result);
    }
  }
  json::array rules;
  for (const std::string& kind : kinds) rules.push_back(json::object{{"id", kind}});
  // It begins as a run's own does, by which ascsim knows it for its own.
  file << fmt::format(R"({{
  "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
  "version": "2.1.0",
  "runs": [{{"tool": {{"driver": {{"name": "ascsim", "rules": {}}}}}, "results": {}}}]
}}
)",
                      json::serialize(rules), json::serialize(results));
}

}  // namespace ascsim::library
