// Finds inputs that an operator's host functions accept, so that its user need write no description.
#pragma once

#include "tools/op/cases/case.h"

namespace ascsim::op {

struct Search {
  fs::path folder;
  std::string head;  // the description's top-level keys
  fs::path path;     // where the description will lie
  std::vector<std::string> overrides;
};

/// A whole description, whose first line is a comment on where its inputs come from. If there is none,
/// prints why the best case was refused, and throws a Refusal.
std::string find_description(const Subject& subject, const Search& search);

}  // namespace ascsim::op
