// Printing from a kernel: printf, dumps, time stamps and assertions. `ASCENDC_DUMP=0` turns them off.
#pragma once

#include <cassert>
#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <type_traits>

#include "ascsim/api/number_types.h"
#include "ascsim/api/sync.h"
#include "ascsim/api/tensor.h"
#include "models/isa/scalar.h"

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
#define ASCSIM_DEBUG_OUTPUT false
#else
#define ASCSIM_DEBUG_OUTPUT true
#endif

namespace ascsim::api {

/// A kernel's printf knows the type of each argument, so `%d` takes any integer and `%f` takes half.
struct Printed {
  enum class Class : std::uint8_t { integer, real, pointer };

  template <class T>
  ASCSIM_API Printed(T value) {
    if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
      kind = Class::pointer;
      integer = reinterpret_cast<std::intptr_t>(value);
    } else if constexpr (std::is_floating_point_v<T> || numbers::is_narrow<T>) {
      kind = Class::real;
      real = value;
    } else {
      integer = static_cast<std::int64_t>(value);
    }
  }

  Class kind = Class::integer;
  std::int64_t integer = 0;
  double real = 0;
};

template <class T>
ASCSIM_API auto promoted(T value) {
  if constexpr (numbers::is_narrow<T>) {
    return static_cast<double>(value);
  } else {
    return value;
  }
}

int print(const char* format, std::initializer_list<Printed> arguments);
/// The C library's printf.
int print_on_host(const char* format, ...);
void print_time_stamp(std::uint32_t id);

[[noreturn]] void assertion_failed(const char* file, int line, const char* condition, const char* format,
                                   std::initializer_list<Printed> arguments);
void debug_assertion_failed(const char* condition);
[[noreturn]] void trap();
void ignore_profiler_mark(const char* api);
/// The same, for a stamp whose index must be below `indices`.
void ignore_stamp(const char* api, std::uint32_t index, std::uint32_t indices);

template <class... Args>
[[noreturn]] ASCSIM_API void fail(const char* file, int line, const char* condition, const char* format = "",
                                  Args... args) {
  assertion_failed(file, line, condition, format, {args...});
}

struct Dump {
  DType type;
  std::uint32_t label;
  std::uint32_t count;
  const AscendC::ShapeInfo* shape = nullptr;
  bool of_tensor = false;  // DumpTensor and not asc_dump
};

/// `address` is in UB or GM.
void dump(const void* address, const Dump& what);
/// For a memory of the cube core.
void dump(isa::UbRef place, const Dump& what);
void dump(const isa::Register& shown, const Dump& what);

template <class Tensor>
ASCSIM_API void dump_tensor(const Tensor& tensor, std::uint32_t label, std::uint32_t count,
                            const AscendC::ShapeInfo* shape) {
  const Dump what{dtype_of<typename Tensor::PrimType>, label, count, shape, true};
  if constexpr (std::is_same_v<decltype(tensor.place()), isa::UbRef>) {
    if (!tensor.view().place.in_ub()) return dump(tensor.place(), what);
  }
  dump(reinterpret_cast<const void*>(tensor.GetPhyAddr()), what);
}

}  // namespace ascsim::api

namespace AscendC {

template <class... Args>
ASCSIM_API int printf(const char* fmt, Args... args) {
  if (!ascsim::isa::in_kernel()) return ascsim::api::print_on_host(fmt, ascsim::api::promoted(args)...);
  return ASCSIM_DEBUG_OUTPUT ? ascsim::api::print(fmt, {args...}) : 0;
}

template <class... Args>
ASCSIM_API void PRINTF(const char* fmt, Args... args) {
  AscendC::printf(fmt, args...);
}

template <class T, template <class> class Tensor>
ASCSIM_API void DumpTensor(const Tensor<T>& tensor, std::uint32_t desc, std::uint32_t dumpSize) {
  if (ASCSIM_DEBUG_OUTPUT) ascsim::api::dump_tensor(tensor, desc, dumpSize, nullptr);
}

template <class T, template <class> class Tensor>
ASCSIM_API void DumpTensor(const Tensor<T>& tensor, std::uint32_t desc, std::uint32_t dumpSize,
                           const ShapeInfo& shapeInfo) {
  if (ASCSIM_DEBUG_OUTPUT) ascsim::api::dump_tensor(tensor, desc, dumpSize, &shapeInfo);
}

template <class T, template <class> class Tensor>
ASCSIM_API void DumpAccChkPoint(const Tensor<T>& tensor, std::uint32_t index, std::uint32_t countOff,
                                std::uint32_t dumpSize) {
  DumpTensor(tensor[countOff], index, dumpSize);
}

ASCSIM_API void PrintTimeStamp([[maybe_unused]] std::uint32_t descId) {
#ifdef ASCENDC_TIME_STAMP_ON
  ascsim::api::print_time_stamp(descId);
#endif
}

ASCSIM_API void Trap() { ascsim::api::trap(); }

ASCSIM_API void MetricsProfStart() { ascsim::api::ignore_profiler_mark("MetricsProfStart"); }
ASCSIM_API void MetricsProfStop() { ascsim::api::ignore_profiler_mark("MetricsProfStop"); }
template <pipe_t pipe, std::uint16_t fixedIndex = 0>
ASCSIM_API void MarkStamp(std::uint16_t index = fixedIndex) {
  ascsim::api::ignore_stamp("MarkStamp", index, 256);
}

}  // namespace AscendC

