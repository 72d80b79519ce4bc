#include "models/isa/reg/indexed.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/isa/reg/support.h"

namespace ascsim::isa::reg {
namespace {

const Definition& kGather =
    instruction("Reg::Gather", "vgather2", "loads elements by index", CostClass::gather,
                kInt16 | kInt32 | kInt64 | kFloats | kBfloat, Unit::vf_load);
const Definition& kGatherBlocks = instruction("Reg::GatherB", "vgatherb", "loads blocks by byte offset",
                                              CostClass::gather_block, TypeSet::any(), Unit::vf_load);
const Definition& kScatter = instruction("Reg::Scatter", "vscatter", "stores elements by index",
                                         CostClass::scatter, kReals, Unit::vf_store);

const Constraint& kIndexType = constrain(
    {.calls = "Reg::Gather, Reg::GatherB, Reg::Scatter",
     .rule = "Indices are 16 bits wide for 8- and 16-bit elements, 32 for 32-bit elements and for GatherB,"
             " and 32 or 64 for 64-bit elements, with one for each element",
     .kind = Kind::unsupported,
     .breach = Breach::stop,
     .only_on = Arch::dav_3510});
const Constraint& kGatherWidth =
    constrain({.calls = "Reg::Gather",
               .rule = "The register has elements as wide as those in UB, or 16 bits wide for 8-bit ones",
               .kind = Kind::unsupported,
               .breach = Breach::stop,
               .only_on = Arch::dav_3510});
const Constraint& kBlockOffset = constrain({.calls = "Reg::GatherB, asc_gather_datablock",
                                            .rule = "Each offset is a multiple of 32 bytes",
                                            .kind = Kind::misaligned,
                                            .only_on = Arch::dav_3510});
const Constraint& kBlocksSingle = constrain({.calls = "Reg::GatherB",
                                             .rule = "The register is RegTraitNumOne",
                                             .kind = Kind::unsupported,
                                             .breach = Breach::stop,
                                             .only_on = Arch::dav_3510});
const Constraint& kDistinctPlaces =
    constrain({.calls = "Reg::Scatter, asc_scatter",
               .rule = "No two active lanes with different values share an index",
               .only_on = Arch::dav_3510});
const Constraint& kDistinctIndices =
    constrain({.calls = "Reg::Scatter, asc_scatter",
               .rule = "No two active lanes share an index, even if their values are equal",
               .kind = Kind::non_portable,
               .breach = Breach::warning,
               .only_on = Arch::dav_3510});

/// A kernel's `scalar`.
struct Layout {
  Shape data;
  Shape index;
  std::uint8_t ub_element_bytes = 0;
  std::uint8_t lanes = 0;
};

/// Calls `body(lane, address)` for each active lane.
template <class Body>
void for_each_address(const RegisterOp& op, const Layout& layout, Joined& sources, Body&& body) {
  const Byte* const index = sources.next(layout.index.paired(), layout.index.lane_bytes());
  const Mask mask(sources.next(), lane_bytes(op));
  for (std::uint32_t lane = 0; lane < layout.lanes; ++lane) {
    if (!mask[lane]) continue;
    // A 64-bit index must not wrap round into UB.
    const auto place =
        std::min<std::uint64_t>(element_bits(index, lane, layout.index.element_bytes), UINT32_MAX);
    body(lane, op.address + place * layout.ub_element_bytes);
  }
}

void load_elements(const RegisterOp& op, const Operands& operands) {
  const auto layout = std::bit_cast<Layout>(op.scalar);
  Joined joined(operands);
  Byte* const result = joined.result(layout.data.paired());
  std::memset(result, 0, layout.data.registers * kVectorBytes);
  for_each_address(op, layout, joined, [&](std::uint32_t lane, std::uint64_t address) {
    operands.ub.load(address, result + lane * layout.data.element_bytes, layout.ub_element_bytes);
  });
  joined.finish(layout.data.paired(), lane_bytes(op));
}

/// Finds the lanes of one instruction that have the same address.
class Collisions {
 public:
  /// Returns the first lane with this address, which may be `lane` itself.
  std::uint32_t first_at(std::uint64_t address, std::uint32_t lane) {
    addresses_[lane] = address;
    auto slot = static_cast<std::uint8_t>(address * 0x9e3779b97f4a7c15 >> 56);
    while (slots_[slot] != 0 && addresses_[slots_[slot] - 1] != address) ++slot;
    if (slots_[slot] == 0) slots_[slot] = static_cast<std::uint8_t>(lane + 1);
    return slots_[slot] - 1U;
  }

