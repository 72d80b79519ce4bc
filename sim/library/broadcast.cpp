// The static Broadcast is composed of basic instructions. A row is repeated by Copy. A column becomes blocks
// by Brcb and rows by Copy, and GatherMask drops the padding of rows that are not whole blocks.
#include "ascsim/api/broadcast.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <string>

#include "ascsim/api/pipe.h"
#include "models/isa/fault.h"
#include "models/isa/rearrange/elements.h"
#include "models/isa/rearrange/gather_mask.h"
#include "models/isa/scalar.h"
#include "models/isa/vector/arithmetic.h"
#include "models/machine/capabilities.h"
#include "sim/library/compose/call.h"
#include "tiling/broadcast_tiling.h"

namespace ascsim::api {
namespace {

using isa::Breach;
using isa::constrain;
using isa::Constraint;
using isa::UbRef;
using Shape = std::span<const std::uint32_t>;

constexpr std::uint64_t kMaxRepeats = 255;
// What one Brcb can take, in whole blocks of any element.
constexpr std::uint64_t kMaxRowsPerPass = kMaxRepeats * kBlocksPerVector / kBlockBytes * kBlockBytes;

const isa::Definition& kStaticBroadcast = compose::composed(
    "Broadcast", "repeats a row or a column", {DType::i8, DType::u8, DType::f16, DType::f32}, TypeSet::any());

const Constraint& kShapes =
    constrain({.calls = "Broadcast, GetBroadcastTilingInfo, GetBroadCastMaxMinTmpSize",
               .rule = "Each extent of srcShape is 1 or that of dstShape",
               .breach = Breach::stop});
const Constraint& kAxis = constrain(
    {.calls = "Broadcast",
     .rule = "Without a tiling, dim is 1 or 2, axis is 0 or 1, and the shapes differ only on that axis",
     .breach = Breach::stop});
const Constraint& kWholeRows = constrain({.calls = "Broadcast",
                                          .rule = "With dim 2 and axis 0, a row is a multiple of 32 bytes",
                                          .kind = Kind::misaligned,
                                          .breach = Breach::stop});
const Constraint& kApart = constrain({.calls = "Broadcast",
                                      .rule = "dst does not overlap src",
                                      .kind = Kind::overlap,
                                      .breach = Breach::stop});
const Constraint& kNoTiling = constrain({.calls = "Broadcast, GetBroadcastTilingInfo",
                                         .rule = "The call has no BroadcastTiling",
                                         .kind = Kind::unsupported,
                                         .breach = Breach::stop,
                                         .only_on = Arch::dav_2201});
const Constraint& kPlanned =
    constrain({.calls = "Broadcast, GetBroadcastTilingInfo",
               .rule = "The tiling is made for the same shapes, with a rank of 1 to 9 and srcInnerPad false",
               .breach = Breach::stop});
const Constraint& kFixed =
    constrain({.calls = "Broadcast, GetBroadcastTilingInfo",
               .rule = "A rank or an extent that the template arguments fix is that of the shapes",
               .breach = Breach::stop});

std::uint64_t element_count(Shape shape) {
  std::uint64_t count = 1;
  // The cap is far beyond UB, and keeps the product from wrapping round.
  for (const std::uint32_t extent : shape) count = std::min<std::uint64_t>(count * extent, UINT32_MAX);
  return count;
}

std::string text(Shape shape) {
  std::string out;
  for (const std::uint32_t extent : shape) out += fmt::format("{}{}", out.empty() ? "" : ", ", extent);
  return "{" + out + "}";
}

bool expands_to(Shape src, Shape dst) {
  return std::ranges::equal(src, dst,
                            [](std::uint32_t from, std::uint32_t to) { return from == to || from == 1; });
}

void check_shapes(const char* api, Shape dst, Shape src) {
  if (expands_to(src, dst)) return;
  breach(kShapes,
         fmt::format("{}: srcShape {} cannot be broadcast to dstShape {}", api, text(src), text(dst)),
         expands_to(dst, src) ? "the shapes are swapped: dstShape comes before srcShape"
                              : "each extent of srcShape must be 1 or that of dstShape");
}

void check_axis(DType type, Shape dst, Shape src, std::uint32_t axis) {
  if (dst.size() == 1 || element_count(src) == 1) return;
  if (src[1 - axis] != dst[1 - axis]) {
    breach(kAxis,
           fmt::format("Broadcast: axis is {}, but srcShape {} and dstShape {} differ on axis {}", axis,
                       text(src), text(dst), 1 - axis),
           fmt::format("write Broadcast<{}, 2, {}>", name(type), 1 - axis));
  }
  const std::uint64_t row = std::uint64_t{src[1]} * size_of(type);
  if (axis == 0 && row % kBlockBytes != 0) {
    breach(kWholeRows,
           fmt::format(
               "Broadcast: with axis 0 a row must be a multiple of 32 bytes, but srcShape[1] is {}, which "
               "is {} bytes of {}",
               src[1], row, name(type)),
           fmt::format("pad the rows to {} elements, or repeat them with Copy and pack them with GatherMask",
                       round_up(row, kBlockBytes) / size_of(type)));
  }
}

struct Places {
  UbRef dst, src;
};

Places declare(compose::Tensors& call, const BroadcastArgs& args, Shape dst, Shape src) {
  // As bytes, since a 4-bit type counts in pairs here.
  const std::uint32_t size = size_of(args.type);
  const Places places{call.output("dst", {DType::u8, args.dst, element_count(dst) * size}).place,
                      call.input("src", {DType::u8, args.src, element_count(src) * size}).place};
  call.keep_apart(kApart);
  return places;
}

/// The one instruction of the dynamic form.
void broadcast_at_once(compose::Tensors& call, const BroadcastArgs& args, Shape dst, Shape src) {
  const Places places = declare(call, args, dst, src);
  isa::broadcast_axes(args.type, places.dst, places.src, dst.data(), src.data(), dst.size());
}

/// A static broadcast as `rows` x `columns`, and the scratch space that it takes.
class Plan {
 public:
  Plan(Arch arch, std::uint32_t size, Shape dst, Shape src)
      : size_(size),
        through_half_(!capabilities(arch).moves_any_width && size == 1),
        columns_(element_count(dst)) {
    const std::uint64_t sources = element_count(src);
    fills_ = sources != columns_ && src.back() == 1;
    if (sources != columns_ && sources != 1) {
      rows_ = dst.front();
      columns_ = dst.back();
    }
  }

