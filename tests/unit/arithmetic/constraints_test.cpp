#include "ascsim/api/arithmetic.h"
#include "ascsim/api/cast.h"
#include "ascsim/api/compare_select.h"
#include "ascsim/api/intrinsics.h"
#include "tests/unit/arithmetic/rule_table.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using std::int16_t, std::int32_t, std::int8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

constexpr DivConfig kExactDivision{DivAlgo::PRECISION_0ULP_FTZ_TRUE};
constexpr SqrtConfig kSubnormalRoot{SqrtAlgo::PRECISION_1ULP_FTZ_FALSE};
constexpr auto kNoRounding = RoundMode::CAST_NONE;
constexpr auto kTwoTensors = SELMODE::VSEL_TENSOR_TENSOR_MODE;

template <class T>
T* raw(uint32_t slot) {
  return reinterpret_cast<T*>(get_imm(slot * kRuleSlotBytes));
}

// clang-format off
TEST(Constraints, OfCountsMasksAndStrides) {
  expect_each_rule_fires_only_when_broken({
      {k3510, "non-portable: Add: count is 0", [](bool bad) { Add(at(0), at(1), at(2), bad ? 0 : 1); }},
      {k3510, "non-portable: Exp: repeatTime is 0", [](bool bad) { Exp(at(0), at(1), bad ? 64 : 0, bad ? 0 : 1, {}); }},
      {k2201, "bad-argument: Abs: repeatTime is 256", [](bool bad) { Abs(at(0), at(1), 64, bad ? 256 : 255, {1, 1, 0, 0}); }},
      {k2201, "bad-argument: Abs: count is -1", [](bool bad) { Abs(at(0), at(1), bad ? -1 : 0); }},
      {k2201, "bad-argument: SetVectorMask: len is 65", [](bool bad) { SetVectorMask<float>(bad ? 65 : 64); }},
      {k2201, "bad-argument: Abs: in counter mode .* 100 in maskHigh", [](bool bad) {
         SetMaskCount();
         SetVectorMask<float, MaskMode::COUNTER>(bad ? 100 : 0, bad ? 0 : 100);
         Abs<float, false>(at(0), at(1), MASK_PLACEHOLDER, 1, {});
       }},
      {k2201, "bad-argument: Adds: isSetMask is false", [](bool bad) {
         if (!bad) SetMaskCount();
         SetVectorMask<float, MaskMode::COUNTER>(100);
         Adds<float, false>(at(0), at(1), 1.0F, 1);
       }},
      {k2201, "bad-argument: CreateVecIndex: the block stride of dst is 0", [](bool bad) { CreateVecIndex(at(0), 0.0F, bad ? 9 : 8, 1, 0, 8); }},
      {k2201, "bad-argument: dstRepeatStride cannot hold 256", [](bool bad) { Duplicate(at(0, 9000), 0.0F, 8, 2, 1, bad ? 256 : 255); }},
  });
}

TEST(Constraints, OfArithmetic) {
  expect_each_rule_fires_only_when_broken({
      {k2201, "overlap: Axpy: dst and src share", [](bool bad) { Axpy(at(0), at<half>(0)[bad ? 64 : 128], half(1), 64); }},
      {k2201, "overlap: MulAddDst: dst and src1 share", [](bool bad) { MulAddDst(at(0), at<half>(1), at<half>(0)[bad ? 64 : 128], 64); }},
      {k2201, "overlap: Cast: dst .* overwrites elements of src", [](bool bad) { Cast(at(0), at<half>(0)[bad ? 0 : 64], kNoRounding, 64); }},
      {k2201, "overlap: Cast: dst .* overwrites elements of src", [](bool bad) { Cast(at<half>(0)[bad ? 16 : 0], at(0), kNoRounding, 64); }},
      {k3510, "overlap: Mull: dst0 and dst1", [](bool bad) { Mull(at<int32_t>(0), at<int32_t>(bad ? 0 : 1), at<int32_t>(2), at<int32_t>(3), 8); }},
      {k3510, "bad-argument: ShiftLeft has a negative shift in element 2", [](bool bad) {
         ShiftLeft(at<int32_t>(0), at<int32_t>(1), holding<int32_t>(2, {1, 40, -1}), bad ? 3 : 2);
       }},
      {k3510, "bad-argument: ShiftRight: src1 holds uint32_t", [](bool bad) {
         bad ? ShiftRight(at<uint32_t>(0), at<uint32_t>(1), at<uint32_t>(2), 8) : ShiftRight(at<uint32_t>(0), at<uint32_t>(1), at<int32_t>(2), 8);
       }},
      {k3510, "non-portable: Div: the algo .* half", [](bool bad) {
         bad ? Div<half, kExactDivision>(at<half>(0), at<half>(1), at<half>(2), 8) : Div<float, kExactDivision>(at(0), at(1), at(2), 8);
       }},
      {k3510, "non-portable: Sqrt: the algo .* float", [](bool bad) {
         bad ? Sqrt<float, kSubnormalRoot>(at(0), at(1), 8) : Sqrt<half, kSubnormalRoot>(at<half>(0), at<half>(1), 8);
       }},
      {k2201, "unsupported: Div: dav-2201 has no choice", [](bool bad) {
         bad ? Div<float, kExactDivision>(at(0), at(1), at(2), 8) : Div(at(0), at(1), at(2), 8);
       }},
  });
}

