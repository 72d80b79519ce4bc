// Reductions along an axis. Halves are folded together, so sums are pairwise whatever the scratch space.
#include "ascsim/api/axis_reduce.h"
#include "models/isa/hardware.h"
#include "sim/library/compose/input_range.h"
#include "sim/library/compose/reuse.h"
#include "sim/library/matrix/shapes.h"
#include "tiling/tensor_tiling.h"

namespace ascsim::api {
namespace {

using namespace matrix;
using AscendC::ReducePattern;

struct Rule {
  const isa::Definition& definition;
  Arithmetic combine;
};

// In the order of `AxisReduction`.
const Rule kRules[] = {
    {composed("ReduceSum", "sums along an axis", {f32}, {i32, u32, f32, i64, u64}), Arithmetic::add},
    {composed("ReduceMean", "means along an axis", {f32}, {f32}), Arithmetic::add},
    {composed("ReduceMax", "maxima along an axis", kHalfAndFloat, kNumbers), Arithmetic::max},
    {composed("ReduceMin", "minima along an axis", kHalfAndFloat, kNumbers), Arithmetic::min},
    {composed("ReduceProd", "products along an axis", {f32}, {f32}), Arithmetic::mul},
    {composed("ReduceAny", "logical or along an axis", {u8, f32}, {u8, f32}), Arithmetic::max},
    {composed("ReduceAll", "logical and along an axis", {u8, f32}, {u8, f32}), Arithmetic::min}};
const isa::Definition& kSum = composed("Sum", "the sum of each row", kHalfAndFloat, kHalfAndFloat);
const isa::Definition& kMean = composed("Mean", "the mean of each row", kHalfAndFloat, kHalfAndFloat);
const isa::Definition& kXorSum = composed("ReduceXorSum", "the sum of src0 ^ src1", {i16}, {i16});

const Constraint& kApart = constrain({.calls = "Reductions along an axis, Sum, Mean, ReduceXorSum",
                                      .rule = "dst overlaps no source",
                                      .kind = Kind::overlap,
                                      .breach = Breach::stop});
const Constraint& kWholeRows = constrain({.calls = "Reductions along an axis",
                                          .rule = "Rows start on multiples of 32 bytes",
                                          .kind = Kind::unsupported,
                                          .breach = Breach::stop,
                                          .only_on = Arch::dav_2201});
const Constraint& kPadded =
    constrain({.calls = "Reductions along an axis",
               .rule = "srcInnerPad is true, but for ReduceSum, ReduceMax and ReduceMin on dav-3510",
               .kind = Kind::non_portable,
               .breach = Breach::warning});
const Constraint& kAccumulator = constrain({.calls = "Mean",
                                            .rule = "accType is float or the source's type",
                                            .kind = Kind::unsupported,
                                            .breach = Breach::stop});
const Constraint& kRowLengths = constrain({.calls = "Sum, Mean",
                                           .rule = "inner is a multiple of 32 bytes, and n is 1 to inner",
                                           .breach = Breach::stop});
const Constraint& kLeastPadding =
    constrain({.calls = "Sum, Mean", .rule = "With several rows, inner is n rounded up to 32 bytes"});
const Constraint& kLastAxis = constrain({.calls = "Sum, Mean", .rule = "reduceDim is -1"});
const Constraint& kSomeElements =
    constrain({.calls = "ReduceXorSum", .rule = "calCount is at least 1", .breach = Breach::stop});
const InputRange kTruthValues{constrain({.calls = "ReduceAny, ReduceAll",
                                         .rule = "Each input is 0 or 1",
                                         .kind = Kind::non_portable,
                                         .breach = Breach::warning}),
                              [](float x) { return x == 0 || x == 1; }};

/// A pass is some rows for the pattern AR, and some columns for RA.
class AxisPlan {
 public:
  /// `ragged` rows do not start on blocks, and are gathered first. Bytes are `widened` to half on dav-2201.
  AxisPlan(Arithmetic combine, bool along_rows, DType type, Size size, bool ragged, bool widened, bool reuse)
      : combine_(combine),
        along_rows_(along_rows),
        type_(widened ? f16 : type),
        size_(size),
        ragged_(ragged),
        widened_(widened),
        in_place_(reuse || ragged || widened),
        has_instruction_(combine != Arithmetic::mul && TypeSet{f16, f32, i32, u32}.contains(type_)) {}

