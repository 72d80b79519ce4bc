// Arithmetic on float, and through it on half and bfloat16. A float has more than twice their precision, so
// rounding its sum, product, quotient or root again gives the correctly rounded result.
#include "models/isa/lanes/elementary.h"
#include "models/isa/lanes/loops.h"

namespace ascsim::lanes {
namespace {

using numbers::as_float;
using numbers::bits;

constexpr bool heeds_flush(Op op) {
  return op == Op::div || op == Op::rdiv || op == Op::exp || op == Op::ln || op == Op::log2 ||
         op == Op::log10 || op == Op::sqrt || op == Op::rsqrt || op == Op::reciprocal;
}

inline float canonical(float x) { return x != x ? as_float(numbers::kFloatNan) : x; }
inline float relu(float x) { return x <= 0 ? 0.0F : x; }

/// Zero, with its sign, if the magnitude is below `least`.
inline float flushed(float x, float least) {
  return __builtin_fabsf(x) < least ? __builtin_copysignf(0, x) : x;
}

/// Max and min put -0 below +0, and give NaN if either operand is one.
template <bool larger>
inline float extreme(float x, float y) {
  const float one = (larger ? x > y : x < y) ? x : y;
  const float other = (larger ? y > x : y < x) ? y : x;
  const std::uint32_t both = larger ? bits(one) & bits(other) : bits(one) | bits(other);
  return as_float(__builtin_isunordered(x, y) ? numbers::kFloatNan : both);
}

template <Op op>
inline float compute(float x, float y, float z) {
  if constexpr (op == Op::abs) return __builtin_fabsf(x);
  if constexpr (op == Op::neg) return -x;
  if constexpr (op == Op::relu) return relu(x);
  if constexpr (op == Op::exp) return exponential(x);
  if constexpr (op == Op::sqrt) return __builtin_sqrtf(x);
  if constexpr (op == Op::rsqrt) return static_cast<float>(1 / __builtin_sqrt(x));
  if constexpr (op == Op::reciprocal) return 1 / x;
  if constexpr (op == Op::add) return x + y;
  if constexpr (op == Op::sub) return x - y;
  if constexpr (op == Op::rsub) return y - x;
  if constexpr (op == Op::mul) return x * y;
  if constexpr (op == Op::div) return x / y;
  if constexpr (op == Op::rdiv) return y / x;
  if constexpr (op == Op::max || op == Op::min) return extreme<op == Op::max>(x, y);
  if constexpr (op == Op::prelu) return bits(x) >= numbers::kFloatSign ? x * y : x;
  if constexpr (op == Op::mul_add) return __builtin_fmaf(x, y, z);
  return x;
}

template <Op op, bool scalar>
void loop(ASCSIM_LANE_PARAMETERS) {
  const float least = (flags & kFlush) != 0 ? std::numeric_limits<float>::min() : 0;
  const auto tidy = [=](float x) { return heeds_flush(op) ? flushed(x, least) : x; };
  const float one = scalar ? at<float>(b, 0) : 0;
  generate<float>(dst, lanes, [=](std::size_t i) {
    const float y = scalar || operands_of(op) < 2 ? one : at<float>(b, i);
    const float z = operands_of(op) < 3 ? 0 : at<float>(c, i);
    return canonical(tidy(compute<op>(tidy(at<float>(a, i)), tidy(y), z)));
  });
}

void logarithm_loop(ASCSIM_LANE_PARAMETERS) {
  const float least = (flags & kFlush) != 0 ? std::numeric_limits<float>::min() : 0;
  const auto factor = at<double>(b, 0);
  generate<float>(dst, lanes,
                  [=](std::size_t i) { return logarithm(flushed(at<float>(a, i), least), factor); });
}

void integral_loop(ASCSIM_LANE_PARAMETERS) {
  const numbers::Rounding mode(round_of(flags));
  generate<float>(dst, lanes, [=](std::size_t i) { return canonical(whole(at<float>(a, i), mode)); });
}

/// a * b + c, rounded to odd so that it can be rounded again. The product of two 16-bit floats is exact.
void odd_mul_add_loop(ASCSIM_LANE_PARAMETERS) {
  generate<float>(dst, lanes, [=](std::size_t i) {
    const double product = static_cast<double>(at<float>(a, i)) * at<float>(b, i);
    const double addend = at<float>(c, i);
    const double sum = product + addend;
    const double part = sum - product;
    return canonical(numbers::round_to_odd(sum, (product - (sum - part)) + (addend - part)));
  });
}

/// `for_narrow`: the result will be rounded to 16 bits.
template <Op op, bool for_narrow = false>
void on_floats(ASCSIM_LANE_PARAMETERS) {
  const auto chain = [&](Kernel first, Kernel second) {
    first(dst, a, b, c, lanes, flags);
    second(dst, dst, nullptr, nullptr, lanes, flags);
  };
  if constexpr (op == Op::ln || op == Op::log2 || op == Op::log10) {
    const double factor = op == Op::ln ? 1 : op == Op::log2 ? std::numbers::log2e : std::numbers::log10e;
    vectorised<logarithm_loop>(dst, a, &factor, c, lanes, flags);
  } else if constexpr (op == Op::integral) {
    vectorised<integral_loop>(dst, a, b, c, lanes, flags);
  } else if constexpr (op == Op::add_relu || op == Op::sub_relu) {
    chain(on_floats<(op == Op::add_relu ? Op::add : Op::sub)>, on_floats<Op::relu>);
  } else if constexpr (op == Op::abs_sub || op == Op::exp_sub) {
    chain(on_floats<Op::sub>, on_floats<(op == Op::abs_sub ? Op::abs : Op::exp)>);
  } else if constexpr (op == Op::mul_add_relu) {
    chain(on_floats<Op::mul_add, for_narrow>, on_floats<Op::relu>);
  } else if constexpr (op == Op::mul_add && for_narrow) {
    spread_scalar(vectorised<odd_mul_add_loop>, sizeof(float), dst, a, b, c, lanes, flags);
  } else if constexpr (op == Op::add || op == Op::mul || op == Op::max || op == Op::min) {
    ((flags & kScalar) != 0 ? vectorised<loop<op, true>> : vectorised<loop<op, false>>)(dst, a, b, c, lanes,
                                                                                        flags);
  } else if constexpr (operands_of(op) > 1) {
    spread_scalar(vectorised<loop<op, false>>, sizeof(float), dst, a, b, c, lanes, flags);
  } else {
    vectorised<loop<op, false>>(dst, a, b, c, lanes, flags);
  }
}

[[gnu::noinline]] void through_float(Op op, Kernel kernel, bool is_half, ASCSIM_LANE_PARAMETERS) {
  const Kernel widen = is_half ? widen_half : widen_bfloat16;
  const Kernel narrow = is_half ? narrow_to_half : narrow_to_bfloat16;
  const Flags flush = heeds_flush(op) ? flags & kFlush : 0;
  const bool scalar = operands_of(op) > 1 && (flags & kScalar) != 0;
  alignas(64) float x[kChunk];
  alignas(64) float y[kChunk];
  alignas(64) float z[kChunk];
  if (scalar) widen(y, b, nullptr, nullptr, 1, flush);
  in_chunks(lanes, [&](std::size_t first, std::size_t count) {
    widen(x, advance(a, first, 16), nullptr, nullptr, count, flush);
    if (operands_of(op) > 1 && !scalar) widen(y, advance(b, first, 16), nullptr, nullptr, count, flush);
    if (operands_of(op) > 2) widen(z, advance(c, first, 16), nullptr, nullptr, count, flush);
    kernel(x, x, y, z, count, flags);
    narrow(advance(dst, first, 16), x, nullptr, nullptr, count, flush | (flags & kSaturate));
  });
}

template <Op op, bool is_half>
void on_narrow(ASCSIM_LANE_PARAMETERS) {
  through_float(op, on_floats<op, operands_of(op) == 3>, is_half, dst, a, b, c, lanes, flags);
}

template <DType type>
void ramp(ASCSIM_LANE_PARAMETERS) {
  using Format = std::conditional_t<type == DType::f16, numbers::Half, numbers::Bfloat16>;
  const double start = type == DType::f32 ? at<float>(b, 0) : Format::decode(at<std::uint16_t>(b, 0));
  for (std::size_t i = 0; i < lanes; ++i) {
    const double value = start + static_cast<double>(i);
    if constexpr (type == DType::f32) {
      static_cast<float*>(dst)[i] = canonical(static_cast<float>(value));
    } else {
      static_cast<std::uint16_t*>(dst)[i] =
          Format::encode(numbers::round_to_odd(value), Round::even, (flags & kSaturate) != 0);
    }
  }
}

template <Op... ops>
Kernel find_among(Op op, DType type) {
  Kernel found = nullptr;
  ((found = op != ops            ? found
            : type == DType::f32 ? on_floats<ops>
            : type == DType::f16 ? on_narrow<ops, true>
                                 : on_narrow<ops, false>),
   ...);
  return found;
}

/// In pieces as wide as the host's registers, so that no loop is left.
template <Op op, bool scalar, std::size_t piece>
void one_vector(ASCSIM_LANE_PARAMETERS) {
  const float one = scalar ? at<float>(b, 0) : 0;
#pragma GCC unroll 8
  for (std::size_t first = 0; first < kVectorBytes / sizeof(float); first += piece) {
    loop<op, scalar>(advance(dst, first, 32), advance(a, first, 32), scalar ? &one : advance(b, first, 32),
                     operands_of(op) < 3 ? c : advance(c, first, 32), piece, flags);
  }
}

template <Op op, bool scalar>
Kernel one_vector_for_host() {
#if defined(__x86_64__)
  if (use_wide_instructions && __builtin_cpu_supports("avx512f"))
    return widest_version<one_vector<op, scalar, 16>>;
#endif
  return version_for_host<one_vector<op, scalar, 8>>();
}

template <Op... ops>
Kernel one_vector_among(Kernel kernel, bool scalar) {
  Kernel found = kernel;
  ((found = kernel != on_floats<ops> ? found
            : scalar                 ? one_vector_for_host<ops, true>()
                                     : one_vector_for_host<ops, false>()),
   ...);
  return found;
}

}  // namespace

Kernel for_one_vector(Kernel kernel, Flags flags) {
  return one_vector_among<Op::add, Op::sub, Op::mul, Op::max, Op::min, Op::mul_add>(kernel,
                                                                                    (flags & kScalar) != 0);
}

Kernel find_for_floats(Op op, DType type) {
  using enum Op;
  if (op == Op::ramp) {
    return type == DType::f32   ? lanes::ramp<DType::f32>
           : type == DType::f16 ? lanes::ramp<DType::f16>
                                : lanes::ramp<DType::bf16>;
  }
  return find_among<abs, neg, Op::relu, integral, exp, ln, log2, log10, sqrt, rsqrt, reciprocal, add, sub,
                    rsub, mul, div, rdiv, max, min, prelu, add_relu, sub_relu, abs_sub, exp_sub, mul_add,
                    mul_add_relu>(op, type);
}

}  // namespace ascsim::lanes
