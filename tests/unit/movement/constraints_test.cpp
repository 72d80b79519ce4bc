#include <rapidcheck.h>

#include "ascsim/api/arithmetic.h"
#include "ascsim/api/cast.h"
#include "ascsim/api/compare_select.h"
#include "ascsim/api/cross_core.h"
#include "ascsim/api/data_copy.h"
#include "ascsim/api/pipe.h"
#include "ascsim/api/sync.h"
#include "tests/unit/arithmetic/rule_table.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using std::int32_t, std::uint16_t, std::uint32_t, std::uint8_t;
using testing::MatchesRegex;

/// Loads `count` floats that lie `stride` apart.
void load_strided(uint32_t first, uint32_t count, uint32_t stride = 1) {
  DataCopy<float, 1>(at(0), in_gm()[first], {{{stride}, {1}, {count}, {0}, {0}}, 0});
  drain();
}

void store_one(uint32_t element) {
  DataCopyPad(in_gm()[element], at(1), DataCopyExtParams{1, sizeof(float), 0, 0, 0});
  drain();
}

// clang-format off
TEST(Constraints, OfCopies) {
  expect_each_rule_fires_only_when_broken({
      {k3510, "overlap: DataCopy: dst and src share", [](bool bad) { DataCopy(at(0)[bad ? 8 : 0], at(0), 256); }},
      {k2201, "overlap: DataCopy: dst and src share", [](bool bad) { DataCopy(at(0), at(0)[bad ? 64 : 256], 256); }},
      {k2201, "overlap: DataCopy: dst and src share", [](bool bad) { DataCopy(at(0)[8], at(0), {4, 1, 1, bad ? 0 : 1}); }},
      {k2201, "bad-argument: blockCount cannot hold 65537", [](bool bad) { DataCopyExtParams(bad ? 65537 : 1, 4, 0, 0, 0); }},
      {k2201, "bad-argument: rightPadding cannot hold 260", [](bool bad) { DataCopyPadExtParams<float>(true, 0, bad ? 260 : 4, 0); }},
      {k2201, "bad-argument: DataCopyPad: paddingValue is 0x10000", [](bool bad) {
         DataCopyPad(at<int16_t>(0), in_gm<int16_t>(), DataCopyParams{1, 2, 0, 0}, {true, 0, 1, bad ? 0x10000 : ~0ULL});
       }},
      {k2201, "bad-argument: DataCopyPad pads float .* int32_t", [](bool bad) {
         bad ? SetPadValue(1) : SetPadValue(1.0F);
         DataCopyPad(at(0), in_gm(), DataCopyExtParams{1, 4, 0, 0, 0}, {false, 0, 7, 0});
       }},
      {k2201, "bad-argument: SetPadValue does not take", [](bool bad) {
         bad ? SetPadValue<float, TPosition::VECCALC>(0) : SetPadValue<float, TPosition::VECIN>(0);
       }},
      {k3510, "misaligned: loop mode is on, .* 4 bytes past", [](bool bad) {
         SetLoopModePara({2, 1, 32, 32, 0, 0}, DataCopyMVType::OUT_TO_UB);
         DataCopy(at(0), in_gm(bad ? 4 : 32), 8);
         ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
       }},
      {k2201, "bad-argument: DataCopy: the slice of axis 1 ends where", [](bool bad) {
         const SliceInfo slices[] = {{0, 7, 0, 1, 8}, {0, bad ? 0U : 1U, 0, 1, 2}};
         DataCopy(at(0), in_gm(), slices, slices, 2);
       }},
      {k3510, "bad-argument: .*loopRpSize is 280", [](bool bad) {
         NdDmaParams<float, 1> params{{{1}, {1}, {40}, {0}, {0}}, 0};
         params.loopInfo.loopRpSize[0] = bad ? 280 : 255;
         DataCopy<float, 1>(at(0), in_gm(), params);
       }},
      {k3510, "overlap: .*loopDstStride.1. is 3", [](bool bad) {
         DataCopy<float, 2>(at(0), in_gm(), {{{1, 4}, {2, bad ? 3U : 7U}, {4, 2}, {0, 0}, {0, 0}}, 0});
       }},
      {k3510, "stale-state: .*NDDMA cache", [](bool bad) {
         load_strided(0, 8);
         store_one(7);
         if (!bad) NdDmaDci();
         load_strided(0, 8);
       }},
  });
}
// clang-format on

