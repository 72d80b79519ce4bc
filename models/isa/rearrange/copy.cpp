#include "models/isa/rearrange/copy.h"

#include <fmt/core.h>

#include "models/isa/fault.h"
#include "models/isa/rearrange/counted_operand.h"
#include "models/isa/rearrange/elements.h"
#include "models/isa/scalar.h"
#include "models/isa/vector/enforce.h"
#include "models/isa/vector/repeats.h"
#include "models/isa/vector/reserved_ub.h"

namespace ascsim::isa {
namespace {

constexpr std::int64_t kMaxCopyRepeatStride = 4095;

const Definition& kCopy = define({.api = "Copy",
                                  .mnemonic = "vcopy",
                                  .summary = "dst = src, with a mask and strides",
                                  .cost = CostClass::copy,
                                  .on_2201 = kMoved16And32,
                                  .on_3510 = kMoved8To64 | kMovedMinifloats});
const Definition& kCopyCount = define({.api = "Copy",
                                       .mnemonic = "vcopy.count",
                                       .summary = "dst = src, for the first elements",
                                       .cost = CostClass::copy,
                                       .on_3510 = kMoved8To64 | kMovedMinifloats});
const Definition& kBrcb = define({.api = "Brcb",
                                  .mnemonic = "vbrcb",
                                  .summary = "fills one block with each source element",
                                  .cost = CostClass::broadcast,
                                  .on_2201 = kMoved16And32,
                                  .on_3510 = kMoved8To64});
const Definition& kBroadcast = define({.api = "Broadcast",
                                       .mnemonic = "vbroadcast",
                                       .summary = "repeats a tensor along any of up to nine axes",
                                       .cost = CostClass::broadcast,
                                       .on_3510 = TypeSet::any()});

const Constraint& kCopyStrides = constrain(
    {.calls = "Copy", .rule = "dstRepeatSize and srcRepeatSize are at most 4095", .breach = Breach::stop});
const Constraint& kCountedOverlap =
    constrain({.calls = "Copy",
               .rule = "In counter mode, no repeat writes a part of src that is still to be read",
               .kind = Kind::overlap});
const Constraint& kBrcbStride =
    constrain({.calls = "Brcb", .rule = "dstBlkStride is not 0", .breach = Breach::warning});
const Constraint& kBrcbApart =
    constrain({.calls = "Brcb", .rule = "dst and src share no byte", .kind = Kind::overlap});

/// Repeats the `have` bytes at `to` until there are `want`.
void extend(std::uint8_t* to, std::uint64_t have, std::uint64_t want) {
  for (; have < want; have *= 2) std::memcpy(to + have, to, std::min(have, want - have));
}

class MaskedCopy final : public RepeatInstruction, public ReservedUbUse {
 public:
  MaskedCopy(const Definition& definition, DType type, const Strided& dst, const Strided& src,
             const Extent& extent, std::uint32_t lane_bits)
      : RepeatInstruction(definition, type, extent, lane_bits),
        dst_(declare(Mode::write, "dst", dst, lane_bits)),
        src_(declare(Mode::read, "src", src, lane_bits)) {
    check_overlap(dst_, src_, "src");
    if (!repeats_.count_form()) reserved_with_registers = kReservedUbBytes;
  }

  void execute(Memory& memory) const override {
    std::uint8_t lanes[kVectorBytes];
    for (std::uint32_t repeat = 0; repeat < repeats_.count(); ++repeat) {
      src_.load(memory.ub, repeats_, repeat, lanes);
      dst_.store(memory.ub, repeats_, repeat, lanes);
    }
  }

 private:
  Layout dst_, src_;
};

class CountedCopy final : public Instruction, public ReservedUbUse {
 public:
  CountedCopy(DType type, const Strided& dst, const Strided& src, std::uint64_t count, std::uint32_t repeats)
      : Instruction(kCopy, type),
        dst_{dst, count * size_of(type)},
        src_{src, count * size_of(type)},
        repeats_(repeats) {
    for (const Region& region : dst_.regions(repeats)) access(Mode::write, "dst", dst.place, region);
    for (const Region& region : src_.regions(repeats)) access(Mode::read, "src", src.place, region);
    check_overlap();
    reserved_with_registers = kReservedUbBytes;
    work_.repeats = repeats * ceil_div(dst_.bytes, kVectorBytes);
    work_.add(dst_.stream(Mode::write));
    work_.add(src_.stream(Mode::read));
  }

