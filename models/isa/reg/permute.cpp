#include "models/isa/reg/permute.h"

#include <fmt/core.h>

#include "models/isa/reg/support.h"

namespace ascsim::isa::reg {
namespace {

constexpr TypeSet kMovable = kReals | TypeSet{DType::boolean};

const Definition& kDuplicate =
    instruction("Reg::Duplicate", "vdups", "a scalar in every lane", CostClass::duplicate);
const Definition& kDuplicateLane =
    instruction("Reg::Duplicate", "vdup", "a vector's first element in every lane", CostClass::broadcast);
const Definition& kMove =
    instruction("Reg::Move", "vmov", "copies the active lanes", CostClass::copy, kMovable | kComplex);
const Definition& kSelect =
    instruction("Reg::Select", "vsel", "mask ? src0 : src1", CostClass::select, kMovable | kComplex);
const Definition& kInterleave = instruction(
    "Reg::Interleave", "vintlv", "alternates the lanes of two vectors", CostClass::interleave, kMovable);
const Definition& kDeinterleave =
    instruction("Reg::DeInterleave", "vdintlv", "the even and the odd lanes of two vectors",
                CostClass::interleave, kMovable);
const Definition& kPack = instruction("Reg::Pack", "vpack", "the low half of each element",
                                      CostClass::permute, {DType::u8, DType::u16, DType::u32});
const Definition& kUnpack = instruction("Reg::UnPack", "vunpack", "half of the elements, at twice the width",
                                        CostClass::permute, kInt16 | kInt32 | kInt64);
const Definition& kPermute =
    instruction("Reg::Gather", "vselr", "picks a vector's lanes by index", CostClass::permute);

const Constraint& kZeroingOnly =
    constrain({.calls = "Reg:: calls with a MaskMergeMode",
               .rule = "Only Add, Max, Min, Duplicate, Move and a narrowing Cast take MaskMergeMode::MERGING",
               .kind = Kind::non_portable,
               .breach = Breach::warning,
               .only_on = Arch::dav_3510});
const Constraint& kMergingOnly = constrain({.calls = "Reg::Move",
                                            .rule = "The mode is MaskMergeMode::MERGING",
                                            .kind = Kind::non_portable,
                                            .breach = Breach::warning,
                                            .only_on = Arch::dav_3510});
const Constraint& kLowestLane = constrain({.calls = "Reg::Duplicate",
                                           .rule = "The lane that is repeated is HighLowPart::LOWEST",
                                           .kind = Kind::non_portable,
                                           .breach = Breach::warning,
                                           .only_on = Arch::dav_3510});
const Constraint& kTwoDestinations =
    constrain({.calls = "Reg::Interleave, Reg::DeInterleave, asc_intlv, asc_deintlv",
               .rule = "The two destinations are different registers",
               .kind = Kind::overlap,
               .only_on = Arch::dav_3510});
const Constraint& kWideInPairs = constrain({.calls = "Reg::Interleave, Reg::DeInterleave",
                                            .rule = "64-bit elements are in RegTraitNumTwo registers",
                                            .kind = Kind::unsupported,
                                            .only_on = Arch::dav_3510});
const Constraint& kDoubleWidth =
    constrain({.calls = "Reg::Pack, Reg::UnPack",
               .rule = "The two types are integers, one twice as wide as the other",
               .kind = Kind::unsupported,
               .breach = Breach::stop,
               .only_on = Arch::dav_3510});
const Constraint& kLowHalfOfPair = constrain({.calls = "Reg::Pack, Reg::UnPack",
                                              .rule = "With RegTraitNumTwo, the part is HighLowPart::LOWEST",
                                              .breach = Breach::stop,
                                              .only_on = Arch::dav_3510});
const Constraint& kIndexWidth = constrain({.calls = "Reg::Gather from a register",
                                           .rule = "Elements and indices have one width, of at most 32 bits",
                                           .kind = Kind::unsupported,
                                           .breach = Breach::stop,
                                           .only_on = Arch::dav_3510});

/// After `first`, the sources are a mask if there is one, then the old value if the call merges.
void apply_mask(const RegisterOp& op, const Operands& operands, int first) {
  if (op.source_count == first) return;
  const Mask mask(operands.source[first], lane_bytes(op));
  if (op.source_count == first + 1) return mask.zero_inactive(operands.result[0]);
  mask.select(operands.result[0], operands.result[0], operands.source[first + 1]);
}

void fill_with_scalar(const RegisterOp& op, const Operands& operands) {
  fill(operands.result[0], op.scalar, lane_bytes(op));
  apply_mask(op, operands, 0);
}

void fill_with_lane(const RegisterOp& op, const Operands& operands) {
  fill(operands.result[0], element_bits(operands.source[0], op.scalar, lane_bytes(op)), lane_bytes(op));
  apply_mask(op, operands, 1);
}

void copy(const RegisterOp& op, const Operands& operands) {
  std::memcpy(operands.result[0], operands.source[0], kVectorBytes);
  apply_mask(op, operands, 1);
}

void choose(const RegisterOp& op, const Operands& operands) {
  Mask(operands.source[2], lane_bytes(op)).select(operands.result[0], operands.source[0], operands.source[1]);
}

void zip_vectors(const RegisterOp& op, const Operands& operands) {
  alignas(64) Byte both[kPairBytes];
  zip(both, operands.source[0], operands.source[1], lane_bytes(op));
  for (int i = 0; i < 2; ++i) std::memcpy(operands.result[i], both + i * kVectorBytes, kVectorBytes);
}

void unzip_vectors(const RegisterOp& op, const Operands& operands) {
  alignas(64) Byte both[kPairBytes];
  for (int i = 0; i < 2; ++i) std::memcpy(both + i * kVectorBytes, operands.source[i], kVectorBytes);
  unzip(operands.result[0], operands.result[1], both, lane_bytes(op));
}

// Pack and UnPack have the narrow type's lanes, and in `scalar` the offset of the half that they use.
void keep_low_halves(const RegisterOp& op, const Operands& operands) {
  std::memset(operands.result[0], 0, kVectorBytes);
  narrow(operands.result[0] + op.scalar, operands.source[0], 2 * lane_bytes(op), lane_bytes(op));
}

void extend(const RegisterOp& op, const Operands& operands) {
  const bool paired = op.result_count == 2;
  const std::uint32_t bytes = lane_bytes(op);
  const std::uint64_t sign = variant<bool>(op) ? 1ULL << (8 * bytes - 1) : 0;
  Joined joined(operands);
  for (std::uint32_t lane = 0; lane < op.result_count * kVectorBytes / (2 * bytes); ++lane) {
    const std::uint64_t bits = element_bits(operands.source[0] + op.scalar, lane, bytes);
    set_element_bits(joined.result(paired), lane, 2 * bytes, (bits ^ sign) - sign);
  }
  joined.finish(paired, bytes);
}

void pick_lanes(const RegisterOp& op, const Operands& operands) {
  with_width(lane_bytes(op), [&](auto zero) {
    using T = decltype(zero);
    constexpr std::uint32_t kLanes = kVectorBytes / sizeof(T);
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      set_element(operands.result[0], lane,
                  element<T>(operands.source[0], element<T>(operands.source[1], lane) % kLanes));
    }
  });
}

void end_masked(Recording& recorder, MaskMergeMode mode, Register& dst, const Register* mask) {
  if (mask != nullptr) {
    recorder.gate(*mask, recorder.op().lanes.flow);
    if (mode == MaskMergeMode::MERGING) recorder.use(dst);
  }
  recorder.define(dst);
}

void record_move(Shape shape, MaskMergeMode mode, Register* dst, const Register* src, const Register* mask,
                 const void* caller) {
  for (int i = 0; i < shape.registers; ++i) {
    Recording recording(kMove, shape.type, copy, caller, shape.lane_bytes());

    end_masked(recording.use(src[i]).flow(Flow::same_lane), mode, dst[i], mask);
  }
}

/// Checks the operands of Pack or UnPack, and returns the offset of the half of the narrow one.
std::uint32_t half_offset(const Definition& definition, Shape wide, Shape narrow, HighLowPart part) {
  if (wide.element_bytes != 2 * narrow.element_bytes || !kIntegers.contains(wide.type) ||
      !kIntegers.contains(narrow.type)) {
    breach(kDoubleWidth,
           fmt::format("{} needs two integer types, one twice as wide as the other, not {} and {}",
                       definition.api, name(wide.type), name(narrow.type)));
  }
  if (part == HighLowPart::LOWEST) return 0;
  if (wide.paired()) {
    breach(kLowHalfOfPair,
           fmt::format("{} takes only HighLowPart::LOWEST with RegTraitNumTwo", definition.api));
  }
  return kVectorBytes / 2;
}

}  // namespace

