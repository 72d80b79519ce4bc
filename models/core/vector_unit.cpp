#include "models/core/vector_unit.h"

#include <algorithm>

namespace ascsim {

VectorUnit::VectorUnit(const sc_core::sc_module_name& name, const CoreParts& core, VectorTiming& timing)
    : PipeUnit(name, core), timing_(timing) {}

PipeUnit::Progress VectorUnit::run(Step& step) {
  if (core_.context.spec.arch == Arch::dav_3510) return run_as_function(step);
  const VectorTime time = timing_.of(*step.instruction, *registers[0]);
  step.contention = time.conflicts;
  step.end = step.start + time.streaming + time.fixed;
  return {true, step.start + time.streaming};
}

/// VFs run one after another, but one that is waiting is launched while the one before it ends.
PipeUnit::Progress VectorUnit::run_as_function(Step& step) {
  const Cycles launch = core_.context.spec.vf.launch_cycles;
  const Cycles ready = step.start;
  step.start = std::max(ready, drained_at());
  const Cycles head_start = std::min(launch, step.start - ready);

  if (isa::VectorFunction::from(step.instruction.get()) != nullptr) {
    auto& function = static_cast<isa::VectorFunction&>(*step.instruction);
    const VfTime time = timing_.functions.schedule(
        function, core_.ub.memory(), static_cast<std::uint32_t>(head_start), core_.context.jitter);
    registers->check(function, step.site, time.vectors, time.masks);
    step.contention = time.conflicts;
    step.end = step.start + time.cycles;
  } else {
    const VectorTime time = timing_.of(*step.instruction, *registers[0]);
    step.contention = time.conflicts;
    step.end = step.start + std::max(time.streaming + time.fixed, head_start + 1) - head_start;
  }
  return {true, std::max(step.start + launch, step.end) - launch};
}

bool VectorUnit::timed_by_data(const Step& step) const {
  const isa::VectorFunction* function = isa::VectorFunction::from(step.instruction.get());
  return function != nullptr && function->is_indexed();
}

void VectorUnit::completed(const Step& step) {
  if (isa::VectorFunction::from(step.instruction.get()) != nullptr) --functions;
}

}  // namespace ascsim
