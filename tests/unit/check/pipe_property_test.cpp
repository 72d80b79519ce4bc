#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "models/isa/scalar.h"
#include "tests/support/bench.h"
#include "tests/unit/check/random_program.h"

namespace ascsim::test {
namespace {

struct Outcome {
  std::vector<std::int32_t> memory;  // GM, then each block's UB
  std::vector<Finding> findings;
};

Outcome run(const Program& program, std::optional<std::uint64_t> jitter = std::nullopt) {
  Bench bench(program.arch,
              {.auto_sync = program.auto_sync,
               .jitter = jitter,
               .adjust = [&](ChipSpec& chip) { chip.cores = program.has_cube ? 2 : program.blocks; },
               .mix = program.mix()});
  std::vector<std::int32_t> start(kGmWords);
  std::iota(start.begin(), start.end(), 1);
  std::int32_t* gm = bench.gm(start);
  Outcome outcome{std::vector<std::int32_t>(kGmWords + program.blocks * kUbWords), {}};
  const LaunchResult result = bench.run(
      [&] {
        if (isa::core().on_cube) return run_block(program, gm);
        write_ub(0, start.data() + kUbWords, kUbWords * 4);
        run_block(program, gm);
        read_ub(0, &outcome.memory[kGmWords + isa::core().block_index * kUbWords], kUbWords * 4);
      },
      program.has_cube ? 1 : program.blocks);
  EXPECT_TRUE(result.finished);
  std::copy_n(gm, kGmWords, outcome.memory.begin());
  outcome.findings = bench.findings();
  return outcome;
}

bool is_one_of(const Race& race, std::uint32_t cube_block, const std::vector<Oracle::Conflict>& conflicts) {
  const auto matches = [&](const RaceEnd& end, const Op& op) {
    const bool at_those_bytes =
        race.space != Space::ub || op.words(Space::ub, end.mode != Mode::read).test(race.common.begin / 4);
    return (is_cube_block(end.block) ? cube_block : end.block) == op.block && end.pipe == op.pipe &&
           at_those_bytes;
  };
  return std::ranges::any_of(conflicts, [&](const Oracle::Conflict& pair) {
    const bool either_order = pair.first.block != pair.second.block;
    return (matches(race.first, pair.first) && matches(race.second, pair.second)) ||
           (either_order && matches(race.first, pair.second) && matches(race.second, pair.first));
  });
}

TEST(RandomPrograms, TheCheckerAgreesWithABruteForceOracle) {
  constexpr int kPrograms = 4000;
  int racy = 0;
  for (int seed = 0; seed < kPrograms; ++seed) {
    std::mt19937 random(seed);
    const Program program = random_program(random);
    Oracle oracle(program);
    for (const Op& op : program.ops) oracle.add(op);
    // The verdict must not depend on timing.
    const Outcome outcome = run(program, seed % 2 == 0 ? std::nullopt : std::optional(seed));
    racy += oracle.races().empty() ? 0 : 1;
    if (!oracle.races().empty()) {
      ASSERT_FALSE(outcome.findings.empty()) << "missed, seed " << seed;
    }
    for (const Finding& finding : outcome.findings) {
      ASSERT_TRUE(finding.race && is_one_of(*finding.race, program.blocks, oracle.races()))
          << "seed " << seed << ": " << finding.message;
    }
  }
  EXPECT_GT(racy, kPrograms / 5);
  EXPECT_LT(racy, kPrograms * 4 / 5);
}

TEST(RandomPrograms, JitterChangesTheOutputOnlyOfThoseThatRace) {
  int clean = 0;
  int corrupted = 0;
  for (int seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const Program program = random_program(random);
    const Outcome steady = run(program);
    const bool changes = std::ranges::any_of(
        std::array{1, 2, 3}, [&](int jitter) { return run(program, jitter).memory != steady.memory; });
    ASSERT_FALSE(changes && steady.findings.empty()) << "seed " << seed;
    clean += steady.findings.empty() ? 1 : 0;
    corrupted += changes ? 1 : 0;
  }
  EXPECT_GT(clean, 100);
  EXPECT_GT(corrupted, 20);
}

}  // namespace
}  // namespace ascsim::test
