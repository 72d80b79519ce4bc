#include "models/isa/movement/shaped_copy.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "models/isa/cube/calls.h"
#include "models/isa/fault.h"
#include "models/isa/movement/transfer.h"
#include "models/isa/scalar.h"
#include "models/isa/vector/enforce.h"
#include "models/isa/vector/register_history.h"

namespace ascsim::isa {
namespace {

using enum DType;
constexpr TypeSet kWords{i16, u16, f16, bf16, i32, u32, f32};
constexpr TypeSet kUpToWords = kWords | TypeSet{i8, u8};

const Definition& kNdDma = define({"DataCopy (NDDMA)",
                                   "ND_DMA_OUT_TO_UB",
                                   "GM to UB along up to five strided, padded axes",
                                   Unit::mte2,
                                   CostClass::transfer,
                                   {},
                                   TypeSet::any()});
const Definition& kSliceLoad =
    define({"DataCopy (slices)", "MOV_OUT_TO_UB_ALIGN", "slices of a tensor, GM to UB", Unit::mte2,
            CostClass::transfer, kUpToWords, TypeSet::any()});
const Definition& kSliceStore =
    define({"DataCopy (slices)", "MOV_UB_TO_OUT_ALIGN", "slices of a tensor, UB to GM", Unit::mte3,
            CostClass::transfer, kUpToWords, TypeSet::any()});
const Definition& kNdToNz =
    define({"DataCopy (ND to NZ)", "MOV_OUT_TO_UB_ALIGN",
            "row-major matrices in GM to columns of blocks in UB", Unit::mte2, CostClass::transfer,
            kUpToWords, kUpToWords | TypeSet{boolean, hif8, f8_e8m0, f8_e5m2, f8_e4m3, c32}});
const Definition& kNzToNd = define({"DataCopy (NZ to ND)", "MOV_UB_TO_OUT_ALIGN",
                                    "columns of 16 elements in UB to row-major matrices in GM", Unit::mte3,
                                    CostClass::transfer, kWords, TypeSet::any()});

const Constraint& kNdDmaRanges = constrain({.calls = "DataCopy (NDDMA)",
                                            .rule = "Sizes and strides in UB are below 2^20, paddings below "
                                                    "256, and the source spans less than 2^40 bytes",
                                            .breach = Breach::stop,
                                            .only_on = Arch::dav_3510});
const Constraint& kNdDmaPadding = constrain({.calls = "DataCopy (NDDMA)",
                                             .rule = "64-bit elements are padded only with the constant 0",
                                             .only_on = Arch::dav_3510});
const Constraint& kNdDmaNesting =
    constrain({.calls = "DataCopy (NDDMA)",
               .rule = "If the strides in UB ascend, each steps over the whole of the loops inside it",
               .kind = Kind::overlap,
               .only_on = Arch::dav_3510});
const Constraint& kSliceShape =
    constrain({.calls = "DataCopy (slices)",
               .rule = "There are 1 to 8 axes; startIndex <= endIndex <= shapeValue; the first axis is whole "
                       "pieces, and the others have a burstLen of 1",
               .breach = Breach::stop});
const Constraint& kSliceExtent = constrain(
    {.calls = "DataCopy (slices)", .rule = "startIndex is not endIndex", .breach = Breach::warning});
const Constraint& kSlicesMatch = constrain({.calls = "DataCopy (slices)",
                                            .rule = "Both sides select the same rows, pieces and burstLen",
                                            .breach = Breach::stop});
const Constraint& kSlicePitch = constrain({.calls = "DataCopy (slices)",
                                           .rule = "The gaps between pieces in UB are multiples of 32 bytes",
                                           .kind = Kind::misaligned});
const Constraint& kNdToNzRanges =
    constrain({.calls = "DataCopy (ND to NZ)",
               .rule = "ndNum is at most 4095; nValue, dstNzC0Stride and dstNzNStride at most 16384; the "
                       "other fields at most 65535; and no stride but srcNdMatrixStride is 0",
               .breach = Breach::stop});
const Constraint& kNzToNdRanges =
    constrain({.calls = "DataCopy (NZ to ND)",
               .rule = "ndNum is at most 4095; nValue and dValue are 1 to 8192, and dValue is a multiple of "
                       "16; srcNdMatrixStride is 1 to 512; srcNStride is at most 4096; no stride in GM is 0",
               .breach = Breach::stop});

std::uint64_t padded_size(const NdDmaAxis& axis) { return std::uint64_t{axis.left} + axis.size + axis.right; }

void check_nesting(std::span<const Axis> axes, std::uint64_t element_bytes) {
  std::uint64_t extent = element_bytes;
  std::uint64_t last_stride = 0;
  const Axis* interleaved = nullptr;
  for (const Axis& axis : axes) {
    if (axis.count == 1) continue;
    if (axis.stride <= last_stride) return;
    if (axis.stride < extent && interleaved == nullptr) interleaved = &axis;
    extent += (axis.count - 1) * axis.stride;
    last_stride = axis.stride;
  }
  if (interleaved == nullptr) return;
  breach(
      kNdDmaNesting,
      fmt::format(
          "DataCopy (NDDMA): loopDstStride[{}] is {}, which lands among the elements of the loops inside it",
          interleaved - axes.data(), interleaved->stride / element_bytes));
}

class NdDmaLoad final : public Transfer {
 public:
  NdDmaLoad(DType type, UbRef dst, GmRef src, const NdDma& shape)
      : Transfer(kNdDma, type),
        dst_(dst.offset),
        size_(size_of(type)),
        src_(static_cast<const std::uint8_t*>(src.address)),
        shape_(shape),
        epoch_(register_history().nddma_flushes + 1) {
    Axis read[kNdDmaAxes];
    Axis written[kNdDmaAxes];
    double span = 0;
    work_.bursts = 1;
    for (std::uint32_t i = 0; i < kNdDmaAxes; ++i) {
      const NdDmaAxis& axis = shape.axes[i];
      read[i] = {axis.size, axis.src_stride * size_};
      written[i] = {padded_size(axis), std::uint64_t{axis.dst_stride} * size_};
      span += static_cast<double>(padded_size(axis) - 1) * static_cast<double>(read[i].stride);
      // A row that is dense or constant is one burst; otherwise each element is one.
      if (i > 0 || axis.src_stride > 1 || axis.dst_stride > 1) work_.bursts *= written[i].count;
    }
    if (span >= 0x1p40) breach(kNdDmaRanges, "DataCopy (NDDMA): the source spans more than 2^40 bytes");
    // NDDMA writes element by element, so it alone needs no block boundary in UB.
    declare(Mode::write, "dst", dst, Lattice(size_, written), size_of(type));
    check_nesting(written, size_);
    declare(Mode::read, "src", src, Lattice(size_, read), 1);
    work_.bypass_l2 = src.bypass_l2;
  }

