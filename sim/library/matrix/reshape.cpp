// Changes of layout. Whole blocks are moved by Copy, squares are turned by TransDataTo5HD, and whatever does
// not start on a block is gathered.
#include <fmt/core.h>

#include <array>

#include "ascsim/api/reshape.h"
#include "models/isa/fault.h"
#include "models/isa/rearrange/gather.h"
#include "models/isa/rearrange/gather_mask.h"
#include "sim/library/matrix/shapes.h"
#include "tiling/tensor_tiling.h"

namespace ascsim::api {
namespace {

using namespace matrix;
using AscendC::DataFormat;
using enum AscendC::TransposeType;

constexpr TypeSet kShorts{i16, u16, f16, bf16};
constexpr TypeSet kShortsAndWords{i16, u16, f16, i32, u32, f32};
constexpr Count kSide = isa::kTransposedBlocks;  // of a fractal

const isa::Definition& kPad = composed("Pad", "pads rows to whole blocks", kShortsAndWords, kShortsAndWords);
const isa::Definition& kUnPad =
    composed("UnPad", "drops the padding of rows", kShortsAndWords, kShortsAndWords);
const isa::Definition& kTranspose = composed("Transpose", "reorders the axes of ND and NZ tensors",
                                             kShortsAndWords, kShortsAndWords | TypeSet{i8, u8, bf16});
const isa::Definition& kTransData =
    composed("TransData", "between NCDHW and NDC1HWC0 or FRACTAL_Z_3D", kShorts, kShorts);

const Constraint& kPadWidth =
    constrain({.calls = "Pad",
               .rule = "The padded row is at most as long as the original one rounded up to 32 bytes",
               .breach = Breach::stop});
const Constraint& kPadRightOnly =
    constrain({.calls = "Pad",
               .rule = "Rows that are already multiples of 32 bytes are padded only on the right",
               .breach = Breach::stop});
const Constraint& kPadSource =
    constrain({.calls = "Pad", .rule = "The whole source is a multiple of 32 bytes"});
const Constraint& kUnPadRows = constrain({.calls = "UnPad",
                                          .rule = "Rows are multiples of 32 bytes, leftPad and rightPad are "
                                                  "less than 32 bytes, and rightPad is at least 1",
                                          .breach = Breach::stop});
const Constraint& kKinds = constrain({.calls = "Transpose, GetTransposeTilingInfo, GetTransposeMaxMinTmpSize",
                                      .rule = "With a tiling, the TransposeType is 1 to 7 or 13 to 16",
                                      .kind = Kind::unsupported,
                                      .breach = Breach::stop});
const Constraint& kNewerKinds = constrain({.calls = "Transpose",
                                           .rule = "With a tiling, the TransposeType is 1 to 7",
                                           .kind = Kind::unsupported,
                                           .breach = Breach::stop,
                                           .only_on = Arch::dav_2201});
const Constraint& kTransposedTypes =
    constrain({.calls = "Transpose",
               .rule = "The TransposeTypes 1 to 7 take neither 8-bit elements nor bfloat16_t, and 16 takes "
                       "only 8-bit elements",
               .kind = Kind::unsupported,
               .breach = Breach::stop});
const Constraint& kTransposedShape =
    constrain({.calls = "Transpose",
               .rule = "For the TransposeType 7, H and W are multiples of 16; for 16, H is, and W is even",
               .breach = Breach::stop});
const Constraint& kTransposedRank =
    constrain({.calls = "GetTransposeTilingInfo, GetTransposeMaxMinTmpSize",
               .rule = "srcShape has four axes for the types 1 to 6, two for 7 and 16, three for 14 and 15, "
                       "and two or three for 13",
               .breach = Breach::stop});
const Constraint& kApart = constrain({.calls = "Transpose, TransData",
                                      .rule = "With a tiling or layouts, dst does not overlap src",
                                      .kind = Kind::overlap,
                                      .breach = Breach::stop});
const Constraint& kFormats = constrain({.calls = "TransData",
                                        .rule = "One format is NCDHW, and the other NDC1HWC0 or FRACTAL_Z_3D",
                                        .kind = Kind::unsupported,
                                        .breach = Breach::stop});
const Constraint& kLayouts = constrain({.calls = "TransData",
                                        .rule = "Each layout has the axes of its format, and none is empty",
                                        .breach = Breach::stop});

void check_kind(const Rules& call, std::uint32_t kind) {
  if ((kind >= 1 && kind <= 7) || (kind >= 13 && kind <= 16)) return;
  breach(kKinds, fmt::format("{} with a tiling does not take TransposeType {}", call.api(), kind));
}

/// Scratch space that is only some vectors of offsets or data.
struct Vectors {
  Count count, granule, number;
  std::array<Tile, 3> each{};

