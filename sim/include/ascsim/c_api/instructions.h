// The instructions on raw pointers that both the C API and the compiler's built-ins issue.
#pragma once

#include "ascsim/c_api/call.h"
#include "models/isa/movement/data_copy.h"
#include "models/isa/reduction/reduce.h"
#include "models/isa/vector/arithmetic.h"

namespace ascsim::c_api {

/// A count of elements, or repeats under the mask registers.
using Lanes = isa::Extent;
constexpr Lanes counted(std::uint32_t count) { return Lanes::first(count); }
constexpr Lanes repeated(std::int64_t repeats) { return Lanes::masked(std::uint64_t{0}, repeats, false); }

/// An `isa::Argument` whose place is still a pointer.
struct Operand {
  isa::Argument::Kind kind = isa::Argument::Kind::none;
  DType type = DType::none;
  const void* pointer = nullptr;
  std::uint32_t block_stride = 1;
  std::uint32_t repeat_stride = kBlocksPerVector;
  std::uint64_t value = 0;
};

template <class T>
ASCSIM_API Operand at(const T* pointer, std::uint32_t block_stride = 1,
                      std::uint32_t repeat_stride = kBlocksPerVector) {
  return {isa::Argument::Kind::lanes, dtype_of<T>, pointer, block_stride, repeat_stride};
}

template <class T>
ASCSIM_API Operand scalar(T value) {
  return {isa::Argument::Kind::value, dtype_of<T>, nullptr, 1, kBlocksPerVector, scalar_bits(value)};
}

enum class Dequantise : std::uint8_t { low, high, low_per_lane, high_per_lane };
struct Copy {};
struct Reduce {
  isa::ReducedPart part;
  isa::Reduction reduction;
  isa::ResultOrder order = isa::ResultOrder::value_index;
};

// The second argument picks the instruction.
void compute(CallInfo call, isa::Arithmetic instruction, Lanes lanes, Operand dst, Operand a, Operand b = {});
void compute(CallInfo call, isa::Relation relation, Lanes lanes, Operand dst, Operand a, Operand b);
/// In the mode whose scalar is in the compare register, `b` holds the bits.
void compute(CallInfo call, isa::SelectMode mode, Lanes lanes, Operand dst, Operand a, Operand b);
void compute(CallInfo call, numbers::Round rounding, Lanes lanes, Operand dst, Operand src);
void compute(CallInfo call, Dequantise form, Lanes lanes, Operand dst, Operand src);
void compute(CallInfo call, Copy, Lanes lanes, Operand dst, Operand src);
void compute(CallInfo call, Reduce form, Lanes lanes, Operand dst, Operand src);

void duplicate(CallInfo call, Lanes lanes, Operand dst, Operand value);
void brcb(CallInfo call, std::int64_t repeats, Operand dst, const void* src);
void gather(CallInfo call, Lanes lanes, Operand dst, const void* src, const void* offsets);
/// `base` is an offset in UB, and need not start a block.
void gather(CallInfo call, Lanes lanes, Operand dst, std::uint32_t base, const void* offsets);
/// Pattern 0 takes the bits from `bits`. A built-in in counter mode takes its count from the mask register.
void gather_mask(CallInfo call, Lanes lanes, void* dst, Operand src, std::uint8_t pattern, Operand bits);
std::int64_t read_kept_count(CallInfo call);
void move_compare_register(CallInfo call, const void* ub, Mode mode);

enum class Route : std::uint8_t { gm2ub, ub2gm, ub2ub };

struct Ends {
  Route route;
  void* dst;
  const void* src;
  DType type = DType::u8;
  bool bypass_l2 = false;
};

/// As DataCopy does it: the length and both gaps count blocks.
void copy_blocks(CallInfo call, const Ends& ends, const isa::Bursts& bursts);
/// As DataCopyPad does it: the length and the gap in GM count bytes.
void copy_padded(CallInfo call, const Ends& ends, const isa::Bursts& bursts, std::uint32_t left,
                 std::uint32_t right);

}  // namespace ascsim::c_api
