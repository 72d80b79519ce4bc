// Copies to GM that add to what is there, or keep the larger or smaller value.
#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "models/isa/constraint.h"
#include "models/isa/modes.h"
#include "models/isa/movement/transfer.h"
#include "models/isa/numbers/formats.h"
#include "models/isa/scalar.h"

namespace ascsim::isa {
namespace {

const Constraint& kAtomicTypes =
    constrain({.calls = "SetAtomicAdd, SetAtomicMax, SetAtomicMin, SetAtomicType",
               .rule = "The type is int8_t, int16_t, int32_t, half, bfloat16_t or float",
               .kind = Kind::unsupported,
               .breach = Breach::stop});

struct Single {
  using Code = std::uint32_t;
  static float decode(Code code) { return numbers::as_float(code); }
  static Code encode(float value) { return value != value ? numbers::kFloatNan : numbers::bits(value); }
};

/// Sums wrap around.
template <class Int>
struct Integer {
  using Code = Int;
  static std::int64_t decode(Int code) { return code; }
  static Int encode(std::int64_t value) { return static_cast<Int>(value); }
};

template <class Format>
void combine(AtomicOp op, std::uint8_t* to, const std::uint8_t* from, std::uint64_t bytes) {
  typename Format::Code code;
  const auto read = [&](const std::uint8_t* at) {
    std::memcpy(&code, at, sizeof code);
    return Format::decode(code);
  };
  for (std::uint64_t at = 0; at + sizeof code <= bytes; at += sizeof code) {
    const auto old = read(to + at);
    const auto value = read(from + at);
    const bool replaces = std::isnan(value) || (op == AtomicOp::max ? value > old : value < old);
    code = static_cast<decltype(code)>(Format::encode(op == AtomicOp::add ? old + value
                                                      : replaces          ? value
                                                                          : old));
    std::memcpy(to + at, &code, sizeof code);
  }
}

using Combine = void (*)(AtomicOp, std::uint8_t*, const std::uint8_t*, std::uint64_t);

Combine combiner(DType type) {
  switch (type) {
    case DType::i8: return combine<Integer<std::int8_t>>;
    case DType::i16: return combine<Integer<std::int16_t>>;
    case DType::i32: return combine<Integer<std::int32_t>>;
    case DType::f16: return combine<numbers::Half>;
    case DType::bf16: return combine<numbers::Bfloat16>;
    case DType::f32: return combine<Single>;
    default: return nullptr;
  }
}

}  // namespace

void apply_atomic(AtomicOp op, DType type, std::uint8_t* to, const std::uint8_t* from, std::uint64_t bytes) {
  combiner(type)(op, to, from, bytes);
}

void set_atomic_type(const char* api, DType type) {
  if (combiner(type) == nullptr) {
    breach(kAtomicTypes, fmt::format("{} takes int8_t, int16_t, int32_t, half, bfloat16_t or float, not {}",
                                     api, name(type)));
  }
  core().atomic_type = type;
}

void set_atomic_op(const char* api, AtomicOp op, DType type) {
  set_atomic_type(api, type);
  core().atomic_op = op;
  modes().set(CoreMode::atomic, op != AtomicOp::none);
}

void disable_atomic() {
  core().atomic_op = AtomicOp::none;
  modes().set(CoreMode::atomic, false);
}

}  // namespace ascsim::isa
