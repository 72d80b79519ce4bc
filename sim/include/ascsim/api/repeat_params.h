// Masks and strides of the memory-based vector instructions.
#pragma once

#include <cstdint>

#include "ascsim/api/narrow.h"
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
  ASCSIM_API constexpr UnaryRepeatParams(std::int64_t dst_block, std::int64_t src_block,
                                         std::int64_t dst_repeat, std::int64_t src_repeat,
                                         bool upper_half = false)
      : dstBlkStride(ascsim::api::narrow<decltype(dstBlkStride)>("dstBlkStride", dst_block)),
        srcBlkStride(ascsim::api::narrow<decltype(srcBlkStride)>("srcBlkStride", src_block)),
        dstRepStride(ascsim::api::narrow<decltype(dstRepStride)>("dstRepStride", dst_repeat)),
        srcRepStride(ascsim::api::narrow<decltype(srcRepStride)>("srcRepStride", src_repeat)),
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
  ASCSIM_API constexpr BinaryRepeatParams(std::int64_t dst_block, std::int64_t src0_block,
                                          std::int64_t src1_block, std::int64_t dst_repeat,
                                          std::int64_t src0_repeat, std::int64_t src1_repeat)
      : dstBlkStride(ascsim::api::narrow<decltype(dstBlkStride)>("dstBlkStride", dst_block)),
        src0BlkStride(ascsim::api::narrow<decltype(src0BlkStride)>("src0BlkStride", src0_block)),
        src1BlkStride(ascsim::api::narrow<decltype(src1BlkStride)>("src1BlkStride", src1_block)),
        dstRepStride(ascsim::api::narrow<decltype(dstRepStride)>("dstRepStride", dst_repeat)),
        src0RepStride(ascsim::api::narrow<decltype(src0RepStride)>("src0RepStride", src0_repeat)),
        src1RepStride(ascsim::api::narrow<decltype(src1RepStride)>("src1RepStride", src1_repeat)) {}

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
  ascsim::isa::set_vector_mask(len, mode == MaskMode::COUNTER, sizeof(T));
}

}  // namespace AscendC
