// The compiler's built-ins whose arguments differ from those of the C API's function for the instruction.
#include "ascsim/api/intrinsics.h"

#include <fmt/core.h>

#include "models/isa/fault.h"
#include "models/isa/rearrange/gather.h"
#include "sim/library/c_api/scope.h"

namespace ascsim::api::raw {
namespace {

using c_api::Operand;
using c_api::Scope;

template <class Field = std::uint16_t>
isa::Strided strided(const Scope& in, const Operand& operand) {
  return {in.ub(operand.pointer), narrow<Field>("a block stride", operand.block_stride),
          narrow<Field>("a repeat stride", operand.repeat_stride)};
}

}  // namespace

void select(AscendC::SELMODE mode, std::int64_t repeats, Operand dst, Operand src0, Operand third) {
  using enum AscendC::SELMODE;
  const Scope in({"vsel"});
  if (mode > VSEL_TENSOR_TENSOR_MODE)
    stop(Kind::bad_argument,
         fmt::format("vsel: the mode is {}, but it is 0, 1 or 2", static_cast<int>(mode)));
  const auto lanes = [&](const Operand& operand) {
    return isa::Argument{operand.kind, operand.type, strided<std::uint8_t>(in, operand)};
  };
  isa::Argument bits;
  isa::Argument src1 = lanes(third);
  if (mode == VSEL_TENSOR_SCALAR_MODE) {
    std::swap(bits, src1);
    bits.type = DType::u8;
  }
  isa::select(static_cast<isa::SelectMode>(mode), c_api::repeated(repeats), lanes(dst), bits, lanes(src0),
              src1);
}

void pack(std::uint32_t repeats, void* dst, Operand src, std::uint8_t pattern, Operand bits) {
  const Scope in({"vreducev2"});
  const isa::CoreState& core = isa::core();
  const isa::GatherMaskArgs args{.type = src.type,
                                 .dst = in.ub(dst),
                                 .src = strided(in, src),
                                 .counter_mode = core.counter_mode,
                                 .count = static_cast<std::uint32_t>(core.mask[0]),
                                 .repeats = repeats};
  if (pattern != 0) return isa::gather_mask(args, pattern);
  isa::gather_mask(args, in.ub(bits.pointer), bits.type, bits.repeat_stride);
}

std::int64_t packed_count() {
  const Scope in({"get_rsvd_cnt"});
  return static_cast<std::int64_t>(isa::read_kept_count());
}

void gather(std::int64_t repeats, Operand dst, const void* offsets, std::uint32_t base) {
  const Scope in({"vgather"});
  const std::uint32_t within_block = base % kBlockBytes;
  isa::gather(dst.type, strided(in, dst), {isa::UbRef::at(base - within_block), in.ub(offsets), within_block},
              c_api::repeated(repeats));
}

void broadcast_blocks(std::int64_t repeats, Operand dst, const void* src) {
  const Scope in({"vbrcb"});
  isa::brcb(dst.type, strided(in, dst), in.ub(src), repeats);
}

void move_compare_register(const void* ub, Mode mode) {
  const Scope in({mode == Mode::read ? "set_cmpmask" : "get_cmpmask"});
  if (mode == Mode::read) return isa::set_compare_register(in.ub(ub));
  isa::get_compare_register(in.ub(ub), DType::u8);
}

}  // namespace ascsim::api::raw
