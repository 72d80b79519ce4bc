// The less common overloads and old names, and the misuse that has a message of its own.
#include "ascsim/api/data_copy.h"
#include "ascsim/api/sync.h"
#include "tests/unit/reg/vf_test.h"

namespace ascsim::test {
namespace {

using Forms = VfTest;
using Words = RegTensor<uint32_t>;

TEST_F(Forms, EveryKindOfTransferTakesAnOffsetOrAStride) {
  run([] {
    Words even, odd;
    MaskReg mask, all = CreateMask<uint32_t>();
    uint32_t* from = ub<uint32_t>(kA);
    const AddrReg block = CreateAddrReg<uint32_t>(1, 1, 1, 1, 1, 2, 2, 2);  // 8 elements
    LoadAlign<uint32_t, kUpdate, LoadDist::DIST_DINTLV_B32>(even, odd, from, 128);
    StoreAlign<uint32_t, StoreDist::DIST_INTLV_B32>(ub<uint32_t>(kOut), even, odd, block, all);
    LoadAlign<uint32_t, LoadDist::DIST_DINTLV_B32>(even, odd, from, block);
    StoreAlign<uint32_t, StoreDist::DIST_INTLV_B32>(ub<uint32_t>(kOut + 1024), even, odd, all);
    LoadAlign(even, from, block);
    store_whole(even, kOut + 1536);
    LoadAlign<uint32_t, DataCopyMode::DATA_BLOCK_COPY, PostLiteral::POST_MODE_NORMAL>(even, from, 1, 3, all);
    store_whole(even, kOut + 1792);
    LoadAlign<uint32_t, kUpdate>(mask, from, 64);
    StoreAlign(ub<uint32_t>(kOut + 2048), mask, block);
    LoadAlign(mask, from, block);
    StoreAlign(ub<uint32_t>(kOut + 2048), mask);
  });
  want_copy(kOut + 32, kA, 512);
  want_copy(kOut + 1024, kA + 544, 512);
  want_copy(kOut + 1536, kA + 544, 256);
  want_copy(kOut + 1792, kA + 608, 256);
  want_copy(kOut + 2080, kA + 512, 32);
  want_copy(kOut + 2048, kA + 608, 32);
  EXPECT_CLEAN();
}

TEST_F(Forms, NormalPostModeAddsTheStrideAndWarns) {
  run([] {
    Words x;
    uint32_t* from = ub<uint32_t>(kA);
    LoadAlign<uint32_t, PostLiteral::POST_MODE_NORMAL>(x, from, 8);
    store_whole(x);
    EXPECT_EQ(from, ub<uint32_t>(kA));
  });
  want_copy(kOut, kA + 32, 256);
  EXPECT_EQ(difference(), "");
  EXPECT_REPORTED("documented only with POST_MODE_UPDATE");
}

TEST_F(Forms, OldNamesComputeWhatTheirNewOnesDo) {
  for (uint32_t i = 0; i < 64; ++i) in<uint32_t>(kB, i) = 63 - i;
  run([] {
    Words a = loaded<Words>(kA), index = loaded<Words>(kB), out[6];
    MaskReg all = CreateMask<uint32_t>(), low, high;
    CompareScalar<uint32_t, CMPMODE::GE>(low, index, 60, all);
    MaskNot(high, low, all);
    MaskAnd(high, high, all, all);
    DataCopyGather(out[0], ub<uint32_t>(kA), index, all);
    GatherMask<uint32_t, GatherMaskMode::NO_STORE_REG>(out[1], a, high);
    PrefixSum(out[2], low);
    ReduceMin(out[3], index, low);
    ReduceMaxWithDataBlock(out[4], index, all);
    Copy(out[5], a);
    Mula(out[5], index, index, all);
    for (uint32_t i = 0; i < 6; ++i) store_whole(out[i], kOut + 256 * i);
    DataCopyScatter(ub<uint32_t>(kOut + 1536), a, index, all);
  });
  for (uint32_t i = 0; i < 64; ++i) {
    const uint32_t reversed = in<uint32_t>(kA, 63 - i);
    const uint32_t lanes[] = {reversed,
                              i < 60 ? in<uint32_t>(kA, i + 4) : 0,
                              std::min(i, 4U),
                              i == 0   ? 60U
                              : i == 1 ? 3U
                                       : 0U,
                              i < 8 ? 63 - 8 * i : 0,
                              in<uint32_t>(kA, i) + (63 - i) * (63 - i),
                              reversed};
    for (uint32_t k = 0; k < 7; ++k) want<uint32_t>(64 * k + i) = lanes[k];
  }
  EXPECT_CLEAN();
}

TEST_F(Forms, TensorCallsKeepTheirNamesWhenBothNamespacesAreOpen) {
  run([] {},
      [] {
        using namespace AscendC;
        LocalTensor<float> from(TPosition::VECCALC, kA, 64), to(TPosition::VECCALC, kOut, 64);
        DataCopy(to, from, 64);
      });
  want_copy(kOut, kA, 256);
  EXPECT_CLEAN();
}

TEST_F(Forms, ADumpShowsTheRegisterAsItWasAtThatPoint) {
  testing::internal::CaptureStdout();
  run([] {
    RegTensor<int32_t> x;
    Arange(x, 5);
    asc_dump_reg<int32_t>(x, 1, 3);
    Duplicate(x, -2);
    asc_dump<int32_t>(x, 2, 2);
  });
  const std::string printed = testing::internal::GetCapturedStdout();
  EXPECT_NE(printed.find("[-2, -2]"), std::string::npos) << printed;
  EXPECT_LT(printed.find("[5, 6, 7]"), printed.find("[-2, -2]")) << printed;
}

TEST(Misuse, EachMistakeHasItsKindAndMessage) {
  const struct {
    const char* text;
    void (*body)(Words& x, MaskReg& all);
  } mistakes[] = {
      {"bad-argument: Reg::ShiftLefts: scalarValue is -1",
       [](auto& x, auto& all) { ShiftLefts(x, x, -1, all); }},
      {"overlap: Reg::Interleave", [](auto& x, auto&) { Interleave(x, x, x, x); }},
      {"index 0 is 8, which is not a multiple of 32",
       [](auto& x, auto& all) { GatherB(x, ub<uint32_t>(kA), x, all); }},
      {"the element count", [](auto& x, auto&) { Store(ub<uint32_t>(kOut), x, 65); }},
      {"misaligned: Reg::StoreUnAlign", [](auto& x, auto&) { Store(ub<uint32_t>(kOut + 2), x, 1); }},
      {"GetSpr cannot read AR inside", [](auto&, auto&) { GetSpr<AscendC::SpecialPurposeReg::AR>(); }},
      {"has no Squeeze before it",
       [](auto& x, auto&) {
         UnalignReg writer;
         StoreUnAlign(ub<uint32_t>(kOut), x, writer);
       }},
      {"follows another whose result was not stored",
       [](auto& x, auto& all) {
         for (int i = 0; i < 2; ++i) Squeeze<uint32_t, GatherMaskMode::STORE_REG>(x, x, all);
       }},
      {"needs two destination registers",
       [](auto& x, auto&) { LoadAlign<uint32_t, LoadDist::DIST_DINTLV_B32>(x, ub<uint32_t>(kA)); }},
      {"Reg::Gather of half takes uint16_t indices",
       [](auto& x, auto& all) { Gather((RegTensor<half>&)x, ub<half>(kA), x, all); }},
  };
  for (const auto& mistake : mistakes) {
    Bench bench(Arch::dav_3510);
    bench.run([&] {
      const isa::VfScope scope;
      Words x;
      MaskReg all = CreateMask<uint32_t>();
      Duplicate(x, 8);
      mistake.body(x, all);
    });
    EXPECT_NE(bench.report().find(mistake.text), std::string::npos) << mistake.text << "\n" << bench.report();
  }
}

}  // namespace
}  // namespace ascsim::test
