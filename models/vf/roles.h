// How freely each instruction of a program can be treated, without a change to what the program does.
#pragma once

#include <cstdint>
#include <vector>

#include "models/vf/program.h"

namespace ascsim::isa {

struct Role {
  enum class Kind : std::uint8_t {
    nothing,  // it has no effect, and nothing reads its results
    // These may run as soon as their sources are there.
    view,       // a load of a vector that no store overlaps, which can be read where it lies
    load,       // another load of fixed bytes that no earlier store overlaps
    lane_call,  // one lane kernel under a mask
    pure,       // anything else that only makes its results
    // These keep their order.
    store,  // of the first `active` bytes of a vector
    other,
  };
  static constexpr std::uint16_t kByData = UINT16_MAX;

  bool keeps_order() const { return kind >= Kind::store; }
  /// How many sources it reads. A mask comes last, and is left out if `active` stands for it.
  int sources(const RegisterOp& op) const { return op.source_count - (active != kByData ? 1 : 0); }

  Kind kind = Kind::nothing;
  std::uint16_t active = kByData;  // of a lane call or store: the leading bytes that its mask selects
};

struct Roles {
  Roles(const VfProgram& program, std::uint32_t ub_bytes);

  std::vector<Role> of;             // by instruction
  std::vector<std::uint16_t> seen;  // by value number: no reader depends on more leading bytes than this
  std::vector<Touch> touched;       // by all but the `other` instructions, in program order
  bool reloads = false;             // a load may meet the bytes of an earlier store
};

}  // namespace ascsim::isa
