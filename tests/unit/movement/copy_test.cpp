// Each copy runs beside a host loop that moves single bytes. Memory and footprint must both agree with it.
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "ascsim/api/data_copy.h"
#include "ascsim/api/number_types.h"
#include "models/isa/scalar.h"
#include "models/memory/gm_space.h"
#include "tests/support/bench.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using Bytes = std::vector<std::uint8_t>;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::uint32_t kBytes = 8192;
constexpr Arch kArchs[] = {Arch::dav_2201, Arch::dav_3510};

/// A memory's contents, and which of its bytes were read (1) and written (2).
struct Image {
  Bytes bytes = Bytes(kBytes);
  Bytes uses = Bytes(kBytes);

  std::uint8_t read(std::size_t at) {
    uses.at(at) |= 1;
    return bytes[at];
  }
  void write(std::size_t at, std::uint8_t value) {
    uses.at(at) |= 2;
    bytes[at] = value;
  }
  void copy(std::size_t to, Image& source, std::size_t from, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) write(to + i, source.read(from + i));
  }
  template <class T>
  void fill(std::size_t to, std::size_t count, T value) {
    for (std::size_t i = 0; i < count; ++i) write(to + i, scalar_bits(value) >> i % sizeof(T) * 8);
  }
};

class Copies : public testing::Test, Observer {
 protected:
  void start(Arch arch) {
    bench_.reset();
    bench_ = std::make_unique<Bench>(arch, BenchOptions{.observer = this});
    memory_ = bench_->gm<std::uint8_t>(kBytes);
    for (Image* image : {&ub, &gm})
      std::generate(image->bytes.begin(), image->bytes.end(), std::ref(random_));
    save();
  }

  std::uint32_t pick(std::uint32_t low, std::uint32_t high) { return low + random_() % (high - low + 1); }

  template <class T>
  LocalTensor<T> local(std::uint32_t offset = 0) {
    return LocalTensor<T>(TPosition::VECCALC, offset, (kBytes - offset) / sizeof(T));
  }

  template <class T>
  GlobalTensor<T> global(std::uint32_t offset = 0) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<T*>(memory_ + offset));
    return tensor;
  }

  /// Takes `ub` and `gm` as they are for the start of the next run.
  void save() {
    std::copy(gm.bytes.begin(), gm.bytes.end(), memory_);
    seen_[0] = {ub.bytes};
    seen_[1] = {};
    ub.uses = gm.uses = Bytes(kBytes);
  }

  std::string run(const std::function<void()>& kernel) {
    bench_->run([&] {
      write_ub(0, seen_[0].bytes);
      kernel();
      seen_[0].bytes = read_ub<std::uint8_t>(0, kBytes);
    });
    return bench_->report();
  }

  /// The kernel must do what the host has done to `ub` and `gm`.
  void expect_same(const std::function<void()>& kernel, const char* report = "") {
    const std::string found = run(kernel);
    EXPECT_TRUE(*report == '\0' ? found.empty() : found.find(report) != std::string::npos) << found;
    EXPECT_TRUE(seen_[0].bytes == ub.bytes) << "UB differs";
    EXPECT_TRUE(std::equal(gm.bytes.begin(), gm.bytes.end(), memory_)) << "GM differs";
    EXPECT_TRUE(seen_[0].uses == ub.uses) << "the footprint in UB differs";
    EXPECT_TRUE(seen_[1].uses == gm.uses) << "the footprint in GM differs";
    save();
  }

  Image ub;
  Image gm;
  isa::Work work;

 private:
  void on_issue(Place /*place*/, const Step& step) override {
    if (!step.instruction) return;
    work = step.instruction->work();
    for (const isa::Access& access : step.instruction->footprint()) {
      const bool in_gm = access.space == Space::gm;
      const std::uint64_t base = in_gm ? isa::GmSpace::current().offset_of(memory_) : 0;
      access.region.for_each_run([&](Range run) {
        for (auto at = run.begin - base; at < std::min<std::uint64_t>(run.end - base, kBytes); ++at) {
          seen_[in_gm].uses[at] |= static_cast<int>(access.mode) + 1;
        }
      });
    }
  }

  std::mt19937 random_{1};
  std::unique_ptr<Bench> bench_;
  std::uint8_t* memory_ = nullptr;
  Image seen_[2];
};

