// What a block has handed out: event IDs, mutex IDs and UB.
#pragma once

#include <bit>
#include <cstdint>
#include <string>

#include "ascsim/api/sync.h"
#include "ascsim/api/tensor.h"
#include "models/isa/issuer.h"

namespace AscendC {
class TPipe;
}

namespace ascsim::api {

/// The two pipes of a flag.
struct Channel {
  Pipe from;
  Pipe to;
};

/// One bit for each of a channel's event IDs.
struct EventIds {
  std::uint8_t of_queues = 0;
  std::uint8_t of_user = 0;
};

struct Resources {
  AscendC::TPipe* pipe = nullptr;
  PerPipe<PerPipe<EventIds>> events;
  std::uint32_t mutex_ids = 0;
  std::uint32_t placed_end = 0;  // of the highest tensor that was placed without a TPipe

  EventIds& ids(Channel channel) { return events[channel.from][channel.to]; }
};

inline Resources& resources() { return isa::block_local<Resources>(); }

/// As HardEvent spells it: "MTE2_V".
std::string name(Channel channel);
const char* name(AscendC::TPosition position);

/// These stop the run if a vector core lacks the pipe, the position or the call.
Pipe core_pipe(pipe_t pipe, const char* api);
void require_ub(AscendC::TPosition position, const char* api);
void require_arch(Arch arch, const char* api);

/// Reports a buffer that is misaligned, and stops the run for one that leaves UB.
void check_placement(const char* api, std::uint64_t offset, std::uint64_t bytes, bool is_static = false);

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

/// Waits for every pipe, as a part of `api`.
void drain(const char* api);

}  // namespace ascsim::api
