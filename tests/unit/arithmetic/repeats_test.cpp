#include <numeric>
#include <random>
#include <set>

#include "models/isa/vector/lanewise.h"
#include "tests/unit/arithmetic/fixture.h"

namespace ascsim::test {
namespace {

std::vector<std::int16_t> numbers_from(int first) {
  std::vector<std::int16_t> values(kTensorBytes / 2);
  std::iota(values.begin(), values.end(), first);
  return values;
}

const isa::Definition& definition_of(std::string_view api) {
  for (const isa::Definition* definition : isa::definitions()) {
    if (definition->api == api) return *definition;
  }
  std::abort();
}

TEST(Repeats, RandomMasksAndStridesMatchAHostLoopInDataAndFootprint) {
  std::mt19937_64 random(7);
  const std::string findings = run(kOlder, [&] {
    for (int trial = 0; trial < 120; ++trial) {
      const auto dst = tensor<std::int16_t>(0, {-1});
      const auto a = tensor(1, numbers_from(0)), b = tensor(2, numbers_from(5000));
      const auto stride = [&](int least, int most) {
        return static_cast<std::uint8_t>(least + random() % (most - least + 1));
      };
      const BinaryRepeatParams p(stride(1, 3), stride(0, 3), stride(0, 1), stride(0, 24), stride(0, 24),
                                 stride(7, 9));
      const int form = trial % 4;  // continuous, sparse bits, runs of bits, counter
      const std::uint64_t value = random() % (form == 3 ? 600 : 140);
      const std::uint64_t bits[2] = {form == 1 ? random() : ~0ULL << random() % 64,
                                     form == 1 ? random() : ~0ULL >> random() % 64};
      const std::uint8_t repeats = form == 3 ? (value + 127) / 128 : random() % 6;

      std::vector<double> expected(kTensorBytes / 2, -1);
      std::set<std::uint64_t> read;
      for (int repeat = 0; repeat < repeats; ++repeat) {
        for (int lane = 0; lane < 128; ++lane) {
          const std::uint64_t position = form == 3 ? repeat * 128 + lane : lane;
          if (form == 0 || form == 3 ? position >= value : (bits[lane / 64] >> lane % 64 & 1) == 0) continue;
          const auto index = [&](int block, int step) {
            return (repeat * step + lane / 16 * block) * 16 + lane % 16;
          };
          const int from = index(p.src0BlkStride, p.src0RepStride);
          expected[index(p.dstBlkStride, p.dstRepStride)] =
              from + 5000 + index(p.src1BlkStride, p.src1RepStride);
          read.insert({kTensorBytes + 2 * from, kTensorBytes + 2 * from + 1});
        }
      }

      if (form == 3) SetMaskCount();
      const api::AnyMask mask = form == 0 || form == 3 ? api::AnyMask(value) : api::AnyMask(bits);
      Add(dst, a, b, mask, form == 3 ? 1 : repeats, p);
      ASSERT_EQ(values_of(dst, expected.size()), expected) << "trial " << trial;

      const isa::Argument source = api::lanes_of(a, p.src0BlkStride, p.src0RepStride);
      const isa::Lanewise instruction(definition_of("Add"), DType::i16, mask.repeated(repeats, true), nullptr,
                                      0, {}, {{&source, "src"}});
      std::set<std::uint64_t> declared;
      for (const isa::Access& access : instruction.footprint()) {
        access.region.for_each_run([&](Range run) {
          for (std::uint64_t byte = run.begin; byte < run.end; ++byte) declared.insert(byte);
        });
      }
      ASSERT_EQ(declared, read) << "trial " << trial;
      SetMaskNorm();
    }
  });
  // Some masks are longer than a repeat.
  EXPECT_THAT(findings, testing::MatchesRegex(
                            "(bad-argument: Add: mask is 1[23][0-9], but a repeat has 128[^\n]*\n)+"));
}

TEST(Repeats, AnOutsideMaskHoldsUntilACountFormResetsIt) {
  EXPECT_EQ(run(kOlder,
                [] {
                  const auto x = tensor<float>(0);
                  SetVectorMask<float>(0, 0b101);
                  Adds<float, false>(x, x, 1, MASK_PLACEHOLDER, 1, {});
                  SetVectorMask<float>(2);
                  Adds<float, false>(x, x, 10, MASK_PLACEHOLDER, 1, {});
                  SetMaskCount();
                  SetVectorMask<float, MaskMode::COUNTER>(65);
                  Adds<float, false>(x, x, 100, 1);
                  EXPECT_LANES(x, 111, 110, 101, 100);
                  EXPECT_LANES(x[64], 100, 0);

                  Adds(x, x, 0, 8);
                  Duplicate<float, false>(x, 7, MASK_PLACEHOLDER, 1, 1, 8);
                  EXPECT_LANES(x[63], 7, 100);
                }),
            "");
}

TEST(Repeats, Dav3510TakesACountFromTheCallWhateverIsSetMaskSays) {
  EXPECT_EQ(run(kNewer,
                [] {
                  const auto x = tensor<float>(0);
                  SetMaskCount();
                  SetVectorMask<float, MaskMode::COUNTER>(3);
                  Adds<float, false>(x, x, 1, 1);
                  Adds<float, false>(x, x, 10, MASK_PLACEHOLDER, 1, {});
                  EXPECT_LANES(x, 11, 10, 10, 0);
                  SetMaskNorm();
                }),
            "");
}

TEST(Repeats, AMaskSetInsideACallStaysInTheRegisters) {
  EXPECT_EQ(run(kOlder,
                [] {
                  const auto x = tensor<float>(0);
                  Adds(x, x, 1, 2, 1, {});
                  Adds<float, false>(x, x, 1, MASK_PLACEHOLDER, 1, {});
                  ResetMask();
                  Adds<float, false>(x, x, 1, MASK_PLACEHOLDER, 1, {});
                  EXPECT_LANES(x, 3, 3, 1);
                }),
            "");
}

TEST(Repeats, ANegativeOrOversizedCountIsReported) {
  EXPECT_THAT(run(kNewer, [] { Duplicate(tensor<float>(0), 1, -8); }), HasSubstr("count is -8"));
  EXPECT_THAT(run(kNewer, [] { Duplicate(tensor<float>(0), 1, kTensorBytes / 4 + 1); }),
              HasSubstr("out-of-bounds"));
  EXPECT_THAT(run(kNewer, [] { Duplicate(tensor<float>(0)[1], 1, 8); }), HasSubstr("misaligned"));
  EXPECT_THAT(run(kNewer, [] { Duplicate(tensor<float>(0), 1, 64, 1, 0, 8); }),
              HasSubstr("block stride of dst is 0"));
}

TEST(Overlap, ShiftedOperandsWithinARepeatAreAnError) {
  EXPECT_THAT(run(kOlder,
                  [] {
                    const auto x = tensor<float>(0);
                    Abs(x, x[8], 64);
                  }),
              HasSubstr("overlap in part within one repeat"));
}

TEST(Overlap, ARepeatMayOverwriteOnlyWhatEarlierOnesRead) {
  EXPECT_EQ(run(kOlder,
                [] {
                  const auto x = tensor(0, numbers_from(0));
                  Adds(x, x[128], 0, 256);
                  EXPECT_LANES(x[127], 255, 256);
                }),
            "");
  EXPECT_THAT(run(kOlder,
                  [] {
                    const auto x = tensor<float>(0);
                    Abs(x[64], x, 128);
                  }),
              HasSubstr("repeat 1 reads src"));
}

TEST(Overlap, RowsMayBeUpdatedInPlaceUnlessTheyShareABlock) {
  const auto add_to_rows = [](std::uint64_t lanes) {
    return run(kOlder, [=] {
      const auto x = tensor<float>(0);
      Adds(x, x, 1, lanes, 4, {1, 1, 3, 3});
    });
  };
  EXPECT_EQ(add_to_rows(24), "");
  EXPECT_THAT(add_to_rows(25), HasSubstr("repeat 1 reads src"));
}

TEST(Overlap, AddMayAccumulateThroughSrc1ButNotSrc0) {
  EXPECT_EQ(run(kOlder,
                [] {
                  const auto sum = tensor<float>(0, {1});
                  Add(sum, tensor<float>(1, {2}), sum, 64, 5, {1, 1, 1, 0, 8, 0});
                  EXPECT_LANES(sum[63], 11, 1);
                }),
            "");
  EXPECT_THAT(run(kOlder,
                  [] {
                    const auto sum = tensor<float>(0);
                    Add(sum, sum, tensor<float>(1), 64, 5, {1, 1, 1, 0, 0, 8});
                  }),
              HasSubstr("overlap: Add"));
}

TEST(Overlap, CastInPlaceMayNarrowButNotWiden) {
  EXPECT_EQ(run(kOlder,
                [] {
                  const auto x = tensor<float>(0, {1, 2, 3});
                  Cast(x.ReinterpretCast<half>(), x, RoundMode::CAST_NONE, 300);
                  EXPECT_LANES(x.ReinterpretCast<half>()[297], 1, 2, 3);
                }),
            "");
  EXPECT_THAT(run(kOlder,
                  [] {
                    const auto x = tensor<half>(0);
                    Cast(x.ReinterpretCast<float>(), x, RoundMode::CAST_NONE, 300);
                  }),
              HasSubstr("overlap: Cast"));
}

}  // namespace
}  // namespace ascsim::test
