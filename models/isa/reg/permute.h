// The instructions that move lanes within and between registers without arithmetic.
#pragma once

#include "models/isa/reg/shape.h"

namespace ascsim::isa::reg {

/// Without a mask, every lane.
void duplicate(Shape shape, MaskMergeMode mode, Register* dst, std::uint64_t bits, const Register* mask);
void duplicate_lane(Shape shape, MaskMergeMode mode, HighLowPart lane, Register* dst, const Register* src,
                    const Register& mask);
void move(Shape shape, MaskMergeMode mode, Register* dst, const Register* src, const Register* mask);
void select(Shape shape, Register* dst, const Register* active, const Register* inactive,
            const Register& mask);

void interleave(Shape shape, bool inverse, Register* dst0, Register* dst1, const Register* src0,
                const Register* src1);
void pack(Shape shape, Shape source_shape, HighLowPart part, Register& dst, const Register* src);
void unpack(Shape shape, Shape source_shape, HighLowPart part, Register* dst, const Register& src);
void permute(Shape shape, Register& dst, const Register& src, Shape index_shape, const Register& index);

}  // namespace ascsim::isa::reg
