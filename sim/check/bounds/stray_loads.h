// A `Reg::` load always takes a whole register, and the lanes beyond its buffer seldom reach a result.
#pragma once

#include <span>
#include <vector>

#include "models/vf/vector_function.h"

namespace ascsim::check {

/// A load or store of a vector function that may reach beyond `home`.
struct Suspect {
  std::uint32_t op = 0;
  Range home;
};

/// Whether what these loads, in program order, find outside their buffers changes what the function stores.
/// It has executed on `ub`.
bool loads_matter(const isa::VectorFunction& function, std::span<const std::uint8_t> ub,
                  std::span<const Suspect> loads);

}  // namespace ascsim::check
