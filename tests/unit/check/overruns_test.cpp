// Raw and Reg:: accesses that leave their buffer, and correct ones that look much the same.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "ascsim/origins.h"
#include "kernel_operator.h"
#include "sim/session/simulation.h"
#include "tests/support/bench.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using isa::VfLoop;
using testing::HasSubstr;

constexpr int kLanes = 64;

/// Three written buffers, side by side.
struct Buffers {
  explicit Buffers(std::uint32_t count, std::uint32_t next_count = 4096)
      : before(TPosition::VECCALC, 0, 1024),
        own(TPosition::VECCALC, 4096, count),
        next(TPosition::VECCALC, 4096 + count * 4, next_count) {
    for (const auto& tensor : {before, own, next}) Duplicate(tensor, 0.0F, tensor.GetSize());
    PipeBarrier<PIPE_ALL>();
  }

  LocalTensor<float> before;
  LocalTensor<float> own;
  LocalTensor<float> next;
};

float* pointer(const LocalTensor<float>& tensor) { return reinterpret_cast<float*>(tensor.GetPhyAddr()); }

/// What the hooks do for a dereference.
void touch(const float* element, Mode mode = Mode::write) {
  isa::access_ub(isa::UbRef::at(isa::ub_target(element, "", 4)), 4, mode, isa::ScalarPath::pointer);
}

void store(float* to, std::uint32_t count = kLanes) {
  Reg::RegTensor<float> value;
  Reg::MaskReg mask = Reg::UpdateMask<float>(count);
  Reg::Duplicate(value, 1.0F);
  Reg::StoreAlign(to, value, mask);
}

/// A loop as the rewriter marks it.
template <class Body>
void loop(int trips, Body&& body) {
  const VfLoop marks;
  for (int trip = 0; trip < trips; ++trip) {
    marks.trip();
    body(trip);
  }
}

/// As a run does, it takes a second look if a pointer has no known buffer.
std::string overruns(Arch arch, const std::function<void()>& kernel) {
  Bench bench(arch);
  const bool finished = bench.run(kernel).finished;
  std::vector<Finding> findings = bench.findings();
  if (finished && bench.simulation().doubtful_pointer()) findings = bench.simulation().retrace({}, kernel);
  std::string messages;
  for (const Finding& finding : findings) {
    if (finding.kind == Kind::out_of_bounds || finding.kind == Kind::limit)
      messages += std::string(name(finding.severity)) + ": " + finding.message + "\n";
  }
  return messages;
}

std::string overruns(const std::function<void()>& kernel) { return overruns(Arch::dav_3510, kernel); }

