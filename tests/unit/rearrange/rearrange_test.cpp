#include <algorithm>
#include <numeric>

#include "ascsim/api/gather.h"
#include "ascsim/api/sort.h"
#include "ascsim/api/transpose.h"
#include "tests/unit/rearrange/ub_oracle.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using std::uint32_t, std::uint64_t;
using testing::ContainsRegex;

constexpr int kCases = 20;

TEST(Copy, MovesTheMaskedLanesWithAnyStrides) {
  for (const Arch arch : kBothArchs) {
    UbOracle::run(arch, [](UbOracle& ub) {
      for (int i = 0; i < kCases; ++i) {
        const uint64_t mask[] = {ub.random(1, 1U << 30) * 0x100000001ULL, ub.random(0, 1U << 30)};
        const uint32_t repeats = ub.random(1, 5);
        const CopyRepeatParams p(ub.random(1, 2), ub.random(0, 3), 16, ub.random(0, 9));
        for (uint32_t r = 0; r < repeats; ++r) {
          for (uint32_t lane = 0; lane < 128; ++lane) {
            if ((mask[lane / 64] >> lane % 64 & 1) == 0) continue;
            ub.move(kB + (r * p.dstRepeatSize + lane / 16 * p.dstStride) * 32 + lane % 16 * 2,
                    kA + (r * p.srcRepeatSize + lane / 16 * p.srcStride) * 32 + lane % 16 * 2, 2);
          }
        }
        ub.expect([&] { Copy(at<half>(kB), at<half>(kA), mask, repeats, p); });
      }
    });
  }
}

TEST(Copy, CountsOneRepeatInCounterMode) {
  UbOracle::run(Arch::dav_2201, [](UbOracle& ub) {
    SetMaskCount();
    for (int i = 0; i < kCases; ++i) {
      const uint32_t count = ub.random(1, 150), repeats = ub.random(1, 4);
      const CopyRepeatParams p(ub.random(1, 2), ub.random(0, 8), 40, ub.random(0, 9));
      for (uint32_t r = 0; r < repeats; ++r) {
        for (uint32_t e = 0; e < count; ++e) {
          ub.move(kB + (r * p.dstRepeatSize + e / 8 * p.dstStride) * 32 + e % 8 * 4,
                  kA + (r * p.srcRepeatSize + e / 8 * p.srcStride) * 32 + e % 8 * 4, 4);
        }
      }
      SetVectorMask<float, MaskMode::COUNTER>(count);
      ub.expect([&] { Copy<float, false>(at<float>(kB), at<float>(kA), MASK_PLACEHOLDER, repeats, p); });
    }
    SetMaskNorm();
  });
}

TEST(Copy, TakesACountOfBytesOn3510) {
  UbOracle::run(Arch::dav_3510, [](UbOracle& ub) {
    ub.move(kB, kA, 777);
    ub.expect([] { Copy(at<int8_t>(kB), at<int8_t>(kA), 777); });
  });
}

TEST(Brcb, FillsABlockWithEachElement) {
  UbOracle::run(Arch::dav_2201, [](UbOracle& ub) {
    for (uint32_t e = 0; e < 24; ++e) {
      for (uint32_t lane = 0; lane < 16; ++lane)
        ub.move(kB + (e / 8 * 17 + e % 8 * 2) * 32 + lane * 2, kA + e * 2, 2);
    }
    ub.expect([] { Brcb(at<half>(kB), at<half>(kA), 3, {2, 17}); });
  });
}

