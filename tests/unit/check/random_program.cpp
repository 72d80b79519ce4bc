#include "tests/unit/check/random_program.h"

#include <algorithm>

#include "kernel_operator.h"

namespace ascsim::test {
namespace {

using isa::Sync;
using Kind = Op::Kind;

class Generator {
 public:
  explicit Generator(std::mt19937& random)
      : random_(random),
        program_{below(2) == 0 ? Arch::dav_2201 : Arch::dav_3510, below(2) == 0, 1 + below(3), {}},
        oracle_(program_) {}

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
  Pipe any_pipe() { return kVectorCorePipes[below(4)]; }

  void emit(const Op& op) {
    program_.ops.push_back(op);
    oracle_.add(op);
  }
  void emit(std::uint32_t block, const Sync& sync) { emit({.block = block, .sync = sync}); }

  Op access() {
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

  void order(const Op& earlier, const Op& later) {
    if (earlier.block != later.block) return emit({.kind = Kind::sync_all});
    const std::uint32_t choice = below(10);
    if (choice == 0) return emit(later.block, Sync::barrier_all());
    if (choice <= 3) {
      const Pipe via = any_pipe();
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
    const Pipe from = any_pipe();
    const Pipe to = any_pipe();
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
};

}  // namespace

Program random_program(std::mt19937& random) { return Generator(random).generate(); }

void run_block(const Program& program, std::int32_t* gm) {
  using namespace AscendC;
  LocalTensor<std::int32_t> ub(TPosition::VECCALC, 0, kUbWords);
  GlobalTensor<std::int32_t> global;
  global.SetGlobalBuffer(gm);
  std::int32_t carried = 1;
  for (const Op& op : program.ops) {
    if (op.kind == Kind::sync_all) SyncAll();
    if (op.block != GetBlockIdx()) continue;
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
}

}  // namespace ascsim::test
