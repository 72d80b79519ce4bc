// Arithmetic on contiguous lanes, shared by the memory-based and the register instructions. Every kernel
// gives the same bits on every host CPU.
#pragma once

#include <cstddef>
#include <cstdint>

#include "models/isa/core_state.h"
#include "models/isa/dtype.h"
#include "models/isa/lanes/call.h"
#include "models/isa/numbers/formats.h"

namespace ascsim::lanes {

using numbers::Round;

constexpr Flags rounding(Round mode) { return static_cast<Flags>(mode); }
constexpr Round round_of(Flags flags) { return static_cast<Round>(flags & 7); }
/// Overflow and infinity give the largest number, and NaN gives 0. Float results never saturate.
inline constexpr Flags kSaturate = 8;
/// Subnormal operands and results count as zero. Heeded by div, rdiv and the functions exp to reciprocal.
inline constexpr Flags kFlush = 16;
/// With `kSaturate`, a NaN that is converted to an 8-bit float stays one.
inline constexpr Flags kKeepNan = 32;
/// `b` points to one value, which stands for every lane.
inline constexpr Flags kScalar = 64;

enum class Op : std::uint8_t {
  // Of a.
  copy,
  abs,  // of a complex number: its modulus, in the type of its parts
  neg,
  relu,
  bit_not,
  integral,  // rounds to a whole number of the same type, in the mode of the flags
  exp,
  ln,
  log2,
  log10,
  sqrt,
  rsqrt,
  reciprocal,
  // Of b, which is one value whatever the flags say.
  fill,
  ramp,  // b + the lane's index
  // Of a and b.
  add,
  sub,
  rsub,  // b - a
  mul,
  div,   // integers round toward zero, and give all ones for a divisor of 0
  rdiv,  // b / a
  max,
  min,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,  // b is as wide as a, and is read as unsigned
  shift_right,
  shift_right_rounded,  // adds the last bit that was shifted out
  mul_high,             // the upper half of the product of 32-bit integers
  prelu,                // a, or a * b if its sign is negative
  add_relu,
  sub_relu,
  abs_sub,
  exp_sub,
  // Of a and b, giving a bit a lane from the lowest of dst[0] on. The last byte is filled with zeros.
  less,
  greater,
  equal,
  less_equal,
  greater_equal,
  not_equal,
  less_or_greater,  // as not_equal, but false for NaN
  // Of a, b and c.
  mul_add,       // a * b + c, rounded once
  mul_add_relu,  // the same, then relu
  select,        // a where the lane's bit of c is 1, else b; c is laid out as a comparison's result
};

/// The last of `a`, `b` and `c` that the operation reads, counted from 1.
constexpr int operands_of(Op op) {
  switch (op) {
    // clang-format off
    case Op::copy: case Op::abs: case Op::neg: case Op::relu: case Op::bit_not: case Op::integral: case Op::exp:
    case Op::ln: case Op::log2: case Op::log10: case Op::sqrt: case Op::rsqrt: case Op::reciprocal: return 1;
    case Op::mul_add: case Op::mul_add_relu: case Op::select: return 3;
    // clang-format on
    default: return 2;
  }
}

/// Null if the operation makes no sense for the type.
Kernel find(Op op, DType type);

/// A kernel that does the same with these flags, on the lanes of exactly one vector. For the cheapest
/// operations it is quicker, since choosing a loop takes them as long as running it.
Kernel for_one_vector(Kernel kernel, Flags flags);

/// Converts `a`. Null for a pair that no instruction converts. 4-bit lanes are packed from the low half of a
/// byte on; an odd count of them ends with a zero half. From a type to itself is a copy: see `Op::integral`.
Kernel find_conversion(DType from, DType to);

/// `kSaturate` if the CTRL register asks for it in arithmetic on `type`.
Flags arithmetic_flags(const isa::CoreState& core, DType type);

/// `kSaturate` and `kKeepNan` as the CTRL register sets them for a conversion to `to`. `own_saturation` is
/// the instruction's choice, which counts only while the register leaves the choice to it.
Flags conversion_flags(const isa::CoreState& core, DType to, bool own_saturation = true);

/// Whether kernels use the host's wider instructions (AVX2 and FMA, or more). It starts true where the CPU
/// has them; tests clear it to compare the two.
extern bool use_wide_instructions;

}  // namespace ascsim::lanes
