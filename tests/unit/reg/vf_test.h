// Runs a vector function on a UB of seeded random bytes, and compares all of that UB with what a host loop
// expects, so that a test pins down the bytes that are left alone too.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <functional>
#include <random>
#include <string>

#include "ascsim/api/reg.h"
#include "models/isa/scalar.h"
#include "tests/support/bench.h"

namespace ascsim::test {

using namespace AscendC::Reg;
using AscendC::CMPMODE;
using AscendC::RoundMode;
using std::int16_t, std::int32_t, std::int64_t, std::int8_t;
using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

// Places in UB.
inline constexpr uint32_t kA = 0;
inline constexpr uint32_t kB = 1024;
inline constexpr uint32_t kC = 2048;
inline constexpr uint32_t kMask = 3072;
inline constexpr uint32_t kOut = 4096;

inline constexpr PostLiteral kUpdate = PostLiteral::POST_MODE_UPDATE;

template <class T>
T* ub(uint32_t offset) {
  return reinterpret_cast<T*>(isa::core().ub + offset);
}

template <class Tensor>
Tensor loaded(uint32_t offset) {
  Tensor tensor;
  LoadAlign(tensor, ub<typename Tensor::ActualT>(offset));
  return tensor;
}

inline MaskReg loaded_mask(uint32_t offset = kMask) {
  MaskReg mask;
  LoadAlign(mask, ub<uint8_t>(offset));
  return mask;
}

template <class Tensor>
void store_whole(Tensor& tensor, uint32_t offset = kOut) {
  MaskReg all = CreateMask<uint8_t>();
  StoreAlign(ub<typename Tensor::ActualT>(offset), tensor, all);
}

class VfTest : public testing::Test {
 protected:
  VfTest() {
    for (uint8_t& byte : before_) byte = static_cast<uint8_t>(random_());
  }

  template <class T>
  T& in(uint32_t offset, uint32_t index = 0) {
    return reinterpret_cast<T*>(before_.data() + offset)[index];
  }
  bool bit(uint32_t number, uint32_t offset = kMask) const {
    return (before_[offset + number / 8] >> number % 8 & 1) != 0;
  }

  /// Multiples of 1/4 within +-8, never 0, so that sums and products of a few are exact in float.
  template <class T>
  void fill_with_numbers(uint32_t offset, uint32_t count = 512 / sizeof(T)) {
    for (uint32_t i = 0; i < count; ++i) {
      const float magnitude = static_cast<float>(random_() % 32 + 1) / 4;
      in<T>(offset, i) = static_cast<T>(random_() % 2 == 0 ? magnitude : -magnitude);
    }
  }

  /// Runs `body` as a vector function. Nothing is expected to change until `want` says so.
  void run(const std::function<void()>& body, const std::function<void()>& prologue = {}) {
    bench_.run([&] {
      write_ub(0, before_.data(), kBytes);
      if (prologue) prologue();
      {
        const isa::VfScope scope;
        body();
      }
      read_ub(0, after_.data(), kBytes);
      ar_ = isa::vector_results().squeezed_bytes;
    });
    wanted_ = before_;
  }

  template <class T>
  T& want(uint32_t index, uint32_t offset = kOut) {
    return reinterpret_cast<T*>(wanted_.data() + offset)[index];
  }
  template <class T>
  T got(uint32_t index, uint32_t offset = kOut) const {
    return reinterpret_cast<const T*>(after_.data() + offset)[index];
  }
  void want_zeros(uint32_t bytes, uint32_t offset = kOut) { std::memset(wanted_.data() + offset, 0, bytes); }
  void want_copy(uint32_t to, uint32_t from, uint32_t bytes) {
    std::memcpy(&wanted_[to], &before_[from], bytes);
  }
  void want_bits(uint32_t count, const std::function<bool(uint32_t)>& value, uint32_t offset = kOut) {
    want_zeros(count / 8, offset);
    for (uint32_t i = 0; i < count; ++i) wanted_[offset + i / 8] |= value(i) << i % 8;
  }

  /// Empty if UB is as wanted.
  std::string difference() const {
    for (uint32_t i = 0; i < kBytes; ++i) {
      if (after_[i] == wanted_[i]) continue;
      return "byte " + std::to_string(i) + " is " + std::to_string(after_[i]) + ", not " +
             std::to_string(wanted_[i]);
    }
    return "";
  }
  uint64_t ar() const { return ar_; }
  std::string report() const { return bench_.report(); }
  /// Empty if UB is as wanted and nothing was found.
  std::string problems() const { return difference() + report(); }

  bool reports(const char* text) const { return report().find(text) != std::string::npos; }

  std::mt19937 random_{7};

 private:
  static constexpr uint32_t kBytes = 8192;

  // These tests keep many results live, which would spill on the chip.
  Bench bench_{Arch::dav_3510, {.adjust = [](ChipSpec& chip) { chip.vf.mask_registers = 16; }}};
  uint64_t ar_ = 0;
  alignas(8) std::array<uint8_t, kBytes> before_{};
  alignas(8) std::array<uint8_t, kBytes> after_{};
  alignas(8) std::array<uint8_t, kBytes> wanted_{};
};

#define EXPECT_CLEAN() EXPECT_EQ(problems(), "")
#define EXPECT_REPORTED(text) EXPECT_TRUE(reports(text)) << report()

}  // namespace ascsim::test