void duplicate(Shape shape, MaskMergeMode mode, Register* dst, std::uint64_t bits, const Register* mask) {
  for (int i = 0; i < shape.registers; ++i) {
    Recording recording(kDuplicate, shape.type, fill_with_scalar, ASCSIM_CALLER, shape.lane_bytes(), 0,
                        bits >> (8 * i * shape.lane_bytes()));
    end_masked(recording.flow(Flow::same_lane), mode, dst[i], mask);
  }
}

void duplicate_lane(Shape shape, MaskMergeMode mode, HighLowPart lane, Register* dst, const Register* src,
                    const Register& mask) {
  if (lane == HighLowPart::HIGHEST) {
    breach(kLowestLane,
           "Reg::Duplicate is documented only with HighLowPart::LOWEST; ascsim takes the last lane",
           "pick the lane with Gather(dst, src, index)");
  }
  for (int i = 0; i < shape.registers; ++i) {
    Recording recording(kDuplicateLane, shape.type, fill_with_lane, ASCSIM_CALLER, shape.lane_bytes(), 0,
                        lane == HighLowPart::HIGHEST ? shape.lanes() - 1 : 0);
    if (lane == HighLowPart::LOWEST) recording.reach(shape.lane_bytes());
    end_masked(recording.use(src[i]), mode, dst[i], &mask);
  }
}

