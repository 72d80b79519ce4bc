// The forward normalisations: the mean first, and then the variance of the differences from it.
#include <fmt/core.h>

#include <cmath>

#include "sim/library/compose/input_range.h"
#include "sim/library/compose/reuse.h"
#include "sim/library/matrix/norm_room.h"
#include "tiling/tensor_tiling.h"

namespace ascsim::api {
namespace {

using namespace matrix;

const isa::Definition& kLayerNorm = composed("LayerNorm", "normalises each row", kHalfAndFloat, kWideFloats);
const isa::Definition& kNormalize =
    composed("Normalize", "normalises rows of known mean and variance", kHalfAndFloat, kWideFloats);
const isa::Definition& kRmsNorm =
    composed("RmsNorm", "divides each row by its root mean square", kHalfAndFloat, kHalfAndFloat);
const isa::Definition& kDeepNorm =
    composed("DeepNorm", "LayerNorm of alpha * x + gx", kHalfAndFloat, kHalfAndFloat);
const isa::Definition& kGroupNorm =
    composed("GroupNorm", "normalises each group of channels", kHalfAndFloat, kHalfAndFloat);
const isa::Definition& kBatchNorm =
    composed("BatchNorm", "normalises each column", kHalfAndFloat, kHalfAndFloat);

const Constraint& kTypes = constrain(
    {.calls = "LayerNorm, Normalize",
     .rule = "gamma and beta are float or of the source's type, and a source of [B, S, H] is half or float",
     .kind = Kind::unsupported,
     .breach = Breach::stop});
const Constraint& kAllOutputs =
    constrain({.calls = "LayerNorm, Normalize, GetLayerNormMaxMinTmpSize, GetNormalizeMaxMinTmpSize",
               .rule = "isOnlyOutput is false, and Normalize's isComputeRstd is true",
               .breach = Breach::stop});
const Constraint& kNewerConfig = constrain({.calls = "LayerNorm, Normalize",
                                            .rule = "isOutputRstd is true, and the config's aLength is not 1",
                                            .kind = Kind::unsupported,
                                            .breach = Breach::stop,
                                            .only_on = Arch::dav_2201});
const Constraint& kFixedRows =
    constrain({.calls = "Normalize",
               .rule = "The config's pattern is AR, and its aLength is -1 or that of para",
               .breach = Breach::stop});
const Constraint& kTiledRows = constrain(
    {.calls = "LayerNorm", .rule = "para's aLength is no larger than the A that the host tiled for"});
const Constraint& kOnlyOutputInPlace = constrain(
    {.calls = "LayerNorm",
     .rule = "For a source of [B, S, H], output may be inputX, and no other output overlaps an input",
     .kind = Kind::overlap,
     .breach = Breach::stop});
const Constraint& kNotInPlace = constrain(
    {.calls = "LayerNorm, Normalize, DeepNorm",
     .rule =
         "For a source of [A, R], and in DeepNorm without isReuseSrc, the result does not overlap the source",
     .kind = Kind::overlap,
     .breach = Breach::stop});
const Constraint& kGammaApart = constrain({.calls = "RmsNorm",
                                           .rule = "dst does not overlap gamma",
                                           .kind = Kind::overlap,
                                           .breach = Breach::stop});
const Constraint& kDeepRow = constrain({.calls = "DeepNorm", .rule = "H is at most 2040"});
const Constraint& kBasicBlock =
    constrain({.calls = "RmsNorm, DeepNorm, BatchNorm",
               .rule = "With isBasicBlock, the rows number a multiple of 8, and a row has no padding and a "
                       "multiple of 64 elements below 2048"});
const Constraint& kGroups = constrain({.calls = "GetGroupNormMaxMinTmpSize, GetGroupNormNDTilingInfo",
                                       .rule = "groupNum divides the number of channels",
                                       .breach = Breach::stop});
const Constraint& kSameRows =
    constrain({.calls = "GetRmsNormTilingInfo", .rule = "srcShape and originSrcShape have the same B and S"});
const InputRange kGroupFactors{constrain({.calls = "GroupNorm",
                                          .rule = "gamma and beta lie in [-100, 100]",
                                          .kind = Kind::non_portable,
                                          .breach = Breach::warning}),
                               [](float x) { return std::abs(x) <= 100; }};

constexpr Count kLongestDeepRow = 2040;

bool is_basic_block(Size size) {
  return size.columns % per_repeat(f32) == 0 && size.columns < 2048 && size.rows % kBlocksPerVector == 0;
}

void check_basic_block(const Rules& call, NormHints hints, Size size, Count valid) {
  if (!hints.basic_block || (is_basic_block(size) && valid == size.columns)) return;
  call.broken(kBasicBlock,
              fmt::format("isBasicBlock is true, but {} x {} is no basic block", size.rows, valid));
}

/// Where a result may lie.
enum class Sharing : std::uint8_t { none, on_source, only_on_source };

/// A float result is worked out in place; any other needs a copy.
Count copies_for(DType type) { return type == f32 ? 0 : 1; }
NormRoom layer_room(DType type, Size size) { return {size, copies_for(type), 2}; }
NormRoom normalize_room(DType type, Size size) { return {size, copies_for(type), 2, true}; }
NormRoom rms_room(DType type, Size size) { return {size, copies_for(type), 0}; }
NormRoom group_room(DType type, Size size) { return {size, copies_for(type), 2, true}; }

Tile work_for(const NormRoom& room, const Tile& y) { return y.type == f32 ? y : room.copy(0, y); }

struct Tiles {
  Tiles(Call& call, const NormOperands& operands, Size size, Count pitch, Sharing sharing) {
    call.require_multiple(kWholeNormRows, "the length of a row", pitch, per_block(operands.x.type));
    y = call.output("output", operands.y, size.columns, size.rows, pitch);
    x = call.input("inputX", operands.x, size.columns, size.rows, pitch);
    gamma = call.input("gamma", operands.gamma, size.columns);
    beta = call.input("beta", operands.beta, size.columns);
    call.forbid_overlap(sharing == Sharing::none ? kNotInPlace : kNotShifted, "output", y, "inputX", x,
                        sharing != Sharing::none);
  }