TEST(NdDmaCache, IsStaleExactlyWhereAnotherCoreWroteWhatWasLoaded) {
  EXPECT_TRUE(rc::check([] {
    const auto pick = [](uint32_t low, uint32_t end) {
      return *rc::gen::resize(100, rc::gen::inRange(low, end));
    };
    const uint32_t strides[] = {pick(1, 4), pick(1, 4)};
    const uint32_t written = pick(0, 12);
    const bool invalidates = pick(0, 4) == 0;
    const std::string findings = findings_of(
        k3510,
        [&] {
          if (isa::core().block_index == 0) load_strided(0, 8, strides[0]);
          SyncAll();
          if (isa::core().block_index == 1) store_one(written);
          SyncAll();
          if (invalidates) NdDmaDci();
          if (isa::core().block_index == 0) load_strided(0, 8, strides[1]);
        },
        2);
    const auto loads = [&](uint32_t stride) { return written % stride == 0 && written / stride < 8; };
    const bool stale = !invalidates && loads(strides[0]) && loads(strides[1]);
    RC_ASSERT(findings.substr(0, findings.find(':')) == (stale ? "stale-state" : ""));
  }));
}

constexpr uint32_t kTopOn2201 = 23;  // the slot at 184 KiB
constexpr uint32_t kTopOn3510 = 31;

void choose(SELMODE mode = SELMODE::VSEL_TENSOR_TENSOR_MODE) {
  Select(at(0), at<uint8_t>(1), at(2), at(3), mode, 64);
}

/// With no size, it is not a buffer.
LocalTensor<float> pointer_to(uint32_t slot) { return at(slot, 0); }

void keep_across(const LocalTensor<float>& kept, const std::function<void()>& call) {
  Duplicate(kept, 1.0F, 8);
  call();
  Abs(at(0), kept, 8);
}

// clang-format off
TEST(ReservedUb, MustHoldNoDataWhileACallUsesIt) {
  expect_each_rule_fires_only_when_broken({
      {k2201, "out-of-bounds: Select .* keeps data", [](bool bad) { keep_across(at(kTopOn2201 - (bad ? 0 : 1)), [] { choose(); }); }},
      {k2201, "out-of-bounds: Select .* keeps data", [](bool bad) {
         TPipe pipe;
         TBuf<TPosition::VECCALC> low, high;
         pipe.InitBuffer(low, kTopOn2201 * kRuleSlotBytes);
         pipe.InitBuffer(high, 32);
         keep_across(high.Get<float>(), [=] { choose(bad ? SELMODE::VSEL_TENSOR_TENSOR_MODE : SELMODE::VSEL_CMPMASK_SPR); });
       }},
      {k2201, "out-of-bounds: AddDeqRelu overwrites UB .0x2e000, 0x2e120", [](bool bad) {
         SetDeqScale(half(1));
         keep_across(pointer_to(kTopOn2201)[64], [=] { AddDeqRelu(at<half>(0), at<int32_t>(1), at<int32_t>(2), bad ? 72 : 64); });
       }},
      {k2201, "out-of-bounds: Select .* keeps data", [](bool bad) {
         pointer_to(kTopOn2201).SetValue(0, 1);
         choose();
         drain();
         if (!bad) pointer_to(kTopOn2201).SetValue(0, 1);
         pointer_to(kTopOn2201).GetValue(0);
       }},
      {k2201, "out-of-bounds: Select .* its own operands", [](bool bad) {
         Select(pointer_to(kTopOn2201 - (bad ? 0 : 1)), at<uint8_t>(1), at(2), 0.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
       }},
      {k2201, "out-of-bounds: Select .* nothing orders", [](bool bad) {
         Duplicate(pointer_to(kTopOn2201), 1.0F, 8);
         drain();
         choose();
         if (!bad) drain();
         DataCopy(pointer_to(kTopOn2201), in_gm(), 8);
       }},
      {k2201, "non-portable: Select .* a buffer reaches to 0x2e020", [](bool bad) {
         const LocalTensor<float> dst = at(0);
         at(kTopOn2201 - 1, kRuleSlotBytes + (bad ? 32 : 0));
         Select(dst, at<uint8_t>(1), at(2), at(3), SELMODE::VSEL_TENSOR_TENSOR_MODE, 64);
       }},
  });
}
// clang-format on

TEST(ReservedUb, IsUsedOnDav3510ByTheFormsWithAMask) {
  const auto around = [](const std::function<void()>& call) {
    return findings_of(k3510, [&] { keep_across(at(kTopOn3510), call); });
  };
  EXPECT_THAT(around([] { Exp(at(0), at(1), 64); }), MatchesRegex("non-portable: [^\n]*\n"));
  EXPECT_THAT(around([] { Exp(at(0), at(1), 64, 1, {}); }),
              testing::HasSubstr("out-of-bounds: Exp overwrites"));
}

}  // namespace
}  // namespace ascsim::test
