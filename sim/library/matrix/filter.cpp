// DropOut and Select. A mask of elements is compared with 0, and the bits choose between a tensor and a
// scalar.
#include "ascsim/api/filter.h"

#include <fmt/core.h>

#include <cmath>

#include "sim/library/matrix/shapes.h"
#include "tiling/tensor_tiling.h"

namespace ascsim::api {
namespace {

using namespace matrix;
using AscendC::DropOutShapeInfo;

const isa::Definition& kDropOut =
    composed("DropOut", "zeroes what a mask drops and scales up the rest", kHalfAndFloat, kWideFloats);
const isa::Definition& kSelect =
    composed("Select", "a tensor or a scalar, by a mask of elements", kHalfAndFloat, kHalfAndFloat);

const Constraint& kMaskCovers = constrain({.calls = "DropOut, Select",
                                           .rule = "A row of the mask covers a row of the source",
                                           .breach = Breach::stop});
const Constraint& kPaddedRows = constrain(
    {.calls = "DropOut",
     .rule = "If the rows of the mask are padded, they and those of the source are multiples of 32 bytes",
     .breach = Breach::stop});
const Constraint& kEvenMask =
    constrain({.calls = "DropOut",
               .rule = "If the rows of the mask are padded, each has an even number of elements that count"});
const Constraint& kModes =
    constrain({.calls = "DropOut", .rule = "dropOutMode is 0 to 4", .breach = Breach::stop});
const Constraint& kProbability =
    constrain({.calls = "DropOut", .rule = "keepProb lies strictly between 0 and 1"});
const Constraint& kMaskTypes = constrain({.calls = "Select",
                                          .rule = "A mask of elements is bool or an integer of up to 32 bits",
                                          .kind = Kind::unsupported,
                                          .breach = Breach::stop});
const Constraint& kSelectRows = constrain(
    {.calls = "Select",
     .rule = "With a mask of elements, rows are multiples of 32 bytes, and those of the mask of 16 elements",
     .breach = Breach::stop});
const Constraint& kExactSizes = constrain({.calls = "Select",
                                           .rule = "With a mask of elements, GetSize of the source and of "
                                                   "the mask gives exactly the elements of the shape",
                                           .kind = Kind::non_portable,
                                           .breach = Breach::warning});

struct MaskRoom {
  Count elements;
  DType type;  // in which the mask is compared
  Tile numbers{}, bits{};

  MaskRoom(Count count, Count mask_size) : elements(count), type(mask_size == 4 ? f32 : f16) {}

  // dav-2201 compares only whole repeats.
  Passes passes() {
    return {elements, per_repeat(f16), [this](Arena& arena, Count count) {
              numbers = arena.take(type, round_up(count, per_repeat(f16)));
              bits = arena.take(u8, numbers.columns / 8);
            }};
  }
};

struct Filtered {
  /// Rows with nothing between them are taken as one.
  Filtered(Call& call, Typed dst_tensor, Typed src_tensor, Typed mask_tensor, DropOutShapeInfo shape,
           Count lanes_per_element) {
    Size size{shape.firstAxis, shape.srcLastAxis};
    call.require(kMaskCovers, "maskLastAxis", shape.maskLastAxis, ceil_div(size.columns, lanes_per_element),
                 UINT32_MAX);
    if (shape.maskLastAxis * lanes_per_element == size.columns) size = {1, size.rows * size.columns};
    if (size.rows > 1) {
      call.require_multiple(kPaddedRows, "srcLastAxis", size.columns, per_block(src_tensor.type));
      call.require_multiple(kPaddedRows, "maskLastAxis", shape.maskLastAxis, per_block(mask_tensor.type));
    }
    dst = call.output("dst", dst_tensor, size.columns, size.rows, size.columns);
    src = call.input("src", src_tensor, size.columns, size.rows, size.columns);
    call.forbid_overlap(kNotShifted, "dst", dst, "src", src, true);
    mask = call.input("mask", mask_tensor, ceil_div(size.columns, lanes_per_element), size.rows,
                      shape.maskLastAxis);
  }

  /// Keeps the source where the mask's element stands in `relation` to 0.
  void select_by_elements(Call& call, Relation relation, const Operand& otherwise) const {
    const std::uint32_t size = size_of(mask.type);
    MaskRoom room(dst.count(), size);
    const Count budget = call.plan(room.passes());
    const bool packs_rows = dst.columns != 0 && dst.columns % per_block(room.type) == 0;
    in_parts(dst.rows, packs_rows ? std::max<Count>(budget / dst.columns, 1) : 1, [&](Count row, Count rows) {
      in_parts(dst.columns, budget, [&](Count column, Count columns) {
        const auto part = [&](const Tile& tile) { return tile.row_range(row, rows).slice(column, columns); };
        cast(room.numbers.shaped(rows, columns), part(mask).as(size == 1 ? u8 : size == 2 ? i16 : i32));
        compare(room.bits, room.numbers.slice(0, round_up(rows * columns, per_repeat(room.type))), relation,
                0.0);
        select(part(dst), room.bits, part(src), otherwise);
      });
    });
  }

