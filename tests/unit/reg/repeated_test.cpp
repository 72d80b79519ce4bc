// Functions that repeat a recent one share its program. One that differs anywhere must still get its own
// result.
#include <algorithm>
#include <vector>

#include "tests/unit/reg/vf_test.h"

namespace ascsim::test {
namespace {

struct Link {
  enum class Kind { add, sub, max, adds, muls } kind;
  bool with_y;
  float scalar;
};

struct Function {
  std::vector<Link> links;
  uint32_t active = 64;
  uint32_t input = kA;
};

void record(const Function& function, uint32_t out) {
  using Floats = RegTensor<float>;
  uint32_t count = function.active;
  MaskReg mask = UpdateMask<float>(count);
  auto x = loaded<Floats>(function.input);
  auto y = loaded<Floats>(kB);
  auto sum = loaded<Floats>(kC);
  for (const Link& link : function.links) {
    Floats& other = link.with_y ? y : x;
    switch (link.kind) {
      case Link::Kind::add: Add(sum, sum, other, mask); break;
      case Link::Kind::sub: Sub(sum, sum, other, mask); break;
      case Link::Kind::max: Max(sum, sum, other, mask); break;
      case Link::Kind::adds: Adds(sum, sum, link.scalar, mask); break;
      case Link::Kind::muls: Muls(sum, sum, link.scalar, mask); break;
    }
  }
  store_whole(sum, out);
}

float on_the_host(const Link& link, float sum, float other) {
  switch (link.kind) {
    case Link::Kind::add: return sum + other;
    case Link::Kind::sub: return sum - other;
    case Link::Kind::max: return std::max(sum, other);
    case Link::Kind::adds: return sum + link.scalar;
    default: return sum * link.scalar;
  }
}

TEST_F(VfTest, AFunctionThatDiffersFromRecentOnesInOneDetailGetsItsOwnResult) {
  for (const uint32_t offset : {kA, kB, kC}) fill_with_numbers<float>(offset);
  const auto any_link = [&] {
    return Link{static_cast<Link::Kind>(random_() % 5), random_() % 2 == 0, 1 + random_() % 4 * 0.25F};
  };
  std::vector<Function> known{{{any_link(), any_link(), any_link()}}};
  for (int round = 0; round < 600; ++round) {
    Function function = known[known.size() - 1 - random_() % std::min<std::size_t>(known.size(), 24)];
    Link& link = function.links[random_() % function.links.size()];
    switch (random_() % 8) {
      case 0: link.scalar += 0.5F; break;
      case 1: link.with_y = !link.with_y; break;
      case 2: link = any_link(); break;
      case 3: function.active = function.active == 64 ? random_() % 64 : 64; break;
      case 4: function.input ^= 256; break;
      case 5: function.links.resize(1 + random_() % 6, any_link()); break;
      default: break;
    }
    known.push_back(function);

    // Later runs of a program take shorter ways than the first.
    for (int repeats = 1 + static_cast<int>(random_() % 5); repeats > 0; --repeats) {
      run([&] { record(function, kOut); });
      for (uint32_t lane = 0; lane < 64; ++lane) {
        float sum = in<float>(kC, lane);
        for (const Link& each : function.links)
          sum = on_the_host(each, sum, in<float>(each.with_y ? kB : function.input, lane));
        ASSERT_EQ(got<float>(lane), lane < function.active ? sum : 0)
            << "round " << round << " lane " << lane;
      }
    }
  }
  EXPECT_EQ(report(), "");
}

TEST_F(VfTest, ARepeatedFunctionHeedsAChangeOfTheSaturationMode) {
  constexpr uint16_t kLargest = 0x7bff;
  constexpr uint16_t kInfinity = 0x7c00;
  in<uint16_t>(kA) = kLargest;
  const auto doubled = [&](bool saturate) {
    run(
        [] {
          MaskReg all = CreateMask<half>();
          auto x = loaded<RegTensor<half>>(kA);
          Add(x, x, x, all);
          store_whole(x);
        },
        [&] { isa::core().ctrl = saturate ? 0 : 1ULL << 48; });
    return got<uint16_t>(0);
  };
  for (const bool saturate : {false, false, false, true, true, true, false})
    EXPECT_EQ(doubled(saturate), saturate ? kLargest : kInfinity);
}

TEST(RepeatedFunction, ReportsAMisalignedLoadEveryTime) {
  constexpr int kRuns = 6;
  Bench bench(Arch::dav_3510);
  bench.run([] {
    for (int i = 0; i < kRuns; ++i) {
      const isa::VfScope scope;
      loaded<RegTensor<float>>(kA + 4);
    }
  });
  ASSERT_EQ(bench.findings().size(), 1U) << bench.report();
  EXPECT_EQ(bench.findings()[0].kind, Kind::misaligned);
  EXPECT_EQ(bench.findings()[0].count, kRuns);
}

}  // namespace
}  // namespace ascsim::test
