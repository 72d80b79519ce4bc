// Reductions and normalisations against loops in double.
#include <numeric>

#include "ascsim/api/normalization.h"
#include "tests/unit/matrix/harness.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using Pattern::Reduce::AR;
using Pattern::Reduce::RA;

struct Moments {
  double mean = 0, variance = 0;

  Moments(const double* first, u32 count, u32 step = 1) {
    for (u32 i = 0; i < count; ++i) mean += first[i * step] / count;
    for (u32 i = 0; i < count; ++i) variance += std::pow(first[i * step] - mean, 2) / count;
  }
  double rstd() const { return 1 / std::sqrt(variance + kEpsilon); }

  static constexpr float kEpsilon = 1.0F / 1024;
};
constexpr float kEpsilon = Moments::kEpsilon;

class Statistics : public MatrixTest {
 protected:
  template <class T, class Reduce>
  void check_axis(Reduce reduce, decltype(GetReduceSumMaxMinTmpSize) sizes, ge::DataType type,
                  ReducePattern pattern, double (*combine)(double, double), double low, double high,
                  bool mean = false) {
    const bool by_row = pattern == ReducePattern::AR;
    const bool takes_dense_rows =
        !older() && (sizes == GetReduceSumMaxMinTmpSize || sizes == GetReduceMaxMaxMinTmpSize ||
                     sizes == GetReduceMinMaxMinTmpSize);
    for (const auto& [rows, columns] : {std::pair{1U, 1U}, {3U, 5U}, {7U, 203U}, {2U, 2100U}, {261U, 9U}}) {
      for (const bool padded : {true, !takes_dense_rows}) {
        const u32 pitch = padded ? round_up(columns, kBlockBytes / sizeof(T)) : columns;
        const Numbers x = random<T>(rows * pitch, low, high);
        Numbers wanted(by_row ? rows : columns);
        for (u32 i = 0; i < rows * columns; ++i) {
          const u32 row = i / columns, column = i % columns;
          const double value = x[row * pitch + column] / (!mean ? 1 : by_row ? columns : rows);
          double& result = wanted[by_row ? row : column];
          result = (by_row ? column : row) == 0 ? value : combine(result, value);
        }
        const u32 extents[] = {rows, columns};
        sizes(shape({rows, columns}), type, pattern, padded, false, most, least);
        SCOPED_TRACE(testing::Message()
                     << rows << " x " << columns << ", padded " << padded << ", AR " << by_row);
        run([&] {
          const auto dst = blank<T>(wanted.size());
          const auto src = tensor<T>(x);
          reduce(dst, src, scratch(), extents, padded);
          expect("dst", dst, wanted, std::is_same_v<T, float> ? 2e-5 : 0);
          expect("src", src, Numbers(x.begin(), x.begin() + extents[1]));
        });
      }
    }
  }

  template <class T>
  void check_sum_and_mean(u32 rows, u32 n) {
    const u32 inner = round_up(n, kBlockBytes / sizeof(T));
    const Numbers x = random<T>(rows * inner, 0, 1);
    Numbers sums, means;
    for (u32 row = 0; row < rows; ++row) means.push_back(Moments(&x[row * inner], n).mean);
    for (const double mean : means) sums.push_back(mean * n);
    run([&] {
      const auto src = tensor<T>(x), sum = blank<T>(rows), mean = blank<T>(rows);
      GetSumMaxMinTmpSize(n, sizeof(T), false, most, least);
      Sum(sum, src, scratch(), {rows, inner, n});
      GetMeanMaxMinTmpSize(n, sizeof(T), sizeof(float), false, most, least);
      Mean<T, float>(mean, src, scratch(), {rows, inner, n});
      expect("sum", sum, sums, 2 * kTolerance<T>);
      expect("mean", mean, means, kTolerance<T>);
    });
  }

