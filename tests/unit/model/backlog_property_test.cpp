// The host moves long instructions' bytes late, out of order and on several threads. No program may be able
// to tell.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <vector>

#include "ascsim/dialect.h"
#include "kernel_operator.h"
#include "models/isa/scalar.h"
#include "tests/support/bench.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using Words = std::vector<std::int32_t>;

// In 32-bit words.
constexpr std::uint32_t kTile = 1024;
constexpr std::uint32_t kUb = 24 * kTile;
constexpr std::uint64_t kGmTiles = 6;  // for each core

struct Call {
  enum class Kind { load, store, add, adds, duplicate } kind;
  std::uint32_t count;
  std::uint32_t dst;
  std::uint32_t a;
  std::uint32_t b;
  std::uint32_t gm_byte;

  Pipe pipe() const { return kind == Kind::load ? Pipe::mte2 : kind == Kind::store ? Pipe::mte3 : Pipe::v; }
};

/// Mostly whole tiles, used as a pipeline would use them, among halves, short calls and odd GM addresses.
std::vector<Call> random_calls(std::mt19937& random, Range gm_tiles, int count_of_calls) {
  const std::uint32_t tiles = random() % 4 == 0 ? kUb / kTile : 4;
  const bool tidy = random() % 2 == 0;
  std::vector<Call> calls;
  std::uint32_t last = 0;
  for (int i = 0; i < count_of_calls; ++i) {
    const bool whole = random() % (tidy ? 16 : 2) != 0;
    const std::uint32_t count = whole ? kTile : random() % 4 == 0 ? 64 : kTile / 2;
    const auto place = [&] {
      return static_cast<std::uint32_t>(random() % tiles * kTile + (whole ? 0 : random() % 2 * kTile / 2));
    };
    const std::uint64_t skew = whole ? 0 : random() % 3 == 0 ? random() % 32 : random() % 2 * kTile * 2;
    const std::uint64_t gm_byte = (gm_tiles.begin + random() % gm_tiles.size()) * kTile * 4 + skew;
    const auto kind = static_cast<Call::Kind>(random() % 9 / 2);
    const std::uint32_t a = whole && random() % 2 == 0 ? last / kTile * kTile : place();
    calls.push_back({kind, count, last = place(), a, place(), static_cast<std::uint32_t>(gm_byte)});
  }
  return calls;
}

void issue(const Call& call, std::uint8_t* gm) {
  const auto local = [&](std::uint32_t word) {
    return LocalTensor<std::int32_t>(TPosition::VECCALC, word * 4, call.count);
  };
  const auto bytes = [&](std::uint32_t word) { return local(word).ReinterpretCast<std::uint8_t>(); };
  GlobalTensor<std::uint8_t> global;
  global.SetGlobalBuffer(gm + call.gm_byte);
  const auto scalar = static_cast<std::int32_t>(call.gm_byte);
  switch (call.kind) {
    case Call::Kind::load: return DataCopy(bytes(call.dst), global, call.count * 4);
    case Call::Kind::store: return DataCopy(global, bytes(call.a), call.count * 4);
    case Call::Kind::add: return Add(local(call.dst), local(call.a), local(call.b), call.count);
    case Call::Kind::adds: return Adds(local(call.dst), local(call.a), scalar, call.count);
    case Call::Kind::duplicate: return Duplicate(local(call.dst), scalar, call.count);
  }
}

void on_the_host(const Call& call, Words& ub, Words& gm) {
  std::uint8_t* const global = reinterpret_cast<std::uint8_t*>(gm.data()) + call.gm_byte;
  if (call.kind == Call::Kind::load) std::memcpy(&ub[call.dst], global, call.count * 4);
  if (call.kind == Call::Kind::store) std::memcpy(global, &ub[call.a], call.count * 4);
  auto* const words = reinterpret_cast<std::uint32_t*>(ub.data());
  for (std::uint32_t i = 0; i < call.count && call.pipe() == Pipe::v; ++i) {
    const std::uint32_t a = call.kind == Call::Kind::duplicate ? 0 : words[call.a + i];
    words[call.dst + i] = a + (call.kind == Call::Kind::add ? words[call.b + i] : call.gm_byte);
  }
}