struct Bilinear {
  uint32_t offset = 0, rows = 2, block_stride = 1, scratch = 4096, offsets_slot = 2;

  void operator()() const {
    write_ub<uint32_t>(2 * kRuleSlotBytes, {offset});
    BilinearInterpolation(at<half>(0), at<half>(1, 128), at<uint32_t>(offsets_slot), at<half>(3, 128), 128, 1, false,
                          block_stride, 128, rows, at<uint8_t>(4, scratch));
  }
};

TEST(Constraints, OfBilinearInterpolation) {
  expect_each_rule_fires_only_when_broken({
      {k3510, "bad-argument: .*vRepeat is 0", [](bool bad) { Bilinear{.rows = bad ? 0U : 1U}(); }},
      {k3510, "misaligned: .*has 16 as offset 0", [](bool bad) { Bilinear{.offset = bad ? 16U : 32U}(); }},
      {k3510, "overlap: .*vertical repeats 0 and 1", [](bool bad) { Bilinear{.block_stride = bad ? 2U : 3U}(); }},
      {k3510, "overlap: .*src1 and src0Offset share", [](bool bad) { Bilinear{.offsets_slot = bad ? 3U : 2U}(); }},
      {k3510, "overlap: .*reads src0 at UB 0x2000", [](bool bad) { Bilinear{.offsets_slot = bad ? 1U : 2U}(); }},
      {k2201, "out-of-bounds: .*needs 4096 bytes", [](bool bad) { Bilinear{.scratch = bad ? 4064U : 4096U}(); }},
  });
}

void to_half() { Cast(at<half>(0), at<int32_t>(1), kNoRounding, 64); }

TEST(Constraints, OfTheDequantisationScale) {
  expect_each_rule_fires_only_when_broken({
      {k2201, "bad-argument: Cast takes its scale .* has not called", [](bool bad) { if (!bad) SetDeqScale(half(1)); to_half(); }},
      {k3510, "non-portable: Cast takes its scale", [](bool bad) {
         if (bad) SetDeqScale(half(2));
         InitSocState();
         if (!bad) SetDeqScale(half(1));
         to_half();
       }},
      {k3510, "bad-argument: AddDeqRelu takes .* the last call had a float", [](bool bad) {
         bad ? SetDeqScale(1.0F, 0, true) : SetDeqScale(half(1));
         AddDeqRelu(at<half>(0), at<int32_t>(1), at<int32_t>(2), 64);
       }},
      {k2201, "bad-argument: CastDequant takes .* with a tensor", [](bool bad) {
         bad ? SetDeqScale(1.0F, 0, false) : SetDeqScale(at<uint64_t>(2), VdeqInfo{});
         CastDequant<uint8_t, int16_t, true>(at<uint8_t>(0), at<int16_t>(1), 128);
       }},
      {k2201, "bad-argument: CastDequant: dst holds int8_t, .* false", [](bool bad) {
         SetDeqScale(1.0F, 0, !bad);
         CastDequant<int8_t, int16_t, false>(at<int8_t>(0), at<int16_t>(1), 128);
       }},
      {k2201, "overlap: CastDequant: repeat 1 reads", [](bool bad) {
         SetDeqScale(1.0F, 0, true);
         CastDequant<int8_t, int16_t, false>(at<int8_t>(0)[bad ? 256 : 0], at<int16_t>(0), 256);
       }},
      {k2201, "bad-argument: SetDeqScale: offset is 256", [](bool bad) { SetDeqScale(1.0F, bad ? 256 : 255, true); }},
      {k2201, "bad-argument: SetDeqScale: vdeq holds float", [](bool bad) {
         bad ? SetDeqScale(at(0), VdeqInfo{}) : SetDeqScale(at<uint64_t>(0), VdeqInfo{});
       }},
  });
}

