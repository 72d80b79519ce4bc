#include "models/isa/reg/convert.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/isa/issuer.h"
#include "models/isa/reg/support.h"

namespace ascsim::isa::reg {
namespace {

using enum DType;
using numbers::Round;

constexpr TypeSet kWideFloats = kFloats | kBfloat;
constexpr TypeSet kSmallFloats{f8_e4m3, f8_e5m2, f8_e8m0, hif8, f4_e2m1, f4_e1m2};

const Definition& kCastFloat = instruction("Reg::Cast", "vcvt", "converts among half, bfloat16_t and float",
                                           CostClass::cast, kWideFloats);
const Definition& kCastOther = instruction(
    "Reg::Cast", "vcvti", "converts to or from an integer or a small float", CostClass::cast_integer,
    kWideFloats | kSmallFloats | kInt8 | kInt16 | kInt32 | TypeSet{i4, i64});
const Definition& kExpSub =
    instruction("Reg::ExpSub", "vexpdif", "e to the power of src0 - src1", CostClass::exp, {f32});
const Definition& kMulsCast =
    instruction("Reg::MulsCast", "vmulscvt", "src * scalar, rounded to half", CostClass::cast, {f16});

const Constraint& kTypePair = constrain({.calls = "Reg::Cast, Reg::ExpSub, Reg::MulsCast",
                                         .rule = "The two types are one of the documented pairs",
                                         .kind = Kind::unsupported,
                                         .breach = Breach::stop,
                                         .only_on = Arch::dav_3510});
const Constraint& kLayout = constrain(
    {.calls = "Reg::Cast, Reg::ExpSub, Reg::MulsCast",
     .rule = "Between types of different widths, the RegLayout names one of the narrow places in a wide "
             "lane",
     .breach = Breach::stop,
     .only_on = Arch::dav_3510});
const Constraint& kRounding = constrain(
    {.calls = "Reg::Cast",
     .rule = "A conversion that rounds names a RoundMode that it has: CAST_RINT to fp8, CAST_ROUND or "
             "CAST_HYBRID to hifloat8_t, and otherwise any but CAST_HYBRID, with CAST_ODD only from float "
             "to half",
     .kind = Kind::unsupported,
     .only_on = Arch::dav_3510});
const Constraint& kSaturationNamed =
    constrain({.calls = "Reg::Cast",
               .rule = "A conversion that has both saturation modes names SatMode::SAT or SatMode::NO_SAT",
               .only_on = Arch::dav_3510});
const Constraint& kOneSaturation = constrain(
    {.calls = "Reg::Cast",
     .rule = "A conversion between floating-point types to float never saturates, and int16_t to uint32_t "
             "always does",
     .kind = Kind::non_portable,
     .breach = Breach::warning,
     .only_on = Arch::dav_3510});
const Constraint& kResultApart = constrain({.calls = "Reg::MulsCast, Reg::ExpSub of half",
                                            .rule = "The destination is another register than the sources",
                                            .kind = Kind::overlap,
                                            .only_on = Arch::dav_3510});

constexpr TypeSet cast_targets(DType from) {
  switch (from) {
    case i4: return {i16, f16, bf16};
    case i8: return {i16, f16, i32};
    case u8: return {u16, f16, u32};
    case f4_e2m1:
    case f4_e1m2:
    case f8_e8m0: return {bf16};
    case hif8: return {f16, f32};
    case f8_e5m2:
    case f8_e4m3: return {f32};
    case i16: return {i4, u8, f16, i32, u32, f32};
    case u16: return {u8, u32};
    case f16: return {i4, i8, u8, hif8, i16, bf16, i32, f32};
    case bf16: return {f4_e2m1, f4_e1m2, f8_e8m0, f16, i32, f32};
    case i32: return {u8, i16, u16, f32, i64};
    case u32: return {u8, i16, u16};
    case f32: return {hif8, f8_e5m2, f8_e4m3, i16, f16, bf16, i32, i64};
    case i64: return {i32, f32};
    default: return {};
  }
}

constexpr bool rounds(DType from, DType to) {
  if (!kWideFloats.contains(from)) return kWideFloats.contains(to) && bits_of(to) <= bits_of(from);
  return to != f32 && to != f8_e8m0;
}

/// CAST_NONE rounds as CAST_RINT does, and a conversion that is exact ignores the common modes.
constexpr bool has_rounding(DType from, DType to, Round round) {
  if (to == hif8) return round == Round::away || round == Round::hybrid;
  if (to == f8_e4m3 || to == f8_e5m2) return round == Round::even || round == Round::none;
  return round == Round::odd ? from == f32 && to == f16 : round != Round::hybrid;
}

constexpr bool has_both_saturations(DType from, DType to) {
  constexpr TypeSet kWhole = kIntegers | TypeSet{i4};
  if (kWhole.contains(from)) return kWhole.contains(to) && bits_of(to) < bits_of(from);
  if (from == f16) return to != i32 && to != bf16 && to != f32;
  return from == f32 || (from == bf16 && (to == i32 || to == f16));
}

void check_trait(const Conversion& conversion, SatMode saturation, Round round) {
  const DType from = conversion.from.type;
  const DType to = conversion.to.type;
  const auto refuse = [&](const Constraint& constraint, const char* prefix, const char* mode) {
    breach(constraint,
           fmt::format("Reg::Cast from {} to {} has no {}::{}", name(from), name(to), prefix, mode));
  };
  if (conversion.names_rounding ? !has_rounding(from, to, round) : rounds(from, to))
    refuse(kRounding, "RoundMode", conversion.names_rounding ? spelling(round) : "UNKNOWN");
  if (saturation == SatMode::UNKNOWN && has_both_saturations(from, to))
    refuse(kSaturationNamed, "SatMode", "UNKNOWN");
  if (saturation == SatMode::SAT && to == f32 && !kIntegers.contains(from))
    refuse(kOneSaturation, "SatMode", "SAT");
  if (saturation == SatMode::NO_SAT && from == i16 && to == u32) refuse(kOneSaturation, "SatMode", "NO_SAT");
}

/// How the lanes of the two types line up. 4-bit elements go two to a lane. A kernel's `scalar`.
struct Lineup {
  std::uint32_t scalar = 0;
  std::uint8_t from_bytes = 0;  // of one register, in each lane of the wider type
  std::uint8_t to_bytes = 0;
  std::uint8_t place = 0;
  std::uint8_t elements = 0;

