// What the tests of queues, synchronisation and scalar calls share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>
#include <ostream>
#include <string>
#include <vector>

#include "ascsim/api/data_copy.h"
#include "ascsim/api/pipe.h"
#include "ascsim/api/system.h"
#include "tests/support/bench.h"

namespace ascsim::test {

using namespace AscendC;
using testing::HasSubstr;

inline constexpr Arch kOld = Arch::dav_2201;
inline constexpr Arch kNew = Arch::dav_3510;

template <class T>
GlobalTensor<T> global(T* data) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(data);
  return tensor;
}

inline LocalTensor<int> local(std::uint32_t offset, std::uint32_t count) {
  return {TPosition::VECCALC, offset, count};
}

inline std::vector<int> counting(std::size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

/// A kernel that is wrong in one way.
struct Misuse {
  const char* name;
  const char* finding;  // how the report starts
  void (*kernel)(int* gm);
  Arch arch = kNew;
  std::uint32_t blocks = 1;
};

inline void expect_reported(const std::vector<Misuse>& misuses) {
  for (const Misuse& misuse : misuses) {
    Bench bench(misuse.arch);
    int* gm = bench.gm(std::vector<int>(1024));
    bench.run([&] { misuse.kernel(gm); }, misuse.blocks);
    EXPECT_THAT(bench.report(), testing::StartsWith(misuse.finding)) << misuse.name;
  }
}

}  // namespace ascsim::test
