// The one move of fractals that all 2D loads come down to.
#pragma once

#include "models/isa/cube/composed.h"

namespace ascsim::isa::cube {

/// The bytes from one fractal to the next below it, to the next beside it, and to the next repeat.
struct Steps {
  std::int64_t down = kFractalBytes;
  std::int64_t across = kFractalBytes;
  std::int64_t repeat = 0;
};

struct FractalMove {
  std::uint32_t rows = 1;  // of the source, in fractals
  std::uint32_t columns = 1;
  std::uint32_t repeats = 1;
  Steps src{};
  Steps dst{};
  bool transposed = false;  // as a whole, element by element
};

void move(const Definition& definition, UbRef dst, UbRef src, DType type, const FractalMove& shape);
/// As LoadData.
void move(UbRef dst, UbRef src, DType type, const FractalMove& shape);

/// How a matrix of this many fractals lies in L0A or L0B. The rows of B's fractals run along n.
Steps steps_in(Space space, std::uint32_t rows, std::uint32_t columns);

/// Elements of 4 to 32 bits, the narrow ones lowest first.
std::uint32_t element_at(const std::uint8_t* bytes, std::uint64_t index, std::uint32_t bits);
void set_element(std::uint8_t* bytes, std::uint64_t index, std::uint32_t bits, std::uint32_t value);

}  // namespace ascsim::isa::cube