  /// Only dav-3510 has 64-bit elements, and GatherMask does not take them.
  bool is_composed() const { return size_ < 8; }
  std::uint64_t least_scratch() { return passes().bytes(kBlockBytes / size_); }
  std::uint64_t most_scratch() { return passes().bytes(kMaxRowsPerPass); }

  /// A pass has whole blocks of source and result, unless it is the last.
  compose::Passes passes() {
    return {std::min(rows_, kMaxRowsPerPass), kBlockBytes / size_,
            [this](compose::Arena& arena, std::uint64_t rows) {
              scratch_ = arena;
              lay_out(arena, rows);
            }};
  }

  void run(compose::Call& call, DType type, Places places) {
    const std::uint64_t rows_per_pass = call.plan(passes());
    if (!isa::kMoved8To64.contains(type))
      type = size_ == 1 ? DType::u8 : size_ == 2 ? DType::u16 : DType::u32;
    if (!fills_) return copy_rows(type, places.dst, {places.src, 1, 0}, rows_);
    for (std::uint64_t first = 0; first < rows_; first += rows_per_pass) {
      const std::uint64_t rows = std::min(rows_per_pass, rows_ - first);
      compose::Arena arena = scratch_;
      const Room room = lay_out(arena, rows);
      const UbRef to = places.dst + first * columns_ * size_;
      const UbRef from = places.src + first * size_;
      through_half_ ? fill_through_half(type, to, from, room, rows) : fill(type, to, from, room, rows);
    }
  }

 private:
  struct Room {
    UbRef halves;  // the source, widened
    UbRef blocks;  // one for each row
    UbRef padded;  // the rows, each on whole blocks
  };

  Room lay_out(compose::Arena& arena, std::uint64_t rows) const {
    if (!fills_ || !is_composed()) return {};
    const bool stages_rows = rows_ > 1 && (through_half_ || columns_ * size_ % kBlockBytes != 0);
    return {arena.take(DType::f16, through_half_ ? rows : 0).place,
            arena.take(DType::u8, kBlockBytes, round_up(rows, kBlocksPerVector)).place,
            arena.take(DType::u8, columns_ * (through_half_ ? 2 : size_), stages_rows ? rows : 0).place};
  }

  /// Writes rows that start on whole blocks.
  void copy_rows(DType type, UbRef dst, const isa::Strided& src, std::uint64_t rows) const {
    const auto pitch = static_cast<std::uint32_t>(ceil_div(columns_ * size_of(type), kBlockBytes));
    const bool as_pairs = through_half_ && size_of(type) == 1;
    for (std::uint64_t first = 0; first < rows; first += kMaxRepeats) {
      isa::copy_counted(
          as_pairs ? DType::u16 : type, {dst + first * pitch * kBlockBytes, 1, pitch},
          {src.place + first * src.repeat_stride * kBlockBytes, src.block_stride, src.repeat_stride},
          as_pairs ? ceil_div(columns_, 2) : columns_, std::min(kMaxRepeats, rows - first));
    }
  }

