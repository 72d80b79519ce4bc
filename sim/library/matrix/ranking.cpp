// Sort and TopK. Sort32 makes runs of records, and MrgSort joins four at a time. Both are stable, so a type
// that they do not take is sorted by one 16-bit digit after another.
#include <fmt/core.h>

#include "ascsim/api/ranking.h"
#include "models/isa/hand_over.h"
#include "models/isa/instruction.h"
#include "sim/library/matrix/shapes.h"
#include "tiling/tensor_tiling.h"

namespace ascsim::api {
namespace {

using namespace matrix;
using isa::kSortGroup;

const isa::Definition& kSort = composed("Sort", "sorts a vector", kHalfAndFloat, kNumbers);
const isa::Definition& kConcat = composed("Concat", "prepares scores for Sort", kHalfAndFloat, kHalfAndFloat);
const isa::Definition& kExtract =
    composed("Extract", "splits records into scores and indices", kHalfAndFloat, kHalfAndFloat);
const isa::Definition& kTopK =
    composed("TopK", "the k largest or smallest of each row", kHalfAndFloat, kNumbers);

const Constraint& kMergedTypes = constrain({.calls = "Sort, TopK",
                                            .rule = "Sorting by merging takes half or float",
                                            .kind = Kind::unsupported,
                                            .breach = Breach::stop});
const Constraint& kRepeats =
    constrain({.calls = "Sort, Extract", .rule = "repeatTime is 0 to 255", .breach = Breach::stop});
// Concat does nothing on these cores, so its count cannot change a result.
const Constraint& kConcatRepeats = constrain({.calls = "Concat",
                                              .rule = "repeatTime is 0 to 255",
                                              .kind = Kind::non_portable,
                                              .breach = Breach::warning});
const Constraint& kMergeRepeats = constrain(
    {.calls = "MrgSort", .rule = "With six arguments, repeatTime is 1 to 255", .breach = Breach::stop});
const Constraint& kNewerForms =
    constrain({.calls = "Sort, TopK",
               .rule = "The call has no SortConfig, and no TopKConfig that chooses an algorithm or an order",
               .kind = Kind::unsupported,
               .breach = Breach::stop,
               .only_on = Arch::dav_2201});
const Constraint& kWholeGroups = constrain(
    {.calls = "Sort", .rule = "With MERGE_SORT, calCount is a multiple of 32", .breach = Breach::stop});
const Constraint& kRecordRoom = constrain({.calls = "Sort",
                                           .rule = "With MERGE_SORT, dst has 8 bytes for each element",
                                           .kind = Kind::out_of_bounds});
const Constraint& kApart =
    constrain({.calls = "Sort, TopK",
               .rule = "No result of TopK, or of Sort with a SortConfig, overlaps a source",
               .kind = Kind::overlap,
               .breach = Breach::stop});
const Constraint& kTopShape = constrain({.calls = "TopK",
                                         .rule = "outter is at least 1, inner is a multiple of 32 up to 4096 "
                                                 "and in the small mode is 32, and 1 <= k <= n <= inner",
                                         .breach = Breach::stop});
const Constraint& kLeastPadding = constrain({.calls = "TopK", .rule = "inner is n rounded up to 32"});
const Constraint& kNoFinish = constrain({.calls = "TopK", .rule = "In the small mode, isHasfinish is false"});
const Constraint& kScratchPosition =
    constrain({.calls = "TopK", .rule = "tmpLocal has the position VECCALC"});
const Constraint& kIndexPairs =
    constrain({.calls = "GetSortMaxMinTmpSize", .rule = "A config with hasSrcIndex has hasDstIndex"});

// A queue of MrgSort holds at most 4095 records, so the longest runs that it can join have 2048.
constexpr Count kMostSorted = 8192;
constexpr Count kMostInRow = 4096;

/// A record is one 64-bit element.
Tile records_at(const Tile& room, Count count) { return vector_of(u64, room, count); }
Count lanes_of_records(DType type, Count count) { return count * isa::kSortRecordBytes / size_of(type); }

void sort_groups(const Tile& records, const Tile& scores, const Tile& indices) {
  in_parts(records.columns, kMaxRepeats * kSortGroup, [&](Count first, Count count) {
    isa::sort32(scores.type, records.slice(first, 0).place, scores.slice(first, 0).place,
                indices.slice(first, 0).place, static_cast<std::int32_t>(count / kSortGroup));
  });
}

/// Returns whichever of the two holds the one run that is left.
Tile merge_runs(DType type, Tile from, Tile to) {
  for (Count run = kSortGroup; run < from.columns; run *= isa::kMergeQueues) {
    const auto merge = [&](Count first, Count count, Count repeats) {
      if (count <= run) return copy(to.slice(first, count), from.slice(first, count));
      isa::MergeArgs args;
      args.type = type;
      args.dst = to.slice(first, 0).place;
      args.repeats = repeats;
      in_parts(count, run, [&](Count start, Count length) {
        args.queues[start / run] = from.slice(first + start, 0).place;
        args.lengths[start / run] = length;
        args.valid_bits |= 1U << (start / run);
      });
      isa::merge_sort(args);
    };
    const Count joined = run * isa::kMergeQueues;
    const Count tail = from.columns % joined;
    if (from.columns >= joined) merge(0, joined, from.columns / joined);
    if (tail != 0) merge(from.columns - tail, tail, 1);
    std::swap(from, to);
  }
  return from;
}

void take_scores(const Tile& dst, const Tile& records) {
  pack(dst, records.as(dst.type), dst.type == f32 ? kEvenLanes : kFirstOfFour);
}
void take_indices(const Tile& dst, const Tile& records) { pack(dst, records.as(u32), kOddLanes); }

/// Finds the order of a vector of any type. Between sorts, the two halves of `b_` hold the order and the
/// keys.
class Ranker {
 public:
  void carve(Arena& arena, Count count) {
    for (Tile* records : {&a_, &b_}) *records = arena.take(u64, round_up(count, kSortGroup));
  }

