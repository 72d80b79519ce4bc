// Bounds and alignment checks that instructions and scalar accesses share.
#pragma once

#include <cstdint>

#include "models/isa/machine.h"
#include "models/isa/operand.h"
#include "models/isa/region.h"

namespace ascsim::isa {

/// Who accesses, for messages: "Add" and "src0".
struct Accessor {
  const char* api = "";
  const char* operand = "";
  Mode mode = Mode::read;
};

/// These stop the run if the bytes cannot be reached at all, and otherwise record an error and go on.
void check_ub(const Accessor& who, UbRef place, Range bytes, std::uint32_t alignment);
/// Returns the offset of `address`. `extent` counts from there.
std::uint64_t check_gm(const Accessor& who, const void* address, Range extent, std::uint32_t alignment);

}  // namespace ascsim::isa
