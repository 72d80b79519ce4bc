// What differs between the architectures, as one row for each. Code asks for the fact that it depends on, and
// never which architecture it runs on. Sizes and latencies are in models/chips/, and the element types of
// each instruction in its definition.
#pragma once

#include <cstdint>

#include "models/machine/machine.h"

namespace ascsim {

struct Capabilities {
  Arch arch{};
  const char* soc_family = "";  // as host code is told

  // The vector unit.
  bool vector_registers = false;     // it runs vector functions, as which calls on tensors are compiled too
  bool memory_instructions = false;  // it has instructions that work on UB, which the C API offers
  bool counts_in_mask_register = false;  // a call with a count and without isSetMask takes the register's
  bool flexible_scalars = false;      // a scalar may come first or from a tensor, and a shift may be a tensor
  bool moves_any_width = false;       // Copy and Brcb also take elements of 8 and 64 bits
  bool short_gather_offsets = false;  // Gather and Scatter reach 2^16 elements of 8 or 16 bits

  // Arithmetic.
  bool fused_multiply_add = false;    // the product is not rounded before the sum
  bool flushes_subnormals = false;    // in division and the elementary functions, unless a config keeps them
  bool bfloat_saturates = false;      // under the bit of CTRL that makes half saturate
  bool logic_on_any_width = false;    // else And and Or have 16-bit lanes only
  bool shift_keeps_sign = false;      // to the left, of signed integers
  bool rounding_shift = false;        // to the right
  bool shifts_beyond_width = false;   // a shift may exceed the width of an element
  bool extended_conversions = false;  // the pairs of types that cast.cpp lists as extended
  bool rounding_keeps_signed_zero = false;  // in Cast from float to float

  // Comparisons.
  bool nan_is_unequal = false;            // CMPMODE::NE is true for NaN
  bool orders_int32 = false;              // else int32_t has only CMPMODE::EQ
  bool compares_partial_repeats = false;  // else Compare ignores the mask, and drops the tail of a count

  // Reductions.
  bool writes_masked_results = false;  // a pair or a block with no active lane gives a neutral value
  bool sums_in_accumulator = false;    // ReduceSum with a count leaves it to the scalar unit to store the sum
  bool extreme_registers = false;      // the last maximum or minimum, with its index

  // Copies.
  bool gapped_copies = false;   // padded copies that take gaps, which the C API offers
  bool pitched_copies = false;  // strides in bytes, which are wider and may be negative; compact padding
  bool copy_loops = false;      // two outer loops, set in registers
  bool nd_dma = false;          // copies along five axes
  bool small_c0 = false;        // enableSmallC0 in a conversion to NZ
  bool pad_value_ends_block = false;  // DataCopyPad completes the last block with it, even with no padding

  // The scalar unit, and synchronisation.
  bool scalar_atomics = false;
  bool nop = false;
  bool mutexes = false;
  bool queues_limited_by_events = false;  // the documentation gives no such limit for the others
  bool cross_core_wait_on_pipe = false;   // else a wait for other cores holds back the scalar unit
  bool cleans_ub_lines = false;           // asc_dcci_entire_ub
  bool reports_ub_size = false;
  bool saturation_flags = false;  // SetSaturationFlag and GetSaturationFlag
  bool resets_control = false;    // ResetCtrlSpr; InitSocState also resets CTRL, the scale and the copy loops
  std::uint64_t writable_control = 0;  // the bits of CTRL that SetCtrlSpr may change
  const char* writable_control_text = "";

  // The high-level library.
  bool extended_library = false;  // its forms with policies, tilings of any rank and further configs

  // The cube core.
  bool left_matrix_by_columns = false;  // L0A holds Nz, and not Zz
  bool cube_bypasses = false;           // GM to L0A and L0B, and L1 to GM
  bool cube_reaches_ub = false;         // from L0C and L1; it also has flags to one vector core
  bool transposing_copies = false;      // between DN and NZ, and padded copies to L1
  bool shifts_before_scaling = false;   // by bits 32 to 36 of a quantisation word
  std::uint32_t table_block_bytes = 0;  // the unit of a copy to the bias table
  std::uint32_t hf32_mantissa_bits = 0;
};

/// A row names what its architecture has.
inline constexpr Capabilities kCapabilities[] = {
    {.arch = Arch::dav_2201,
     .soc_family = "Ascend910B",
     .memory_instructions = true,
     .counts_in_mask_register = true,
     .bfloat_saturates = true,
     .shift_keeps_sign = true,
     .rounding_shift = true,
     .sums_in_accumulator = true,
     .extreme_registers = true,
     .gapped_copies = true,
     .queues_limited_by_events = true,
     .cleans_ub_lines = true,
     .saturation_flags = true,
     .writable_control = 1ULL << 48,
     .writable_control_text = "48 alone",
     .cube_bypasses = true,
     .shifts_before_scaling = true,
     .table_block_bytes = 64,
     .hf32_mantissa_bits = 11},
    {.arch = Arch::dav_3510,
     .soc_family = "Ascend950",
     .vector_registers = true,
     .flexible_scalars = true,
     .moves_any_width = true,
     .short_gather_offsets = true,
     .fused_multiply_add = true,
     .flushes_subnormals = true,
     .logic_on_any_width = true,
     .shifts_beyond_width = true,
     .extended_conversions = true,
     .rounding_keeps_signed_zero = true,
     .nan_is_unequal = true,
     .orders_int32 = true,
     .compares_partial_repeats = true,
     .writes_masked_results = true,
     .pitched_copies = true,
     .copy_loops = true,
     .nd_dma = true,
     .small_c0 = true,
     .pad_value_ends_block = true,
     .scalar_atomics = true,
     .nop = true,
     .mutexes = true,
     .cross_core_wait_on_pipe = true,
     .reports_ub_size = true,
     .resets_control = true,
     .writable_control = 31ULL << 6 | 1ULL << 45 | 1ULL << 48 | 1ULL << 50 | 1ULL << 53 | 3ULL << 59,
     .writable_control_text = "6 to 10, 45, 48, 50, 53, 59 and 60",
     .extended_library = true,
     .left_matrix_by_columns = true,
     .cube_reaches_ub = true,
     .transposing_copies = true,
     .table_block_bytes = 32,
     .hf32_mantissa_bits = 10}};

/// Such as `&Capabilities::mutexes`.
using Capability = bool Capabilities::*;

constexpr const Capabilities& capabilities(Arch arch) {
  for (const Capabilities& row : kCapabilities) {
    if (row.arch == arch) return row;
  }
  __builtin_unreachable();
}

}  // namespace ascsim
