#include "ascsim/api/reduce.h"

#include <cmath>

#include "ascsim/api/repeat_params.h"
#include "ascsim/api/sync.h"
#include "models/isa/scalar.h"
#include "tests/unit/rearrange/ub_oracle.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using std::uint32_t, std::uint64_t;
using testing::ContainsRegex;

constexpr ReduceType kSum = ReduceType::SUM, kMax = ReduceType::MAX, kMin = ReduceType::MIN;

/// Fills the source area with numbers whose sum depends on the order.
template <class T>
void prepare_numbers(UbOracle& ub) {
  for (uint32_t i = 0; i < kArea; i += sizeof(T)) ub.prepare(kA + i, T((ub.random(0, 2000) - 1000.0F) / 7));
}

/// The sum of `count` terms from `first` on, by halves.
template <class T>
T tree(uint32_t first, uint32_t count, const std::function<T(uint32_t)>& term) {
  if (count == 1) return term(first);
  return T(float(tree(first, count / 2, term)) + float(tree(first + count / 2, count / 2, term)));
}

template <class T>
void check_part_sums(UbOracle& ub) {
  constexpr uint32_t kLanes = 256 / sizeof(T), kPerBlock = kLanes / 8;
  prepare_numbers<T>(ub);
  const auto dst = at<T>(kB), src = at<T>(kA);
  for (int i = 0; i < 18; ++i) {
    const uint32_t part = i % 3 == 0 ? 2 : i % 3 == 1 ? kPerBlock : kLanes;
    const uint32_t mask = ub.random(1, kLanes), repeats = ub.random(1, 4);
    const uint32_t dst_stride = ub.random(1, 3), block_stride = ub.random(1, 2),
                   src_stride = ub.random(0, 17);
    for (uint32_t r = 0; r < repeats; ++r) {
      const std::function<T(uint32_t)> term = [&](uint32_t lane) {
        if (lane >= mask) return T(0);
        return ub.read<T>(kA + (r * src_stride + lane / kPerBlock * block_stride) * 32 +
                          lane % kPerBlock * sizeof(T));
      };
      const uint32_t end = isa::core().arch == Arch::dav_2201 ? mask : kLanes;
      for (uint32_t lane = 0; lane < end; lane += part) {
        ub.write(kB + (r * dst_stride * kLanes + lane) / part * sizeof(T), tree(lane, part, term));
      }
    }
    // The old names forward to the new ones, so this checks both.
    ub.expect([&] {
      if (part == 2) return PairReduceSum(dst, src, repeats, mask, dst_stride, block_stride, src_stride);
      if (part == kPerBlock)
        return BlockReduceSum(dst, src, repeats, mask, dst_stride, block_stride, src_stride);
      RepeatReduceSum(dst, src, repeats, mask, 0, block_stride, dst_stride, src_stride);
    });
  }
}

TEST(Reduce, SumsPairsBlocksAndRepeatsAsTrees) {
  for (const Arch arch : kBothArchs) {
    UbOracle::run(arch, [](UbOracle& ub) {
      check_part_sums<float>(ub);
      check_part_sums<half>(ub);
    });
  }
}

TEST(ReduceRepeat, StoresTheFirstExtremeInEachOrder) {
  UbOracle::run(Arch::dav_2201, [](UbOracle& ub) {
    for (uint32_t i = 0; i < 3 * 128; ++i) ub.prepare(kA + 2 * i, half(ub.random(0, 9) - 5.0F - i / 128 % 2));
    const uint64_t odd_lanes[] = {0xAAAAAAAAAAAAAAAA, 0xAAAAAAAAAAAAAAAA};
    for (uint32_t order = 0; order < 4; ++order) {
      uint16_t places[3];
      for (uint32_t r = 0; r < 3; ++r) {
        const auto lane = [&](uint32_t i) { return ub.read<half>(kA + r * 256 + 2 * i); };
        uint16_t& best = places[r] = 1;
        for (uint16_t i = 1; i < 128; i += 2) best = lane(i) < lane(best) ? i : best;
        if (order < 2)
          ub.write(kB + 4 * r + 2 * order, lane(best)), ub.write(kB + 4 * r + 2 - 2 * order, best);
        if (order == 2) ub.write(kB + 2 * r, lane(best));
        if (order == 3) ub.write<uint32_t>(kB + 4 * r, best);
      }
      ub.expect(
          [&] { WholeReduceMin(at<half>(kB), at<half>(kA), odd_lanes, 3, 1, 1, 8, ReduceOrder(order)); });
      half value, index;
      GetReduceMaxMinCount(value, index);
      EXPECT_EQ(float(value), -6);
      EXPECT_EQ(index.code, 128 + places[1]);
    }
  });
}

