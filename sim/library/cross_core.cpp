// The forms that work through GM keep one 32-bit word in each slot of the workspace. They reach it around
// the data cache, which is what orders the cores, and only once every pipe has drained.
#include "ascsim/api/cross_core.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "ascsim/launch.h"
#include "models/isa/bounds.h"
#include "models/isa/hardware.h"
#include "models/isa/issuer.h"
#include "models/machine/chip_spec.h"
#include "sim/library/resources/resources.h"

namespace ascsim::api {
namespace {

using isa::Sync;

// The flags of SyncAll.
constexpr int kAmongCubes = 11;
constexpr int kToCube = 12;
constexpr int kFromCube = 13;
constexpr int kAmongVectors = 14;
constexpr std::uint64_t kSlotBytes = 32;

const Constraint& kVectorOnly = constrain({.calls = "SyncAll",
                                           .rule = "In a kernel without cube code, isAIVOnly is true",
                                           .kind = Kind::unsupported,
                                           .breach = Breach::stop});
const Constraint& kConfigPipes = constrain({.calls = "SyncAll",
                                            .rule = "A SyncAllConfig names PIPE_MTE2, PIPE_MTE3 or PIPE_ALL",
                                            .breach = Breach::stop,
                                            .only_on = Arch::dav_3510});
const Constraint& kAmongBlocks =
    constrain({.calls = "SyncAll, IBSet, IBWait",
               .rule = "usedCores is at most the number of blocks, and blockIdx is below it",
               .breach = Breach::stop});
const Constraint& kAllResident =
    constrain({.calls = "SyncAll with a workspace, IBSet, IBWait, InitDetermineComputeWorkspace",
               .rule = "The launch has no more blocks than the chip has vector cores",
               .kind = Kind::deadlock});
const Constraint& kUbSlots = constrain(
    {.calls = "SyncAll, IBSet, IBWait, InitDetermineComputeWorkspace, WaitPreBlock, NotifyNextBlock",
     .rule = "ubWorkspace has 32 bytes for IBSet and IBWait, 32 for each block for SyncAll, and 32 more "
             "than that for the others",
     .kind = Kind::out_of_bounds});
const Constraint& kZeroedCounters =
    constrain({.calls = "SyncAll",
               .rule = "gmWorkspace holds zeros before its first use in a launch",
               .kind = Kind::flag_misuse});
const Constraint& kZeroedMailbox =
    constrain({.calls = "IBSet, IBWait",
               .rule = "gmWorkspace holds zeros at first, and nothing but these calls writes it then",
               .kind = Kind::flag_misuse,
               .breach = Breach::stop});
const Constraint& kSetUp = constrain({.calls = "WaitPreBlock, NotifyNextBlock",
                                      .rule = "InitDetermineComputeWorkspace has set the workspace up",
                                      .kind = Kind::flag_misuse,
                                      .breach = Breach::stop});
const Constraint& kModes = constrain({.calls = "CrossCoreSetFlag, CrossCoreWaitFlag",
                                      .rule = "modeId is 0, 1, 2 or 4",
                                      .breach = Breach::stop});
const Constraint& kModeSuitsKernel = constrain(
    {.calls = "CrossCoreSetFlag",
     .rule =
         "Mode 1 is for vector cores, mode 2 for a mixed kernel, and mode 4 for one of 1 to 2 on dav-3510",
     .kind = Kind::flag_misuse,
     .breach = Breach::stop});
const Constraint& kFourBits =
    constrain({.calls = "CrossCoreSetFlag, CrossCoreWaitFlag, and their asc_sync_ forms",
               .rule = "flagId is 0 to 15; the chip drops higher bits",
               .kind = Kind::flag_misuse,
               .breach = Breach::warning});
const Constraint& kNotOnScalar =
    constrain({.calls = "CrossCoreSetFlag", .rule = "The pipe is not PIPE_S", .kind = Kind::flag_misuse});
const Constraint& kOneEdge = constrain({.calls = "SetNextTaskStart, WaitPreTaskEnd",
                                        .rule = "A core calls each at most once",
                                        .kind = Kind::flag_misuse,
                                        .breach = Breach::warning});

// Some of the vendor's examples break it with SyncAll.
const Constraint& kScheduled = constrain(
    {.calls = "SyncAll without a workspace, CrossCoreSetFlag, and its asc_sync_ forms",
     .rule = "The kernel is __mix__(0, 1) or KERNEL_TYPE_MIX_AIV_1_0, not __vector__ or KERNEL_TYPE_AIV_ONLY",
     .kind = Kind::non_portable,
     .breach = Breach::warning});

struct KernelType {
  bool vector_only = false;
};

/// How often this block has passed a barrier, by workspace.
struct Rounds {
  std::map<const void*, std::int32_t> waited;
  std::map<const void*, std::int32_t> notified;
  std::map<const void*, std::int32_t> joined;
};

struct TaskEdges {
  bool marked[2] = {};
};

/// One call that starts by draining every pipe.
class DrainedCall {
 public:
  explicit DrainedCall(const char* api) : call_(api), api_(api) { drain(api); }