 private:
  std::uint64_t addresses_[kVectorBytes / 2];  // by lane
  std::uint8_t slots_[256]{};                  // a hash table of lanes, counted from 1
};

void store_elements(const RegisterOp& op, const Operands& operands) {
  const auto layout = std::bit_cast<Layout>(op.scalar);
  Joined joined(operands);
  const Byte* const data = joined.next(layout.data.paired(), lane_bytes(op));
  const auto value = [&](std::uint32_t lane) { return data + lane * layout.data.element_bytes; };
  Collisions collisions;
  bool reported[2] = {};
  for_each_address(op, layout, joined, [&](std::uint32_t lane, std::uint64_t address) {
    operands.ub.store(address, value(lane), layout.ub_element_bytes);
    const std::uint32_t first = collisions.first_at(address, lane);
    if (first == lane) return;
    const bool equal = std::memcmp(value(first), value(lane), layout.ub_element_bytes) == 0;
    if (std::exchange(reported[equal ? 1 : 0], true)) return;
    operands.ub.breach(equal ? kDistinctIndices : kDistinctPlaces,
                       fmt::format("Reg::Scatter: lanes {} and {} both have index {}{}", first, lane,
                                   (address - op.address) / layout.ub_element_bytes,
                                   equal ? "" : ", and the chip may keep the value of either"));
  });
}

void load_indexed_blocks(const RegisterOp& op, const Operands& operands) {
  const Mask mask(operands.source[1], lane_bytes(op));
  std::memset(operands.result[0], 0, kVectorBytes);
  for (std::uint32_t block = 0; block < kBlocksPerVector; ++block) {
    if (!mask.any_in_block(block)) continue;
    const std::uint64_t offset = element<std::uint32_t>(operands.source[0], block);
    if (offset % kBlockBytes != 0) {
      operands.ub.breach(
          kBlockOffset,
          fmt::format("Reg::GatherB: index {} is {}, which is not a multiple of 32 bytes", block, offset));
    }
    operands.ub.load(op.address + offset, operands.result[0] + block * kBlockBytes, kBlockBytes);
  }
}

void reject_index(const Definition& definition, Shape shape, Shape index_shape, const char* wanted) {
  breach(kIndexType, fmt::format("{} of {} takes {} indices, not {}", definition.api, name(shape.type),
                                 wanted, name(index_shape.type)));
}

class Indexed : public Recording {
 public:
  Indexed(const Definition& definition, RegisterKernel kernel, Shape shape, const void* base,
          std::uint32_t ub_element_bytes, Shape index_shape, const Register& variable, const void* caller)
      : Recording(definition, shape.type, kernel, caller, shape.lane_bytes()) {
    const bool fits = shape.element_bytes == 8
                          ? index_shape.element_bytes >= 4 && index_shape.lanes() >= shape.lanes()
                          : index_shape.element_bytes == shape.element_bytes;
    if (!fits) {
      reject_index(definition, shape, index_shape, shape.element_bytes == 2 ? "uint16_t" : "uint32_t");
    }
    op().scalar =
        std::bit_cast<std::uint64_t>(Layout{shape, index_shape, static_cast<std::uint8_t>(ub_element_bytes),
                                            static_cast<std::uint8_t>(shape.lanes())});
    at(base, rest_of_ub(base, definition), kBlockBytes, variable);
  }

  void use_index(Shape index_shape, const Register* index, const Register& mask) {
    use_all(index, index_shape);
    if (index_shape.lane_bytes() == lane_bytes(op())) {
      gate(mask, Flow::any);
    } else {
      use(mask);
    }
  }
};

}  // namespace

void gather(Shape shape, Register* dst, const void* base, std::uint32_t element_bytes, Shape index_shape,
            const Register* index, const Register& mask) {
  Indexed recording(kGather, load_elements, shape, base, element_bytes, index_shape, *dst, ASCSIM_CALLER);
  if (std::max(element_bytes, 2U) != shape.element_bytes) {
    breach(kGatherWidth, fmt::format("Reg::Gather cannot put {}-byte elements in a register of {}",
                                     element_bytes, name(shape.type)));
  }
  recording.use_index(index_shape, index, mask);
  recording.define_all(dst, shape);
}

void gather_blocks(Shape shape, Register& dst, const void* base, Shape index_shape, const Register& index,
                   const Register& mask) {
  Recording recording(kGatherBlocks, shape.type, load_indexed_blocks, ASCSIM_CALLER, shape.lane_bytes());
  if (index_shape.element_bytes != 4) reject_index(kGatherBlocks, shape, index_shape, "uint32_t");
  if (shape.paired()) breach(kBlocksSingle, "Reg::GatherB takes only RegTraitNumOne");
  recording.at(base, rest_of_ub(base, kGatherBlocks), kBlockBytes, dst).use(index).use(mask).define(dst);
}

void scatter(Shape shape, void* base, const Register* src, Shape index_shape, const Register* index,
             const Register& mask) {
  const std::uint32_t ub_element_bytes = shape.element_bytes;
  if (ub_element_bytes == 1) shape.element_bytes = 2;  // only the even 8-bit elements are stored
  Indexed recording(kScatter, store_elements, shape, base, ub_element_bytes, index_shape, *src,
                    ASCSIM_CALLER);
  recording.use_all(src, shape);
  recording.use_index(index_shape, index, mask);
}

}  // namespace ascsim::isa::reg
