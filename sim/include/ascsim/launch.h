// What the rewriter's output calls: launches, `__ubuf__` arrays and `__BLOCK_LOCAL__` variables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <typeinfo>

#include "ascsim/helpers.h"
#include "ascsim/kernel_type.h"
#include "ascsim/narrowing.h"
#include "ascsim/runtime.h"
#include "ascsim/simt/dim3.h"
#include "models/isa/dtype.h"

namespace ascsim::api {

/// What stands between `<<<` and `>>>`. While it lives, the next kernel that this thread calls is launched
/// with it. The call itself stays an ordinary call, so C++ deduces and converts the arguments.
class LaunchConfig {
 public:
  /// The second argument is a size. It used to be a pointer, and older programs still pass one.
  struct DynamicUb {
    template <class T>
    DynamicUb(T value) {  // NOLINT(google-explicit-constructor)
      if constexpr (!std::is_pointer_v<T> && !std::is_null_pointer_v<T>) bytes = value;
    }
    std::uint64_t bytes = 0;
  };

  explicit LaunchConfig(std::uint64_t blocks, DynamicUb dynamic_ub = 0, void* stream = nullptr)
      : blocks(blocks), dynamic_ub_bytes(dynamic_ub.bytes), stream(stream), outer_(push(this)) {}
  /// Of a kernel that is SIMT as a whole.
  LaunchConfig(simt::types::dim3 grid, simt::types::dim3 threads, DynamicUb dynamic_ub, void* stream)
      : blocks(std::uint64_t{grid.x} * grid.y * grid.z),
        dynamic_ub_bytes(dynamic_ub.bytes),
        stream(stream),
        grid(grid),
        threads(threads),
        outer_(push(this)) {}
  ~LaunchConfig() { push(outer_); }
  LaunchConfig(const LaunchConfig&) = delete;
  LaunchConfig& operator=(const LaunchConfig&) = delete;

  const std::uint64_t blocks;
  const std::uint64_t dynamic_ub_bytes;
  void* const stream;
  const simt::Index3 grid{};
  const simt::Index3 threads{};

 private:
  /// Makes `config` the pending one, and returns the one before it.
  static const LaunchConfig* push(const LaunchConfig* config);

  const LaunchConfig* const outer_;
};

struct KernelCall {
  const char* name;
  bool auto_sync;
  void (*body)(void* closure);
  void* closure;  // the arguments, by value
  std::size_t closure_bytes;
  bool batch_mode;  // `__schedmode__(1)`
  KernelMetaType type;
  /// If its file is compiled a second time for cube cores: what the two bodies have in common.
  const std::type_info* identity = nullptr;
  std::uint64_t file = 0;
};

/// Tells the next launch of this thread what the kernel calls `pointer`, for --why. The first name of two
/// counts.
void name_parameter(const char* name, const volatile void* pointer, DType type);

template <class T>
void name_parameter(const char* name, T* pointer) {
  // GM_ADDR stands for any type.
  if constexpr (!std::is_function_v<T>)
    name_parameter(name, pointer, dtype_of<T> == DType::u8 ? DType::none : dtype_of<T>);
}

/// Launches with the pending LaunchConfig. Inside a kernel it just runs the body.
void enter_kernel(const KernelCall& call);

template <class Body>
void run_block(void* closure) {
  Body own_parameters = *static_cast<Body*>(closure);
  own_parameters();
}

/// The body of each `__global__` function is passed to this, as a lambda that holds the parameters.
template <class Body>
void kernel_entry(const char* name, bool auto_sync, Body body, bool batch_mode = false,
                  KernelMetaType type = KERNEL_TYPE_MAX) {
  enter_kernel({name, auto_sync, run_block<Body>, &body, sizeof body, batch_mode, type});
}

/// The same in a file that is compiled twice. The lambda then names all parameters, so both hold them alike.
template <std::uint64_t file, class Body>
void vector_entry(const char* name, bool auto_sync, Body body, bool batch_mode, KernelMetaType type) {
  enter_kernel({name, auto_sync, run_block<Body>, &body, sizeof body, batch_mode, type, &typeid(Body), file});
}

void add_cube_body(std::uint64_t file, const std::type_info& identity, void (*body)(void* closure));

template <std::uint64_t file, class Body>
void enrol_cube_body() {
  add_cube_body(file, typeid(Body), run_block<Body>);
}

/// Of the text for cube cores, the driver runs no initialiser but the functions that these point to.
template <auto function>
__attribute__((used)) inline decltype(function) at_start = function;

template <std::uint64_t file, class Body>
void cube_entry(const char* /*name*/, bool /*auto_sync*/, Body body, bool /*batch_mode*/,
                KernelMetaType /*type*/) {
  if (at_start<&enrol_cube_body<file, Body>> != nullptr) run_block<Body>(&body);
}

/// The type of the kernel that `call` calls, which does not run.
KernelMetaType type_of_kernel(void (*call)(const void* context), const void* context);

/// `Reference` is a reference to the array's type.
template <class Reference>
ASCSIM_API Reference ub_array(const void* key) {
  using Array = std::remove_reference_t<Reference>;
  constexpr std::size_t kAlignment = alignof(Array) > kBlockBytes ? alignof(Array) : kBlockBytes;
  return *static_cast<Array*>(runtime::ub_array(key, sizeof(Array), kAlignment));
}

/// For a running kernel that is `__vector__`, or of the type KERNEL_TYPE_AIV_ONLY.
void set_vector_only();

// At the top of a `__simd_vf__` function that the vendor's compiler is documented to refuse.
void report_vf_parameter(int number, const char* kind);
void report_nested_vf(const char* callee);

/// The bytes that the launch's second argument asked for. Every `extern __ubuf__` array starts there.
void* dynamic_ub();

template <class Reference>
ASCSIM_API Reference dynamic_ub_array() {
  return *static_cast<std::remove_reference_t<Reference>*>(dynamic_ub());
}

/// Registers a variable once, however many translation units define it.
template <auto* Variable>
bool block_local() {
  static const bool registered = runtime::register_block_local(Variable, sizeof *Variable);
  return registered;
}

/// The same in the text for cube cores.
template <auto* Variable>
bool block_local_of_cube() {
  return at_start<&block_local<Variable>> != nullptr;
}

/// The `min` and `max` that device code may call without declaring them.
template <class A, class B>
ASCSIM_API constexpr std::common_type_t<A, B> min(A a, B b) {
  return b < a ? b : a;
}
template <class A, class B>
ASCSIM_API constexpr std::common_type_t<A, B> max(A a, B b) {
  return a < b ? b : a;
}

}  // namespace ascsim::api