  void execute(Memory& memory) const override { copy(kNdDmaAxes - 1, memory.ub + dst_, src_); }

  std::uint32_t epoch() const { return epoch_; }

 private:
  /// A null `from` stands for constant padding.
  void copy(std::uint32_t level, std::uint8_t* to, const std::uint8_t* from) const {
    const NdDmaAxis& axis = shape_.axes[level];
    if (level == 0 && axis.dst_stride == 1 && axis.left + axis.right == 0 && from != nullptr) {
      if (axis.src_stride == 0) return fill_elements(to, axis.size * size_, from, size_);
      if (axis.src_stride == 1) return void(std::memcpy(to, from, axis.size * size_));
    }
    for (std::uint64_t i = 0; i < padded_size(axis); ++i, to += axis.dst_stride * size_) {
      const std::uint64_t nearest = std::clamp<std::uint64_t>(i, axis.left, axis.left + axis.size - 1);
      const bool constant = from == nullptr || (nearest != i && !shape_.nearest);
      const std::uint8_t* element =
          constant ? nullptr : from + (nearest - axis.left) * axis.src_stride * size_;
      if (level > 0) {
        copy(level - 1, to, element);
      } else {
        std::memcpy(to, constant ? static_cast<const void*>(&shape_.value) : element, size_);
      }
    }
  }

