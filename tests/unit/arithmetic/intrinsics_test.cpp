#include "ascsim/api/intrinsics.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "ascsim/api/internals.h"
#include "tests/support/bench.h"

namespace ascsim {
namespace {

template <class T>
T* ub(std::uint64_t offset) {
  return reinterpret_cast<T*>(get_imm(offset));
}

TEST(Intrinsics, FollowTheMaskTheStridesAndTheRoundingLetter) {
  test::Bench bench(Arch::dav_2201);
  std::vector<float> x(128);
  std::iota(x.begin(), x.end(), -60.25F);
  const float* in = bench.gm(x);
  auto* out = bench.gm(std::vector<std::int32_t>(101, 7));
  auto* sums = bench.gm<float>(2);
  bench.run([&] {
    copy_gm_to_ubuf(ub<float>(0), in, 0, 1, 16, 0, 0);
    pipe_barrier(PIPE_ALL);
    set_vector_mask(0, ~0ULL);
    vmuls(ub<float>(1024), ub<float>(0), 3, 2, 1, 1, 8, 8);
    pipe_barrier(PIPE_V);
    vsub(ub<float>(1024), ub<float>(1024), ub<float>(0), 2, 1, 1, 0, 8, 8, 0);  // one block, again and again
    set_mask_count();
    set_vector_mask(0, 100);
    pipe_barrier(PIPE_V);
    vconv_f322s32f(ub<std::int32_t>(2048), ub<float>(1024), 1, 1, 1, 8, 8);
    set_mask_norm();
    AscendC::AscendCUtils::SetMask<float>(4);
    vcadd(ub<float>(3072), ub<float>(0), 2, 1, 1, 8, false);
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm_align_b32(out, ub<void>(2048), 0, 1, 400, 0, 0, 0, 0);
    copy_ubuf_to_gm_align_b32(sums, ub<void>(3072), 0, 1, 8, 0, 0, 0, 0);
  });
  EXPECT_EQ(bench.report(), "");
  for (int i = 0; i < 100; ++i) EXPECT_EQ(out[i], std::floor(3 * x[i] - x[i % 8])) << i;
  EXPECT_EQ(out[100], 7);
  EXPECT_EQ(sums[1], x[64] + x[65] + x[66] + x[67]);
}

TEST(Intrinsics, PadAndCompare) {
  test::Bench bench(Arch::dav_2201);
  const float* in = bench.gm(std::vector<float>{1, -2, 3, -4, 5, 6});
  bench.run([&] {
    set_vector_mask(0, ~0ULL);
    vector_dup(ub<float>(0), -1, 1, 1, 1, 8, 8);
    pipe_barrier(PIPE_ALL);
    set_mov_pad_val(AscendC::GetScalarBitcodeValue(9.0F));
    copy_gm_to_ubuf_align_b32(ub<float>(0), in, 0, 1, 24, 0, 2, 0, 0);
    pipe_barrier(PIPE_ALL);
    vcmpvs_gt(ub<std::uint8_t>(512), ub<float>(0), 0, 1, 1, 1, 8, 8);
    EXPECT_EQ(test::read_ub<std::uint64_t>(512, 1)[0], 0b11110101U);
  });
  EXPECT_EQ(bench.report(), "");
}

TEST(Intrinsics, SetOverflowChoosesBetweenInfinityAndSaturation) {
  for (const Arch arch : {Arch::dav_2201, Arch::dav_3510}) {
    test::Bench bench(arch);
    bench.run([&] {
      set_vector_mask(0, 1);
      for (const bool passes : {false, true}) {
        AscendC::AscendCUtils::SetOverflow(passes);
        vector_dup(ub<half>(0), 60000, 1, 1, 1, 8, 8);
        pipe_barrier(PIPE_V);
        vmuls(ub<half>(0), ub<half>(0), 2, 1, 1, 1, 8, 8);
        EXPECT_EQ(test::read_ub<std::uint16_t>(0, 1)[0], passes ? 0x7c00 : 0x7bff);
      }
    });
    EXPECT_EQ(bench.report(), "");
  }
}

TEST(Intrinsics, SetCtrlChangesOnlyWritableBits) {
  test::Bench bench(Arch::dav_3510);
  bench.run([&] {
    set_ctrl(sbitset0(get_ctrl(), 60));
    EXPECT_EQ((AscendC::GetCtrlSpr<60, 60>()), 0);
    set_ctrl(sbitset1(get_ctrl(), 2));
  });
  EXPECT_NE(bench.report().find("set_ctrl<2, 2>"), std::string::npos);
}

}  // namespace
}  // namespace ascsim
