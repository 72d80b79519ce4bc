// How the register API describes its operands to the library.
#pragma once

#include <cstdint>

#include "models/isa/dtype.h"
#include "models/isa/operand.h"
#include "models/machine/machine.h"

namespace ascsim::isa::reg {

/// The type of a RegTensor. In a pair of registers the first holds the low (or real) half of each element
/// and the second the high half. An operand is passed as a pointer to its `registers` registers.
struct Shape {
  DType type = DType::none;
  std::uint8_t element_bytes = 1;
  std::uint8_t registers = 1;

  constexpr bool paired() const { return registers == 2; }
  /// What an element takes of one register, and so the number of mask bits between elements.
  constexpr std::uint32_t lane_bytes() const { return paired() ? element_bytes / 2 : element_bytes; }
  constexpr std::uint32_t lanes() const { return kVectorBytes / lane_bytes(); }
};

enum class MaskMergeMode : std::uint8_t { UNKNOWN, MERGING, ZEROING };
enum class HighLowPart : std::uint8_t { LOWEST, HIGHEST };

}  // namespace ascsim::isa::reg
