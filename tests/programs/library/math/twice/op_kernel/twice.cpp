#include "../inc/rows.h"
#include "../row_utils/scale_row.h"

#ifndef FACTOR
#define FACTOR 2
#endif

extern "C" __global__ __aicore__ void twice(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  EachRow(data.rows, [&](uint32_t row) {
    ScaleRow((__gm__ float*)y + row * data.columns, (__gm__ float*)x + row * data.columns, data.columns,
             FACTOR);
  });
}
