#include "tools/driver/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <cstring>

#include "sim/runtime/options.h"

namespace ascsim::tools {
namespace {

/// Left to the program, this fault would look like its own failure.
void require_writable(const fs::path& folder) { const ScratchFolder probe(folder); }

bool has_error(const fs::path& report, bool strict) {
  const boost::json::value root = boost::json::parse(read_file(report));
  return std::ranges::any_of(root.at("findings").as_array(), [&](const boost::json::value& finding) {
    return finding.at("severity") == "error" || (strict && finding.at("severity") == "warning");
  });
}

}  // namespace

RunResult run_program(const fs::path& program, const RunRequest& request) {
  const RunOptions options = parse_run_options(request.option_words);
  const fs::path report = request.folder / options.output.folder / "report.json";
  require_writable(report.parent_path());
  const std::string earlier_report = file_stamp(report);

  Process process{Words{program} + request.arguments, request.environment, request.folder, request.log};
  process.environment["ASCSIM_OPTIONS"] = join_option_words(request.option_words);
  RunResult result{.ending = execute(process)};
  if (result.ending.signal && request.log.empty()) {
    fmt::print(stderr, "ascsim: the program was killed by a signal: {}\n", strsignal(result.ending.signal));
  }

  // The program can return any status itself, so only its report says whether ascsim found an error.
  if (file_stamp(report) != earlier_report && fs::exists(report)) result.report = report;
  if (result.ending.ok()) return result;
  const bool found_error = !result.report.empty() && has_error(report, options.output.strict);
  result.status = found_error ? kFoundError : kProgramFailed;
  return result;
}

}  // namespace ascsim::tools
