// The SoftMax family against its documented formulas in double.
#include "ascsim/api/softmax.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/unit/math/fixture.h"
#include "tiling/softmax_tiling.h"

namespace ascsim::test {
namespace {

using namespace AscendC;

constexpr SoftMaxShapeInfo kShapes[] = {
    {1, 16, 1, 16}, {19, 80, 19, 70}, {9, 336, 9, 329}, {2, 2112, 2, 2112}, {260, 16, 260, 3}};
constexpr SoftmaxConfig kCompact{true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};

/// One test's data. Matrices are kept in the ND format, and statistics as one number for each row.
template <class T>
struct Problem : Ub {
  explicit Problem(SoftMaxShapeInfo info, bool nz = false)
      : shape(info),
        rows(info.srcM),
        columns(info.srcK),
        fractal(nz),
        x(uniform(rows * columns, -4, 4)),
        src(matrix(x)),
        dst(empty<T>(x.size())) {}

  std::size_t place(std::size_t i) const {
    return fractal ? i % columns / 16 * 16 * rows + i / columns * 16 + i % 16 : i;
  }
  ge::Shape dims() const { return ge::Shape({rows, columns}); }

  LocalTensor<T> matrix(Numbers& values) {
    Numbers placed(values.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      placed[place(i)] = values[i] = static_cast<float>(T(static_cast<float>(values[i])));
    return rounded<T>(placed);
  }

  template <class S>
  LocalTensor<S> statistic(Numbers& values, std::size_t width = 32 / sizeof(S)) {
    Numbers repeated;
    for (double& value : values)
      repeated.insert(repeated.end(), width, value = static_cast<float>(S(static_cast<float>(value))));
    return rounded<S>(repeated);
  }

  template <class Term>
  Numbers sums(Term term) const {
    Numbers totals(rows);
    for (std::size_t i = 0; i < x.size(); ++i)
      totals[i / columns] += i % columns < shape.oriSrcK ? term(i, i / columns) : 0;
    return totals;
  }

  Numbers maxima() const {
    Numbers peaks;
    for (auto row = x.begin(); row != x.end(); row += columns)
      peaks.push_back(*std::max_element(row, row + shape.oriSrcK));
    return peaks;
  }

  template <class Element>
  void expect_dst(Element element) const {
    const Numbers got = numbers_in(dst, x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double exact = element(i, i / columns);
      ASSERT_NEAR(got[place(i)], exact, tolerance<T>(exact)) << i << " of " << rows << " x " << columns;
    }
  }

  template <class S>
  void expect(const LocalTensor<S>& tensor, const Numbers& exact, std::size_t width = 32 / sizeof(S)) const {
    const Numbers got = numbers_in(tensor, rows * width);
    for (std::size_t i = 0; i < got.size(); ++i)
      ASSERT_NEAR(got[i], exact[i / width], tolerance<S>(exact[i / width]))
          << i << " of " << rows << " x " << columns;
  }

  template <class S>
  static double tolerance(double exact) {
    return (std::abs(exact) + 1e-2) * (sizeof(S) == 2 ? 1e-3 : 2e-5);
  }

  SoftMaxShapeInfo shape;
  std::uint32_t rows, columns;
  bool fractal;
  Numbers x;
  LocalTensor<T> src, dst;
};

void for_each_shape(std::initializer_list<void (*)(SoftMaxShapeInfo, bool)> checks) {
  for (const Arch arch : kArchs) {
    for (const auto check : checks) {
      for (const SoftMaxShapeInfo& shape : kShapes) {
        for (const bool least : {true, false}) run_clean(arch, [&] { check(shape, least); });
      }
    }
  }
}

template <class T, class S, bool nz>
void check_softmax(SoftMaxShapeInfo shape, bool least) {
  Problem<T> p(shape, nz);
  const auto sum = p.template empty<S>(p.rows * 32 / sizeof(S));
  const auto max = p.template empty<S>(p.rows * 32 / sizeof(S));
  const auto scratch = p.template empty<std::uint8_t>(
      (least ? GetSoftMaxMinTmpSize : GetSoftMaxMaxTmpSize)(p.dims(), sizeof(S), false));
  const Numbers peaks = p.maxima();
  const Numbers totals = p.sums([&](auto i, auto row) { return std::exp(p.x[i] - peaks[row]); });
  const auto share = [&](auto i, auto row) { return std::exp(p.x[i] - peaks[row]) / totals[row]; };
  SoftMax<T, false, false, nz>(p.dst, sum, max, p.src, scratch, {}, shape);
  p.expect_dst(share);
  p.expect(sum, totals);
  p.expect(max, peaks);
  if constexpr (std::is_same_v<T, S>) {
    LogSoftMax<T, false, nz>(p.dst, sum, max, p.src, scratch, {}, shape);
    p.expect_dst([&](auto i, auto row) { return std::log10(share(i, row)); });
  }
  Numbers given = totals;
  const auto in_sum = p.template statistic<S>(given);
  p.dst = p.src;
  SimpleSoftMax<T, false, false, nz>(p.dst, in_sum, max, p.src, scratch, {}, shape);
  p.expect_dst([&](auto i, auto row) { return std::exp(p.x[i] - peaks[row]) / given[row]; });
}

TEST(SoftMax, IgnoresPaddingInEitherFormatAndAnyScratchSpace) {
  for_each_shape({check_softmax<float, float, false>, check_softmax<half, half, true>,
                  check_softmax<half, float, false>});
}

TEST(SoftMax, TakesItsShapeFromTheTensorOrTheTiling) {
  run_clean(Arch::dav_2201, [] {
    for (const bool from_tensor : {true, false}) {
      Problem<float> p({6, 24, 6, 24});
      SoftMaxTiling tiling;
      const std::uint32_t extents[] = {2, 3, 24};
      from_tensor ? p.src.SetShapeInfo(ShapeInfo(3, extents))
                  : SoftMaxTilingFunc(ge::Shape({2, 3, 24}), 4, 4096, tiling);
      SoftMax(p.dst, p.src, tiling);
      const Numbers totals = p.sums([&](auto i, auto) { return std::exp(p.x[i]); });
      p.expect_dst([&](auto i, auto row) { return std::exp(p.x[i]) / totals[row]; });
    }
  });
}

template <class T, int version>
void check_flash(SoftMaxShapeInfo shape, bool least) {
  constexpr bool kIsCompact = version == 3;
  constexpr std::size_t kWidth = kIsCompact ? 1 : 32 / sizeof(T);
  Problem<T> p(shape);
  Numbers totals = uniform(p.rows, 1, 9, 2);
  Numbers peaks = uniform(p.rows, 2, 6, 3);
  const auto sum = p.template statistic<T>(totals, kWidth);
  const auto max = p.template statistic<T>(peaks, kWidth);
  const auto exp_max = p.template empty<T>(p.rows * kWidth);
  const auto row_max = p.template empty<T>(p.rows);
  const auto size = least ? GetSoftMaxFlashV2MinTmpSize : GetSoftMaxFlashV2MaxTmpSize;
  const auto scratch =
      p.template empty<std::uint8_t>(size(p.dims(), sizeof(T), sizeof(T), true, false, kIsCompact));
  if (version == 1) SoftmaxFlash(p.dst, sum, max, p.src, exp_max, sum, max, scratch, {}, true, shape);
  if (version == 2) SoftmaxFlashV2<T, true>(p.dst, sum, max, p.src, exp_max, sum, max, scratch, {}, shape);
  if (kIsCompact) {
    SoftmaxFlashV2<T, true, false, false, false, kCompact>(p.dst, row_max, sum, max, p.src, exp_max, sum, max,
                                                           scratch, {}, shape);
    p.expect(row_max, p.maxima(), 1);
  }
  Numbers decay = p.maxima();
  for (std::size_t row = 0; row < p.rows; ++row) {
    const double old = std::exchange(peaks[row], std::max(peaks[row], decay[row]));
    decay[row] = std::exp(old - peaks[row]);
  }
  const Numbers added = p.sums([&](auto i, auto row) { return std::exp(p.x[i] - peaks[row]); });
  for (std::size_t row = 0; row < p.rows; ++row) {
    const double kept = totals[row] * decay[row];
    totals[row] = kept + added[row];
    if (version == 1) decay[row] = kept / totals[row];
  }
  p.expect_dst(
      [&](auto i, auto row) { return std::exp(p.x[i] - peaks[row]) / (version == 1 ? totals[row] : 1); });
  p.expect(sum, totals, kWidth);
  p.expect(max, peaks, kWidth);
  p.expect(exp_max, decay, kWidth);
}

TEST(SoftmaxFlash, UpdatesItsStatisticsInPlace) {
  for_each_shape({check_flash<half, 1>, check_flash<float, 2>, check_flash<half, 3>, check_flash<float, 3>});
}

void check_flash_v3(bool least) {
  Problem<half> p({8, 640, 8, 640});
  Numbers totals = uniform(8, 1, 9, 2), peaks = uniform(8, 2, 16, 3), means = uniform(8, -0.2, 0.2, 4),
          decay(8), shift(8);
  const auto sum = p.statistic<float>(totals), max = p.statistic<float>(peaks),
             mean = p.statistic<float>(means);
  const auto exp_max = p.empty<half>(8 * 16);
  std::uint32_t sizes[2];
  GetSoftMaxFlashV3MaxMinTmpSize(p.dims(), 2, 4, sizes[0], sizes[1], true);
  SoftmaxFlashV3<half, float, true>(p.dst, mean, sum, max, p.src, exp_max, mean, sum, max,
                                    p.empty<std::uint8_t>(sizes[least]), {}, {8, 640, 8, 640, 3, 8, 0.9375});
  for (std::size_t row = 0; row < 8; ++row) {
    double* const x = &p.x[row * 640];
    double local[8] = {};
    for (int i = 0; i < 640; ++i) local[i < 512 ? i / 64 : i % 64 / 8] += x[i] / 80;
    const double global = std::accumulate(x, x + 640, 0.0) / 640;
    for (int i = 0; i < 640; ++i) x[i] -= (global - local[i / 80]) * 15;
    const double running = (global + 2 * means[row]) / 3;
    const double old = peaks[row] + (std::exchange(means[row], running) - running) * 15;
    shift[row] = (global - running) * 15;
    peaks[row] = std::max(old, *std::max_element(x, x + 640) + shift[row]);
    decay[row] = std::exp(old - peaks[row]);
  }
  const auto term = [&](auto i, auto row) { return std::exp(p.x[i] + shift[row] - peaks[row]); };
  const Numbers added = p.sums(term);
  for (std::size_t row = 0; row < 8; ++row) totals[row] = totals[row] * decay[row] + added[row];
  p.expect_dst(term);
  p.expect(sum, totals);
  p.expect(max, peaks);
  p.expect(mean, means);
  p.expect(exp_max, decay);
}

TEST(SoftmaxFlashV3, ShiftsByTheRunningMean) {
  for (const Arch arch : kArchs) {
    for (const bool least : {true, false}) run_clean(arch, [&] { check_flash_v3(least); });
  }
}

template <class T, bool nz>
void check_gradient(SoftMaxShapeInfo shape, bool least) {
  Problem<T> p(shape, nz);
  // Whole numbers, so that sums that cancel are exact.
  Numbers slopes = uniform(p.x.size(), -2, 2, 5);
  for (Numbers* values : {&slopes, &p.x})
    std::ranges::for_each(*values, [](double& value) { value = std::round(value); });
  p.src = p.matrix(p.x);
  const auto grad = p.matrix(slopes);
  const auto front = p.template empty<T>(p.rows * 32 / sizeof(T));
  const auto scratch = p.template empty<std::uint8_t>(
      (least ? GetSoftMaxGradMinTmpSize : GetSoftMaxGradMaxTmpSize)(p.dims(), sizeof(T), false, false));
  const Numbers totals = p.sums([&](auto i, auto) { return slopes[i] * p.x[i]; });
  SoftmaxGrad<T, false, nz>(p.dst, grad, p.src, scratch, {}, false, shape);
  p.expect_dst([&](auto i, auto row) { return (slopes[i] - totals[row]) * p.x[i]; });
  SoftmaxGradFront<T, false, nz>(front, grad, p.src, scratch, {}, shape);
  p.expect(front, totals);
}

TEST(SoftmaxGrad, GivesTheGradientOrJustItsSums) {
  for_each_shape({check_gradient<float, false>, check_gradient<half, true>});
}

template <bool nz>
void check_adjust() {
  Problem<half> p({5, 32, 5, 32}, nz);
  Numbers peaks{0, 1, 2, 1, 3};
  const auto max = p.statistic<float>(peaks);
  p.dst = p.src;
  EXPECT_FALSE((AdjustSoftMaxRes<half, float, nz>(p.dst, max, 0xff7fffff, 7, p.shape)));
  EXPECT_TRUE((AdjustSoftMaxRes<half, float, nz>(p.dst, max, 0x3f800000, 7, p.shape)));
  p.expect_dst([&](auto i, auto row) { return peaks[row] == 1 ? 7 : p.x[i]; });
}

TEST(AdjustSoftMaxRes, FillsTheRowsWithTheGivenMaximum) {
  run_clean(Arch::dav_2201, check_adjust<false>);
  run_clean(Arch::dav_3510, check_adjust<true>);
}

TEST(SoftMax, MisuseNamesTheCall) {
  const auto report = [](SoftMaxShapeInfo shape, std::uint32_t scratch) {
    return report_of(Arch::dav_2201, [&] {
      Problem<float> p({8, 128, 8, 128});
      SoftMax(p.dst, p.src, p.empty<std::uint8_t>(scratch), {}, shape);
    });
  };
  EXPECT_TRUE(report({}, 4096).starts_with("bad-argument: SoftMax was given no shape"));
  EXPECT_TRUE(report({8, 100, 8, 100}, 4096).starts_with("misaligned: SoftMax: srcK is 100"));
  EXPECT_TRUE(report({8, 128, 8, 128}, 64).starts_with("out-of-bounds: SoftMax needs at least"));
}

}  // namespace
}  // namespace ascsim::test