  Passes passes() {
    return {results(), along_rows_ ? 1 : per_block(widened_ ? u8 : type_), [this](Arena& arena, Count items) {
              const Size part = along_rows_ ? Size{items, size_.columns} : Size{size_.rows, items};
              if (widened_) wide_results_ = arena.take(f16, results());
              if (ragged_) offsets_ = arena.take(i32, part.columns);
              if (ragged_ || widened_) staged_ = arena.take(type_, part.columns, part.rows);
              if (!in_place_) {
                work_ = along_rows_ ? arena.take(type_, folded_columns(part.columns, limit()), items)
                                    : arena.take(type_, items, part.rows > 2 ? ceil_div(part.rows, 2) : 0);
              }
              if (!along_rows_ || has_instruction_) return;
              leftovers_ = arena.take(type_, std::min(size_.columns, limit()), size_.rows);
              starts_ = arena.take(i32, std::min(size_.rows, kRowsPerGather));
              column_ = arena.take(type_, starts_.columns);
            }};
  }

  void run(const Tile& dst, const Tile& src, Count items) const {
    const Tile out = widened_ ? wide_results_ : dst;
    if (ragged_) count_up(offsets_, size_of(type_));
    in_parts(results(), items, [&](Count first, Count count) {
      const Tile part = stage(along_rows_ ? src.row_range(first, count) : src.slice(first, count));
      const Tile work = in_place_ ? part : work_;
      if (!along_rows_) return fold_rows(combine_, out.slice(first, count), part, work);
      const Tile left = fold_columns(combine_, part, work, limit());
      if (!has_instruction_) return copy(leftovers_.row_range(first, count), left);
      reduce_rows(combine_ == Arithmetic::add   ? Reduction::sum
                  : combine_ == Arithmetic::max ? Reduction::max
                                                : Reduction::min,
                  out.slice(first, count), left, left);
    });
    if (present(leftovers_)) combine_leftovers(out);
    if (widened_) cast(dst, out);
  }

  Count results() const { return along_rows_ ? size_.rows : size_.columns; }

 private:
  // Keeps the offsets within the reach of an 8-bit Gather.
  static constexpr Count kRowsPerGather = 1024;

  Count limit() const { return has_instruction_ ? per_repeat(type_) : per_block(type_); }

  Tile stage(const Tile& part) const {
    if (!ragged_) return widened_ ? converted(staged_, part) : part;
    const Tile staged = shaped_like(staged_, part);
    for (Count row = 0; row < part.rows; ++row) gather(staged.row(row), part.row(row), offsets_);
    return staged;
  }

  /// No instruction combines the lanes of a block, so each lane is gathered as a column.
  void combine_leftovers(const Tile& dst) const {
    count_up(starts_, kBlockBytes);
    in_parts(size_.rows, kRowsPerGather, [&](Count first, Count rows) {
      const Tile out = dst.slice(first, rows);
      for (Count lane = 0; lane < leftovers_.columns; ++lane) {
        gather(lane == 0 ? out : column_.slice(0, rows), leftovers_.row_range(first, rows).slice(lane, 1),
               starts_);
        if (lane != 0) step(combine_, out, out, column_);
      }
    });
  }

  Arithmetic combine_;
  bool along_rows_;
  DType type_;
  Size size_;
  bool ragged_, widened_, in_place_, has_instruction_;
  Tile wide_results_, offsets_, staged_, work_, leftovers_, starts_, column_;
};

/// Sum and Mean add neighbours first, a repeat at a time, and then the sums of the repeats.
struct RowSums {
  DType type;
  bool widened;
  Size size;
  Tile wide{}, partial{};

  Passes passes() {
    return {size.rows, 1, [this](Arena& arena, Count rows) {
              if (widened) wide = arena.take(f32, std::max<Count>(size.columns, per_block(f32)), rows);
              if (size.columns > per_repeat(type))
                partial = arena.take(type, ceil_div(size.columns, per_repeat(type)), rows);
            }};
  }

