#include "sim/library/matrix/quantization_rules.h"

namespace ascsim::matrix {
namespace {

using api::Quantiser;
using Policy = AscendC::QuantizePolicy;

const Constraint& kNoPolicy = constrain({.calls = "AscendQuant, AscendDequant, AscendAntiQuant",
                                         .rule = "The call has no policy",
                                         .kind = Kind::unsupported,
                                         .breach = Breach::stop,
                                         .only_on = Arch::dav_2201});
const Constraint& kPolicies = constrain({.calls = "Quantisation",
                                         .rule = "A policy is PER_TOKEN or PER_GROUP; Quantize, Dequantize "
                                                 "and AntiQuantize also take PER_TENSOR and PER_CHANNEL",
                                         .breach = Breach::stop});
const Constraint& kScalars =
    constrain({.calls = "Quantize, Dequantize, AntiQuantize",
               .rule = "With PER_TENSOR the scale and the offset are scalars. Otherwise the scale is a "
                       "tensor, as is AntiQuantize's offset",
               .breach = Breach::stop});
const Constraint& kNoOffset = constrain(
    {.calls = "Quantisation",
     .rule = "hasOffset is false when dequantising, and for 4-bit floats in Quantize and AntiQuantize",
     .breach = Breach::stop});
const Constraint& kFourBitGroups = constrain(
    {.calls = "Quantisation", .rule = "With a policy, 4-bit floats need PER_GROUP", .breach = Breach::stop});
const Constraint& kGroups =
    constrain({.calls = "Quantisation",
               .rule = "With PER_GROUP, kDim is 0 or 1 and groupSize is a positive multiple of 32",
               .breach = Breach::stop});

TypeSet scale_types(bool narrows, bool dequantises, const api::QuantOperands& operands, Policy policy) {
  if (narrows) return {operands.src.type, f32};
  if (kFourBitFloats.contains(operands.src.type)) return {f8_e8m0};
  if (!dequantises || policy >= Policy::PER_TOKEN) return {operands.dst.type, f32};
  if (operands.src.type != i32) return {};
  if (operands.dst.type != f16) return {bf16, f32};
  return policy == Policy::PER_CHANNEL ? TypeSet{u64} : TypeSet{};
}

}  // namespace

const Constraint& kQuantTypes =
    constrain({.calls = "Quantisation",
               .rule = "The types of dst, src and the scale are a combination that the call's page lists",
               .kind = Kind::unsupported,
               .breach = Breach::stop});
const Constraint& kWholeQuantRows = constrain(
    {.calls = "Quantisation",
     .rule = "With a policy or a tensor of scales, a row is a multiple of 32 bytes, in src and in dst",
     .breach = Breach::stop});

void check_policy(const Call& call, Quantiser quantiser, const api::QuantOperands& operands,
                  AscendC::QuantizeConfig config, AscendC::QuantizeParams shape) {
  const bool old_name = quantiser <= Quantiser::AscendAntiQuant;
  const bool narrows = quantiser == Quantiser::AscendQuant || quantiser == Quantiser::Quantize;
  const bool dequantises = quantiser == Quantiser::AscendDequant || quantiser == Quantiser::Dequantize;
  const bool four_bits =
      kFourBitFloats.contains(operands.src.type) || kFourBitFloats.contains(operands.dst.type);
  const bool per_tensor = config.policy == Policy::PER_TENSOR;
  call.require_extended(kNoPolicy, "a policy");
  call.require(kPolicies,
               config.policy <= Policy::PER_GROUP && (!old_name || config.policy >= Policy::PER_TOKEN),
               "it does not take this policy");
  call.require_type(kQuantTypes, "dst", operands.dst.type, narrows ? kQuantised : kWideFloats);
  call.require(kScalars, operands.scale.is_tensor != per_tensor,
               per_tensor ? "with PER_TENSOR the scale must be a scalar"
                          : "with this policy the scale must be a tensor");
  call.require(kFourBitGroups, !four_bits || config.policy == Policy::PER_GROUP,
               "the policy of 4-bit floats is not PER_GROUP");
  call.require_type(kQuantTypes, "the scale", operands.scale.type,
                    scale_types(narrows, dequantises, operands, config.policy));
  if (config.hasOffset) {
    call.require(kNoOffset, !dequantises && (old_name || !four_bits), "hasOffset is true");
    call.require(kScalars, !per_tensor || !operands.offset.is_tensor,
                 "with PER_TENSOR the offset must be a scalar");
    call.require(kScalars, per_tensor || narrows || operands.offset.is_tensor,
                 "with this policy the offset must be a tensor");
    if (operands.offset.is_tensor && !four_bits)
      call.require_type(kQuantTypes, "the offset", operands.offset.type, {operands.scale.type});
  }
  call.require_multiple(kWholeQuantRows, "n", shape.n, whole_blocks(operands));
  if (config.policy != Policy::PER_GROUP) return;
  call.require(kGroups, "kDim", config.kDim, 0, 1);
  call.require(kGroups, "groupSize", shape.groupSize, 1, INT32_MAX);
  call.require_multiple(kGroups, "groupSize", shape.groupSize, kGroupUnit);
}

}  // namespace ascsim::matrix
