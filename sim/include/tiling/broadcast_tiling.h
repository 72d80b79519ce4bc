// The host side of Broadcast.
#pragma once

#include <cstdint>

#include "graph/tensor.h"
#include "tiling/platform/platform_ascendc.h"

namespace AscendC {

/// The scratch bytes with which the static Broadcast works in the fewest passes, and the least it can work
/// in.
void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform,
                               const ge::Shape& srcShape, const ge::Shape& dstShape, std::uint32_t typeSize,
                               bool isReuseSource, std::uint32_t& maxValue, std::uint32_t& minValue);

}  // namespace AscendC
