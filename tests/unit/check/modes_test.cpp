// State that one kernel leaves for the next.
#include <gmock/gmock.h>

#include "kernel_operator.h"
#include "tests/support/bench.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using testing::ElementsAre;

LocalTensor<float> ub() { return {TPosition::VECCALC, 0, 1024}; }

void store(const GlobalTensor<float>& gm) {
  Duplicate(ub(), 1.0F, 64);
  PipeBarrier<PIPE_ALL>();
  DataCopy(gm, ub(), 64);
}

void fill_by_registers(const GlobalTensor<float>& /*gm*/) {
  Duplicate<float, false>(ub(), 1.0F, MASK_PLACEHOLDER, 1, 1, 8);
}

struct Case {
  const char* name;
  void (*set)();
  void (*reset)();
  void (*use)(const GlobalTensor<float>& gm);
  bool warns = true;
};

const Case kCases[] = {
    {"atomic", [] { SetAtomicAdd<float>(); }, [] { SetAtomicNone(); }, store},
    {"counter", [] { SetMaskCount(); }, [] { SetMaskNorm(); }, fill_by_registers},
    {"mask", [] { SetVectorMask<float>(8); }, [] { ResetMask(); }, fill_by_registers, false},
    {"loop",
     [] {
       SetLoopModePara({2, 1, 256, 256, 0, 0}, DataCopyMVType::UB_TO_OUT);
     },
     [] { ResetLoopModePara(DataCopyMVType::UB_TO_OUT); }, store}};

std::vector<Severity> stale_states(const Case& each, bool resets, bool next_initialises) {
  Bench bench(Arch::dav_3510);
  GlobalTensor<float> gm;
  gm.SetGlobalBuffer(bench.gm<float>(1024));
  bench.run([&] {
    each.set();
    if (resets) each.reset();
  });
  bench.run([&] {
    if (next_initialises) InitSocState();
    each.use(gm);
  });
  std::vector<Severity> found;
  for (const Finding& finding : bench.findings()) {
    EXPECT_EQ(finding.kind, Kind::stale_state) << finding.message;
    found.push_back(finding.severity);
  }
  return found;
}

TEST(Modes, OneLeftOnIsAWarningAndAnErrorOnceTheNextKernelReliesOnIt) {
  for (const Case& each : kCases) {
    SCOPED_TRACE(each.name);
    std::vector<Severity> expected(each.warns ? 1 : 0, Severity::warning);
    EXPECT_THAT(stale_states(each, true, false), ElementsAre());
    EXPECT_EQ(stale_states(each, false, true), expected);
    expected.push_back(Severity::error);
    EXPECT_EQ(stale_states(each, false, false), expected);
  }
}

TEST(Modes, TheControlRegisterMustGetItsOldValueBack) {
  for (const bool restores : {true, false}) {
    Bench bench(Arch::dav_3510);
    bench.run([&] {
      const std::int64_t old = GetCtrlSpr<48, 48>();
      SetCtrlSpr<48, 48>(1 - old);
      if (restores) SetCtrlSpr<48, 48>(old);
    });
    EXPECT_EQ(bench.report().starts_with("stale-state: the kernel ends with the control register"),
              !restores);
  }
}

TEST(Modes, TheDocumentedResetOfTheOverflowBitIsNoChange) {
  Bench bench(Arch::dav_3510);
  bench.run([] {
    SetCtrlSpr<48, 48>(0);
    ResetCtrlSpr<48, 48>();
  });
  EXPECT_EQ(bench.report(), "");
}

}  // namespace
}  // namespace ascsim::test
