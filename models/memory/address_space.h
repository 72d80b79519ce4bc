// UB and GM are host memory at fixed, widely spaced addresses. Only the bytes in use are mapped, so the
// spacing costs nothing under `ulimit -v`.
#pragma once

#include <cstdint>
#include <string>

namespace ascsim::isa {

// Linux puts programs, libraries and stacks elsewhere, whatever the limit on the stack.
inline constexpr std::uintptr_t kUbWindow = 0x2000'0000'0000;
inline constexpr std::uintptr_t kGmWindow = 0x3000'0000'0000;
inline constexpr std::uintptr_t kWindowsEnd = 0x5000'0000'0000;

/// Maps zeros at `address`, or anywhere if that is 0. Null, with `errno` set, if it cannot: EEXIST says that
/// something is there already.
std::uint8_t* map_zeros(std::uintptr_t address, std::uint64_t bytes);

/// If `ulimit -v` leaves no room for `bytes` more, the advice for the user. Otherwise empty.
std::string address_space_advice(std::uint64_t bytes);

}  // namespace ascsim::isa
