// The flags that join cores.
#pragma once

#include <map>
#include <systemc>

#include "models/core/interfaces.h"
#include "models/events/cross_flags.h"
#include "models/run_context.h"

namespace ascsim {

/// A round of sets, as a wait gets it.
struct CrossSignal {
  Cycles from = 0;
  std::uint32_t block = 0;  // of the last set
  isa::Sync set{};
  Site site = 0;
};

class ArriveIf : public virtual sc_core::sc_interface {
 public:
  virtual void arrive(Place place, const Step& set) = 0;
  /// If it has none for this wait, the core is woken when it may have.
  virtual std::optional<CrossSignal> take(Place place, const isa::Sync& wait) = 0;
};

class CrossCoreUnit final : public sc_core::sc_module, public ArriveIf {
 public:
  CrossCoreUnit(const sc_core::sc_module_name& name, RunContext& context);

  /// By core.
  sc_core::sc_port<WakeIf, 0, sc_core::SC_ZERO_OR_MORE_BOUND> cores;

  void begin_launch(const LaunchInfo& launch);
  void arrive(Place place, const Step& set) override;
  std::optional<CrossSignal> take(Place place, const isa::Sync& wait) override;
  const CrossFlags<CrossSignal>& flags() const { return flags_; }

 private:
  RunContext& context_;
  CrossFlags<CrossSignal> flags_;
  std::map<std::uint32_t, std::uint32_t> sleepers_;  // the cores of blocks that found a counter at 0
};

}  // namespace ascsim
