// Comes first in a file whose kernels call the standard library. It compiles the functions that reach memory
// through their arguments as device code, so that their accesses to UB and GM are seen. Containers and their
// iterators are left out, which keeps the host's own loops fast.
#pragma once

#include "ascsim/device_level.h"

#if __has_include(<bits/stl_iterator.h>)
ASCSIM_BEGIN_DEVICE_CODE
#include <bits/move.h>
ASCSIM_END_DEVICE_CODE
#include <bits/stl_iterator.h>
#endif

ASCSIM_BEGIN_DEVICE_CODE
#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <utility>
#if __has_include(<bits/stl_function.h>)
#include <bits/stl_function.h>
#include <bits/stl_uninitialized.h>
#endif
ASCSIM_END_DEVICE_CODE
