// The compiler's own functions, which older kernels call with raw pointers. They are the instructions of the
// tensor API, under the mask that set_vector_mask left.
#pragma once

#include <cstdint>

#include "ascsim/api/compare_select.h"
#include "ascsim/api/copy.h"
#include "ascsim/api/data_copy.h"
#include "ascsim/api/debug.h"
#include "ascsim/api/reduce.h"
#include "ascsim/api/reg/masks.h"
#include "ascsim/api/scalar.h"
#include "ascsim/api/system.h"

namespace ascsim::api::raw {

struct PostUpdate {};

ASCSIM_API isa::UbRef ub(const void* pointer) {
  return isa::UbRef::at(static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(pointer)));
}
ASCSIM_API isa::GmRef gm(const void* pointer) { return {const_cast<void*>(pointer)}; }
ASCSIM_API isa::Extent repeats(std::uint8_t count) {
  return isa::Extent::masked(AscendC::MASK_PLACEHOLDER, count, false);
}

template <class T>
ASCSIM_API isa::Argument lanes(const T* pointer, std::uint32_t block_stride, std::uint32_t repeat_stride) {
  return {isa::Argument::Kind::lanes, dtype_of<T>, {ub(pointer), block_stride, repeat_stride}, 0};
}

}  // namespace ascsim::api::raw

// clang-format off
enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

#define ASCSIM_ONE_SOURCE                                                                                   \
  std::uint8_t repeat, std::uint16_t dst_block, std::uint16_t src_block, std::uint16_t dst_repeat,          \
  std::uint16_t src_repeat
#define ASCSIM_TWO_SOURCES                                                                                  \
  std::uint8_t repeat, std::uint8_t dst_block, std::uint8_t src0_block, std::uint8_t src1_block,            \
  std::uint8_t dst_repeat, std::uint8_t src0_repeat, std::uint8_t src1_repeat
#define ASCSIM_LANES(operand) ascsim::api::raw::lanes(operand, operand##_block, operand##_repeat)
#define ASCSIM_RAW(op, ...)                                                                                 \
  ascsim::isa::arithmetic(ascsim::isa::Arithmetic::op, ascsim::api::raw::repeats(repeat), __VA_ARGS__)

#define ASCSIM_RAW_UNARY(name, op)                                                                          \
  template <class T>                                                                                        \
  ASCSIM_API void name(T* dst, const T* src, ASCSIM_ONE_SOURCE) {                                           \
    ASCSIM_RAW(op, ASCSIM_LANES(dst), ASCSIM_LANES(src));                                                   \
  }
#define ASCSIM_RAW_BINARY(name, op)                                                                         \
  template <class T, class U>                                                                               \
  ASCSIM_API void name(T* dst, const U* src0, const U* src1, ASCSIM_TWO_SOURCES) {                          \
    ASCSIM_RAW(op, ASCSIM_LANES(dst), ASCSIM_LANES(src0), ASCSIM_LANES(src1));                              \
  }
#define ASCSIM_RAW_SCALAR(name, op)                                                                         \
  template <class T, class U>                                                                               \
  ASCSIM_API void name(T* dst, const U* src, ascsim::api::Given<U> scalar, ASCSIM_ONE_SOURCE) {             \
    ASCSIM_RAW(op, ASCSIM_LANES(dst), ASCSIM_LANES(src), ascsim::api::scalar_for<U>(scalar));               \
  }
#define ASCSIM_RAW_COMPARE(suffix, mode)                                                                    \
  template <class T>                                                                                        \
  ASCSIM_API void vcmpv_##suffix(std::uint8_t* dst, const T* src0, const T* src1, ASCSIM_TWO_SOURCES) {     \
    ascsim::isa::compare(ascsim::api::relation_of(AscendC::CMPMODE::mode), ascsim::api::raw::repeats(repeat), \
                         ASCSIM_LANES(dst), ASCSIM_LANES(src0), ASCSIM_LANES(src1));                        \
  }                                                                                                         \
  template <class T>                                                                                        \
  ASCSIM_API void vcmpvs_##suffix(std::uint8_t* dst, const T* src, ascsim::api::Given<T> scalar,            \
                                  ASCSIM_ONE_SOURCE) {                                                      \
    ascsim::isa::compare(ascsim::api::relation_of(AscendC::CMPMODE::mode), ascsim::api::raw::repeats(repeat), \
                         ASCSIM_LANES(dst), ASCSIM_LANES(src), ascsim::api::scalar_for<T>(scalar));         \
  }
