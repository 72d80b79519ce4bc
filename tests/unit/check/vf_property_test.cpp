#include <gtest/gtest.h>

#include <array>
#include <bitset>
#include <numeric>
#include <random>
#include <utility>

#include "kernel_operator.h"
#include "models/vf/recorder.h"
#include "tests/support/bench.h"

namespace ascsim::test {
namespace {

using isa::MemClass;

constexpr int kVariables = 3;
constexpr std::uint32_t kWords = 256;

struct VfOp {
  enum class Kind : std::uint8_t { load, store, add, barrier } kind;
  int variable = 0;
  int other = 0;
  std::uint32_t word = 0;
  std::uint32_t lanes = 64;
  MemClass earlier{};
  MemClass later{};

  MemClass access() const {
    return kind == Kind::load ? MemClass::vec_load : kind == Kind::store ? MemClass::vec_store : MemClass{};
  }
};

std::vector<VfOp> random_function(std::mt19937& random) {
  const auto below = [&](std::uint32_t limit) { return random() % limit; };
  constexpr std::pair<MemClass, MemClass> kBarriers[] = {{MemClass::vec_store, MemClass::vec_load},
                                                         {MemClass::vec_store, MemClass::vec_store},
                                                         {MemClass::vec_load, MemClass::vec_store},
                                                         {MemClass::vec_all, MemClass::vec_all}};
  std::vector<VfOp> ops;
  for (int variable = 0; variable < kVariables; ++variable)
    ops.push_back({VfOp::Kind::load, variable, 0, kWords - 64});
  for (std::uint32_t left = 3 + below(12); left > 0; --left) {
    VfOp op{static_cast<VfOp::Kind>(std::min<int>(below(5), 3)), static_cast<int>(below(kVariables)),
            static_cast<int>(below(kVariables)), static_cast<std::uint32_t>(32 * below(5))};
    if (op.kind == VfOp::Kind::store && below(2) == 0) op.lanes = 1 + below(63);
    std::tie(op.earlier, op.later) = kBarriers[below(4)];
    ops.push_back(op);
  }
  return ops;
}

/// Shortens each load to the lanes that some store takes from it. A value that nothing reads counts in full.
void drop_unused_lanes(std::vector<VfOp>& ops) {
  std::array<std::uint32_t, kVariables> used{};
  for (auto op = ops.rbegin(); op != ops.rend(); ++op) {
    std::uint32_t& own = used[op->variable];
    if (op->kind == VfOp::Kind::store) own = std::max(own, op->lanes);
    if (op->kind == VfOp::Kind::barrier) continue;
    if (own == 0) own = 64;
    if (op->kind == VfOp::Kind::add) used[op->other] = std::max(used[op->other], own);
    if (op->kind == VfOp::Kind::load) op->lanes = std::exchange(own, 0);
  }
}

/// Builds the whole order, pair by pair.
bool races(std::vector<VfOp> ops) {
  drop_unused_lanes(ops);
  std::vector<std::bitset<32>> after(ops.size());
  std::array<std::size_t, kVariables> producer{};
  bool found = false;
  for (std::size_t later = 0; later < ops.size(); ++later) {
    const VfOp& b = ops[later];
    const auto follows = [&](std::size_t earlier) { (after[later] |= after[earlier]).set(earlier); };
    const auto conflicts = [&](const VfOp& a) {
      return a.access() != MemClass{} && b.access() != MemClass{} &&
             (a.kind == VfOp::Kind::store || b.kind == VfOp::Kind::store) && a.word < b.word + b.lanes &&
             b.word < a.word + a.lanes;
    };
    if (b.kind == VfOp::Kind::store || b.kind == VfOp::Kind::add) follows(producer[b.variable]);
    if (b.kind == VfOp::Kind::add) follows(producer[b.other]);
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      const VfOp& a = ops[earlier];
      if (conflicts(a) && a.variable == b.variable) follows(earlier);
      for (std::size_t between = earlier; between < later; ++between) {
        const VfOp& bar = ops[between];
        if (bar.kind == VfOp::Kind::barrier && includes(bar.earlier, a.access()) &&
            includes(bar.later, b.access()))
          follows(earlier);
      }
    }
    for (std::size_t earlier = 0; earlier < later; ++earlier)
      found = found || (conflicts(ops[earlier]) && !after[later].test(earlier));
    if (b.kind == VfOp::Kind::load || b.kind == VfOp::Kind::add) producer[b.variable] = later;
  }
  return found;
}

std::vector<std::int32_t> in_program_order(const std::vector<VfOp>& ops, std::vector<std::int32_t> ub) {
  std::array<std::array<std::int32_t, 64>, kVariables> registers{};
  for (const VfOp& op : ops) {
    for (std::uint32_t lane = 0; lane < op.lanes; ++lane) {
      if (op.kind == VfOp::Kind::load) registers[op.variable][lane] = ub[op.word + lane];
      if (op.kind == VfOp::Kind::store) ub[op.word + lane] = registers[op.variable][lane];
      if (op.kind == VfOp::Kind::add) registers[op.variable][lane] += registers[op.other][lane];
    }
  }
  return ub;
}

void record(const std::vector<VfOp>& ops) {
  namespace Reg = AscendC::Reg;
  const isa::VfScope scope;
  auto* const ub = reinterpret_cast<std::int32_t*>(isa::core().ub);
  Reg::RegTensor<std::int32_t> registers[kVariables];
  for (const VfOp& op : ops) {
    std::uint32_t lanes = op.lanes;
    Reg::MaskReg mask = Reg::UpdateMask<std::int32_t>(lanes);
    if (op.kind == VfOp::Kind::load) Reg::LoadAlign(registers[op.variable], ub + op.word);
    if (op.kind == VfOp::Kind::store) Reg::StoreAlign(ub + op.word, registers[op.variable], mask);
    if (op.kind == VfOp::Kind::add)
      Reg::Add(registers[op.variable], registers[op.variable], registers[op.other], mask);
    if (op.kind == VfOp::Kind::barrier) isa::record_barrier(op.earlier, op.later, nullptr);
  }
}

TEST(RandomVectorFunctions, RaceExactlyWhenTheOracleSaysAndOtherwiseComputeInProgramOrder) {
  constexpr int kFunctions = 2500;
  std::vector<std::int32_t> start(kWords);
  std::iota(start.begin(), start.end(), 1);
  int racy = 0;
  int stale = 0;
  for (int seed = 0; seed < kFunctions; ++seed) {
    std::mt19937 random(seed);
    const std::vector<VfOp> ops = random_function(random);
    Bench bench(Arch::dav_3510, {.jitter = seed % 2 == 0 ? std::nullopt : std::optional<std::uint64_t>(seed),
                                 .adjust = [](ChipSpec& chip) { chip.cores = 1; }});
    std::vector<std::int32_t> result;
    bench.run([&] {
      write_ub(0, start);
      record(ops);
      result = read_ub<std::int32_t>(0, kWords);
    });
    const bool in_order = result == in_program_order(ops, start);
    ASSERT_EQ(!bench.findings().empty(), races(ops)) << "seed " << seed << "\n" << bench.report();
    ASSERT_TRUE(in_order || races(ops)) << "seed " << seed;
    racy += races(ops) ? 1 : 0;
    stale += in_order ? 0 : 1;
  }
  EXPECT_GT(racy, kFunctions / 5);
  EXPECT_LT(racy, kFunctions * 4 / 5);
  EXPECT_GT(stale, kFunctions / 50);
}

}  // namespace
}  // namespace ascsim::test
