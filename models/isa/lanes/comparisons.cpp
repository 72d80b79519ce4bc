// From lanes to a bit a lane, and back.
#include "models/isa/lanes/comparisons.h"

#include "models/isa/lanes/loops.h"

namespace ascsim::lanes {
namespace {

constexpr std::uint64_t kEachByte = 0x0101'0101'0101'0101;

/// A byte a lane, 1 where the relation is among `flags`.
template <class T>
void relate_loop(ASCSIM_LANE_PARAMETERS) {
  const std::int32_t if_less = (flags & kLess) != 0;
  const std::int32_t if_equal = (flags & kEqual) != 0;
  const std::int32_t if_greater = (flags & kGreater) != 0;
  const std::int32_t otherwise = (flags & kUnordered) != 0;
  generate<std::uint8_t>(dst, lanes, [=](std::size_t i) {
    const T x = at<T>(a, i);
    const T y = at<T>(b, i);
    std::int32_t result = otherwise;
    result = x < y ? if_less : result;
    result = x == y ? if_equal : result;
    return x > y ? if_greater : result;
  });
}

Kernel relation_of(DType type) {
  switch (type) {
    case DType::i8: return plain_version<relate_loop<std::int8_t>>;
    case DType::u8: return plain_version<relate_loop<std::uint8_t>>;
    case DType::i16: return plain_version<relate_loop<std::int16_t>>;
    case DType::u16: return plain_version<relate_loop<std::uint16_t>>;
    case DType::i32: return vectorised<relate_loop<std::int32_t>>;
    case DType::u32: return plain_version<relate_loop<std::uint32_t>>;
    case DType::i64: return plain_version<relate_loop<std::int64_t>>;
    case DType::u64: return plain_version<relate_loop<std::uint64_t>>;
    case DType::f64: return plain_version<relate_loop<double>>;
    default: return vectorised<relate_loop<float>>;
  }
}

[[gnu::noinline]] void compare(std::uint8_t true_for, DType type, ASCSIM_LANE_PARAMETERS) {
  const Kernel widen = type == DType::f16 ? widen_half : type == DType::bf16 ? widen_bfloat16 : nullptr;
  const bool scalar = (flags & kScalar) != 0;
  alignas(64) std::uint64_t copies[kChunk];
  alignas(64) float wide[2][kChunk];
  if (scalar) find(Op::fill, type)(copies, nullptr, b, nullptr, std::min(lanes, kChunk), 0);
  in_chunks(lanes, [&](std::size_t first, std::size_t count) {
    const void* x = advance(a, first, bits_of(type));
    const void* y = scalar ? copies : advance(b, first, bits_of(type));
    if (widen != nullptr) {
      widen(wide[0], x, nullptr, nullptr, count, 0);
      widen(wide[1], y, nullptr, nullptr, count, 0);
      x = wide[0];
      y = wide[1];
    }
    alignas(64) std::uint64_t truth[kChunk / 8];
    truth[(count - 1) / 8] = 0;
    relation_of(type)(truth, x, y, nullptr, count, true_for);
    // The product gathers the low bits of eight bytes in its top byte.
    for (std::size_t i = 0; i < (count + 7) / 8; ++i) {
      static_cast<std::uint8_t*>(dst)[first / 8 + i] = truth[i] * 0x0102'0408'1020'4080 >> 56;
    }
  });
}

template <int relation, DType type>
void comparison(ASCSIM_LANE_PARAMETERS) {
  compare(kComparisons[relation].true_for, type, dst, a, b, c, lanes, flags);
}

template <DType... types>
Kernel find_among(int relation, DType type) {
  static constexpr DType kTypes[] = {types...};
  static constexpr Kernel kKernels[][std::size(kComparisons)] = {
      {comparison<0, types>, comparison<1, types>, comparison<2, types>, comparison<3, types>,
       comparison<4, types>, comparison<5, types>, comparison<6, types>}...};
  const DType* const found = std::find(std::begin(kTypes), std::end(kTypes), type);
  return found == std::end(kTypes) ? nullptr : kKernels[found - kTypes][relation];
}

/// `c` has a byte a lane.
template <class T>
void blend_loop(ASCSIM_LANE_PARAMETERS) {
  generate<T>(dst, lanes, [=](std::size_t i) {
    const T x = at<T>(a, i);
    const T y = at<T>(b, i);
    return at<std::uint8_t>(c, i) != 0 ? x : y;
  });
}

template <class T>
void select(ASCSIM_LANE_PARAMETERS) {
  const bool scalar = (flags & kScalar) != 0;
  alignas(64) T copies[kChunk];
  if (scalar) find(Op::fill, dtype_of<T>)(copies, nullptr, b, nullptr, std::min(lanes, kChunk), 0);
  in_chunks(lanes, [&](std::size_t first, std::size_t count) {
    alignas(64) std::uint64_t chosen[kChunk / 8];
    for (std::size_t i = 0; i < (count + 7) / 8; ++i) {
      chosen[i] = at<std::uint8_t>(c, first / 8 + i) * kEachByte & 0x8040'2010'0804'0201;
    }
    vectorised<blend_loop<T>>(static_cast<T*>(dst) + first, static_cast<const T*>(a) + first,
                              scalar ? copies : static_cast<const T*>(b) + first, chosen, count, 0);
  });
}

}  // namespace

Kernel find_comparison(int comparison, DType type) {
  using enum DType;
  return find_among<f32, f16, bf16, i32, u32, i16, u16, i8, u8, i64, u64, f64>(comparison,
                                                                               type == boolean ? u8 : type);
}

Kernel find_select(std::uint32_t bytes) {
  return bytes == 1   ? select<std::uint8_t>
         : bytes == 2 ? select<std::uint16_t>
         : bytes == 4 ? select<std::uint32_t>
                      : select<std::uint64_t>;
}

}  // namespace ascsim::lanes
