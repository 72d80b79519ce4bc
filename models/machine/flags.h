// Numbers the flags of a core, for tables that hold something per flag.
#pragma once

#include <array>
#include <cstddef>

#include "models/machine/sync.h"
#include "models/support/region.h"

namespace ascsim::isa {

/// Automatic synchronisation has an ID to itself, so that it cannot disturb a kernel that uses ID 7.
inline constexpr int kAutomaticEventId = kEventIds;
inline constexpr std::size_t kFlagsPerPair = kEventIds + 1;

constexpr std::size_t flag_index(Pipe from, Pipe to, int id) {
  return (index(from) * kMaxPipes + index(to)) * kFlagsPerPair + id;
}
constexpr std::size_t flag_index(const Sync& sync) { return flag_index(sync.from(), sync.to(), sync.id); }

/// The blocks that a cross-core flag joins.
constexpr Range cross_core_group(CrossCoreMode mode, std::uint32_t block, std::uint32_t blocks) {
  if (mode == CrossCoreMode::all_cores) return {0, blocks};
  const std::uint32_t first = block - block % 2;
  return {first, first + 2 < blocks ? first + 2 : blocks};
}

template <class T>
using PerFlag = std::array<T, kMaxPipes * kMaxPipes * kFlagsPerPair>;

}  // namespace ascsim::isa
