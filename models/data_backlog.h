// Instructions that have ended in simulated time, but whose bytes the host has yet to move.
#pragma once

#include <memory>
#include <vector>

#include "models/isa/instruction.h"

namespace ascsim {

/// The cores take turns, and their tiles would push each other and the model out of the host's cache. So
/// long instructions are put off until something looks at memory, and then executed a core at a time.
class DataBacklog {
 public:
  /// Whether to `add` it. Otherwise `settle` before executing it.
  bool takes(const isa::Instruction& instruction) const {
    return !instruction.depends_on_data() && (!entries_.empty() || instruction.ub_bytes() >= kLeastBytes);
  }
  /// In the order of simulated time.
  void add(std::unique_ptr<isa::Instruction> instruction, std::uint32_t core, isa::Memory& memory);

  /// Call it before anything reads or writes UB, GM or `VectorResults`.
  void settle() {
    if (!entries_.empty()) execute_all();
  }

 private:
  static constexpr std::uint64_t kLeastBytes = 2048;

  struct Entry {
    std::unique_ptr<isa::Instruction> instruction;
    isa::Memory* memory;
    std::uint32_t core;
  };
  struct GmUse {
    Range bytes;
    std::uint32_t core;
    bool writes;
  };

  void execute_all();
  /// False if a core may write bytes that another one uses.
  bool cores_are_independent();

  std::vector<Entry> entries_;
  std::vector<GmUse> gm_uses_;
};

}  // namespace ascsim
