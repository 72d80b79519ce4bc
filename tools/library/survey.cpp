#include "tools/library/survey.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tools/compare/run_log.h"
#include "tools/driver/run.h"
#include "tools/library/host_sources.h"
#include "tools/op_build/operator_folder.h"
#include "traces/files/output_folder.h"
#include "traces/files/own_files.h"

namespace ascsim::library {

using namespace tools;
using Stage = Surveyed::Stage;

std::vector<Candidate> operators_to_survey(const Words& roots, std::optional<Arch> arch) {
  std::vector<Candidate> candidates;
  std::set<fs::path> seen;
  std::map<fs::path, int> uses;
  for (const std::string& root : roots) {
    if (!fs::is_directory(root)) throw std::runtime_error(fmt::format("--all: there is no folder {}", root));
    for (const fs::path& folder : operator_folders_in(root)) {
      if (!seen.insert(fs::canonical(folder)).second || !fs::is_directory(folder / "op_kernel")) continue;
      if (arch && !is_defined_for(folder, *arch)) continue;
      for (const std::string& op : operators_defined_in(folder)) {
        const int use = ++uses[op];
        candidates.push_back({shown(folder), op, arch.value_or(arch_of_operator(folder)),
                              use == 1 ? op : fmt::format("{}-{}", op, use)});
      }
    }
  }
  return candidates;
}

std::size_t Surveyed::count(const char* severity) const {
  return std::ranges::count(findings, severity, &compare::SavedFinding::severity);
}

std::string Surveyed::remark() const {
  if (!failure.empty()) return failure;
  for (const char* severity : {"error", "warning"}) {
    const auto first = std::ranges::find(findings, severity, &compare::SavedFinding::severity);
    if (first != findings.end()) return first->kind + (first->place.empty() ? "" : " at " + first->place);
  }
  return "";
}

const char* name(Stage stage) {
  constexpr const char* kNames[] = {"host", "tiling", "kernel", "launched"};
  return kNames[static_cast<int>(stage)];
}

Surveyed survey_operator(const Candidate& candidate, const fs::path& out, const Words& options,
                         int timeout) try {
  const fs::path folder = out / candidate.out;
  const fs::path log = folder / "log.txt";
  traces::OutputFolder(folder).claim(log);
  const Words words = {"op",     candidate.folder,     "--set=operator=" + candidate.op,
                       "--arch", name(candidate.arch), "--trace=none",
                       "--sarif"};
  const tools::Ending ending =
      compare::run_logged(words + options + Words{"--out", folder}, log,
                          fmt::format("{} {}\n", traces::kOperatorLogHeading, candidate.op), timeout);
  Surveyed result{
      .candidate = candidate,
      .status = ending.ok() || ending.status == tools::kFoundError ? ending.status : tools::kProgramFailed};
  const compare::SavedRun run =
      fs::exists(folder / "report.json") ? compare::read_run(folder) : compare::SavedRun{};
  const bool has_inputs = tools::read_file(log).find(tools::kInputsRemark) != std::string::npos;
  const bool refused = !run.failure.empty() && !run.compile_error;
  result.stage = run.launches != 0 ? Stage::launched
                 : has_inputs      ? Stage::kernel
                 : refused         ? Stage::tiling
                                   : Stage::host;
  std::ranges::copy_if(run.findings, std::back_inserter(result.findings),
                       [](const compare::SavedFinding& finding) { return finding.kind != "failure"; });
  if (result.status == tools::kProgramFailed)
    result.failure = ending.status == compare::kTimedOut ? "timed out" : compare::reason_in(log);
  return result;
} catch (const std::exception& error) {
  return {.candidate = candidate, .status = tools::kProgramFailed, .failure = error.what()};
}

}  // namespace ascsim::library
