// What the rewriter puts around the counts and strides that a kernel's own code narrows. No value changes.
#pragma once

#include <cstdint>
#include <type_traits>

namespace ascsim::narrowing {

void report_field(const char* name, bool is_count, std::int64_t value, std::int64_t kept);
void report_cast(const char* what, std::int64_t value, std::int64_t kept);
/// Variables go by their names, so a loss shows in a parameter of the same name too.
void note_store(const char* name, std::int64_t value, std::int64_t kept);
void check_load(const char* name, std::int64_t value);

#define ASCSIM_WRAPPER __attribute__((always_inline, artificial)) constexpr

template <class T>
constexpr bool is_narrow() {
  if constexpr (std::is_integral_v<T>) return sizeof(T) <= 2 && !std::is_same_v<T, const bool>;
  return false;
}

template <class To, class From>
inline constexpr bool may_lose = is_narrow<const std::remove_reference_t<To>>() && std::is_integral_v<From>;

template <class To, class From>
ASCSIM_WRAPPER std::int64_t kept_of(From value) {
  return static_cast<std::remove_reference_t<To>>(value);
}

/// On its way into a field of a parameter struct.
template <class To, class From>
ASCSIM_WRAPPER From field(const char* name, bool is_count, From value) {
  if constexpr (may_lose<To, From>) {
    if (!__builtin_is_constant_evaluated() && kept_of<To>(value) != static_cast<std::int64_t>(value))
      report_field(name, is_count, value, kept_of<To>(value));
  }
  return value;
}

/// On its way through a cast to the API.
template <class To, class From>
ASCSIM_WRAPPER From cast(const char* what, From value) {
  if constexpr (may_lose<To, From>) {
    if (!__builtin_is_constant_evaluated() && kept_of<To>(value) != static_cast<std::int64_t>(value))
      report_cast(what, value, kept_of<To>(value));
  }
  return value;
}

/// On its way into a variable that may reach the API.
template <class To, class From>
ASCSIM_WRAPPER From stored(const char* name, From value) {
  if constexpr (may_lose<To, From>) {
    if (!__builtin_is_constant_evaluated()) note_store(name, value, kept_of<To>(value));
  }
  return value;
}

/// Before that variable reaches it.
template <class T>
ASCSIM_WRAPPER void load(const char* name, T value) {
  if constexpr (may_lose<T, T>) {
    if (!__builtin_is_constant_evaluated()) check_load(name, value);
  }
}

#undef ASCSIM_WRAPPER

}  // namespace ascsim::narrowing
