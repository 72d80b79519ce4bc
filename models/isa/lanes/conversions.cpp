// Conversions. Most go in two steps through a float or an int32_t, which holds the source exactly.
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "models/isa/lanes/loops.h"

namespace ascsim::lanes {
namespace {

using enum DType;
using numbers::as_float;
using numbers::bits;
using numbers::Rounding;

constexpr bool is_integer(DType type) { return type >= i4 && type <= u64; }
constexpr bool is_unsigned(DType type) { return type == u8 || type == u16 || type == u32; }
bool saturates(Flags flags) { return (flags & kSaturate) != 0; }

struct Limits {
  std::int64_t low;
  std::int64_t high;
};

constexpr Limits limits_of(DType type) {
  const auto high = static_cast<std::int64_t>(~0ULL >> (64 - bits_of(type) + (is_unsigned(type) ? 0 : 1)));
  return {is_unsigned(type) ? 0 : -high - 1, high};
}

std::uint32_t nibble(const void* lanes, std::size_t i) {
  return at<std::uint8_t>(lanes, i / 2) >> i % 2 * 4 & 15;
}

/// Stores `lane(i)` for each lane of 4 or 8 bits.
template <class Lane>
void pack(void* dst, std::uint32_t lane_bits, std::size_t lanes, Lane lane) {
  auto* const bytes = static_cast<std::uint8_t*>(dst);
  for (std::size_t i = 0; i < lanes; ++i) {
    const std::uint32_t code = lane(i);
    if (lane_bits == 8) {
      bytes[i] = code;
    } else {
      bytes[i / 2] = i % 2 == 0 ? code & 15 : bytes[i / 2] | code << 4;
    }
  }
}

template <class To, class From>
void cast_loop(ASCSIM_LANE_PARAMETERS) {
  generate<To>(dst, lanes, [=](std::size_t i) { return at<From>(a, i); });
}

/// `b` holds the least and the largest value.
template <class To>
void clamp_loop(ASCSIM_LANE_PARAMETERS) {
  const auto low = at<std::int32_t>(b, 0);
  const auto high = at<std::int32_t>(b, 1);
  generate<To>(dst, lanes, [=](std::size_t i) {
    const auto value = at<std::int32_t>(a, i);
    const std::int32_t raised = value < low ? low : value;
    return raised > high ? high : raised;
  });
}

void float_to_int32_loop(ASCSIM_LANE_PARAMETERS) {
  const Rounding mode(round_of(flags));
  generate<std::int32_t>(dst, lanes, [=](std::size_t i) {
    const float value = whole(at<float>(a, i), mode);
    const auto inside = static_cast<std::int32_t>(__builtin_fabsf(value) < 0x1p31F ? value : 0.0F);
    return value >= 0x1p31F ? INT32_MAX : value <= -0x1p31F ? INT32_MIN : inside;
  });
}

void int32_to_float_loop(ASCSIM_LANE_PARAMETERS) {
  const Rounding mode(round_of(flags));
  generate<float>(dst, lanes, [=](std::size_t i) {
    const auto value = at<std::int32_t>(a, i);
    const std::uint32_t size = value < 0 ? -static_cast<std::uint32_t>(value) : value;
    // The exponent of the top byte says how many bits there are beyond a float's 24.
    const std::int32_t excess = (bits(static_cast<float>(static_cast<std::int32_t>(size >> 24))) >> 23) - 126;
    const std::uint32_t shift = excess > 0 ? excess : 1;
    const auto kept = static_cast<float>(static_cast<std::int32_t>(mode.shift_right(size, shift, value < 0)));
    const float rounded = as_float((bits(kept) + (shift << 23)) | (value & numbers::kFloatSign));
    return excess > 0 ? rounded : static_cast<float>(value);
  });
}

void load_integers(DType from, std::int32_t* to, const void* a, std::size_t lanes, Flags flags) {
  const auto run = [&](Kernel kernel) { kernel(to, a, nullptr, nullptr, lanes, flags); };
  switch (from) {
    case i8: return run(vectorised<cast_loop<std::int32_t, std::int8_t>>);
    case u8: return run(vectorised<cast_loop<std::int32_t, std::uint8_t>>);
    case i16: return run(vectorised<cast_loop<std::int32_t, std::int16_t>>);
    case u16: return run(vectorised<cast_loop<std::int32_t, std::uint16_t>>);
    case i4:
      for (std::size_t i = 0; i < lanes; ++i) to[i] = static_cast<std::int32_t>(nibble(a, i) ^ 8) - 8;
      return;
    default:
      std::memcpy(to, a, lanes * sizeof *to);
      // Every type that uint32_t converts to is narrower.
      for (std::size_t i = 0; from == u32 && saturates(flags) && i < lanes; ++i)
        to[i] = to[i] < 0 ? INT32_MAX : to[i];
  }
}

void store_integers(DType to, void* dst, const std::int32_t* values, std::size_t lanes, bool saturate) {
  const Limits limits = limits_of(saturate ? to : i32);
  const std::int32_t bounds[] = {static_cast<std::int32_t>(limits.low),
                                 static_cast<std::int32_t>(std::min<std::int64_t>(limits.high, INT32_MAX))};
  const auto run = [&](Kernel kernel) { kernel(dst, values, bounds, nullptr, lanes, 0); };
  switch (bits_of(to)) {
    case 4:
      return pack(dst, 4, lanes, [&](std::size_t i) { return std::clamp(values[i], bounds[0], bounds[1]); });
    case 8: return run(vectorised<clamp_loop<std::uint8_t>>);
    case 16: return run(vectorised<clamp_loop<std::uint16_t>>);
    case 32: return run(vectorised<clamp_loop<std::uint32_t>>);
    default: return run(plain_version<cast_loop<std::int64_t, std::int32_t>>);
  }
}

/// A whole number as type `to` takes it, in the low bits.
std::int64_t to_integer(double value, DType to, bool saturate) {
  const Limits limits = limits_of(to);
  if (std::isnan(value)) return 0;
  if (saturate || std::isinf(value)) {
    if (value >= static_cast<double>(limits.high)) return limits.high;
    if (value <= static_cast<double>(limits.low)) return limits.low;
  }
  const auto low_bits = static_cast<std::uint64_t>(std::fmod(std::fabs(value), 0x1p64));
  return static_cast<std::int64_t>(value < 0 ? -low_bits : low_bits);
}

/// Rounds an integer to `precision` significant bits.
double to_precision(std::int64_t value, int precision, Rounding mode) {
  std::uint64_t size = value < 0 ? -static_cast<std::uint64_t>(value) : value;
  const int excess = static_cast<int>(std::bit_width(size)) - precision;
  if (excess > 0) size = mode.shift_right<std::uint64_t>(size, excess, value < 0) << excess;
  return value < 0 ? -static_cast<double>(size) : static_cast<double>(size);
}

float to_float(double value, Round mode) {
  const auto nearest = static_cast<float>(value);
  if (std::isnan(value)) return as_float(numbers::kFloatNan);
  if (nearest == value || mode <= Round::even) return nearest;
  const std::uint32_t inner = bits(nearest) - (std::fabs(nearest) > std::fabs(value) ? 1 : 0);
  if (mode != Round::away) return as_float(inner + (Rounding(mode).outward(value < 0) & 1));
  return value - as_float(inner) == as_float(inner + 1) - value ? as_float(inner + 1) : nearest;
}

template <class Format, std::uint32_t lane_bits>
void look_up(float* to, const void* a, std::size_t lanes) {
  static const auto kValues = [] {
    std::array<float, 1 << lane_bits> values;
    for (std::uint32_t code = 0; code < values.size(); ++code) values[code] = Format::decode(code);
    return values;
  }();
  for (std::size_t i = 0; i < lanes; ++i)
    to[i] = kValues[lane_bits == 4 ? nibble(a, i) : at<std::uint8_t>(a, i)];
}

/// Exact, except from 32 bits up: those round in the mode of the flags, or to odd if `again` will follow.
void load_floats(DType from, float* to, const void* a, std::size_t lanes, Flags flags, bool again) {
  const Round mode = round_of(flags);
  switch (from) {
    case f16: return widen_half(to, a, nullptr, nullptr, lanes, 0);
    case bf16: return widen_bfloat16(to, a, nullptr, nullptr, lanes, 0);
    case f8_e4m3: return look_up<numbers::E4m3, 8>(to, a, lanes);
    case f8_e5m2: return look_up<numbers::E5m2, 8>(to, a, lanes);
    case f8_e8m0: return look_up<numbers::E8m0, 8>(to, a, lanes);
    case hif8: return look_up<numbers::Hifloat8, 8>(to, a, lanes);
    case f4_e2m1: return look_up<numbers::E2m1, 4>(to, a, lanes);
    case f4_e1m2: return look_up<numbers::E1m2, 4>(to, a, lanes);
    case i64:
      for (std::size_t i = 0; i < lanes; ++i)
        to[i] = static_cast<float>(to_precision(at<std::int64_t>(a, i), 24, mode));
      return;
    case f64:
      for (std::size_t i = 0; i < lanes; ++i)
        to[i] = again ? numbers::round_to_odd(at<double>(a, i)) : to_float(at<double>(a, i), mode);
      return;
    default: break;
  }
  if (from == i32) {
    const Kernel kernel = again || mode > Round::even ? vectorised<int32_to_float_loop>
                                                      : vectorised<cast_loop<float, std::int32_t>>;
    return kernel(to, a, nullptr, nullptr, lanes, rounding(again ? Round::odd : mode));
  }
  alignas(64) std::int32_t integers[kChunk];
  load_integers(from, integers, a, lanes, flags);
  vectorised<cast_loop<float, std::int32_t>>(to, integers, nullptr, nullptr, lanes, 0);
}

template <class Format>
void encode_byte_loop(ASCSIM_LANE_PARAMETERS) {
  const Rounding mode(round_of(flags));
  const bool saturate = saturates(flags);
  const std::uint32_t nan = (flags & kKeepNan) != 0 ? Format::kNan : 0;
  generate<std::uint8_t>(dst, lanes, [=](std::size_t i) {
    const auto value = at<float>(a, i);
    return Format::encode(value, mode, saturate) | (value != value ? nan : 0);
  });
}

void store_floats(DType from, DType to, void* dst, const float* values, std::size_t lanes, Flags flags) {
  const auto run = [&](Kernel kernel) { kernel(dst, values, nullptr, nullptr, lanes, flags); };
  const Round mode = round_of(flags);
  switch (to) {
    case f16: return run(narrow_to_half);
    case bf16: return run(narrow_to_bfloat16);
    case f8_e4m3: return run(vectorised<encode_byte_loop<numbers::E4m3>>);
    case f8_e5m2: return run(vectorised<encode_byte_loop<numbers::E5m2>>);
    case f8_e8m0: return pack(dst, 8, lanes, [&](std::size_t i) { return numbers::E8m0::encode(values[i]); });
    case hif8:
      return pack(dst, 8, lanes, [&](std::size_t i) {
        return numbers::Hifloat8::encode(values[i], mode, saturates(flags), from == f16);
      });
    case f4_e2m1:
      return pack(dst, 4, lanes, [&](std::size_t i) { return numbers::E2m1::encode(values[i], mode); });
    case f4_e1m2:
      return pack(dst, 4, lanes, [&](std::size_t i) { return numbers::E1m2::encode(values[i], mode); });
    default: break;
  }
  alignas(64) std::int32_t integers[kChunk];
  if (saturates(flags) && to != i64) {
    vectorised<float_to_int32_loop>(integers, values, nullptr, nullptr, lanes, flags);
    return store_integers(to, dst, integers, lanes, true);
  }
  for (std::size_t i = 0; i < lanes; ++i) {
    const std::int64_t value = to_integer(whole(values[i], mode), to, saturates(flags));
    if (to == i64) static_cast<std::int64_t*>(dst)[i] = value;
    integers[i] = static_cast<std::int32_t>(value);
  }
  if (to != i64) store_integers(to, dst, integers, lanes, false);
}

/// From int64_t or double to a type that is not reached through a float. A double is always truncated.
void convert_wide(DType from, DType to, void* dst, const void* a, std::size_t lanes, Flags flags) {
  for (std::size_t i = 0; i < lanes; ++i) {
    std::int64_t value = at<std::int64_t>(a, i);
    if (to == f64) {
      value = std::bit_cast<std::int64_t>(to_precision(value, 53, round_of(flags)));
    } else if (from == f64) {
      value = to_integer(std::trunc(at<double>(a, i)), to, saturates(flags));
    } else if (saturates(flags)) {
      value = std::clamp(value, limits_of(to).low, limits_of(to).high);
    }
    std::memcpy(advance(dst, i, bits_of(to)), &value, size_of(to));
  }
}

[[gnu::noinline]] void convert(DType from, DType to, void* dst, const void* a, std::size_t lanes,
                               Flags flags) {
  flags &= ~kFlush;
  if (from == c32 || from == c64)
    return convert(from == c32 ? f16 : f32, to == c32 ? f16 : f32, dst, a, 2 * lanes, flags);
  if (bits_of(from) == 64 && (to == f64 || is_integer(to)))
    return convert_wide(from, to, dst, a, lanes, flags);
  in_chunks(lanes, [&](std::size_t first, std::size_t count) {
    const void* const source = advance(a, first, bits_of(from));
    void* const result = advance(dst, first, bits_of(to));
    if (is_integer(from) && is_integer(to)) {
      alignas(64) std::int32_t integers[kChunk];
      load_integers(from, integers, source, count, flags);
      store_integers(to, result, integers, count, saturates(flags) || bits_of(to) > bits_of(from));
    } else if (from == f32) {
      store_floats(from, to, result, static_cast<const float*>(source), count, flags);
    } else if (to == f32) {
      load_floats(from, static_cast<float*>(result), source, count, flags, false);
    } else {
      alignas(64) float floats[kChunk];
      load_floats(from, floats, source, count, flags, true);
      store_floats(from, to, result, floats, count, flags);
    }
  });
}

template <DType from, DType to>
void conversion(ASCSIM_LANE_PARAMETERS) {
  convert(from, to, dst, a, lanes, flags);
}

template <DType from, DType... targets>
Kernel find_among(DType to) {
  Kernel found = nullptr;
  ((found = to == targets ? conversion<from, targets> : found), ...);
  return found;
}

}  // namespace

Kernel find_conversion(DType from, DType to) {
  if (from == to) return find(Op::copy, from);
  switch (from) {
    case i4: return find_among<i4, i16, f16, bf16>(to);
    case i8: return find_among<i8, i16, i32, f16, f32>(to);
    case u8: return find_among<u8, u16, u32, f16, f32>(to);
    case i16: return find_among<i16, i4, i8, u8, i32, u32, f16, f32>(to);
    case u16: return find_among<u16, u8, u32>(to);
    case i32: return find_among<i32, i8, u8, i16, u16, i64, f16, f32>(to);
    case u32: return find_among<u32, u8, i16, u16>(to);
    case i64: return find_among<i64, i32, f32, f64>(to);
    case f16: return find_among<f16, i4, i8, u8, i16, i32, hif8, bf16, f32>(to);
    case bf16: return find_among<bf16, i32, f4_e2m1, f4_e1m2, f8_e8m0, f16, f32>(to);
    case f32: return find_among<f32, i8, u8, i16, i32, i64, hif8, f8_e4m3, f8_e5m2, f16, bf16>(to);
    case f64: return find_among<f64, i32, i64, bf16, f32>(to);
    case f8_e4m3: return find_among<f8_e4m3, f32>(to);
    case f8_e5m2: return find_among<f8_e5m2, f32>(to);
    case f8_e8m0: return find_among<f8_e8m0, bf16, f32>(to);
    case hif8: return find_among<hif8, f16, f32>(to);
    case f4_e2m1: return find_among<f4_e2m1, bf16, f32>(to);
    case f4_e1m2: return find_among<f4_e1m2, bf16, f32>(to);
    case c32: return find_among<c32, c64>(to);
    case c64: return find_among<c64, c32>(to);
    default: return nullptr;
  }
}

}  // namespace ascsim::lanes
