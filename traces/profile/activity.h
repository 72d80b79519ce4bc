// The things that a pipe spends cycles on: one entry for each call site and instruction.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/events/observer.h"
#include "models/machine/core_kind.h"
#include "models/vf/register_op.h"

namespace ascsim::traces {

inline constexpr Pipe kAwaitedPipes[] = {Pipe::s, Pipe::v,    Pipe::mte2, Pipe::mte3,
                                         Pipe::m, Pipe::mte1, Pipe::fix};

/// Every cycle of every pipe has exactly one of these.
enum class Cause : std::uint8_t {
  // The pipe counts as busy.
  work,
  bank_conflict,
  bandwidth,
  local_mem_bar,
  // It is blocked.
  wait_s,  // and one for each other pipe: see `wait_for`
  barrier = wait_s + std::size(kAwaitedPipes),
  mutex,
  other_cores,
  full_queue,
  // It has nothing to do.
  not_issued,
  finished,
};
inline constexpr std::size_t kCauseCount = static_cast<std::size_t>(Cause::finished) + 1;

constexpr bool is_busy(Cause cause) { return cause <= Cause::local_mem_bar; }
constexpr bool is_blocked(Cause cause) { return !is_busy(cause) && cause < Cause::not_issued; }
constexpr Cause wait_for(Pipe pipe) {
  return Cause(static_cast<int>(Cause::wait_s) + (std::ranges::find(kAwaitedPipes, pipe) - kAwaitedPipes));
}
/// The pipe that `cause` waits for, if it is such a wait.
std::optional<Pipe> awaited(Cause cause);
/// What `Step::contention` means on a pipe.
inline Cause contention_cause(Pipe pipe) {
  return both_kinds().engine_of(pipe) == Engine::transfer ? Cause::bandwidth : Cause::bank_conflict;
}
/// As report.json spells it: "wait_MTE2".
std::string name(Cause cause);
/// As people read it: "waiting for MTE2".
std::string phrase(Cause cause);

/// The place of a pipe in `both_kinds`, by which reports keep the two kinds of core apart.
constexpr std::size_t row_of(Pipe pipe) {
  return index(pipe) + (pipe >= Pipe::cube_s ? std::size(kVectorCorePipes) : 0);
}
inline constexpr std::size_t kRows = std::size(kVectorCorePipes) + std::size(kCubeCorePipes);
constexpr Pipe as_reported(Pipe pipe, std::uint32_t block) {
  return is_cube_block(block) ? of_cube_core(pipe) : pipe;
}

template <class T>
struct PerRow {
  T items[kRows]{};

  T& operator[](Pipe pipe) { return items[row_of(pipe)]; }
  const T& operator[](Pipe pipe) const { return items[row_of(pipe)]; }
};

template <class T>
struct PerCause {
  std::array<T, kCauseCount> items{};

  T& operator[](Cause cause) { return items[static_cast<std::size_t>(cause)]; }
  const T& operator[](Cause cause) const { return items[static_cast<std::size_t>(cause)]; }
  T sum(bool (*counts)(Cause)) const {
    T total{};
    for (std::size_t i = 0; i < kCauseCount; ++i) total += counts(Cause(i)) ? items[i] : T{};
    return total;
  }
};

/// 0 is scalar work that belongs to no call.
using ActivityId = std::uint32_t;

struct Activity {
  // What tells one from another.
  Site site = 0;
  const void* identity = nullptr;  // its definition, or the name of a scalar activity
  isa::Sync sync{};
  Origin origin = Origin::user;
  ActivityId next_at_site = 0;

  Pipe pipe = Pipe::s;  // as reported
  Cause cause = Cause::work;
  ActivityId function = 0;  // of a register instruction: its VF

  // Over the whole run. Cycles are means over the cores of each launch.
  std::uint64_t count = 0;
  double cycles = 0;      // of `pipe`, for `cause`; a VF's leave out those of its register instructions
  double contention = 0;  // the part of them lost to bank conflicts or to other cores
  double scalar = 0;      // scalar work up to its issue
  double full_queue = 0;

  const isa::Definition* definition = nullptr;
  const char* library_call = nullptr;
  std::string name{};

  Pipe scalar_pipe() const { return pipe >= Pipe::cube_s ? Pipe::cube_s : Pipe::s; }
};

/// Finding an entry is on the hot path; making one is not.
class ActivityTable {
 public:
  ActivityTable();

  [[gnu::always_inline]] ActivityId of_step(const Step& step, std::uint32_t block) {
    if (is_cube_block(block)) return find_step(step, of_cube_core(step.pipe));
    const void* identity = step.instruction ? &step.instruction->definition() : nullptr;
    RecentStep& recent = recent_steps_[step.site % kRecentSteps][step.sync.id % 2 != 0];
    const auto sync = std::bit_cast<std::uint64_t>(step.sync);
    if (recent.site != step.site || recent.sync != sync || recent.identity != identity ||
        recent.origin != step.origin)
      recent = {identity, sync, step.site, find_step(step, step.pipe), step.origin};
    return recent.id;
  }

  /// `what` is a string literal.
  ActivityId of_scalar(Site site, const char* what, Cause cause, std::uint32_t block);

  ActivityId of_op(ActivityId function, const isa::RegisterOp& op) {
    RecentOp& recent = recent_ops_[(reinterpret_cast<std::uintptr_t>(op.caller) + function) % kRecentOps];
    if (recent.caller != op.caller || recent.definition != op.definition || recent.function != function) {
      recent = {op.caller, op.definition, function, find_op(function, op)};
    }
    return recent.id;
  }

  /// One of another process, which no step of this one will find.
  void append(Activity activity) { all_.push_back(std::move(activity)); }

  Activity& operator[](ActivityId id) { return all_[id]; }
  const Activity& operator[](ActivityId id) const { return all_[id]; }
  ActivityId size() const { return static_cast<ActivityId>(all_.size()); }

 private:
  static constexpr std::size_t kRecentOps = 4096;
  struct RecentOp {
    const void* caller = nullptr;
    const isa::Definition* definition = nullptr;
    ActivityId function = 0;
    ActivityId id = 0;
  };

  static constexpr std::size_t kRecentSteps = 512;
  /// A site has two, for the flags of a double buffer.
  struct RecentStep {
    const void* identity = nullptr;
    std::uint64_t sync = 0;
    Site site = UINT32_MAX;
    ActivityId id = 0;
    Origin origin = Origin::user;
  };

  static bool same(const isa::Sync& a, const isa::Sync& b) {
    return a.kind == b.kind && a.pipe == b.pipe && a.peer == b.peer && a.id == b.id;
  }
  ActivityId first_at(Site site) const { return site < first_at_site_.size() ? first_at_site_[site] : 0; }
  ActivityId add(Activity activity);
  ActivityId find_step(const Step& step, Pipe pipe);
  ActivityId find_op(ActivityId function, const isa::RegisterOp& op);

  std::vector<Activity> all_;
  std::vector<ActivityId> first_at_site_;
  std::vector<RecentOp> recent_ops_;
  std::vector<std::array<RecentStep, 2>> recent_steps_;
};

}  // namespace ascsim::traces