  std::uint32_t dst_;
  std::uint64_t size_;
  const std::uint8_t* src_;
  NdDma shape_;
  std::uint32_t epoch_;
};

/// One side of a slice copy, in bytes: each row holds `pieces` runs.
struct SlicedRows {
  std::uint64_t pieces = 0;
  std::uint64_t pitch = 0;
  std::vector<std::uint64_t> starts;
};

SlicedRows sliced_rows(const char* argument, const Slice* slices, std::uint32_t rank, std::uint32_t size) {
  // Each row has at least one block in UB.
  const std::uint64_t max_rows = core().ub_physical_bytes / kBlockBytes;
  SlicedRows rows{.starts = {0}};
  std::uint64_t step = size;
  for (std::uint32_t i = 0; i < rank; ++i) {
    const Slice& slice = slices[i];
    const auto refuse = [&](const std::string& problem) {
      breach(kSliceShape, fmt::format("DataCopy: {}[{}] {}", argument, i, problem));
    };
    if (slice.burstLen == 0 || (i > 0 && slice.burstLen != 1)) {
      refuse(fmt::format("has a burstLen of {}; it must be {}", slice.burstLen, i > 0 ? "1" : "at least 1"));
    }
    if (slice.startIndex > slice.endIndex ||
        ((rank > 1 || slice.shapeValue != 0) && slice.endIndex > slice.shapeValue)) {
      refuse(fmt::format("needs startIndex <= endIndex <= shapeValue, but they are {}, {} and {}",
                         slice.startIndex, slice.endIndex, slice.shapeValue));
    }
    const std::uint64_t period =
        (i == 0 ? std::uint64_t{slice.burstLen} * kBlockBytes / size : 1) + slice.stride;
    const std::uint64_t extent = std::uint64_t{slice.endIndex} - slice.startIndex + 1 + slice.stride;
    const std::uint64_t count = extent / period;
    if (i == 0) {
      if (extent % period != 0) {
        refuse(fmt::format("runs from {} to {}, which is not whole pieces of {} elements with gaps of {}",
                           slice.startIndex, slice.endIndex, period - slice.stride, slice.stride));
      }
      rows = {count, period * size, {slice.startIndex * step}};
    } else {
      if (count * rows.starts.size() > max_rows) refuse("selects more rows than UB holds");
      std::vector<std::uint64_t> starts;
      for (std::uint64_t k = 0; k < count; ++k) {
        for (const std::uint64_t inner : rows.starts)
          starts.push_back(inner + (slice.startIndex + k * period) * step);
      }
      rows.starts = std::move(starts);
    }
    step *= slice.shapeValue;
  }
  return rows;
}

/// Calls `move(dst offset, src offset, nest)` for each row.
template <class Move>
void copy_slices(DType type, const Slice* to, const Slice* from, std::uint32_t rank, Move&& move) {
  enforce::range(kSliceShape, "DataCopy", "dimValue", rank, 1, 8);
  const SlicedRows dst = sliced_rows("dstSliceInfo", to, rank, size_of(type));
  const SlicedRows src = sliced_rows("srcSliceInfo", from, rank, size_of(type));
  if (to->burstLen != from->burstLen || dst.pieces != src.pieces || dst.starts.size() != src.starts.size()) {
    breach(kSlicesMatch, fmt::format("DataCopy: srcSliceInfo selects {} rows of {} pieces of {} blocks, "
                                     "but dstSliceInfo selects {} of {} of {}",
                                     src.starts.size(), src.pieces, from->burstLen, dst.starts.size(),
                                     dst.pieces, to->burstLen));
  }
  for (std::uint32_t i = 1; i < rank; ++i) {
    if (from[i].startIndex != from[i].endIndex && to[i].startIndex != to[i].endIndex) continue;
    breach(kSliceExtent, fmt::format("DataCopy: the slice of axis {} ends where it starts", i),
           "leave this axis out, and offset the tensor instead");
  }
  const Nest nest{std::uint64_t{from->burstLen} * kBlockBytes, {Loop{src.pieces, src.pitch, dst.pitch}}};
  for (std::size_t row = 0; row < src.starts.size(); ++row) move(dst.starts[row], src.starts[row], nest);
}

void require_block_pitch(const char* argument, const Nest& nest, std::uint64_t pitch) {
  if (nest.loops[0].count > 1 && pitch % kBlockBytes != 0) {
    breach(kSlicePitch, fmt::format("DataCopy: {}[0].stride must be whole 32-byte blocks in UB", argument));
  }
}

}  // namespace

void data_copy(UbRef dst, GmRef src, DType type, const NdDma& shape) {
  require_supported(kNdDma, core().arch, type);
  bool empty = false;
  bool padded = false;
  for (const NdDmaAxis& axis : shape.axes) {
    enforce::range(kNdDmaRanges, kNdDma.api, "loopSrcStride", axis.src_stride, 0, (1LL << 40) - 1);
    enforce::range(kNdDmaRanges, kNdDma.api, "loopDstStride", axis.dst_stride, 0, (1 << 20) - 1);
    enforce::range(kNdDmaRanges, kNdDma.api, "loopSize", axis.size, 0, (1 << 20) - 1);
    enforce::range(kNdDmaRanges, kNdDma.api, "loopLpSize", axis.left, 0, UINT8_MAX);
    enforce::range(kNdDmaRanges, kNdDma.api, "loopRpSize", axis.right, 0, UINT8_MAX);
    empty |= axis.size == 0;
    padded |= axis.left + axis.right != 0;
  }
  if (padded && size_of(type) == 8 && (shape.nearest || shape.value != 0)) {
    breach(kNdDmaPadding,
           fmt::format("DataCopy (NDDMA): {} can be padded only with the constant 0", name(type)));
  }
  if (!empty) issue(std::make_unique<NdDmaLoad>(type, dst, src, shape));
}

void invalidate_nddma_cache() {
  require(&Capabilities::nd_dma, "NdDmaDci", kNoSuchCopy);
  // NDDMA reads GM itself in this model; only the checker follows what the cache would hold.
  ++register_history().nddma_flushes;
  spend(1);
}

std::uint32_t nddma_cache_epoch(const Instruction& instruction) {
  return &instruction.definition() == &kNdDma ? static_cast<const NdDmaLoad&>(instruction).epoch() : 0;
}

void data_copy(UbRef dst, GmRef src, DType type, const Slice* to, const Slice* from, std::uint32_t rank) {
  copy_slices(type, to, from, rank, [&](std::uint64_t ub, std::uint64_t gm, const Nest& nest) {
    require_block_pitch("dstSliceInfo", nest, nest.loops[0].dst_stride);
    issue_load(kSliceLoad, type, dst + ub, src + gm, nest, 1);
  });
}

void data_copy(GmRef dst, UbRef src, DType type, const Slice* to, const Slice* from, std::uint32_t rank) {
  copy_slices(type, to, from, rank, [&](std::uint64_t gm, std::uint64_t ub, const Nest& nest) {
    require_block_pitch("srcSliceInfo", nest, nest.loops[0].src_stride);
    issue_store(kSliceStore, type, dst + gm, src + ub, nest, 1);
  });
}

void data_copy(UbRef dst, GmRef src, DType type, const NdToNz& matrices, bool small_c0) {
  if (!dst.in_ub()) return cube::to_nz(dst, src, type, matrices, false, small_c0);
  const char* api = kNdToNz.api;
  if (small_c0) require(&Capabilities::small_c0, "DataCopy", kNoSuchCopy, "enableSmallC0");
  enforce::range(kNdToNzRanges, api, "ndNum", matrices.ndNum, 0, 4095);
  enforce::range(kNdToNzRanges, api, "nValue", matrices.nValue, 0, 16384);
  enforce::range(kNdToNzRanges, api, "dValue", matrices.dValue, 0, UINT16_MAX);
  enforce::range(kNdToNzRanges, api, "srcDValue", matrices.srcDValue, 1, UINT16_MAX);
  enforce::range(kNdToNzRanges, api, "dstNzC0Stride", matrices.dstNzC0Stride, 1, 16384);
  enforce::range(kNdToNzRanges, api, "dstNzNStride", matrices.dstNzNStride, 1, 16384);
  if (matrices.ndNum > 1) {
    enforce::range(kNdToNzRanges, api, "srcNdMatrixStride", matrices.srcNdMatrixStride, 0, UINT16_MAX);
    enforce::range(kNdToNzRanges, api, "dstNzMatrixStride", matrices.dstNzMatrixStride, 1, UINT16_MAX);
  }

  const std::uint64_t size = size_of(type);
  const std::uint64_t c0 = small_c0 && matrices.dValue <= 4 ? 4 * size : kBlockBytes;
  const std::uint64_t columns = matrices.dValue * size / c0;
  const std::uint64_t rest = matrices.dValue * size % c0;
  const std::uint64_t column_pitch = matrices.dstNzC0Stride * c0;
  const Loop rows{matrices.nValue, matrices.srcDValue * size, matrices.dstNzNStride * c0};
  const Loop each{matrices.ndNum, matrices.srcNdMatrixStride * size, matrices.dstNzMatrixStride * size};
  issue_load(kNdToNz, type, dst, src, {c0, {rows, Loop{columns, c0, column_pitch}, each}}, 1);
  issue_load(kNdToNz, type, dst + columns * column_pitch, src + columns * c0, {rest, {rows, each}}, 1,
             {.right = static_cast<std::uint32_t>(c0 - rest)});
}

void data_copy(GmRef dst, UbRef src, DType type, const NzToNd& matrices) {
  constexpr std::uint64_t kColumn = 16;
  const char* api = kNzToNd.api;
  enforce::range(kNzToNdRanges, api, "ndNum", matrices.ndNum, 0, 4095);
  enforce::range(kNzToNdRanges, api, "nValue", matrices.nValue, 1, 8192);
  enforce::range(kNzToNdRanges, api, "dValue", matrices.dValue, 1, 8192);
  enforce::range(kNzToNdRanges, api, "srcNStride", matrices.srcNStride, 0, 4096);
  enforce::range(kNzToNdRanges, api, "dstDStride", matrices.dstDStride, 1, UINT16_MAX);
  if (matrices.ndNum > 1) {
    enforce::range(kNzToNdRanges, api, "srcNdMatrixStride", matrices.srcNdMatrixStride, 1, 512);
    enforce::range(kNzToNdRanges, api, "dstNdMatrixStride", matrices.dstNdMatrixStride, 1, UINT16_MAX);
  }
  if (matrices.dValue % kColumn != 0) {
    breach(kNzToNdRanges,
           fmt::format("{}: dValue is {}, but must be a multiple of 16", api, matrices.dValue));
  }

  const std::uint64_t size = size_of(type);
  const std::uint64_t run = kColumn * size;
  const Loop rows{matrices.nValue, run, matrices.dstDStride * size};
  const Loop columns{matrices.dValue / kColumn, matrices.srcNStride * run, run};
  const Loop each{matrices.ndNum, matrices.srcNdMatrixStride * kColumn * run,
                  matrices.dstNdMatrixStride * size};
  issue_store(kNzToNd, type, dst, src, {run, {rows, columns, each}}, 1);
}

}  // namespace ascsim::isa
