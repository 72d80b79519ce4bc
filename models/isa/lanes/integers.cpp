// Integer arithmetic. One exact routine serves every operation and type; the common wrapping ones also have
// vectorised loops.
#include <limits>
#include <type_traits>

#include "models/isa/lanes/loops.h"

namespace ascsim::lanes {
namespace {

__extension__ using Wide = __int128;

Wide product(Wide x, Wide y) {
  Wide result;
  // Only uint64_t gets here. Its low bits are right, and it must still count as too large.
  if (__builtin_mul_overflow(x, y, &result)) return Wide{1} << 100 | static_cast<std::uint64_t>(result);
  return result >> 126 == 1 ? Wide{1} << 100 | static_cast<std::uint64_t>(result) : result;
}

Wide exact(Op op, Wide x, Wide y, Wide z, int bits) {
  const int shift = y < 0 || y > bits ? bits + 1 : static_cast<int>(y);
  switch (op) {
    case Op::abs: return x < 0 ? -x : x;
    case Op::neg: return -x;
    case Op::reciprocal: return x == 0 ? -1 : 1 / x;
    case Op::ramp:
    case Op::add:
    case Op::add_relu: return x + y;
    case Op::sub:
    case Op::sub_relu: return x - y;
    case Op::rsub: return y - x;
    case Op::abs_sub: return x < y ? y - x : x - y;
    case Op::mul: return product(x, y);
    case Op::div: return y == 0 ? -1 : x / y;
    case Op::rdiv: return x == 0 ? -1 : y / x;
    case Op::max: return std::max(x, y);
    case Op::min: return std::min(x, y);
    case Op::shift_left: return shift >= bits ? 0 : x << shift;
    case Op::shift_right: return x >> shift;
    case Op::shift_right_rounded: return (x + (Wide{1} << shift >> 1)) >> shift;
    case Op::mul_high: return product(x, y) >> bits;
    case Op::mul_add:
    case Op::mul_add_relu: return product(x, y) + z;
    default: return x;
  }
}

template <class T>
[[gnu::noinline]] void exactly(Op op, ASCSIM_LANE_PARAMETERS) {
  const bool relu = op == Op::relu || op == Op::add_relu || op == Op::sub_relu || op == Op::mul_add_relu;
  const bool saturate = (flags & kSaturate) != 0 && op != Op::shift_left && op != Op::div && op != Op::rdiv &&
                        op != Op::reciprocal;
  const int operands = operands_of(op);
  const bool scalar = op == Op::ramp || (flags & kScalar) != 0;
  for (std::size_t i = 0; i < lanes; ++i) {
    Wide result =
        exact(op, op == Op::ramp ? Wide{i} : Wide{at<T>(a, i)}, operands > 1 ? at<T>(b, scalar ? 0 : i) : 0,
              operands > 2 ? at<T>(c, i) : 0, 8 * sizeof(T));
    if (saturate)
      result = std::clamp<Wide>(result, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
    const auto lane = static_cast<T>(result);
    static_cast<T*>(dst)[i] = relu ? std::max<T>(lane, 0) : lane;
  }
}

template <Op op, class T>
void wrapping_loop(ASCSIM_LANE_PARAMETERS) {
  constexpr std::uint32_t kBits = 8 * sizeof(T);
  generate<T>(dst, lanes, [=](std::size_t i) -> T {
    const T x = at<T>(a, i);
    constexpr bool kBinary = operands_of(op) > 1;
    const T y = kBinary ? at<T>(b, i) : 0;
    const std::uint32_t shift = static_cast<std::make_unsigned_t<T>>(y);
    if constexpr (op == Op::abs) return x < 0 ? 0U - x : x;
    if constexpr (op == Op::relu) return x < 0 ? 0 : x;
    if constexpr (op == Op::add) return x + y;
    if constexpr (op == Op::sub) return x - y;
    if constexpr (op == Op::mul) return std::uint32_t{x} * y;
    if constexpr (op == Op::max) return x > y ? x : y;
    if constexpr (op == Op::min) return x < y ? x : y;
    if constexpr (op == Op::shift_left) return shift < kBits ? std::uint32_t{x} << (shift & 31) : 0;
    if constexpr (op == Op::shift_right) {
      const T shifted = x >> (shift < kBits ? shift : kBits - 1);
      return std::is_signed_v<T> || shift < kBits ? shifted : 0;
    }
  });
}

template <Op op, class T>
void kernel(ASCSIM_LANE_PARAMETERS) {
  constexpr bool kAnySign = op == Op::add || op == Op::sub || op == Op::mul || op == Op::shift_left;
  constexpr bool kBySign = op == Op::max || op == Op::min || op == Op::shift_right;
  if constexpr ((op == Op::abs || op == Op::relu) && std::is_same_v<T, std::int32_t>) {
    if ((flags & kSaturate) == 0) return vectorised<wrapping_loop<op, T>>(dst, a, b, c, lanes, flags);
  } else if constexpr (sizeof(T) <= 4 ? kAnySign || kBySign : op == Op::add || op == Op::sub) {
    if (kBySign || (flags & kSaturate) == 0) {
      using Lane = std::conditional_t<kAnySign, std::make_unsigned_t<T>, T>;
      return spread_scalar(vectorised<wrapping_loop<op, Lane>>, sizeof(T), dst, a, b, c, lanes, flags);
    }
  }
  exactly<T>(op, dst, a, b, c, lanes, flags);
}

template <Op... ops>
Kernel find_among(Op op, DType type) {
  using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint16_t, std::uint32_t, std::uint64_t,
      std::uint8_t;
  static constexpr Op kOps[] = {ops...};
  // In the order of DType.
  static constexpr Kernel kKernels[][8] = {
      {kernel<ops, int8_t>, kernel<ops, uint8_t>, kernel<ops, int16_t>, kernel<ops, uint16_t>,
       kernel<ops, int32_t>, kernel<ops, uint32_t>, kernel<ops, int64_t>, kernel<ops, uint64_t>}...};
  const Op* const found = std::find(std::begin(kOps), std::end(kOps), op);
  if (found == std::end(kOps) || type == DType::i4) return nullptr;
  return kKernels[found - kOps][static_cast<int>(type) - static_cast<int>(DType::i8)];
}

}  // namespace

Kernel find_for_integers(Op op, DType type) {
  using enum Op;
  return find_among<add, sub, mul, max, min, shift_left, shift_right, abs, neg, relu, reciprocal, ramp, rsub,
                    div, rdiv, shift_right_rounded, mul_high, add_relu, sub_relu, abs_sub, mul_add,
                    mul_add_relu>(op, type);
}

}  // namespace ascsim::lanes
