// How an output differs from what was expected.
#pragma once

#include <functional>

#include "tools/op/description.h"

namespace ascsim::op {

/// Prints the verdict, with the worst elements and `origin(element)` for each. Returns whether all agree.
bool compare(const std::string& label, const Array& got, const TensorEntry& entry,
             const std::function<std::string(std::size_t)>& origin);

}  // namespace ascsim::op
