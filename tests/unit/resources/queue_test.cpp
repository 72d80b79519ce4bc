#include <deque>
#include <numeric>
#include <random>

#include "ascsim/api/arithmetic.h"
#include "ascsim/api/fill.h"
#include "tests/unit/resources/support.h"

namespace ascsim::test {
namespace {

using In = TQue<TPosition::VECIN, 1>;
using Out = TQue<TPosition::VECOUT, 1>;
constexpr std::uint32_t kTile = 64;
constexpr std::uint32_t kTileBytes = kTile * sizeof(int);

template <class T>
std::uint32_t offset_of(const LocalTensor<T>& tensor) {
  return static_cast<std::uint32_t>(tensor.GetPhyAddr());
}

struct FlagLog : Observer {
  void on_issue(Place, const Step& step) override {
    if (step.instruction == nullptr) flags.push_back(describe(step.sync));
  }
  std::vector<std::string> flags;
};

/// Copies `tiles` tiles through an input and an output queue, on all three pipes.
template <class Source>
void copy_tiles(Source& source, int* to, int* from, std::uint32_t tiles, std::uint8_t buffers) {
  In in;
  Out out;
  source.InitBuffer(in, buffers, kTileBytes);
  source.InitBuffer(out, buffers, kTileBytes);
  for (std::uint32_t tile = 0; tile < tiles; ++tile) {
    LocalTensor<int> x = in.AllocTensor<int>();
    DataCopy(x, global(from)[tile * kTile], kTile);
    in.EnQue(x);
    x = in.DeQue<int>();
    LocalTensor<int> y = out.AllocTensor<int>();
    DataCopy(y, x, kTile);
    in.FreeTensor(x);
    out.EnQue(y);
    y = out.DeQue<int>();
    DataCopy(global(to)[tile * kTile], y, kTile);
    out.FreeTensor(y);
  }
}

/// Expects `kernel(to, from)` to copy `count` numbers with no finding. Returns its cycles.
Cycles expect_copy(std::size_t count, const std::function<void(int*, int*)>& kernel, Arch arch = kNew) {
  Bench bench(arch, {.auto_sync = false});
  int* from = bench.gm(counting(count));
  int* to = bench.gm<int>(count);
  const LaunchResult result = bench.run([&] { kernel(to, from); });
  EXPECT_EQ(bench.report(), "");
  EXPECT_EQ(std::vector(to, to + count), counting(count));
  return result.cycles;
}

TEST(Queue, OrdersAPipelineAndASecondBufferShortensIt) {
  for (const Arch arch : {kOld, kNew}) {
    const auto cycles_with = [&](std::uint8_t buffers) {
      return expect_copy(
          8 * kTile,
          [&](int* to, int* from) {
            TPipe pipe;
            copy_tiles(pipe, to, from, 8, buffers);
          },
          arch);
    };
    EXPECT_LT(cycles_with(2), cycles_with(1));
  }
}

template <class Queue>
std::vector<std::string> flags_of_one_trip() {
  FlagLog log;
  Bench(kNew, {.observer = &log}).run([] {
    TPipe pipe;
    Queue queue;
    pipe.InitBuffer(queue, 1, 32);
    queue.EnQue(queue.template AllocTensor<int>());
    queue.FreeTensor(queue.template DeQue<int>());
  });
  return log.flags;
}

std::vector<std::string> round_trip(const std::string& there, const std::string& back) {
  return {"SetFlag<" + there + ">(0)", "WaitFlag<" + there + ">(0)", "SetFlag<" + back + ">(0)",
          "WaitFlag<" + back + ">(0)", "PipeBarrier<PIPE_ALL>"};
}

TEST(Queue, IsTheFlagsOfItsPositionAndThePipeEndsWithABarrier) {
  using Through = TQueBind<TPosition::VECIN, TPosition::VECOUT, 1>;
  EXPECT_EQ(flags_of_one_trip<In>(), round_trip("MTE2_V", "V_MTE2"));
  EXPECT_EQ(flags_of_one_trip<Out>(), round_trip("V_MTE3", "MTE3_V"));
  EXPECT_EQ(flags_of_one_trip<Through>(), round_trip("MTE2_MTE3", "MTE3_MTE2"));
}

TEST(Queue, OneBoundBufferServesLoadComputeAndStore) {
  expect_copy(3 * kTile, [](int* to, int* from) {
    using enum TPosition;
    TPipe pipe;
    TQueBind<VECIN, VECOUT, 1> queue;
    pipe.InitBuffer(queue, 1, 2 * kTileBytes);
    for (int tile = 0; tile < 3; ++tile) {
      LocalTensor<int> x = queue.AllocTensor<int>();
      DataCopy(x, global(from)[tile * kTile], kTile);
      queue.EnQue<GM, VECIN>(x);
      x = queue.DeQue<GM, VECIN, int>();
      DataCopy(x[kTile], x, kTile);
      queue.EnQue<VECOUT, GM>(x);
      x = queue.DeQue<VECOUT, GM, int>();
      DataCopy(global(to)[tile * kTile], x[kTile], kTile);
      queue.FreeTensor(x);
    }
  });
}

TEST(Queue, OfDepthZeroWorksInPlace) {
  expect_copy(3 * kTile, [](int* to, int* from) {
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 0> queue;
    pipe.InitBuffer(queue, 2, kTileBytes);
    LocalTensor<int> x;
    for (int tile = 0; tile < 3; ++tile) {
      queue.AllocTensor(x);
      DataCopy(x, global(from)[tile * kTile], kTile);
      queue.EnQue(x);
      queue.DeQue(x);
      DataCopy(global(to)[tile * kTile], x, kTile);
      queue.FreeTensor(x);
    }
  });
}

TEST(Queue, AnyLegalSequenceIsFirstInFirstOutAndLeavesTheFlagsBalanced) {
  constexpr std::size_t kDepth = 3;
  constexpr std::size_t kBuffers = 5;
  Bench bench(kNew);
  std::mt19937 random(1);
  for (int run = 0; run < 20; ++run) {
    bench.run([&] {
      TPipe pipe;
      TQue<TPosition::VECIN, kDepth> queue;
      pipe.InitBuffer(queue, kBuffers, 32);
      std::vector<LocalTensor<int>> held;
      std::deque<int> queued;
      for (int step = 0; step < 200 || !queued.empty(); ++step) {
        const bool idle = held.size() + queued.size() < kBuffers;
        ASSERT_EQ(queue.HasIdleBuffer(), idle);
        ASSERT_EQ(queue.VacantInQue(), queued.size() < kDepth);
        ASSERT_EQ(queue.GetTensorCountInQue(), std::ssize(queued));
        ASSERT_EQ(queue.HasTensorInQue(), !queued.empty());
        std::shuffle(held.begin(), held.end(), random);
        const int action = step < 200 ? random() % 4 : 0;
        if (action == 0 && !queued.empty()) {
          held.push_back(queue.DeQue<int>());
          ASSERT_EQ(held.back().GetUserTag(), queued.front());
          queued.pop_front();
        } else if (action == 1 && idle) {
          const LocalTensor<int> fresh = queue.AllocTensor<int>();
          for (const auto& other : held) ASSERT_NE(offset_of(fresh), offset_of(other));
          held.push_back(fresh);
        } else if (action == 2 && !held.empty() && queued.size() < kDepth) {
          held.back().SetUserTag(step);
          queue.EnQue(held.back());
          queued.push_back(step);
          held.pop_back();
        } else if (action == 3 && !held.empty()) {
          queue.FreeTensor(held.back());
          held.pop_back();
        }
      }
    });
  }
  EXPECT_EQ(bench.report(), "");
}

TEST(Pipe, LaysBuffersOutInOrderInWholeBlocksAndLeavesTheRestAsStack) {
  Bench bench(kOld);
  bench.run([] {
    isa::core().ub_static_bytes = 40;
    TPipe pipe;
    In queue;
    TBuf<> temporary;
    pipe.InitBuffer(queue, 2, 33);
    pipe.InitBuffer(temporary, 100);
    EXPECT_EQ(GetTPipePtr(), &pipe);
    EXPECT_EQ(offset_of(queue.AllocTensor<int>()), 64U);
    EXPECT_EQ(offset_of(queue.AllocTensor<int>()), 128U);
    EXPECT_EQ(offset_of(temporary.Get<int>()), 192U);
    EXPECT_EQ(temporary.Get<int>().GetSize(), 32U);
    EXPECT_EQ(offset_of(temporary.GetWithOffset<int>(8, 64)), 256U);
    LocalTensor<std::uint8_t> stack;
    EXPECT_TRUE((PopStackBuffer<std::uint8_t, TPosition::LCM>(stack)));
    EXPECT_EQ(offset_of(stack), 320U);
    EXPECT_EQ(stack.GetSize(), isa::core().ub_bytes - 320);

    pipe.Reset();
    pipe.InitBuffer(temporary, 32);
    EXPECT_EQ(offset_of(temporary.Get<int>()), 64U);
    pipe.InitBuffer(queue, std::tuple(1024, 32), std::tuple(512, 32));
    EXPECT_EQ(offset_of(queue.AllocTensor<int>()), 1024U);
    EXPECT_EQ(offset_of(queue.AllocTensor<int>()), 512U);
  });
  EXPECT_EQ(bench.report(), "");
}

TEST(Pipe, FetchLeavesAnEventIdFreeWhileAllocAndQueuesHoldOne) {
  Bench bench(kNew);
  bench.run([] {
    constexpr HardEvent kEvent = HardEvent::V_MTE2;
    TPipe pipe;
    In queue;
    pipe.InitBuffer(queue, 1, 32);
    EXPECT_EQ(pipe.FetchEventID(kEvent), 0);
    EXPECT_EQ(pipe.AllocEventID<kEvent>(), 0);
    queue.FreeTensor(queue.AllocTensor<int>());
    EXPECT_EQ(pipe.FetchEventID<kEvent>(), 2);
    EXPECT_EQ(pipe.FetchEventID(HardEvent::MTE2_V), 0);
    queue.FreeAllEvent();
    EXPECT_EQ(pipe.FetchEventID(kEvent), 1);
    pipe.ReleaseEventID<kEvent>(0);
    EXPECT_EQ(pipe.FetchEventID(kEvent), 0);
  });
  EXPECT_EQ(bench.report(), "");
}

TEST(Pipe, SpillsATensorToGmAndReadsItBack) {
  expect_copy(kTile, [](int* to, int* from) {
    TPipe pipe;
    pipe.InitSpmBuffer(global(from), kTileBytes);
    pipe.ReadSpmBuffer(local(0, kTile), kTile);
    pipe.InitSpmBuffer(global(to), kTileBytes);
    pipe.WriteSpmBuffer(local(0, kTile), kTile / 2);
    pipe.WriteSpmBuffer(local(0, kTile)[kTile / 2], DataCopyParams(1, 4, 0, 0), kTileBytes / 2);
  });
}

TEST(Fill, SetsExactlyItsElementsAndOnlyANewValueNeedsAnEvent) {
  constexpr int kCount = 40001;  // several pieces and a partial block
  for (const int second : {7, 8}) {
    Bench bench(kOld);
    int* gm = bench.gm(std::vector<int>(kCount + 8, -1));
    bench.run([&] {
      const TPipe pipe;
      Fill(global(gm), kCount, 7);
      InitOutput(global(gm)[kCount + 1], 3, second);
    });
    EXPECT_EQ(bench.report().starts_with("race"), second != 7) << bench.report();
    if (second != 7) continue;
    EXPECT_EQ(std::count(gm, gm + kCount, 7), kCount);
    EXPECT_THAT(std::vector(gm + kCount, gm + kCount + 5), testing::ElementsAre(-1, 7, 7, 7, -1));
  }
}

TEST(Pool, StagesShareBytesWithoutARace) {
  expect_copy(4 * kTile, [](int* to, int* from) {
    TPipe pipe;
    TBufPool<TPosition::VECCALC> first;
    TBufPool<TPosition::VECCALC> second;
    pipe.InitBufPool(first, 4 * kTileBytes);
    pipe.InitBufPool(second, 2 * kTileBytes, first);
    EXPECT_EQ(api::stack_buffer().place.offset, 4 * kTileBytes);
    copy_tiles(first, to, from, 2, 2);
    first.Reset();
    copy_tiles(second, to + 2 * kTile, from + 2 * kTile, 2, 1);
  });
}

/// Leaves a gap after each buffer.
class SparsePool {
  EXTERN_IMPL_BUFPOOL(SparsePool, TPosition::VECCALC, 4);