TEST_F(Copies, ACountMovesThatManyElementsInEachDirection) {
  for (const Arch arch : kArchs) {
    start(arch);
    ub.copy(64, gm, 6, 96);
    expect_same([&] { DataCopy(local<half>(64), global<half>(6), 48); });
    gm.copy(8, ub, 32, 64);
    expect_same([&] { DataCopy(global<std::int64_t>(8), local<std::int64_t>(32), 8); });
    ub.copy(1024, ub, 0, 32);
    expect_same([&] { DataCopy(local<int4b_t>(1024), local<int4b_t>(), 64); });
  }
}

TEST_F(Copies, ACountIsRoundedDownToBlocksWithAWarning) {
  start(Arch::dav_2201);
  ub.copy(0, gm, 0, 128);
  expect_same([&] { DataCopy(local<float>(), global<float>(), 37); }, "the last 20 bytes are not copied");
}

TEST_F(Copies, ParamsMoveRunsOfBlocksWithGaps) {
  start(Arch::dav_2201);
  for (int trial = 0; trial < 30; ++trial) {
    const DataCopyParams params(pick(0, 6), pick(0, 5), pick(0, 4), pick(0, 4));
    const int direction = trial % 3;
    for (int run = 0; run < params.blockCount; ++run) {
      (direction == 1 ? gm : ub)
          .copy(4096 + run * (params.blockLen + params.dstGap) * 32, direction == 0 ? gm : ub,
                run * (params.blockLen + params.srcGap) * 32, params.blockLen * 32);
    }
    expect_same([&] {
      if (direction == 0) DataCopy(local<float>(4096), global<float>(), params);
      if (direction == 1) DataCopy(global<float>(4096), local<float>(), params);
      if (direction == 2) DataCopy(local<float>(4096), local<float>(), params);
    });
  }
}

TEST_F(Copies, TimingIsToldTheBurstsAndTheCacheHint) {
  start(Arch::dav_3510);
  run([&] {
    GlobalTensor<float> uncached = global<float>();
    uncached.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    DataCopy(local<float>(), uncached, {5, 2, 0, 0});
  });
  EXPECT_EQ(work.bursts, 5U);
  EXPECT_TRUE(work.bypass_l2);
}

TEST_F(Copies, PaddingSurroundsEachRunAndCompletesItsLastBlock) {
  for (const Arch arch : kArchs) {
    start(arch);
    for (int trial = 0; trial < 20; ++trial) {
      const DataCopyExtParams params(pick(1, 5), 2 * pick(1, 50), pick(0, 9), pick(0, 2), 0);
      const DataCopyPadExtParams<std::int16_t> pad(true, pick(0, 16), pick(1, 16), -2);
      const std::size_t row = (params.blockLen + 2 * (pad.leftPadding + pad.rightPadding) + 31) / 32 * 32;
      for (int run = 0; run < params.blockCount; ++run) {
        const std::size_t at = run * (row + 32 * params.dstStride);
        ub.fill(at, row, pad.paddingValue);
        ub.copy(at + 2 * pad.leftPadding, gm, 1 + run * (params.blockLen + params.srcStride),
                params.blockLen);
      }
      expect_same([&] { DataCopyPad(local<std::int16_t>(), global<std::int16_t>(1), params, pad); });
    }
  }
}

TEST_F(Copies, WithNoPaddingABlockIsCompletedWithTheFirstElement) {
  for (const Arch arch : kArchs) {
    start(arch);
    for (int run = 0; run < 3; ++run) {
      for (int i = 0; i < 8; ++i) ub.copy(run * 32 + i * 4, gm, run * 12 + (i < 3 ? i * 4 : 0), 4);
    }
    expect_same([&] { DataCopyPad(local<float>(), global<float>(), {3, 12, 0, 0}, {}); });
  }
}

TEST_F(Copies, SetPadValueStandsInForPaddingValue) {
  start(Arch::dav_2201);
  ub.fill(0, 64, std::uint16_t{0x3c00});
  ub.copy(0, gm, 0, 40);
  expect_same([&] {
    SetPadValue(half(1));
    DataCopyPad(local<half>(), global<half>(), {1, 40, 0, 0, 0}, {false, 0, 12, 0});
  });
}

