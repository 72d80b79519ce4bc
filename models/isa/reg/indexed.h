// Loads and stores whose addresses come from a register of indices.
#pragma once

#include "models/isa/reg/shape.h"

namespace ascsim::isa::reg {

/// `element_bytes` are those in UB: 8-bit elements are gathered into 16-bit lanes.
void gather(Shape shape, Register* dst, const void* base, std::uint32_t element_bytes, Shape index_shape,
            const Register* index, const Register& mask);
void gather_blocks(Shape shape, Register& dst, const void* base, Shape index_shape, const Register& index,
                   const Register& mask);
void scatter(Shape shape, void* base, const Register* src, Shape index_shape, const Register* index,
             const Register& mask);

}  // namespace ascsim::isa::reg
