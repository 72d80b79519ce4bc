// NumericLimits: the extreme and special values of a type, as a scalar or filled into a tensor.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "ascsim/api/number_types.h"
#include "ascsim/api/tensor.h"

namespace ascsim::api {

/// The codes of a binary floating-point format.
template <class T>
struct FloatCodes {
  static_assert(dtype_of<T> == DType::f16 || dtype_of<T> == DType::bf16 || dtype_of<T> == DType::f32,
                "NumericLimits has this value for half, bfloat16_t and float only");

  static constexpr std::uint32_t kSign = 1U << (8 * sizeof(T) - 1);
  static constexpr std::uint32_t kLeastNormal = 1U << (dtype_of<T> == DType::f16 ? 10
                                                       : sizeof(T) == 2          ? 7
                                                                                 : 23);
  static constexpr std::uint32_t kInfinity = kSign - kLeastNormal;

  static constexpr T number(std::uint32_t code) {
    return __builtin_bit_cast(
        T, static_cast<std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint32_t>>(code));
  }
};

}  // namespace ascsim::api

namespace AscendC {

template <class T>
struct NumericLimits {
 private:
  using Codes = ascsim::api::FloatCodes<T>;
  using Integer = std::numeric_limits<T>;

 public:
  // clang-format off
  static constexpr T Max() {
    if constexpr (Integer::is_integer) return Integer::max(); else return Codes::number(Codes::kInfinity - 1);
  }
  static constexpr T Min() {
    if constexpr (Integer::is_integer) return Integer::min(); else return Codes::number(Codes::kLeastNormal);
  }
  static constexpr T Lowest() {
    if constexpr (Integer::is_integer) return Integer::min(); else return -Max();
  }
  // clang-format on
  static constexpr T Infinity() { return Codes::number(Codes::kInfinity); }
  static constexpr T NegativeInfinity() { return Codes::number(Codes::kSign | Codes::kInfinity); }
  static constexpr T QuietNaN() { return Codes::number(Codes::kInfinity | Codes::kLeastNormal / 2); }
  static constexpr T SignalingNaN() { return Codes::number(Codes::kInfinity | Codes::kLeastNormal / 4); }
  static constexpr T DeNormMin() { return Codes::number(1); }

#define ASCSIM_FILL(Name)                                                       \
  ASCSIM_API static void Name(const LocalTensor<T>& dst, std::uint32_t count) { \
    Duplicate(dst, Name(), count);                                              \
  }
  ASCSIM_FILL(Max)
  ASCSIM_FILL(Min)
  ASCSIM_FILL(Lowest)
  ASCSIM_FILL(Infinity)
  ASCSIM_FILL(NegativeInfinity)
  ASCSIM_FILL(QuietNaN)
  ASCSIM_FILL(SignalingNaN)
  ASCSIM_FILL(DeNormMin)
#undef ASCSIM_FILL
};

}  // namespace AscendC
