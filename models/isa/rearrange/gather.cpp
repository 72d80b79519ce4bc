#include "models/isa/rearrange/gather.h"

#include <fmt/core.h>

#include <vector>

#include "models/isa/bounds.h"
#include "models/isa/fault.h"
#include "models/isa/hardware.h"
#include "models/isa/rearrange/counted_operand.h"
#include "models/isa/rearrange/elements.h"
#include "models/isa/scalar.h"
#include "models/isa/vector/enforce.h"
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

const Constraint& kOffsetUnits = constrain(
    {.calls = "Gather, Gatherb, Scatter",
     .rule = "The base address and each offset are multiples of the element size, or for Gatherb of 32",
     .kind = Kind::misaligned});
const Constraint& kOffsetReach =
    constrain({.calls = "Gather, Scatter",
               .rule = "An offset is below 2^16 for 8-bit elements, and below 2^17 for 16-bit ones",
               .kind = Kind::out_of_bounds,
               .only_on = Arch::dav_3510});
const Constraint& kBytesByCount = constrain({.calls = "Gather, Scatter",
                                             .rule = "8-bit elements have only the form that takes a count",
                                             .kind = Kind::unsupported,
                                             .breach = Breach::stop});
const Constraint& kApart =
    constrain({.calls = "Gather, Gatherb, Scatter",
               .rule = "dst and src share no byte, and dst spares the offsets that are still to be read",
               .kind = Kind::overlap});
const Constraint& kDistinctOffsets =
    constrain({.calls = "Scatter", .rule = "No two offsets are equal", .kind = Kind::overlap});

