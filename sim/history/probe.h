// Finds the elements that a result depends on, by changing them and computing it again. So no instruction
// needs a rule of its own.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace ascsim::history {

struct ProbedInput {
  std::span<std::uint8_t> bytes;  // which the computation reads; they are left as they were
  std::uint32_t element_bytes = 1;
};

struct Influence {
  std::size_t input = 0;
  std::size_t offset = 0;  // in bytes
};

/// In order. Of more than a few hundred, it gives all that lie between the first and the last.
std::vector<Influence> influences(std::span<const ProbedInput> inputs,
                                  const std::function<std::uint64_t()>& compute);

}  // namespace ascsim::history