  /// `dst` may be where the padded rows are staged.
  void fill(DType type, UbRef dst, UbRef src, const Room& room, std::uint64_t rows) const {
    const auto& [halves, blocks, padded] = room;
    isa::brcb(type, {blocks}, src, ceil_div(rows, kBlocksPerVector));
    const std::uint64_t row_bytes = columns_ * size_of(type);
    if (rows_ == 1 || row_bytes % kBlockBytes == 0) return copy_rows(type, dst, {blocks, 0, 1}, rows);
    copy_rows(type, padded, {blocks, 0, 1}, rows);
    const auto pitch = static_cast<std::uint32_t>(ceil_div(row_bytes, kBlockBytes));
    isa::gather_mask({type,
                      dst,
                      {padded, 1, pitch},
                      true,
                      static_cast<std::uint32_t>(columns_),
                      static_cast<std::uint32_t>(rows)},
                     isa::kKeepEveryElement);
  }

  /// On dav-2201 these instructions take no 8-bit elements, but a half holds each one exactly.
  void fill_through_half(DType type, UbRef dst, UbRef src, const Room& room, std::uint64_t rows) const {
    const auto& [halves, blocks, wide] = room;
    cast(DType::f16, halves, type, src, rows);
    if (rows_ == 1) {
      // Two blocks of halves make one block of bytes, which Copy can repeat.
      isa::brcb(DType::f16, {blocks}, halves, 1);
      isa::copy_counted(DType::f16, {blocks + kBlockBytes}, {blocks}, kBlockBytes / 2, 1);
      cast(type, halves, DType::f16, blocks, kBlockBytes);
      return copy_rows(type, dst, {halves, 0, 0}, 1);
    }
    fill(DType::f16, wide, halves, room, rows);
    cast(type, dst, DType::f16, wide, rows * columns_);
  }

  static void cast(DType to, UbRef dst, DType from, UbRef src, std::uint64_t count) {
    constexpr auto kTensor = isa::Argument::Kind::lanes;
    isa::cast(isa::Extent::first(count), {kTensor, to, {dst}}, {kTensor, from, {src}}, numbers::Round::none);
  }

