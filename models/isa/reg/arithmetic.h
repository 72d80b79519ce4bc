// The register instructions that compute each lane from the same lane of their sources.
#pragma once

#include "models/isa/numbers/formats.h"
#include "models/isa/reg/shape.h"

namespace ascsim::isa::reg {

// clang-format off
enum class Operation : std::uint8_t {
  abs, neg, relu, bit_not, exp, ln, log, log2, log10, sqrt, truncate,
  add, sub, mul, div, max, min, prelu, abs_sub, bit_and, bit_or, bit_xor, shift_left, shift_right,
  mul_add_dst, mul_dst_add,
  adds, muls, maxs, mins, leaky_relu, shift_lefts, shift_rights, axpy
};
// clang-format on

/// What the template arguments of a call say.
struct Call {
  Operation operation = Operation::add;
  Shape shape;
  MaskMergeMode mode = MaskMergeMode::ZEROING;
  bool keeps_subnormals = false;
  numbers::Round round = numbers::Round::none;
};

/// Sources that the operation lacks are null. A multiply-add is `a * b + c`.
void compute(const Call& call, Register* dst, const Register* a, const Register* b, const Register* c,
             const Register& mask);
void compute_with_scalar(const Call& call, Register* dst, const Register* a, std::uint64_t b,
                         const Register* c, const Register& mask);

/// `carry_in` may be null. A subtraction carries when it does not borrow.
void add_with_carry(Shape shape, bool subtract, Register& carry, Register& dst, const Register& a,
                    const Register& b, const Register* carry_in, const Register& mask);
void multiply_wide(Shape shape, Register& low, Register& high, const Register& a, const Register& b,
                   const Register& mask);
void modulus(Shape shape, Shape source_shape, Register& dst, const Register* src, const Register& mask);
void arange(Shape shape, bool decreasing, Register* dst, std::uint64_t least);

/// In the order of CMPMODE.
enum class Relation : std::uint8_t { less, greater, equal, less_equal, greater_equal, not_equal };

/// Compares with `scalar` if `b` is null.
Register compare(Shape shape, Relation relation, const Register* a, const Register* b, std::uint64_t scalar,
                 const Register& mask);

}  // namespace ascsim::isa::reg
