// Tensors for the tests of the high-level functions.
#pragma once

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "ascsim/api/number_types.h"
#include "ascsim/api/tensor.h"
#include "tests/support/bench.h"

namespace ascsim::test {

inline constexpr Arch kArchs[] = {Arch::dav_2201, Arch::dav_3510};
using Numbers = std::vector<double>;

/// Places tensors one after another, each of exactly its size, so that a stray access is reported.
class Ub {
 public:
  template <class T>
  AscendC::LocalTensor<T> empty(std::size_t count) {
    const AscendC::LocalTensor<T> tensor(AscendC::TPosition::VECCALC, next_, count);
    next_ += round_up(count * sizeof(T), kBlockBytes);
    return tensor;
  }

  template <class T>
  AscendC::LocalTensor<T> holding(const std::vector<T>& values) {
    write_ub(next_, values);
    return empty<T>(values.size());
  }

  /// Rounds `values` to the type, so that the oracle sees what the kernel does.
  template <class T>
  AscendC::LocalTensor<T> rounded(Numbers& values) {
    std::vector<T> lanes;
    for (double& value : values) value = static_cast<float>(lanes.emplace_back(static_cast<float>(value)));
    return holding(lanes);
  }

 private:
  std::uint32_t next_ = 0;
};

template <class T, class As = T>
std::vector<As> contents(const AscendC::LocalTensor<T>& tensor, std::size_t count) {
  return read_ub<As>(api::ref(tensor).offset, count);
}

template <class T>
Numbers numbers_in(const AscendC::LocalTensor<T>& tensor, std::size_t count) {
  Numbers values;
  for (const T lane : contents(tensor, count)) values.push_back(static_cast<float>(lane));
  return values;
}

inline Numbers uniform(std::size_t count, double low, double high, unsigned seed = 1) {
  std::mt19937 random(seed);
  Numbers values(count);
  for (double& value : values) value = low + (high - low) * (random() / 0x1p32);
  return values;
}

/// With automatic synchronisation off, a call has to order its own instructions.
inline void run_clean(Arch arch, const std::function<void()>& kernel) {
  SCOPED_TRACE(name(arch));
  Bench bench(arch, {.auto_sync = false});
  bench.run(kernel);
  EXPECT_EQ(bench.report(), "");
}

inline std::string report_of(Arch arch, const std::function<void()>& kernel) {
  Bench bench(arch);
  bench.run(kernel);
  return bench.report();
}

}  // namespace ascsim::test
