// One test for each side of the ordering rules that the random programs do not reach.
#include <gmock/gmock.h>

#include "kernel_operator.h"
#include "tests/support/bench.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using testing::HasSubstr;

template <HardEvent event>
void order() {
  SetFlag<event>(0);
  WaitFlag<event>(0);
}

class Rules : public testing::Test {
 protected:
  using Kinds = std::vector<Kind>;

  /// The kinds of the findings of `kernel`.
  Kinds run(const std::function<void()>& kernel, std::uint32_t blocks = 1, Arch arch = Arch::dav_2201) {
    bench_.reset();
    bench_.emplace(arch);
    gm_ = bench_->gm(std::vector<float>(4096, 1.0F));
    bench_->run(kernel, blocks);
    Kinds kinds;
    for (const Finding& finding : bench_->findings()) kinds.push_back(finding.kind);
    return kinds;
  }

  static LocalTensor<float> ub(std::uint32_t offset = 0) { return {TPosition::VECCALC, offset * 4, 1024}; }
  GlobalTensor<float> gm(std::uint64_t offset = 0) const {
    GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer(gm_ + offset);
    return tensor;
  }
  void clean() const { DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(gm()); }
  void fill_and_store(std::uint64_t offset) const {
    Duplicate(ub(), 2.0F, 64);
    order<HardEvent::V_MTE3>();
    DataCopy(gm(offset), ub(), 64);
  }
  const Finding& first() const { return bench_->findings().at(0); }

  std::optional<Bench> bench_;
  float* gm_ = nullptr;
};

TEST_F(Rules, OneMissingEventIsOneFindingHoweverManyRacesFollowFromIt) {
  const auto in_place_loop = [&] {
    for (std::uint64_t trip = 0; trip < 5; ++trip) {
      DataCopy(ub(), gm(trip * 64), 64);
      order<HardEvent::MTE2_V>();
      Adds(ub(), ub(), 1.0F, 64);
      Muls(ub(), ub(), 2.0F, 64);
      order<HardEvent::V_MTE3>();
      DataCopy(gm(1024 + trip * 64), ub(), 64);
    }
  };
  EXPECT_EQ(run(in_place_loop), Kinds{Kind::race});
  EXPECT_THAT(first().fix_code, HasSubstr("MTE3_MTE2"));
  EXPECT_GE(first().count, 4U);
}

TEST_F(Rules, TwoMissingEventsAreTwoFindings) {
  const auto kernel = [&] {
    DataCopy(ub(), gm(), 64);
    Adds(ub(), ub(), 1.0F, 64);
    DataCopy(gm(64), ub(), 64);
  };
  EXPECT_EQ(run(kernel), (Kinds{Kind::race, Kind::race}));
}

TEST_F(Rules, TheFixUsesAnEventIdThatTheKernelDoesNot) {
  run([&] {
    DataCopy(ub(), gm(), 64);
    Adds(ub(), ub(), 1.0F, 64);
    order<HardEvent::MTE2_V>();
  });
  EXPECT_THAT(first().fix_code, HasSubstr("MTE2_V>(EVENT_ID1)"));
}

TEST_F(Rules, AScalarWriteReachesAnotherCoreOnlyIfItsLineIsCleanedBeforeTheyMeet) {
  for (const bool cleaned : {true, false}) {
    const auto kernel = [&] {
      if (GetBlockIdx() == 0) gm().SetValue(0, 5.0F);
      if (cleaned) clean();
      SyncAll();
      if (!cleaned) clean();
      if (GetBlockIdx() == 1) DataCopy(ub(), gm(), 8);
    };
    EXPECT_EQ(run(kernel, 2), cleaned ? Kinds{} : Kinds{Kind::race});
  }
}

TEST_F(Rules, ALineCachedBeforeAWriteIsStaleUntilItIsCleaned) {
  for (const bool cleaned : {true, false}) {
    const auto kernel = [&] {
      gm().GetValue(0);
      fill_and_store(0);
      PipeBarrier<PIPE_ALL>();
      if (cleaned) clean();
      gm().GetValue(1);
    };
    EXPECT_EQ(run(kernel), cleaned ? Kinds{} : Kinds{Kind::race});
  }
  EXPECT_THAT(first().fix_code, HasSubstr("DataCacheCleanAndInvalid"));
}

TEST_F(Rules, ScalarWritesOfTwoCoresRaceIfTheyShareALine) {
  for (const std::uint64_t apart : {15, 16}) {
    const auto kernel = [&] {
      gm().SetValue(GetBlockIdx() * apart, 5.0F);
      clean();
    };
    EXPECT_EQ(run(kernel, 2), apart == 16 ? Kinds{} : Kinds{Kind::race});
  }
}

TEST_F(Rules, AScalarWriteAndAStoreRaceIfTheyShareALine) {
  for (const std::uint64_t offset : {8, 16}) {
    const auto kernel = [&] {
      gm().SetValue(0, 5.0F);
      PipeBarrier<PIPE_ALL>();
      fill_and_store(offset);
    };
    EXPECT_EQ(run(kernel), offset == 16 ? Kinds{} : Kinds{Kind::race});
  }
}

TEST_F(Rules, ACrossCoreFlagPublishesOnlyThePipeThatSetsIt) {
  for (const bool on_mte3 : {true, false}) {
    const auto kernel = [&] {
      fill_and_store(GetBlockIdx() * 64);
      on_mte3 ? CrossCoreSetFlag<0, PIPE_MTE3>(1) : CrossCoreSetFlag<0, PIPE_V>(1);
      CrossCoreWaitFlag(1);
      DataCopy(ub(1024), gm((1 - GetBlockIdx()) * 64), 64);
    };
    EXPECT_EQ(run(kernel, 2), on_mte3 ? Kinds{} : Kinds{Kind::race});
  }
}

