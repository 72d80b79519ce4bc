// What a VF needs of its core's register file. This header hides SystemC from those who record and observe.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/vf/register_op.h"

namespace ascsim {

class PhysicalRegisters;

namespace isa {

/// The slot that keeps each value. Slots are numbered alike on every core, so one of these serves them all.
struct Renaming {
  std::vector<std::uint32_t> slots;  // by value number; slot 0 stands for what was never written
  std::uint32_t slot_count = 1;

  /// How many instructions it covers.
  std::uint32_t ops() const { return static_cast<std::uint32_t>(slots.size() / kMaxResults); }
};

/// Values that are to lie side by side, from the step that writes them to the last that reads one of them.
struct Bundle {
  std::vector<std::uint32_t> values;
  std::uint32_t written = 0;
  std::uint32_t last_read = 0;
};

class VfRegisters {
 public:
  /// Extends `names` to all of `ops`, for execution in program order. While `last_use` is empty, because the
  /// recording goes on, no slot is used again.
  virtual void rename(std::span<const RegisterOp> ops, std::span<const std::uint32_t> last_use,
                      Renaming& names) = 0;
  /// For execution in another order. The bundles are in the order of their writing.
  virtual Renaming rename(std::span<const Bundle> bundles, std::size_t values) = 0;

  /// The bytes of the first `count` slots, a vector each. They keep their values, and slot 0 takes
  /// `undefined_byte`. The pointer is valid until the next call.
  virtual std::uint8_t* slots(std::uint32_t count, std::uint8_t undefined_byte) = 0;

  /// For timing one function: all of them are free.
  virtual PhysicalRegisters& free_physical_registers() = 0;

 protected:
  ~VfRegisters() = default;
};

}  // namespace isa
}  // namespace ascsim
