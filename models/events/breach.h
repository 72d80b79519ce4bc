// A broken constraint as a finding, for checks that run later than the call that broke it.
#pragma once

#include <string>

#include "models/events/finding.h"
#include "models/isa/constraint.h"

namespace ascsim {

/// Without a `fix`, the finding states the rule.
Finding finding_of(const isa::Constraint& constraint, Site site, std::string message, std::string fix = {});

}  // namespace ascsim
