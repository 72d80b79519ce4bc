// Which accesses of a vector function may leave their buffers, judged by their addresses alone.
#pragma once

#include <vector>

#include "sim/check/bounds/origins.h"
#include "sim/check/bounds/stray_loads.h"

namespace ascsim::check {

/// The most that it may touch.
Range reach_of(const isa::RegisterOp& op);

/// It is the same for tile after tile.
struct AddressPlan {
  AddressPlan(const isa::VectorFunction& function, const Origins& origins);

  std::vector<Suspect> suspects;
  std::vector<std::uint32_t> homeless;  // the accesses whose buffer is not known
  std::uint64_t digest = 0;             // of all accesses
};

}  // namespace ascsim::check
