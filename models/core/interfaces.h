// What the units of a core offer each other through their ports.
#pragma once

#include <memory>
#include <optional>
#include <systemc>

#include "models/events/observer.h"

namespace ascsim {
namespace isa {
class VectorFunction;
}

/// A time that is not known yet. An empty optional would be copied through the stack at every step.
inline constexpr Cycles kNotYet = UINT64_MAX;

class WakeIf : public virtual sc_core::sc_interface {
 public:
  /// Something that the unit may be waiting for has happened.
  virtual void wake() = 0;
};

/// A pipe's queue, as the scalar unit feeds it.
class QueueIf : public virtual sc_core::sc_interface {
 public:
  virtual void begin_block(Cycles time) = 0;
  /// Where to build a step, even while the queue is full. It holds an old one, without its instruction.
  virtual Step& slot() = 0;
  /// Since when there has been room for the step in the slot, or kNotYet.
  virtual Cycles room_since() const = 0;
  virtual void push() = 0;
  /// When its last step ended, or kNotYet if it has some left.
  virtual Cycles idle_since() const = 0;
};

/// The vector unit, as the scalar unit records VFs for it.
class RecordIf : public virtual sc_core::sc_interface {
 public:
  virtual std::unique_ptr<isa::VectorFunction> new_function() = 0;
};

/// Flags and mutexes.
class SyncIf : public virtual sc_core::sc_interface {
 public:
  virtual void begin_block() = 0;
  /// At issue: pairs the step with its other end.
  virtual void admit(Step& step) = 0;
  /// For a wait or lock: when it may pass, or kNotYet.
  virtual Cycles take(const Step& step) = 0;
  /// Once the observers have seen the step retire. This is when a set or unlock takes effect.
  virtual void retire(const Step& step) = 0;
  /// The block whose set the last cross-core wait took.
  virtual std::uint32_t last_sender() const = 0;
};

class StartIf : public virtual sc_core::sc_interface {
 public:
  /// Starts the core on a block, now.
  virtual void start(std::uint32_t block) = 0;
};

/// Where a core gets its blocks.
class BlockIf : public virtual sc_core::sc_interface {
 public:
  /// The core's block ended at `time`. Returns its next, unless none is left or it must wait to be started.
  virtual std::optional<std::uint32_t> next_block(std::uint32_t core, Cycles time) = 0;
  virtual void run_kernel() = 0;
  /// Stops the simulation at the end of this delta cycle.
  virtual void abandon_launch() = 0;
};

}  // namespace ascsim
