// The register instructions that combine or count across lanes.
#pragma once

#include "models/isa/reg/shape.h"

namespace ascsim::isa::reg {

enum class Fold : std::uint8_t { sum, max, min };
/// What gives one result.
enum class Group : std::uint8_t { vector, block, pair };

void reduce(Fold fold, Group group, Shape shape, Shape source_shape, MaskMergeMode mode, Register* dst,
            const Register* src, const Register& mask);

/// Each lane gets the number of active lanes before it.
void count_active(Shape shape, Register& dst, const Register& mask);

/// Adds to `dst` the counts of the 128 byte values from 128 * `bin` on.
void histogram(Shape shape, Shape source_shape, int bin, bool cumulative, Register& dst, const Register& src,
               const Register& mask);

}  // namespace ascsim::isa::reg
