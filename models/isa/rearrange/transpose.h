// Instructions that change the layout of data: transposes and interleaving.
#pragma once

#include <cstdint>

#include "models/isa/dtype.h"
#include "models/isa/operand.h"

namespace ascsim::isa {

/// One 16 x 16 matrix of 16-bit elements.
void transpose(DType type, UbRef dst, UbRef src);

/// The values of the vendor's `TransposeType` that the basic `Transpose` takes.
enum class TransposeKind : std::uint8_t { none = 0, matrix = 10, nchw_to_nhwc, nhwc_to_nchw };

struct ImageShape {
  std::uint32_t n = 0, c = 0, h = 0, w = 0;
};

void transpose(DType type, UbRef dst, UbRef src, UbRef scratch, TransposeKind kind, ImageShape shape);

inline constexpr int kTransposedBlocks = 16;

/// TransDataTo5HD transposes 16 blocks that may lie anywhere. Strides are in blocks.
struct BlockTransposeArgs {
  DType type = DType::none;
  bool dst_high_half = false;  // 8-bit elements fill half a block
  bool src_high_half = false;
  std::uint32_t repeats = 1;
  std::uint32_t dst_stride = 0;
  std::uint32_t src_stride = 0;
};

void transpose_blocks(const BlockTransposeArgs& args, const UbRef* dst, const UbRef* src);
/// The lists hold what `GetPhyAddr` returned.
void transpose_blocks(const BlockTransposeArgs& args, const std::uint64_t* dst, const std::uint64_t* src);
/// The same lists, kept in UB.
void transpose_blocks(const BlockTransposeArgs& args, UbRef dst_list, UbRef src_list);

/// Each operand has `count` elements.
void interleave(DType type, UbRef dst0, UbRef dst1, UbRef src0, UbRef src1, std::int32_t count);
void deinterleave(DType type, UbRef dst0, UbRef dst1, UbRef src0, UbRef src1, std::int32_t count);
/// Each result has half of the `count` elements.
void deinterleave(DType type, UbRef dst0, UbRef dst1, UbRef src, std::int32_t count);

}  // namespace ascsim::isa
