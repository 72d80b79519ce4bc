// Runs a high-level call on tensors that tests make from host numbers, with automatic synchronisation off.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "ascsim/api/sync.h"
#include "models/isa/scalar.h"
#include "tests/support/bench.h"
#include "tiling/tensor_tiling.h"

namespace ascsim::test {

using AscendC::LocalTensor;
using Numbers = std::vector<double>;
using u32 = std::uint32_t;

inline ge::Shape shape(const std::vector<std::int64_t>& extents) { return ge::Shape(extents); }

template <class T>
T narrow(double value) {
  if constexpr (std::is_arithmetic_v<T>)
    return static_cast<T>(value);
  else
    return T(static_cast<float>(value));
}

template <class T>
double widen(T value) {
  if constexpr (std::is_arithmetic_v<T>)
    return static_cast<double>(value);
  else
    return static_cast<float>(value);
}

class MatrixTest : public testing::TestWithParam<Arch> {
 protected:
  bool older() const { return GetParam() == Arch::dav_2201; }

  /// Runs `kernel` with the least scratch space and with the most, and expects no finding.
  void run(const std::function<void()>& kernel) {
    for (const bool generous : {false, true}) {
      generous_ = generous;
      EXPECT_EQ(report_of(kernel), "") << (generous ? "with the most scratch" : "with the least scratch");
    }
  }

  std::string report_of(const std::function<void()>& kernel) {
    Bench bench(GetParam(), {.auto_sync = false});
    next_ = 0;
    bench.run(kernel);
    return bench.report();
  }

  /// Random numbers that a `T` holds exactly.
  template <class T>
  Numbers random(std::size_t count, double low, double high) {
    Numbers numbers(count);
    for (double& number : numbers)
      number = widen(narrow<T>(std::uniform_real_distribution(low, high)(random_)));
    return numbers;
  }

  /// Exactly `count` elements that nothing has written.
  template <class T>
  LocalTensor<T> blank(u32 count) {
    const LocalTensor<T> tensor(AscendC::TPosition::VECCALC, next_, count);
    next_ += round_up(count * sizeof(T), kBlockBytes);
    return tensor;
  }

  template <class T>
  LocalTensor<T> tensor(const Numbers& numbers) {
    const u32 offset = next_;
    std::vector<T> values;
    for (const double number : numbers) values.push_back(narrow<T>(number));
    write_ub(offset, values);
    return blank<T>(numbers.size());
  }

  /// Of the size that a host function has left in `most` and `least`.
  LocalTensor<std::uint8_t> scratch() {
    return blank<std::uint8_t>(generous_ ? std::min(most, 64U << 10) : least);
  }

  /// Reads each element as scalar code would, so that one that depends on unwritten bytes is reported.
  template <class T>
  void expect(const char* what, const LocalTensor<T>& got, const Numbers& wanted, double tolerance = 0) {
    AscendC::PipeBarrier<PIPE_ALL>();
    for (u32 i = 0; i < wanted.size(); ++i) {
      if (std::isnan(wanted[i])) continue;  // padding
      ASSERT_NEAR(widen(got.GetValue(i)), wanted[i], tolerance * (1 + std::abs(wanted[i])))
          << what << "[" << i << "] of " << name(dtype_of<T>);
    }
    AscendC::PipeBarrier<PIPE_ALL>();
  }

  u32 most = 0, least = 0;

 private:
  std::mt19937 random_{7};
  u32 next_ = 0;
  bool generous_ = false;
};

template <class T>
constexpr double kTolerance = sizeof(T) == 4              ? 2e-5
                              : dtype_of<T> == DType::f16 ? 1e-3
                                                          : 8e-3;

#define ASCSIM_MATRIX_SUITE(Suite)                                                     \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values(Arch::dav_2201, Arch::dav_3510), \
                           [](const auto& arch) { return std::string(name(arch.param)).substr(4); })

}  // namespace ascsim::test
