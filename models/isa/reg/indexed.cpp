#include "models/isa/reg/indexed.h"

#include <fmt/core.h>

#include <algorithm>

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

void store_elements(const RegisterOp& op, const Operands& operands) {
  const auto layout = std::bit_cast<Layout>(op.scalar);
  Joined joined(operands);
  const Byte* const data = joined.next(layout.data.paired(), lane_bytes(op));
  for_each_address(op, layout, joined, [&](std::uint32_t lane, std::uint64_t address) {
    operands.ub.store(address, data + lane * layout.data.element_bytes, layout.ub_element_bytes);
  });
}

void load_indexed_blocks(const RegisterOp& op, const Operands& operands) {
  const Mask mask(operands.source[1], lane_bytes(op));
  std::memset(operands.result[0], 0, kVectorBytes);
  for (std::uint32_t block = 0; block < kBlocksPerVector; ++block) {
    if (!mask.any_in_block(block)) continue;
    const std::uint64_t offset = element<std::uint32_t>(operands.source[0], block);
    Memory& memory = operands.ub.memory();
    if (offset % kBlockBytes != 0 && memory.fault.empty()) {
      memory.fault_kind = Kind::misaligned;
      memory.fault =
          fmt::format("Reg::GatherB: index {} is {}, which is not a multiple of 32 bytes", block, offset);
    }
    operands.ub.load(op.address + offset, operands.result[0] + block * kBlockBytes, kBlockBytes);
  }
}

[[noreturn]] void reject_index(const Definition& definition, Shape shape, Shape index_shape,
                               const char* wanted) {
  stop(Kind::unsupported, fmt::format("{} of {} takes {} indices, not {}", definition.api, name(shape.type),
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
    stop(Kind::unsupported, fmt::format("Reg::Gather cannot put {}-byte elements in a register of {}",
                                        element_bytes, name(shape.type)));
  }
  recording.use_index(index_shape, index, mask);
  recording.define_all(dst, shape);
}

void gather_blocks(Shape shape, Register& dst, const void* base, Shape index_shape, const Register& index,
                   const Register& mask) {
  Recording recording(kGatherBlocks, shape.type, load_indexed_blocks, ASCSIM_CALLER, shape.lane_bytes());
  if (index_shape.element_bytes != 4) reject_index(kGatherBlocks, shape, index_shape, "uint32_t");
  if (shape.paired()) stop(Kind::unsupported, "Reg::GatherB takes only RegTraitNumOne");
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