  void execute(Memory& memory) const override {
    const bool dense = dst_.strided.block_stride == 1 && src_.strided.block_stride == 1;
    const std::uint64_t step = dense ? dst_.bytes : kBlockBytes;
    for (std::uint32_t repeat = 0; repeat < repeats_; ++repeat) {
      for (std::uint32_t byte = 0; byte < dst_.bytes; byte += step) {
        std::memmove(memory.ub + dst_.at(repeat, byte), memory.ub + src_.at(repeat, byte),
                     std::min(step, dst_.bytes - byte));
      }
    }
  }

 private:
  /// Whether `writers` repeats from `first` on write what the repeats from `from` on read.
  bool feeds(std::uint32_t first, std::uint32_t writers, std::uint32_t from) const {
    for (Region written : dst_.regions(writers, first)) {
      written.offset += dst_.strided.place.offset;
      for (Region read : src_.regions(repeats_ - from, from)) {
        read.offset += src_.strided.place.offset;
        if (common_bytes(written, read)) return true;
      }
    }
    return false;
  }

  void check_overlap() const {
    if (!feeds(0, repeats_, 0)) return;
    for (std::uint32_t repeat = 0; repeat < repeats_; ++repeat) {
      const bool in_place =
          dst_.at(repeat, 0) == src_.at(repeat, 0) && dst_.strided.block_stride == src_.strided.block_stride;
      if (!feeds(repeat, 1, in_place ? repeat + 1 : repeat)) continue;
      breach(kCountedOverlap,
             fmt::format("Copy: repeat {} writes dst at UB {:#x}, over part of src that is still to be read",
                         repeat, dst_.at(repeat, 0)),
             "write to another buffer");
      return;
    }
  }

  CountedOperand dst_, src_;
  std::uint32_t repeats_;
};

class BlockFill final : public Instruction {
 public:
  BlockFill(DType type, Strided dst, UbRef src, std::uint32_t repeats)
      : Instruction(kBrcb, type), dst_{dst, kVectorBytes}, src_(src.offset) {
    if (dst.block_stride == 0) {
      breach(kBrcbStride, "Brcb: dstBlkStride is 0, which is undefined; it is taken as 1", "write 1");
      dst_.strided.block_stride = 1;
    }
    for (const Region& region : dst_.regions(repeats)) access(Mode::write, "dst", dst.place, region);
    access(Mode::read, "src", src, {.bytes = repeats * kBlocksPerVector * size_of(type)});
    enforce::apart(kBrcbApart, *this, "dst", "src");
    work_.repeats = repeats;
    work_.add(dst_.stream(Mode::write));
  }

  void execute(Memory& memory) const override {
    const std::uint32_t size = size_of(type());
    const std::uint8_t* from = memory.ub + src_;
    for (std::uint32_t repeat = 0; repeat < work_.repeats; ++repeat) {
      for (std::uint32_t byte = 0; byte < kVectorBytes; byte += kBlockBytes, from += size) {
        std::uint8_t* block = memory.ub + dst_.at(repeat, byte);
        move_element(block, from, size);
        extend(block, size, kBlockBytes);
      }
    }
  }