TEST_F(Copies, PaddingWithNoValueIsUndefined) {
  start(Arch::dav_2201);
  EXPECT_THAT(run([&] {
                DataCopyPad(local<float>(), global<float>(), {1, 16, 0, 0, 0}, {false, 0, 4, 0});
                isa::issue({isa::SyncKind::barrier_all});
                DataCopy(global<float>(64), local<float>(), 8);
              }),
              StartsWith("uninitialized"));
}

TEST_F(Copies, ANegativeStrideRereadsTheSameRunOnDav3510Only) {
  const auto kernel = [&] { DataCopyPad(local<float>(), global<float>(), {3, 64, -64, 0, 0}, {}); };
  start(Arch::dav_3510);
  for (int run = 0; run < 3; ++run) ub.copy(run * 64, gm, 0, 64);
  expect_same(kernel);
  start(Arch::dav_2201);
  EXPECT_THAT(run(kernel), HasSubstr("srcStride"));
}

TEST_F(Copies, APaddedStoreWritesExactlyItsBytes) {
  start(Arch::dav_3510);
  for (int trial = 0; trial < 20; ++trial) {
    const DataCopyExtParams params(pick(1, 5), pick(1, 100), pick(0, 2), pick(0, 9), 0);
    const bool compact = trial % 2 == 1;
    const std::size_t pitch =
        compact ? params.blockLen : ((params.blockLen + 31) / 32 + params.srcStride) * 32;
    for (int run = 0; run < params.blockCount; ++run) {
      gm.copy(3 + run * (params.blockLen + params.dstStride), ub, run * pitch, params.blockLen);
    }
    expect_same([&] {
      if (compact) return DataCopyPad<char, PaddingMode::Compact>(global<char>(3), local<char>(), params);
      DataCopyPad(global<char>(3), local<char>(), params);
    });
  }
}

TEST_F(Copies, LoopModeRepeatsACompactLoadUntilItIsReset) {
  start(Arch::dav_3510);
  for (int outer = 0; outer < 2; ++outer) {
    for (int inner = 0; inner < 3; ++inner) {
      const int at = outer * 512 + inner * 128;
      ub.fill(at, 96, char{7});
      for (int run = 0; run < 2; ++run) ub.copy(at + run * 40, gm, outer * 1000 + inner * 100 + run * 45, 40);
    }
  }
  ub.copy(4096, gm, 0, 32);
  expect_same([&] {
    SetLoopModePara({3, 2, 100, 128, 1000, 512}, DataCopyMVType::OUT_TO_UB);
    DataCopyPad<char, PaddingMode::Compact>(local<char>(), global<char>(), {2, 40, 5, 0, 0}, {true, 0, 0, 7});
    ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
    DataCopy(local<char>(4096), global<char>(), 32);
  });
}

TEST_F(Copies, LoopsMayInterleaveButNotOverlap) {
  const auto store = [&](std::uint64_t stride) {
    SetLoopModePara({2, 1, 64, stride, 0, 0}, DataCopyMVType::UB_TO_OUT);
    DataCopy(global<char>(), local<char>(), {2, 1, 0, 2});
    ResetLoopModePara(DataCopyMVType::UB_TO_OUT);
  };
  start(Arch::dav_3510);
  for (int i = 0; i < 4; ++i) gm.copy(i / 2 * 50 + i % 2 * 96, ub, i * 32, 32);
  expect_same([&] { store(50); });
  EXPECT_THAT(run([&] { store(70); }), StartsWith("overlap"));
}