  /// Every call that normalises rows, on the same data.
  template <class T>
  void check_rows(u32 rows, u32 n) {
    const u32 h = round_up(n, kBlockBytes / sizeof(T));
    const Numbers x = random<T>(rows * h, -1, 3), gamma = random<T>(h, -2, 2), beta = random<T>(h, -2, 2);
    Numbers means, variances, rstds, y(x.size(), NAN), plain = y, rms = y;
    for (u32 row = 0; row < rows; ++row) {
      const Moments m(&x[row * h], n);
      means.push_back(m.mean), variances.push_back(m.variance), rstds.push_back(m.rstd());
      for (u32 i = row * h; i < row * h + n; ++i) {
        plain[i] = (x[i] - m.mean) * m.rstd();
        y[i] = plain[i] * gamma[i % h] + beta[i % h];
        rms[i] = x[i] / std::sqrt(m.variance + m.mean * m.mean + kEpsilon) * gamma[i % h];
      }
    }
    const ge::Shape stored = shape({1, rows, h}), original = shape({1, rows, n});
    run([&] {
      const auto g = tensor<T>(gamma), b = tensor<T>(beta), src = tensor<T>(x), dst = blank<T>(x.size());
      const auto mean = blank<float>(rows), rstd = blank<float>(rows);
      GetLayerNormMaxMinTmpSize(shape({rows, n}), sizeof(T), false, true, false, most, least);
      LayerNorm<T, T>(dst, mean, rstd, src, g, b, kEpsilon, scratch(), {rows, n, h}, {});
      expect("y", dst, y, kTolerance<T>), expect("mean", mean, means, 2e-5),
          expect("rstd", rstd, rstds, 2e-5);
      GetNormalizeMaxMinTmpSize(shape({rows, n}), sizeof(T), sizeof(T), false, true, false, most, least);
      const auto again = blank<float>(rows);
      Normalize<T, T, false, NLCFG_NOOPT>(dst, again, mean, tensor<float>(variances), src, {}, {}, scratch(),
                                          kEpsilon, {rows, n, h});
      expect("normalised", dst, plain, kTolerance<T>), expect("rstd again", again, rstds, 2e-5);
    });
    if constexpr (!std::is_same_v<T, bfloat16_t>) {
      run([&] {
        const auto g = tensor<T>(gamma), b = tensor<T>(beta), src = tensor<T>(x), dst = blank<T>(x.size());
        const auto mean = blank<T>(rows), variance = blank<T>(rows);
        RmsNormTiling for_rms;
        GetRmsNormMaxMinTmpSize(stored, sizeof(T), most, least);
        EXPECT_TRUE(GetRmsNormTilingInfo(stored, original, least, sizeof(T), for_rms));
        RmsNorm(dst, src, g, scratch(), kEpsilon, for_rms);
        expect("rms", dst, rms, kTolerance<T>);
        // 3 x - 2 x is x again.
        Numbers residual = x;
        for (double& value : residual) value *= -2;
        DeepNormTiling for_deep;
        GetDeepNormMaxMinTmpSize(stored, sizeof(T), false, false, most, least);
        EXPECT_TRUE(GetDeepNormTilingInfo(stored, original, least, sizeof(T), false, false, for_deep));
        DeepNorm(dst, mean, variance, src, tensor<T>(residual), b, g, scratch(), 3.0F, kEpsilon, for_deep);
        expect("deep", dst, y, kTolerance<T>);
        optiling::LayerNormTiling tiling;
        GetLayerNormMaxMinTmpSize(shape({1, rows, h, n}), sizeof(T), false, most, least);
        GetLayerNormNDTilingInfo(shape({1, rows, h, n}), least, sizeof(T), false, tiling);
        LayerNorm(src, mean, variance, src, g, b, scratch(), kEpsilon, tiling);
        expect("in place", src, y, kTolerance<T>), expect("mean", mean, means, kTolerance<T>);
        expect("variance", variance, variances, kTolerance<T>);
      });
    }
  }

