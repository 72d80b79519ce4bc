// The steps of a product on the cube core, for tests that vary one of them.
#pragma once

#include <gmock/gmock.h>

#include <random>
#include <vector>

#include "kernel_operator.h"
#include "tests/support/bench.h"

namespace ascsim::test {

using namespace AscendC;  // NOLINT(google-build-using-namespace)

inline const BenchOptions kCubeAlone{.mix = {1, 0}};

template <class T>
GlobalTensor<T> global(T* address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(address);
  return tensor;
}

template <class T>
LocalTensor<T> at(TPosition position, std::uint32_t offset = 0, std::uint32_t bytes = 64 << 10) {
  return {position, offset, static_cast<std::uint32_t>(bytes / sizeof(T))};
}

template <HardEvent event>
void order() {
  SetFlag<event>(0);
  WaitFlag<event>(0);
}

/// Small whole numbers, which every type and every order of summation keeps exactly.
template <class T>
std::vector<T> small_numbers(std::size_t count, std::mt19937& random) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(static_cast<int>(random() % 15) - 7);
  return values;
}

/// A matrix of `rows` by `k`, from GM through L1 to L0A or L0B.
template <class T>
LocalTensor<T> bring(Arch arch, TPosition l0, T* matrix, std::uint16_t rows, std::uint16_t k) {
  constexpr std::uint32_t kFractal = 512 / sizeof(T);
  const std::uint16_t down = ceil_div(rows, 16);
  const std::uint8_t across = ceil_div(k * sizeof(T), 32);
  const LocalTensor<T> staged = at<T>(TPosition::A1, l0 == TPosition::A2 ? 0 : 64 << 10);
  DataCopy(staged, global(matrix), Nd2NzParams(1, rows, k, 0, k, 16 * down, 1, 0));
  order<HardEvent::MTE2_MTE1>();
  if (arch == Arch::dav_2201 && l0 == TPosition::A2) {
    for (std::uint32_t row = 0; row < down; ++row)
      LoadData(at<T>(l0)[row * across * kFractal], staged[row * kFractal],
               LoadData2DParams(0, across, down, 0, 0, false, 0));
  } else {
    LoadData(at<T>(l0), staged, LoadData2DParams(0, down * across, 1, 0, 0, false, 0));
  }
  order<HardEvent::MTE1_M>();
  return at<T>(l0);
}

/// a is m by k, and b is n by k.
template <class Sum, class T>
std::vector<Sum> host_product(const std::vector<T>& a, const std::vector<T>& b, std::size_t k) {
  const std::size_t n = b.size() / k;
  std::vector<Sum> c(a.size() / k * n);
  for (std::size_t i = 0; i < c.size(); ++i) {
    for (std::size_t j = 0; j < k; ++j)
      c[i] += static_cast<Sum>(a[i / n * k + j]) * static_cast<Sum>(b[i % n * k + j]);
  }
  return c;
}

}  // namespace ascsim::test
