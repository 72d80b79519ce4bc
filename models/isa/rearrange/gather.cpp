#include "models/isa/rearrange/gather.h"

#include <fmt/core.h>

#include "models/isa/bounds.h"
#include "models/isa/fault.h"
#include "models/isa/rearrange/counted_operand.h"
#include "models/isa/rearrange/elements.h"
#include "models/isa/scalar.h"
#include "models/isa/vector/repeats.h"

namespace ascsim::isa {
namespace {

constexpr std::uint32_t kOffsetBytes = 4;

const Definition& kGather = define({.api = "Gather",
                                    .mnemonic = "vgather",
                                    .summary = "dst[i] = the element of src at byte offset[i]",
                                    .cost = CostClass::gather,
                                    .on_2201 = kMoved16And32,
                                    .on_3510 = kMoved8To64});
const Definition& kScatter = define({.api = "Scatter",
                                     .mnemonic = "vscatter",
                                     .summary = "the element of dst at byte offset[i] = src[i]",
                                     .cost = CostClass::scatter,
                                     .on_3510 = kMoved8To64});
const Definition& kGatherb = define({.api = "Gatherb",
                                     .mnemonic = "vgatherb",
                                     .summary = "block i of dst = the block of src at byte offset[i]",
                                     .cost = CostClass::gather_block,
                                     .on_2201 = {DType::u16, DType::u32},
                                     .on_3510 = kMoved8To64});

/// Checks the indexed operand at issue, and returns the bound on what its offsets should reach.
Range checked_bound(const Accessor& who, const Indexed& operand, std::uint32_t unit) {
  const UbRef place = operand.place;
  check_ub(who, place, {place.offset, place.offset}, kBlockBytes);
  if (operand.base % unit != 0) {
    error(Kind::misaligned,
          fmt::format("{}: {}BaseAddr is {}, not a multiple of the element's {} bytes", who.api, who.operand,
                      operand.base, unit),
          "the base address counts bytes, not elements");
  }
  return {place.buffer_begin, place.buffer_end};
}

/// The address of item `index`. It wraps at 32 bits, so an offset may be negative.
std::uint32_t address_of(Memory& memory, const Indexed& operand, std::uint32_t index, std::uint32_t unit,
                         std::uint32_t largest_offset) {
  const auto offset = load_element<std::uint32_t>(memory.ub + operand.offsets.offset + index * kOffsetBytes);
  if (offset % unit != 0 && memory.fault.empty()) {
    memory.fault_kind = Kind::misaligned;
    memory.fault = fmt::format("has {} as offset {}, but offsets count bytes and must be multiples of {}",
                               offset, index, unit);
  } else if (offset > largest_offset && memory.fault.empty()) {
    memory.fault = fmt::format("has {} as offset {}, but for {}-bit elements an offset is at most {}", offset,
                               index, 8 * unit, largest_offset);
  }
  return operand.place.offset + operand.base + offset;
}

class ElementMove final : public RepeatInstruction {
 public:
  // A repeat has at most 128 lanes, so 8-bit elements fill half of one.
  ElementMove(const Definition& definition, DType type, const Strided& dense, const Indexed& indexed,
              const Extent& extent)
      : RepeatInstruction(definition, type, extent, std::max(bits_of(type), 16U)), indexed_(indexed) {
    const std::uint32_t size = size_of(type);
    if (size == 1 && !repeats_.count_form()) {
      stop(Kind::unsupported,
           fmt::format("{} takes {} only in the form with a count", definition.api, name(type)));
    }
    if (core().arch == Arch::dav_3510 && size <= 2) largest_offset_ = (size << 16) - 1;
    const Accessor who{definition.api, gathers() ? "src" : "dst", gathers() ? Mode::read : Mode::write};
    may_access(who.mode, who.operand, checked_bound(who, indexed, size));
    dense_ = declare(gathers() ? Mode::write : Mode::read, gathers() ? "dst" : "src", dense, 8 * size);
    declare_dense(Mode::read, gathers() ? "srcOffset" : "dstOffset", indexed.offsets, 8 * kOffsetBytes);
    if (dense.place.offset == indexed.place.offset + indexed.base && repeats_.count() != 0) {
      error(Kind::overlap,
            fmt::format("{}: dst and src both start at UB {:#x}, and this call allows no overlap",
                        definition.api, dense.place.offset),
            "give dst a buffer of its own");
    }
  }

