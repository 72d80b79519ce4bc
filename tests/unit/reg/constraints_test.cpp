#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "ascsim/api/data_copy.h"
#include "ascsim/c_api/reg_convert.h"
#include "ascsim/c_api/reg_transfer.h"
#include "tests/unit/reg/vf_test.h"

namespace ascsim::test {
namespace {

using Words = RegTensor<uint32_t>;
using Pair = RegTensor<int64_t, RegTraitNumTwo>;
using testing::StartsWith;

constexpr auto kAr = AscendC::SpecialPurposeReg::AR;

/// `x` holds 8 in every lane.
using Body = std::function<void(Words& x, MaskReg& all)>;

std::string report_of(const Body& body) {
  Bench bench(Arch::dav_3510);
  bench.run([&] {
    const isa::VfScope scope;
    Words x;
    MaskReg all = CreateMask<uint8_t>();
    Duplicate(x, 8);
    body(x, all);
  });
  return bench.report();
}

template <class T>
RegTensor<T>& as(Words& x) {
  return reinterpret_cast<RegTensor<T>&>(x);
}

template <SatMode saturation, RoundMode round>
constexpr CastTrait kTrait{RegLayout::ZERO, saturation, MaskMergeMode::ZEROING, round};

template <class To, class From, SatMode saturation, RoundMode round>
void cast(Words& x, MaskReg& all) {
  RegTensor<To> result;
  Cast<To, From, kTrait<saturation, round>>(result, as<From>(x), all);
}

void open_streams(Words& x, int count, bool stores) {
  UnalignReg streams[5];
  uint32_t* places[5];
  for (int i = 0; i < count; ++i) {
    places[i] = ub<uint32_t>(kOut + 512 * i + 4);
    stores ? StoreUnAlign(places[i], x, streams[i], 3) : LoadUnAlignPre(streams[i], places[i]);
  }
  for (int i = 0; i < count; ++i)
    stores ? StoreUnAlignPost(places[i], streams[i], 0) : LoadUnAlign(x, streams[i], places[i]);
}

void nest(int levels, uint32_t outer_unroll = 1) {
  if (levels == 0) return;
  const isa::VfLoop loop(outer_unroll);
  loop.trip();
  nest(levels - 1);
}

struct Point {
  int x = 0;
};
void take_point(Point) {}
void take_numbers(half, float*) {}

TEST(RegisterConstraints, EachIsReportedAndItsLegalNeighbourIsNot) {
  using enum RoundMode;
  constexpr SatMode kSat = SatMode::SAT;
  constexpr SatMode kWrap = SatMode::NO_SAT;
  constexpr SatMode kUnsaid = SatMode::UNKNOWN;
#define BODY(...) []([[maybe_unused]] Words& x, [[maybe_unused]] MaskReg& all) { __VA_ARGS__; }
  // clang-format off
  const struct {
    const char* finding;
    Body broken;
    Body legal;
  } rules[] = {
      {"unsupported: Reg::Cast from float to fp8_e4m3fn_t has no RoundMode::CAST_FLOOR",
       cast<fp8_e4m3fn_t, float, kSat, CAST_FLOOR>, cast<fp8_e4m3fn_t, float, kSat, CAST_RINT>},
      {"unsupported: Reg::Cast from half to hifloat8_t has no RoundMode::CAST_RINT",
       cast<hifloat8_t, half, kSat, CAST_RINT>, cast<hifloat8_t, half, kSat, CAST_HYBRID>},
      {"unsupported: Reg::Cast from float to bfloat16_t has no RoundMode::CAST_ODD",
       cast<bfloat16_t, float, kWrap, CAST_ODD>, cast<half, float, kWrap, CAST_ODD>},
      {"unsupported: Reg::Cast from int32_t to float has no RoundMode::UNKNOWN",
       cast<float, int32_t, kUnsaid, UNKNOWN>, cast<float, int16_t, kUnsaid, UNKNOWN>},
      {"bad-argument: Reg::Cast from float to int32_t has no SatMode::UNKNOWN",
       cast<int32_t, float, kUnsaid, CAST_RINT>, cast<int32_t, half, kUnsaid, CAST_RINT>},
      {"non-portable: Reg::Cast from half to float has no SatMode::SAT",
       cast<float, half, kSat, UNKNOWN>, cast<float, half, kWrap, CAST_RINT>},
      {"non-portable: Reg::Cast from int16_t to uint32_t has no SatMode::NO_SAT",
       cast<uint32_t, int16_t, kWrap, UNKNOWN>, BODY(asc_int162uint32(x, as<int16_t>(x), all))},
      {"unsupported: Reg::Truncate has no RoundMode::CAST_ODD",
       BODY(Truncate<float, CAST_ODD>(as<float>(x), as<float>(x), all)),
       BODY(Truncate<float, CAST_TRUNC>(as<float>(x), as<float>(x), all))},
      {"overlap: Reg::MulsCast", BODY(MulsCast(as<half>(x), as<float>(x), 2.0F, all)),
       BODY(RegTensor<half> y; MulsCast(y, as<float>(x), 2.0F, all))},
      {"overlap: Reg::ExpSub", BODY(ExpSub(as<float>(x), as<half>(x), as<half>(x), all)),
       BODY(ExpSub(as<float>(x), as<float>(x), as<float>(x), all))},
      {"overlap: Reg::Abs", BODY(Abs(as<half>(x), as<complex32>(x), all)),
       BODY(RegTensor<half> y; Abs(y, as<complex32>(x), all))},
      {"overlap: Reg::Interleave", BODY(Interleave<half>(all, all, all, all)),
       BODY(MaskReg other; Interleave<half>(all, other, all, all))},
      {"bad-argument: Reg::ShiftRight: lane 3 of srcReg1 is negative",
       BODY(RegTensor<int32_t> n; Arange(n, -2); Neg(n, n, all); ShiftRight(x, x, n, all)),
       BODY(RegTensor<int32_t> n; Arange(n, -2); Neg(n, n, all); MaskReg three = CreateMask<int32_t, MaskPattern::VL3>();
            ShiftRight(x, x, n, three))},
      {"bad-argument: Reg::ShiftLeft: lane 0", BODY(Pair n; Duplicate(n, -1); ShiftLeft(n, n, n, all)),
       BODY(Pair n; Duplicate(n, 0xffffffff); ShiftLeft(n, n, n, all))},
      {"non-portable: Reg::Scatter: lanes 0 and 1 both have index 8", BODY(Scatter(ub<uint32_t>(kOut), x, x, all)),
       BODY(MaskReg one = CreateMask<uint32_t, MaskPattern::VL1>(); Scatter(ub<uint32_t>(kOut), x, x, one))},
      {"unsupported: Reg::LoadAlign: 64-bit",
       BODY(LoadAlign<int64_t, LoadDist::DIST_BRC_B32>(as<int64_t>(x), ub<int64_t>(kA))),
       BODY(LoadAlign<uint32_t, LoadDist::DIST_BRC_B32>(x, ub<uint32_t>(kA)))},
      {"unsupported: Reg::StoreAlign: 64-bit",
       BODY(StoreAlign<int64_t, StoreDist::DIST_PACK_B32>(ub<int64_t>(kOut), as<int64_t>(x), all)),
       BODY(StoreAlign<int64_t, StoreDist::DIST_PACK_B64>(ub<int64_t>(kOut), as<int64_t>(x), all))},
      {"non-portable: this load or store moves its address by 12 bytes, which is not a multiple of 32",
       BODY(auto* from = ub<uint32_t>(kA); LoadAlign<uint32_t, kUpdate>(x, from, 3)),
       BODY(auto* from = ub<uint32_t>(kA); LoadAlign<uint32_t, kUpdate, LoadDist::DIST_BRC_B32>(x, from, 3))},
      {"non-portable: this load or store moves its address by 16 bytes",
       BODY(auto* to = ub<uint8_t>(kOut); StoreAlign<uint8_t, kUpdate>(to, all, 16)),
       BODY(auto* to = ub<uint8_t>(kOut); StoreAlign<uint8_t, kUpdate, MaskDist::DIST_PACK>(to, all, 16))},
      {"non-portable: this load or store moves its address by 28 bytes",
       BODY(StoreAlign(ub<uint32_t>(kOut + 4), x, CreateAddrReg<uint32_t>(1, 7), all)),
       BODY(StoreAlign(ub<uint32_t>(kOut), x, CreateAddrReg<uint32_t>(1, 8), all))},
      {"unsupported: Reg::Load takes no RegTraitNumTwo", BODY(Pair y; Load(y, ub<int64_t>(8))),
       BODY(Load(as<int64_t>(x), ub<int64_t>(8)))},
      {"unsupported: Reg::LoadAlign with an AddrReg", BODY(Pair y; LoadAlign(y, ub<int64_t>(kA), CreateAddrReg<int64_t>(0, 64))),
       BODY(Pair y; LoadAlign(y, ub<int64_t>(kA)))},
      {"bad-argument: asc_store: count is 0", BODY(asc_store(ub<uint32_t>(kOut), x, 0)), BODY(asc_store(ub<uint32_t>(kOut), x, 1))},
      {"bad-argument: the last 4 bytes of this Reg::StoreUnAlign stay in ureg",
       BODY(UnalignReg held; auto* to = ub<uint32_t>(kOut); StoreUnAlign(to, x, held, 9)),
       BODY(UnalignReg held; auto* to = ub<uint32_t>(kOut); StoreUnAlign(to, x, held, 9); StoreUnAlign(to, x, held, 7))},
      {"bad-argument: Reg::LoadUnAlignPre needs a fifth", BODY(open_streams(x, 5, false)),
       BODY(open_streams(x, 4, false); open_streams(x, 4, false))},
      {"bad-argument: Reg::StoreUnAlign needs a fifth", BODY(open_streams(x, 5, true)), BODY(open_streams(x, 4, true))},
      {"stale-state: Reg::Squeeze with STORE_REG adds to AR", BODY(Squeeze<uint32_t, GatherMaskMode::STORE_REG>(x, x, all)),
       BODY(ClearSpr<kAr>(); Squeeze<uint32_t, GatherMaskMode::STORE_REG>(x, x, all))},
      {"unsupported: AscendC::ClearSpr is called inside", BODY(AscendC::ClearSpr<kAr>()), BODY(ClearSpr<kAr>())},
      {"uninitialized: Reg::Add is given a mask that nothing wrote", BODY(MaskReg unset; Add(x, x, x, unset)),
       BODY(MaskReg unset; StoreAlign<uint32_t, StoreDist::DIST_FIRST_ELEMENT_B32>(ub<uint32_t>(kOut), x, unset))},
      {"non-portable: this loop is the fifth level", BODY(nest(5)), BODY(nest(4); nest(5, isa::VfLoop::kUnrollFully))},
      {"non-portable: asc_vf_call is given a struct", BODY(asc_vf_call<take_point>(Point{})),
       BODY(asc_vf_call<take_numbers>(half(1), ub<float>(kA)))},
      {"non-portable: this dump brings this vector function's output to 2296 bytes",
       BODY(for (int i = 0; i < 7; ++i) asc_dump_reg<uint32_t>(x, 0, 57)),
       BODY(for (int i = 0; i < 6; ++i) asc_dump_reg<uint32_t>(x, 0, 64))},
  };
  // clang-format on
#undef BODY
  for (const auto& rule : rules) {
    testing::internal::CaptureStdout();
    const std::string broken = report_of(rule.broken);
    const std::string legal = report_of(rule.legal);
    testing::internal::GetCapturedStdout();
    EXPECT_THAT(broken, StartsWith(rule.finding));
    EXPECT_EQ(legal, "") << rule.finding;
  }
}

RC_GTEST_PROP(RegisterConstraints, AScatterIsAnErrorExactlyWhenTwoActiveLanesCollide, ()) {
  const auto indices = *rc::gen::container<std::vector<uint16_t>>(
      128, rc::gen::resize(100, rc::gen::inRange<uint16_t>(0, 2048)));
  const auto active = *rc::gen::resize(100, rc::gen::inRange<uint32_t>(0, 129));
  Bench bench(Arch::dav_3510);
  bench.run([&] {
    write_ub(kA, indices);
    const isa::VfScope scope;
    uint32_t count = active;
    MaskReg mask = UpdateMask<int16_t>(count);
    auto index = loaded<RegTensor<uint16_t>>(kA);
    RegTensor<int16_t> values;
    Arange(values, 0);
    Scatter(ub<int16_t>(kOut), values, index, mask);
  });
  const bool collides = std::set(indices.begin(), indices.begin() + active).size() < active;
  RC_ASSERT(bench.report().starts_with("bad-argument: Reg::Scatter") == collides);
  RC_ASSERT(bench.report().empty() != collides);
}

TEST(RegisterConstraints, ARegisterDoesNotOutliveItsFunction) {
  for (const bool made_again : {false, true}) {
    Bench bench(Arch::dav_3510);
    bench.run([&] {
      Words x;
      for (const bool writes : {true, made_again}) {
        const isa::VfScope scope;
        if (writes) Duplicate(x, 1);
        store_whole(x);
      }
    });
    EXPECT_EQ(bench.report(),
              made_again
                  ? ""
                  : "bad-argument: Reg::StoreAlign reads a register that an earlier vector function wrote\n");
  }
}

TEST(RegisterConstraints, LanesThatNothingWroteAreReportedOnlyIfTheyReachGm) {
  for (const uint32_t stored : {8, 16}) {
    Bench bench(Arch::dav_3510);
    AscendC::GlobalTensor<uint32_t> gm;
    gm.SetGlobalBuffer(bench.gm<uint32_t>(16));
    bench.run([&] {
      {
        const isa::VfScope scope;
        Words x;
        MaskReg eight = CreateMask<uint32_t, MaskPattern::VL8>();
        Duplicate<uint32_t, MaskMergeMode::MERGING>(x, 1, eight);
        store_whole(x);
      }
      pipe_barrier(PIPE_ALL);
      AscendC::DataCopy(gm, AscendC::LocalTensor<uint32_t>(AscendC::TPosition::VECOUT, kOut, 64), stored);
    });
    EXPECT_EQ(bench.report().starts_with("uninitialized"), stored == 16) << bench.report();
  }
}

}  // namespace
}  // namespace ascsim::test
