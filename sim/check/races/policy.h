// How races are judged and reported, where that depends on who asks.
#pragma once

#include <functional>

#include "models/events/site.h"

namespace ascsim::check {

struct Policy {
  /// Whether a comment silences the races of the access at a site. If it is empty, none does.
  std::function<bool(Site)> silenced{};
  /// For comparing runs: each pair of calls that race is a finding, though one fix may remove several.
  bool every_pair = false;
  /// Leaves out the orderings that are only our reading of the documentation, marked † in docs/barriers.md.
  bool documented_only = false;
};

}  // namespace ascsim::check
