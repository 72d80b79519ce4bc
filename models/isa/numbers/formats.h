// The narrow floating-point formats as bit patterns. A float holds each of their values exactly.
#pragma once

#include <cstdint>

/// Host code is compiled with other options than kernels, and would not inline these unless told to.
#define ASCSIM_INLINE __attribute__((always_inline)) constexpr

namespace ascsim::numbers {

/// In the order of `AscendC::RoundMode`. `none` rounds as `even` does.
enum class Round : std::uint8_t { none, even, floor, ceil, away, trunc, odd, hybrid };

inline constexpr std::uint32_t kFloatSign = 0x8000'0000;
inline constexpr std::uint32_t kFloatInfinity = 0x7f80'0000;
/// The one NaN that the chip produces. Hosts differ in theirs.
inline constexpr std::uint32_t kFloatNan = 0x7fff'ffff;

ASCSIM_INLINE std::uint32_t bits(float value) { return __builtin_bit_cast(std::uint32_t, value); }
ASCSIM_INLINE float as_float(std::uint32_t code) { return __builtin_bit_cast(float, code); }

/// A rounding mode as masks of all ones or none, so that a loop over lanes has no branch.
struct Rounding {
  std::uint32_t nearest, ties_away, up, down, odd;

  ASCSIM_INLINE Rounding(Round mode)
      : nearest(-std::uint32_t{mode <= Round::even || mode == Round::away}),
        ties_away(-std::uint32_t{mode == Round::away}),
        up(-std::uint32_t{mode == Round::ceil}),
        down(-std::uint32_t{mode == Round::floor}),
        odd(-std::uint32_t{mode == Round::odd}) {}

  /// All ones if every inexact magnitude of this sign grows.
  ASCSIM_INLINE std::uint32_t outward(bool negative) const { return negative ? down : up; }

  /// `magnitude / 2^shift`, rounded, for a shift of 1 or more.
  template <class U>
  ASCSIM_INLINE U shift_right(U magnitude, U shift, bool negative) const {
    const auto widen = [](std::uint32_t mask) { return static_cast<U>(static_cast<std::int32_t>(mask)); };
    const U dropped = (U{1} << shift) - 1;
    const U last = magnitude >> shift & 1;
    const U to_nearest = ((dropped >> 1) + ((last | ties_away) & 1)) & widen(nearest);
    const U if_inexact = dropped & (widen(outward(negative)) | (widen(odd) & (last - 1)));
    return (magnitude + to_nearest + if_inexact) >> shift;
  }
};

/// What a format has above its largest number.
enum class Specials : std::uint8_t { none, nan, infinity_and_nan };

/// A sign, `E` bits of exponent and `M` of mantissa, with subnormals.
template <class Storage, std::uint32_t E, std::uint32_t M, std::uint32_t Bias, Specials kSpecials>
struct Binary {
  using Code = Storage;
  static constexpr std::uint32_t kSign = 1U << (E + M);
  static constexpr std::uint32_t kNan = kSign - 1;
  static constexpr std::uint32_t kLargest =
      kSpecials == Specials::infinity_and_nan ? kNan - (1U << M) : kNan - (kSpecials == Specials::nan);

  static ASCSIM_INLINE float decode(std::uint32_t code) {
    const std::uint32_t magnitude = code & kNan;
    std::uint32_t wide = (magnitude << (23 - M)) + ((127 - Bias) << 23);
    if constexpr (Bias != 127) {
      const auto count = static_cast<float>(static_cast<std::int32_t>(magnitude));
      wide = magnitude < (1U << M) ? bits(count * as_float((128 - Bias - M) << 23)) : wide;
      if constexpr (kSpecials == Specials::infinity_and_nan)
        wide = magnitude > kLargest ? kFloatInfinity : wide;
    }
    wide |= (code & kSign) << (31 - E - M);
    return as_float(magnitude > kLargest + (kSpecials == Specials::infinity_and_nan) ? kFloatNan : wide);
  }

  /// `saturate` turns overflow and infinity into the largest number, and NaN into 0.
  static ASCSIM_INLINE std::uint32_t encode(float value, Rounding rounding = Round::even,
                                            bool saturate = false) {
    constexpr std::uint32_t kLeastNormal = 128 - Bias;  // as the exponent field of a float
    const bool negative = bits(value) >= kFloatSign;
    const std::uint32_t magnitude = bits(value) & ~kFloatSign;
    std::uint32_t exponent = magnitude >> 23;
    exponent = exponent < 1 ? 1 : exponent;
    exponent = exponent > kLeastNormal ? kLeastNormal : exponent;
    const std::uint32_t shift = 23 - M + kLeastNormal - exponent;
    const std::uint32_t code =
        rounding.shift_right(magnitude - ((exponent - 1) << 23), shift > 26 ? 26 : shift, negative);

    const std::uint32_t may_exceed = kSpecials != Specials::none && !saturate ? ~0U : 0U;
    const std::uint32_t exceeds =
        (magnitude >= kFloatInfinity) | rounding.nearest | rounding.outward(negative);
    const std::uint32_t limit = kLargest + (may_exceed & exceeds & 1);
    const std::uint32_t number = (code > limit ? limit : code) | (negative ? kSign : 0);
    return magnitude > kFloatInfinity ? kNan & may_exceed : number;
  }
};

using Half = Binary<std::uint16_t, 5, 10, 15, Specials::infinity_and_nan>;
using Bfloat16 = Binary<std::uint16_t, 8, 7, 127, Specials::infinity_and_nan>;
using E5m2 = Binary<std::uint8_t, 5, 2, 15, Specials::infinity_and_nan>;
using E4m3 = Binary<std::uint8_t, 4, 3, 7, Specials::nan>;
using E2m1 = Binary<std::uint8_t, 2, 1, 1, Specials::none>;
using E1m2 = Binary<std::uint8_t, 1, 2, 1, Specials::none>;

/// A power of two: the exponent field of a float, with no sign.
struct E8m0 {
  using Code = std::uint8_t;
  static constexpr std::uint32_t kNan = 0xff;

