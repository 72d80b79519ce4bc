// Data moves at simulated time, on pipes and cores that run concurrently.
#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "ascsim/dialect.h"
#include "kernel_operator.h"
#include "tests/support/bench.h"

namespace ascsim::test {
namespace {

using namespace AscendC;

constexpr std::uint32_t kTile = 4096;

LocalTensor<float> tile_at(std::uint32_t number) { return {TPosition::VECCALC, number * kTile * 4, kTile}; }

GlobalTensor<float> global(float* address) {
  GlobalTensor<float> tensor;
  tensor.SetGlobalBuffer(address);
  return tensor;
}

std::vector<float> ramp(std::size_t count) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), 1.0F);
  return values;
}

template <HardEvent event>
void order() {
  SetFlag<event>(0);
  WaitFlag<event>(0);
}

struct Spans : Observer {
  PerPipe<std::vector<Range>> of;
  void on_retire(Place /*place*/, const Step& step) override {
    if (step.instruction) of[step.pipe].push_back({step.start, step.end});
  }
  Cycles overlap(Pipe a, Pipe b) const {
    Cycles cycles = 0;
    for (const Range x : of[a]) {
      for (const Range y : of[b])
        cycles += x.overlaps(y) ? std::min(x.end, y.end) - std::max(x.begin, y.begin) : 0;
    }
    return cycles;
  }
};

class Pipes : public testing::TestWithParam<Arch> {
 protected:
  /// Doubles a tile, leaving out the event that is named. Returns the first result.
  static float double_without(std::optional<HardEvent> missing, BenchOptions options = {}) {
    Bench bench(GetParam(), std::move(options));
    float* x = bench.gm(ramp(kTile));
    auto* y = bench.gm<float>(kTile);
    bench.run([&] {
      DataCopy(tile_at(0), global(x), kTile);
      if (missing != HardEvent::MTE2_V) order<HardEvent::MTE2_V>();
      Add(tile_at(1), tile_at(0), tile_at(0), kTile);
      if (missing != HardEvent::V_MTE3) order<HardEvent::V_MTE3>();
      DataCopy(global(y), tile_at(1), kTile);
    });
    return y[0];
  }

  static Cycles square_with_buffers(std::uint8_t buffers, Spans& spans) {
    constexpr std::uint32_t kTiles = 16;
    Bench bench(GetParam(), {.observer = &spans});
    float* x = bench.gm(std::vector<float>(kTiles * kTile, 3.0F));
    auto* y = bench.gm<float>(kTiles * kTile);
    const LaunchResult result = bench.run([&] {
      TPipe pipe;
      TQue<TPosition::VECIN, 1> in;
      TQue<TPosition::VECOUT, 1> out;
      pipe.InitBuffer(in, buffers, kTile * sizeof(float));
      pipe.InitBuffer(out, buffers, kTile * sizeof(float));
      for (std::uint32_t i = 0; i < kTiles; ++i) {
        LocalTensor<float> source = in.AllocTensor<float>();
        DataCopy(source, global(x)[i * kTile], kTile);
        in.EnQue(source);
        source = in.DeQue<float>();
        LocalTensor<float> square = out.AllocTensor<float>();
        Mul(square, source, source, kTile);
        out.EnQue(square);
        in.FreeTensor(source);
        square = out.DeQue<float>();
        DataCopy(global(y)[i * kTile], square, kTile);
        out.FreeTensor(square);
      }
    });
    EXPECT_EQ(bench.report(), "");
    EXPECT_EQ(std::vector(y, y + kTiles * kTile), std::vector<float>(kTiles * kTile, 9.0F));
    return result.cycles;
  }

  static Cycles load_on(std::uint32_t blocks, double gigabytes_per_second) {
    constexpr std::uint32_t kTiles = 8;
    Bench bench(GetParam(), {.adjust = [&](ChipSpec& chip) {
                  chip.clock_mhz = 1000;
                  chip.gm.gigabytes_per_second = gigabytes_per_second;
                }});
    auto* x = bench.gm<float>(blocks * kTiles * kTile);
    return bench
        .run([&] { DataCopy(tile_at(0), global(x)[GetBlockIdx() * kTiles * kTile], kTiles * kTile); }, blocks)
        .cycles;
  }
};

INSTANTIATE_TEST_SUITE_P(Both, Pipes, testing::Values(Arch::dav_2201, Arch::dav_3510),
                         [](const auto& info) { return std::to_string(static_cast<int>(info.param)); });