  void add_up(const Tile& dst, Tile src, Count result_pitch) const {
    const auto sum_repeats = [&](const Tile& to, const Tile& from, Count pitch) {
      in_parts(from.rows, kMaxRepeats, [&](Count row, Count rows) {
        isa::reduce_parts({.dst_type = type,
                           .src_type = type,
                           .dst = to.slice(row * pitch, 0).place,
                           .src = from.row(row).place,
                           .extent = isa::Extent::masked(from.columns, rows),
                           .dst_repeat_stride = static_cast<std::int32_t>(pitch),
                           .src_repeat_stride = static_cast<std::int32_t>(from.pitch / per_block(type))});
      });
    };
    const Count lanes = per_repeat(type);
    while (src.columns > lanes) {
      in_parts(src.columns, lanes, [&](Count first, Count count) {
        sum_repeats(partial.slice(first / lanes, 1), src.slice(first, count), partial.pitch);
      });
      src = partial.row_range(0, src.rows).slice(0, ceil_div(src.columns, lanes));
    }
    sum_repeats(dst, src, result_pitch);
  }
};

struct XorSum {
  Count count;
  Tile wide{}, bits{};

  Passes passes() {
    return {1, 1, [this](Arena& arena, Count) {
              wide = arena.take(f32, count);
              bits = arena.take(i16, count);
            }};
  }
};

}  // namespace

void reduce_axis(AxisReduction reduction, ReducePattern pattern, Typed dst, Typed src,
                 const LocalView* scratch, const std::uint32_t* shape, bool padded_rows, bool reuse_source) {
  const Rule& rule = kRules[static_cast<int>(reduction)];
  Call call(rule.definition, src.type, scratch);
  const Size size{shape[0], shape[1]};
  if (size.rows * size.columns == 0) return;
  const bool ragged = !padded_rows && size.rows > 1 && size.columns % per_block(src.type) != 0;
  if (ragged)
    call.require_extended(kWholeRows, "srcInnerPad false and rows that are not a multiple of 32 bytes");
  using enum AxisReduction;
  const Capabilities& has = isa::hardware();
  call.require(
      kPadded,
      padded_rows || (has.extended_library && (reduction == Sum || reduction == Max || reduction == Min)),
      "srcInnerPad is false");
  AxisPlan plan(rule.combine, pattern == ReducePattern::AR, src.type, size, ragged,
                !has.moves_any_width && src.type == u8, reuse_source);
  const Tile out = call.output("dst", dst, plan.results());
  const Tile in =
      call.input("src", src, size.columns, size.rows, ragged ? size.columns : padded(src.type, size.columns));
  call.keep_apart(kApart);
  call.keep_scratch_apart();
  // Rows that are not padded follow each other.
  if (reduction == Any || reduction == All)
    check_values(kTruthValues, call.api(), "src", ragged ? vector_of(in.type, in, in.count()) : in);
  plan.run(out, in, call.plan(plan.passes()));
  if (reduction == Mean) mul(out, out, static_cast<double>(out.columns) / in.count());
  if (reuse_source) compose::reuse_source(in, {out});
}

void sum_rows(Typed dst, Typed src, const LocalView* scratch, AscendC::SumParams shape, DType mean_in,
              std::int32_t axis) {
  Call call(mean_in == none ? kSum : kMean, src.type, scratch);
  if (mean_in != none) call.require_type(kAccumulator, "accType", mean_in, {src.type, f32});
  call.require_multiple(kRowLengths, "inner", shape.inner, per_block(src.type));
  call.require(kRowLengths, "n", shape.n, 1, shape.inner);
  const auto least = static_cast<std::int64_t>(padded(src.type, shape.n));
  if (shape.outter > 1) call.require(kLeastPadding, "inner", shape.inner, least, least);
  call.require(kLastAxis, "reduceDim", axis, -1, -1);
  const Tile out = call.output("dst", dst, shape.outter);
  const Tile in = call.input("src", src, shape.n, shape.outter, shape.inner);
  call.keep_apart(kApart);
  call.keep_scratch_apart();
  const bool widened = mean_in == f32 && src.type == f16;
  RowSums sums{widened ? f32 : src.type, widened, {shape.outter, shape.n}};
  in_parts(shape.outter, call.plan(sums.passes()), [&](Count first, Count rows) {
    if (!widened) return sums.add_up(out.slice(first, rows), in.row_range(first, rows), 1);
    // Each mean is narrowed at the start of its row, and a reduction of one lane then takes it to its place.
    const Tile wide = converted(sums.wide, in.row_range(first, rows));
    const Tile means = wide.slice(0, 1);
    const Tile narrow = means.as(f16).slice(0, 1);
    sums.add_up(means, wide, wide.pitch);
    mul(means, means, 1.0 / shape.n);
    cast(narrow, means);
    reduce_rows(Reduction::max, out.slice(first, rows), narrow, narrow);
  });
  if (mean_in != none && !widened) mul(out, out, 1.0 / shape.n);
}

void reduce_xor_sum(Typed dst, Typed src0, Typed src1, const LocalView* scratch, std::uint32_t count,
                    bool reuse) {
  Call call(kXorSum, dst.type, scratch);
  call.require(kSomeElements, "calCount", count, 1, INT32_MAX);
  const Tile out = call.output("dst", dst, 1);
  const Tile a = call.input("src0", src0, count);
  const Tile b = call.input("src1", src1, count);
  call.keep_apart(kApart);
  call.keep_scratch_apart();
  XorSum room{count};
  call.plan(room.passes());
  exclusive_or(room.bits, a, b, vector_of(i16, room.wide, count));
  cast(room.wide, room.bits);
  const Tile total = vector_of(f32, room.bits, 1);
  reduce_rows(Reduction::sum, total, room.wide, room.wide);
  min(total, total, INT16_MAX);
  max(total, total, INT16_MIN);
  cast(out, total);
  if (!reuse) return;
  for (const Tile& source : {a, b}) compose::reuse_source(source, {out});
}

}  // namespace ascsim::api

