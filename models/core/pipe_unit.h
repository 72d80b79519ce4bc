// What the V, MTE2 and MTE3 pipes have in common: a queue whose steps start in order and retire in order.
#pragma once

#include <cstdint>
#include <functional>
#include <systemc>
#include <vector>

#include "models/core/run_context.h"
#include "models/core/sync_unit.h"
#include "models/memory/unified_buffer.h"

namespace ascsim {

/// The parts of a core that its units share.
struct CoreParts {
  RunContext& context;
  const Place& place;
  UnifiedBuffer& ub;
  SyncUnit& sync;
};

/// It wakes when an instruction ends, never per clock. Synchronisation costs no wake-up: it carries times.
class PipeUnit : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(PipeUnit);
  PipeUnit(const sc_core::sc_module_name& name, const CoreParts& core);

  void begin_block(Cycles time);
  bool full() const { return after(free_) == oldest_; }
  bool empty() const { return free_ == oldest_; }
  /// When the slot for the next step became free. Only if not `full`.
  Cycles room_since() const { return after(free_)->end; }
  /// When the steps that have started will have ended.
  Cycles drained_at() const { return drained_at_; }
  /// The step that cannot start, if there is one.
  const Step* blocked() const { return next_ != free_ ? next_ : nullptr; }

  /// Where to build a step, even while the queue is full. It holds an old one, without its instruction.
  Step& slot() { return *free_; }
  void push() {
    const bool behind_another = next_ != free_;
    free_ = after(free_);
    if (!behind_another) advance();
  }
  /// Starts and retires what it can. Call it when a flag has been raised.
  void advance();

  /// Called after steps have retired.
  std::function<void()> on_progress;

 protected:
  struct Progress {
    bool started = true;  // otherwise call again at `free_at`
    Cycles free_at = 0;   // when the pipe can take its next step
  };

  /// Times an instruction whose `start` is set. Once started, its `end` must be set too.
  virtual Progress run(Step& step) = 0;
  /// Whether `run` will look at UB, so that earlier instructions must have taken effect.
  virtual bool timed_by_data(const Step& /*step*/) const { return false; }
  virtual void completed(const Step& /*step*/) {}

  const CoreParts core_;

 private:
  Step* after(Step* step) const { return step == last_ ? first_ : step + 1; }
  void on_wake();
  bool start_sync(Step& step);
  bool start_instruction(Step& step, Cycles now);
  void retire_instruction(Step& step);
  void wake_at(Cycles time, Cycles now);

  std::vector<Step> ring_;  // one more than the queue holds
  Step* const first_;
  Step* const last_;
  Step* oldest_ = first_;  // the next to retire
  Step* next_ = first_;    // the next to start
  Step* free_ = first_;
  Cycles wake_time_ = 0;
  Cycles free_at_ = 0;
  Cycles drained_at_ = 0;
  bool under_way_ = false;  // the next instruction has had its first `run`
  bool waits_to_see_data_ = false;
  bool advancing_ = false;
  bool woken_meanwhile_ = false;
  sc_core::sc_event wake_;
};

}  // namespace ascsim
