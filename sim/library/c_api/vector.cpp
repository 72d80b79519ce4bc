#include "ascsim/c_api/vector.h"

#include <fmt/core.h>

#include <algorithm>

#include "ascsim/api/narrow.h"
#include "models/isa/constraint.h"
#include "models/isa/fault.h"
#include "models/isa/issuer.h"
#include "models/isa/rearrange/copy.h"
#include "models/isa/rearrange/gather.h"
#include "models/isa/rearrange/gather_mask.h"
#include "models/isa/rearrange/sort.h"
#include "sim/library/c_api/scope.h"

namespace ascsim::c_api {
namespace {

using isa::Breach;
using isa::constrain;
using isa::Constraint;

const Constraint& kListPair =
    constrain({.calls = "asc_transto5hd_b8, _b16, _b32",
               .rule = "dst and src each name an even VA register, and that and the next are set",
               .breach = Breach::stop});

/// dav-3510 has these functions only for registers.
class VectorScope : public Scope {
 public:
  explicit VectorScope(CallInfo call) : Scope(call, &Capabilities::memory_instructions) {}

  /// `Field` holds a stride on the chip.
  template <class Field = std::uint16_t>
  isa::Strided strided(const Operand& operand) const {
    return {ub(operand.pointer), api::narrow<Field>("a block stride", operand.block_stride),
            api::narrow<Field>("a repeat stride", operand.repeat_stride)};
  }
  /// An instruction with two tensors as sources has shorter fields.
  isa::Argument operator()(const Operand& operand, const Operand& second_source = {}) const {
    if (operand.kind != isa::Argument::Kind::lanes) return {operand.kind, operand.type, {}, operand.value};
    const bool binary = second_source.kind == isa::Argument::Kind::lanes;
    return {operand.kind, operand.type, binary ? strided<std::uint8_t>(operand) : strided(operand)};
  }
};

/// The VA registers, eight blocks each. A transpose reads an even one and the next.
struct BlockLists {
  static constexpr int kBlocks = isa::kTransposedBlocks / 2;

  isa::UbRef blocks[(VA7 + 1) * kBlocks];

