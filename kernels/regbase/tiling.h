// How row accumulation cuts a matrix. Columns are independent, so strips of them go to different cores. Rows
// depend on each other, so a core goes down its strip in tiles, carrying the last row over.
#pragma once

#include <algorithm>
#include <cstdint>

#include "tiling/platform/platform_ascendc.h"

struct RowTiling {
  uint32_t rows;
  uint32_t columns;
  uint32_t strip_columns;
  uint32_t strips;
  uint32_t pitch;  // elements from one row to the next in UB
  uint32_t tile_rows;
  uint32_t blocks;
};

constexpr uint32_t kQueueBuffers = 2;

/// `tile_rows` is 0 if UB cannot hold one row.
inline RowTiling plan_rows(uint32_t rows, uint32_t columns, uint32_t element_bytes,
                           const platform_ascendc::PlatformAscendC& platform) {
  // Wide enough that a barrier for each row costs little, narrow enough that a tile has many rows.
  constexpr uint32_t kRegistersPerStrip = 16;
  const uint32_t lanes = platform.GetVecRegLen() / element_bytes;
  RowTiling tiling{};
  tiling.rows = rows;
  tiling.columns = columns;
  tiling.strip_columns = std::min(columns, kRegistersPerStrip * lanes);
  tiling.strips = (columns + tiling.strip_columns - 1) / tiling.strip_columns;
  tiling.blocks = std::min(tiling.strips, platform.GetCoreNumAiv());
  // A load has no mask. With rows of whole registers, it never reaches into the next row.
  tiling.pitch = (tiling.strip_columns + lanes - 1) / lanes * lanes;

  // Besides the tiles of both queues, UB holds the carried row, and a copy of it in each output buffer.
  constexpr uint64_t kCarriedRows = 1 + kQueueBuffers;
  uint64_t ub_bytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub_bytes);
  const uint64_t ub_rows = std::max(ub_bytes / (tiling.pitch * element_bytes), kCarriedRows);
  tiling.tile_rows = std::min<uint64_t>(rows, (ub_rows - kCarriedRows) / (2 * kQueueBuffers));
  return tiling;
}