  template <class T>
  void check_gradients(u32 rows, u32 h) {
    const Numbers x = random<T>(rows * h, -1, 3), dy = random<T>(rows * h, -1, 1),
                  gamma = random<T>(h, -2, 2);
    const Numbers means = random<T>(rows, 0, 2), variances = random<T>(rows, 1, 2);
    Numbers dx(x.size()), normalised(x.size()), dgamma(h), dbeta(h);
    for (u32 row = 0; row < rows; ++row) {
      const double rstd = 1 / std::sqrt(variances[row] + kEpsilon);
      double dvariance = 0, dmean = 0;
      for (u32 i = row * h; i < (row + 1) * h; ++i)
        dvariance -= dy[i] * gamma[i % h] * (x[i] - means[row]) * std::pow(rstd, 3) / 2;
      for (u32 i = row * h; i < (row + 1) * h; ++i)
        dmean -= dy[i] * gamma[i % h] * rstd + dvariance * 2 / h * (x[i] - means[row]);
      for (u32 i = row * h; i < (row + 1) * h; ++i) {
        dx[i] = dy[i] * gamma[i % h] * rstd + dvariance * 2 / h * (x[i] - means[row]) + dmean / h;
        normalised[i] = (x[i] - means[row]) * rstd;
        dgamma[i % h] += dy[i] * x[i], dbeta[i % h] += dy[i];
      }
    }
    run([&] {
      const ge::Shape bsh = shape({1, rows, h, h});
      const auto src = tensor<T>(x), back = tensor<T>(dy), out = blank<T>(x.size()), res = blank<T>(x.size());
      LayerNormGradTiling tiling;
      GetLayerNormGradMaxMinTmpSize(bsh, sizeof(T), false, most, least);
      GetLayerNormGradNDTilingInfo(bsh, least, sizeof(T), false, tiling);
      LayerNormGrad(out, res, back, src, tensor<T>(variances), tensor<T>(means), tensor<T>(gamma), scratch(),
                    kEpsilon, tiling);
      expect("dx", out, dx, kTolerance<T>), expect("resForGamma", res, normalised, kTolerance<T>);
      LayerNormGradBetaTiling for_beta;
      GetLayerNormGradBetaMaxMinTmpSize(bsh, sizeof(T), false, most, least);
      GetLayerNormGradBetaNDTilingInfo(bsh, least, sizeof(T), false, for_beta);
      LayerNormGradBeta(out, res, src, back, scratch(), for_beta);
      expect("dgamma", out, dgamma, kTolerance<T>), expect("dbeta", res, dbeta, kTolerance<T>);
    });
  }

  template <class T>
  void check_batch_and_group() {
    constexpr u32 kRows = 18, kColumns = 80, kChannels = 9, kInGroup = 3, kGroup = kInGroup * kColumns;
    const Numbers x = random<T>(kRows * kColumns, -1, 3), gamma = random<T>(kRows, -2, 2),
                  beta = random<T>(kRows, -2, 2);
    Numbers by_batch, by_group, batch_variances, group_means;
    for (u32 i = 0; i < x.size(); ++i) {
      const u32 row = i / kColumns;
      const Moments batch(&x[i % kColumns], kRows, kColumns), group(&x[i / kGroup * kGroup], kGroup);
      by_batch.push_back((x[i] - batch.mean) * batch.rstd() * gamma[row] + beta[row]);
      by_group.push_back((x[i] - group.mean) * group.rstd() * gamma[row % kChannels] + beta[row % kChannels]);
      if (row == 0) batch_variances.push_back(batch.variance);
      if (i % kGroup == 0) group_means.push_back(group.mean);
    }
    run([&] {
      const auto g = tensor<T>(gamma), b = tensor<T>(beta), src = tensor<T>(x), dst = blank<T>(x.size());
      const auto mean = blank<T>(kColumns), variance = blank<T>(kColumns);
      const ge::Shape bsh = shape({kRows, 5, 16}), nchw = shape({2, kChannels, 5, 16});
      BatchNormTiling for_batch;
      GetBatchNormMaxMinTmpSize(bsh, bsh, sizeof(T), false, most, least);
      EXPECT_TRUE(GetBatchNormNDTilingInfo(bsh, bsh, least, sizeof(T), false, for_batch));
      BatchNorm(dst, mean, variance, src, g, b, scratch(), kEpsilon, for_batch);
      expect("batch", dst, by_batch, kTolerance<T>),
          expect("variance", variance, batch_variances, kTolerance<T>);
      GroupNormTiling for_group;
      GetGroupNormMaxMinTmpSize(nchw, sizeof(T), false, kChannels / kInGroup, most, least);
      GetGroupNormNDTilingInfo(nchw, least, sizeof(T), false, kChannels / kInGroup, for_group);
      GroupNorm(dst, mean, variance, src, g, b, scratch(), kEpsilon, for_group);
      expect("group", dst, by_group, kTolerance<T>), expect("mean", mean, group_means, kTolerance<T>);
    });
  }
};