  std::uint32_t wide() const { return std::max(from_bytes, to_bytes); }
};

const Byte* packed_source(const Lineup& lineup, const Byte* source, Byte* scratch) {
  if (lineup.from_bytes >= lineup.to_bytes) return source;
  narrow(scratch, source, lineup.to_bytes, lineup.from_bytes, lineup.place);
  return scratch;
}

/// Zeroes or restores the lanes whose source element is inactive. The old results follow the mask.
void mask_results(const RegisterOp& op, const Operands& operands, const Lineup& lineup, int mask_source) {
  const bool merges = op.source_count > mask_source + 1;
  const bool widens = lineup.from_bytes < lineup.to_bytes;
  Byte written[kMaskBytes];
  for (std::uint32_t i = 0; i < kMaskWords; ++i) {
    auto bits = element<std::uint64_t>(operands.source[mask_source], i);
    if (widens) bits >>= lineup.place * lineup.from_bytes;
    bits &= Mask::lane_bits(lineup.wide());
    set_element(written, i, merges && !widens ? bits << lineup.place * lineup.to_bytes : bits);
  }
  for (int i = 0; i < op.result_count; ++i) {
    Byte* const result = operands.result[i];
    if (merges) {
      Mask(written, lineup.to_bytes).select(result, result, operands.source[mask_source + 1 + i]);
    } else {
      Mask(written, lineup.wide()).zero_inactive(result);
    }
  }
}

void convert_into(const RegisterOp& op, const Lineup& lineup, Byte* result, const Byte* source) {
  alignas(64) Byte scratch[kVectorBytes / 2];
  const bool narrows = lineup.to_bytes < lineup.from_bytes;
  lane_kernel(op)(narrows ? scratch : result, packed_source(lineup, source, scratch), nullptr, nullptr,
                  lineup.elements, variant<lanes::Flags>(op));
  if (narrows) widen(result, scratch, lineup.from_bytes, lineup.to_bytes, lineup.place);
}

template <bool FromPair>
void convert(const RegisterOp& op, const Operands& operands) {
  const auto lineup = std::bit_cast<Lineup>(op.scalar);
  const bool to_pair = op.result_count == 2;
  Joined joined(operands);
  convert_into(op, lineup, joined.result(to_pair), joined.next(FromPair, lineup.from_bytes));
  joined.finish(to_pair, lineup.to_bytes);
  mask_results(op, operands, lineup, FromPair ? 2 : 1);
}

void scale_and_convert(const RegisterOp& op, const Operands& operands) {
  const auto lineup = std::bit_cast<Lineup>(op.scalar);
  alignas(64) Byte product[kVectorBytes];
  lanes::find(lanes::Op::mul, f32)(product, operands.source[0], &lineup.scalar, nullptr, lineup.elements,
                                   lanes::kScalar);
  convert_into(op, lineup, operands.result[0], product);
  mask_results(op, operands, lineup, 1);
}

void exp_of_difference(const RegisterOp& op, const Operands& operands) {
  const auto lineup = std::bit_cast<Lineup>(op.scalar);
  alignas(64) Byte widened[2][kVectorBytes];
  const Byte* floats[2] = {operands.source[0], operands.source[1]};
  for (int i = 0; i < 2 && op.source_type == f16; ++i) {
    convert_into(op, lineup, widened[i], floats[i]);
    floats[i] = widened[i];
  }
  lanes::find(lanes::Op::exp_sub, f32)(operands.result[0], floats[0], floats[1], nullptr, lineup.elements,
                                       lanes::kFlush);
  mask_results(op, operands, lineup, 2);
}

class Converting : public Recording {
 public:
  Converting(const Definition& definition, const Conversion& conversion, bool supported,
             RegisterKernel kernel, lanes::Flags flags, std::uint32_t scalar, const void* caller)
      : Recording(definition, conversion.to.type, kernel, caller, conversion.to.lane_bytes(), flags),
        conversion_(conversion) {
    const Shape from = conversion.from;
    const Shape to = conversion.to;
    if (!supported) {
      breach(kTypePair,
             fmt::format("{} cannot make {} from {}", definition.api, name(to.type), name(from.type)),
             "convert in two steps, through half or float");
    }
    const std::uint32_t per_lane = bits_of(from.type) == 4 || bits_of(to.type) == 4 ? 2 : 1;
    const auto bytes = [&](Shape shape) {
      return static_cast<std::uint8_t>(bits_of(shape.type) == 4 ? 1 : shape.lane_bytes() * per_lane);
    };
    Lineup lineup{scalar, bytes(from), bytes(to)};
    lineup.elements = static_cast<std::uint8_t>(kVectorBytes / lineup.wide() * per_lane);

    const int places = static_cast<int>(lineup.wide() / std::min(lineup.from_bytes, lineup.to_bytes));
    const int place = static_cast<int>(conversion.layout);
    if (places > 1 && (place < 0 || place >= places)) {
      breach(kLayout, fmt::format("{} from {} to {} needs a RegLayout from ZERO to {}", definition.api,
                                  name(from.type), name(to.type), places == 2 ? "ONE" : "THREE"));
    }
    lineup.place = static_cast<std::uint8_t>(places > 1 ? place : 0);

    op().options = static_cast<std::uint16_t>(lineup.wide() | flags << 4);
    op().source_type = from.type;
    op().scalar = std::bit_cast<std::uint64_t>(lineup);
    set_lane_kernel(op(), lanes::find_conversion(from.type, to.type));
  }

