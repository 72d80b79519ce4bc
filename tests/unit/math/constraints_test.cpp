// The documented constraints of the element-wise functions, CumSum, the SoftMax family, Broadcast and Fill.
#include "tests/unit/math/rule_table.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using testing::StartsWith;
using u8 = std::uint8_t;
using u32 = std::uint32_t;

constexpr Arch kNew = Arch::dav_3510;

template <class T = float>
LocalTensor<T> holding(float value) {
  Duplicate(slot<T>(1), T(value), 64);
  return slot<T>(1, 64);
}

template <bool bad>
constexpr SinConfig kSin{bad ? SinAlgo::RADIAN_REDUCTION : SinAlgo::POLYNOMIAL_APPROXIMATION};
template <u32 rounds>
constexpr FmodConfig kFmod{FmodAlgo::ITERATION_COMPENSATION, rounds};
template <bool fine>
constexpr PowerConfig kPower{fine ? PowerAlgo::DOUBLE_FLOAT_TECH : PowerAlgo::INTRINSIC};
template <bool bad>
constexpr CumSumConfig kCumSum{true, false, false, CumSumAlgorithm{bad}};
template <u32 columns>
constexpr SoftmaxConfig kFixed{true, 8, columns};
template <bool compact>
constexpr SoftmaxConfig kMode{true, 0, 0, SoftmaxMode{compact}};
constexpr AtanConfig kAtan{AtanAlgo::POLYNOMIAL_APPROXIMATION};
template <bool bad>
using HalfIf = std::conditional_t<bad, half, float>;
template <u32 columns>
u32 fixed_extents[] = {0, columns};

void flash_v3(const SoftMaxParams& params) {
  SoftmaxFlashV3<half, float, true>(slot<half>(0, 16384), slot(4), slot(5), slot(6), slot<half>(0, 16384),
                                    slot<half>(7), slot(4), slot(5), slot(6), SoftMaxTiling(), params);
}

template <class T, int axis>
void broadcast(std::array<u32, 2> to, std::array<u32, 2> from, u32 dst = 0) {
  Broadcast<T, 2, axis>(slot<T>(dst), slot<T>(1), to.data(), from.data());
}