namespace AscendC {

using namespace ascsim::matrix;

static void reduce_sizes(ascsim::api::AxisReduction reduction, const ge::Shape& shape, ge::DataType data_type,
                         ReducePattern pattern, bool padded_rows, bool reuse, std::uint32_t& most,
                         std::uint32_t& least) {
  const auto& rule = ascsim::api::kRules[static_cast<int>(reduction)];
  const Size size = size_of_shape(rule.definition.api, shape);
  const auto type = dtype_from(rule.definition.api, data_type);
  const bool ragged = !padded_rows && size.columns % per_block(type) != 0;
  // The host does not say which architecture it asks about, so bytes get what either needs.
  most = least = 0;
  for (const bool widened : {false, type == u8}) {
    std::uint32_t high = 0, low = 0;
    ascsim::api::AxisPlan(rule.combine, pattern == ReducePattern::AR, type, size, ragged, widened, reuse)
        .passes()
        .sizes(high, low);
    most = std::max(most, high);
    least = std::max(least, low);
  }
}

#define ASCSIM_SIZES(Name)                                                                                 \
  void GetReduce##Name##MaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ReducePattern pattern,    \
                                      bool padded_rows, bool reuse, std::uint32_t& most,                   \
                                      std::uint32_t& least) {                                              \
    reduce_sizes(ascsim::api::AxisReduction::Name, shape, type, pattern, padded_rows, reuse, most, least); \
  }
ASCSIM_AXIS_REDUCTIONS(ASCSIM_SIZES)

void GetSumMaxMinTmpSize(std::uint32_t n, std::uint32_t typeSize, bool, std::uint32_t& most,
                         std::uint32_t& least) {
  GetMeanMaxMinTmpSize(n, typeSize, typeSize, false, most, least);
}

void GetMeanMaxMinTmpSize(std::uint32_t n, std::uint32_t srcTypeSize, std::uint32_t accTypeSize, bool,
                          std::uint32_t& most, std::uint32_t& least) {
  ascsim::api::RowSums{float_of_size("GetMeanMaxMinTmpSize", accTypeSize), accTypeSize > srcTypeSize, {1, n}}
      .passes()
      .sizes(most, least);
}

void GetMeanTmpBufferFactorSize(std::uint32_t typeSize, std::uint32_t& maxLiveNodeCount,
                                std::uint32_t& extraBuffer) {
  // The sums of the repeats, and for half a copy in float.
  maxLiveNodeCount = typeSize == sizeof(float) ? 1 : 3;
  extraBuffer = 2 * ascsim::kBlockBytes;
}

void GetReduceXorSumMaxMinTmpSize(const ge::Shape& shape, std::uint32_t, bool, std::uint32_t& most,
                                  std::uint32_t& least) {
  const Size size = size_of_shape("GetReduceXorSumMaxMinTmpSize", shape);
  ascsim::api::XorSum{size.rows * size.columns}.passes().sizes(most, least);
}

}  // namespace AscendC
