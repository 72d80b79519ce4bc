#include "sim/library/matmul/blocks.h"

#include <fmt/core.h>

#include "sim/library/resources/resources.h"

namespace ascsim::api::matmul {
namespace {

const Constraint& kWholeBatches =
    constrain({.calls = "Matmul::IterateBatch, Matmul::IterateNBatch",
               .rule = "batchA and batchB are above 0, and one is a multiple of the other",
               .breach = Breach::stop});

std::vector<Range> cut(std::uint64_t extent, std::uint64_t base) {
  std::vector<Range> parts;
  for (std::uint64_t begin = 0; begin < extent; begin += base)
    parts.push_back({begin, std::min(begin + base, extent)});
  return parts;
}

MatmulTensor advanced(MatmulTensor tensor, std::uint64_t elements, DType type) {
  const std::uint64_t bytes = elements * bits_of(type) / 8;
  tensor.gm = tensor.gm + static_cast<std::int64_t>(bytes);
  tensor.local = tensor.local + bytes;
  return tensor;
}

/// A tensor of matrices whose rows have `d` elements: B batches of S rows, with N times G matrices side by
/// side.
struct Shape {
  LayoutMode layout;
  std::uint64_t b, s, heads, d;

  bool interleaves() const { return layout == LayoutMode::BSNGD || layout == LayoutMode::SBNGD; }
  std::int32_t pitch() const {
    return static_cast<std::int32_t>((layout == LayoutMode::SBNGD ? b : 1) * heads * d);
  }
  std::uint64_t start_of(std::uint64_t matrix) const {
    return layout == LayoutMode::SBNGD ? matrix * d : matrix / heads * s * heads * d + matrix % heads * d;
  }
};

Shape shape_of(LayoutMode layout, std::int32_t b, std::int32_t s, std::int32_t n, std::int32_t g,
               std::int32_t d) {
  const auto count = [](std::int32_t value) { return static_cast<std::uint64_t>(std::max(value, 1)); };
  return {layout, count(b), count(s), count(n) * count(g), count(d)};
}

}  // namespace

std::vector<Block> blocks_of(const MatmulProblem& problem, bool by_steps) {
  const TCubeTiling& tiling = problem.tiling;
  const MatmulPolicy policy = problem.traits->policy;
  const std::vector<Range> rows = cut(tiling.singleCoreM, tiling.baseM);
  const std::vector<Range> columns = cut(tiling.singleCoreN, tiling.baseN);
  const std::vector<Range> steps = cut(tiling.singleCoreK, by_steps ? tiling.baseK : tiling.singleCoreK);
  std::vector<Block> blocks;
  for (std::size_t i = 0; i < rows.size() * columns.size(); ++i) {
    const bool down_first = tiling.iterateOrder == 0;
    const Range m = rows[down_first ? i % rows.size() : i / columns.size()];
    const Range n = columns[down_first ? i / rows.size() : i % columns.size()];
    // The diagonal is that of the blocks, which need not be square.
    const std::uint64_t row = m.begin / tiling.baseM;
    const std::uint64_t column = n.begin / tiling.baseN;
    if ((policy == MatmulPolicy::upper_triangle && column < row) ||
        (policy == MatmulPolicy::lower_triangle && row < column))
      continue;
    for (const Range k : steps) blocks.push_back({m, n, k});
  }
  return blocks;
}

Block own_part(const MatmulProblem& problem, Block block, std::uint32_t sub_block) {
  const MatmulPolicy policy = problem.traits->policy;
  if (policy != MatmulPolicy::split_m && policy != MatmulPolicy::split_n) return block;
  Range& halved = policy == MatmulPolicy::split_m ? block.m : block.n;
  const std::uint64_t half = round_up(ceil_div(halved.size(), 2), policy == MatmulPolicy::split_m ? 1 : 16);
  (sub_block == 0 ? halved.end : halved.begin) = std::min(halved.begin + half, halved.end);
  return block;
}

Target alone(const MatmulProblem& problem, const Block& part, const MatmulTensor& place) {
  const MatmulTraits::Matrix& c = problem.traits->c;
  const bool in_blocks = c.format == CubeFormat::ND_ALIGN || c.position != AscendC::TPosition::GM;
  const std::uint64_t unit = c.format == CubeFormat::NZ ? std::max(16U, kBlockBytes / size_of(c.type))
                             : in_blocks                ? kBlockBytes / size_of(c.type)
                                                        : 1;
  return {place, 0, 0, round_up(part.m.size(), c.position == AscendC::TPosition::TSCM ? 16 : 1),
          round_up(part.n.size(), unit)};
}

Target target_of(const MatmulProblem& problem, const Block& part, const MatmulOutput& output) {
  const TCubeTiling& tiling = problem.tiling;
  const bool is_local = output.place.is_local;
  const std::uint64_t rows = problem.c_rows != 0 ? problem.c_rows : is_local ? tiling.singleCoreM : tiling.M;
  const std::uint64_t columns = problem.c_columns != 0 ? problem.c_columns
                                : is_local             ? tiling.singleCoreN
                                                       : tiling.N;
  Target target = alone(problem, output.sequential ? part : Block{{0, rows}, {0, columns}}, output.place);
  if (!output.sequential) std::tie(target.row, target.column) = std::pair(part.m.begin, part.n.begin);
  if (!is_local && problem.traits->c.format == CubeFormat::ND)
    target.columns = output.sequential ? part.n.size() : columns;
  target.atomic = output.atomic;
  return target;
}

std::vector<Member> members_of(const MatmulProblem& problem, const MatmulOutput& output,
                               const MatmulBatch& batch, std::uint64_t loop) {
  const MatmulTraits& traits = *problem.traits;
  const TCubeTiling& t = problem.tiling;
  const std::uint64_t count = std::max(batch.a, batch.b);
  if (std::min(batch.a, batch.b) == 0 || count % std::min(batch.a, batch.b) != 0)
    breach(kWholeBatches, fmt::format("IterateBatch: batchA is {} and batchB is {}", batch.a, batch.b));
  const Shape a = shape_of(traits.a.layout, t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG,
                           t.ALayoutInfoD);
  const Shape b = shape_of(traits.b.layout, t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG,
                           t.BLayoutInfoD);
  const Shape c = shape_of(traits.c.layout, t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG,
                           t.CLayoutInfoS2);
  if (t.CLayoutInfoG == 1 && std::max(t.ALayoutInfoG, t.BLayoutInfoG) > 1)
    stop(Kind::unsupported,
         "IterateBatch: ascsim lacks the sum over the G axis that a CLayoutInfoG of 1 asks for");
  MatmulProblem each = problem;
  std::tie(each.tiling.M, each.tiling.N, each.tiling.Ka, each.tiling.Kb) =
      std::tuple(t.singleCoreM, t.singleCoreN, t.singleCoreK, t.singleCoreK);
  if (a.interleaves()) (problem.a.transposed ? each.tiling.M : each.tiling.Ka) = a.pitch();
  if (b.interleaves()) (problem.b.transposed ? each.tiling.Kb : each.tiling.N) = b.pitch();
  const bool scatters = c.interleaves() && !output.sequential;
  each.c_rows = t.singleCoreM;
  each.c_columns = scatters ? c.pitch() : t.singleCoreN;
  const auto start = [](const Shape& shape, const MatmulTraits::Matrix& kind, std::uint64_t matrix,
                        std::uint64_t stride, std::uint64_t rows, std::uint64_t columns) {
    if (shape.interleaves()) return shape.start_of(matrix);
    if (kind.format == CubeFormat::NZ)
      return matrix * round_up(rows, 16) * round_up(columns, 256 / bits_of(kind.type));
    return matrix * (stride != 0 ? stride : rows * columns);
  };
  const Target whole =
      alone(each, {{0, std::uint64_t(t.singleCoreM)}, {0, std::uint64_t(t.singleCoreN)}}, {});
  std::vector<Member> members;
  for (std::uint64_t i = loop * count; i < (loop + 1) * count; ++i) {
    const auto [a_rows, a_columns] = problem.a.transposed ? std::pair(t.singleCoreK, t.singleCoreM)
                                                          : std::pair(t.singleCoreM, t.singleCoreK);
    const auto [b_rows, b_columns] = problem.b.transposed ? std::pair(t.singleCoreN, t.singleCoreK)
                                                          : std::pair(t.singleCoreK, t.singleCoreN);
    each.a = advanced(problem.a, start(a, traits.a, i * batch.a / count, batch.a_stride, a_rows, a_columns),
                      traits.a.type);
    each.b = advanced(problem.b, start(b, traits.b, i * batch.b / count, batch.b_stride, b_rows, b_columns),
                      traits.b.type);
    if (traits.constants.cfg.isBiasBatch)
      each.bias = advanced(problem.bias, i * t.singleCoreN, traits.bias.type);
    members.push_back(
        {each,
         {advanced(output.place, scatters ? c.start_of(i) : i * whole.rows * whole.columns, traits.c.type),
          output.atomic}});
  }
  return members;
}

}  // namespace ascsim::api::matmul
