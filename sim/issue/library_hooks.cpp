// The C library is not instrumented, so the linker sends a program's calls of it here. Each tells the hooks
// of pointer_hooks.cpp which bytes it uses.
#include <cstdlib>
#include <cstring>

#include "ascsim/helpers.h"
#include "models/isa/scalar.h"

bool ascsim::helpers::on_device() noexcept { return isa::in_kernel(); }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
void __tsan_read_range(const void* address, std::size_t size);
void __tsan_write_range(const void* address, std::size_t size);
}

namespace {

/// How far a string goes is data, so each byte is announced before it is looked at. Returns the place of the
/// first for which `stops` holds, or `limit`.
template <class Stops>
std::size_t scan(const void* text, std::size_t limit, Stops&& stops) {
  const auto* bytes = static_cast<const unsigned char*>(text);
  std::size_t at = 0;
  for (; at < limit; ++at) {
    __tsan_read_range(bytes + at, 1);
    if (stops(bytes[at], at)) break;
  }
  return at;
}

}  // namespace

using ascsim::isa::in_kernel;

extern "C" {

int __wrap_memcmp(const void* a, const void* b, std::size_t size) {
  __tsan_read_range(a, size);
  __tsan_read_range(b, size);
  return std::memcmp(a, b, size);
}

int __wrap_bcmp(const void* a, const void* b, std::size_t size) { return __wrap_memcmp(a, b, size); }

const void* __wrap_memchr(const void* bytes, int wanted, std::size_t size) {
  if (in_kernel())
    scan(bytes, size,
         [&](unsigned char byte, std::size_t) { return byte == static_cast<unsigned char>(wanted); });
  return std::memchr(bytes, wanted, size);
}

std::size_t __wrap_strnlen(const char* text, std::size_t limit) {
  return in_kernel() ? scan(text, limit, [](unsigned char byte, std::size_t) { return byte == 0; })
                     : strnlen(text, limit);
}

std::size_t __wrap_strlen(const char* text) {
  return in_kernel() ? __wrap_strnlen(text, SIZE_MAX) : std::strlen(text);
}

int __wrap_strncmp(const char* a, const char* b, std::size_t limit) {
  if (in_kernel()) {
    scan(a, limit, [&](unsigned char byte, std::size_t at) {
      __tsan_read_range(b + at, 1);
      return byte == 0 || byte != static_cast<unsigned char>(b[at]);
    });
  }
  return std::strncmp(a, b, limit);
}

int __wrap_strcmp(const char* a, const char* b) { return __wrap_strncmp(a, b, PTRDIFF_MAX); }

char* __wrap_strcpy(char* to, const char* from) {
  if (in_kernel()) __tsan_write_range(to, __wrap_strlen(from) + 1);
  return std::strcpy(to, from);
}

char* __wrap_strncpy(char* to, const char* from, std::size_t size) {
  if (in_kernel()) {
    __wrap_strnlen(from, size);
    __tsan_write_range(to, size);
  }
  return std::strncpy(to, from, size);
}

void __wrap_qsort(void* items, std::size_t count, std::size_t size,
                  int (*compare)(const void*, const void*)) {
  __tsan_read_range(items, count * size);
  __tsan_write_range(items, count * size);
  std::qsort(items, count, size, compare);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
