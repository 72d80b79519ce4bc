// Which set each wait of a trace points back to.
#include <gtest/gtest.h>

#include "models/events/flag_pairs.h"
#include "models/machine/flags.h"
#include "traces/profile/profiler.h"

namespace ascsim::traces {
namespace {

using isa::Sync;

TEST(FlagArrows, AnAutomaticEventLeavesThatOfIdZeroAlone) {
  ChipSpec chip{.cores = 1, .clock_mhz = 1000};
  chip.scalar.queue_depth = 8;
  const OutputOptions options;
  Profiler profiler(options, chip, testing::TempDir());
  profiler.on_launch_begin({.kernel = "k", .blocks = 1});
  profiler.on_block_begin({}, 0);
  FlagPairs pairs;
  Cycles time = 0;
  for (const Sync sync :
       {Sync::set_flag(Pipe::mte2, Pipe::v, 0), Sync::set_flag(Pipe::mte2, Pipe::v, isa::kAutomaticEventId),
        Sync::wait_flag(Pipe::mte2, Pipe::v, isa::kAutomaticEventId),
        Sync::wait_flag(Pipe::mte2, Pipe::v, 0)}) {
    time += 10;
    Step step{.sync = sync, .pipe = sync.pipe, .site = 1, .issued = time, .start = time, .end = time + 1};
    pairs.admit(step);
    profiler.on_issue({}, step);
    profiler.on_retire({}, step);
  }
  profiler.on_block_end({}, time, time + 1);
  profiler.on_launch_end({true, time + 1});
  const Profile& profile = profiler.finish();
  std::vector<std::pair<Cycles, Cycles>> arrows;
  for (std::size_t i = 0; i < profile.events.size(); ++i) {
    const Event event = profile.events[i];
    if (event.partner > i + 1) arrows.emplace_back(event.issued, profile.events[event.partner - 1].issued);
  }
  EXPECT_EQ(arrows, (decltype(arrows){{10, 40}, {20, 30}}));
}

}  // namespace
}  // namespace ascsim::traces