  void rank(const Tile& src, bool descending) const {
    const Count count = src.columns;
    const Tile keys = half_of(b_, 1).as(f32);
    const Count digits = kWideFloats.contains(src.type) ? 1 : ceil_div(size_of(src.type), 2);
    count_up(order());
    for (Count digit = 0; digit < digits; ++digit) {
      // No key sorts after this one, so the padding stays at the end.
      fill(keys.slice(keys.columns - kSortGroup, kSortGroup), Operand::bits(UINT32_MAX));
      const Tile valid = keys.slice(0, count);
      kWideFloats.contains(src.type) ? cast(valid, src) : load_digit(valid, src, digit, digits);
      if (!descending) mul(valid, valid, -1.0);
      sort_groups(a_, keys, order());
      take_indices(order(), merge_runs(f32, a_, b_));
    }
  }

  /// The first elements of `src` in that order.
  void arrange(const Tile& dst, const Tile& src) const {
    gather(dst, src, offsets(dst.columns, size_of(src.type)));
  }
  Tile order() const { return half_of(b_, 0); }

 private:
  static Tile half_of(const Tile& records, Count which) {
    return records.as(i32).slice(which * records.columns, records.columns);
  }

  Tile offsets(Count count, Count size) const {
    const Tile result = half_of(a_, 0).slice(0, count);
    mul(result, order(), static_cast<double>(size));
    return result;
  }

  void load_digit(const Tile& keys, const Tile& src, Count digit, Count digits) const {
    const bool is_signed = digit + 1 == digits && TypeSet{i8, i16, i32, i64}.contains(src.type);
    const DType type = size_of(src.type) == 1 ? src.type : is_signed ? i16 : u16;
    Tile values = src.as(type);
    if (digits > 1) {
      // As halves of a word, to stay within the reach of a 16-bit Gather.
      const Tile words = half_of(a_, 1).slice(0, keys.columns);
      gather(words, src.as(i32).slice(digit / 2, src.as(i32).columns - digit / 2),
             offsets(keys.columns, size_of(src.type)));
      values = vector_of(type, a_, keys.columns);
      pack(values, words.as(type), digit % 2 == 0 ? kEvenLanes : kOddLanes);
    }
    cast(keys.as(is_signed ? i32 : u32), values);
    cast(keys, keys.as(i32));
  }

