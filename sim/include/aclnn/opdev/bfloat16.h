// The host's name for a bfloat16_t.
#pragma once

#include "models/isa/numbers/types.h"

namespace op {
using bfloat16 = ::bfloat16_t;
}  // namespace op
