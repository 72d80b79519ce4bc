// Every form of quantisation converts its source, applies a scale and an offset, and converts the result.
#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "models/isa/hardware.h"
#include "sim/library/matrix/quantization_rules.h"
#include "tiling/tensor_tiling.h"

namespace ascsim::api {
namespace {

using namespace matrix;
using Policy = AscendC::QuantizePolicy;

const Constraint& kApart =
    constrain({.calls = "AscendDequant, AscendAntiQuant, Quantize, Dequantize, AntiQuantize",
               .rule = "dst does not overlap src",
               .kind = Kind::overlap,
               .breach = Breach::stop});
const Constraint& kWholeLengths =
    constrain({.calls = "AscendQuant, AscendAntiQuant",
               .rule = "The elements that are worked on are a multiple of 32 bytes, in src and in dst"});
const Constraint& kScaleCounts = constrain(
    {.calls = "AscendQuant",
     .rule = "scaleCount is a positive multiple of 32 that divides calCount, and offsetCount equals it",
     .breach = Breach::stop});
const Constraint& kHalfScale = constrain(
    {.calls = "AscendQuant", .rule = "A scalar scale for int8_t results lies in the range of half"});
const Constraint& kFixedCounts = constrain({.calls = "AscendQuant",
                                            .rule = "Counts that the config fixes follow the rules of the "
                                                    "arguments, and fit their tensors and sharedTmpBuffer"});
const Constraint& kDequantShape = constrain({.calls = "AscendDequant",
                                             .rule = "n is a multiple of 8, and calCount is 1 to n",
                                             .breach = Breach::stop});
const Constraint& kAntiShape =
    constrain({.calls = "AscendAntiQuant",
               .rule = "k divides the size of src, the scales fit the shape, and with isTranspose k and each "
                       "group are multiples of 32 bytes",
               .breach = Breach::stop});
const Constraint& kWholeCount = constrain({.calls = "AscendQuant, AscendDequant, AscendAntiQuant",
                                           .rule = "With a policy, calCount is a multiple of n",
                                           .breach = Breach::stop});
const Constraint& kNotTransposed =
    constrain({.calls = "GetAntiQuantizeMaxMinTmpSize", .rule = "isTranspose is false"});

// In the order of `Quantiser`. The types are those of the source.
const isa::Definition* const kDefinitions[] = {
    &composed("AscendQuant", "dst = src * scale + offset, narrowed", kHalfAndFloat, kWideFloats),
    &composed("AscendDequant", "dst = src * scale", {i32}, {i32, f32}),
    &composed("AscendAntiQuant", "dst = (src + offset) * scale", {i8, i4}, kQuantised),
    &composed("Quantize", "dst = src * scale + offset, narrowed", {}, kWideFloats),
    &composed("Dequantize", "dst = src * scale", {}, {i32, f32}),
    &composed("AntiQuantize", "dst = (src + offset) * scale", {}, kQuantised)};

const isa::Definition& definition_of(Quantiser call) { return *kDefinitions[static_cast<int>(call)]; }

/// Which elements share a scale: a group of rows in each column, or a group of columns in each row.
struct Sharing {
  Count rows = 1, columns = 1;
};

/// A pass is some whole rows, or a part of one, of so many elements.
struct Room {
  Count elements;
  DType type = f32;  // in which the arithmetic is done
  bool needs_work = true, needs_spare = true, has_tensors = true, spreads = true;
  Tile work{}, spare{}, factors[2]{}, blocks{};

