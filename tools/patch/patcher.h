// `advise --patch`: makes the repairs in a copy of the user's sources, and proves them by running it.
#pragma once

#include <map>
#include <optional>
#include <set>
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
  std::multiset<std::uint64_t> results;  // for each launch, a hash of what it left in GM
};

/// Only the status is known unless it is `for_patch`.
Advised run_advised(const fs::path& program, RunRequest request, bool for_patch);

struct Patch {
  std::string diff;  // empty: there is none
  Words remarks;     // for the user
};

/// `first` is the run of the sources as they are.
Patch make_patch(const Words& inputs, const BuildOptions& options, const RunRequest& request,
                 const Advised& first);

}  // namespace ascsim::tools
