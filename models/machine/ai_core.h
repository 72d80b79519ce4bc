// An AI Core is one cube core and two vector cores. This says how a launch lays its blocks on them.
#pragma once

#include <cstdint>

#include "models/machine/machine.h"

namespace ascsim {

/// How many cores of each kind one block of a launch starts.
struct CoreMix {
  std::uint8_t cubes = 0;
  std::uint8_t vectors = 1;

  constexpr bool is_mixed() const { return cubes != 0 && vectors != 0; }
  constexpr bool operator==(const CoreMix& other) const {
    return cubes == other.cubes && vectors == other.vectors;
  }
};

/// The model counts each core's run of the kernel as a block. Those of cube cores are numbered from here.
inline constexpr std::uint32_t kFirstCubeBlock = 1 << 17;

constexpr bool is_cube_block(std::uint32_t block) { return block >= kFirstCubeBlock; }
/// What GetBlockIdx gives.
constexpr std::uint32_t block_number(std::uint32_t block) { return block % kFirstCubeBlock; }

/// Which block, on which core. The cube cores are numbered after all vector cores.
struct Place {
  std::uint32_t core = 0;
  std::uint32_t block = 0;
};

/// A memory, by the core that it belongs to.
struct Home {
  Place place;
  Space space = Space::ub;
};

struct Layout {
  std::uint32_t vector_cores = 0;  // of the chip
  CoreMix mix{};

  constexpr std::uint32_t ai_core_of(std::uint32_t core) const {
    return core >= vector_cores ? core - vector_cores : core / 2;
  }

  /// The memory that an instruction at `place` means by `space`, which is not GM.
  constexpr Home home_of(Place place, Space space) const {
    const bool is_ub = space == Space::ub || space == Space::second_ub;
    if (is_ub != is_cube_block(place.block)) return {place, space};
    if (!is_ub) return {{vector_cores + place.core / 2, kFirstCubeBlock + place.block / mix.vectors}, space};
    const std::uint32_t second = space == Space::second_ub ? 1 : 0;
    return {{2 * ai_core_of(place.core) + second, block_number(place.block) * mix.vectors + second},
            Space::ub};
  }
};

}  // namespace ascsim