  Passes passes() {
    return {count, granule, [this](Arena& arena, Count lanes) {
              for (Count i = 0; i < number; ++i) each[i] = arena.take(i32, lanes);
            }};
  }
};

Vectors pad_room(Count width) { return {padded(f16, width), padded(f16, width), 1}; }
Vectors strip_room(Count rows) { return {round_up(rows, kSide) * kSide, kSide * kSide, 2}; }
Vectors permutation_room(Count elements) { return {elements, kVectorBytes, 3}; }

/// Lanes [begin, end) of every `period`, as the mask of a repeat.
std::array<std::uint64_t, 2> lane_mask(DType type, Count begin, Count end, Count period) {
  std::array<std::uint64_t, 2> mask{};
  for (Count lane = 0; lane < per_repeat(type); ++lane) {
    if (lane % period >= begin && lane % period < end) mask[lane / 64] |= 1ULL << lane % 64;
  }
  return mask;
}

/// The columns need not start on a block, but must end in the one in which they start.
void fill_columns(const Tile& dst, Count first, Count count, const Operand& value) {
  if (count == 0) return;
  using Kind = isa::Argument::Kind;
  const Count skew = first % per_block(dst.type);
  const auto mask = lane_mask(dst.type, skew, skew + count, per_repeat(dst.type));
  const auto pitch = static_cast<std::uint32_t>(dst.pitch / per_block(dst.type));
  in_parts(dst.rows, pitch <= kMaxRepeats ? kMaxRepeats : 1, [&](Count row, Count rows) {
    isa::duplicate(
        isa::Extent::masked(mask.data(), rows),
        {Kind::lanes, dst.type, {dst.row(row).slice(first - skew, 0).place, 1, rows > 1 ? pitch : 0}},
        {Kind::value, dst.type, {}, value.code(dst.type)});
  });
}

/// Attention heads [B, N, S, D], read from fractals 16 columns at a time.
class Heads {
 public:
  Heads(AscendC::TransposeType kind, const ConfusionTransposeTiling& tiling)
      : kind_(kind),
        b_(tiling.param0),
        n_(tiling.param1),
        s_(tiling.param2),
        d_(tiling.param3),
        strip_(round_up(s_, kSide) * kSide),
        splits_(kind == TRANSPOSE_NZ2NZ_012_WITH_N || kind == TRANSPOSE_NZ2ND_012_WITH_N),
        joins_(!splits_ && kind != TRANSPOSE_NZ2NZ_0213),
        to_fractals_(kind == TRANSPOSE_NZ2NZ_012_WITH_N || kind == TRANSPOSE_NZ2NZ_012_WITHOUT_N) {}

