// What the driver precompiles for an operator's host files. They count on the vendor's headers for many
// standard ones. It is compiled as a main file, where `#pragma once` draws a warning.
#define ASCSIM_OPERATOR_HOST

#include <cxxabi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <climits>
#include <cmath>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ascsim/framework/op_def.h"
#include "graph/tensor.h"
#include "graph/utils/type_utils.h"
#include "securec.h"
#include "tiling/platform/platform_ascendc.h"

// The vendor's graph headers make these visible without `std::`.
using std::map;
using std::string;
using std::vector;

// Host files open these without including a header that declares them.
namespace optiling {}
namespace AscendC {}
