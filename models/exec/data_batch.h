// Lane calls of several cores, in the order of simulated time, and the host threads that make them.
#pragma once

#include <atomic>
#include <future>
#include <vector>

#include "models/isa/instruction.h"

namespace ascsim {

class DataBatch {
 public:
  std::size_t size() const { return order_.size(); }
  /// Not between `start` and `finish`.
  void add(const isa::Instruction& instruction, const lanes::Call& call, std::uint32_t core);
  /// One that reads only that core's UB.
  void add(const lanes::Call& call, std::uint32_t core);
  /// Sets up to `helpers` other threads to work, if the batch is worth it.
  void start(std::uint32_t helpers);
  /// Does what is left, and empties the batch. No thread outlives this call, so the program can fork.
  void finish();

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

  /// False if a core writes bytes that another one uses.
  bool cores_are_independent() const;
  void work();

  std::vector<Share> shares_;         // by core
  std::vector<std::uint32_t> order_;  // the core of each call
  std::vector<std::uint32_t> busy_cores_;
  std::uint64_t bytes_ = 0;
  bool core_by_core_ = false;
  std::atomic<std::size_t> taken_ = 0;  // of the busy cores; otherwise the whole batch is one task
  std::vector<std::future<void>> helpers_;
};

}  // namespace ascsim
