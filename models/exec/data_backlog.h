// Instructions that have ended in simulated time, but whose bytes the host has yet to move.
#pragma once

#include "models/exec/data_batch.h"

namespace ascsim {

/// The cores take turns, and their tiles would push each other and the model out of the host's cache. So
/// long, simple instructions are put off until something looks at memory, and then run a core at a time.
/// Other threads work on a full batch while the simulation fills the next. Only the executors use it.
class DataBacklog {
 public:
  /// `threads` is as in ModelOptions.
  DataBacklog(bool enabled, std::uint32_t threads);

  /// Takes instructions in the order of simulated time. If it returns false, `settle` and execute this one.
  bool add(const isa::Instruction& instruction, std::uint32_t core, std::uint8_t* ub) {
    return (behind_ || instruction.local_bytes() >= least_bytes_) && append(instruction, core, ub);
  }
  /// For a call that only reads the core's UB, which it then finds as the instructions so far leave it.
  void run_in_turn(const lanes::Call& call, std::uint32_t core) {
    behind_ ? filling_->add(call, core) : call();
  }
  void settle() {
    if (behind_) run_all();
  }

 private:
  bool append(const isa::Instruction& instruction, std::uint32_t core, std::uint8_t* ub);
  void hand_over();
  void run_all();

  const std::uint64_t least_bytes_;
  const std::uint32_t helpers_;
  bool behind_ = false;
  DataBatch batches_[2];
  DataBatch* filling_ = &batches_[0];
  DataBatch* running_ = &batches_[1];
};

}  // namespace ascsim