  std::int32_t read(const void* word) const {
    check(word, Mode::read);
    return *static_cast<const std::int32_t*>(word);
  }
  void write(void* word, std::int32_t value) const {
    check(word, Mode::write);
    std::memcpy(word, &value, sizeof value);
  }
  /// Waits until a mailbox, which holds 0 or 1, no longer holds `value`.
  void await_change(const void* word, std::int32_t value) const {
    isa::await_gm(
        word, [](std::int32_t now, std::int32_t old) { return now != old; }, value, api_);
    const std::int32_t now = *static_cast<const std::int32_t*>(word);
    if (now == 0 || now == 1) return;
    breach(kZeroedMailbox,
           fmt::format("{} finds {:#x} in its slot of gmWorkspace, so the chip would wait for ever", api_,
                       static_cast<std::uint32_t>(now)),
           "fill the workspace with zeros before the launch");
  }
  void await_at_least(const void* word, std::int32_t value) const {
    isa::await_gm(
        word, [](std::int32_t now, std::int32_t wanted) { return now >= wanted; }, value, api_);
  }

 private:
  void check(const void* word, Mode mode) const {
    isa::check_gm({api_, "its workspace", mode}, word, {0, sizeof(std::int32_t)}, sizeof(std::int32_t));
    isa::access_gm(word, sizeof(std::int32_t), mode, isa::ScalarPath::uncached);
  }

