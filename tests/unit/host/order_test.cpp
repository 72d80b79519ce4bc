// What orders the host and its streams.
#include <rapidcheck/gtest.h>

#include <bitset>
#include <thread>

#include "tests/unit/host/fixture.h"

namespace ascsim::test {
namespace {

class Streams : public testing::Test, public HostProgram {
 protected:
  aclrtStream first = stream();
  aclrtStream second = stream();
  float* x = zeroed();
  float* y = zeroed();
  float* z = zeroed();
};

TEST_F(Streams, ReadingBackBeforeAWaitRaces) {
  relay(first, y, x);
  read_back(x);
  read_back(z);
  EXPECT_EQ(report(), "");
  read_back(y + 8, 8);
  EXPECT_EQ(report(),
            "race: aclrtMemcpy reads bytes [32, 64) of a GM allocation of 256 bytes that kernel may still be "
            "writing\n");
}

TEST_F(Streams, FreeingAnInputBeforeAWaitRaces) {
  relay(first, y, x);
  free(x);
  EXPECT_THAT(report(), testing::MatchesRegex("race: aclrtFree frees .* may still be reading\n"));
}

TEST_F(Streams, TheDefaultStreamIsOrderedWithNoOther) {
  relay(first, y, x);
  relay(nullptr, z, y);
  EXPECT_THAT(report(), HasSubstr("on another stream, may still be writing"));
}

TEST_F(Streams, EachDocumentedWaitOrdersTheHost) {
  float host[kCount];
  aclrtStreamStatus stream_status{};
  aclrtEventRecordedStatus event_status{};
  const aclrtEvent done = event();
  const std::function<void(aclrtStream)> waits[] = {
      [](aclrtStream on) { aclrtSynchronizeStream(on); },
      [](aclrtStream) { aclrtSynchronizeDevice(); },
      [](aclrtStream on) { aclrtDestroyStream(on); },
      [&](aclrtStream on) { aclrtStreamQuery(on, &stream_status); },
      [&](aclrtStream) { aclrtSynchronizeEvent(done); },
      [&](aclrtStream) { aclrtQueryEventStatus(done, &event_status); },
      [&](aclrtStream on) { aclrtMemcpyAsync(host, kBytes, z, kBytes, ACL_MEMCPY_DEVICE_TO_HOST, on); }};
  for (const auto& wait : waits) {
    const aclrtStream own = stream();
    relay(own, y, x);
    aclrtRecordEvent(done, own);
    wait(own);
    read_back(y);
  }
  EXPECT_EQ(report(), "");
}

TEST_F(Streams, AStreamThatIsDestroyedByForceIsNotWaitedFor) {
  relay(first, y, x);
  aclrtDestroyStreamForce(first);
  read_back(y);
  EXPECT_THAT(report(), StartsWith("race"));
}

TEST_F(Streams, PageLockedMemoryMustOutliveItsCopy) {
  void* pinned = nullptr;
  aclrtMallocHost(&pinned, kBytes);
  aclrtMemcpyAsync(x, kBytes, pinned, kBytes, ACL_MEMCPY_HOST_TO_DEVICE, first);
  aclrtFreeHost(pinned);
  EXPECT_EQ(report(),
            "race: aclrtFreeHost frees page-locked host memory that aclrtMemcpyAsync may still be reading\n");
}

TEST_F(Streams, TheBranchesOfAGraphAreOrderedOnlyByItsEvents) {
  for (const bool ordered : {true, false}) {
    const aclrtEvent fork = event();
    aclmdlRI graph = nullptr;
    aclmdlRICaptureBegin(first, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
    if (ordered) relay(first, y, x);
    aclrtRecordEvent(fork, first);
    if (!ordered) relay(first, y, x);
    aclrtStreamWaitEvent(second, fork);
    relay(second, z, y);
    aclmdlRICaptureEnd(first, &graph);
    for (int run = 0; run < 2; ++run) aclmdlRIExecuteAsync(graph, nullptr);
    aclrtSynchronizeStream(nullptr);
    read_back(z);
    EXPECT_EQ(report().empty(), ordered) << report();
  }
}

TEST(AllCoreBarriers, OnTwoStreamsCanHangOnlyIfNeitherGetsAllItsCores) {
  const auto report = [](std::uint32_t blocks, bool batch_mode, bool wait) {
    HostProgram host;
    for (const bool batch : {batch_mode, false}) {
      host.launch(
          HostProgram::stream(), [] { SyncAll(); }, blocks, batch);
      if (wait) aclrtSynchronizeDevice();
    }
    return host.report();
  };
  EXPECT_THAT(report(3, false, false), testing::MatchesRegex("deadlock: .*need 6 of 4 cores.*"));
  EXPECT_EQ(report(2, false, false), "");
  EXPECT_EQ(report(3, true, false), "");
  EXPECT_EQ(report(3, false, true), "");
}

/// The oracle keeps, for each stream, event and the host, the set of all tasks that are known to have ended.
RC_GTEST_PROP(RandomHostPrograms, RaceExactlyWhereNoWaitOrdersAConflict, ()) {
  constexpr int kSteps = 14;
  constexpr int kHost = 3;
  using Known = std::bitset<kSteps>;
  struct Use {
    int step, from, to;
  };
  HostProgram host;
  const aclrtStream streams[] = {nullptr, host.stream(), host.stream()};
  const aclrtEvent events[] = {host.event(), host.event()};
  float* const memory = host.zeroed(64 * 32);
  Known known[4];
  Known recorded[2];
  std::vector<Use> uses;
  bool races = false;
  const auto pick = [](int count) { return *rc::gen::resize(100, rc::gen::inRange(0, count)); };
  for (int step = 0; step < kSteps && !races; ++step) {
    const int on = pick(3);
    const int event = pick(2);
    const int action = pick(8);
    if (action < 4) {
      const int by = action == 0 ? kHost : on;
      const Use use{step, pick(6), 6 + pick(6)};
      const Use turned = pick(2) == 0 ? use : Use{step, use.to, use.from};
      for (const Use& earlier : uses) {
        const bool conflicts =
            earlier.to == turned.to || earlier.to == turned.from || earlier.from == turned.to;
        races |= conflicts && !(known[by] | known[kHost])[earlier.step];
      }
      uses.push_back(turned);
      known[by].set(step);
      float* const to = memory + turned.to * 8;
      float* const from = memory + turned.from * 8;
      if (action == 0) aclrtMemcpy(to, 32, from, 32, ACL_MEMCPY_DEVICE_TO_DEVICE);
      if (action == 1) aclrtMemcpyAsync(to, 32, from, 32, ACL_MEMCPY_DEVICE_TO_DEVICE, streams[on]);
      if (action > 1) host.relay(streams[on], to, from, 8);
    } else if (action == 4) {
      aclrtRecordEvent(events[event], streams[on]);
      recorded[event] = known[on];
    } else if (action == 5) {
      aclrtStreamWaitEvent(streams[on], events[event]);
      known[on] |= recorded[event];
    } else if (action == 6) {
      aclrtSynchronizeEvent(events[event]);
      known[kHost] |= recorded[event];
    } else {
      aclrtSynchronizeStream(streams[on]);
      known[kHost] |= known[on];
    }
    RC_ASSERT(host.report().starts_with("race") == races);
  }
}

class Misuse : public Streams {};

TEST_F(Misuse, AWrongKindIsAWarningWhereItIsIgnoredAndElseAnError) {
  float host[kCount];
  aclrtMemcpy(host, kBytes, x, kBytes, ACL_MEMCPY_HOST_TO_DEVICE);
  aclrtMemcpyAsync(y, kBytes, x, kBytes, ACL_MEMCPY_DEVICE_TO_HOST, first);
  ASSERT_EQ(bench.findings().size(), 2U);
  EXPECT_THAT(bench.findings()[0].message, HasSubstr("its pointers make it ACL_MEMCPY_DEVICE_TO_HOST"));
  EXPECT_EQ(bench.findings()[0].severity, Severity::warning);
  EXPECT_EQ(bench.findings()[1].severity, Severity::error);
}

TEST_F(Misuse, AFailedCopyIsAnErrorButFreeingNullIsNot) {
  aclrtFree(nullptr);
  EXPECT_EQ(report(), "");
  aclrtMemcpy(y, 2 * kBytes, x, 2 * kBytes, ACL_MEMCPY_DEVICE_TO_DEVICE);
  EXPECT_THAT(report(), StartsWith("host-misuse: aclrtMemcpy failed"));
}

TEST_F(Misuse, AnotherDevicesMemoryNeedsPeerAccess) {
  aclrtSetDevice(1);
  float* const own = zeroed();
  aclrtDeviceEnablePeerAccess(0, 0);
  relay(nullptr, own, x);
  EXPECT_EQ(report(), "");
  aclrtDeviceDisablePeerAccess(0);
  relay(nullptr, own, x);
  EXPECT_THAT(report(), StartsWith("host-misuse: DataCopy reads src in the memory of device 0"));
}

TEST_F(Misuse, ALaunchNeedsAnOpenDevice) {
  aclrtResetDevice(0);
  launch(nullptr, [] {});
  EXPECT_THAT(report(), StartsWith("host-misuse: kernel is launched after its device was reset"));
}

TEST_F(Misuse, EachThreadHasItsOwnDevice) {
  std::thread([] {
    aclrtSetDevice(1);
    aclrtResetDevice(1);
  }).join();
  std::int32_t device = -1;
  EXPECT_EQ(aclrtGetDevice(&device), ACL_SUCCESS);
  EXPECT_EQ(device, 0);
  std::thread([&] {
    aclrtSetDevice(0);
    relay(first, y, x);
  }).join();
  EXPECT_EQ(report(), "");
  std::thread([&] { relay(first, y, x); }).join();
  EXPECT_THAT(report(), StartsWith("host-misuse: this thread has no device"));
}

}  // namespace
}  // namespace ascsim::test
