// Hands the blocks of a launch to the cores.
#pragma once

#include <functional>
#include <systemc>
#include <vector>

#include "models/core/interfaces.h"
#include "models/run_context.h"

namespace ascsim {

class Dispatcher final : public sc_core::sc_module, public BlockIf {
 public:
  Dispatcher(const sc_core::sc_module_name& name, RunContext& context);

  sc_core::sc_port<StartIf, 0, sc_core::SC_ZERO_OR_MORE_BOUND> cores;
  /// Notified when the last block has ended.
  sc_core::sc_event done;

  /// After elaboration. `kernel` runs once per block, and must last until the launch has ended.
  void start(const LaunchInfo& launch, const std::function<void()>& kernel);
  bool finished() const { return ended_ == context_.launch.blocks; }
  bool abandoned() const { return abandoned_; }
  Cycles last_end() const { return last_end_; }

  std::optional<std::uint32_t> next_block(std::uint32_t core, Cycles time) override;
  void run_kernel() override;
  void abandon_launch() override;

 private:
  /// The cores of an AI Core start each block together.
  void start_ai_core(std::uint32_t number);

  RunContext& context_;
  const std::function<void()>* kernel_ = nullptr;
  std::vector<std::uint32_t> at_work_;  // by AI Core: how many of its cores
  std::uint32_t started_ = 0;
  std::uint32_t ended_ = 0;
  Cycles last_end_ = 0;
  bool abandoned_ = false;
};

}  // namespace ascsim
