#include "sim/library/matrix/steps.h"

#include <bit>

#include "models/isa/rearrange/gather.h"
#include "models/isa/rearrange/gather_mask.h"

namespace ascsim::matrix {
namespace {

isa::Indexed indexed(const Tile& data, const Tile& offsets) {
  const std::uint32_t skew = data.place.offset % kBlockBytes;
  const std::uint32_t begin = data.place.offset - skew;
  return {{begin, begin, static_cast<std::uint32_t>(data.place.offset + data.bytes())}, offsets.place, skew};
}

}  // namespace

double value_of(Typed scalar) {
  const auto low = static_cast<std::uint32_t>(scalar.bits);
  const std::uint32_t unused = 64 - bits_of(scalar.type);
  if (TypeSet{i8, i16, i32, i64}.contains(scalar.type))
    return static_cast<double>(static_cast<std::int64_t>(scalar.bits << unused) >> unused);
  switch (scalar.type) {
    case f16: return numbers::Half::decode(low);
    case bf16: return numbers::Bfloat16::decode(low);
    case f32: return std::bit_cast<float>(low);
    case f64: return std::bit_cast<double>(scalar.bits);
    default: return static_cast<double>(scalar.bits);
  }
}

void convert(const Tile& dst, Tile src, const Tile& spare, Round mode) {
  constexpr TypeSet kFourBitFloats{f4_e2m1, f4_e1m2};
  const auto through = [&](DType type, Round rounding) {
    const Tile between = shaped_like(spare.as(type), dst);
    cast(between, src, rounding);
    src = between;
  };
  if (src.type == f8_e8m0) {
    // An exponent alone, which only has to move to its place in a float.
    cast(dst.as(u32), src.as(u8));
    return step(Arithmetic::shift_left, dst.as(u32), dst.as(u32), 23);
  }
  if (src.type == f32 && dst.type == i8) {
    // Rounding to an integer first keeps half from rounding a second time.
    through(i16, mode);
    through(f16, Round::none);
  } else if ((src.type == i8 || src.type == i4) && dst.type == f32) {
    through(f16, Round::none);
  } else if (kFourBitFloats.contains(src.type) || kFourBitFloats.contains(dst.type)) {
    through(bf16, Round::none);
  }
  cast(dst, src, dst.type == src.type ? Round::none : mode);
}

Tile converted(const Tile& room, const Tile& src) {
  if (src.type == room.type) return src;
  Tile result = shaped_like(room, src);
  if (src.pitch == 0) result.pitch = 0;
  cast(result, src);
  return result;
}

void exclusive_or(const Tile& dst, const Tile& a, const Tile& b, const Tile& spare) {
  step(Arithmetic::bit_and, spare, a, b);
  step(Arithmetic::bit_or, dst, a, b);
  step(Arithmetic::bit_not, spare, spare);
  step(Arithmetic::bit_and, dst, dst, spare);
}

void count_up(const Tile& dst, std::int64_t step) {
  using Kind = isa::Argument::Kind;
  isa::create_index(isa::Extent::first(dst.columns), {Kind::lanes, i32, {dst.place}}, {Kind::value, i32});
  if (step != 1) mul(dst.as(i32), dst.as(i32), static_cast<double>(step));
}

void gather(const Tile& dst, const Tile& src, const Tile& offsets) {
  isa::gather(dst.type, {dst.place}, indexed(src, offsets), isa::Extent::first(dst.columns));
}

void scatter(const Tile& dst, const Tile& src, const Tile& offsets) {
  isa::scatter(src.type, indexed(dst, offsets), {src.place}, isa::Extent::first(src.columns));
}

void pack(const Tile& dst, const Tile& src, std::uint8_t pattern) {
  const auto pitch = static_cast<std::uint32_t>(src.pitch / per_block(src.type));
  isa::gather_mask({src.type,
                    dst.place,
                    {src.place, 1, pitch},
                    true,
                    static_cast<std::uint32_t>(src.columns),
                    static_cast<std::uint32_t>(src.rows)},
                   pattern);
}

Tile fold_columns(Arithmetic instruction, Tile src, const Tile& work, Count limit) {
  while (const Count kept = folded_columns(src.columns, limit)) {
    const Count pairs = src.columns - kept;
    const Tile next = work.row_range(0, src.rows).slice(0, kept);
    const Count lone = pairs - pairs % per_block(src.type);
    copy(next.slice(lone, kept - lone), src.slice(lone, kept - lone));
    step(instruction, next.slice(0, pairs), src, src.slice(kept, pairs));
    src = next;
  }
  return src;
}

void fold_rows(Arithmetic instruction, const Tile& dst, Tile src, const Tile& work) {
  while (src.rows > 2) {
    const Tile next = work.row_range(0, ceil_div(src.rows, 2)).slice(0, src.columns);
    const Count pairs = src.rows / 2;
    step(instruction, next.row_range(0, pairs), src, src.row_range(next.rows, pairs));
    if (pairs != next.rows) copy(next.row(pairs), src.row(pairs));
    src = next;
  }
  src.rows == 2 ? step(instruction, dst, src, src.row(1)) : copy(dst, src);
}

Tile spread_unaligned(const Tile& room, const Tile& values) {
  // Brcb starts on a block, so it also spreads the elements between there and the first value.
  const std::uint32_t skew = values.place.offset % kBlockBytes;
  const Count skipped = skew / size_of(values.type);
  Tile blocks =
      spread(room, {values.type, isa::UbRef::at(values.place.offset - skew), skipped + values.columns});
  blocks.spread = false;
  return blocks.row_range(skipped, values.columns);
}

}  // namespace ascsim::matrix
