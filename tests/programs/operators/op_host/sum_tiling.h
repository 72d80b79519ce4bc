#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

using Count = uint32_t;
constexpr int kMostWeights = 3;

BEGIN_TILING_DATA_DEF(Weights)
TILING_DATA_FIELD_DEF(uint8_t, used);
TILING_DATA_FIELD_DEF_ARR(int64_t, kMostWeights, of);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(SumTiling)
TILING_DATA_FIELD_DEF(Count, count);
TILING_DATA_FIELD_DEF_STRUCT(Weights, weights);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(WeightedSum, SumTiling)
REGISTER_TILING_DATA_CLASS(WeightsOp, Weights)

}  // namespace optiling