  Tile y, x, gamma, beta;
};

Tile part_of(const Tile& vector, Count first, Count count) {
  return present(vector) ? vector.slice(first, count) : vector;
}

/// The statistics are those of the first `valid` columns. With a `gx`, the input is alpha * x + gx.
void normalise_rows(Call& call, const NormOperands& operands, Size size, Count pitch, Count valid,
                    Sharing sharing, Typed gx = {}, double alpha = 1) {
  call.require(kNormRowLength, "the number of elements in a row", valid, 1, pitch);
  const Tiles all(call, operands, size, pitch, sharing);
  const Tile residuals = call.input("gx", gx, size.columns, size.rows, pitch);
  const Tile means = call.output("outputMean", operands.mean, size.rows);
  const Tile variances = call.output("outputVariance", operands.variance, size.rows);
  const Tile rstds = call.output("outputRstd", operands.rstd, size.rows);
  if (sharing == Sharing::only_on_source) call.keep_apart(kOnlyOutputInPlace, all.y, all.x);
  NormRoom room = layer_room(all.x.type, size);
  in_parts(size.rows, call.plan(room.passes()), [&](Count first, Count rows) {
    const Tile y = all.y.row_range(first, rows);
    const Tile work = work_for(room, y);
    const Tile counted = y.slice(0, valid);
    const Tile terms = room.spare(counted);
    Tile x = converted(work, all.x.row_range(first, rows));
    if (present(residuals)) {
      mul(room.spare(y), x, alpha);
      add(work, room.spare(y), converted(work, residuals.row_range(first, rows)));
      x = work;
    }
    const Tile mean = room.statistic(0, rows);
    mul(terms, x, 1.0 / valid);
    room.sum_spare(mean, counted);
    room.store(part_of(means, first, rows), mean);
    sub(work, x, mean.spread_out());

    const Tile variance = room.statistic(1, rows);
    mul(terms, work, work);
    mul(terms, terms, 1.0 / valid);
    room.sum_spare(variance, counted);
    room.store(part_of(variances, first, rows), variance);
    const Tile& rstd = mean;
    reciprocal_deviation(rstd, variance, value_of(operands.epsilon));
    room.store(part_of(rstds, first, rows), rstd);
    mul(work, work, rstd.spread_out());
    room.scale_and_shift(y, work, all.gamma, all.beta);
  });
}

void drop_unused(Call& call, NormOperands& operands, bool no_gamma, bool no_beta, bool only_output) {
  call.require_type(kTypes, "gamma", operands.gamma.type, {operands.x.type, f32});
  call.require(kAllOutputs, "isOnlyOutput", only_output, 0, 0);
  if (no_gamma) operands.gamma = {};
  if (no_beta) operands.beta = {};
}

/// BatchNorm takes some columns in each pass.
struct BatchRoom {
  DType type;
  Size size;
  Tile copy{}, spare{}, mean{}, variance{}, loaded{}, gamma{}, beta{};

