// A pipe whose instructions stay inside the core, so that each knows its own time: M and MTE1.
#pragma once

#include "models/core/pipe_unit.h"

namespace ascsim {

/// The next instruction starts while this one's results are still on their way.
class FixedRateUnit final : public PipeUnit {
 public:
  using PipeUnit::PipeUnit;

 private:
  Progress run(Step& step) override {
    const CubeSpec& cube = context_.spec.cube;
    const std::uint32_t& latency = step.pipe == Pipe::m ? cube.mmad_latency_cycles : cube.load_latency_cycles;
    if (drained_at() <= step.start) context_.costs.add(latency, latency);
    const Cycles free_at = step.start + step.instruction->work().cycles;
    step.end = free_at + latency;
    return {true, free_at};
  }
};

}  // namespace ascsim