void move(Shape shape, MaskMergeMode mode, Register* dst, const Register* src, const Register* mask) {
  if (mode == MaskMergeMode::ZEROING) {
    breach(kMergingOnly,
           "Reg::Move is documented only with MaskMergeMode::MERGING; ascsim zeroes the other lanes",
           "use Select with a register of zeros");
  }
  record_move(shape, mode, dst, src, mask, ASCSIM_CALLER);
}

void record_merge(Shape shape, Register* dst, const Register* computed, const Register& mask,
                  const void* caller) {
  record_move(shape, MaskMergeMode::MERGING, dst, computed, &mask, caller);
}

void warn_of_merging(const Definition& definition) {
  breach(kZeroingOnly,
         fmt::format("{} is documented only with MaskMergeMode::ZEROING; ascsim keeps the other lanes",
                     definition.api),
         "compute into another register, then Move(dst, that, mask)");
}

void report_one_destination(const Definition& definition) {
  breach(kTwoDestinations, fmt::format("{}: dstReg0 and dstReg1 are the same register", definition.api));
}

void select(Shape shape, Register* dst, const Register* active, const Register* inactive,
            const Register& mask) {
  for (int i = 0; i < shape.registers; ++i) {
    Recording(kSelect, shape.type, choose, ASCSIM_CALLER, shape.lane_bytes())
        .flow(Flow::same_lane)
        .use(active[i])
        .use(inactive[i])
        .use(mask)
        .define(dst[i]);
  }
}

void record_interleave(DType type, std::uint32_t lane_bytes, bool inverse, Register& dst0, Register& dst1,
                       const Register& src0, const Register& src1, const void* caller) {
  Recording(inverse ? kDeinterleave : kInterleave, type, inverse ? unzip_vectors : zip_vectors, caller,
            lane_bytes)
      .use(src0)
      .use(src1)
      .define(dst0)
      .define(dst1);
}

void interleave(Shape shape, bool inverse, Register* dst0, Register* dst1, const Register* src0,
                const Register* src1) {
  const Definition& definition = inverse ? kDeinterleave : kInterleave;
  if (dst0 == dst1) report_one_destination(definition);
  if (shape.lane_bytes() == 8) {
    breach(kWideInPairs, fmt::format("{} of {} needs RegTraitNumTwo", definition.api, name(shape.type)));
  }
  for (int i = 0; i < shape.registers; ++i) {
    record_interleave(shape.type, shape.lane_bytes(), inverse, dst0[i], dst1[i], src0[i], src1[i],
                      ASCSIM_CALLER);
  }
}

void pack(Shape shape, Shape source_shape, HighLowPart part, Register& dst, const Register* src) {
  // The first register of a pair already is the low halves.
  Recording(kPack, shape.type, source_shape.paired() ? copy : keep_low_halves, ASCSIM_CALLER,
            shape.lane_bytes(), 0, half_offset(kPack, source_shape, shape, part))
      .use(*src)
      .define(dst);
}

void unpack(Shape shape, Shape source_shape, HighLowPart part, Register* dst, const Register& src) {
  constexpr TypeSet kSigned{DType::i8, DType::i16, DType::i32};
  Recording recording(kUnpack, shape.type, extend, ASCSIM_CALLER, source_shape.lane_bytes(),
                      kSigned.contains(source_shape.type), half_offset(kUnpack, shape, source_shape, part));
  recording.use(src);
  recording.define_all(dst, shape);
}

void permute(Shape shape, Register& dst, const Register& src, Shape index_shape, const Register& index) {
  Recording recording(kPermute, shape.type, pick_lanes, ASCSIM_CALLER, shape.lane_bytes());
  if (shape.paired() || shape.element_bytes > 4 || index_shape.element_bytes != shape.element_bytes) {
    breach(kIndexWidth,
           fmt::format("Reg::Gather from a register needs elements and indices of one width, up to 32 "
                       "bits, not {} and {}",
                       name(shape.type), name(index_shape.type)));
  }
  recording.use(src).use(index).define(dst);
}

}  // namespace ascsim::isa::reg
