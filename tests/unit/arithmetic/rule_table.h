// Tables of calls that break a documented rule, each beside its nearest legal neighbour.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <vector>

#include "ascsim/api/number_types.h"
#include "ascsim/api/system.h"
#include "ascsim/api/tensor.h"
#include "models/isa/scalar.h"
#include "tests/support/bench.h"

namespace ascsim::test {

struct Rule {
  Arch arch;
  const char* finding;  // a pattern for the one finding of the broken form
  std::function<void(bool broken)> kernel;
};

inline constexpr Arch k2201 = Arch::dav_2201;
inline constexpr Arch k3510 = Arch::dav_3510;
inline constexpr std::uint32_t kRuleSlotBytes = 8192;

/// A zeroed allocation, made anew for each kernel of a table.
inline std::uint8_t* rule_gm = nullptr;

/// One of eight zeroed tensors.
template <class T = float>
AscendC::LocalTensor<T> at(std::uint32_t slot, std::uint32_t bytes = kRuleSlotBytes) {
  return {AscendC::TPosition::VECCALC, slot * kRuleSlotBytes, static_cast<std::uint32_t>(bytes / sizeof(T))};
}

template <class T>
AscendC::LocalTensor<T> holding(std::uint32_t slot, const std::vector<T>& values) {
  write_ub(slot * kRuleSlotBytes, values);
  return at<T>(slot);
}

template <class T = float>
AscendC::GlobalTensor<T> in_gm(std::uint32_t byte = 0) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<T*>(rule_gm + byte));
  return tensor;
}

inline void drain() { isa::issue(isa::Sync::barrier_all()); }

inline std::string findings_of(Arch arch, const std::function<void()>& kernel, std::uint32_t blocks = 1) {
  Bench bench(arch);
  rule_gm = bench.gm(std::vector<std::uint8_t>(4 * kRuleSlotBytes));
  bench.run(
      [&] {
        write_ub(0, std::vector<std::uint8_t>(8 * kRuleSlotBytes));
        kernel();
        api::reset_core_state();
      },
      blocks);
  return bench.report();
}

inline void expect_each_rule_fires_only_when_broken(const std::vector<Rule>& rules) {
  for (const Rule& rule : rules) {
    SCOPED_TRACE(rule.finding);
    EXPECT_EQ(findings_of(rule.arch, [&] { rule.kernel(false); }), "");
    EXPECT_THAT(findings_of(rule.arch, [&] { rule.kernel(true); }),
                testing::MatchesRegex(std::string(rule.finding) + "[^\n]*\n"));
  }
}

}  // namespace ascsim::test
