#include "traces/slowdowns/cube_limit.h"

#include <fmt/core.h>

#include <algorithm>

#include "traces/text.h"

namespace ascsim::traces {
namespace {

struct Limit {
  Pipe pipe;
  const char* cause;
  const char* subject;
  const char* fix;
};

constexpr Limit kLimits[] = {
    {Pipe::m, "cube-bound", "M",
     "only narrower types, fewer padded fractals or more cores can shorten the products themselves"},
    {Pipe::mte1, "mte1-bound", "MTE1",
     "make the tiles in L0A and L0B larger and squarer, so that each loaded byte feeds more products"},
    {Pipe::cube_mte2, "mte2-bound", "MTE2",
     "keep more in L1, give each core a squarer part of the result, and start rows on 512 bytes"},
    {Pipe::fix, "fixpipe-bound", "FIX", "sum over all of k before a Fixpipe, and store a narrower type"},
    {Pipe::cube_s, "scalar-bound", "the cube core's scalar unit",
     "use larger tiles, so that there are fewer calls"},
    {Pipe::v, "vector-bound", "V",
     "let both vector cores share the work on the result, and overlap it with the next tile"}};

/// The call that kept the pipe busy for longest, or 0.
Site busiest_site(const ActivityTable& activities, Pipe pipe) {
  const Activity* most = nullptr;
  for (ActivityId id = 1; id < activities.size(); ++id) {
    const Activity& each = activities[id];
    if (each.pipe == pipe && each.definition != nullptr && (most == nullptr || each.cycles > most->cycles))
      most = &each;
  }
  return most != nullptr ? most->site : 0;
}

}  // namespace

std::vector<Slowdown> diagnose_cube(const ChipSpec& chip, const Launch& launch,
                                    const ActivityTable& activities, Site site) {
  const Totals& totals = launch.totals;
  if (!launch.finished || totals.cycles == 0) return {};
  const auto cycles = as_double(totals.cycles);
  const Limit limit =
      std::ranges::max(kLimits, {}, [&](const Limit& each) { return totals.busy(each.pipe); });
  const double busy = totals.busy(limit.pipe);
  const Site busiest = busiest_site(activities, limit.pipe);
  Slowdown found{limit.cause,
                 static_cast<Cycles>(std::max(cycles - totals.mmad_cycles, 0.0)),
                 {busiest != 0 ? busiest : site},
                 fmt::format("{} limits the kernel: it is busy for {} of the time, and M reaches {} of its "
                             "peak on {} of the {} cube cores",
                             limit.subject, percent(busy, cycles), percent(totals.mmad_cycles, cycles),
                             launch.cores, chip.cube_cores()),
                 limit.fix};
  if (2 * busy < cycles)
    found.fix =
        "no pipe is busy for half of the time: use two buffers in L1 and L0, or give each core more work";
  return {found};
}

}  // namespace ascsim::traces
