// Runs C API kernels on arrays in UB.
#pragma once

#include <gmock/gmock.h>

#include <numeric>
#include <random>
#include <vector>

#include "c_api/asc_simd.h"
#include "tests/support/bench.h"

namespace ascsim::test {

inline constexpr std::uint32_t kSlot = 8192;

template <class T>
T* slot(int index) {
  return reinterpret_cast<T*>(asc_get_phy_buf_addr(index * kSlot));
}

/// Multiples of a quarter from -16 to 16, so that sums and products are exact.
inline std::vector<float> quarters(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random() % 129) / 4 - 16;
  return values;
}

template <class T>
std::vector<T> ramp(std::size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{});
  return values;
}

/// Puts the inputs in slots 0, 1, ..., and returns the start of the slot after them. No finding is allowed.
template <class Out, class In>
std::vector<Out> result_of(Arch arch, const std::vector<std::vector<In>>& inputs, std::size_t count,
                           const std::function<void()>& kernel) {
  Bench bench(arch);
  std::vector<Out> result;
  bench.run([&] {
    for (std::size_t i = 0; i < inputs.size(); ++i) write_ub(i * kSlot, inputs[i]);
    write_ub(inputs.size() * kSlot, std::vector<std::uint8_t>(kSlot));
    kernel();
    result = read_ub<Out>(inputs.size() * kSlot, count);
  });
  EXPECT_EQ(bench.report(), "");
  return result;
}

}  // namespace ascsim::test
