#include <rapidcheck.h>

#include <set>

#include "ascsim/api/gather.h"
#include "ascsim/api/reduce.h"
#include "ascsim/api/sort.h"
#include "ascsim/api/sync.h"
#include "ascsim/api/transpose.h"
#include "tests/unit/arithmetic/rule_table.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

void merge(bool stop_early, float second_score = 1) {
  const uint16_t lengths[] = {2, 2, 0, 0};
  const LocalTensor<float> queue = holding<float>(1, {1, 0, second_score, 0});
  MrgSort(at(0), MrgSortSrcList<float>{at(2), queue, at(2), at(2)}, {lengths, stop_early, 3, 1});
}

/// Repeats of 16 blocks that follow each other, with dst `shift` blocks after src.
void transpose_shifted(uint32_t shift, uint8_t repeats) {
  LocalTensor<half> dst[16];
  LocalTensor<half> src[16];
  for (uint32_t i = 0; i < 16; ++i) {
    dst[i] = at<half>(0)[16 * (i + shift)];
    src[i] = at<half>(0)[16 * i];
  }
  TransDataTo5HD(dst, src, {false, false, repeats, 16, 16});
}

// clang-format off
TEST(Constraints, OfIndexedMoves) {
  static uint64_t kept;
  expect_each_rule_fires_only_when_broken({
      {k3510, "overlap: Scatter writes UB 0x4 twice", [](bool bad) { Scatter(at(0), at(1), holding<uint32_t>(2, {4, 0, 4}), 0, bad ? 3 : 2); }},
      {k3510, "overlap: Scatter reaches UB 0x20 .* src", [](bool bad) { Scatter(at(0), at(0)[8], holding<uint32_t>(2, {bad ? 32U : 28U}), 0, 1); }},
      {k2201, "overlap: Gather reaches UB 0x20 .* dst", [](bool bad) { Gather(at(0)[8], at(0), holding<uint32_t>(2, {bad ? 32U : 28U}), 0, 1); }},
      {k2201, "overlap: Gather: repeat 1 reads srcOffset", [](bool bad) { Gather(at(2)[bad ? 64 : 0], at(0), at<uint32_t>(2), 0, 128); }},
      {k2201, "overlap: Gatherb reaches UB 0x100 .* dst", [](bool bad) {
         Gatherb(at<uint32_t>(0)[64], at<uint32_t>(0), holding<uint32_t>(2, {bad ? 256U : 224U}), 1, {1, 8});
       }},
      {k2201, "bad-argument: GatherMask: src1Pattern holds uint16_t", [](bool bad) {
         bad ? GatherMask(at(0), at(1), at<uint16_t>(2), false, 0, {1, 1, 8, 0}, kept) : GatherMask(at(0), at(1), at<uint32_t>(2), false, 0, {1, 1, 8, 0}, kept);
       }},
      {k2201, "bad-argument: GatherMask: reduceMode is true", [](bool bad) { GatherMask(at(0), at(1), 1, bad, 0, {1, 1, 8, 0}, kept); }},
      {k2201, "overlap: GatherMask writes dst .* src0", [](bool bad) {
         GatherMask(at(0)[bad ? 64 : 0], at(0), holding<uint32_t>(2, {1}), false, 0, {1, 2, 8, 0}, kept);
       }},
      {k3510, "non-portable: Brcb: repeatTime is 0", [](bool bad) { Brcb(at(0), at(1), bad ? 0 : 1, {}); }},
      {k2201, "bad-argument: Copy: repeatTime is 256", [](bool bad) { SetMaskCount(); Copy(at(0), at(1), 8, bad ? 256 : 255, {1, 1, 1, 1}); }},
  });
}

