// What the compiler and the decoder make of a VF: its instructions in dispatch order, and what each waits
// for.
#pragma once

#include <cstdint>
#include <vector>

#include "models/vf/accesses.h"
#include "models/vf/pipeline.h"
#include "models/vf/vector_function.h"

namespace ascsim {

struct Lowered {
  MicroProgram program;
  std::vector<std::uint32_t> position;  // of each recorded instruction in `program`
  Spill vectors;
  Spill masks;
};

Lowered lower(const ChipSpec& chip, const isa::VectorFunction& function, const VfAccesses& accesses);

/// A memory-based call as the library's loop: a mask, loads, the operation and a store for each repeat.
MicroProgram lower(const ChipSpec& chip, const isa::Instruction& call);

/// Which of a cost's pair of values applies.
constexpr int width_index(DType type) { return bits_of(type) >= 32 ? 0 : 1; }

}  // namespace ascsim
