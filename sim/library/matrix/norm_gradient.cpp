// The gradients of LayerNorm.
#include "sim/library/compose/reuse.h"
#include "sim/library/matrix/norm_room.h"
#include "tiling/tensor_tiling.h"

namespace ascsim::api {
namespace {

using namespace matrix;

const isa::Definition& kGrad =
    composed("LayerNormGrad", "LayerNorm's gradient for x", kHalfAndFloat, kHalfAndFloat);
const isa::Definition& kGradBeta =
    composed("LayerNormGradBeta", "LayerNorm's gradients for gamma and beta", kHalfAndFloat, kHalfAndFloat);

const Constraint& kOnlyNd = constrain({.calls = "LayerNormGrad", .rule = "shapeInfo's format is ND"});

template <class Tiling>
Size rows_of(const Tiling& tiling) {
  return {Count{tiling.bLength} * tiling.sLength, tiling.hLength};
}

NormRoom gradient_room(Size size) { return {size, 2, 4, true}; }

/// A pass is some columns.
struct ColumnSums {
  DType type;
  Size size;
  Tile dy{}, products{};

  Passes passes() {
    return {size.columns, per_block(type), [this](Arena& arena, Count columns) {
              dy = arena.take(f32, columns, size.rows);
              products = arena.take(f32, columns, size.rows);
            }};
  }
};

}  // namespace

void layer_norm_grad(const NormOperands& operands, Typed dy, Typed for_gamma,
                     const LayerNormGradTiling& tiling, NormHints hints, AscendC::DataFormat format) {
  Call call(kGrad, dy.type, operands.scratch);
  check_reuse(call, hints, dy.type);
  call.require(kOnlyNd, format == AscendC::DataFormat::ND, "the format of shapeInfo is not ND");
  const Size size = rows_of(tiling);
  require_tiling(call, size.rows * size.columns, "GetLayerNormGradNDTilingInfo");
  call.require_multiple(kWholeNormRows, "H", size.columns, per_block(dy.type));
  call.require(kNormRowLength, "originalHLength", tiling.originalHLength, 1, tiling.hLength);
  const Tile dxs = call.output("outputPdX", operands.y, size.columns, size.rows, size.columns);
  const Tile normalised = call.output("resForGamma", for_gamma, size.columns, size.rows, size.columns);
  const Tile dys = call.input("inputDy", dy, size.columns, size.rows, size.columns);
  const Tile xs = call.input("inputX", operands.x, size.columns, size.rows, size.columns);
  const Tile gamma = call.input("inputGamma", operands.gamma, size.columns);
  const Tile means = call.input("inputMean", operands.mean, size.rows);
  const Tile variances = call.input("inputVariance", operands.variance, size.rows);
  for (const Tile& source : {dys, xs}) {
    call.forbid_overlap(kNotShifted, "outputPdX", dxs, "a source", source, true);
    call.forbid_overlap(kNotShifted, "resForGamma", normalised, "a source", source, true);
  }
  const double share = 1.0 / tiling.originalHLength;
  NormRoom room = gradient_room(size);
  in_parts(size.rows, call.plan(room.passes()), [&](Count first, Count rows) {
    const Tile dx = dxs.row_range(first, rows);
    const Tile counted = dx.slice(0, tiling.originalHLength);
    const Tile scaled = room.copy(0, dx);
    const Tile centred = room.copy(1, dx);
    const Tile terms = room.spare(counted);
    const Tile other = room.statistic(0, rows);
    const Tile rstd = room.statistic(1, rows);
    const Tile for_variance = room.statistic(2, rows);
    const Tile for_mean = room.statistic(3, rows);
    mul(scaled, converted(scaled, dys.row_range(first, rows)), converted(room.spare(dx), gamma));
    room.load(other, means.slice(first, rows));
    sub(centred, converted(centred, xs.row_range(first, rows)), other.spread_out());
    room.load(other, variances.slice(first, rows));
    reciprocal_deviation(rstd, other, value_of(operands.epsilon));
    mul(scaled, scaled, rstd.spread_out());

    // 2 / H times the gradient for the variance.
    mul(terms, scaled, centred);
    room.sum_spare(for_variance, counted);
    mul(other, rstd, rstd);
    mul(for_variance, for_variance, other);
    mul(for_variance, for_variance, -share);
    mul(room.spare(dx), centred, for_variance.spread_out());
    add(scaled, scaled, room.spare(dx));
    // The gradient for the mean is minus the sum of what there is so far.
    mul(terms, scaled, share);
    room.sum_spare(for_mean, counted);
    sub(scaled, scaled, for_mean.spread_out());
    mul(centred, centred, rstd.spread_out());
    cast(dx, scaled);
    cast(normalised.row_range(first, rows), centred);
  });
  if (hints.reuse_source) compose::reuse_source(xs, {dxs, normalised});
}

void layer_norm_grad_beta(Typed pd_gamma, Typed pd_beta, Typed for_gamma, Typed dy, const LocalView* scratch,
                          const LayerNormGradBetaTiling& tiling, NormHints hints) {
  Call call(kGradBeta, dy.type, scratch);
  check_reuse(call, hints, dy.type);
  const Size size = rows_of(tiling);
  require_tiling(call, size.rows * size.columns, "GetLayerNormGradBetaNDTilingInfo");
  call.require_multiple(kWholeNormRows, "H", size.columns, per_block(dy.type));
  const Tile gammas = call.output("outputPdGamma", pd_gamma, size.columns);
  const Tile betas = call.output("outputPdBeta", pd_beta, size.columns);
  const Tile normalised = call.input("resForGamma", for_gamma, size.columns, size.rows, size.columns);
  const Tile dys = call.input("inputDy", dy, size.columns, size.rows, size.columns);
  ColumnSums room{dy.type, size};
  in_parts(size.columns, call.plan(room.passes()), [&](Count first, Count columns) {
    const Tile part = converted(room.dy, dys.slice(first, columns));
    const Tile products = shaped_like(room.products, part);
    mul(products, converted(products, normalised.slice(first, columns)), part);
    const Tile sums = shaped_like(room.dy, part);
    fold_rows(Arithmetic::add, products.row(0), products, products);
    fold_rows(Arithmetic::add, sums.row(0), part, sums);
    cast(gammas.slice(first, columns), products.row(0));
    cast(betas.slice(first, columns), sums.row(0));
  });
  if (hints.reuse_source) compose::reuse_source(dys, {gammas, betas});
}

}  // namespace ascsim::api

