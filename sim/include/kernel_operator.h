// The header that every Ascend C program includes: the dialect, then each family of the API.
#pragma once

// Programs written for the vendor's header count on it for these.
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>

#include "ascsim/dialect.h"

// One line per family, in alphabetical order.
#include "ascsim/api/arithmetic.h"
#include "ascsim/api/axis_reduce.h"
#include "ascsim/api/broadcast.h"
#include "ascsim/api/by_pointer.h"
#include "ascsim/api/cast.h"
#include "ascsim/api/compare_select.h"
#include "ascsim/api/constants.h"
#include "ascsim/api/copy.h"
#include "ascsim/api/cross_core.h"
#include "ascsim/api/cube/built_ins.h"
#include "ascsim/api/cube/copies.h"
#include "ascsim/api/cube/fixpipe.h"
#include "ascsim/api/cube/load_data.h"
#include "ascsim/api/cube/mmad.h"
#include "ascsim/api/data_copy.h"
#include "ascsim/api/debug.h"
#include "ascsim/api/fill.h"
#include "ascsim/api/filter.h"
#include "ascsim/api/gather.h"
#include "ascsim/api/internals.h"
#include "ascsim/api/intrinsics.h"
#include "ascsim/api/math.h"
#include "ascsim/api/normalization.h"
#include "ascsim/api/number_types.h"
#include "ascsim/api/numeric_limits.h"
#include "ascsim/api/pipe.h"
#include "ascsim/api/quantization.h"
#include "ascsim/api/queue.h"
#include "ascsim/api/ranking.h"
#include "ascsim/api/reduce.h"
#include "ascsim/api/reg.h"
#include "ascsim/api/reg_intrinsics.h"
#include "ascsim/api/repeat_params.h"
#include "ascsim/api/reshape.h"
#include "ascsim/api/scalar.h"
#include "ascsim/api/sequence.h"
#include "ascsim/api/softmax.h"
#include "ascsim/api/sort.h"
#include "ascsim/api/std.h"
#include "ascsim/api/sync.h"
#include "ascsim/api/system.h"
#include "ascsim/api/tensor.h"
#include "ascsim/api/tensor_list.h"
#include "ascsim/api/tiling_data.h"
#include "ascsim/api/transpose.h"
#include "ascsim/simt/old_names.h"
