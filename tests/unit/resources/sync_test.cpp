#include "ascsim/api/cross_core.h"
#include "ascsim/api/scalar.h"
#include "tests/unit/resources/support.h"

namespace ascsim::test {
namespace {

constexpr std::uint32_t kCores = Bench::kCores;
constexpr std::uint32_t kRow = 16;

LocalTensor<int> scratch() { return local(4096, 64); }

/// Moves one row from GM to GM. Its load follows the core's earlier stores.
void move_row(int* to, int* from) {
  const LocalTensor<int> row = local(0, kRow);
  SetFlag<HardEvent::MTE3_MTE2>(0);
  WaitFlag<HardEvent::MTE3_MTE2>(0);
  DataCopy(row, global(from), kRow);
  TQueSync<PIPE_MTE2, PIPE_MTE3> loaded;
  loaded.SetFlag(0);
  loaded.WaitFlag(0);
  DataCopy(global(to), row, kRow);
}

using Meeting = void (*)(int* workspace);

/// In each round a core passes on the row that its partner stored in the round before. Returns the report.
std::string exchange_rows(Arch arch, Meeting meet) {
  constexpr std::uint32_t kRounds = 4;
  constexpr std::uint32_t kStage = kCores * kRow;
  Bench bench(arch);
  int* rows = bench.gm(counting((kRounds + 1) * kStage));
  int* workspace = bench.gm(std::vector<int>(1024));
  bench.run(
      [&] {
        const std::int64_t core = GetBlockIdx();
        for (std::uint32_t round = 0; round < kRounds; ++round) {
          isa::spend(3000 * core);
          move_row(rows + (round + 1) * kStage + core * kRow, rows + round * kStage + (core ^ 1) * kRow);
          meet(workspace);
        }
        PipeBarrier<PIPE_ALL>();
      },
      kCores);
  const bool returned = std::equal(rows, rows + kStage, rows + kRounds * kStage);
  return bench.report() + (returned ? "" : "wrong rows");
}

template <std::uint8_t mode, pipe_t published>
void meet_by_flag(int*) {
  CrossCoreSetFlag<mode, published>(3);
  CrossCoreWaitFlag<mode, PIPE_MTE2>(3);
}

void meet_by_mail(int* workspace) {
  IBSet(global(workspace), scratch(), GetBlockIdx(), 1);
  IBWait(global(workspace), scratch(), GetBlockIdx() ^ 1, 1);
}

constexpr SyncAllConfig kStoresThenLoads{PIPE_MTE3, PIPE_MTE2};

TEST(BetweenCores, EachKindOfMeetingOrdersStoresBeforeLoads) {
  for (const Arch arch : {kOld, kNew}) {
    EXPECT_EQ(exchange_rows(arch, [](int*) { SyncAll(); }), "");
    EXPECT_EQ(exchange_rows(arch, [](int* workspace) { SyncAll(global(workspace), scratch()); }), "");
    EXPECT_EQ(exchange_rows(arch, meet_by_flag<0, PIPE_MTE3>), "");
    EXPECT_EQ(exchange_rows(arch, meet_by_flag<1, PIPE_MTE3>), "");
    EXPECT_EQ(exchange_rows(arch, meet_by_mail), "");
  }
  EXPECT_EQ(exchange_rows(kNew, [](int*) { SyncAll<true, kStoresThenLoads>(); }), "");
}

TEST(BetweenCores, NoMeetingOrAFlagOnTheWrongPipeIsARace) {
  EXPECT_THAT(exchange_rows(kOld, [](int*) {}), testing::AllOf(HasSubstr("race"), HasSubstr("wrong rows")));
  EXPECT_THAT(exchange_rows(kOld, meet_by_flag<0, PIPE_V>), HasSubstr("race"));
}

/// Block 0 stores a row and raises a flag through its cache. Block 1 fetches the flag and loads the row.
std::string pass_cached_flag(bool polls, bool waits_for_store, Cycles reader_delay) {
  Bench bench(kOld);
  int* rows = bench.gm(counting(3 * kRow));
  const GlobalTensor<int> flag = global(bench.gm(std::vector<int>(16)));
  bench.run(
      [&] {
        if (GetBlockIdx() == 0) {
          move_row(rows + kRow, rows);
          if (waits_for_store) PipeBarrier<PIPE_ALL>();
          isa::spend(3000);
          flag.SetValue(0, 1);
          DataCacheCleanAndInvalid<int, CacheLine::SINGLE_CACHE_LINE>(flag);
        } else {
          isa::spend(reader_delay);
          do {
            DataCacheCleanAndInvalid<int, CacheLine::SINGLE_CACHE_LINE>(flag);
          } while (flag.GetValue(0) == 0 && polls);
          move_row(rows + 2 * kRow, rows + kRow);
        }
        PipeBarrier<PIPE_ALL>();
      },
      2);
  std::string told = bench.report();
  for (const Finding& finding : bench.findings()) {
    for (const Note& note : finding.notes) told += note.text + "\n";
  }
  return told;
}

TEST(BetweenCores, ACachedFlagOrdersFinishedWorkIfItIsPolled) {
  constexpr Cycles kLate = 50000;
  EXPECT_EQ(pass_cached_flag(true, true, 0), "");
  EXPECT_EQ(pass_cached_flag(true, true, kLate), "");
  EXPECT_THAT(pass_cached_flag(true, false, 0), testing::ContainsRegex("^race.*DataCopy on MTE2"));
  EXPECT_THAT(pass_cached_flag(false, true, 0), testing::ContainsRegex("race.*SetValue on S"));
  EXPECT_THAT(pass_cached_flag(false, false, kLate), testing::ContainsRegex("race.*GetValue on S"));
}

TEST(BetweenCores, TheSoftwareBarrierCanJoinSomeCoresOnly) {
  Bench bench(kOld);
  int* workspace = bench.gm(std::vector<int>(64));
  const auto kernel = [&] {
    if (GetBlockIdx() < 2) SyncAll(global(workspace), scratch(), 2);
  };
  EXPECT_TRUE(bench.run(kernel, kCores).finished);
  EXPECT_EQ(bench.report(), "");
}

TEST(BetweenCores, BlocksTakeTurnsInAscendingOrderWhateverTheWorkspaceHeld) {
  Bench bench(kOld);
  int* workspace = bench.gm(counting(64));
  int* rows = bench.gm(counting(2 * 8 * kRow));
  bench.run(
      [&] {
        const std::int64_t core = GetBlockIdx();
        InitDetermineComputeWorkspace(global(workspace), scratch());
        for (int* chain : {rows, rows + 8 * kRow}) {
          isa::spend(3000 * (kCores - core));
          WaitPreBlock(global(workspace), scratch());
          move_row(chain + (core + 1) * kRow, chain + core * kRow);
          NotifyNextBlock(global(workspace), scratch());
        }
      },
      kCores);
  EXPECT_EQ(bench.report(), "");
  EXPECT_EQ(rows[kCores * kRow], rows[0]);
  EXPECT_EQ(rows[(8 + kCores) * kRow], rows[8 * kRow]);
}

TEST(BetweenCores, AGroupWaitsForEveryArrivalOfEachRound) {
  Bench bench(kNew);
  auto* workspace = bench.gm(std::vector<std::uint8_t>(1024));
  int* rows = bench.gm(counting(12 * kRow));
  bench.run(
      [&] {
        GroupBarrier<PipeMode::MTE3_MODE> group(workspace, 2, 2);
        EXPECT_EQ(group.GetWorkspaceLen(), 1024U);
        const std::uint32_t member = GetBlockIdx() % 2;
        for (const std::uint32_t first : {0, 2}) {
          if (GetBlockIdx() < 2) {
            isa::spend(5000);
            move_row(rows + (4 + first + member) * kRow, rows + (first + member) * kRow);
            group.Arrive(member);
          } else {
            group.Wait(member);
            move_row(rows + (8 + first + (member ^ 1)) * kRow, rows + (4 + first + (member ^ 1)) * kRow);
          }
        }
        PipeBarrier<PIPE_ALL>();
      },
      kCores);
  EXPECT_EQ(bench.report(), "");
  EXPECT_EQ(std::vector(rows + 8 * kRow, rows + 12 * kRow), counting(4 * kRow));
}

TEST(WithinACore, AMutexPassesABufferBackAndForth) {
  Bench bench(kNew);
  int* from = bench.gm(counting(3 * kRow));
  int* to = bench.gm<int>(3 * kRow);
  bench.run([&] {
    EXPECT_EQ(AllocMutexID(), 0);
    const MutexID id = AllocMutexID();
    EXPECT_EQ(id, 1);
    for (std::uint32_t start = 0; start < 3 * kRow; start += kRow) {
      Mutex::Lock<PIPE_MTE2>(id);
      DataCopy(local(0, kRow), global(from)[start], kRow);
      Mutex::Unlock<PIPE_MTE2>(id);
      Mutex::Lock<PIPE_MTE3>(id);
      DataCopy(global(to)[start], local(0, kRow), kRow);
      Mutex::Unlock<PIPE_MTE3>(id);
    }
    ReleaseMutexID(0);
    EXPECT_EQ(AllocMutexID(), 0);
    PipeBarrier<PIPE_ALL>();
  });
  EXPECT_EQ(bench.report(), "");
  EXPECT_EQ(std::vector(to, to + 3 * kRow), counting(3 * kRow));
}

TEST(WithinACore, AFlagFromVToItselfIsABarrierOnTheOlderChipAndNotPortable) {
  Bench bench(kOld, {.auto_sync = false});
  bench.run([] {
    DataCopy(local(64, 8), local(0, 8), 8);
    SetFlag<HardEvent::V_V>(0);
    WaitFlag<HardEvent::V_V>(0);
    DataCopy(local(128, 8), local(64, 8), 8);
    pipe_barrier(PIPE_ALL);
  });
  EXPECT_THAT(bench.report(), testing::MatchesRegex("(non-portable: (Set|Wait)Flag<V_V>[^\n]*\n)+"));
}

TEST(Synchronisation, ReportsEachMisuse) {
  // clang-format off
  expect_reported({
      {"scalar barrier", "flag-misuse: PipeBarrier<PIPE_S>", [](int*) { PipeBarrier<PIPE_S>(); }},
      {"cube pipe", "unsupported: SetFlag<MTE2_MTE1>(0) needs MTE1", [](int*) { SetFlag<HardEvent::MTE2_MTE1>(0); }},
      {"to itself", "flag-misuse: SetFlag: there is no flag from PIPE_MTE2", [](int*) { set_flag(PIPE_MTE2, PIPE_MTE2, 0); }},
      {"old mutex", "unsupported: Mutex::Lock does not exist on dav-2201", [](int*) { Mutex::Lock<PIPE_V>(0); }, kOld},
      {"29 mutexes", "flag-misuse: AllocMutexID", [](int*) { for (int i = 0; i < 29; ++i) AllocMutexID(); }},
      {"one is absent", "deadlock", [](int*) { if (GetBlockIdx() == 0) SyncAll(); }, kNew, 2},
      {"more blocks than cores", "deadlock", [](int*) { SyncAll(); }, kNew, kCores + 1},
      {"with the cube", "unsupported: SyncAll<false>", [](int*) { SyncAll<false>(); }},
      {"old config", "unsupported: SyncAll with a SyncAllConfig", [](int*) { SyncAll<true, kStoresThenLoads>(); }, kOld},
      {"small UB", "out-of-bounds: SyncAll", [](int* gm) { SyncAll(global(gm), local(0, 8)); }, kNew, 2},
      {"cube mode", "flag-misuse: CrossCoreSetFlag in mode 2", [](int*) { CrossCoreSetFlag<2, PIPE_V>(0); }},
      {"scalar pipe", "flag-misuse: CrossCoreSetFlag cannot", [](int*) { CrossCoreSetFlag<0, PIPE_S>(0); }},
      {"five bits", "flag-misuse: CrossCoreSetFlag: flagId is 17", [](int*) { CrossCoreSetFlag<0, PIPE_V>(17); }},
      {"other mailbox", "deadlock",
       [](int* gm) { GetBlockIdx() == 0 ? IBSet(global(gm), scratch(), 0, 0) : IBWait(global(gm), scratch(), 0, 1); }, kNew, 2},
      {"no set-up", "flag-misuse: WaitPreBlock is given a workspace", [](int* gm) { WaitPreBlock(global(gm), scratch()); }},
      {"two starts", "flag-misuse: SetNextTaskStart", [](int*) { WaitPreTaskEnd(); SetNextTaskStart(); SetNextTaskStart(); }},
  });
  // clang-format on
}

}  // namespace
}  // namespace ascsim::test
