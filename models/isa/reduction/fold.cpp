#include "models/isa/reduction/fold.h"

#include <cstring>

#include "models/isa/lanes/lanes.h"
#include "models/isa/numbers/formats.h"
#include "models/isa/rearrange/elements.h"
#include "models/isa/scalar.h"

namespace ascsim::isa {
namespace {

using numbers::Half;

constexpr std::uint32_t kHalfInfinity = Half::kLargest + 1;

template <class T, class Add>
T add_in_pairs(const std::uint8_t* lanes, std::uint32_t count, Add add) {
  T values[kVectorBytes / sizeof(T)];
  std::memcpy(values, lanes, count * sizeof(T));
  for (; count > 1; count /= 2) {
    for (std::uint32_t i = 0; i < count / 2; ++i) values[i] = add(values[2 * i], values[2 * i + 1]);
  }
  return values[0];
}

std::uint32_t canonical_bits(float value) {
  return value != value ? numbers::kFloatNan : numbers::bits(value);
}

std::uint16_t add_halves(std::uint32_t a, std::uint32_t b, bool saturate) {
  return Half::encode(Half::decode(a) + Half::decode(b), numbers::Round::even, saturate);
}

}  // namespace

Fold::Fold(Reduction reduction, DType type)
    : reduction_(reduction),
      type_(type),
      saturate_(type == DType::f16 && (lanes::arithmetic_flags(core(), type) & lanes::kSaturate) != 0) {}

std::uint64_t Fold::tree_sum(const std::uint8_t* lanes, std::uint32_t count) const {
  if (type_ == DType::f32) {
    return canonical_bits(add_in_pairs<float>(lanes, count, [](float a, float b) { return a + b; }));
  }
  if (type_ == DType::f16) {
    return add_in_pairs<std::uint16_t>(lanes, count,
                                       [this](auto a, auto b) { return add_halves(a, b, saturate_); });
  }
  std::uint64_t sum = 0;
  for (std::uint32_t lane = 0; lane < count; ++lane) {
    const std::uint64_t bits = bits_at(lanes + lane * size_of(type_), size_of(type_));
    sum += type_ == DType::i16 ? static_cast<std::uint64_t>(static_cast<std::int16_t>(bits)) : bits;
  }
  return sum;
}

std::uint64_t Fold::add(std::uint64_t a, std::uint64_t b) const {
  if (type_ == DType::f32) return canonical_bits(numbers::as_float(a) + numbers::as_float(b));
  return type_ == DType::f16 ? add_halves(a, b, saturate_) : a + b;
}

std::int64_t Fold::rank_of(std::uint64_t value) const {
  auto rank = static_cast<std::int64_t>(value);
  if (type_ == DType::f16 || type_ == DType::f32) {
    const std::int64_t sign = type_ == DType::f16 ? Half::kSign : numbers::kFloatSign;
    const std::int64_t magnitude = rank & (sign - 1);
    if (magnitude > (type_ == DType::f16 ? kHalfInfinity : numbers::kFloatInfinity)) return INT64_MAX;
    rank = (rank & sign) != 0 ? -magnitude : magnitude;
  } else if (type_ == DType::i16) {
    rank = static_cast<std::int16_t>(value);
  } else if (type_ == DType::i32) {
    rank = static_cast<std::int32_t>(value);
  } else if (type_ == DType::u64) {
    rank ^= INT64_MIN;
  }
  return reduction_ == Reduction::max ? rank : ~rank;
}

Fold::Extreme Fold::extreme(const std::uint8_t* lanes, const LaneMask& mask, std::uint32_t first,
                            std::uint32_t end) const {
  const std::uint32_t size = size_of(type_);
  std::uint32_t lane = mask.find(first, true);
  if (lane >= end) {
    const float infinity = numbers::as_float(numbers::kFloatInfinity);
    const float beaten = reduction_ == Reduction::max ? -infinity : infinity;
    return {type_ == DType::f16 ? Half::encode(beaten) : numbers::bits(beaten), first};
  }
  Extreme best{bits_at(lanes + lane * size, size), lane};
  for (std::int64_t best_rank = rank_of(best.value); ++lane < end;) {
    const std::uint64_t value = bits_at(lanes + lane * size, size);
    const std::int64_t rank = rank_of(value);
    if (rank > best_rank && mask.test(lane)) {
      best = {value, lane};
      best_rank = rank;
    }
  }
  if (type_ == DType::f16)
    best.value = Half::encode(Half::decode(best.value), numbers::Round::even, saturate_);
  if (type_ == DType::f32) best.value = canonical_bits(numbers::as_float(best.value));
  return best;
}

void Fold::keep_better(std::optional<Extreme>& best, Extreme candidate) const {
  if (!best || rank_of(candidate.value) > rank_of(best->value)) best = candidate;
}

}  // namespace ascsim::isa
