#include <algorithm>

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
  return (a.block == b.block && in(Space::ub)) || (!both_atomic && in(Space::gm));
}

void append(std::vector<std::size_t>& to, const std::vector<std::size_t>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

}  // namespace

Words Op::words(Space space, bool written) const {
  const bool stores = kind == Kind::store || kind == Kind::atomic_store;
  const bool in_gm = written ? stores : kind == Kind::load;
  Words set;
  if (in_gm != (space == Space::gm) || kind == (written ? Kind::get_value : Kind::set_value)) return set;
  for (std::uint32_t row = 0; row < rows; ++row) {
    for (std::uint32_t word = 0; word < row_words; ++word) {
      if (kind == Kind::adds && (mask >> (row * 8 + word) & 1) == 0) continue;
      set.set(written ? dst + row * dst_stride + word : src + row * src_stride + word);
    }
  }
  return set;
}

Oracle::Oracle(const Program& program)
    : arch_(program.arch), auto_sync_(program.auto_sync), blocks_(program.blocks) {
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
    for (std::uint32_t block = 0; block < blocks_.size(); ++block) append(nodes, everything(block));
    const std::size_t all = node(nodes);
    for (Block& block : blocks_) block.pipes[Pipe::s].holds_back.push_back(all);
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
