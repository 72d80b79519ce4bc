// The bounds-checked C functions that host code uses. A call that would overflow writes nothing past the end.
#pragma once

#include <cerrno>
#include <cstdarg>
#include <cstddef>
#include <cstdio>
#include <cstring>

using errno_t = int;
#define EOK 0

inline errno_t memset_s(void* to, std::size_t capacity, int value, std::size_t count) {
  if (to == nullptr) return EINVAL;
  std::memset(to, value, count < capacity ? count : capacity);
  return count > capacity ? ERANGE : EOK;
}

inline errno_t memmove_s(void* to, std::size_t capacity, const void* from, std::size_t count) {
  if (to == nullptr || from == nullptr) return EINVAL;
  if (count > capacity) return ERANGE;
  std::memmove(to, from, count);
  return EOK;
}

inline errno_t memcpy_s(void* to, std::size_t capacity, const void* from, std::size_t count) {
  return memmove_s(to, capacity, from, count);
}

inline errno_t strcpy_s(char* to, std::size_t capacity, const char* from) {
  return from == nullptr ? EINVAL : memmove_s(to, capacity, from, std::strlen(from) + 1);
}

inline errno_t strcat_s(char* to, std::size_t capacity, const char* from) {
  if (to == nullptr) return EINVAL;
  const std::size_t length = strnlen(to, capacity);
  return strcpy_s(to + length, capacity - length, from);
}

/// The length of the text, or -1 if it had to be cut.
inline int vsnprintf_s(char* to, std::size_t capacity, std::size_t count, const char* format,
                       va_list values) {
  const std::size_t room = count < capacity ? count + 1 : capacity;
  const int length = std::vsnprintf(to, room, format, values);
  return static_cast<std::size_t>(length) < room ? length : -1;
}

inline int snprintf_s(char* to, std::size_t capacity, std::size_t count, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsnprintf_s(to, capacity, count, format, values);
  va_end(values);
  return length;
}

template <class... Values>
int sprintf_s(char* to, std::size_t capacity, const char* format, Values... values) {
  return snprintf_s(to, capacity, capacity, format, values...);
}