TEST(Constraints, OfSortsAndTransposes) {
  expect_each_rule_fires_only_when_broken({
      {k2201, "misaligned: Sort32: dst .* 256", [](bool bad) { Sort32(at(0)[bad ? 32 : 64], at(1)[32], at<uint32_t>(2)[32], 1); }},
      {k2201, "bad-argument: MrgSort needs sorted queues, but record 1 of src2", [](bool bad) { merge(false, bad ? 2 : 1); }},
      {k3510, "bad-argument: GetMrgSortResult does not follow", [](bool bad) {
         merge(!bad);
         uint16_t taken[4];
         GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
       }},
      {k2201, "overlap: TransDataTo5HD: repeat 0 .* the lists differ", [](bool bad) { transpose_shifted(bad ? 1 : 0, 2); }},
      {k2201, "overlap: TransDataTo5HD: repeat 1 .* an earlier repeat", [](bool bad) { transpose_shifted(bad ? 16 : 32, 2); }},
      {k2201, "misaligned: TransDataTo5HD: a tensor of addresses", [](bool bad) {
         TransDataTo5HD<half>(at<uint64_t>(1)[bad ? 1 : 4], at<uint64_t>(2), {});
       }},
      {k2201, "bad-argument: repeatTimes cannot hold 256", [](bool bad) { TransDataTo5HDParams(false, false, bad ? 256 : 255, 0, 0); }},
  });
}

TEST(Constraints, OfReductionsAndTheirRegisters) {
  static float value;
  expect_each_rule_fires_only_when_broken({
      {k2201, "overlap: ReduceMax: sharedTmpBuffer", [](bool bad) { ReduceMax(at(1), at(0), at(0)[bad ? 64 : 0], 128); }},
      {k3510, "non-portable: ReduceRepeat: mask is 0", [](bool bad) { WholeReduceSum(at(1), at(0), bad ? 0 : 1, 1, 1, 1, 8); }},
      {k2201, "bad-argument: GetReduceRepeatSumSpr does not follow", [](bool bad) {
         bad ? ReduceSum(at(1), at(0), at(2), 64, 1, 8) : ReduceSum(at(1), at(0), at(2), 64);
         GetReduceRepeatSumSpr<float>();
       }},
      {k2201, "bad-argument: GetReduceRepeatSumSpr reads half", [](bool bad) {
         ReduceSum(at(1), at(0), at(2), 64);
         value = bad ? float{GetReduceRepeatSumSpr<half>()} : GetReduceRepeatSumSpr<float>();
       }},
      {k2201, "bad-argument: .* follows no reduction", [](bool bad) { if (!bad) ReduceMin(at(1), at(0), at(2), 64); GetReduceRepeatMaxMinSpr(value); }},
      {k2201, "bad-argument: .* with gaps", [](bool bad) { WholeReduceMax(at(1), at(0), 64, 2, 1, 1, bad ? 9 : 8); GetReduceRepeatMaxMinSpr(value); }},
      {k2201, "bad-argument: .* in counter mode", [](bool bad) {
         if (bad) SetMaskCount();
         WholeReduceMax(at(1), at(0), 64, 1, 1, 1, 8);
         GetReduceRepeatMaxMinSpr(value);
       }},
  });
}
// clang-format on

TEST(Constraints, ScatterIsReportedExactlyWhenTwoOffsetsAreEqual) {
  EXPECT_TRUE(rc::check([] {
    auto offsets = *rc::gen::container<std::vector<uint32_t>>(
        *rc::gen::inRange(1, 80), rc::gen::resize(100, rc::gen::inRange(0U, 2048U)));
    for (uint32_t& offset : offsets) offset *= sizeof(float);
    const bool distinct = std::set(offsets.begin(), offsets.end()).size() == offsets.size();
    RC_ASSERT(findings_of(k3510, [&] {
                Scatter(at(0), at(1), holding(2, offsets), 0, offsets.size());
              }).empty() == distinct);
  }));
}

TEST(ReduceSum, LeavesTheKernelsOwnEventsAlone) {
  EXPECT_THAT(findings_of(k2201,
                          [] {
                            SetFlag<HardEvent::V_S>(7);
                            ReduceSum(at(1), at(0), at(2), 64);
                            WaitFlag<HardEvent::V_S>(7);
                          }),
              testing::MatchesRegex("[^\n]*uses a reserved ID[^\n]*\n"));
}

}  // namespace
}  // namespace ascsim::test
