#include "sim/library/math/approximations.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace ascsim::formula {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
/// Above this, x^2 + 1 and x^2 - 1 round to x^2.
constexpr double kLarge = 0x1p13;

/// A power series that starts with 1, in which term n is the one before it times x * ratio(n).
Value series(const Value& x, int terms, double (*ratio)(double n)) {
  std::vector<double> coefficients{1};
  for (int n = 1; n < terms; ++n) coefficients.push_back(coefficients.back() * ratio(n));
  return polynomial(x, coefficients);
}

Value sine_series(const Value& x, int terms) {
  return series(x * x, terms, [](double n) { return -1 / (2 * n * (2 * n + 1)); }) * x;
}

/// `magnitude` must have no sign of its own.
Value with_sign_of(const Value& magnitude, const Value& x) { return magnitude | (x & -0.0); }

/// The 12 leading bits. The product of two such parts, or of what they leave, is exact.
Value head(const Value& x) { return x & Value::of_bits(DType::f32, 0xffff'f000); }

double leading_bits(double value, int bits) {
  const int shift = bits - 1 - std::ilogb(value);
  return std::ldexp(std::trunc(std::ldexp(value, shift)), -shift);
}

/// Rounds to a multiple of `unit` a value that is less than 2^22 of them.
Value to_multiple(const Value& x, double unit) { return x + 0x1.8p23 * unit - 0x1.8p23 * unit; }

/// ln(1 + u) for u >= 0, corrected for what the sum rounds away.
Value ln_of_one_plus(const Value& u) {
  const Value bounded = min(u, kLarge);
  const Value lost = bounded - (bounded + 1 - 1);
  const Value sum = u + 1;
  return lost / sum + ln(sum);
}

/// x = quarters * pi / 2 + rest. Only `quarters` modulo 4 counts.
struct Angle {
  Value quarters;
  Value rest;
};

/// x - times * unit, after Cody and Waite: a factor of 16 bits times 8 bits of the unit is exact.
Value less_multiple(Value x, const Value& times, double unit) {
  for (const int bits : {8, 8, 8, 8, 24}) {
    const double part = leading_bits(unit, bits);
    x = x - times * part;
    unit -= part;
  }
  return x;
}

Angle reduce_small(const Value& x) {
  const Value quarters = whole(x * (2 / pi));
  return {quarters, less_multiple(x, quarters, pi / 2)};
}

/// -1 to the power of a whole number.
Value alternating(const Value& count) {
  const Value half = count * 0.5;
  return (half - whole(half, Round::floor)) * -4 + 1;
}

/// The documented way: one Taylor series, for what is left after whole multiples of pi.
Value sine_or_cosine(const Value& x, bool cosine) {
  constexpr double kTail[] = {-1.0 / 6,     1.0 / 120,       -1.0 / 5040,
                              1.0 / 362880, -1.0 / 39916800, 1.0 / 6227020800};
  const Value halves = whole(cosine ? x * (1 / pi) + 0.5 : x * (1 / pi));
  const Value rest = less_multiple(x, cosine ? halves - 0.5 : halves, pi);
  const Value square = rest * rest;
  return (polynomial(square, kTail) * square + 1) * rest * alternating(halves);
}

/// Payne and Hanek: x * 2 / pi as a sum of exact products, each taken modulo 4, added in three fixed ranges.
Angle reduce_large(const Value& x) {
  constexpr std::uint16_t kTwoOverPi[] = {0xa2f, 0x983, 0x6e4, 0xe44, 0x152, 0x9fc, 0x275, 0x7d1,
                                          0xf53, 0x4dd, 0xc0d, 0xb62, 0x959, 0x93c, 0x439};
  constexpr int kScale = 64;  // keeps the last pieces within the range of a float
  const Value scaled = x * std::ldexp(1, -kScale);
  const Value high = head(scaled);
  const Value parts[] = {high, scaled - high};
  Value sums[3];
  for (int piece = 0; piece < std::ssize(kTwoOverPi); ++piece) {
    for (const Value& part : parts) {
      const Value product = part * std::ldexp(kTwoOverPi[piece], kScale - 12 * (piece + 1));
      Value rest = product - whole(product * 0.25) * 4;
      for (int range = 0; range < 2; ++range) {
        const Value taken = to_multiple(rest, range == 0 ? 0x1p-17 : 0x1p-37);
        sums[range] = sums[range] + taken;
        rest = rest - taken;
      }
      sums[2] = sums[2] + rest;
    }
  }
  const Value quarters = whole(sums[0]);
  return {quarters, (sums[0] - quarters + sums[1] + sums[2]) * (pi / 2)};
}

/// asin(|x|) where that is at most 1/2, and acos(|x|) / 2 elsewhere.
Value reduced_asin(const Value& magnitude, const Condition& small) {
  const Value z = select(small, magnitude, sqrt(0.5 - magnitude * 0.5));
  return series(z * z, 10, [](double n) { return (2 * n - 1) * (2 * n - 1) / (2 * n * (2 * n + 1)); }) * z;
}

/// erfc(a) for a >= 0.
Value upper_tail(const Value& magnitude) {
  // A least-squares fit of (a + 2) e^(a^2) erfc(a) on [0, 10.2] in (a - 2) / (a + 2), good to 2.4e-8.
  constexpr double kFit[] = {1.02158271,    -0.687160946,  0.279471667,     -0.0364355414,   -0.0215042108,
                             0.00643326581, 0.00304700205, -0.000721898466, -0.000532836037, -5.05138608e-05};
  const Value a = min(magnitude, 10.2);
  const Value divisor = a + 2;
  const Value fit = polynomial((a - 2) / divisor, kFit) / divisor;
  const Value high = head(a);
  const Value corrected = exp((high - a) * (a + high)) * fit;
  return exp(-high * high) * corrected;
}

/// How far Stirling's series needs its argument raised.
constexpr int kRaise = 4;

/// ln(x) as the sum of 12 bits and the rest, for a finite x > 0.
std::pair<Value, Value> long_ln(const Value& x, const Value& rough) {
  const Value exponent = whole(rough * std::numbers::log2e);
  const auto two_to_minus = [](const Value& n) {
    return (cast(127 - n, DType::i32) * (1 << 23)).as(DType::f32);
  };
  const Value half = whole(exponent * 0.5);
  const Value mantissa = x * two_to_minus(half) * two_to_minus(exponent - half);
  // ln(m) = 2 atanh(s) with s = (m - 1) / (m + 1).
  const Value below = mantissa - 1;
  const Value above = mantissa + 1;
  const Value s = below / above;
  const Value s_high = head(s);
  const Value above_high = head(above);
  const Value above_low = mantissa - (above_high - 1);
  const Value s_low = (below - s_high * above_high - s_high * above_low) / above;
  const Value square = s * s;
  const Value tail =
      series(square, 5, [](double n) { return (2 * n + 1) / (2 * n + 3); }) * square * s * (2.0 / 3);
  const double ln2_high = leading_bits(ln2, 12);
  const Value small = s_low * 2 + tail + exponent * (ln2 - ln2_high);
  const Value high = head(rough);
  return {high, exponent * ln2_high - high + s_high * 2 + small};
}

}  // namespace

Value trigonometric(Trigonometric function, const Value& x, bool any_range) {
  if (!any_range && function != Trigonometric::tan) return sine_or_cosine(x, function == Trigonometric::cos);
  Angle angle;
  if (any_range) {
    const Angle large = reduce_large(x);
    const Angle small = reduce_small(x);
    const Condition is_small = abs(x) < 65504;
    angle = {select(is_small, small.quarters, large.quarters), select(is_small, small.rest, large.rest)};
  } else {
    angle = reduce_small(x);
  }
  const Value sine = sine_series(angle.rest, 5);
  const Value cosine =
      series(angle.rest * angle.rest, 6, [](double n) { return -1 / (2 * n * (2 * n - 1)); });
  const Value halves = (function == Trigonometric::cos ? angle.quarters + 1 : angle.quarters) * 0.5;
  const Value whole_halves = whole(halves, Round::floor);
  const Condition even = halves == whole_halves;
  const Value unsigned_sine = select(even, sine, cosine);
  if (function == Trigonometric::tan) return unsigned_sine / select(even, cosine, -sine);
  return alternating(whole_halves) * unsigned_sine;
}

Value asin(const Value& x) {
  const Value a = abs(x);
  const Condition small = a < 0.5;
  const Value angle = reduced_asin(a, small);
  return with_sign_of(select(small, angle, angle * -2 + pi / 2), x);
}

Value acos(const Value& x) {
  const Value a = abs(x);
  const Condition small = a < 0.5;
  const Value angle = with_sign_of(reduced_asin(a, small), x);
  const Value twice = angle * 2;
  return select(small, pi / 2 - angle, select(x > 0, twice, twice + pi));
}

Value atan(const Value& x) {
  const Value a = abs(x);
  const Condition low = a < std::numbers::sqrt2 - 1;
  const Condition high = a > std::numbers::sqrt2 + 1;
  const Value z = select(low, a, select(high, -1 / a, (a - 1) / (a + 1)));
  const Value angle = series(z * z, 9, [](double n) { return -(2 * n - 1) / (2 * n + 1); }) * z;
  return with_sign_of(select(low, angle, angle + select(high, pi / 2, pi / 4)), x);
}

Value sinh(const Value& x) {
  const Value a = abs(x);
  const Value near_zero = series(a * a, 5, [](double n) { return 1 / (2 * n * (2 * n + 1)); }) * a;
  // e^a overflows a little before half of it does.
  const Value root = exp(a * 0.5);
  const Value half = root * 0.5 * root;
  return with_sign_of(select(a < 1, near_zero, half - 0.25 / half), x);
}

Value cosh(const Value& x) {
  const Value root = exp(abs(x) * 0.5);
  const Value half = root * 0.5 * root;
  return 0.25 / half + half;
}

Value tanh(const Value& x, bool precise) {
  const Value grown = exp(min(x, 20) * 2);
  const Value ratio = (grown - 1) / (grown + 1);
  if (!precise) return ratio;
  // Lambert's continued fraction, cut after five terms.
  constexpr double kAbove[] = {945, 105, 1};
  constexpr double kBelow[] = {945, 420, 15};
  const Value square = x * x;
  const Value above = polynomial(square, kAbove);
  return select(square < 0.5, above / polynomial(square, kBelow) * x, ratio);
}

/// The documented formula. Below the bound it loses more digits than x itself is off by.
Value asinh(const Value& x) {
  const Value square = x * x;
  return select(square < 8e-5, x, with_sign_of(ln(sqrt(square + 1) + abs(x)), x));
}

Value acosh(const Value& x) {
  const Value excess = x - 1;
  const Value moderate = ln_of_one_plus(sqrt(excess) * sqrt(x + 1) + excess);
  return select(x < kLarge, moderate, ln(x) + ln2);
}

Value atanh(const Value& x) {
  const Value a = abs(x);
  return with_sign_of(ln_of_one_plus(a * 2 / (1 - a)) * 0.5, x);
}

Value erf(const Value& x, bool precise) {
  if (precise) {
    const Value a = abs(x);
    const Value far = 1 - upper_tail(a);
    const Value sum = series(a * a, 9, [](double n) { return -(2 * n - 1) / (n * (2 * n + 1)); });
    return with_sign_of(select(a < 0.7, sum * a * (2 * std::numbers::inv_sqrtpi), far), x);
  }
  // A least-squares fit of erf(x) / x in x^2, good to 2.2e-8 up to 3.92, where erf rounds to 1.
  constexpr double kAbove[] = {1.12837916,    0.188708779,    0.0525301227,
                               0.00369500685, 0.000283679527, 2.06780133e-06};
  constexpr double kBelow[] = {1, 0.500571806, 0.113412894, 0.0148267741, 0.00114617649, 3.82131728e-05};
  const Value bounded = max(min(x, 3.92), -3.92);
  const Value square = bounded * bounded;
  const Value above = polynomial(square, kAbove) * bounded;
  return max(min(above / polynomial(square, kBelow), 1), -1);
}

Value erfc(const Value& x) {
  const Value tail = upper_tail(abs(x));
  return select(x > 0, tail, 2 - tail);
}

Value lgamma(const Value& x) {
  constexpr double kStirling[] = {1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680};
  const Value a = abs(x);
  const Condition low = a < kRaise;
  Value rising = a;
  for (int step = 1; step < kRaise; ++step) rising = rising * (a + step);
  const Value excess = ln(select(low, rising, 1));
  const Value z = select(low, a + kRaise, a);
  const Value inverse = 1 / z;
  const Value correction = polynomial(inverse * inverse, kStirling) * inverse + (std::log(2 * pi) - 1) / 2;
  const Value estimate = (z - 0.5) * (ln(z) - 1) - excess + correction;
  // The zeros, at 1 and 2, are made exact.
  const Value of_magnitude = select(abs(a - 1.5) == 0.5, 0, estimate);
  const Value sine = sine_series(abs(x - whole(x)) * pi, 7);
  const Value reflected = std::log(pi) - ln(sine) - ln(a) - of_magnitude;
  return select(of_magnitude == kInfinity, of_magnitude, select(x < 0, reflected, of_magnitude));
}

Value digamma(const Value& x) {
  constexpr double kStirling[] = {-1.0 / 12, 1.0 / 120, -1.0 / 252, 1.0 / 240, -1.0 / 132};
  const Condition negative = x < 0;
  const Value a = select(negative, 1 - x, x);
  const Value z = a + kRaise;
  const Value inverse = 1 / z;
  Value sum = (polynomial(inverse * inverse, kStirling) * inverse - 0.5) * inverse;
  for (int step = kRaise - 1; step > 0; --step) sum = sum - 1 / (a + step);
  sum = sum + ln(z) - 1 / a;
  const Value fraction = x - whole(x);
  const Value cosine = sine_series((0.5 - abs(fraction)) * pi, 7);
  const Value cotangent = cosine / sine_series(fraction * pi, 7);
  return select(negative, select(abs(fraction) > 0, sum - cotangent * pi, kNan), sum);
}

Value exp_by_series(const Value& x, std::uint32_t terms) {
  const Value bounded = max(min(x, 200), -200);
  const Value integer = whole(bounded, Round::floor);
  return series(bounded - integer, static_cast<int>(terms) + 1, [](double n) { return 1 / n; }) *
         exp(integer);
}

Value power(Value x, Value y, bool precise) {
  Formula& formula = *(x.is_constant() ? y : x).formula;
  x = formula.lanes(x, DType::f32);
  y = formula.lanes(y, DType::f32);
  const Value a = abs(x);
  const Value logarithm = ln(a);
  // 1 to any power, and anything to the power 0, is 1.
  const Value product = select(y == 0, y, select(logarithm == 0, logarithm, y * logarithm));
  Value magnitude = exp(product);
  if (precise) {
    const auto [high, low] = long_ln(a, logarithm);
    const Value y_high = head(y);
    const Value refined = exp((y - y_high) * high + y * low) * exp(y_high * high);
    // Beyond the range of a float, the two factors could be infinity and 0.
    const Value size = abs(product);
    magnitude = select(size > 0, select(size < 120, refined, magnitude), magnitude);
  }
  const Value half = y * 0.5;
  const Value result = select(abs(half - whole(half)) == 0.5, with_sign_of(magnitude, x), magnitude);
  const Value of_fraction = select(x < 0, select(a == kInfinity, result, kNan), result);
  return select(whole(y) == y, result, of_fraction);
}

Value integer_power(Value x, Value y, DType type) {
  Formula& formula = *(x.is_constant() ? y : x).formula;
  const bool is_signed = TypeSet{DType::i8, DType::i16, DType::i32}.contains(type);
  const DType wide = is_signed ? DType::i32 : DType::u32;
  const auto widened = [&](const Value& value) {
    return cast(formula.lanes(value, type), wide).as(DType::i32);
  };
  const Value base = widened(x);
  Value square = base;
  Value result = 1;
  if (y.is_constant() && (!is_signed || y.constant.raw >> (bits_of(type) - 1) == 0)) {
    for (std::uint64_t bits = y.constant.raw; bits != 0; bits >>= 1, square = square * square) {
      if ((bits & 1) != 0) result = result.is_constant() ? square : result * square;
    }
  } else {
    Value bits = widened(y);
    // A negative power leaves only 1 and -1 standing.
    const Value bounded = max(min(base, 2), -2);
    if (is_signed) result = (bits >> 31) * (bounded * bounded >> 2) + 1;
    for (std::uint32_t bit = 0; bit < bits_of(type); ++bit, square = square * square) {
      const Value higher = bits >> 1;
      result = result * ((bits - higher - higher) * (square - 1) + 1);
      bits = higher;
    }
  }
  result = formula.lanes(result, DType::i32).as(DType::u32);
  if (bits_of(type) == 32) return result.as(type);
  return cast(result & ((1 << bits_of(type)) - 1), bits_of(type) == 8 ? DType::u8 : DType::u16).as(type);
}

Value fmod(const Value& x, const Value& y, std::uint32_t rounds) {
  const Value modulus = abs(y);
  Value rest = abs(x);
  const Condition untouched = rest < modulus;
  for (std::uint32_t round = 0; round < rounds; ++round) {
    // A multiple of the modulus serves as well, and keeps the quotient finite.
    Value divisor = modulus;
    for (int step = 0; step < 2 && round + 4 < rounds; ++step) {
      const Value larger = divisor * 0x1p100;
      divisor = select(abs(rest) > larger, larger, divisor);
    }
    const Value quotient = whole(rest / divisor, Round::trunc);
    // Dekker's product: what rounding took from it is found exactly.
    const Value product = quotient * divisor;
    const Value q_high = head(quotient);
    const Value d_high = head(divisor);
    const Value d_low = divisor - d_high;
    const Value partial = q_high * d_high - product + q_high * d_low;
    const Value q_low = quotient - q_high;
    rest = rest - product - (partial + q_low * d_high + q_low * d_low);
  }
  return select(untouched, x, with_sign_of(abs(select(rest < 0, rest + modulus, rest)), x));
}

Value hypot(const Value& x, const Value& y) {
  const Value a = abs(x);
  const Value b = abs(y);
  const Value larger = max(a, b);
  const Value ratio = min(a, b) / larger;
  const Value length = select(larger == 0, larger, sqrt(ratio * ratio + 1) * larger);
  return select(a == kInfinity, a, select(b == kInfinity, b, length));
}

}  // namespace ascsim::formula