  const isa::UbRef* pair(CallInfo call, ub_addr8_t first) const {
    const isa::UbRef* const list = blocks + std::ptrdiff_t{first} * kBlocks;
    if (first % 2 != 0 || list[0].buffer_end == 0 || list[kBlocks].buffer_end == 0) {
      breach(kListPair,
             fmt::format("{}: VA{} does not start a pair of registers that are set", call.name, int{first}),
             "name VA0, VA2, VA4 or VA6, and set it and the next with asc_set_va_reg");
    }
    return list;
  }
};

}  // namespace

void compute(CallInfo call, isa::Arithmetic instruction, Lanes lanes, Operand dst, Operand a, Operand b) {
  const VectorScope in(call);
  isa::arithmetic(instruction, lanes, in(dst, b), in(a, b), in(b, b));
}

void compute(CallInfo call, isa::Relation relation, Lanes lanes, Operand dst, Operand a, Operand b) {
  const VectorScope in(call);
  isa::compare(relation, lanes, in(dst, b), in(a, b), in(b, b));
}

void compute(CallInfo call, isa::SelectMode mode, Lanes lanes, Operand dst, Operand a, Operand b) {
  const VectorScope in(call);
  if (static_cast<int>(mode) > 2) {
    stop(Kind::bad_argument,
         fmt::format("{}: the mode is {}, but it is 0, 1 or 2", call.name, static_cast<int>(mode)));
  }
  isa::Argument bits;
  isa::Argument src1 = in(b, b);
  if (mode == isa::SelectMode::scalar) {
    std::swap(bits, src1);
    bits.type = DType::u8;
  }
  isa::select(mode, lanes, in(dst, b), bits, in(a, b), src1);
}

void compute(CallInfo call, numbers::Round rounding, Lanes lanes, Operand dst, Operand src) {
  const VectorScope in(call);
  isa::cast(lanes, in(dst), in(src), rounding);
}

void compute(CallInfo call, Dequantise form, Lanes lanes, Operand dst, Operand src) {
  const VectorScope in(call);
  isa::cast_dequantise(lanes, in(dst), in(src),
                       form == Dequantise::low_per_lane || form == Dequantise::high_per_lane,
                       form == Dequantise::high || form == Dequantise::high_per_lane);
}

void compute(CallInfo call, Copy /*instruction*/, Lanes lanes, Operand dst, Operand src) {
  const VectorScope in(call);
  if (lanes.form == Lanes::Form::count) {
    isa::copy_counted(dst.type, in.strided(dst), in.strided(src), lanes.value, 1);
  } else {
    isa::copy(dst.type, in.strided(dst), in.strided(src), lanes);
  }
}

void compute(CallInfo call, Reduce form, Lanes lanes, Operand dst, Operand src) {
  const VectorScope in(call);
  isa::reduce_parts({.part = form.part,
                     .reduction = form.reduction,
                     .dst_type = dst.type,
                     .src_type = src.type,
                     .dst = in.ub(dst.pointer),
                     .src = in.ub(src.pointer),
                     .extent = lanes,
                     .dst_repeat_stride = static_cast<std::int32_t>(dst.repeat_stride),
                     .src_block_stride = static_cast<std::int32_t>(src.block_stride),
                     .src_repeat_stride = static_cast<std::int32_t>(src.repeat_stride),
                     .order = form.order});
}

void duplicate(CallInfo call, Lanes lanes, Operand dst, Operand value) {
  const VectorScope in(call);
  isa::duplicate(lanes, in(dst), in(value));
}

void brcb(CallInfo call, std::int64_t repeats, Operand dst, const void* src) {
  const VectorScope in(call);
  isa::brcb(dst.type, in.strided(dst), in.ub(src), repeats);
}

void gather(CallInfo call, Lanes lanes, Operand dst, const void* src, const void* offsets) {
  const VectorScope in(call);
  isa::gather(dst.type, in.strided(dst), {in.ub(src), in.ub(offsets)}, lanes);
}

void gather(CallInfo call, Lanes lanes, Operand dst, std::uint32_t base, const void* offsets) {
  const VectorScope in(call);
  const std::uint32_t skew = base % kBlockBytes;
  isa::gather(dst.type, in.strided(dst), {isa::UbRef::at(base - skew), in.ub(offsets), skew}, lanes);
}

void gather_blocks(CallInfo call, std::uint32_t repeats, Operand dst, const void* src, const void* offsets) {
  const VectorScope in(call);
  isa::gather_blocks(dst.type, in.strided(dst), {in.ub(src), in.ub(offsets)}, repeats);
}

void gather_mask(CallInfo call, Lanes lanes, void* dst, Operand src, std::uint8_t pattern, Operand bits) {
  const VectorScope in(call);
  const bool counted = lanes.form == Lanes::Form::count;
  const isa::CoreState& core = isa::core();
  const isa::GatherMaskArgs args{
      .type = src.type,
      .dst = in.ub(dst),
      .src = in.strided(src),
      .counter_mode = call.built_in ? core.counter_mode : counted,
      .count = static_cast<std::uint32_t>(call.built_in ? core.mask[0] : lanes.value),
      .repeats = counted ? 1 : static_cast<std::uint32_t>(lanes.repeats)};
  if (pattern == 0) {
    isa::gather_mask(args, in.ub(bits.pointer), bits.type, bits.repeat_stride);
  } else {
    isa::gather_mask(args, pattern);
  }
}

void sort(CallInfo call, std::int32_t repeats, Operand dst, const void* scores, const void* indices) {
  const Scope in(call);
  isa::sort32(dst.type, in.ub(dst.pointer), in.ub(scores), in.ub(indices), repeats);
}

void merge(CallInfo call, std::uint32_t repeats, Operand dst, const void* const* queues,
           const std::uint16_t (&lengths)[4], bool stop_when_exhausted, std::uint16_t valid_bits) {
  const Scope in(call);
  isa::MergeArgs args;
  args.type = dst.type;
  args.dst = in.ub(dst.pointer);
  args.stop_when_exhausted = stop_when_exhausted;
  args.valid_bits = valid_bits;
  args.repeats = repeats;
  for (int i = 0; i < isa::kMergeQueues; ++i) {
    if ((valid_bits >> i & 1) != 0) args.queues[i] = in.ub(queues[i]);
    args.lengths[i] = lengths[i];
  }
  isa::merge_sort(args);
}

void transpose(CallInfo call, Operand dst, const void* src) {
  const Scope in(call);
  isa::transpose(dst.type, in.ub(dst.pointer), in.ub(src));
}

void set_block_list(ub_addr8_t list, const void* const* blocks) {
  const Scope in({"asc_set_va_reg"});
  std::transform(blocks, blocks + BlockLists::kBlocks,
                 isa::block_local<BlockLists>().blocks + std::ptrdiff_t{list} * BlockLists::kBlocks,
                 [&](const void* block) { return in.ub(block); });
}

void transpose_blocks(CallInfo call, ub_addr8_t dst, ub_addr8_t src, const isa::BlockTransposeArgs& args) {
  const Scope in(call);
  const BlockLists& lists = isa::block_local<BlockLists>();
  isa::transpose_blocks(args, lists.pair(call, dst), lists.pair(call, src));
}

void move_compare_register(CallInfo call, const void* ub, Mode mode) {
  const VectorScope in(call);
  if (mode == Mode::read) return isa::set_compare_register(in.ub(ub));
  isa::get_compare_register(in.ub(ub), DType::u8);
}

void set_dequantisation(void* table, const float* scales, const std::int16_t* offsets,
                        const bool* is_signed) {
  const VectorScope in({"asc_set_deq_scale"});
  isa::set_dequantisation(in.ub(table), DType::u64, scales, offsets, is_signed);
}

void read_extreme(CallInfo call, DType type, void* value, std::uint32_t& index) {
  const VectorScope in(call);
  isa::read_extreme_registers(type, value, nullptr);
  index = static_cast<std::uint32_t>(isa::vector_results().extreme_index);
}

std::int64_t read_kept_count(CallInfo call) {
  const Scope in(call);
  return static_cast<std::int64_t>(isa::read_kept_count());
}

void read_merged_counts(std::uint16_t* counts) {
  constexpr CallInfo kCall{"asc_get_vms4_sr"};
  const Scope in(kCall);
  std::ranges::copy(isa::read_merged_counts(kCall.name), counts);
}

}  // namespace ascsim::c_api
