// Which pipe limits a launch that has cube cores.
#pragma once

#include "traces/profile/profile.h"

namespace ascsim::traces {

/// One entry, whose cycles are those that M does not spend at its peak rate; none for an unfinished launch.
std::vector<Slowdown> diagnose_cube(const ChipSpec& chip, const Launch& launch,
                                    const ActivityTable& activities, Site site);

}  // namespace ascsim::traces