  Passes passes() {
    return {size.columns, per_block(type), [this](Arena& arena, Count columns) {
              if (type != f32) copy = arena.take(f32, columns, size.rows);
              spare = arena.take(f32, columns, size.rows);
              for (Tile* vector : {&mean, &variance}) *vector = arena.take(f32, columns);
              loaded = arena.take(f32, size.rows);
              for (Tile* blocks : {&gamma, &beta})
                *blocks = arena.take(f32, per_block(f32), round_up(size.rows, kBlocksPerVector));
            }};
  }
};

void reuse_rows(const NormOperands& operands, Size size) {
  const Count count = size.rows * size.columns;
  compose::reuse_source({operands.x.type, operands.x.place, count},
                        {{operands.y.type, operands.y.place, count}});
}

}  // namespace

void layer_norm(const NormOperands& operands, const LayerNormTiling& tiling, NormHints hints) {
  Call call(kLayerNorm, operands.x.type, operands.scratch);
  call.require_type(kTypes, "inputX", operands.x.type, kHalfAndFloat);
  const Size size{Count{tiling.bLength} * tiling.sLength, tiling.hLength};
  require_tiling(call, size.rows * size.columns, "GetLayerNormNDTilingInfo");
  check_reuse(call, hints, operands.x.type);
  normalise_rows(call, operands, size, size.columns, tiling.originalHLength, Sharing::only_on_source);
  if (hints.reuse_source) reuse_rows(operands, size);
}

void layer_norm(NormOperands operands, AscendC::LayerNormPara shape, AscendC::LayerNormConfig config,
                const LayerNormSeparateTiling& tiling) {
  Call call(kLayerNorm, operands.x.type, operands.scratch);
  drop_unused(call, operands, config.isNoGamma, config.isNoBeta, config.isOnlyOutput);
  if (!config.isOutputRstd) {
    call.require_extended(kNewerConfig, "isOutputRstd false");
    std::swap(operands.variance, operands.rstd);
  }
  if (tiling.aLength != 0) call.require(kTiledRows, "aLength", shape.aLength, 0, tiling.aLength);
  normalise_rows(call, operands, {shape.aLength, shape.rLength}, shape.rLengthWithPadding, shape.rLength,
                 Sharing::none);
}

void deep_norm(const NormOperands& operands, Typed gx, Typed alpha, const DeepNormTiling& tiling,
               NormHints hints) {
  Call call(kDeepNorm, operands.x.type, operands.scratch);
  const Size size{Count{tiling.bLength} * tiling.sLength, tiling.hLength};
  require_tiling(call, size.rows * size.columns, "GetDeepNormTilingInfo");
  call.require(kDeepRow, "H", tiling.hLength, 1, kLongestDeepRow);
  check_reuse(call, hints, operands.x.type);
  check_basic_block(call, hints, size, tiling.originalHLength);
  normalise_rows(call, operands, size, size.columns, tiling.originalHLength,
                 hints.reuse_source ? Sharing::on_source : Sharing::none, gx, value_of(alpha));
  if (hints.reuse_source) reuse_rows(operands, size);
}

void normalize(NormOperands operands, AscendC::NormalizePara shape, AscendC::NormalizeConfig config) {
  Call call(kNormalize, operands.x.type, operands.scratch);
  drop_unused(call, operands, config.isNoGamma, config.isNoBeta, config.isOnlyOutput);
  call.require(kNormRowLength, "rLength", shape.rLength, 1, shape.rLengthWithPadding);
  call.require(kFixedRows, config.reducePattern == AscendC::ReducePattern::AR,
               "the pattern of its config is not AR");
  if (config.aLength == 1) call.require_extended(kNewerConfig, "an aLength of 1 in its config");
  if (config.aLength != -1)
    call.require(kFixedRows, "aLength", shape.aLength, config.aLength, config.aLength);
  const Size size{shape.aLength, shape.rLength};
  const Tiles all(call, operands, size, shape.rLengthWithPadding, Sharing::none);
  if (config.aLength == 1) call.allow_unaligned();
  const Tile means = call.input("inputMean", operands.mean, size.rows);
  const Tile variances = call.input("inputVariance", operands.variance, size.rows);
  const Tile rstds = call.output("outputRstd", operands.rstd, size.rows);
  NormRoom room = normalize_room(all.x.type, size);
  in_parts(size.rows, call.plan(room.passes()), [&](Count first, Count rows) {
    const Tile y = all.y.row_range(first, rows);
    const Tile work = work_for(room, y);
    const Tile given = room.statistic(0, rows);
    const Tile rstd = room.statistic(1, rows);
    room.load(given, means.slice(first, rows));
    sub(work, converted(work, all.x.row_range(first, rows)), given.spread_out());
    room.load(given, variances.slice(first, rows));
    reciprocal_deviation(rstd, given, value_of(operands.epsilon));
    room.store(rstds.slice(first, rows), rstd);
    mul(work, work, rstd.spread_out());
    room.scale_and_shift(y, work, all.gamma, all.beta);
  });
}

void rms_norm(const NormOperands& operands, const RmsNormTiling& tiling, NormHints hints) {
  Call call(kRmsNorm, operands.x.type, operands.scratch);
  const Size size{Count{tiling.bLength} * tiling.sLength, tiling.hLength};
  require_tiling(call, size.rows * size.columns, "GetRmsNormTilingInfo");
  call.require(kNormRowLength, "originalHLength", tiling.originalHLength, 1, tiling.hLength);
  check_basic_block(call, hints, size, tiling.originalHLength);
  const Tiles all(call, operands, size, size.columns, Sharing::on_source);
  call.forbid_overlap(kGammaApart, "dst", all.y, "gamma", all.gamma);
  NormRoom room = rms_room(all.x.type, size);
  in_parts(size.rows, call.plan(room.passes()), [&](Count first, Count rows) {
    const Tile y = all.y.row_range(first, rows);
    const Tile work = work_for(room, y);
    const Tile x = converted(work, all.x.row_range(first, rows));
    const Tile counted = y.slice(0, tiling.originalHLength);
    const Tile rms = room.statistic(0, rows);
    mul(room.spare(counted), x, x);
    room.sum_spare(rms, counted);
    mul(rms, rms, 1.0 / tiling.originalHLength);
    add(rms, rms, value_of(operands.epsilon));
    sqrt(rms, rms);
    div(work, x, rms.spread_out());
    room.scale_and_shift(y, work, all.gamma, {});
  });
}

void group_norm(const NormOperands& operands, const GroupNormTiling& tiling, NormHints hints) {
  Call call(kGroupNorm, operands.x.type, operands.scratch);
  const Size size{tiling.d, tiling.hw};
  const Count groups = Count{tiling.n} * tiling.g;
  require_tiling(call, groups * size.rows * size.columns, "GetGroupNormNDTilingInfo");
  const Count pitch = padded(operands.x.type, size.columns);
  const Tile ys = call.output("output", operands.y, size.columns, groups * size.rows, pitch);
  const Tile xs = call.input("inputX", operands.x, size.columns, groups * size.rows, pitch);
  const Tile gamma = call.input("gamma", operands.gamma, tiling.g * size.rows);
  const Tile beta = call.input("beta", operands.beta, gamma.columns);
  const Tile means = call.output("outputMean", operands.mean, groups);
  const Tile variances = call.output("outputVariance", operands.variance, groups);
  check_reuse(call, hints, xs.type);
  call.forbid_overlap(kNotShifted, "output", ys, "inputX", xs, true);
  check_values(kGroupFactors, call.api(), "gamma", gamma);
  check_values(kGroupFactors, call.api(), "beta", beta);
  NormRoom room = group_room(xs.type, size);
  call.plan(room.passes(size.rows));
  const Tile a = room.statistic(0, size.rows);
  const Tile b = room.statistic(1, size.rows);
  for (Count group = 0; group < groups; ++group) {
    const Tile y = ys.row_range(group * size.rows, size.rows);
    const Tile work = work_for(room, y);
    const Tile x = converted(work, xs.row_range(group * size.rows, size.rows));
    // The sums of the channels are added into the first block, which then stands for every row.
    const auto average_spare = [&](const Tile& blocks, const Tile& results) {
      const Tile first = vector_of(f32, blocks, per_block(f32));
      room.sum_spare(blocks, y);
      fold_rows(Arithmetic::add, first, blocks, blocks);
      mul(first, first, 1.0 / y.count());
      room.store(results.slice(group, 1), first);
      return first;
    };
    compose::copy(room.spare(y), x);
    const Tile mean = average_spare(a, means);
    sub(work, x, mean.spread_out());
    mul(room.spare(y), work, work);
    const Tile& rstd = mean;
    reciprocal_deviation(rstd, average_spare(b, variances), value_of(operands.epsilon));
    mul(work, work, rstd.spread_out());
    room.load(a, gamma.slice(group % tiling.g * size.rows, size.rows));
    room.load(b, beta.slice(group % tiling.g * size.rows, size.rows));
    mul(work, work, a.spread_out());
    add(work, work, b.spread_out());
    cast(y, work);
  }
  if (hints.reuse_source) compose::reuse_source(xs, {ys});
}

void batch_norm(const NormOperands& operands, const BatchNormTiling& tiling, NormHints hints) {
  Call call(kBatchNorm, operands.x.type, operands.scratch);
  const Size size{tiling.originalBLength, tiling.meanVarSize};
  require_tiling(call, size.rows * size.columns, "GetBatchNormNDTilingInfo");
  call.require_multiple(kWholeNormRows, "S * H", size.columns, per_block(operands.x.type));
  const Tile ys = call.output("output", operands.y, size.columns, size.rows, size.columns);
  const Tile xs = call.input("inputX", operands.x, size.columns, size.rows, size.columns);
  const Tile gammas = call.input("gamma", operands.gamma, size.rows);
  const Tile betas = call.input("beta", operands.beta, size.rows);
  const Tile means = call.output("outputMean", operands.mean, size.columns);
  const Tile variances = call.output("outputVariance", operands.variance, size.columns);
  check_basic_block(call, hints, size, size.columns);
  call.forbid_overlap(kNotShifted, "output", ys, "inputX", xs, true);
  BatchRoom room{xs.type, size};
  const Count part = call.plan(room.passes());
  const Tile gamma = spread(room.gamma, converted(room.loaded, gammas));
  const Tile beta = spread(room.beta, converted(room.loaded, betas));
  in_parts(size.columns, part, [&](Count first, Count columns) {
    const Tile y = ys.slice(first, columns);
    const Tile work = y.type == f32 ? y : shaped_like(room.copy, y);
    const Tile terms = shaped_like(room.spare, y);
    const Tile x = converted(work, xs.slice(first, columns));
    const auto average = [&](const Tile& vector, const Tile& of, const Tile& results) {
      const Tile result = vector_of(f32, vector, columns);
      mul(terms, of, 1.0 / size.rows);
      fold_rows(Arithmetic::add, result, terms, terms);
      cast(results.slice(first, columns), result);
      return result;
    };
    const Tile mean = average(room.mean, x, means);
    sub(work, x, mean);
    mul(terms, work, work);
    const Tile& rstd = mean;
    reciprocal_deviation(rstd, average(room.variance, terms, variances), value_of(operands.epsilon));
    mul(work, work, rstd);
    mul(work, work, gamma);
    add(work, work, beta);
    cast(y, work);
  });
}

}  // namespace ascsim::api

