// The add family: z = x + y on half matrices of 8192 columns, split by rows.
#pragma once

#include "tile_loop.h"

namespace calibration {

struct AddPlan {
  uint32_t rows;
  uint32_t cores;
  uint32_t tile;  // elements
  uint32_t buffers;
  bool on_scalar_unit;
  bool inputs_skip_l2;
};

class MatrixAdd {
 public:
  static constexpr uint32_t kColumns = 8192;

  __aicore__ MatrixAdd(GM_ADDR x, GM_ADDR y, GM_ADDR z, const AddPlan& plan) : plan_(plan) {
    const Share rows = ShareOf(plan.rows, plan.cores, GetBlockIdx());
    elements_ = rows.count * kColumns;
    x_.SetGlobalBuffer((__gm__ half*)x + rows.first * kColumns);
    y_.SetGlobalBuffer((__gm__ half*)y + rows.first * kColumns);
    z_.SetGlobalBuffer((__gm__ half*)z + rows.first * kColumns);
    if (plan.inputs_skip_l2) {
      x_.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
      y_.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    }
  }

  __aicore__ uint32_t Tiles() const { return (elements_ + plan_.tile - 1) / plan_.tile; }

  __aicore__ void Load(uint32_t tile, uint32_t set) {
    DataCopy(Buffer(set, 0), x_[tile * plan_.tile], Length(tile));
    DataCopy(Buffer(set, 1), y_[tile * plan_.tile], Length(tile));
  }

  __aicore__ void Compute(uint32_t tile, uint32_t set) {
    const LocalTensor<half> x = Buffer(set, 0), y = Buffer(set, 1), z = Buffer(set, 2);
    if (!plan_.on_scalar_unit) return Add(z, x, y, Length(tile));
    for (uint32_t i = 0; i < Length(tile); ++i) {
      z.SetValue(i, static_cast<half>(static_cast<float>(x.GetValue(i)) + static_cast<float>(y.GetValue(i))));
    }
  }

  __aicore__ void Store(uint32_t tile, uint32_t set) {
    DataCopy(z_[tile * plan_.tile], Buffer(set, 2), Length(tile));
  }

 private:
  __aicore__ uint32_t Length(uint32_t tile) const {
    const uint32_t left = elements_ - tile * plan_.tile;
    return left < plan_.tile ? left : plan_.tile;
  }

  /// The buffers touch, so the tile's length decides which bank groups they start in.
  __aicore__ LocalTensor<half> Buffer(uint32_t set, uint32_t operand) const {
    return UbAt<half>((3 * set + operand) * plan_.tile * sizeof(half), plan_.tile);
  }

  AddPlan plan_;
  uint32_t elements_;
  GlobalTensor<half> x_, y_, z_;
};

}  // namespace calibration

__global__ __vector__ void matrix_add(GM_ADDR x, GM_ADDR y, GM_ADDR z, calibration::AddPlan plan) {
  calibration::MatrixAdd add(x, y, z, plan);
  calibration::ForEachTile(add, add.Tiles(), plan.buffers);
}
