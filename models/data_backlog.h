// Instructions that have ended in simulated time, but whose bytes the host has yet to move.
#pragma once

#include <cstdint>
#include <vector>

#include "models/isa/instruction.h"
#include "models/load_forwarder.h"

namespace ascsim {

/// The cores take turns, and their tiles would push each other and the model out of the host's cache. So
/// long, simple instructions are put off until something looks at memory, and then run a core at a time.
class DataBacklog {
 public:
  /// Takes instructions in the order of simulated time. If it returns false, `settle` and execute this one.
  bool add(const isa::Instruction& instruction, std::uint32_t core, std::uint8_t* ub) {
    return (!entries_.empty() || instruction.ub_bytes() >= kLeastBytes) && append(instruction, core, ub);
  }

  /// Call it before anything else reads or writes UB or GM.
  void settle() {
    if (!entries_.empty()) run_all();
  }

 private:
  static constexpr std::uint64_t kLeastBytes = 2048;

  struct Entry {
    SizedCall sized;
    std::uint32_t next = 0;  // of the same core, or 0
  };
  struct GmUse {
    Range bytes;
    std::uint32_t core = 0;
    bool writes = false;
  };
  struct Core {
    std::uint32_t count = 0;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::vector<GmUse> gm_uses;
  };

  bool append(const isa::Instruction& instruction, std::uint32_t number, std::uint8_t* ub);
  static void note(std::vector<GmUse>& uses, const GmUse& use);
  void run_all();
  /// False if a core writes bytes that another one uses.
  bool cores_are_independent() const;

  std::vector<Entry> entries_;
  std::vector<Core> cores_;
  std::vector<std::uint32_t> busy_cores_;
};

}  // namespace ascsim
