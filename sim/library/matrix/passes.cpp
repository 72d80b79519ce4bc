#include "sim/library/matrix/passes.h"

#include <fmt/core.h>

#include "models/isa/fault.h"
#include "models/isa/instruction.h"

namespace ascsim::matrix {
namespace {

// Far beyond UB, and small enough that products of two do not wrap round.
constexpr Count kMostElements = 1 << 24;

const Constraint& kFilledTiling = constrain({.calls = "Normalisations, Pad, UnPad, Transpose",
                                             .rule = "The tiling is one that the host function filled in",
                                             .breach = Breach::stop});

}  // namespace

const isa::Definition& composed(const char* api, const char* summary, TypeSet on_2201, TypeSet on_3510) {
  return isa::define(
      {.api = api, .summary = summary, .unit = isa::Unit::composed, .on_2201 = on_2201, .on_3510 = on_3510});
}

Tile Arena::take(DType type, Count columns, Count rows) {
  const Tile piece = Tile{type, start_ + used_}.shaped(rows, columns);
  used_ += bytes_of(type, rows * piece.pitch);
  return piece;
}

Count Passes::bytes(Count items) const {
  Arena arena;
  carve(arena, std::min(items, total));
  return arena.used();
}

void Passes::sizes(std::uint32_t& most, std::uint32_t& least) const {
  most = std::clamp<Count>(bytes(total), kBlockBytes, UINT32_MAX);
  least = std::clamp<Count>(bytes(granule), kBlockBytes, UINT32_MAX);
}

MatrixCall::MatrixCall(const isa::Definition& definition, DType type, const api::LocalView* scratch)
    : Call(definition.api, scratch) {
  isa::require_supported(definition, isa::core().arch, type);
}

Tile MatrixCall::in(const char* name, Typed tensor, Count columns, Count rows, Count pitch) {
  return declare(name, Mode::read, tensor, {tensor.type, tensor.place, columns, rows, pitch});
}

Tile MatrixCall::out(const char* name, Typed tensor, Count columns, Count rows, Count pitch) {
  return declare(name, Mode::write, tensor, {tensor.type, tensor.place, columns, rows, pitch});
}

Tile MatrixCall::declare(const char* name, Mode mode, Typed tensor, Tile shape) {
  if (!tensor.is_tensor) return {};
  if (std::max({shape.rows, shape.columns, shape.pitch}) > kMostElements) {
    stop(Kind::out_of_bounds, fmt::format("{}: {} would have {} x {} elements, far more than UB holds", api(),
                                          name, shape.rows, std::max(shape.pitch, shape.columns)));
  }
  const std::uint32_t skew = aligned_ ? 0 : shape.place.offset % kBlockBytes;
  Tile widened = shape;
  widened.place.offset -= skew;
  widened.columns += skew / size_of(shape.type);
  shape.place = (mode == Mode::read ? input(name, widened) : output(name, widened)).place + skew;
  declared_.push_back({name, mode, shape});
  return shape;
}

void MatrixCall::keep_apart(const Constraint& rule, const Tile& in_place, const Tile& source) const {
  for (const Declared& written : declared_) {
    for (const Declared& read : declared_) {
      if (written.mode != Mode::write || read.mode != Mode::read) continue;
      const auto is = [](const Tile& a, const Tile& b) {
        return a.place.offset == b.place.offset && a.bytes() == b.bytes();
      };
      forbid_overlap(rule, written.name, written.tile, read.name, read.tile,
                     is(written.tile, in_place) && is(read.tile, source));
    }
  }
}

Count MatrixCall::plan(const Passes& passes) {
  const Count room = reserve(passes.bytes(passes.granule));
  Count granules = 1;
  for (Count most = ceil_div(passes.total, passes.granule); granules < most;) {
    const Count middle = (granules + most + 1) / 2;
    if (passes.bytes(middle * passes.granule) <= room) {
      granules = middle;
    } else {
      most = middle - 1;
    }
  }
  const Count items = granules * passes.granule;
  const Count bytes = passes.bytes(items);
  Arena arena(bytes != 0 ? take(u8, bytes).place : isa::UbRef{});
  passes.carve(arena, std::min(items, passes.total));
  return items;
}

void MatrixCall::require_tiling(Count elements, const char* host_function) const {
  if (elements != 0) return;
  broken(kFilledTiling, "its tiling describes a tensor with no elements",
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
