#include "tools/compare/sweep_folder.h"

#include <unistd.h>

#include <charconv>

#include "tools/compare/ranking.h"
#include "traces/files/output_folder.h"
#include "traces/files/own_files.h"
#include "traces/files/run_files.h"

namespace ascsim::compare {
namespace {

namespace fs = std::filesystem;

std::optional<std::size_t> variant_in(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  std::size_t number = 0;
  std::from_chars(name.data() + name.find('-') + 1, name.data() + name.size(), number);
  if (number == 0 || name != variant_folder(number - 1) || !entry.is_directory()) return std::nullopt;
  return number - 1;
}

/// The first release began its logs with no heading. They lie beside a report of that release, which has no
/// outcome, or beside none if the variant was rejected.
bool has_released_log(const fs::path& variant, bool among_results) {
  const fs::path report = variant / "report.json";
  return fs::exists(report)
             ? traces::looks_ours(report) && traces::head_of(report).find("\"outcome\"") == std::string::npos
             : among_results;
}

void clear_variant(const fs::path& variant, bool among_results) {
  {
    traces::OutputFolder folder(variant);
    if (has_released_log(variant, among_results)) fs::remove(variant / "log.txt");
    folder.remove_if_ours(variant / "log.txt");
    folder.remove_tensors({});
  }
  traces::remove_reports(variant);
  rmdir(variant.c_str());  // unless the user's files are in it
}

}  // namespace

void clear_sweep_folder(const fs::path& path, std::optional<Shard> shard) {
  const traces::OutputFolder folder(path);
  const std::vector<fs::directory_entry> entries(fs::directory_iterator(path), {});
  const auto is_shard = [](const fs::path& file) {
    return file.filename().native().starts_with("shard-") && file.extension() == ".json";
  };
  bool has_results = traces::looks_ours(path / "sweep.csv");
  for (const fs::directory_entry& entry : entries)
    has_results |= is_shard(entry) && traces::looks_ours(entry);

  for (const char* name : {"sweep.csv", "sweep.svg"}) folder.remove_if_ours(path / name);
  for (const std::string& name : shard ? Cells{shard->file_name()} : Cells{"sweep.csv", "sweep.svg"})
    folder.claim(path / name);
  for (const fs::directory_entry& entry : entries) {
    if (!shard && is_shard(entry)) folder.remove_if_ours(entry);
    const std::optional<std::size_t> variant = variant_in(entry);
    if (variant && (!shard || shard->holds(*variant))) clear_variant(entry, has_results);
  }
}

void write_result(const fs::path& path, const std::function<void(traces::OutputFile&)>& write) {
  const traces::OutputFolder folder(path.parent_path());
  folder.claim(path);
  traces::OutputFile file(path);
  write(file);
  file.commit();
}

}  // namespace ascsim::compare
