// The integer helpers of the operator libraries, for host and kernel alike. A divisor of 0 does not trap.
#pragma once

#include <cstdint>

namespace Ops::Base {

template <class T>
constexpr T FloorDiv(T value, T divisor) {
  return divisor == 0 ? value : value / divisor;
}

template <class T>
constexpr T CeilDiv(T value, T divisor) {
  if (divisor == 0) return value;
  return value / divisor + (value % divisor != 0 && (value > 0) == (divisor > 0) ? 1 : 0);
}

template <class T>
constexpr T FloorAlign(T value, T unit) {
  return FloorDiv(value, unit) * unit;
}

template <class T>
constexpr T CeilAlign(T value, T unit) {
  return CeilDiv(value, unit) * unit;
}

constexpr std::uint32_t GetUbBlockSize() { return 32; }
constexpr std::uint32_t GetVRegSize() { return 256; }

}  // namespace Ops::Base
