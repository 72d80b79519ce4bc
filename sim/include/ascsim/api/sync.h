// Synchronisation inside one core: flags, barriers and mutexes.
#pragma once

#include <cstdint>

#include "ascsim/runtime.h"

// The vendor's compiler has these built in.
// clang-format off
enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_MTE4, PIPE_MTE5, PIPE_V2, PIPE_FIX };
enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };

#define ASCSIM_HARD_EVENTS(X)                                                                             \
  X(MTE2, MTE1) X(MTE1, MTE2) X(MTE1, M) X(M, MTE1) X(MTE2, V) X(V, MTE2) X(MTE3, V) X(V, MTE3) X(M, V)   \
  X(V, M) X(V, V) X(MTE3, MTE1) X(MTE1, MTE3) X(MTE1, V) X(MTE2, M) X(M, MTE2) X(V, MTE1) X(M, FIX)       \
  X(FIX, M) X(MTE3, MTE2) X(MTE2, MTE3) X(S, V) X(V, S) X(S, MTE2) X(MTE2, S) X(S, MTE3) X(MTE3, S)       \
  X(MTE2, FIX) X(FIX, MTE2) X(FIX, S) X(M, S) X(FIX, MTE3) X(MTE1, FIX) X(FIX, MTE1) X(FIX, FIX)          \
  X(FIX, V) X(V, FIX)

namespace AscendC {

enum class HardEvent : std::uint8_t {
#define ASCSIM_ENUMERATOR(from, to) from##_##to,
  ASCSIM_HARD_EVENTS(ASCSIM_ENUMERATOR)
#undef ASCSIM_ENUMERATOR
  MAX
};
// clang-format on

enum class MemDsbT { ALL, DDR, UB, SEQ };

using TEventID = std::int8_t;
using MutexID = std::uint8_t;

}  // namespace AscendC

namespace ascsim::api {

struct PipePair {
  pipe_t from;
  pipe_t to;
};

constexpr PipePair pipes_of(AscendC::HardEvent event) {
#define ASCSIM_PAIR(from, to) {PIPE_##from, PIPE_##to},
  constexpr PipePair kPairs[] = {ASCSIM_HARD_EVENTS(ASCSIM_PAIR){PIPE_ALL, PIPE_ALL}};
#undef ASCSIM_PAIR
  return kPairs[static_cast<int>(event)];
}

template <AscendC::HardEvent event>
inline constexpr PipePair kPipesOf = pipes_of(event);

void raise_flag(PipePair pipes, int id);
void await_flag(PipePair pipes, int id);
void barrier(pipe_t pipe);
void data_barrier(mem_dsb_t scope);
void clean_cache(const volatile void* address, bool entire, dcci_dst_t target);

void lock_mutex(pipe_t pipe, int id);
void unlock_mutex(pipe_t pipe, int id);
AscendC::MutexID allocate_mutex_id();
void release_mutex_id(int id);

}  // namespace ascsim::api

ASCSIM_API void set_flag(pipe_t from, pipe_t to, int id) { ascsim::api::raise_flag({from, to}, id); }
ASCSIM_API void wait_flag(pipe_t from, pipe_t to, int id) { ascsim::api::await_flag({from, to}, id); }
ASCSIM_API void pipe_barrier(pipe_t pipe) { ascsim::api::barrier(pipe); }
ASCSIM_API void dsb(mem_dsb_t scope) { ascsim::api::data_barrier(scope); }
ASCSIM_API void dcci(const volatile void* address, std::uint64_t lines,
                     std::uint64_t target = CACHELINE_ALL) {
  ascsim::api::clean_cache(address, lines == ENTIRE_DATA_CACHE, static_cast<dcci_dst_t>(target));
}

namespace AscendC {

template <HardEvent event>
ASCSIM_API void SetFlag(std::int32_t eventID) {
  ascsim::api::raise_flag(ascsim::api::kPipesOf<event>, eventID);
}

template <HardEvent event>
ASCSIM_API void WaitFlag(std::int32_t eventID) {
  ascsim::api::await_flag(ascsim::api::kPipesOf<event>, eventID);
}

template <pipe_t pipe>
ASCSIM_API void PipeBarrier() {
  ascsim::api::barrier(pipe);
}

template <MemDsbT scope>
ASCSIM_API void DataSyncBarrier() {
  ascsim::api::data_barrier(static_cast<mem_dsb_t>(scope));
}

template <pipe_t src, pipe_t dst>
class TQueSync {
 public:
  ASCSIM_API void SetFlag(TEventID id) { ascsim::api::raise_flag({src, dst}, id); }
  ASCSIM_API void WaitFlag(TEventID id) { ascsim::api::await_flag({src, dst}, id); }
};

class Mutex {
 public:
  template <pipe_t pipe>
  ASCSIM_API static void Lock(MutexID id) {
    ascsim::api::lock_mutex(pipe, id);
  }
  template <pipe_t pipe>
  ASCSIM_API static void Unlock(MutexID id) {
    ascsim::api::unlock_mutex(pipe, id);
  }
};

ASCSIM_API MutexID AllocMutexID() { return ascsim::api::allocate_mutex_id(); }
ASCSIM_API void ReleaseMutexID(MutexID id) { ascsim::api::release_mutex_id(id); }

}  // namespace AscendC
