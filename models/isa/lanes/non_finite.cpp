#include "models/isa/lanes/non_finite.h"

#include <atomic>

namespace ascsim::lanes {
namespace {

/// They are the codes with all of `kBits` set. Adding the lowest of those then carries into the sign's place.
template <class Code, Code kBits>
void scan(void* dst, const void* a, const void* /*b*/, const void* /*c*/, std::size_t count,
          Flags /*flags*/) {
  constexpr Code kLowest = kBits & -kBits;
  Code carries = 0;
#pragma omp simd reduction(| : carries)
  for (std::size_t i = 0; i < count; ++i) carries |= (static_cast<const Code*>(a)[i] & kBits) + kLowest;
  if (carries >> (8 * sizeof(Code) - 1) != 0)
    static_cast<std::atomic<bool>*>(dst)->store(true, std::memory_order_relaxed);
}

}  // namespace

Kernel find_non_finite(DType type) {
  switch (type) {
    case DType::f32: return scan<std::uint32_t, 0x7f80'0000>;
    case DType::f16: return scan<std::uint16_t, 0x7c00>;
    case DType::bf16: return scan<std::uint16_t, 0x7f80>;
    case DType::f8_e5m2: return scan<std::uint8_t, 0x7c>;
    case DType::f8_e4m3: return scan<std::uint8_t, 0x7f>;
    default: return nullptr;
  }
}

}  // namespace ascsim::lanes
