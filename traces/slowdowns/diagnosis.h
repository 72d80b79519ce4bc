// Why a launch is slow.
#pragma once

#include <span>

#include "traces/slowdowns/sample.h"
#include "traces/slowdowns/slowdown.h"

namespace ascsim::traces {

struct CoreLoad {
  std::uint32_t core = 0;
  Cycles end = 0;  // of its last block
};

/// The largest first. Those that would save little are left out. `gm_bytes` went to or came from behind L2.
std::vector<Slowdown> diagnose(const ChipSpec& chip, const Sample& sample, std::span<const CoreLoad> cores,
                               std::uint64_t gm_bytes, Site launch);

}  // namespace ascsim::traces
