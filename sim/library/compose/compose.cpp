#include "sim/library/compose/compose.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "ascsim/api/pipe.h"
#include "models/isa/bounds.h"
#include "models/isa/fault.h"
#include "models/isa/hardware.h"
#include "models/isa/issuer.h"
#include "models/isa/rearrange/copy.h"

namespace ascsim::compose {
namespace {

using isa::Argument;
using isa::Extent;

constexpr std::uint64_t kMaxRepeats = 255;
constexpr std::uint64_t kMaxRepeatStride = 255;

const Constraint& kScratchTail = constrain(
    {.calls = "Element-wise functions, activations, the SoftMax family, reductions along an axis, "
              "WelfordUpdate, WelfordFinalize, Sort, TransData",
     .rule = "No operand lies anywhere in sharedTmpBuffer, even behind the bytes that the call needs",
     .kind = Kind::non_portable,
     .breach = Breach::warning});
const Constraint& kWholeScratch =
    constrain({.calls = "High-level calls",
               .rule = "SetSize does not leave sharedTmpBuffer shorter than the call needs",
               .kind = Kind::non_portable,
               .breach = Breach::warning});

std::uint32_t pitch_in_blocks(const Tile& tile) {
  return static_cast<std::uint32_t>(bytes_of(tile.type, tile.pitch) / kBlockBytes);
}

Range range_of(const Tile& tile) { return {tile.place.offset, tile.place.offset + tile.bytes()}; }

void reset_mask() {
  isa::set_counter_mode(false);
  isa::set_mask_bits(~0ULL, ~0ULL);
}

/// A program cannot see that two calls share the UB that is not allocated, so the second waits for the first.
void order_after_last_borrower() {
  struct Borrowed {
    bool before = false;
  };
  if (std::exchange(isa::block_local<Borrowed>().before, true)) isa::issue(isa::Sync::barrier(Pipe::v));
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

const Constraint& kNotShifted =
    constrain({.calls = "High-level calls",
               .rule = "A result that may take the place of a source starts where that source starts",
               .kind = Kind::overlap,
               .breach = Breach::stop});
const Constraint& kScratchApart = constrain({.calls = "High-level calls",
                                             .rule = "The scratch space overlaps no operand",
                                             .kind = Kind::overlap,
                                             .breach = Breach::stop});
const Constraint& kEnoughScratch = constrain(
    {.calls = "High-level calls",
     .rule = "The scratch space has at least the bytes that the call's host function gives as its minimum",
     .kind = Kind::out_of_bounds,
     .breach = Breach::stop});

void forbid_overlap(const Rules& call, const Constraint& rule, const char* name, Range bytes,
                    const char* other_name, Range other, bool may_coincide) {
  if (bytes.size() == 0 || other.size() == 0 || !bytes.overlaps(other) ||
      (may_coincide && bytes.begin == other.begin))
    return;
  call.broken(rule,
              fmt::format("{} at UB [{:#x}, {:#x}) overlaps {} at [{:#x}, {:#x})", name, bytes.begin,
                          bytes.end, other_name, other.begin, other.end),
              fmt::format("give {} a buffer of its own", name));
}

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

Call::Call(const char* api, const api::LocalView* scratch)
    : Rules(api),
      scope_(api),
      room_(scratch != nullptr ? *scratch : api::stack_buffer()),
      given_(scratch != nullptr) {
  reset_mask();
}

Call::~Call() { reset_mask(); }

Tile Call::checked(const char* name, Mode mode, Tile tile) {
  if (tile.count() != 0) isa::check_ub({api(), name, mode}, tile.place, range_of(tile), kBlockBytes);
  // The steps need not report the same fault again.
  tile.place = isa::UbRef::at(tile.place.offset / kBlockBytes * kBlockBytes);
  if (tensor_count_ < std::size(tensors_)) tensors_[tensor_count_++] = {name, tile};
  return tile;
}

void Call::forbid_overlap(const Constraint& rule, const char* name, const Tile& tile, const char* other_name,
                          const Tile& other, bool may_coincide) const {
  compose::forbid_overlap(*this, rule, name, range_of(tile), other_name, range_of(other), may_coincide);
}

void Call::keep_scratch_apart() const {
  if (!given_) return;
  const Range all{room_.place.offset, std::uint64_t{room_.place.offset} + room_.bytes};
  for (const Named& tensor : std::span(tensors_, tensor_count_)) {
    const Range bytes = range_of(tensor.tile);
    compose::forbid_overlap(*this, bytes.begin <= all.begin ? kScratchApart : kScratchTail, "sharedTmpBuffer",
                            all, tensor.name, bytes);
  }
}

std::uint64_t Call::reserve(std::uint64_t least) {
  const isa::CoreState& core = isa::core();
  const std::uint32_t reserved = core.ub_physical_bytes - core.ub_bytes;
  room_.bytes = room_.bytes / kBlockBytes * kBlockBytes;
  if (isa::hardware().vector_registers && room_.bytes < reserved) {
    room_ = {isa::UbRef::at(core.ub_bytes), reserved};
  }
  // SetSize may have made the tensor shorter than the buffer that was set aside for it.
  const isa::UbRef place = room_.place;
  if (given_ && room_.bytes < least && room_.buffer != nullptr && place.offset + least <= place.buffer_end) {
    breach(kWholeScratch,
           fmt::format(
               "{} needs {} bytes of scratch space; sharedTmpBuffer has {}, though its buffer has enough",
               api(), least, room_.bytes),
           "pass the whole buffer");
    room_.bytes = (place.buffer_end - place.offset) / kBlockBytes * kBlockBytes;
  }
  if (room_.bytes >= least) return room_.bytes;
  breach(kEnoughScratch,
         fmt::format("{} needs at least {} bytes of scratch space, but {} has {}", api(), least,
                     given_ ? "sharedTmpBuffer" : "the UB that is not allocated", room_.bytes),
         "provide at least the minimum that the call's host function returns");
  return 0;
}

std::uint64_t Call::fit(std::uint64_t total, std::uint64_t each, std::uint64_t granule, std::uint64_t fixed) {
  const std::uint64_t room = reserve(fixed + each * granule) - fixed;
  return each == 0 ? total : std::min(total, room / each / granule * granule);
}

Tile Call::take(DType type, std::uint64_t columns, std::uint64_t rows) {
  const std::uint64_t pitch = round_up(columns, per_block(type));
  const std::uint64_t bytes = bytes_of(type, pitch * rows);
  if (taken_ == 0 || taken_ + bytes > room_.bytes) reserve(taken_ + bytes);
  const std::uint32_t begin = room_.place.offset + taken_;
  const Tile tile{type, isa::UbRef::at(begin), columns, rows, rows == 1 ? 0 : pitch};
  taken_ += bytes;
  if (bytes == 0) return tile;
  if (!given_ && !std::exchange(has_taken_, true)) order_after_last_borrower();
  isa::check_ub({api(), "sharedTmpBuffer", Mode::write}, room_.place, {begin, begin + bytes}, kBlockBytes);
  for (const Named& tensor : std::span(tensors_, tensor_count_))
    forbid_overlap(kScratchApart, "sharedTmpBuffer", tile, tensor.name, tensor.tile);
  return tile;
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
  const bool from_float = TypeSet{DType::f16, DType::bf16, DType::f32}.contains(src.type);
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
