// The part of a run that a forked child did, on its way to the process that reports.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/events/finding.h"
#include "traces/findings/written_sites.h"
#include "traces/profile/profile.h"

namespace ascsim::traces {

/// Only a process that shares this one's libraries through `fork` can read the result.
std::string pack_part(const Profile& profile, std::vector<Finding> findings, SourceMap& sources);

/// Its launches follow those in `profile`. Its events are left out once the trace has `trace_limit`.
void add_part(std::string_view packed, std::uint64_t trace_limit, Profile& profile,
              std::vector<Finding>& findings, WrittenSites& sites);

}  // namespace ascsim::traces
