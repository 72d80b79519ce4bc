// The search behind GetTiling. The documentation gives the constraints on a tiling, and no search.
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "models/machine/chip_spec.h"
#include "tiling/matmul_tiling.h"

namespace ascsim::api {
namespace {

using matmul_tiling::DataType;
using matmul_tiling::TPosition;
using Extents = MatmulRequest::Extents;
using Int = std::int64_t;

constexpr Int kFractal = 16;
/// For biases and quantisation words.
constexpr Int kSpareL1Bytes = 8 << 10;

Int parts(Int whole, Int part) { return (whole + part - 1) / part; }
Int rounded(Int value, Int unit) { return parts(value, unit) * unit; }
Int given_or(Int given, Int otherwise) { return given > 0 ? given : otherwise; }

Int bits_in(DataType type) {
  using enum DataType;
  if (type == DT_INT4 || type == DT_FLOAT4_E2M1 || type == DT_FLOAT4_E1M2) return 4;
  if (type == DT_INT8 || type == DT_UINT8 || (type >= DT_HIFLOAT8 && type <= DT_FLOAT8_E8M0)) return 8;
  return type == DT_FLOAT16 || type == DT_BF16 || type == DT_BFLOAT16 ? 16 : 32;
}

/// What each extent of a block is a multiple of, so that blocks are whole fractals however the matrices lie.
Extents units_of(const MatmulRequest& request) {
  const Int c0 = std::max(256 / bits_in(request.a.type), kFractal);
  return {request.a.transposed ? c0 : kFractal,
          request.b.transposed && bits_in(request.c.type) != 8
              ? kFractal
              : std::max(c0, bits_in(request.c.type) == 8 ? 2 * kFractal : 0),
          request.scaled ? 64 : c0};
}

/// The part of each core. It is the one that takes least time, counted as products plus loads and stores.
Extents share_out(const MatmulRequest& request, const Extents& shape, const ChipSpec& chip) {
  const Extents units = units_of(request);
  // A host that offers the whole chip launches usedCoreNum blocks, and parts smaller than this gain nothing.
  const Extents worthwhile = request.cores >= chip.cube_cores() ? Extents{64, 128, 0} : Extents{0, 0, 0};
  const auto part = [&](Int Extents::*axis, Int cores) {
    const Int unit = given_or(request.single_unit.*axis, given_or(request.base.*axis, units.*axis));
    const Int even = std::min(
        rounded(std::max({parts(shape.*axis, cores), request.least_single.*axis, worthwhile.*axis}), unit),
        shape.*axis);
    return given_or(request.single.*axis, std::min(even, given_or(request.most_single.*axis, even)));
  };
  std::optional<Extents> best;
  std::tuple<bool, double, bool> least;
  for (Int along_k = 1; along_k <= (request.splits_k ? request.cores : 1); ++along_k) {
    for (Int along_m = request.cores / along_k; along_m >= 1; --along_m) {
      const Extents each{part(&Extents::m, along_m), part(&Extents::n, request.cores / along_k / along_m),
                         part(&Extents::k, along_k)};
      const Int cores = parts(shape.m, each.m) * parts(shape.n, each.n) * parts(shape.k, each.k);
      const bool has_tails = shape.m % each.m != 0 || shape.n % each.n != 0 || shape.k % each.k != 0;
      const auto area = static_cast<double>(each.m * each.n);
      // With a fixed block, the loads depend only on whether one matrix is needed just once.
      const bool is_fixed = request.base.m > 0 && request.base.n > 0;
      const double loads = is_fixed ? 0 : 64.0 * static_cast<double>(each.m + each.n);
      const double time = ((area + loads) * static_cast<double>(each.k) + 64 * area) * (has_tails ? 2 : 1);
      const std::tuple cost(cores > request.cores, time,
                            is_fixed && each.m > request.base.m && each.n > request.base.n);
      if (!best || cost < least) std::tie(best, least) = std::tie(each, cost);
    }
  }
  return *best;
}

std::optional<Extents> choose_block(const MatmulRequest& request, const Extents& single,
                                    const ChipSpec& chip) {
  const Extents units = units_of(request);
  const Int bits = bits_in(request.a.type);
  const Int l0 = Int{chip.cube.l0_bytes} * 8 / bits;
  Int sums = given_or(request.l0c_bytes, chip.cube.l0c_bytes) / 4;
  const auto start = [&](Int Extents::*axis, Int wanted) {
    const Int most = std::max(given_or(request.most_base.*axis, wanted), request.least_base.*axis);
    return given_or(request.base.*axis,
                    std::max(std::min(rounded(single.*axis, units.*axis), most / units.*axis * units.*axis),
                             units.*axis));
  };
  Extents base{start(&Extents::m, sums > 128 * 256 ? 256 : 128), start(&Extents::n, 256), 0};
  const Int fixed_sums = given_or(request.base.m, units.m) * given_or(request.base.n, units.n);
  // A result in UB needs room for an input queue, an output queue and the kernel's own work.
  if (request.c.position >= TPosition::VECIN && request.c.position <= TPosition::VECCALC)
    sums = std::min(
        sums, std::max(given_or(request.ub_bytes, chip.ub.usable_bytes) * 8 / bits_in(request.c.type) / 3,
                       fixed_sums));
  const Int least_k = given_or(request.base.k, units.k);
  const auto shrinks = [&](Int Extents::*axis) {
    if (request.base.*axis > 0 || base.*axis == units.*axis) return false;
    base.*axis = rounded(base.*axis / 2, units.*axis);
    return true;
  };
  while (base.m * base.n > sums || std::max(base.m, base.n) * least_k > l0) {
    if (!(base.n >= base.m ? shrinks(&Extents::n) || shrinks(&Extents::m)
                           : shrinks(&Extents::m) || shrinks(&Extents::n)))
      return std::nullopt;
  }
  const Int two_fit = l0 / 2 / std::max(base.m, base.n);
  base.k = given_or(request.base.k,
                    std::min(start(&Extents::k, two_fit), std::max(two_fit / units.k * units.k, units.k)));
  return base;
}

bool refuse(const std::string& why) {
  fmt::print(stderr, "ascsim: GetTiling failed: {}\n", why);
  return false;
}

}  // namespace

bool tile_matmul(const MatmulRequest& request, AscendC::tiling::TCubeTiling& tiling) {
  const ChipSpec& chip = active_chip();
  const AscendC::tiling::TCubeTiling& given = request.given;
  const Extents shape{given_or(request.shape.m, given_or(given.M, request.single.m)),
                      given_or(request.shape.n, given_or(given.N, request.single.n)),
                      given_or(request.shape.k, given_or(given.Ka, request.single.k))};
  if (std::min({shape.m, shape.n, shape.k, request.cores}) < 1)
    return refuse(
        fmt::format("the shape is {} by {} by {}, on {} cores", shape.m, shape.n, shape.k, request.cores));
  if (std::max<Int>(request.base.m, 0) % kFractal != 0 || std::max<Int>(request.base.n, 0) % kFractal != 0)
    return refuse("SetFixSplit takes multiples of 16 for baseM and baseN");
  const Extents single = share_out(request, shape, chip);
  const std::optional<Extents> base = choose_block(request, single, chip);
  if (!base) return refuse("the block of SetFixSplit does not fit in L0A, L0B and L0C");
  const Int bits = bits_in(request.a.type);
  const Int a_bytes = base->m * base->k * bits / 8;
  const Int b_bytes = base->n * base->k * bits / 8;
  const auto in_l1 = [&](const MatmulRequest::Matrix& matrix, Int lines) {
    return matrix.position == TPosition::TSCM ? rounded(lines, kFractal) * rounded(single.k, 64) * bits / 8
                                              : 0;
  };
  const Int l1 = given_or(request.l1_bytes, chip.cube.l1_bytes) - kSpareL1Bytes - in_l1(request.a, single.m) -
                 in_l1(request.b, single.n);
  // Scales take a sixteenth more at most.
  const Int blocks = l1 / ((a_bytes + b_bytes) * (request.scaled ? 17 : 16) / 16);
  const Int step = std::clamp<Int>(blocks / 2, 1, std::min<Int>(parts(single.k, base->k), 4));
  const auto narrow = [](Int value) { return static_cast<std::int32_t>(value); };
  tiling = given;
  tiling.usedCoreNum = narrow(std::min(
      parts(shape.m, single.m) * parts(shape.n, single.n) * parts(shape.k, single.k), request.cores));
  tiling.M = narrow(given_or(given.M, shape.m));
  tiling.N = narrow(given_or(given.N, shape.n));
  tiling.Ka = narrow(given_or(given.Ka, shape.k));
  tiling.Kb = narrow(given_or(given.Kb, shape.k));
  std::tie(tiling.singleCoreM, tiling.singleCoreN, tiling.singleCoreK) =
      std::tuple(narrow(single.m), narrow(single.n), narrow(single.k));
  std::tie(tiling.baseM, tiling.baseN, tiling.baseK) =
      std::tuple(narrow(base->m), narrow(base->n), narrow(base->k));
  tiling.stepM = tiling.stepN = tiling.batchM = tiling.batchN = tiling.singleBatchM = tiling.singleBatchN = 1;
  tiling.stepKa = tiling.stepKb = narrow(step);
  tiling.depthA1 = tiling.depthB1 = narrow(blocks >= 2 ? 2 * step : 1);
  tiling.dbL0A = 2 * a_bytes <= chip.cube.l0_bytes ? 2 : 1;
  tiling.dbL0B = 2 * b_bytes <= chip.cube.l0_bytes ? 2 : 1;
  tiling.dbL0C = 2 * base->m * base->n * 4 <= given_or(request.l0c_bytes, chip.cube.l0c_bytes) ? 2 : 1;
  tiling.shareL1Size = narrow(tiling.depthA1 * (a_bytes + b_bytes));
  tiling.shareL0CSize = narrow(tiling.dbL0C * base->m * base->n * 4);
  return true;
}

}  // namespace ascsim::api
