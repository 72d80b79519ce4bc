// Instructions whose addresses come from a tensor of byte offsets: Gather, Gatherb and Scatter.
#pragma once

#include <cstdint>

#include "models/isa/dtype.h"
#include "models/isa/vector/extent.h"

namespace ascsim::isa {

/// The operand that the offsets point into.
struct Indexed {
  UbRef place;
  UbRef offsets;
  std::uint32_t base = 0;  // in bytes, added to every offset
};

void gather(DType type, const Strided& dst, const Indexed& src, const Extent& extent);
void scatter(DType type, const Indexed& dst, const Strided& src, const Extent& extent);

/// Each repeat reads eight offsets and moves the block at each.
void gather_blocks(DType type, const Strided& dst, const Indexed& src, std::int64_t repeats);

}  // namespace ascsim::isa