  void finish(Register* dst, const Register& mask) {
    gate(mask);
    if (conversion_.mode == MaskMergeMode::MERGING) {
      // Published kernels fill the odd lanes with one narrowing cast and the even ones with another.
      if (conversion_.to.element_bytes >= conversion_.from.element_bytes) warn_of_merging(*op().definition);
      use_all(dst, conversion_.to);
    }
    define_all(dst, conversion_.to);
  }

 private:
  const Conversion& conversion_;
};

}  // namespace

const char* spelling(Round round) {
  constexpr const char* kNames[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                    "CAST_ROUND", "CAST_TRUNC", "CAST_ODD",   "CAST_HYBRID"};
  return kNames[static_cast<int>(round)];
}

void cast(Conversion conversion, SatMode saturation, Round round, Register* dst, const Register* src,
          const Register& mask) {
  const DType from = conversion.from.type;
  const DType to = conversion.to.type;
  lanes::Flags flags =
      lanes::rounding(round) | lanes::conversion_flags(issuer().state, to, saturation == SatMode::SAT);
  if (from == i16 && to == u32) flags |= lanes::kSaturate;  // widening has no other mode

  Converting recording(kWideFloats.contains(from) && kWideFloats.contains(to) ? kCastFloat : kCastOther,
                       conversion, cast_targets(from).contains(to),
                       conversion.from.paired() ? convert<true> : convert<false>, flags, 0, ASCSIM_CALLER);
  check_trait(conversion, saturation, round);
  recording.use_all(src, conversion.from);
  recording.finish(dst, mask);
}

void exp_sub(Conversion conversion, Register& dst, const Register& a, const Register& b,
             const Register& mask) {
  Converting recording(kExpSub, conversion, kFloats.contains(conversion.from.type), exp_of_difference, 0, 0,
                       ASCSIM_CALLER);
  if (conversion.from.type == f16 && (&dst == &a || &dst == &b))
    breach(kResultApart, "Reg::ExpSub: dstReg is also a source of half");
  recording.use(a).use(b);
  recording.finish(&dst, mask);
}

void muls_cast(Conversion conversion, Register& dst, const Register& src, std::uint64_t scalar,
               const Register& mask) {
  const lanes::Flags flags = lanes::rounding(Round::away) | lanes::arithmetic_flags(issuer().state, f16);
  Converting recording(kMulsCast, conversion, conversion.from.type == f32, scale_and_convert, flags,
                       static_cast<std::uint32_t>(scalar), ASCSIM_CALLER);
  if (&dst == &src) breach(kResultApart, "Reg::MulsCast: dstReg is also srcReg");
  recording.use(src);
  recording.finish(&dst, mask);
}

}  // namespace ascsim::isa::reg
