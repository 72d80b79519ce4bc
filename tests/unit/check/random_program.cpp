#include "tests/unit/check/random_program.h"

#include <algorithm>

#include "kernel_operator.h"

namespace ascsim::test {
namespace {

using isa::Sync;
using Kind = Op::Kind;

class Generator {
 public:
  explicit Generator(std::mt19937& random) : random_(random), program_(empty_program()), oracle_(program_) {}

  Program generate() {
    for (std::uint32_t left = 6 + below(20); left > 0; --left) {
      const Op op = access();
      if (below(3) == 0) stray_sync(op.block);
      for (const Op& earlier : oracle_.unordered(op)) {
        if (below(16) != 0) order(earlier, op);
      }
      emit(op);
    }
    for (Op wait : open_waits_) emit(wait);
    return program_;
  }

 private:
  std::uint32_t below(std::uint32_t limit) { return random_() % limit; }

  Program empty_program() {
    const bool has_cube = below(2) == 0;
    return {below(2) == 0 ? Arch::dav_2201 : Arch::dav_3510,
            below(2) == 0,
            below(3) + (has_cube ? 0 : 1),
            has_cube,
            {}};
  }

  bool is_cube(std::uint32_t block) const { return block == program_.blocks; }

  Pipe any_pipe(std::uint32_t block) {
    constexpr Pipe kOfCube[] = {Pipe::mte2, Pipe::mte1, Pipe::m, Pipe::fix};
    return (is_cube(block) ? kOfCube : kVectorCorePipes)[below(4)];
  }

  void emit(const Op& op) {
    program_.ops.push_back(op);
    oracle_.add(op);
  }
  void emit(std::uint32_t block, const Sync& sync) { emit({.block = block, .sync = sync}); }

  Op cube_access() {
    const bool are_linked = program_.arch == Arch::dav_3510 && program_.blocks == 2;
    const auto kind = static_cast<Kind>(static_cast<int>(are_linked ? Kind::to_l1 : Kind::stage) +
                                        below(are_linked ? 7 : 5));
    Op op{.kind = kind,
          .block = program_.blocks,
          .pipe = kind == Kind::mmad ? Pipe::m : Pipe::mte1,
          .dst = below(kFractals),
          .src = below(kFractals)};
    if (kind == Kind::to_l1 || kind == Kind::stage) {
      op.pipe = kind == Kind::stage ? Pipe::mte2 : Pipe::mte3;
      op.block = kind == Kind::stage ? op.block : below(2);
      op.src = kind == Kind::stage ? below(400) : 8 * below(16);
    } else if (kind == Kind::drain || kind == Kind::drain_to_ub) {
      op.pipe = Pipe::fix;
      op.rows = 1 + below(4);
      op.row_words = 16;
      op.dst_stride = 16 + 8 * below(3);
      op.dst = kind == Kind::drain ? below(400) : 8 * below(16);
    }
    return op;
  }

  Op access() {
    if (program_.has_cube && (program_.blocks == 0 || below(2) == 0)) return cube_access();
    constexpr Kind kKinds[] = {Kind::load, Kind::load, Kind::store, Kind::store,     Kind::atomic_store,
                               Kind::adds, Kind::adds, Kind::adds,  Kind::get_value, Kind::set_value};
    Op op{.kind = kKinds[below(std::size(kKinds))], .block = below(program_.blocks)};
    const auto ub_place = [&] { return 8 * below(16); };
    if (op.kind == Kind::get_value || op.kind == Kind::set_value) {
      op.dst = op.src = below(160);
      op.row_words = 1;
      op.raw_pointer = below(3) == 0;
    } else if (op.kind == Kind::adds) {
      op.pipe = Pipe::v;
      op.rows = 8;
      op.mask = below(2) == 0 ? ~0ULL >> below(64) : (std::uint64_t{random_()} << 32 | random_()) | 1;
      op.dst_stride = op.src_stride = 8 + 8 * below(2);
      op.dst = op.src = ub_place();
      // Operands coincide or do not touch.
      if (below(2) == 0) (below(2) == 0 ? op.dst : op.src) += 128;
    } else {
      const bool load = op.kind == Kind::load;
      op.pipe = load ? Pipe::mte2 : Pipe::mte3;
      op.rows = 1 + below(4);
      op.row_words = load ? 8 + 8 * below(2) : 1 + below(16);
      (load ? op.dst : op.src) = ub_place();
      (load ? op.dst_stride : op.src_stride) = round_up(op.row_words, 8) + 8 * below(3);
      (load ? op.src : op.dst) = below(400);
      (load ? op.src_stride : op.dst_stride) = op.row_words + below(24);
    }
    return op;
  }

