// Tells the findings that a baseline lists from those that are new.
#pragma once

#include "traces/findings/baseline.h"
#include "traces/findings/findings.h"

namespace ascsim::traces {

// `run` holds the fields that all findings of a run share: `op`, `program` and `arch`. Severities must not
// have been raised for --strict yet.

/// The entries that would make the standing findings known. Advice fails nothing, and a limit or a failure is
/// not a fault to live with, so those have none.
Baseline baseline_of(const Findings& findings, const KnownFinding& run, SourceMap& sources);

/// Moves the findings that `baseline` lists from `standing` to `known`.
void set_known_aside(Findings& findings, const Baseline& baseline, const KnownFinding& run,
                     SourceMap& sources);

}  // namespace ascsim::traces
