// How a C API function tells the library which function it is.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascsim/api/number_types.h"
#include "ascsim/runtime.h"

namespace ascsim::c_api {

struct CallInfo {
  const char* name;
  bool waits = false;     // a `_sync` form, which ends when every pipe is idle
  bool built_in = false;  // one of the compiler's own functions, which both architectures have
};

constexpr CallInfo built_in(const char* name) { return {name, false, true}; }

/// A parameter of this type takes no part in deduction.
template <class T>
using Given = std::enable_if_t<true, T>;

}  // namespace ascsim::c_api

// Expands `form(function, call, ...)` for a function and for its `_sync` twin.
#define ASCSIM_AND_SYNC(form, name, ...)                           \
  form(name, (ascsim::c_api::CallInfo{#name, false}), __VA_ARGS__) \
      form(name##_sync, (ascsim::c_api::CallInfo{#name "_sync", true}), __VA_ARGS__)