  void run(Call& call, Typed dst_tensor, Typed src_tensor) const {
    require_tiling(call, b_ * n_ * s_ * d_, "GetTransposeTilingInfo");
    const Count width = joins_ ? n_ * d_ : d_;
    const Count matrices = joins_ ? 1 : n_;
    const Count rows = to_fractals_ ? strip_ / kSide : s_;
    const Count pitch = round_up(width, kSide);
    const Tile dst = call.output("dst", dst_tensor, b_ * matrices * rows * pitch);
    const Tile src = call.input("src", src_tensor, b_ * source_strips() * strip_);
    call.keep_apart(kApart);
    Vectors room = strip_room(s_);
    const bool ragged = d_ % kSide != 0;
    const Count part = ragged ? call.plan(room.passes()) / kSide : rows;
    if (ragged) count_up(room.each[0], size_of(src.type));
    for (Count matrix = 0; matrix < b_ * matrices; ++matrix) {
      const Count batch = matrix / matrices, head = matrix % matrices;
      const Tile from = src.slice(batch * source_strips() * strip_, source_strips() * strip_);
      in_parts(width, kSide, [&](Count column, Count columns) {
        const Tile start = dst.slice(matrix * rows * pitch, 0);
        const Tile to = kind_ == TRANSPOSE_NZ2NZ_0213
                            ? dst.slice((batch * rows * pitch + column) * n_ + head * kSide, 0)
                                  .shaped(rows, kSide, n_ * pitch)
                        : to_fractals_ ? start.slice(column * rows, 0).shaped(rows, kSide)
                                       : start.slice(column, 0).shaped(rows, kSide, pitch);
        const Count first = head * d_ + column;
        if (!ragged) return copy(to, from.slice(source_of(first), 0).shaped(rows, kSide));
        in_parts(rows, part, [&](Count row, Count count) {
          gather_strip(to.row_range(row, count), from, row, first, columns, room);
        });
      });
    }
  }

 private:
  Count source_strips() const { return splits_ ? ceil_div(n_ * d_, kSide) : n_ * ceil_div(d_, kSide); }

  /// Where column `h` of the N * D starts in a batch of the source.
  Count source_of(Count h) const {
    const Count column = splits_ ? h : h / d_ * round_up(d_, kSide) + h % d_;
    return column / kSide * strip_ + column % kSide;
  }

  /// One Gather for each run of columns that are neighbours in the source.
  void gather_strip(const Tile& dst, const Tile& src, Count row, Count first, Count columns,
                    const Vectors& room) const {
    const Tile staged = room.each[1].as(src.type).shaped(round_up(dst.rows, kSide), kSide);
    if (columns < kSide) fill(staged, 0.0);
    for (Count begin = 0, end = 1; begin < columns; begin = end++) {
      while (end < columns && source_of(first + end) == source_of(first + end - 1) + 1) ++end;
      const auto mask = lane_mask(src.type, begin, end, kSide);
      const isa::UbRef all{src.place.offset, src.place.offset,
                           static_cast<std::uint32_t>(src.place.offset + src.bytes())};
      const auto base =
          static_cast<std::uint32_t>((source_of(first + begin) + row * kSide - begin) * size_of(src.type));
      const Count lanes = per_repeat(src.type);
      in_parts(staged.count() / lanes, kMaxRepeats, [&](Count repeat, Count repeats) {
        isa::gather(src.type, {staged.slice(repeat * lanes, 0).place},
                    {all, room.each[0].slice(repeat * lanes, 0).place, base},
                    isa::Extent::masked(mask.data(), repeats));
      });
    }
    copy(dst, staged);
  }

