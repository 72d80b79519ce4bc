// The steps from which high-level calls are composed. Each issues basic instructions that both
// architectures have, and touches exactly the elements of its operands.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "ascsim/api/tensor.h"
#include "models/isa/reduction/reduce.h"
#include "models/isa/scalar.h"
#include "models/isa/vector/arithmetic.h"
#include "models/support/region.h"
#include "sim/library/compose/rules.h"

namespace ascsim::compose {

using isa::Arithmetic;
using isa::Reduction;
using isa::Relation;
using numbers::Round;

constexpr std::uint64_t per_block(DType type) { return kBlockBytes * 8 / bits_of(type); }
constexpr std::uint64_t per_repeat(DType type) { return kVectorBytes * 8 / bits_of(type); }
constexpr std::uint64_t bytes_of(DType type, std::uint64_t count) {
  return ceil_div(count * bits_of(type), 8);
}

/// Rows of elements in UB; a vector is one row. Each row starts on a block.
struct Tile {
  DType type = DType::none;
  isa::UbRef place;
  std::uint64_t columns = 0;
  std::uint64_t rows = 1;
  std::uint64_t pitch = 0;  // in elements; a source of pitch 0, as a vector is, stands for every row
  bool spread = false;      // as a source, the first block of each row stands for all of its blocks

  std::uint64_t count() const { return rows * columns; }
  bool dense() const { return !spread && (rows == 1 || pitch == columns); }
  /// From the first element to the end of the last.
  std::uint64_t bytes() const { return count() == 0 ? 0 : bytes_of(type, (rows - 1) * pitch + columns); }

  Tile slice(std::uint64_t first_column, std::uint64_t width) const;
  Tile row_range(std::uint64_t first_row, std::uint64_t height) const;
  Tile row(std::uint64_t index) const { return row_range(index, 1); }
  /// The same place with another shape. A pitch of 0 means the width, rounded up to whole blocks.
  Tile shaped(std::uint64_t height, std::uint64_t width, std::uint64_t row_pitch = 0) const;
  /// The same bytes as another type.
  Tile as(DType other) const;
  Tile spread_out() const { return {type, place, columns, rows, pitch, true}; }
};

/// A source: a tile, or a number that is converted to the type of the other source.
struct Operand {
  Operand(const Tile& lanes) : tile(lanes) {}
  Operand(double number) : value(number) {}
  /// A scalar given by its bits, for 64-bit integers and bit patterns.
  static Operand bits(std::uint64_t code);

  bool is_tile() const { return tile.type != DType::none; }
  /// The bits of the scalar as a `type`.
  std::uint64_t code(DType type) const;

  Tile tile;
  double value = 0;
  std::uint64_t raw = 0;
  bool is_raw = false;
};

/// Back to normal mode, with every lane active.
void reset_mask();

// Element-wise steps. `dst` gives the shape, and may be one of the sources.

/// Any instruction of one or two sources; a scalar goes second. Subnormals are kept.
void step(Arithmetic instruction, const Tile& dst, const Tile& a);
void step(Arithmetic instruction, const Tile& dst, const Tile& a, const Operand& b);

void add(const Tile& dst, const Tile& a, const Operand& b);
void sub(const Tile& dst, const Tile& a, const Operand& b);
void mul(const Tile& dst, const Tile& a, const Operand& b);
/// dav-2201 has no division by a scalar: `fill` a tile, or multiply.
void div(const Tile& dst, const Tile& a, const Tile& b);
void max(const Tile& dst, const Tile& a, const Operand& b);
void min(const Tile& dst, const Tile& a, const Operand& b);
inline void abs(const Tile& dst, const Tile& a) { step(Arithmetic::abs, dst, a); }
inline void exp(const Tile& dst, const Tile& a) { step(Arithmetic::exp, dst, a); }
inline void ln(const Tile& dst, const Tile& a) { step(Arithmetic::ln, dst, a); }
inline void sqrt(const Tile& dst, const Tile& a) { step(Arithmetic::sqrt, dst, a); }

void fill(const Tile& dst, const Operand& value);
/// Does nothing if the two are the same. `src` may be spread, or one row for all. On dav-2201, rows of 8-bit
/// elements must have an even length.
void copy(const Tile& dst, const Tile& src);
/// One Cast, or a copy if the types are equal and `mode` is `none`. Where Cast needs a mode, `none` rounds to
/// even.
void cast(const Tile& dst, const Tile& src, Round mode = Round::none);

/// These take dense tiles of any count. `a` gives the shape of a comparison.
void compare(const Tile& bits, const Tile& a, Relation relation, const Operand& b);
/// dst = a where the bit is 1, else b.
void select(const Tile& dst, const Tile& bits, const Tile& a, const Operand& b);

/// Element i of the vector `dst`, which need not start on a block, becomes the reduction of row i. Rows
/// longer than a repeat are folded in `work`, which has the shape of `src` and may be `src` itself.
void reduce_rows(Reduction reduction, const Tile& dst, const Tile& src, const Tile& work);

/// Fills one block of `room` with each of `values`, and returns a source in which every element of row i is
/// value i. It reads and writes in eights, so both need room for a multiple of eight.
Tile spread(const Tile& room, const Tile& values);

}  // namespace ascsim::compose
