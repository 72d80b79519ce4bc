#include "sim/library/compose/compose.h"

#include <algorithm>

#include "models/isa/hardware.h"
#include "models/isa/rearrange/copy.h"

namespace ascsim::compose {
namespace {

using isa::Argument;
using isa::Extent;

constexpr std::uint64_t kMaxRepeats = 255;
constexpr std::uint64_t kMaxRepeatStride = 255;

std::uint32_t pitch_in_blocks(const Tile& tile) {
  return static_cast<std::uint32_t>(bytes_of(tile.type, tile.pitch) / kBlockBytes);
}

/// The part of a step that one instruction does.
struct Piece {
  Extent extent;
  std::uint64_t row = 0;
  std::uint64_t column = 0;
  std::uint64_t lanes_per_repeat = 0;  // along a row; 0 if each repeat is another row

  Argument of(const Tile& tile) const {
    const std::uint32_t along = tile.spread ? 0 : bytes_of(tile.type, lanes_per_repeat) / kBlockBytes;
    return {Argument::Kind::lanes,
            tile.type,
            {tile.row(row).slice(column, 0).place, tile.spread ? 0U : 1U,
             lanes_per_repeat != 0 ? along : pitch_in_blocks(tile)}};
  }
  Argument of(const Operand& operand, DType type) const {
    return operand.is_tile() ? of(operand.tile)
                             : Argument{Argument::Kind::value, type, {}, operand.code(type)};
  }
};

/// Covers `dst` with few instructions: one if all is dense, else a strip of columns or a row at a time.
template <class Issue>
void for_each_piece(const Tile& dst, std::initializer_list<const Tile*> sources, Issue issue) {
  if (dst.count() == 0) return;
  bool dense = dst.dense();
  bool spread = false;
  bool has_strides = pitch_in_blocks(dst) <= kMaxRepeatStride;
  std::uint64_t lanes = per_repeat(dst.type);
  for (const Tile* source : sources) {
    if (source->type == DType::none) continue;
    spread |= source->spread;
    dense &= !source->spread && (dst.rows == 1 || source->pitch == dst.columns);
    has_strides &= pitch_in_blocks(*source) <= kMaxRepeatStride;
    lanes = std::min(lanes, per_repeat(source->type));
  }
  if (dense) return issue(Piece{Extent::first(dst.count())});
  has_strides &= lanes == per_repeat(DType::f16) || lanes == per_repeat(DType::f32);
  if (has_strides && ceil_div(dst.columns, lanes) <= dst.rows) {
    for (std::uint64_t row = 0; row < dst.rows; row += kMaxRepeats) {
      for (std::uint64_t column = 0; column < dst.columns; column += lanes) {
        issue(Piece{
            Extent::masked(std::min(lanes, dst.columns - column), std::min(kMaxRepeats, dst.rows - row)), row,
            column});
      }
    }
    return;
  }
  for (std::uint64_t row = 0; row < dst.rows; ++row) {
    // Only counter mode has both a count and strides.
    isa::set_counter_mode(spread);
    issue(Piece{spread ? Extent::masked(dst.columns, 1) : Extent::first(dst.columns), row, 0, lanes});
  }
  reset_mask();
}

Arithmetic combining(Reduction reduction) {
  return reduction == Reduction::sum   ? Arithmetic::add
         : reduction == Reduction::max ? Arithmetic::max
                                       : Arithmetic::min;
}

/// The type as which instructions that only move lanes take `type`.
DType moved_as(DType type) {
  constexpr DType kBySize[] = {DType::u8, DType::u16, DType::u32, DType::u32, DType::u64};
  return kBySize[size_of(type) / 2];
}

}  // namespace

Tile Tile::slice(std::uint64_t first_column, std::uint64_t width) const {
  return {type, spread ? place : place + bytes_of(type, first_column), width, rows, pitch, spread};
}

Tile Tile::row_range(std::uint64_t first_row, std::uint64_t height) const {
  return {type, place + bytes_of(type, first_row * pitch), columns, height, pitch, spread};
}

Tile Tile::shaped(std::uint64_t height, std::uint64_t width, std::uint64_t row_pitch) const {
  return {type, place, width, height, row_pitch != 0 ? row_pitch : round_up(width, per_block(type))};
}

Tile Tile::as(DType other) const {
  return {
      other, place, columns * bits_of(type) / bits_of(other), rows, pitch * bits_of(type) / bits_of(other),
      spread};
}

Operand Operand::bits(std::uint64_t code) {
  Operand operand(0.0);
  operand.raw = code;
  operand.is_raw = true;
  return operand;
}

std::uint64_t Operand::code(DType type) const {
  if (is_raw) return raw;
  switch (type) {
    case DType::f32: return numbers::bits(static_cast<float>(value));
    case DType::f16: return numbers::Half::encode(static_cast<float>(value));
    case DType::bf16: return numbers::Bfloat16::encode(static_cast<float>(value));
    default:
      return static_cast<std::uint64_t>(static_cast<std::int64_t>(value)) & ~0ULL >> (64 - bits_of(type));
  }
}

void reset_mask() {
  isa::set_counter_mode(false);
  isa::set_mask_bits(~0ULL, ~0ULL);
}

void step(Arithmetic instruction, const Tile& dst, const Tile& a) {
  for_each_piece(dst, {&a}, [&](const Piece& piece) {
    isa::arithmetic(instruction, piece.extent, piece.of(dst), piece.of(a), {}, true);
  });
}

void step(Arithmetic instruction, const Tile& dst, const Tile& a, const Operand& b) {
  for_each_piece(dst, {&a, &b.tile}, [&](const Piece& piece) {
    isa::arithmetic(instruction, piece.extent, piece.of(dst), piece.of(a), piece.of(b, a.type), true);
  });
}

void add(const Tile& dst, const Tile& a, const Operand& b) {
  step(b.is_tile() ? Arithmetic::add : Arithmetic::adds, dst, a, b);
}

void sub(const Tile& dst, const Tile& a, const Operand& b) {
  b.is_tile() ? step(Arithmetic::sub, dst, a, b) : add(dst, a, -b.value);
}

void mul(const Tile& dst, const Tile& a, const Operand& b) {
  step(b.is_tile() ? Arithmetic::mul : Arithmetic::muls, dst, a, b);
}

void div(const Tile& dst, const Tile& a, const Tile& b) { step(Arithmetic::div, dst, a, b); }

void max(const Tile& dst, const Tile& a, const Operand& b) {
  step(b.is_tile() ? Arithmetic::max : Arithmetic::maxs, dst, a, b);
}

void min(const Tile& dst, const Tile& a, const Operand& b) {
  step(b.is_tile() ? Arithmetic::min : Arithmetic::mins, dst, a, b);
}

void fill(const Tile& dst, const Operand& value) {
  for_each_piece(dst, {}, [&](const Piece& piece) {
    isa::duplicate(piece.extent, piece.of(dst), piece.of(value, dst.type));
  });
}

void copy(const Tile& dst, const Tile& src) {
  const bool same_rows = !src.spread && (dst.rows == 1 || src.pitch == dst.pitch);
  if (dst.count() == 0 || (same_rows && dst.place.offset == src.place.offset)) return;
  const bool as_pairs = size_of(dst.type) != 2 && size_of(dst.type) != 4 && !isa::hardware().moves_any_width;
  const DType type = as_pairs ? DType::u16 : moved_as(dst.type);
  const bool at_once = same_rows && dst.dense();
  const std::uint64_t count =
      ceil_div(bytes_of(dst.type, at_once ? dst.count() : dst.columns), size_of(type));
  const std::uint64_t rows = at_once ? 1 : dst.rows;
  for (std::uint64_t row = 0; row < rows; row += kMaxRepeats) {
    isa::copy_counted(type, {dst.row(row).place, 1, pitch_in_blocks(dst)},
                      {src.row(row).place, src.spread ? 0U : 1U, pitch_in_blocks(src)}, count,
                      std::min(kMaxRepeats, rows - row));
  }
}

void cast(const Tile& dst, const Tile& src, Round mode) {
  if (dst.type == src.type && mode == Round::none) return copy(dst, src);
  const bool from_float = kWideFloats.contains(src.type);
  const bool needs_mode = dst.type == DType::f32 ? src.type == DType::i64 : from_float;
  if (mode == Round::none && needs_mode) mode = Round::even;
  for_each_piece(dst, {&src},
                 [&](const Piece& piece) { isa::cast(piece.extent, piece.of(dst), piece.of(src), mode); });
}

void compare(const Tile& bits, const Tile& a, Relation relation, const Operand& b) {
  if (a.count() == 0) return;
  const Piece all{Extent::first(a.count())};
  isa::compare(relation, all.extent, all.of(bits), all.of(a), all.of(b, a.type));
}

void select(const Tile& dst, const Tile& bits, const Tile& a, const Operand& b) {
  if (dst.count() == 0) return;
  const Piece all{Extent::first(dst.count())};
  Argument operands[] = {all.of(dst), all.of(a), all.of(b, a.type)};
  // Select only moves lanes, and dav-2201 has it for floats alone.
  const std::uint32_t size = size_of(dst.type);
  for (Argument& operand : operands)
    operand.type = size == 2 ? DType::f16 : size == 4 ? DType::f32 : moved_as(dst.type);
  isa::select(b.is_tile() ? isa::SelectMode::tensor : isa::SelectMode::scalar, all.extent, operands[0],
              all.of(bits), operands[1], operands[2]);
}

void reduce_rows(Reduction reduction, const Tile& dst, const Tile& src, const Tile& work) {
  Tile left = src;
  while (left.columns > per_repeat(src.type)) {
    const std::uint64_t kept = round_up(ceil_div(left.columns, 2), per_repeat(src.type));
    const std::uint64_t folded = left.columns - kept;
    // What has no partner is copied, from the start of its block, before the fold overwrites that.
    const std::uint64_t lone = folded / per_block(src.type) * per_block(src.type);
    copy(work.slice(lone, kept - lone), left.slice(lone, kept - lone));
    step(combining(reduction), work.slice(0, folded), left, left.slice(kept, folded));
    left = work.slice(0, kept);
  }
  for (std::uint64_t row = 0; row < src.rows && src.columns != 0; row += kMaxRepeats) {
    isa::reduce_parts({.reduction = reduction,
                       .dst_type = dst.type,
                       .src_type = src.type,
                       .dst = dst.slice(row, 0).place,
                       .src = left.row(row).place,
                       .extent = Extent::masked(left.columns, std::min(kMaxRepeats, src.rows - row)),
                       .src_repeat_stride = static_cast<std::int32_t>(pitch_in_blocks(left)),
                       .order = isa::ResultOrder::value});
  }
}

Tile spread(const Tile& room, const Tile& values) {
  const Tile blocks = Tile{values.type, room.place}.shaped(values.columns, per_block(values.type));
  constexpr std::uint64_t kPerInstruction = 248 * kBlocksPerVector;  // whole blocks of any source
  for (std::uint64_t first = 0; first < values.columns; first += kPerInstruction) {
    isa::brcb(moved_as(values.type), {blocks.row(first).place}, values.slice(first, 0).place,
              ceil_div(std::min(kPerInstruction, values.columns - first), kBlocksPerVector));
  }
  return blocks.spread_out();
}

}  // namespace ascsim::compose
