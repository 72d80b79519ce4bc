#include "ascsim/api/sync.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "ascsim/api/pipe.h"
#include "models/events/breach.h"
#include "models/isa/hardware.h"
#include "models/simt/thread.h"
#include "models/vf/scope.h"
#include "sim/library/resources/resources.h"

namespace ascsim::api {
namespace {

constexpr int kUserMutexIds = 28;

const Constraint& kOnePipeEach =
    constrain({.calls = "SetFlag, WaitFlag, Mutex, CrossCoreSetFlag, CrossCoreWaitFlag, SetNextTaskStart",
               .rule = "A pipe that is named is one pipe, not PIPE_ALL",
               .breach = Breach::stop});
const Constraint& kTwoPipes = constrain({.calls = "SetFlag, WaitFlag, TQueSync",
                                         .rule = "No flag leads from S, MTE2 or MTE3 to the same pipe",
                                         .kind = Kind::flag_misuse,
                                         .breach = Breach::stop});
const Constraint& kNoVectorFlag = constrain({.calls = "SetFlag, WaitFlag, TQueSync",
                                             .rule = "No flag leads from V to V",
                                             .kind = Kind::flag_misuse,
                                             .only_on = Arch::dav_3510});
const Constraint& kVectorFlagIsBarrier =
    constrain({.calls = "SetFlag, WaitFlag, TQueSync",
               .rule = "Work on V is ordered by PipeBarrier, not by a flag from V to V",
               .kind = Kind::non_portable,
               .breach = Breach::warning,
               .only_on = Arch::dav_2201});
const Constraint& kNotOfQueue =
    constrain({.calls = "SetFlag, WaitFlag",
               .rule = "With a TPipe, the event ID is one that no queue holds, as those of FetchEventID and "
                       "AllocEventID are",
               .kind = Kind::flag_misuse});
const Constraint& kNoScalarBarrier = constrain(
    {.calls = "PipeBarrier, asc_sync_pipe", .rule = "The pipe is not PIPE_S", .kind = Kind::flag_misuse});
const Constraint& kEightEvents = constrain(
    {.calls = "EnQue, FreeTensor, AllocEventID, FetchEventID",
     .rule =
         "Queues and AllocEventID together hold at most eight event IDs of one pair of pipes. On dav-3510 "
         "a queue that finds none free waits at once instead",
     .kind = Kind::queue_misuse,
     .breach = Breach::stop});
const Constraint& kWasAllocated = constrain({.calls = "ReleaseEventID, ReleaseMutexID",
                                             .rule = "The ID is one that is allocated",
                                             .kind = Kind::flag_misuse});
const Constraint& kIsReleased = constrain({.calls = "AllocEventID",
                                           .rule = "ReleaseEventID gives the ID back before the TPipe ends",
                                           .kind = Kind::non_portable,
                                           .breach = Breach::warning});
const Constraint& kMutexCount = constrain({.calls = "AllocMutexID",
                                           .rule = "At most 28 IDs are allocated at once",
                                           .kind = Kind::flag_misuse,
                                           .breach = Breach::stop,
                                           .only_on = Arch::dav_3510});
const Constraint& kMutexOfPipe =
    constrain({.calls = "Mutex::Lock",
               .rule = "With a TPipe that has queues, the ID comes from AllocMutexID",
               .kind = Kind::flag_misuse,
               .only_on = Arch::dav_3510});

/// The vendor's own templates choose mutex IDs themselves, beside a TPipe that hands out only TBufs.
bool has_queues(const Pool& pool) {
  return std::any_of(pool.buffers, pool.buffers + pool.used,
                     [](const Buffer& buffer) { return buffer.state != Buffer::State::fixed; });
}

const char* name(pipe_t pipe) {
  constexpr const char* kNames[] = {"PIPE_S",    "PIPE_V",    "PIPE_M",   "PIPE_MTE1",
                                    "PIPE_MTE2", "PIPE_MTE3", "PIPE_ALL", "PIPE_MTE4",
                                    "PIPE_MTE5", "PIPE_V2",   "PIPE_FIX"};
  return pipe <= PIPE_FIX ? kNames[pipe] : "an unknown pipe";
}

Channel channel_of(PipePair pipes, const char* api) {
  const Channel channel{core_pipe(pipes.from, api), core_pipe(pipes.to, api)};
  if (channel.from == channel.to && channel.from != Pipe::v && channel.from != Pipe::fix) {
    breach(kTwoPipes, fmt::format("{}: there is no flag from {} to itself", api, name(pipes.from)),
           "order the work of one pipe with PipeBarrier");
  }
  return channel;
}

bool has(std::uint32_t ids, int id) { return id >= 0 && id < 32 && (ids >> id & 1U) != 0; }

[[gnu::cold]] void report_vector_flag(Channel channel, const char* api) {
  if (channel.from != Pipe::v) return;
  breach(kNoVectorFlag,
         fmt::format("{}<V_V>: dav-3510 has no flag from V to itself, and can hang on one", api),
         "remove the set and the wait: V runs its work in order");
  breach(kVectorFlagIsBarrier,
         fmt::format("{}<V_V> is not a documented flag; ascsim takes the pair for a barrier on V", api),
         "write PipeBarrier<PIPE_V>() for the pair");
}

void check_not_of_queue(Channel channel, int id, const char* api) {
  if (!has(resources().ids(channel).of_queues, id) || !is_of_this_core(channel)) return;
  const std::string event = api::name(channel);
  breach(
      kNotOfQueue,
      fmt::format("{}<{}>({}) uses an event ID that a queue holds at this point", api, event, id),
      fmt::format("in a kernel with a TPipe, take the ID from GetTPipePtr()->FetchEventID(HardEvent::{}), or "
                  "from AllocEventID if queue calls come between the set and the wait",
                  event));
}

}  // namespace

std::string name(Channel channel) {
  return fmt::format("{}_{}", ascsim::name(channel.from), ascsim::name(channel.to));
}

Pipe core_pipe(pipe_t pipe, const char* api) {
  switch (pipe) {
    case PIPE_S: return Pipe::s;
    case PIPE_V: return Pipe::v;
    case PIPE_MTE2: return Pipe::mte2;
    case PIPE_MTE3: return Pipe::mte3;
    case PIPE_M: return Pipe::m;
    case PIPE_MTE1: return Pipe::mte1;
    case PIPE_FIX: return Pipe::fix;
    case PIPE_ALL: breach(kOnePipeEach, fmt::format("{} takes one pipe, not PIPE_ALL", api)); [[fallthrough]];
    default:
      stop(Kind::unsupported, fmt::format("{} names {}, which neither kind of core has", api, name(pipe)));
  }
}

void raise_flag(PipePair pipes, int id) {
  const Channel channel = channel_of(pipes, "SetFlag");
  if (channel.from == channel.to) {
    report_vector_flag(channel, "SetFlag");
    return isa::issue(isa::Sync::barrier(channel.from));
  }
  check_not_of_queue(channel, id, "SetFlag");
  isa::issue(isa::Sync::set_flag(channel.from, channel.to, id));
}

void await_flag(PipePair pipes, int id) {
  const Channel channel = channel_of(pipes, "WaitFlag");
  if (channel.from == channel.to) return report_vector_flag(channel, "WaitFlag");  // the set was a barrier
  check_not_of_queue(channel, id, "WaitFlag");
  isa::issue(isa::Sync::wait_flag(channel.from, channel.to, id));
}

void barrier(pipe_t pipe) {
  if (pipe == PIPE_ALL) {
    end_write_backs();
    return isa::issue(isa::Sync::barrier_all());
  }
  if (pipe == PIPE_S) {
    return breach(kNoScalarBarrier, "PipeBarrier<PIPE_S> is not allowed",
                  "remove it: the hardware keeps scalar instructions in order");
  }
  isa::issue(isa::Sync::barrier(core_pipe(pipe, "PipeBarrier")));
}

void drain(const char* api) {
  const isa::LibraryCall call(api);
  end_write_backs();
  isa::issue(isa::Sync::barrier_all());
}

// The model's scalar accesses end in program order, so the barrier finds nothing to wait for. It orders
// those in UB before whatever is issued next.
void data_barrier(mem_dsb_t scope) {
  if (scope == DSB_ALL || scope == DSB_DDR) end_write_backs();
  if ((scope != DSB_ALL && scope != DSB_UB) || isa::in_vf() || simt::in_thread()) return isa::spend(1);
  const isa::LibraryCall call("DataSyncBarrier");
  isa::issue(isa::Sync::barrier(Pipe::s));
}

void clean_cache(const volatile void* address, bool entire, dcci_dst_t target) {
  const void* line = const_cast<const void*>(address);
  if (target == CACHELINE_ATOMIC) isa::require(&Capabilities::scalar_atomics, "DcciDst::CACHELINE_ATOMIC");
  // Only GM is cached in the model.
  if (target == CACHELINE_UB || (!entire && isa::is_ub(line))) return isa::spend(1);
  if (!entire && line == nullptr) {
    return error(Kind::bad_argument, "DataCacheCleanAndInvalid of a single line is given a null address");
  }
  note_cache_clean(entire ? nullptr : line);
  isa::clean_data_cache(entire ? nullptr : line);
}

void stop_for_event_ids(Channel channel, const char* api) {
  const EventIds ids = resources().ids(channel);
  breach(kEightEvents,
         fmt::format(
             "{} needs an event ID for {}, and all {} are taken: {} by queue buffers and {} by AllocEventID",
             api, name(channel), isa::kEventIds, std::popcount(ids.of_queues), std::popcount(ids.of_user)),
         "each buffer that is queued or has been freed holds an ID: use fewer buffers at this position, call "
         "FreeAllEvent on a queue that is finished, or call ReleaseEventID");
  __builtin_unreachable();
}

AscendC::TEventID fetch_event_id(AscendC::HardEvent event) {
  return free_event_id(channel_of(pipes_of(event), "FetchEventID"), "FetchEventID");
}

AscendC::TEventID allocate_event_id(AscendC::HardEvent event) {
  const Channel channel = channel_of(pipes_of(event), "AllocEventID");
  const int id = free_event_id(channel, "AllocEventID");
  resources().ids(channel).of_user |= 1U << id;
  resources().allocated_events.push_back({channel, id, current_site()});
  return id;
}

void release_event_id(AscendC::HardEvent event, int id) {
  const Channel channel = channel_of(pipes_of(event), "ReleaseEventID");
  std::uint8_t& held = resources().ids(channel).of_user;
  if (!has(held, id)) {
    return breach(
        kWasAllocated,
        fmt::format("ReleaseEventID<{}>({}) releases an ID that is not allocated", name(channel), id),
        "release each ID from AllocEventID once; one from FetchEventID needs no release");
  }
  held &= ~(1U << id);
  std::erase_if(resources().allocated_events, [&](const AllocatedEvent& each) {
    return each.channel.from == channel.from && each.channel.to == channel.to && each.id == id;
  });
}

void report_unreleased_events() {
  for (const AllocatedEvent& event : std::exchange(resources().allocated_events, {})) {
    report(finding_of(
        kIsReleased, event.site,
        fmt::format("AllocEventID<{}> gave ID {}, which is never released", name(event.channel), event.id)));
  }
}

void lock_mutex(pipe_t pipe, int id) {
  isa::require(&Capabilities::mutexes, "Mutex::Lock");
  const Resources& block = resources();
  if (!has(block.mutex_ids, id) && block.pipe != nullptr && has_queues(block.pipe->ascsim_pool))
    breach(kMutexOfPipe, fmt::format("Mutex::Lock uses ID {}, which AllocMutexID has not given out", id));
  isa::issue(isa::Sync::lock(core_pipe(pipe, "Mutex::Lock"), id));
}

void unlock_mutex(pipe_t pipe, int id) {
  isa::require(&Capabilities::mutexes, "Mutex::Unlock");
  isa::issue(isa::Sync::unlock(core_pipe(pipe, "Mutex::Unlock"), id));
}

AscendC::MutexID allocate_mutex_id() {
  isa::require(&Capabilities::mutexes, "AllocMutexID");
  std::uint32_t& held = resources().mutex_ids;
  const int id = std::countr_one(held);
  if (id >= kUserMutexIds) {
    breach(kMutexCount, fmt::format("AllocMutexID: all {} mutex IDs are taken", kUserMutexIds),
           "call ReleaseMutexID for those that are no longer used");
  }
  held |= 1U << id;
  return id;
}

void release_mutex_id(int id) {
  isa::require(&Capabilities::mutexes, "ReleaseMutexID");
  std::uint32_t& held = resources().mutex_ids;
  if (!has(held, id)) {
    return breach(kWasAllocated, fmt::format("ReleaseMutexID({}) releases an ID that is not allocated", id));
  }
  held &= ~(1U << id);
}

}  // namespace ascsim::api