  Tile a_, b_;
};

Passes sort_passes(Ranker& ranker, Count count) {
  return {1, 1, [&ranker, count](Arena& arena, Count) { ranker.carve(arena, count); }};
}

/// In the small mode a pass is enough rows for their results to fill whole blocks. Otherwise it is one row.
struct TopRoom {
  DType type;
  Size size;
  bool small, any_type;
  Tile indices{}, records{}, other{}, results{};
  Ranker ranker{};

  Passes passes() {
    const bool packs_rows = small && !any_type;
    return {packs_rows ? size.rows : 1, packs_rows ? per_block(type) : 1, [this](Arena& arena, Count rows) {
              const Count count = rows * size.columns;
              indices = arena.take(i32, count);
              if (any_type) {
                ranker.carve(arena, count);
                if (small) results = arena.take(u64, count);
                return;
              }
              records = arena.take(u64, count);
              other = arena.take(small ? type : u64, count);
            }};
  }
};

struct TopTiles {
  Tile values, indices, src, src_indices;
};

void top_by_merging(const TopTiles& all, const TopRoom& room, Count part, bool largest) {
  const Count inner = all.src.columns;
  if (!present(all.src_indices)) {
    const Tile first_row = vector_of(i32, room.indices, inner);
    count_up(first_row);
    copy(room.indices.shaped(room.indices.columns / inner, inner)
             .row_range(1, room.indices.columns / inner - 1),
         first_row);
  }
  in_parts(all.src.rows, part, [&](Count first, Count rows) {
    Tile scores = vector_of(all.src.type, all.src.row(first), rows * inner);
    if (!largest) {
      const Tile negated = vector_of(scores.type, room.other, scores.columns);
      mul(negated, scores, -1.0);
      scores = negated;
    }
    Tile records = records_at(room.records, scores.columns);
    sort_groups(records, scores, present(all.src_indices) ? all.src_indices.row(first) : room.indices);
    if (!room.small) records = merge_runs(scores.type, records, room.other);
    const Tile best = records.shaped(rows, all.values.columns, inner);
    take_scores(all.values.row(first), best);
    take_indices(all.indices.row(first), best);
  });
  if (!largest) mul(all.values, all.values, -1.0);
}

void top_by_ranking(const TopTiles& all, const TopRoom& room, Count valid, bool largest) {
  const Count k = all.values.columns;
  // The rows of the small mode do not start on blocks.
  const auto deliver = [&](const Tile& dst, const auto& produce) {
    if (!room.small) return produce(dst);
    const Tile staged = vector_of(dst.type, room.results, k);
    produce(staged);
    count_up(room.indices, size_of(dst.type));
    scatter(dst, staged, room.indices);
  };
  for (Count row = 0; row < all.src.rows; ++row) {
    room.ranker.rank(all.src.row(row).slice(0, valid), largest);
    deliver(all.values.row(row), [&](const Tile& to) { room.ranker.arrange(to, all.src.row(row)); });
    deliver(all.indices.row(row), [&](const Tile& to) {
      present(all.src_indices) ? room.ranker.arrange(to, all.src_indices.row(row))
                               : copy(to, room.ranker.order());
    });
  }
}

}  // namespace

void check_concat(DType type, std::int32_t repeats) {
  isa::require_supported(kConcat, isa::core().arch, type);
  Rules("Concat").require(kConcatRepeats, "repeatTime", repeats, 0, kMaxRepeats);
}

void check_merge_repeats(std::int32_t repeats) {
  Rules("MrgSort").require(kMergeRepeats, "repeatTime", repeats, 1, kMaxRepeats);
}

void sort_records(const SortOperands& operands, std::int32_t repeats, bool whole) {
  const DType type = operands.src.type;
  Call call(kSort, type, operands.scratch);
  call.require_type(kMergedTypes, "the scores", type, kHalfAndFloat);
  call.require(kRepeats, "repeatTime", repeats, 0, kMaxRepeats);
  const Count count = Count{kSortGroup} * repeats;
  const Tile records = call.output("dst", operands.dst, lanes_of_records(type, count)).as(u64);
  const Tile scores = call.input("concat", operands.src, count);
  sort_groups(records, scores, call.input("index", operands.src_index, count));
  if (whole && repeats > 1) copy(records, merge_runs(type, records, call.take(u64, count)));
}

void extract_records(const SortOperands& operands, std::int32_t repeats) {
  Call call(kExtract, operands.src.type, nullptr);
  call.require(kRepeats, "repeatTime", repeats, 0, kMaxRepeats);
  const Count count = Count{kSortGroup} * repeats;
  const Tile records = call.input("sorted", operands.src, lanes_of_records(operands.src.type, count));
  take_scores(call.output("dstValue", operands.dst, count), records);
  take_indices(call.output("dstIndex", operands.dst_index, count), records);
}

void sort_values(const SortOperands& operands, std::uint32_t count, AscendC::SortConfig config) {
  Call call(kSort, operands.src.type, operands.scratch);
  call.require_extended(kNewerForms, "a SortConfig");
  isa::require_range(call.api(), "calCount", count, 0, kMostSorted);
  if (config.type == AscendC::SortType::MERGE_SORT) {
    call.require_type(kMergedTypes, "the values of MERGE_SORT", operands.src.type, kHalfAndFloat);
    call.require_multiple(kWholeGroups, "calCount", count, kSortGroup);
    const isa::UbRef dst = operands.dst.place;
    const Count needed = Count{count} * isa::kSortRecordBytes;
    if (dst.buffer_end != 0 && dst.offset + needed > dst.buffer_end)
      call.broken(kRecordRoom,
                  fmt::format("MERGE_SORT needs {} bytes at dst, which pass the end of its buffer", needed));
  }
  if (count == 0) return;
  const Tile values = call.output("dst", operands.dst, count);
  const Tile indices = call.output("dstIndex", operands.dst_index, count);
  const Tile src = call.input("src", operands.src, count);
  const Tile src_indices = call.input("srcIndex", operands.src_index, count);
  call.keep_apart(kApart);
  call.keep_scratch_apart();
  Ranker ranker;
  call.plan(sort_passes(ranker, count));
  ranker.rank(src, config.isDescend);
  ranker.arrange(values, src);
  if (present(indices))
    present(src_indices) ? ranker.arrange(indices, src_indices) : copy(indices, ranker.order());
}

void top_k(const SortOperands& operands, Typed finished, std::int32_t k, AscendC::TopKInfo shape,
           AscendC::TopKMode mode, AscendC::TopKConfig config, bool largest) {
  const DType type = operands.src.type;
  Call call(kTopK, type, operands.scratch);
  const bool small = mode == AscendC::TopKMode::TOPK_NSMALL;
  const bool any_type = config.algo == AscendC::TopKAlgo::RADIX_SELECT;
  any_type ? call.require_extended(kNewerForms, "RADIX_SELECT")
           : call.require_type(kMergedTypes, "the values of MERGE_SORT", type, kHalfAndFloat);
  if (config.order != AscendC::TopKOrder::UNSET) {
    call.require_extended(kNewerForms, "a TopKOrder");
    largest = config.order == AscendC::TopKOrder::LARGEST;
  }
  call.require(kTopShape, "outter", shape.outter, 1, INT32_MAX);
  call.require(kTopShape, "inner", shape.inner, kSortGroup, small ? kSortGroup : kMostInRow);
  call.require_multiple(kTopShape, "inner", shape.inner, kSortGroup);
  call.require(kTopShape, "n", shape.n, 1, shape.inner);
  call.require(kTopShape, "k", k, 1, shape.n);
  const auto least = static_cast<std::int64_t>(round_up(shape.n, kSortGroup));
  call.require(kLeastPadding, "inner", shape.inner, least, least);
  call.require(kNoFinish, !small || !finished.is_tensor, "isHasfinish is true in the small mode");
  call.require(kScratchPosition,
               operands.scratch == nullptr || operands.scratch->position == AscendC::TPosition::VECCALC,
               "the position of tmpLocal is not VECCALC");
  const Size size{static_cast<Count>(shape.outter), static_cast<Count>(shape.inner)};
  const TopTiles all{
      call.output("dstValue", operands.dst, k, size.rows, small ? k : padded(type, k)),
      call.output("dstIndex", operands.dst_index, k, size.rows, small ? k : padded(i32, k)),
      call.input("src", operands.src, size.columns, size.rows, size.columns),
      call.input("srcIndex", operands.src_index, size.columns, size.rows, small ? size.columns : 0)};
  const Tile flags = call.input("finish", small || any_type ? Typed{} : finished, size.rows);
  call.keep_apart(kApart);
  TopRoom room{type, {size.rows, any_type ? round_up(shape.n, kSortGroup) : size.columns}, small, any_type};
  const Count part = call.plan(room.passes());
  any_type ? top_by_ranking(all, room, shape.n, largest) : top_by_merging(all, room, part, largest);
  if (!present(flags)) return;
  // The caller has made the flags ready for the vector pipe only.
  isa::hand_over(Pipe::v, Pipe::s);
  for (Count row = 0; row < size.rows; ++row) {
    if (*static_cast<const std::uint8_t*>(isa::access_ub(flags.place + row, 1, Mode::read)) != 0)
      fill(all.indices.row(row), shape.n);
  }
  isa::hand_over(Pipe::s, Pipe::v);
}

}  // namespace ascsim::api

