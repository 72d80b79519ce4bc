#include <cmath>

#include "tests/unit/cube/harness.h"

namespace ascsim::test {
namespace {

class Product : public testing::TestWithParam<Arch> {
 protected:
  /// `store` takes the sums out of L0C.
  template <class Sum, class T, class Store>
  void multiply(const std::vector<T>& a, const std::vector<T>& b, std::uint16_t k, Store store) {
    const std::uint16_t m = a.size() / k;
    const std::uint16_t n = b.size() / k;
    T* const a_gm = bench_.gm(a);
    T* const b_gm = bench_.gm(b);
    bench_.run([&] {
      const LocalTensor<T> left = bring(GetParam(), TPosition::A2, a_gm, m, k);
      Mmad(at<Sum>(TPosition::CO1), left, bring(GetParam(), TPosition::B2, b_gm, n, k),
           MmadParams(m, n, k, 0, false, true));
      order<HardEvent::M_FIX>();
      store(at<Sum>(TPosition::CO1), FixpipeParamsV220(n, m, round_up(m, 16), n, false));
    });
    EXPECT_EQ(bench_.report(), "");
  }

  template <class Sum, class T>
  void check_random_shapes() {
    for (int round = 0; round < 25; ++round) {
      const std::size_t m = 2 + random_() % 70;
      const std::size_t n = 1 + random_() % 70;
      const std::size_t k = 1 + random_() % 90;
      const std::vector<T> a = small_numbers<T>(m * k, random_);
      const std::vector<T> b = small_numbers<T>(n * k, random_);
      Sum* const c = bench_.gm<Sum>(m * n);
      multiply<Sum>(a, b, k, [&](const auto& sums, const auto& params) { Fixpipe(global(c), sums, params); });
      ASSERT_EQ(std::vector(c, c + m * n), host_product<Sum>(a, b, k)) << m << " by " << n << " by " << k;
    }
  }

