// Races between the loads and stores of one vector function.
#pragma once

#include <vector>

#include "models/support/memo.h"
#include "models/vf/vector_function.h"
#include "sim/check/races/race_reporter.h"

namespace ascsim::check {

class VfRaces {
 public:
  /// Two accesses to a common byte, at least one of them a store.
  struct Conflict {
    const isa::Touch* earlier;
    const isa::Touch* later;
  };

  /// `step` is the function's, and has executed.
  void check(Place place, const Step& step, const isa::VectorFunction& function, RaceReporter& reporter);

 private:
  struct Live {
    const isa::Touch* touch;
    std::uint32_t bytes;  // of the block, one bit each
  };
  struct Block {
    std::vector<Live> stores;
    std::vector<Live> loads;
  };

  std::vector<Conflict> conflicts_of(const std::vector<isa::Touch>& touched);
  std::vector<Conflict> unordered_in(const isa::VectorFunction& function, const Policy& policy);

  std::vector<Block> blocks_;                                                // kept for its capacity
  Memo<bool> race_free_{"verdict on the races of a vector function", 1024};  // by program
};

}  // namespace ascsim::check
