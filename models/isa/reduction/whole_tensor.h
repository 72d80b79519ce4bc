// The instruction that reduces all of a tensor. The library issues it, since a sum may need more steps.
#pragma once

#include <memory>

#include "models/isa/instruction.h"
#include "models/isa/reduction/reduce.h"

namespace ascsim::isa {

struct WholeReduction {
  std::unique_ptr<Instruction> instruction;
  bool leaves_sum_in_accumulator = false;  // and does not write `dst`
};

WholeReduction make_reduction(TensorReductionArgs args);

}  // namespace ascsim::isa
