// Runs a program and says what it cost.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ascsim::speed {

struct Cost {
  double cpu_seconds = 0;  // of the whole process and its children
  double own_seconds = 0;  // the number that it printed first, if any
  double peak_bytes = 0;
};

/// Lasts until the benchmark ends, and holds the compile cache and all outputs.
const std::filesystem::path& scratch_folder();

/// Runs in the scratch folder, with `options` as ASCSIM_OPTIONS. Throws with its output if it fails.
Cost run(const std::vector<std::string>& words, const std::string& options = "");

}  // namespace ascsim::speed