// With arguments this is a better match than the C library's, and in host code it calls that one.
using AscendC::printf;

template <class T>
ASCSIM_API void asc_dump(T* input, std::uint32_t desc, std::uint32_t dump_size) {
  if (ASCSIM_DEBUG_OUTPUT) ascsim::api::dump(input, {ascsim::dtype_of<T>, desc, dump_size});
}

template <class T>
ASCSIM_API void asc_dump_gm(T* input, std::uint32_t desc, std::uint32_t dump_size) {
  asc_dump(input, desc, dump_size);
}

template <class T>
ASCSIM_API void asc_dump_ubuf(T* input, std::uint32_t desc, std::uint32_t dump_size) {
  asc_dump(input, desc, dump_size);
}

#define ASCSIM_DUMP_OF_CUBE(name, space)                                                       \
  template <class T>                                                                           \
  ASCSIM_API void name(T* input, std::uint32_t desc, std::uint32_t dump_size) {                \
    const auto place =                                                                         \
        ascsim::isa::UbRef::at(ascsim::Space::space, reinterpret_cast<std::uintptr_t>(input)); \
    if (ASCSIM_DEBUG_OUTPUT) ascsim::api::dump(place, {ascsim::dtype_of<T>, desc, dump_size}); \
  }
ASCSIM_DUMP_OF_CUBE(asc_dump_l1buf, l1)
ASCSIM_DUMP_OF_CUBE(asc_dump_cbuf, l0c)
#undef ASCSIM_DUMP_OF_CUBE

ASCSIM_API void asc_time_stamp(std::uint32_t desc_id) { AscendC::PrintTimeStamp(desc_id); }
ASCSIM_API void asc_prof_start() { ascsim::api::ignore_profiler_mark("asc_prof_start"); }
ASCSIM_API void asc_prof_stop() { ascsim::api::ignore_profiler_mark("asc_prof_stop"); }
template <pipe_t pipe = PIPE_S, std::uint16_t fixed_idx = 0>
ASCSIM_API void asc_mark_stamp(std::uint16_t idx = fixed_idx) {
  ascsim::api::ignore_stamp("asc_mark_stamp", idx, 4096);
}

#define ASCSIM_ASSERT(on, condition, ...) \
  (!(on) || static_cast<bool>(condition)  \
       ? void(0)                          \
       : ::ascsim::api::fail(__FILE__, __LINE__, #condition, ##__VA_ARGS__))

#define ascendc_assert(...) ASCSIM_ASSERT(ASCSIM_DEBUG_OUTPUT, __VA_ARGS__)

// A kernel's assert also takes a format and its arguments.
#undef assert
#ifdef NDEBUG
#define assert(...) void(0)
#else
#define assert(...) ASCSIM_ASSERT(ASCSIM_DEBUG_OUTPUT || !::ascsim::isa::in_kernel(), __VA_ARGS__)
#endif

// The chip skips these three, so they only warn.
#define ASCSIM_SOFT_ASSERT(text, ...) \
  (static_cast<bool>(__VA_ARGS__) ? void(0) : ::ascsim::api::debug_assertion_failed(text))
#define ASSERT(...) ASCSIM_SOFT_ASSERT(#__VA_ARGS__, __VA_ARGS__)
#define ASCENDC_ASSERT(condition, ...) \
  do {                                 \
    ASSERT(condition);                 \
  } while (false)
#define ASSERT_MSG(condition, ...) ASSERT(condition)

// Older toolkits print only from a kernel that says so. Here every kernel may.
#define ENABLE_PRINTF() void(0)

#ifdef ASCENDC_TRACE_ON
#define TRACE_START(...) ::ascsim::api::ignore_profiler_mark("TRACE_START")
#define TRACE_STOP(...) ::ascsim::api::ignore_profiler_mark("TRACE_STOP")
#else
#define TRACE_START(...) void(0)
#define TRACE_STOP(...) void(0)
#endif

// Logging exists only in the vendor's CPU mode.
#define KERNEL_LOG(...) void(0)
