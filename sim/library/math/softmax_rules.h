// The documented constraints on the shapes and template arguments of the SoftMax family.
#pragma once

#include "ascsim/api/softmax.h"
#include "sim/library/compose/rules.h"

namespace ascsim::api {

/// NZ keeps strips of this many columns one after another.
inline constexpr std::uint64_t kStrip = 16;

void check_softmax_shape(const compose::Rules& call, DType type, const AscendC::SoftMaxParams& shape,
                         SoftmaxOptions options);
void check_softmax(const compose::Rules& call, Softmax form, SoftmaxOptions options,
                   const AscendC::SoftMaxParams& params, const SoftmaxTensors& tensors);

constexpr bool is_basic_block(std::uint32_t rows, std::uint32_t columns, std::uint32_t type_size) {
  return rows % 8 == 0 && columns % 64 == 0 && columns < 2048 && columns * type_size >= kVectorBytes;
}

}  // namespace ascsim::api
