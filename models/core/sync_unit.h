// The flags and mutexes of a core, and its share of the cross-core flags.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <systemc>
#include <vector>

#include "models/core/run_context.h"
#include "models/machine/flags.h"
#include "models/support/fifo.h"

namespace ascsim {

class SyncUnit;

/// Gathers cross-core sets. When every block of a group has made its n-th, each may pass its n-th wait.
class CrossCoreUnit : public sc_core::sc_module {
 public:
  CrossCoreUnit(const sc_core::sc_module_name& name, const RunContext& context);

  void begin_launch() { rounds_.clear(); }
  void arrive(SyncUnit& unit, std::uint32_t block, const isa::Sync& set, Cycles time);
  /// The blocks that the oldest open round of this flag still lacks, if `block` has joined it.
  std::vector<std::uint32_t> missing(std::uint32_t block, int id) const;

 private:
  struct Arrival {
    SyncUnit* unit;
    std::uint32_t block;
  };
  struct Round {
    int id;
    Range group;
    std::vector<Arrival> arrivals;
    Cycles latest;

    bool has(std::uint32_t block) const;
  };

  const RunContext& context_;
  std::vector<Round> rounds_;  // oldest first
};

class SyncUnit : public sc_core::sc_module {
 public:
  /// When a wait may pass.
  using Signal = Cycles;
  /// Not an empty optional, which the compiler would copy through the stack at every step.
  static constexpr Signal kNotYet = UINT64_MAX;

  struct Flag {
    std::uint64_t sets = 0;  // as issued
    std::uint64_t waits = 0;
    Site last_set = 0;
    isa::Fifo<Signal> raised;

    Signal lower() {
      if (raised.empty()) return kNotYet;
      const Signal signal = raised.front();
      raised.pop();
      return signal;
    }
  };

  SyncUnit(const sc_core::sc_module_name& name, RunContext& context, const Place& place,
           CrossCoreUnit& cross_core, std::function<void(Pipe)> wake);

  void begin_block();
  /// At issue: gives the step its ticket, and tells a lock which pipe held the mutex last.
  void admit(Step& step) {
    if (step.sync.kind == isa::SyncKind::set_flag) {
      Flag& flag = flags_[flag_index(step.sync)];
      step.ticket = ++flag.sets;
      flag.last_set = step.site;
    } else if (step.sync.kind == isa::SyncKind::wait_flag) {
      step.ticket = ++flags_[flag_index(step.sync)].waits;
    } else {
      admit_other(step);
    }
  }
  /// For a set or unlock whose pipe has finished its earlier work.
  void raise(const Step& step) {
    const Signal signal = step.end + flag_cycles_ + context_.jitter.delay(16);
    if (step.sync.kind != isa::SyncKind::set_flag) return raise_other(step, signal);
    flags_[flag_index(step.sync)].raised.push() = signal;
    wake_(step.sync.to());
  }
  /// For a wait or lock; lowers the flag if it is up.
  Signal take(const Step& step) {
    return step.sync.kind == isa::SyncKind::wait_flag ? flags_[flag_index(step.sync)].lower()
                                                      : take_other(step);
  }
  void release_cross_core(std::uint32_t block, int id, Cycles time);

  const isa::PerFlag<Flag>& flags() const { return flags_; }

 private:
  struct Mutex {
    std::uint64_t locks = 0;  // as issued
    std::uint64_t unlocked = 0;
    std::optional<Pipe> holder;
    Signal last_unlock = 0;
  };

  // Of all but flags.
  void admit_other(Step& step);
  void raise_other(const Step& step, Signal signal);
  Signal take_other(const Step& step);

  RunContext& context_;
  const Cycles flag_cycles_;
  const Place& place_;
  CrossCoreUnit& cross_core_;
  std::function<void(Pipe)> wake_;
  isa::PerFlag<Flag> flags_;
  std::array<Mutex, isa::kMutexIds> mutexes_;
  std::array<Flag, isa::kCrossCoreIds> cross_flags_;
};

}  // namespace ascsim
