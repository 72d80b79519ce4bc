// An operand of Copy or GatherMask in counter mode, where the count is that of one repeat.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "models/isa/instruction.h"
#include "models/isa/vector/extent.h"

namespace ascsim::isa {

/// A repeat has `bytes` bytes, in as many blocks as that takes.
struct CountedOperand {
  Strided strided;
  std::uint64_t bytes = 0;

  /// The whole blocks and the partial last block of `repeats` repeats, counted from the operand's start.
  std::array<Region, 2> regions(std::uint64_t repeats, std::uint64_t first = 0) const {
    const std::uint64_t block_step = std::uint64_t{strided.block_stride} * kBlockBytes;
    const std::uint64_t step = std::uint64_t{strided.repeat_stride} * kBlockBytes;
    if (block_step == kBlockBytes) return {{{first * step, bytes, repeats, step}, {}}};
    const std::uint64_t blocks = bytes / kBlockBytes;
    return {{{first * step, kBlockBytes, blocks, block_step, repeats, step},
             {first * step + blocks * block_step, bytes % kBlockBytes, repeats, step}}};
  }

  std::uint32_t at(std::uint32_t repeat, std::uint32_t byte) const {
    const std::uint32_t block = repeat * strided.repeat_stride + byte / kBlockBytes * strided.block_stride;
    return strided.place.offset + block * kBlockBytes + byte % kBlockBytes;
  }

  Stream stream(Mode mode) const {
    return {strided.place.offset, strided.block_stride, strided.repeat_stride, mode};
  }
};

}  // namespace ascsim::isa