TEST(ReduceRepeat, WidensASumOfShorts) {
  UbOracle::run(Arch::dav_3510, [](UbOracle& ub) {
    int32_t sum = 0;
    for (uint32_t i = 0; i < 128; ++i) sum += ub.read<int16_t>(kA + 2 * i);
    ub.write(kB, sum);
    ub.expect([] { ReduceRepeat<kSum>(at<int32_t>(kB), at<int16_t>(kA), 128, 1, 1, 1, 8); });
  });
}

TEST(ReduceDataBlock, SkipsAnEmptyBlockOn2201AndWritesInfinityOn3510) {
  for (const Arch arch : kBothArchs) {
    UbOracle::run(arch, [&](UbOracle& ub) {
      prepare_numbers<float>(ub);
      for (uint32_t block = 0; block < (arch == Arch::dav_2201 ? 11 : 16); ++block) {
        float best = -INFINITY;
        for (uint32_t i = 8 * block; i < std::min(8 * block + 8, 83U); ++i)
          best = std::max(best, ub.read<float>(kA + 4 * i));
        ub.write(kB + 4 * block, best);
      }
      SetMaskCount();
      ub.expect([] { ReduceDataBlock<kMax>(at<float>(kB), at<float>(kA), 83, 1, 1, 1, 8); });
      SetMaskNorm();
    });
  }
}

TEST(ReduceSum, JoinsRepeatsInTheOrderOfEachArchitecture) {
  for (const Arch arch : kBothArchs) {
    UbOracle::run(arch, [&](UbOracle& ub) {
      prepare_numbers<half>(ub);
      for (const uint32_t count : {1, 100, 500, 513, 2049, 4000}) {
        const std::function<half(uint32_t)> term = [&](uint32_t i) {
          return i < count ? ub.read<half>(kA + 2 * i) : half(0);
        };
        half sum = 0;
        if (arch == Arch::dav_2201) {
          for (uint32_t first = 0; first < count; first += 128) sum += tree(first, 128, term);
        } else if (count <= 512) {
          sum = tree<half>(
              0, 128, [&](uint32_t i) { return term(i) + term(i + 128) + term(i + 256) + term(i + 384); });
        } else {
          sum = tree(0, 4096, term);
          ub.scratch(kC, round_up(count / 128 * 2, 32));
        }
        ub.write(kB + 2, sum);
        ub.expect([&] { ReduceSum(at<half>(kB + 2), at<half>(kA), at<half>(kC), count); });
        EXPECT_EQ(GetAccVal<half>().code, sum.code);
        EXPECT_EQ(GetAccVal(), sum.code);
      }
    });
  }
}

TEST(ReduceSum, TakesMoreThan255Repeats) {
  UbOracle::run(Arch::dav_2201, [](UbOracle& ub) {
    prepare_numbers<float>(ub);
    const float row = tree<float>(0, 8, [&](uint32_t i) { return ub.read<float>(kA + 4 * i); });
    ub.write(kB, tree<float>(0, 512, [&](uint32_t r) { return r < 300 ? row : 0; }));
    ub.scratch(kC, 304 * 4);
    ub.expect([] { ReduceSum(at<float>(kB), at<float>(kA), at<float>(kC), 8, 300, 0); });
  });
}

TEST(ReduceSum, OrdersItsScalarStoreWithoutAutomaticSynchronisation) {
  Bench bench(Arch::dav_2201, {.auto_sync = false});
  bench.run([] {
    write_ub(kA, std::vector<float>(288, 1));
    ReduceSum(at<float>(kB), at<float>(kA), at<float>(kC), 288);
    ReduceRepeat<kMax>(at<float>(kD), at<float>(kB), 1, 1, 1, 1, 8);
    EXPECT_EQ(read_ub<float>(kD, 1)[0], 288);
  });
  EXPECT_EQ(bench.report(), "");
}

TEST(ReduceSum, OfUnwrittenBytesIsReportedWhenItIsUsed) {
  for (const Arch arch : kBothArchs) {
    for (const int count : {40, 64}) {
      Bench bench(arch);
      bench.run([&] {
        write_ub(kA, std::vector<float>(40, 1));
        ReduceSum(at<float>(kB), at<float>(kA), at<float>(kC), count);
        at<float>(kB).GetValue(0);
      });
      EXPECT_THAT(bench.report(), ContainsRegex(count == 40 ? "^$" : "^uninitialized: .*computed from"));
    }
  }
}