  std::uint32_t size_;
  bool through_half_;
  bool fills_ = false;  // a row repeats one element; otherwise it is a copy of the source
  std::uint64_t rows_ = 1;
  std::uint64_t columns_;
  compose::Arena scratch_;  // where each pass starts
};

void require_tilings(const char* api) {
  compose::Rules(api).require_extended(kNoTiling, "a BroadcastTiling",
                                       "use Broadcast<T, dim, axis>, or build for {there}");
}

void check_fixed_rank(const char* api, std::int32_t fixed_rank, std::uint32_t rank) {
  if (fixed_rank <= 0 || static_cast<std::uint32_t>(fixed_rank) == rank) return;
  breach(kFixed, fmt::format("{}: constRank is {}, but the rank is {}", api, fixed_rank, rank));
}

}  // namespace

void broadcast(const BroadcastArgs& args, std::uint32_t rank, std::uint32_t axis, const LocalView* scratch) {
  const Arch arch = isa::core().arch;
  isa::require_supported(kStaticBroadcast, arch, args.type);
  if (rank < 1 || rank > 2 || axis > 1) {
    breach(kAxis,
           fmt::format("Broadcast: dim is {} and axis is {}, but dim must be 1 or 2 and axis 0 or 1",
                       static_cast<std::int32_t>(rank), static_cast<std::int32_t>(axis)),
           "merge neighbouring axes, or on dav-3510 use the form with a BroadcastTiling");
  }
  const Shape dst(args.dst_shape, rank);
  const Shape src(args.src_shape, rank);
  check_shapes("Broadcast", dst, src);
  check_axis(args.type, dst, src, axis);
  if (element_count(dst) == 0) return;
  Plan plan(arch, size_of(args.type), dst, src);
  const LocalView room = scratch != nullptr ? *scratch : stack_buffer();
  const bool fits = room.bytes >= plan.least_scratch();

  compose::Call call("Broadcast", compose::Call::OnlyIn{room});
  if (!plan.is_composed() || (!fits && scratch == nullptr && capabilities(arch).vector_registers))
    return broadcast_at_once(call, args, dst, src);
  const Places places = declare(call, args, dst, src);
  if (!fits) {
    breach(compose::kEnoughScratch,
           fmt::format("Broadcast from {} to {} needs at least {} bytes of scratch space, but {} {}",
                       text(src), text(dst), plan.least_scratch(),
                       scratch != nullptr ? "sharedTmpBuffer has" : "the UB that is not allocated has",
                       room.bytes),
           fmt::format("provide {} to {} bytes; GetBroadCastMaxMinTmpSize gives these sizes on the host",
                       plan.least_scratch(), plan.most_scratch()));
  }
  plan.run(call, args.type, places);
}

void plan_broadcast(std::int32_t fixed_rank, std::uint32_t rank, const std::uint32_t* dst_shape,
                    const std::uint32_t* src_shape, bool padded_rows, AscendC::BroadcastTiling& tiling) {
  const char* const api = "GetBroadcastTilingInfo";
  require_tilings(api);
  compose::Rules(api).require(kPlanned, "rank", rank, 1, isa::kMaxBroadcastRank);
  check_fixed_rank(api, fixed_rank, rank);
  if (padded_rows)
    breach(kPlanned, "GetBroadcastTilingInfo: srcInnerPad is true, but only false is supported");
  check_shapes(api, {dst_shape, rank}, {src_shape, rank});
  tiling.rank = rank;
  std::copy_n(dst_shape, rank, tiling.dstShape);
  std::copy_n(src_shape, rank, tiling.srcShape);
}

void check_fixed_shape(const char* name, const std::uint32_t* fixed, const std::uint32_t* shape,
                       const AscendC::BroadcastTiling& tiling) {
  if (fixed == nullptr) return;
  const Shape stated(fixed, tiling.rank);
  const Shape given(shape, tiling.rank);
  if (!std::ranges::equal(stated, given, [](std::uint32_t a, std::uint32_t b) { return a == 0 || a == b; }))
    breach(kFixed, fmt::format("Broadcast: {} is {}, but the shape is {}", name, text(stated), text(given)));
}

void broadcast(const BroadcastArgs& args, std::int32_t fixed_rank, const AscendC::BroadcastTiling* tiling) {
  require_tilings("Broadcast");
  const char* const replan = "call GetBroadcastTilingInfo with the same shapes first";
  if (tiling == nullptr || tiling->rank == 0 || tiling->rank > isa::kMaxBroadcastRank) {
    return breach(kPlanned, "Broadcast: the BroadcastTiling was never filled in", replan);
  }
  check_fixed_rank("Broadcast", fixed_rank, tiling->rank);
  const Shape dst(args.dst_shape, tiling->rank);
  const Shape src(args.src_shape, tiling->rank);
  check_shapes("Broadcast", dst, src);
  const Shape planned_dst(tiling->dstShape, tiling->rank);
  const Shape planned_src(tiling->srcShape, tiling->rank);
  if (!std::ranges::equal(dst, planned_dst) || !std::ranges::equal(src, planned_src)) {
    breach(kPlanned,
           fmt::format("Broadcast from {} to {} was given the tiling of one from {} to {}", text(src),
                       text(dst), text(planned_src), text(planned_dst)),
           replan);
  }
  if (element_count(dst) == 0) return;
  compose::Tensors tensors("Broadcast");
  broadcast_at_once(tensors, args, dst, src);
}

}  // namespace ascsim::api

void AscendC::GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform,
                                        const ge::Shape& srcShape, const ge::Shape& dstShape,
                                        std::uint32_t typeSize, bool /*isReuseSource*/,
                                        std::uint32_t& maxValue, std::uint32_t& minValue) {
  using namespace ascsim;
  const char* const call = "GetBroadCastMaxMinTmpSize";
  const auto extents = [&](const ge::Shape& shape) {
    std::vector<std::uint32_t> out;
    for (const std::int64_t extent : shape.GetDims()) {
      isa::require_range(call, "an extent", extent, 0, UINT32_MAX);
      out.push_back(static_cast<std::uint32_t>(extent));
    }
    return out;
  };
  const std::vector<std::uint32_t> src = extents(srcShape);
  const std::vector<std::uint32_t> dst = extents(dstShape);
  if (typeSize != 1 && typeSize != 2 && typeSize != 4 && typeSize != 8) {
    stop(Kind::bad_argument, fmt::format("{}: typeSize is {}, but it must be 1, 2, 4 or 8", call, typeSize));
  }
  if (!api::expands_to(src, dst)) {
    breach(api::kShapes,
           fmt::format("{}: srcShape {} cannot be broadcast to dstShape {}", call, api::text(src),
                       api::text(dst)),
           "here srcShape comes before dstShape, and each of its extents must be 1 or that of dstShape");
  }
  maxValue = minValue = 0;
  // Higher ranks take the dynamic form, which needs no scratch space.
  if (dst.empty() || dst.size() > 2 || api::element_count(dst) == 0) return;
  api::Plan plan(static_cast<Arch>(ascendcPlatform.GetCurNpuArch()), typeSize, dst, src);
  maxValue = static_cast<std::uint32_t>(std::min<std::uint64_t>(plan.most_scratch(), UINT32_MAX));
  minValue = static_cast<std::uint32_t>(std::min<std::uint64_t>(plan.least_scratch(), UINT32_MAX));
}
