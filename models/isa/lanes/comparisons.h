// The operations that give a bit a lane.
#pragma once

#include <iterator>

#include "models/isa/lanes/lanes.h"

namespace ascsim::lanes {

// How two lanes can stand to each other.
inline constexpr std::uint8_t kLess = 1;
inline constexpr std::uint8_t kEqual = 2;
inline constexpr std::uint8_t kGreater = 4;
inline constexpr std::uint8_t kUnordered = 8;

struct Comparison {
  Op op;
  std::uint8_t true_for;
};

inline constexpr Comparison kComparisons[] = {{Op::less, kLess},
                                              {Op::greater, kGreater},
                                              {Op::equal, kEqual},
                                              {Op::less_equal, kLess | kEqual},
                                              {Op::greater_equal, kGreater | kEqual},
                                              {Op::not_equal, kLess | kGreater | kUnordered},
                                              {Op::less_or_greater, kLess | kGreater}};

/// The operation's place in `kComparisons`; -1 if it is not there.
constexpr int comparison_of(Op op) {
#pragma GCC unroll 8
  for (int i = 0; i < std::ssize(kComparisons); ++i) {
    if (kComparisons[i].op == op) return i;
  }
  return -1;
}

Kernel find_comparison(int comparison, DType type);

}  // namespace ascsim::lanes
