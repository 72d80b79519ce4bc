#include "models/isa/vector/compound.h"

#include "models/isa/lanes/loops.h"

namespace ascsim::isa {
namespace {

using enum DType;
using lanes::advance;
using lanes::kChunk;
using lanes::Op;

const void* advance_b(const void* b, std::size_t first, DType type, lanes::Flags flags) {
  return (flags & lanes::kScalar) != 0 ? b : advance(b, first, bits_of(type));
}

template <Op op, DType from, DType to>
void then_convert(ASCSIM_LANE_PARAMETERS) {
  // An int16_t sum is not wrapped on its way to int8_t; a half's infinity converts as its largest value does.
  const lanes::Flags first_flags = (flags & lanes::kScalar) | (from == i16 ? lanes::kSaturate : 0);
  lanes::in_chunks(lanes, [&](std::size_t first, std::size_t count) {
    alignas(64) std::uint64_t results[kChunk];
    lanes::find(op, from)(results, advance(a, first, bits_of(from)), advance_b(b, first, from, flags),
                          nullptr, count, first_flags);
    lanes::find_conversion(from, to)(advance(dst, first, bits_of(to)), results, nullptr, nullptr, count,
                                     flags);
  });
}

/// `a` and `b` are half; `c` and the result are float.
template <Op op>
void widened(ASCSIM_LANE_PARAMETERS) {
  lanes::in_chunks(lanes, [&](std::size_t first, std::size_t count) {
    alignas(64) float x[kChunk];
    alignas(64) float y[kChunk];
    lanes::widen_half(x, advance(a, first, 16), nullptr, nullptr, count, 0);
    lanes::widen_half(y, advance_b(b, first, f16, flags), nullptr, nullptr,
                      (flags & lanes::kScalar) != 0 ? 1 : count, 0);
    lanes::find(op, f32)(advance(dst, first, 32), x, y, op == Op::mul_add ? advance(c, first, 32) : nullptr,
                         count, flags);
  });
}

template <DType type, Op sum>
void unfused_mul_add(ASCSIM_LANE_PARAMETERS) {
  constexpr std::uint32_t kBits = bits_of(type);
  lanes::in_chunks(lanes, [&](std::size_t first, std::size_t count) {
    alignas(64) float products[kChunk];
    lanes::find(Op::mul, type)(products, advance(a, first, kBits), advance_b(b, first, type, flags), nullptr,
                               count, flags);
    lanes::find(sum, type)(advance(dst, first, kBits), products, advance(c, first, kBits), nullptr, count,
                           flags & ~lanes::kScalar);
  });
}

template <bool add_relu>
void dequantise(ASCSIM_LANE_PARAMETERS) {
  const double scale = numbers::Half::decode(lanes::at<std::uint16_t>(c, 0));
  lanes::in_chunks(lanes, [&](std::size_t first, std::size_t count) {
    alignas(64) float products[kChunk];
    for (std::size_t i = 0; i < count; ++i) {
      const auto sum =
          lanes::at<std::uint32_t>(a, first + i) + (add_relu ? lanes::at<std::uint32_t>(b, first + i) : 0);
      const double product = static_cast<std::int32_t>(sum) * scale;
      products[i] = add_relu && product <= 0 ? 0 : numbers::round_to_odd(product);
    }
    lanes::narrow_to_half(advance(dst, first, 16), products, nullptr, nullptr, count,
                          flags & lanes::kSaturate);
  });
}

template <class T>
void shift_under_sign(ASCSIM_LANE_PARAMETERS) {
  constexpr T kSign = T{1} << (8 * sizeof(T) - 1);
  const auto shift = std::min<std::uint64_t>(lanes::at<T>(b, 0), 8 * sizeof(T));
  for (std::size_t i = 0; i < lanes; ++i) {
    const T value = lanes::at<T>(a, i);
    static_cast<T*>(dst)[i] = static_cast<T>((value & kSign) | (std::uint64_t{value} << shift & (kSign - 1)));
  }
}

struct Mixed {
  Arithmetic instruction;
  DType from;
  DType to;
  lanes::Kernel kernel;
};

template <Arithmetic instruction, Op op, DType from, DType to>
constexpr Mixed kConverting{instruction, from, to, then_convert<op, from, to>};

constexpr Mixed kMixed[] = {
    {Arithmetic::axpy, f16, f32, widened<Op::mul_add>},
    {Arithmetic::mul_add_dst, f16, f32, widened<Op::mul_add>},
    {Arithmetic::exp_sub, f16, f32, widened<Op::exp_sub>},
    {Arithmetic::add_deq_relu, i32, f16, dequantise<true>},
    kConverting<Arithmetic::add_relu_cast, Op::add_relu, f16, i8>,
    kConverting<Arithmetic::add_relu_cast, Op::add_relu, i16, i8>,
    kConverting<Arithmetic::add_relu_cast, Op::add_relu, f32, f16>,
    kConverting<Arithmetic::add_relu_cast, Op::add_relu, i64, f32>,
    kConverting<Arithmetic::add_relu_cast, Op::add_relu, i64, i32>,
    kConverting<Arithmetic::sub_relu_cast, Op::sub_relu, f16, i8>,
    kConverting<Arithmetic::sub_relu_cast, Op::sub_relu, i16, i8>,
    kConverting<Arithmetic::sub_relu_cast, Op::sub_relu, f32, f16>,
    kConverting<Arithmetic::sub_relu_cast, Op::sub_relu, i64, f32>,
    kConverting<Arithmetic::sub_relu_cast, Op::sub_relu, i64, i32>,
    kConverting<Arithmetic::mul_cast, Op::mul, f16, i8>,
    kConverting<Arithmetic::mul_cast, Op::mul, f16, u8>,
    kConverting<Arithmetic::mul_cast, Op::mul, i64, f32>,
    kConverting<Arithmetic::mul_cast, Op::mul, i64, i32>,
    kConverting<Arithmetic::muls_cast, Op::mul, f32, f16>,
};

}  // namespace

lanes::Kernel find_mixed_kernel(Arithmetic instruction, DType from, DType to) {
  if (instruction == Arithmetic::abs && ((from == c32 && to == f16) || (from == c64 && to == f32))) {
    return lanes::find(Op::abs, from);
  }
  for (const Mixed& mixed : kMixed) {
    if (mixed.instruction == instruction && mixed.from == from && mixed.to == to) return mixed.kernel;
  }
  return nullptr;
}

lanes::Kernel find_unfused_mul_add(DType type, bool relu) {
  if (type == f16) return relu ? unfused_mul_add<f16, Op::add_relu> : unfused_mul_add<f16, Op::add>;
  return relu ? unfused_mul_add<f32, Op::add_relu> : unfused_mul_add<f32, Op::add>;
}

lanes::Kernel find_sign_keeping_shift(DType type) {
  return type == i16 ? shift_under_sign<std::uint16_t> : shift_under_sign<std::uint32_t>;
}

lanes::Kernel dequantise_kernel() { return dequantise<false>; }

}  // namespace ascsim::isa