TEST_F(Rules, BlocksThatShareACoreAreStillNotOrdered) {
  const auto kernel = [&] {
    if (GetBlockIdx() % Bench::kCores == 0) fill_and_store(0);
    PipeBarrier<PIPE_ALL>();
  };
  EXPECT_EQ(run(kernel, Bench::kCores + 1), Kinds{Kind::race});
}

TEST_F(Rules, ADeadlockNamesTheNearMiss) {
  EXPECT_EQ(run([] {
              SetFlag<HardEvent::V_MTE2>(0);
              WaitFlag<HardEvent::MTE2_V>(0);
            }),
            Kinds{Kind::deadlock});
  EXPECT_THAT(first().notes.at(0).text, HasSubstr("reversed direction"));
}

TEST_F(Rules, PipesThatWaitForEachOtherAreADeadlock) {
  EXPECT_EQ(run([] {
              WaitFlag<HardEvent::MTE2_V>(0);
              WaitFlag<HardEvent::V_MTE2>(0);
              SetFlag<HardEvent::MTE2_V>(0);
              SetFlag<HardEvent::V_MTE2>(0);
            }),
            Kinds{Kind::deadlock});
  EXPECT_THAT(first().message, HasSubstr("wait for each other"));
}

TEST_F(Rules, SyncAllNamesTheBlockThatNeverArrives) {
  EXPECT_EQ(run(
                [] {
                  if (GetBlockIdx() != 2) SyncAll();
                },
                3),
            Kinds{Kind::deadlock});
  EXPECT_THAT(first().message, HasSubstr("block 2 never arrives"));
}

TEST_F(Rules, AFlagLeftSetIsAnErrorAndAReservedIdAWarning) {
  EXPECT_EQ(run([] { SetFlag<HardEvent::V_MTE2>(0); }), Kinds{Kind::flag_misuse});
  EXPECT_EQ(first().severity, Severity::error);
  EXPECT_EQ(run([] {
              SetFlag<HardEvent::V_MTE2>(7);
              WaitFlag<HardEvent::V_MTE2>(7);
            }),
            Kinds{Kind::flag_misuse});
  EXPECT_EQ(first().severity, Severity::warning);
}

TEST_F(Rules, AMutexMustBeUnlockedByThePipeThatLockedIt) {
  const auto kernel = [] {
    Mutex::Lock<PIPE_MTE2>(0);
    Mutex::Unlock<PIPE_V>(0);
  };
  EXPECT_EQ(run(kernel, 1, Arch::dav_3510), Kinds{Kind::flag_misuse});
}

TEST_F(Rules, AStoreOfAWholeRegisterMayNotRunOutOfItsBuffer) {
  for (const std::uint32_t lanes : {72U, 128U}) {
    const auto kernel = [&] {
      auto* row = reinterpret_cast<float*>(LocalTensor<float>(TPosition::VECCALC, 0, 72).GetPhyAddr());
      const isa::VfScope scope;
      Reg::RegTensor<float> ones;
      Reg::Duplicate(ones, 1.0F);
      for (std::uint32_t left = lanes, done = 0; left > 0; done += 64) {
        Reg::MaskReg mask = Reg::UpdateMask<float>(left);
        Reg::StoreAlign(row + done, ones, mask);
      }
    };
    EXPECT_EQ(run(kernel, 1, Arch::dav_3510), lanes == 72 ? Kinds{} : Kinds{Kind::out_of_bounds});
  }
}

TEST_F(Rules, ArgumentsThatTheChipWouldTruncateAreReported) {
  const auto fill = [&](int mask, int repeats, int stride) {
    return run([&] {
      Duplicate(ub(), 1.0F, 64);
      Adds(ub(1024), ub(), 1.0F, mask, repeats, UnaryRepeatParams(1, 1, stride, 0));
    });
  };
  EXPECT_EQ(fill(64, 1, 255), Kinds{});
  EXPECT_EQ(fill(65, 1, 8), Kinds{Kind::bad_argument});
  EXPECT_EQ(fill(64, 256, 0), Kinds{Kind::bad_argument});
  EXPECT_EQ(fill(64, 1, 256), Kinds{Kind::bad_argument});
}

TEST_F(Rules, UnwrittenOffsetsOfAGatherAreReportedAsSuch) {
  const auto kernel = [&] {
    Duplicate(ub(), 1.0F, 64);
    Gather(ub(1024), ub(), ub(2048).ReinterpretCast<std::uint32_t>(), 0, 64);
  };
  EXPECT_THAT(run(kernel), testing::Contains(Kind::uninitialized));
}

TEST_F(Rules, UnwrittenBytesAreReportedOnlyWhereTheyEscape) {
  for (const std::uint32_t stored : {32U, 40U}) {
    const auto kernel = [&] {
      Duplicate(ub(), 1.0F, 32);
      Adds(ub(1024), ub(), 1.0F, 64);
      Muls(ub(2048), ub(1024), 3.0F, 64);
      order<HardEvent::V_MTE3>();
      DataCopy(gm(), ub(2048), stored);
    };
    EXPECT_EQ(run(kernel), stored == 32 ? Kinds{} : Kinds{Kind::uninitialized});
  }
  EXPECT_EQ(first().notes.size(), 1U);
}

}  // namespace
}  // namespace ascsim::test