  AscendC::TransposeType kind_;
  Count b_, n_, s_, d_, strip_;
  bool splits_, joins_, to_fractals_;
};

using BlockList = std::array<isa::UbRef, kSide>;

/// Each repeat turns 16 rows of one block.
void transpose_matrix(const Tile& dst, const Tile& src) {
  const Count lanes = per_block(src.type);
  const Count blocks_per_row = kSide / lanes;
  in_parts(src.rows, kSide, [&](Count row, Count) {
    in_parts(src.columns / lanes, kMaxRepeats, [&](Count first, Count repeats) {
      BlockList to, from;
      for (Count i = 0; i < kSide; ++i) {
        from[i] = src.row(row + i).slice(first * lanes, 0).place;
        to[i] = dst.row(first * lanes + i / blocks_per_row).slice(row + i % blocks_per_row * lanes, 0).place;
      }
      const bool moves = repeats > 1;
      isa::transpose_blocks({src.type, false, false, static_cast<std::uint32_t>(repeats),
                             static_cast<std::uint32_t>(moves ? dst.pitch : 0), moves ? 1U : 0U},
                            to.data(), from.data());
    });
  });
}

/// dst has the extents `shape`, along which src has `strides`. The offsets are worked out from each lane's
/// index.
void permute(Call& call, const Tile& dst, const Tile& src, std::array<Count, 3> shape,
             std::array<Count, 3> strides) {
  Vectors room = permutation_room(dst.columns);
  in_parts(dst.columns, call.plan(room.passes()), [&](Count first, Count count) {
    const Tile index = room.each[0].slice(0, count), offsets = room.each[1].slice(0, count),
               term = room.each[2].slice(0, count);
    const auto bytes = [&](Count elements) { return static_cast<double>(elements * size_of(src.type)); };
    count_up(index);
    add(index, index, static_cast<double>(first));
    mul(offsets, index, bytes(strides[2]));
    for (int axis = 2; axis > 0; --axis) {
      fill(term, static_cast<double>(shape[axis]));
      div(index, index, term);
      mul(term, index, bytes(strides[axis - 1]) - bytes(shape[axis] * strides[axis]));
      add(offsets, offsets, term);
    }
    gather(dst.slice(first, count), src, offsets);
  });
}

/// A block of zeros stands for the channels that are missing, and the others take what has no place.
constexpr Count kVolumeScratch = (1 + kSide) * kBlockBytes;

}  // namespace

void pad(Typed dst, Typed src, const LocalView* scratch, AscendC::PadParams params, const PadTiling& tiling) {
  Call call(kPad, src.type, scratch);
  const Count rows = tiling.srcHeight, width = tiling.srcWidth, pitch = padded(src.type, width);
  require_tiling(call, rows * width, "PadTilingFunc");
  call.require_multiple(kPadSource, "the size of the source", rows * width, per_block(src.type));
  const bool aligned = width == pitch;
  const Count kept = aligned ? tiling.srcOriWidth : width;
  call.require(kPadWidth, "the original width", kept, pitch - per_block(src.type), pitch);
  if (aligned) call.require(kPadRightOnly, "leftPad for rows of whole blocks", params.leftPad, 0, 0);
  call.require(kPadWidth, "leftPad + rightPad", params.leftPad + params.rightPad, 0, pitch - kept);
  const Tile out = call.output("dst", dst, pitch, rows, pitch);
  const Tile in = call.input("src", src, width, rows, width);
  call.forbid_overlap(kNotShifted, "dst", out, "src", in, aligned);
  if (aligned) {
    copy(out, in);
  } else {
    Vectors room = pad_room(width);
    call.plan(room.passes());
    const Tile& offsets = room.each[0];
    count_up(offsets, size_of(src.type));
    sub(offsets, offsets, params.leftPad * size_of(src.type));
    max(offsets, offsets, 0.0);
    for (Count row = 0; row < rows; ++row)
      gather(out.row(row).slice(0, params.leftPad + width), in.row(row), offsets);
  }
  fill_columns(out, 0, params.leftPad, params.padValue);
  fill_columns(out, params.leftPad + kept, params.rightPad, params.padValue);
}

void unpad(Typed dst, Typed src, AscendC::UnPadParams params, const UnPadTiling& tiling) {
  Call call(kUnPad, src.type, nullptr);
  const Count rows = tiling.srcHeight, width = tiling.srcWidth;
  require_tiling(call, rows * width, "UnPadTilingFunc");
  call.require_multiple(kUnPadRows, "the width", width, per_block(src.type));
  call.require(kUnPadRows, "rightPad", params.rightPad, 1, per_block(src.type) - 1);
  call.require(kUnPadRows, "leftPad", params.leftPad, 0, per_block(src.type) - 1);
  const Count kept = width - params.rightPad;
  const Tile out = call.output("dst", dst, rows * kept);
  pack(out, call.input("src", src, kept, rows, width), isa::kKeepEveryElement);
}

void transpose(Typed dst, Typed src, const LocalView* scratch, AscendC::TransposeType kind,
               const ConfusionTransposeTiling& tiling) {
  Call call(kTranspose, src.type, scratch);
  check_kind(call, static_cast<std::uint32_t>(kind));
  if (kind <= TRANSPOSE_ND2ND_ONLY) call.require_type(kTransposedTypes, "src", src.type, kShortsAndWords);
  if (kind < TRANSPOSE_ND2ND_ONLY) return Heads(kind, tiling).run(call, dst, src);

  const Count n = tiling.param1, h = tiling.param2, w = tiling.param3;
  require_tiling(call, n * h * w, "GetTransposeTilingInfo");
  const Tile out = call.output("dst", dst, n * h * w);
  const Tile in = call.input("src", src, n * h * w);
  call.keep_apart(kApart);
  if (kind == TRANSPOSE_ND2ND_ONLY) {
    call.require_multiple(kTransposedShape, "H", h, kSide);
    call.require_multiple(kTransposedShape, "W", w, kSide);
    return transpose_matrix(out.shaped(w, h), in.shaped(h, w));
  }
  call.require_extended(kNewerKinds, "this TransposeType");
  if (kind == TRANSPOSE_ND2ND_021) return permute(call, out, in, {n, w, h}, {h * w, 1, w});
  if (kind == TRANSPOSE_ND2ND_102) return permute(call, out, in, {h, n, w}, {w, h * w, 1});
  if (kind == TRANSPOSE_ND2ND_210) return permute(call, out, in, {w, h, n}, {1, w, h * w});
  call.require_type(kTransposedTypes, "src", src.type, {i8, u8});
  call.require_multiple(kTransposedShape, "H", h, kSide);
  call.require_multiple(kTransposedShape, "W", w, 2);
  permute(call, out.as(u16), in.as(u16), {1, w / 2, h}, {0, 1, w / 2});
}

void trans_data(Typed dst, Typed src, const LocalView* scratch, AscendC::TransDataConfig config,
                VolumeShape shape, std::size_t other_rank) {
  Call call(kTransData, src.type, scratch);
  const bool packs = config.srcFormat == DataFormat::NCDHW;
  const DataFormat other = packs ? config.dstFormat : config.srcFormat;
  const bool fractal = other == DataFormat::FRACTAL_Z_3D;
  call.require(kFormats,
               (packs || config.dstFormat == DataFormat::NCDHW) && (fractal || other == DataFormat::NDC1HWC0),
               "it converts only between NCDHW and either NDC1HWC0 or FRACTAL_Z_3D");
  call.require(kLayouts, packs ? "the rank of dstLayout" : "the rank of srcLayout",
               static_cast<std::int64_t>(other_rank), fractal ? 7 : 6, fractal ? 7 : 6);
  for (const std::int64_t extent : {shape.n, shape.c, shape.d, shape.h, shape.w})
    call.require(kLayouts, "an extent", extent, 1, UINT16_MAX);
  const Count n = shape.n, c = shape.c, d = shape.d, area = shape.h * shape.w;
  const Count plane = round_up(area, kSide), c1 = ceil_div(c, kSide),
              images = fractal ? round_up(n, kSide) : n;
  const auto declare = [&](bool is_dst, Count columns, Count rows) {
    return is_dst ? call.output("dst", dst, columns, rows, columns)
                  : call.input("src", src, columns, rows, columns);
  };
  const Tile planes = declare(!packs, plane, n * c * d);
  const Tile pixels = declare(packs, kSide, images * d * c1 * area);
  call.keep_apart(kApart);
  call.keep_scratch_apart();
  const Tile spare = call.take(u8, kVolumeScratch).as(u16).shaped(1 + kSide, kSide);
  fill(spare.row(kSide), 0.0);
  if (packs && images != n) fill(pixels.as(u16), 0.0);
  for (Count slab = 0; slab < n * d * c1; ++slab) {
    const Count image = slab / (d * c1), depth = slab / c1 % d, channel = slab % c1 * kSide;
    in_parts(area, kSide, [&](Count pixel, Count count) {
      BlockList by_channel, by_pixel;
      for (Count i = 0; i < kSide; ++i) {
        const Count block =
            fractal ? (slab % (d * c1) * area + pixel + i) * images + image : slab * area + pixel + i;
        by_channel[i] = (channel + i < c ? planes.row((image * c + channel + i) * d + depth).slice(pixel, 0)
                                         : spare.row(packs ? kSide : i))
                            .place;
        by_pixel[i] = (i < count ? pixels.row(block) : spare.row(packs ? i : kSide)).place;
      }
      isa::transpose_blocks({u16}, (packs ? by_pixel : by_channel).data(),
                            (packs ? by_channel : by_pixel).data());
    });
  }
}

}  // namespace ascsim::api

