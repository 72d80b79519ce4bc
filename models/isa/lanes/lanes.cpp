#include "models/isa/lanes/lanes.h"

#include "models/isa/lanes/comparisons.h"
#include "models/isa/lanes/loops.h"
#include "models/machine/capabilities.h"

namespace ascsim::lanes {
namespace {

constexpr TypeSet kComplex{DType::c32, DType::c64};
constexpr TypeSet kEightBitFloats{DType::f8_e4m3, DType::f8_e5m2, DType::f8_e8m0};
constexpr TypeSet kIntegers{DType::i4,  DType::i8,  DType::u8,  DType::i16, DType::u16,
                            DType::i32, DType::u32, DType::i64, DType::u64};

// Bits of CTRL, each named for what it means when it differs from its reset value.
constexpr std::uint64_t kKeepsInfinity = 1ULL << 48;
constexpr std::uint64_t kKeepsNan = 1ULL << 50;
constexpr std::uint64_t kIntegersSaturate = 1ULL << 53;
constexpr std::uint64_t kCastsWrap = 1ULL << 59;
constexpr std::uint64_t kInstructionChooses = 1ULL << 60;

bool host_has_wide_instructions() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return false;
#endif
}

template <class T>
void fill(ASCSIM_LANE_PARAMETERS) {
  T value;
  std::memcpy(&value, b, sizeof value);
  generate<T>(dst, lanes, [=](std::size_t) { return value; });
}

template <Op op>
void on_bytes(ASCSIM_LANE_PARAMETERS) {
  generate<std::uint8_t>(dst, lanes, [=](std::size_t i) -> int {
    const auto x = at<std::uint8_t>(a, i);
    if constexpr (op == Op::bit_not) return ~x;
    const auto y = at<std::uint8_t>(b, i);
    return op == Op::bit_and ? x & y : op == Op::bit_or ? x | y : x ^ y;
  });
}

template <Op op, std::uint32_t bytes>
void bitwise(ASCSIM_LANE_PARAMETERS) {
  if (op != Op::bit_not && (flags & kScalar) != 0) {
    return spread_scalar(bitwise<op, bytes>, bytes, dst, a, b, c, lanes, flags);
  }
  vectorised<on_bytes<op>>(dst, a, b, c, lanes * bytes, flags);
}

template <std::uint32_t bytes>
void copy(ASCSIM_LANE_PARAMETERS) {
  std::memmove(dst, a, lanes * bytes);
}

/// The operations that need only the size of a lane.
template <class T>
Kernel find_by_size(Op op) {
  switch (op) {
    case Op::copy: return copy<sizeof(T)>;
    case Op::fill: return vectorised<fill<T>>;
    case Op::bit_not: return bitwise<Op::bit_not, sizeof(T)>;
    case Op::bit_and: return bitwise<Op::bit_and, sizeof(T)>;
    case Op::bit_or: return bitwise<Op::bit_or, sizeof(T)>;
    case Op::bit_xor: return bitwise<Op::bit_xor, sizeof(T)>;
    case Op::select: return find_select(sizeof(T));
    default: return nullptr;
  }
}

Kernel find_by_size(Op op, std::uint32_t bytes) {
  switch (bytes) {
    case 1: return find_by_size<std::uint8_t>(op);
    case 2: return find_by_size<std::uint16_t>(op);
    case 4: return find_by_size<std::uint32_t>(op);
    default: return find_by_size<std::uint64_t>(op);
  }
}

}  // namespace

bool use_wide_instructions = host_has_wide_instructions();

void spread_scalar(Kernel kernel, std::uint32_t bytes, ASCSIM_LANE_PARAMETERS) {
  if ((flags & kScalar) == 0) return kernel(dst, a, b, c, lanes, flags);
  alignas(64) std::uint64_t copies[kChunk];
  find_by_size(Op::fill, bytes)(copies, nullptr, b, nullptr, std::min(lanes, kChunk), 0);
  in_chunks(lanes, [&](std::size_t first, std::size_t count) {
    kernel(advance(dst, first, bytes * 8), advance(a, first, bytes * 8), copies,
           c != nullptr ? advance(c, first, bytes * 8) : nullptr, count, flags & ~kScalar);
  });
}

Kernel find(Op op, DType type) {
  if (const int comparison = comparison_of(op); comparison >= 0) return find_comparison(comparison, type);
  const Kernel kernel = kWideFloats.contains(type) ? find_for_floats(op, type)
                        : kComplex.contains(type)  ? find_for_complex(op, type)
                        : kIntegers.contains(type) ? find_for_integers(op, type)
                                                   : nullptr;
  return kernel != nullptr ? kernel : find_by_size(op, size_of(type));
}

Flags arithmetic_flags(const isa::CoreState& core, DType type) {
  if (kIntegers.contains(type)) return (core.ctrl & kIntegersSaturate) != 0 ? kSaturate : 0;
  const bool controlled = type == DType::f16 || type == DType::c32 ||
                          (type == DType::bf16 && capabilities(core.arch).bfloat_saturates);
  return controlled && (core.ctrl & (kKeepsInfinity | kInstructionChooses)) == 0 ? kSaturate : 0;
}

Flags conversion_flags(const isa::CoreState& core, DType to, bool own_saturation) {
  const bool saturate = (core.ctrl & kInstructionChooses) != 0
                            ? own_saturation
                            : (core.ctrl & (kIntegers.contains(to) ? kCastsWrap : kKeepsInfinity)) == 0;
  const bool keep_nan = kEightBitFloats.contains(to) && (core.ctrl & kKeepsNan) != 0;
  return (saturate ? kSaturate : 0) | (keep_nan ? kKeepNan : 0);
}

}  // namespace ascsim::lanes
