// How a call names the memory that it works on.
#pragma once

#include <cstdint>

#include "models/machine/machine.h"

namespace ascsim::isa {

/// A place in UB, with the bounds of the buffer that the tensor was cut from. For a memory of the cube core,
/// the top byte of all three numbers is its Space, so that whatever expects UB finds it out of bounds.
struct UbRef {
  static constexpr std::uint32_t kSpaceBytes = 1 << 24;

  std::uint32_t offset = 0;
  std::uint32_t buffer_begin = 0;
  std::uint32_t buffer_end = 0;  // 0: the tensor was never given a buffer

  /// For a raw pointer, which knows no buffer.
  static constexpr UbRef at(std::uint32_t offset) { return {offset, 0, UINT32_MAX}; }
  static constexpr std::uint32_t base_of(Space space) {
    return static_cast<std::uint32_t>(space) * kSpaceBytes;
  }
  static constexpr UbRef at(Space space, std::uint32_t offset) {
    return {base_of(space) + offset, base_of(space), base_of(space) + kSpaceBytes};
  }

  constexpr Space space() const { return static_cast<Space>(buffer_begin / kSpaceBytes); }
  constexpr bool in_ub() const { return buffer_begin < kSpaceBytes; }
  /// The offset within its memory.
  constexpr std::uint32_t address() const { return offset - base_of(space()); }
  /// The same place in another memory.
  constexpr UbRef in(Space other) const {
    const std::uint32_t shift = base_of(other) - base_of(space());
    return buffer_end == UINT32_MAX ? at(other, offset)
                                    : UbRef{offset + shift, buffer_begin + shift, buffer_end + shift};
  }
  constexpr UbRef operator+(std::uint64_t bytes) const {
    return {static_cast<std::uint32_t>(offset + bytes), buffer_begin, buffer_end};
  }
};

struct GmRef {
  void* address = nullptr;
  bool bypass_l2 = false;

  GmRef operator+(std::int64_t bytes) const { return {static_cast<char*>(address) + bytes, bypass_l2}; }
};

/// A register variable inside a vector function (VF). It holds a value number, fresh at each write, so
/// copies and casts of the variable are plain copies.
struct Register {
  std::uint64_t value = 0;
};

}  // namespace ascsim::isa
