// The host side of the high-level API: the platform, shapes, tiling data, then each family.
#pragma once

#include "graph/tensor.h"
#include "register/tilingdata_base.h"
#include "securec.h"
#include "tiling/platform/platform_ascendc.h"

// One line per family, in alphabetical order.
#include "tiling/broadcast_tiling.h"
#include "tiling/math_tiling.h"
#include "tiling/matmul_tiling.h"
#include "tiling/softmax_tiling.h"
#include "tiling/tensor_tiling.h"