#define ASCSIM_RAW_REDUCE(name, part, reduction)                                                            \
  template <class T, class Order = Order_t>                                                                 \
  ASCSIM_API void name(T* dst, const T* src, std::uint8_t repeat, std::uint16_t dst_repeat,                 \
                       std::uint16_t src_block, std::uint16_t src_repeat, Order order = VALUE_INDEX) {      \
    using namespace ascsim;                                                                                 \
    if (!std::is_enum_v<Order> && isa::Reduction::reduction == isa::Reduction::sum && bool(order))          \
      api::not_modelled(#name " into the accumulator");                                                     \
    isa::reduce_parts({isa::ReducedPart::part, isa::Reduction::reduction, dtype_of<T>, dtype_of<T>,         \
                       api::raw::ub(dst), api::raw::ub(src), api::raw::repeats(repeat), dst_repeat,         \
                       src_block, src_repeat, static_cast<isa::ResultOrder>(order)});                       \
  }
#define ASCSIM_RAW_CAST(name, From, To, mode)                                                               \
  template <class = void>                                                                                   \
  ASCSIM_API void vconv_##name(To* dst, const From* src, ASCSIM_ONE_SOURCE) {                               \
    ascsim::isa::cast(ascsim::api::raw::repeats(repeat), ASCSIM_LANES(dst), ASCSIM_LANES(src),              \
                      ascsim::api::round_of(AscendC::RoundMode::mode));                                     \
  }
