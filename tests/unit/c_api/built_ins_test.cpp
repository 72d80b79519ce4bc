// The compiler's built-ins and the vendor's internal functions, and calls that are passed as pointers.
#include "kernel_operator.h"
#include "tests/unit/c_api/support.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using Floats = std::vector<float>;
using Tensor = LocalTensor<float>;

const Floats kA = quarters(128, 1);
const Floats kB = quarters(128, 2);

template <class Function>
Floats expected(std::size_t count, Function function) {
  Floats values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = function(i);
  return values;
}

Floats on_2201(std::size_t count, const std::function<void(float* dst, float* a, float* b)>& kernel) {
  return result_of<float, float>(Arch::dav_2201, {kA, kB}, count,
                                 [&] { kernel(slot<float>(2), slot<float>(0), slot<float>(1)); });
}

Tensor tensor(const float* pointer) {
  return {TPosition::VECCALC, static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(pointer)), 128};
}

float larger(std::size_t i) { return std::max(kA[i], kB[i]); }

TEST(BuiltIns, SelectTakesItsBitsFromTheCompareRegister) {
  EXPECT_EQ(on_2201(64,
                    [](float* dst, float* a, float* b) {
                      vcmp_gt(a, b, 1, 1, 1, 1, 8, 8, 8);
                      pipe_barrier(PIPE_V);
                      vsel(dst, a, b, 1, 1, 1, 1, 8, 8, 8);
                    }),
            expected(64, larger));
}

TEST(BuiltIns, InItsOtherModesTheCompareRegisterHoldsAScalarOrTheAddressOfTheBits) {
  for (const std::uint8_t mode : {1, 2}) {
    const Floats result = on_2201(128, [&](float* dst, float* a, float* b) {
      auto* const bits = slot<std::uint8_t>(3);
      vcmpv_gt(bits, a, b, 2, 1, 1, 1, 8, 8, 8);
      vector_dup(slot<std::uint32_t>(4), mode == 1 ? std::bit_cast<std::uint32_t>(99.0F) : 3 * kSlot, 1, 1, 1,
                 8, 0);
      pipe_barrier(PIPE_V);
      set_cmpmask(slot<std::uint32_t>(4));
      pipe_barrier(PIPE_V);
      vsel(dst, a, mode == 1 ? static_cast<void*>(bits) : b, 2, 1, 1, 1, 8, 8, 8, mode);
    });
    EXPECT_EQ(result,
              expected(128, [&](std::size_t i) { return kA[i] > kB[i] || mode == 2 ? larger(i) : 99; }));
  }
}

TEST(BuiltIns, PackingFollowsTheCounterModeAndLeavesItsCount) {
  EXPECT_EQ(on_2201(50,
                    [](float* dst, float* a, float*) {
                      set_mask_count();
                      set_vector_mask(0, 100);
                      vreducev2(dst, a, a, 1, 1, 2, 8, 0);
                      EXPECT_EQ(AscendCUtils::GetRsvdCnt(), 50);
                      set_mask_norm();
                    }),
            expected(50, [](std::size_t i) { return kA[2 * i + 1]; }));
}

TEST(BuiltIns, GatherAddsAnAddressThatNeedNotStartABlock) {
  EXPECT_EQ(on_2201(64,
                    [](float* dst, float*, float*) {
                      std::vector<std::uint32_t> offsets = ramp<std::uint32_t>(64);
                      for (std::uint32_t& offset : offsets) offset = (63 - offset) * 4;
                      write_ub(3 * kSlot, offsets);
                      vgather(dst, slot<std::uint32_t>(3), kSlot + 12, 8, 1);
                    }),
            expected(64, [](std::size_t i) { return kB[66 - i]; }));
}

TEST(BuiltIns, BroadcastAndCopyTakeTheirStrides) {
  EXPECT_EQ(on_2201(128, [](float* dst, float* a, float*) { vbrcb(dst, a, 1, 8, 2); }),
            expected(128, [](std::size_t i) { return kA[i / 8]; }));
  EXPECT_EQ(on_2201(64, [](float* dst, float* a, float*) { vcopy(dst, a, 1, 1, 2, 8, 8); }),
            expected(64, [](std::size_t i) { return kA[i / 8 * 16 + i % 8]; }));
}

TEST(BuiltIns, DuplicateMergesIntoARegisterAndHistogramsCount) {
  const std::vector<std::uint8_t> bytes(256, 130);
  const auto result = result_of<std::uint16_t, std::uint8_t>(Arch::dav_3510, {bytes}, 256, [] {
    __VEC_SCOPE__ {
      vector_bool all = pset_b8(PAT_ALL);
      vector_uint8_t values;
      vector_uint16_t counts;
      vector_uint16_t sums;
      Reg::LoadAlign(values, slot<std::uint8_t>(0));
      vdup(counts, 0, all, MODE_ZEROING);
      vdup(sums, 0, all, MODE_ZEROING);
      vdup(counts, 7, pset_b16(PAT_VL1), MODE_MERGING);
      dhistv2(counts, values, all, Bin_N1);
      chistv2(sums, values, all, Bin_N1);
      Reg::StoreAlign(slot<std::uint16_t>(1), sums, all);
      mem_bar(VST_VLD);
      Reg::LoadAlign(sums, slot<std::uint16_t>(1));
      Reg::StoreAlign(slot<std::uint16_t>(1) + 128, sums, all);
      mem_bar(VV_ALL);
      Reg::StoreAlign(slot<std::uint16_t>(1), counts, all);
    }
  });
  std::vector<std::uint16_t> wanted(256);
  wanted[0] = 7;
  wanted[2] = 256;
  std::fill(wanted.begin() + 130, wanted.end(), 256);
  EXPECT_EQ(result, wanted);
}