  Passes passes() {
    return {elements, per_repeat(f32), [this](Arena& arena, Count count) {
              if (needs_work) work = arena.take(type, count);
              if (needs_spare) spare = arena.take(f16, count);
              if (has_tensors)
                for (Tile& factor : factors) factor = arena.take(type, count);
              if (spreads) blocks = arena.take(u8, spread_bytes(u8, ceil_div(count, per_block(f32))));
            }};
  }
};

class Affine {
 public:
  /// `dst` and `src` are the whole tensors.
  Affine(Call& call, const QuantOperands& operands, const Tile& dst, const Tile& src, Sharing sharing,
         DType type, Round mode)
      : dst_(dst),
        src_(src),
        sharing_(sharing),
        mode_(mode),
        offset_first_(!kWideFloats.contains(src.type)),
        room_{padded(dst.type, padded(src.type, src.columns)) * src.rows, type} {
    const Count factors = ceil_div(src.rows, sharing.rows) * ceil_div(src.columns, sharing.columns);
    const Typed given[] = {operands.scale, operands.offset};
    for (int i = 0; i < 2; ++i) {
      factors_[i] = {given[i], call.input(i == 0 ? "scale" : "offset", given[i], factors)};
    }
    room_.needs_work = dst.type != type;
    room_.needs_spare = type == f32 && src.type != i32;
    room_.has_tensors = given[0].is_tensor || given[1].is_tensor;
    room_.spreads = room_.has_tensors && sharing.columns > 1;
    budget_ = call.plan(room_.passes());
  }

  /// Goes in the order of memory, so that `dst` may be `src`.
  void run() {
    const Count band = room_.spreads ? src_.rows : sharing_.rows;
    in_parts(src_.rows, band, [&](Count top, Count height) {
      in_parts(height, std::max<Count>(budget_ / (room_.elements / src_.rows), 1),
               [&](Count row, Count rows) {
                 in_parts(src_.columns, budget_, [&](Count column, Count columns) {
                   run_pass(top + row, column, {rows, columns});
                 });
               });
    });
  }

 private:
  struct Factor {
    Typed given;
    Tile all;
    Count held = UINT64_MAX;  // the first of those that are in the scratch space
  };

  void run_pass(Count row, Count column, Size size) {
    const Tile dst = dst_.row_range(row, size.rows).slice(column, size.columns);
    const Tile src = src_.row_range(row, size.rows).slice(column, size.columns);
    const Tile work = room_.needs_work ? shaped_like(room_.work, dst) : dst;
    convert(work, src, room_.spare);
    for (const bool adds : {offset_first_, !offset_first_}) {
      const int which = adds ? 1 : 0;
      const auto apply = [adds](const Tile& to, const Operand& factor) {
        adds ? add(to, to, factor) : mul(to, to, factor);
      };
      const Typed given = factors_[which].given;
      if (given.type == none) continue;
      if (!given.is_tensor) {
        apply(work, value_of(given));
      } else if (!room_.spreads) {
        apply(work, for_columns(which, row / sharing_.rows * src_.columns + column, size.columns));
      } else {
        for_each_groups(work, row, column, [&](const Tile& groups, Count first) {
          apply(groups, for_rows(which, first, groups.rows));
        });
      }
    }
    convert(dst, work, room_.spare, mode_);
  }

  /// Cuts `work` into tiles whose rows each have one scale, and gives the index of the first.
  template <class Visit>
  void for_each_groups(const Tile& work, Count row, Count column, Visit visit) const {
    const Count group = std::min(sharing_.columns, src_.columns);
    const Count per_row = ceil_div(src_.columns, group);
    if (work.columns == src_.columns && work.columns % group == 0)
      return visit(work.shaped(work.rows * per_row, group), row * per_row);
    for (Count i = 0; i < work.rows; ++i) {
      for (Count done = 0; done < work.columns;) {
        const Count width = std::min(group - (column + done) % group, work.columns - done);
        const Count groups = width == group ? (work.columns - done) / group : 1;
        visit(work.row(i).slice(done, 0).shaped(groups, width),
              (row + i) * per_row + (column + done) / group);
        done += groups * width;
      }
    }
  }

  Tile for_rows(int which, Count first, Count count) const {
    const Tile blocks = spread_unaligned(room_.blocks, factors_[which].all.slice(first, count))
                            .slice(0, per_block(room_.type));
    if (blocks.type == room_.type) return blocks.spread_out();
    const Tile wide = shaped_like(room_.factors[which], blocks);
    convert(wide, blocks, {});
    return wide.spread_out();
  }

