// Which accesses of a vector function may leave their buffers, judged by their addresses alone.
#pragma once

#include <vector>

#include "sim/check/bounds/origins.h"
#include "sim/check/bounds/stray_loads.h"

namespace ascsim::check {

/// It is the same for tile after tile.
struct AddressPlan {
  AddressPlan(const isa::VectorFunction& function, const Origins& origins);

  std::vector<Suspect> suspects;
  /// Of each access in its source whose buffer has to be inferred.
  std::vector<std::uint32_t> first_ops;
};

}  // namespace ascsim::check