TEST_F(Copies, NdDmaFollowsAnyStridesAndPadsEachAxis) {
  static constexpr NdDmaConfig kNearest{true};
  start(Arch::dav_3510);
  for (int trial = 0; trial < 40; ++trial) {
    const bool nearest = trial % 2 == 1;
    NdDmaParams<std::uint16_t, 4> params{{}, 0xabcd};
    NdDmaLoopInfo<4>& loops = params.loopInfo;
    int padded[4];
    int total = 1;
    for (int step = 0, stride = 1; step < 4; ++step) {
      const int axis = (step + trial / 2) % 4;  // so that some trials transpose
      loops.loopSize[axis] = pick(1, 4);
      loops.loopLpSize[axis] = pick(0, 3) / 3;
      loops.loopRpSize[axis] = pick(0, 3) / 3;
      loops.loopSrcStride[axis] = pick(0, 2) == 0 ? pick(0, 1) : pick(2, 60);
      loops.loopDstStride[axis] = stride;
      total *= padded[axis] = loops.loopLpSize[axis] + loops.loopSize[axis] + loops.loopRpSize[axis];
      stride = stride * padded[axis] + pick(0, 1);
    }
    for (int element = 0; element < total; ++element) {
      std::size_t to = 0;
      std::size_t from = 0;
      bool inside = true;
      for (int axis = 0, rest = element; axis < 4; rest /= padded[axis++]) {
        const int index = rest % padded[axis] - loops.loopLpSize[axis];
        const int clamped = std::clamp<int>(index, 0, loops.loopSize[axis] - 1);
        inside &= index == clamped;
        to += rest % padded[axis] * loops.loopDstStride[axis];
        from += clamped * loops.loopSrcStride[axis];
      }
      inside || nearest ? ub.copy(2 * to, gm, 2 * from, 2) : ub.fill(2 * to, 2, params.constantValue);
    }
    expect_same([&] {
      NdDmaDci();
      if (nearest)
        return DataCopy<std::uint16_t, 4, kNearest>(local<std::uint16_t>(), global<std::uint16_t>(), params);
      DataCopy(local<std::uint16_t>(), global<std::uint16_t>(), params);
    });
  }
}

TEST(NdDmaTiming, RepeatingOneElementCostsAsMuchAsReadingThemAll) {
  const auto cycles = [](std::uint64_t src_stride) {
    Bench bench(Arch::dav_3510,
                {.adjust = [](ChipSpec& chip) { chip.gm.miss_cycles = chip.gm.loaded_miss_cycles = 0; }});
    float* memory = bench.gm<float>(kBytes);
    return bench
        .run([&] {
          GlobalTensor<float> src;
          src.SetGlobalBuffer(memory);
          DataCopy(LocalTensor<float>(TPosition::VECIN, 0, kBytes), src,
                   NdDmaParams<float, 1>{{{src_stride}, {1}, {kBytes}}, 0});
        })
        .cycles;
  };
  EXPECT_NEAR(cycles(0), cycles(1), 1);
}

TEST_F(Copies, SlicesPickPiecesOfEveryOtherRow) {
  const SliceInfo spread[] = {{16, 70, 7, 3, 87}, {0, 2, 1, 1, 3}};
  const SliceInfo packed[] = {{0, 47, 0, 3, 48}, {0, 1, 0, 1, 2}};
  const auto spread_at = [](int piece) { return 4 * (piece / 2 * 2 * 87 + 16 + piece % 2 * 31); };
  start(Arch::dav_2201);
  for (int piece = 0; piece < 4; ++piece) gm.copy(spread_at(piece), ub, piece * 96, 96);
  expect_same([&] { DataCopy(global<float>(), local<float>(), spread, packed, 2); });
  for (int piece = 0; piece < 4; ++piece) ub.copy(512 + piece * 96, gm, spread_at(piece), 96);
  expect_same([&] { DataCopy(local<float>(512), global<float>(), packed, spread, 2); });
}

TEST_F(Copies, NdToNzCutsRowsIntoBlocksAndZeroesTheRest) {
  start(Arch::dav_2201);
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 32; ++column) {
      const int to = 2 * (row / 2 * 96 + row % 2 * 2 * 16 + column / 16 * 11 * 16 + column % 16);
      column < 24 ? ub.copy(to, gm, 2 * (row / 2 * 144 + row % 2 * 48 + column), 2) : ub.fill(to, 2, char{0});
    }
  }
  expect_same([&] { DataCopy(local<half>(), global<half>(), Nd2NzParams{2, 2, 24, 144, 48, 11, 2, 96}); });
}

