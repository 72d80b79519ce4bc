#include "models/isa/reg/masks.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/isa/modes.h"
#include "models/isa/reg/plain_forms.h"
#include "models/isa/reg/support.h"
#include "models/isa/scalar.h"

namespace ascsim::isa::reg {
namespace {

constexpr TypeSet k16And32Bits = kInt16 | kInt32 | kFloats | kBfloat | TypeSet{DType::c32};

const Definition& kCreate =
    instruction("Reg::CreateMask", "pset", "a mask with a fixed pattern", CostClass::mask_create);
const Definition& kUpdate =
    instruction("Reg::UpdateMask", "plt", "a mask of the first n lanes", CostClass::mask_create);
const Definition& kMove = instruction("Reg::MoveMask", "movp", "the mask that SetVectorMask set",
                                      CostClass::mask_create, k16And32Bits);
const Definition& kFromVector =
    instruction("Reg::MaskGenWithRegTensor", "movvp", "a mask from a vector's bits", CostClass::mask_create,
                k16And32Bits);

const Definition& on_masks(const char* api, const char* mnemonic, const char* summary) {
  return instruction(api, mnemonic, summary, CostClass::mask_logic);
}

const Definition* const kLogic[] = {
    &on_masks("Reg::And", "pand", "src0 & src1, of masks"),
    &on_masks("Reg::Or", "por", "src0 | src1, of masks"),
    &on_masks("Reg::Xor", "pxor", "src0 ^ src1, of masks"),
    &on_masks("Reg::Not", "pnot", "~src, of a mask"),
    &on_masks("Reg::Move", "pmov", "copies a mask"),
    &on_masks("Reg::Select", "psel", "mask ? src0 : src1, of masks"),
};
const Definition& kPack = on_masks("Reg::Pack", "ppack", "the even bits of a mask");
const Definition& kUnpack = on_masks("Reg::UnPack", "punpack", "half of a mask, spread over the even bits");
const Definition& kInterleave = on_masks("Reg::Interleave", "pintlv", "alternates the lanes of two masks");
const Definition& kDeinterleave =
    on_masks("Reg::DeInterleave", "pdintlv", "the even and the odd lanes of two masks");

const Constraint& kPatterns = constrain({.calls = "Reg::CreateMask",
                                         .rule = "There is no MaskPattern::SEQUENCE or EVERY_OTHER",
                                         .kind = Kind::non_portable,
                                         .breach = Breach::warning,
                                         .only_on = Arch::dav_3510});
const Constraint& kPartOfVector =
    constrain({.calls = "Reg::MaskGenWithRegTensor, asc_copy",
               .rule = "The offset is 0 to 15 for 16-bit elements and 0 to 31 for 32-bit ones",
               .breach = Breach::stop,
               .only_on = Arch::dav_3510});

void first_lanes(const RegisterOp& op, const Operands& operands) {
  const std::uint64_t lanes = Mask::lane_bits(lane_bytes(op));
  std::uint64_t left = op.scalar * lane_bytes(op);
  for (std::uint32_t i = 0; i < kMaskWords; ++i) {
    set_element(operands.result[0], i, left >= 64 ? lanes : lanes & ((1ULL << left) - 1));
    left -= std::min<std::uint64_t>(left, 64);
  }
}

void every_nth_lane(const RegisterOp& op, const Operands& operands) {
  std::memset(operands.result[0], 0, kMaskBytes);
  for (std::uint64_t bit = 0; bit < kVectorBytes; bit += op.scalar * lane_bytes(op)) {
    operands.result[0][bit / 8] |= 1U << bit % 8;
  }
}

/// The high 64 bits of the vector mask do not fit in `scalar`, and travel in `helper`.
void from_vector_mask(const RegisterOp& op, const Operands& operands) {
  const std::uint64_t words[] = {op.scalar, reinterpret_cast<std::uintptr_t>(op.helper)};
  expand_mask(operands.result[0], reinterpret_cast<const Byte*>(words), lane_bytes(op), true);
}

void from_vector(const RegisterOp& op, const Operands& operands) {
  const std::uint32_t part_bytes = kMaskBytes / lane_bytes(op);
  expand_mask(operands.result[0], operands.source[0] + op.scalar * part_bytes, lane_bytes(op), true);
}

void combine(const RegisterOp& op, const Operands& operands) {
  for (std::uint32_t i = 0; i < kMaskWords; ++i) {
    const auto a = element<std::uint64_t>(operands.source[0], i);
    const auto b = element<std::uint64_t>(operands.source[1], i);
    const auto mask = element<std::uint64_t>(operands.source[2], i);
    const std::uint64_t where_active[] = {a & b, a | b, a ^ b, ~a, a, a};
    const std::uint64_t elsewhere = variant<MaskLogic>(op) == MaskLogic::select ? b : 0;
    set_element(operands.result[0], i, (where_active[variant(op)] & mask) | (elsewhere & ~mask));
  }
}

void pack(const RegisterOp& op, const Operands& operands) {
  std::memset(operands.result[0], 0, kMaskBytes);
  keep_even_bits(operands.result[0] + variant(op) * kMaskBytes / 2, operands.source[0], kMaskBytes / 2);
}

void unpack(const RegisterOp& op, const Operands& operands) {
  spread_bits(operands.result[0], operands.source[0] + variant(op) * kMaskBytes / 2, kMaskBytes, false);
}

void interleave(const RegisterOp& op, const Operands& operands) {
  const std::uint32_t group = lane_bytes(op);
  std::memset(operands.result[0], 0, kMaskBytes);
  std::memset(operands.result[1], 0, kMaskBytes);
  for (std::uint32_t i = 0; i < kPairBytes / group; ++i) {
    // Bit numbers that run on from the first mask into the second.
    const std::uint32_t mixed = i * group;
    const std::uint32_t apart = i % 2 * kVectorBytes + i / 2 * group;
    const std::uint32_t from = variant<bool>(op) ? mixed : apart;
    const std::uint32_t to = variant<bool>(op) ? apart : mixed;
    const std::uint32_t bits = operands.source[from / kVectorBytes][from % kVectorBytes / 8] >> from % 8;
    operands.result[to / kVectorBytes][to % kVectorBytes / 8] |= (bits & ((1U << group) - 1)) << to % 8;
  }
}

Register new_mask(Recorder& recorder) {
  Register result;
  recorder.define(result, RegisterClass::mask);
  return result;
}

/// A mask that no data decides.
struct Pattern {
  Family family;
  Shape shape;
  RegisterKernel kernel;
  std::uint32_t count;
  const void* caller;

