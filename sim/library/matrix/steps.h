// Steps that the high-level calls on matrices need beyond those of compose.h.
#pragma once

#include <algorithm>
#include <cstdint>

#include "ascsim/api/typed.h"
#include "sim/library/compose/compose.h"

namespace ascsim::matrix {

using namespace compose;
using api::Typed;
using Count = std::uint64_t;
using enum DType;

inline constexpr Count kMaxRepeats = 255;
// Patterns of GatherMask.
inline constexpr std::uint8_t kEvenLanes = 1, kOddLanes = 2, kFirstOfFour = 3;
inline constexpr TypeSet kNumbers = kWideFloats | TypeSet{i8, u8, i16, u16, i32, u32, i64, u64};

constexpr Count padded(DType type, Count elements) { return round_up(elements, per_block(type)); }
inline bool present(const Tile& tile) { return tile.type != none; }
/// The bytes of `room`, in the shape of `like`.
inline Tile shaped_like(const Tile& room, const Tile& like) { return room.shaped(like.rows, like.columns); }
inline Tile vector_of(DType type, const Tile& room, Count count) { return {type, room.place, count}; }
double value_of(Typed scalar);

/// Calls `visit(first, count)` for consecutive parts of `total`.
template <class Visit>
void in_parts(Count total, Count part, Visit visit) {
  for (Count first = 0; first < total; first += part) visit(first, std::min(part, total - first));
}

/// Converts between types that no one Cast joins, by way of `spare`, which has 16 bits for each element.
void convert(const Tile& dst, Tile src, const Tile& spare, Round mode = Round::none);
/// `src` if it has the type of `room`; otherwise its conversion, in `room`.
Tile converted(const Tile& room, const Tile& src);
/// Exclusive or, which no instruction on memory has. `dst` may be a source.
void exclusive_or(const Tile& dst, const Tile& a, const Tile& b, const Tile& spare);

/// 0, step, 2 step, ...
void count_up(const Tile& dst, std::int64_t step = 1);
/// `offsets` counts bytes from the indexed tile, which need not start on a block.
void gather(const Tile& dst, const Tile& src, const Tile& offsets);
void scatter(const Tile& dst, const Tile& src, const Tile& offsets);
/// Packs the elements of each row that a built-in pattern of GatherMask keeps.
void pack(const Tile& dst, const Tile& src, std::uint8_t pattern);

/// The columns that are left by one fold towards `limit`; 0 if there is nothing to fold.
constexpr Count folded_columns(Count columns, Count limit) {
  return columns <= limit ? 0 : round_up(ceil_div(columns, 2), limit);
}
/// Combines the halves of each row until at most `limit` columns are left. `work` may be `src`.
Tile fold_columns(Arithmetic instruction, Tile src, const Tile& work, Count limit);
/// Combines all rows into `dst`, in pairs. `work` has half as many rows, or is `src`.
void fold_rows(Arithmetic instruction, const Tile& dst, Tile src, const Tile& work);

/// The bytes that `spread_unaligned` needs in `room`.
constexpr Count spread_bytes(DType type, Count count) {
  return round_up(count + per_block(type) - 1, kBlocksPerVector) * kBlockBytes;
}
/// Makes a block of each of `values`, which may start anywhere, and returns the blocks as rows.
Tile spread_unaligned(const Tile& room, const Tile& values);

}  // namespace ascsim::matrix
