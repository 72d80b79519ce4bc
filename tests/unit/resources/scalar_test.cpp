#include "ascsim/api/scalar.h"

#include <bit>
#include <random>

#include "ascsim/api/debug.h"
#include "ascsim/api/numeric_limits.h"
#include "ascsim/api/std.h"
#include "ascsim/api/tensor_list.h"
#include "models/vf/scope.h"
#include "tests/unit/resources/support.h"

namespace ascsim::test {
namespace {

/// Runs a kernel that must raise no finding, and returns what it printed.
std::string run_clean(const std::function<void(int* gm)>& kernel, Arch arch = kNew) {
  Bench bench(arch);
  int* gm = bench.gm(counting(64));
  testing::internal::CaptureStdout();
  bench.run([&] { kernel(gm); });
  std::string printed = testing::internal::GetCapturedStdout();
  EXPECT_EQ(bench.report(), "");
  return printed;
}

TEST(Tensor, ViewsShareBytesAndCountTheirOwnElements) {
  run_clean([](int* gm) {
    LocalMemAllocator<> allocator;
    allocator.Alloc<half, 3>();
    const LocalTensor<int> words = allocator.Alloc<TPosition::VECIN, int>(16);
    EXPECT_EQ(allocator.GetCurAddr(), 96U);
    EXPECT_EQ(words.GetPhyAddr(2), reinterpret_cast<std::uintptr_t>(isa::core().ub + 40));
    EXPECT_EQ(words.GetPosition(), static_cast<int>(TPosition::VECIN));
    EXPECT_EQ(words[4].GetSize(), 12U);

    words[4].SetValue(1, 0x76543210);
    EXPECT_EQ(words.ReinterpretCast<std::uint8_t>().GetValue(21), 0x32);
    const LocalTensor<int4b_t> nibbles = words.ReinterpretCast<int4b_t>();
    EXPECT_EQ(nibbles.GetSize(), 128U);
    EXPECT_EQ(nibbles.GetValue(43), 3);
    nibbles.SetValue(43, -1);
    EXPECT_EQ(words.GetValue(5), 0x7654f210);
    EXPECT_EQ(&words(5), reinterpret_cast<int*>(words.GetPhyAddr(5)));

    GlobalTensor<TensorTrait<int>> numbers;
    numbers.SetGlobalBuffer(gm, 64);
    EXPECT_EQ(numbers[10].GetValue(2), 13);
    EXPECT_EQ(numbers[10].ReinterpretCast<half>().GetSize(), 108U);
    numbers.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    EXPECT_TRUE(api::ref(numbers[1]).bypass_l2);
  });
}

TEST(Tensor, GetValueWaitsForALoadOnlyWithAutomaticSynchronisation) {
  for (const bool automatic : {true, false}) {
    Bench bench(kOld, {.auto_sync = automatic});
    int* gm = bench.gm(counting(8));
    int seen = 0;
    bench.run([&] {
      DataCopy(local(0, 8), global(gm), 8);
      seen = local(0, 8).GetValue(6);
      PipeBarrier<PIPE_ALL>();
    });
    EXPECT_EQ(seen == 7, automatic);
    EXPECT_EQ(bench.report().starts_with("race"), !automatic) << bench.report();
  }
}

TEST(Tensor, AListOfSeveralRanksGivesEveryTensorAndNoMore) {
  Bench bench(kOld);
  int* data = bench.gm(counting(32));
  const auto address = reinterpret_cast<std::uint64_t>(data);
  auto* list =
      bench.gm(std::vector<std::uint64_t>{56, 3, 2, 2, 2, 1 | 1ULL << 32, 24, address, address + 32});
  bench.run([&] {
    std::uint64_t shape[1];
    TensorDesc<int> second;
    second.SetShapeAddr(shape);
    ListTensorDesc(list, 72, 2).GetDesc(second, 1);
    EXPECT_EQ(std::tuple(second.GetDataPtr(), second.GetDim(), second.GetShape(0)),
              std::tuple(data + 8, 1U, 24U));
  });
  EXPECT_EQ(bench.report(), "");
  bench.run([&] { ListTensorDesc(list).GetDataPtr<int>(2); });
  EXPECT_THAT(bench.report(), testing::HasSubstr("index is 2"));
}

TEST(Tensor, AListGivesEachTensorsPointerAndShape) {
  Bench bench(kOld);
  int* data = bench.gm(counting(32));
  const auto address = reinterpret_cast<std::uint64_t>(data);
  auto* list = bench.gm(std::vector<std::uint64_t>{56, 2, 2, 4, 2 | 1ULL << 32, 3, 8, address, address + 32});
  bench.run([&] {
    const ListTensorDesc tensors(list, 72, 2);
    EXPECT_EQ(tensors.GetSize(), 2U);
    EXPECT_EQ(tensors.GetDataPtr<int>(0), data);
    std::uint64_t shape[2];
    TensorDesc<int> second;
    second.SetShapeAddr(shape);
    tensors.GetDesc(second, 1);
    EXPECT_EQ(std::tuple(second.GetDim(), second.GetIndex(), second.GetShape(1)), std::tuple(2U, 1U, 8U));
    EXPECT_EQ(second.GetDataObj().GetSize(), 24U);
    EXPECT_EQ(second.GetDataObj().GetValue(0), 9);
  });
  EXPECT_EQ(bench.report(), "");
}

TEST(Scalar, BitCountsAgreeWithALoopOverTheBits) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::uint64_t run = trial < 2 ? 0 : random() >> random() % 64 << random() % 64;
    const std::uint64_t value = trial % 2 == 0 ? run : ~run;
    std::string bits;  // the lowest first
    for (int bit = 0; bit < 64; ++bit) bits += "01"[value >> bit & 1];
    const auto at = [](std::size_t place) {
      return static_cast<std::int64_t>(place);
    };  // -1 if there is none
    ASSERT_EQ(GetBitCount<0>(value), std::ranges::count(bits, '0'));
    ASSERT_EQ(ScalarGetCountOfValue<1>(value), std::ranges::count(bits, '1'));
    ASSERT_EQ(GetSFFValue<0>(value), at(bits.find('0')));
    ASSERT_EQ(GetSFFValue<1>(value), at(bits.find('1')));
    ASSERT_EQ(CountLeadingZero(value), 63 - at(bits.rfind('1')));
    const std::int64_t differing = at(bits.find_last_not_of(bits.back()));
    ASSERT_EQ(CountBitsCntSameAsSignBit(value), differing < 0 ? -1 : 62 - differing);
  }
  EXPECT_EQ(CeilDivision(INT32_MAX, 2), 1 << 30);
  EXPECT_EQ(CeilDivision(5, 0), 0);
}

