// One reason why a launch is slower than it could be.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/events/site.h"
#include "models/machine/machine.h"

namespace ascsim::traces {

struct Slowdown {
  const char* cause = "";  // as report.json spells it: "late-issue"
  Cycles cycles = 0;       // that removing it would save
  std::vector<Site> sites{};
  std::string message{};
  std::string fix{};
};

}  // namespace ascsim::traces
