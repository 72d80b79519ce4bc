#include "models/vector_unit.h"

#include "models/vector_timing.h"
#include "models/vf_scheduler.h"

namespace ascsim {

VectorUnit::VectorUnit(const sc_core::sc_module_name& name, const CoreParts& core) : PipeUnit(name, core) {}

PipeUnit::Progress VectorUnit::run(Step& step) {
  const ChipSpec& chip = core_.context.spec;
  // On dav-3510 every instruction is a VF, and VFs run one after another.
  const bool serial = chip.arch == Arch::dav_3510;
  if (serial) step.start = std::max(step.start, drained_at());

  if (isa::VectorFunction::from(step.instruction.get()) != nullptr) {
    auto& function = static_cast<isa::VectorFunction&>(*step.instruction);
    step.end = step.start + schedule(function, chip, registers_, core_.context.jitter);
    return {true, step.end};
  }
  const VectorTime time = vector_time(chip, *step.instruction);
  step.contention = time.conflicts;
  step.end = step.start + time.streaming + time.fixed;
  return {true, serial ? step.end : step.start + time.streaming};
}

void VectorUnit::completed(const Step& step) {
  if (isa::VectorFunction::from(step.instruction.get()) != nullptr) --functions;
}

}  // namespace ascsim
