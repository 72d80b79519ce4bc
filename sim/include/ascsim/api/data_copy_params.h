// The parameter structures of DataCopy and DataCopyPad.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascsim/api/narrow.h"
#include "models/isa/movement/data_copy.h"
#include "models/isa/movement/shaped_copy.h"

namespace ascsim::api {

ASCSIM_API constexpr std::uint16_t low_16_bits(const char* field, std::int64_t value, bool matters = true) {
  return matters ? narrow<std::uint16_t>(field, value, Severity::error) : static_cast<std::uint16_t>(value);
}

}  // namespace ascsim::api

namespace AscendC {

enum class PaddingMode : std::uint8_t { Normal = 0, Compact };
enum class DataCopyMVType : std::uint8_t { UB_TO_OUT = 0, OUT_TO_UB = 1 };

struct DataCopyParams {
  constexpr DataCopyParams() {}
  template <class Count, class Length, class SrcGap, class DstGap>
  ASCSIM_API constexpr DataCopyParams(Count count, Length length, SrcGap src, DstGap dst)
      : blockCount(ascsim::api::low_16_bits("blockCount", count)),
        blockLen(ascsim::api::low_16_bits("blockLen", length)),
        srcGap(ascsim::api::low_16_bits("srcGap", src, count > 1)),
        dstGap(ascsim::api::low_16_bits("dstGap", dst, count > 1)) {}

  std::uint16_t blockCount = 1;
  std::uint16_t blockLen = 0;
  union {
    std::uint16_t srcGap = 0;
    std::uint16_t srcStride;
  };
  union {
    std::uint16_t dstGap = 0;
    std::uint16_t dstStride;
  };
};

/// The strides have the width of dav-3510; a copy on dav-2201 checks that they fit its 32 bits.
struct DataCopyExtParams {
  constexpr DataCopyExtParams() {}
  ASCSIM_API constexpr DataCopyExtParams(std::int64_t count, std::uint32_t length, std::int64_t src,
                                         std::int64_t dst, std::uint32_t reserved)
      : blockCount(ascsim::api::low_16_bits("blockCount", count)),
        blockLen(length),
        srcStride(src),
        dstStride(dst),
        rsv(reserved) {}

  std::uint16_t blockCount = 1;
  std::uint32_t blockLen = 0;
  std::int64_t srcStride = 0;
  std::int64_t dstStride = 0;
  std::uint32_t rsv = 0;
};

struct DataCopyPadParams {
  bool isPad;
  std::uint8_t leftPadding;
  std::uint8_t rightPadding;
  std::uint64_t paddingValue;  // the bits of an element

  constexpr DataCopyPadParams() : DataCopyPadParams(false, 0, 0, 0) {}
  ASCSIM_API constexpr DataCopyPadParams(bool pad, std::int64_t left, std::int64_t right, std::uint64_t bits)
      : isPad(pad),
        leftPadding(ascsim::api::narrow<std::uint8_t>("leftPadding", left)),
        rightPadding(ascsim::api::narrow<std::uint8_t>("rightPadding", right)),
        paddingValue(bits) {}
};

template <class T>
struct DataCopyPadExtParams {
  using TYPE = std::conditional_t<ascsim::bits_of(ascsim::dtype_of<T>) == 4, std::uint8_t, T>;

  constexpr DataCopyPadExtParams() {}
  ASCSIM_API constexpr DataCopyPadExtParams(bool pad, std::int64_t left, std::int64_t right, TYPE value)
      : isPad(pad),
        leftPadding(ascsim::api::narrow<std::uint8_t>("leftPadding", left)),
        rightPadding(ascsim::api::narrow<std::uint8_t>("rightPadding", right)),
        paddingValue(value) {}

  bool isPad = false;
  std::uint8_t leftPadding = 0;
  std::uint8_t rightPadding = 0;
  TYPE paddingValue{};
};

template <class T>
DataCopyPadExtParams(bool, std::int64_t, std::int64_t, T) -> DataCopyPadExtParams<T>;

struct LoopModeParams {
  constexpr LoopModeParams() {}
  constexpr LoopModeParams(std::uint32_t size1, std::uint32_t size2, std::uint64_t src1, std::uint64_t dst1,
                           std::uint64_t src2, std::uint64_t dst2)
      : loop1Size(size1),
        loop2Size(size2),
        loop1SrcStride(src1),
        loop1DstStride(dst1),
        loop2SrcStride(src2),
        loop2DstStride(dst2) {}

  std::uint32_t loop1Size = 0;
  std::uint32_t loop2Size = 0;
  std::uint64_t loop1SrcStride = 0;
  std::uint64_t loop1DstStride = 0;
  std::uint64_t loop2SrcStride = 0;
  std::uint64_t loop2DstStride = 0;
};

// These have constructors, so that a brace of four values can only mean DataCopyParams.
struct SliceInfo : ascsim::isa::Slice {
  constexpr SliceInfo() {}
  constexpr SliceInfo(std::uint32_t start, std::uint32_t end, std::uint32_t gap, std::uint32_t blocks,
                      std::uint32_t extent = 0)
      : Slice{start, end, gap, blocks, extent} {}
};

struct Nd2NzParams : ascsim::isa::NdToNz {
  constexpr Nd2NzParams() {}
  constexpr Nd2NzParams(std::uint16_t matrices, std::uint16_t rows, std::uint32_t columns,
                        std::uint64_t src_matrix, std::uint64_t src_row, std::uint16_t dst_column,
                        std::uint16_t dst_row, std::uint32_t dst_matrix)
      : NdToNz{matrices, rows, columns, src_matrix, src_row, dst_column, dst_row, dst_matrix} {}
};

struct Nz2NdParamsFull : ascsim::isa::NzToNd {
  constexpr Nz2NdParamsFull() {}
  constexpr Nz2NdParamsFull(std::uint16_t matrices, std::uint16_t rows, std::uint16_t columns,
                            std::uint16_t src_matrix, std::uint16_t src_column, std::uint16_t dst_row,
                            std::uint16_t dst_matrix)
      : NzToNd{matrices, rows, columns, src_matrix, src_column, dst_row, dst_matrix} {}
};

struct NdDmaConfig {
  static constexpr std::uint16_t unsetPad = 0xffff;
  bool isNearestValueMode = false;
  std::uint16_t loopLpSize = unsetPad;
  std::uint16_t loopRpSize = unsetPad;
  bool ascOptimize = false;
};

inline constexpr NdDmaConfig kDefaultNdDmaConfig{};

template <std::uint8_t dim>
struct NdDmaLoopInfo {
  static_assert(dim >= 1 && dim <= ascsim::isa::kNdDmaAxes, "NDDMA moves 1 to 5 axes in one call");
  std::uint64_t loopSrcStride[dim] = {};
  std::uint32_t loopDstStride[dim] = {};
  std::uint32_t loopSize[dim] = {};
  // Wider than on the chip, so that a padding above 255 can be reported.
  std::uint32_t loopLpSize[dim] = {};
  std::uint32_t loopRpSize[dim] = {};
};

template <class T, std::uint8_t dim>
struct NdDmaParams {
  NdDmaLoopInfo<dim> loopInfo;
  T constantValue;
};

// The names of earlier releases.
using MultiCopyConfig = NdDmaConfig;
inline constexpr NdDmaConfig kDefaultMultiCopyConfig{};
template <std::uint8_t dim>
using MultiCopyLoopInfo = NdDmaLoopInfo<dim>;
template <class T, std::uint8_t dim>
using MultiCopyParams = NdDmaParams<T, dim>;

}  // namespace AscendC
