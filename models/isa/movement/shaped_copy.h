// Copies that know the shape of their data: NDDMA, slices, and conversion between the ND and NZ formats.
#pragma once

#include <cstdint>

#include "models/isa/dtype.h"
#include "models/isa/operand.h"

namespace ascsim::isa {

inline constexpr std::uint32_t kNdDmaAxes = 5;

/// Everything is in elements.
struct NdDmaAxis {
  std::uint64_t src_stride = 0;
  std::uint32_t dst_stride = 0;
  std::uint32_t size = 1;
  std::uint32_t left = 0;
  std::uint32_t right = 0;
};

struct NdDma {
  NdDmaAxis axes[kNdDmaAxes];  // innermost first
  bool nearest = false;        // pad with the nearest element, not with `value`
  std::uint64_t value = 0;
};

void data_copy(UbRef dst, GmRef src, DType type, const NdDma& shape);
void invalidate_nddma_cache();

class Instruction;
/// For an NDDMA load, one more than the number of times that its block had invalidated the cache; otherwise
/// 0.
std::uint32_t nddma_cache_epoch(const Instruction& instruction);

// The API offers these three as they are, so their fields have the vendor's names.
struct Slice {
  std::uint32_t startIndex = 0;
  std::uint32_t endIndex = 31;
  std::uint32_t stride = 0;
  std::uint32_t burstLen = 32;
  std::uint32_t shapeValue = 0;
};

struct NdToNz {
  std::uint16_t ndNum = 0;
  std::uint16_t nValue = 0;
  std::uint32_t dValue = 0;
  std::uint64_t srcNdMatrixStride = 0;
  std::uint64_t srcDValue = 0;
  std::uint16_t dstNzC0Stride = 0;
  std::uint16_t dstNzNStride = 0;
  std::uint32_t dstNzMatrixStride = 0;
};

struct NzToNd {
  std::uint16_t ndNum = 1;
  std::uint16_t nValue = 0;
  std::uint16_t dValue = 0;
  std::uint16_t srcNdMatrixStride = 1;
  std::uint16_t srcNStride = 0;
  std::uint16_t dstDStride = 0;
  std::uint16_t dstNdMatrixStride = 1;
};

void data_copy(UbRef dst, GmRef src, DType type, const Slice* to, const Slice* from, std::uint32_t rank);
void data_copy(GmRef dst, UbRef src, DType type, const Slice* to, const Slice* from, std::uint32_t rank);
void data_copy(UbRef dst, GmRef src, DType type, const NdToNz& matrices, bool small_c0);
void data_copy(GmRef dst, UbRef src, DType type, const NzToNd& matrices);

}  // namespace ascsim::isa
