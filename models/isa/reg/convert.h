// The register instructions whose result has another type than their sources.
#pragma once

#include "models/isa/numbers/formats.h"
#include "models/isa/reg/shape.h"

namespace ascsim::isa::reg {

/// Which of the narrow places within a wide lane the narrower operand uses.
enum class RegLayout : std::int8_t { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode : std::int8_t { UNKNOWN = -1, NO_SAT, SAT };

struct Conversion {
  Shape to;
  Shape from;
  RegLayout layout = RegLayout::ZERO;
  MaskMergeMode mode = MaskMergeMode::ZEROING;
  bool names_rounding = true;  // its RoundMode is not UNKNOWN
};

void cast(Conversion conversion, SatMode saturation, numbers::Round round, Register* dst, const Register* src,
          const Register& mask);
void exp_sub(Conversion conversion, Register& dst, const Register& a, const Register& b,
             const Register& mask);
void muls_cast(Conversion conversion, Register& dst, const Register& src, std::uint64_t scalar,
               const Register& mask);

}  // namespace ascsim::isa::reg
