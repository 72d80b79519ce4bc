// The words that every layer shares: architectures, pipes, memories and time.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ascsim {

using Cycles = std::uint64_t;

enum class Arch : std::uint16_t { dav_2201 = 2201, dav_3510 = 3510 };
/// Both kinds of core have S, MTE2 and MTE3. Only reports tell a cube core's apart, as the `cube_` pipes.
enum class Pipe : std::uint8_t { s, v, mte2, mte3, cube_s = 8, m, cube_mte2, cube_mte3, mte1, fix };

/// To a cube core, `ub` is that of its first vector core, and `second_ub` that of the other.
enum class Space : std::uint8_t { ub, gm, l1, l0a, l0b, l0c, bias_table, fixpipe_buffer, second_ub };

/// `atomic` is a read and a write that does not race with another of its kind.
enum class Mode : std::uint8_t { read, write, atomic };

/// Of one core.
inline constexpr std::size_t kMaxPipes = 6;
inline constexpr std::size_t kMaxSpaces = 9;
inline constexpr Pipe kVectorCorePipes[] = {Pipe::s, Pipe::v, Pipe::mte2, Pipe::mte3};
inline constexpr Pipe kCubeCorePipes[] = {Pipe::s, Pipe::m, Pipe::mte2, Pipe::mte3, Pipe::mte1, Pipe::fix};
inline constexpr std::uint32_t kBlockBytes = 32;
/// One repeat of a memory-based instruction, and one vector register.
inline constexpr std::uint32_t kVectorBytes = 256;
inline constexpr std::uint32_t kBlocksPerVector = kVectorBytes / kBlockBytes;
inline constexpr std::uint32_t kCacheLineBytes = 64;

/// A pipe's slot: its number within a core. Pipes of different kinds of core may share one.
constexpr std::size_t index(Pipe pipe) { return static_cast<std::size_t>(pipe) % 8; }
/// The same pipe of a cube core, as reports name it.
constexpr Pipe of_cube_core(Pipe pipe) { return static_cast<Pipe>(index(pipe) + 8); }
constexpr std::size_t index(Space space) { return static_cast<std::size_t>(space); }
constexpr const char* name(Arch arch) { return arch == Arch::dav_2201 ? "dav-2201" : "dav-3510"; }
const char* name(Space space);
const char* name(Pipe pipe);

constexpr std::uint64_t ceil_div(std::uint64_t value, std::uint64_t unit) {
  return (value + unit - 1) / unit;
}
constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) {
  return ceil_div(value, unit) * unit;
}

/// An array with one element per pipe.
template <class T>
struct PerPipe {
  T items[kMaxPipes]{};
  constexpr T& operator[](Pipe pipe) { return items[index(pipe)]; }
  constexpr const T& operator[](Pipe pipe) const { return items[index(pipe)]; }
};

template <class T>
struct PerSpace {
  T items[kMaxSpaces]{};

  constexpr T& operator[](Space space) { return items[index(space)]; }
  constexpr const T& operator[](Space space) const { return items[index(space)]; }
};

/// Raises each pipe's count to that in `from`, as for a vector clock.
[[gnu::always_inline]] inline void join(PerPipe<std::uint64_t>& into, const PerPipe<std::uint64_t>& from) {
#pragma GCC unroll 6
  for (std::size_t i = 0; i < kMaxPipes; ++i)
    into.items[i] = into.items[i] < from.items[i] ? from.items[i] : into.items[i];
}

/// For a count below 2^63, which converts in one host instruction where a larger one needs a branch.
constexpr double as_double(std::uint64_t count) {
  return static_cast<double>(static_cast<std::int64_t>(count));
}

}  // namespace ascsim
