// Kernel code is compiled with thread-sanitizer instrumentation, and these take the place of its runtime:
// that is how a raw `__ubuf__` or `__gm__` dereference reaches the scalar unit.
#include <algorithm>
#include <cstdint>
#include <cstring>

#include "ascsim/api/tensor.h"
#include "models/isa/issuer.h"
#include "models/memory/gm_space.h"
#include "models/simt/thread_block.h"
#include "sim/issue/host_pointers.h"

namespace ascsim {
namespace {

/// What the compiler knows of an access. Only threads make use of it.
enum class Form : std::uint8_t { loose, aligned, is_volatile };

[[gnu::noinline]] void access_elsewhere(const void* address, std::size_t size, Mode mode, Form form) {
  if (size == 0) return;
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  const auto bytes = static_cast<std::uint32_t>(std::min<std::size_t>(size, UINT32_MAX));
  if (simt::ThreadBlock* const threads = isa::Issuer::running->threads) {
    using simt::Use;
    const bool fresh = form == Form::is_volatile;
    const Use use =
        mode == Mode::read ? (fresh ? Use::fresh_read : Use::read) : (fresh ? Use::fresh_write : Use::write);
    if (threads->touch(address, bytes, use, form != Form::loose, __builtin_frame_address(0))) return;
    if (threads->is_callers(address)) {
      stop(Kind::out_of_bounds, "a thread uses a local variable of the kernel that started it",
           "pass the value itself, or put it in UB");
    }
  }
  if (at < isa::kUbWindow || at >= isa::kWindowsEnd) {
    if (!is_host_memory(address)) return;
    return error(Kind::out_of_bounds,
                 mode == Mode::read
                     ? "scalar code reads an address that is not in GM, but in the host's memory"
                     : "scalar code writes an address that is not in GM, but in the host's memory",
                 "copy the data to memory from aclrtMalloc and pass that, or pass a struct by value");
  }
  const isa::ScalarPath path = api::is_lent(address) ? isa::ScalarPath::tensor : isa::ScalarPath::pointer;
  if (isa::GmSpace::contains(address)) {
    isa::access_gm(address, bytes, mode, path);
  } else {
    isa::access_ub(isa::UbRef::at(isa::ub_target(address, "scalar code", bytes)), bytes, mode, path);
  }
}

/// Nearly every access is to the kernel's own stack.
[[gnu::always_inline]] inline void access(const void* address, std::size_t size, Mode mode,
                                          Form form = Form::loose) {
  const isa::Issuer* core = isa::Issuer::running;
  if (core == nullptr) return;
  const std::uintptr_t depth =
      reinterpret_cast<std::uintptr_t>(core->stack_base) - reinterpret_cast<std::uintptr_t>(address);
  if (depth > isa::Issuer::kStackBytes) access_elsewhere(address, size, mode, form);
}

}  // namespace
}  // namespace ascsim

using ascsim::Mode;

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses, readability-identifier-naming)
#define ASCSIM_ACCESS_HOOKS(prefix, size, form)                     \
  void __tsan_##prefix##read##size(const void* address) {           \
    ascsim::access(address, size, Mode::read, ascsim::Form::form);  \
  }                                                                 \
  void __tsan_##prefix##write##size(const void* address) {          \
    ascsim::access(address, size, Mode::write, ascsim::Form::form); \
  }

#define ASCSIM_SIZED_HOOKS(size)                    \
  ASCSIM_ACCESS_HOOKS(, size, aligned)              \
  ASCSIM_ACCESS_HOOKS(unaligned_, size, loose)      \
  ASCSIM_ACCESS_HOOKS(volatile_, size, is_volatile) \
  ASCSIM_ACCESS_HOOKS(unaligned_volatile_, size, loose)

#define ASCSIM_FETCH_HOOK(bits, operation)                                                      \
  std::uint##bits##_t __tsan_atomic##bits##_fetch_##operation(std::uint##bits##_t* at,          \
                                                              std::uint##bits##_t value, int) { \
    return __atomic_fetch_##operation(at, value, __ATOMIC_SEQ_CST);                             \
  }

