// The tiling data of the Matmul object. One plain struct, with the host's setters, serves both sides.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ascsim::runtime {
void save_tiling_data(void* buffer, std::size_t capacity, const void* data, std::size_t bytes);
}

// clang-format off
#define ASCSIM_CUBE_TILING_FIELDS(X)                                                                          \
  X(usedCoreNum) X(M) X(N) X(Ka) X(Kb) X(singleCoreM) X(singleCoreN) X(singleCoreK) X(baseM) X(baseN) X(baseK) \
  X(depthA1) X(depthB1) X(stepM) X(stepN) X(isBias) X(transLength) X(iterateOrder) X(shareMode) X(shareL1Size) \
  X(shareL0CSize) X(shareUbSize) X(batchM) X(batchN) X(singleBatchM) X(singleBatchN) X(stepKa) X(stepKb)       \
  X(depthAL1CacheUB) X(depthBL1CacheUB) X(dbL0A) X(dbL0B) X(dbL0C) X(ALayoutInfoB) X(ALayoutInfoS)             \
  X(ALayoutInfoN) X(ALayoutInfoG) X(ALayoutInfoD) X(BLayoutInfoB) X(BLayoutInfoS) X(BLayoutInfoN)              \
  X(BLayoutInfoG) X(BLayoutInfoD) X(CLayoutInfoB) X(CLayoutInfoS1) X(CLayoutInfoN) X(CLayoutInfoG)             \
  X(CLayoutInfoS2) X(BatchNum) X(mxTypePara)
// clang-format on

namespace AscendC::tiling {

struct TCubeTiling {
#define ASCSIM_FIELD(name)                                        \
  std::int32_t name = 0;                                          \
  constexpr void set_##name(std::int32_t value) { name = value; } \
  constexpr std::int32_t get_##name() const { return name; }
  ASCSIM_CUBE_TILING_FIELDS(ASCSIM_FIELD)
#undef ASCSIM_FIELD

  constexpr std::size_t GetDataSize() const { return sizeof(TCubeTiling); }
  void SaveToBuffer(void* buffer, std::size_t capacity) const {
    ascsim::runtime::save_tiling_data(buffer, capacity, this, sizeof *this);
  }
};

}  // namespace AscendC::tiling

using AscendC::tiling::TCubeTiling;

namespace AscendC {
using tiling::TCubeTiling;
}
