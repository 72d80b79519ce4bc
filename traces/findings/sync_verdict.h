// What `advise` concluded about one synchronisation site.
#pragma once

#include <cstdint>
#include <string>

#include "models/events/site.h"

namespace ascsim::traces {

struct SyncVerdict {
  enum class Kind : std::uint8_t { needed, redundant, too_strong };

  Site site = 0;
  Kind kind = Kind::needed;
  std::string call;         // "PipeBarrier<PIPE_ALL>"
  std::string reason;       // what it orders, or what to write instead; may hold `{line:N}`
  std::int64_t cycles = 0;  // what it costs, measured by replay
};

constexpr const char* name(SyncVerdict::Kind kind) {
  constexpr const char* kNames[] = {"needed", "redundant", "too strong"};
  return kNames[static_cast<int>(kind)];
}

}  // namespace ascsim::traces