TEST(BuiltIns, CopiesOnPointersMoveExactRows) {
  for (const Arch arch : {Arch::dav_2201, Arch::dav_3510}) {
    Bench bench(arch);
    float* const in = bench.gm(kA);
    float* const out = bench.gm(Floats(7));
    bench.run([&] {
      if (arch == Arch::dav_2201) {
        DataCopyPadGm2UBImpl(slot<float>(0), in, DataCopyExtParams{2, 12, 28, 0, 0},
                             DataCopyPadExtParams<float>{});
        pipe_barrier(PIPE_ALL);
        DataCopyPadUB2GMImpl(out, slot<float>(0), DataCopyExtParams{2, 12, 0, 0, 0});
      } else {
        copy_gm_to_ubuf_align_v2(slot<float>(0), in, 0, 2, 12, 0, 0, false, 0, 40, 32);
        pipe_barrier(PIPE_ALL);
        copy_ubuf_to_gm_align_v2(out, slot<float>(0), 0, 2, 12, 0, 12, 32);
      }
    });
    EXPECT_EQ(bench.report(), "");
    EXPECT_EQ(Floats(out, out + 7), (Floats{kA[0], kA[1], kA[2], kA[10], kA[11], kA[12], 0}));
  }
}

TEST(BuiltIns, BlocksAreTransposedThroughListsOfPointers) {
  const auto result =
      result_of<std::uint16_t, std::uint16_t>(Arch::dav_2201, {ramp<std::uint16_t>(256)}, 256, [] {
        std::uint16_t* dst[16];
        std::uint16_t* src[16];
        for (std::ptrdiff_t row = 0; row < 16; ++row) {
          dst[row] = slot<std::uint16_t>(1) + 16 * row;
          src[row] = slot<std::uint16_t>(0) + 16 * row;
        }
        TransDataTo5HDImpl(dst, src, TransDataTo5HDParams{});
      });
  for (int i = 0; i < 256; ++i) ASSERT_EQ(result[i], i % 16 * 16 + i / 16);
}

TEST(ByPointer, ACallFitsThePointerTypesOfTheVendorsSignatures) {
  using In = const Tensor&;
  void (*const counted)(In, In, In, const std::int32_t&) = Max;
  void (*const masked)(In, In, In, std::uint64_t, std::uint8_t, const BinaryRepeatParams&) = Sub<float, true>;
  void (*const with_scalar)(In, In, const float&, const std::int32_t&) = Muls<float>;
  void (*const high_level)(In, In, std::uint32_t) = Floor<float, false>;
  EXPECT_EQ(
      on_2201(100, [&](auto* dst, auto* a, auto* b) { counted(tensor(dst), tensor(a), tensor(b), 100); }),
      expected(100, larger));
  EXPECT_EQ(
      on_2201(64, [&](auto* dst, auto* a, auto* b) { masked(tensor(dst), tensor(a), tensor(b), 9, 1, {}); }),
      expected(64, [](std::size_t i) { return i < 9 ? kA[i] - kB[i] : 0; }));
  EXPECT_EQ(on_2201(100, [&](auto* dst, auto* a, auto*) { with_scalar(tensor(dst), tensor(a), 3, 100); }),
            expected(100, [](std::size_t i) { return 3 * kA[i]; }));
  EXPECT_EQ(on_2201(100, [&](auto* dst, auto* a, auto*) { high_level(tensor(dst), tensor(a), 100); }),
            expected(100, [](std::size_t i) { return std::floor(kA[i]); }));
}

TEST(ByValue, ACopyOfAPipeAllocatesAfterTheOriginalAndDeQueNeedsNoType) {
  Bench bench(Arch::dav_2201);
  float* const in = bench.gm(kA);
  bench.run([&] {
    TPipe pipe;
    TBuf<> first;
    pipe.InitBuffer(first, 64);
    TPipe copy = pipe;
    TQue<TPosition::VECIN, 1> queue;
    copy.InitBuffer(queue, 1, 256);
    const Tensor x = queue.AllocTensor<float>();
    GlobalTensor<float> source;
    source.SetGlobalBuffer(in);
    DataCopy(x, source, 64);
    queue.EnQue(x);
    queue.DeQue();
    Abs(first.Get<float>(), x, 16);
    queue.FreeTensor(x);
    EXPECT_EQ(read_ub<float>(0, 16), expected(16, [](std::size_t i) { return std::abs(kA[i]); }));
    EXPECT_EQ(read_ub<float>(64, 64), Floats(kA.begin(), kA.begin() + 64));
  });
  EXPECT_EQ(bench.report(), "");
}

}  // namespace
}  // namespace ascsim::test
