// What Fixpipe makes of each sum.
#pragma once

#include <cstddef>

#include "models/isa/cube/calls.h"

namespace ascsim::isa::cube {

class Quantiser {
 public:
  /// Stops the run unless the architecture has the mode, for these two types.
  explicit Quantiser(const Drain& drain);

  bool has_word_for_each_column() const { return per_column_; }

  /// Turns `rows` rows of 16 sums into rows of 16 results. `words` is null unless each column has one.
  void convert(std::uint8_t* to, const std::uint8_t* from, std::size_t rows,
               const std::uint64_t* words) const;

 private:
  float scaled(std::uint32_t sum, std::uint64_t word) const;
  std::uint32_t encode(float value, std::uint64_t word) const;

  QuantMode_t mode_;
  DType from_, to_;
  std::uint64_t word_;
  bool relu_, per_column_, shifts_, saturates_;
};

}  // namespace ascsim::isa::cube
