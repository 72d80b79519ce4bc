// The synchronisation instructions.
#pragma once

#include <cstdint>

#include "models/machine/machine.h"

namespace ascsim::isa {

inline constexpr int kEventIds = 8;
inline constexpr int kMutexIds = 32;
inline constexpr int kCrossCoreIds = 16;

enum class SyncKind : std::uint8_t {
  none,
  set_flag,     // on `pipe`, for `peer`
  wait_flag,    // on `pipe`, from `peer`
  barrier,      // later work on `pipe` waits for earlier work on it
  barrier_all,  // the scalar unit waits for every pipe
  lock,
  unlock,
  cross_set,  // publishes earlier work on `pipe` to the cores that `mode` names
  cross_wait,
};

/// Which cores a cross-core flag joins, by its `modeId`.
enum class CrossCoreMode : std::uint8_t {
  all_cores,       // of one kind
  ai_core,         // its two vector cores
  both_kinds,      // a cube core and all of its vector cores
  one_vector = 4,  // a cube core and one of them, of which the cube core names the second by 16 more
  message,         // the same for the Matmul object, but the cube core has one counter for both
};

struct Sync {
  SyncKind kind = SyncKind::none;
  Pipe pipe = Pipe::s;
  Pipe peer = Pipe::s;
  CrossCoreMode mode = CrossCoreMode::all_cores;
  int id = 0;

  static constexpr Sync set_flag(Pipe from, Pipe to, int id) {
    return {SyncKind::set_flag, from, to, {}, id};
  }
  static constexpr Sync wait_flag(Pipe from, Pipe to, int id) {
    return {SyncKind::wait_flag, to, from, {}, id};
  }
  static constexpr Sync barrier(Pipe pipe) { return {SyncKind::barrier, pipe, pipe, {}, 0}; }
  static constexpr Sync barrier_all() { return {SyncKind::barrier_all, Pipe::s, Pipe::s, {}, 0}; }
  static constexpr Sync lock(Pipe pipe, int id) { return {SyncKind::lock, pipe, pipe, {}, id}; }
  static constexpr Sync unlock(Pipe pipe, int id) { return {SyncKind::unlock, pipe, pipe, {}, id}; }
  static constexpr Sync cross_set(Pipe pipe, CrossCoreMode mode, int id) {
    return {SyncKind::cross_set, pipe, pipe, mode, id};
  }
  static constexpr Sync cross_wait(Pipe pipe, int id, CrossCoreMode mode = {}) {
    return {SyncKind::cross_wait, pipe, pipe, mode, id};
  }

  constexpr bool is_flag() const { return kind == SyncKind::set_flag || kind == SyncKind::wait_flag; }
  /// The two ends of a flag.
  constexpr Pipe from() const { return kind == SyncKind::wait_flag ? peer : pipe; }
  constexpr Pipe to() const { return kind == SyncKind::wait_flag ? pipe : peer; }
};

/// The classes of UB access inside a VF, as a set: what `LocalMemBar` takes.
enum class MemClass : std::uint8_t {
  vec_store = 1,
  vec_load = 2,
  vec_all = 3,
  scalar_store = 4,
  scalar_load = 8,
  scalar_all = 12,
};

constexpr bool includes(MemClass set, MemClass member) {
  return (static_cast<int>(set) & static_cast<int>(member)) != 0;
}

}  // namespace ascsim::isa