  Tile for_columns(int which, Count first, Count count) {
    const Tile values = factors_[which].all.slice(first, count);
    if (values.type == room_.type) return values;
    const Tile loaded = vector_of(room_.type, room_.factors[which], count);
    if (std::exchange(factors_[which].held, first) == first) return loaded;
    // A 64-bit scale has a float in its low half.
    values.type == u64 ? pack(loaded, values.as(f32), kEvenLanes) : convert(loaded, values, {});
    return loaded;
  }

  Tile dst_, src_;
  Sharing sharing_;
  Round mode_;
  bool offset_first_;
  Room room_;
  Factor factors_[2];
  Count budget_ = 0;
};

/// A mode that the type lacks gives way to its default.
Round rounding_for(DType type, Round mode) {
  if (type == hif8) return mode == Round::hybrid ? mode : Round::away;
  const bool has_modes = type == i8 || kFourBitFloats.contains(type);
  return has_modes && mode != Round::none && mode < Round::odd ? mode : Round::even;
}

void transform(Call& call, Quantiser quantiser, const QuantOperands& operands, Size size, Sharing sharing,
               DType type, Round mode = Round::even) {
  if (size.rows * size.columns == 0) return;
  if (!operands.scale.is_tensor) {
    size = {1, size.rows * size.columns};
    sharing = {};
    call.require_multiple(kWholeLengths, "the number of elements", size.columns, whole_blocks(operands));
  } else {
    call.require_multiple(kWholeQuantRows, "the length of a row", size.columns, whole_blocks(operands));
  }
  const Tile dst = call.output("dst", operands.dst, size.columns, size.rows, size.columns);
  const Tile src = call.input("src", operands.src, size.columns, size.rows, size.columns);
  const bool in_place = quantiser == Quantiser::AscendQuant;
  call.forbid_overlap(in_place ? kNotShifted : kApart, "dst", dst, "src", src, in_place);
  Affine(call, operands, dst, src, sharing, type, rounding_for(dst.type, mode)).run();
}

constexpr double kLargestHalf = 65504;

void check_fixed_counts(const Rules& call, const QuantOperands& operands,
                        const AscendC::AscendQuantConfig& config) {
  const auto fits = [&](const char* name, std::uint32_t count, Typed tensor) {
    if (tensor.place.buffer_end > tensor.place.offset)
      call.require(kFixedCounts, name, count, 0,
                   (tensor.place.buffer_end - tensor.place.offset) / size_of(tensor.type));
  };
  fits("the config's calcCount", config.calcCount, operands.src);
  if (operands.scratch != nullptr)
    call.require(kFixedCounts, "the config's workLocalSize", config.workLocalSize, 0,
                 operands.scratch->bytes);
  if (!operands.scale.is_tensor || config.scaleCount == 0) return;
  fits("the config's scaleCount", config.scaleCount, operands.scale);
  call.require_multiple(kFixedCounts, "the config's scaleCount", config.scaleCount, kGroupUnit);
  call.require_multiple(kFixedCounts, "the config's calcCount", config.calcCount, config.scaleCount);
  if (operands.offset.is_tensor)
    call.require(kFixedCounts, "the config's offsetCount", config.offsetCount, config.scaleCount,
                 config.scaleCount);
}

}  // namespace

void quantise_by_policy(Quantiser quantiser, QuantOperands operands, AscendC::QuantizeConfig config,
                        AscendC::QuantizeParams shape) {
  Call call(definition_of(quantiser), operands.src.type, operands.scratch);
  check_policy(call, quantiser, operands, config, shape);
  const bool four_bits =
      kFourBitFloats.contains(operands.src.type) || kFourBitFloats.contains(operands.dst.type);
  if (!config.hasOffset || four_bits) operands.offset = {};
  Sharing sharing = config.policy == Policy::PER_TOKEN ? Sharing{1, shape.n} : Sharing{shape.m, 1};
  if (config.policy == Policy::PER_GROUP)
    sharing = config.kDim == 0 ? Sharing{shape.groupSize, 1} : Sharing{1, shape.groupSize};
  transform(call, quantiser, operands, {shape.m, shape.n}, sharing, f32, round_of(config.roundMode));
}

void quantise_by_policy(Quantiser call, const QuantOperands& operands, AscendC::QuantizeConfig config,
                        AscendC::AscendQuantParam shape) {
  if (shape.n != 0)
    Rules(definition_of(call).api).require_multiple(kWholeCount, "calCount", shape.calCount, shape.n);
  const std::uint32_t rows = shape.n == 0 ? 0 : shape.calCount / shape.n;
  quantise_by_policy(call, operands, config, AscendC::QuantizeParams{rows, shape.n, shape.groupSize});
}

void ascend_quant(const QuantOperands& operands, std::uint32_t count, std::uint32_t channels,
                  std::uint32_t offsets, const AscendC::AscendQuantConfig& config) {
  Call call(definition_of(Quantiser::AscendQuant), operands.src.type, operands.scratch);
  call.require_type(kQuantTypes, "dst", operands.dst.type,
                    isa::hardware().extended_conversions ? kEightBits : TypeSet{i8});
  Size size{1, count};
  if (operands.scale.is_tensor) {
    call.require(kScaleCounts, "scaleCount", channels, 1, INT32_MAX);
    call.require(kScaleCounts, "offsetCount", offsets, channels, channels);
    call.require_multiple(kScaleCounts, "calCount", count, channels);
    size = {count / channels, channels};
  } else if (operands.dst.type == i8 && std::abs(value_of(operands.scale)) > kLargestHalf) {
    call.broken(kHalfScale, fmt::format("scale is {}", value_of(operands.scale)));
  }
  check_fixed_counts(call, operands, config);
  const bool in_half = operands.dst.type == i8 && operands.src.type != bf16;
  transform(call, Quantiser::AscendQuant, operands, size, {size.rows, 1}, in_half ? f16 : f32);
}

void ascend_dequant(const QuantOperands& operands, AscendC::DequantParams shape, AscendC::DeQuantMode mode) {
  Call call(definition_of(Quantiser::AscendDequant), operands.src.type, operands.scratch);
  const DType type = operands.dst.type;
  call.require_type(kQuantTypes, "dst", type, kWideFloats);
  call.require_type(kQuantTypes, "deqScale", operands.scale.type,
                    type == f16 ? TypeSet{u64} : TypeSet{f32, bf16});
  call.require_multiple(kDequantShape, "n", shape.n, per_block(i32));
  call.require(kDequantShape, "calCount", shape.calCount, 1, shape.n);
  if (mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && shape.m == 1 &&
      shape.calCount % per_block(type) == 0 && shape.n % shape.calCount == 0) {
    shape = {shape.n / shape.calCount, shape.calCount, shape.calCount};
  }
  if (shape.m == 0) return;
  const Tile dst = call.output("dst", operands.dst, shape.calCount, shape.m, padded(type, shape.n));
  const Tile src = call.input("src", operands.src, shape.calCount, shape.m, shape.n);
  call.forbid_overlap(kApart, "dst", dst, "src", src);
  Affine(call, operands, dst, src, {shape.m, 1}, f32, Round::even).run();
}

void ascend_antiquant(const QuantOperands& operands, std::uint32_t count, std::uint32_t k,
                      std::uint32_t scales, bool transposed) {
  Call call(definition_of(Quantiser::AscendAntiQuant), operands.src.type, operands.scratch);
  call.require_type(kQuantTypes, "dst", operands.dst.type, {f16, bf16});
  Size size{1, count};
  Count group = kGroupUnit;
  if (transposed) call.require_multiple(kAntiShape, "k", k, per_block(operands.src.type));
  if (operands.scale.is_tensor) {
    call.require(kAntiShape, "k", k, 1, count);
    call.require_multiple(kAntiShape, "the size of src", count, k);
    const Count n = count / k;
    size = transposed ? Size{n, k} : Size{k, n};
    if (operands.scale.type != f8_e8m0) {
      call.require(kAntiShape, "the number of scales", scales, n, count);
      group = ceil_div(k, scales / n);
    }
    if (transposed)
      call.require_multiple(kAntiShape, "the size of a group", group, per_block(operands.dst.type));
  }
  const bool in_half = operands.dst.type == f16 && TypeSet{i8, i4}.contains(operands.src.type);
  transform(call, Quantiser::AscendAntiQuant, operands, size,
            transposed ? Sharing{1, group} : Sharing{group, 1}, in_half ? f16 : f32);
}

}  // namespace ascsim::api

