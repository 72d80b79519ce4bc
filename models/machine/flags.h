// Numbers the flags of a core, for tables that hold something per flag.
#pragma once

#include <array>
#include <cstddef>

#include "models/machine/sync.h"

namespace ascsim::isa {

/// Automatic synchronisation has an ID to itself, so that it cannot disturb a kernel that uses ID 7.
inline constexpr int kAutomaticEventId = kEventIds;
/// Unit flags and the Matmul object count on one more, which may be set many times before a wait.
inline constexpr int kCountingEventId = kEventIds + 1;
inline constexpr std::size_t kFlagsPerPair = kEventIds + 2;

constexpr std::size_t flag_index(Pipe from, Pipe to, int id) {
  return (index(from) * kMaxPipes + index(to)) * kFlagsPerPair + id;
}
constexpr std::size_t flag_index(const Sync& sync) { return flag_index(sync.from(), sync.to(), sync.id); }

template <class T>
using PerFlag = std::array<T, kMaxPipes * kMaxPipes * kFlagsPerPair>;

}  // namespace ascsim::isa
