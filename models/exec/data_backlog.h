// Instructions that have ended in simulated time, but whose bytes the host has yet to move.
#pragma once

#include <cstdint>
#include <vector>

#include "models/exec/forwarder.h"
#include "models/isa/instruction.h"

namespace ascsim {

/// The cores take turns, and their tiles would push each other and the model out of the host's cache. So
/// long, simple instructions are put off until something looks at memory, and then run a core at a time.
class DataBacklog {
 public:
  /// Takes instructions in the order of simulated time. If it returns false, `settle` and execute this one.
  bool add(const isa::Instruction& instruction, std::uint32_t core, std::uint8_t* ub) {
    return (!order_.empty() || instruction.ub_bytes() >= kLeastBytes) && append(instruction, core, ub);
  }

  /// Call it before anything else reads or writes UB or GM.
  void settle() {
    if (!order_.empty()) run_all();
  }

 private:
  static constexpr std::uint64_t kLeastBytes = 2048;

  bool append(const isa::Instruction& instruction, std::uint32_t core, std::uint8_t* ub);
  void run_all();
  /// False if a core writes bytes that another one uses.
  bool cores_are_independent() const;

  std::vector<std::vector<SizedCall>> calls_;  // by core
  std::vector<std::uint32_t> order_;           // the core of each call
  std::vector<std::uint32_t> busy_cores_;
};

}  // namespace ascsim