TEST(GatherMask, KeepsWhatEachBuiltInPatternSelects) {
  UbOracle::run(Arch::dav_2201, [](UbOracle& ub) {
    const uint8_t nibbles[] = {0b0101, 0b1010, 0b0001, 0b0010, 0b0100, 0b1000, 0b1111};
    for (uint8_t pattern = 1; pattern <= 7; ++pattern) {
      for (const bool counter : {false, true}) {
        const uint32_t count = counter ? ub.random(1, 100) : 64, dst = pattern % 2 != 0 ? kA : kB;
        uint64_t kept = 0, reported = 0;
        for (uint32_t e = 0; e < 3 * count; ++e) {
          const auto value = ub.read<uint32_t>(kA + e / count * 13 * 32 + e % count * 4);
          if ((nibbles[pattern - 1] >> e % count % 4 & 1) != 0) ub.write(dst + 4 * kept++, value);
        }
        ub.expect([&] {
          GatherMask(at<float>(dst), at<float>(kA), pattern, counter, count, {1, 3, 13, 0}, reported);
        });
        EXPECT_EQ(reported, kept);
      }
    }
  });
}

TEST(GatherMask, WritesOnlyWhatAPatternTensorSelects) {
  UbOracle::run(Arch::dav_3510, [](UbOracle& ub) {
    for (int i = 0; i < kCases; ++i) {
      const uint32_t count = ub.random(1, 300);
      const GatherMaskParams p(ub.random(1, 2), ub.random(1, 3), ub.random(0, 20), ub.random(0, 2));
      uint64_t kept = 0, reported = 0;
      for (uint32_t r = 0; r < p.repeatTimes; ++r) {
        for (uint32_t e = 0; e < count; ++e) {
          const auto value =
              ub.read<uint16_t>(kA + (r * p.src0RepeatStride + e / 16 * p.src0BlockStride) * 32 + e % 16 * 2);
          if ((ub.read<uint8_t>(kC + r * p.src1RepeatStride * 32 + e / 8) >> e % 8 & 1) != 0)
            ub.write(kB + 2 * kept++, value);
        }
      }
      SetMaskCount();
      ub.expect([&] { GatherMask(at<half>(kB), at<half>(kA), at<uint16_t>(kC), true, count, p, reported); });
      EXPECT_EQ(reported, kept);
      EXPECT_FALSE(isa::core().counter_mode);
    }
  });
}

template <class T>
void check_gather_and_scatter(UbOracle& ub) {
  constexpr uint32_t kCount = 300, kBase = 64;
  for (uint32_t e = 0; e < kCount; ++e) ub.prepare<uint32_t>(kC + 4 * e, e * 37 % 701 * sizeof(T));
  for (uint32_t e = 0; e < kCount; ++e)
    ub.move(kB + e * sizeof(T), kA + kBase + ub.read<uint32_t>(kC + 4 * e), sizeof(T));
  ub.expect([] { Gather(at<T>(kB), at<T>(kA), at<uint32_t>(kC), kBase, kCount); });
  for (uint32_t e = 0; e < kCount; ++e)
    ub.move(kB + kBase + ub.read<uint32_t>(kC + 4 * e), kA + e * sizeof(T), sizeof(T));
  ub.expect([] { Scatter(at<T>(kB), at<T>(kA), at<uint32_t>(kC), kBase, kCount); });
}

TEST(Gather, AndScatterTouchExactlyTheAddressedElements) {
  UbOracle::run(Arch::dav_3510, [](UbOracle& ub) {
    check_gather_and_scatter<int8_t>(ub);
    check_gather_and_scatter<half>(ub);
    check_gather_and_scatter<int64_t>(ub);
  });
}

TEST(Gather, AndScatterFollowAMaskAndARepeatStride) {
  UbOracle::run(Arch::dav_3510, [](UbOracle& ub) {
    for (uint32_t e = 0; e < 3 * 64; ++e) ub.prepare<uint32_t>(kC + 4 * e, e * 37 % 701 * 4);
    const auto offset = [&](uint32_t e) { return ub.read<uint32_t>(kC + e / 50 * 256 + e % 50 * 4); };
    for (uint32_t e = 0; e < 150; ++e) ub.move(kB + e / 50 * 320 + e % 50 * 4, kA + offset(e), 4);
    ub.expect([] { Gather(at<float>(kB), at<float>(kA), at<uint32_t>(kC), 0, 50, 3, 10); });
    for (uint32_t e = 0; e < 150; ++e) ub.move(kB + offset(e), kA + e / 50 * 320 + e % 50 * 4, 4);
    ub.expect([] { Scatter(at<float>(kB), at<float>(kA), at<uint32_t>(kC), 0, 50, 3, 10); });
  });
}

