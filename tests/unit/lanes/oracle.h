// The number formats worked out again from their definitions, as sorted tables of values.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <vector>

#include "models/isa/lanes/lanes.h"

namespace ascsim::test {

using numbers::Round;

/// Whether a magnitude between `low` and `high` becomes `high`.
inline bool rounds_up(long double size, long double low, long double high, bool low_is_odd, bool negative,
                      Round mode) {
  if (size == low) return false;
  switch (mode) {
    case Round::floor: return negative;
    case Round::ceil: return !negative;
    case Round::trunc: return false;
    case Round::odd: return !low_is_odd;
    case Round::away: return size - low >= high - size;
    default: return size - low == high - size ? low_is_odd : size - low > high - size;
  }
}

struct Format {
  std::vector<double> values;        // the finite magnitudes, ascending, then the step beyond the largest
  std::vector<std::uint32_t> codes;  // the last is that of infinity, or what stands in for it
  std::vector<double> by_code;
  std::uint32_t sign = 0;
  std::uint32_t nan = 0;

  double decode(std::uint32_t code) const { return by_code[code]; }

  std::uint32_t encode(long double value, Round mode = Round::even, bool saturate = false) const {
    if (std::isnan(value)) return saturate ? 0 : nan;
    const bool negative = std::signbit(value);
    const long double size = std::fabs(value);
    const std::size_t beyond = values.size() - 1;
    std::size_t index = beyond;
    if (!std::isinf(size)) {
      const double* first = values.data();
      index = std::upper_bound(first, first + beyond, size) - first - 1;
      index += rounds_up(size, first[index], first[index + 1], index % 2 != 0, negative, mode) ? 1 : 0;
    }
    if (index == beyond && saturate) --index;
    return codes[index] | (negative && (codes[index] | sign) != (index == 0 ? nan : ~0U) ? sign : 0);
  }
};

/// `finite` magnitudes; the codes above them are infinity, if it has one, and NaN.
inline Format binary_format(int exponent_bits, int mantissa_bits, int bias, std::uint32_t finite,
                            bool has_infinity) {
  Format format;
  format.sign = 1U << (exponent_bits + mantissa_bits);
  format.nan = finite == format.sign ? 0 : format.sign - 1;
  format.by_code.assign(2 * format.sign, NAN);
  for (std::uint32_t code = 0; code <= finite; ++code) {
    const int exponent = static_cast<int>(code >> mantissa_bits);
    const double fraction = std::ldexp(code % (1U << mantissa_bits), -mantissa_bits);
    const double value =
        exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
    format.values.push_back(value);
    format.codes.push_back(std::min(code, format.sign - 1));
    if (code == finite && !has_infinity) break;
    format.by_code[code] = code == finite ? INFINITY : value;
    format.by_code[code | format.sign] = -format.by_code[code];
  }
  return format;
}

inline Format hifloat8_format() {
  std::map<double, std::uint32_t> codes{{0, 0}};
  for (int m = 1; m < 8; ++m) codes[std::ldexp(1, m - 23)] = m;
  struct Row {
    int prefix, exponent_bits, mantissa_bits;
  };
  for (const auto [prefix, e_bits, m_bits] :
       {Row{0b0001, 0, 3}, {0b001, 1, 3}, {0b01, 2, 3}, {0b10, 3, 2}, {0b11, 4, 1}}) {
    for (int e = 0; e < 1 << e_bits; ++e) {
      const int leading = (1 << e_bits) / 2;
      const int exponent = e_bits == 0 ? 0 : (e < leading ? 1 : -1) * (leading + e % leading);
      for (int m = 0; m < 1 << m_bits; ++m) {
        codes[std::ldexp(1 + std::ldexp(m, -m_bits), exponent)] = (prefix << e_bits | e) << m_bits | m;
      }
    }
  }
  Format format{.by_code = std::vector<double>(256), .sign = 0x80, .nan = 0x80};
  for (const auto& [value, code] : codes) {
    format.values.push_back(value);
    format.codes.push_back(code);
    format.by_code[code] = value == codes.rbegin()->first ? INFINITY : value;
    format.by_code[code | 0x80] = code == 0 ? NAN : -format.by_code[code];
  }
  return format;
}

inline const Format& format_of(DType type) {
  static const std::map<DType, Format> kFormats{{DType::f16, binary_format(5, 10, 15, 0x7c00, true)},
                                                {DType::bf16, binary_format(8, 7, 127, 0x7f80, true)},
                                                {DType::f8_e5m2, binary_format(5, 2, 15, 0x7c, true)},
                                                {DType::f8_e4m3, binary_format(4, 3, 7, 0x7f, false)},
                                                {DType::f4_e2m1, binary_format(2, 1, 1, 8, false)},
                                                {DType::f4_e1m2, binary_format(1, 2, 1, 8, false)},
                                                {DType::hif8, hifloat8_format()}};
  return kFormats.at(type);
}

/// Runs a kernel with both sets of host instructions. The result is empty if they disagree.
template <class Result>
std::vector<Result> run_kernel(lanes::Kernel kernel, const void* a, const void* b, const void* c,
                               std::size_t count, lanes::Flags flags = 0) {
  std::vector<Result> wide(count);
  std::vector<Result> plain(count);
  kernel(wide.data(), a, b, c, count, flags);
  const bool was_wide = lanes::use_wide_instructions;
  lanes::use_wide_instructions = false;
  kernel(plain.data(), a, b, c, count, flags);
  lanes::use_wide_instructions = was_wide;
  if (std::memcmp(wide.data(), plain.data(), count * sizeof(Result)) != 0) wide.clear();
  return wide;
}

}  // namespace ascsim::test