namespace AscendC {

using namespace ascsim::matrix;

namespace {

using ascsim::api::is_basic_block;

/// Fills in what RmsNormTiling and DeepNormTiling have in common.
template <class Tiling>
void set_shape(const char* api, const ge::Shape& shape, const ge::Shape& original, Tiling& tiling) {
  const auto stored = extents(api, shape, 3);
  tiling.bLength = stored[0];
  tiling.sLength = stored[1];
  tiling.hLength = stored[2];
  tiling.originalHLength = extents(api, original, 3)[2];
}

}  // namespace

void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, std::uint32_t typeSize, bool, std::uint32_t& most,
                               std::uint32_t& least) {
  const char* const api = "GetLayerNormMaxMinTmpSize";
  const auto bsh = extents(api, shape, shape.GetDimNum() == 3 ? 3 : 4);
  ascsim::api::layer_room(float_of_size(api, typeSize), {Count{bsh[0]} * bsh[1], bsh[2]})
      .passes()
      .sizes(most, least);
}

void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, std::uint32_t typeSize, bool, bool, bool isOnlyOutput,
                               std::uint32_t& most, std::uint32_t& least) {
  const char* const api = "GetLayerNormMaxMinTmpSize";
  Rules(api).require(ascsim::api::kAllOutputs, !isOnlyOutput, "isOnlyOutput is true");
  ascsim::api::layer_room(float_of_size(api, typeSize), size_of_shape(api, shape))
      .passes()
      .sizes(most, least);
}