  [[gnu::always_inline]] Recipe operator()(const VectorFunction& /*function*/) const {
    return {caller, form_of(family, shape, kernel == first_lanes ? 1 : 0), 0, count};
  }
};

[[gnu::noinline]] Register generate_anew(const Pattern& pattern) {
  Register result;
  record_repeatable(&result, pattern, [&] {
    const std::uint32_t width = pattern.shape.lane_bytes();
    Recording recording(pattern.family == Family::update_mask ? kUpdate : kCreate, pattern.shape.type,
                        pattern.kernel, pattern.caller, width, 0, pattern.count);
    if (pattern.kernel == first_lanes)
      recording.flow(Flow::same_lane).reach(std::uint64_t{pattern.count} * width);
    result = new_mask(recording);
    return true;
  });
  return result;
}

[[gnu::always_inline]] inline Register generate(const Pattern& pattern) {
  VectorFunction* const function = function_being_recorded();
  Register result;
  return function != nullptr && repeat(*function, pattern(*function), &result)
             ? result
             : generate_anew(Pattern(pattern));
}

}  // namespace

std::optional<std::uint32_t> active_prefix(const RegisterOp& op, std::uint32_t width) {
  if (op.kernel != first_lanes || lane_bytes(op) > width) return std::nullopt;
  return round_up(op.lanes.reach, width);
}

Register create_mask(Shape shape, MaskPattern pattern, std::uint32_t count) {
  RegisterKernel kernel = first_lanes;
  switch (pattern) {
    case MaskPattern::ALL: count = shape.lanes(); break;
    case MaskPattern::H: count = shape.lanes() / 2; break;
    case MaskPattern::Q: count = shape.lanes() / 4; break;
    case MaskPattern::ALLF: count = 0; break;
    case MaskPattern::M3:
    case MaskPattern::M4:
      kernel = every_nth_lane;
      count = pattern == MaskPattern::M3 ? 3 : 4;
      break;
    case MaskPattern::SEQUENCE:
      breach(
          kPatterns, "the chip has no MaskPattern::SEQUENCE; ascsim selects the first n lanes",
          "write `uint32_t count = n; mask = UpdateMask<T>(count);`, which also takes one register's lanes "
          "off count");
      break;
    case MaskPattern::EVERY_OTHER:
      breach(kPatterns, "the chip has no MaskPattern::EVERY_OTHER; ascsim selects lanes 0, 2, 4, ...",
             "write `CreateMask<W, MaskPattern::ALL>()`, where W is a type twice as wide as the elements");
      kernel = every_nth_lane;
      count = 2;
      break;
    default: {
      const auto place = static_cast<std::uint32_t>(pattern);  // VL1 to VL4, then powers of two
      count = place <= 4 ? place : 1U << (place - 2);
    }
  }
  return generate({Family::create_mask, shape, kernel, count, ASCSIM_CALLER});
}

Register update_mask(Shape shape, std::uint32_t count) {
  return generate({Family::update_mask, shape, first_lanes, count, ASCSIM_CALLER});
}

Register move_mask(Shape shape) {
  Recording recording(kMove, shape.type, from_vector_mask, ASCSIM_CALLER, shape.lane_bytes());
  modes().use(CoreMode::mask);
  recording.op().scalar = core().mask[0];
  recording.op().helper = reinterpret_cast<void (*)()>(core().mask[1]);
  return new_mask(recording);
}

Register mask_from_vector(Shape shape, const Register& source, int part) {
  Recording recording(kFromVector, shape.type, from_vector, ASCSIM_CALLER, shape.lane_bytes(), 0, part);
  const int parts = 8 * static_cast<int>(shape.lane_bytes());
  if (part < 0 || part >= parts) {
    breach(kPartOfVector,
           fmt::format("{}: offset is {}, outside its range of 0 to {}", kFromVector.api, part, parts - 1));
  }
  return new_mask(recording.use(source).reach((part + 1) * shape.lanes() / 8));
}

Register mask_logic(MaskLogic logic, const Register& src0, const Register& src1, const Register& mask) {
  const auto index = static_cast<std::uint32_t>(logic);
  Recording recording(*kLogic[index], DType::none, combine, ASCSIM_CALLER, 1, index);
  recording.use(src0).use(src1);
  return new_mask(logic == MaskLogic::select ? recording.use(mask).flow(Flow::same_lane)
                                             : recording.gate(mask));
}

Register pack_mask(HighLowPart part, const Register& source) {
  return new_mask(
      Recording(kPack, DType::none, pack, ASCSIM_CALLER, 1, part == HighLowPart::HIGHEST).use(source));
}

Register unpack_mask(HighLowPart part, const Register& source) {
  return new_mask(
      Recording(kUnpack, DType::none, unpack, ASCSIM_CALLER, 1, part == HighLowPart::HIGHEST).use(source));
}

void record_mask_interleave(std::uint32_t lane_bytes, bool inverse, Register& dst0, Register& dst1,
                            const Register& src0, const Register& src1, const void* caller) {
  Recording(inverse ? kDeinterleave : kInterleave, DType::none, interleave, caller, lane_bytes, inverse)
      .use(src0)
      .use(src1)
      .define(dst0, RegisterClass::mask)
      .define(dst1, RegisterClass::mask);
}

void interleave_masks(Shape shape, bool inverse, Register& dst0, Register& dst1, const Register& src0,
                      const Register& src1) {
  if (&dst0 == &dst1) report_one_destination(inverse ? kDeinterleave : kInterleave);
  record_mask_interleave(shape.lane_bytes(), inverse, dst0, dst1, src0, src1, ASCSIM_CALLER);
}

}  // namespace ascsim::isa::reg