template <class T>
void check_extremes(UbOracle& ub) {
  constexpr uint32_t kCount = 777;
  const auto lane = [&](uint32_t i) { return ub.read<T>(kA + i * sizeof(T)); };
  for (const bool largest : {true, false}) {
    uint32_t best = 0;
    for (uint32_t i = 0; i < kCount; ++i)
      best = (largest ? lane(i) > lane(best) : lane(i) < lane(best)) ? i : best;
    ub.write(kB, lane(best));
    ub.write(kB + sizeof(T), T(best));
    ub.expect([&] {
      largest ? ReduceMax(at<T>(kB), at<T>(kA), {}, kCount, true)
              : ReduceMin(at<T>(kB), at<T>(kA), {}, kCount, true);
    });
  }
}

TEST(ReduceMax, AndReduceMinNeedNoScratchOn3510) {
  UbOracle::run(Arch::dav_3510, [](UbOracle& ub) {
    check_extremes<int16_t>(ub);
    check_extremes<int32_t>(ub);
    check_extremes<uint64_t>(ub);
  });
}

TEST(ReduceMax, UsesTheDocumentedScratchSizesOn2201) {
  UbOracle::run(Arch::dav_2201, [](UbOracle& ub) {
    prepare_numbers<half>(ub);
    ub.prepare(kA + 2 * 114, half(500));
    for (const auto& [repeats, bytes] : {std::pair(4, 64), {65, 352}, {255, 1088}}) {
      for (uint32_t i = 0; i < 128; ++i) ub.read<half>(kA + 2 * i);
      ub.write(kB, half(500));
      ub.write<uint16_t>(kB + 2, 114);
      ub.scratch(kC, bytes);
      ub.expect([n = repeats] { ReduceMax(at<half>(kB), at<half>(kA), at<half>(kC), 128, n, 0, true); });
    }
  });
}

TEST(Reduce, TreatsNanAndOverflowAsTheVendorsTablesDo) {
  Bench bench(Arch::dav_2201);
  bench.run([] {
    const auto dst = at<half>(kB), src = at<half>(kA), scratch = at<half>(kC);
    std::vector<half> ones(256, half(1));
    ones[0] = half(NAN);
    write_ub(kA, ones);
    ReduceMin(dst, src, scratch, 256);
    EXPECT_TRUE(std::isnan(float(dst.GetValue(0))));

    isa::core().ctrl ^= 1ULL << 48;  // saturate
    ReduceMax(dst, src, scratch, 256);
    EXPECT_EQ(float(dst.GetValue(0)), 1);
    ReduceSum(dst, src, scratch, 256);
    EXPECT_EQ(float(dst.GetValue(0)), 254);
    write_ub(kA, std::vector<half>{60000, 60000, -30000, 100});
    ReduceDataBlock<kSum>(dst, src, 4, 1, 1, 1, 8);
    EXPECT_EQ(float(dst.GetValue(0)), float(half(65504 + float(half(-29900)))));
  });
  EXPECT_EQ(bench.report(), "");
}

TEST(Reduce, ReportsMisuseByName) {
  const auto a = at<float>(kA), b = at<float>(kB);
  const auto check = [](const char* finding, const std::function<void()>& kernel) {
    EXPECT_THAT(findings_of(Arch::dav_2201, kernel), ContainsRegex(finding));
  };
  check("^$", [&] { ReduceRepeat<kSum>(a, a, 64, 20, 1, 1, 8); });
  check("overlap: ReduceRepeat: repeat 1 reads", [&] { ReduceRepeat<kSum>(a[64], a, 64, 2, 1, 1, 8); });
  check("bad-argument: ReduceRepeat: repeatTime is 256", [&] { ReduceRepeat<kSum>(b, a, 8, 256, 1, 1, 1); });
  check("misaligned: ReduceRepeat writes dst", [&] { ReduceRepeat<kMin>(b[1], a, 64, 1, 1, 1, 8); });
  check("unsupported: ReducePairElem", [&] { ReducePairElem<kMax>(b, a, 64, 1, 1, 1, 8); });
  check("unsupported: ReduceSum does not take int32_t",
        [] { ReduceSum(at<int32_t>(kB), at<int32_t>(kA), {}, 8); });
  check("out-of-bounds: ReduceMax writes sharedTmpBuffer",
        [&] { ReduceMax(b, a, at<float>(kD - 32), 1024); });
}

}  // namespace
}  // namespace ascsim::test
