// `advise --patch`: makes the repairs in a copy of the user's sources, and proves them by running it.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/advise/source_edit.h"
#include "tools/driver/build.h"
#include "tools/driver/run.h"

namespace ascsim::tools {

/// A run under `advise`.
struct Advised {
  Status status = kClean;
  std::uint64_t cycles = 0;
  std::vector<advise::Repair> repairs;
};

Advised run_advised(const fs::path& program, RunRequest request);

struct Patch {
  std::string diff;  // empty: there is none
  Words remarks;     // for the user
};

/// `first` is the run of the sources as they are.
Patch make_patch(const Words& inputs, const BuildOptions& options, const RunRequest& request,
                 const Advised& first);

}  // namespace ascsim::tools