// clang-format off
const RuleCase kElementWise[] = {
  {"non-portable: Tanh: dst is src", [](bool bad) { Tanh(slot(bad), slot(1), 64); }},
  {"overlap: Gelu: dst", [](bool bad) { Gelu(slot(1, 64, bad ? 32 : 0), slot(1), 64); }},
  {"overlap: SinCos: dst1", [](bool bad) { SinCos(slot(0), slot(bad ? 1 : 2), slot(1), 64); }, kNew},
  {"overlap: Floor: sharedTmpBuffer", [](bool bad) { Floor(slot(0), slot(1), slot<u8>(bad ? 1 : 2), 64); }},
  {"overlap: Sigmoid: sharedTmpBuffer", [](bool bad) { Sigmoid(slot(0), slot(1), slot<u8>(bad ? 0 : 2, 256), 64); }, kNew},
  {"non-portable: Sigmoid: sharedTmpBuffer", [](bool bad) { Sigmoid(slot(2), slot(1), slot<u8>(0, kSlotBytes + (bad ? 32 : 0)), 64); }},
  {"bad-argument: Xor: the size of src1 is 80", [](bool bad) { Xor(slot<short>(0), slot<short>(1, 64), slot<short>(2, bad ? 80 : 64)); }},
  {"bad-argument: Fmod: the size of src1", [](bool bad) { bad ? Fmod(slot(0), slot(1, 64), slot(2)) : Fmod(slot(0), slot(1, 64), slot(2), 64); }},
  {"unsupported: Sin: the algorithm", ASCSIM_EITHER_WAY(Sin<float, false, kSin<kBad>>(slot(0), slot(1), 64))},
  {"unsupported: Atan: the algorithm of its config does not take half", ASCSIM_EITHER_WAY(Atan<HalfIf<kBad>, false, kAtan>(slot<HalfIf<kBad>>(0), slot<HalfIf<kBad>>(1), 64)), kNew},
  {"bad-argument: Fmod: iterationNum is 0", ASCSIM_EITHER_WAY(Fmod<float, false, kFmod<kBad ? 0 : 1>>(slot(0), slot(1), slot(2), 64)), kNew},
  {"bad-argument: Fmod: iterationNum is 12", ASCSIM_EITHER_WAY(Fmod<float, false, kFmod<kBad ? 12 : 11>>(slot(0), slot(1), slot(2), 64)), kNew},
  {"unsupported: Power: DOUBLE_FLOAT_TECH", ASCSIM_EITHER_WAY(Power<int, false, kPower<kBad>>(slot<int>(0), slot<int>(1), 2, 64)), kNew},
  {"unsupported: Power: INTRINSIC", ASCSIM_EITHER_WAY(Power<bfloat16_t, false, kPower<!kBad>>(slot<bfloat16_t>(0), slot<bfloat16_t>(1), slot<bfloat16_t>(2), 64)), kNew},
  {"bad-argument: Power: one of the two", [](bool bad) { bad ? Power(slot(0), 2, 2, 64) : Power(slot(0), 2, slot(1), 64); }},
  {"bad-argument: GetCosMaxMinTmpSize", [](bool bad) { u32 most = 0, least = 0; GetCosMaxMinTmpSize(ge::Shape({64}), bad ? 2 : 4, true, most, least); }},
  {"misaligned: CumSum: inner is 12", [](bool bad) { CumSum(slot(0), slot(1), slot(2), {2, bad ? 12U : 8U}); }},
  {"bad-argument: CumSum: outter is 0", [](bool bad) { CumSum(slot(0), slot(1), slot(2), {bad ? 0U : 1U, 8}); }},
  {"unsupported: CumSum", ASCSIM_EITHER_WAY(CumSum<float, kCumSum<kBad>>(slot(0), slot(1), slot(2), {2, 8}))},
};

const RuleCase kRanges[] = {
  {"non-portable: Acos: element 0 of src is 1.5", [](bool bad) { Acos(slot(0), holding(bad ? 1.5 : 1)); }},
  {"non-portable: Asin: element 0 of src is -2", [](bool bad) { Asin(slot<half>(0), holding<half>(bad ? -2 : -1)); }, kNew},
  {"non-portable: Cos: element 0 of src is 65505", [](bool bad) { Cos(slot(0), holding(bad ? 65505 : 65504)); }},
  {"non-portable: Sin: element", ASCSIM_EITHER_WAY(Sin<float, false, kSin<!kBad>>(slot(0), holding(1e6))), kNew},
  {"non-portable: Tan: element", [](bool bad) { Tan(slot(0), holding(bad ? 65504 : 65503)); }},
  {"non-portable: Asinh: element", [](bool bad) { Asinh(slot(0), holding(bad ? -1e5 : -65504)); }},
  {"non-portable: Acosh: element", [](bool bad) { Acosh(slot(0), holding(bad ? 0.5 : 1)); }},
  {"non-portable: Atanh: element", [](bool bad) { Atanh(slot(0), holding(bad ? 0.995 : 0.98)); }},
  {"non-portable: LogSoftMax: element", [](bool bad) { LogSoftMax(slot(0), slot(2), slot(3), holding(bad ? 3e9 : 2e9), LogSoftMaxTiling(), {1, 64, 1, 64}); }},
};

