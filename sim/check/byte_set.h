// A set of UB bytes, one bit each.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "models/isa/region.h"

namespace ascsim::check {

class ByteSet {
 public:
  static constexpr std::uint64_t kWordBytes = 64;

  void fill(std::uint64_t bytes) { words_.assign(bytes / kWordBytes, ~0ULL); }
  bool contains(std::uint64_t byte) const {
    return (words_[byte / kWordBytes] >> byte % kWordBytes & 1) != 0;
  }
  void insert(std::uint64_t byte) { words_[byte / kWordBytes] |= 1ULL << byte % kWordBytes; }
  std::uint64_t word_at(std::uint64_t byte) const { return words_[byte / kWordBytes]; }

  void erase(Range range) {
    const Span span(range);
    if (span.first == span.last) {
      words_[span.first] &= ~(span.head & span.tail);
      return;
    }
    words_[span.first] &= ~span.head;
    std::fill(&words_[span.first + 1], &words_[span.last], 0);
    words_[span.last] &= ~span.tail;
  }

  std::optional<std::uint64_t> first_in(Range range) const {
    const Span span(range);
    std::uint64_t number = span.first;
    std::uint64_t bits = words_[number] & span.head;
    while (bits == 0 && number < span.last) bits = words_[++number];
    if (number == span.last) bits &= span.tail;
    return bits == 0 ? std::nullopt : std::optional(number * kWordBytes + std::countr_zero(bits));
  }

 private:
  struct Span {
    explicit Span(Range range)
        : first(range.begin / kWordBytes),
          last((range.end - 1) / kWordBytes),
          head(~0ULL << range.begin % kWordBytes),
          tail(~0ULL >> (kWordBytes - 1 - (range.end - 1) % kWordBytes)) {}
    std::uint64_t first;
    std::uint64_t last;
    std::uint64_t head;
    std::uint64_t tail;
  };

  std::vector<std::uint64_t> words_;
};

}  // namespace ascsim::check
