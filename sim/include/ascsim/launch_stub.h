// `ACLRT_LAUNCH_KERNEL(kernel)(blocks, stream, arguments...)`, for hosts that a plain C++ compiler builds.
#pragma once

#include <stdint.h>

#include <type_traits>

#include "ascsim/launch.h"

#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel

namespace ascsim::api {

/// The host passes any pointer as `void*`, and a struct by its address.
template <class Parameter, bool = std::is_class_v<Parameter>>
struct StubArgument {
  using Type = std::conditional_t<std::is_pointer_v<Parameter>, void*, Parameter>;
  static Parameter to_parameter(Type argument) { return static_cast<Parameter>(argument); }
};

template <class Struct>
struct StubArgument<Struct, true> {
  using Type = const Struct*;
  static const Struct& to_parameter(Type argument) { return *argument; }
};

template <class... Parameters>
struct LaunchStub {
  void (*kernel)(Parameters...);

  /// A template, so that the structs need to be complete only where it is called.
  template <class Status = uint32_t>
  Status operator()(uint32_t blocks, void* stream,
                    typename StubArgument<Parameters>::Type... arguments) const {
    const LaunchConfig config(blocks, 0, stream);
    kernel(StubArgument<Parameters>::to_parameter(arguments)...);
    return 0;
  }
};

template <class... Parameters>
LaunchStub(void (*)(Parameters...)) -> LaunchStub<Parameters...>;

}  // namespace ascsim::api
