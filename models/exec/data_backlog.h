// Instructions that have ended in simulated time, but whose bytes the host has yet to move.
#pragma once

#include <vector>

#include "models/isa/instruction.h"

namespace ascsim {

/// The cores take turns, and their tiles would push each other and the model out of the host's cache. So
/// long, simple instructions are put off until something looks at memory, and then run a core at a time.
/// Only the executors use it.
class DataBacklog {
 public:
  /// `threads` is as in ModelOptions.
  DataBacklog(bool enabled, std::uint32_t threads);

  /// Takes instructions in the order of simulated time. If it returns false, `settle` and execute this one.
  bool add(const isa::Instruction& instruction, std::uint32_t core, std::uint8_t* ub) {
    return (!order_.empty() || instruction.local_bytes() >= least_bytes_) && append(instruction, core, ub);
  }
  void settle() {
    if (!order_.empty()) run_all();
  }

 private:
  struct GmUse {
    Range bytes;
    std::uint32_t core = 0;
    bool writes = false;
  };
  struct Share {
    std::vector<lanes::Call> calls;
    std::vector<GmUse> uses;
  };

  bool append(const isa::Instruction& instruction, std::uint32_t core, std::uint8_t* ub);
  void run_all();
  void run_core_by_core();
  /// False if a core writes bytes that another one uses.
  bool cores_are_independent() const;

  const std::uint64_t least_bytes_;
  const std::uint32_t threads_;
  std::vector<Share> shares_;         // by core
  std::vector<std::uint32_t> order_;  // the core of each call
  std::vector<std::uint32_t> busy_cores_;
  std::uint64_t bytes_ = 0;
};

}  // namespace ascsim
