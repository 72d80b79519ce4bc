// How a call names the memory that it works on.
#pragma once

#include <cstdint>

namespace ascsim::isa {

/// A place in UB, with the bounds of the buffer that the tensor was cut from.
struct UbRef {
  std::uint32_t offset = 0;
  std::uint32_t buffer_begin = 0;
  std::uint32_t buffer_end = 0;  // 0: the tensor was never given a buffer

  /// For a raw pointer, which knows no buffer.
  static constexpr UbRef at(std::uint32_t offset) { return {offset, 0, UINT32_MAX}; }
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
