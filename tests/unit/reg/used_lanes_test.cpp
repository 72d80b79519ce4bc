#include "tests/unit/reg/vf_test.h"

namespace ascsim::test {
namespace {

using Floats = RegTensor<float>;

/// Whether `use`, which loads from kA and stores at kOut, races with a store to the byte at kA + `place`.
bool races(uint32_t place, const std::function<void()>& use) {
  Bench bench(Arch::dav_3510);
  bench.run([&] {
    write_ub(0, std::vector<uint8_t>(1024, 1));
    const isa::VfScope scope;
    RegTensor<uint8_t> zero;
    MaskReg all = CreateMask<uint8_t>();
    Duplicate(zero, 0);
    StoreAlign<uint8_t, StoreDist::DIST_FIRST_ELEMENT_B8>(ub<uint8_t>(kA + place), zero, all);
    use();
  });
  return bench.report().find("race") != std::string::npos;
}

void expect_to_use(uint32_t bytes, const std::function<void()>& use) {
  EXPECT_TRUE(races(bytes - 1, use)) << "the last byte in use";
  EXPECT_FALSE(races(bytes, use)) << "the first byte out of use";
}

MaskReg first(uint32_t count) { return UpdateMask<float>(count); }

void store_first(Floats& x, uint32_t count) {
  MaskReg mask = first(count);
  StoreAlign(ub<float>(kOut), x, mask);
}

TEST(UsedLanes, AStoreMaskLimitsEveryLaneByLaneStepBeforeIt) {
  expect_to_use(4 * 13, [] {
    Floats x = loaded<Floats>(kA);
    MaskReg all = CreateMask<float>(), positive;
    Compares<float, CMPMODE::GT>(positive, x, 0, all);
    Exp(x, x, all);
    Select(x, x, x, positive);
    store_first(x, 13);
  });
}

TEST(UsedLanes, TheWidestUseCounts) {
  expect_to_use(4 * 40, [] {
    Floats x = loaded<Floats>(kA), sum;
    Reduce(sum, x, first(40));
    MaskReg few = first(5);
    Add(x, x, sum, few);
    store_whole(x);
  });
}

TEST(UsedLanes, MergingKeepsAllOfTheOldValue) {
  expect_to_use(256, [] {
    Floats x = loaded<Floats>(kA);
    MaskReg few = first(5);
    Adds<float, float, MaskMergeMode::MERGING>(x, x, 1, few);
    Duplicate<float, HighLowPart::LOWEST, MaskMergeMode::MERGING>(x, x, few);
    store_whole(x);
  });
}

TEST(UsedLanes, LanesThatMoveAreAllInUse) {
  expect_to_use(256, [] {
    Floats x = loaded<Floats>(kA), odd;
    DeInterleave(x, odd, x, x);
    store_first(x, 32);
  });
}

TEST(UsedLanes, AnUnpackingLoadUsesFewerBytesThanItsLanesHave) {
  expect_to_use(2 * 13, [] {
    RegTensor<half> narrow;
    Floats x;
    MaskReg all = CreateMask<float>();
    LoadAlign<half, LoadDist::DIST_UNPACK_B16>(narrow, ub<half>(kA));
    Cast<float, half, AscendC::layoutZMrgZ>(x, narrow, all);
    store_first(x, 13);
  });
}

TEST(UsedLanes, AnUnalignedStreamEndsWithItsLastUsedElement) {
  for (const uint32_t step : {1, 3, 21, 64}) {
    expect_to_use(4 + 3 * 4 * step, [&] {
      Floats x;
      UnalignReg reader, writer;
      float *from = ub<float>(kA + 4), *to = ub<float>(kOut);
      LoadUnAlignPre(reader, from);
      for (int i = 0; i < 3; ++i) {
        LoadUnAlign(x, reader, from, step);
        StoreUnAlign(to, x, writer, step);
      }
      StoreUnAlignPost(to, writer, 0);
    });
  }
}

TEST(UsedLanes, AMaskMadeFromAVectorUsesOnlyItsOwnPart) {
  expect_to_use(2 * 8, [] {
    Floats x = loaded<Floats>(kA);
    MaskReg mask;
    MaskGenWithRegTensor<float, 1>(mask, x);
    StoreAlign(ub<uint8_t>(kOut), mask);
  });
}

TEST_F(VfTest, RowsShorterThanARegisterCanBeUpdatedInPlace) {
  fill_with_numbers<float>(kA, 256);
  run([] {
    Floats x[3];
    MaskReg row = first(40);
    for (uint32_t i = 0; i < 3; ++i) {
      LoadAlign(x[i], ub<float>(kA) + 40 * i);
      Neg(x[i], x[i], row);
      StoreAlign(ub<float>(kA) + 40 * i, x[i], row);
    }
  });
  for (uint32_t i = 0; i < 120; ++i) want<float>(i, kA) = -in<float>(kA, i);
  EXPECT_CLEAN();
}

}  // namespace
}  // namespace ascsim::test
