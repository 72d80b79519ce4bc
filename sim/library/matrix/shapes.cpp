#include "sim/library/matrix/shapes.h"

#include <fmt/core.h>

#include "models/isa/fault.h"
#include "models/isa/instruction.h"

namespace ascsim::matrix {
namespace {

const Constraint& kFilledTiling = constrain({.calls = "Normalisations, Pad, UnPad, Transpose",
                                             .rule = "The tiling is one that the host function filled in",
                                             .breach = Breach::stop});

}  // namespace

void require_tiling(const Rules& call, Count elements, const char* host_function) {
  if (elements != 0) return;
  call.broken(kFilledTiling, "its tiling describes a tensor with no elements",
              fmt::format("fill it in with {} on the host, and copy all of it to the kernel", host_function));
}

std::vector<std::uint32_t> extents(const char* api, const ge::Shape& shape, std::size_t rank) {
  isa::require_range(api, "the rank of a shape", shape.GetDimNum(), rank != 0 ? rank : 1,
                     rank != 0 ? rank : 8);
  std::vector<std::uint32_t> result;
  for (const std::int64_t extent : shape.GetDims()) {
    isa::require_range(api, "an extent", extent, 0, UINT32_MAX);
    result.push_back(static_cast<std::uint32_t>(extent));
  }
  return result;
}

Size size_of_shape(const char* api, const ge::Shape& shape) {
  Size size{1, 1};
  for (const std::uint32_t extent : extents(api, shape))
    size = {std::min(size.rows * size.columns, kMostElements), extent};
  return size;
}

DType dtype_from(const char* api, ge::DataType type) {
  constexpr std::pair<ge::DataType, DType> kTypes[] = {
      {ge::DT_FLOAT, f32}, {ge::DT_FLOAT16, f16}, {ge::DT_BF16, bf16}, {ge::DT_INT8, i8},
      {ge::DT_UINT8, u8},  {ge::DT_BOOL, u8},     {ge::DT_INT16, i16}, {ge::DT_UINT16, u16},
      {ge::DT_INT32, i32}, {ge::DT_UINT32, u32},  {ge::DT_INT64, i64}, {ge::DT_UINT64, u64}};
  for (const auto& [theirs, ours] : kTypes) {
    if (theirs == type) return ours;
  }
  stop(Kind::unsupported, fmt::format("{} does not take ge::DataType {}", api, static_cast<int>(type)));
}

DType float_of_size(const char* api, std::uint32_t bytes) {
  if (bytes == 2 || bytes == 4) return bytes == 2 ? f16 : f32;
  stop(Kind::bad_argument, fmt::format("{}: the size of the type is {}, but it must be 2 or 4", api, bytes));
}

}  // namespace ascsim::matrix
