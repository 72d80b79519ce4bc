// Times the register instructions of a VF, without a SystemC event for any of them.
#pragma once

#include <vector>

#include "models/support/jitter.h"
#include "models/support/memo.h"
#include "models/vf/lowering.h"

namespace ascsim {

struct VfTime {
  Cycles cycles = 0;     // from launch to the end of the drain
  Cycles conflicts = 0;  // how many fewer it would take without bank conflicts
  Spill vectors{};
  Spill masks{};
};

/// A kernel runs the same few functions again and again, so each goes through the pipeline only once.
class VfScheduler {
 public:
  explicit VfScheduler(const ChipSpec& chip) : chip_(chip), finder_(chip.ub) {}

  /// Sets `start` and `end` of every instruction. `head_start` cycles of the launch have already passed.
  VfTime schedule(isa::VectorFunction& function, const isa::Memory& memory, std::uint32_t head_start,
                  Jitter& jitter);

  /// For a memory-based call, which the library runs as a VF.
  VfTime time(const isa::Instruction& call) const;

 private:
  struct Schedule {
    VfTime time;
    std::vector<isa::OpSpan> spans;
  };

  VfTime time_program(const isa::VectorFunction& function, const isa::Memory& memory, Jitter& jitter);
  Digest digest(const isa::VectorFunction& function, const VfAccesses& accesses) const;
  Schedule compute(const isa::VectorFunction& function, const VfAccesses& accesses, Jitter& jitter) const;

  static constexpr std::size_t kRememberedInstructions = 1 << 21;

  const ChipSpec& chip_;
  VfAccessFinder finder_;
  Memo<Schedule> schedules_{kRememberedInstructions};
  Memo<VfTime> timed_programs_{1024};  // their instructions already have their times
};

}  // namespace ascsim