namespace AscendC {

using namespace ascsim::matrix;

namespace {

// The host is not told the policy, so these are the needs of the most demanding one.
void quant_sizes(const ge::Shape& shape, std::uint32_t& most, std::uint32_t& least) {
  const Size size = size_of_shape("a quantiser's size function", shape);
  ascsim::api::Room{ascsim::round_up(size.rows * size.columns, per_repeat(f32))}.passes().sizes(most, least);
}

void quant_factors(std::uint32_t source_size, std::uint32_t& nodes, std::uint32_t& extra) {
  constexpr Count kSample = 1024;
  ascsim::api::Room room{2 * kSample};
  const Passes passes = room.passes();
  const Count growth = passes.bytes(2 * kSample) - passes.bytes(kSample);
  nodes = ascsim::ceil_div(growth, kSample * source_size);
  extra = passes.bytes(kSample) - growth;
}

}  // namespace

#define ASCSIM_SIZES(Name)                                                                  \
  void Get##Name##MaxMinTmpSize(const ge::Shape& shape, std::uint32_t, std::uint32_t& most, \
                                std::uint32_t& least) {                                     \
    quant_sizes(shape, most, least);                                                        \
  }
ASCSIM_SIZES(AscendQuant)
ASCSIM_SIZES(Quantize)
ASCSIM_SIZES(AscendDequant)
ASCSIM_SIZES(Dequantize)