const RuleCase kSoftmax[] = {
  {"overlap: LogSoftMax: dst", [](bool bad) { LogSoftMax(slot(bad), slot(2), slot(3), slot(1), LogSoftMaxTiling(), {8, 64, 8, 64}); }},
  {"overlap: SoftMax: max", [](bool bad) { SoftMax(slot(0), slot(2), slot(bad ? 0 : 3), slot(1), SoftMaxTiling(), {8, 64, 8, 64}); }},
  {"bad-argument: SoftMax: oriSrcK is 65", [](bool bad) { SoftMax(slot(0), slot(1), SoftMaxTiling(), {8, 64, 8, bad ? 65U : 64U}); }},
  {"unsupported: SoftMax on float", ASCSIM_EITHER_WAY(SoftMax(slot(0), slot<HalfIf<kBad>>(2), slot<HalfIf<kBad>>(3), slot(1), SoftMaxTiling(), {8, 64, 8, 64}))},
  {"bad-argument: SoftMax: isBasicBlock", [](bool bad) { SoftMax<float, false, true>(slot(0), slot(1), SoftMaxTiling(), {bad ? 7U : 8U, 64, 7, 64}); }},
  {"bad-argument: SoftMax: isBasicBlock", [](bool bad) { SoftMax<half, false, true>(slot<half>(0), slot<half>(1), SoftMaxTiling(), {8, bad ? 64U : 128U, 8, 64}); }},
  {"bad-argument: SoftmaxGradFront: isBasicBlock", [](bool bad) { SoftmaxGradFront<float, true>(slot(0), slot(1), slot(2), SoftMaxTiling(), {8, bad ? 72U : 64U, 8, 64}); }},
  {"bad-argument: SoftMax: oriSrcK of the config", ASCSIM_EITHER_WAY(SoftMax<float, false, false, kFixed<kBad ? 56 : 64>>(slot(0), slot(1), SoftMaxTiling(), {8, 64, 8, 64}))},
  {"bad-argument: SoftMax: its config", ASCSIM_EITHER_WAY(SoftMax<float, false, false, kMode<kBad>>(slot(0), slot(1), SoftMaxTiling(), {8, 64, 8, 64}))},
  {"bad-argument: SoftmaxFlashV2: it takes one element", ASCSIM_EITHER_WAY(SoftmaxFlashV2<float, false, false, false, kBad, kMode<true>>(slot(0), slot(2), slot(3), slot(1), slot(4), slot(2), slot(3), SoftMaxTiling(), {16, 64, 16, 64}))},
  {"bad-argument: SoftmaxFlashV2: with outReduceMax", ASCSIM_EITHER_WAY(SoftmaxFlashV2<float, true, false, false, false, kMode<!kBad>>(slot(0), slot(5), slot(2), slot(3), slot(1), slot(4), slot(2), slot(3), SoftMaxTiling(), {8, 64, 8, 64}))},
  {"bad-argument: AdjustSoftMaxRes: it takes one element", ASCSIM_EITHER_WAY(AdjustSoftMaxRes<float, float, kBad, 1>(slot(0), slot(1), 1, 0, {16, 16, 16, 16}))},
  {"bad-argument: SoftmaxFlashV3: srcM is 4", [](bool bad) { flash_v3({bad ? 4U : 8U, 512, bad ? 4U : 8U, 512}); }},
  {"bad-argument: SoftmaxFlashV3: oriSrcM is 7", [](bool bad) { flash_v3({8, 512, bad ? 7U : 8U, 512}); }},
  {"bad-argument: SoftmaxFlashV3: srcK is 448", [](bool bad) { flash_v3({8, bad ? 448U : 576U, 8, bad ? 448U : 576U}); }},
  {"bad-argument: SoftmaxFlashV3: loopCnt is 0", [](bool bad) { flash_v3({8, 512, 8, 512, bad ? 0U : 1U}); }},
  {"bad-argument: SoftMaxFlashV3TilingFunc: dataTypeSize1", [](bool bad) { SoftMaxTiling tiling; SoftMaxFlashV3TilingFunc(ge::Shape({8, 512}), bad ? 4 : 2, 4, 65536, tiling, true); }},
};