  static ASCSIM_INLINE float decode(std::uint32_t code) {
    return as_float(code == kNan ? kFloatNan : code == 0 ? 1U << 22 : code << 23);
  }
  static ASCSIM_INLINE std::uint32_t encode(float value) {
    const std::uint32_t magnitude = bits(value) & ~kFloatSign;
    return magnitude == kFloatInfinity ? kNan - 1 : magnitude >> 23;
  }
};

/// HiFloat8: a prefix says how the other bits are shared, so precision tapers away from 1.
struct Hifloat8 {
  using Code = std::uint8_t;
  static constexpr std::uint32_t kNan = 0x80;
  static constexpr std::uint32_t kInfinity = 0x6f;

  static constexpr float decode(std::uint32_t code) {
    const std::uint32_t sign = (code & 0x80) << 24;
    const std::uint32_t rest = code & 0x7f;
    if (rest == 0) return as_float(code == kNan ? kFloatNan : 0);
    if (rest == kInfinity) return as_float(sign | kFloatInfinity);
    if (rest < 8) return as_float(sign | (127 - 23 + rest) << 23);
    const std::uint32_t width = rest >= 0x20 ? (rest >> 5) + 1 : rest >> 4;  // of the exponent
    const std::uint32_t precision = width <= 2 ? 3 : 5 - width;
    const std::uint32_t top = 1U << width >> 1;  // holds the exponent's sign, and stands for its leading 1
    const std::uint32_t field = rest >> precision & ((1U << width) - 1);
    const std::uint32_t exponent = (field & top) != 0 ? 127 - field : 127 + (field | top);
    return as_float(sign | exponent << 23 | (rest & ((1U << precision) - 1)) << (23 - precision));
  }

  /// Ties go away from zero. From an exponent of 4 outward, `Round::hybrid` takes its threshold from the
  /// value's own low bits instead: 14 of them, or 2 if the value was a half.
  static constexpr std::uint32_t encode(float value, Round mode = Round::away, bool saturate = false,
                                        bool was_half = false) {
    const std::uint32_t sign = bits(value) >> 24 & 0x80;
    const std::uint32_t magnitude = bits(value) & ~kFloatSign;
    if (magnitude > kFloatInfinity) return saturate ? 0 : kNan;
    int exponent = static_cast<int>(magnitude >> 23) - 127;
    if (exponent < -23) return 0;

    const std::uint32_t dropped = exponent == -23 ? 24 : 23 - precision_at(exponent);
    const std::uint32_t fraction = (magnitude | 1U << 23) << (32 - dropped);
    bool up = fraction >> 31 != 0;
    if (mode == Round::hybrid && (exponent < -3 || exponent > 3)) {
      up = was_half ? fraction >> 30 >= ((magnitude >> 12 & 2) | 1) : fraction >> 18 >= (magnitude & 0x3fff);
    }
    if (exponent == -23) return up ? sign | 1 : 0;

    const std::uint32_t rounded = ((magnitude >> dropped) + up) << dropped;
    if (rounded >= bits(49152.0F)) return sign | (kInfinity - saturate);
    exponent = static_cast<int>(rounded >> 23) - 127;
    if (exponent < -15) return sign | static_cast<std::uint32_t>(exponent + 23);
    constexpr std::uint32_t kPrefix[] = {0x08, 0x10, 0x20, 0x40, 0x60};
    const auto size = static_cast<std::uint32_t>(exponent < 0 ? -exponent : exponent);
    const std::uint32_t width = size == 0 ? 0 : 32 - __builtin_clz(size);
    const std::uint32_t field = exponent < 0 ? size : size ^ (1U << width >> 1);
    const std::uint32_t precision = precision_at(exponent);
    return sign | kPrefix[width] | field << precision | (rounded & 0x7f'ffff) >> (23 - precision);
  }

 private:
  static constexpr std::uint32_t precision_at(int exponent) {
    const int size = exponent < 0 ? -exponent : exponent;
    return size <= 3 ? 3 : size <= 7 ? 2 : exponent >= -15 ? 1 : 0;
  }
};

/// The float that a narrower format rounds as it would round `value + error`: the neighbour whose last bit
/// is 1, unless the sum is exact.
ASCSIM_INLINE float round_to_odd(double value, double error = 0) {
  const auto nearest = static_cast<float>(value);
  const double excess = (value - nearest) + error;
  const double outward = nearest < 0 || (nearest == 0 && value < 0) ? -excess : excess;
  return as_float((bits(nearest) - (outward < 0)) | (outward < 0 || outward > 0));
}

}  // namespace ascsim::numbers
