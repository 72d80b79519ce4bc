// How one element of GM came to have its value.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/events/observer.h"

namespace ascsim::traces {

struct HistoryStep {
  std::uint32_t depth = 0;  // it grows where a step has several operands to account for
  std::string text;
  Site site = 0;  // 0 for what no instruction did
  Place place{};
  Cycles cycle = 0;  // at which it ended
  bool begins_branch = false;
};

struct History {
  std::string element;  // "y[37]"
  std::uint32_t launch = 0;
  bool written = false;
  std::vector<HistoryStep> steps{};  // the latest first
};

}  // namespace ascsim::traces
