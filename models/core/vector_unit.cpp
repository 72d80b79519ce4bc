#include "models/core/vector_unit.h"

#include <algorithm>

namespace ascsim {

VectorUnit::VectorUnit(const sc_core::sc_module_name& name, RunContext& context, const Place& place)
    : PipeUnit(name, context, place), registers("registers"), timing_(context.vector_timing) {}

std::unique_ptr<isa::VectorFunction> VectorUnit::new_function() {
  return std::make_unique<isa::VectorFunction>(timing_.cache, *registers[0]);
}

Cycles VectorUnit::room_since() const {
  const bool too_many = functions_ == context_.spec.vf.queued_functions &&
                        isa::VectorFunction::from(arriving().instruction.get()) != nullptr;
  return too_many ? kNotYet : PipeUnit::room_since();
}

void VectorUnit::push() {
  if (isa::VectorFunction::from(arriving().instruction.get()) != nullptr) ++functions_;
  PipeUnit::push();
}

void VectorUnit::drop() {
  PipeUnit::drop();
  functions_ = 0;
}

PipeUnit::Progress VectorUnit::run(Step& step) {
  if (capabilities(context_.spec.arch).vector_registers) return run_as_function(step);
  const VectorTime time = timing_.of(*step.instruction, *registers[0]);
  step.contention = time.conflicts;
  step.end = step.start + time.streaming + time.fixed;
  return {true, step.start + time.streaming};
}

/// VFs run one after another, but one that is waiting is launched while the one before it ends.
PipeUnit::Progress VectorUnit::run_as_function(Step& step) {
  const Cycles launch = context_.spec.vf.launch_cycles;
  const Cycles ready = step.start;
  step.start = std::max(ready, drained_at());
  const Cycles head_start = std::min(launch, step.start - ready);

  if (isa::VectorFunction::from(step.instruction.get()) != nullptr) {
    auto& function = static_cast<isa::VectorFunction&>(*step.instruction);
    const VfTime time = timing_.functions.schedule(function, executor->memory(),
                                                   static_cast<std::uint32_t>(head_start), context_.jitter);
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
  if (isa::VectorFunction::from(step.instruction.get()) != nullptr) --functions_;
}

}  // namespace ascsim