  isa::LibraryCall call_;
  const char* api_;
};

void* slot(const Workspace& workspace, std::uint64_t index) {
  return (workspace.gm + index * kSlotBytes).address;
}

/// The chip stages the slots in UB.
void require_ub_slots(const char* api, const Workspace& workspace, std::uint64_t slots) {
  const Range needed{workspace.ub.offset, workspace.ub.offset + slots * kSlotBytes};
  if (needed.begin < workspace.ub.buffer_end && needed.end > workspace.ub.buffer_end) {
    return breach(kUbSlots, fmt::format("{} needs {} bytes of ubWorkspace, which has {}", api, needed.size(),
                                        workspace.ub.buffer_end - needed.begin));
  }
  isa::check_ub({api, "ubWorkspace", Mode::write}, workspace.ub, needed, kBlockBytes);
}

void require_gm_slots(const char* api, const Workspace& workspace) {
  isa::check_gm({api, "gmWorkspace", Mode::write}, workspace.gm.address,
                {0, isa::core().own_kind_count() * kSlotBytes}, sizeof(std::int32_t));
}

void require_resident(const char* api) {
  const std::uint32_t blocks = isa::core().block_count;
  const std::uint32_t cores = active_chip().room_for(isa::core().mix);
  if (blocks <= cores) return;
  breach(kAllResident,
         fmt::format("{} in a launch of {} blocks can hang a chip with {} vector cores", api, blocks, cores),
         fmt::format("launch at most {} blocks", cores));
}

void require_up_to(const char* api, const char* argument, std::int64_t value, std::int64_t most) {
  if (value >= 0 && value <= most) return;
  breach(kAmongBlocks, fmt::format("{}: {} is {}, outside its range of 0 to {}", api, argument, value, most));
}

void require_vector_only(const char* api, bool vector_only) {
  if (vector_only || isa::core().mix.cubes != 0) return;
  breach(kVectorOnly, fmt::format("{}<false> also joins the cube cores, and this kernel starts none", api),
         "in a kernel without cube code it hangs on the chip: leave isAIVOnly at true");
}

void require_scheduler(const char* api) {
  if (!isa::block_local<KernelType>().vector_only || isa::issuer().library_call != nullptr) return;
  breach(kScheduled,
         fmt::format(
             "{} needs the hardware scheduler, which is documented to be off for a vector-only kernel", api),
         "declare the kernel __mix__(0, 1), or give it the type KERNEL_TYPE_MIX_AIV_1_0");
}

isa::CrossCoreMode mode_of(const char* api, int mode) {
  if (mode < 0 || mode == 3 || mode > 4) breach(kModes, fmt::format("{}: modeId is {}", api, mode));
  return static_cast<isa::CrossCoreMode>(mode);
}

int flag_of(const char* api, int id, isa::CrossCoreMode mode) {
  const bool names_core = mode == isa::CrossCoreMode::one_vector && isa::core().on_cube;
  const int kept = id % (names_core ? 2 * isa::kCrossCoreIds : isa::kCrossCoreIds);
  if (kept != id) {
    breach(kFourBits,
           fmt::format("{}: flagId is {}, but the chip keeps four bits, so this is flag {}", api, id, kept));
  }
  return kept;
}

Pipe sync_all_pipe(pipe_t pipe) {
  if (pipe == PIPE_ALL) return Pipe::s;
  isa::require(&Capabilities::cross_core_wait_on_pipe, "SyncAll with a SyncAllConfig");
  if (pipe != PIPE_MTE2 && pipe != PIPE_MTE3) {
    breach(kConfigPipes, "SyncAll: a SyncAllConfig takes PIPE_MTE2, PIPE_MTE3 or PIPE_ALL");
  }
  return core_pipe(pipe, "SyncAll");
}

void* mailbox(const char* api, bool vector_only, const Workspace& workspace, std::int32_t block,
              std::int32_t event) {
  const std::int64_t cores = isa::core().mix.cubes != 0 ? isa::core().own_kind_count()
                                                        : isa::core().block_count * (vector_only ? 1 : 2);
  require_up_to(api, "blockIdx", block, cores - 1);
  isa::require_range(api, "eventID", event, 0, INT32_MAX);
  require_resident(api);
  require_ub_slots(api, workspace, 1);
  return slot(workspace, cores * event + block);
}

std::int32_t& round_in(std::map<const void*, std::int32_t>& rounds, const char* api,
                       const Workspace& workspace) {
  require_ub_slots(api, workspace, isa::core().own_kind_count() + 1);
  const auto found = rounds.find(workspace.gm.address);
  if (found == rounds.end()) {
    breach(kSetUp, fmt::format("{} is given a workspace that has not been set up", api),
           "call InitDetermineComputeWorkspace on it first, on every core");
  }
  return found->second;
}

}  // namespace

void set_vector_only() { isa::block_local<KernelType>().vector_only = true; }

void sync_all(bool vector_only, AscendC::SyncAllConfig config) {
  require_vector_only("SyncAll", vector_only);
  require_scheduler("SyncAll");
  const isa::CoreState& core = isa::core();
  if (core.on_cube && vector_only) return;
  const isa::LibraryCall call("SyncAll");
  if (config.triggerPipe == PIPE_ALL) drain("SyncAll");
  using Joins = isa::CrossCoreMode;
  const Pipe from = core.on_cube ? Pipe::s : sync_all_pipe(config.triggerPipe);
  const Pipe to = core.on_cube ? Pipe::s : sync_all_pipe(config.waitPipe);
  if (!core.on_cube) {
    const bool through_cube = !vector_only;
    isa::issue(through_cube ? Sync::cross_set(from, Joins::both_kinds, kToCube)
                            : Sync::cross_set(from, Joins::all_cores, kAmongVectors));
    return isa::issue(Sync::cross_wait(to, through_cube ? kFromCube : kAmongVectors));
  }
  if (core.mix.is_mixed()) isa::issue(Sync::cross_wait(to, kToCube));
  isa::issue(Sync::cross_set(from, Joins::all_cores, kAmongCubes));
  isa::issue(Sync::cross_wait(to, kAmongCubes));
  if (core.mix.is_mixed()) isa::issue(Sync::cross_set(from, Joins::both_kinds, kFromCube));
}

void sync_all(bool vector_only, Workspace workspace, std::int32_t cores) {
  require_vector_only("SyncAll", vector_only);
  const isa::CoreState& core = isa::core();
  if (core.on_cube) return;
  require_up_to("SyncAll", "usedCores", cores, core.own_kind_count());
  const std::uint32_t joined = cores == 0 ? core.own_kind_count() : cores;
  require_resident("SyncAll");
  require_ub_slots("SyncAll", workspace, core.own_kind_count());
  require_gm_slots("SyncAll", workspace);

  const DrainedCall call("SyncAll");
  void* const own = slot(workspace, core.block_index);
  const std::int32_t found = call.read(own);
  const auto round = static_cast<std::int32_t>(static_cast<std::uint32_t>(found) + 1);
  // The kernel may clear the workspace again between two barriers.
  if (found != std::exchange(isa::block_local<Rounds>().joined[own], round) && found != 0) {
    breach(kZeroedCounters,
           fmt::format("SyncAll finds {:#x} in this block's slot of gmWorkspace, so blocks may pass early or "
                       "wait for ever",
                       static_cast<std::uint32_t>(found)),
           "fill the workspace with zeros before each launch");
  }
  call.write(own, round);
  for (std::uint32_t other = 0; other < joined; ++other) {
    if (other != core.block_index) call.await_at_least(slot(workspace, other), round);
  }
}

void cross_core_set(int mode, pipe_t pipe, int id) {
  constexpr const char* kApi = "CrossCoreSetFlag";
  require_scheduler(kApi);
  if (pipe == PIPE_S && mode != 4) {
    breach(kNotOnScalar, "CrossCoreSetFlag cannot be set on PIPE_S",
           "name the pipe whose work the other cores need: PIPE_V, PIPE_MTE2 or PIPE_MTE3");
  }
  const isa::CrossCoreMode joined = mode_of(kApi, mode);
  const isa::CoreState& core = isa::core();
  if (mode == 4) isa::require(&Capabilities::cube_reaches_ub, kApi, isa::kNoSuchCall, "mode 4");
  if ((mode == 1 && core.on_cube) || (mode >= 2 && !core.mix.is_mixed()) ||
      (mode == 4 && id >= isa::kCrossCoreIds && core.mix.vectors == 1)) {
    breach(kModeSuitsKernel,
           fmt::format("CrossCoreSetFlag in mode {} joins cores that this {} lacks", mode,
                       mode == 1 ? "side" : "kernel"),
           "declare the kernel __mix__(1, 2)");
  }
  isa::issue(Sync::cross_set(core_pipe(pipe, kApi), joined, flag_of(kApi, id, joined)));
}

void cross_core_wait(int mode, pipe_t pipe, int id) {
  constexpr const char* kApi = "CrossCoreWaitFlag";
  Pipe blocked = Pipe::s;  // dav-2201 ignores the mode and the pipe, and holds back everything
  isa::CrossCoreMode counters{};
  if (isa::hardware().cross_core_wait_on_pipe) {
    if (mode_of(kApi, mode) == isa::CrossCoreMode::one_vector) counters = isa::CrossCoreMode::one_vector;
    blocked = core_pipe(pipe, kApi);
  }
  isa::issue(Sync::cross_wait(blocked, flag_of(kApi, id, counters), counters));
}

void post_mail(bool vector_only, Workspace workspace, std::int32_t block, std::int32_t event) {
  void* const word = mailbox("IBSet", vector_only, workspace, block, event);
  const DrainedCall call("IBSet");
  call.await_change(word, 1);
  call.write(word, 1);
}

void take_mail(bool vector_only, Workspace workspace, std::int32_t block, std::int32_t event) {
  void* const word = mailbox("IBWait", vector_only, workspace, block, event);
  const DrainedCall call("IBWait");
  call.await_change(word, 0);
  call.write(word, 0);
}

void begin_block_order(Workspace workspace) {
  constexpr const char* kApi = "InitDetermineComputeWorkspace";
  require_resident(kApi);
  require_ub_slots(kApi, workspace, isa::core().own_kind_count() + 1);
  require_gm_slots(kApi, workspace);
  const DrainedCall call(kApi);
  call.write(slot(workspace, isa::core().block_index), 0);
  sync_all(true, AscendC::DEFAULT_SYNC_ALL_CONFIG);  // so that no core reads a slot before it is cleared
  Rounds& rounds = isa::block_local<Rounds>();
  rounds.waited[workspace.gm.address] = rounds.notified[workspace.gm.address] = 0;
}

void wait_previous_block(Workspace workspace) {
  const std::int32_t round = ++round_in(isa::block_local<Rounds>().waited, "WaitPreBlock", workspace);
  const DrainedCall call("WaitPreBlock");
  const std::uint32_t block = isa::core().block_index;
  if (block > 0) call.await_at_least(slot(workspace, block - 1), round);
}

void notify_next_block(Workspace workspace) {
  const std::int32_t round = ++round_in(isa::block_local<Rounds>().notified, "NotifyNextBlock", workspace);
  const DrainedCall call("NotifyNextBlock");
  call.write(slot(workspace, isa::core().block_index), round);
}

Group::Group(std::uint8_t* workspace, std::uint32_t arrivers, std::uint32_t waiters)
    : workspace_(workspace), arrivers_(arrivers), waiters_(waiters) {
  isa::require_range("GroupBarrier", "arriveSizeIn", arrivers, 1, isa::core().own_kind_count());
  isa::require_range("GroupBarrier", "waitSizeIn", waiters, 1, isa::core().own_kind_count());
  isa::check_gm({"GroupBarrier", "its workspace", Mode::write}, workspace, {0, GetWorkspaceLen()},
                kSlotBytes);
}

void Group::Arrive(std::uint32_t arriveIndex) {
  isa::require_range("GroupBarrier::Arrive", "arriveIndex", arriveIndex, 0, arrivers_ - 1);
  DrainedCall("GroupBarrier::Arrive").write(workspace_ + arriveIndex * kSlotBytes, ++arrivals_);
}

void Group::Wait(std::uint32_t waitIndex) {
  isa::require_range("GroupBarrier::Wait", "waitIndex", waitIndex, 0, waiters_ - 1);
  const DrainedCall call("GroupBarrier::Wait");
  ++waits_;
  for (std::uint32_t index = 0; index < arrivers_; ++index) {
    call.await_at_least(workspace_ + index * kSlotBytes, waits_);
  }
}

void mark_task_edge(bool start_of_next, pipe_t pipe) {
  if (!isa::core().on_cube) core_pipe(pipe, "SetNextTaskStart");
  isa::spend(1);
  if (!std::exchange(isa::block_local<TaskEdges>().marked[start_of_next], true)) return;
  breach(kOneEdge, fmt::format("{} is called twice on one core, which hangs a SuperKernel",
                               start_of_next ? "SetNextTaskStart" : "WaitPreTaskEnd"));
}

}  // namespace ascsim::api
