#include "models/support/region.h"

#include <algorithm>
#include <utility>

#include "models/machine/machine.h"

namespace ascsim {
namespace {

/// The first of `count` runs, `stride` apart and `bytes` long from `base`, that ends after `offset`.
std::uint64_t first_reaching(std::uint64_t base, std::uint64_t bytes, std::uint64_t stride,
                             std::uint64_t count, std::uint64_t offset) {
  if (base + bytes > offset) return 0;
  return stride == 0 ? count : ceil_div(offset + 1 - base - bytes, stride);
}

std::optional<Range> common_bytes(Range run, const Region& region) {
  const std::uint64_t plane_bytes = (region.rows - 1) * region.row_stride + region.bytes;
  std::uint64_t plane =
      first_reaching(region.offset, plane_bytes, region.plane_stride, region.planes, run.begin);
  for (; plane < region.planes; ++plane) {
    const std::uint64_t base = region.offset + plane * region.plane_stride;
    if (base >= run.end) break;
    const std::uint64_t row = first_reaching(base, region.bytes, region.row_stride, region.rows, run.begin);
    const std::uint64_t begin = base + row * region.row_stride;
    if (row < region.rows && begin < run.end) {
      return Range{std::max(begin, run.begin), std::min(begin + region.bytes, run.end)};
    }
  }
  return std::nullopt;
}

}  // namespace

Region Region::with_runs_joined() const {
  Region out = *this;
  if (out.rows == 1 || (out.planes > 1 && out.plane_stride < out.row_stride)) {
    std::swap(out.rows, out.planes);
    std::swap(out.row_stride, out.plane_stride);
  }
  if (out.planes > 1 && out.plane_stride == out.rows * out.row_stride) {
    out.rows *= std::exchange(out.planes, 1);
  }
  while (out.rows > 1 && out.row_stride <= out.bytes) {
    out.bytes += (out.rows - 1) * out.row_stride;
    out.rows = std::exchange(out.planes, 1);
    out.row_stride = out.plane_stride;
  }
  if (out.rows == 1) out.row_stride = 0;
  if (out.planes == 1) out.plane_stride = 0;
  return out;
}

std::optional<Range> common_bytes(const Region& a, const Region& b) {
  if (a.empty() || b.empty() || !a.hull().overlaps(b.hull())) return std::nullopt;
  const auto& [few, many] = a.runs() <= b.runs() ? std::pair(a, b) : std::pair(b, a);
  for (std::uint64_t plane = 0; plane < few.planes; ++plane) {
    for (std::uint64_t row = 0; row < few.rows; ++row) {
      const std::uint64_t begin = few.offset + plane * few.plane_stride + row * few.row_stride;
      if (const auto common = common_bytes(Range{begin, begin + few.bytes}, many)) return common;
    }
  }
  return std::nullopt;
}

}  // namespace ascsim
