// How the high-level calls on matrices pass their operands to the library.
#pragma once

#include <cstdint>

#include "ascsim/api/arguments.h"
#include "ascsim/api/tensor.h"

namespace ascsim::api {

/// A tensor or a scalar, with its type as a run-time value.
struct Typed {
  DType type = DType::none;
  bool is_tensor = false;
  isa::UbRef place{};
  std::uint64_t bits = 0;  // of a scalar
};

template <class T>
ASCSIM_API Typed typed(const T& operand) {
  if constexpr (is_local_tensor<T>) {
    return {dtype_of<typename T::PrimType>, true, ref(operand), 0};
  } else {
    return {dtype_of<T>, false, {}, scalar_bits(operand)};
  }
}

}  // namespace ascsim::api

/// Defines a call without and with `sharedTmpBuffer`. `Form` gets the library's argument for the scratch
/// space, then the parameter, if there is one, with its comma.
#define ASCSIM_BOTH_FORMS(Form) \
  Form(nullptr, ) Form(&sharedTmpBuffer.view(), const LocalTensor<std::uint8_t>& sharedTmpBuffer, )
