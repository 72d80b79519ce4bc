#include "sim/library/matmul/engine.h"

#include <fmt/core.h>

#include <numeric>

#include "models/isa/cube/composed.h"
#include "models/isa/cube/copies.h"
#include "sim/library/resources/resources.h"

namespace ascsim::api::matmul {
namespace {

using isa::UbRef;
using isa::cube::kFractalBytes, isa::cube::kFractalRows, isa::cube::Product;

/// At the bottom of the objects' part of L1: two buffers for biases and quantisation words.
constexpr std::uint64_t kRowBytes = 4 << 10;

const Constraint& kBlockFits = constrain(
    {.calls = "Matmul",
     .rule = "A block of A, of B and of the result fits in what the kernel leaves of L1, L0A, L0B and L0C",
     .kind = Kind::out_of_bounds,
     .breach = Breach::stop});
const Constraint& kHasSums =
    constrain({.calls = "Matmul::GetTensorC, Matmul::Iterate with enPartialSum",
               .rule = "An Iterate comes first, and no other object has needed its part of L0C since",
               .breach = Breach::stop});
const Constraint& kHasWord =
    constrain({.calls = "Matmul",
               .rule = "A result that is quantised has SetQuantScalar or SetQuantVector before it",
               .breach = Breach::stop});

isa::Tickets& tickets() { return isa::block_local<isa::Tickets>(); }

/// What the kernel's own buffers leave of a memory.
Range spare(Space space, std::uint64_t alignment, std::uint64_t from_top = 0) {
  const std::uint64_t end = capacity_of(space, active_chip()) - from_top;
  return {std::min(round_up(resources().taken[space], alignment), end), end};
}

/// The n-th of up to `most` equal parts, each of at least `bytes`.
Range slot_in(Space space, std::uint64_t alignment, std::uint64_t bytes, std::uint64_t most,
              std::uint64_t turn) {
  const Range room = spare(space, alignment);
  if (bytes > room.size()) {
    breach(kBlockFits,
           fmt::format("Matmul needs {} bytes of {} for one block, and {} are free", bytes, name(space),
                       room.size()),
           "use a smaller baseM, baseN or baseK");
  }
  const std::uint64_t slots = std::min(room.size() / round_up(bytes, alignment), most);
  const std::uint64_t begin = room.begin + turn % slots * (room.size() / slots / alignment * alignment);
  return {begin, begin + bytes};
}

UbRef at(Space space, Range bytes) { return UbRef::at(space, static_cast<std::uint32_t>(bytes.begin)); }
DType sum_type(DType input) { return input == DType::i8 || input == DType::i4 ? DType::i32 : DType::f32; }
std::uint64_t at_least_one(std::int32_t value) { return std::max(value, 1); }

QuantMode_t mode_for(const MatmulProblem& problem, DType from, DType to) {
  using enum DType;
  const bool per_column = problem.words.is_set;
  const bool scaled = per_column || problem.has_word;
  if (from == to && (!scaled || to == i32)) return NoQuant;
  if (from == f32 && !scaled && size_of(to) == 2) return to == f16 ? F322F16 : F322BF16;
  if (!scaled)
    breach(kHasWord, fmt::format("Matmul cannot turn {} into {} without a scale", name(from), name(to)));
  const QuantMode_t mode = from == i32     ? (to == f16    ? DEQF16
                                              : to == bf16 ? QS322BF16_PRE
                                                           : REQ8)
                           : to == f16     ? QF322F16_PRE
                           : to == bf16    ? QF322BF16_PRE
                           : to == f32     ? QF322F32_PRE
                           : to == f8_e4m3 ? QF322FP8_PRE
                           : to == hif8    ? QF322HIF8_PRE
                                           : QF322B8_PRE;
  return static_cast<QuantMode_t>(mode + (per_column ? 1 : 0));
}

}  // namespace

/// As the tiling says, unless that does not fit.
std::array<Engine::Cut, 2> Engine::cut(const Pass& pass, const std::array<Operand, 2>& operands,
                                       std::uint64_t base_k) {
  const TCubeTiling& tiling = pass.problem.tiling;
  const MatmulConfig& config = pass.problem.traits->constants.cfg;
  const Range room = spare(Space::l1, kFractalBytes, std::max(pass.tscm_bytes, resources().tscm_bytes));
  std::array<Cut, 2> cuts;
  for (const std::uint64_t most_slots : {0, 2, 1}) {
    std::uint64_t next = room.begin + 2 * kRowBytes;
    for (const bool is_b : {false, true}) {
      const Operand& operand = operands[is_b];
      const std::uint64_t base = is_b ? tiling.baseN : tiling.baseM;
      const bool in_chunks =
          most_slots == 0 && (config.doMultiDataLoad || config.doSpecialMDL) && !operand.has_callback();
      const std::uint64_t step = in_chunks && base % operand.outer_unit() == 0
                                     ? at_least_one(is_b ? tiling.stepN : tiling.stepM)
                                     : 1;
      const std::uint64_t step_k = in_chunks ? at_least_one(is_b ? tiling.stepKb : tiling.stepKa) : 1;
      const std::uint64_t depth = at_least_one(is_b ? tiling.depthB1 : tiling.depthA1);
      Cut& each =
          cuts[is_b] = {base * step, base_k * step_k,
                        most_slots != 0 ? most_slots : std::max<std::uint64_t>(depth / (step * step_k), 1)};
      each.bytes = operand.l1_bytes(
          std::min<std::uint64_t>(each.outer, is_b ? tiling.singleCoreN : tiling.singleCoreM),
          std::min<std::uint64_t>(each.k, tiling.singleCoreK));
      each.begin = std::exchange(next, next + each.slots * each.bytes);
    }
    // A tiling may fill all of L1 if there is no bias.
    if (next <= room.end) return cuts;
    if (next - 2 * kRowBytes > room.end || pass.problem.bias.is_set || pass.problem.words.is_set) continue;
    for (Cut& each : cuts) each.begin -= 2 * kRowBytes;
    return cuts;
  }
  breach(kBlockFits, fmt::format("Matmul needs {} bytes of L1 for one block of A and of B, and {} are free",
                                 cuts[0].bytes + cuts[1].bytes + 2 * kRowBytes, room.size()));
  return cuts;
}

std::optional<Range> Engine::room_for_sums(const Pass& pass, const Block& block) const {
  const TCubeTiling& tiling = pass.problem.tiling;
  const auto padded = [&](bool is_b, std::uint64_t extent) {
    return round_up(extent, Operand(pass.problem, is_b).outer_unit());
  };
  // By the tiling's block, so that a tail takes the same turns.
  const std::uint64_t bytes =
      sizeof(float) *
      padded(false, std::max<std::uint64_t>(std::min(tiling.baseM, tiling.singleCoreM), block.m.size())) *
      padded(true, std::max<std::uint64_t>(std::min(tiling.baseN, tiling.singleCoreN), block.n.size()));
  constexpr std::uint64_t kMostSlots = 4;
  for (std::uint64_t turn = sums_turn_; turn < sums_turn_ + kMostSlots; ++turn) {
    const Range slot = slot_in(Space::l0c, isa::cube::kResultFractalBytes, bytes, kMostSlots, turn);
    if (!l0c_.is_held(slot, pass.owner)) return slot;
  }
  return std::nullopt;
}

bool Engine::has_room(const Pass& pass, const Block& block) const {
  return room_for_sums(pass, block).has_value();
}

std::pair<UbRef, Arena::Key> Engine::bring(const Pass& pass, const Operand& operand, std::size_t side,
                                           const Cut& cut, const Window& part, std::uint64_t base_k) {
  const TCubeTiling& tiling = pass.problem.tiling;
  const Space space = side == 0 ? Space::l0a : Space::l0b;
  const Arena::Key key{pass.number, side, part.outer.begin, part.k.begin};
  if (const Arena::Tenant* there = l0_[side].find(key)) return {at(space, there->bytes), key};
  const std::uint64_t base = side == 0 ? tiling.baseM : tiling.baseN;
  const std::uint64_t single = side == 0 ? tiling.singleCoreM : tiling.singleCoreN;
  const auto around = [](Range inner, std::uint64_t unit, std::uint64_t end) {
    const std::uint64_t begin = inner.begin / unit * unit;
    return Range{begin, std::min(begin + unit, end)};
  };
  const Window chunk{around(part.outer, cut.outer, single), around(part.k, cut.k, tiling.singleCoreK)};
  const Arena::Key chunk_key{pass.number, side, chunk.outer.begin, chunk.k.begin};
  Stream& stream = streams_[side];
  if (stream.in_use != chunk_key) l1_.release(std::exchange(stream.in_use, chunk_key));
  Range in_l1;
  if (const Arena::Tenant* there = l1_.find(chunk_key)) {
    in_l1 = there->bytes;
  } else if (cut.bytes != 0) {
    in_l1.begin = cut.begin + stream.turn++ % cut.slots * cut.bytes;
    in_l1.end = in_l1.begin + cut.bytes;
    l1_.claim(in_l1, chunk_key, Pipe::mte1);
    operand.fetch(at(Space::l1, in_l1), chunk, base, base_k);
    tickets().hand_over(Pipe::mte2, Pipe::mte1);
  }
  const std::uint64_t bytes =
      operand.matrix_bytes(std::min(base, single), std::min<std::uint64_t>(base_k, tiling.singleCoreK));
  const Range slot = slot_in(space, kFractalBytes, bytes,
                             (side == 0 ? tiling.dbL0A : tiling.dbL0B) == 1 ? 1 : 2, stream.l0_turn++);
  l0_[side].claim(slot, key, Pipe::m);
  operand.load(at(space, slot), at(Space::l1, in_l1), chunk, part);
  return {at(space, slot), key};
}

UbRef Engine::bring_row(const Pass& pass, const MatmulTensor& row, Range bytes, Pipe reader) {
  if (row.is_local) return row.local + bytes.begin;
  if (bytes.size() > kRowBytes)
    breach(kBlockFits, fmt::format("Matmul: a baseN of {} is too wide for a bias or quantisation words",
                                   pass.problem.tiling.baseN));
  const std::uint64_t begin = spare(Space::l1, kFractalBytes).begin + row_turn_ % 2 * kRowBytes;
  l1_.claim({begin, begin + kRowBytes}, {pass.number, 2, ++row_turn_}, reader);
  const UbRef place = at(Space::l1, {begin});
  isa::cube::to_nz(place, row.gm + static_cast<std::int64_t>(bytes.begin), DType::u8,
                   {1, 1, static_cast<std::uint32_t>(bytes.size()), 0, 1, 1, 1, 0}, false);
  tickets().hand_over(Pipe::mte2, reader);
  return place;
}

UbRef Engine::bring_bias(const Pass& pass, Range columns, std::uint64_t padded) {
  const Arena::Key key{pass.number, columns.begin};
  if (const Arena::Tenant* there = bias_table_.find(key)) return at(Space::bias_table, there->bytes);
  const DType type = pass.problem.traits->bias.type;
  const UbRef from = bring_row(pass, pass.problem.bias,
                               {columns.begin * size_of(type), columns.end * size_of(type)}, Pipe::mte1);
  const Range slot = slot_in(Space::bias_table, 64, padded * sizeof(float), 2, row_turn_);
  bias_table_.claim(slot, key, Pipe::m);
  isa::cube::copy(at(Space::bias_table, slot), from, type,
                  {round_up(columns.size(), kFractalRows) * size_of(type)});
  l1_.release({pass.number, 2, row_turn_});
  return at(Space::bias_table, slot);
}

void Engine::compute(const Pass& pass, const Block& block, bool adds, const MatmulTensor& own_sums) {
  const MatmulProblem& problem = pass.problem;
  const std::array operands{Operand(problem, false), Operand(problem, true)};
  const std::uint64_t base_k =
      round_up(problem.tiling.baseK, std::lcm(operands[0].k_unit(), operands[1].k_unit()));
  const std::array<Cut, 2> cuts = cut(pass, operands, base_k);
  const std::uint64_t m = round_up(block.m.size(), operands[0].outer_unit());
  const std::uint64_t n = round_up(block.n.size(), operands[1].outer_unit());
  Sums& sums = sums_[pass.owner];
  if (own_sums.is_set) {
    sums = {block, own_sums.local, m};
  } else if (!adds || sums.rows == 0) {
    // Without room, the object whose sums are lost is told so when it asks for them.
    const Range slot =
        room_for_sums(pass, block)
            .value_or(slot_in(Space::l0c, isa::cube::kResultFractalBytes, m * n * sizeof(float), 1, 0));
    if (l0c_.abandon(pass.owner)) isa::issue(isa::Sync::barrier(Pipe::m));
    sums = {block, at(Space::l0c, slot), m, {pass.number, ++sums_turn_}};
    if (l0c_.claim(slot, sums.key, Pipe::fix, pass.owner)) isa::issue(isa::Sync::barrier(Pipe::m));
    adds = false;
  } else if (Arena::Tenant* const last = l0c_.find(sums.key)) {
    if (std::exchange(last->holder, pass.owner) == nullptr) tickets().hand_over(Pipe::fix, Pipe::m);
  } else {
    breach(kHasSums, "Iterate is to add to sums that another Matmul object has overwritten in L0C");
  }
  isa::cube::set_hf32(problem.hf32);
  isa::cube::set_hf32_rounding(!problem.hf32_to_zero);
  const DType type = problem.traits->a.type;
  Product product{.c = sums.place,
                  .c_type = sum_type(type),
                  .a_type = type,
                  .b_type = problem.traits->b.type,
                  .m = static_cast<std::uint32_t>(m),
                  .n = static_cast<std::uint32_t>(n),
                  .kind = problem.a_scales.is_set  ? Product::Kind::scaled
                          : problem.indices.is_set ? Product::Kind::sparse
                                                   : Product::Kind::plain,
                  .start = adds ? Product::Start::result : Product::Start::zero,
                  .k_aligned = !operands[0].is_k_inner()};
  if (!adds && problem.bias.is_set && block.k.begin == 0) {
    product.bias = bring_bias(pass, block.n, n);
    product.start = Product::Start::bias;
  }
  for (std::uint64_t first = block.k.begin; first < block.k.end; first += base_k) {
    const Range k{first, std::min(first + base_k, block.k.end)};
    isa::issuer().spend(active_chip().cube.matmul_step_cycles);
    const auto [a, a_key] = bring(pass, operands[0], 0, cuts[0], {block.m, k}, base_k);
    const auto [b, b_key] = bring(pass, operands[1], 1, cuts[1], {block.n, k}, base_k);
    tickets().hand_over(Pipe::mte1, Pipe::m);
    if (product.start == Product::Start::result && m * n < 10ULL * kFractalRows * kFractalRows)
      isa::issue(isa::Sync::barrier(Pipe::m));
    std::tie(product.a, product.b, product.k) = std::tuple(a, b, static_cast<std::uint32_t>(k.size()));
    isa::cube::mmad(product);
    const isa::Ticket done = tickets().mark(Pipe::m, Pipe::mte1);
    l0_[0].release(a_key, done);
    l0_[1].release(b_key, done);
    if (std::exchange(product.start, Product::Start::result) == Product::Start::bias)
      bias_table_.release({pass.number, block.n.begin}, done);
  }
  isa::cube::set_hf32(false);
}

void Engine::store(const Pass& pass, const Block& part, const Target& target) {
  const MatmulProblem& problem = pass.problem;
  const MatmulTraits& traits = *problem.traits;
  const Sums sums = sums_[pass.owner];
  if (l0c_.find(sums.key) == nullptr)
    breach(kHasSums, "GetTensorC finds no result of this object in L0C",
           "call it after each Iterate, before another object iterates");
  const std::uint64_t size = size_of(traits.c.type);
  using Layout = isa::cube::Drain::Layout;
  const Layout layout = traits.c.format == CubeFormat::NZ             ? Layout::nz
                        : traits.c.format == CubeFormat::COLUMN_MAJOR ? Layout::columns
                                                                      : Layout::rows;
  const bool splits = layout == Layout::nz && traits.constants.cfg.isEnableChannelSplit;
  const std::uint64_t width = splits ? 8 : size == 1 ? 32 : kFractalRows;
  const std::uint64_t stride = size * (layout == Layout::rows ? target.columns
                                       : layout == Layout::nz ? target.rows * width
                                                              : target.rows);
  const std::uint64_t offset = layout == Layout::rows ? target.row * stride + target.column * size
                               : layout == Layout::nz
                                   ? target.column / width * stride + target.row * width * size
                                   : target.column * stride + target.row * size;
  isa::cube::Drain drain{.src = sums.place + ((part.n.begin - sums.block.n.begin) / kFractalRows * sums.rows +
                                              part.m.begin - sums.block.m.begin) *
                                                 kFractalRows * sizeof(float),
                         .src_type = sum_type(traits.a.type),
                         .dst_type = traits.c.type,
                         .m = static_cast<std::uint32_t>(part.m.size()),
                         .n = static_cast<std::uint32_t>(round_up(part.n.size(), layout != Layout::nz ? 1
                                                                                 : splits             ? 8
                                                                                          : kFractalRows)),
                         .src_stride = static_cast<std::uint32_t>(sums.rows),
                         .dst_stride = stride,
                         .layout = layout,
                         .scale = problem.word,
                         .relu = traits.constants.cfg.enableRelu,
                         .split_channels = splits,
                         .halves = target.halves,
                         .second_ub = problem.sub_block != 0};
  if (problem.words.is_set)
    drain.scales =
        bring_row(pass, problem.words,
                  {part.n.begin * sizeof(std::uint64_t), part.n.end * sizeof(std::uint64_t)}, Pipe::fix);
  tickets().hand_over(Pipe::m, Pipe::fix);
  // It may write what the last one wrote.
  isa::issue(isa::Sync::barrier(Pipe::fix));
  isa::CoreState& core = isa::core();
  const std::pair kernels(core.atomic_op, core.atomic_type);
  if (target.atomic != 0)
    std::tie(core.atomic_op, core.atomic_type) =
        std::pair(static_cast<isa::AtomicOp>(target.atomic), traits.c.type);
  if (traits.copy_out != nullptr && !target.place.is_local) {
    const AscendC::DataCopyOutParams params{
        static_cast<std::uint16_t>(ceil_div(drain.n, kFractalRows)),
        static_cast<std::uint16_t>(std::uint64_t{drain.m} * kFractalRows * sizeof(float) / kBlockBytes),
        0,
        static_cast<std::uint32_t>(target.columns),
        static_cast<std::uint16_t>(drain.n),
        false,
        problem.word,
        drain.scales.address()};
    const AscendC::LocalTensor<std::int8_t> block(LocalView{drain.src, 0, AscendC::TPosition::CO1});
    traits.copy_out((target.place.gm + static_cast<std::int64_t>(offset)).address, block, &params,
                    problem.user_tiling, problem.user_data);
  } else {
    drain.quantisation = mode_for(problem, drain.src_type, drain.dst_type);
    target.place.is_local ? isa::cube::fixpipe(target.place.local + offset, drain)
                          : isa::cube::fixpipe(target.place.gm + static_cast<std::int64_t>(offset), drain);
  }
  std::tie(core.atomic_op, core.atomic_type) = kernels;
  // Another object may load a result that is left in L1.
  if (target.place.is_local && !target.place.local.in_ub()) tickets().hand_over(Pipe::fix, Pipe::mte1);
  l0c_.release(sums.key);
}

void Engine::end(const void* owner) {
  for (Arena* arena : {&l1_, &l0_[0], &l0_[1], &bias_table_, &l0c_}) arena->vacate(owner);
  sums_.erase(owner);
}

}  // namespace ascsim::api::matmul