double plus(double a, double b) { return a + b; }
double times(double a, double b) { return a * b; }

#define CHECK_AXIS(Name, T, type, pattern, ...)                                    \
  check_axis<T>([](auto... arguments) { Reduce##Name<T, pattern>(arguments...); }, \
                GetReduce##Name##MaxMinTmpSize, ge::type, pattern::value, __VA_ARGS__)

TEST_P(Statistics, PatternsReduceEitherAxis) {
  CHECK_AXIS(Sum, float, DT_FLOAT, AR, plus, 0, 1);
  CHECK_AXIS(Mean, float, DT_FLOAT, RA, plus, 0, 1, true);
  CHECK_AXIS(Max, half, DT_FLOAT16, AR, std::fmax, -9, -1);
  CHECK_AXIS(Min, half, DT_FLOAT16, RA, std::fmin, 1, 9);
  CHECK_AXIS(Prod, float, DT_FLOAT, AR, times, 0.99, 1.01);
  CHECK_AXIS(Any, std::uint8_t, DT_UINT8, AR, std::fmax, 0, 1.05);
  CHECK_AXIS(All, std::uint8_t, DT_UINT8, RA, std::fmin, 0.95, 2);
  if (older()) return;
  CHECK_AXIS(Sum, std::int64_t, DT_INT64, AR, plus, -1e10, 1e10);
  CHECK_AXIS(Sum, u32, DT_UINT32, AR, plus, 0, 1e5);
  CHECK_AXIS(Min, bfloat16_t, DT_BF16, AR, std::fmin, 1, 9);
}

TEST_P(Statistics, AReusedSourceNeedsNoScratch) {
  const u32 extents[] = {21, 400};
  const Numbers x = random<float>(21 * 400, 0, 1);
  Numbers by_row(21), by_column(400);
  for (u32 i = 0; i < x.size(); ++i) by_row[i / 400] += x[i], by_column[i % 400] += x[i];
  run([&] {
    const auto dst = blank<float>(400);
    ReduceSum<float, AR, true>(dst, tensor<float>(x), blank<std::uint8_t>(0), extents, true);
    expect("rows", dst, by_row, 2e-5);
    ReduceSum<float, RA, true>(dst, tensor<float>(x), blank<std::uint8_t>(0), extents, true);
    expect("columns", dst, by_column, 2e-5);
  });
}

TEST_P(Statistics, OneRowMayHaveItsStatisticsAnywhere) {
  static constexpr NormalizeConfig kOneRow{ReducePattern::AR, 1, true, true};
  const std::string report = report_of([&] {
    const auto dst = blank<float>(2), rstd = blank<float>(8), given = tensor<float>({0, 0, 0, 1, 0, 4});
    Normalize<float, float, false, kOneRow>(dst, rstd[6], given[3], given[5], tensor<float>({3, -7}), {}, {},
                                            0, {1, 2, 8});
    if (!older()) expect("y", dst, {1, -4}), expect("rstd", rstd[6], {0.5});
  });
  EXPECT_EQ(report.empty(), !older()) << report;
  EXPECT_EQ(report.starts_with("unsupported: Normalize"), older()) << report;
}

TEST_P(Statistics, SumAndMeanSkipThePadding) {
  check_sum_and_mean<float>(3, 5);
  check_sum_and_mean<float>(2, 4500);
  check_sum_and_mean<half>(19, 300);
}

TEST_P(Statistics, ReduceXorSumSaturates) {
  for (const double high : {50.0, 5000.0}) {
    const Numbers a = random<std::int16_t>(300, 0, high), b = random<std::int16_t>(300, 0, high);
    const double sum =
        std::inner_product(a.begin(), a.end(), b.begin(), 0.0, plus, [](int x, int y) { return x ^ y; });
    GetReduceXorSumMaxMinTmpSize(shape({300}), 2, false, most, least);
    run([&] {
      const auto dst = blank<std::int16_t>(1);
      ReduceXorSum(dst, tensor<std::int16_t>(a), tensor<std::int16_t>(b), scratch(), 300);
      expect("sum", dst, {std::min(sum, 32767.0)});
    });
  }
}

TEST_P(Statistics, RowsAreNormalised) {
  for (const auto& [rows, n] : {std::pair{19U, 5U}, {11U, 150U}, {1U, 2030U}}) {
    check_rows<float>(rows, n);
    check_rows<half>(rows, n);
    if (!older()) check_rows<bfloat16_t>(rows, n);
  }
}

TEST_P(Statistics, GradientsFollowTheFormula) {
  check_gradients<float>(11, 72);
  check_gradients<half>(19, 144);
}

TEST_P(Statistics, BatchesAndGroupsAreNormalised) {
  check_batch_and_group<float>();
  check_batch_and_group<half>();
}

TEST_P(Statistics, WelfordGivesTheMomentsOfAllSamples) {
  static constexpr WelfordUpdateConfig kKeepRest{true};
  constexpr u32 kLanes = 144;
  for (const u32 tail : {kLanes, 75U}) {
    const u32 count = 2 * kLanes + tail;
    const Numbers x = random<half>(count, -1, 3);
    const Moments wanted(x.data(), count);
    run([&] {
      auto mean = tensor<float>(Numbers(kLanes)), squares = tensor<float>(Numbers(kLanes));
      const auto samples = tensor<half>(x);
      GetWelfordUpdateMaxMinTmpSize(shape({1, kLanes}), 2, 4, false, true, most, least);
      for (u32 i = 0; i < 3; ++i) {
        const auto new_mean = blank<float>(kLanes), new_squares = blank<float>(kLanes);
        WelfordUpdate<half, float, false, kKeepRest>(new_mean, new_squares, mean, squares,
                                                     samples[i * kLanes], scratch(),
                                                     {1, kLanes, i == 2 ? tail : kLanes, 1.0F / (i + 1.0F)});
        PipeBarrier<PIPE_V>();
        mean = new_mean, squares = new_squares;
      }
      GetWelfordFinalizeMaxMinTmpSize(shape({kLanes}), 4, false, most, least);
      const auto all_mean = blank<float>(1), all_variance = blank<float>(1);
      WelfordFinalize(all_mean, all_variance, mean, squares, scratch(),
                      {3, kLanes, 3, tail, 2, kLanes - tail, 1.0F / kLanes, 1.0F / count});
      expect("mean", all_mean, {wanted.mean}, 2e-5),
          expect("variance", all_variance, {wanted.variance}, 2e-5);
    });
  }
}

TEST_P(Statistics, MisuseNamesTheCall) {
  const auto expect_report = [&](const char* text, const std::function<void()>& kernel) {
    const std::string report = report_of(kernel);
    EXPECT_NE(report.find(text), std::string::npos) << report;
  };
  const u32 extents[] = {2, 8192};
  expect_report("ReduceSum needs at least 16384 bytes of scratch", [&] {
    ReduceSum<float, AR>(blank<float>(2), blank<float>(16384), blank<std::uint8_t>(32), extents, true);
  });
  expect_report("overlap: ReduceMax: dst", [&] {
    const auto both = blank<float>(16384);
    ReduceMax<float, RA>(both, both, extents, true);
  });
  expect_report("RmsNorm: its tiling describes a tensor with no elements",
                [&] { RmsNorm(blank<float>(8), blank<float>(8), blank<float>(8), 0, {}); });
  expect_report("Sum: inner is 5", [&] { Sum(blank<float>(8), blank<float>(8), {1, 5, 5}); });
}

ASCSIM_MATRIX_SUITE(Statistics);

}  // namespace
}  // namespace ascsim::test
