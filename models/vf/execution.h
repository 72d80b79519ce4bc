// Runs the instructions of a recorded VF against a register file.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "models/support/region.h"
#include "models/vf/program.h"

namespace ascsim::isa {

class VectorFunction;

class VfExecution final : private VfPorts {
 public:
  /// The one that executes every function that scalar code has not interrupted.
  static VfExecution& shared();

  /// For a rehearsal: the load numbered `op` finds `garbage` outside the bytes `kept`.
  struct SpoiledLoad {
    std::uint32_t op = 0;
    Range kept;
    std::uint8_t garbage = 0;
  };

  /// `spoiled` is in program order, and lasts until the run has ended.
  void restart(std::span<const SpoiledLoad> spoiled = {});
  /// Executes the instructions not yet executed. Registers are reused only once the recording has ended.
  void run(const VectorFunction& function, Memory& memory, bool complete);

 private:
  struct alignas(64) Slot {
    std::uint8_t bytes[kVectorBytes];
  };

  /// A recent store, with the bytes that it replaced.
  struct Landing {
    Range bytes;
    std::uint32_t time = 0;
    std::uint32_t latest = 0;  // when this and all earlier stores have landed
    const void* variable = nullptr;
    std::uint8_t old[kVectorBytes];
  };

  struct Hold {
    std::uint32_t op = 0;
    std::uint32_t bytes = 0;
  };

  void load(std::uint64_t offset, void* to, std::uint32_t bytes) override;
  void store(std::uint64_t offset, const void* from, std::uint32_t bytes) override;
  Memory& memory() override { return *memory_; }
  void breach(const Constraint& constraint, std::string message) override;
  void hold(std::uint32_t bytes) override { holds_.push_back({next_, bytes}); }

  std::uint8_t* take_slot();
  void assign_slots(VfProgram& program, bool complete);
  Operands operands_of(std::uint32_t number);
  void execute(std::uint32_t number);

  Slot never_written_{};
  std::deque<Slot> slots_;
  std::vector<std::uint8_t*> free_;

  Memory* memory_ = nullptr;
  const VectorFunction* function_ = nullptr;
  const VfProgram* program_ = nullptr;
  std::uint32_t next_ = 0;
  std::vector<Hold> holds_;
  std::span<const SpoiledLoad> spoiled_;  // those still to come

  bool may_reload_ = false;
  std::array<Landing, 1024> landings_;  // a scatter takes one for each lane
  std::uint64_t landing_count_ = 0;
};

}  // namespace ascsim::isa
