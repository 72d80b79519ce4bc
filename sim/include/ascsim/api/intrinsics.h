// The compiler's own functions, which older kernels call with raw pointers. They are the instructions of the
// C API, under the mask that set_vector_mask left, and like them get no automatic synchronisation.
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
#include "ascsim/c_api/instructions.h"

namespace ascsim::api::raw {

struct PostUpdate {};

}  // namespace ascsim::api::raw

// clang-format off
enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

// Counts and strides are wider than on the chip, so that a value that does not fit can be reported.
#define ASCSIM_ONE_SOURCE                                                                                   \
  std::int64_t repeat, std::uint32_t dst_block, std::uint32_t src_block, std::uint32_t dst_repeat,          \
  std::uint32_t src_repeat
#define ASCSIM_TWO_SOURCES                                                                                  \
  std::int64_t repeat, std::uint32_t dst_block, std::uint32_t src0_block, std::uint32_t src1_block,         \
  std::uint32_t dst_repeat, std::uint32_t src0_repeat, std::uint32_t src1_repeat
#define ASCSIM_LANES(operand) ascsim::c_api::at(operand, operand##_block, operand##_repeat)
#define ASCSIM_RAW(name, instruction, ...)                                                                  \
  ascsim::c_api::compute(ascsim::c_api::built_in(name), instruction, ascsim::c_api::repeated(repeat), __VA_ARGS__)

#define ASCSIM_RAW_UNARY(name, op)                                                                          \
  template <class T>                                                                                        \
  ASCSIM_API void name(T* dst, const T* src, ASCSIM_ONE_SOURCE) {                                           \
    ASCSIM_RAW(#name, ascsim::isa::Arithmetic::op, ASCSIM_LANES(dst), ASCSIM_LANES(src));                   \
  }
#define ASCSIM_RAW_BINARY(name, op)                                                                         \
  template <class T, class U>                                                                               \
  ASCSIM_API void name(T* dst, const U* src0, const U* src1, ASCSIM_TWO_SOURCES) {                          \
    ASCSIM_RAW(#name, ascsim::isa::Arithmetic::op, ASCSIM_LANES(dst), ASCSIM_LANES(src0), ASCSIM_LANES(src1)); \
  }
#define ASCSIM_RAW_SCALAR(name, op)                                                                         \
  template <class T, class U>                                                                               \
  ASCSIM_API void name(T* dst, const U* src, ascsim::api::Given<U> scalar, ASCSIM_ONE_SOURCE) {             \
    ASCSIM_RAW(#name, ascsim::isa::Arithmetic::op, ASCSIM_LANES(dst), ASCSIM_LANES(src), ascsim::c_api::scalar(scalar)); \
  }
#define ASCSIM_RAW_COMPARE(suffix, mode)                                                                    \
  template <class T>                                                                                        \
  ASCSIM_API void vcmpv_##suffix(std::uint8_t* dst, const T* src0, const T* src1, ASCSIM_TWO_SOURCES) {     \
    ASCSIM_RAW("vcmpv_" #suffix, ascsim::api::relation_of(AscendC::CMPMODE::mode),                          \
               ASCSIM_LANES(dst), ASCSIM_LANES(src0), ASCSIM_LANES(src1));                                  \
  }                                                                                                         \
  template <class T>                                                                                        \
  ASCSIM_API void vcmpvs_##suffix(std::uint8_t* dst, const T* src, ascsim::api::Given<T> scalar,            \
                                  ASCSIM_ONE_SOURCE) {                                                      \
    ASCSIM_RAW("vcmpvs_" #suffix, ascsim::api::relation_of(AscendC::CMPMODE::mode),                         \
               ASCSIM_LANES(dst), ASCSIM_LANES(src), ascsim::c_api::scalar(scalar));                        \
  }                                                                                                         \
  template <class T>                                                                                        \
  ASCSIM_API void vcmp_##suffix(const T* src0, const T* src1, ASCSIM_TWO_SOURCES) {                         \
    ASCSIM_RAW("vcmp_" #suffix, ascsim::api::relation_of(AscendC::CMPMODE::mode),                           \
               {{}, {}, nullptr, dst_block, dst_repeat}, ASCSIM_LANES(src0), ASCSIM_LANES(src1)); \
  }
