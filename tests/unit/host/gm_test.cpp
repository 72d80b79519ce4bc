// Which bytes of GM are written, and which belong to an allocation.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "ascsim/api/arithmetic.h"
#include "ascsim/api/scalar.h"
#include "sim/acl/gm_access.h"
#include "sim/check/values/range_map.h"
#include "tests/unit/host/fixture.h"

namespace ascsim::test {
namespace {

class Gm : public testing::Test, public HostProgram {};

TEST_F(Gm, AnUnwrittenInputThatReachesAResultIsReportedWithItsBytes) {
  float* const x = unwritten();
  aclrtMemset(x, kBytes, 0, kBytes - 32);
  relay(nullptr, unwritten(), x, kCount - 8);
  EXPECT_EQ(report(), "");
  relay(nullptr, unwritten(), x);
  ASSERT_THAT(report(), StartsWith("uninitialized: DataCopy stores to GM"));
  EXPECT_THAT(bench.findings()[0].notes.at(0).text, HasSubstr("bytes [224, 256) of a GM allocation"));
}

TEST_F(Gm, UnwrittenPaddingMayBeLoadedIfItIsNotStored) {
  float* const x = unwritten();
  float* const y = unwritten();
  aclrtMemset(x, kBytes, 0, 32);
  launch(nullptr, [=] {
    DataCopy(ub(), gm(x), kCount);
    drain();
    Adds(ub(), ub(), 1.0F, kCount);
    drain();
    DataCopy(gm(y), ub(), 8);
  });
  EXPECT_EQ(report(), "");
}

TEST_F(Gm, WhatOneLaunchWroteTheNextMayRead) {
  float* const workspace = unwritten();
  relay(nullptr, workspace, zeroed());
  relay(nullptr, unwritten(), workspace);
  EXPECT_EQ(report(), "");
}

TEST_F(Gm, ACopyOnTheDeviceCarriesItsGapsAlong) {
  float* const x = unwritten();
  float* const y = zeroed();
  aclrtMemset(x + 8, kBytes, 0, 64);
  aclrtMemcpy(y + 2, kBytes, x, 128, ACL_MEMCPY_DEVICE_TO_DEVICE);
  EXPECT_THAT(unwritten_gm(y, kBytes), testing::ElementsAre(Range{8, 40}, Range{104, 136}));
}

TEST_F(Gm, AStridedStoreLeavesItsGapsUnwritten) {
  float* const y = unwritten();
  launch(nullptr, [=] {
    Duplicate(ub(), 1.0F, kCount);
    drain();
    DataCopy(gm(y), ub(), DataCopyParams{2, 1, 0, 6});
  });
  EXPECT_THAT(unwritten_gm(y, kBytes), testing::ElementsAre(Range{32, 224}));
}

TEST_F(Gm, AtomicsNeedAStartingValue) {
  float* const sums[] = {zeroed(), unwritten()};
  for (float* const sum : sums) {
    EXPECT_EQ(report(), "");
    launch(nullptr, [=] {
      Duplicate(ub(), 1.0F, kCount);
      drain();
      SetAtomicAdd<float>();
      DataCopy(gm(sum), ub(), kCount);
      SetAtomicNone();
    });
  }
  float* const counter = unwritten();
  launch(nullptr, [=] { AtomicAdd(counter, 1.0F); });
  ASSERT_EQ(bench.findings().size(), 2U);
  for (const Finding& finding : bench.findings()) {
    EXPECT_EQ(finding.severity, Severity::error);
    EXPECT_THAT(finding.message, HasSubstr("accumulates atomically"));
  }
}

TEST_F(Gm, AScalarReadOfAnUnwrittenValueIsReported) {
  float* const x = unwritten();
  launch(nullptr, [=] {
    gm(x).SetValue(0, 1);
    gm(x).GetValue(0);
    gm(x).GetValue(1);
  });
  EXPECT_EQ(
      report(),
      "uninitialized: scalar code reads bytes [4, 8) of a GM allocation of 256 bytes, which nothing wrote\n");
}

TEST_F(Gm, MultiplyingByZeroDoesNotClearGarbage) {
  float* const y = unwritten();
  launch(nullptr, [=] {
    Muls(ub(), ub(), 0.0F, kCount);
    Adds(ub(), ub(), 1.0F, kCount);
    drain();
    DataCopy(gm(y), ub(), kCount);
  });
  EXPECT_THAT(report(), StartsWith("uninitialized"));
}

TEST_F(Gm, ARaceHidesOnlyTheUnwrittenBytesThatItCauses) {
  float* const x = zeroed();
  float* const y = unwritten();
  for (const std::uint32_t other : {0, 1}) {
    launch(nullptr, [=] {
      DataCopy(ub(0), gm(x), kCount);
      Add(ub(2), ub(0), ub(other), kCount);
      drain();
      DataCopy(gm(y), ub(2), kCount);
    });
    EXPECT_THAT(report(), StartsWith("race"));
    EXPECT_EQ(report().find("uninitialized") != std::string::npos, other == 1);
  }
}

TEST(GmBounds, NoIndexLeadsIntoAnotherAllocation) {
  const auto report = [](std::int64_t index) {
    HostProgram host;
    host.zeroed(1 << 20);
    float* const x = host.zeroed();
    host.zeroed(1 << 20);
    host.bench.run([&] { DataCopy(host.ub(), host.gm(x + index), 8); });
    return host.report();
  };
  EXPECT_EQ(report(32768),
            "out-of-bounds: DataCopy reads src at bytes [131072, 131104) of a GM allocation of 256 bytes\n");
  EXPECT_THAT(report(-32768),
              HasSubstr("[-131072, -131040) of a GM allocation of 256 bytes: the offset is negative"));
  EXPECT_THAT(report(INT32_MIN + 8), HasSubstr("overflowed a signed integer"));
  EXPECT_THAT(report(UINT32_MAX - 7), HasSubstr("a negative number that became an unsigned 32-bit one"));
}

TEST_F(Gm, FreedMemoryIsNamedAsThat) {
  float* const x = zeroed();
  free(x);
  relay(nullptr, zeroed(), x);
  EXPECT_THAT(report(), StartsWith("out-of-bounds: DataCopy reads src in GM that has been freed"));
}

RC_GTEST_PROP(RangeMap, HoldsWhatAnArrayOfBytesDoesInTheFewestRuns, ()) {
  constexpr std::uint64_t kSize = 48;
  check::RangeMap<int> map;
  std::vector<int> expected(kSize);
  const auto pick = [](std::uint64_t count) {
    return *rc::gen::resize(100, rc::gen::inRange<std::uint64_t>(0, count));
  };
  for (int step = 0; step < 30; ++step) {
    const std::uint64_t begin = pick(kSize);
    const Range bytes{begin, std::min(kSize, begin + pick(12))};
    const int value = static_cast<int>(pick(3));
    value == 0 ? map.erase(bytes) : map.assign(bytes, value);
    std::fill(expected.begin() + bytes.begin, expected.begin() + bytes.end, value);

    std::vector<int> held(kSize);
    map.for_each_in({0, kSize},
                    [&](Range part, int own) { std::fill(&held[part.begin], &held[part.end - 1] + 1, own); });
    RC_ASSERT(held == expected);
    std::size_t runs = 0;
    for (std::uint64_t at = 0; at < kSize; ++at)
      runs += expected[at] != 0 && (at == 0 || expected[at - 1] != expected[at]);
    RC_ASSERT(map.size() == runs);
  }
}

}  // namespace
}  // namespace ascsim::test