namespace AscendC {

using namespace ascsim::matrix;
using platform_ascendc::PlatformAscendC;

void GetPadMaxMinTmpSize(const ge::Shape& shape, std::uint32_t, std::uint32_t& most, std::uint32_t& least) {
  ascsim::api::pad_room(extents("GetPadMaxMinTmpSize", shape, 2)[1]).passes().sizes(most, least);
}

void PadTilingFunc(const ge::Shape& shape, const ge::Shape& original, std::uint32_t, std::uint32_t,
                   tiling::PadTiling& tiling) {
  const auto stored = extents("PadTilingFunc", shape, 2);
  tiling.srcHeight = stored[0];
  tiling.srcWidth = stored[1];
  tiling.srcOriWidth = extents("PadTilingFunc", original, 2)[1];
}

void GetUnPadMaxMinTmpSize(const PlatformAscendC&, const ge::Shape&, std::uint32_t, std::uint32_t& most,
                           std::uint32_t& least) {
  most = least = 0;
}

void UnPadTilingFunc(const ge::Shape& shape, std::uint32_t, std::uint32_t, tiling::UnPadTiling& tiling) {
  const auto stored = extents("UnPadTilingFunc", shape, 2);
  tiling.srcHeight = stored[0];
  tiling.srcWidth = stored[1];
}

void GetTransposeTilingInfo(const ge::Shape& shape, std::uint32_t, std::uint32_t, std::uint32_t kind,
                            tiling::ConfusionTransposeTiling& tiling) {
  const Rules call("GetTransposeTilingInfo");
  ascsim::api::check_kind(call, kind);
  auto stored = extents(call.api(), shape);
  const int most = kind <= 6 ? 4 : kind == 7 || kind == 16 ? 2 : 3;
  call.require(ascsim::api::kTransposedRank, "the rank of srcShape", std::ssize(stored),
               kind == 13 ? 2 : most, most);
  stored.insert(stored.begin(), 4 - stored.size(), 1);
  tiling.param0 = stored[0];
  tiling.param1 = stored[1];
  tiling.param2 = stored[2];
  tiling.param3 = stored[3];
}

void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& shape, std::uint32_t scratch,
                                         std::uint32_t typeSize, tiling::ConfusionTransposeTiling& tiling) {
  GetTransposeTilingInfo(shape, scratch, typeSize,
                         static_cast<std::uint32_t>(TransposeType::TRANSPOSE_ND2ND_ONLY), tiling);
}

void GetTransposeMaxMinTmpSize(const ge::Shape& shape, std::uint32_t typeSize, std::uint32_t kind,
                               std::uint32_t& most, std::uint32_t& least) {
  ConfusionTransposeTiling info;
  GetTransposeTilingInfo(shape, 0, typeSize, kind, info);
  const bool permutes = kind >= static_cast<std::uint32_t>(TransposeType::TRANSPOSE_ND2ND_021);
  (permutes ? ascsim::api::permutation_room(shape.GetShapeSize()) : ascsim::api::strip_room(info.param2))
      .passes()
      .sizes(most, least);
}

bool GetTransDataMaxMinTmpSize(const PlatformAscendC&, const ge::Shape& src, const ge::Shape& dst,
                               ge::DataType type, const TransDataConfig& config, std::uint32_t& most,
                               std::uint32_t& least) {
  most = least = ascsim::api::kVolumeScratch;
  return (config.srcFormat == DataFormat::NCDHW ? src : dst).GetDimNum() == 5 &&
         ge::GetSizeByDataType(type) == 2;
}

}  // namespace AscendC
