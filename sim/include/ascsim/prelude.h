// What the driver precompiles: the whole API, and the standard headers that most host code includes.
// It is compiled as a main file, where `#pragma once` draws a warning.

// It must come before any standard header.
#include "ascsim/helpers.h"

// These two put every overload of `abs` and `sqrt` at global scope, where kernels expect them.
#include <math.h>
#include <stdlib.h>

#include <algorithm>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <limits>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "ascsim/device_level.h"

// The API is compiled as device code is, so that its accesses to UB and GM are seen too.
ASCSIM_BEGIN_DEVICE_CODE
#include "kernel_operator.h"
ASCSIM_END_DEVICE_CODE

#include "ascsim/launch.h"
