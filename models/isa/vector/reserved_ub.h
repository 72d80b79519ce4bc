// The calls that, on a chip, keep data of their own in the top 8 KiB of UB.
#pragma once

#include <cstdint>

#include "models/isa/instruction.h"

namespace ascsim::isa {

inline constexpr std::uint16_t kReservedUbBytes = 8192;

/// A base of the instructions that may be such a call. The model leaves those bytes as they are.
struct ReservedUbUse {
  std::uint16_t reserved_without_registers = 0;
  std::uint16_t reserved_with_registers = 0;
};

/// How many of them, from the first on, the instruction's call overwrites. `call` names the high-level or C
/// function that it is a part of, if there is one.
std::uint32_t reserved_ub_used(const Instruction& instruction, const char* call, Arch arch);

}  // namespace ascsim::isa
