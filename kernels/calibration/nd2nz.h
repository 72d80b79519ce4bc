// The bank_conflict_nd2nz family: a half matrix of 8192 columns goes from rows to columns of 32-byte blocks.
#pragma once

#include "tile_loop.h"

namespace calibration {

struct RelayoutPlan {
  uint32_t rows;
  uint32_t row_parts;
  uint32_t column_pitch;  // in UB, in blocks
};

constexpr uint32_t kHalfLanes = 128;
constexpr uint32_t kBlockHalves = 16;

#if __NPU_ARCH__ == 3510
__simd_vf__ inline void SpreadRows(__ubuf__ half* to, __ubuf__ half* from, uint16_t rows, uint32_t pitch) {
  Reg::RegTensor<half> row;
  Reg::MaskReg all = Reg::CreateMask<half>();
  for (uint16_t i = 0; i < rows; ++i) {
    Reg::LoadAlign(row, from + i * kHalfLanes);
    Reg::StoreAlign<half, Reg::DataCopyMode::DATA_BLOCK_COPY>(to + i * kBlockHalves, row, pitch, all);
  }
}
#endif

class Relayout {
 public:
  static constexpr uint32_t kColumns = 8192;
  static constexpr uint32_t kColumnParts = 8;

  __aicore__ Relayout(GM_ADDR x, GM_ADDR z, const RelayoutPlan& plan)
      : plan_(plan),
        bands_(
            ShareOf((plan.rows + kTileRows - 1) / kTileRows, plan.row_parts, GetBlockIdx() / kColumnParts)) {
    x_.SetGlobalBuffer((__gm__ half*)x);
    z_.SetGlobalBuffer((__gm__ half*)z);
  }

  __aicore__ uint32_t Tiles() const { return bands_.count * kTilesInBand; }

  __aicore__ void Load(uint32_t tile, uint32_t set) {
    DataCopy(Source(set), x_[Row(tile) * kColumns + Column(tile)],
             DataCopyParams{Height(tile), kTileBlocks, kColumns / kBlockHalves - kTileBlocks, 0});
  }

  __aicore__ void Compute(uint32_t tile, uint32_t set) {
#if __NPU_ARCH__ == 3510
    asc_vf_call<SpreadRows>(Pointer(Result(set)), Pointer(Source(set)), Height(tile), plan_.column_pitch);
#else
    Copy(Result(set), Source(set), uint64_t{kHalfLanes}, static_cast<uint8_t>(Height(tile)),
         CopyRepeatParams{static_cast<uint16_t>(plan_.column_pitch), 1, 1, kTileBlocks});
#endif
  }

  __aicore__ void Store(uint32_t tile, uint32_t set) {
    DataCopy(
        z_[Column(tile) * plan_.rows + Row(tile) * kBlockHalves], Result(set),
        DataCopyParams{kTileBlocks, Height(tile), static_cast<uint16_t>(plan_.column_pitch - Height(tile)),
                       static_cast<uint16_t>(plan_.rows - Height(tile))});
  }

 private:
  static constexpr uint32_t kTileRows = 144;
  static constexpr uint16_t kTileBlocks = kHalfLanes / kBlockHalves;
  static constexpr uint32_t kTilesInBand = kColumns / kColumnParts / kHalfLanes;
  static constexpr uint32_t kSourceHalves = kTileRows * kHalfLanes;

  __aicore__ uint32_t Row(uint32_t tile) const { return (bands_.first + tile / kTilesInBand) * kTileRows; }
  __aicore__ uint32_t Column(uint32_t tile) const {
    return (GetBlockIdx() % kColumnParts * kTilesInBand + tile % kTilesInBand) * kHalfLanes;
  }
  __aicore__ uint16_t Height(uint32_t tile) const {
    const uint32_t left = plan_.rows - Row(tile);
    return left < kTileRows ? left : kTileRows;
  }
  __aicore__ LocalTensor<half> Source(uint32_t set) const {
    return UbAt<half>(set * kSourceHalves * sizeof(half), kSourceHalves);
  }
  __aicore__ LocalTensor<half> Result(uint32_t set) const {
    const uint32_t halves = plan_.column_pitch * kHalfLanes;
    // The padded layout on dav-3510 also starts in the other bank.
    const uint32_t shift = __NPU_ARCH__ == 3510 && plan_.column_pitch > kTileRows ? kHalfLanes : 0;
    return UbAt<half>((2 * kSourceHalves + shift + set * halves) * sizeof(half), halves);
  }

  RelayoutPlan plan_;
  Share bands_;
  GlobalTensor<half> x_, z_;
};

}  // namespace calibration

__global__ __vector__ void relayout(GM_ADDR x, GM_ADDR z, calibration::RelayoutPlan plan) {
  calibration::Relayout relayout(x, z, plan);
  calibration::ForEachTile(relayout, relayout.Tiles(), 2);
}