  template <class Queue>
  void InitBuffer(Queue& queue, std::uint8_t count, std::uint32_t bytes) {
    const TBufHandle first = GetBufHandle(GetCurBufSize());
    queue.InitStartBufHandle(first, count, bytes);
    for (int index = 0; index < count; ++index, SetCurAddr(GetCurAddr() + bytes + 32)) {
      queue.InitBufHandle(this, index, first, GetCurAddr(), bytes);
    }
    SetCurBufSize(GetCurBufSize() + count);
  }
};

TEST(Pool, AUsersOwnPoolPlacesBuffers) {
  expect_copy(4 * kTile, [](int* to, int* from) {
    TPipe pipe;
    SparsePool pool;
    pipe.InitBufPool(pool, 8 * kTileBytes);
    copy_tiles(pool, to, from, 4, 2);
    EXPECT_EQ(pool.GetCurAddr(), 4 * (kTileBytes + 32));
  });
}

struct OneQueue {
  explicit OneQueue(std::uint8_t buffers) { pipe.InitBuffer(in, buffers, 32); }
  LocalTensor<int> take() { return in.AllocTensor<int>(); }
  TPipe pipe;
  In in;
};

TEST(Queue, BuffersBeyondTheEventIdsAreStillOrderedOnDav3510) {
  constexpr int kBuffers = 11;
  Bench bench(Arch::dav_3510);
  std::vector<int> numbers(3 * kBuffers * 8);
  std::iota(numbers.begin(), numbers.end(), 0);
  int* const from = bench.gm(numbers);
  int* const to = bench.gm(std::vector<int>(numbers.size()));
  bench.run([&] {
    OneQueue q(kBuffers);
    Out out;
    q.pipe.InitBuffer(out, 1, 32);
    for (std::size_t first = 0; first < numbers.size(); first += 8) {
      auto x = q.take();
      DataCopy(x, global(from)[first], 8);
      q.in.EnQue(x);
      x = q.in.DeQue<int>();
      auto y = out.AllocTensor<int>();
      Adds(y, x, 0, 8);
      q.in.FreeTensor(x);
      out.EnQue(y);
      y = out.DeQue<int>();
      DataCopy(global(to)[first], y, 8);
      out.FreeTensor(y);
    }
  });
  EXPECT_EQ(bench.report(), "");
  EXPECT_TRUE(std::equal(numbers.begin(), numbers.end(), to));
}

TEST(Queue, ReportsEachMisuse) {
  // clang-format off
  expect_reported({
      {"never freed", "queue-misuse: AllocTensor finds no free buffer in this VECIN queue (2 in use, 0 queued)",
       [](int*) { OneQueue q(2); q.take(); q.take(); q.take(); }},
      {"no InitBuffer", "queue-misuse: AllocTensor on a VECOUT queue that has no buffers",
       [](int*) { Out().AllocTensor<int>(); }},
      {"too shallow", "queue-misuse: EnQue on a full VECIN queue: its depth is 1",
       [](int*) { OneQueue q(2); q.in.EnQue(q.take()); q.in.EnQue(q.take()); }},
      {"empty", "queue-misuse: DeQue on an empty", [](int*) { OneQueue(1).in.DeQue<int>(); }},
      {"freed twice", "queue-misuse: FreeTensor is given a tensor that has already been freed",
       [](int*) { OneQueue q(1); auto x = q.take(); q.in.FreeTensor(x); q.in.FreeTensor(x); }},
      {"freed while queued", "queue-misuse: FreeTensor is given a tensor that is still queued",
       [](int*) { OneQueue q(1); auto x = q.take(); q.in.EnQue(x); q.in.FreeTensor(x); }},
      {"used after free", "queue-misuse: the tensor at UB 0x0 is used after FreeTensor",
       [](int* gm) { OneQueue q(1); auto x = q.take(); q.in.FreeTensor(x); DataCopy(x, global(gm), 8); }},
      {"another queue's", "queue-misuse: FreeTensor on this VECOUT queue is given another queue's tensor",
       [](int*) { OneQueue q(1); Out out; q.pipe.InitBuffer(out, 1, 32); out.FreeTensor(q.take()); }},
      {"no queue's", "queue-misuse: EnQue is given a tensor that came from no queue",
       [](int*) { OneQueue(1).in.EnQue(local(64, 8)); }},
      {"wrong route", "queue-misuse: DeQue waits for MTE2_V, but the tensor's EnQue set V_MTE3",
       [](int*) { OneQueue q(1); q.in.EnQue<TPosition::VECOUT, TPosition::GM>(q.take()); q.in.DeQue<int>(); }},
      {"nine events", "queue-misuse: FreeTensor needs an event ID for V_MTE2",
       [](int*) { OneQueue q(9); for (int i = 0; i < 9; ++i) q.in.FreeTensor(q.take()); }, kOld},
      {"65 buffers", "queue-misuse: InitBuffer asks for buffer number 65", [](int*) { OneQueue q(65); }},
      {"two pipes", "queue-misuse: a second TPipe", [](int*) { OneQueue q(1); TPipe second; }},
      {"never dequeued", "flag-misuse", [](int*) { OneQueue q(1); q.in.EnQue(q.take()); }},
      {"a queue's ID", "flag-misuse: SetFlag<MTE2_V>(0) uses an event ID that a queue holds",
       [](int*) { OneQueue q(1); q.in.EnQue(q.take()); SetFlag<HardEvent::MTE2_V>(0); }},
      {"not allocated", "flag-misuse: ReleaseEventID<V_S>(0)", [](int*) { TPipe().ReleaseEventID<HardEvent::V_S>(0); }},
      {"too large", "out-of-bounds: InitBuffer needs 262144 bytes of UB (2 x 131072)",
       [](int*) { In in; TPipe().InitBuffer(in, 2, 128 * 1024); }},
      {"pool too small", "out-of-bounds: InitBuffer needs 96 bytes of UB (1 x 96), but the TBufPool has 64 left",
       [](int*) { TPipe pipe; TBufPool<TPosition::VECIN> pool; TBuf<> b; pipe.InitBufPool(pool, 64); pool.InitBuffer(b, 96); }},
      {"past a TBuf", "out-of-bounds: this tensor would end at byte 128 of a TBuf that has 32",
       [](int*) { TPipe pipe; TBuf<> b; pipe.InitBuffer(b, 32); b.Get<int>(32); }},
      {"stored from VECIN", "race",
       [](int* gm) { OneQueue q(1); auto x = q.take(); DataCopy(x, global(gm), 8); q.in.EnQue(x);
                     DataCopy(global(gm)[8], q.in.DeQue<int>(), 8); }},
  });
  // clang-format on
}

}  // namespace
}  // namespace ascsim::test
