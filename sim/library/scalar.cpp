#include "ascsim/api/scalar.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "models/isa/fault.h"
#include "sim/library/resources.h"

namespace ascsim::api {
namespace {

using enum DType;

constexpr TypeSet kIntegers{i8, u8, i16, u16, i32, u32, i64, u64};
constexpr TypeSet kArithmetic{i32, u32, f32, i64, u64};
constexpr TypeSet kWords{u32, u64};

struct AtomicForm {
  const char* api;
  TypeSet types;
};

constexpr AtomicForm kAtomics[] = {{"AtomicAdd", kArithmetic},
                                   {"AtomicMax", kArithmetic},
                                   {"AtomicMin", kArithmetic},
                                   {"AtomicExch", kWords},
                                   {"AtomicCas", kWords}};

void access_uncached(const char* api, TypeSet types, const void* address, DType type, Mode mode) {
  if (!types.contains(type)) stop(Kind::unsupported, fmt::format("{} does not take {}", api, name(type)));
  isa::access_gm(address, size_of(type), mode, isa::ScalarPath::uncached);
}

template <class T>
T sum(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  } else {
    return a + b;
  }
}

template <class T>
void apply(ScalarAtomic op, void* address, void* operand, const void* expected) {
  T& stored = *static_cast<T*>(address);
  T& value = *static_cast<T*>(operand);
  const T old = stored;
  switch (op) {
    case ScalarAtomic::add: stored = sum(old, value); break;
    case ScalarAtomic::max: stored = std::max(old, value); break;
    case ScalarAtomic::min: stored = std::min(old, value); break;
    case ScalarAtomic::exchange: stored = value; break;
    case ScalarAtomic::compare_and_swap:
      stored = old == *static_cast<const T*>(expected) ? value : old;
      break;
  }
  value = old;
}

}  // namespace

void read_uncached(const void* address, DType type, void* value) {
  access_uncached("ReadGmByPassDCache", kIntegers, address, type, Mode::read);
  std::memcpy(value, address, size_of(type));
}

void write_uncached(void* address, DType type, const void* value) {
  access_uncached("WriteGmByPassDCache", kIntegers, address, type, Mode::write);
  std::memcpy(address, value, size_of(type));
}

void scalar_atomic(ScalarAtomic op, void* address, DType type, void* value, const void* expected) {
  const AtomicForm& form = kAtomics[static_cast<int>(op)];
  require_arch(Arch::dav_3510, form.api);
  access_uncached(form.api, form.types, address, type, Mode::atomic);
  switch (type) {
    case i32: return apply<std::int32_t>(op, address, value, expected);
    case u32: return apply<std::uint32_t>(op, address, value, expected);
    case i64: return apply<std::int64_t>(op, address, value, expected);
    case u64: return apply<std::uint64_t>(op, address, value, expected);
    default: return apply<float>(op, address, value, expected);
  }
}

// A hint: it cannot fault, and the model charges the miss to the first real access.
void preload_line(const void* /*address*/) { isa::spend(1); }

void preload_code(std::int64_t length) {
  constexpr std::int64_t kCacheUnits = 8;  // 16 KiB, in units of 2 KiB
  if (length < 0 || length >= kCacheUnits) {
    warn(Kind::bad_argument, fmt::format("ICachePreLoad: preFetchLen is {}, but a vector core takes 0 to {}",
                                         length, kCacheUnits - 1));
  }
  isa::spend(1);
}

void idle(int cycles) {
  require_arch(Arch::dav_3510, "Nop");
  isa::require_range("Nop", "count", cycles, 0, INT32_MAX);
  isa::spend(cycles);
}

}  // namespace ascsim::api
