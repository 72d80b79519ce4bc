// Runs a call that breaks a documented constraint, and its nearest neighbour that keeps it.
#pragma once

#include <gmock/gmock.h>

#include <span>

#include "kernel_operator.h"
#include "tests/support/bench.h"
#include "tiling/tiling_api.h"

namespace ascsim::test {

inline constexpr std::uint32_t kSlotBytes = 10240;
inline constexpr std::uint32_t kSlots = 10;

struct RuleCase {
  const char* report;  // how it starts
  void (*call)(bool bad);
  Arch arch = Arch::dav_2201;
};

/// A tensor of zeros that has a slot of UB to itself, unless `skew` moves it.
template <class T = float>
AscendC::LocalTensor<T> slot(std::uint32_t number, std::uint32_t count = kSlotBytes / sizeof(T),
                             std::uint32_t skew = 0) {
  return {AscendC::TPosition::VECCALC, number * kSlotBytes + skew, count};
}

inline void check_rules(std::span<const RuleCase> cases) {
  for (const RuleCase& each : cases) {
    for (const bool bad : {false, true}) {
      Bench bench(each.arch);
      bench.run([&] {
        AscendC::Duplicate(slot(0, kSlots * kSlotBytes / 4), 0.0F, kSlots * kSlotBytes / 4);
        each.call(bad);
      });
      if (bad) {
        EXPECT_THAT(bench.report(), testing::StartsWith(each.report));
      } else {
        EXPECT_EQ(bench.report(), "") << "beside " << each.report;
      }
    }
  }
}

/// For a template argument: expands to the call with `kBad` true or false.
#define ASCSIM_EITHER_WAY(...)                                                  \
  [](bool bad) {                                                                \
    const auto call = []<bool kBad> { __VA_ARGS__; };                           \
    bad ? call.template operator()<true>() : call.template operator()<false>(); \
  }

}  // namespace ascsim::test
