// What a kernel can read of its core, and the special registers that its instructions depend on.
#pragma once

#include <cstdint>

#include "models/isa/dtype.h"
#include "models/machine/ai_core.h"

namespace ascsim::isa {

enum class AtomicOp : std::uint8_t { none, add, max, min };

/// The scalar unit writes these and an instruction copies what it needs at issue, so changing them needs
/// no synchronisation. Each block starts with the values given here.
struct CoreState {
  Arch arch = Arch::dav_3510;
  std::uint32_t block_index = 0;
  std::uint32_t block_count = 1;  // as launched, whatever the mix
  CoreMix mix{};
  bool on_cube = false;
  std::uint32_t ub_bytes = 0;           // what a kernel may use
  std::uint32_t ub_physical_bytes = 0;  // with the part that is reserved for the library
  std::uint32_t ub_static_bytes = 0;    // taken by `__ubuf__` arrays, from offset 0
  std::uint32_t ub_declared_bytes = 0;  // the end of the highest buffer so far
  std::uint64_t dynamic_ub_bytes = 0;   // the second launch argument
  bool vf_fusion = true;                // as the kernel was compiled
  std::uint8_t* ub = nullptr;           // the low 32 bits of an address in UB are its offset

  std::uint64_t mask[2] = {~0ULL, ~0ULL};  // low and high lanes; in counter mode, mask[0] is the count
  bool counter_mode = false;
  AtomicOp atomic_op = AtomicOp::none;
  DType atomic_type = DType::none;
  std::uint64_t deq_scale = 0;
  // The bits that differ from the documented reset value. Bit 48 starts set: half keeps infinity and NaN.
  std::uint64_t ctrl = 1ULL << 48;

  /// The cores of this kind in one block of the launch, and which of them this is.
  constexpr std::uint32_t sub_blocks() const { return on_cube ? 1 : mix.vectors; }
  constexpr std::uint32_t sub_block() const { return block_index % sub_blocks(); }
  /// What `block_index` counts up to.
  constexpr std::uint32_t own_kind_count() const { return block_count * sub_blocks(); }
};

/// Registers that vector instructions write when they execute.
struct VectorResults {
  std::uint64_t reserved_count = 0;  // GatherMask
  std::uint64_t compare_mask[2] = {};
  std::uint64_t accumulator = 0;  // the sum of a repeat reduction
  std::uint64_t extreme_value = 0;
  std::uint64_t extreme_index = 0;
  std::uint16_t merged_counts[4] = {};  // MrgSort
  std::uint64_t squeezed_bytes = 0;     // the AR register
};

}  // namespace ascsim::isa