 private:
  CountedOperand dst_;
  std::uint32_t src_;
};

/// The chip runs this as a vector function. It is charged one store for each vector of each output row; rows
/// under half a vector are packed by a gather, which makes it two passes over the output.
class AxisBroadcast final : public Instruction {
 public:
  AxisBroadcast(DType type, UbRef dst, UbRef src, const std::uint32_t* dst_shape,
                const std::uint32_t* src_shape, std::uint32_t rank)
      : Instruction(kBroadcast, type), dst_(dst.offset), src_(src.offset) {
    // Neighbours that both repeat, or both do not, are one axis.
    for (std::uint32_t i = 0; i < rank; ++i) {
      if (dst_shape[i] == 1) continue;
      const bool repeated = src_shape[i] == 1;
      if (rank_ == 0 || axes_[rank_ - 1].repeated != repeated) axes_[rank_++].repeated = repeated;
      axes_[rank_ - 1].extent *= dst_shape[i];
    }
    rank_ = std::max(rank_, 1U);
    std::uint64_t dst_bytes = size_of(type);
    std::uint64_t src_bytes = dst_bytes;
    for (std::uint32_t i = rank_; i-- > 0;) {
      axes_[i].dst_step = dst_bytes;
      axes_[i].src_step = src_bytes;
      dst_bytes *= axes_[i].extent;
      if (!axes_[i].repeated) src_bytes *= axes_[i].extent;
    }
    access(Mode::write, "dst", dst, {.bytes = dst_bytes});
    access(Mode::read, "src", src, {.bytes = src_bytes});
    const std::uint64_t row = axes_[rank_ - 1].extent * size_of(type);
    work_.repeats =
        std::min(dst_bytes / row * ceil_div(row, kVectorBytes), 2 * ceil_div(dst_bytes, kVectorBytes));
  }

  void execute(Memory& memory) const override { expand(memory.ub + dst_, memory.ub + src_, 0); }

 private:
  struct Axis {
    std::uint64_t extent = 1;
    std::uint64_t dst_step = 0;
    std::uint64_t src_step = 0;
    bool repeated = false;
  };

  void expand(std::uint8_t* to, const std::uint8_t* from, std::uint32_t depth) const {
    const Axis& axis = axes_[depth];
    const std::uint64_t distinct = axis.repeated ? 1 : axis.extent;
    if (depth + 1 == rank_) {
      std::memmove(to, from, distinct * axis.dst_step);
    } else {
      for (std::uint64_t i = 0; i < distinct; ++i) {
        expand(to + i * axis.dst_step, from + i * axis.src_step, depth + 1);
      }
    }
    extend(to, distinct * axis.dst_step, axis.extent * axis.dst_step);
  }

  std::uint32_t dst_, src_;
  std::uint32_t rank_ = 0;
  Axis axes_[kMaxBroadcastRank];
};

}  // namespace

void copy(DType type, const Strided& dst, const Strided& src, const Extent& extent) {
  if (extent.form == Extent::Form::count) {
    return issue_unless_empty(
        std::make_unique<MaskedCopy>(kCopyCount, type, dst, src, extent, bits_of(type)));
  }
  enforce::range(kCopyStrides, "Copy", "dstRepeatSize", dst.repeat_stride, 0, kMaxCopyRepeatStride);
  enforce::range(kCopyStrides, "Copy", "srcRepeatSize", src.repeat_stride, 0, kMaxCopyRepeatStride);
  const std::uint32_t lane_bits = 8 * size_of(type);
  if (!core().counter_mode) {
    return issue_unless_empty(std::make_unique<MaskedCopy>(kCopy, type, dst, src, extent, lane_bits));
  }
  enforce::repeat_count("Copy", "repeatTime", extent.repeats);
  const std::uint64_t count = Repeats("Copy", extent, lane_bits).leading_lanes();
  copy_counted(type, dst, src, count, static_cast<std::uint32_t>(extent.repeats));
}

void copy_counted(DType type, const Strided& dst, const Strided& src, std::uint64_t count,
                  std::uint32_t repeats) {
  issue_unless_empty(std::make_unique<CountedCopy>(type, dst, src, count, repeats));
}

void brcb(DType type, const Strided& dst, UbRef src, std::int64_t repeats) {
  enforce::repeat_count("Brcb", "repeatTime", repeats);
  issue_unless_empty(std::make_unique<BlockFill>(type, dst, src, repeats));
}

void broadcast_axes(DType type, UbRef dst, UbRef src, const std::uint32_t* dst_shape,
                    const std::uint32_t* src_shape, std::uint32_t rank) {
  issue(std::make_unique<AxisBroadcast>(type, dst, src, dst_shape, src_shape, rank));
}

}  // namespace ascsim::isa