TEST(Constraints, OfCompareAndSelect) {
  expect_each_rule_fires_only_when_broken({
      {k3510, "non-portable: Compare: dst holds uint16_t", [](bool bad) {
         bad ? Compare(at<uint16_t>(0), at(1), at(2), CMPMODE::LT, 64) : Compare(at<int8_t>(0), at(1), at(2), CMPMODE::LT, 64);
       }},
      {k2201, "non-portable: Compares: dst holds int8_t", [](bool bad) {
         bad ? Compares(at<int8_t>(0), at(1), 0.0F, CMPMODE::LT, 64) : Compares(at<uint8_t>(0), at(1), 0.0F, CMPMODE::LT, 64);
       }},
      {k2201, "overlap: Compare: repeat 1 reads src1", [](bool bad) { Compare(at<uint8_t>(0)[bad ? 256 : 0], at(1), at(0), CMPMODE::LT, 128); }},
      {k3510, "overlap: Compares: dst and the scalar", [](bool bad) { Compares(at<uint8_t>(0), at(1), at(0)[bad ? 0 : 8], CMPMODE::LT, 64); }},
      {k2201, "bad-argument: Select: selMask holds float", [](bool bad) {
         bad ? Select(at(0), at(3), at(1), at(2), kTwoTensors, 64) : Select(at(0), at<uint64_t>(3), at(1), at(2), kTwoTensors, 64);
       }},
      {k2201, "non-portable: Select: selMask holds int8_t", [](bool bad) {
         bad ? Select(at(0), at<int8_t>(3), at(1), at(2), kTwoTensors, 64) : Select(at(0), at<uint8_t>(3), at(1), at(2), kTwoTensors, 64);
       }},
      {k2201, "overlap: Select: repeat 1 reads selMask", [](bool bad) { Select(at(0), at<uint8_t>(0), at(1), at(2), kTwoTensors, bad ? 128 : 64); }},
      {k2201, "bad-argument: GetCmpMask reads .* has not written", [](bool bad) {
         if (!bad) Compare(at(1), at(2), CMPMODE::LT, 64, {});
         GetCmpMask(at<uint8_t>(0));
       }},
      {k2201, "bad-argument: Select reads .* the result of a Compare", [](bool bad) {
         bad ? Compare(at(1), at(2), CMPMODE::LT, 64, {}) : SetCmpMask(at(2));
         Select(at(0), at<uint8_t>(3), at(1), 1, {});
       }},
      {k2201, "non-portable: GetCmpMask .* dst has 96", [](bool bad) { SetCmpMask(at(1)); GetCmpMask(at<uint8_t>(0, bad ? 96 : 128)); }},
  });
}

TEST(BuiltIns, AreCheckedAsTheCApiIs) {
  expect_each_rule_fires_only_when_broken({
      {k2201, "race: ", [](bool bad) {
         vadd(raw<float>(1), raw<float>(0), raw<float>(0), 1, 1, 1, 1, 8, 8, 8);
         if (!bad) pipe_barrier(PIPE_V);
         vmul(raw<float>(2), raw<float>(1), raw<float>(0), 1, 1, 1, 1, 8, 8, 8);
       }},
      {k2201, "race: ", [](bool bad) {
         copy_gm_to_ubuf(raw<float>(0), rule_gm, 0, 1, 1, 0, 0);
         if (!bad) drain();
         at(0).GetValue(0);
       }},
      {k3510, "bad-argument: vexp was given an address in GM", [](bool bad) {
         vexp(raw<float>(1), bad ? reinterpret_cast<float*>(rule_gm) : raw<float>(0), 1, 1, 1, 8, 8);
       }},
      {k2201, "bad-argument: copy_ubuf_to_gm was given an address in GM", [](bool bad) { copy_ubuf_to_gm(rule_gm, bad ? rule_gm : raw<uint8_t>(0), 0, 1, 1, 0, 0); }},
      {k2201, "bad-argument: vector_dup: .*repeatTime is 256", [](bool bad) { vector_dup(raw<float>(0), 0, bad ? 256 : 255, 1, 1, 8, 8); }},
      {k2201, "bad-argument: vadd: a repeat stride cannot hold 256", [](bool bad) {
         vadd(raw<float>(2), raw<float>(0), raw<float>(0), 2, 1, 1, 1, 8, bad ? 256 : 255, 8);
       }},
  });
}
// clang-format on

}  // namespace
}  // namespace ascsim::test