TEST(Gatherb, MovesWholeBlocks) {
  UbOracle::run(Arch::dav_2201, [](UbOracle& ub) {
    for (uint32_t b = 0; b < 16; ++b) {
      ub.prepare<uint32_t>(kC + 4 * b, ub.random(0, 200) * 32);
      ub.move(kB + (b / 8 * 20 + b % 8 * 2) * 32, kA + ub.read<uint32_t>(kC + 4 * b), 32);
    }
    ub.expect([] { Gatherb(at<uint16_t>(kB), at<uint16_t>(kA), at<uint32_t>(kC), 2, {2, 20}); });
  });
}

struct Record {
  float score;
  uint32_t index;
};

void sort_records(std::vector<Record>& records) {
  std::stable_sort(records.begin(), records.end(), [](Record a, Record b) { return a.score > b.score; });
}

template <class T>
void check_sort32(UbOracle& ub) {
  for (uint32_t first = 0; first < 96; first += 32) {
    std::vector<Record> records;
    for (uint32_t e = first; e < first + 32; ++e) {
      ub.prepare(kA + e * sizeof(T), T(ub.random(0, 20) * 0.5F - 5));
      records.push_back({ub.read<T>(kA + e * sizeof(T)), ub.read<uint32_t>(kC + 4 * e)});
    }
    sort_records(records);
    for (uint32_t e = 0; e < 32; ++e) {
      ub.write(kB + 8 * (first + e), scalar_bits(T(records[e].score)) | uint64_t{records[e].index} << 32);
    }
  }
  ub.expect([] { Sort32(at<T>(kB), at<T>(kA), at<uint32_t>(kC), 3); });
}

TEST(Sort32, SortsEachGroupDownwardAndKeepsTiesInOrder) {
  UbOracle::run(Arch::dav_2201, [](UbOracle& ub) {
    check_sort32<float>(ub);
    check_sort32<half>(ub);
  });
}

/// Lays sorted queues one after another from `offset` on. A record's index is its queue and its position.
std::vector<Record> merged_queues(UbOracle& ub, uint32_t offset, const uint16_t* lengths, uint32_t queues) {
  std::vector<Record> all;
  for (uint32_t queue = 0; queue < queues; ++queue) {
    float score = 20;
    for (uint32_t i = 0; i < lengths[queue]; ++i, offset += 8) {
      ub.prepare(offset, Record{score -= ub.random(0, 2), queue << 16 | i});
      all.push_back(ub.read<Record>(offset));
    }
  }
  sort_records(all);
  return all;
}

MrgSortSrcList<float> queues_at(const uint16_t* n) {
  return {at<float>(kA), at<float>(kA + 8 * n[0]), at<float>(kA + 8 * (n[0] + n[1])),
          at<float>(kA + 8 * (n[0] + n[1] + n[2]))};
}

TEST(MrgSort, MergesToTheEndOrToTheFirstExhaustedQueue) {
  UbOracle::run(Arch::dav_3510, [](UbOracle& ub) {
    for (int i = 0; i < kCases; ++i) {
      uint16_t lengths[4], wanted[4] = {}, taken[4];
      for (uint16_t& length : lengths) length = ub.random(1, 40);
      const uint32_t queues = ub.random(2, 4);
      const bool suspend = i % 2 != 0;
      uint32_t to = kB;
      for (const Record record : merged_queues(ub, kA, lengths, queues)) {
        ub.write(std::exchange(to, to + 8), record);
        if (++wanted[record.index >> 16] == lengths[record.index >> 16] && suspend) break;
      }
      ub.expect([&] {
        MrgSort(at<float>(kB), queues_at(lengths), MrgSort4Info(lengths, suspend, (1 << queues) - 1, 1));
      });
      if (!suspend) continue;
      GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
      EXPECT_EQ(std::memcmp(taken, wanted, sizeof taken), 0);
    }
  });
}

