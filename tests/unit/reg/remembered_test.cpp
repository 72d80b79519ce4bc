// What a chip remembers of its vector functions: it is the chip's own, and it can be verified.
#include <gmock/gmock.h>

#include <memory>
#include <vector>

#include "models/core/vector_timing.h"
#include "models/isa/reg/support.h"
#include "tests/unit/reg/vf_test.h"

namespace ascsim::test {
namespace {

using testing::HasSubstr;

void square() {
  uint32_t count = 40;
  MaskReg mask = UpdateMask<float>(count);
  auto x = loaded<RegTensor<float>>(kA);
  Mul(x, x, x, mask);
  StoreAlign(ub<float>(kOut), x, mask);
}

/// The vector unit of another chip than the bench's, which lends it a kernel to run in and a register file.
struct OtherChip {
  OtherChip(bool verify, const std::function<void(ChipSpec&)>& adjust = {}) : timing(spec, verify) {
    if (adjust) adjust(spec);
  }

  isa::VectorFunction& run(const std::function<void()>& body) {
    if (registers == nullptr) {
      const isa::VfScope scope;
      registers = &isa::issuer().recording->registers();
    }
    isa::VectorFunction& function =
        *functions.emplace_back(std::make_unique<isa::VectorFunction>(timing.cache, *registers));
    isa::issuer().recording = &function;
    body();
    std::exchange(isa::issuer().recording, nullptr)->seal();
    isa::Memory memory{reinterpret_cast<uint8_t*>(floats.data()), spec.ub.bytes, &results};
    timing.functions.schedule(function, memory, 0, jitter);
    function.execute(memory);
    function.refine(memory.touched);
    return function;
  }

  ChipSpec spec = load_soc(default_soc(Arch::dav_3510));
  VectorTiming timing;
  std::vector<float> floats = std::vector<float>(spec.ub.bytes / sizeof(float), 3);
  isa::VfRegisters* registers = nullptr;
  isa::VectorResults results;
  Jitter jitter{std::nullopt};
  std::vector<std::unique_ptr<isa::VectorFunction>> functions;
};

/// What running `square` again and again reports, if `spoil` changes its plan half way.
std::string report_after(bool verify, const std::function<void(isa::VfPlan&)>& spoil) {
  OtherChip chip(verify);
  Bench bench(Arch::dav_3510);
  bench.run([&] {
    for (int run = 0; run < 10; ++run) {
      isa::VectorFunction& function = chip.run(square);
      if (run == 5) spoil(function.plan());
    }
  });
  EXPECT_EQ(chip.floats[kOut / sizeof(float) + 40], 3);
  return bench.report();
}

TEST(Verifying, PassesAFunctionWhosePlanIsRight) {
  OtherChip chip(true);
  Bench bench(Arch::dav_3510);
  bench.run([&] {
    for (int run = 0; run < 6; ++run) chip.run(square);
  });
  EXPECT_EQ(bench.report(), "");
  EXPECT_EQ(&chip.functions.front()->plan(), &chip.functions.back()->plan());
  EXPECT_EQ(chip.floats[kOut / sizeof(float) + 39], 9);
}

TEST(Verifying, StopsAtAPlanThatDiffersFromANewOne) {
  const std::pair<const char*, void (*)(isa::VfPlan&)> kSpoilers[] = {
      {"remembered program",
       [](isa::VfPlan& plan) { const_cast<isa::VfProgram&>(plan.program).last_use.back() = 0; }},
      {"remembered schedule",
       [](isa::VfPlan& plan) {
         VfSchedule later = *plan.schedule;
         ++later.spans.back().end;
         plan.schedule = std::make_shared<VfSchedule>(later);
       }},
      {"remembered list of calls",
       [](isa::VfPlan& plan) {
         plan.calls->list.back().sources[0] = {kA, isa::VfCalls::Base::ub};
       }},
      {"remembered list of accesses", [](isa::VfPlan& plan) { plan.calls->used.pop_back(); }}};
  for (const auto& [message, spoil] : kSpoilers) {
    EXPECT_EQ(report_after(false, spoil), "") << message;
    EXPECT_THAT(report_after(true, spoil), HasSubstr(message));
  }
}

TEST(Verifying, StopsAtARecipeThatLeavesOutAnArgument) {
  static const isa::Definition kForgetful{
      .api = "Forgetful", .unit = isa::Unit::vf_control, .on_3510 = TypeSet::any()};
  OtherChip chip(true);
  Bench bench(Arch::dav_3510);
  bench.run([&] {
    for (const uint64_t argument : {1, 1, 1, 2}) {
      chip.run([&] {
        isa::record_repeatable(
            nullptr,
            [](const isa::VectorFunction& /*function*/) { return isa::Recipe{.caller = &kForgetful}; },
            [&] {
              isa::Recorder(kForgetful, DType::none, nullptr, &kForgetful).op().scalar = argument;
              return true;
            });
      });
    }
  });
  EXPECT_EQ(chip.functions.size(), 4U);
  EXPECT_THAT(bench.report(), HasSubstr("remembered instruction"));
}

TEST(Verifying, StopsAtAMemoWhoseKeyLeavesOutAnInput) {
  for (const bool verify : {false, true}) {
    Memo<int> memo("number", 4);
    std::vector<int> answers;
    Bench bench(Arch::dav_3510);
    bench.run([&] {
      for (const int input : {7, 7, 8})
        answers.push_back(memo.get(
            {}, 1, [&] { return input; }, verify));
    });
    EXPECT_EQ(answers, std::vector<int>(verify ? 2 : 3, 7));
    EXPECT_EQ(bench.report().find("remembered number") != std::string::npos, verify);
  }
}

TEST(Verifying, StopsAtATimeThatTheChipNoLongerGives) {
  OtherChip chip(true);
  Bench bench(Arch::dav_3510);
  bench.run([&] {
    for (int run = 0; run < 2; ++run) {
      chip.run(square);
      ++chip.spec.vf.drain_cycles;
    }
  });
  EXPECT_THAT(bench.report(), HasSubstr("remembered schedule of a vector function"));
}

TEST(TwoChips, KeepTheirOwnTimesForOneFunction) {
  constexpr uint32_t kLater = 25;
  OtherChip quick(false);
  OtherChip slow(false, [](ChipSpec& chip) { chip.vf.launch_cycles += kLater; });
  Bench(Arch::dav_3510).run([&] {
    for (int run = 0; run < 5; ++run) {
      for (OtherChip* chip : {&quick, &slow}) chip->run(square);
    }
  });
  for (int run = 0; run < 5; ++run)
    EXPECT_EQ(slow.functions.at(run)->span(3).end, quick.functions.at(run)->span(3).end + kLater);
}

TEST(AChip, FreesItsPlansThoughALaunchStoppedInTheMiddleOfARecording) {
  std::weak_ptr<isa::VfPlan> plan;
  {
    Bench bench(Arch::dav_3510);
    const LaunchResult result = bench.run([&] {
      for (int run = 0; run < 3; ++run) {
        const isa::VfScope scope;
        square();
        if (run < 2) continue;
        plan = isa::issuer().recording->cache().recent().front();
        stop(Kind::limit, "enough");
      }
    });
    EXPECT_FALSE(result.finished);
    EXPECT_FALSE(plan.expired());
  }
  EXPECT_TRUE(plan.expired());
}

}  // namespace
}  // namespace ascsim::test
