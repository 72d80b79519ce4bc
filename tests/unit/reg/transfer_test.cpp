#include "tests/unit/reg/vf_test.h"

namespace ascsim::test {
namespace {

using Transfers = VfTest;
using Bytes = RegTensor<uint8_t>;
using Pair = RegTensor<int64_t, RegTraitNumTwo>;

TEST_F(Transfers, EachLoadModeDistributesAsDocumented) {
  // Where byte i of the register comes from; -1 for a zero.
  const std::pair<LoadDist, int (*)(int)> modes[] = {
      {LoadDist::DIST_NORM, [](int i) { return i; }},
      {LoadDist::DIST_BRC_B8, [](int) { return 0; }},
      {LoadDist::DIST_BRC_B16, [](int i) { return i % 2; }},
      {LoadDist::DIST_BRC_B32, [](int i) { return i % 4; }},
      {LoadDist::DIST_US_B8, [](int i) { return i / 2; }},
      {LoadDist::DIST_US_B16, [](int i) { return i / 4 * 2 + i % 2; }},
      {LoadDist::DIST_DS_B8, [](int i) { return i * 2; }},
      {LoadDist::DIST_DS_B16, [](int i) { return i / 2 * 4 + i % 2; }},
      {LoadDist::DIST_UNPACK_B8, [](int i) { return i % 2 < 1 ? i / 2 : -1; }},
      {LoadDist::DIST_UNPACK_B16, [](int i) { return i % 4 < 2 ? i / 4 * 2 + i % 4 : -1; }},
      {LoadDist::DIST_UNPACK_B32, [](int i) { return i % 8 < 4 ? i / 8 * 4 + i % 8 : -1; }},
      {LoadDist::DIST_UNPACK4_B8, [](int i) { return i % 4 < 1 ? i / 4 : -1; }},
      {LoadDist::DIST_BLK, [](int i) { return i % 32; }},
      {LoadDist::DIST_E2B_B16, [](int i) { return i / 32 * 2 + i % 2; }},
      {LoadDist::DIST_E2B_B32, [](int i) { return i / 32 * 4 + i % 4; }},
  };
  for (const auto& mode : modes) {
    run([&] {
      Bytes x;
      isa::reg::load({DType::u8}, mode.first, x.reg, ub<uint8_t>(kB));
      store_whole(x);
    });
    for (int i = 0; i < 256; ++i) want<uint8_t>(i) = mode.second(i) < 0 ? 0 : in<uint8_t>(kB, mode.second(i));
    EXPECT_CLEAN() << "mode " << static_cast<int>(mode.first);
  }
}

TEST_F(Transfers, EachStoreModeWritesOnlyItsActiveLanes) {
  const struct {
    StoreDist dist;
    uint32_t lane, kept;
  } modes[] = {{StoreDist::DIST_NORM_B8, 1, 1},  {StoreDist::DIST_NORM_B16, 2, 2},
               {StoreDist::DIST_NORM_B32, 4, 4}, {StoreDist::DIST_NORM, 8, 8},
               {StoreDist::DIST_PACK_B16, 2, 1}, {StoreDist::DIST_PACK_B32, 4, 2},
               {StoreDist::DIST_PACK_B64, 8, 4}, {StoreDist::DIST_PACK4_B32, 4, 1}};
  for (const bool full : {false, true}) {
    if (full) std::memset(&in<uint8_t>(kMask), 0xff, 32);
    for (const auto& mode : modes) {
      run([&] {
        isa::reg::store({DType::u8, static_cast<uint8_t>(mode.lane)}, mode.dist, ub<void>(kOut),
                        loaded<Bytes>(kA).reg, loaded_mask().reg);
      });
      for (uint32_t i = 0; i < 256 / mode.lane; ++i) {
        if (bit(i * mode.lane)) want_copy(kOut + i * mode.kept, kA + i * mode.lane, mode.kept);
      }
      EXPECT_CLEAN() << "mode " << static_cast<int>(mode.dist);
    }
  }
}

TEST_F(Transfers, OneElementNeedsOnlyItsOwnAlignmentAndNoMask) {
  run([] {
    RegTensor<float> x;
    MaskReg none = CreateMask<float, MaskPattern::ALLF>();
    LoadAlign<float, LoadDist::DIST_BRC_B32>(x, ub<float>(kA + 12));
    StoreAlign<float, StoreDist::DIST_FIRST_ELEMENT_B32>(ub<float>(kOut + 4), x, none);
  });
  want_copy(kOut + 4, kA + 12, 4);
  EXPECT_CLEAN();
}

TEST_F(Transfers, AWholeVectorOffABlockBoundaryIsMisaligned) {
  run([] { loaded<RegTensor<float>>(kA + 16); });
  EXPECT_REPORTED("misaligned");
}

TEST_F(Transfers, TwoRegistersTakeEvenAndOddElements) {
  run([] {
    RegTensor<uint16_t> even, odd;
    MaskReg mask = loaded_mask();
    LoadAlign<uint16_t, LoadDist::DIST_DINTLV_B16>(even, odd, ub<uint16_t>(kA));
    StoreAlign<uint16_t, StoreDist::DIST_INTLV_B16>(ub<uint16_t>(kOut), odd, even, mask);
    store_whole(odd, kOut + 512);
  });
  for (uint32_t i = 0; i < 256; ++i) want<uint16_t>(i) = in<uint16_t>(kA, i ^ 1);
  for (uint32_t i = 0; i < 128; ++i) want<uint16_t>(256 + i) = in<uint16_t>(kA, 2 * i + 1);
  EXPECT_CLEAN();
}

TEST_F(Transfers, PostUpdateAndAddressRegistersWalkTheSameElements) {
  run([] {
    RegTensor<float> x;
    float* from = ub<float>(kA);
    uint32_t count = 200;
    for (uint16_t i = 0; i < 2; ++i) {
      for (uint16_t j = 0; j < 2; ++j) {
        MaskReg mask = UpdateMask<float>(count);
        LoadAlign<float, kUpdate>(x, from, 64);
        StoreAlign(ub<float>(kOut), x, CreateAddrReg<float>(i, 128, j, 64), mask);
      }
    }
    EXPECT_EQ(count, 0U);
    EXPECT_EQ(from, ub<float>(kA + 1024));
  });
  want_copy(kOut, kA, 800);
  EXPECT_CLEAN();
}

TEST_F(Transfers, APairHoldsLowAndHighHalvesApart) {
  run([] {
    Pair x = loaded<Pair>(kA);
    MaskReg mask = loaded_mask();
    StoreAlign(ub<int64_t>(kOut), x, mask);
    store_whole((RegTensor<uint32_t>&)x.reg[1], kOut + 512);
  });
  for (uint32_t i = 0; i < 64; ++i) {
    if (bit(4 * i)) want<int64_t>(i) = in<int64_t>(kA, i);
    want<uint32_t>(i, kOut + 512) = in<uint64_t>(kA, i) >> 32;
  }
  EXPECT_CLEAN();
}

TEST_F(Transfers, StridedLoadsTakeWholeBlocksAndStridedStoresSingleLanes) {
  in<uint32_t>(kMask, 2) = 0;
  in<uint32_t>(kMask, 5) = 0xeeeeeeee;  // none of these bits belongs to a 32-bit lane
  run([] {
    RegTensor<int32_t> x;
    MaskReg mask = loaded_mask();
    int32_t* to = ub<int32_t>(kOut);
    LoadAlign<int32_t, DataCopyMode::DATA_BLOCK_COPY>(x, ub<int32_t>(kA), 3, mask);
    StoreAlign<int32_t, DataCopyMode::DATA_BLOCK_COPY, kUpdate>(to, x, 2, 16, mask);
    store_whole(x, (to - ub<int32_t>(0)) * 4);
  });
  want_zeros(256, kOut + 512);
  for (uint32_t i = 0; i < 64; ++i) {
    const int32_t value = in<int32_t>(kA, i / 8 * 24 + i % 8);
    if (bit(4 * i)) want<int32_t>(i / 8 * 16 + i % 8) = value;
    if ((in<uint32_t>(kMask, i / 8) & 0x11111111) != 0) want<int32_t>(128 + i) = value;
  }
  EXPECT_CLEAN();
}

TEST_F(Transfers, MasksAreResampledOnTheWayInAndOut) {
  run([] {
    MaskReg mask;
    uint32_t* to = ub<uint32_t>(kOut);
    LoadAlign<uint8_t, MaskDist::DIST_US>(mask, ub<uint8_t>(kMask + 16));
    StoreAlign<uint32_t, kUpdate>(to, mask, 32);
    LoadAlign<uint8_t, MaskDist::DIST_DS>(mask, ub<uint8_t>(kMask));
    StoreAlign<uint32_t, kUpdate>(to, mask, 32);
    StoreAlign<uint32_t, MaskDist::DIST_PACK>(to, mask);
  });
  want_bits(256, [&](uint32_t i) { return bit(128 + i / 2); });
  want_bits(
      256, [&](uint32_t i) { return bit(2 * i); }, kOut + 32);
  want_bits(
      128, [&](uint32_t i) { return bit(4 * i); }, kOut + 64);
  EXPECT_CLEAN();
}

TEST_F(Transfers, UnalignedStreamsCopyAnyRunOfBytes) {
  for (int trial = 0; trial < 40; ++trial) {
    const uint32_t from = kA + random_() % 64, to = kOut + random_() % 64;
    const uint32_t step = 1 + random_() % (trial % 2 == 0 ? 256 : 20);
    run([&] {
      Bytes x;
      UnalignRegForLoad reader;
      UnalignRegForStore writer;
      uint8_t *source = ub<uint8_t>(from), *target = ub<uint8_t>(to);
      LoadUnAlignPre(reader, source);
      for (int i = 0; i < 5; ++i) {
        LoadUnAlign(x, reader, source, step);
        StoreUnAlign(target, x, writer, step);
      }
      StoreUnAlignPost(target, writer, 0);
    });
    want_copy(to, from, 5 * step);
    ASSERT_EQ(problems(), "") << from << " to " << to << " by " << step;
  }
}

TEST_F(Transfers, UnalignedStreamsTakePairsAndAddressRegisters) {
  run([] {
    Pair pair;
    RegTensor<float> x;
    UnalignReg reader, writer;
    int64_t *source = ub<int64_t>(kA + 8), *target = ub<int64_t>(kOut + 24);
    LoadUnAlignPre(reader, source);
    for (const uint32_t count : {64, 5, 41}) {
      LoadUnAlign(pair, reader, source, count);
      StoreUnAlign(target, pair, writer, count);
    }
    StoreUnAlignPost(target, writer, 0);

    float *from = ub<float>(kC + 4), *to = ub<float>(kOut + 1036);
    AddrReg address;
    for (uint16_t i = 0; i < 2; ++i) {
      address = CreateAddrReg<float>(i, 64);
      LoadUnAlignPre(reader, from, address);
      LoadUnAlign(x, reader, from, address, 0);
      StoreUnAlign(to, x, writer, address);
    }
    StoreUnAlignPost(to, writer, address);
  });
  want_copy(kOut + 24, kA + 8, 110 * 8);
  want_copy(kOut + 1036, kC + 4, 512);
  EXPECT_CLEAN();
}

TEST_F(Transfers, TheTailOfAnUnalignedStoreWaitsForThePost) {
  run([] {
    UnalignRegForStore writer;
    Bytes x = loaded<Bytes>(kA);
    uint8_t* target = ub<uint8_t>(kOut + 16);
    StoreUnAlign(target, x, writer, 256);
  });
  want_copy(kOut + 16, kA, 240);
  EXPECT_EQ(difference(), "");
}

TEST_F(Transfers, AStreamThatJumpsIsReported) {
  run([] {
    Bytes x;
    UnalignReg reader, writer;
    LoadUnAlignPre(reader, ub<uint8_t>(kA + 3));
    LoadUnAlign(x, reader, ub<uint8_t>(kB + 3));
    for (const uint32_t offset : {kOut, kOut + 64}) {
      uint8_t* target = ub<uint8_t>(offset);
      StoreUnAlign(target, x, writer, 5);
    }
  });
  EXPECT_REPORTED("from ureg, which does not hold them");
  EXPECT_REPORTED("ureg holds bytes of a store that ended at 0x1005");
}

TEST_F(Transfers, LoadAndStoreWorkAtAnyAddress) {
  run([] {
    RegTensor<half> x;
    Load(x, ub<half>(kA + 6));
    Store(ub<half>(kOut + 2), x);
    Store(ub<half>(kOut + 514), x, 3);
  });
  want_copy(kOut + 2, kA + 6, 256);
  want_copy(kOut + 514, kA + 6, 6);
  EXPECT_CLEAN();
}

TEST_F(Transfers, AMaskIsStoredUnalignedAsOneBitALane) {
  run([] {
    UnalignRegForStore writer;
    float* target = ub<float>(kOut + 8);
    for (uint32_t i = 0; i < 5; ++i) {
      MaskReg mask = loaded_mask(kMask + 32 * i);
      StoreUnAlign(target, mask, writer);
    }
    StoreUnAlignPost(target, writer, 0);
  });
  want_bits(
      5 * 64, [&](uint32_t i) { return bit(4 * i); }, kOut + 8);
  EXPECT_CLEAN();
}

TEST_F(Transfers, SqueezedLanesAreAppendedAndCountedInAr) {
  run([] {
    UnalignRegForStore writer;
    ClearSpr<AscendC::SpecialPurposeReg::AR>();
    for (uint32_t i = 0; i < 3; ++i) {
      auto x = loaded<RegTensor<int16_t>>(kA + 256 * i);
      MaskReg mask = loaded_mask(kMask + 32 * i);
      Squeeze<int16_t, GatherMaskMode::STORE_REG>(x, x, mask);
      StoreUnAlign(ub<int16_t>(kOut + 2), x, writer);
    }
    StoreUnAlignPost(ub<int16_t>(kOut + 2), writer);
  });
  uint32_t kept = 0;
  for (uint32_t i = 0; i < 3 * 128; ++i) {
    if (bit(2 * i)) want<int16_t>(kept++, kOut + 2) = in<int16_t>(kA, i);
  }
  EXPECT_CLEAN();
  EXPECT_EQ(ar(), 2 * kept);
}

TEST_F(Transfers, GatherReadsOnlyActiveLanesAndZeroExtendsBytes) {
  for (uint32_t i = 0; i < 128; ++i) in<uint16_t>(kB, i) = bit(2 * i) ? random_() % 1024 : 0xffff;
  for (uint32_t i = 0; i < 64; ++i) in<uint32_t>(kC, i) = bit(4 * i) ? random_() % 128 : 0x7fffffff;
  run([] {
    RegTensor<int16_t> x;
    Pair pair;
    MaskReg mask = loaded_mask();
    auto short_index = loaded<RegTensor<uint16_t>>(kB);
    auto index = loaded<RegTensor<uint32_t>>(kC);
    Gather(x, ub<int8_t>(kA), short_index, mask);
    Gather(pair, ub<int64_t>(kA), index, mask);
    store_whole(x);
    store_whole(pair, kOut + 256);
  });
  for (uint32_t i = 0; i < 128; ++i) want<int16_t>(i) = bit(2 * i) ? in<uint8_t>(kA, in<uint16_t>(kB, i)) : 0;
  for (uint32_t i = 0; i < 64; ++i)
    want<int64_t>(32 + i) = bit(4 * i) ? in<int64_t>(kA, in<uint32_t>(kC, i)) : 0;
  EXPECT_CLEAN();
}

TEST_F(Transfers, AnIndexBeyondUbIsOutOfBounds) {
  run([] {
    RegTensor<uint32_t> x, index;
    MaskReg all = CreateMask<uint32_t>();
    Duplicate(index, 1 << 20);
    Gather(x, ub<uint32_t>(kA), index, all);
  });
  EXPECT_REPORTED("out-of-bounds");
}

TEST_F(Transfers, GatherBTakesBlocksByByteOffset) {
  for (uint32_t i = 0; i < 8; ++i) in<uint32_t>(kB, i) = random_() % 32 * 32;
  run([] {
    RegTensor<half> x;
    MaskReg mask = CreateMask<half, MaskPattern::H>();
    auto index = loaded<RegTensor<uint32_t>>(kB);
    GatherB(x, ub<half>(kA), index, mask);
    store_whole(x);
  });
  want_zeros(256);
  for (uint32_t i = 0; i < 4; ++i) want_copy(kOut + 32 * i, kA + in<uint32_t>(kB, i), 32);
  EXPECT_CLEAN();
}

TEST_F(Transfers, ScatterWritesActiveLanesAndOnlyEvenBytes) {
  for (uint32_t i = 0; i < 128; ++i) in<uint16_t>(kB, i) = i * 7 % 128;
  for (uint32_t i = 0; i < 32; ++i) in<uint64_t>(kC, i) = i * 5 % 64;
  run([] {
    MaskReg mask = loaded_mask();
    auto bytes = loaded<Bytes>(kA);
    auto short_index = loaded<RegTensor<uint16_t>>(kB);
    auto long_index = loaded<RegTensor<uint64_t>>(kC);
    Scatter(ub<uint8_t>(kOut), bytes, short_index, mask);
    Scatter(ub<int64_t>(kOut + 256), (RegTensor<int64_t>&)bytes, long_index, mask);
  });
  for (uint32_t i = 0; i < 128; ++i) {
    if (bit(2 * i)) want<uint8_t>(i * 7 % 128) = in<uint8_t>(kA, 2 * i);
    if (i < 32 && bit(8 * i)) want<int64_t>(32 + i * 5 % 64) = in<int64_t>(kA, i);
  }
  EXPECT_CLEAN();
}

/// Copies A to B, then B to the output through another register.
void copy_twice(const std::function<void()>& between) {
  Bytes first = loaded<Bytes>(kA);
  Bytes second;
  store_whole(first, kB);
  between();
  LoadAlign(second, ub<uint8_t>(kB));
  store_whole(second);
}

TEST_F(Transfers, ABarrierLetsALoadSeeTheStoreBeforeIt) {
  run([] { copy_twice([] { LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>(); }); });
  for (const uint32_t to : {kB, kOut}) want_copy(to, kA, 256);
  EXPECT_CLEAN();
}

TEST_F(Transfers, ABarrierOnComparesWarnsAndDoesNotHoldLoadsBack) {
  run([] { copy_twice([] { LocalMemBar<MemType::VEC_STORE, MemType::VEC_CMP>(); }); });
  EXPECT_REPORTED("non-portable: the chip has no MemType::VEC_CMP");
  EXPECT_REPORTED("race");
}

TEST_F(Transfers, BarriersOnBothSidesOfTheComparesOrderAccesses) {
  run([] {
    copy_twice([] {
      LocalMemBar<MemType::VEC_STORE, MemType::VEC_CMP>();
      LocalMemBar<MemType::VEC_CMP, MemType::VEC_LOAD>();
    });
  });
  for (const uint32_t to : {kB, kOut}) want_copy(to, kA, 256);
  EXPECT_EQ(difference(), "");
  EXPECT_FALSE(reports("race")) << report();
}

TEST(Barriers, OnlyTheTwelveDocumentedPairsAreLegal) {
  // Rows are the earlier class and columns the later, in the order of MemType.
  const char* const legal[] = {"xxxx..", "x.x...", "xx....", "x.....", "....xx", "....x."};
  for (int earlier = 0; earlier < 6; ++earlier) {
    for (int later = 0; later < 6; ++later) {
      Bench bench(Arch::dav_3510);
      bench.run([&] {
        const isa::VfScope scope;
        isa::reg::local_barrier(static_cast<MemType>(earlier), static_cast<MemType>(later));
      });
      EXPECT_EQ(bench.findings().empty(), legal[earlier][later] == 'x') << earlier << ", " << later;
    }
  }
}

void add_one(float* to, float* from) {
  using namespace AscendC;
  MicroAPI::RegTensor<float> x;
  MicroAPI::MaskReg mask = MicroAPI::CreateMask<float>();
  MicroAPI::UnalignReg writer;
  MicroAPI::DataCopy<float, MicroAPI::LoadDist::DIST_BRC_B32>(x, from);
  MicroAPI::Adds(x, x, 1, mask);
  MicroAPI::DataCopy<float, kUpdate>(to, x, 64, mask);
  MicroAPI::ReduceSum(x, x, mask);
  MicroAPI::DataCopyUnAlign(to, x, writer, 1);
  MicroAPI::DataCopyUnAlignPost(to, writer, 0);
}

TEST_F(Transfers, OldNamesReachTheSameInstructions) {
  in<float>(kA) = 2;
  run([] { AscendC::VF_CALL<add_one>(ub<float>(kOut), ub<float>(kA)); });
  for (uint32_t i = 0; i < 64; ++i) want<float>(i) = 3;
  want<float>(64) = 192;
  EXPECT_CLEAN();
}

TEST(RegisterCalls, AreRefusedOutsideAVectorFunctionAndOnTheOlderChip) {
  for (const Arch arch : {Arch::dav_3510, Arch::dav_2201}) {
    Bench bench(arch);
    bench.run([] { CreateMask<float>(); });
    ASSERT_EQ(bench.findings().size(), 1U);
    EXPECT_EQ(bench.findings()[0].kind, Kind::unsupported);
    EXPECT_NE(bench.report().find("Reg::CreateMask"), std::string::npos);
  }
}

}  // namespace
}  // namespace ascsim::test
