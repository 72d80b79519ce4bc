// Bounds and alignment checks that instructions and scalar accesses share.
#pragma once

#include <cstdint>

#include "models/isa/issuer.h"
#include "models/isa/operand.h"
#include "models/machine/machine.h"
#include "models/support/region.h"

namespace ascsim::isa {

/// Who accesses, for messages: "Add" and "src0".
struct Accessor {
  const char* api = "";
  const char* operand = "";
  Mode mode = Mode::read;
};

void check_ub_closely(const Accessor& who, UbRef place, Range bytes, std::uint32_t alignment);

/// These stop the run if the bytes cannot be reached at all, and otherwise record an error and go on. An
/// alignment is a power of two.
[[gnu::always_inline]] inline void check_ub(const Accessor& who, UbRef place, Range bytes,
                                            std::uint32_t alignment) {
  const bool plainly_right = place.buffer_begin <= bytes.begin && bytes.begin <= bytes.end &&
                             bytes.end <= place.buffer_end && place.buffer_end != 0 &&
                             bytes.end <= issuer().state.ub_bytes && (place.offset & (alignment - 1)) == 0;
  if (!plainly_right) check_ub_closely(Accessor(who), place, bytes, alignment);
}
/// `bytes` count from the start of the memory.
void check_cube_memory(const Accessor& who, UbRef place, Range bytes, std::uint32_t alignment);
/// For an operand in a memory that the call has no route to.
[[noreturn]] void stop_for_memory(const Accessor& who, Space space);

/// Returns the offset of `address`. `extent` counts from there.
std::uint64_t check_gm(const Accessor& who, const void* address, Range extent, std::uint32_t alignment);

}  // namespace ascsim::isa
