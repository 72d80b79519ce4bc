// Runs a kernel and keeps the times of its instructions.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "kernel_operator.h"
#include "models/vf/scope.h"
#include "tests/support/bench.h"

namespace ascsim::test {

using Adjust = std::function<void(ChipSpec&)>;

struct Timed {
  Cycles start = 0;
  Cycles end = 0;
  Cycles contention = 0;

  Cycles cycles() const { return end - start; }
};

struct Times : Observer {
  PerPipe<std::vector<Timed>> of;
  void on_retire(Place /*place*/, const Step& step) override {
    if (step.instruction) of[step.pipe].push_back({step.start, step.end, step.contention});
  }
};

inline std::vector<Timed> vector_times(Arch arch, const std::function<void()>& kernel,
                                       const Adjust& adjust = {}) {
  Times times;
  Bench(arch, {.check = false, .adjust = adjust, .observer = &times}).run(kernel);
  return times.of[Pipe::v];
}

inline AscendC::LocalTensor<float> floats_at(std::uint32_t address, std::uint32_t count = 4096) {
  return {AscendC::TPosition::VECCALC, address, count};
}

}  // namespace ascsim::test
