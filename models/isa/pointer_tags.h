// In a replay, a UB pointer can carry its buffer in the upper bits of its offset.
#pragma once

#include <cstdint>

#include "models/support/region.h"

namespace ascsim::isa {

class PointerTags {
 public:
  /// What to add to a pointer into this buffer of the running core. The sum reaches the same bytes.
  virtual std::uint32_t tag_of(Range buffer) = 0;
  virtual std::uint32_t offset_of(std::uint32_t tagged) const = 0;
  /// The next access is through this pointer. `bytes` is 0 for an operand of an instruction.
  virtual void claim(std::uint32_t tagged, std::uint32_t bytes) = 0;

 protected:
  ~PointerTags() = default;
};

}  // namespace ascsim::isa
