#include "traces/run_record.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "traces/profiler.h"
#include "traces/text.h"
#include "traces/writers/writers.h"

namespace ascsim::traces {
namespace {

namespace fs = std::filesystem;

struct Output {
  const char* file;
  bool (*wanted)(const OutputOptions&);
  void (*write)(const Report&, OutputFile&);
};

constexpr bool always(const OutputOptions& /*options*/) { return true; }
constexpr bool traced(const OutputOptions& options) { return options.trace != TraceLevel::none; }
constexpr bool csv(const OutputOptions& options) { return options.csv; }
constexpr bool vcd(const OutputOptions& options) { return options.vcd; }
constexpr bool sarif(const OutputOptions& options) { return options.sarif; }

constexpr std::size_t kTimelineWidth = 72;

constexpr Output kOutputs[] = {
    {"report.json", always, write_report_json},
    {"report.html", always, write_page},
    {"trace.json", traced, write_chrome_trace},
    {"trace.vcd", vcd, write_vcd},
    {"findings.sarif", sarif, write_sarif},
    {"OpBasicInfo.csv", csv, write_basic_info_csv},
    {"PipeUtilization.csv", csv, write_pipe_utilization_csv},
    {"code_exe.csv", csv, write_code_csv},
    {"instr_exe.csv", csv, write_instruction_csv},
};

/// Absolute, since the program may change its working folder. What an earlier run left is removed now, so
/// that it cannot pass for the result of this one.
fs::path prepare_folder(const std::string& name) {
  std::error_code error;
  fs::create_directories(name, error);
  if (error) throw std::system_error(error, "cannot make the output folder " + name);
  fs::path folder = fs::absolute(name);
  const OutputFile writable(folder / kOutputs[0].file);
  for (const Output& output : kOutputs) fs::remove(folder / output.file, error);
  return folder;
}

}  // namespace

struct RunRecord::Parts {
  OutputOptions options;
  ChipSpec chip;
  SourceMap& sources;
  fs::path folder = prepare_folder(options.folder);
  Profiler profiler{options, chip, folder};
  std::vector<SyncVerdict> verdicts{};
};

RunRecord::RunRecord(const OutputOptions& options, const ChipSpec& chip, SourceMap& sources)
    : parts_(new Parts{options, chip, sources}) {}

RunRecord::~RunRecord() = default;

Observer& RunRecord::observer() { return parts_->profiler; }

void RunRecord::add_verdict(SyncVerdict verdict) { parts_->verdicts.push_back(std::move(verdict)); }

bool RunRecord::finish(const FindingLog& findings) {
  const OutputOptions& options = parts_->options;
  const Profile& profile = parts_->profiler.finish();
  const Report report(options, parts_->chip, profile, parts_->sources,
                      place_findings(findings.all(), parts_->sources, options.strict), parts_->verdicts);

  // One file that cannot be written costs neither the others nor the summary.
  std::string failures;
  std::string written;
  for (const Output& output : kOutputs) {
    if (!output.wanted(options)) continue;
    try {
      fs::create_directories(parts_->folder);
      OutputFile file(parts_->folder / output.file);
      output.write(report, file);
      file.commit();
      written += fmt::format("{}{}", written.empty() ? "" : ", ", output.file);
    } catch (const std::exception& error) {
      failures += fmt::format("ascsim: error: {}\n", printable(error.what()));
    }
  }

  const char* no_colour = std::getenv("NO_COLOR");
  std::string text = summary(report, stderr_is_terminal() && (no_colour == nullptr || *no_colour == '\0'));
  if (options.timeline && failures.empty()) text += text_timeline(report, kTimelineWidth);
  if (!written.empty()) text += fmt::format("files in {}: {}\n", printable(options.folder), written);
  std::fflush(stdout);
  std::fputs((text + failures).c_str(), stderr);
  return report.findings.count(Severity::error) != 0 || !failures.empty();
}

}  // namespace ascsim::traces