namespace AscendC {

using namespace ascsim::matrix;
using platform_ascendc::PlatformAscendC;

static bool top_sizes(ascsim::DType type, std::int32_t inner, std::int32_t outter, TopKMode mode,
                      bool any_type, std::uint32_t& most, std::uint32_t& least) {
  if (inner <= 0 || inner % ascsim::isa::kSortGroup != 0 || outter <= 0) return false;
  ascsim::api::TopRoom{
      type, {static_cast<Count>(outter), static_cast<Count>(inner)}, mode == TopKMode::TOPK_NSMALL, any_type}
      .passes()
      .sizes(most, least);
  return true;
}

std::uint32_t GetConcatTmpSize(const PlatformAscendC&, std::uint32_t, std::uint32_t) { return 0; }

std::uint32_t GetSortTmpSize(const PlatformAscendC&, std::uint32_t count, std::uint32_t) {
  return count * ascsim::isa::kSortRecordBytes;
}

void GetSortMaxMinTmpSize(const ge::Shape& shape, ge::DataType, ge::DataType, bool, const SortConfig& config,
                          std::uint32_t& most, std::uint32_t& least) {
  Rules("GetSortMaxMinTmpSize")
      .require(ascsim::api::kIndexPairs, config.hasDstIndex || !config.hasSrcIndex,
               "hasSrcIndex is true, but hasDstIndex is false");
  const Size size = size_of_shape("GetSortMaxMinTmpSize", shape);
  ascsim::api::Ranker ranker;
  ascsim::api::sort_passes(ranker, size.rows * size.columns).sizes(most, least);
}

bool GetTopKMaxMinTmpSize(const PlatformAscendC&, std::int32_t inner, std::int32_t outter, bool, bool,
                          TopKMode mode, bool, std::uint32_t typeSize, std::uint32_t& most,
                          std::uint32_t& least) {
  return top_sizes(float_of_size("GetTopKMaxMinTmpSize", typeSize), inner, outter, mode, false, most, least);
}

bool GetTopKMaxMinTmpSize(std::int32_t inner, std::int32_t outter, std::int32_t, bool, bool, TopKMode mode,
                          bool, ge::DataType type, const TopKConfig& config, std::uint32_t& most,
                          std::uint32_t& least) {
  return top_sizes(dtype_from("GetTopKMaxMinTmpSize", type), inner, outter, mode,
                   config.algo == TopKAlgo::RADIX_SELECT, most, least);
}

bool TopKTilingFunc(const PlatformAscendC&, std::int32_t inner, std::int32_t outter, std::int32_t k,
                    std::uint32_t, bool, TopKMode, bool, tiling::TopkTiling& tiling) {
  if (inner <= 0 || inner % ascsim::isa::kSortGroup != 0 || outter <= 0 || k < 1 || k > inner) return false;
  tiling.allDataSize = inner * outter;
  return true;
}

}  // namespace AscendC
