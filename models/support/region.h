// Exact sets of bytes, kept as strided ranges.
#pragma once

#include <cstdint>
#include <optional>

namespace ascsim {

/// The bytes [begin, end).
struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  constexpr std::uint64_t size() const { return end - begin; }
  constexpr bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
  constexpr bool covers(Range other) const { return begin <= other.begin && other.end <= end; }
  constexpr bool operator==(const Range&) const = default;
};

/// `planes` groups of `rows` runs of `bytes` bytes each. Strides run from start to start.
struct Region {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::uint64_t rows = 1;
  std::uint64_t row_stride = 0;
  std::uint64_t planes = 1;
  std::uint64_t plane_stride = 0;

  constexpr bool operator==(const Region&) const = default;
  constexpr bool empty() const { return bytes == 0 || rows == 0 || planes == 0; }
  constexpr std::uint64_t runs() const { return rows * planes; }
  constexpr Range hull() const {
    return {offset, offset + (planes - 1) * plane_stride + (rows - 1) * row_stride + bytes};
  }

  /// The same bytes in as few runs as its strides allow.
  Region simplified() const { return runs() == 1 ? Region{offset, bytes} : with_runs_joined(); }
  Region with_runs_joined() const;

  template <class Visit>
  void for_each_run(Visit&& visit) const {
    for (std::uint64_t plane = 0; plane < planes; ++plane) {
      std::uint64_t begin = offset + plane * plane_stride;
      for (std::uint64_t row = 0; row < rows; ++row, begin += row_stride) visit(Range{begin, begin + bytes});
    }
  }
};

/// One run of bytes that lies in both, if there is any.
std::optional<Range> common_bytes(const Region& a, const Region& b);

}  // namespace ascsim
