// What a call of a memory-based vector instruction says about its lanes and operands.
#pragma once

#include <cstdint>

#include "models/isa/operand.h"
#include "models/machine/machine.h"

namespace ascsim::isa {

/// Which lanes a call works on, as the user wrote it. `Repeats` resolves it against the mask registers.
struct Extent {
  enum class Form : std::uint8_t {
    count,       // the first `value` elements; strides are ignored
    continuous,  // the first `value` lanes of each repeat
    bitwise,     // the lanes of each repeat whose bit is set in `bits`
    unmasked,    // every lane of each repeat, leaving the mask registers alone
  };

  Form form = Form::count;
  bool set_mask = true;  // false: the mask registers decide
  std::int64_t repeats = 0;
  std::int64_t value = 0;
  const std::uint64_t* bits = nullptr;

  static constexpr Extent first(std::int64_t count, bool set_mask = true) {
    return {Form::count, set_mask, 0, count, nullptr};
  }
  static constexpr Extent masked(std::uint64_t mask, std::int64_t repeats, bool set_mask = true) {
    return {Form::continuous, set_mask, repeats, static_cast<std::int64_t>(mask), nullptr};
  }
  static constexpr Extent masked(const std::uint64_t* mask, std::int64_t repeats, bool set_mask = true) {
    return {Form::bitwise, set_mask, repeats, 0, mask};
  }
};

/// An operand in UB, with its strides in blocks.
struct Strided {
  UbRef place;
  std::uint32_t block_stride = 1;
  std::uint32_t repeat_stride = kBlocksPerVector;
};

/// The calls that write the mask registers. In counter mode, `low` and `lanes` are the count.
void set_counter_mode(bool on);
void set_mask_bits(std::uint64_t high, std::uint64_t low);
/// SetVectorMask, for elements of `size` bytes.
void set_vector_mask(std::int64_t lanes, bool counter, std::uint32_t size);

}  // namespace ascsim::isa