TEST(MrgSort, RepeatsOverTheNextFourQueues) {
  UbOracle::run(Arch::dav_2201, [](UbOracle& ub) {
    const uint16_t lengths[] = {32, 32, 32, 32};
    for (const uint32_t shift : {0, 1024})
      ub.write(kB + shift, merged_queues(ub, kA + shift, lengths, 4).data(), 1024);
    ub.expect([&] { MrgSort(at<float>(kB), queues_at(lengths), MrgSort4Info(lengths, false, 15, 2)); });
  });
}

TEST(Transpose, TurnsAMatrixAlsoInPlace) {
  UbOracle::run(Arch::dav_2201, [](UbOracle& ub) {
    for (const uint32_t dst : {kA, kB}) {
      for (uint32_t e = 0; e < 256; ++e) ub.move(dst + 2 * e, kA + 2 * (e % 16 * 16 + e / 16), 2);
      ub.expect([&] { Transpose(at<half>(dst), at<half>(kA)); });
    }
  });
}

TEST(Transpose, MovesTheChannelAxisBothWays) {
  UbOracle::run(Arch::dav_2201, [](UbOracle& ub) {
    for (const TransposeType type :
         {TransposeType::TRANSPOSE_NCHW2NHWC, TransposeType::TRANSPOSE_NHWC2NCHW}) {
      const bool forward = type == TransposeType::TRANSPOSE_NCHW2NHWC;
      for (uint32_t nchw = 0; nchw < 2 * 3 * 24; ++nchw) {
        const uint32_t nhwc = nchw / 72 * 72 + nchw % 24 * 3 + nchw / 24 % 3;
        ub.move(kB + 4 * (forward ? nhwc : nchw), kA + 4 * (forward ? nchw : nhwc), 4);
      }
      ub.scratch(kC, (forward ? 3 + 2 : 3 * 2 + 1) * 16 * 8 * 4);
      ub.expect([&] { Transpose(at<float>(kB), at<float>(kA), at<uint8_t>(kC), {2, 3, 4, 6, type}); });
    }
  });
}

TEST(TransDataTo5HD, TransposesHalfBlocksOfBytesAndStartsALoneRepeatOneStrideOn) {
  UbOracle::run(Arch::dav_2201, [](UbOracle& ub) {
    LocalTensor<int8_t> dst[16], src[16];
    for (uint32_t i = 0; i < 16; ++i) {
      dst[i] = at<int8_t>(kB + 32 * i);
      src[i] = at<int8_t>(kA + 64 * i);
      for (uint32_t j = 0; j < 16; ++j) ub.move(kB + 3 * 32 + 32 * j + i, kA + 32 + 64 * i + 16 + j, 1);
    }
    ub.expect([&] { TransDataTo5HD(dst, src, {false, true, 1, 3, 1}); });
  });
}

TEST(TransDataTo5HD, TakesAddressesFromAnArrayOrFromUb) {
  UbOracle::run(Arch::dav_3510, [](UbOracle& ub) {
    uint64_t dst[16], src[16];
    for (const bool in_ub : {false, true}) {
      for (uint32_t i = 0; i < 16; ++i) {
        ub.prepare(kC + 8 * i, dst[i] = at<float>(kB + 32 * i).GetPhyAddr());
        ub.prepare(kD + 8 * i, src[i] = at<float>(kA + 24 * 4 * i).GetPhyAddr());
        for (uint32_t j = 0; j < 24; ++j) ub.move(kB + 4 * (j * 16 + i), kA + 4 * (i * 24 + j), 4);
        if (in_ub) ub.read<uint64_t>(kC + 8 * i), ub.read<uint64_t>(kD + 8 * i);
      }
      const TransDataTo5HDParams params(false, false, 3, 16, 1);
      ub.expect([&] {
        in_ub ? TransDataTo5HD<float>(at<uint64_t>(kC), at<uint64_t>(kD), params)
              : TransDataTo5HD<float>(dst, src, params);
      });
    }
  });
}

