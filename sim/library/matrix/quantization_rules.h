// The documented constraints on the policies and types of quantisation.
#pragma once

#include "ascsim/api/quantization.h"
#include "sim/library/matrix/shapes.h"

namespace ascsim::matrix {

inline constexpr TypeSet kEightBits{i8, f8_e4m3, f8_e5m2, hif8};
inline constexpr TypeSet kFourBitFloats{f4_e2m1, f4_e1m2};
inline constexpr TypeSet kQuantised = kEightBits | kFourBitFloats;
inline constexpr Count kGroupUnit = 32;

extern const Constraint& kQuantTypes;
extern const Constraint& kWholeQuantRows;

/// The fewest elements that fill whole blocks of both the source and the result.
inline Count whole_blocks(const api::QuantOperands& operands) {
  return std::max(per_block(operands.dst.type), per_block(operands.src.type));
}

void check_policy(const Call& call, api::Quantiser quantiser, const api::QuantOperands& operands,
                  AscendC::QuantizeConfig config, AscendC::QuantizeParams shape);

}  // namespace ascsim::matrix