// The last letter of the name is the rounding mode.
#define ASCSIM_RAW_ROUNDED(name, From, To)                                                                  \
  ASCSIM_RAW_CAST(name##r, From, To, CAST_RINT) ASCSIM_RAW_CAST(name##a, From, To, CAST_ROUND)              \
  ASCSIM_RAW_CAST(name##f, From, To, CAST_FLOOR) ASCSIM_RAW_CAST(name##c, From, To, CAST_CEIL)              \
  ASCSIM_RAW_CAST(name##z, From, To, CAST_TRUNC)
#define ASCSIM_RAW_PLAIN(name, From, To) ASCSIM_RAW_CAST(name, From, To, CAST_NONE)
#define ASCSIM_RAW_EITHER(name, From, To) ASCSIM_RAW_PLAIN(name, From, To) ASCSIM_RAW_ROUNDED(name, From, To)

ASCSIM_RAW_UNARY(vabs, abs) ASCSIM_RAW_UNARY(vexp, exp) ASCSIM_RAW_UNARY(vln, ln)
ASCSIM_RAW_UNARY(vrec, reciprocal) ASCSIM_RAW_UNARY(vsqrt, sqrt) ASCSIM_RAW_UNARY(vrsqrt, rsqrt)
ASCSIM_RAW_UNARY(vrelu, relu) ASCSIM_RAW_UNARY(vnot, bit_not)

ASCSIM_RAW_BINARY(vadd, add) ASCSIM_RAW_BINARY(vsub, sub) ASCSIM_RAW_BINARY(vmul, mul)
ASCSIM_RAW_BINARY(vdiv, div) ASCSIM_RAW_BINARY(vmax, max) ASCSIM_RAW_BINARY(vmin, min)
ASCSIM_RAW_BINARY(vand, bit_and) ASCSIM_RAW_BINARY(vor, bit_or) ASCSIM_RAW_BINARY(vmla, mul_add_dst)
ASCSIM_RAW_BINARY(vmadd, fused_mul_add)

ASCSIM_RAW_SCALAR(vadds, adds) ASCSIM_RAW_SCALAR(vmuls, muls) ASCSIM_RAW_SCALAR(vmaxs, maxs)
ASCSIM_RAW_SCALAR(vmins, mins) ASCSIM_RAW_SCALAR(vlrelu, leaky_relu) ASCSIM_RAW_SCALAR(vaxpy, axpy)

ASCSIM_RAW_COMPARE(lt, LT) ASCSIM_RAW_COMPARE(gt, GT) ASCSIM_RAW_COMPARE(eq, EQ)
ASCSIM_RAW_COMPARE(le, LE) ASCSIM_RAW_COMPARE(ge, GE) ASCSIM_RAW_COMPARE(ne, NE)

ASCSIM_RAW_REDUCE(vcadd, repeat, sum) ASCSIM_RAW_REDUCE(vcmax, repeat, max) ASCSIM_RAW_REDUCE(vcmin, repeat, min)
ASCSIM_RAW_REDUCE(vcgadd, block, sum) ASCSIM_RAW_REDUCE(vcgmax, block, max) ASCSIM_RAW_REDUCE(vcgmin, block, min)
ASCSIM_RAW_REDUCE(vcpadd, pair, sum)

ASCSIM_RAW_PLAIN(f162f32, half, float) ASCSIM_RAW_PLAIN(bf162f32, bfloat16_t, float)
ASCSIM_RAW_PLAIN(s82f16, std::int8_t, half) ASCSIM_RAW_PLAIN(u82f16, std::uint8_t, half)
ASCSIM_RAW_PLAIN(s162f32, std::int16_t, float) ASCSIM_RAW_PLAIN(s322s16, std::int32_t, std::int16_t)
ASCSIM_RAW_PLAIN(s322s64, std::int32_t, std::int64_t) ASCSIM_RAW_PLAIN(s642s32, std::int64_t, std::int32_t)
ASCSIM_RAW_EITHER(f322f16, float, half) ASCSIM_RAW_CAST(f322f16o, float, half, CAST_ODD)
ASCSIM_RAW_EITHER(f162s8, half, std::int8_t) ASCSIM_RAW_EITHER(f162u8, half, std::uint8_t)
ASCSIM_RAW_EITHER(s162f16, std::int16_t, half) ASCSIM_RAW_EITHER(s322f32, std::int32_t, float)
ASCSIM_RAW_ROUNDED(f322f32, float, float) ASCSIM_RAW_ROUNDED(f322bf16, float, bfloat16_t)
ASCSIM_RAW_ROUNDED(f322s16, float, std::int16_t) ASCSIM_RAW_ROUNDED(f322s32, float, std::int32_t)
ASCSIM_RAW_ROUNDED(f162s16, half, std::int16_t) ASCSIM_RAW_ROUNDED(f162s32, half, std::int32_t)

template <class T>
ASCSIM_API void vector_dup(T* dst, ascsim::api::Given<T> scalar, std::uint8_t repeat, std::uint16_t dst_block,
                           std::uint16_t /*src_block*/, std::uint16_t dst_repeat, std::uint16_t /*src_repeat*/) {
  ascsim::isa::duplicate(ascsim::api::raw::repeats(repeat), ASCSIM_LANES(dst), ascsim::api::scalar_for<T>(scalar));
}

#define ASCSIM_RAW_COPY(name, to, from)                                                                     \
  ASCSIM_API void name(void* dst, const void* src, std::uint8_t /*sid*/, std::uint16_t bursts,              \
                       std::uint16_t blocks, std::uint16_t src_gap, std::uint16_t dst_gap) {                \
    ascsim::isa::data_copy(ascsim::api::raw::to(dst), ascsim::api::raw::from(src), ascsim::DType::u8,       \
                           ascsim::isa::Bursts{bursts, blocks, src_gap, dst_gap});                          \
  }
ASCSIM_RAW_COPY(copy_gm_to_ubuf, ub, gm)
ASCSIM_RAW_COPY(copy_ubuf_to_gm, gm, ub)
ASCSIM_RAW_COPY(copy_ubuf_to_ubuf, ub, ub)

#define ASCSIM_RAW_WIDTH(bits)                                                                              \
  ASCSIM_API void copy_gm_to_ubuf_align_b##bits(void* dst, const void* src, std::uint8_t /*sid*/,           \
      std::uint16_t bursts, std::uint32_t bytes, std::uint8_t left, std::uint8_t right,                     \
      std::uint32_t src_gap, std::uint32_t dst_gap) {                                                       \
    ascsim::isa::data_copy_pad(ascsim::api::raw::ub(dst), ascsim::api::raw::gm(src), ascsim::DType::u##bits, \
                               {bursts, bytes, src_gap, dst_gap}, {false, left, right}, false);             \
  }                                                                                                         \
  ASCSIM_API void copy_ubuf_to_gm_align_b##bits(void* dst, const void* src, std::uint8_t /*sid*/,           \
      std::uint16_t bursts, std::uint32_t bytes, std::uint8_t /*left*/, std::uint8_t /*right*/,             \
      std::uint32_t src_gap, std::uint32_t dst_gap) {                                                       \
    ascsim::isa::data_copy_pad(ascsim::api::raw::gm(dst), ascsim::api::raw::ub(src), ascsim::DType::u##bits, \
                               {bursts, bytes, src_gap, dst_gap}, false);                                   \
  }                                                                                                         \
  ASCSIM_API AscendC::Reg::MaskReg plt_b##bits(std::uint32_t& count, ascsim::api::raw::PostUpdate) {        \
    return AscendC::Reg::UpdateMask<std::uint##bits##_t>(count);                                            \
  }