#define ASCSIM_ATOMIC_HOOKS(bits, T)                                                                       \
  T __tsan_atomic##bits##_load(const T* at, int) { return __atomic_load_n(at, __ATOMIC_SEQ_CST); }         \
  void __tsan_atomic##bits##_store(T* at, T value, int) { __atomic_store_n(at, value, __ATOMIC_SEQ_CST); } \
  T __tsan_atomic##bits##_exchange(T* at, T value, int) {                                                  \
    return __atomic_exchange_n(at, value, __ATOMIC_SEQ_CST);                                               \
  }                                                                                                        \
  int __tsan_atomic##bits##_compare_exchange_strong(T* at, T* expected, T value, int, int) {               \
    return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);    \
  }                                                                                                        \
  int __tsan_atomic##bits##_compare_exchange_weak(T* at, T* expected, T value, int, int) {                 \
    return __tsan_atomic##bits##_compare_exchange_strong(at, expected, value, 0, 0);                       \
  }                                                                                                        \
  T __tsan_atomic##bits##_compare_exchange_val(T* at, T expected, T value, int, int) {                     \
    __tsan_atomic##bits##_compare_exchange_strong(at, &expected, value, 0, 0);                             \
    return expected;                                                                                       \
  }                                                                                                        \
  ASCSIM_FETCH_HOOK(bits, add)                                                                             \
  ASCSIM_FETCH_HOOK(bits, sub)                                                                             \
  ASCSIM_FETCH_HOOK(bits, and)                                                                             \
  ASCSIM_FETCH_HOOK(bits, or) ASCSIM_FETCH_HOOK(bits, xor) ASCSIM_FETCH_HOOK(bits, nand)

extern "C" {

// clang-format off
ASCSIM_SIZED_HOOKS(1)
ASCSIM_SIZED_HOOKS(2)
ASCSIM_SIZED_HOOKS(4)
ASCSIM_SIZED_HOOKS(8)
ASCSIM_SIZED_HOOKS(16)
ASCSIM_ATOMIC_HOOKS(8, std::uint8_t)
ASCSIM_ATOMIC_HOOKS(16, std::uint16_t)
ASCSIM_ATOMIC_HOOKS(32, std::uint32_t)
ASCSIM_ATOMIC_HOOKS(64, std::uint64_t)

void __tsan_read_range(const void* address, std::size_t size) { ascsim::access(address, size, Mode::read); }
// clang-format on
void __tsan_write_range(const void* address, std::size_t size) { ascsim::access(address, size, Mode::write); }
void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

// The instrumentation also tells of things that do not concern memory.
void __tsan_init() {}
void __tsan_func_entry(void*) {}
void __tsan_func_exit() {}
void __tsan_vptr_read(void**) {}
void __tsan_vptr_update(void**, void*) {}
void __tsan_ignore_thread_begin() {}
void __tsan_ignore_thread_end() {}

void* __wrap_memmove(void* to, const void* from, std::size_t size) {
  ascsim::access(from, size, Mode::read);
  ascsim::access(to, size, Mode::write);
  return std::memmove(to, from, size);
}

void* __wrap_memset(void* to, int value, std::size_t size) {
  ascsim::access(to, size, Mode::write);
  return std::memset(to, value, size);
}

void* __wrap_memcpy(void* to, const void* from, std::size_t size) { return __wrap_memmove(to, from, size); }
void* __tsan_memcpy(void* to, const void* from, std::size_t size) { return __wrap_memmove(to, from, size); }
void* __tsan_memmove(void* to, const void* from, std::size_t size) { return __wrap_memmove(to, from, size); }
void* __tsan_memset(void* to, int value, std::size_t size) { return __wrap_memset(to, value, size); }
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses, readability-identifier-naming)
