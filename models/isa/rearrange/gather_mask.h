// GatherMask: packs the elements that a bit pattern selects.
#pragma once

#include <cstdint>

#include "models/isa/dtype.h"
#include "models/isa/vector/extent.h"

namespace ascsim::isa {

inline constexpr std::uint8_t kKeepEveryElement = 7;

struct GatherMaskArgs {
  DType type = DType::none;
  UbRef dst;
  Strided src;
  bool counter_mode = false;
  std::uint32_t count = 0;  // per repeat, in counter mode; otherwise a repeat is 256 bytes
  std::uint32_t repeats = 0;
};

/// These leave the number of elements kept in `VectorResults::reserved_count`.
void gather_mask(const GatherMaskArgs& args, std::uint8_t built_in_pattern);
void gather_mask(const GatherMaskArgs& args, UbRef pattern, DType pattern_type, std::uint32_t pattern_stride);

/// The end of the user's call: returns to the normal mask mode and waits for the count.
std::uint64_t finish_gather_mask();
/// Waits for the count alone, as the C API does.
std::uint64_t read_kept_count();

}  // namespace ascsim::isa
