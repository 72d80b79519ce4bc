// The extent of a block of threads, or of a grid of blocks.
#pragma once

#include <cstdint>

#include "ascsim/runtime.h"
#include "models/simt/thread.h"

namespace ascsim::simt::types {

// NOLINTBEGIN(google-explicit-constructor)
struct dim3 {
  ASCSIM_API constexpr dim3(std::uint32_t width = 1, std::uint32_t height = 1, std::uint32_t depth = 1)
      : x(width), y(height), z(depth) {}
  // A template, so that `dim3({x, y})` is not ambiguous.
  template <class Index, std::enable_if_t<std::is_same_v<Index, Index3>, int> = 0>
  ASCSIM_API constexpr dim3(Index index) : dim3(index.x, index.y, index.z) {}
  ASCSIM_API constexpr operator Index3() const { return {x, y, z}; }

  std::uint32_t x, y, z;
};
// NOLINTEND(google-explicit-constructor)

}  // namespace ascsim::simt::types

// Programs for dav-2201 are free to define these names themselves.
#if defined(__NPU_ARCH__) && __NPU_ARCH__ != 2201
using namespace ascsim::simt::types;
namespace cce {
using ascsim::simt::types::dim3;
}
#endif