/// Only flags between the pipes: a wait on the scalar unit would bring memory up to date.
void run_in_order(const std::vector<Call>& calls, std::uint8_t* gm) {
  Pipe last = calls.front().pipe();
  for (const Call& call : calls) {
    if (call.pipe() == last) {
      isa::issue(isa::Sync::barrier(last));
    } else {
      isa::issue(isa::Sync::set_flag(last, call.pipe(), 0));
      isa::issue(isa::Sync::wait_flag(last, call.pipe(), 0));
    }
    issue(call, gm);
    last = call.pipe();
  }
}

struct Endings : Observer {
  std::vector<std::uint32_t> blocks;
  void on_retire(Place place, const Step& step) override {
    if (step.instruction) blocks.push_back(place.block);
  }
};

/// `calls` has a list for each core.
void expect_memory_as_if_moved_at_once(const std::vector<std::vector<Call>>& calls,
                                       BenchOptions options = {}) {
  std::mt19937 random(1);
  const auto noise = [&](std::size_t count) {
    Words words(count);
    std::ranges::generate(words, random);
    return words;
  };
  Words gm = noise(Bench::kCores * kGmTiles * kTile);
  std::vector<Words> ubs(calls.size());
  for (Words& ub : ubs) ub = noise(kUb);

  Endings endings;
  options.check = false;
  options.observer = &endings;
  Bench bench(Arch::dav_2201, options);
  std::int32_t* const device_gm = bench.gm(gm);
  std::vector<Words> device_ubs(calls.size());
  const auto kernel = [&] {
    const auto block = static_cast<std::size_t>(GetBlockIdx());
    write_ub(0, ubs[block]);
    run_in_order(calls[block], reinterpret_cast<std::uint8_t*>(device_gm));
    device_ubs[block] = read_ub<std::int32_t>(0, kUb);
  };
  ASSERT_TRUE(bench.run(kernel, calls.size()).finished) << bench.report();

  std::vector<std::size_t> done(calls.size());
  for (const std::uint32_t block : endings.blocks)
    on_the_host(calls[block].at(done[block]++), ubs[block], gm);
  EXPECT_EQ(bench.report(), "");
  EXPECT_TRUE(std::equal(gm.begin(), gm.end(), device_gm));
  EXPECT_TRUE(ubs == device_ubs);
}

/// Each core's part of GM starts `spacing` tiles after the last one's.
void check_random_programs(std::uint32_t count, std::uint64_t spacing, const BenchOptions& options = {},
                           int calls_per_core = 120) {
  for (std::uint32_t seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<std::vector<Call>> calls(Bench::kCores);
    for (std::uint64_t core = 0; core < Bench::kCores; ++core)
      calls[core] = random_calls(random, {core * spacing, core * spacing + kGmTiles}, calls_per_core);
    expect_memory_as_if_moved_at_once(calls, options);
  }
}

TEST(DataBacklog, CoresWithGmOfTheirOwnLeaveMemoryAsAHostLoopDoes) { check_random_programs(60, kGmTiles); }

TEST(DataBacklog, TheNumberOfThreadsChangesNothing) {
  for (const std::uint32_t threads : {1, 2, 4})
    check_random_programs(2, kGmTiles, {.threads = threads}, 1500);
}

TEST(DataBacklog, TheSelfCheckDoesWithoutIt) {
  check_random_programs(10, kGmTiles / 2, {.self_check = true});
}

TEST(DataBacklog, CoresThatShareGmSeeEachOtherInTheOrderInWhichTheirCopiesEnd) {
  check_random_programs(20, kGmTiles / 2);
}

TEST(DataBacklog, AnEarlyLoadDoesNotSeeAnotherCoresLateStore) {
  const Call busy{Call::Kind::add, kTile};
  std::vector<std::vector<Call>> calls(2, std::vector(100, busy));
  calls[0].back() = {.kind = Call::Kind::store, .count = kTile, .gm_byte = kTile * 2};
  calls[1][1] = {.kind = Call::Kind::load, .count = kTile, .dst = kTile};
  calls[1].resize(200, busy);
  expect_memory_as_if_moved_at_once(calls);
  expect_memory_as_if_moved_at_once({calls[1], calls[0]});
}

TEST(DataBacklog, ManyLoadsThatNothingReadsAllReachUb) {
  std::vector<Call> loads;
  for (std::uint32_t word = 0; word < kUb; word += kTile)
    loads.push_back({.kind = Call::Kind::load, .count = kTile, .dst = word, .gm_byte = word});
  expect_memory_as_if_moved_at_once({loads});
}

}  // namespace
}  // namespace ascsim::test
