#include "models/isa/cube/quantisation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "models/isa/cube/composed.h"
#include "models/isa/numbers/formats.h"

namespace ascsim::isa::cube {
namespace {

using enum DType;
using namespace numbers;

const Constraint& kModeSuitsTypes =
    constrain({.calls = "Fixpipe, DataCopy from L0C",
               .rule = "quantPre is a mode that leads from the type of src to that of dst",
               .breach = Breach::stop});

struct Conversion {
  const char* name;
  DType from;
  TypeSet to;
};

/// From DEQF16 on, each mode is followed by the one with a word for each column.
constexpr Conversion kConversions[] = {{"F322F16", f32, {f16}},        {"F322BF16", f32, {bf16}},
                                       {"DEQF16", i32, {f16}},         {"QF322B8_PRE", f32, {i8, u8}},
                                       {"REQ8", i32, {i8, u8}},        {"QF322FP8_PRE", f32, {f8_e4m3}},
                                       {"QF322HIF8_PRE", f32, {hif8}}, {"QF322HIF8_PRE_HYBRID", f32, {hif8}},
                                       {"QS322BF16_PRE", i32, {bf16}}, {"QF322F16_PRE", f32, {f16}},
                                       {"QF322BF16_PRE", f32, {bf16}}, {"QF322F32_PRE", f32, {f32}}};

template <class Format>
void narrow(std::uint8_t* to, const float* from, std::size_t count, bool relu, bool saturates) {
  for (std::size_t i = 0; i < count; ++i)
    reinterpret_cast<std::uint16_t*>(to)[i] =
        Format::encode(relu && from[i] < 0 ? 0 : from[i], Round::even, saturates);
}

}  // namespace

Quantiser::Quantiser(const Drain& drain)
    : mode_(drain.quantisation),
      from_(drain.src_type),
      to_(drain.dst_type),
      word_(drain.scale),
      relu_(drain.relu),
      per_column_(mode_ > DEQF16 && (mode_ - DEQF16) % 2 == 1),
      shifts_(hardware().shifts_before_scaling),
      saturates_((core().ctrl >> 48 & 1) == 0) {
  require_range(drain.api, "quantPre", mode_, NoQuant, VQF322F32_PRE);
  if (per_column_) mode_ = static_cast<QuantMode_t>(mode_ - 1);
  const Conversion conversion = mode_ == NoQuant
                                    ? Conversion{"NoQuant", from_ == i32 ? i32 : f32, {from_}}
                                    : kConversions[mode_ < DEQF16 ? mode_ - 1 : 2 + (mode_ - DEQF16) / 2];
  if (mode_ > REQ8) require(&Capabilities::extended_conversions, drain.api, kNoSuchCall, conversion.name);
  if (conversion.from == from_ && conversion.to.contains(to_)) return;
  breach(kModeSuitsTypes, fmt::format("{} cannot turn {} into {} with QuantMode_t::{}{}", drain.api,
                                      name(from_), name(to_), per_column_ ? "V" : "", conversion.name));
}

/// The word holds the scale in bits 13 to 31.
float Quantiser::scaled(std::uint32_t sum, std::uint64_t word) const {
  auto integer = static_cast<std::int32_t>(sum);
  if (shifts_ && (word >> 36 & 1) != 0)
    integer = std::clamp<std::int32_t>(integer >> ((word >> 32 & 15) + 1), INT16_MIN, INT16_MAX);
  const float value = from_ == i32 ? static_cast<float>(integer) : as_float(sum);
  return relu_ && value < 0 ? 0 : value * as_float(static_cast<std::uint32_t>(word) & 0xffff'e000);
}

/// For bytes, the word holds an offset in bits 37 to 45, and in bit 46 whether they have a sign.
std::uint32_t Quantiser::encode(float value, std::uint64_t word) const {
  switch (to_) {
    case f16: return Half::encode(value, Round::even, saturates_ || from_ == i32);
    case bf16: return Bfloat16::encode(value, Round::even, saturates_);
    case f8_e4m3: return E4m3::encode(value, Round::even, saturates_);
    case hif8:
      return Hifloat8::encode(value, mode_ == QF322HIF8_PRE ? Round::away : Round::hybrid, saturates_);
    case f32: return std::isnan(value) ? kFloatNan : bits(value);
    default: break;
  }
  const int offset = static_cast<int>((word >> 37 & 0x1ff) ^ 0x100) - 0x100;
  const int whole =
      (std::isnan(value) ? 0 : static_cast<int>(std::nearbyint(std::clamp(value, -256.0F, 255.0F)))) + offset;
  return (word >> 46 & 1) != 0 ? std::clamp(whole, INT8_MIN, INT8_MAX) : std::clamp(whole, 0, UINT8_MAX);
}

void Quantiser::convert(std::uint8_t* to, const std::uint8_t* from, std::size_t rows,
                        const std::uint64_t* words) const {
  const std::size_t count = rows * kFractalRows;
  const auto* const floats = reinterpret_cast<const float*>(from);
  if (mode_ == F322F16) return narrow<Half>(to, floats, count, relu_, saturates_);
  if (mode_ == F322BF16) return narrow<Bfloat16>(to, floats, count, relu_, saturates_);
  if (mode_ == NoQuant && !relu_) return void(std::memcpy(to, from, count * sizeof(float)));
  const std::uint32_t size = size_of(to_);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t sum = reinterpret_cast<const std::uint32_t*>(from)[i];
    const std::uint64_t word = words != nullptr ? words[i % kFractalRows] : word_;
    const std::uint32_t code = mode_ != NoQuant          ? encode(scaled(sum, word), word)
                               : (sum & kFloatSign) != 0 ? 0
                                                         : sum;
    std::memcpy(to + i * size, &code, size);
  }
}

}  // namespace ascsim::isa::cube
