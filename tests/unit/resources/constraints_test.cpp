#include "ascsim/api/cross_core.h"
#include "ascsim/api/debug.h"
#include "ascsim/api/fill.h"
#include "ascsim/api/scalar.h"
#include "ascsim/api/std.h"
#include "ascsim/c_api/system.h"
#include "tests/unit/resources/support.h"

namespace ascsim::test {
namespace {

using enum TPosition;

/// A kernel that breaks one rule if `broken`, and is otherwise right. `gm` starts as zeros.
struct Rule {
  const char* finding;  // how the report starts
  void (*kernel)(int* gm, bool broken);
  Arch arch = kNew;
  std::uint32_t blocks = 1;
};

#define KERNEL(...) []([[maybe_unused]] int* gm, bool broken) { __VA_ARGS__; }

void expect_only_breaches_reported(const std::vector<Rule>& rules) {
  for (const Rule& rule : rules) {
    for (const bool broken : {false, true}) {
      Bench bench(rule.arch);
      int* gm = bench.gm(std::vector<int>(16384));
      testing::internal::CaptureStdout();
      bench.run([&] { rule.kernel(gm, broken); }, rule.blocks);
      testing::internal::GetCapturedStdout();
      if (broken) {
        EXPECT_THAT(bench.report(), testing::StartsWith(rule.finding));
      } else {
        EXPECT_EQ(bench.report(), "") << rule.finding;
      }
    }
  }
}

constexpr TQueConfig kTwoOf64{.bufferLen = 64, .bufferNumber = 2};

template <class Queue>
void declare(std::uint8_t count = 1, std::uint32_t bytes = 32) {
  TPipe pipe;
  Queue queue;
  pipe.InitBuffer(queue, count, bytes);
}

template <class Queue>
struct Declared {
  explicit Declared(std::uint8_t count = 1) { pipe.InitBuffer(queue, count, 64); }
  TPipe pipe;
  Queue queue;
};

template <TPosition from, TPosition to>
void pass_through() {
  Declared<TQueBind<VECIN, VECOUT, 1>> q;
  q.queue.EnQue<from, to>(q.queue.AllocTensor<int>());
  q.queue.FreeTensor(q.queue.DeQue<from, to, int>());
}

void hold_tensors(int count) {
  Declared<TQue<VECIN, 1>> q(5);
  TQue<VECIN, 1> second;
  q.pipe.InitBuffer(second, 5, 32);
  for (int i = 0; i < count; ++i) (i % 2 == 0 ? q.queue : second).AllocTensor<int>();
}

TEST(ResourceConstraints, OfQueuesAndPipes) {
  using Configured = TQue<VECIN, 1, &kTwoOf64>;
  // clang-format off
  expect_only_breaches_reported({
      {"queue-misuse: InitBuffer gives 96 bytes each", KERNEL(declare<Configured>(2, broken ? 96 : 64))},
      {"queue-misuse: InitBuffer gives 1 buffers", KERNEL(declare<Configured>(broken ? 1 : 2, 64))},
      {"non-portable: InitBuffer gives 3 buffers", KERNEL(declare<Configured>(broken ? 3 : 2, 64))},
      {"unsupported: this VECIN queue asks for nd2nz", KERNEL(broken ? declare<TQue<VECIN, 1, 1>>() : declare<TQue<VECIN, 1, 0>>())},
      {"non-portable: a queue from VECCALC to VECCALC", KERNEL(broken ? declare<TQue<VECCALC, 1>>() : declare<TQue<VECOUT, 1>>())},
      {"non-portable: EnQue<VECIN, VECCALC> is not documented; ascsim takes it for the event MTE2_V",
       KERNEL(broken ? pass_through<VECIN, VECCALC>() : pass_through<GM, VECOUT>())},
      {"non-portable: AllocTensor makes more than 8 tensors in use at VECIN", KERNEL(hold_tensors(broken ? 9 : 8))},
      {"queue-misuse: HasIdleBuffer is called on a queue of depth 0",
       KERNEL(broken ? Declared<TQue<VECIN, 0>>().queue.HasIdleBuffer() : Declared<TQue<VECIN, 1>>().queue.HasIdleBuffer())},
      {"queue-misuse: a TBuf is given 2 buffers", KERNEL(declare<TBuf<>>(broken ? 2 : 1))},
      {"non-portable: EnQue on a TBuf orders nothing",
       KERNEL(Declared<TBuf<>> b; auto x = b.queue.AllocTensor<int>(); broken ? b.queue.EnQue(x) : b.queue.FreeTensor(x))},
      {"misaligned: GetWithOffset: bufOffset is 16", KERNEL(Declared<TBuf<>>().queue.GetWithOffset<int>(8, broken ? 16 : 32))},
      {"queue-misuse: Init on a TPipe that still has buffers", KERNEL(Declared<TBuf<>> b; if (!broken) b.pipe.Destroy(); b.pipe.Init())},
      {"non-portable: AllocEventID<V_S> gave ID 0, which is never released",
       KERNEL(TPipe pipe; pipe.AllocEventID<HardEvent::V_S>(); if (!broken) pipe.ReleaseEventID<HardEvent::V_S>(0))},
      {"flag-misuse: Mutex::Lock uses ID 0",
       KERNEL(Declared<TQue<TPosition::VECIN, 1>> q; const MutexID id = broken ? 0 : AllocMutexID(); Mutex::Lock<PIPE_V>(id); Mutex::Unlock<PIPE_V>(id))},
      {"flag-misuse: Mutex::Lock uses ID 1",
       KERNEL(TPipe pipe; TBuf<> b; TQue<TPosition::VECIN, 1> q; broken ? pipe.InitBuffer(q, 1, 32) : pipe.InitBuffer(b, 32); Mutex::Lock<PIPE_V>(1); Mutex::Unlock<PIPE_V>(1))},
      {"queue-misuse: a second LocalMemAllocator", KERNEL(LocalMemAllocator<>().Alloc<int>(8); if (broken) LocalMemAllocator<>().Alloc<int>(8))},
      {"queue-misuse: Alloc hands out UB", KERNEL(TPipe pipe; TBuf<> b; if (broken) pipe.InitBuffer(b, 32); LocalMemAllocator<>().Alloc<int>(8))},
      {"queue-misuse: InitBuffer hands out UB", KERNEL(LocalMemAllocator<> ub; if (broken) ub.Alloc<int>(8); declare<TBuf<>>())},
      {"overlap: this tensor from PopStackBuffer",
       KERNEL(LocalTensor<int> a, b; PopStackBuffer<int, LCM>(a); PopStackBuffer<int, LCM>(b); (broken ? a : b).SetValue(0, 1))},
      {"overlap: this tensor from PopStackBuffer",
       KERNEL(LocalTensor<int> a; PopStackBuffer<int, LCM>(a); if (broken) Fill(global(gm), 8, 0); a.GetPhyAddr())},
  });
  // clang-format on
}

/// Two pools on the same bytes within a third, each with a TBuf and a queue.
struct Stages {
  Stages() {
    pipe.InitBufPool(outer, 256);
    outer.InitBufPool(pools[0], 128);
    outer.InitBufPool(pools[1], 128, pools[0]);
    outer.InitBuffer(lasting, 32);
    for (int i = 0; i < 2; ++i) {
      pools[i].InitBuffer(buffers[i], 32);
      pools[i].InitBuffer(queues[i], 1, 32);
      tensors[i] = buffers[i].Get<int>();
    }
  }
  void use(int stage) {
    lasting.Get<int>().SetValue(0, 1);
    tensors[stage].SetValue(0, 1);
  }
  void cycle(int stage) { queues[stage].FreeTensor(queues[stage].AllocTensor<int>()); }

