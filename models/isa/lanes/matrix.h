// The arithmetic of Mmad, on floats.
#pragma once

#include <cstddef>
#include <cstdint>

#include "models/isa/dtype.h"

namespace ascsim::lanes {

/// Turns `count` elements, a multiple of 16, into floats.
void widen(float* to, const std::uint8_t* from, std::size_t count, DType type);

/// A strip of 16 rows of A: fractals of `c0` columns, `fractal_step` floats apart.
struct Strip {
  const float* first;
  std::size_t c0;
  std::size_t fractal_step;
};

/// Adds to a fractal of 16 by 16 sums the products of `a` with `k` rows of 16 floats. Each product is added
/// with one rounding, by rising k, so that every host gives the same bits.
void accumulate(float* sums, const Strip& a, const float* b, std::size_t k);

}  // namespace ascsim::lanes
