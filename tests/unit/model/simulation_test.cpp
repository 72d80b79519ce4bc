// A simulation outlives its failures, shares the process with others, and gives back what it took.
#include "sim/session/simulation.h"

#include <gmock/gmock.h>
#include <malloc.h>

#include <algorithm>
#include <fstream>
#include <random>

#include "ascsim/dialect.h"
#include "kernel_operator.h"
#include "tests/support/bench.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using testing::HasSubstr;

constexpr std::uint32_t kCount = 64;

enum class Fault { none, bad_argument, deadlock, endless, exception, waits_in_gm, inside_vf, count };

/// Adds `addend` to each block's part of `data`. The last block has the fault, with work still queued on all
/// cores.
void add_in_place(std::int32_t* data, std::int32_t addend, Fault fault = Fault::none) {
  GlobalTensor<std::int32_t> global;
  global.SetGlobalBuffer(data + GetBlockIdx() * kCount);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> in;
  TQue<TPosition::VECOUT, 1> out;
  pipe.InitBuffer(in, 1, kCount * 4);
  pipe.InitBuffer(out, 1, kCount * 4);
  LocalTensor<std::int32_t> x = in.AllocTensor<std::int32_t>();
  DataCopy(x, global, kCount);
  in.EnQue(x);
  x = in.DeQue<std::int32_t>();
  LocalTensor<std::int32_t> y = out.AllocTensor<std::int32_t>();
  Adds(y, x, addend, kCount);
  switch (GetBlockIdx() + 1 == GetBlockNum() ? fault : Fault::none) {
    case Fault::bad_argument: in.DeQue<std::int32_t>(); break;
    case Fault::deadlock: WaitFlag<HardEvent::MTE3_V>(5); break;
    case Fault::endless:
      for (;;) isa::spend(10'000);
    case Fault::exception: throw std::runtime_error("on purpose");
    case Fault::waits_in_gm: isa::issuer().await_gm([] { return false; }, "a test"); break;
    case Fault::inside_vf:
      isa::issuer().begin_vf();
      PipeBarrier<PIPE_ALL>();
      break;
    case Fault::none:
    case Fault::count: break;
  }
  out.EnQue(y);
  in.FreeTensor(x);
  y = out.DeQue<std::int32_t>();
  DataCopy(global, y, kCount);
  out.FreeTensor(y);
}

std::size_t mappings() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
}

std::size_t heap_bytes() { return mallinfo2().uordblks; }

TEST(Simulation, SurvivesTenThousandLaunchesWithFailuresAmongThemAndLeaksNothing) {
  Bench bench(Arch::dav_3510, {.max_cycles = 50'000});
  std::int32_t* const data = bench.gm<std::int32_t>(Bench::kCores * kCount);
  std::mt19937 random(1);
  std::optional<Cycles> clean_cycles;
  std::size_t settled_heap = 0;
  std::size_t settled_mappings = 0;
  for (int launch = 0; launch < 10'000; ++launch) {
    const auto fault = static_cast<Fault>(random() % 2 * (random() % static_cast<int>(Fault::count)));
    std::fill_n(data, Bench::kCores * kCount, launch);
    bench.simulation().findings() = {};
    const LaunchResult result = bench.run([&] { add_in_place(data, 3, fault); }, Bench::kCores);

    ASSERT_EQ(result.finished, fault == Fault::none) << launch;
    ASSERT_EQ(std::ranges::count(bench.findings(), true, &Finding::fatal), result.finished ? 0 : 1)
        << bench.report();
    if (result.finished) {
      ASSERT_EQ(bench.report(), "");
      ASSERT_EQ(std::count(data, data + Bench::kCores * kCount, launch + 3), Bench::kCores * kCount);
      ASSERT_EQ(result.cycles, clean_cycles.value_or(result.cycles));
      clean_cycles = result.cycles;
    }
    if (launch != 1'000) continue;
    settled_mappings = mappings();
    settled_heap = heap_bytes();
  }
  // The smallest leak in each failure would come to 100 KB.
  EXPECT_LE(heap_bytes(), settled_heap + 16'384);
#ifndef __SANITIZE_ADDRESS__  // whose allocator maps more as it goes
  EXPECT_EQ(mappings(), settled_mappings);
#endif
}

TEST(Simulation, GivesBackItsStacksAndMemories) {
  const auto use_one = [](Fault fault) {
    Bench bench(Arch::dav_3510);
    std::int32_t* const data = bench.gm<std::int32_t>(2 * kCount);
    EXPECT_EQ(bench.run([&] { add_in_place(data, 1, fault); }, 2).finished, fault == Fault::none);
  };
  for (int i = 0; i < 10; ++i) use_one(i % 2 == 0 ? Fault::none : Fault::deadlock);
  [[maybe_unused]] const std::size_t mappings_before = mappings();
  const std::size_t heap_before = heap_bytes();
  for (int i = 0; i < 100; ++i) use_one(i % 2 == 0 ? Fault::none : Fault::deadlock);
  EXPECT_LE(heap_bytes(), heap_before + 16'384);
#ifndef __SANITIZE_ADDRESS__
  EXPECT_LE(mappings(), mappings_before + 2);
#endif
}

TEST(Simulation, TwoChipsTakeTurnsAndKeepTheirOwnGmAndFindings) {
  Bench older(Arch::dav_2201);
  Bench newer(Arch::dav_3510);
  std::int32_t* const a = older.gm<std::int32_t>(kCount);
  std::int32_t* const b = newer.gm<std::int32_t>(kCount);
  for (int turn = 0; turn < 5; ++turn) {
    older.run([&] { add_in_place(a, 1); });
    newer.run([&] { add_in_place(b, 10); });
  }
  newer.run([&] { add_in_place(a, 100); });
  EXPECT_EQ(a[kCount - 1], 5);
  EXPECT_EQ(b[kCount - 1], 50);
  EXPECT_EQ(older.report(), "");
  EXPECT_THAT(newer.report(), HasSubstr("out-of-bounds"));
}

TEST(Simulation, AFaultInHostCodeIsAnExceptionThatNamesIt) {
  const Bench bench(Arch::dav_2201);
  EXPECT_THAT([] { GetBlockIdx(); },
              testing::ThrowsMessage<Simulation::Stopped>(HasSubstr("from host code")));
}

}  // namespace
}  // namespace ascsim::test
