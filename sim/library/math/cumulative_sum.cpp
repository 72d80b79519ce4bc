// CumSum. Down the columns it adds row by row. Along a row it doubles the distance of each addition (Hillis
// and Steele), with Gather for the distances that are less than a block.
#include <algorithm>

#include "ascsim/api/math.h"
#include "models/isa/fault.h"
#include "models/isa/instruction.h"
#include "models/isa/rearrange/gather.h"
#include "sim/library/compose/call.h"
#include "tiling/math_tiling.h"

namespace ascsim::api {
namespace {

using namespace compose;
using enum DType;

const isa::Definition& kCumSum = composed("CumSum", "running sums along either axis", {f16, f32}, {f16, f32});

const Constraint& kExtents = constrain({.calls = "CumSum, GetCumSumMaxMinTmpSize",
                                        .rule = "The source has two axes, and neither is empty",
                                        .breach = Breach::stop});
const Constraint& kWholeRows = constrain({.calls = "CumSum",
                                          .rule = "A row is a multiple of 32 bytes",
                                          .kind = Kind::misaligned,
                                          .breach = Breach::stop});
const Constraint& kDefaultAlgorithm = constrain({.calls = "CumSum",
                                                 .rule = "The config names no algorithm but the default",
                                                 .kind = Kind::unsupported,
                                                 .only_on = Arch::dav_2201});

/// The zeros before each row, which the short distances reach into.
constexpr std::uint64_t kMargin = per_block(f32);
constexpr std::uint64_t kColumnBytes = 2 * sizeof(float);

/// The sums, their shifted copy and the offsets for Gather.
std::uint64_t row_bytes(std::uint64_t columns) {
  return 3 * sizeof(float) * round_up(kMargin + columns, kMargin);
}

void sum_along_rows(Call& call, const Tile& dst, const Tile& src) {
  const std::uint64_t pitch = kMargin + src.columns;
  const std::uint64_t at_once = call.fit(src.rows, row_bytes(src.columns));
  const Tile padded = call.take(f32, at_once * pitch);
  const Tile shifted = call.take(f32, at_once * pitch);
  const Tile offsets = call.take(i32, at_once * pitch);
  isa::create_index(isa::Extent::first(offsets.columns), {isa::Argument::Kind::lanes, i32, {offsets.place}},
                    {isa::Argument::Kind::value, i32});
  mul(offsets, offsets, sizeof(float));
  fill(padded.shaped(at_once, kMargin, pitch), 0);
  for (std::uint64_t first = 0; first < src.rows; first += at_once) {
    const std::uint64_t rows = std::min(at_once, src.rows - first);
    const Tile sums = padded.slice(kMargin, 0).shaped(rows, src.columns, pitch);
    const Tile earlier = shifted.shaped(rows, src.columns, pitch);
    cast(sums, src.row_range(first, rows));
    for (std::uint64_t distance = 1; distance < src.columns; distance *= 2) {
      if (distance < kMargin) {
        const auto base = static_cast<std::uint32_t>(compose::bytes_of(f32, kMargin - distance));
        const isa::UbRef buffer{padded.place.offset, padded.place.offset,
                                (padded.place + padded.bytes()).offset};
        isa::gather(f32, {shifted.place}, {buffer, offsets.place, base},
                    isa::Extent::first(rows * pitch - kMargin));
        add(sums, sums, earlier);
      } else {
        const Tile later = sums.slice(distance, src.columns - distance);
        copy(earlier.slice(0, later.columns), sums);
        add(later, later, earlier);
      }
    }
    cast(dst.row_range(first, rows), sums);
  }
}

void sum_down_columns(Call& call, const Tile& dst, const Tile& src) {
  if (src.type == f32) {
    copy(dst.row(0), src.row(0));
    for (std::uint64_t row = 1; row < src.rows; ++row) add(dst.row(row), dst.row(row - 1), src.row(row));
    return;
  }
  const std::uint64_t at_once = call.fit(src.columns, kColumnBytes, per_block(f16));
  const Tile all_sums = call.take(f32, at_once);
  const Tile wide = call.take(f32, at_once);
  for (std::uint64_t first = 0; first < src.columns; first += at_once) {
    const std::uint64_t columns = std::min(at_once, src.columns - first);
    const Tile sums = all_sums.slice(0, columns);
    for (std::uint64_t row = 0; row < src.rows; ++row) {
      cast(row == 0 ? sums : wide.slice(0, columns), src.row(row).slice(first, columns));
      if (row != 0) add(sums, sums, wide);
      cast(dst.row(row).slice(first, columns), sums);
    }
  }
}

}  // namespace

void cumulative_sum(const CumSumArgs& args) {
  Call call(kCumSum, args.type, args.scratch);
  call.require(kExtents, "outter", args.rows, 1, isa::core().ub_bytes);
  call.require(kExtents, "inner", args.columns, 1, isa::core().ub_bytes);
  call.require_multiple(kWholeRows, "inner", args.columns, per_block(args.type));
  call.require(kDefaultAlgorithm, !args.names_algorithm,
               "the algorithm of its config does not exist on dav-2201");
  const Tile src = call.input("src", Tile{args.type, args.src}.shaped(args.rows, args.columns));
  const Tile dst = call.output("dst", Tile{args.type, args.dst}.shaped(args.rows, args.columns));
  const Tile last_row =
      call.output("lastRow", {args.type, args.last_row, args.has_last_row ? args.columns : 0});
  call.forbid_overlap(kNotShifted, "dst", dst, "src", src, true);
  args.along_rows ? sum_along_rows(call, dst, src) : sum_down_columns(call, dst, src);
  copy(last_row, dst.row(dst.rows - 1));
}

}  // namespace ascsim::api

void AscendC::GetCumSumMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t /*typeSize*/, bool isLastAxis,
                                     bool /*isReuseSource*/, std::uint32_t& maxValue,
                                     std::uint32_t& minValue) {
  using namespace ascsim;
  const compose::Rules call("GetCumSumMaxMinTmpSize");
  call.require(api::kExtents, "the rank of srcShape", static_cast<std::int64_t>(srcShape.GetDimNum()), 2, 2);
  for (const std::int64_t extent : srcShape.GetDims())
    call.require(api::kExtents, "an extent", extent, 1, 1 << 24);
  const auto columns = static_cast<std::uint64_t>(srcShape.GetDim(1));
  const std::uint64_t least =
      isLastAxis ? api::row_bytes(columns) : api::kColumnBytes * compose::per_repeat(DType::f32);
  const std::uint64_t most =
      isLastAxis ? least * srcShape.GetDim(0) : std::max(least, api::kColumnBytes * columns);
  minValue = static_cast<std::uint32_t>(least);
  maxValue = static_cast<std::uint32_t>(std::min<std::uint64_t>(most, UINT32_MAX));
}
