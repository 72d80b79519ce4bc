// What was measured in a run, before any site has been turned into a line.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "traces/profile/activity.h"
#include "traces/profile/spool.h"
#include "traces/slowdowns/slowdown.h"

namespace ascsim::traces {

/// Of one launch, or summed over the launches of a kernel.
struct Totals {
  Cycles cycles = 0;
  double task_duration_us = 0;
  std::array<double, 2> range_us{};  // within which a chip's duration is likely to lie
  Assumptions assumptions{};
  std::uint64_t instructions = 0;
  std::uint64_t vf_instructions = 0;
  std::uint64_t bytes_in = 0;  // GM to UB
  std::uint64_t bytes_out = 0;
  GmTraffic traffic{};
  PerRow<PerCause<double>> pipes;  // means over the cores used; each pipe's add up to `cycles`
  PerRow<Cycles> critical;         // the critical path; these add up to `cycles` too
  double bound_cycles = 0;
  double mmad_cycles = 0;  // what M would need at its peak rate, as a mean over the cube cores

  double busy(Pipe pipe) const { return pipes[pipe].sum(is_busy); }
  Totals& operator+=(const Totals& other);
};

/// The resource that would still limit a launch if everything else were free.
enum class Bound : std::uint8_t { none, gm_bandwidth, mte2_rate, mte3_rate, vector_work, cube_work };

struct Launch {
  std::uint32_t kernel = 0;
  std::uint32_t blocks = 0;
  std::uint32_t cores = 0;  // AI Cores, if it has cube cores
  CoreMix mix{};
  bool finished = false;
  Bound bound = Bound::none;
  Warmth warmth{};
  Totals totals;

  /// Those of the kinds of core that it starts, as reported.
  std::vector<Pipe> pipes() const;
};

/// An activity on the critical path: its own time on its pipe, or the scalar work that led to its issue.
struct PathKey {
  ActivityId activity = 0;
  bool scalar = false;

  std::uint32_t packed() const { return activity * 2 + (scalar ? 1 : 0); }
  static PathKey unpack(std::uint32_t key) { return {key / 2, key % 2 != 0}; }
};

struct Kernel {
  std::string name;
  std::uint64_t launches = 0;
  Launch longest{};
  Totals totals{};
  std::vector<Cycles> critical{};     // by packed PathKey
  std::vector<Slowdown> slowdowns{};  // of its longest launch
};

struct BlockRecord {
  Place place;
  Cycles begin = 0;
  Cycles end = 0;
  PerPipe<Cycles> busy;
  std::uint64_t bytes_in = 0;
  std::uint64_t bytes_out = 0;
};

struct BufferRecord {
  Range bytes;
  Site site = 0;
};

/// Numbered from 1 in the order recorded; 0 is none.
using EventId = std::uint32_t;

/// A stretch of one track. [begin, end) never overlaps another event of the same track and lane.
struct Event {
  enum class Kind : std::uint8_t { step, scalar_code, full_queue, register_op, unfinished_step };

  Cycles issued = 0;
  Cycles start = 0;  // before `begin` if it started while the previous step was still in flight
  Cycles begin = 0;
  Cycles end = 0;
  ActivityId activity = 0;
  std::uint32_t block = 0;
  EventId after = 0;    // what held it up
  EventId partner = 0;  // the set of a wait, and the reverse
  std::uint32_t contention = 0;
  std::uint32_t gm_bytes = 0;
  std::uint16_t core = 0;
  std::uint16_t lane = 0;
  Kind kind = Kind::step;
};

/// What is kept of the first launches that the options select.
struct LaunchDetail {
  std::uint64_t launch = 0;
  double start_us = 0;  // with the launches of the run laid end to end
  std::vector<BlockRecord> blocks{};
  std::vector<BufferRecord> buffers{};  // of block 0
  std::size_t first_event = 0;          // places in `Profile::events`
  std::size_t end_event = 0;
  EventId last_critical = 0;
  std::vector<Slowdown> slowdowns{};
};

struct Profile {
  explicit Profile(const std::string& scratch_folder) : launches(scratch_folder), events(scratch_folder) {}

  ActivityTable activities;
  std::vector<Kernel> kernels;
  Totals totals;
  bool finished = true;
  Spool<Launch> launches;
  std::vector<LaunchDetail> details;
  Spool<Event> events;

  bool trace_cut = false;  // it reached a limit in this launch, at this cycle
  std::uint64_t cut_launch = 0;
  Cycles cut_cycle = 0;
  bool trace_thinned = false;  // only the first core traced has the instructions of all its VFs
};

/// The rows of a timeline: the pipes of `Report::kind`, then the units inside a VF.
using Track = std::size_t;
inline constexpr std::size_t kMaxTracks = kRows + 4;

Track track_of(const Activity& activity, const CoreKind& kind);
Track track_of(const Event& event, const Activity& activity, const CoreKind& kind);
Pipe pipe_of(const Event& event, const Activity& activity);
Cause cause_of(const Event& event, const Activity& activity);
/// The vendor profiler's name: "SCALAR", "RVECEX".
const char* vendor_name(Track track, const CoreKind& kind);

}  // namespace ascsim::traces
