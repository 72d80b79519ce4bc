// Loads and stores at any address, and Squeeze, which feeds such stores through the AR register.
#pragma once

#include "models/isa/reg/shape.h"

namespace ascsim::isa::reg {

/// Holds the part of a 32-byte block that one access leaves for the next.
struct UnalignedRegister {
  Register reg;
  // What is known of it while recording.
  const void* next = nullptr;          // where the stream goes on; null if that depends on data
  const Register* variable = nullptr;  // the RegTensor that was stored last
};

void prime_load(Shape shape, UnalignedRegister& carried, const void* from);
/// Leaves `carried` ready for a load `step` bytes further on.
void load_unaligned(Shape shape, Register* dst, UnalignedRegister& carried, const void* from,
                    std::uint64_t step);
void load_anywhere(Shape shape, Register* dst, const void* from);

void store_unaligned(Shape shape, void* to, const Register* src, UnalignedRegister& carried,
                     std::uint32_t count);
/// Stores one bit for each lane.
void store_mask_unaligned(Shape shape, void* to, const Register& mask, UnalignedRegister& carried);
/// Stores what the last Squeeze kept, as far from `base` as AR was before it.
void store_squeezed(Shape shape, void* base, const Register& src, UnalignedRegister& carried, bool advance);
/// Writes the bytes that are still held, which end at `end`.
void flush_store(Shape shape, void* end, UnalignedRegister& carried);
/// The same, wherever at or after `base` the stores ended.
void flush_store_after(Shape shape, void* base, UnalignedRegister& carried);
void store_anywhere(Shape shape, void* to, const Register* src, std::uint32_t count);
/// For `asc_store`, which unlike `Reg::Store` needs an element.
void report_empty_store();

void squeeze(Shape shape, bool counted, Register& dst, const Register& src, const Register& mask);
void clear_ar();

}  // namespace ascsim::isa::reg
