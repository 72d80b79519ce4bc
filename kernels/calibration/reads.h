// The data_copy family: a half matrix is read into UB tile by tile, and nothing is done with it.
#pragma once

#include "tile_loop.h"

namespace calibration {

struct ReadPlan {
  uint32_t rows;
  uint32_t columns;
  uint32_t cores;
  uint32_t tile_rows;
  uint32_t tile_columns;
  uint32_t slices;    // of the columns
  uint32_t passes;    // over each slice
  bool whole_matrix;  // every core reads all the rows, skipping L2
  bool rotated;       // and starts at its own
};

__aicore__ inline void ReadTiles(const GlobalTensor<half>& x, const ReadPlan& plan, Share rows,
                                 Share columns) {
  const LocalTensor<half> tile = UbAt<half>(0, plan.tile_rows * plan.tile_columns);
  for (uint32_t row = rows.first; row < rows.first + rows.count; row += plan.tile_rows) {
    for (uint32_t done = 0; done < columns.count; done += plan.tile_columns) {
      const uint32_t width =
          columns.count - done < plan.tile_columns ? columns.count - done : plan.tile_columns;
      const DataCopyExtParams shape{static_cast<uint16_t>(plan.tile_rows), 2 * width,
                                    2 * (plan.columns - width), 0, 0};
      DataCopyPad(tile, x[uint64_t{row} * plan.columns + columns.first + done], shape,
                  DataCopyPadExtParams<half>{});
    }
  }
}

}  // namespace calibration

__global__ __vector__ void read_matrix(GM_ADDR matrix, calibration::ReadPlan plan) {
  using namespace calibration;
  GlobalTensor<half> x;
  x.SetGlobalBuffer((__gm__ half*)matrix);
  const uint32_t core = GetBlockIdx();
  if (plan.whole_matrix) {
    x.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    const uint32_t bands = plan.rows / plan.tile_rows;
    for (uint32_t band = 0; band < bands; ++band) {
      ReadTiles(x, plan, ShareOf(plan.rows, bands, (band + (plan.rotated ? core : 0)) % bands),
                {0, plan.columns});
    }
    return;
  }
  for (uint32_t slice = 0; slice < plan.slices; ++slice) {
    for (uint32_t pass = 0; pass < plan.passes; ++pass) {
      ReadTiles(x, plan, ShareOf(plan.rows, plan.cores, core), ShareOf(plan.columns, plan.slices, slice));
    }
  }
}
