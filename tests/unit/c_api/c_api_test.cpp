#include <algorithm>
#include <cmath>

#include "tests/unit/c_api/support.h"

namespace ascsim::test {
namespace {

using testing::HasSubstr;
using Floats = std::vector<float>;
constexpr Arch k2201 = Arch::dav_2201;
constexpr Arch k3510 = Arch::dav_3510;

struct LaneCase {
  const char* name;
  void (*call)(float* d, float* a, float* b);
  float (*expected)(float d, float a, float b);
};

/// `d`, `a` and `b` hold `count` lanes each.
void check_lanes(Arch arch, const LaneCase& lane_case, std::uint32_t count) {
  SCOPED_TRACE(lane_case.name);
  const Floats a = quarters(count, 1), b = quarters(count, 2), d = quarters(count, 3);
  Floats expected;
  for (std::uint32_t i = 0; i < count; ++i) expected.push_back(lane_case.expected(d[i], a[i], b[i]));
  const auto kernel = [&] {
    write_ub(2 * kSlot, d);
    lane_case.call(slot<float>(2), slot<float>(0), slot<float>(1));
  };
  EXPECT_EQ((result_of<float, float>(arch, {a, b}, count, kernel)), expected);
}

#define ORACLE(value) \
  []([[maybe_unused]] float d, [[maybe_unused]] float a, [[maybe_unused]] float b) -> float { return value; }
#define IN_UB(call, value)                                                                             \
  {                                                                                                    \
#call, [](float* d, [[maybe_unused]] float* a, [[maybe_unused]] float* b) { call; }, ORACLE(value) \
  }

TEST(CVector, LanewiseFunctionsMatchAHostLoop) {
  const LaneCase cases[] = {
      IN_UB(asc_add(d, a, b, 128), a + b),
      IN_UB(asc_sub(d, a, b, 2, 1, 1, 1, 8, 8, 8), a - b),
      IN_UB(asc_mul_sync(d, a, b, 128), a * b),
      IN_UB(asc_max(d, a, b, 128), std::max(a, b)),
      IN_UB(asc_min(d, a, b, 128), std::min(a, b)),
      IN_UB(asc_fma(d, a, b, 128), a * b + d),
      IN_UB(asc_mul_add(d, a, b, 128), a * d + b),
      IN_UB(asc_mul_add_relu(d, a, b, 128), std::max(a * d + b, 0.0F)),
      IN_UB(asc_add_relu(d, a, b, 128), std::max(a + b, 0.0F)),
      IN_UB(asc_sub_relu(d, a, b, 128), std::max(a - b, 0.0F)),
      IN_UB(asc_abs(d, a, 2, 1, 1, 8, 8), std::abs(a)),
      IN_UB(asc_relu(d, a, 128), std::max(a, 0.0F)),
      IN_UB(asc_add_scalar(d, a, 3, 128), a + 3),
      IN_UB(asc_sub_scalar(d, a, 3, 2, 1, 1, 8, 8), a - 3),
      IN_UB(asc_mul_scalar(d, a, 3, 128), a * 3),
      IN_UB(asc_max_scalar(d, a, 3, 128), std::max(a, 3.0F)),
      IN_UB(asc_leakyrelu(d, a, 0.5, 128), a < 0 ? a / 2 : a),
      IN_UB(asc_axpy(d, a, 3, 128), a * 3 + d),
      IN_UB(asc_duplicate(d, 7, 128), 7),
      IN_UB(asc_duplicate_sync(d, 7, 2, 1, 8), 7),
      IN_UB(asc_copy(d, a, 128), a),
      IN_UB(asc_copy(d, a, 2, 1, 1, 8, 8), a),
      IN_UB(asc_copy_ub2ub(d, a, 512), a),
      IN_UB(asc_float2float_rn(d, a, 128), std::nearbyint(a)),
      IN_UB(asc_float2float_rna(d, a, 128), std::round(a)),
      IN_UB(asc_float2float_rd(d, a, 128), std::floor(a)),
      IN_UB(asc_float2float_ru(d, a, 128), std::ceil(a)),
      IN_UB(asc_float2float_rz(d, a, 128), std::trunc(a)),
      IN_UB((asc_float2half_sync(slot<half>(3), a, 128), asc_half2float(d, slot<half>(3), 128)), a),
  };
  for (const LaneCase& lane_case : cases) check_lanes(k2201, lane_case, 128);
}

TEST(CVector, RepeatsFollowTheMaskRegistersAndEachStride) {
  const Floats a = quarters(512, 1), b = quarters(512, 2);
  Floats expected(512);
  for (int repeat = 0; repeat < 2; ++repeat) {
    for (int lane = 0; lane < 64; lane += 2) {
      const auto at = [&](int block, int step) { return (repeat * step + lane / 8 * block) * 8 + lane % 8; };
      expected[at(2, 17)] = a[at(1, 9)] - b[at(3, 1)];
    }
  }
  EXPECT_EQ((result_of<float, float>(k2201, {a, b}, 512,
                                     [] {
                                       asc_set_vector_mask(0, 0x5555555555555555);
                                       asc_sub(slot<float>(2), slot<float>(0), slot<float>(1), 2, 2, 1, 3, 17,
                                               9, 1);
                                     })),
            expected);
}

TEST(CVector, TheControlRegisterHoldsTheMaskMode) {
  EXPECT_EQ((result_of<float, float>(k2201, {}, 4,
                                     [] {
                                       asc_set_ctrl(asc_get_ctrl() | 1ULL << 56);
                                       asc_set_vector_mask(0, 3);
                                       asc_duplicate(slot<float>(0), 5, 1, 1, 8);
                                       asc_set_mask_norm();
                                       EXPECT_EQ(asc_get_ctrl() >> 56 & 1, 0);
                                     })),
            (Floats{5, 5, 5, 0}));
}

TEST(CVector, MaskedLanesKeepTheirBitsInTheCompareRegister) {
  const Floats a = quarters(64, 1), b = quarters(64, 2);
  Floats expected;
  for (int i = 0; i < 64; ++i) expected.push_back(i < 20 ? std::max(a[i], b[i]) : std::min(a[i], b[i]));
  EXPECT_EQ((result_of<float, float>(k2201, {a, b}, 64,
                                     [] {
                                       asc_lt_sync(slot<float>(0), slot<float>(1), 1, 1, 1, 1, 8, 8, 8);
                                       asc_set_vector_mask(0, (1 << 20) - 1);
                                       asc_gt_sync(slot<float>(0), slot<float>(1), 1, 1, 1, 1, 8, 8, 8);
                                       asc_select(slot<float>(2), slot<float>(0), slot<float>(1), 64);
                                     })),
            expected);
}

TEST(CVector, ComparedBitsDriveSelectAndReduce) {
  const Floats a = quarters(64, 1), b = quarters(64, 2);
  Floats smaller, positive;
  for (int i = 0; i < 64; ++i) smaller.push_back(std::min(a[i], b[i]));
  std::ranges::copy_if(a, std::back_inserter(positive), [](float value) { return value > 0; });
  EXPECT_EQ((result_of<float, float>(k2201, {a, b}, 64,
                                     [] {
                                       asc_lt_sync(slot<float>(0), slot<float>(1), 1, 1, 1, 1, 8, 8, 8);
                                       asc_select(slot<float>(2), slot<float>(0), slot<float>(1), 64);
                                     })),
            smaller);
  EXPECT_EQ((result_of<float, float>(
                k2201, {a}, positive.size(),
                [&] {
                  asc_gt_scalar_sync(slot<std::uint8_t>(2), slot<float>(0), 0, 1, 1, 1, 8, 8);
                  asc_reduce(slot<std::uint32_t>(1), slot<std::uint32_t>(0), slot<std::uint32_t>(2), 64);
                  asc_sync();
                  EXPECT_EQ(asc_get_rsvd_count(), positive.size());
                })),
            positive);
}

TEST(CVector, ReductionsMatchAHostLoop) {
  const Floats a = quarters(128, 1);
  const auto check = [&](int group, bool sums, void (*reduce)(float*, const float*, std::uint32_t)) {
    Floats expected;
    for (auto at = a.begin(); at != a.end(); at += group)
      expected.push_back(sums ? std::accumulate(at, at + group, 0.0F) : *std::max_element(at, at + group));
    EXPECT_EQ((result_of<float, float>(k2201, {a}, expected.size(),
                                       [&] { reduce(slot<float>(1), slot<float>(0), 128); })),
              expected);
  };
  check(2, true, asc_pair_reduce_sum);
  check(8, true, asc_datablock_reduce_sum);
  check(64, true, asc_repeat_reduce_sum);
  check(8, false, asc_datablock_reduce_max);
  check(64, false, asc_repeat_reduce_max_only_value);

  const auto least = std::min_element(a.begin(), a.begin() + 64);
  const auto stored = result_of<std::uint32_t, float>(k2201, {a}, 1, [&] {
    asc_repeat_reduce_min_index_value_sync(slot<float>(1), slot<float>(0), 1, 1, 1, 8);
    float value = 0;
    std::uint32_t index = 0;
    asc_get_reduce_min_cnt(value, index);
    EXPECT_EQ(value, *least);
    EXPECT_EQ(index, least - a.begin());
  });
  EXPECT_EQ(stored[0], least - a.begin());
}

TEST(CVector, RearrangementsMatchAHostLoop) {
  using Words = std::vector<std::uint32_t>;
  Words offsets, reversed, spread;
  for (std::uint32_t i = 0; i < 64; ++i) {
    offsets.push_back((63 - i) * 4);
    reversed.push_back(63 - i);
    spread.push_back(i / 8);
  }
  const auto words = [](int index) { return slot<std::uint32_t>(index); };
  const auto run = [&](const std::function<void()>& kernel) {
    return result_of<std::uint32_t, std::uint32_t>(k2201, {ramp<std::uint32_t>(64), offsets}, 64, kernel);
  };
  EXPECT_EQ(run([&] { asc_gather(words(2), words(0), words(1), 64); }), reversed);
  EXPECT_EQ(run([&] { asc_gather(words(2), words(0), words(1), 8, 1); }), reversed);
  EXPECT_EQ(run([&] { asc_brcb(words(2), words(0), 1, 8, 1); }), spread);
}

TEST(CVector, BothTransposesTurnAMatrix) {
  std::vector<std::uint16_t> turned;
  for (int i = 0; i < 256; ++i) turned.push_back(i % 16 * 16 + i / 16);
  const auto whole = [] { asc_transpose(slot<std::uint16_t>(1), slot<std::uint16_t>(0)); };
  const auto by_lists = [] {
    for (const ub_addr8_t list : {VA0, VA1, VA2, VA3}) {
      std::uint16_t* rows[8];
      for (int i = 0; i < 8; ++i) rows[i] = slot<std::uint16_t>(list / 2) + (list % 2 * 8 + i) * 16;
      asc_set_va_reg(list, rows);
    }
    asc_transto5hd_b16(VA2, VA0, 1, 0, 0);
  };
  for (const Arch arch : {k2201, k3510}) {
    EXPECT_EQ((result_of<std::uint16_t, std::uint16_t>(arch, {ramp<std::uint16_t>(256)}, 256, whole)),
              turned);
    EXPECT_EQ((result_of<std::uint16_t, std::uint16_t>(arch, {ramp<std::uint16_t>(256)}, 256, by_lists)),
              turned);
  }
}

TEST(CVector, SortedRunsMerge) {
  Floats scores = quarters(64, 1);
  const Floats records = result_of<float, float>(k2201, {scores, Floats(64)}, 128, [] {
    asc_bitsort_sync(slot<float>(3), slot<float>(0), slot<std::uint32_t>(1), 2);
    float* runs[4] = {slot<float>(3), slot<float>(3) + 64};
    asc_mrgsort4(slot<float>(2), runs, 1, 32, 32, 0, 0, false, 3);
  });
  std::ranges::sort(scores, std::greater{});
  for (int i = 0; i < 64; ++i) EXPECT_EQ(records.at(2 * i), scores[i]);
}

/// Runs `copy(ub, gm)` on a GM of 0, 1, 2, ... and a UB of zeros, and returns the first `count` floats of UB.
Floats loaded(Arch arch, std::size_t count, const std::function<void(float*, float*)>& copy) {
  Bench bench(arch);
  float* const gm = bench.gm(ramp<float>(256));
  Floats result;
  bench.run([&] {
    write_ub(0, Floats(count));
    copy(slot<float>(0), gm);
    api::reset_core_state();
    result = read_ub<float>(0, count);
  });
  EXPECT_EQ(bench.report(), "");
  return result;
}

TEST(CCopy, BurstsCountBlocksAndGapsOn2201ButBytesAndPitchesOn3510) {
  Floats spread(32), stored(64);
  for (int i = 0; i < 16; ++i) {
    const int source = i / 8 * 24 + i % 8;
    spread[i / 8 * 16 + i % 8] = stored[source] = source;
  }
  for (const Arch arch : {k2201, k3510}) {
    const bool old = arch == k2201;
    EXPECT_EQ(loaded(arch, 32,
                     [&](float* ub, float* gm) {
                       asc_copy_gm2ub(ub, gm, 2, old ? 1 : 32, old ? 2 : 96, old ? 1 : 64);
                     }),
              spread);
    Bench bench(arch);
    float* const gm = bench.gm(Floats(64));
    bench.run([&] {
      write_ub(0, spread);
      asc_copy_ub2gm(gm, slot<float>(0), 2, old ? 1 : 32, old ? 1 : 96, old ? 2 : 64);
    });
    EXPECT_EQ(Floats(gm, gm + 64), stored);
  }
}

TEST(CCopy, AlignedCopiesPadOrPackTheirRuns) {
  EXPECT_EQ(loaded(k2201, 16,
                   [](float* ub, float* gm) {
                     asc_set_copy_pad_val(-1.0F);
                     asc_copy_gm2ub_align(ub, gm, 2, 12, 1, 4, 1, 0);
                   }),
            (Floats{-1, 0, 1, 2, -1, -1, -1, -1, -1, 11, 12, 13, -1, -1, -1, -1}));
  const auto padded = [](bool constant, std::uint32_t pitch, std::uint8_t left) {
    return loaded(k3510, 11, [=](float* ub, float* gm) {
      asc_set_copy_pad_val(-1.0F);
      asc_copy_gm2ub_align(ub, gm + 5, 2, 12, left, 0, constant, asc_load_l2_cache_mode::NOTALLOC_KEEP, 40,
                           pitch);
    });
  };
  EXPECT_EQ(padded(true, 32, 1), (Floats{-1, 5, 6, 7, -1, -1, -1, -1, -1, 15, 16}));
  EXPECT_EQ(padded(false, 32, 1), (Floats{5, 5, 6, 7, 5, 5, 5, 5, 15, 15, 16}));
  EXPECT_EQ(padded(true, 12, 0), (Floats{5, 6, 7, 15, 16, 17, -1, -1, 0, 0, 0}));
}

TEST(CCopy, LoopsAndAxesShapeALoad) {
  Floats rows;
  for (const int first : {0, 10, 100, 110}) {
    for (int i = 0; i < 8; ++i) rows.push_back(first + i);
  }
  EXPECT_EQ(loaded(k3510, 32,
                   [](float* ub, float* gm) {
                     asc_set_gm2ub_loop1_stride(40, 32);
                     asc_set_gm2ub_loop_size(2, 2);
                     asc_set_gm2ub_loop2_stride(400, 64);
                     asc_copy_gm2ub_align(ub, gm, 32);
                   }),
            rows);
  EXPECT_EQ(loaded(k3510, 9,
                   [](float* ub, float* gm) {
                     asc_set_ndim_loop0_stride(1, 10);
                     asc_set_ndim_loop1_stride(3, 1);
                     asc_ndim_pad_count_config padding;
                     padding.loop1_rp_count = 1;
                     asc_set_ndim_pad_count(padding);
                     asc_set_ndim_pad_value(-1.0F);
                     asc_ndim_copy_gm2ub(ub, gm, 2, 2, 1, 1, 1, 1, 0, true, 0);
                   }),
            (Floats{-1, 0, 10, -1, 1, 11, -1, -1, -1}));
}

TEST(CCopy, AnUntypedStoreAddsInTheAtomicModesType) {
  for (const Arch arch : {k2201, k3510}) {
    Bench bench(arch);
    float* const gm = bench.gm(Floats(8, 1));
    bench.run(
        [&] {
          write_ub(0, Floats(8, 0.5F));
          asc_set_atomic_add_float();
          asc_copy_ub2gm(gm, slot<float>(0), 32);
          asc_set_atomic_none();
        },
        3);
    EXPECT_EQ(bench.report(), "");
    EXPECT_EQ(Floats(gm, gm + 8), Floats(8, 2.5F));
  }
}

TEST(CSync, EachMissingBarrierIsARaceThatNamesTheCalls) {
  const char* const racing[] = {"asc_copy_gm2ub", "asc_abs", "asc_copy_ub2gm", nullptr};
  for (int missing = 0; missing < 4; ++missing) {
    Bench bench(k2201);
    float* const gm = bench.gm(Floats(64, -2));
    float* const out = bench.gm(Floats(64));
    bench.run([&] {
      asc_copy_gm2ub(slot<float>(0), gm, 256);
      if (missing != 0) asc_sync_mte2(0);
      asc_abs(slot<float>(1), slot<float>(0), 64);
      // The compiler would add this one to the C++ API.
      if (missing != 1) asc_sync_pipe(PIPE_V);
      asc_add(slot<float>(2), slot<float>(1), slot<float>(1), 64);
      if (missing != 2) asc_sync();
      asc_copy_ub2gm(out, slot<float>(2), 256);
    });
    if (racing[missing] != nullptr) {
      ASSERT_THAT(bench.report(), testing::StartsWith("race: "));
      std::string notes;
      for (const auto& note : bench.findings().front().notes) notes += note.text;
      EXPECT_THAT(notes, HasSubstr(racing[missing]));
    } else {
      EXPECT_EQ(bench.report(), "");
      EXPECT_EQ(Floats(out, out + 64), Floats(64, 4));
    }
  }
}

TEST(CSync, MisuseNamesTheUsersFunction) {
  const auto report = [](Arch arch, const std::function<void()>& kernel) {
    Bench bench(arch);
    bench.run(kernel);
    return bench.report();
  };
  float on_stack[64] = {};
  EXPECT_THAT(report(k3510, [] { asc_exp(slot<float>(1), slot<float>(0), 64); }),
              HasSubstr("unsupported: asc_exp"));
  EXPECT_THAT(report(k2201, [] { asc_exp(slot<int>(1), slot<int>(0), 64); }),
              HasSubstr("unsupported: asc_exp"));
  EXPECT_THAT(report(k2201, [] { asc_exp(slot<float>(1) + 1, slot<float>(0), 64); }),
              HasSubstr("misaligned: asc_exp"));
  EXPECT_THAT(report(k2201, [&] { asc_exp(on_stack, slot<float>(0), 64); }), HasSubstr("asc_exp"));
  EXPECT_THAT(report(k2201, [] { asc_transto5hd_b16(VA0, VA2, 1, 0, 0); }),
              HasSubstr("asc_transto5hd_b16: VA"));
  EXPECT_THAT(report(k3510, [] { asc_lock(PIPE_V, 0, ASC_LOCK_NON_BLOCK); }),
              HasSubstr("ASC_LOCK_NON_BLOCK"));
}

// The statements see the registers d, a and b, the masks `all` and `bits`, and the arrays d_ub and a_ub.
#define IN_REGISTERS(calls, value)                     \
  {                                                    \
#calls, [](float* d_ub, float* a_ub, float* b_ub) {  \
     const isa::VfScope scope;                          \
     vector_float d, a, b;                              \
     [[maybe_unused]] vector_bool bits;                 \
     const vector_bool all = asc_create_mask_b32(PAT_ALL); \
     asc_loadalign(d, d_ub);                            \
     asc_load(a, a_ub);                                 \
     asc_loadalign_postupdate(b, b_ub, 64);             \
     calls;                                             \
     asc_mem_bar(VLD_VST);                              \
     asc_storealign(d_ub, d, all);                      \
   }, ORACLE(value) \
  }

TEST(CRegisters, LanewiseFunctionsMatchAHostLoop) {
  static vector_half narrow;
  static vector_int32_t whole;
  const LaneCase cases[] = {
      IN_REGISTERS(asc_sub(d, a, b, all), a - b),
      IN_REGISTERS(asc_madd(d, a, b, all), d * a + b),
      IN_REGISTERS(asc_axpy(d, a, 3, all), a * 3 + d),
      IN_REGISTERS(asc_abs_sub(d, a, b, all), std::abs(a - b)),
      IN_REGISTERS(asc_prelu(d, a, b, all), a >= 0 ? a : a * b),
      IN_REGISTERS(asc_min_scalar(d, a, 3, all), std::min(a, 3.0F)),
      IN_REGISTERS(asc_neg(d, a, all), -a),
      IN_REGISTERS(asc_floor(d, a, all), std::floor(a)),
      IN_REGISTERS(asc_round(d, a, all), std::round(a)),
      IN_REGISTERS(asc_duplicate_scalar(d, 7), 7),
      IN_REGISTERS((asc_ge(bits, a, b, all), asc_select(d, a, b, bits)), std::max(a, b)),
      IN_REGISTERS((asc_lt_scalar(bits, a, 1, all), asc_not(bits, bits, all), asc_add(d, a, b, bits)),
                   a < 1 ? 0 : a + b),
      IN_REGISTERS((asc_float2int32_ru(whole, a, all), asc_shiftleft_scalar(whole, whole, 2, all),
                    asc_int322float_rn(d, whole, all)),
                   std::ceil(a) * 4),
      IN_REGISTERS((asc_float2half_rn_sat_v2(narrow, a, all),
                    asc_half2float_v2(d, narrow, asc_create_mask_b16(PAT_ALL))),
                   a),
      IN_REGISTERS(
          (asc_float2half_rn_v2(narrow, a, all), asc_half2float(d, narrow, asc_create_mask_b16(PAT_ALL))), 0),
  };
  for (const LaneCase& lane_case : cases) check_lanes(k3510, lane_case, 64);
}

TEST(CRegisters, LoadsAndStoresPlaceTheirLanes) {
  using Lane = std::uint16_t;
  const auto check = [](std::size_t count, int (*expected)(int),
                        void (*body)(Lane*, Lane*, vector_uint16_t, vector_bool)) {
    std::vector<Lane> lanes;
    for (std::size_t i = 0; i < count; ++i) lanes.push_back(expected(static_cast<int>(i)));
    EXPECT_EQ((result_of<Lane, Lane>(k3510, {ramp<Lane>(512)}, count,
                                     [&] {
                                       const isa::VfScope scope;
                                       body(slot<Lane>(1), slot<Lane>(0), {}, asc_create_mask_b16(PAT_ALL));
                                     })),
              lanes);
  };
#define CHECK(count, value, ...)                           \
  check(                                                   \
      count, []([[maybe_unused]] int i) { return value; }, \
      [](Lane* out, Lane* in, vector_uint16_t r, [[maybe_unused]] vector_bool all) { __VA_ARGS__; })
  CHECK(128, i + 16, asc_loadalign(r, in, 16), asc_storealign(out - 32, r, 32, all));
  CHECK(128, 16 + i / 16 * 32 + i % 16, asc_loadalign(r, in, 2, 1, all),
        asc_storealign_postupdate(out, r, 1, 8, all));
  CHECK(128, 5, asc_loadalign_brc_elem(r, in, 5), asc_store(out, r));
  CHECK(128, i % 16, asc_loadalign_brc_datablock(r, in), asc_store(out, r));
  CHECK(128, i / 16, asc_loadalign_brc_elem2datablock(r, in), asc_store(out, r));
  CHECK(128, i / 2, asc_loadalign_upsample(r, in), asc_store(out, r));
  CHECK(128, i * 2, asc_loadalign_downsample(r, in), asc_store(out, r));
  CHECK(128, i % 2 ? 0 : i / 2, asc_loadalign_unpack(r, in), asc_store(out, r));
  CHECK(64, 2 * i * 257 + 256, asc_loadalign(r, in), asc_storealign_pack(out, r, all));
  CHECK(256, i ^ 1, vector_uint16_t odd;
        asc_loadalign_deintlv(r, odd, in), asc_storealign_intlv(out, odd, r));
  CHECK(2, i ? 0 : 3, asc_load(r, in + 3), asc_storealign_1st(out, r));
  CHECK(1, 127, asc_loadalign(r, in), asc_reduce_max(r, r, all), asc_storealign_1st(out, r));
  CHECK(128, i < 9 ? i : 0, std::uint32_t n = 9;
        asc_loadalign(r, in), asc_storealign(out, r, asc_update_mask_b16(n)));
  CHECK(128, 2 * i, asc_loadalign(r, in), asc_add(r, r, r, all), asc_gather(r, in, r, all),
        asc_store(out, r));
  CHECK(64, i < 42 ? i + 3 : 0, vector_load_unalign head; vector_store_unalign tail; in += 3;
        asc_loadunalign_pre(head, in);
        for (int i = 0; i < 2; ++i) asc_loadunalign_postupdate(r, head, in, 21),
        asc_storeunalign(out + 21 * i, tail, r, 21);
        asc_storeunalign_post(out, tail, 42));
#undef CHECK
}

TEST(CRegisters, OnlyABarrierFromStoresToLoadsOrdersAReload) {
  for (const MEM_TYPE barrier : {VV_ALL, VST_VLD, VLD_VST, VST_VST, VST_LD, ST_VLD, SS_ALL}) {
    Bench bench(k3510);
    bench.run([&] {
      const isa::VfScope scope;
      vector_float first, second;
      const vector_bool all = asc_create_mask_b32(PAT_ALL);
      asc_duplicate_scalar(first, 1);
      asc_storealign(slot<float>(0), first, all);
      asc_mem_bar(barrier);
      asc_loadalign(second, slot<float>(0));
      asc_storealign(slot<float>(1), second, all);
    });
    EXPECT_EQ(bench.report().starts_with("race"), barrier != VV_ALL && barrier != VST_VLD)
        << barrier << bench.report();
  }
}

static_assert(asc_ffs(12) == 2 && asc_ffz(7) == 3 && asc_popc(7) == 3 && asc_zero_bits_cnt(7) == 61);
static_assert(asc_set_nthbit(1, 3) == 9 && asc_clear_nthbit(9, 0) == 8 &&
              asc_sflbits(0x0f00000000000000) == 3);

}  // namespace
}  // namespace ascsim::test