namespace AscendC {

using namespace ascsim::matrix;

void GetLayerNormGradNDTilingInfo(const ge::Shape& shape, std::uint32_t, std::uint32_t, bool,
                                  tiling::LayerNormGradTiling& tiling) {
  set_bsh("GetLayerNormGradNDTilingInfo", shape, tiling);
}

void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& shape, std::uint32_t, std::uint32_t, bool,
                                      tiling::LayerNormGradBetaTiling& tiling) {
  set_bsh("GetLayerNormGradBetaNDTilingInfo", shape, tiling);
}

void GetLayerNormGradMaxMinTmpSize(const ge::Shape& shape, std::uint32_t, bool, std::uint32_t& most,
                                   std::uint32_t& least) {
  LayerNormGradTiling info;
  set_bsh("GetLayerNormGradMaxMinTmpSize", shape, info);
  ascsim::api::gradient_room(ascsim::api::rows_of(info)).passes().sizes(most, least);
}

void GetLayerNormGradBetaMaxMinTmpSize(const ge::Shape& shape, std::uint32_t typeSize, bool,
                                       std::uint32_t& most, std::uint32_t& least) {
  const char* const api = "GetLayerNormGradBetaMaxMinTmpSize";
  LayerNormGradBetaTiling info;
  set_bsh(api, shape, info);
  ascsim::api::ColumnSums{float_of_size(api, typeSize), ascsim::api::rows_of(info)}.passes().sizes(most,
                                                                                                   least);
}

}  // namespace AscendC
