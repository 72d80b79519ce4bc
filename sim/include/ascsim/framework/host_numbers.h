// The 16-bit floats under the names that host files use. Kernels' `half` stays out of host code.
#pragma once

#include <cstdint>
#include <type_traits>

#include "models/isa/numbers/formats.h"

namespace Ops::Base {

// NOLINTBEGIN(google-explicit-constructor)
struct fp16_t {
  fp16_t() = default;
  /// An unsigned 16-bit number is taken for the bits.
  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  fp16_t(T number)
      : val(static_cast<std::uint16_t>(std::is_same_v<T, std::uint16_t>
                                           ? static_cast<std::uint32_t>(number)
                                           : ascsim::numbers::Half::encode(static_cast<float>(number)))) {}
  operator float() const { return toFloat(); }
  float toFloat() const { return ascsim::numbers::Half::decode(val); }

  std::uint16_t val = 0;
};

struct bfloat16 {
  struct from_bits {};

  bfloat16() = default;
  bfloat16(std::uint16_t bits, from_bits /*tag*/) : value(bits) {}
  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  bfloat16(T number)
      : value(static_cast<std::uint16_t>(ascsim::numbers::Bfloat16::encode(static_cast<float>(number)))) {}
  operator float() const { return ascsim::numbers::Bfloat16::decode(value); }

  std::uint16_t value = 0;
};
// NOLINTEND(google-explicit-constructor)

}  // namespace Ops::Base
