#include "models/events/breach.h"

#include <utility>

namespace ascsim {

Finding finding_of(const isa::Constraint& constraint, Site site, std::string message, std::string fix) {
  return {.kind = constraint.kind,
          .severity = constraint.breach == isa::Breach::warning ? Severity::warning : Severity::error,
          .site = site,
          .message = std::move(message),
          .fix = fix.empty() ? constraint.rule : std::move(fix)};
}

}  // namespace ascsim
