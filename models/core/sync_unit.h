// The flags and mutexes of a core, and its share of the cross-core flags.
#pragma once

#include <array>
#include <optional>
#include <systemc>

#include "models/core/cross_core_unit.h"
#include "models/core/interfaces.h"
#include "models/events/flag_pairs.h"
#include "models/run_context.h"

namespace ascsim {

class SyncUnit final : public sc_core::sc_module, public SyncIf, public WakeIf {
 public:
  SyncUnit(const sc_core::sc_module_name& name, RunContext& context, const Place& place);

  /// By slot.
  sc_core::sc_port<WakeIf, 0> pipes;
  sc_core::sc_port<ArriveIf> cross_core;

  void begin_block() override;
  void admit(Step& step) override;
  Cycles take(const Step& step) override;
  void retire(const Step& step) override;
  std::uint32_t last_sender() const override { return last_sender_; }
  /// Wakes every pipe.
  void wake() override;

  const FlagPairs& pairs() const { return pairs_; }

 private:
  struct Mutex {
    std::uint64_t locks = 0;  // as issued
    std::uint64_t unlocked = 0;
    std::optional<Pipe> holder;
    Cycles last_unlock = 0;
  };
  struct Signal {
    Cycles from = kNotYet;
  };

  // Of all but flags.
  void admit_other(Step& step);
  void retire_other(const Step& step);
  Cycles take_other(const Step& step);
  /// When what the step raises reaches the other pipes.
  Cycles arrival_of(const Step& step) { return step.end + flag_cycles_ + context_.jitter.delay(16); }

  RunContext& context_;
  const Cycles flag_cycles_;
  const Place& place_;
  PerPair<Signal> signals_;
  FlagPairs pairs_;
  std::array<Mutex, isa::kMutexIds> mutexes_;
  std::uint32_t last_sender_ = 0;
};

}  // namespace ascsim
