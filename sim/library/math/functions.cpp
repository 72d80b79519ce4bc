// The table of element-wise functions, the call that runs one, and the scratch space that each takes.
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numbers>

#include "ascsim/api/math.h"
#include "models/isa/fault.h"
#include "models/isa/hardware.h"
#include "models/isa/instruction.h"

#include "sim/library/compose/reuse.h"
#include "sim/library/math/approximations.h"
#include "sim/library/math/function_rules.h"
#include "tiling/math_tiling.h"

namespace ascsim::api {
namespace {

using namespace formula;
using compose::Breach;
using compose::constrain;
using compose::Constraint;
using compose::kNotShifted;
using compose::Tile;
using enum DType;
using Source = isa::Argument::Kind;

const Constraint& kNotInPlace = constrain(
    {.calls =
         "Element-wise functions and activations, but for Gelu, FasterGelu, FasterGeluV2, Round and Trunc",
     .rule = "dst is not a source",
     .kind = Kind::non_portable,
     .breach = Breach::warning});
const Constraint& kResultsApart =
    constrain({.calls = "SinCos",
               .rule = "The two results overlap neither each other nor the source",
               .kind = Kind::overlap,
               .breach = Breach::stop});
const Constraint& kReuseFloat = constrain(
    {.calls = "GetSinMaxMinTmpSize, GetCosMaxMinTmpSize", .rule = "isReuseSource is false for half"});

/// What a function is made from.
struct Inputs {
  Value x, y, z;
  DType type;  // of the first source, before it was widened
  std::uint32_t variant;
};

enum Trait : std::uint8_t {
  kOwnType = 1,        // half and bfloat16_t are not widened to float
  kInPlace = 2,        // dst is documented to be able to be a source
  kToBool = 4,         // dst is bool
  kMayBeBool = 8,      // dst is bool, or of the source's type
  kWideOnRequest = 16  // half is widened to float only in variant 1
};

struct Function {
  const isa::Definition& definition;
  Value (*make)(const Inputs& in);
  int traits;
};

Function function(const char* api, const char* summary, TypeSet on_2201, TypeSet on_3510,
                  Value (*make)(const Inputs&), int traits = 0) {
  return {compose::composed(api, summary, on_2201, on_3510), make, traits};
}

/// x * sigmoid(-exponent)
Value gated(const Value& x, const Value& exponent) { return x / (exp(exponent) + 1); }

Value gelu(const Value& x) {
  const double scale = -2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return gated(x, (x * x * (scale * 0.044715) + scale) * x);
}

Value parabolic_gelu(const Value& x) {
  const Value gap = min(abs(x) * 0.7071, 1.769) - 1.769;
  const Value tail = gap * gap * 0.1444;
  return select(x < 0, tail, 1 - tail) * x;
}

Value sign(const Inputs& in) {
  if (in.type == i64) return max(min(in.x, 1), -1);
  return select(in.x > 0, 1, select(in.x < 0, -1, 0));
}

Value power(const Inputs& in) {
  if (!TypeSet{f16, bf16, f32}.contains(in.type)) return integer_power(in.x, in.y, in.type);
  // Float is already twice as precise as the 16-bit types.
  return power(in.x, in.y, in.variant != 0 && in.type == f32);
}

Value exclusive_or(const Inputs& in) { return ~(in.x & in.y) & (in.x | in.y); }

Value as_bool(bool value) { return Value::of_bits(u8, value); }

Condition is_zero(const Inputs& in, const Value& value) {
  Formula& formula = *(in.x.is_constant() ? in.y : in.x).formula;
  return formula.lanes(value, value.type) == 0;
}

Value truth(const Inputs& in, const Value& value) {
  return select(is_zero(in, value), as_bool(false), as_bool(true));
}
Value both(const Inputs& in) { return truth(in, in.x) & truth(in, in.y); }
Value either_one(const Inputs& in) { return truth(in, in.x) | truth(in, in.y); }

/// The tests for special values are given the type of dst as their variant.
Value answer(const Inputs& in, const Condition& condition, bool if_true) {
  const auto type = static_cast<DType>(in.variant);
  const auto number = [&](double value) { return Value::of_bits(type, compose::Operand(value).code(type)); };
  return select(condition, number(if_true), number(!if_true));
}

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr TypeSet kFloat{f16, f32};
constexpr TypeSet kAnyFloat{f16, bf16, f32};
constexpr TypeSet kShort{i16, u16};
constexpr TypeSet kInteger{i8, u8, i16, u16, i32, u32, i64, u64};
constexpr TypeSet kAny = kAnyFloat | kInteger | TypeSet{boolean};

// In the order of `Math`.
// clang-format off
#define AS(expression) [](const Inputs& in) -> Value { return expression; }
const Function kFunctions[] = {
  function("Sigmoid", "1 / (1 + e^-x)", kFloat, kFloat, AS(gated(1, -in.x)), kWideOnRequest),
  function("Silu", "x / (1 + e^-x)", kFloat, kFloat, AS(gated(in.x, -in.x)), kOwnType),
  function("Swish", "x / (1 + e^(-beta x))", kFloat, kFloat, AS(gated(in.x, -(in.x * in.y))), kOwnType),
  function("Gelu", "GELU in its tanh form", kFloat, kFloat, AS(gelu(in.x)), kInPlace | kWideOnRequest),
  function("FasterGelu", "x / (1 + e^(-1.702 x))", kFloat, kFloat, AS(gated(in.x, in.x * -1.702)), kInPlace | kWideOnRequest),
  function("FasterGeluV2", "GELU with a parabola for erf", kFloat, kFloat, AS(parabolic_gelu(in.x)), kInPlace | kWideOnRequest),
  function("SwiGLU", "src0 * Swish(src1)", kFloat, kFloat, AS(gated(in.y, -(in.y * in.z)) * in.x)),
  function("GeGLU", "src0 * Gelu(src1)", kFloat, kFloat, AS(gelu(in.y) * in.x)),
  function("ReGlu", "src0 * max(src1, 0)", kAnyFloat, kAnyFloat, AS(max(in.y, 0) * in.x)),

  function("Floor", "rounds down", kFloat, kFloat, AS(whole(in.x, Round::floor))),
  function("Ceil", "rounds up", kFloat, kFloat, AS(whole(in.x, Round::ceil))),
  function("Round", "rounds to the nearest whole number, ties to even", kFloat, kFloat, AS(whole(in.x)), kInPlace),
  function("Rint", "rounds to the nearest whole number, ties to even", {}, kFloat, AS(whole(in.x))),
  function("Trunc", "rounds toward zero", kFloat, kFloat, AS(whole(in.x, Round::trunc)), kInPlace),
  function("Frac", "x - Trunc(x)", kFloat, kFloat, AS(in.x - whole(in.x, Round::trunc))),
  function("Sign", "-1, 0 or 1", kFloat, kFloat | TypeSet{i64}, sign),
  function("Fmod", "the remainder, with the sign of src0", kFloat, kFloat,
           AS(fmod(in.x, in.y, in.variant != 0 ? in.variant : in.type == f16 ? 2 : 1))),
  function("Fma", "src0 * src1 + src2, rounded once", {}, kFloat, AS(mul_add(in.x, in.y, in.z)), kOwnType),
  function("Axpy", "dst += src * scalar, in float", kFloat, kFloat, AS(in.x * in.y + in.z)),
  function("Hypot", "sqrt(src0^2 + src1^2)", {}, kAnyFloat, AS(hypot(in.x, in.y))),
  function("Clamp", "min(max(x, low), high)", {}, kAnyFloat | kInteger, AS(min(max(in.x, in.y), in.z)), kOwnType),
  function("ClampMin", "max(x, scalar)", kFloat, kFloat, AS(max(in.x, in.y)), kOwnType),
  function("ClampMax", "min(x, scalar)", kFloat, kFloat, AS(min(in.x, in.y)), kOwnType),

  function("Exp", "e^x by a Taylor series", kFloat, kFloat, AS(in.variant == 0 ? exp(in.x) : exp_by_series(in.x, in.variant))),
  function("Log", "the natural logarithm", kFloat, kFloat, AS(ln(in.x)), kOwnType),
  function("Log2", "the logarithm to base 2", kFloat, kFloat, AS(ln(in.x) * std::numbers::log2e)),
  function("Log10", "the logarithm to base 10", kFloat, kFloat, AS(ln(in.x) * std::numbers::log10e), kOwnType),
  function("Power", "src0 to the power of src1", kFloat | TypeSet{i32}, kAnyFloat | kShort | TypeSet{i8, u8, i32, u32}, power),
  function("Sin", "the sine", kFloat, kFloat, AS(trigonometric(Trigonometric::sin, in.x, in.variant != 0 && in.type == f32))),
  function("Cos", "the cosine", kFloat, kFloat, AS(trigonometric(Trigonometric::cos, in.x, in.variant != 0 && in.type == f32))),
  function("SinCos", "the sine and the cosine", {}, kFloat, AS(trigonometric(static_cast<Trigonometric>(in.variant), in.x, in.type == f32))),
  function("Tan", "the tangent", kFloat, kFloat, AS(trigonometric(Trigonometric::tan, in.x, false))),
  function("Asin", "the inverse sine", kFloat, kFloat, AS(asin(in.x))),
  function("Acos", "the inverse cosine", kFloat, kFloat, AS(acos(in.x))),
  function("Atan", "the inverse tangent", kFloat, kFloat, AS(atan(in.x))),
  function("Sinh", "the hyperbolic sine", kFloat, kFloat, AS(sinh(in.x))),
  function("Cosh", "the hyperbolic cosine", kFloat, kFloat, AS(cosh(in.x))),
  function("Tanh", "the hyperbolic tangent", kFloat, kFloat, AS(tanh(in.x, in.variant != 0))),
  function("Asinh", "the inverse hyperbolic sine", kFloat, kFloat, AS(asinh(in.x))),
  function("Acosh", "the inverse hyperbolic cosine", kFloat, kFloat, AS(acosh(in.x))),
  function("Atanh", "the inverse hyperbolic tangent", kFloat, kFloat, AS(atanh(in.x))),
  function("Erf", "the error function", kFloat, kFloat, AS(erf(in.x, in.variant != 0))),
  function("Erfc", "1 - Erf(x)", kFloat, kFloat, AS(erfc(in.x))),
  function("Lgamma", "ln of the magnitude of gamma(x)", kFloat, kFloat, AS(lgamma(in.x))),
  function("Digamma", "the derivative of Lgamma", kFloat, kFloat, AS(digamma(in.x))),

  function("Xor", "src0 ^ src1", kShort, kShort, exclusive_or),
  function("BitwiseAnd", "src0 & src1", {}, kInteger, AS(in.x & in.y)),
  function("BitwiseOr", "the bits of either source", {}, kInteger, AS(in.x | in.y)),
  function("BitwiseXor", "src0 ^ src1", {}, kInteger, exclusive_or),
  function("BitwiseNot", "~src", {}, kInteger, AS(~in.x)),
  function("LogicalAnd", "whether both are non-zero", {}, kAny, both, kOwnType | kToBool),
  function("LogicalAnds", "LogicalAnd with a scalar", {}, kAny, both, kOwnType | kToBool),
  function("LogicalOr", "whether either is non-zero", {}, kAny, either_one, kOwnType | kToBool),
  function("LogicalOrs", "LogicalOr with a scalar", {}, kAny, either_one, kOwnType | kToBool),
  function("LogicalXor", "whether just one is non-zero", {}, kAny,
           AS(select(truth(in, in.x) == truth(in, in.y), as_bool(false), as_bool(true))), kOwnType | kToBool),
  function("LogicalNot", "whether x is zero", {}, kAny, AS(select(in.x == 0, as_bool(true), as_bool(false))), kOwnType | kToBool),
  function("IsNan", "whether x is NaN", {}, kFloat, AS(answer(in, in.x == in.x, false)), kOwnType | kMayBeBool),
  function("IsInf", "whether x is infinite", {}, kFloat, AS(answer(in, abs(in.x) == kInfinity, true)), kOwnType | kMayBeBool),
  function("IsFinite", "whether x is neither infinite nor NaN", {}, kAnyFloat, AS(answer(in, abs(in.x) < kInfinity, true)), kMayBeBool),
  function("Where", "src0 where the condition holds, else src1", {}, kAny, AS(select(in.z.as(u8) == 0, in.y, in.x)), kOwnType),
};
#undef AS
// clang-format on
static_assert(std::size(kFunctions) == static_cast<std::size_t>(Math::count));

const Function& function_of(Math name) { return kFunctions[static_cast<int>(name)]; }

/// Instructions take a bool as a byte.
DType stored(DType type) { return type == boolean ? u8 : type; }

Value source_value(Formula& formula, const isa::Argument& source, bool widen) {
  const DType type = stored(source.type);
  widen = widen && (type == f16 || type == bf16);
  if (source.kind == Source::none) return {};
  if (source.kind != Source::value) {
    const Value lanes = formula.input(type, source.strided.place, source.kind == Source::element);
    return widen ? cast(lanes, f32) : lanes;
  }
  if (!widen) return Value::of_bits(type, source.value);
  const auto code = static_cast<std::uint32_t>(source.value);
  return Value::of_bits(
      f32, numbers::bits(type == f16 ? numbers::Half::decode(code) : numbers::Bfloat16::decode(code)));
}

Plan plan(Formula& formula, const MathArgs& args, bool dst_is_free) {
  const Function& function = function_of(args.function);
  const DType dst_type = stored(args.dst.type);
  const bool widen =
      (function.traits & kWideOnRequest) != 0 ? args.variant == 1 : (function.traits & kOwnType) == 0;
  const auto source = [&](int index) { return source_value(formula, args.sources[index], widen); };
  const std::uint32_t variant =
      (function.traits & kMayBeBool) != 0 ? static_cast<std::uint32_t>(dst_type) : args.variant;
  const Value result = function.make({source(0), source(1), source(2), args.sources[0].type, variant});
  return {formula, cast(result, dst_type), dst_type, dst_is_free};
}

void check_arguments(const MathArgs& args) {
  const Function& function = function_of(args.function);
  const char* const api = function.definition.api;
  const DType type = args.sources[0].type;
  isa::require_supported(function.definition, isa::core().arch, type);
  const bool to_bool = size_of(args.dst.type) == 1 && (function.traits & (kToBool | kMayBeBool)) != 0;
  const bool widens = args.function == Math::Axpy && args.dst.type == f32;
  if (!to_bool && !widens && (args.dst.type != type || (function.traits & kToBool) != 0)) {
    stop(Kind::unsupported,
         fmt::format("{} from {} to {} does not exist", api, name(type), name(args.dst.type)));
  }
  check_own_rules(compose::Rules(api), args);
}

void run(compose::Call& call, MathArgs args) {
  const Tile dst = call.output("dst", {stored(args.dst.type), args.dst.strided.place, args.count});
  constexpr const char* kNames[] = {"src0", "src1", "src2"};
  const bool has_one = args.sources[1].kind == Source::none || args.sources[1].kind == Source::value;
  bool dst_is_free = true;
  for (int index = 0; index < 3; ++index) {
    isa::Argument& source = args.sources[index];
    const char* const name = index == 0 && has_one ? "src" : kNames[index];
    if (source.kind == Source::element)
      call.forbid_overlap(kNotShifted, "dst", dst, name, {source.type, source.strided.place, 1});
    if (source.kind != Source::lanes) continue;
    const Tile tile = call.input(name, {source.type, source.strided.place, args.count});
    source.strided.place = tile.place;
    call.forbid_overlap(kNotShifted, "dst", dst, name, tile, size_of(dst.type) <= size_of(tile.type));
    if (const compose::InputRange* range = input_range(args)) check_values(*range, call.api(), name, tile);
    if (tile.place.offset != dst.place.offset) continue;
    dst_is_free = false;
    if ((function_of(args.function).traits & kInPlace) != 0 || (args.function == Math::Axpy && index == 2))
      continue;
    breach(kNotInPlace,
           fmt::format("{}: dst is {}, which works here but is documented as unsupported", call.api(), name),
           "give dst a buffer of its own");
  }
  if (forbids_scratch_overlap(args.function)) call.keep_scratch_apart();
  if (args.function == Math::Sigmoid) args.variant = isa::hardware().vector_registers ? 1 : 0;
  Formula formula;
  plan(formula, args, dst_is_free).run(call, dst);
}

/// The most scratch space that any type of this size and any algorithm takes.
std::uint64_t scratch_bytes(Math name, std::uint32_t type_size, std::uint64_t lanes) {
  const Function& function = function_of(name);
  if (type_size != 1 && type_size != 2 && type_size != 4 && type_size != 8) {
    stop(Kind::bad_argument,
         fmt::format("the scratch size of {}: typeSize is {}, but it must be 1, 2, 4 or 8",
                     function.definition.api, type_size));
  }
  // Programs make a buffer of this size without asking whether it is 0.
  std::uint64_t most = kBlockBytes;
  for (const DType type : {u8, i8, u16, i16, f16, bf16, u32, i32, f32, i64}) {
    if (size_of(type) != type_size || !function.definition.on_3510.contains(type)) continue;
    for (const Source second : {Source::lanes, Source::value}) {
      for (const std::uint32_t variant :
           {0U, name == Math::Fmod ? AscendC::FMOD_ITERATION_NUM_MAX + 1 : 1U}) {
        const DType dst_type = (function.traits & kToBool) != 0 ? u8 : type;
        const isa::Argument tensor{Source::lanes, type};
        const MathArgs args{
            name, variant, nullptr, 0, {Source::lanes, dst_type}, {tensor, {second, type}, tensor}};
        if (second == Source::value && name != Math::Power && name != Math::Clamp) continue;
        Formula formula;
        most = std::max(most, plan(formula, args, false).scratch_bytes(lanes));
      }
    }
  }
  return most;
}

}  // namespace

void math(const MathArgs& given) {
  MathArgs args = given;
  args.variant &= ~kReusesSource;
  check_arguments(args);
  if (args.count == 0) return;
  compose::Call call(function_of(args.function).definition.api, args.scratch);
  run(call, args);
  const isa::Argument& src = args.sources[0];
  if (given.variant != args.variant && src.type == f32)
    compose::reuse_source({f32, src.strided.place, args.count}, {{f32, args.dst.strided.place, args.count}});
}

void sin_cos(const MathArgs& sine, const isa::Argument& cosine) {
  check_arguments(sine);
  if (sine.count == 0) return;
  compose::Call call("SinCos", sine.scratch);
  const auto tile = [&](const isa::Argument& tensor) {
    return Tile{tensor.type, tensor.strided.place, sine.count};
  };
  call.forbid_overlap(kResultsApart, "dst0", tile(sine.dst), "src", tile(sine.sources[0]));
  call.forbid_overlap(kResultsApart, "dst0", tile(sine.dst), "dst1", tile(cosine));
  call.forbid_overlap(kResultsApart, "dst1", tile(cosine), "src", tile(sine.sources[0]));
  run(call, sine);
  run(call, {sine.function,
             static_cast<std::uint32_t>(Trigonometric::cos),
             sine.scratch,
             sine.count,
             cosine,
             {sine.sources[0]}});
}

void math_scratch(Math function, const ge::Shape& shape, std::uint32_t type_size, std::uint32_t& most,
                  std::uint32_t& least, bool reuse_source) {
  if (reuse_source && type_size == 2 && (function == Math::Sin || function == Math::Cos))
    breach(kReuseFloat, fmt::format("Get{}MaxMinTmpSize: isReuseSource is true for half",
                                    function_of(function).definition.api));
  const std::int64_t repeat = kVectorBytes / std::clamp(type_size, 1U, 4U);
  const std::int64_t lanes = std::clamp<std::int64_t>(shape.GetShapeSize(), repeat, UINT32_MAX);
  most = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(scratch_bytes(function, type_size, lanes), UINT32_MAX));
  least = static_cast<std::uint32_t>(scratch_bytes(function, type_size, repeat));
}

void math_scratch_factor(Math function, std::uint32_t type_size, std::uint32_t& factor,
                         std::uint32_t& extra) {
  // At this many lanes no slot has padding, and no slot has more than a block of it at any other number.
  const std::uint64_t bytes = scratch_bytes(function, type_size, kVectorBytes);
  factor = static_cast<std::uint32_t>(ceil_div(bytes, kVectorBytes * type_size));
  extra = static_cast<std::uint32_t>(scratch_bytes(function, type_size, 1));
}

}  // namespace ascsim::api

std::uint32_t AscendC::GetGeluMaxTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize) {
  std::uint32_t most = 0;
  std::uint32_t least = 0;
  GetGeluMaxMinTmpSize(srcShape, typeSize, most, least);
  return most;
}

std::uint32_t AscendC::GetGeluMinTmpSize(const ge::Shape& /*srcShape*/, std::uint32_t typeSize) {
  return GetGeluMaxTmpSize(ge::Shape({1}), typeSize);
}