TEST(Interleave, AndDeInterleaveAreInverses) {
  UbOracle::run(Arch::dav_3510, [](UbOracle& ub) {
    constexpr uint32_t kCount = 202;
    const auto merged = [](uint32_t e) { return e < kCount ? kC + 2 * e : kD + 2 * (e - kCount); };
    const auto split = [](uint32_t e) { return (e % 2 == 0 ? kA : kB) + e / 2 * 2; };
    const auto a = at<half>(kA), b = at<half>(kB), c = at<half>(kC), d = at<half>(kD);
    for (uint32_t e = 0; e < 2 * kCount; ++e) ub.move(merged(e), split(e), 2);
    ub.expect([&] { Interleave(c, d, a, b, kCount); });
    for (uint32_t e = 0; e < 2 * kCount; ++e) ub.move(split(e), merged(e), 2);
    ub.expect([&] { DeInterleave(a, b, c, d, kCount); });
    for (uint32_t e = 0; e < kCount; ++e) ub.move(split(e), merged(e), 2);
    ub.expect([&] { DeInterleave(a, b, c, kCount); });
  });
}

TEST(Rearranging, ReportsMisuseByName) {
  const auto a = at<float>(kA), b = at<float>(kB);
  const auto offsets = at<uint32_t>(kC);
  const uint16_t lengths[] = {8, 4, 4, 4};
  uint64_t kept = 0;
  const auto gather_at = [&](uint32_t offset) { offsets.SetValue(3, offset), Gather(b, a, offsets, 0, 8); };
  const auto check = [](Arch arch, const char* finding, const std::function<void()>& kernel) {
    EXPECT_THAT(findings_of(arch, kernel), ContainsRegex(finding));
  };
  const Arch older = Arch::dav_2201, newer = Arch::dav_3510;
  check(older, "unsupported: Copy does not exist", [&] { Copy(b, a, 64); });
  check(older, "unsupported: Copy does not take int8_t",
        [] { Copy(at<int8_t>(kB), at<int8_t>(kA), 1, 1, {}); });
  check(older, "bad-argument: Copy: srcRepeatSize is 4096", [&] { Copy(b, a, 64, 1, {1, 1, 8, 4096}); });
  check(older, "overlap: Copy: repeat 0", [&] { SetMaskCount(), Copy(a[80], a, 80, 2, {1, 1, 10, 10}); });
  check(older, "overlap: Brcb", [&] { Brcb(a, a, 1, {}); });
  check(older, "bad-argument: GatherMask: src1Pattern is 8",
        [&] { GatherMask(b, a, 8, false, 0, {}, kept); });
  check(older, "overlap: GatherMask", [&] { GatherMask(a[64], a, 1, false, 0, {1, 4, 8, 0}, kept); });
  check(older, "misaligned: Gather.* 2 as offset 3", [&] { gather_at(2); });
  check(older, "out-of-bounds: Gather.*outside", [&] { gather_at(1 << 20); });
  check(older, "unsupported: Scatter", [&] { Scatter(b, a, offsets, 0, 8); });
  check(newer, "out-of-bounds: Scatter.*outside its buffer", [&] { Scatter(b, a, offsets, kArea, 1); });
  check(older, "bad-argument: Sort32: repeatTime is 256", [&] { Sort32(b, a, offsets, 256); });
  check(older, "bad-argument: MrgSort: validBit is 1", [&] {
    MrgSort(b, queues_at(lengths), {lengths, false, 1, 1});
  });
  check(older, "only one merge", [&] { MrgSort(b, queues_at(lengths), {lengths, false, 15, 2}); });
  check(older, "unsupported: RpSort16", [&] { RpSort16(b, a, 1); });
  check(older, "out-of-bounds: Transpose writes sharedTmpBuffer", [&] {
    Transpose(b, a, at<uint8_t>(kD - 512), {1, 3, 4, 4, TransposeType::TRANSPOSE_NCHW2NHWC});
  });
  check(newer, "bad-argument: DeInterleave: srcCount is 7", [&] { DeInterleave(b, b[64], a, 7); });
}

}  // namespace
}  // namespace ascsim::test
