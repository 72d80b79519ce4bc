#include <algorithm>
#include <limits>
#include <vector>

#include "tests/unit/reg/vf_test.h"

namespace ascsim::test {
namespace {

using Masks = VfTest;
using Lanes = VfTest;
using Reductions = VfTest;
using Words = RegTensor<uint32_t>;
using Pair = RegTensor<int64_t, RegTraitNumTwo>;

void store_mask(MaskReg mask, uint32_t place = 0) { StoreAlign(ub<uint8_t>(kOut + 32 * place), mask); }

TEST_F(Masks, PatternsSetTheLowestBitOfEachChosenLane) {
  const std::pair<MaskPattern, uint32_t> prefixes[] = {
      {MaskPattern::ALL, 128}, {MaskPattern::VL1, 1},     {MaskPattern::VL2, 2},   {MaskPattern::VL3, 3},
      {MaskPattern::VL4, 4},   {MaskPattern::VL8, 8},     {MaskPattern::VL16, 16}, {MaskPattern::VL32, 32},
      {MaskPattern::VL64, 64}, {MaskPattern::VL128, 128}, {MaskPattern::H, 64},    {MaskPattern::Q, 32},
      {MaskPattern::ALLF, 0}};
  for (const auto& prefix : prefixes) {
    run([&] { store_mask({isa::reg::create_mask({DType::f16, 2}, prefix.first, 0)}); });
    want_bits(256, [&](uint32_t i) { return i % 2 == 0 && i / 2 < prefix.second; });
    EXPECT_CLEAN() << static_cast<int>(prefix.first);
  }
  run([] {
    store_mask(CreateMask<int8_t, MaskPattern::M3>(), 0);
    store_mask(CreateMask<float, MaskPattern::M4>(), 1);
    uint32_t count = 70;
    store_mask(UpdateMask<int64_t, RegTraitNumTwo>(count), 2);
    store_mask(UpdateMask<int64_t>(count), 3);
  });
  want_bits(256, [](uint32_t i) { return i % 3 == 0; });
  want_bits(
      256, [](uint32_t i) { return i % 16 == 0; }, kOut + 32);
  want_bits(
      256, [](uint32_t i) { return i % 4 == 0; }, kOut + 64);
  want_bits(
      256, [](uint32_t i) { return i % 8 == 0 && i / 8 < 6; }, kOut + 96);
  EXPECT_CLEAN();
}

TEST_F(Masks, PatternsThatTheChipLacksWorkAndWarn) {
  run([] {
    store_mask(CreateMask<float, MaskPattern::SEQUENCE>(5), 0);
    store_mask(CreateMask<float, MaskPattern::EVERY_OTHER>(), 1);
  });
  want_bits(256, [](uint32_t i) { return i % 4 == 0 && i < 20; });
  want_bits(
      256, [](uint32_t i) { return i % 8 == 0; }, kOut + 32);
  EXPECT_EQ(difference(), "");
  EXPECT_REPORTED("non-portable: the chip has no MaskPattern::SEQUENCE");
  EXPECT_REPORTED("non-portable: the chip has no MaskPattern::EVERY_OTHER");
}

TEST_F(Masks, CombineAndRearrangeBitByBit) {
  run(
      [] {
        MaskReg a = loaded_mask(kA), b = loaded_mask(kB), mask = loaded_mask(), out[15];
        And(out[0], a, b, mask);
        Or(out[1], a, b, mask);
        Xor(out[2], a, b, mask);
        Not(out[3], a, mask);
        Move(out[4], a, mask);
        Move(out[5], a);
        Select(out[6], a, b, mask);
        Pack<HighLowPart::HIGHEST>(out[7], a);
        UnPack<HighLowPart::HIGHEST>(out[8], a);
        Interleave<half>(out[9], out[10], a, b);
        DeInterleave<float>(out[11], out[12], a, b);
        auto vector = loaded<Words>(kC);
        MaskGenWithRegTensor<uint32_t, 3>(out[13], vector);
        out[14] = MoveMask<half>();
        for (uint32_t i = 0; i < 15; ++i) store_mask(out[i], i);
      },
      [&] { std::memcpy(isa::core().mask, &in<uint8_t>(kC), 16); });
  const auto a = [&](uint32_t i) { return bit(i, kA); };
  const auto b = [&](uint32_t i) { return bit(i, kB); };
  want_bits(15 * 256, [&](uint32_t number) -> bool {
    const uint32_t i = number % 256;
    const uint32_t mixed = number - 9 * 256;
    const uint32_t apart = i / 4 * 8 + i % 4 + (number / 256 == 12 ? 4 : 0);
    switch (number / 256) {
      case 0: return bit(i) && a(i) && b(i);
      case 1: return bit(i) && (a(i) || b(i));
      case 2: return bit(i) && a(i) != b(i);
      case 3: return bit(i) && !a(i);
      case 4: return bit(i) && a(i);
      case 5: return a(i);
      case 6: return bit(i) ? a(i) : b(i);
      case 7: return i >= 128 && a(2 * (i - 128));
      case 8: return i % 2 == 0 && a(128 + i / 2);
      case 9:
      case 10: return bit(mixed / 4 * 2 + mixed % 2, mixed % 4 < 2 ? kA : kB);
      case 11:
      case 12: return apart < 256 ? a(apart) : b(apart - 256);
      case 13: return bit(3 * 64 + i / 4, kC);
      default: return bit(i / 2, kC);
    }
  });
  EXPECT_CLEAN();
}

TEST_F(Lanes, DuplicateMoveAndSelectTreatInactiveLanesAsDocumented) {
  run([] {
    MaskReg mask = loaded_mask();
    Pair a = loaded<Pair>(kA), out[7];
    for (Pair& each : out) each = loaded<Pair>(kB);
    Duplicate(out[0], -5'000'000'000);
    Duplicate(out[1], 7, mask);
    Duplicate<int64_t, MaskMergeMode::MERGING>(out[2], 7, mask);
    Duplicate(out[3], a, mask);
    Move(out[4], a, mask);
    Move(out[5], a);
    Select(out[6], out[6], a, mask);
    for (uint32_t i = 0; i < 7; ++i) store_whole(out[i], kOut + 512 * i);
  });
  for (uint32_t i = 0; i < 64; ++i) {
    const int64_t a = in<int64_t>(kA, i), b = in<int64_t>(kB, i);
    const int64_t active[] = {-5'000'000'000, 7, 7, in<int64_t>(kA), a, a, b};
    const int64_t inactive[] = {-5'000'000'000, 0, b, 0, b, a, a};
    for (uint32_t k = 0; k < 7; ++k) want<int64_t>(64 * k + i) = bit(4 * i) ? active[k] : inactive[k];
  }
  EXPECT_CLEAN();
}

TEST_F(Lanes, InterleaveAndItsInverseMayWorkInPlace) {
  run([] {
    Words a = loaded<Words>(kA), b = loaded<Words>(kA + 256), even, odd;
    DeInterleave(even, odd, a, b);
    Interleave(a, b, a, b);
    uint32_t place = 0;
    for (Words* each : {&a, &b, &even, &odd}) store_whole(*each, kOut + 256 * place++);
  });
  for (uint32_t i = 0; i < 128; ++i) {
    want<uint32_t>(i) = in<uint32_t>(kA, i % 2 * 64 + i / 2);
    want<uint32_t>(128 + i) = in<uint32_t>(kA, i % 64 * 2 + i / 64);
  }
  EXPECT_CLEAN();
}

TEST_F(Lanes, PackKeepsLowHalvesAndUnPackExtendsBySign) {
  run([] {
    auto words = loaded<RegTensor<int32_t>>(kA);
    RegTensor<uint16_t> packed;
    RegTensor<int16_t> signed_shorts;
    Words low;
    Pair pair;
    Pack<uint16_t, int32_t, HighLowPart::HIGHEST>(packed, words);
    UnPack<int16_t, int8_t, HighLowPart::HIGHEST>(signed_shorts, (RegTensor<int8_t>&)words);
    UnPack(low, (RegTensor<uint16_t>&)words);
    UnPack(pair, words);
    store_whole(packed);
    store_whole(signed_shorts, kOut + 256);
    store_whole(low, kOut + 512);
    store_whole(pair, kOut + 768);
    Pack(low, pair);
    store_whole(low, kOut + 1280);
  });
  for (uint32_t i = 0; i < 128; ++i) {
    want<uint16_t>(i) = i < 64 ? 0 : in<uint16_t>(kA, 2 * (i - 64));
    want<int16_t>(i, kOut + 256) = in<int8_t>(kA, 128 + i);
    want<uint32_t>(i / 2, kOut + 512) = in<uint16_t>(kA, i / 2);
    want<int64_t>(i / 2, kOut + 768) = in<int32_t>(kA, i / 2);
  }
  want_copy(kOut + 1280, kA, 256);
  EXPECT_CLEAN();
}

TEST_F(Lanes, GatherFromARegisterWrapsItsIndices) {
  run([] {
    auto x = loaded<RegTensor<half>>(kA);
    auto index = loaded<RegTensor<uint16_t>>(kB);
    Gather(x, x, index);
    store_whole(x);
  });
  for (uint32_t i = 0; i < 128; ++i) want<uint16_t>(i) = in<uint16_t>(kA, in<uint16_t>(kB, i) % 128);
  EXPECT_CLEAN();
}

TEST_F(Lanes, SqueezePadsWithZerosAndUnsqueezeCountsEarlierLanes) {
  run([] {
    Words x = loaded<Words>(kA), counts;
    MaskReg mask = loaded_mask();
    Squeeze(x, x, mask);
    Unsqueeze(counts, mask);
    store_whole(x);
    store_whole(counts, kOut + 256);
  });
  want_zeros(256);
  for (uint32_t i = 0, kept = 0; i < 64; ++i) {
    want<uint32_t>(64 + i) = kept;
    if (bit(4 * i)) want<uint32_t>(kept++) = in<uint32_t>(kA, i);
  }
  EXPECT_CLEAN();
}

TEST_F(Lanes, ArangeWrapsAndCountsDownToItsScalar) {
  run([] {
    RegTensor<int8_t> bytes;
    RegTensor<float> floats;
    Pair pair;
    Arange(bytes, 127);
    Arange<float, IndexOrder::DECREASE_ORDER>(floats, 0.5F);
    Arange(pair, 0xfffffff0LL);
    store_whole(bytes);
    store_whole(floats, kOut + 256);
    store_whole(pair, kOut + 512);
  });
  for (uint32_t i = 0; i < 256; ++i) want<uint8_t>(i) = 127 + i;
  for (uint32_t i = 0; i < 64; ++i) {
    want<float>(64 + i) = 63.5F - i;
    want<int64_t>(64 + i) = 0xfffffff0LL + i;
  }
  EXPECT_CLEAN();
}

TEST_F(Reductions, HistogramsAddToTheirDestination) {
  run([] {
    auto x = loaded<RegTensor<uint8_t>>(kA);
    auto low = loaded<RegTensor<uint16_t>>(kB), high = low;
    MaskReg mask = loaded_mask();
    Histograms<uint8_t, uint16_t, HistogramsBinType::BIN0, HistogramsType::FREQUENCY>(low, x, mask);
    Histograms<uint8_t, uint16_t, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>(high, x, mask);
    store_whole(low);
    store_whole(high, kOut + 256);
  });
  for (uint32_t value = 0; value < 256; ++value) {
    want<uint16_t>(value) = in<uint16_t>(kB, value % 128);
    for (uint32_t i = 0; i < 256; ++i) {
      want<uint16_t>(value) +=
          bit(i) && (value < 128 ? in<uint8_t>(kA, i) == value : in<uint8_t>(kA, i) <= value);
    }
  }
  EXPECT_CLEAN();
}

TEST_F(Reductions, SumsRoundAtEachLevelOfABinaryTree) {
  for (uint32_t i = 0; i < 128; ++i) in<half>(kA, i) = half(static_cast<float>(random_() % 20000) / 97 - 100);
  run([] {
    auto x = loaded<RegTensor<half>>(kA);
    RegTensor<half> out[3];
    MaskReg mask = loaded_mask();
    PairReduceElem(out[0], x, mask);
    ReduceDataBlock(out[1], x, mask);
    Reduce(out[2], x, mask);
    for (uint32_t i = 0; i < 3; ++i) store_whole(out[i], kOut + 256 * i);
  });
  want_zeros(768);
  std::vector<half> level;
  for (uint32_t i = 0; i < 128; ++i) level.push_back(bit(2 * i) ? in<half>(kA, i) : half(0));
  for (uint32_t count = 64, place = 0; count >= 1; count /= 2) {
    for (uint32_t i = 0; i < count; ++i) level[i] = half(float(level[2 * i]) + float(level[2 * i + 1]));
    if (count == 64 || count == 8 || count == 1)
      std::copy_n(level.begin(), count, &want<half>(128 * place++));
  }
  EXPECT_CLEAN();
}

TEST_F(Reductions, ShortIntegersAreSummedInWords) {
  run([] {
    auto x = loaded<RegTensor<int16_t>>(kA);
    RegTensor<int32_t> whole, blocks;
    MaskReg mask = loaded_mask();
    Reduce<ReduceType::SUM>(whole, x, mask);
    ReduceDataBlock<ReduceType::SUM>(blocks, x, mask);
    store_whole(whole);
    store_whole(blocks, kOut + 256);
  });
  want_zeros(512);
  for (uint32_t i = 0; i < 128; ++i) {
    for (const uint32_t place : {0U, 64 + i / 16})
      want<int32_t>(place) += bit(2 * i) ? in<int16_t>(kA, i) : 0;
  }
  EXPECT_CLEAN();
}

TEST_F(Reductions, ExtremesComeWithTheirFirstIndex) {
  fill_with_numbers<float>(kA);
  in<uint32_t>(kMask, 3) = 0;
  run([] {
    auto x = loaded<RegTensor<float>>(kA), blocks = x;
    Pair pair = loaded<Pair>(kB);
    MaskReg mask = loaded_mask();
    ReduceDataBlock<ReduceType::MAX, float, MaskMergeMode::ZEROING>(blocks, x, mask);
    Reduce<ReduceType::MAX>(x, x, mask);
    Reduce<ReduceType::MIN>(pair, pair, mask);
    store_whole(x);
    store_whole(blocks, kOut + 256);
    store_whole(pair, kOut + 512);
  });
  want_zeros(1024);
  std::fill_n(&want<float>(64), 8, -std::numeric_limits<float>::infinity());
  want<float>(0) = -100;
  want<int64_t>(64) = INT64_MAX;
  for (uint32_t i = 0; i < 64; ++i) {
    if (!bit(4 * i)) continue;
    if (in<float>(kA, i) > want<float>(0)) want<float>(0) = in<float>(kA, i), want<uint32_t>(1) = i;
    if (in<int64_t>(kB, i) < want<int64_t>(64)) want<int64_t>(64) = in<int64_t>(kB, i), want<int64_t>(65) = i;
    want<float>(64 + i / 8) = std::max(want<float>(64 + i / 8), in<float>(kA, i));
  }
  EXPECT_CLEAN();
}

TEST_F(Reductions, TheFirstNanWins) {
  fill_with_numbers<float>(kA);
  in<uint32_t>(kA, 9) = in<uint32_t>(kA, 40) = 0xffc00001;
  run([] {
    auto x = loaded<RegTensor<float>>(kA);
    Reduce<ReduceType::MIN>(x, x, CreateMask<float>());
    store_whole(x);
  });
  EXPECT_NE(got<float>(0), got<float>(0));
  EXPECT_EQ(got<uint32_t>(1), 9U);
}

}  // namespace
}  // namespace ascsim::test
