// The mechanisms of the VF pipeline, each at its boundary. Expected times follow from the chip file's values.
#include <gmock/gmock.h>

#include <array>
#include <random>

#include "tests/unit/timing/fixture.h"

namespace ascsim::test {
namespace {

using namespace AscendC::Reg;
using testing::HasSubstr;
using Vector = RegTensor<float>;

float* vector_at(std::uint32_t number) {
  return reinterpret_cast<float*>(floats_at(0).GetPhyAddr()) + number * 64;
}

void loop(std::uint32_t trips, std::uint32_t unroll, const std::function<void(std::uint32_t)>& body) {
  const isa::VfLoop marks(unroll);
  for (std::uint32_t trip = 0; trip < trips; ++trip) {
    marks.trip();
    body(trip);
  }
}

/// `body` gets a loaded vector and a full mask.
using Body = std::function<void(Vector&, MaskReg&)>;

void call(const Body& body) {
  const isa::VfScope scope;
  MaskReg all = CreateMask<float>();
  Vector x;
  LoadAlign(x, vector_at(0));
  body(x, all);
}

Timed time_of(const Body& body, const Adjust& adjust = {}) {
  return vector_times(
             Arch::dav_3510, [&] { call(body); }, adjust)
      .at(0);
}

/// What each further use of `step` adds, once the pipeline is full.
double cycles_each(const std::function<void(Vector&, MaskReg&, std::uint32_t)>& step,
                   const Adjust& adjust = {}) {
  const auto cycles = [&](std::uint32_t count) {
    const Body body = [&](Vector& x, MaskReg& all) {
      for (std::uint32_t i = 0; i < count; ++i) step(x, all, i);
    };
    return static_cast<double>(time_of(body, adjust).cycles());
  };
  return (cycles(400) - cycles(200)) / 200;
}

void independent_adds(Vector& x, MaskReg& all, std::uint32_t /*i*/) {
  Vector y;
  Adds(y, x, 1.0F, all);
}

TEST(VfTiming, DependentInstructionsWaitForForwarding) {
  EXPECT_EQ(cycles_each([](Vector& x, MaskReg& all, auto) { Adds(x, x, 1.0F, all); }), 3);
  EXPECT_EQ(cycles_each([](Vector& x, MaskReg& all, auto) { Mul(x, x, x, all); }), 4);
  EXPECT_EQ(cycles_each([](Vector& x, MaskReg& all, auto) { Exp(x, x, all); }), 13);
}

TEST(VfTiming, TwoUnitsShareIndependentInstructionsAtTheirInterval) {
  Vector y;
  EXPECT_EQ(cycles_each(independent_adds), 0.5);
  EXPECT_EQ(cycles_each([&](Vector& x, MaskReg& all, auto) { Exp(y, x, all); }), 2);
  EXPECT_EQ(cycles_each([&](Vector& x, MaskReg& all, auto) { Duplicate(y, x, all); }), 1);  // one unit has it
}

TEST(VfTiming, DispatchWidthAndPhysicalRegistersBoundTheRate) {
  EXPECT_EQ(cycles_each(independent_adds, [](ChipSpec& chip) { chip.vf.dispatch_width = 1; }), 1);
  EXPECT_GT(cycles_each(independent_adds, [](ChipSpec& chip) { chip.vf.physical_vector_registers = 8; }), 2);
}

TEST(VfTiming, UbTakesTwoLoadsOrOneStoreACycle) {
  Vector y;
  EXPECT_EQ(cycles_each([&](auto&, auto&, std::uint32_t i) { LoadAlign(y, vector_at(i)); }), 0.5);
  EXPECT_EQ(
      cycles_each([&](Vector& x, MaskReg& all, std::uint32_t i) { StoreAlign(vector_at(1 + i), x, all); }),
      1);
}

TEST(VfTiming, TwoLoadsFromOneBankTakeTurns) {
  Vector y;
  EXPECT_EQ(cycles_each([&](auto&, auto&, std::uint32_t i) { LoadAlign(y, vector_at(2 * i)); }), 1);
}

TEST(VfTiming, AStridedStoreTakesACycleForEachBlockInOneGroup) {
  const auto store = [](std::uint32_t stride) {
    return [=](Vector& x, MaskReg& all, std::uint32_t /*i*/ = 0) {
      StoreAlign<float, DataCopyMode::DATA_BLOCK_COPY>(vector_at(1), x, stride, all);
    };
  };
  for (const auto& [stride, cycles] : {std::pair{1, 1}, {2, 2}, {4, 4}, {8, 8}, {9, 1}, {16, 8}}) {
    EXPECT_EQ(cycles_each(store(stride)), cycles) << stride;
    EXPECT_EQ(time_of(store(stride)).contention, cycles - 1) << stride;
  }
}

TEST(VfTiming, GatheredRowsOfOneSubBankTakeTurns) {
  const auto contention = [](std::int32_t step) {
    // The indices come from the function before, which has not ended when this one is queued.
    const auto kernel = [&] {
      RegTensor<std::int32_t> index;
      auto* const indices = reinterpret_cast<std::int32_t*>(vector_at(201));
      call([&](Vector&, MaskReg& all) {
        Arange(index, 0);
        Muls(index, index, step, all);
        StoreAlign(indices, index, all);
      });
      call([&](Vector& x, MaskReg& all) {
        LoadAlign(index, indices);
        Gather(x, vector_at(0), reinterpret_cast<RegTensor<std::uint32_t>&>(index), all);
      });
    };
    return vector_times(Arch::dav_3510, kernel).at(1).contention;
  };
  EXPECT_EQ(contention(0), 0);
  EXPECT_EQ(contention(1), 0);
  EXPECT_EQ(contention(2), 1);
  EXPECT_EQ(contention(64), 63);
}

TEST(VfTiming, UnrollingOverlapsChainsThatOutgrowTheWindow) {
  const auto cycles = [](std::uint32_t unroll, bool carried) {
    const Body body = [&](Vector& x, MaskReg& all) {
      loop(8, unroll, [&](std::uint32_t trip) {
        if (!carried) LoadAlign(x, vector_at(trip));
        for (int i = 0; i < 300; ++i) Adds(x, x, 1.0F, all);
      });
    };
    return static_cast<double>(time_of(body).cycles());
  };
  EXPECT_NEAR(cycles(4, false), 2 * 300 * 3, 100);
  EXPECT_GT(cycles(1, false), 3 * cycles(4, false));
  EXPECT_NEAR(cycles(4, true), 8 * 300 * 3, 50);
}

TEST(VfTiming, EachStartOfAnInnerLoopCostsItsEntryAndExit) {
  const auto cycles = [](std::uint32_t rows, std::uint32_t unroll) {
    const Body body = [&](Vector& x, MaskReg& all) {
      loop(rows, 1, [&](auto) { loop(2, unroll, [&](auto) { independent_adds(x, all, 0); }); });
    };
    return time_of(body).cycles();
  };
  EXPECT_EQ(cycles(30, 1) - cycles(20, 1), 10 * (3 + 3 + 1));
  EXPECT_EQ(cycles(30, 2) - cycles(20, 2), 10);
}

TEST(VfTiming, BarriersOfEachKindFollowAtTheirOwnInterval) {
  EXPECT_EQ(cycles_each([](auto&, auto&, auto) { LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>(); }),
            11);
  EXPECT_EQ(cycles_each([](auto&, auto&, auto) { LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>(); }),
            21);
}

TEST(VfTiming, AWaitingFunctionIsLaunchedWhileTheOneBeforeEnds) {
  const Body body = [](Vector& x, MaskReg& all) { Exp(x, x, all); };
  const std::vector<Timed> times = vector_times(Arch::dav_3510, [&] {
    call(body);
    call(body);
    AscendC::PipeBarrier<PIPE_ALL>();
    call(body);
  });
  EXPECT_EQ(times.at(0).cycles(), 19 + 2 + 6 + 16 + 12);  // launch, queue, load, Exp, drain
  EXPECT_EQ(times.at(1).start, times.at(0).end);
  EXPECT_EQ(times.at(1).cycles(), times.at(0).cycles() - 19);
  EXPECT_EQ(times.at(2).cycles(), times.at(0).cycles());
}

TEST(VfTiming, ARememberedScheduleIsNotUsedForOtherBanksOrDependences) {
  const auto body = [](std::uint32_t step, bool chained) -> Body {
    return [=](Vector& x, MaskReg& all) {
      Vector y;
      for (std::uint32_t i = 0; i < 40; ++i) LoadAlign(y, vector_at(i * step));
      for (std::uint32_t i = 0; i < 9; ++i) Adds(y, chained ? y : x, 1.0F, all);
    };
  };
  const std::array bodies{body(1, false), body(2, false), body(1, true), body(1, false)};
  const std::vector<Timed> together = vector_times(Arch::dav_3510, [&] {
    for (const Body& each : bodies) {
      call(each);
      AscendC::PipeBarrier<PIPE_ALL>();
    }
  });
  for (std::size_t i = 0; i < bodies.size(); ++i)
    EXPECT_EQ(together.at(i).cycles(), time_of(bodies[i]).cycles());
  EXPECT_NE(together[0].cycles(), together[1].cycles());
  EXPECT_NE(together[0].cycles(), together[2].cycles());
}

TEST(VfTiming, NoUnrollingOrJitterLetsALoadPassItsBarrier) {
  std::mt19937 random(5);
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    const std::uint32_t trips = 1 + random() % 20, unroll = 1 + random() % 9, links = 1 + random() % 12;
    Bench bench(Arch::dav_3510, {.jitter = seed % 2 == 0 ? std::nullopt : std::optional(seed)});
    bench.run([&] {
      write_ub(0, std::vector<float>(64));
      call([&](Vector& x, MaskReg& all) {
        Vector y;
        loop(trips, unroll, [&](std::uint32_t trip) {
          LoadAlign(x, vector_at(trip));
          Adds(y, x, 1.0F, all);
          for (std::uint32_t i = 1; i < links; ++i) Adds(y, y, 1.0F, all);
          StoreAlign(vector_at(trip + 1), y, all);
          LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
        });
      });
      EXPECT_EQ(read_ub<float>(trips * 256, 1)[0], static_cast<float>(trips * links)) << seed;
    });
    EXPECT_EQ(bench.report(), "");
  }
}

TEST(VfTiming, GathersSeeNoScatterThatHasNotLanded) {
  Bench(Arch::dav_3510).run([] {
    write_ub(0, std::vector<float>(64));
    call([](Vector& x, MaskReg& all) {
      RegTensor<std::uint32_t> index;
      Vector sum;
      Duplicate(index, 0U);
      loop(4, 1, [&](auto) {
        Gather(x, vector_at(0), index, all);
        Adds(sum, x, 1.0F, all);
        Scatter(vector_at(0), sum, index, all);
      });
    });
    EXPECT_EQ(read_ub<float>(0, 1)[0], 1);
  });
}

std::string report_with_live(std::size_t vectors, std::size_t masks) {
  Bench bench(Arch::dav_3510);
  const LaunchResult result = bench.run([&] {
    write_ub(0, std::vector<float>(64));
    call([&](Vector& x, MaskReg& all) {
      std::vector<Vector> values(vectors - 1);
      std::vector<MaskReg> picks(masks - 1);
      for (Vector& value : values) Adds(value, x, 1.0F, all);
      for (MaskReg& pick : picks) Compares(pick, x, 0.0F, all);
      for (Vector& value : values) Add(x, x, value, all);
      for (MaskReg& pick : picks) Adds(x, x, 1.0F, pick);
      StoreAlign(vector_at(1), x, all);
    });
  });
  EXPECT_TRUE(result.finished);
  for (const Finding& finding : bench.findings()) EXPECT_EQ(finding.severity, Severity::warning);
  return bench.report();
}

TEST(VfSpills, AreWarnedOfFromTheFirstValueWithoutARegister) {
  EXPECT_EQ(report_with_live(32, 8), "");
  EXPECT_THAT(report_with_live(33, 8), HasSubstr("33 RegTensor values"));
  EXPECT_THAT(report_with_live(32, 9), HasSubstr("9 MaskReg values"));
  EXPECT_THAT(report_with_live(100, 1), HasSubstr("100 RegTensor values"));  // more than renaming has, too
}

}  // namespace
}  // namespace ascsim::test
