// The host's name for a half.
#pragma once

#include "models/isa/numbers/types.h"

namespace op {
using fp16_t = ::half;
}  // namespace op
