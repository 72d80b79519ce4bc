#include "ascsim/api/scalar.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "ascsim/api/std.h"
#include "models/isa/hardware.h"
#include "sim/library/resources/resources.h"

namespace ascsim::api {
namespace {

using enum DType;

constexpr TypeSet kIntegers{i8, u8, i16, u16, i32, u32, i64, u64};
constexpr TypeSet kArithmetic{i32, u32, f32, i64, u64};
constexpr TypeSet kWords{u32, u64};

const Constraint& kOwnTypes = constrain(
    {.calls = "ReadGmByPassDCache, WriteGmByPassDCache, scalar atomics",
     .rule = "The type is an integer; AtomicAdd, AtomicMax and AtomicMin take float and the 32- and 64-bit"
             " ones, and AtomicExch and AtomicCas only uint32_t and uint64_t",
     .kind = Kind::unsupported,
     .breach = Breach::stop});
const Constraint& kAfterWriteBack = constrain(
    {.calls = "WriteGmByPassDCache, asc_store_dev",
     .rule = "A DataSyncBarrier stands between the cleaning of a line that SetValue wrote and a write to "
             "that line",
     .kind = Kind::race});
const Constraint& kPreloadFits = constrain(
    {.calls = "ICachePreLoad", .rule = "The length is 0 to 7, in units of 2 KiB", .breach = Breach::warning});
const Constraint& kPositiveDivision =
    constrain({.calls = "CeilDivision", .rule = "Neither number is negative", .breach = Breach::warning});
const Constraint& kRealRoot =
    constrain({.calls = "Std::sqrt", .rule = "The number is not negative", .breach = Breach::warning});
const Constraint& kOneType = constrain({.calls = "Std::max, Std::min",
                                        .rule = "Both numbers have the same type",
                                        .kind = Kind::non_portable,
                                        .breach = Breach::warning});

std::uintptr_t line_of(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) / kCacheLineBytes;
}

/// A bit for each of the lines that holds `address`, or for every one if it is null.
std::uint8_t lines_at(const WrittenLines& lines, const void* address) {
  std::uint8_t found = 0;
  for (std::size_t i = 0; i < lines.numbers.size(); ++i) {
    if (address == nullptr ? lines.numbers[i] != 0 : lines.numbers[i] == line_of(address)) found |= 1U << i;
  }
  return found;
}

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
  if (!types.contains(type)) breach(kOwnTypes, fmt::format("{} does not take {}", api, name(type)));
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

void note_cached_write(const void* address) {
  WrittenLines& lines = resources().written_lines;
  if (lines.numbers[lines.newest] == line_of(address)) return;
  lines.newest = (lines.newest + 1) % lines.numbers.size();
  lines.numbers[lines.newest] = line_of(address);
  lines.leaving &= ~(1U << lines.newest);
}

void note_cache_clean(const void* address) {
  WrittenLines& lines = resources().written_lines;
  lines.leaving |= lines_at(lines, address);
}

void end_write_backs() {
  WrittenLines& lines = resources().written_lines;
  for (; lines.leaving != 0; lines.leaving &= lines.leaving - 1)
    lines.numbers[std::countr_zero(lines.leaving)] = 0;
}

void read_uncached(const void* address, DType type, void* value) {
  access_uncached("ReadGmByPassDCache", kIntegers, address, type, Mode::read);
  std::memcpy(value, address, size_of(type));
}

void write_uncached(void* address, DType type, const void* value) {
  access_uncached("WriteGmByPassDCache", kIntegers, address, type, Mode::write);
  const WrittenLines& lines = resources().written_lines;
  if (lines.leaving != 0 && (lines.leaving & lines_at(lines, address)) != 0) {
    breach(kAfterWriteBack,
           "WriteGmByPassDCache may be overwritten by the cache line that DataCacheCleanAndInvalid is still "
           "writing back",
           "call DataSyncBarrier<MemDsbT::DDR>() between the two");
  }
  std::memcpy(address, value, size_of(type));
}

void scalar_atomic(ScalarAtomic op, void* address, DType type, void* value, const void* expected) {
  const AtomicForm& form = kAtomics[static_cast<int>(op)];
  isa::require(&Capabilities::scalar_atomics, form.api);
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
    breach(kPreloadFits, fmt::format("ICachePreLoad: preFetchLen is {}, but a vector core takes 0 to {}",
                                     length, kCacheUnits - 1));
  }
  isa::spend(1);
}

void idle(int cycles) {
  isa::require(&Capabilities::nop, "Nop");
  isa::require_range("Nop", "count", cycles, 0, INT32_MAX);
  isa::spend(cycles);
}

// Host code may call these three functions too, and there the rules do not hold.
void report_negative_division(std::int32_t dividend, std::int32_t divisor) {
  if (isa::in_kernel())
    breach(kPositiveDivision, fmt::format("CeilDivision({}, {}) has no defined result", dividend, divisor));
}

void report_negative_root() {
  if (isa::in_kernel()) breach(kRealRoot, "Std::sqrt of a negative number has no defined result");
}

void report_mixed_types(const char* api) {
  if (isa::in_kernel())
    breach(kOneType, fmt::format("{} is given two different types", api),
           "cast one to the type of the other");
}

}  // namespace ascsim::api
