// The C API's vector instructions that work on UB. Most exist only on dav-2201.
#pragma once

#include "ascsim/c_api/instructions.h"
#include "models/isa/rearrange/transpose.h"
#include "models/isa/scalar.h"

inline constexpr int ASC_C_API_MRGSORT_ELEMENT_LEN = 4;
inline constexpr int ASC_VDEQ_SIZE = 16;
enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

namespace ascsim::c_api {

void gather_blocks(CallInfo call, std::uint32_t repeats, Operand dst, const void* src, const void* offsets);
void sort(CallInfo call, std::int32_t repeats, Operand dst, const void* scores, const void* indices);
void merge(CallInfo call, std::uint32_t repeats, Operand dst, const void* const* queues,
           const std::uint16_t (&lengths)[4], bool stop_when_exhausted, std::uint16_t valid_bits);
void transpose(CallInfo call, Operand dst, const void* src);
void set_block_list(ub_addr8_t list, const void* const* blocks);
void transpose_blocks(CallInfo call, ub_addr8_t dst, ub_addr8_t src, const isa::BlockTransposeArgs& args);
void set_dequantisation(void* table, const float* scales, const std::int16_t* offsets, const bool* is_signed);
void read_extreme(CallInfo call, DType type, void* value, std::uint32_t& index);
void read_merged_counts(std::uint16_t* counts);

}  // namespace ascsim::c_api

// The strides of an operand are the parameters OPERAND_block_stride and OPERAND_repeat_stride.
// They and `repeat` are wider than on the chip, so that a value that does not fit can be reported.
#define ASCSIM_AT(operand) ascsim::c_api::at(operand, operand##_block_stride, operand##_repeat_stride)
#define ASCSIM_UNARY_STRIDES                                                            \
  std::uint32_t repeat, std::uint32_t dst_block_stride, std::uint32_t src_block_stride, \
      std::uint32_t dst_repeat_stride, std::uint32_t src_repeat_stride
#define ASCSIM_BINARY_STRIDES                                                                             \
  std::uint32_t repeat, std::uint32_t dst_block_stride, std::uint32_t src0_block_stride,                  \
      std::uint32_t src1_block_stride, std::uint32_t dst_repeat_stride, std::uint32_t src0_repeat_stride, \
      std::uint32_t src1_repeat_stride
#define ASCSIM_OP(name) ascsim::isa::Arithmetic::name

// `head` is the template head, if the types are not fixed.
#define ASCSIM_UNARY_OF(name, call, head, To, From, instruction)                  \
  head ASCSIM_API void name(To* dst, const From* src, std::uint32_t count) {      \
    using namespace ascsim::c_api;                                                \
    compute(call, instruction, counted(count), at(dst), at(src));                 \
  }                                                                               \
  head ASCSIM_API void name(To* dst, const From* src, ASCSIM_UNARY_STRIDES) {     \
    using namespace ascsim::c_api;                                                \
    compute(call, instruction, repeated(repeat), ASCSIM_AT(dst), ASCSIM_AT(src)); \
  }
#define ASCSIM_UNARY(name, instruction) \
  ASCSIM_AND_SYNC(ASCSIM_UNARY_OF, name, template <class T>, T, T, instruction)
ASCSIM_UNARY(asc_abs, ASCSIM_OP(abs))
ASCSIM_UNARY(asc_exp, ASCSIM_OP(exp))
ASCSIM_UNARY(asc_log, ASCSIM_OP(ln))
ASCSIM_UNARY(asc_not, ASCSIM_OP(bit_not))
ASCSIM_UNARY(asc_rcp, ASCSIM_OP(reciprocal))
ASCSIM_UNARY(asc_relu, ASCSIM_OP(relu))
ASCSIM_UNARY(asc_rsqrt, ASCSIM_OP(rsqrt))
ASCSIM_UNARY(asc_sqrt, ASCSIM_OP(sqrt))
ASCSIM_UNARY(asc_copy, Copy{})
#undef ASCSIM_UNARY

#define ASCSIM_DEQUANTISE(name, form) \
  ASCSIM_AND_SYNC(ASCSIM_UNARY_OF, name, template <class T>, T, std::int16_t, Dequantise::form)
ASCSIM_DEQUANTISE(asc_deq_int162b8_l, low)
ASCSIM_DEQUANTISE(asc_deq_int162b8_h, high)
ASCSIM_DEQUANTISE(asc_vdeq_int162b8_l, low_per_lane)
ASCSIM_DEQUANTISE(asc_vdeq_int162b8_h, high_per_lane)
#undef ASCSIM_DEQUANTISE

