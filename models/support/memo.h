// Remembers results by a digest of what they were computed from, within a bound on memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>

#include "models/isa/fault.h"

namespace ascsim {

/// For the mode that works out again whatever is remembered: the two differ.
[[noreturn, gnu::cold]] inline void stop_for_stale(const char* what) {
  stop(Kind::failure,
       std::string("ascsim's remembered ") + what + " differs from the one that it works out anew",
       "this is a defect of ascsim, not of the kernel: what it was remembered by leaves out an input");
}

/// 64 bits, of which a memo holds some thousands: two different inputs never meet in practice.
class Digest {
 public:
  void add(std::uint64_t a, std::uint64_t b = 0) {
    __extension__ using Wide = unsigned __int128;
    const Wide product = Wide{a ^ 0x9E37'79B9'7F4A'7C15} * (b ^ value_);
    value_ = static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }
  std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0xC2B2'AE3D'27D4'EB4F;
};

template <class Value>
class Memo {
 public:
  /// `what` names a value, for `stop_for_stale`.
  Memo(const char* what, std::size_t capacity) : what_(what), capacity_(capacity) {}

  /// `weight` counts against the capacity. With `verify`, a known value is computed too, and must be equal.
  /// The result is valid until the next call.
  template <class Compute>
  const Value& get(Digest key, std::size_t weight, Compute&& compute, bool verify) {
    if (const auto known = values_.find(key.value()); known != values_.end()) {
      if (verify && !(compute() == known->second)) stop_for_stale(what_);
      return known->second;
    }
    if (weight_ + weight > capacity_) {
      values_.clear();
      weight_ = 0;
    }
    weight_ += weight;
    return values_.emplace(key.value(), compute()).first->second;
  }

 private:
  const char* const what_;
  const std::size_t capacity_;
  std::size_t weight_ = 0;
  std::unordered_map<std::uint64_t, Value> values_;
};

}  // namespace ascsim