TEST(Scalar, LimitsAndLayoutsHaveTheDocumentedValues) {
  using Half = NumericLimits<half>;
  EXPECT_THAT(
      (std::vector{Half::Max().code, Half::Lowest().code, Half::Min().code, Half::NegativeInfinity().code,
                   Half::QuietNaN().code, Half::SignalingNaN().code, Half::DeNormMin().code}),
      testing::ElementsAre(0x7bff, 0xfbff, 0x0400, 0xfc00, 0x7e00, 0x7d00, 1));
  EXPECT_EQ(NumericLimits<bfloat16_t>::Max().code, 0x7f7f);
  EXPECT_EQ(NumericLimits<float>::Min(), std::numeric_limits<float>::min());
  EXPECT_EQ(NumericLimits<std::int8_t>::Min(), -128);
  EXPECT_EQ(Std::sqrt(std::int64_t{3037000499} * 3037000499 - 1), 3037000498);

  EXPECT_EQ(Crd2Idx(MakeCoord(1, 2, 3), MakeShape(3, 4, 5), MakeStride(20, 5, 1)), 33U);
  const auto nested = MakeLayout(MakeShape(MakeShape(2, 4), MakeShape(3, 5)),
                                 MakeStride(MakeStride(3, 6), MakeStride(1, 24)));
  EXPECT_EQ(nested(MakeCoord(11, 12)), 129U);
}

TEST(Scalar, AtomicsFromAllCoresAddUpAndReturnWhatWasThere) {
  Bench bench(kNew);
  auto* words = bench.gm(std::vector<std::uint32_t>{0, 0, 7});
  auto* extremes = bench.gm(std::vector<float>{0, 0});
  std::vector<std::uint32_t> tickets;
  std::vector<std::uint32_t> swapped;
  int winners = 0;
  bench.run(
      [&] {
        const std::uint32_t core = GetBlockIdx();
        tickets.push_back(AtomicAdd(words, 2U));
        winners += AtomicCas(words + 1, 0U, core + 1) == 0;
        swapped.push_back(AtomicExch(words + 2, core));
        AtomicMax(extremes, core - 1.5F);
        AtomicMin(extremes + 1, core - 1.5F);
      },
      4);
  EXPECT_EQ(bench.report(), "");
  EXPECT_THAT(tickets, testing::UnorderedElementsAre(0, 2, 4, 6));
  EXPECT_EQ(winners, 1);
  swapped.push_back(words[2]);
  EXPECT_THAT(swapped, testing::UnorderedElementsAre(7, 0, 1, 2, 3));
  EXPECT_EQ(std::tuple(words[0], extremes[0], extremes[1]), std::tuple(8U, 1.5F, -1.5F));
}