#define ASCSIM_CAST(name, From, To, rounding) \
  ASCSIM_AND_SYNC(ASCSIM_UNARY_OF, name, , To, From, ascsim::numbers::Round::rounding)
#define ASCSIM_ROUNDED(name, From, To)    \
  ASCSIM_CAST(name##_rn, From, To, even)  \
  ASCSIM_CAST(name##_rna, From, To, away) \
  ASCSIM_CAST(name##_rd, From, To, floor) \
  ASCSIM_CAST(name##_ru, From, To, ceil)  \
  ASCSIM_CAST(name##_rz, From, To, trunc)
#define ASCSIM_PLAIN_OR_ROUNDED(name, From, To) \
  ASCSIM_CAST(name, From, To, none) ASCSIM_ROUNDED(name, From, To)
ASCSIM_CAST(asc_bfloat162float, bfloat16_t, float, none)
ASCSIM_CAST(asc_half2float, half, float, none)
ASCSIM_CAST(asc_int42half, int4b_t, half, none)
ASCSIM_CAST(asc_int82half, std::int8_t, half, none)
ASCSIM_CAST(asc_uint82half, std::uint8_t, half, none)
ASCSIM_CAST(asc_int162float, std::int16_t, float, none)
ASCSIM_CAST(asc_int322int16, std::int32_t, std::int16_t, none)
ASCSIM_CAST(asc_int322int64, std::int32_t, std::int64_t, none)
ASCSIM_CAST(asc_int642int32, std::int64_t, std::int32_t, none)
ASCSIM_CAST(asc_deq_int322half, std::int32_t, half, none)
ASCSIM_CAST(asc_float2half_ro, float, half, odd)
ASCSIM_ROUNDED(asc_bfloat162int32, bfloat16_t, std::int32_t)
ASCSIM_ROUNDED(asc_float2bfloat16, float, bfloat16_t)
ASCSIM_ROUNDED(asc_float2float, float, float)
ASCSIM_ROUNDED(asc_float2int16, float, std::int16_t)
ASCSIM_ROUNDED(asc_float2int32, float, std::int32_t)
ASCSIM_ROUNDED(asc_float2int64, float, std::int64_t)
ASCSIM_ROUNDED(asc_half2int16, half, std::int16_t)
ASCSIM_ROUNDED(asc_half2int32, half, std::int32_t)
ASCSIM_ROUNDED(asc_int642float, std::int64_t, float)
ASCSIM_PLAIN_OR_ROUNDED(asc_float2half, float, half)
ASCSIM_PLAIN_OR_ROUNDED(asc_half2int4, half, int4b_t)
ASCSIM_PLAIN_OR_ROUNDED(asc_half2int8, half, std::int8_t)
ASCSIM_PLAIN_OR_ROUNDED(asc_half2uint8, half, std::uint8_t)
ASCSIM_PLAIN_OR_ROUNDED(asc_int162half, std::int16_t, half)
ASCSIM_PLAIN_OR_ROUNDED(asc_int322float, std::int32_t, float)
#undef ASCSIM_PLAIN_OR_ROUNDED
#undef ASCSIM_ROUNDED
#undef ASCSIM_CAST
#undef ASCSIM_UNARY_OF

#define ASCSIM_BINARY_OF(name, call, instruction)                                                   \
  template <class D, class T>                                                                       \
  ASCSIM_API void name(D* dst, const T* src0, const T* src1, std::uint32_t count) {                 \
    using namespace ascsim::c_api;                                                                  \
    compute(call, instruction, counted(count), at(dst), at(src0), at(src1));                        \
  }                                                                                                 \
  template <class D, class T>                                                                       \
  ASCSIM_API void name(D* dst, const T* src0, const T* src1, ASCSIM_BINARY_STRIDES) {               \
    using namespace ascsim::c_api;                                                                  \
    compute(call, instruction, repeated(repeat), ASCSIM_AT(dst), ASCSIM_AT(src0), ASCSIM_AT(src1)); \
  }
#define ASCSIM_BINARY(name, instruction) ASCSIM_AND_SYNC(ASCSIM_BINARY_OF, name, instruction)
ASCSIM_BINARY(asc_add, ASCSIM_OP(add))
ASCSIM_BINARY(asc_sub, ASCSIM_OP(sub))
ASCSIM_BINARY(asc_mul, ASCSIM_OP(mul))
ASCSIM_BINARY(asc_div, ASCSIM_OP(div))
ASCSIM_BINARY(asc_max, ASCSIM_OP(max))
ASCSIM_BINARY(asc_min, ASCSIM_OP(min))
ASCSIM_BINARY(asc_and, ASCSIM_OP(bit_and))
ASCSIM_BINARY(asc_or, ASCSIM_OP(bit_or))
ASCSIM_BINARY(asc_fma, ASCSIM_OP(mul_add_dst))
ASCSIM_BINARY(asc_mul_add, ASCSIM_OP(fused_mul_add))
ASCSIM_BINARY(asc_mul_add_relu, ASCSIM_OP(mul_add_relu))
ASCSIM_BINARY(asc_add_relu, (std::is_same_v<D, T> ? ASCSIM_OP(add_relu) : ASCSIM_OP(add_relu_cast)))
ASCSIM_BINARY(asc_sub_relu, (std::is_same_v<D, T> ? ASCSIM_OP(sub_relu) : ASCSIM_OP(sub_relu_cast)))
ASCSIM_BINARY(asc_mul_cast_half2int8, ASCSIM_OP(mul_cast))
ASCSIM_BINARY(asc_mul_cast_half2uint8, ASCSIM_OP(mul_cast))
ASCSIM_BINARY(asc_select, ascsim::isa::SelectMode::same_bits)
#undef ASCSIM_BINARY
#undef ASCSIM_BINARY_OF

// `operand` makes the instruction's scalar from `value`.
#define ASCSIM_WITH_SCALAR_OF(name, call, instruction, Scalar, operand)                                  \
  template <class D, class T>                                                                            \
  ASCSIM_API void name(D* dst, const T* src, ascsim::c_api::Given<Scalar> value, std::uint32_t count) {  \
    using namespace ascsim::c_api;                                                                       \
    compute(call, instruction, counted(count), at(dst), at(src), scalar<T>(operand));                    \
  }                                                                                                      \
  template <class D, class T>                                                                            \
  ASCSIM_API void name(D* dst, const T* src, ascsim::c_api::Given<Scalar> value, ASCSIM_UNARY_STRIDES) { \
    using namespace ascsim::c_api;                                                                       \
    compute(call, instruction, repeated(repeat), ASCSIM_AT(dst), ASCSIM_AT(src), scalar<T>(operand));    \
  }
#define ASCSIM_WITH_SCALAR(name, instruction, Scalar, operand) \
  ASCSIM_AND_SYNC(ASCSIM_WITH_SCALAR_OF, name, ASCSIM_OP(instruction), Scalar, operand)
ASCSIM_WITH_SCALAR(asc_add_scalar, adds, T, value)
ASCSIM_WITH_SCALAR(asc_sub_scalar, adds, T, -value)
ASCSIM_WITH_SCALAR(asc_mul_scalar, muls, T, value)
ASCSIM_WITH_SCALAR(asc_max_scalar, maxs, T, value)
ASCSIM_WITH_SCALAR(asc_min_scalar, mins, T, value)
ASCSIM_WITH_SCALAR(asc_leakyrelu, leaky_relu, T, value)
ASCSIM_WITH_SCALAR(asc_axpy, axpy, T, value)
ASCSIM_WITH_SCALAR(asc_shiftleft, shift_left, std::uint32_t, value)
ASCSIM_WITH_SCALAR(asc_shiftright, shift_right, std::int32_t, value)
ASCSIM_WITH_SCALAR(asc_shiftright_round, shift_right_rounded, std::int32_t, value)
#undef ASCSIM_WITH_SCALAR
#undef ASCSIM_WITH_SCALAR_OF

// Without `dst`, one repeat is compared into the compare register.
#define ASCSIM_COMPARE_OF(name, call, relation)                                                           \
  template <class T>                                                                                      \
  ASCSIM_API void name(std::uint8_t* dst, const T* src0, const T* src1, ASCSIM_BINARY_STRIDES) {          \
    using namespace ascsim::c_api;                                                                        \
    compute(call, relation, repeated(repeat), ASCSIM_AT(dst), ASCSIM_AT(src0), ASCSIM_AT(src1));          \
  }                                                                                                       \
  template <class T>                                                                                      \
  ASCSIM_API void name(const T* src0, const T* src1, std::uint8_t /*repeat*/, std::uint8_t /*dst_block*/, \
                       std::uint8_t src0_block_stride, std::uint8_t src1_block_stride,                    \
                       std::uint8_t /*dst_repeat*/, std::uint8_t src0_repeat_stride,                      \
                       std::uint8_t src1_repeat_stride) {                                                 \
    using namespace ascsim::c_api;                                                                        \
    compute(call, relation, repeated(1), {}, ASCSIM_AT(src0), ASCSIM_AT(src1));                           \
  }
#define ASCSIM_COMPARE_SCALAR_OF(name, call, relation)                                        \
  template <class T>                                                                          \
  ASCSIM_API void name(std::uint8_t* dst, const T* src, ascsim::c_api::Given<T> value,        \
                       ASCSIM_UNARY_STRIDES) {                                                \
    using namespace ascsim::c_api;                                                            \
    compute(call, relation, repeated(repeat), ASCSIM_AT(dst), ASCSIM_AT(src), scalar(value)); \
  }
#define ASCSIM_COMPARE(name, relation)                                      \
  ASCSIM_AND_SYNC(ASCSIM_COMPARE_OF, name, ascsim::isa::Relation::relation) \
  ASCSIM_AND_SYNC(ASCSIM_COMPARE_SCALAR_OF, name##_scalar, ascsim::isa::Relation::relation)
ASCSIM_COMPARE(asc_lt, less)
ASCSIM_COMPARE(asc_gt, greater)
ASCSIM_COMPARE(asc_eq, equal)
ASCSIM_COMPARE(asc_le, less_equal)
ASCSIM_COMPARE(asc_ge, greater_equal)
ASCSIM_COMPARE(asc_ne, not_equal)
#undef ASCSIM_COMPARE
#undef ASCSIM_COMPARE_SCALAR_OF
#undef ASCSIM_COMPARE_OF

#define ASCSIM_REDUCE_OF(name, call, form)                                                          \
  template <class T>                                                                                \
  ASCSIM_API void name(T* dst, const T* src, std::uint32_t count) {                                 \
    using namespace ascsim::c_api;                                                                  \
    compute(call, form, counted(count), at(dst, 1, 1), at(src));                                    \
  }                                                                                                 \
  template <class T>                                                                                \
  ASCSIM_API void name(T* dst, const T* src, std::uint32_t repeat, std::uint16_t dst_repeat_stride, \
                       std::uint16_t src_block_stride, std::uint16_t src_repeat_stride) {           \
    using namespace ascsim::c_api;                                                                  \
    compute(call, form, repeated(repeat), at(dst, 1, dst_repeat_stride), ASCSIM_AT(src));           \
  }
#define ASCSIM_REDUCE(name, part, reduction, order)                                          \
  ASCSIM_AND_SYNC(ASCSIM_REDUCE_OF, name,                                                    \
                  (Reduce{ascsim::isa::ReducedPart::part, ascsim::isa::Reduction::reduction, \
                          ascsim::isa::ResultOrder::order}))
#define ASCSIM_EXTREME(which)                                                                         \
  ASCSIM_REDUCE(asc_datablock_reduce_##which, block, which, value_index)                              \
  ASCSIM_REDUCE(asc_repeat_reduce_##which##_value_index, repeat, which, value_index)                  \
  ASCSIM_REDUCE(asc_repeat_reduce_##which##_index_value, repeat, which, index_value)                  \
  ASCSIM_REDUCE(asc_repeat_reduce_##which##_only_value, repeat, which, value)                         \
  ASCSIM_REDUCE(asc_repeat_reduce_##which##_only_index, repeat, which, index)                         \
  template <class T>                                                                                  \
  ASCSIM_API void asc_get_reduce_##which##_cnt(T& val, std::uint32_t& index) {                        \
    ascsim::c_api::read_extreme({"asc_get_reduce_" #which "_cnt"}, ascsim::dtype_of<T>, &val, index); \
  }
ASCSIM_REDUCE(asc_pair_reduce_sum, pair, sum, value_index)
ASCSIM_REDUCE(asc_datablock_reduce_sum, block, sum, value_index)
ASCSIM_REDUCE(asc_repeat_reduce_sum, repeat, sum, value_index)
ASCSIM_EXTREME(max)
ASCSIM_EXTREME(min)
#undef ASCSIM_EXTREME
#undef ASCSIM_REDUCE
#undef ASCSIM_REDUCE_OF

// Each of these has a signature of its own. `suffix` is empty, or `_sync`.
#define ASCSIM_CALL(name, suffix) \
  ascsim::c_api::CallInfo { #name #suffix, sizeof(#suffix)> 1 }
#define ASCSIM_REARRANGING(suffix)                                                                          \
  template <class T>                                                                                        \
  ASCSIM_API void asc_duplicate##suffix(T* dst, ascsim::c_api::Given<T> src, std::uint32_t count) {         \
    using namespace ascsim::c_api;                                                                          \
    duplicate(ASCSIM_CALL(asc_duplicate, suffix), counted(count), at(dst), scalar(src));                    \
  }                                                                                                         \
  template <class T>                                                                                        \
  ASCSIM_API void asc_duplicate##suffix(T* dst, ascsim::c_api::Given<T> src, std::uint32_t repeat,          \
                                        std::uint16_t dst_block_stride, std::uint16_t dst_repeat_stride) {  \
    using namespace ascsim::c_api;                                                                          \
    duplicate(ASCSIM_CALL(asc_duplicate, suffix), repeated(repeat), ASCSIM_AT(dst), scalar(src));           \
  }                                                                                                         \
  template <class T>                                                                                        \
  ASCSIM_API void asc_brcb##suffix(T* dst, const T* src, std::uint16_t dst_block_stride,                    \
                                   std::uint16_t dst_repeat_stride, std::uint32_t repeat) {                 \
    ascsim::c_api::brcb(ASCSIM_CALL(asc_brcb, suffix), repeat, ASCSIM_AT(dst), src);                        \
  }                                                                                                         \
  template <class T>                                                                                        \
  ASCSIM_API void asc_gather##suffix(T* dst, const T* src, const std::uint32_t* src_offset,                 \
                                     std::uint32_t count) {                                                 \
    using namespace ascsim::c_api;                                                                          \
    gather(ASCSIM_CALL(asc_gather, suffix), counted(count), at(dst), src, src_offset);                      \
  }                                                                                                         \
  template <class T>                                                                                        \
  ASCSIM_API void asc_gather##suffix(T* dst, const T* src, const std::uint32_t* src_offset,                 \
                                     std::uint16_t dst_repeat_stride, std::uint32_t repeat) {               \
    using namespace ascsim::c_api;                                                                          \
    gather(ASCSIM_CALL(asc_gather, suffix), repeated(repeat), at(dst, 1, dst_repeat_stride), src,           \
           src_offset);                                                                                     \
  }                                                                                                         \
  template <class T>                                                                                        \
  ASCSIM_API void asc_gather_datablock##suffix(T* dst, const T* src, const std::uint32_t* src_offset,       \
                                               std::uint16_t dst_repeat_stride,                             \
                                               std::uint8_t dst_block_stride, std::uint32_t repeat) {       \
    ascsim::c_api::gather_blocks(ASCSIM_CALL(asc_gather_datablock, suffix), repeat, ASCSIM_AT(dst), src,    \
                                 src_offset);                                                               \
  }                                                                                                         \
  template <class T>                                                                                        \
  ASCSIM_API void asc_reduce##suffix(T* dst, const T* src0, const T* src1, std::uint32_t count) {           \
    using namespace ascsim::c_api;                                                                          \
    gather_mask(ASCSIM_CALL(asc_reduce, suffix), counted(count), dst, at(src0), 0, at(src1, 1, 0));         \
  }                                                                                                         \
  template <class T>                                                                                        \
  ASCSIM_API void asc_reduce##suffix(T* dst, const T* src0, const ascsim::c_api::Given<T>* src1,            \
                                     std::uint16_t repeat, std::uint8_t src0_block_stride,                  \
                                     std::uint8_t pattern_mode, std::uint16_t src0_repeat_stride,           \
                                     std::uint8_t src1_repeat_stride) {                                     \
    using namespace ascsim::c_api;                                                                          \
    gather_mask(ASCSIM_CALL(asc_reduce, suffix), repeated(repeat), dst, ASCSIM_AT(src0), pattern_mode,      \
                at(src1, 1, src1_repeat_stride));                                                           \
  }                                                                                                         \
  template <class T>                                                                                        \
  ASCSIM_API void asc_bitsort##suffix(T* dst, const T* src0, const std::uint32_t* src1,                     \
                                      std::int32_t repeat) {                                                \
    ascsim::c_api::sort(ASCSIM_CALL(asc_bitsort, suffix), repeat, ascsim::c_api::at(dst), src0, src1);      \
  }                                                                                                         \
  template <class T>                                                                                        \
  ASCSIM_API void asc_mrgsort4##suffix(T* dst, T* const* src, std::uint32_t repeat, std::uint16_t length0,  \
                                       std::uint16_t length1, std::uint16_t length2, std::uint16_t length3, \
                                       bool if_exhausted_suspension, std::uint8_t valid_bit) {              \
    const void* const queues[] = {src[0], src[1], src[2], src[3]};                                          \
    ascsim::c_api::merge(ASCSIM_CALL(asc_mrgsort4, suffix), repeat, ascsim::c_api::at(dst), queues,         \
                         {length0, length1, length2, length3}, if_exhausted_suspension, valid_bit);         \
  }                                                                                                         \
  template <class T>                                                                                        \
  ASCSIM_API void asc_transpose##suffix(T* dst, const T* src) {                                             \
    ascsim::c_api::transpose(ASCSIM_CALL(asc_transpose, suffix), ascsim::c_api::at(dst), src);              \
  }
ASCSIM_REARRANGING()
ASCSIM_REARRANGING(_sync)
#undef ASCSIM_REARRANGING
#undef ASCSIM_CALL

#define ASCSIM_TRANSPOSE_BLOCKS(name, call, type)                                                          \
  ASCSIM_API void name(ub_addr8_t dst, ub_addr8_t src, std::uint32_t repeat, std::uint16_t dst_stride,     \
                       std::uint16_t src_stride, bool dst_high_half = false, bool src_high_half = false) { \
    ascsim::c_api::transpose_blocks(                                                                       \
        call, dst, src,                                                                                    \
        {ascsim::DType::type, dst_high_half, src_high_half, repeat, dst_stride, src_stride});              \
  }
ASCSIM_AND_SYNC(ASCSIM_TRANSPOSE_BLOCKS, asc_transto5hd_b8, u8)
ASCSIM_AND_SYNC(ASCSIM_TRANSPOSE_BLOCKS, asc_transto5hd_b16, u16)
ASCSIM_AND_SYNC(ASCSIM_TRANSPOSE_BLOCKS, asc_transto5hd_b32, u32)
#undef ASCSIM_TRANSPOSE_BLOCKS
#undef ASCSIM_OP
#undef ASCSIM_BINARY_STRIDES
#undef ASCSIM_UNARY_STRIDES
#undef ASCSIM_AT

template <class T>
ASCSIM_API void asc_set_va_reg(ub_addr8_t addr, T* const* src) {
  const void* const blocks[] = {src[0], src[1], src[2], src[3], src[4], src[5], src[6], src[7]};
  ascsim::c_api::set_block_list(addr, blocks);
}

ASCSIM_API void asc_set_mask_count() { ascsim::isa::set_counter_mode(true); }
ASCSIM_API void asc_set_mask_norm() { ascsim::isa::set_counter_mode(false); }
ASCSIM_API void asc_set_vector_mask(std::uint64_t mask1, std::uint64_t mask0) {
  ascsim::isa::set_mask_bits(mask1, mask0);
}

ASCSIM_API void asc_set_cmp_mask(const void* sel_mask) {
  ascsim::c_api::move_compare_register({"asc_set_cmp_mask"}, sel_mask, ascsim::Mode::read);
}
ASCSIM_API void asc_get_cmp_mask(void* dst) {
  ascsim::c_api::move_compare_register({"asc_get_cmp_mask"}, dst, ascsim::Mode::write);
}

ASCSIM_API void asc_set_deq_scale(half scale) { ascsim::isa::set_half_scale(scale.code); }
ASCSIM_API void asc_set_deq_scale(float scale, std::int16_t offset, bool sign_mode) {
  ascsim::isa::set_dequantisation(scale, offset, sign_mode);
}
ASCSIM_API void asc_set_deq_scale(std::uint64_t* tmp, const float* scale_arr, const std::int16_t* offset_arr,
                                  const bool* sign_mode_arr) {
  ascsim::c_api::set_dequantisation(tmp, scale_arr, offset_arr, sign_mode_arr);
}

ASCSIM_API std::int64_t asc_get_rsvd_count() {
  return ascsim::c_api::read_kept_count({"asc_get_rsvd_count"});
}
ASCSIM_API void asc_get_vms4_sr(std::uint16_t* sorted_num) { ascsim::c_api::read_merged_counts(sorted_num); }
