// How an output differs from what was expected.
#pragma once

#include <functional>

#include "tools/op/description.h"
#include "traces/outcome.h"

namespace ascsim::op {

/// "y[8, 1000]".
std::string element_name(const std::string& label, const Shape& shape, std::size_t element);

struct Compared {
  traces::Comparison figures;
  std::string verdict;  // "2 of 9009 elements differ from ..."
  /// The worst elements, each with a sentence such as "y[3] is 1, expected 2".
  std::vector<std::pair<std::size_t, std::string>> worst{};
};

/// Leaves out the elements that are marked in `skipped`, unless that is empty.
Compared compare(const std::string& label, const Array& got, const TensorEntry& entry,
                 const std::vector<bool>& skipped);

}  // namespace ascsim::op
