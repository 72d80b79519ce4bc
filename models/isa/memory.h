// What an instruction works on when it executes.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "models/isa/core_state.h"
#include "models/isa/fault.h"
#include "models/isa/operand.h"
#include "models/machine/machine.h"

namespace ascsim::isa {

/// A UB access whose address was not known at issue.
struct Touch {
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
  std::uint32_t op = 0;  // inside a VF, which register instruction made it
  Mode mode = Mode::read;
};

struct Operands;

/// Is shown all that a VF does, instruction by instruction.
class VfTap {
 public:
  virtual void loaded(std::uint32_t op, std::uint64_t offset, std::span<const std::uint8_t> bytes) = 0;
  virtual void stored(std::uint32_t op, std::uint64_t offset, std::span<const std::uint8_t> bytes) = 0;
  virtual void executed(std::uint32_t op, const Operands& operands) = 0;

 protected:
  ~VfTap() = default;
};

/// An instruction must have no effect but through this and GM: the checker of uninitialised data runs it a
/// second time, on a UB whose unwritten bytes hold other values.
struct Memory {
  std::uint8_t* ub = nullptr;
  std::uint32_t ub_bytes = 0;
  VectorResults* results = nullptr;
  std::uint8_t undefined_byte = 0;  // what to write where the documentation says "undefined"
  bool rehearsal = false;           // the second run: print nothing, and leave GM alone

  std::vector<Touch> touched{};
  std::string fault{};                 // the first bad access
  const void* fault_caller = nullptr;  // inside a VF, the call that made it
  Kind fault_kind = Kind::out_of_bounds;
  const PerSpace<std::uint8_t*>* local = nullptr;  // all the memories that the core reaches
  VfTap* tap = nullptr;

  /// Where the offset of a UbRef leads, in whichever memory.
  std::uint8_t* at(std::uint32_t offset) const {
    return offset < UbRef::kSpaceBytes
               ? ub + offset
               : local->items[offset / UbRef::kSpaceBytes] + offset % UbRef::kSpaceBytes;
  }

  /// For operands declared with `may_access`: logs the exact bytes and returns them. Outside
  /// UB it records a fault and returns scratch space.
  std::uint8_t* touch(Mode mode, std::uint64_t offset, std::uint32_t bytes, std::uint32_t op = 0);
  [[gnu::cold]] std::uint8_t* stray(Mode mode, std::uint64_t offset, std::uint32_t bytes);

  /// Makes it ready for the next instruction.
  void forget() {
    touched.clear();
    fault.clear();
    fault_caller = nullptr;
    fault_kind = Kind::out_of_bounds;
  }
};

}  // namespace ascsim::isa
