// A race in the user's words.
#pragma once

#include <string>

#include "models/events/finding.h"
#include "sim/check/statements.h"

namespace ascsim::check {

/// The message and the fix, without notes.
Finding describe_race(const Race& race, const UsedFlags& used, bool auto_sync);

/// `buffer` is the site that allocated the bytes, or 0.
std::string describe_access(const RaceEnd& end, Space space, std::uint32_t core, Site buffer);

}  // namespace ascsim::check
