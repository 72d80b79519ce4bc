#include "sim/check/races/statements.h"

#include <fmt/core.h>

#include "models/vf/vector_function.h"

namespace ascsim::check {

std::string statement(const isa::Sync& sync) {
  const bool set = sync.kind == isa::SyncKind::set_flag;
  if (!set && sync.kind != isa::SyncKind::wait_flag) return fmt::format("AscendC::{}();", describe(sync));
  return fmt::format("AscendC::{}Flag<AscendC::HardEvent::{}_{}>(EVENT_ID{});", set ? "Set" : "Wait",
                     name(sync.from()), name(sync.to()), sync.id);
}

std::string statement(isa::MemClass earlier, isa::MemClass later) {
  return fmt::format("AscendC::Reg::LocalMemBar<AscendC::Reg::MemType::{}, AscendC::Reg::MemType::{}>();",
                     isa::name(earlier), isa::name(later));
}

std::optional<int> UsedFlags::free_id(Pipe from, Pipe to) const {
  constexpr int kUserIds = 6;
  // The API names no other event between S and the pipes that only a cube core has.
  const auto of_cube = [](Pipe pipe) { return pipe > Pipe::cube_s; };
  if ((from == Pipe::s && of_cube(to)) || (from == Pipe::mte1 && to == Pipe::s) ||
      (from == Pipe::mte3 && (to == Pipe::m || to == Pipe::fix)) || (from == Pipe::m && to == Pipe::mte3))
    return std::nullopt;
  for (int i = 0; i < kUserIds; ++i) {
    // Queues take the lowest free IDs, and other inputs may make them take more.
    const int id = has_queues_ ? kUserIds - 1 - i : i;
    if (!used_[isa::flag_index(from, to, id)]) return id;
  }
  return std::nullopt;
}

}  // namespace ascsim::check