ASCSIM_RAW_WIDTH(8)
ASCSIM_RAW_WIDTH(16)
ASCSIM_RAW_WIDTH(32)
// clang-format on

#undef ASCSIM_ONE_SOURCE
#undef ASCSIM_TWO_SOURCES
#undef ASCSIM_LANES
#undef ASCSIM_RAW
#undef ASCSIM_RAW_UNARY
#undef ASCSIM_RAW_BINARY
#undef ASCSIM_RAW_SCALAR
#undef ASCSIM_RAW_COMPARE
#undef ASCSIM_RAW_REDUCE
#undef ASCSIM_RAW_CAST
#undef ASCSIM_RAW_ROUNDED
#undef ASCSIM_RAW_PLAIN
#undef ASCSIM_RAW_EITHER
#undef ASCSIM_RAW_COPY
#undef ASCSIM_RAW_WIDTH

inline constexpr ascsim::api::raw::PostUpdate POST_UPDATE{};

ASCSIM_API void set_vector_mask(std::uint64_t high, std::uint64_t low) {
  ascsim::isa::set_mask_bits(high, low);
}
ASCSIM_API void set_mask_count() { AscendC::SetMaskCount(); }
ASCSIM_API void set_mask_norm() { AscendC::SetMaskNorm(); }
ASCSIM_API void set_mov_pad_val(std::uint64_t bits) { ascsim::isa::set_pad_value(bits); }
ASCSIM_API void set_atomic_none() { AscendC::DisableDmaAtomic(); }

/// The address of a byte of UB.
ASCSIM_API std::uint64_t get_imm(std::uint64_t offset) {
  return reinterpret_cast<std::uintptr_t>(ascsim::isa::core().ub) + offset;
}

ASCSIM_API std::int64_t get_ctrl() { return ascsim::api::read_control(0, 63); }
ASCSIM_API void set_ctrl(std::uint64_t value) { ascsim::api::write_whole_control(value); }
ASCSIM_API std::int64_t get_sys_cnt() { return AscendC::GetSystemCycle(); }
ASCSIM_API void icache_preload(std::int64_t length) { AscendC::ICachePreLoad(length); }
ASCSIM_API void trap() { AscendC::Trap(); }
ASCSIM_API void __trap() { AscendC::Trap(); }

constexpr std::uint64_t sbitset0(std::uint64_t value, int bit) { return value & ~(1ULL << bit); }
constexpr std::uint64_t sbitset1(std::uint64_t value, int bit) { return value | 1ULL << bit; }
constexpr std::int64_t clz(std::uint64_t value) { return AscendC::CountLeadingZero(value); }
constexpr std::int64_t bcnt0(std::uint64_t value) { return AscendC::GetBitCount<0>(value); }
constexpr std::int64_t bcnt1(std::uint64_t value) { return AscendC::GetBitCount<1>(value); }
constexpr std::int64_t sff0(std::uint64_t value) { return AscendC::GetSFFValue<0>(value); }
constexpr std::int64_t sff1(std::uint64_t value) { return AscendC::GetSFFValue<1>(value); }

namespace AscendC {

/// Internal to the vendor's headers, but published kernels call it.
struct AscendCUtils {
  template <class T, bool isSetMask = true, class... Mask>
  ASCSIM_API static void SetMask(Mask... mask) {
    if constexpr (isSetMask) SetVectorMask<T>(mask...);
  }
  ASCSIM_API static void ResetMask() { AscendC::ResetMask(); }
  /// 1 lets 16-bit floats overflow to infinity, and 0 makes them saturate.
  ASCSIM_API static void SetOverflow(std::uint64_t mode) { SetCtrlSpr<48, 48>(mode != 0); }
};

template <class T>
ASCSIM_API std::uint64_t GetScalarBitcodeValue(T scalarValue) {
  return ascsim::scalar_bits(scalarValue);
}

}  // namespace AscendC
