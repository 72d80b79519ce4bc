// How long a memory-based vector instruction takes.
#pragma once

#include "models/chip_spec.h"
#include "models/isa/instruction.h"

namespace ascsim {

struct VectorTime {
  Cycles streaming = 0;  // the pipe is taken
  Cycles conflicts = 0;  // the part of that which bank conflicts add
  Cycles fixed = 0;      // after that, until the last result is written
};

VectorTime vector_time(const ChipSpec& chip, const isa::Instruction& instruction);

/// Which of a cost's pair of values applies.
constexpr int width_index(DType type) { return bits_of(type) >= 32 ? 0 : 1; }

}  // namespace ascsim
