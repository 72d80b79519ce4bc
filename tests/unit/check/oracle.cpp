#include <algorithm>
#include <array>

#include "tests/unit/check/random_program.h"

namespace ascsim::test {
namespace {

using isa::Sync;
using isa::SyncKind;

bool conflict(const Op& a, const Op& b) {
  const auto in = [&](Space space) {
    return (a.words(space, true) & (b.words(space, true) | b.words(space, false))).any() ||
           (a.words(space, false) & b.words(space, true)).any();
  };
  const bool both_atomic = a.kind == Op::Kind::atomic_store && b.kind == a.kind;
  // The cube core writes the UB of the first vector core.
  const auto owner = [](const Op& op) { return op.kind == Op::Kind::drain_to_ub ? 0 : op.block; };
  return (owner(a) == owner(b) && in(Space::ub)) || (!both_atomic && in(Space::gm)) ||
         std::ranges::any_of(std::array{Space::l1, Space::l0a, Space::l0b, Space::l0c}, in);
}

void append(std::vector<std::size_t>& to, const std::vector<std::size_t>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

}  // namespace

std::optional<Space> Op::memory(bool written) const {
  using enum Space;
  switch (kind) {
    case Kind::load: return written ? ub : gm;
    case Kind::store:
    case Kind::atomic_store: return written ? gm : ub;
    case Kind::to_l1: return written ? l1 : ub;
    case Kind::stage: return written ? l1 : gm;
    case Kind::load_a: return written ? l0a : l1;
    case Kind::load_b: return written ? l0b : l1;
    case Kind::mmad: return written ? l0c : l0a;
    case Kind::drain: return written ? gm : l0c;
    case Kind::drain_to_ub: return written ? ub : l0c;
    default: return kind == (written ? Kind::get_value : Kind::set_value) ? std::nullopt : std::optional(ub);
  }
}

Words Op::words(Space space, bool written) const {
  Words set;
  if (memory(written) != space && (kind != Kind::mmad || written || space != Space::l0b)) return set;
  if (space != Space::ub && space != Space::gm) return set.set(written ? dst : src);
  for (std::uint32_t row = 0; row < rows; ++row) {
    for (std::uint32_t word = 0; word < row_words; ++word) {
      if (kind == Kind::adds && (mask >> (row * 8 + word) & 1) == 0) continue;
      set.set(written ? dst + row * dst_stride + word : src + row * src_stride + word);
    }
  }
  return set;
}

Oracle::Oracle(const Program& program)
    : arch_(program.arch), auto_sync_(program.auto_sync), blocks_(program.blocks + 1) {
  node({});
}

std::size_t Oracle::node(const std::vector<std::size_t>& after) {
  Nodes reached;
  for (const std::size_t each : after) reached |= ancestors_[each];
  ancestors_.push_back(reached.set(ancestors_.size()));
  return ancestors_.size() - 1;
}

std::vector<std::size_t> Oracle::before_start(std::uint32_t block, Pipe pipe) const {
  std::vector<std::size_t> nodes = blocks_[block].pipes[Pipe::s].holds_back;
  append(nodes, blocks_[block].pipes[pipe].holds_back);
  if (pipe == Pipe::s || (pipe == Pipe::v && arch_ == Arch::dav_3510))
    append(nodes, blocks_[block].pipes[pipe].ends);
  return nodes;
}

std::vector<std::size_t> Oracle::everything(std::uint32_t block) const {
  std::vector<std::size_t> nodes;
  for (const Lane& lane : blocks_[block].pipes.items) {
    append(nodes, lane.ends);
    append(nodes, lane.holds_back);
  }
  return nodes;
}

void Oracle::add_sync(std::uint32_t number, const Sync& sync) {
  Block& block = blocks_[number];
  Lane& lane = block.pipes[sync.pipe];
  const auto drained = [&] {
    std::vector<std::size_t> nodes = before_start(number, sync.pipe);
    append(nodes, lane.ends);
    return node(nodes);
  };
  if (sync.kind == SyncKind::cross_set) {
    const std::size_t set = drained();
    for (Block& other : blocks_) {
      if ((&other == &blocks_.back()) != (&block == &blocks_.back()))
        other.cross_sets[sync.id].push_back(set);
    }
    return;
  }
  if (sync.kind == SyncKind::cross_wait) return append(lane.holds_back, block.cross_sets[sync.id]);
  std::size_t& flag = block.flags[index(sync.from())][index(sync.to())][sync.id];
  if (sync.kind == SyncKind::set_flag) flag = drained();
  if (sync.kind == SyncKind::wait_flag) lane.holds_back.push_back(flag);
  if (sync.kind == SyncKind::barrier) lane.holds_back.push_back(drained());
  if (sync.kind == SyncKind::barrier_all) lane.holds_back.push_back(node(everything(number)));
  if (sync.kind == SyncKind::lock && block.unlocked_by[sync.id] != sync.pipe)
    lane.holds_back.push_back(block.unlock[sync.id]);
  if (sync.kind == SyncKind::unlock) {
    block.unlock[sync.id] = drained();
    block.unlocked_by[sync.id] = sync.pipe;
  }
}

bool Oracle::compiler_orders(const Op& earlier, const Op& later) const {
  if (!auto_sync_ || earlier.block != later.block) return false;
  if (earlier.raw_pointer && earlier.kind != Op::Kind::get_value) return false;
  if (later.raw_pointer) return later.kind == Op::Kind::get_value && earlier.pipe == Pipe::v;
  return earlier.pipe == Pipe::s || later.pipe == Pipe::s ||
         (earlier.pipe == Pipe::v && later.pipe == Pipe::v);
}

std::vector<Op> Oracle::unordered(const Op& op) const {
  Nodes finished;
  for (const std::size_t each : before_start(op.block, op.pipe)) finished |= ancestors_[each];
  std::vector<Op> found;
  for (const Placed& earlier : accesses_) {
    if (!finished.test(earlier.end) && conflict(earlier.op, op)) found.push_back(earlier.op);
  }
  return found;
}

void Oracle::add(const Op& op) {
  if (op.kind == Op::Kind::sync) return add_sync(op.block, op.sync);
  if (op.kind == Op::Kind::sync_all) {
    std::vector<std::size_t> nodes;
    for (std::uint32_t block = 0; block + 1 < blocks_.size(); ++block) append(nodes, everything(block));
    const std::size_t all = node(nodes);
    for (std::uint32_t block = 0; block + 1 < blocks_.size(); ++block)
      blocks_[block].pipes[Pipe::s].holds_back.push_back(all);
    return;
  }
  for (const Pipe pipe : kVectorCorePipes) {
    const auto inserted = [&](const Op& earlier) {
      return earlier.pipe == pipe && compiler_orders(earlier, op);
    };
    if (std::ranges::none_of(unordered(op), inserted)) continue;
    if (pipe == op.pipe) {
      add_sync(op.block, Sync::barrier(pipe));
    } else {
      add_sync(op.block, Sync::set_flag(pipe, op.pipe, 7));
      add_sync(op.block, Sync::wait_flag(pipe, op.pipe, 7));
    }
  }
  for (const Op& earlier : unordered(op)) races_.push_back({earlier, op});
  const std::size_t end = node(before_start(op.block, op.pipe));
  blocks_[op.block].pipes[op.pipe].ends.push_back(end);
  accesses_.push_back({op, end});
}

}  // namespace ascsim::test
