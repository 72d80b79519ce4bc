// The arithmetic of a reduction, in the documented order. Values travel as their bits, zero-extended.
#pragma once

#include <cstdint>
#include <optional>

#include "models/isa/reduction/reduce.h"
#include "models/isa/vector/repeats.h"

namespace ascsim::isa {

class Fold {
 public:
  struct Extreme {
    std::uint64_t value = 0;
    std::uint64_t index = 0;
  };

  /// Takes the saturation mode from the running core.
  Fold(Reduction reduction, DType type);

  bool sums() const { return reduction_ == Reduction::sum; }

  /// Adds `count` lanes in pairs, then those sums in pairs, and so on, rounding each time. `count` is a
  /// power of two, at most a repeat. 16-bit integers are widened.
  std::uint64_t tree_sum(const std::uint8_t* lanes, std::uint32_t count) const;
  std::uint64_t add(std::uint64_t a, std::uint64_t b) const;

  /// The first largest or smallest of the active lanes in [first, end); NaN beats any number. With no active
  /// lane, the infinity that any number beats.
  Extreme extreme(const std::uint8_t* lanes, const LaneMask& mask, std::uint32_t first,
                  std::uint32_t end) const;
  /// Replaces `best` if it is empty or `candidate` beats it.
  void keep_better(std::optional<Extreme>& best, Extreme candidate) const;

 private:
  std::int64_t rank_of(std::uint64_t value) const;

  Reduction reduction_;
  DType type_;
  bool saturate_;
};

}  // namespace ascsim::isa
