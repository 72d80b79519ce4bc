// Compares a call with a host loop: every byte of UB afterwards, and the bytes that it declared.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <random>
#include <vector>

#include "ascsim/api/number_types.h"
#include "ascsim/api/tensor.h"
#include "tests/support/bench.h"

namespace ascsim::test {

inline constexpr Arch kBothArchs[] = {Arch::dav_2201, Arch::dav_3510};

/// The test's UB has four areas. A tensor reaches to the end of its area.
inline constexpr std::uint32_t kArea = 0x2000;
inline constexpr std::uint32_t kA = 0, kB = kArea, kC = 2 * kArea, kD = 3 * kArea;

template <class T>
AscendC::LocalTensor<T> at(std::uint32_t offset) {
  const std::uint32_t area = offset / kArea * kArea;
  return AscendC::LocalTensor<T>(api::LocalView{{offset, area, area + kArea}, area + kArea - offset});
}

/// A copy of UB, at first random, on which a host loop does what the call should.
class UbOracle final : public Observer {
 public:
  /// Runs `body` as a kernel and expects no finding.
  static void run(Arch arch, const std::function<void(UbOracle&)>& body);

  std::uint32_t random(std::uint32_t low, std::uint32_t high) { return low + random_() % (high - low + 1); }

  /// Sets an input, before the host loop.
  template <class T>
  void prepare(std::uint32_t offset, T value) {
    std::memcpy(&before_[offset], &value, sizeof value);
    std::memcpy(&after_[offset], &value, sizeof value);
  }

  template <class T>
  T read(std::uint32_t offset) {
    T value;
    read(offset, &value, sizeof value);
    return value;
  }
  template <class T>
  void write(std::uint32_t offset, T value) {
    write(offset, &value, sizeof value);
  }
  void read(std::uint32_t offset, void* to, std::uint32_t bytes);
  void write(std::uint32_t offset, const void* from, std::uint32_t bytes);
  void move(std::uint32_t to, std::uint32_t from, std::uint32_t bytes);
  /// Bytes that the call must declare as written, with any contents.
  void scratch(std::uint32_t offset, std::uint32_t bytes);

  /// Makes the call, compares, and starts the next case.
  void expect(const std::function<void()>& call);

  void on_retire(Place place, const Step& step) override;
  void on_scalar_access(Place place, const ScalarEvent& event) override;

 private:
  void declare(Range bytes, Mode mode);

  std::mt19937 random_{7};
  std::vector<std::uint8_t> before_, after_;
  std::vector<std::uint8_t> wanted_, declared_;  // the kinds of access to each byte
};

/// The findings of a kernel whose UB starts as zeros.
std::string findings_of(Arch arch, const std::function<void()>& kernel);

}  // namespace ascsim::test
