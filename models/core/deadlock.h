// Says who waits for what, once nothing on the chip can move.
#pragma once

#include <memory>
#include <vector>

#include "models/core/vector_core.h"
#include "models/events/finding.h"

namespace ascsim {

Finding explain_deadlock(const std::vector<std::unique_ptr<VectorCore>>& cores,
                         const CrossCoreUnit& cross_core, const RunContext& context);

}  // namespace ascsim
