// The memory-based instructions that work lane by lane.
#pragma once

#include <cstdint>

#include "models/isa/dtype.h"
#include "models/isa/numbers/formats.h"
#include "models/isa/vector/extent.h"

namespace ascsim::isa {

/// An operand as a call gives it.
struct Argument {
  enum class Kind : std::uint8_t {
    none,
    lanes,    // a tensor
    value,    // a scalar
    element,  // the first element of a tensor, standing for a scalar
  };

  Kind kind = Kind::none;
  DType type = DType::none;
  Strided strided{};
  std::uint64_t value = 0;
};

/// Named as the API's functions are.
// clang-format off
enum class Arithmetic : std::uint8_t {
  abs, neg, relu, bit_not, exp, ln, reciprocal, sqrt, rsqrt,
  add, sub, mul, div, max, min, bit_and, bit_or, prelu,
  adds, subs, muls, divs, maxs, mins, ands, ors, leaky_relu, shift_left, shift_right, shift_right_rounded,
  add_relu, sub_relu, abs_sub, exp_sub, axpy, mul_add_dst, fused_mul_add, mul_add_relu,
  add_relu_cast, sub_relu_cast, mul_cast, muls_cast, add_deq_relu,
  count
};
// clang-format on

/// `keep_subnormals` matters only to the instructions that flush them on dav-3510.
void arithmetic(Arithmetic instruction, Extent extent, Argument dst, Argument src0, Argument src1 = {},
                bool keep_subnormals = false);

/// For an `algo` other than the default. `suits_type` is whether it exists for the call's `type`.
void check_algorithm(const char* api, DType type, bool suits_type);

/// The operator form, on all `count` elements of `dst`.
void arithmetic_on_whole(Arithmetic instruction, std::int64_t count, Argument dst, Argument src0,
                         Argument src1);

/// The low and the high half of each product.
void multiply_wide(std::int64_t count, Argument low, Argument high, Argument src0, Argument src1);

struct Interpolation {
  Strided dst;  // its repeat stride is not used
  UbRef data;
  UbRef offsets;
  UbRef weights;
  DType type;
  std::uint32_t terms;
  bool weight_per_block;
  std::uint32_t row_elements;
  std::uint64_t source_elements;  // of `data` and `weights`
  std::uint64_t scratch_bytes;
};

/// Each repeat of `rows` is the weighted sum of `terms` repeats whose blocks are gathered.
void interpolate(Extent rows, const Interpolation& operands);

void duplicate(Extent extent, Argument dst, Argument value);
void create_index(Extent extent, Argument dst, Argument first);

void cast(Extent extent, Argument dst, Argument src, numbers::Round mode);
void truncate(Extent extent, Argument dst, Argument src, numbers::Round mode);
/// `per_lane` takes the factors from the table in UB; `upper_half` picks the half of each block that 8-bit
/// results go to.
void cast_dequantise(Extent extent, Argument dst, Argument src, bool per_lane, bool upper_half);

/// The three forms of the DEQSCALE register: a half, one factor, and the place of a table of 16 factors.
void set_half_scale(std::uint16_t bits);
void set_dequantisation(float scale, std::int16_t offset, bool is_signed);
void set_dequantisation(UbRef table, DType type, const float* scales, const std::int16_t* offsets,
                        const bool* is_signed);
/// Reports a call from int32_t to half that does not follow `set_half_scale`.
void require_half_scale(const char* api);

/// Cast of a scalar float to half or int32_t; returns the result's bits.
std::uint32_t cast_scalar(float value, DType to, numbers::Round mode);

/// In the order of `AscendC::CMPMODE`.
enum class Relation : std::uint8_t { less, greater, equal, less_equal, greater_equal, not_equal };

/// With no `dst`, the result goes to the compare register.
void compare(Relation relation, Extent extent, Argument dst, Argument src0, Argument src1);
void set_compare_register(UbRef src);
void get_compare_register(UbRef dst, DType type);

/// In the order of `AscendC::SELMODE`.
enum class SelectMode : std::uint8_t { same_bits, scalar, tensor };

/// The compare register stands in for an operand that is not given: it holds `src1` in the scalar mode, the
/// bits in `same_bits`, and their address in the tensor mode.
void select(SelectMode mode, Extent extent, Argument dst, Argument bits, Argument src0, Argument src1);

}  // namespace ascsim::isa