TEST(Scalar, WritesAroundTheCacheMayShareALineAndCanBePolled) {
  Bench bench(kOld);
  int* line = bench.gm(std::vector<int>(16));
  bench.run(
      [&] {
        const std::int64_t core = GetBlockIdx();
        int before = 1;
        while (core > 0 && (before = ReadGmByPassDCache(line + core - 1)) == 0) continue;
        WriteGmByPassDCache(line + core, 3 * before);
      },
      4);
  EXPECT_EQ(bench.report(), "");
  EXPECT_EQ(line[3], 81);
}

TEST(Scalar, ACachedWriteReachesALoadOnlyAfterItsLineIsCleaned) {
  for (const int cleaned : {0, 32}) {
    Bench bench(kOld);
    int* gm = bench.gm(counting(64));
    bench.run([&] {
      global(gm).SetValue(1, 5);
      DataCacheCleanAndInvalid<int, CacheLine::SINGLE_CACHE_LINE>(global(gm)[cleaned]);
      PipeBarrier<PIPE_ALL>();
      DataCopy(local(0, 8), global(gm), 8);
      PipeBarrier<PIPE_ALL>();
    });
    EXPECT_EQ(bench.report().starts_with("race"), cleaned != 0) << bench.report();
  }
}

TEST(System, TheControlRegisterHoldsTheAtomicModeAndInitKeepsOnlyBit48) {
  run_clean([](int*) {
    EXPECT_EQ((GetCtrlSpr<59, 60>()), 2);
    SetAtomicMax<half>();
    EXPECT_EQ((GetCtrlSpr<6, 10>()), 0b01'010);
    DisableDmaAtomic();
    SetCtrlSpr<9, 10>(2);
    SetCtrlSpr<6, 8>(4);
    EXPECT_EQ(std::tuple(isa::core().atomic_op, isa::core().atomic_type),
              std::tuple(isa::AtomicOp::min, DType::i32));
    SetCtrlSpr<48, 48>(1);
    SetCtrlSpr<59, 60>(1);
    InitSocState();
    EXPECT_EQ((GetCtrlSpr<0, 63>()), 1LL << 60 | 1LL << 48);
    ResetCtrlSpr<48, 48>();
    EXPECT_EQ((GetCtrlSpr<48, 48>()), 0);
  });
  run_clean(
      [](int*) {
        SetSaturationFlag<SaturationMode::FLOAT>(true);
        SetSaturationFlag<SaturationMode::CAST>(false);
        EXPECT_EQ((GetCtrlSpr<48, 48>()), 0);
        EXPECT_TRUE(GetSaturationFlag<SaturationMode::FLOAT>());
        EXPECT_FALSE(GetSaturationFlag<SaturationMode::CAST>());
        SetSaturationFlag<SaturationMode::FLOAT>(false);
        SetSaturationFlag<SaturationMode::CAST>(true);
      },
      kOld);
}

TEST(System, TheSystemCounterRunsAtItsOwnFrequency) {
  Bench bench(kNew, {.adjust = [](ChipSpec& chip) { chip.scalar.system_counter_mhz = chip.clock_mhz / 20; }});
  std::int64_t ticks = 0;
  bench.run([&] {
    const std::int64_t start = GetSystemCycle();
    Nop<2000>();
    ticks = GetSystemCycle() - start;
  });
  EXPECT_NEAR(ticks, 100, 1);
}

TEST(Debug, PrintfFollowsTheTypesOfItsArguments) {
  EXPECT_EQ(run_clean([](int*) {
              printf("%d|%5.2f|%-3u|%x|%s|%c|%*ld|100%%|%p", std::int64_t{1} << 40, half(1.5), true, -1,
                     "text", 'c', 3, 7, reinterpret_cast<int*>(local(64, 8).GetPhyAddr()));
            }),
            "1099511627776| 1.50|1  |ffffffffffffffff|text|c|  7|100%|0x40");

  testing::internal::CaptureStdout();
  printf("%x %.1f", -1, half(2));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "ffffffff 2.0");
}

