// How long the instructions of the V pipe take. All cores share one of these, for what it remembers.
#pragma once

#include "models/isa/instruction.h"
#include "models/machine/chip_spec.h"
#include "models/support/memo.h"
#include "models/vf/scheduler.h"

namespace ascsim {

struct VectorTime {
  Cycles streaming = 0;  // the pipe is taken
  Cycles conflicts = 0;  // the part of that which bank conflicts add
  Cycles fixed = 0;      // after that, until the last result is written
};

class VectorTiming {
 public:
  explicit VectorTiming(const ChipSpec& chip) : functions(chip), chip_(chip) {}

  /// Of a memory-based instruction.
  VectorTime of(const isa::Instruction& instruction);

  VfScheduler functions;

 private:
  static constexpr std::size_t kRemembered = 1 << 16;

  const ChipSpec& chip_;
  Memo<VectorTime> times_{kRemembered};
};

}  // namespace ascsim
