// Synchronisation between cores, and between launches.
#pragma once

#include <cstdint>

#include "ascsim/api/sync.h"
#include "ascsim/api/tensor.h"

namespace AscendC {

struct SyncAllConfig {
  pipe_t triggerPipe;
  pipe_t waitPipe;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

enum class PipeMode : std::uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

}  // namespace AscendC

namespace ascsim::api {

/// The memory that the calls which work through GM are given.
struct Workspace {
  isa::GmRef gm;
  isa::UbRef ub;
};

void sync_all(bool vector_only, AscendC::SyncAllConfig config);
void sync_all(bool vector_only, Workspace workspace, std::int32_t cores);
void cross_core_set(int mode, pipe_t pipe, int id);
void cross_core_wait(int mode, pipe_t pipe, int id);

void post_mail(bool vector_only, Workspace workspace, std::int32_t block, std::int32_t event);
void take_mail(bool vector_only, Workspace workspace, std::int32_t block, std::int32_t event);

void begin_block_order(Workspace workspace);
void wait_previous_block(Workspace workspace);
void notify_next_block(Workspace workspace);

class Group {
 public:
  static constexpr std::uint64_t kSlotBytes = 512;

  Group(std::uint8_t* workspace, std::uint32_t arrivers, std::uint32_t waiters);
  void Arrive(std::uint32_t arriveIndex);
  void Wait(std::uint32_t waitIndex);
  std::uint64_t GetWorkspaceLen() const { return kSlotBytes * (arrivers_ > waiters_ ? arrivers_ : waiters_); }

 private:
  std::uint8_t* workspace_;
  std::uint32_t arrivers_;
  std::uint32_t waiters_;
  std::int32_t arrivals_ = 0;
  std::int32_t waits_ = 0;
};

/// Early start applies only inside a SuperKernel, and launches here run one after another.
void mark_task_edge(bool start_of_next, pipe_t pipe = PIPE_S);

}  // namespace ascsim::api

namespace AscendC {

template <bool isAIVOnly = true, const SyncAllConfig& config = DEFAULT_SYNC_ALL_CONFIG>
ASCSIM_API void SyncAll() {
  ascsim::api::sync_all(isAIVOnly, config);
}

template <bool isAIVOnly = true>
ASCSIM_API void SyncAll(const GlobalTensor<std::int32_t>& gmWorkspace,
                        const LocalTensor<std::int32_t>& ubWorkspace, std::int32_t usedCores = 0) {
  ascsim::api::sync_all(isAIVOnly, {gmWorkspace.place(), ubWorkspace.place()}, usedCores);
}

template <std::uint8_t modeId, pipe_t pipe>
ASCSIM_API void CrossCoreSetFlag(std::uint16_t flagId) {
  ascsim::api::cross_core_set(modeId, pipe, flagId);
}

template <std::uint8_t modeId = 0, pipe_t pipe = PIPE_S>
ASCSIM_API void CrossCoreWaitFlag(std::uint16_t flagId) {
  ascsim::api::cross_core_wait(modeId, pipe, flagId);
}

template <bool isAIVOnly = true>
ASCSIM_API void IBSet(const GlobalTensor<std::int32_t>& gmWorkspace,
                      const LocalTensor<std::int32_t>& ubWorkspace, std::int32_t blockIdx,
                      std::int32_t eventID) {
  ascsim::api::post_mail(isAIVOnly, {gmWorkspace.place(), ubWorkspace.place()}, blockIdx, eventID);
}

template <bool isAIVOnly = true>
ASCSIM_API void IBWait(const GlobalTensor<std::int32_t>& gmWorkspace,
                       const LocalTensor<std::int32_t>& ubWorkspace, std::int32_t blockIdx,
                       std::int32_t eventID) {
  ascsim::api::take_mail(isAIVOnly, {gmWorkspace.place(), ubWorkspace.place()}, blockIdx, eventID);
}

ASCSIM_API void InitDetermineComputeWorkspace(const GlobalTensor<std::int32_t>& gmWorkspace,
                                              const LocalTensor<std::int32_t>& ubWorkspace) {
  ascsim::api::begin_block_order({gmWorkspace.place(), ubWorkspace.place()});
}

ASCSIM_API void WaitPreBlock(const GlobalTensor<std::int32_t>& gmWorkspace,
                             const LocalTensor<std::int32_t>& ubWorkspace) {
  ascsim::api::wait_previous_block({gmWorkspace.place(), ubWorkspace.place()});
}

ASCSIM_API void NotifyNextBlock(const GlobalTensor<std::int32_t>& gmWorkspace,
                                const LocalTensor<std::int32_t>& ubWorkspace) {
  ascsim::api::notify_next_block({gmWorkspace.place(), ubWorkspace.place()});
}

template <PipeMode pipeMode>
class GroupBarrier : public ascsim::api::Group {
  static_assert(pipeMode == PipeMode::MTE3_MODE, "GroupBarrier takes PipeMode::MTE3_MODE only");

 public:
  using Group::Group;
};

template <pipe_t AIV_PIPE = PIPE_MTE3, pipe_t AIC_PIPE = PIPE_FIX, bool FORCE = false>
ASCSIM_API void SetNextTaskStart() {
  ascsim::api::mark_task_edge(true, AIV_PIPE);
}

template <bool FORCE = false>
ASCSIM_API void WaitPreTaskEnd() {
  ascsim::api::mark_task_edge(false);
}

}  // namespace AscendC
