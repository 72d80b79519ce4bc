// Copies within UB that can repeat their source: Copy, Brcb and the dynamic Broadcast.
#pragma once

#include <cstdint>

#include "models/isa/dtype.h"
#include "models/isa/vector/extent.h"

namespace ascsim::isa {

void copy(DType type, const Strided& dst, const Strided& src, const Extent& extent);

/// Copy in counter mode, with `count` elements in each repeat. It leaves the mask registers alone.
void copy_counted(DType type, const Strided& dst, const Strided& src, std::uint64_t count,
                  std::uint32_t repeats);

/// Each repeat reads eight elements and fills a block with each.
void brcb(DType type, const Strided& dst, UbRef src, std::int64_t repeats);

inline constexpr std::uint32_t kMaxBroadcastRank = 9;

/// Dense shapes, in which each axis of `src` is that of `dst` or 1. The caller has checked them.
void broadcast_axes(DType type, UbRef dst, UbRef src, const std::uint32_t* dst_shape,
                    const std::uint32_t* src_shape, std::uint32_t rank);

}  // namespace ascsim::isa
