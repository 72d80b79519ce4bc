#include "sim/library/matrix/norm_room.h"

namespace ascsim::matrix {
namespace {

const Constraint& kReuseFloat =
    constrain({.calls = "LayerNorm, DeepNorm, GroupNorm, LayerNormGrad, LayerNormGradBeta",
               .rule = "For a source of [B, S, H] or [N, C, H, W], isReuseSource is true only with float"});

}  // namespace

const Constraint& kWholeNormRows = constrain(
    {.calls = "LayerNorm, LayerNormGrad, LayerNormGradBeta, Normalize, RmsNorm, DeepNorm, BatchNorm",
     .rule = "A row with its padding, which for BatchNorm is S * H, is a multiple of 32 bytes",
     .breach = Breach::stop});
const Constraint& kNormRowLength =
    constrain({.calls = "LayerNorm, LayerNormGrad, Normalize, RmsNorm, DeepNorm",
               .rule = "The original length of a row is from 1 to its padded length",
               .breach = Breach::stop});

void check_reuse(const Rules& call, api::NormHints hints, DType type) {
  call.require(kReuseFloat, !hints.reuse_source || type == f32, "isReuseSource is true for half");
}

Passes NormRoom::passes(Count granule) {
  return {size_.rows, granule, [this](Arena& arena, Count rows) {
            const Count blocks = round_up(rows, kBlocksPerVector);
            for (Count i = 0; i < copies_; ++i) copy_[i] = arena.take(f32, size_.columns, rows);
            spare_ = arena.take(f32, size_.columns, rows);
            sums_ = arena.take(f32, rows);
            for (Count i = 0; i < statistics_; ++i) statistic_[i] = arena.take(f32, per_block(f32), blocks);
            if (loads_) loaded_ = arena.take(u8, spread_bytes(f16, rows));
            if (statistics_ != 0) return;
            // A lone statistic lives in `spare`, which is free once it has been summed.
            if (spare_.rows * spare_.pitch < blocks * per_block(f32))
              spare_ = arena.take(f32, per_block(f32), blocks);
            statistic_[0] = spare_.shaped(blocks, per_block(f32));
          }};
}

void NormRoom::sum_spare(const Tile& statistic, const Tile& like) const {
  const Tile terms = spare(like);
  reduce_rows(Reduction::sum, sums_, terms, terms);
  spread(statistic, sums_.slice(0, like.rows));
}

void NormRoom::load(const Tile& statistic, const Tile& vector) const {
  cast(statistic, spread_unaligned(loaded_, vector).slice(0, statistic.columns));
}

void NormRoom::store(const Tile& vector, const Tile& statistic) const {
  if (!present(vector)) return;
  // Only a reduction can write single elements anywhere.
  const Tile values = converted(spare_.as(vector.type), statistic.slice(0, 1));
  reduce_rows(Reduction::max, vector, values, values);
}

void NormRoom::scale_and_shift(const Tile& y, const Tile& x, const Tile& gamma, const Tile& beta) const {
  const Tile result = y.type == f32 ? y : x;
  if (present(gamma)) mul(present(beta) ? x : result, x, converted(spare_, gamma));
  if (present(beta)) add(result, x, converted(spare_, beta));
  cast(y, present(gamma) || present(beta) ? result : x);
}

void reciprocal_deviation(const Tile& rstd, const Tile& variance, double epsilon) {
  add(variance, variance, epsilon);
  sqrt(variance, variance);
  fill(rstd, 1.0);
  div(rstd, rstd, variance);
}

}  // namespace ascsim::matrix
