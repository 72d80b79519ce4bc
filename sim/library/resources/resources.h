// What a block has handed out: event IDs, mutex IDs and UB.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "ascsim/api/sync.h"
#include "ascsim/api/tensor.h"
#include "models/events/site.h"
#include "models/isa/constraint.h"
#include "models/isa/issuer.h"
#include "models/machine/chip_spec.h"

namespace AscendC {
class TPipe;
}

namespace ascsim::api {

using isa::Breach, isa::constrain, isa::Constraint;

struct Pool;

/// The two pipes of a flag.
struct Channel {
  Pipe from;
  Pipe to;
};

/// One bit for each of a channel's event IDs.
struct EventIds {
  std::uint8_t of_queues = 0;
  std::uint8_t of_user = 0;

  bool all_taken() const { return (of_queues | of_user) == (1U << isa::kEventIds) - 1; }
};

struct AllocatedEvent {
  Channel channel;
  int id = 0;
  Site site = 0;
};

/// Tensors call `warn_used_after_free` for a free buffer. A buffer of no queue whose next use must be seen
/// passes for free, with one of these as its `event_id`.
inline constexpr std::int8_t kPoolAtRest = -2;
inline constexpr std::int8_t kStackRetaken = -3;

/// The last data-cache lines that SetValue wrote.
struct WrittenLines {
  std::array<std::uintptr_t, 8> numbers{};
  std::uint8_t newest = 0;
  std::uint8_t leaving = 0;  // a bit for each that was cleaned after the last barrier
};

struct Resources {
  AscendC::TPipe* pipe = nullptr;
  PerPipe<PerPipe<EventIds>> events;
  std::uint32_t mutex_ids = 0;
  PerSpace<std::uint32_t> taken;  // by the TPipe, from the bottom of each memory of the cube core
  std::uint32_t tscm_bytes = 0;   // and from the top of L1
  std::uint32_t placed_end = 0;   // of the highest tensor that was placed without a TPipe
  std::vector<AllocatedEvent> allocated_events;
  std::array<std::uint8_t, static_cast<int>(AscendC::TPosition::MAX)>
      tensors_out{};                   // allocated and not freed
  std::vector<Pool*> pools;            // those that InitBufPool has given memory
  PerSpace<std::uint32_t> allocators;  // LocalMemAllocators that have been made
  bool has_allocated = false;          // whether one of them has handed out UB
  std::array<Buffer, 4> popped;        // stand for the last tensors from PopStackBuffer
  std::uint32_t pops = 0;
  WrittenLines written_lines;
  std::uint64_t dumped_bytes = 0;

  EventIds& ids(Channel channel) { return events[channel.from][channel.to]; }
};

inline Resources& resources() { return isa::block_local<Resources>(); }

/// As HardEvent spells it: "MTE2_V".
std::string name(Channel channel);
const char* name(AscendC::TPosition position);

/// These stop the run if no core has the pipe or the position.
Pipe core_pipe(pipe_t pipe, const char* api);
Space space_of(AscendC::TPosition position, const char* api);
/// V and M share a slot, so the flags of the other kind of core must take no event ID.
inline bool is_of_this_core(Channel channel) {
  return isa::core().on_cube ? channel.from != Pipe::v && channel.to != Pipe::v
                             : channel.from < Pipe::cube_s && channel.to < Pipe::cube_s;
}

/// Reports a buffer that is misaligned, and stops the run for one that leaves UB.
void check_placement(const char* api, std::uint64_t offset, std::uint64_t bytes, bool is_static = false);

void check_cube_placement(const char* api, Space space, std::uint64_t address, std::uint64_t bytes);
/// "UB 0x100".
std::string place_of(const Buffer& buffer);

[[noreturn]] void stop_for_event_ids(Channel channel, const char* api);

/// The lowest ID that nothing holds. Stops the run if there is none.
inline int free_event_id(Channel channel, const char* api) {
  const EventIds ids = resources().ids(channel);
  const int id = std::countr_one(static_cast<unsigned>(ids.of_queues | ids.of_user));
  if (id >= isa::kEventIds) stop_for_event_ids(channel, api);
  return id;
}

/// Sets a flag for whoever takes the buffer next.
void signal(Buffer& buffer, Channel channel, const char* api);
/// Waits for that flag, if there is one, and gives its ID back.
void await(Buffer& buffer, const char* api);

/// Pools that share bytes take turns: a turn starts with the first use of a buffer, and ends with Reset.
void add_pool(Pool& pool);
void remove_pool(Pool& pool);
void take_turn(const Buffer& buffer);
void end_turn(Pool& pool);
/// For a TBuf that has just been placed.
void await_turn(Buffer& buffer);

/// For a use of a tensor from PopStackBuffer whose bytes have been handed out again.
void report_retaken_stack();
/// For a TPipe that ends.
void report_unreleased_events();

void note_cached_write(const void* address);
/// `address` is null for every line.
void note_cache_clean(const void* address);
/// For a barrier that waits for earlier scalar accesses to GM.
void end_write_backs();

/// Waits for every pipe, as a part of `api`.
void drain(const char* api);

}  // namespace ascsim::api