void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& shape, const ge::Shape&, bool, ge::DataType,
                                     ge::DataType, std::uint32_t& most, std::uint32_t& least) {
  quant_sizes(shape, most, least);
}
void GetAntiQuantizeMaxMinTmpSize(const ge::Shape& shape, const ge::Shape&, bool isTranspose, ge::DataType,
                                  ge::DataType, std::uint32_t& most, std::uint32_t& least) {
  Rules("GetAntiQuantizeMaxMinTmpSize")
      .require(ascsim::api::kNotTransposed, !isTranspose, "isTranspose is true");
  quant_sizes(shape, most, least);
}

std::uint32_t GetAscendAntiQuantMaxTmpSize(const ge::Shape& shape, const ge::Shape&, bool, ge::DataType,
                                           ge::DataType) {
  std::uint32_t most = 0, least = 0;
  quant_sizes(shape, most, least);
  return most;
}

std::uint32_t GetAscendAntiQuantMinTmpSize(const ge::Shape& shape, const ge::Shape&, bool, ge::DataType,
                                           ge::DataType) {
  std::uint32_t most = 0, least = 0;
  quant_sizes(shape, most, least);
  return least;
}

void GetAscendQuantTmpBufferFactorSize(std::uint32_t& nodes, std::uint32_t& extra) {
  quant_factors(2, nodes, extra);
}
void GetQuantizeTmpBufferFactorSize(std::uint32_t& nodes, std::uint32_t& extra) {
  quant_factors(2, nodes, extra);
}
void GetAscendDequantTmpBufferFactorSize(const ge::Shape&, std::uint32_t& nodes, std::uint32_t& extra) {
  quant_factors(4, nodes, extra);
}
void GetDequantizeTmpBufferFactorSize(const ge::Shape&, std::uint32_t& nodes, std::uint32_t& extra) {
  quant_factors(4, nodes, extra);
}
void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape&, const ge::Shape&, bool, ge::DataType,
                                           ge::DataType, std::uint32_t& nodes, std::uint32_t& extra) {
  quant_factors(1, nodes, extra);
}
void GetAntiQuantizeTmpBufferFactorSize(const ge::Shape&, const ge::Shape&, ge::DataType, ge::DataType,
                                        std::uint32_t& nodes, std::uint32_t& extra) {
  quant_factors(1, nodes, extra);
}

}  // namespace AscendC
