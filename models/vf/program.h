// The instructions that a VF's body recorded.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "models/isa/lanes/call.h"
#include "models/vf/register_op.h"

namespace ascsim::isa {

/// Stands before the instruction numbered `op`.
struct LoopMark {
  enum class Kind : std::uint8_t { begin, trip, end };
  Kind kind = Kind::begin;
  std::uint32_t op = 0;
  std::uint32_t unroll = 1;
  const void* caller = nullptr;  // of a `begin`: a return address on the loop's line

  bool operator==(const LoopMark&) const = default;
};

/// In cycles from the VF's launch.
struct OpSpan {
  std::uint32_t start = 0;
  std::uint32_t end = 0;
};

/// An instruction that is one lane kernel under a mask, with its registers looked up. Otherwise it has no
/// kernel.
struct MaskedCall {
  lanes::Kernel kernel = nullptr;
  std::uint8_t* dst = nullptr;
  const void* sources[3] = {};
  const std::uint8_t* mask = nullptr;  // null if it is known to be full
  lanes::Flags flags = 0;
  std::uint16_t lane_count = 0;
};

/// All that a call made its instruction from. With the same again, it would make the same instruction.
struct Recipe {
  const void* caller = nullptr;
  std::uint64_t form = 0;  // its template arguments
  std::uint64_t ctrl = 0;
  std::uint64_t scalar = 0;
  std::uint64_t sources[4] = {};

  [[gnu::always_inline]] bool operator==(const Recipe& other) const {
    return caller == other.caller && form == other.form && ctrl == other.ctrl && scalar == other.scalar &&
           sources[0] == other.sources[0] && sources[1] == other.sources[1] &&
           sources[2] == other.sources[2] && sources[3] == other.sources[3];
  }
};

/// A broken constraint that shows only after its call has returned.
struct VfBreach {
  const Constraint* constraint = nullptr;
  const void* caller = nullptr;
  std::string message;
};

/// Keeps only the first of one constraint at one call.
void add_breach(std::vector<VfBreach>& breaches, VfBreach breach);

/// A kernel records the same instructions for tile after tile, on core after core. Such functions share one
/// program, which then stays in the host's cache and is timed only once.
struct VfProgram {
  VfProgram();
  ~VfProgram();
  VfProgram(const VfProgram&) = delete;
  VfProgram& operator=(const VfProgram&) = delete;

  /// Zeros until the vector unit has timed it.
  OpSpan span(std::uint32_t op) const { return op < spans.size() ? spans[op] : OpSpan{}; }

  const std::uint64_t id;  // no other program has had it
  std::vector<RegisterOp> ops;
  std::vector<std::uint32_t> last_use;  // by value number, once the recording has ended
  bool leaves_lanes_out = true;         // likewise: whether some instruction reaches only part of a vector
  bool reads_unwritten = false;         // likewise: whether some source was never written
  std::vector<VfBreach> breaches;       // likewise: those that no data decides
  std::vector<LoopMark> marks;
  std::vector<Recipe> recipes;  // by instruction, as far as later recordings have shown them
  std::vector<OpSpan> spans;
  std::vector<std::uint8_t*> slots;  // by value number: where execution keeps it
  std::vector<MaskedCall> calls;     // by instruction, from its second execution on
};

/// Replaces a program with a copy that nothing else uses.
void unshare(std::shared_ptr<VfProgram>& program);

}  // namespace ascsim::isa
