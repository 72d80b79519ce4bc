// Making and combining mask registers.
#pragma once

#include "ascsim/api/reg/registers.h"
#include "models/isa/reg/masks.h"

namespace AscendC::Reg {

using ascsim::isa::reg::MaskPattern;

template <class T, MaskPattern mode = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne>
ASCSIM_API MaskReg CreateMask() {
  static_assert(mode != MaskPattern::SEQUENCE,
                "MaskPattern::SEQUENCE needs a count; the chip has UpdateMask<T>(count)");
  return {ascsim::isa::reg::create_mask(ascsim::api::mask_shape<T, regTrait>(), mode, 0)};
}

template <class T, MaskPattern mode, const RegTrait& regTrait = RegTraitNumOne>
ASCSIM_API MaskReg CreateMask(std::uint32_t count) {
  static_assert(mode == MaskPattern::SEQUENCE, "only MaskPattern::SEQUENCE takes a count");
  return {ascsim::isa::reg::create_mask(ascsim::api::mask_shape<T, regTrait>(), mode, count)};
}

template <class T, const RegTrait& regTrait = RegTraitNumOne>
ASCSIM_API MaskReg UpdateMask(std::uint32_t& scalarValue) {
  static constexpr ascsim::isa::reg::Shape kShape = ascsim::api::mask_shape<T, regTrait>();
  constexpr std::uint32_t kLanes = kShape.lanes();
  const std::uint32_t count = scalarValue;
  scalarValue = count < kLanes ? 0 : count - kLanes;
  return {ascsim::isa::reg::update_mask(kShape, count)};
}

template <class T>
ASCSIM_API MaskReg MoveMask() {
  return {ascsim::isa::reg::move_mask(ascsim::api::mask_shape<T>())};
}

template <class T = DefaultType, std::int16_t offset, class U>
ASCSIM_API void MaskGenWithRegTensor(MaskReg& dst, U& srcReg) {
  dst.reg = ascsim::isa::reg::mask_from_vector(ascsim::api::shape_of<T, U>(), *srcReg.reg, offset);
}

#define ASCSIM_MASK_LOGIC(name, logic)                                                                  \
  ASCSIM_API void name(MaskReg& dst, MaskReg& src0, MaskReg& src1, MaskReg& mask) {                     \
    dst.reg =                                                                                           \
        ascsim::isa::reg::mask_logic(ascsim::isa::reg::MaskLogic::logic, src0.reg, src1.reg, mask.reg); \
  }
ASCSIM_MASK_LOGIC(And, bit_and)
ASCSIM_MASK_LOGIC(Or, bit_or)
ASCSIM_MASK_LOGIC(Xor, bit_xor)
ASCSIM_MASK_LOGIC(Select, select)
#undef ASCSIM_MASK_LOGIC

ASCSIM_API void Not(MaskReg& dst, MaskReg& src, MaskReg& mask) {
  dst.reg = ascsim::isa::reg::mask_logic(ascsim::isa::reg::MaskLogic::bit_not, src.reg, src.reg, mask.reg);
}

ASCSIM_API void Move(MaskReg& dst, MaskReg& src, MaskReg& mask) {
  dst.reg = ascsim::isa::reg::mask_logic(ascsim::isa::reg::MaskLogic::move, src.reg, src.reg, mask.reg);
}

ASCSIM_API void Move(MaskReg& dst, MaskReg& src) { Move(dst, src, src); }

template <HighLowPart part = HighLowPart::LOWEST>
ASCSIM_API void Pack(MaskReg& dst, MaskReg& src) {
  dst.reg = ascsim::isa::reg::pack_mask(part, src.reg);
}

template <HighLowPart part = HighLowPart::LOWEST>
ASCSIM_API void UnPack(MaskReg& dst, MaskReg& src) {
  dst.reg = ascsim::isa::reg::unpack_mask(part, src.reg);
}

template <class T>
ASCSIM_API void Interleave(MaskReg& dst0, MaskReg& dst1, MaskReg& src0, MaskReg& src1) {
  ascsim::isa::reg::interleave_masks(ascsim::api::mask_shape<T>(), false, dst0.reg, dst1.reg, src0.reg,
                                     src1.reg);
}

template <class T>
ASCSIM_API void DeInterleave(MaskReg& dst0, MaskReg& dst1, MaskReg& src0, MaskReg& src1) {
  ascsim::isa::reg::interleave_masks(ascsim::api::mask_shape<T>(), true, dst0.reg, dst1.reg, src0.reg,
                                     src1.reg);
}

}  // namespace AscendC::Reg
