// One of many runs of ascsim, whose messages go to a file.
#pragma once

#include "tools/support/process.h"

namespace ascsim::compare {

inline constexpr int kTimedOut = 124;  // what timeout(1) exits with

/// A `timeout` of 0 is none.
tools::Ending run_logged(tools::Words arguments, const std::filesystem::path& log, const std::string& heading,
                         int timeout);

/// The first line that speaks of an error, or else the last one before ascsim's summary.
std::string reason_in(const std::filesystem::path& log);

}  // namespace ascsim::compare