  TPipe pipe;
  TBufPool<VECCALC> outer;
  TBufPool<VECCALC> pools[2];
  TBuf<> lasting;
  TBuf<> buffers[2];
  TQue<VECIN, 1> queues[2];
  LocalTensor<int> tensors[2];
};

template <std::uint32_t inner_size>
void divide_pool() {
  TPipe pipe;
  TBufPool<VECCALC, 4> outer;
  TBufPool<VECCALC, inner_size> inner;
  TBuf<> buffer;
  pipe.InitBufPool(outer, 128);
  outer.InitBuffer(buffer, 32);
  outer.InitBufPool(inner, 32);
}

TEST(ResourceConstraints, OfPools) {
  constexpr const char* kNoReset = "non-portable: the buffer at UB 0x0 is used while another pool";
  // clang-format off
  expect_only_breaches_reported({
      {kNoReset, KERNEL(Stages s; s.use(0); if (!broken) s.pools[0].Reset(); s.use(1))},
      {kNoReset, KERNEL(Stages s; s.use(0); s.pools[0].Reset(); s.use(1); if (!broken) s.pools[1].Reset(); s.use(0))},
      {kNoReset, KERNEL(Stages s; s.cycle(0); (broken ? s.pools[1] : s.outer).Reset(); s.tensors[1].GetPhyAddr())},
      {"non-portable: the buffer at UB 0x20", KERNEL(Stages s; s.use(0); s.cycle(broken ? 1 : 0))},
      {"queue-misuse: Reset on a TBufPool whose tensor at UB 0x20 is still in use",
       KERNEL(Stages s; auto x = s.queues[0].AllocTensor<int>(); if (!broken) s.queues[0].FreeTensor(x); s.pools[0].Reset())},
      {"queue-misuse: this TBufPool has a bufIDSize of 17", KERNEL(const TBufPool<VECCALC, 16> most; if (broken) const TBufPool<VECCALC, 17> more)},
      {"queue-misuse: InitBufPool makes a pool of 4 buffers in a TBufPool that can spare 3", KERNEL(broken ? divide_pool<4>() : divide_pool<3>())},
  });
  // clang-format on
}

LocalTensor<int> scratch() { return local(0, 64); }

template <std::uint8_t mode>
void set_cross_flag() {
  CrossCoreSetFlag<mode, PIPE_MTE3>(3);
}

void pass_mail(int* gm) {
  GetBlockIdx() == 0 ? IBSet(global(gm), scratch(), 0, 0) : IBWait(global(gm), scratch(), 0, 0);
}

/// Writes a word as the host would have before the launch.
void preset(int* word, int value) {
  if (GetBlockIdx() == 0) *word = value;
  SyncAll();
}

TEST(ResourceConstraints, OfSynchronisation) {
  // clang-format off
  expect_only_breaches_reported({
      {"flag-misuse: SetFlag<V_V>", KERNEL(broken ? SetFlag<HardEvent::V_V>(0) : PipeBarrier<PIPE_V>())},
      {"flag-misuse: WaitFlag<V_V>", KERNEL(broken ? asc_sync_wait(PIPE_V, PIPE_V, 0) : asc_sync_pipe(PIPE_V))},
      {"flag-misuse: CrossCoreSetFlag(3) has no CrossCoreWaitFlag(3)",
       KERNEL(set_cross_flag<0>(); if (!broken || GetBlockIdx() == 0) CrossCoreWaitFlag(3)), kOld, 2},
      {"flag-misuse: CrossCoreSetFlag",
       KERNEL(set_cross_flag<0>(); if (!broken) CrossCoreWaitFlag(3); set_cross_flag<1>(); CrossCoreWaitFlag(3); if (broken) CrossCoreWaitFlag(3)), kNew, 2},
      {"flag-misuse: SyncAll finds 0x5 in this block's slot",
       KERNEL(preset(gm, broken ? 5 : 0); preset(gm + 8, broken ? 5 : 0); for (int i = 0; i < 3; ++i) SyncAll(global(gm), scratch())), kNew, 2},
      {"out-of-bounds: SyncAll needs 64 bytes of ubWorkspace, which has 32",
       KERNEL(if (GetBlockIdx() == 0) SyncAll(global(gm), local(0, broken ? 8 : 16), 1)), kNew, 2},
      {"out-of-bounds: SyncAll", KERNEL(SyncAll(global(gm + 16384 - (broken ? 12 : 16)), scratch())), kNew, 2},
      {"flag-misuse: IBSet finds 0x5", KERNEL(preset(gm, broken ? 5 : 0); isa::spend(9000 * GetBlockIdx()); pass_mail(gm)), kNew, 2},
      {"flag-misuse: IBWait passes on a 1", KERNEL(preset(gm, broken ? 1 : 0); isa::spend(9000 * (1 - GetBlockIdx())); pass_mail(gm)), kNew, 2},
      {"flag-misuse: IBSet has no IBWait", KERNEL(if (!broken || GetBlockIdx() == 0) pass_mail(gm)), kNew, 2},
      {"deadlock: IBWait in a launch of 5 blocks", KERNEL(if (broken && GetBlockIdx() < 2) pass_mail(gm)), kNew, Bench::kCores + 1},
      {"flag-misuse: block 0 ends after 0 calls of WaitPreBlock and 1 of NotifyNextBlock",
       KERNEL(InitDetermineComputeWorkspace(global(gm), scratch()); if (!broken) WaitPreBlock(global(gm), scratch());
              NotifyNextBlock(global(gm), scratch()))},
      {"bad-argument: SetNextTaskStart takes one pipe", KERNEL(broken ? SetNextTaskStart<PIPE_ALL>() : SetNextTaskStart<PIPE_S>())},
  });
  // clang-format on
}

TEST(ResourceConstraints, ASecondLaunchNeedsItsBarrierWorkspaceClearedAgain) {
  for (const bool cleared : {true, false}) {
    Bench bench(kOld);
    int* gm = bench.gm(std::vector<int>(16));
    for (int launch = 0; launch < 2; ++launch) {
      if (cleared) std::fill_n(gm, 16, 0);
      bench.run([&] { SyncAll(global(gm), scratch()); }, 2);
    }
    EXPECT_EQ(bench.report().starts_with("flag-misuse: SyncAll finds 0x1"), !cleared) << bench.report();
  }
}

void count_call(int* calls) { ++*calls; }

void write_twice(int* gm, bool waits, int second) {
  global(gm).SetValue(0, 1);
  DataCacheCleanAndInvalid<int, CacheLine::SINGLE_CACHE_LINE>(global(gm));
  waits ? DataSyncBarrier<MemDsbT::DDR>() : DataSyncBarrier<MemDsbT::UB>();
  WriteGmByPassDCache(gm + second, 2);
}

TEST(ResourceConstraints, OfScalarAndDebuggingCalls) {
  // clang-format off
  expect_only_breaches_reported({
      {"unsupported: Async<EngineType::AIC> is for a kind of core",
       KERNEL(int calls = 0; broken ? Async<EngineType::AIC, count_call>(&calls) : Async<EngineType::AIV, count_call>(&calls); EXPECT_EQ(calls, 1))},
      {"race: WriteGmByPassDCache may be overwritten", KERNEL(write_twice(gm, !broken, 15))},
      {"race: WriteGmByPassDCache may be overwritten", KERNEL(write_twice(gm, false, broken ? 15 : 16))},
      {"bad-argument: CeilDivision(-1, 2)", KERNEL(CeilDivision(broken ? -1 : 0, 2))},
      {"bad-argument: Std::sqrt", KERNEL(Std::sqrt(broken ? -1.0F : 0.0F))},
      {"non-portable: Std::min is given two", KERNEL(broken ? Std::min(1, 2L) : Std::min(1L, 2L))},
      {"unsupported: GetUBSizeInBytes does not exist on dav-2201", KERNEL(broken ? GetUBSizeInBytes() : GetVecLen()), kOld},
      {"unsupported: asc_dcci_entire_ub does not exist on dav-3510", KERNEL(broken ? asc_dcci_entire_ub() : asc_dcci_entire_out())},
      {"bad-argument: SetCtrlSpr: value is 2", KERNEL(SetCtrlSpr<48, 48>(broken ? 2 : 1))},
      {"out-of-bounds: asc_get_phy_buf_addr", KERNEL(asc_get_phy_buf_addr(broken ? 1 << 20 : 1 << 10))},
      {"overlap: asc_get_phy_buf_addr", KERNEL(isa::core().ub_static_bytes = broken ? 32 : 0; asc_get_phy_buf_addr(64))},
      {"misaligned: this dump starts at UB offset 0x10", KERNEL(DumpAccChkPoint(scratch(), 0, broken ? 4 : 8, 8))},
      {"non-portable: this core's dumps come to 30752 bytes", KERNEL(asc_dump(gm, 0, 7672); asc_dump(gm, 0, broken ? 9 : 8))},
      {"non-portable: printf: the chip prints no escape", KERNEL(AscendC::printf(broken ? "%d\t" : "%d\n", 1))},
      {"non-portable: this printf has 32769 bytes", KERNEL(AscendC::printf("%*d", broken ? 32769 : 32768, 1))},
      {"bad-argument: MarkStamp: the index is 256", KERNEL(if (broken) MarkStamp<PIPE_V>(256))},
  });
  // clang-format on
}

}  // namespace
}  // namespace ascsim::test