  void event(std::uint32_t block, Pipe from, Pipe to) {
    if (from == to) return;
    if (program_.arch == Arch::dav_3510 && from != Pipe::s && to != Pipe::s && below(3) == 0) {
      const int id = static_cast<int>(below(4));
      for (const Sync& sync :
           {Sync::lock(from, id), Sync::unlock(from, id), Sync::lock(to, id), Sync::unlock(to, id)})
        emit(block, sync);
      return;
    }
    emit(block, Sync::set_flag(from, to, 0));
    emit(block, Sync::wait_flag(from, to, 0));
  }

  /// Each flag is used once. When they run out, the race stays.
  void cross(const Op& earlier) {
    if (cross_flags_ == 11) return;
    const Pipe from = earlier.pipe == Pipe::s ? Pipe::mte3 : earlier.pipe;
    event(earlier.block, earlier.pipe, from);
    for (const bool sets : {true, false}) {
      for (std::uint32_t block = 0; block <= program_.blocks; ++block) {
        if ((is_cube(block) == is_cube(earlier.block)) != sets) continue;
        emit(block, sets ? Sync::cross_set(from, isa::CrossCoreMode::both_kinds, cross_flags_)
                         : Sync::cross_wait(Pipe::s, cross_flags_));
      }
    }
    ++cross_flags_;
  }

  void order(const Op& earlier, const Op& later) {
    if (is_cube(earlier.block) != is_cube(later.block)) return cross(earlier);
    if (earlier.block != later.block) return emit({.kind = Kind::sync_all});
    const std::uint32_t choice = below(10);
    if (choice == 0) return emit(later.block, Sync::barrier_all());
    if (choice <= 3) {
      const Pipe via = any_pipe(later.block);
      event(later.block, earlier.pipe, via);
      event(later.block, via, later.pipe);
    } else if (earlier.pipe == later.pipe) {
      emit(later.block, Sync::barrier(later.pipe));
    } else {
      event(later.block, earlier.pipe, later.pipe);
    }
  }

  /// Sets a flag to be waited for much later, or waits for such a one.
  void stray_sync(std::uint32_t block) {
    const Pipe from = any_pipe(block);
    const Pipe to = any_pipe(block);
    if (from == to) return;
    const auto open = std::ranges::find_if(open_waits_, [&](const Op& wait) {
      return wait.block == block && (wait.sync.from() == from || wait.sync.to() == to);
    });
    if (open == open_waits_.end()) {
      emit(block, Sync::set_flag(from, to, 1));
      open_waits_.push_back({.block = block, .sync = Sync::wait_flag(from, to, 1)});
    } else {
      emit(*open);
      open_waits_.erase(open);
    }
  }

