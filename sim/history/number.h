// One element, of any type.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>

#include "models/isa/dtype.h"

namespace ascsim::history {

struct Number {
  DType type = DType::none;  // scalar code does not say
  std::uint32_t size = 1;
  std::uint64_t bits = 0;

  static Number at(const std::uint8_t* bytes, DType type, std::uint32_t size);
  static Number at(const std::uint8_t* bytes, DType type) { return at(bytes, type, size_of(type)); }

  /// Integers, and what has no type, are taken as they are.
  double value() const;
  bool finite() const { return std::isfinite(value()); }
  /// With the fewest digits that tell it from its neighbours.
  std::string text() const;
};

}  // namespace ascsim::history
