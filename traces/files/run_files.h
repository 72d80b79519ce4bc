// The files of one run, which replace those of the run before as a set.
#pragma once

#include <functional>
#include <memory>

#include "traces/files/output_file.h"
#include "traces/files/output_folder.h"
#include "traces/output_options.h"

namespace ascsim::traces {

struct Report;

struct SavedTensor {
  fs::path file;
  std::function<void(OutputFile&)> write;
};

/// Removes the reports of an earlier run from the output folder, if there is one, so that they cannot pass
/// for this run's.
void remove_reports(const fs::path& folder);
/// The same, but throws if a file of the user's has the name of a report that `options` ask for.
void make_way_for_reports(const OutputOptions& options);

class RunFiles {
 public:
  /// Absolute, since the program may change its working folder.
  explicit RunFiles(const OutputOptions& options)
      : options_(options), folder_(fs::absolute(options.folder)) {}

  const fs::path& folder() const { return folder_; }

  /// Saves it with the reports.
  void add(SavedTensor tensor);
  /// The run reads these, so they stay even if an earlier run saved them.
  void keep(const std::vector<fs::path>& files);

  /// Returns the names of the reports that were written. A file that cannot be written is left out and
  /// passed to `failed`, and the others are written again from a new `report()`, so that they tell of it.
  std::vector<std::string> write(const std::function<const Report&()>& report,
                                 const std::function<void(const std::string& why)>& failed) const;

 private:
  OutputOptions options_;
  fs::path folder_;
  std::vector<SavedTensor> tensors_;
  std::vector<fs::path> in_use_;
};

}  // namespace ascsim::traces