int pick(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

/// Rows of unrolled, gapped stores, in a loop inside the function or around it.
RC_GTEST_PROP(Overruns, ANestOfStoresIsReportedExactlyIfItIsTooLong, ()) {
  const int rows = pick(2, 4);
  const int columns = pick(1, 3);
  const int unroll = pick(1, 2);
  const int pitch = (columns * unroll + pick(0, 1)) * kLanes;
  const int extra_rows = pick(0, 2);
  const bool around = pick(0, 1) == 1;
  const bool next_is_used = pick(0, 1) == 1;
  const std::string found = overruns([&] {
    const Buffers ub(rows * pitch);
    if (next_is_used) pointer(ub.next);
    float* const base = pointer(ub.own);
    const auto row = [&](int number) {
      const isa::VfScope function;
      loop(columns, [&](int column) {
        for (int part = 0; part < unroll; ++part)
          store(base + number * pitch + (column * unroll + part) * kLanes);
      });
    };
    std::optional<isa::VfScope> function;
    if (!around) function.emplace();
    loop(rows + extra_rows, row);
  });
  RC_ASSERT(found.empty() == (extra_rows == 0));
}

RC_GTEST_PROP(Overruns, ANestOfScalarAccessesIsReportedExactlyIfItIsTooLong, ()) {
  const int rows = pick(2, 4) * 8;
  const int columns = pick(1, 3);
  const int stride = pick(1, 2);
  const int pitch = columns * stride + pick(0, 2);
  const int extra_rows = pick(0, 2);
  const Mode mode = pick(0, 1) == 0 ? Mode::read : Mode::write;
  const bool next_is_used = pick(0, 1) == 1;
  const std::string found = overruns([&] {
    const Buffers ub(rows * pitch);
    if (next_is_used) pointer(ub.next);
    const float* const base = pointer(ub.own);
    for (int row = 0; row < rows + extra_rows; ++row) {
      for (int column = 0; column < columns; ++column) touch(base + row * pitch + column * stride, mode);
    }
  });
  RC_ASSERT(found.empty() == (extra_rows == 0));
}

TEST(Overruns, ALoopOverNeighbouringBuffersIsNone) {
  for (const int vectors : {1, 3}) {
    EXPECT_EQ(overruns([&] {
                const Buffers ub(vectors * kLanes, vectors * kLanes);
                float* const both[] = {pointer(ub.own), pointer(ub.next)};
                for (int pass = 0; pass < 4; ++pass) {
                  for (int i = 0; i < vectors * kLanes; ++i) touch(both[pass % 2] + i);
                }
                for (int tile = 0; tile < 4; ++tile) {
                  const isa::VfScope function;
                  loop(vectors, [&](int i) { store(both[tile % 2] + i * kLanes); });
                }
                const isa::VfScope function;
                loop(2, [&](int which) { loop(vectors, [&](int i) { store(both[which] + i * kLanes); }); });
                loop(vectors, [&](int i) { loop(2, [&](int which) { store(both[which] + i * kLanes); }); });
              }),
              "");
  }
}

/// Pointers to two neighbours of one size, followed by the rewriter or by tags, and an index that may lead
/// anywhere.
RC_GTEST_PROP(Overruns, APointerIsReportedExactlyIfItLeavesItsBuffer, ()) {
  const int vectors = pick(1, 3);
  const bool by_registers = pick(0, 1) == 1;
  const bool is_rewritten = pick(0, 1) == 1;
  const int reach = pick(0, 1) * vectors;
  const auto steps = *rc::gen::container<std::vector<std::pair<int, int>>>(
      pick(1, 6),
      rc::gen::pair(rc::gen::element(0, 1), rc::gen::resize(100, rc::gen::inRange(-reach, vectors + reach))));
  const std::string found = overruns([&] {
    const Buffers ub(vectors * kLanes, vectors * kLanes);
    const origins::Origin origin[3]{};
    float* const both[] = {origins::taken(origin[0], pointer(ub.own)),
                           origins::taken(origin[1], pointer(ub.next))};
    std::optional<isa::VfScope> function;
    if (by_registers) function.emplace();
    for (const auto& [which, vector] : steps) {
      float* const at = both[which] + vector * kLanes;
      const origins::Origin& told = is_rewritten ? origin[which] : origin[2];
      by_registers ? store(origins::operand(told, at)) : touch(&origins::element(told, *at));
    }
  });
  RC_ASSERT(found.empty() == std::ranges::all_of(steps, [&](const auto& step) {
              return step.second >= 0 && step.second < vectors;
            }));
}

TEST(Overruns, ARunFromAPlainNumberIntoTheNextBufferGetsAWarning) {
  for (const bool by_registers : {false, true}) {
    for (const int count : {kLanes, 2 * kLanes}) {
      const std::string found = overruns([&] {
        const Buffers ub(kLanes, kLanes);
        auto* const base = reinterpret_cast<float*>(isa::ub_pointer(isa::UbRef::at(4096)));
        std::optional<isa::VfScope> function;
        if (by_registers) function.emplace();
        for (int i = 0; i < count; i += by_registers ? kLanes : 1)
          by_registers ? store(base + i) : touch(base + i);
      });
      EXPECT_EQ(found.substr(0, 8), count == kLanes ? "" : "warning:") << found;
    }
  }
}

TEST(Overruns, AStridedAndGappedRunFromAPlainNumberGetsAWarning) {
  for (const int rows : {4, 5}) {
    const std::string found = overruns([&] {
      const Buffers ub(kLanes, kLanes);
      auto* const base = reinterpret_cast<float*>(isa::ub_pointer(isa::UbRef::at(4096)));
      for (int i = 0; i < rows * 3; ++i) touch(base + i / 3 * 16 + i % 3 * 2);
    });
    EXPECT_EQ(found.substr(0, 8), rows == 4 ? "" : "warning:") << found;
  }
}

TEST(Overruns, ADistanceToAnotherBufferLeadsThere) {
  for (const int index : {kLanes - 1, kLanes}) {
    const std::string found = overruns([&] {
      const Buffers ub(kLanes);
      const float* const base = pointer(ub.before);
      touch(base + static_cast<std::int32_t>(pointer(ub.own) - base) + index);
    });
    EXPECT_EQ(found.substr(0, 6), index < kLanes ? "" : "error:") << found;
  }
}

TEST(Overruns, BlocksAndLaunchesThatLeaveOneTrailShareOneReplay) {
  Bench bench(Arch::dav_3510);
  std::vector<std::int64_t> ran;
  const std::function<void()> kernel = [&] {
    ran.push_back(GetBlockIdx());
    const Buffers ub(kLanes);
    pointer(ub.next);
    touch(pointer(ub.own) + GetBlockIdx() / 7);
  };
  bench.run(kernel, 8);
  ran.clear();
  EXPECT_TRUE(bench.simulation().retrace({.blocks = 8}, kernel).empty());
  EXPECT_THAT(ran, testing::UnorderedElementsAre(testing::Lt(7), 7));
  bench.run(kernel, 8);
  EXPECT_FALSE(bench.simulation().doubtful_pointer());
}

TEST(Overruns, ALoadThatWasHarmlessInManyTilesIsStillExamined) {
  for (const int last_count : {8, 9}) {
    const std::string found = overruns([&] {
      const Buffers ub(8);
      float* const from = pointer(ub.own);
      auto* const limits = reinterpret_cast<std::int32_t*>(pointer(ub.next));
      float* const to = pointer(ub.before);
      for (int tile = 0; tile < 40; ++tile) {
        Duplicate(ub.next.ReinterpretCast<std::int32_t>(), tile == 39 ? last_count : 8, kLanes);
        const isa::VfScope function;
        Reg::RegTensor<float> value;
        Reg::RegTensor<std::int32_t> lane, limit;
        Reg::MaskReg active, all = Reg::CreateMask<float>();
        Reg::Arange(lane, 0);
        Reg::LoadAlign(limit, limits);
        Reg::Compare<std::int32_t, CMPMODE::LT>(active, lane, limit, all);
        Reg::LoadAlign(value, from);
        Reg::StoreAlign(to, value, active);
      }
    });
    EXPECT_EQ(found.empty(), last_count == 8) << found;
  }
}

TEST(Overruns, EveryAccessOfALongFunctionIsFollowedAcrossCalls) {
  for (const int calls : {3, 4}) {
    const std::string found = overruns([&] {
      const Buffers ub(3 * kLanes);
      pointer(ub.next);
      float* const fixed = pointer(ub.before);
      float* const base = pointer(ub.own);
      for (int call = 0; call < calls; ++call) {
        const isa::VfScope function;
        for (int unrolled = 0; unrolled <= 100; ++unrolled)
          store(unrolled < 100 ? fixed : base + call * kLanes);
      }
    });
    EXPECT_EQ(found.empty(), calls == 3) << found;
  }
}

TEST(Overruns, ABufferOfOneRegisterShowsByItsSecondTrip) {
  EXPECT_THAT(overruns([] {
                const Buffers ub(kLanes);
                pointer(ub.next);
                float* const base = pointer(ub.own);
                const isa::VfScope function;
                loop(2, [&](int i) { store(base + i * kLanes); });
              }),
              HasSubstr("past the end of its buffer of 256 bytes"));
}

TEST(Overruns, OnlyActiveLanesCount) {
  for (const std::uint32_t count : {72, 73}) {
    const std::string found = overruns([&] {
      const Buffers ub(72);
      float* const base = pointer(ub.own);
      const isa::VfScope function;
      loop(3, [&](int i) { store(base + i * kLanes, std::max<int>(0, count - i * kLanes)); });
    });
    EXPECT_EQ(found.empty(), count == 72) << found;
  }
}

TEST(Overruns, ALoadFromABufferThatNoPointerLeadsToIsReported) {
  EXPECT_THAT(overruns([] {
                const Buffers ub(kLanes);
                float* const from = pointer(ub.own);
                float* const to = pointer(ub.before);
                const isa::VfScope function;
                Reg::RegTensor<float> value;
                Reg::MaskReg all = Reg::CreateMask<float>();
                Reg::LoadAlign(value, from + kLanes);
                Reg::StoreAlign(to, value, all);
              }),
              HasSubstr("Reg::LoadAlign reads UB [0x1100, 0x1200), past the end"));
}

TEST(Overruns, ALoadMayReachPastItsBufferIfThoseLanesAreNeverUsed) {
  for (const bool by_blocks : {true, false}) {
    const std::string found = overruns([&] {
      const Buffers ub(8);
      auto* const indices = reinterpret_cast<std::uint32_t*>(pointer(ub.own));
      float* const table = pointer(ub.next);
      float* const to = pointer(ub.before);
      const isa::VfScope function;
      Reg::RegTensor<std::uint32_t> index;
      Reg::RegTensor<float> value;
      Reg::MaskReg all = Reg::CreateMask<float>();
      Reg::LoadAlign(index, indices);
      by_blocks ? Reg::GatherB(value, table, index, all) : Reg::Gather(value, table, index, all);
      Reg::StoreAlign(to, value, all);
    });
    EXPECT_EQ(found.empty(), by_blocks) << found;
  }
}

TEST(Overruns, ACallOfTheCApiStaysInTheBufferOfItsPointer) {
  for (const std::uint32_t count : {kLanes, kLanes + 8}) {
    const std::string found = overruns(Arch::dav_2201, [&] {
      const Buffers ub(kLanes);
      vadds(pointer(ub.own), pointer(ub.next), 1.0F, ceil_div(count, kLanes), 1, 1, 8, 8);
    });
    EXPECT_EQ(found.empty(), count == kLanes) << found;
  }
}

TEST(Overruns, ANegativeOffsetIsCalledThat) {
  EXPECT_THAT(overruns([] { touch(pointer(Buffers(kLanes).own) - 1); }), HasSubstr("the offset is negative"));
  EXPECT_THAT(overruns([] { touch(pointer(Buffers(kLanes).before) - 1); }),
              HasSubstr("the offset is negative"));
  EXPECT_THAT(overruns([] { Buffers(kLanes).own.GetValue(-2); }),
              HasSubstr("the offset is negative (-8 bytes)"));
}

}  // namespace
}  // namespace ascsim::test
