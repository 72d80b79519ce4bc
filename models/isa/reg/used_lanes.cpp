#include "models/isa/reg/used_lanes.h"

#include <algorithm>

#include "models/isa/reg/support.h"

namespace ascsim::isa::reg {
namespace {

/// A number of leading bytes of a vector, or of leading bits of a mask.
using Prefix = std::uint16_t;

Prefix whole_lanes(std::uint32_t bytes, const RegisterOp& op) {
  const std::uint32_t lane = std::max(lane_bytes(op), 1U);
  return static_cast<Prefix>((bytes + lane - 1) & ~(lane - 1));
}

/// For each instruction, the prefix beyond which no lane is active.
std::vector<Prefix> active_prefixes(const std::vector<RegisterOp>& ops) {
  std::vector<Prefix> active(ops.size());
  for (std::size_t i = 0; i < ops.size(); ++i) {
    const RegisterOp& op = ops[i];
    active[i] = op.lanes.reach;
    if (op.lanes.gate == LaneUse::kNoGate || op.sources[op.lanes.gate] == 0) continue;
    const std::uint32_t producer = producer_of(op.sources[op.lanes.gate]);
    if (ops[producer].lanes.flow == Flow::same_lane)
      active[i] = std::min(active[i], whole_lanes(active[producer], op));
  }
  return active;
}

}  // namespace

std::vector<std::uint32_t> used_load_ends(const VfListing& program) {
  const std::vector<RegisterOp>& ops = program.ops;
  if (std::ranges::none_of(ops, [](const RegisterOp& op) { return op.lanes.reach < kVectorBytes; }))
    return {};

  const std::vector<Prefix> active = active_prefixes(ops);
  std::vector<Prefix> used(ops.size() * kMaxResults + 1);  // of each value
  std::vector<std::uint32_t> load_end(ops.size(), UINT32_MAX);
  for (auto i = static_cast<std::uint32_t>(ops.size()); i-- > 0;) {
    const RegisterOp& op = ops[i];
    const Flow flow = op.lanes.flow;
    std::uint32_t wanted = flow == Flow::any ? kVectorBytes : 0;
    for (int result = 0; result < op.result_count; ++result) {
      const std::uint32_t value = value_of(i, result);
      if (op.result_class[result] != RegisterClass::unaligned) {
        // A result that nothing reads counts in full: the program may be unfinished, and its races matter.
        wanted = std::max<std::uint32_t>(wanted, program.last_use[value] == i ? kVectorBytes : used[value]);
      } else if (flow == Flow::stream_load && used[value] != 0) {
        wanted = std::max<std::uint32_t>(wanted, op.scalar + used[value]);  // counted from the next load
      }
    }
    wanted = whole_lanes(wanted, op);
    if (flow == Flow::load)
      load_end[i] = op.address + whole_lanes(ceil_div(wanted * op.scalar, kVectorBytes), op);
    if (flow == Flow::stream_load) {
      load_end[i] = op.address + wanted;
      wanted = std::min(wanted, -op.address % kBlockBytes);  // what it takes from the unaligned register
    }

    for (int source = 0; source < op.source_count; ++source) {
      const std::uint32_t limit = source < op.lanes.gate ? active[i] : kVectorBytes;
      Prefix& prefix = used[op.sources[source]];
      prefix = std::max(prefix, static_cast<Prefix>(std::min(wanted, limit)));
    }
  }
  return load_end;
}

void trim_unused_loads(const VfProgram& program, std::vector<Touch>& touched) {
  const std::vector<std::uint32_t>& load_end = program.load_ends;
  if (load_end.empty()) return;
  for (Touch& touch : touched) {
    touch.bytes = std::min(touch.bytes, std::max(load_end[touch.op], touch.offset) - touch.offset);
  }
  std::erase_if(touched, [](const Touch& touch) { return touch.bytes == 0; });
}

}  // namespace ascsim::isa::reg
