// What the rewriter's output calls in functions that a kernel may reach though they have no keyword. Plain
// host files get this too, so it declares no name that theirs could meet.
#pragma once

#ifdef ASCSIM_DEVICE_LIBRARY
#include "ascsim/device_library.h"
#endif
#include "ascsim/origins.h"

namespace ascsim::helpers {

/// It cannot change while the caller runs.
[[gnu::const]] bool on_device() noexcept;

/// Before a call of a function that has no keyword, and is defined in another file.
void calls(const char* name) noexcept;
/// That file's word that the functions of these names are device code. Returns true.
bool announce(const char* names) noexcept;
/// In a function that names a part of the standard library that is not device code.
void uses(const char* name) noexcept;

// These stand for `std::min` and `std::max` in device code, so that the host's need not be slowed.
template <class T>
[[gnu::always_inline]] constexpr const T& min(const T& a, const T& b) {
  return b < a ? b : a;
}
template <class T>
[[gnu::always_inline]] constexpr const T& max(const T& a, const T& b) {
  return a < b ? b : a;
}

}  // namespace ascsim::helpers

namespace ascsim::api {

/// Hides a size from the optimiser, so that `memcpy` stays a call that the runtime sees.
[[gnu::always_inline]] inline decltype(sizeof 0) opaque(decltype(sizeof 0) size) {
  asm("" : "+r"(size));
  return size;
}

// g++ shows the hooks no struct that a call returns straight into memory, or takes straight from it. These go
// around a call whose result is assigned, and around an operand that is passed by value.
template <class T>
[[gnu::always_inline, gnu::artificial]] constexpr T&& returned(T&& value) {
  return static_cast<T&&>(value);
}

template <class T, bool IsCopied = __is_trivially_constructible(T, const T&)>
struct Operand {
  using Copy = T;
};
template <class T, decltype(sizeof 0) count>
struct Operand<T[count], true> {
  using Other = T;
};
template <class T>
struct Operand<T, false> {
  using Other = T;
};
template <class T>
struct Operand<T&, true> : Operand<T> {};
template <class T>
struct Operand<T&, false> : Operand<T> {};

/// A const reference binds to a bit field too.
template <class T, class = typename Operand<T>::Copy>
[[gnu::always_inline, gnu::artificial]] constexpr T copied(const T& value) {
  return value;
}
template <class T, class = typename Operand<T>::Other>
[[gnu::always_inline, gnu::artificial]] constexpr T&& copied(T&& value) {
  return static_cast<T&&>(value);
}

}  // namespace ascsim::api
