// The scratch space and the steps that the normalisations share. They all compute in float.
#pragma once

#include "ascsim/api/normalization.h"
#include "sim/library/matrix/shapes.h"

namespace ascsim::matrix {

/// A statistic is a block for each row, full of its value, so that it can be a source for the whole row.
class NormRoom {
 public:
  /// `copies` is the number of float matrices that a pass needs besides `spare`.
  NormRoom(Size size, Count copies, Count statistics, bool loads_statistics = false)
      : size_(size), copies_(copies), statistics_(statistics), loads_(loads_statistics) {}

  Passes passes(Count granule = 1);

  Tile copy(Count index, const Tile& like) const { return shaped_like(copy_[index], like); }
  Tile spare(const Tile& like) const { return shaped_like(spare_, like); }
  Tile statistic(Count index, Count rows) const { return statistic_[index].row_range(0, rows); }

  /// Sums each row of `spare(like)`, which it spoils.
  void sum_spare(const Tile& statistic, const Tile& like) const;
  /// Move a statistic from or to a vector that may start anywhere. `store` spoils `spare`.
  void load(const Tile& statistic, const Tile& vector) const;
  void store(const Tile& vector, const Tile& statistic) const;
  /// y = x * gamma + beta, where either may be absent. It spoils `x` and `spare`.
  void scale_and_shift(const Tile& y, const Tile& x, const Tile& gamma, const Tile& beta) const;

 private:
  Size size_;
  Count copies_, statistics_;
  bool loads_;
  Tile copy_[2], spare_, sums_, statistic_[4], loaded_;
};

extern const Constraint& kWholeNormRows;
extern const Constraint& kNormRowLength;

void check_reuse(const Rules& call, api::NormHints hints, DType type);

/// rstd = 1 / sqrt(variance + epsilon). It spoils `variance`.
void reciprocal_deviation(const Tile& rstd, const Tile& variance, double epsilon);

/// For the host functions, whose shape is {B, S, H, H before padding}. The last may be left out.
template <class Tiling>
void set_bsh(const char* api, const ge::Shape& shape, Tiling& tiling) {
  const auto bsh = extents(api, shape, shape.GetDimNum() == 3 ? 3 : 4);
  tiling.bLength = bsh[0];
  tiling.sLength = bsh[1];
  tiling.hLength = bsh[2];
  tiling.originalHLength = bsh.back();
}

}  // namespace ascsim::matrix
