// Code that kernels have run although it is not instrumented, so that its accesses to UB and GM go unseen.
#pragma once

#include <vector>

#include "models/events/finding.h"

namespace ascsim::check {

/// Where they ran it, and what it is. The rewriter's output tells this through ascsim/helpers.h.
const std::vector<Note>& unseen_code();

}  // namespace ascsim::check