#define ASCSIM_RAW_REDUCE(name, part, reduction)                                                            \
  template <class T, class Order = Order_t>                                                                 \
  ASCSIM_API void name(T* dst, const T* src, std::int64_t repeat, std::uint32_t dst_repeat,                 \
                       std::uint32_t src_block, std::uint32_t src_repeat, Order order = VALUE_INDEX) {      \
    using namespace ascsim;                                                                                 \
    if (!std::is_enum_v<Order> && isa::Reduction::reduction == isa::Reduction::sum && bool(order))          \
      api::not_modelled(#name " into the accumulator");                                                     \
    const c_api::Reduce form{isa::ReducedPart::part, isa::Reduction::reduction,                             \
                             static_cast<isa::ResultOrder>(order)};                                         \
    ASCSIM_RAW(#name, form, c_api::at(dst, 1, dst_repeat), ASCSIM_LANES(src));                              \
  }
#define ASCSIM_RAW_CAST(name, From, To, mode)                                                               \
  template <class = void>                                                                                   \
  ASCSIM_API void vconv_##name(To* dst, const From* src, ASCSIM_ONE_SOURCE) {                               \
    ASCSIM_RAW("vconv_" #name, ascsim::api::round_of(AscendC::RoundMode::mode), ASCSIM_LANES(dst),          \
               ASCSIM_LANES(src));                                                                          \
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
ASCSIM_RAW_ROUNDED(f322s64, float, std::int64_t) ASCSIM_RAW_ROUNDED(s642f32, std::int64_t, float)
ASCSIM_RAW_ROUNDED(bf162s32, bfloat16_t, std::int32_t)

template <class T>
ASCSIM_API void vsel(T* dst, const T* src0, const void* src1, ASCSIM_TWO_SOURCES, std::uint8_t mode = 0) {
  ASCSIM_RAW("vsel", static_cast<ascsim::isa::SelectMode>(mode), ASCSIM_LANES(dst), ASCSIM_LANES(src0),
             ascsim::c_api::at(static_cast<const T*>(src1), src1_block, src1_repeat));
}

template <class T>
ASCSIM_API void vreducev2(T* dst, const T* src0, const ascsim::api::Given<T>* src1, std::uint16_t repeat,
                          std::uint32_t src0_block, std::uint8_t pattern, std::uint32_t src0_repeat,
                          std::uint32_t src1_repeat) {
  ascsim::c_api::gather_mask(ascsim::c_api::built_in("vreducev2"), ascsim::c_api::repeated(repeat), dst,
                             ASCSIM_LANES(src0), pattern, ascsim::c_api::at(src1, 1, src1_repeat));
}

/// `base` is an offset in UB.
template <class T>
ASCSIM_API void vgather(T* dst, const std::uint32_t* offsets, std::uint32_t base, std::uint32_t dst_repeat,
                        std::int64_t repeat) {
  ascsim::c_api::gather(ascsim::c_api::built_in("vgather"), ascsim::c_api::repeated(repeat),
                        ascsim::c_api::at(dst, 1, dst_repeat), base, offsets);
}

template <class T>
ASCSIM_API void vbrcb(T* dst, const T* src, std::uint32_t dst_block, std::uint32_t dst_repeat, std::int64_t repeat) {
  ascsim::c_api::brcb(ascsim::c_api::built_in("vbrcb"), repeat, ASCSIM_LANES(dst), src);
}

template <class T>
ASCSIM_API void vcopy(T* dst, const T* src, ASCSIM_ONE_SOURCE) {
  ASCSIM_RAW("vcopy", ascsim::c_api::Copy{}, ASCSIM_LANES(dst), ASCSIM_LANES(src));
}

template <class T>
ASCSIM_API void vector_dup(T* dst, ascsim::api::Given<T> scalar, std::int64_t repeat, std::uint32_t dst_block,
                           std::uint16_t /*src_block*/, std::uint32_t dst_repeat, std::uint16_t /*src_repeat*/) {
  ascsim::c_api::duplicate(ascsim::c_api::built_in("vector_dup"), ascsim::c_api::repeated(repeat), ASCSIM_LANES(dst),
                           ascsim::c_api::scalar(scalar));
}

#define ASCSIM_RAW_COPY(name, route)                                                                        \
  ASCSIM_API void name(void* dst, const void* src, std::uint8_t /*sid*/, std::uint32_t bursts,              \
                       std::uint32_t blocks, std::uint32_t src_gap, std::uint32_t dst_gap) {                \
    ascsim::c_api::copy_blocks(ascsim::c_api::built_in(#name), {ascsim::c_api::Route::route, dst, src},             \
                               {bursts, blocks, src_gap, dst_gap});                                         \
  }
ASCSIM_RAW_COPY(copy_gm_to_ubuf, gm2ub)
ASCSIM_RAW_COPY(copy_ubuf_to_gm, ub2gm)
ASCSIM_RAW_COPY(copy_ubuf_to_ubuf, ub2ub)

#define ASCSIM_RAW_PADDED(name, route, type)                                                                \
  ASCSIM_API void name(void* dst, const void* src, std::uint8_t /*sid*/, std::uint32_t bursts,              \
                       std::uint32_t bytes, std::uint32_t left, std::uint32_t right,                        \
                       std::uint32_t src_gap, std::uint32_t dst_gap) {                                      \
    ascsim::c_api::copy_padded(ascsim::c_api::built_in(#name),                                                      \
                               {ascsim::c_api::Route::route, dst, src, ascsim::DType::type},                \
                               {bursts, bytes, src_gap, dst_gap}, left, right);                             \
  }
#define ASCSIM_RAW_WIDTH(bits)                                                                              \
  ASCSIM_RAW_PADDED(copy_gm_to_ubuf_align_b##bits, gm2ub, u##bits)                                          \
  ASCSIM_RAW_PADDED(copy_ubuf_to_gm_align_b##bits, ub2gm, u##bits)                                          \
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
#undef ASCSIM_RAW_PADDED
#undef ASCSIM_RAW_WIDTH

inline constexpr ascsim::api::raw::PostUpdate POST_UPDATE{};

ASCSIM_API void set_vector_mask(std::uint64_t high, std::uint64_t low) {
  ascsim::isa::set_mask_bits(high, low);
}
ASCSIM_API void set_mask_count() { AscendC::SetMaskCount(); }
ASCSIM_API void set_mask_norm() { AscendC::SetMaskNorm(); }
ASCSIM_API void set_cmpmask(const void* src) {
  ascsim::c_api::move_compare_register(ascsim::c_api::built_in("set_cmpmask"), src, ascsim::Mode::read);
}
ASCSIM_API void get_cmpmask(void* dst) {
  ascsim::c_api::move_compare_register(ascsim::c_api::built_in("get_cmpmask"), dst, ascsim::Mode::write);
}
ASCSIM_API std::int64_t get_rsvd_cnt() { return ascsim::c_api::read_kept_count({"get_rsvd_cnt"}); }
ASCSIM_API void set_mov_pad_val(std::uint64_t bits) { ascsim::isa::set_pad_value(bits); }
ASCSIM_API void set_atomic_none() { AscendC::DisableDmaAtomic(); }

/// The scalar unit's copy out of GM or UB, by which kernels fetch their tiling data.
ASCSIM_API void copy_data_align64(std::uint8_t* dst, const std::uint8_t* src, std::uint64_t bytes) {
  __builtin_memcpy(dst, src, bytes);
}

/// The address of a byte of UB.
ASCSIM_API std::uint64_t get_imm(std::uint64_t offset) {
  return reinterpret_cast<std::uintptr_t>(ascsim::isa::ub_pointer(ascsim::isa::UbRef::at(0))) + offset;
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
