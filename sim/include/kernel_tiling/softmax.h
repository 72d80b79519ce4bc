// The tiling data of SoftMax and its relatives. One plain struct, with the host's setters, serves both sides.
#pragma once

#include <cstdint>

namespace AscendC::tiling {

#define ASCSIM_FIELD(name)                                         \
  std::uint32_t name = 0;                                          \
  constexpr void set_##name(std::uint32_t value) { name = value; } \
  constexpr std::uint32_t get_##name() const { return name; }

// clang-format off
#define ASCSIM_FIELDS                                                                            \
  ASCSIM_FIELD(srcM) ASCSIM_FIELD(srcK) ASCSIM_FIELD(srcSize)                                    \
  ASCSIM_FIELD(outMaxM) ASCSIM_FIELD(outMaxK) ASCSIM_FIELD(outMaxSize)                           \
  ASCSIM_FIELD(splitM) ASCSIM_FIELD(splitK) ASCSIM_FIELD(splitSize)                              \
  ASCSIM_FIELD(reduceM) ASCSIM_FIELD(reduceK) ASCSIM_FIELD(reduceSize)                           \
  ASCSIM_FIELD(rangeM) ASCSIM_FIELD(tailM) ASCSIM_FIELD(tailSplitSize) ASCSIM_FIELD(tailReduceSize)

struct SoftMaxTiling { ASCSIM_FIELDS };
struct LogSoftMaxTiling { ASCSIM_FIELDS };
// clang-format on

#undef ASCSIM_FIELDS
#undef ASCSIM_FIELD

}  // namespace AscendC::tiling

using AscendC::tiling::LogSoftMaxTiling;
using AscendC::tiling::SoftMaxTiling;

namespace optiling {
using AscendC::tiling::LogSoftMaxTiling;
using AscendC::tiling::SoftMaxTiling;
}  // namespace optiling

namespace ascsim::api {

/// Describes `rows` x `columns` elements that are worked on `split` rows at a time.
template <class Tiling>
constexpr Tiling softmax_tiling(std::uint32_t rows, std::uint32_t columns, std::uint32_t statistic_size,
                                std::uint32_t split) {
  const std::uint32_t block = statistic_size == 2 ? 16 : 8;
  split = split > rows ? rows : split > 8 ? split / 8 * 8 : split;
  split = split == 0 ? 1 : split;
  const std::uint32_t tail = rows % split;
  return {rows,         columns, rows * columns,  rows,        block, rows * block,
          split,        columns, split * columns, split,       block, split * block,
          rows / split, tail,    tail * columns,  tail * block};
}

}  // namespace ascsim::api
