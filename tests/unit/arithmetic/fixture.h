// Three tensors of known values in UB, for tests of the element-wise calls.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <vector>

#include "ascsim/api/arithmetic.h"
#include "ascsim/api/cast.h"
#include "ascsim/api/compare_select.h"
#include "models/isa/scalar.h"
#include "tests/support/bench.h"

namespace ascsim::test {

using namespace AscendC;
using testing::HasSubstr;

inline constexpr Arch kOlder = Arch::dav_2201;
inline constexpr Arch kNewer = Arch::dav_3510;
inline constexpr std::uint32_t kTensorBytes = 8192;

/// Tensor `slot` of UB, filled with `values` over and over.
template <class T>
LocalTensor<T> tensor(std::uint32_t slot, const std::vector<T>& values = {T{}}) {
  std::vector<T> all(kTensorBytes / sizeof(T));
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = values[i % values.size()];
  write_ub(slot * kTensorBytes, all);
  return LocalTensor<T>(TPosition::VECCALC, slot * kTensorBytes, all.size());
}

template <class T>
std::vector<double> values_of(const LocalTensor<T>& tensor, std::size_t count) {
  const std::vector<T> values = read_ub<T>(api::ref(tensor).offset, count);
  return {values.begin(), values.end()};
}

/// Runs the kernel and returns its findings.
inline std::string run(Arch arch, const std::function<void()>& kernel) {
  Bench bench(arch);
  bench.run(kernel);
  return bench.report();
}

}  // namespace ascsim::test

#define EXPECT_LANES(tensor, ...)                        \
  do {                                                   \
    const std::vector<double> listed{__VA_ARGS__};       \
    EXPECT_EQ(values_of(tensor, listed.size()), listed); \
  } while (false)
