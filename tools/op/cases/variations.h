// Small random changes to a case that the host functions have refused.
#pragma once

#include <random>

#include "tools/op/cases/case.h"

namespace ascsim::op {

/// Equal runs make equal changes.
class Variations {
 public:
  /// Strings for attributes come from the host files in `folder`.
  Variations(const Subject& subject, const fs::path& folder);

  Case with_other_attribute(Case found);
  Case with_any_change(Case found);

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  template <class List>
  auto& one_of(List& list) {
    return list[below(std::size(list))];
  }
  /// Mostly one that the case has already, since the extents of different tensors often must agree.
  std::int64_t extent_for(const Case& found);
  void change_input(Case& found);

  const Subject& subject_;
  std::vector<std::string> words_{""};
  std::mt19937 random_;
};

}  // namespace ascsim::op
