// The profiler is told of steps with times chosen here, so the expected figures can be worked out on paper.
#include "traces/profile/profiler.h"

#include <gtest/gtest.h>

#include "models/events/flag_pairs.h"

namespace ascsim::traces {
namespace {

using isa::Sync;

class ProfilerTest : public testing::Test {
 protected:
  void begin(std::uint32_t blocks = 1) {
    ChipSpec chip{.cores = 2, .clock_mhz = 1000};
    chip.scalar.queue_depth = 8;
    profiler_.emplace(options_, chip, testing::TempDir());
    profiler_->on_launch_begin({.kernel = "k", .blocks = blocks});
    for (std::uint32_t core = 0; core < blocks; ++core) profiler_->on_block_begin({core, core}, 0);
  }

  Step issue(Sync sync, Cycles time, Cycles queue_stall = 0) {
    Step step{.sync = sync, .pipe = sync.pipe, .site = 1, .issued = time, .queue_stall = queue_stall};
    if (sync.is_flag()) pairs_.admit(step);
    profiler_->on_issue(place_, step);
    return step;
  }

  void retire(Step& step, Cycles start, Cycles end) {
    step.start = start;
    step.end = end;
    profiler_->on_retire(place_, step);
    if (step.sync.kind == isa::SyncKind::wait_flag) pairs_.release(step);
  }

  void run(Sync sync, Cycles issued, Cycles start, Cycles end) {
    Step step = issue(sync, issued);
    retire(step, start, end);
  }

  const Profile& end(Cycles cycles, bool finished = true) {
    profiler_->on_launch_end({finished, cycles});
    return profiler_->finish();
  }

  OutputOptions options_;
  std::optional<Profiler> profiler_;
  Place place_;
  FlagPairs pairs_;
};

TEST_F(ProfilerTest, AWaitIsBlamedOnThePipeThatSetsItsFlag) {
  begin();
  run(Sync::barrier(Pipe::mte2), 10, 10, 100);
  run(Sync::set_flag(Pipe::mte2, Pipe::v, 0), 12, 12, 100);
  run(Sync::wait_flag(Pipe::mte2, Pipe::v, 0), 14, 14, 105);
  profiler_->on_block_end(place_, 20, 105);
  const Profile& profile = end(105);

  EXPECT_EQ(profile.totals.pipes[Pipe::v][Cause::not_issued], 14);
  EXPECT_EQ(profile.totals.pipes[Pipe::v][wait_for(Pipe::mte2)], 91);
  EXPECT_EQ(profile.totals.busy(Pipe::v), 0);
  EXPECT_EQ(profile.totals.pipes[Pipe::mte2][Cause::barrier], 90);  // the set overlaps it, and adds nothing
  EXPECT_EQ(profile.totals.pipes[Pipe::mte2][Cause::finished], 5);
  EXPECT_EQ(profile.totals.busy(Pipe::s), 20);
  // The path runs through the set, so V has only the flag's latency.
  EXPECT_EQ(profile.totals.critical[Pipe::s], 10U);
  EXPECT_EQ(profile.totals.critical[Pipe::mte2], 90U);
  EXPECT_EQ(profile.totals.critical[Pipe::v], 5U);
}

TEST_F(ProfilerTest, TheScalarUnitIsNotBusyAtAFullQueueOrAFullBarrier) {
  begin();
  run(Sync::barrier(Pipe::v), 5, 5, 50);
  Step late = issue(Sync::barrier(Pipe::v), 50, 40);
  Step all = issue(Sync::barrier_all(), 52);
  retire(late, 50, 200);
  retire(all, 52, 203);
  profiler_->on_block_end(place_, 210, 210);
  const Totals& totals = end(210).totals;

  EXPECT_EQ(totals.pipes[Pipe::s][Cause::full_queue], 40);
  EXPECT_EQ(totals.pipes[Pipe::s][Cause::barrier], 151);
  EXPECT_EQ(totals.busy(Pipe::s), 10 + 2 + 7);
  EXPECT_EQ(totals.critical[Pipe::v], 195U);
}

TEST_F(ProfilerTest, CyclesAreMeansOverTheCoresUsed) {
  begin(2);
  profiler_->on_block_end({0, 0}, 100, 100);
  profiler_->on_block_end({1, 1}, 300, 300);
  const Totals& totals = end(300).totals;
  EXPECT_EQ(totals.busy(Pipe::s), 200);
  EXPECT_EQ(totals.pipes[Pipe::s][Cause::finished], 100);
}

TEST_F(ProfilerTest, AStoppedLaunchShowsWhereEachPipeStood) {
  begin();
  issue(Sync::wait_flag(Pipe::mte3, Pipe::v, 1), 30);
  const Profile& profile = end(80, false);
  EXPECT_FALSE(profile.launches[0].finished);
  EXPECT_EQ(profile.totals.pipes[Pipe::v][wait_for(Pipe::mte3)], 50);
  EXPECT_EQ(profile.events[profile.events.size() - 1].kind, Event::Kind::unfinished_step);
}

TEST_F(ProfilerTest, StatisticsAndThePathOutliveTheTrace) {
  constexpr Cycles kTrips = 40'000;  // enough for the paths to be compacted several times
  options_.trace_limit = 10;
  begin();
  for (Cycles time = 0; time < 10 * kTrips; time += 10) {
    run(Sync::set_flag(Pipe::mte2, Pipe::s, 0), time + 1, time + 1, time + 8);
    run(Sync::wait_flag(Pipe::mte2, Pipe::s, 0), time + 2, time + 2, time + 10);
  }
  profiler_->on_block_end(place_, 10 * kTrips, 10 * kTrips);
  const Profile& profile = end(10 * kTrips);

  EXPECT_EQ(profile.events.size(), 10U);
  EXPECT_TRUE(profile.trace_cut);
  EXPECT_EQ(profile.totals.instructions, 2 * kTrips);
  EXPECT_EQ(profile.totals.pipes[Pipe::s][wait_for(Pipe::mte2)], 8 * kTrips);
  EXPECT_EQ(profile.totals.critical[Pipe::mte2], 7 * kTrips);
  EXPECT_EQ(profile.totals.critical[Pipe::s], 3 * kTrips);
}

}  // namespace
}  // namespace ascsim::traces
