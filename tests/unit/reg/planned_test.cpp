// A function that runs often is planned: its trips run side by side, and its fixed masks are worked out
// ahead. Its results and its accesses must stay those of the first run.
#include <algorithm>
#include <tuple>
#include <vector>

#include "models/vf/vector_function.h"
#include "tests/unit/reg/vf_test.h"

namespace ascsim::test {
namespace {

constexpr uint32_t kLanes = 64;
constexpr uint32_t kVariables = 3;
constexpr uint32_t kElements = 4096;
constexpr int kRuns = 6;

struct Statement {
  enum class Kind { load, broadcast, store, add, adds, max, select, compare, count } kind;
  enum class Under { all, tail, few, data, count } under;
  uint32_t dst, a, b;
  uint32_t first, stride;  // of an access, in elements
};

struct Loop {
  std::vector<Statement> body;
  uint32_t trips;
  uint32_t count;  // that the tail masks share out
  uint32_t few;
};

Loop any_loop(std::mt19937& random) {
  const auto below = [&](auto limit) {
    return static_cast<decltype(limit)>(random() % static_cast<uint32_t>(limit));
  };
  Loop loop{{}, 1 + below(26U), 0, below(kLanes)};
  loop.count = loop.trips * kLanes - below(std::min(2U, loop.trips) * kLanes);
  // Half of them store to another place than they load from.
  const uint32_t out = below(2U) * kElements / 2;
  for (uint32_t left = 3 + below(10U); left > 0; --left) {
    const auto kind = left == 1 ? Statement::Kind::store : below(Statement::Kind::count);
    loop.body.push_back({kind, below(Statement::Under::count), below(kVariables), below(kVariables),
                         below(kVariables),
                         (kind == Statement::Kind::store ? out : 0) + below(3U) * below(9U) * 8,
                         below(4U) == 0 ? below(10U) * 8 : kLanes});
  }
  return loop;
}

void record(const Loop& loop) {
  const isa::VfScope scope;
  RegTensor<float> values[kVariables];
  uint32_t few = loop.few;
  uint32_t count = loop.count;
  MaskReg masks[] = {CreateMask<float>(), {}, UpdateMask<float>(few), CreateMask<float, MaskPattern::M3>()};
  for (auto& value : values) Duplicate(value, 1.0F, masks[0]);
  for (uint32_t trip = 0; trip < loop.trips; ++trip) {
    masks[1] = UpdateMask<float>(count);
    for (const Statement& each : loop.body) {
      auto &dst = values[each.dst], &a = values[each.a], &b = values[each.b];
      MaskReg& mask = masks[static_cast<int>(each.under)];
      float* const place = ub<float>(0) + each.first + trip * each.stride;
      switch (each.kind) {
        case Statement::Kind::load: LoadAlign(dst, place); break;
        case Statement::Kind::broadcast: LoadAlign<float, LoadDist::DIST_BRC_B32>(dst, place); break;
        case Statement::Kind::store:
          LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();
          StoreAlign(place, a, mask);
          LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();
          break;
        case Statement::Kind::add: Add(dst, a, b, mask); break;
        case Statement::Kind::adds: Adds(dst, a, static_cast<float>(trip - trip % 3), mask); break;
        case Statement::Kind::max: Max(dst, a, b, mask); break;
        case Statement::Kind::select: Select(dst, a, b, mask); break;
        default: Compare<float, CMPMODE::LT>(masks[3], a, b, mask);
      }
    }
  }
}

void run_on_the_host(const Loop& loop, std::vector<float>& memory) {
  std::vector<std::vector<float>> values(kVariables, std::vector<float>(kLanes, 1));
  std::vector<bool> by_data(kLanes);
  for (uint32_t lane = 0; lane < kLanes; lane += 3) by_data[lane] = true;
  for (uint32_t trip = 0; trip < loop.trips; ++trip) {
    for (const Statement& each : loop.body) {
      float* const place = &memory[each.first + trip * each.stride];
      for (uint32_t lane = 0; lane < kLanes; ++lane) {
        const bool masks[] = {true, trip * kLanes + lane < loop.count, lane < loop.few, by_data[lane]};
        const bool active = masks[static_cast<int>(each.under)];
        const float a = values[each.a][lane];
        const float b = values[each.b][lane];
        float& dst = values[each.dst][lane];
        switch (each.kind) {
          case Statement::Kind::load: dst = place[lane]; break;
          case Statement::Kind::broadcast: dst = place[0]; break;
          case Statement::Kind::store: place[lane] = active ? a : place[lane]; break;
          case Statement::Kind::add: dst = active ? a + b : 0; break;
          case Statement::Kind::adds: dst = active ? a + static_cast<float>(trip - trip % 3) : 0; break;
          case Statement::Kind::max: dst = active ? std::max(a, b) : 0; break;
          case Statement::Kind::select: dst = active ? a : b; break;
          default: by_data[lane] = active && a < b;
        }
      }
    }
  }
}

struct Accesses : Observer {
  using List = std::vector<std::tuple<uint64_t, uint64_t, uint64_t, Mode>>;
  std::vector<List> of_runs;
  bool planned = false;

  void on_retire(Place /*place*/, const Step& step) override {
    const auto* function = isa::VectorFunction::from(step.instruction.get());
    if (function == nullptr) return;
    planned = function->plan().calls.has_value();
    List& list = of_runs.emplace_back();
    for (const isa::Touch& touch : function->touched())
      list.emplace_back(touch.op, touch.offset, touch.bytes, touch.mode);
    for (const isa::Access& access : function->footprint())
      list.emplace_back(access.region.runs(), access.region.offset, access.region.bytes, access.mode);
  }
};

TEST(PlannedLoops, ComputeWhatAHostLoopDoesAndKeepTheirAccesses) {
  std::mt19937 random(3);
  Accesses accesses;
  Bench bench(Arch::dav_3510, {.observer = &accesses});
  for (int round = 0; round < 300; ++round) {
    const Loop loop = any_loop(random);
    std::vector<float> before(kElements);
    for (float& value : before) value = static_cast<float>(random() % 1000 + 1);
    std::vector<float> expected = before;
    run_on_the_host(loop, expected);

    accesses.of_runs.clear();
    std::vector<std::vector<float>> results;
    bench.run([&] {
      for (int run = 0; run < kRuns; ++run) {
        write_ub(0, before);
        record(loop);
        results.push_back(read_ub<float>(0, kElements));
      }
    });
    ASSERT_TRUE(accesses.planned);
    for (int run = 0; run < kRuns; ++run) {
      ASSERT_TRUE(results.at(run) == expected) << "round " << round << " run " << run;
      ASSERT_EQ(accesses.of_runs.at(run), accesses.of_runs[0]) << "round " << round << " run " << run;
    }
  }
  EXPECT_EQ(bench.report(), "");
}

TEST_F(VfTest, ALoadThatComesTooSoonFindsTheOldBytesOnEveryRun) {
  for (int run_number = 0; run_number < kRuns; ++run_number) {
    run([] {
      auto first = loaded<RegTensor<uint32_t>>(kA);
      store_whole(first, kB);
      RegTensor<uint32_t> second;
      LoadAlign(second, ub<uint32_t>(kB));
      store_whole(second);
    });
    want_copy(kB, kA, 256);
    want_copy(kOut, kB, 256);
    ASSERT_EQ(difference(), "") << "run " << run_number;
  }
  EXPECT_REPORTED("race");
}

}  // namespace
}  // namespace ascsim::test
