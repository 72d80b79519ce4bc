// The shape that the host functions of the high-level API take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "graph/types.h"

namespace ge {

inline const std::vector<std::int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
inline const std::vector<std::int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};

class Shape {
 public:
  Shape() = default;
  explicit Shape(const std::vector<std::int64_t>& dims) : dims_(dims) {}

  std::size_t GetDimNum() const { return dims_.size(); }
  /// 0 beyond the last axis.
  std::int64_t GetDim(std::size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
  std::vector<std::int64_t> GetDims() const { return dims_; }

  graphStatus SetDim(std::size_t index, std::int64_t value) {
    if (index >= dims_.size()) return GRAPH_FAILED;
    dims_[index] = value;
    return GRAPH_SUCCESS;
  }

  /// The number of elements: 0 for a shape with no axes, -1 if an extent is unknown.
  std::int64_t GetShapeSize() const {
    std::int64_t size = dims_.empty() ? 0 : 1;
    for (const std::int64_t extent : dims_) {
      if (extent < 0) return -1;
      size *= extent;
    }
    return size;
  }

 private:
  std::vector<std::int64_t> dims_;
};

}  // namespace ge
