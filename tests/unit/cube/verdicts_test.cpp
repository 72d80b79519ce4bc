#include "tests/unit/cube/harness.h"

namespace ascsim::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// Runs `rest` with two matrices of ones in L0A and L0B, and returns the findings.
template <class Rest>
std::string after_loads(std::uint16_t edge, Rest rest) {
  Bench bench(Arch::dav_2201, kCubeAlone);
  half* const ones = bench.gm(std::vector<half>(std::size_t{edge} * 16, 1));
  auto* const result = bench.gm<float>(std::size_t{edge} * edge);
  bench.run([&] {
    const auto a = bring(Arch::dav_2201, TPosition::A2, ones, edge, 16);
    const auto b = bring(Arch::dav_2201, TPosition::B2, ones, edge, 16);
    const auto multiply = [&](bool from_zero, std::uint8_t unit_flag = 0) {
      Mmad(at<float>(TPosition::CO1), a, b, MmadParams(edge, edge, 16, unit_flag, false, from_zero));
    };
    const auto store = [&](std::uint8_t unit_flag = 0) {
      Fixpipe(global(result), at<float>(TPosition::CO1),
              FixpipeParamsV220(edge, edge, edge, edge, false, NoQuant, 0, 1, 0, 0, unit_flag));
    };
    rest(multiply, store);
  });
  return bench.report();
}

TEST(CubeCore, GetsNoSynchronisationFromTheCompiler) {
  EXPECT_THAT(after_loads(16, [](auto multiply, auto store) { multiply(true), store(); }),
              StartsWith("race: FIX reads L0C bytes that M may still be writing"));
}

TEST(CubeCore, NeedsABarrierOnlyBetweenProductsOfUnderTenFractals) {
  const auto twice = [](auto multiply, auto /*store*/) { multiply(true), multiply(false); };
  EXPECT_THAT(after_loads(48, twice), StartsWith("race: M "));
  EXPECT_EQ(after_loads(64, twice), "");
}

TEST(UnitFlags, OrderMAndFixBothWays) {
  const auto rounds = [](auto multiply, auto store) {
    for (int round = 0; round < 2; ++round)
      multiply(true, 2), multiply(false, 3), store(3), PipeBarrier<PIPE_FIX>();
  };
  EXPECT_EQ(after_loads(64, rounds), "");
}

TEST(UnitFlags, ThatNoProductFlipsAreADeadlock) {
  EXPECT_THAT(after_loads(64, [](auto multiply, auto store) { multiply(true, 2), store(3); }),
              HasSubstr("deadlock: this copy waits for the unit flag of L0C"));
}

TEST(CubeCore, ReportsSumsThatStartFromUnwrittenL0c) {
  EXPECT_THAT(
      after_loads(16, [](auto multiply, auto store) { multiply(false), order<HardEvent::M_FIX>(), store(); }),
      StartsWith("uninitialized:"));
}

TEST(CubeCore, KeepsALoadInsideItsMemory) {
  const auto past_the_end = [](auto /*multiply*/, auto /*store*/) {
    LoadData(at<half>(TPosition::A2)[127 * 256], at<half>(TPosition::A1),
             LoadData2DParams(0, 2, 0, 0, 0, false, 0));
  };
  EXPECT_THAT(after_loads(16, past_the_end), StartsWith("out-of-bounds:"));
}

TEST(MixedKernel, NamesTheNearMissOfADeadlockBetweenItsCores) {
  Bench bench(Arch::dav_2201, {.mix = {1, 2}});
  bench.run([] { isa::core().on_cube ? CrossCoreSetFlag<2, PIPE_FIX>(3) : CrossCoreWaitFlag(4); });
  ASSERT_THAT(bench.report(), StartsWith("deadlock:"));
  EXPECT_THAT(bench.findings()[0].notes,
              testing::Contains(testing::Field(&Note::text, HasSubstr("PIPE_FIX>(3)"))));
}

TEST(MixedKernel, LetsTheCubeCoreGoOnOnlyWhenBothVectorCoresHaveSet) {
  Bench bench(Arch::dav_2201, {.mix = {1, 2}});
  bench.run([] {
    if (isa::core().on_cube) return CrossCoreWaitFlag(0);
    if (GetSubBlockIdx() == 0) CrossCoreSetFlag<2, PIPE_MTE3>(0);
  });
  EXPECT_THAT(bench.report(), StartsWith("deadlock:"));
}

TEST(MixedKernel, InMode4WaitsForJustTheVectorCoreThatItNames) {
  const auto report = [](std::uint16_t awaited) {
    Bench bench(Arch::dav_3510, {.mix = {1, 2}});
    bench.run([&] {
      if (isa::core().on_cube) return CrossCoreWaitFlag<4, PIPE_S>(awaited);
      if (GetSubBlockIdx() == 1) CrossCoreSetFlag<4, PIPE_MTE3>(2);
    });
    return bench.report();
  };
  EXPECT_EQ(report(16 + 2), "");
  EXPECT_THAT(report(2), StartsWith("deadlock:"));
}

TEST(MixedKernel, InMode4OrdersOnlyThePipeThatWaits) {
  const auto report = [](pipe_t waiting) {
    Bench bench(Arch::dav_3510, {.mix = {1, 1}});
    half* const shared = bench.gm<half>(256);
    bench.run([&] {
      if (isa::core().on_cube) {
        wait_intra_block(waiting, 0);
        return DataCopy(at<half>(TPosition::A1), global(shared), 256);
      }
      Duplicate(at<half>(TPosition::VECOUT), half(1), 256);
      order<HardEvent::V_MTE3>();
      DataCopy(global(shared), at<half>(TPosition::VECOUT), 256);
      set_intra_block(PIPE_MTE3, 0);
    });
    return bench.report();
  };
  EXPECT_EQ(report(PIPE_MTE2), "");
  EXPECT_THAT(report(PIPE_FIX), StartsWith("race:"));
}

TEST(MixedKernel, PassesOverAFlagOnAPipeOfTheOtherKindWithAWarning) {
  Bench bench(Arch::dav_3510, {.mix = {1, 1}});
  bench.run([] {
    CrossCoreSetFlag<4, PIPE_V>(0);
    if (isa::core().on_cube) CrossCoreWaitFlag<4, PIPE_FIX>(0);
  });
  ASSERT_EQ(bench.findings().size(), 1U);
  EXPECT_THAT(bench.report(), StartsWith("non-portable: CrossCoreSetFlag<4, PIPE_V>(0) does nothing"));
}

TEST(MixedKernel, NumbersTheVectorCoresWithinTheirBlocks) {
  Bench bench(Arch::dav_3510, {.mix = {1, 2}});
  std::vector<std::array<std::int64_t, 4>> seen;
  bench.run([&] { seen.push_back({GetTaskRatio(), GetBlockIdx(), GetSubBlockIdx(), GetBlockNum()}); }, 2);
  std::ranges::sort(seen);
  EXPECT_EQ(seen, (decltype(seen){
                      {1, 0, 0, 2}, {1, 1, 0, 2}, {2, 0, 0, 2}, {2, 1, 1, 2}, {2, 2, 0, 2}, {2, 3, 1, 2}}));
}

}  // namespace
}  // namespace ascsim::test
