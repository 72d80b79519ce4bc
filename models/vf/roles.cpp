#include "models/vf/roles.h"

#include <algorithm>
#include <span>

#include "models/isa/reg/plain_forms.h"

namespace ascsim::isa {
namespace {

using enum Role::Kind;

/// The bytes of UB that stores may have written.
class Stored {
 public:
  explicit Stored(std::uint32_t ub_bytes) : blocks_(ub_bytes / kBlockBytes) {}

  void add(Range bytes) { std::ranges::fill(blocks_of(bytes), 1); }
  bool overlaps(Range bytes) { return std::ranges::count(blocks_of(bytes), 1) != 0; }

 private:
  std::span<std::uint8_t> blocks_of(Range bytes) {
    const std::uint64_t end = std::min<std::uint64_t>(ceil_div(bytes.end, kBlockBytes), blocks_.size());
    const std::uint64_t begin = std::min(bytes.begin / kBlockBytes, end);
    return std::span(blocks_).subspan(begin, end - begin);
  }

  std::vector<std::uint8_t> blocks_;
};

/// The extent of strided blocks stops at the end of the kernel's UB, and the blocks may not.
Range bound_of(const RegisterOp& op) {
  const std::uint32_t blocks = (kBlocksPerVector - 1) * op.block_stride + 1;
  return {op.address, std::uint64_t{op.address} + std::max(op.extent, blocks * kBlockBytes)};
}

Range first_bytes(const RegisterOp& op, std::uint64_t count) { return {op.address, op.address + count}; }

/// For an instruction whose last source is its mask.
std::uint16_t active_bytes(const VfProgram& program, const RegisterOp& op) {
  const std::uint32_t mask = op.sources[op.source_count - 1];
  if (mask == 0) return Role::kByData;
  return static_cast<std::uint16_t>(
      reg::active_prefix(program.ops[producer_of(mask)], reg::lane_bytes(op)).value_or(Role::kByData));
}

/// Taking it that no load meets a store.
Role role_alone(const VfProgram& program, const RegisterOp& op, std::uint32_t ub_bytes) {
  if (op.kernel == nullptr) return {};
  if (reg::is_lane_call(op)) return {lane_call, active_bytes(program, op)};
  if (reg::only_makes_results(op)) return {pure};
  if (op.lanes.flow == Flow::load && op.address + op.scalar <= ub_bytes)
    return {reg::loads_whole_vector(op) && op.address % kBlockBytes == 0 ? view : load};
  if (!reg::stores_active_lanes(op)) return {other};
  const std::uint16_t active = active_bytes(program, op);
  return active != Role::kByData && op.address + active <= ub_bytes ? Role{store, active} : Role{other};
}

}  // namespace

Roles::Roles(const VfProgram& program, std::uint32_t ub_bytes) : seen(program.last_use.size()) {
  const std::vector<RegisterOp>& ops = program.ops;
  Stored stored(ub_bytes);
  for (const RegisterOp& op : ops) {
    Role& role = of.emplace_back(role_alone(program, op, ub_bytes));
    if (op.definition->unit == Unit::vf_store) {
      stored.add(role.kind == store ? first_bytes(op, role.active) : bound_of(op));
    } else if (op.definition->unit == Unit::vf_load &&
               stored.overlaps(role.kind == other ? bound_of(op) : first_bytes(op, op.scalar))) {
      role = {other};
      reloads = true;
    }
  }

  for (std::uint32_t number = 0; number < ops.size(); ++number) {
    const RegisterOp& op = ops[number];
    Role& role = of[number];
    if (role.kind == view && stored.overlaps(first_bytes(op, op.scalar))) role = {load};
    // A load that comes too soon finds the old bytes, so each store has to keep them.
    if (role.kind == store && reloads) role = {other};
    if (role.kind == view || role.kind == load)
      touched.push_back({op.address, static_cast<std::uint32_t>(op.scalar), number, Mode::read});
    if (role.kind == store && role.active != 0)
      touched.push_back({op.address, role.active, number, Mode::write});
  }

  for (auto number = static_cast<std::uint32_t>(ops.size()); number-- > 0;) {
    Role& role = of[number];
    if (!role.keeps_order() && seen[value_of(number, 0)] == 0 && seen[value_of(number, 1)] == 0) role = {};
    if (role.kind == nothing) continue;
    for (const std::uint32_t source : std::span(ops[number].sources, role.sources(ops[number])))
      seen[source] = std::max(seen[source], std::min<std::uint16_t>(role.active, kVectorBytes));
  }
}

}  // namespace ascsim::isa
