// A set of UB bytes, one bit each.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "models/machine/machine.h"
#include "models/support/region.h"

namespace ascsim::check {

class Bits {
 public:
  void fill(std::uint64_t count) { words_.assign(ceil_div(count, 64), ~0ULL); }
  void set(std::uint64_t bit) { words_[bit / 64] |= 1ULL << bit % 64; }
  void clear(std::uint64_t bit) { words_[bit / 64] &= ~(1ULL << bit % 64); }
  std::uint64_t& word(std::uint64_t number) { return words_[number]; }
  std::uint64_t word(std::uint64_t number) const { return words_[number]; }

  /// The bits of a word that lie in `range`, which must reach it.
  static std::uint64_t part(std::uint64_t number, Range range) {
    const std::uint64_t head = range.begin > number * 64 ? ~0ULL << range.begin % 64 : ~0ULL;
    return range.end < (number + 1) * 64 ? head & ~(~0ULL << range.end % 64) : head;
  }

  /// Visits the set bits of `range`, lowest first, while `visit` returns true.
  template <class Visit>
  void for_each_in(Range range, Visit&& visit) const {
    for (std::uint64_t number = range.begin / 64; number * 64 < range.end; ++number) {
      if (words_[number] == 0) continue;
      for (std::uint64_t bits = words_[number] & part(number, range); bits != 0; bits &= bits - 1) {
        if (!visit(number * 64 + std::countr_zero(bits))) return;
      }
    }
  }

 private:
  std::vector<std::uint64_t> words_;
};

/// The set is mostly empty where a kernel works, which a second level shows without a look at the first.
class ByteSet {
 public:
  static constexpr std::uint64_t kWordBytes = 64;

  void fill(std::uint64_t bytes) {
    bytes_.fill(bytes);
    used_words_.fill(bytes / kWordBytes);
    size_ = bytes;
    least_ = 0;
  }
  void insert(std::uint64_t byte) {
    bytes_.set(byte);
    used_words_.set(byte / kWordBytes);
    least_ = std::min(least_, byte);
  }
  /// A quick first test. Kernels fill UB from the bottom up.
  bool may_meet(Range range) const { return range.end > least_; }
  std::uint64_t word_at(std::uint64_t byte) const { return bytes_.word(byte / kWordBytes); }

  void erase(Range range) {
    used_words_.for_each_in(words_of(range), [&](std::uint64_t number) {
      if ((bytes_.word(number) &= ~Bits::part(number, range)) == 0) used_words_.clear(number);
      return true;
    });
    if (range.begin <= least_ && least_ < range.end) least_ = first_in({range.end, size_}).value_or(size_);
  }

  std::optional<std::uint64_t> first_in(Range range) const {
    std::optional<std::uint64_t> first;
    used_words_.for_each_in(words_of(range), [&](std::uint64_t number) {
      const std::uint64_t bits = bytes_.word(number) & Bits::part(number, range);
      if (bits != 0) first = number * kWordBytes + std::countr_zero(bits);
      return bits == 0;
    });
    return first;
  }

 private:
  static Range words_of(Range bytes) { return {bytes.begin / kWordBytes, ceil_div(bytes.end, kWordBytes)}; }

  std::uint64_t least_ = 0;  // the lowest member, or the size
  std::uint64_t size_ = 0;
  Bits bytes_;
  Bits used_words_;
};

}  // namespace ascsim::check