  std::mt19937 random_{1};
  Bench bench_{GetParam(), kCubeAlone};
};

INSTANTIATE_TEST_SUITE_P(BothArchitectures, Product, testing::Values(Arch::dav_2201, Arch::dav_3510));

TEST_P(Product, OfAnyShapeAndTypeIsThatOfAHostLoop) {
  check_random_shapes<float, half>();
  check_random_shapes<float, bfloat16_t>();
  check_random_shapes<float, float>();
  check_random_shapes<std::int32_t, std::int8_t>();
}

TEST_P(Product, IsSummedByRisingKWithOneRoundingForEachStep) {
  constexpr std::size_t kEdge = 16;
  constexpr std::size_t kDepth = 200;
  std::vector<float> a(kEdge * kDepth);
  std::vector<float> b(a.size());
  for (auto* matrix : {&a, &b})
    std::ranges::generate(*matrix, [&] { return std::normal_distribution<float>()(random_); });
  auto* const c = bench_.gm<float>(kEdge * kEdge);
  multiply<float>(a, b, kDepth,
                  [&](const auto& sums, const auto& params) { Fixpipe(global(c), sums, params); });
  for (std::size_t i = 0; i < kEdge * kEdge; ++i) {
    float sum = 0;
    for (std::size_t k = 0; k < kDepth; ++k)
      sum = std::fma(a[i / kEdge * kDepth + k], b[i % kEdge * kDepth + k], sum);
    ASSERT_EQ(c[i], sum) << i;
  }
}

TEST_P(Product, IsScaledAndRectifiedOnItsWayOut) {
  const auto a = small_numbers<std::int8_t>(32 * 64, random_);
  const auto b = small_numbers<std::int8_t>(48 * 64, random_);
  half* const c = bench_.gm<half>(32 * 48);
  multiply<std::int32_t>(a, b, 64, [&](const auto& sums, FixpipeParamsV220 params) {
    params.quantPre = DEQF16;
    params.deqScalar = scalar_bits(0.25F);
    params.reluEn = true;
    Fixpipe(global(c), sums, params);
  });
  const std::vector<float> sums = host_product<float>(a, b, 64);
  for (std::size_t i = 0; i < sums.size(); ++i) ASSERT_EQ(float(c[i]), std::max(sums[i], 0.0F) / 4) << i;
}

TEST_P(Product, TakesAScaleForEachColumnFromTheFixpipeBuffer) {
  const auto a = small_numbers<std::int8_t>(16 * 32, random_);
  const auto b = small_numbers<std::int8_t>(16 * 32, random_);
  std::vector<std::uint64_t> words(16);
  for (std::size_t column = 0; column < 16; ++column)
    words[column] = scalar_bits(column % 2 == 0 ? 1.0F : 0.5F);
  std::uint64_t* const words_gm = bench_.gm(words);
  half* const c = bench_.gm<half>(16 * 16);
  multiply<std::int32_t>(a, b, 32, [&](const auto& sums, FixpipeParamsV220 params) {
    const auto staged = at<std::uint64_t>(TPosition::C1, 128 << 10, 128);
    const auto table = at<std::uint64_t>(TPosition::C2PIPE2GM, 0, 128);
    DataCopy(staged, global(words_gm), 16);
    order<HardEvent::MTE2_FIX>();
    DataCopy(table, staged, 16);
    PipeBarrier<PIPE_FIX>();
    SetFixPipeConfig(table);
    params.quantPre = VDEQF16;
    Fixpipe(global(c), sums, params);
  });
  const std::vector<float> sums = host_product<float>(a, b, 32);
  for (std::size_t i = 0; i < sums.size(); ++i) ASSERT_EQ(float(c[i]), sums[i] / (i % 2 == 0 ? 1 : 2)) << i;
}

TEST(Load3d, MakesAProductAConvolution) {
  constexpr int kSide = 8;
  constexpr int kChannels = 16;
  constexpr int kDepth = 9 * kChannels;
  std::mt19937 random(2);
  const auto image = small_numbers<half>(kSide * kSide * kChannels, random);
  const auto filters = small_numbers<half>(16 * kDepth, random);
  Bench bench(Arch::dav_2201, kCubeAlone);
  half* const image_gm = bench.gm(image);
  half* const filters_gm = bench.gm(filters);
  auto* const result = bench.gm<float>(kSide * kSide * 16);
  bench.run([&] {
    DataCopy(at<half>(TPosition::A1), global(image_gm), image.size());
    order<HardEvent::MTE2_MTE1>();
    const std::uint8_t padding[] = {1, 1, 1, 1};
    LoadData(at<half>(TPosition::A2), at<half>(TPosition::A1),
             LoadData3DParamsV2<half>(padding, kSide, kSide, kChannels, kDepth, kSide * kSide, 0, 0, 1, 1, 3,
                                      3, 1, 1, false, false, 0));
    const auto right = bring(Arch::dav_2201, TPosition::B2, filters_gm, 16, kDepth);
    Mmad(at<float>(TPosition::CO1), at<half>(TPosition::A2), right,
         MmadParams(kSide * kSide, 16, kDepth, 0, false, true));
    order<HardEvent::M_FIX>();
    Fixpipe(global(result), at<float>(TPosition::CO1),
            FixpipeParamsV220(16, kSide * kSide, kSide * kSide, 16, false));
  });
  EXPECT_EQ(bench.report(), "");
  for (int i = 0; i < kSide * kSide * 16; ++i) {
    float sum = 0;
    for (int k = 0; k < kDepth; ++k) {
      const int y = i / 16 / kSide + k / kChannels / 3 - 1;
      const int x = i / 16 % kSide + k / kChannels % 3 - 1;
      if (std::min(x, y) >= 0 && std::max(x, y) < kSide)
        sum +=
            float(image[(y * kSide + x) * kChannels + k % kChannels]) * float(filters[i % 16 * kDepth + k]);
    }
    ASSERT_EQ(result[i], sum) << i;
  }
}

}  // namespace
}  // namespace ascsim::test