  Tile dst, src, mask;
};

}  // namespace

void drop_out(Typed dst, Typed src, Typed mask, const LocalView* scratch, float keep, DropOutShapeInfo shape,
              std::uint32_t mode) {
  Call call(kDropOut, src.type, scratch);
  call.require(kModes, "dropOutMode", mode, 0, 4);
  if (std::isnan(keep) || keep <= 0 || keep >= 1)
    call.broken(kProbability, fmt::format("keepProb is {}", keep));
  call.require(kMaskCovers, "maskLastAxis", shape.maskLastAxis, shape.srcLastAxis != 0 ? 1 : 0, UINT32_MAX);
  const bool bytes = mode == 0 ? shape.maskLastAxis >= shape.srcLastAxis : mode <= 2;
  // In these modes the mask has no padding, whatever maskLastAxis says.
  if (mode == 2) shape.maskLastAxis = shape.srcLastAxis;
  if (mode == 3) {
    const std::uint32_t count = shape.firstAxis * shape.srcLastAxis;
    shape = {1, count, static_cast<std::uint32_t>(ceil_div(count, 8))};
  }
  const Count counted = ceil_div(shape.srcLastAxis, bytes ? 1 : 8);
  if (shape.maskLastAxis > counted)
    call.require_multiple(kEvenMask, "the part of a row of the mask that counts", counted, 2);
  const Filtered all(call, dst, src, mask, shape, bytes ? 1 : 8);
  if (bytes) {
    all.select_by_elements(call, Relation::not_equal, 0.0);
  } else {
    for (Count row = 0; row < all.dst.rows; ++row)
      select(all.dst.row(row), all.mask.row(row), all.src.row(row), 0.0);
  }
  mul(all.dst, all.dst, 1.0F / keep);
}

void select_by_elements(Typed dst, Typed src0, Typed src1, Typed mask, const LocalView& scratch,
                        DropOutShapeInfo shape, std::uint32_t src_size, std::uint32_t mask_size) {
  Call call(kSelect, dst.type, &scratch);
  call.require_type(kMaskTypes, "mask", mask.type, {boolean, i8, u8, i16, u16, i32, u32});
  call.require_multiple(kSelectRows, "srcLastAxis", shape.srcLastAxis, per_block(dst.type));
  call.require_multiple(kSelectRows, "maskLastAxis", shape.maskLastAxis,
                        std::max<Count>(per_block(mask.type), 16));
  const std::int64_t rows = shape.firstAxis;
  call.require(kExactSizes, "the size of the source", src_size, rows * shape.srcLastAxis,
               rows * shape.srcLastAxis);
  call.require(kExactSizes, "the size of the mask", mask_size, rows * shape.maskLastAxis,
               rows * shape.maskLastAxis);
  const bool tensor_first = src0.is_tensor;
  Filtered(call, dst, tensor_first ? src0 : src1, mask, shape, 1)
      .select_by_elements(call, tensor_first ? Relation::equal : Relation::not_equal,
                          Operand::bits((tensor_first ? src1 : src0).bits));
}

}  // namespace ascsim::api

namespace AscendC {

void GetSelectMaxMinTmpSize(const ge::Shape&, const ge::Shape&, std::uint32_t, const ge::Shape& mask,
                            std::uint32_t maskTypeSize, bool, std::uint32_t& most, std::uint32_t& least) {
  const auto size = ascsim::matrix::size_of_shape("the size function of Select or DropOut", mask);
  ascsim::api::MaskRoom(size.rows * size.columns, maskTypeSize).passes().sizes(most, least);
}

std::uint32_t GetSelectMaxTmpSize(const ge::Shape& src0, const ge::Shape& src1, std::uint32_t typeSize,
                                  const ge::Shape& mask, std::uint32_t maskTypeSize, bool reuse) {
  std::uint32_t most = 0, least = 0;
  GetSelectMaxMinTmpSize(src0, src1, typeSize, mask, maskTypeSize, reuse, most, least);
  return most;
}

std::uint32_t GetSelectMinTmpSize(const ge::Shape& src0, const ge::Shape& src1, std::uint32_t typeSize,
                                  const ge::Shape& mask, std::uint32_t maskTypeSize, bool reuse) {
  std::uint32_t most = 0, least = 0;
  GetSelectMaxMinTmpSize(src0, src1, typeSize, mask, maskTypeSize, reuse, most, least);
  return least;
}

std::uint32_t GetDropOutMaxTmpSize(const ge::Shape& shape, std::uint32_t typeSize, bool) {
  return GetSelectMaxTmpSize(shape, shape, typeSize, shape, 1, false);
}

std::uint32_t GetDropOutMinTmpSize(const ge::Shape& shape, std::uint32_t typeSize, bool) {
  return GetSelectMinTmpSize(shape, shape, typeSize, shape, 1, false);
}

void GetDropOutMaxMinTmpSize(const ge::Shape& shape, std::uint32_t typeSize, bool, std::uint32_t& most,
                             std::uint32_t& least) {
  GetSelectMaxMinTmpSize(shape, shape, typeSize, shape, 1, false, most, least);
}

}  // namespace AscendC