  void execute(Memory& memory) const override {
    const std::uint32_t size = size_of(type());
    std::uint8_t lanes[kVectorBytes];
    for (std::uint32_t repeat = 0; repeat < repeats_.count(); ++repeat) {
      if (!gathers()) dense_.load(memory.ub, repeats_, repeat, lanes);
      repeats_.mask(repeat).for_each_run([&](std::uint32_t first, std::uint32_t count) {
        for (std::uint32_t lane = first; lane < first + count; ++lane) {
          const std::uint32_t address = address_of(
              memory, indexed_, repeat * repeats_.lanes_per_repeat() + lane, size, largest_offset_);
          if (gathers()) {
            move_element(lanes + lane * size, memory.touch(Mode::read, address, size), size);
          } else {
            move_element(touch_within(memory, indexed_.place, address, size), lanes + lane * size, size);
          }
        }
      });
      if (gathers()) dense_.store(memory.ub, repeats_, repeat, lanes);
    }
  }

 private:
  bool gathers() const { return &definition() == &kGather; }

  Indexed indexed_;
  Layout dense_;
  std::uint32_t largest_offset_ = UINT32_MAX;
};

class BlockGather final : public Instruction {
 public:
  BlockGather(DType type, const Strided& dst, const Indexed& src, std::uint32_t repeats)
      : Instruction(kGatherb, type), dst_{dst, kVectorBytes}, src_(src) {
    dst_.strided.block_stride = std::max(dst.block_stride, 1U);
    for (const Region& region : dst_.regions(repeats)) access(Mode::write, "dst", dst.place, region);
    access(Mode::read, "offset", src.offsets, {.bytes = repeats * kBlocksPerVector * kOffsetBytes});
    may_access(Mode::read, "src", checked_bound({"Gatherb", "src", Mode::read}, src, kBlockBytes));
    if (dst.place.offset == src.place.offset && repeats != 0) {
      error(Kind::overlap,
            fmt::format("Gatherb: dst and src both start at UB {:#x}, and this call allows no overlap",
                        dst.place.offset),
            "give dst a buffer of its own");
    }
    work_.repeats = repeats;
    work_.add(dst_.stream(Mode::write));
  }

  void execute(Memory& memory) const override {
    for (std::uint32_t i = 0; i < work_.repeats * kBlocksPerVector; ++i) {
      const std::uint32_t address = address_of(memory, src_, i, kBlockBytes, UINT32_MAX);
      std::memmove(memory.ub + dst_.at(i / kBlocksPerVector, i % kBlocksPerVector * kBlockBytes),
                   memory.touch(Mode::read, address, kBlockBytes), kBlockBytes);
    }
  }

 private:
  CountedOperand dst_;
  Indexed src_;
};

}  // namespace

std::uint8_t* touch_within(Memory& memory, UbRef dst, std::uint64_t offset, std::uint32_t bytes) {
  if (!Range{dst.buffer_begin, dst.buffer_end}.covers({offset, offset + bytes}) && memory.fault.empty()) {
    memory.fault = fmt::format("writes dst at UB [{:#x}, {:#x}), outside its buffer at [{:#x}, {:#x})",
                               offset, offset + bytes, dst.buffer_begin, dst.buffer_end);
  }
  return memory.touch(Mode::write, offset, bytes);
}

void gather(DType type, const Strided& dst, const Indexed& src, const Extent& extent) {
  issue_unless_empty(std::make_unique<ElementMove>(kGather, type, dst, src, extent));
}

void scatter(DType type, const Indexed& dst, const Strided& src, const Extent& extent) {
  issue_unless_empty(std::make_unique<ElementMove>(kScatter, type, src, dst, extent));
}

void gather_blocks(DType type, const Strided& dst, const Indexed& src, std::int64_t repeats) {
  require_range("Gatherb", "repeatTime", repeats, 0, UINT8_MAX);
  issue_unless_empty(std::make_unique<BlockGather>(type, dst, src, repeats));
}

}  // namespace ascsim::isa
