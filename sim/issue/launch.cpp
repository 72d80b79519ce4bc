// The entry points of ascsim/runtime.h.
#include <fmt/core.h>

#include <map>

#include "ascsim/runtime.h"
#include "ascsim/simt/threads.h"
#include "models/core/block_locals.h"
#include "models/isa/issuer.h"
#include "models/simt/thread_block.h"
#include "sim/process/program_run.h"

namespace ascsim {
namespace {

/// A block's `__ubuf__` arrays.
struct UbArrays {
  std::map<const void*, std::uint32_t> offsets;
  std::uint32_t from_top = 0;  // the bytes of those that a vector kernel's threads declared
};

}  // namespace

void simt::call(const Call& call) {
  isa::block_local<UbArrays>();
  isa::issue(std::make_unique<Function>(call));
}

}  // namespace ascsim

namespace ascsim::runtime {

bool compiled_for(Arch arch) {
  ProgramRun::start(arch);
  return true;
}

void launch(const Launch& launch) {
  if (isa::in_kernel()) stop(Kind::unsupported, "a kernel cannot launch another kernel");
  isa::require_range(launch.kernel, "the number of blocks", static_cast<std::int64_t>(launch.blocks), 1,
                     Simulation::kMaxBlocks);
  ProgramRun::current()->launch({launch.kernel,
                                 static_cast<std::uint32_t>(launch.blocks),
                                 launch.dynamic_ub_bytes,
                                 launch.auto_sync,
                                 current_site(),
                                 launch.batch_mode,
                                 {launch.parameters, launch.parameters + launch.parameter_count},
                                 launch.mix},
                                [&] { launch.body(launch.closure); });
}

void scalar_code(std::uint64_t work) {
  isa::Issuer* const core = isa::Issuer::running;
  if (core != nullptr && core->recording == nullptr) core->run_code(ScalarWork(work));
}

void keep_vfs_apart() { isa::core().vf_fusion = false; }

bool register_block_local(void* variable, std::size_t bytes) {
  BlockLocals::add(variable, bytes);
  return true;
}

void* ub_array(const void* key, std::size_t bytes, std::size_t alignment) {
  isa::CoreState& core = isa::core();
  UbArrays& arrays = isa::block_local<UbArrays>();
  const auto [array, added] = arrays.offsets.try_emplace(key);
  if (added) {
    // By the time that a SIMT function runs, the kernel's buffers may have taken the bottom of UB.
    const simt::ThreadBlock* const threads = isa::issuer().threads;
    const bool from_top = threads != nullptr && !threads->is_whole_kernel();
    const std::uint64_t room = threads != nullptr ? simt::usable_ub_bytes() - arrays.from_top : core.ub_bytes;
    alignment = std::max<std::size_t>(alignment, kBlockBytes);
    const std::uint64_t taken = round_up(from_top ? core.ub_declared_bytes : core.ub_static_bytes, alignment);
    if (taken + bytes > room) {
      stop(Kind::out_of_bounds,
           fmt::format("this array of {} bytes does not fit in UB: {} of {} bytes are taken", bytes, taken,
                       room),
           "use smaller arrays");
    }
    array->second = static_cast<std::uint32_t>(from_top ? (room - bytes) / alignment * alignment : taken);
    if (from_top) {
      arrays.from_top = simt::usable_ub_bytes() - array->second;
    } else {
      core.ub_static_bytes = static_cast<std::uint32_t>(round_up(taken + bytes, kBlockBytes));
    }
    if (bytes > 0) isa::declare_buffer(array->second, static_cast<std::uint32_t>(bytes));
  }
  return isa::ub_pointer({array->second, array->second,
                          static_cast<std::uint32_t>(round_up(array->second + bytes, kBlockBytes))});
}

}  // namespace ascsim::runtime
