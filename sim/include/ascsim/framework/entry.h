// What the two programs that `ascsim op` generates call: one runs the host functions, the other the kernel.
#pragma once

#include <cstdint>

namespace ascsim::op {

int host_main(int argc, char** argv);

/// Calls the kernel with its arguments in order, inside a block.
using KernelCaller = void (*)(std::uint8_t* const* arguments);

inline std::uint8_t* const* arguments = nullptr;

/// The generated file defines one as `ascsim_kernel`, where a package's call finds it too.
struct Kernel {
  const char* name;
  bool auto_sync;
  KernelCaller call;
};

int kernel_main(int argc, char** argv, const Kernel& kernel);

/// An argument that converts to whatever pointer the kernel declares.
struct Address {
  template <class T>
  __attribute__((always_inline)) operator T*() const {  // NOLINT(google-explicit-constructor)
    return reinterpret_cast<T*>(bytes);
  }

  std::uint8_t* bytes;
};

/// A template argument that converts to whatever integer or enumeration the kernel declares.
template <std::uint64_t Value>
struct Constant {
  static_assert(Value != UINT64_MAX,
                "the tiling key holds a value that ASCENDC_TPL_ARGS_DECL does not declare");

  template <class T>
  constexpr operator T() const {  // NOLINT(google-explicit-constructor)
    return static_cast<T>(Value);
  }
};

/// The generated file specialises this for the number of each element type.
template <std::uint64_t Number>
struct Element {
  static_assert(sizeof(Constant<Number>) == 0,
                "the tiling key holds no element type where the kernel's template takes one");
};

}  // namespace ascsim::op

/// Where the kernel's arguments lie, one address after another and then the tiling data.
inline std::uint64_t get_para_base() { return reinterpret_cast<std::uintptr_t>(ascsim::op::arguments); }
