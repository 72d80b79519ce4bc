// The instructions that make and combine mask registers.
#pragma once

#include "models/isa/reg/shape.h"

namespace ascsim::isa::reg {

/// The chip has neither SEQUENCE nor EVERY_OTHER, but tutorials name them.
// clang-format off
enum class MaskPattern : std::uint8_t {
  ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15, SEQUENCE, EVERY_OTHER
};
// clang-format on

enum class MaskLogic : std::uint8_t { bit_and, bit_or, bit_xor, bit_not, move, select };

/// `count` is for SEQUENCE.
Register create_mask(Shape shape, MaskPattern pattern, std::uint32_t count);
Register update_mask(Shape shape, std::uint32_t count);
/// From the mask that SetVectorMask set.
Register move_mask(Shape shape);
Register mask_from_vector(Shape shape, const Register& source, int part);

Register mask_logic(MaskLogic logic, const Register& src0, const Register& src1, const Register& mask);
Register pack_mask(HighLowPart part, const Register& source);
Register unpack_mask(HighLowPart part, const Register& source);
void interleave_masks(Shape shape, bool inverse, Register& dst0, Register& dst1, const Register& src0,
                      const Register& src1);

}  // namespace ascsim::isa::reg
