#include "sim/library/matmul/operand.h"

#include "models/isa/cube/copies.h"
#include "models/isa/cube/fractals.h"

namespace ascsim::api::matmul {
namespace {

using isa::cube::kFractalRows;

/// The indices of one row of a sparse fractal.
constexpr std::uint64_t kIndexRowBytes = 8;

/// One matrix of `rows` rows, to columns of fractals that are `height` rows apart.
isa::NdToNz one_matrix(std::uint64_t rows, std::uint64_t columns, std::uint64_t pitch, std::uint64_t height) {
  return {1,
          static_cast<std::uint16_t>(rows),
          static_cast<std::uint32_t>(columns),
          0,
          pitch,
          static_cast<std::uint16_t>(height),
          1,
          0};
}

}  // namespace

Operand::Operand(const MatmulProblem& problem, bool is_b)
    : problem_(problem),
      kind_(is_b ? problem.traits->b : problem.traits->a),
      matrix_(is_b ? problem.b : problem.a),
      scales_(is_b ? problem.b_scales : problem.a_scales),
      callback_(is_b ? problem.traits->copy_b : problem.traits->copy_a),
      type_(kind_.type),
      is_b_(is_b),
      is_sparse_(is_b && problem.indices.is_set),
      k_inner_((matrix_.transposed == is_b) != (kind_.format == CubeFormat::COLUMN_MAJOR) ||
               kind_.format == CubeFormat::VECTOR),
      c0_(isa::cube::c0_of(type_)),
      whole_outer_(is_b ? problem.tiling.N : problem.tiling.M),
      whole_k_(is_b ? problem.tiling.Kb : problem.tiling.Ka),
      single_outer_(is_b ? problem.tiling.singleCoreN : problem.tiling.singleCoreM) {}

std::uint64_t Operand::outer_unit() const {
  return k_inner_ ? kFractalRows : std::max<std::uint64_t>(c0_, kFractalRows);
}

std::uint64_t Operand::k_unit() const {
  if (scales_.is_set || problem_.indices.is_set) return kScaleDepth;
  return k_inner_ ? c0_ : std::max<std::uint64_t>(c0_, kFractalRows);
}

Range Operand::stored_k(Range k) const { return is_sparse_ ? Range{k.begin / 2, ceil_div(k.end, 2)} : k; }

std::uint64_t Operand::rows_in_l1(std::uint64_t outer, std::uint64_t k) const {
  return k_inner_ ? round_up(outer, kFractalRows) : round_up(k, std::max<std::uint64_t>(c0_, kFractalRows));
}

std::uint64_t Operand::matrix_bytes(std::uint64_t outer, std::uint64_t k) const {
  return bytes(round_up(outer, outer_unit()) * stored_k({0, round_up(k, k_unit())}).end);
}

std::uint64_t Operand::l1_bytes(std::uint64_t outer, std::uint64_t k) const {
  const std::uint64_t scales =
      scales_.is_set && !scales_.is_local ? round_up(outer, outer_unit()) * ceil_div(k, kScaleDepth) * 2 : 0;
  return (is_in_l1() ? 0 : matrix_bytes(outer, k)) + scales + (is_sparse_ ? matrix_bytes(outer, k) / 4 : 0);
}

/// Pairs of scales go as 16-bit elements, to fractals of 16 pairs that follow each other along k.
void Operand::fetch_scales(isa::UbRef l1, const Window& chunk) const {
  const std::uint64_t all_pairs = ceil_div(whole_k_, kScaleDepth);
  const std::uint64_t first = chunk.k.begin / kScaleDepth;
  const std::uint64_t pairs = ceil_div(chunk.k.size(), kScaleDepth);
  const auto at = [&](std::uint64_t pair) { return scales_.gm + static_cast<std::int64_t>(2 * pair); };
  if (kind_.scale_format == CubeFormat::NZ) {
    const isa::Loop rows{ceil_div(chunk.outer.size(), kFractalRows), all_pairs * kBlockBytes,
                         pairs * kBlockBytes};
    return isa::cube::copy(l1, at(chunk.outer.begin * all_pairs + first * kFractalRows), DType::u8,
                           {pairs * kBlockBytes, {rows}});
  }
  const bool by_columns = scales_.transposed == is_b_;
  isa::cube::to_nz(
      l1, at(by_columns ? chunk.outer.begin * all_pairs + first : first * whole_outer_ + chunk.outer.begin),
      DType::u16, one_matrix(pairs, chunk.outer.size(), by_columns ? all_pairs : whole_outer_, pairs),
      by_columns);
}

void Operand::fetch(isa::UbRef l1, const Window& chunk, std::uint64_t base_outer,
                    std::uint64_t base_k) const {
  const std::uint64_t own_bytes = is_in_l1() ? 0 : matrix_bytes(chunk.outer.size(), chunk.k.size());
  const Range k = stored_k(chunk.k);
  const auto [rows, columns] = k_inner_ ? std::pair(chunk.outer, k) : std::pair(k, chunk.outer);
  const std::uint64_t all_k = stored_k({0, whole_k_}).end;
  const std::uint64_t height = rows_in_l1(chunk.outer.size(), k.size());
  if (scales_.is_set && !scales_.is_local) fetch_scales(l1 + own_bytes, chunk);
  if (is_sparse_) {
    const std::uint64_t pitch = round_up(whole_outer_, kFractalRows) * kIndexRowBytes;
    isa::cube::copy(
        l1 + own_bytes,
        problem_.indices.gm + static_cast<std::int64_t>(k.begin / c0_ * pitch + rows.begin * kIndexRowBytes),
        DType::u8,
        {height * kIndexRowBytes, {isa::Loop{ceil_div(k.size(), c0_), pitch, height * kIndexRowBytes}}});
  }
  if (is_in_l1()) return;
  if (callback_ != nullptr) {
    const AscendC::LocalTensor<std::int8_t> block(LocalView{
        l1, static_cast<std::uint32_t>(own_bytes), is_b_ ? AscendC::TPosition::B1 : AscendC::TPosition::A1});
    const auto outer = static_cast<int>(chunk.outer.begin / base_outer),
               step = static_cast<int>(chunk.k.begin / base_k);
    const auto lines = static_cast<int>(chunk.outer.size()), depth = static_cast<int>(chunk.k.size());
    return is_b_ ? callback_(block, matrix_.gm.address, step, outer, depth, lines, problem_.user_tiling,
                             problem_.user_data)
                 : callback_(block, matrix_.gm.address, outer, step, lines, depth, problem_.user_tiling,
                             problem_.user_data);
  }
  if (kind_.format == CubeFormat::NZ) {
    const std::uint64_t pitch = round_up(k_inner_ ? whole_outer_ : all_k, kFractalRows) * kBlockBytes;
    return isa::cube::copy(
        l1, matrix_.gm + static_cast<std::int64_t>(columns.begin / c0_ * pitch + rows.begin * kBlockBytes),
        type_,
        {rows.size() * kBlockBytes, {isa::Loop{ceil_div(columns.size(), c0_), pitch, height * kBlockBytes}}});
  }
  const std::uint64_t pitch = bytes(k_inner_ ? all_k : whole_outer_);
  isa::cube::to_nz(
      l1, matrix_.gm + static_cast<std::int64_t>(rows.begin * pitch + bytes(columns.begin)), DType::u8,
      one_matrix(rows.size(), ceil_div(columns.size() * bits_of(type_), 8), pitch, height), false);
}

void Operand::load(isa::UbRef l0, isa::UbRef l1, const Window& chunk, const Window& part) const {
  const Window whole{{0, single_outer_}, {0, static_cast<std::uint64_t>(problem_.tiling.singleCoreK)}};
  const Window& held = is_in_l1() ? whole : chunk;
  const std::uint64_t height = is_in_l1() ? round_up(k_inner_ ? whole.outer.end : whole.k.end, kFractalRows)
                                          : rows_in_l1(held.outer.size(), stored_k(held.k).size());
  const std::uint64_t outer = part.outer.begin - held.outer.begin;
  const std::uint64_t k = stored_k(part.k).begin - stored_k(held.k).begin;
  const std::uint64_t offset = ((k_inner_ ? k : outer) / c0_ * height + (k_inner_ ? outer : k)) * kBlockBytes;
  const isa::UbRef from = (is_in_l1() ? matrix_.local : l1) + offset;
  const auto lines = static_cast<std::uint32_t>(round_up(part.outer.size(), outer_unit()));
  const auto depth = static_cast<std::uint32_t>(
      round_up(stored_k(part.k).size(), k_inner_ ? c0_ : std::max<std::uint64_t>(c0_, kFractalRows)));
  const auto c0 = static_cast<std::uint32_t>(c0_);
  const isa::UbRef beside = l1 + (is_in_l1() ? 0 : matrix_bytes(chunk.outer.size(), chunk.k.size()));
  if (is_sparse_) {
    for (std::uint64_t column = 0; column < depth / c0; ++column) {
      isa::cube::load_sparse(l0 + column * lines * kBlockBytes, from + column * height * kBlockBytes,
                             beside + offset / 4 + column * height * kIndexRowBytes, 0, lines / kFractalRows);
    }
    return;
  }
  isa::cube::move(l0, from, type_,
                  {(k_inner_ ? lines : depth) / kFractalRows,
                   (k_inner_ ? depth : lines) / c0,
                   1,
                   {.across = static_cast<std::int64_t>(height * kBlockBytes)},
                   isa::cube::steps_in(l0.space(), lines / kFractalRows, depth / c0),
                   !k_inner_});
  if (!scales_.is_set) return;
  const Window& scaled = scales_.is_local ? whole : chunk;
  const auto fractals = [](std::uint64_t count, std::uint64_t unit) {
    return static_cast<std::uint32_t>(ceil_div(count, unit));
  };
  const std::uint32_t pairs = fractals(part.k.size(), kScaleDepth);
  isa::cube::load_scales(
      l0, scales_.is_local ? scales_.local : beside,
      {fractals(part.outer.begin - scaled.outer.begin, kFractalRows),
       fractals(part.k.begin - scaled.k.begin, kScaleDepth), fractals(part.outer.size(), kFractalRows), pairs,
       static_cast<std::int32_t>(fractals(scaled.k.size(), kScaleDepth)), pairs});
}

}  // namespace ascsim::api::matmul