TEST_P(Pipes, AMissingEventGivesStaleData) {
  EXPECT_EQ(double_without(std::nullopt), 2.0F);
  EXPECT_NE(double_without(HardEvent::MTE2_V), 2.0F);
  EXPECT_NE(double_without(HardEvent::V_MTE3), 2.0F);
}

TEST_P(Pipes, CheckingChangesNeitherResultsNorCycles) {
  Spans checked;
  Spans unchecked;
  EXPECT_EQ(double_without(HardEvent::MTE2_V, {.observer = &checked}),
            double_without(HardEvent::MTE2_V, {.check = false, .observer = &unchecked}));
  for (const Pipe pipe : kVectorCorePipes) EXPECT_EQ(checked.of[pipe], unchecked.of[pipe]);
}

TEST_P(Pipes, AnInstructionReadsAsOfItsStartThoughItEndsLater) {
  Bench bench(GetParam());
  auto* y = bench.gm<float>(kTile);
  bench.run([&] {
    write_ub(0, ramp(kTile));
    DataCopy(global(y), tile_at(0), kTile);
    Duplicate(tile_at(0), -1.0F, 64);
    EXPECT_EQ(read_ub<float>(0, 1)[0], -1.0F);
  });
  EXPECT_EQ(y[0], 1.0F);
}

TEST_P(Pipes, DoubleBufferingOverlapsLoadsWithVectorWorkAndIsFaster) {
  Spans single;
  Spans doubled;
  EXPECT_LT(square_with_buffers(2, doubled), square_with_buffers(1, single));
  EXPECT_EQ(single.overlap(Pipe::mte2, Pipe::v), 0U);
  EXPECT_GT(doubled.overlap(Pipe::mte2, Pipe::v), 0U);
}

TEST_P(Pipes, CoresRunConcurrentlyUntilGmIsTheLimit) {
  EXPECT_LT(load_on(Bench::kCores, 100'000), load_on(1, 100'000) * 11 / 10);
  // 10 bytes a cycle, for 128 KiB on each core.
  EXPECT_NEAR(static_cast<double>(load_on(Bench::kCores, 10)), Bench::kCores * 13107.2,
              Bench::kCores * 1310.0);
}

TEST_P(Pipes, BlocksBeyondTheCoreCountWaitTheirTurn) {
  Bench bench(GetParam());
  std::vector<Cycles> began(Bench::kCores + 1);
  bench.run(
      [&] {
        began[GetBlockIdx()] = isa::scalar_time();
        isa::spend(100'000);
        EXPECT_EQ(block_idx, GetBlockIdx());
      },
      Bench::kCores + 1);
  EXPECT_EQ(began[0], began[Bench::kCores - 1]);
  EXPECT_GE(began[Bench::kCores], 100'000U);
}

TEST_P(Pipes, TheCompilerOrdersScalarAndVectorWorkUnlessToldNotTo) {
  for (const bool auto_sync : {true, false}) {
    Bench bench(GetParam(), {.auto_sync = auto_sync});
    float seen = 0;
    bench.run([&] {
      Duplicate(tile_at(0), 4.0F, kTile);
      Add(tile_at(1), tile_at(0), tile_at(0), kTile);
      seen = tile_at(1).GetValue(0);
    });
    EXPECT_EQ(seen == 8.0F, auto_sync);
    EXPECT_EQ(bench.findings().empty(), auto_sync);
  }
}

TEST_P(Pipes, AWaitMayComeBeforeItsSetOnAnyPipeButTheScalarOne) {
  Bench bench(GetParam());
  float* x = bench.gm(ramp(kTile));
  bench.run([&] {
    WaitFlag<HardEvent::MTE2_V>(0);
    Add(tile_at(1), tile_at(0), tile_at(0), kTile);
    DataCopy(tile_at(0), global(x), kTile);
    SetFlag<HardEvent::MTE2_V>(0);
    EXPECT_EQ(read_ub<float>(kTile * 4, 1)[0], 2.0F);
  });
  EXPECT_EQ(bench.report(), "");
}

TEST_P(Pipes, AKernelThatNeverEndsStopsAtTheCycleLimit) {
  Bench bench(GetParam(), {.max_cycles = 50'000});
  const LaunchResult result = bench.run([] {
    for (;;) Duplicate(tile_at(0), 0.0F, kTile);
  });
  EXPECT_FALSE(result.finished);
  EXPECT_EQ(result.cycles, 50'000U);
  ASSERT_EQ(bench.findings().size(), 1U);
  EXPECT_EQ(bench.findings()[0].kind, Kind::limit);
}

}  // namespace
}  // namespace ascsim::test
