#include "traces/files/run_files.h"

#include <list>

#include "traces/writers/writers.h"

namespace ascsim::traces {
namespace {

struct Output {
  const char* file;
  bool (*wanted)(const OutputOptions&);
  void (*write)(const Report&, OutputFile&);
};

constexpr bool always(const OutputOptions& /*options*/) { return true; }
constexpr bool page(const OutputOptions& options) { return options.page; }
constexpr bool traced(const OutputOptions& options) { return options.trace != TraceLevel::none; }
constexpr bool csv(const OutputOptions& options) { return options.csv; }
constexpr bool vcd(const OutputOptions& options) { return options.vcd; }
constexpr bool sarif(const OutputOptions& options) { return options.sarif; }

// report.json is the first to be removed and to get room on the disk, and the last to appear.
constexpr Output kOutputs[] = {
    {"report.json", always, write_report_json},
    {"report.html", page, write_page},
    {"trace.json", traced, write_chrome_trace},
    {"trace.vcd", vcd, write_vcd},
    {"findings.sarif", sarif, write_sarif},
    {"OpBasicInfo.csv", csv, write_basic_info_csv},
    {"PipeUtilization.csv", csv, write_pipe_utilization_csv},
    {"code_exe.csv", csv, write_code_csv},
    {"instr_exe.csv", csv, write_instruction_csv},
};

struct Job {
  fs::path path;
  std::function<void(OutputFile&)> write;
  bool is_tensor = false;
  std::unique_ptr<OutputFile> file{};
};

}  // namespace

void remove_reports(const fs::path& path) {
  if (std::error_code unreadable; !fs::is_directory(path, unreadable)) return;
  const OutputFolder folder(path);
  for (const Output& output : kOutputs) folder.remove_if_ours(path / output.file);
}

void make_way_for_reports(const OutputOptions& options) {
  const fs::path path = options.folder;
  const OutputFolder folder(path);
  for (const Output& output : kOutputs) folder.remove_if_ours(path / output.file);
  for (const Output& output : kOutputs) {
    if (output.wanted(options)) folder.claim(path / output.file);
  }
}

void RunFiles::add(SavedTensor tensor) {
  tensor.file = fs::absolute(tensor.file);
  tensors_.push_back(std::move(tensor));
}

void RunFiles::keep(const std::vector<fs::path>& files) {
  for (const fs::path& file : files) in_use_.push_back(fs::absolute(file));
}

std::vector<std::string> RunFiles::write(const std::function<const Report&()>& report,
                                         const std::function<void(const std::string& why)>& failed) const
    try {
  OutputFolder folder(folder_);
  std::list<Job> jobs;
  for (const Output& output : kOutputs) {
    folder.remove_if_ours(folder_ / output.file);
    if (output.wanted(options_))
      jobs.push_back({folder_ / output.file, [&](OutputFile& file) { output.write(report(), file); }});
  }
  folder.remove_tensors(in_use_);
  for (const SavedTensor& tensor : tensors_) jobs.push_back({tensor.file, tensor.write, true});

  for (auto job = jobs.begin(); job != jobs.end();) {
    try {
      folder.claim(job->path);
      fs::create_directories(job->path.parent_path());
      job->file = std::make_unique<OutputFile>(job->path);
      job->write(*job->file);
      job->file->close();
      if (job->is_tensor) folder.list_tensor(job->path, job->file->part());
      ++job;
    } catch (const std::exception& error) {
      failed(error.what());
      jobs.erase(job);
      for (Job& other : jobs) other.file.reset();
      job = jobs.begin();
    }
  }

  std::vector<std::string> names;
  for (auto job = jobs.rbegin(); job != jobs.rend(); ++job) {
    job->file->commit();
    if (!job->is_tensor) names.insert(names.begin(), job->path.filename());
  }
  return names;
} catch (const std::exception& error) {
  failed(error.what());
  return {};
}

}  // namespace ascsim::traces
