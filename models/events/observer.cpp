#include "models/events/observer.h"

#include <fmt/core.h>

#include <algorithm>

namespace ascsim {

std::string describe(const isa::Sync& sync) {
  using isa::SyncKind;
  const int event = std::min(sync.id, isa::kEventIds - 1);  // the compiler's own events show as the last ID
  switch (sync.kind) {
    case SyncKind::set_flag:
      return fmt::format("SetFlag<{}_{}>({})", name(sync.from()), name(sync.to()), event);
    case SyncKind::wait_flag:
      return fmt::format("WaitFlag<{}_{}>({})", name(sync.from()), name(sync.to()), event);
    case SyncKind::barrier: return fmt::format("PipeBarrier<PIPE_{}>", name(sync.pipe));
    case SyncKind::barrier_all: return "PipeBarrier<PIPE_ALL>";
    case SyncKind::lock: return fmt::format("Mutex::Lock<PIPE_{}>({})", name(sync.pipe), sync.id);
    case SyncKind::unlock: return fmt::format("Mutex::Unlock<PIPE_{}>({})", name(sync.pipe), sync.id);
    case SyncKind::cross_set:
      if (sync.mode == isa::CrossCoreMode::message) return "a message";
      return fmt::format("CrossCoreSetFlag<{}, PIPE_{}>({})", static_cast<int>(sync.mode), name(sync.pipe),
                         sync.id);
    case SyncKind::cross_wait:
      if (sync.mode == isa::CrossCoreMode::message) return "the wait for a message";
      return fmt::format("CrossCoreWaitFlag{}({})", sync.mode == isa::CrossCoreMode::one_vector ? "<4>" : "",
                         sync.id);
    case SyncKind::none: break;
  }
  return "";
}

std::string block_name(std::uint32_t block) {
  return fmt::format("{}block {}", is_cube_block(block) ? "cube " : "", block_number(block));
}

std::string describe(const Step& step) {
  return step.instruction ? step.instruction->definition().api : describe(step.sync);
}

}  // namespace ascsim
