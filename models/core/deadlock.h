// Says who waits for what, once nothing on the chip can move.
#pragma once

#include <memory>
#include <vector>

#include "models/core/core.h"
#include "models/events/finding.h"

namespace ascsim {

Finding explain_deadlock(const std::vector<std::unique_ptr<Core>>& cores, const CrossCoreUnit& cross_core,
                         const RunContext& context);

}  // namespace ascsim
