// Exp and Ln, in double precision and with no fused operation, so that every host gives the same bits and
// the float result is all but correctly rounded.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>

#include "models/isa/numbers/formats.h"

namespace ascsim::lanes {

[[gnu::always_inline]] inline float exponential(float value) {
  // Beyond these, every result is 0 or infinity.
  const float bounded = value < -110.0F ? -110.0F : value > 90.0F ? 90.0F : value;
  // e^x = 2^k e^r with |r| <= ln(2) / 2. The sum leaves k, rounded, in its lowest bits.
  constexpr double kRounder = 0x1.8p52 + 1023;
  const double sum = bounded * std::numbers::log2e + kRounder;
  const double r = bounded - (sum - kRounder) * std::numbers::ln2;
  const double r2 = r * r;
  const double r4 = r2 * r2;
  const double low = (1 + r) + r2 * (1.0 / 2 + r * (1.0 / 6));
  const double high = (1.0 / 24 + r * (1.0 / 120)) + r2 * (1.0 / 720 + r * (1.0 / 5040)) + r4 * (1.0 / 40320);
  return static_cast<float>((low + r4 * high) *
                            std::bit_cast<double>(std::bit_cast<std::uint64_t>(sum) << 52));
}

/// ln(value) * factor
[[gnu::always_inline]] inline float logarithm(float value, double factor) {
  using numbers::bits;
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const bool subnormal = value < std::numeric_limits<float>::min();
  const std::uint32_t code = bits(value * (subnormal ? 0x1p24F : 1.0F));
  // value = 2^k m with m within a factor sqrt(2) of 1, and ln(m) = 2 atanh(s).
  const std::int32_t k = static_cast<std::int32_t>(code - bits(std::numbers::sqrt2_v<float> / 2)) >> 23;
  const double m = numbers::as_float(code - (static_cast<std::uint32_t>(k) << 23));
  const double s = (m - 1) / (m + 1);
  const double z = s * s;
  const double series =
      (2 + z * (2.0 / 3)) + z * z * ((2.0 / 5 + z * (2.0 / 7)) + z * z * (2.0 / 9 + z * (2.0 / 11)));
  const auto result =
      static_cast<float>(((k - (subnormal ? 24 : 0)) * std::numbers::ln2 + s * series) * factor);
  const float special = value == 0           ? -kInfinity
                        : value == kInfinity ? kInfinity
                                             : numbers::as_float(numbers::kFloatNan);
  return ((value > 0) & (value < kInfinity)) ? result : special;
}

}  // namespace ascsim::lanes
