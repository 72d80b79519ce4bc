// The checker of threads against an oracle that searches the whole graph of a random program's events.
#include <gmock/gmock.h>

#include <bitset>
#include <random>

#include "kernel_operator.h"
#include "tests/support/bench.h"

namespace ascsim::test {
namespace {

using simt::Use;
using simt::builtins::blockIdx;
using simt::builtins::threadIdx;

constexpr std::uint32_t kBlocks = 2;
constexpr std::uint32_t kActors = 3;  // threads 0, 1 and 40 of each block
constexpr std::uint32_t kWords = 6;   // of data; two flags follow
constexpr std::uint32_t kPhases = 3;

enum class Op : std::uint8_t { read, write, add, fence, block_fence, signal };

struct Action {
  Op op;
  bool in_ub = false;
  std::uint32_t offset = 0;
  std::uint32_t bytes = 4;
};

struct Event {
  std::uint32_t block, actor, phase;
  Action action;

  bool touches() const { return action.op != Op::fence && action.op != Op::block_fence; }
  bool is_atomic() const { return action.op == Op::add || action.op == Op::signal; }
};

struct Program {
  std::vector<Action> actions[kBlocks][kActors][kPhases];
  std::vector<Event> trace;  // in the order in which it ran
  std::uint8_t* gm = nullptr;
};

enum class Shape : std::uint8_t { plain, with_flags, many_readers };

/// Most readers of one word tell the last thread that they are done, and it then writes the word.
Program draw_readers(std::mt19937& random) {
  Program program;
  const Action flag{Op::signal, false, 4 * kWords};
  for (auto& block : program.actions) {
    for (auto& actor : block) {
      actor[0] = {{Op::read}, {Op::fence}, flag};
      if (random() % 8 == 0) actor[0].pop_back();
    }
  }
  program.actions[kBlocks - 1][random() % kActors][kPhases - 1] = {flag, {Op::write}};
  return program;
}

Program draw_program(std::mt19937& random, Shape shape) {
  if (shape == Shape::many_readers) return draw_readers(random);
  const bool with_flags = shape == Shape::with_flags;
  Program program;
  for (int left = 2 + random() % 6; left > 0; --left) {
    auto& actions = program.actions[random() % kBlocks][random() % kActors][random() % kPhases];
    const auto op = static_cast<Op>(random() % 3);
    const std::uint32_t bytes = op == Op::add ? 4 : 1U << random() % 3;
    const Action flag{Op::signal, false, static_cast<std::uint32_t>(4 * (kWords + random() % 2))};
    if (with_flags) actions.push_back(flag);
    actions.push_back(
        {op, random() % 3 == 0, static_cast<std::uint32_t>(random() % (8 / bytes)) * bytes, bytes});
    if (with_flags) actions.insert(actions.end(), {{random() % 4 == 0 ? Op::block_fence : Op::fence}, flag});
  }
  return program;
}

void run_thread(Program* program, std::uint8_t* ub) {
  const std::uint32_t actor = threadIdx.x == 40 ? 2 : threadIdx.x < 2 ? threadIdx.x : kActors;
  for (std::uint32_t phase = 0; phase < kPhases; ++phase) {
    for (const Action& action :
         actor < kActors ? program->actions[blockIdx.x][actor][phase] : std::vector<Action>()) {
      std::uint8_t* const place = (action.in_ub ? ub : program->gm) + action.offset;
      // No write leaves its bytes as they were.
      std::uint32_t value = ~std::uint32_t{*place};
      if (action.op == Op::read) simt::load(&value, place, action.bytes, Use::fresh_read);
      if (action.op == Op::write) simt::store(place, &value, action.bytes, Use::write);
      if (action.op == Op::add || action.op == Op::signal) asc_atomic_add(reinterpret_cast<int*>(place), 1);
      if (action.op == Op::fence || action.op == Op::block_fence) simt::fence(action.op == Op::fence);
      program->trace.push_back({blockIdx.x, actor, phase, action});
    }
    asc_syncthreads();
  }
}

/// An event comes before another through program order and barriers, or through a fence, an atomic after it,
/// and a later atomic on the same word.
bool has_race(const std::vector<Event>& trace) {
  const auto in_order = [&](std::size_t a, std::size_t b) {
    return a < b && trace[a].block == trace[b].block &&
           (trace[a].actor == trace[b].actor || trace[a].phase < trace[b].phase);
  };
  const auto overlap = [&](const Event& a, const Event& b) {
    return a.touches() && b.touches() && a.action.in_ub == b.action.in_ub &&
           (!a.action.in_ub || a.block == b.block) && a.action.offset < b.action.offset + b.action.bytes &&
           b.action.offset < a.action.offset + a.action.bytes;
  };
  // The events that each one follows.
  std::vector<std::bitset<64>> after(trace.size());
  for (std::size_t b = 0; b < trace.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      if (in_order(a, b) || (trace[a].is_atomic() && trace[b].is_atomic() && overlap(trace[a], trace[b])))
        (after[b] |= after[a]).set(a);
    }
  }
  const auto ordered = [&](std::size_t a, std::size_t b) {
    for (std::size_t fence = a; fence < b; ++fence) {
      const Op op = trace[fence].action.op;
      const bool reaches = op == Op::fence || (op == Op::block_fence && trace[a].block == trace[b].block);
      if (reaches && in_order(a, fence) && after[b][fence]) return true;
    }
    return in_order(a, b);
  };
  for (std::size_t b = 0; b < trace.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      const bool writes = trace[a].action.op == Op::write || trace[b].action.op == Op::write;
      if (writes && overlap(trace[a], trace[b]) && !ordered(a, b)) return true;
    }
  }
  return false;
}

class ThreadRaces : public testing::TestWithParam<Shape> {};

TEST_P(ThreadRaces, AreFoundExactlyWhenAnOracleFindsOne) {
  std::mt19937 random(18);
  int racy = 0;
  constexpr int kPrograms = 600;
  Bench bench(Arch::dav_3510, {.jitter = 18});
  const auto races = [&] {
    std::uint64_t count = 0;
    for (const Finding& finding : bench.findings()) count += finding.count;
    return count;
  };
  for (int number = 0; number < kPrograms; ++number) {
    Program program = draw_program(random, GetParam());
    program.gm = bench.gm(std::vector<std::uint8_t>(64));
    const std::uint64_t before = races();
    bench.run(
        [&] {
          write_ub(0, std::vector<std::uint8_t>(64));
          asc_vf_call<run_thread>(simt::types::dim3(64), &program, isa::core().ub);
        },
        kBlocks);
    const bool expected = has_race(program.trace);
    ASSERT_EQ(races() != before, expected) << "program " << number << '\n' << bench.report();
    racy += expected ? 1 : 0;
  }
  EXPECT_THAT(racy, testing::AllOf(testing::Gt(kPrograms / 10), testing::Lt(kPrograms * 9 / 10)));
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutFlags, ThreadRaces,
                         testing::Values(Shape::plain, Shape::with_flags, Shape::many_readers));

}  // namespace
}  // namespace ascsim::test
