// The system does not fault on a closed page, but fails the call, and programs seldom look. So these stand in
// front of the C library's calls that move files' bytes.
#include <dlfcn.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <list>

#include "sim/acl/gm_access.h"
#include "sim/acl/pinned_memory.h"

namespace {

using ascsim::Mode;
using Loan = ascsim::acl::PinnedMemory::Loan;

/// Repeats a call that met a closed page, once that has been reported and opened.
template <class Call>
ssize_t with_pages_open(const void* buffer, std::size_t bytes, Mode mode, Call&& call) {
  const Loan loan(buffer, bytes, mode);
  const ssize_t result = call();
  return result < 0 && errno == EFAULT && ascsim::open_for_host(buffer) ? call() : result;
}

/// A stream remembers that it failed, so here the pages are touched beforehand.
void touch(const void* buffer, std::size_t bytes) {
  if (bytes != 0) static_cast<void>(*static_cast<const volatile char*>(buffer));
}

template <class Function>
Function* next(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

extern "C" {

ssize_t read(int file, void* buffer, std::size_t bytes) {
  static auto* const real = next<decltype(read)>("read");
  return with_pages_open(buffer, bytes, Mode::write, [&] { return real(file, buffer, bytes); });
}

ssize_t write(int file, const void* buffer, std::size_t bytes) {
  static auto* const real = next<decltype(write)>("write");
  return with_pages_open(buffer, bytes, Mode::read, [&] { return real(file, buffer, bytes); });
}

ssize_t pread(int file, void* buffer, std::size_t bytes, off_t offset) {
  static auto* const real = next<decltype(pread)>("pread");
  return with_pages_open(buffer, bytes, Mode::write, [&] { return real(file, buffer, bytes, offset); });
}

ssize_t pwrite(int file, const void* buffer, std::size_t bytes, off_t offset) {
  static auto* const real = next<decltype(pwrite)>("pwrite");
  return with_pages_open(buffer, bytes, Mode::read, [&] { return real(file, buffer, bytes, offset); });
}

ssize_t recv(int file, void* buffer, std::size_t bytes, int flags) {
  static auto* const real = next<decltype(recv)>("recv");
  return with_pages_open(buffer, bytes, Mode::write, [&] { return real(file, buffer, bytes, flags); });
}

ssize_t send(int file, const void* buffer, std::size_t bytes, int flags) {
  static auto* const real = next<decltype(send)>("send");
  return with_pages_open(buffer, bytes, Mode::read, [&] { return real(file, buffer, bytes, flags); });
}

ssize_t writev(int file, const iovec* parts, int count) {
  static auto* const real = next<decltype(writev)>("writev");
  std::list<Loan> loans;
  for (int part = 0; part < count; ++part) {
    if (ascsim::acl::PinnedMemory::any_closed())
      loans.emplace_back(parts[part].iov_base, parts[part].iov_len, Mode::read);
    touch(parts[part].iov_base, parts[part].iov_len);
  }
  return real(file, parts, count);
}

std::size_t fread(void* buffer, std::size_t size, std::size_t count, FILE* file) {
  static auto* const real = next<std::size_t(void*, std::size_t, std::size_t, FILE*)>("fread");
  const Loan loan(buffer, size * count, Mode::write);
  if (size * count != 0) *static_cast<volatile char*>(buffer) = *static_cast<volatile char*>(buffer);
  return real(buffer, size, count, file);
}

std::size_t fwrite(const void* buffer, std::size_t size, std::size_t count, FILE* file) {
  static auto* const real = next<std::size_t(const void*, std::size_t, std::size_t, FILE*)>("fwrite");
  const Loan loan(buffer, size * count, Mode::read);
  touch(buffer, size * count);
  return real(buffer, size, count, file);
}
}