/// Checks the indexed operand at issue, and returns the bound on what its offsets should reach.
Range checked_bound(const Accessor& who, const Indexed& operand, std::uint32_t unit) {
  const UbRef place = operand.place;
  check_ub(who, place, {place.offset, place.offset}, kBlockBytes);
  if (operand.base % unit != 0) {
    breach(kOffsetUnits,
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
    enforce::at_execution(
        kOffsetUnits, memory,
        fmt::format("has {} as offset {}, but offsets count bytes and must be multiples of {}", offset, index,
                    unit));
  } else if (offset > largest_offset && memory.fault.empty()) {
    enforce::at_execution(kOffsetReach, memory,
                          fmt::format("has {} as offset {}, but for {}-bit elements an offset is at most {}",
                                      offset, index, 8 * unit, largest_offset));
  }
  return operand.place.offset + operand.base + offset;
}

/// The part of an indexed operand's buffer where the instruction's other operands lie; mostly empty.
Range shared_part(const Instruction& instruction, Mode others, UbRef indexed) {
  Range part{UINT64_MAX, 0};
  for (const Access& access : instruction.footprint()) {
    if (access.bound || access.mode != others ||
        !access.hull().overlaps({indexed.buffer_begin, indexed.buffer_end}))
      continue;
    part = {std::min(part.begin, access.region.offset), std::max(part.end, access.end)};
  }
  return enforce::users_call() ? part : Range{};
}

void check_apart(const Instruction& instruction, Memory& memory, const char* operand, std::uint32_t index,
                 Range bytes) {
  if (!memory.fault.empty() || !enforce::meets(instruction, operand, bytes)) return;
  enforce::at_execution(
      kApart, memory,
      fmt::format("reaches UB {:#x} with offset {}, but that is a part of {}", bytes.begin, index, operand));
}

class ElementMove final : public RepeatInstruction {
 public:
  // A repeat has at most 128 lanes, so 8-bit elements fill half of one.
  ElementMove(const Definition& definition, DType type, const Strided& dense, const Indexed& indexed,
              const Extent& extent)
      : RepeatInstruction(definition, type, extent, std::max(bits_of(type), 16U)), indexed_(indexed) {
    const std::uint32_t size = size_of(type);
    if (size == 1 && !repeats_.count_form()) {
      breach(kBytesByCount,
             fmt::format("{} takes {} only in the form with a count", definition.api, name(type)));
    }
    if (hardware().short_gather_offsets && size <= 2) largest_offset_ = (size << 16) - 1;
    const Accessor who{definition.api, gathers() ? "src" : "dst", gathers() ? Mode::read : Mode::write};
    may_access(who.mode, who.operand, checked_bound(who, indexed, size));
    dense_ = declare(gathers() ? Mode::write : Mode::read, gathers() ? "dst" : "src", dense, 8 * size);
    const Layout offsets =
        declare_dense(Mode::read, gathers() ? "srcOffset" : "dstOffset", indexed.offsets, 8 * kOffsetBytes);
    // In place, a lane reads its offset before it writes.
    if (gathers()) check_overlap(dense_, offsets, "srcOffset");
    shared_ = shared_part(*this, gathers() ? Mode::write : Mode::read, indexed.place);
    distinct_ = !gathers() && enforce::users_call();
    if (dense.place.offset == indexed.place.offset + indexed.base && repeats_.count() != 0) {
      breach(kApart,
             fmt::format("{}: dst and src both start at UB {:#x}, and this call allows no overlap",
                         definition.api, dense.place.offset),
             "give dst a buffer of its own");
    }
  }

  void execute(Memory& memory) const override {
    const std::uint32_t size = size_of(type());
    std::uint8_t lanes[kVectorBytes];
    std::vector<bool> written(distinct_ ? memory.ub_bytes / size : 0);
    for (std::uint32_t repeat = 0; repeat < repeats_.count(); ++repeat) {
      if (!gathers()) dense_.load(memory.ub, repeats_, repeat, lanes);
      repeats_.mask(repeat).for_each_run([&](std::uint32_t first, std::uint32_t count) {
        for (std::uint32_t lane = first; lane < first + count; ++lane) {
          const std::uint32_t index = repeat * repeats_.lanes_per_repeat() + lane;
          const std::uint32_t address = address_of(memory, indexed_, index, size, largest_offset_);
          const Range element{address, std::uint64_t{address} + size};
          if (shared_.overlaps(element)) check_shared(memory, index, element);
          if (address / size < written.size()) {
            if (written[address / size] && memory.fault.empty()) {
              enforce::at_execution(
                  kDistinctOffsets, memory,
                  fmt::format("writes UB {:#x} twice, in no defined order: offset {} repeats an earlier one",
                              address, index));
            }
            written[address / size] = true;
          }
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

  void check_shared(Memory& memory, std::uint32_t index, Range element) const {
    check_apart(*this, memory, gathers() ? "dst" : "src", index, element);
    if (!gathers() && element.end > indexed_.offsets.offset + (index + 1) * kOffsetBytes)
      check_apart(*this, memory, "dstOffset", index, element);
  }

  Indexed indexed_;
  Layout dense_;
  std::uint32_t largest_offset_ = UINT32_MAX;
  Range shared_;
  bool distinct_ = false;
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
      breach(kApart,
             fmt::format("Gatherb: dst and src both start at UB {:#x}, and this call allows no overlap",
                         dst.place.offset),
             "give dst a buffer of its own");
    }
    if (repeats > 1) enforce::apart(kApart, *this, "dst", "offset");
    shared_ = shared_part(*this, Mode::write, src.place);
    work_.repeats = repeats;
    work_.add(dst_.stream(Mode::write));
  }

  void execute(Memory& memory) const override {
    for (std::uint32_t i = 0; i < work_.repeats * kBlocksPerVector; ++i) {
      const std::uint32_t address = address_of(memory, src_, i, kBlockBytes, UINT32_MAX);
      const Range block{address, std::uint64_t{address} + kBlockBytes};
      if (shared_.overlaps(block)) check_apart(*this, memory, "dst", i, block);
      std::memmove(memory.ub + dst_.at(i / kBlocksPerVector, i % kBlocksPerVector * kBlockBytes),
                   memory.touch(Mode::read, address, kBlockBytes), kBlockBytes);
    }
  }

 private:
  CountedOperand dst_;
  Indexed src_;
  Range shared_;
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
  enforce::repeat_count("Gatherb", "repeatTime", repeats);
  issue_unless_empty(std::make_unique<BlockGather>(type, dst, src, repeats));
}

}  // namespace ascsim::isa
