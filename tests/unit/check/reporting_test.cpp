// Which races are reported, and in what words.
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>

#include "kernel_operator.h"
#include "sim/check/checker.h"
#include "sim/session/simulation.h"
#include "tests/support/bench.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using testing::HasSubstr;
using testing::Not;

LocalTensor<float> ub(std::uint32_t offset = 0) { return {TPosition::VECCALC, offset * 4, 1024}; }

GlobalTensor<float> tensor_at(float* gm) {
  GlobalTensor<float> tensor;
  tensor.SetGlobalBuffer(gm);
  return tensor;
}

struct Loads : Observer {
  void on_issue(Place /*place*/, const Step& step) override {
    if (step.pipe == Pipe::mte2) sites.push_back(step.site);
  }
  std::vector<Site> sites;
};

TEST(Silencing, TakesOnlyTheRacesOfItsOwnAccess) {
  EXPECT_TRUE(rc::check([](std::array<bool, 3> silenced) {
    Loads loads;
    const auto is_silenced = [&](Site site) {
      const auto load = std::ranges::find(loads.sites, site);
      return load != loads.sites.end() && silenced.at(load - loads.sites.begin());
    };
    Bench bench(Arch::dav_2201, {.observer = &loads});
    bench.simulation().checker()->policy().silenced = is_silenced;
    const GlobalTensor<float> x = tensor_at(bench.gm(std::vector<float>(64)));
    bench.run([&] {
      DataCopy(ub(0), x, 64);
      DataCopy(ub(64), x, 64);
      DataCopy(ub(128), x, 64);
      Adds(ub(1024), ub(), 1.0F, 192);
      PipeBarrier<PIPE_ALL>();
    });
    const auto stands = [&](const Finding& race) {
      return std::ranges::none_of(race.notes, is_silenced, &Note::site);
    };
    RC_ASSERT(std::ranges::count_if(bench.findings(), stands) ==
              (std::ranges::count(silenced, false) != 0 ? 1 : 0));
  }));
}

/// Reads through a raw pointer what a load is still writing, and then stops the launch.
std::string report_of_early_read(bool auto_sync, bool waits) {
  Bench bench(Arch::dav_2201, {.auto_sync = auto_sync});
  const GlobalTensor<float> x = tensor_at(bench.gm(std::vector<float>(64)));
  bench.run([&] {
    DataCopy(ub(), x, 64);
    if (waits) PipeBarrier<PIPE_ALL>();
    isa::access_ub(isa::UbRef::at(0), 4, Mode::read, isa::ScalarPath::pointer);
    DataCopy(ub(), x, 64);
    stop(Kind::out_of_bounds, "a wild index");
  });
  return bench.report();
}

TEST(StoppedLaunch, StillShowsTheRaceWithAnInstructionThatNeverEnded) {
  EXPECT_THAT(report_of_early_read(true, false),
              HasSubstr("S reads UB bytes that MTE2 may still be writing"));
  EXPECT_THAT(report_of_early_read(true, true), Not(HasSubstr("race")));
}

TEST(OurReading, IsNamedOnlyWhereTheCompilerMightHaveSynchronised) {
  EXPECT_THAT(report_of_early_read(true, false), HasSubstr("†"));
  EXPECT_THAT(report_of_early_read(false, false), Not(HasSubstr("†")));
}

}  // namespace
}  // namespace ascsim::test
