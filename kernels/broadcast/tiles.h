// Where a core is in the output.
#pragma once

#include "kernel_operator.h"
#include "tiling_data.h"

/// The shape of a tile, or of the part of an input that it is made from.
struct TileShape {
  uint32_t rank = 0;
  uint32_t extents[kMaxAxes] = {};
  uint32_t count = 1;

  __aicore__ inline uint32_t Width() const { return extents[rank - 1]; }
  __aicore__ inline uint32_t Rows() const { return count / Width(); }
};

/// A counter with one digit for each axis up to the split axis, whose own digit counts pieces.
class TileWalk {
 public:
  __aicore__ inline TileWalk(const BroadcastPlan& plan, int64_t tile) : plan_(plan) {
    for (int32_t axis = plan.split_axis; axis >= 0; --axis) {
      digits_[axis] = tile % Base(axis);
      tile /= Base(axis);
    }
  }

  __aicore__ inline void Next() {
    for (int32_t axis = plan_.split_axis; axis >= 0 && ++digits_[axis] == Base(axis); --axis)
      digits_[axis] = 0;
  }

  /// Where the tile starts in a tensor in GM. An axis along which the tensor repeats has stride 0, and adds
  /// nothing.
  __aicore__ inline int64_t Offset(const int64_t* strides) const {
    int64_t offset = digits_[plan_.split_axis] * plan_.piece * strides[plan_.split_axis];
    for (int32_t axis = 0; axis < plan_.split_axis; ++axis) offset += digits_[axis] * strides[axis];
    return offset;
  }

  /// The tile's part of a tensor. Only its first axis is cut, so it is contiguous in GM.
  __aicore__ inline TileShape Shape(const int64_t* strides) const {
    const uint32_t piece = digits_[plan_.split_axis] == plan_.pieces - 1 ? plan_.last_piece : plan_.piece;
    TileShape shape;
    for (int32_t axis = plan_.split_axis; axis < plan_.rank; ++axis) {
      const uint32_t extent = strides[axis] == 0 ? 1 : axis == plan_.split_axis ? piece : plan_.dims[axis];
      shape.extents[shape.rank++] = extent;
      shape.count *= extent;
    }
    return shape;
  }

 private:
  __aicore__ inline int64_t Base(int32_t axis) const {
    return axis == plan_.split_axis ? plan_.pieces : plan_.dims[axis];
  }

  const BroadcastPlan& plan_;
  int64_t digits_[kMaxAxes] = {};
};