TEST(Debug, ADumpWaitsForThePipesAndIsNoRace) {
  EXPECT_EQ(run_clean([](int* gm) {
              const LocalTensor<int> x = local(64, 16);
              DataCopy(x, global(gm), 16);
              DumpAccChkPoint(x, 5, 8, 3);
              const std::uint32_t extents[] = {2, 2};
              DumpTensor(x, 6, 3, ShapeInfo(2, extents));
              x.Print(10);
            }),
            "DumpTensor: desc=5, addr=0x60, data_type=int32, position=UB, dump_size=3\n[9, 10, 11]\n"
            "DumpTensor: desc=6, addr=0x40, data_type=int32, position=UB, dump_size=3\n"
            "the shape has 4 elements and the dump 3\n[[1,2],\n[3,-]]\n"
            "1 2 3 4 5 6 7 8\n9 10\n");
  EXPECT_THAT(run_clean([](int* gm) {
                local(0, 8).ReinterpretCast<half>().SetValue(0, 0.25F);
                DataCopyPad(global(reinterpret_cast<half*>(gm)), local(0, 8).ReinterpretCast<half>(),
                            DataCopyExtParams(1, 2, 0, 0, 0));
                asc_dump(reinterpret_cast<half*>(gm), 1, 1);
              }),
              testing::EndsWith("data_type=float16, position=GM, dump_size=1\n[0.250000]\n"));
}

TEST(Debug, AVectorFunctionPrintsInProgramOrderWhatItSeesWhenItRuns) {
  EXPECT_THAT(run_clean([](int* gm) {
                DataCopy(local(0, 8), global(gm), 8);
                SetFlag<HardEvent::MTE2_V>(0);
                WaitFlag<HardEvent::MTE2_V>(0);
                {
                  const isa::VfScope scope;
                  PRINTF("first ");
                  asc_dump_ubuf(reinterpret_cast<int*>(local(0, 8).GetPhyAddr()), 0, 2);
                  PRINTF("third ");
                }
                PRINTF("last");
              }),
              testing::AllOf(testing::StartsWith("first Dump"), testing::EndsWith("[1, 2]\nthird last")));
}

TEST(Scalar, ReportsEachMisuse) {
  // clang-format off
  expect_reported({
      {"past the tensor", "out-of-bounds: SetValue", [](int*) { local(0, 8).SetValue(8, 1); }},
      {"a reference past it", "out-of-bounds", [](int*) { local(0, 8)(8); }},
      {"past GM", "out-of-bounds: GetValue", [](int* gm) { global(gm).GetValue(1024); }},
      {"past UB", "out-of-bounds: Alloc places 262176 bytes", [](int*) { LocalMemAllocator<>().Alloc<int>(65544); }},
      {"reserved UB", "non-portable: Alloc reaches past", [](int*) { LocalMemAllocator<>().Alloc<int>(65536); }},
      {"odd address", "misaligned: LocalTensor places a buffer at UB offset 4", [](int*) { local(4, 8); }},
      {"old atomic", "unsupported: AtomicAdd does not exist on dav-2201", [](int* gm) { AtomicAdd(gm, 1); }, kOld},
      {"signed swap", "unsupported: AtomicCas does not take int32_t", [](int* gm) { AtomicCas(gm, 0, 1); }},
      {"fixed bit", "bad-argument: SetCtrlSpr<59, 59>", [](int*) { SetCtrlSpr<59, 59>(1); }, kOld},
      {"not modelled", "unsupported: ascsim does not model GetProgramCounter", [](int*) { GetProgramCounter(); }},
      {"assertion", "crash: assertion `gm[0] == 1` failed: it is 0", [](int* gm) { ascendc_assert(gm[0] == 1, "it is %d\n", gm[0]); }},
      {"debug assertion", "bad-argument: assertion `(gm == nullptr)`", [](int* gm) { ASCENDC_ASSERT((gm == nullptr), {}); }},
      {"trap", "crash: the kernel called Trap()", [](int*) { Trap(); }},
      {"format", "bad-argument: printf: %d cannot print a floating-point number", [](int*) { printf("%d\n", 1.0F); }},
  });
  // clang-format on
}

}  // namespace
}  // namespace ascsim::test