const RuleCase kBroadcast[] = {
  {"bad-argument: Broadcast: srcShape", [](bool bad) { broadcast<float, 0>({4, 8}, {bad ? 2U : 1U, 8}); }},
  {"bad-argument: Broadcast: axis is 1", ASCSIM_EITHER_WAY(broadcast<float, kBad>({4, 8}, {1, 8}))},
  {"misaligned: Broadcast", ASCSIM_EITHER_WAY(broadcast<HalfIf<kBad>, 0>({4, 8}, {1, 8}))},
  {"overlap: Broadcast: dst", [](bool bad) { broadcast<float, 0>({4, 8}, {1, 8}, bad); }},
  {"bad-argument: Broadcast: constDstShape is {0, 16}", ASCSIM_EITHER_WAY(const u32 to[] = {4, 8}, from[] = {1, 8}; BroadcastTiling tiling; GetBroadcastTilingInfo<float, 2, fixed_extents<kBad ? 16 : 8>>(2, to, from, false, tiling)), kNew},
};
// clang-format on

TEST(Constraints, OfElementWiseFunctionsAreChecked) { check_rules(kElementWise); }
TEST(Constraints, OnInputValuesAreChecked) { check_rules(kRanges); }
TEST(Constraints, OfTheSoftMaxFamilyAreChecked) { check_rules(kSoftmax); }
TEST(Constraints, OfBroadcastAreChecked) { check_rules(kBroadcast); }

TEST(Constraints, LanesThatComeFromUnwrittenBytesAreInNoRange) {
  Bench bench(Arch::dav_2201);
  bench.run([] {
    Duplicate(slot(0), 0.25F, 40);
    Muls(slot(1), slot(0), 0.5F, 64);
    Acos(slot(2), slot(1), 64);
  });
  EXPECT_EQ(bench.report(), "");
}

TEST(Constraints, AValueIsJudgedWhenTheCopyThatBringsItHasLanded) {
  Bench bench(Arch::dav_2201);
  std::vector<float> values(64, 0.5F);
  values[37] = 7;
  float* const gm = bench.gm(values);
  bench.run([&] {
    GlobalTensor<float> source;
    source.SetGlobalBuffer(gm);
    DataCopy(slot(1), source, 64);
    SetFlag<HardEvent::MTE2_V>(0);
    WaitFlag<HardEvent::MTE2_V>(0);
    Asin(slot(0), slot(1), 64);
  });
  EXPECT_THAT(bench.report(), StartsWith("non-portable: Asin: element 37 of src is 7,"));
  EXPECT_EQ(bench.findings().at(0).severity, Severity::warning);
}

TEST(Constraints, FillComesBeforeInitBuffer) {
  for (const bool late : {false, true}) {
    Bench bench(Arch::dav_2201);
    float* const gm = bench.gm<float>(64);
    bench.run([&] {
      GlobalTensor<float> target;
      target.SetGlobalBuffer(gm);
      TPipe pipe;
      TBuf<> buffer;
      if (late) pipe.InitBuffer(buffer, 256);
      Fill(target, 64, 1.0F);
    });
    EXPECT_EQ(bench.report(), late ? "non-portable: Fill: it is called after InitBuffer\n" : "");
  }
}

TEST(LibraryEvents, MeetNoIdOfTheProgram) {
  for (int id = 0; id < isa::kEventIds; ++id) {
    Bench bench(Arch::dav_2201);
    float* const gm = bench.gm<float>(64);
    bench.run([&] {
      GlobalTensor<float> target;
      target.SetGlobalBuffer(gm);
      const auto numbers = slot(0);
      SetFlag<HardEvent::V_S>(id);
      SetFlag<HardEvent::S_V>(id);
      SetFlag<HardEvent::V_MTE3>(id);
      SetFlag<HardEvent::MTE3_V>(id);
      Arange(numbers, 0, 1, 64);
      Fill(target, 32, 1.0F);
      Fill(target[32], 32, 1.0F);
      WaitFlag<HardEvent::V_S>(id);
      WaitFlag<HardEvent::S_V>(id);
      WaitFlag<HardEvent::V_MTE3>(id);
      WaitFlag<HardEvent::MTE3_V>(id);
    });
    for (const Finding& finding : bench.findings())
      EXPECT_THAT(finding.message, testing::HasSubstr("reserved ID"));
    EXPECT_EQ(gm[63], 1.0F);
  }
}

}  // namespace
}  // namespace ascsim::test
