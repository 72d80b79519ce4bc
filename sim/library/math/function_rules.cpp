#include "sim/library/math/function_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ascsim::api {
namespace {

using namespace compose;
using enum DType;

const Constraint& kDefaultAlgorithm = constrain({.calls = "Sin, Cos, Atan, Tanh, Erf, Power, Fmod",
                                                 .rule = "The config names no algorithm but the default",
                                                 .kind = Kind::unsupported,
                                                 .only_on = Arch::dav_2201});
const Constraint& kFloatAlgorithm =
    constrain({.calls = "Atan, Fmod",
               .rule = "Atan's POLYNOMIAL_APPROXIMATION and Fmod's ITERATION_COMPENSATION take only float",
               .kind = Kind::unsupported});
const Constraint& kPowerAlgorithm =
    constrain({.calls = "Power",
               .rule = "DOUBLE_FLOAT_TECH takes no integers, and INTRINSIC no bfloat16_t",
               .kind = Kind::unsupported,
               .only_on = Arch::dav_3510});
const Constraint& kIterations = constrain({.calls = "Fmod",
                                           .rule = "With ITERATION_COMPENSATION, iterationNum is 1 to 11",
                                           .breach = Breach::stop});
const Constraint& kEqualSizes =
    constrain({.calls = "Fmod, Hypot, Xor", .rule = "Without a count, the two sources have the same size"});
const Constraint& kOneTensor = constrain({.calls = "LogicalAnds, LogicalOrs, Power",
                                          .rule = "At least one source is a tensor",
                                          .breach = Breach::stop});

constexpr float kLargestHalf = 65504;

InputRange range(const char* calls, const char* rule, bool (*holds)(float)) {
  // A lane outside the range spoils only its own result, which the kernel may never use.
  return {constrain({.calls = calls, .rule = rule, .kind = Kind::non_portable, .breach = Breach::warning}),
          holds};
}

const InputRange kUnit =
    range("Asin, Acos", "Inputs lie in [-1, 1]", [](float x) { return std::abs(x) <= 1; });
const InputRange kHalfRange =
    range("Sin, Cos, Asinh", "Inputs lie in [-65504, 65504], unless the algorithm is RADIAN_REDUCTION",
          [](float x) { return std::abs(x) <= kLargestHalf; });
const InputRange kTanRange = range("Tan", "Inputs lie strictly between -65504 and 65504",
                                   [](float x) { return std::abs(x) < kLargestHalf; });
const InputRange kAcoshRange =
    range("Acosh", "Inputs lie in [1, 65504]", [](float x) { return x >= 1 && x <= kLargestHalf; });
const InputRange kAtanhRange =
    range("Atanh", "The magnitude of each input lies strictly between 0.001 and 0.99",
          [](float x) { return std::abs(x) > 0.001F && std::abs(x) < 0.99F; });

bool is_among(Math function, std::initializer_list<Math> functions) {
  return std::ranges::count(functions, function) != 0;
}

}  // namespace

void check_own_rules(const Rules& call, const MathArgs& args) {
  using enum Math;
  constexpr auto kTensor = isa::Argument::Kind::lanes;
  const DType type = args.sources[0].type;
  call.require(kOneTensor,
               args.sources[0].kind == kTensor || args.sources[1].kind == kTensor || args.function == Where,
               "one of the two sources must be a tensor");
  if (args.second_size >= 0 && is_among(args.function, {Fmod, Hypot, Xor}))
    call.require(kEqualSizes, "the size of src1", args.second_size, args.count, args.count);
  if (args.function == Power && (args.variant != 0 ? !TypeSet{f16, bf16, f32}.contains(type) : type == bf16))
    call.broken(kPowerAlgorithm,
                fmt::format("{} does not take {}", args.variant != 0 ? "DOUBLE_FLOAT_TECH" : "INTRINSIC",
                            name(type)));
  if (args.variant == 0) return;
  call.require(kDefaultAlgorithm, !is_among(args.function, {Sin, Cos, Atan, Tanh, Erf, Power, Fmod}),
               "the algorithm of its config does not exist on dav-2201");
  if (is_among(args.function, {Atan, Fmod}) && type != f32)
    call.broken(kFloatAlgorithm, fmt::format("the algorithm of its config does not take {}", name(type)));
  if (args.function == Fmod)
    call.require(kIterations, "iterationNum", args.variant - 1, 1, AscendC::FMOD_ITERATION_NUM_MAX);
}

const InputRange* input_range(const MathArgs& args) {
  switch (args.function) {
    case Math::Asin:
    case Math::Acos: return &kUnit;
    case Math::Sin:
    case Math::Cos:
    case Math::Asinh: return args.variant == 0 ? &kHalfRange : nullptr;
    case Math::Tan: return &kTanRange;
    case Math::Acosh: return &kAcoshRange;
    case Math::Atanh: return &kAtanhRange;
    default: return nullptr;
  }
}

bool forbids_scratch_overlap(Math function) {
  using enum Math;
  return !is_among(function, {Erf, Frac, Log, Log2, Log10, Power, IsNan, IsInf});
}

}  // namespace ascsim::api
