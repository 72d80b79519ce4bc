// A program that runs often, as a short list of calls of lane kernels. The same instruction of several trips
// becomes one call, whole vectors are read where they lie in UB, and masks that no data decides are gone.
#pragma once

#include <cstdint>
#include <vector>

#include "models/isa/lanes/call.h"
#include "models/vf/program.h"
#include "models/vf/registers.h"

namespace ascsim::isa {

struct VfCalls {
  enum class Base : std::uint8_t { slots, ub, scalars, count };

  /// Holds on every core.
  struct Place {
    std::uint32_t offset = 0;
    Base base = Base::slots;

    Place operator+(std::uint32_t bytes) const { return {offset + bytes, base}; }
    bool operator==(const Place&) const = default;
  };

  /// Without a kernel, the instruction numbered `op` executes as it always does.
  struct Call {
    lanes::Kernel kernel = nullptr;
    Place dst{};
    Place sources[3];
    std::uint32_t lanes = 0;
    std::uint16_t op = 0;
    lanes::Flags flags = 0;
    bool logged = false;  // the instruction is a load that `touched` has
  };

  std::vector<Call> list;
  std::vector<Place> places;  // by value number
  std::vector<std::uint64_t> scalars;
  std::uint32_t slot_count = 1;
  bool reloads = false;  // a load may meet the bytes of an earlier store

  /// The accesses that are the same on every run, in program order. No call logs them.
  std::vector<Touch> touched;
  /// Whether it makes no others. Only then are the next two set.
  bool fixed_accesses = true;
  std::vector<Touch> used;    // without the bytes that reach no result
  std::vector<Touch> joined;  // the same bytes, in as few pieces as can be
};

/// For a shared program, which is therefore short and has no scalar access.
VfCalls plan_calls(const VfProgram& program, std::uint32_t ub_bytes, VfRegisters& registers);

}  // namespace ascsim::isa
