// The SystemC thread on which a core's kernel code runs, and its time.
#pragma once

#include <unwind.h>

#include <csetjmp>
#include <systemc>
#include <utility>

#include "models/core/block_locals.h"
#include "models/core/interfaces.h"
#include "models/isa/issuer.h"
#include "models/run_context.h"
#include "models/support/supervision.h"

namespace ascsim {

/// It keeps its own time, ahead of the simulation, and stops only when it needs something from it.
class ScalarThread : public sc_core::sc_module, public isa::Issuer, public StartIf, public WakeIf {
 public:
  SC_HAS_PROCESS(ScalarThread);
  ScalarThread(const sc_core::sc_module_name& name, RunContext& context, Place& place);

  sc_core::sc_port<BlockIf> blocks;

  void start(std::uint32_t block) final;
  void wake() final {
    if (std::exchange(asleep_, false)) resume_.notify();
  }
  [[noreturn]] void abandon() final;
  Cycles time() final { return time_; }
  void spend(Cycles cycles) final {
    time_ += cycles;
    if (time_ >= next_look_ || supervision::stop_request != 0) look_around(cycles);
  }

  bool in_block() const { return in_block_; }
  /// In the next delta cycle, leaves the kernel of a launch that failed. None of the user's code runs again.
  void drop();
  /// In the next delta cycle, ends the thread.
  void quit();

 protected:
  virtual void begin_launch() = 0;
  virtual void begin_block() = 0;
  /// Spends the time before the kernel's first statement.
  virtual void start_kernel() = 0;
  /// The kernel has returned. Moves the time on to when the pipes have drained.
  virtual void drain() = 0;

  /// Until it is woken, or else until GM has been written.
  void suspend(bool for_gm = false);
  /// `when` returns a time, or kNotYet. This returns the first time that it gives.
  template <class When>
  Cycles block_until(When&& when) {
    for (;;) {
      if (const Cycles time = when(); time != kNotYet) return time;
      asleep_ = true;
      suspend();
      time_ = std::max(time_, context_.now());
    }
  }
  /// Lets the simulation reach its time.
  void catch_up();

  RunContext& context_;
  Place& place_;
  Cycles time_ = 0;

 private:
  void run();
  void run_block();
  /// Yields if the last `spent` cycles ended a quantum, and heeds the limits on a run.
  void look_around(Cycles spent);
  [[noreturn]] void unwind();
  [[noreturn]] static void leave_kernel();
  void forget_block();

  Cycles next_look_ = 0;      // before this, `spend` has nothing else to do
  std::uint64_t launch_ = 0;  // the last that it took part in
  bool in_block_ = false;
  bool asleep_ = false;
  bool quitting_ = false;
  sc_core::sc_event resume_;
  BlockLocals block_locals_;
  std::jmp_buf outside_kernel_{};
  _Unwind_Exception unwinding_{};
  std::terminate_handler programs_handler_ = nullptr;
};

}  // namespace ascsim