  std::mt19937& random_;
  Program program_;
  Oracle oracle_;
  std::vector<Op> open_waits_;
  int cross_flags_ = 0;
};

template <class T>
AscendC::LocalTensor<T> fractal(AscendC::TPosition position, std::uint32_t number) {
  const std::uint32_t bytes = position == AscendC::TPosition::CO1 ? 1024 : 512;
  return {position, number * bytes, static_cast<std::uint32_t>(bytes / sizeof(T))};
}

void run_cube_op(const Op& op, const AscendC::LocalTensor<std::int32_t>& ub,
                 const AscendC::GlobalTensor<std::int32_t>& global) {
  using namespace AscendC;
  static constexpr FixpipeConfig kToUb{CO2Layout::ROW_MAJOR, true};
  const auto sums =
      fractal<std::int32_t>(TPosition::CO1, op.kind == Kind::mmad ? op.dst : op.src % kFractals);
  const FixpipeParamsV220 rows(16, op.rows, 16, op.dst_stride, false);
  if (op.kind == Kind::to_l1) DataCopy(fractal<std::int32_t>(TPosition::A1, op.dst), ub[op.src], 8);
  if (op.kind == Kind::stage) DataCopy(fractal<std::int32_t>(TPosition::A1, op.dst), global[op.src], 8);
  if (op.kind == Kind::load_a || op.kind == Kind::load_b) {
    LoadData(fractal<std::int8_t>(op.kind == Kind::load_a ? TPosition::A2 : TPosition::B2, op.dst),
             fractal<std::int8_t>(TPosition::A1, op.src), LoadData2DParams(0, 1, 1, 0, 0, false, 0));
  }
  if (op.kind == Kind::mmad)
    Mmad(sums, fractal<std::int8_t>(TPosition::A2, op.src), fractal<std::int8_t>(TPosition::B2, op.src),
         MmadParams(16, 16, 32, 0, false, true));
  if (op.kind == Kind::drain) Fixpipe(global[op.dst], sums, rows);
  if (op.kind == Kind::drain_to_ub) Fixpipe<std::int32_t, std::int32_t, kToUb>(ub[op.dst], sums, rows);
}

/// So that no program reads what nothing wrote.
void fill_cube_memories() {
  using namespace AscendC;
  for (const Kind kind : {Kind::stage, Kind::load_a, Kind::load_b, Kind::mmad}) {
    for (std::uint32_t at = 0; at < kFractals; ++at) {
      if (kind == Kind::stage)
        Fill(fractal<std::int32_t>(TPosition::A1, at),
             InitConstValueParams<std::int32_t>(1, 16, 0, 0x01020304));
      if (kind != Kind::stage) run_cube_op({.kind = kind, .dst = at, .src = at}, {}, {});
    }
    PipeBarrier<PIPE_ALL>();
  }
}

}  // namespace

Program random_program(std::mt19937& random) { return Generator(random).generate(); }

void run_block(const Program& program, std::int32_t* gm) {
  using namespace AscendC;
  LocalTensor<std::int32_t> ub(TPosition::VECCALC, 0, kUbWords);
  GlobalTensor<std::int32_t> global;
  global.SetGlobalBuffer(gm);
  std::int32_t carried = 1;
  const bool on_cube = isa::core().on_cube;
  if (on_cube) fill_cube_memories();
  if (program.mix().is_mixed()) SyncAll<false>();
  for (const Op& op : program.ops) {
    if (op.kind == Kind::sync_all && !on_cube) SyncAll();
    if (op.block != (on_cube ? program.blocks : GetBlockIdx())) continue;
    if (op.kind >= Kind::to_l1) run_cube_op(op, ub, global);
    const auto rows = static_cast<std::uint16_t>(op.rows);
    const auto gm_gap = [&](std::uint32_t stride) { return (stride - op.row_words) * 4; };
    const auto ub_gap = [&](std::uint32_t stride) { return (stride - op.row_words) / 8; };
    const auto word = [&](Mode mode) {
      const auto path = op.raw_pointer ? isa::ScalarPath::pointer : isa::ScalarPath::tensor;
      return static_cast<std::int32_t*>(isa::access_ub(isa::UbRef::at(op.dst * 4), 4, mode, path));
    };
    if (op.kind == Kind::sync) isa::issue(op.sync);
    if (op.kind == Kind::get_value) carried = (carried * 3 + *word(Mode::read)) % 1000;
    if (op.kind == Kind::set_value) *word(Mode::write) = carried;
    if (op.kind == Kind::load) {
      DataCopyPad(ub[op.dst], global[op.src],
                  DataCopyExtParams{rows, op.row_words * 4, gm_gap(op.src_stride), ub_gap(op.dst_stride), 0},
                  DataCopyPadExtParams<std::int32_t>{});
    }
    if (op.kind == Kind::atomic_store) SetAtomicAdd<std::int32_t>();
    if (op.kind == Kind::store || op.kind == Kind::atomic_store) {
      DataCopyPad(global[op.dst], ub[op.src],
                  DataCopyExtParams{rows, op.row_words * 4, ub_gap(op.src_stride), gm_gap(op.dst_stride), 0});
      DisableDmaAtomic();
    }
    if (op.kind == Kind::adds) {
      std::uint64_t mask[] = {op.mask, 0};
      const auto stride = static_cast<std::uint16_t>(op.dst_stride / 8);
      Adds(ub[op.dst], ub[op.src], carried, mask, 1, UnaryRepeatParams{stride, stride, 8, 8});
    }
  }
  if (program.mix().is_mixed()) SyncAll<false>();
}

}  // namespace ascsim::test