TEST_F(Copies, NzToNdJoinsColumnsOfSixteenElements) {
  start(Arch::dav_2201);
  for (int row = 0; row < 8; ++row) {
    for (int column = 0; column < 32; ++column) {
      gm.copy(4 * (row / 4 * 40 + row % 4 * 144 + column), ub,
              4 * (row / 4 * 256 + column / 16 * 64 + row % 4 * 16 + column % 16), 4);
    }
  }
  expect_same([&] { DataCopy(global<float>(), local<float>(), Nz2NdParamsFull{2, 4, 32, 1, 4, 144, 40}); });
}

TEST_F(Copies, MisuseIsNamed) {
  const struct {
    Arch arch;
    std::function<void()> kernel;
    const char* message;
  } cases[] = {
      {Arch::dav_3510,
       [&] {
         DataCopy(local<float>(), global<float>(), {4096, 1, 0, 0});
       },
       "blockCount"},
      {Arch::dav_3510, [&] { DataCopy(local<float>(), global<float>(), kBytes); }, "out-of-bounds"},
      {Arch::dav_3510, [&] { DataCopy(local<float>()[1], global<float>(), 8); }, "misaligned"},
      {Arch::dav_3510, [&] { DataCopy(local<float>(), global<float>(2), 8); }, "misaligned"},
      {Arch::dav_3510,
       [&] {
         DataCopyPad(global<char>(), local<char>(), {1, 65540, 0, 0});
       },
       "cannot hold 65540, which the chip takes as 4"},
      {Arch::dav_3510,
       [&] {
         DataCopyPad(global<float>(), local<float>(), {1, 37, 0, 0, 0});
       },
       "not whole elements"},
      {Arch::dav_3510,
       [&] {
         DataCopyPad(local<float>(), global<float>(), {1, 4, 0, 0, 0}, {true, 9, 0, 0});
       },
       "leftPadding"},
      {Arch::dav_3510, [&] { SetAtomicAdd<std::uint32_t>(); }, "not uint32_t"},
      {Arch::dav_2201, [&] { DataCopy(local<float>(), global<float>(), MultiCopyParams<float, 1>{}); },
       "NDDMA"},
      {Arch::dav_2201, [&] { SetLoopModePara({}, DataCopyMVType::OUT_TO_UB); }, "needs dav-3510"},
      {Arch::dav_2201,
       [&] {
         DataCopyPad<char, PaddingMode::Compact>(global<char>(), local<char>(), {1, 4, 0, 0, 0});
       },
       "Compact"},
  };
  for (const auto& [arch, kernel, message] : cases) {
    start(arch);
    EXPECT_THAT(run(kernel), HasSubstr(message));
  }
}

/// Four cores store the values 3, -5, 7 and 1 onto a 2 in GM.
template <class T>
float combined(void (*set_mode)()) {
  Bench bench(Arch::dav_2201);
  T* sum = bench.gm(std::vector<T>(1, static_cast<T>(2.0F)));
  bench.run(
      [&] {
        constexpr float kValues[] = {3, -5, 7, 1};
        write_ub(0, std::vector<T>(1, static_cast<T>(kValues[isa::core().block_index])));
        GlobalTensor<T> dst;
        dst.SetGlobalBuffer(sum);
        set_mode();
        DataCopyPad(dst, LocalTensor<T>(TPosition::VECOUT, 0, 32), {1, sizeof(T), 0, 0, 0});
        SetAtomicNone();
      },
      4);
  EXPECT_EQ(bench.report(), "");
  return static_cast<float>(*sum);
}

template <class... T>
void expect_atomics() {
  EXPECT_THAT((std::vector{combined<T>(SetAtomicAdd<T>)...}), testing::Each(8));
  EXPECT_THAT((std::vector{combined<T>(SetAtomicMax<T>)...}), testing::Each(7));
  EXPECT_THAT((std::vector{combined<T>(SetAtomicMin<T>)...}), testing::Each(-5));
}

TEST(AtomicStores, CombineAcrossCoresWithoutARace) {
  expect_atomics<std::int8_t, std::int16_t, std::int32_t, half, bfloat16_t, float>();
}

TEST_F(Copies, AStoreAfterDisableDmaAtomicOverwrites) {
  start(Arch::dav_3510);
  gm.copy(0, ub, 0, 32);
  expect_same([&] {
    SetAtomicAdd<float>();
    DisableDmaAtomic();
    DataCopy(global<float>(), local<float>(), 8);
  });
}

}  // namespace
}  // namespace ascsim::test
