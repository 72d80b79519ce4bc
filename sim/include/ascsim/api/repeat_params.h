// Masks and strides of the memory-based vector instructions.
#pragma once

#include <cstdint>

#include "ascsim/runtime.h"
#include "models/isa/vector/extent.h"

namespace AscendC {

inline constexpr std::int32_t DEFAULT_BLK_NUM = 8;
inline constexpr std::int32_t DEFAULT_BLK_STRIDE = 1;
inline constexpr std::uint8_t DEFAULT_REPEAT_STRIDE = 8;
inline constexpr std::uint64_t MASK_PLACEHOLDER = 0;
inline constexpr std::uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

enum class MaskMode : std::uint8_t { NORMAL, COUNTER };
enum class CMPMODE : std::uint8_t { LT, GT, EQ, LE, GE, NE };

struct UnaryRepeatParams {
  constexpr UnaryRepeatParams() = default;
  constexpr UnaryRepeatParams(std::uint16_t dst_block, std::uint16_t src_block, std::uint8_t dst_repeat,
                              std::uint8_t src_repeat, bool upper_half = false)
      : dstBlkStride(dst_block),
        srcBlkStride(src_block),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat),
        halfBlock(upper_half) {}

  std::uint32_t blockNumber = DEFAULT_BLK_NUM;
  std::uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
  std::uint16_t srcBlkStride = DEFAULT_BLK_STRIDE;
  std::uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
  std::uint8_t srcRepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
  bool halfBlock = false;
};

struct BinaryRepeatParams {
  constexpr BinaryRepeatParams() = default;
  constexpr BinaryRepeatParams(std::uint8_t dst_block, std::uint8_t src0_block, std::uint8_t src1_block,
                               std::uint8_t dst_repeat, std::uint8_t src0_repeat, std::uint8_t src1_repeat)
      : dstBlkStride(dst_block),
        src0BlkStride(src0_block),
        src1BlkStride(src1_block),
        dstRepStride(dst_repeat),
        src0RepStride(src0_repeat),
        src1RepStride(src1_repeat) {}

  std::uint32_t blockNumber = DEFAULT_BLK_NUM;
  std::uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
  std::uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
  std::uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
  std::uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
  std::uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
  std::uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
};

ASCSIM_API void SetMaskCount() { ascsim::isa::set_counter_mode(true); }
ASCSIM_API void SetMaskNorm() { ascsim::isa::set_counter_mode(false); }
ASCSIM_API void ResetMask() { ascsim::isa::set_mask_bits(~0ULL, ~0ULL); }

template <class T, MaskMode mode = MaskMode::NORMAL>
ASCSIM_API void SetVectorMask(std::uint64_t maskHigh, std::uint64_t maskLow) {
  ascsim::isa::set_mask_bits(maskHigh, maskLow);
}

template <class T, MaskMode mode = MaskMode::NORMAL>
ASCSIM_API void SetVectorMask(std::int32_t len) {
  ascsim::isa::set_mask_lanes(len, mode == MaskMode::COUNTER);
}

}  // namespace AscendC
