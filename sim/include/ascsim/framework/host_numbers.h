// The 16-bit floats under the names that host files use.
#pragma once

#include "models/isa/numbers/types.h"

namespace Ops::Base {
using fp16_t = ::half;
using bfloat16 = ::bfloat16_t;
}  // namespace Ops::Base
