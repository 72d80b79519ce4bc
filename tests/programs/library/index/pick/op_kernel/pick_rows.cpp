// y[i] = table[indices[i]] * factor.
#include "../inc/rows.h"
#include "../row_utils/scale_row.h"
#include "pick_tiling.h"

extern "C" __global__ __aicore__ void pick(GM_ADDR table, GM_ADDR indices, GM_ADDR y, GM_ADDR workspace,
                                           GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(PickTiling, data, tiling);
  EachRow(data.picks, [&](uint32_t pick) {
    const int32_t row = ((__gm__ int32_t*)indices)[pick];
    ScaleRow((__gm__ float*)y + pick * data.columns, (__gm__ float*)table + row * data.columns, data.columns,
             data.factor);
  });
}
