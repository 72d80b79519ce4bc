// What the V, MTE2 and MTE3 pipes have in common: a queue whose steps start in order and retire in order.
#pragma once

#include <cstdint>
#include <functional>
#include <systemc>
#include <vector>

#include "models/run_context.h"
#include "models/sync_unit.h"
#include "models/unified_buffer.h"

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
  bool full() const { return pushed_ - retired_ == depth_; }
  bool empty() const { return pushed_ == retired_; }
  /// When the slot for the next step became free. Only if not `full`.
  Cycles room_since() const { return at(pushed_ - depth_).end; }
  /// When the steps that have started will have ended.
  Cycles drained_at() const { return drained_at_; }
  /// The step that cannot start, if there is one.
  const Step* blocked() const { return started_ < pushed_ ? &at(started_) : nullptr; }

  void push(Step&& step);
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
  Step& at(std::uint64_t number) { return queue_[number & mask_]; }
  const Step& at(std::uint64_t number) const { return queue_[number & mask_]; }
  bool start_next(Cycles now);
  bool start_instruction(Step& step, Cycles time, Cycles now);
  bool retire_next(Cycles now);
  void wake_at(Cycles time, Cycles now);

  const std::uint64_t depth_;
  const std::uint64_t mask_;  // the ring's size is a power of two
  std::vector<Step> queue_;
  std::uint64_t pushed_ = 0;
  std::uint64_t started_ = 0;
  std::uint64_t retired_ = 0;
  Cycles free_at_ = 0;
  Cycles drained_at_ = 0;
  bool under_way_ = false;  // the next instruction has had its first `run`
  bool waits_to_see_data_ = false;
  bool advancing_ = false;
  bool woken_meanwhile_ = false;
  sc_core::sc_event wake_;
};

}  // namespace ascsim
