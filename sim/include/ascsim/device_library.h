// Comes first in a file whose kernels call the standard library. It compiles the functions that reach memory
// through their arguments as device code, so that their accesses to UB and GM are seen. Containers and their
// iterators are left out, which keeps the host's own loops fast; they copy and compare elements through
// these.
#pragma once

#include "ascsim/device_level.h"

#if __has_include(<bits/stl_iterator.h>)
// A string's code is then compiled here, and not taken from the shared library.
#include <bits/c++config.h>
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE (-1)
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
#include <bits/allocator.h>
#include <bits/char_traits.h>
#include <bits/stl_function.h>
#include <bits/stl_uninitialized.h>
#endif
ASCSIM_END_DEVICE_CODE