void GetLayerNormNDTilingInfo(const ge::Shape& shape, std::uint32_t, std::uint32_t, bool,
                              tiling::LayerNormTiling& tiling) {
  set_bsh("GetLayerNormNDTilingInfo", shape, tiling);
  tiling.meanVarSize = tiling.bLength * tiling.sLength;
  tiling.inputXSize = tiling.meanVarSize * tiling.hLength;
}

void GetLayerNormNDTilingInfo(const ge::Shape& shape, std::uint32_t, std::uint32_t, bool, bool,
                              tiling::LayerNormSeparateTiling& tiling) {
  const auto ar = extents("GetLayerNormNDTilingInfo", shape, 2);
  tiling.aLength = ar[0];
  tiling.rLength = ar[1];
}

void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, std::uint32_t, std::uint32_t typeSizeT, bool,
                               bool isComputeRstd, bool isOnlyOutput, std::uint32_t& most,
                               std::uint32_t& least) {
  const char* const api = "GetNormalizeMaxMinTmpSize";
  Rules(api).require(ascsim::api::kAllOutputs, !isOnlyOutput, "isOnlyOutput is true");
  Rules(api).require(ascsim::api::kAllOutputs, isComputeRstd, "isComputeRstd is false");
  ascsim::api::normalize_room(float_of_size(api, typeSizeT), size_of_shape(api, shape))
      .passes()
      .sizes(most, least);
}

bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, std::uint32_t typeSize, std::uint32_t& most,
                             std::uint32_t& least, bool isBasicBlock) {
  const char* const api = "GetRmsNormMaxMinTmpSize";
  const auto type = float_of_size(api, typeSize);
  const Size size = size_of_shape(api, shape);
  ascsim::api::rms_room(type, {size.rows, padded(type, size.columns)}).passes().sizes(most, least);
  return !isBasicBlock || is_basic_block(size);
}

bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, std::uint32_t scratch,
                          std::uint32_t typeSize, tiling::RmsNormTiling& tiling, bool isBasicBlock) {
  set_shape("GetRmsNormTilingInfo", shape, original, tiling);
  Rules("GetRmsNormTilingInfo")
      .require(ascsim::api::kSameRows,
               shape.GetDim(0) == original.GetDim(0) && shape.GetDim(1) == original.GetDim(1),
               "srcShape and originSrcShape differ in B or S");
  tiling.reciprocalOfHLength = 1.0F / static_cast<float>(tiling.originalHLength);
  std::uint32_t most = 0, least = 0;
  return GetRmsNormMaxMinTmpSize(shape, typeSize, most, least, isBasicBlock) && scratch >= least;
}

bool GetDeepNormMaxMinTmpSize(const ge::Shape& shape, std::uint32_t typeSize, bool, bool isBasicBlock,
                              std::uint32_t& most, std::uint32_t& least) {
  const char* const api = "GetDeepNormMaxMinTmpSize";
  const Size size = size_of_shape(api, shape);
  ascsim::api::layer_room(float_of_size(api, typeSize), size).passes().sizes(most, least);
  return !isBasicBlock || is_basic_block(size);
}

bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, std::uint32_t scratch,
                           std::uint32_t typeSize, bool, bool isBasicBlock, tiling::DeepNormTiling& tiling) {
  set_shape("GetDeepNormTilingInfo", shape, original, tiling);
  std::uint32_t most = 0, least = 0;
  return GetDeepNormMaxMinTmpSize(shape, typeSize, false, isBasicBlock, most, least) && scratch >= least;
}

void GetGroupNormNDTilingInfo(const ge::Shape& shape, std::uint32_t, std::uint32_t typeSize, bool,
                              std::uint32_t groupNum, tiling::GroupNormTiling& tiling) {
  const char* const api = "GetGroupNormNDTilingInfo";
  const auto nchw = extents(api, shape, 4);
  Rules("GroupNorm")
      .require(ascsim::api::kGroups, groupNum != 0 && nchw[1] % groupNum == 0,
               "groupNum must divide the number of channels");
  tiling.n = nchw[0];
  tiling.c = nchw[1];
  tiling.hw = nchw[2] * nchw[3];
  tiling.g = groupNum;
  tiling.d = tiling.c / groupNum;
  tiling.hwAlignSize = padded(float_of_size(api, typeSize), tiling.hw);
  tiling.dhwAlignSize = tiling.d * tiling.hwAlignSize;
  tiling.inputXSize = tiling.n * tiling.c * tiling.hwAlignSize;
  tiling.meanVarSize = tiling.n * tiling.g;
}

void GetGroupNormMaxMinTmpSize(const ge::Shape& shape, std::uint32_t typeSize, bool, std::uint32_t groupNum,
                               std::uint32_t& most, std::uint32_t& least) {
  GroupNormTiling info;
  GetGroupNormNDTilingInfo(shape, 0, typeSize, false, groupNum, info);
  ascsim::api::group_room(float_of_size("GetGroupNormMaxMinTmpSize", typeSize), {info.d, info.hw})
      .passes(info.d)
      .sizes(most, least);
}

bool GetBatchNormMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& original, std::uint32_t typeSize,
                               bool, std::uint32_t& most, std::uint32_t& least, bool isBasicBlock) {
  const char* const api = "GetBatchNormMaxMinTmpSize";
  const auto bsh = extents(api, shape, 3);
  const Size size{extents(api, original, 3)[0], Count{bsh[1]} * bsh[2]};
  ascsim::api::BatchRoom{float_of_size(api, typeSize), size}.passes().sizes(most, least);
  return !isBasicBlock || is_basic_block(size);
}

bool GetBatchNormNDTilingInfo(const ge::Shape& shape, const ge::Shape& original, std::uint32_t scratch,
                              std::uint32_t typeSize, bool, tiling::BatchNormTiling& tiling,
                              bool isBasicBlock) {
  std::uint32_t most = 0, least = 0;
  const bool valid = GetBatchNormMaxMinTmpSize(shape, original, typeSize, false, most, least, isBasicBlock);
  tiling.originalBLength = original.GetDim(0);
  tiling.meanVarSize = shape.GetDim(1) * shape.GetDim(2);
  return valid && scratch >= least;
}

}  // namespace AscendC
