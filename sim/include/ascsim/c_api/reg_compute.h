// The C API's arithmetic on registers. Sources are passed by value, so each function is one `Reg::` call.
#pragma once

#include "ascsim/c_api/reg_types.h"

// `parameters` is a list in parentheses, in which V(T) is a register of T. The rest is the `Reg::` call.
#define ASCSIM_V(T) ascsim::c_api::Vector<T>
#define ASCSIM_FORWARD(name, parameters, ...) \
  template <class T>                          \
  ASCSIM_API void name parameters {           \
    using namespace AscendC::Reg;             \
    AscendC::Reg::__VA_ARGS__;                \
  }
#define ASCSIM_FORWARD_MIXED(name, parameters, ...) \
  template <class T, class U>                       \
  ASCSIM_API void name parameters {                 \
    using namespace AscendC::Reg;                   \
    AscendC::Reg::__VA_ARGS__;                      \
  }

#define ASCSIM_UNARY(name, ...) \
  ASCSIM_FORWARD(name, (ASCSIM_V(T) & dst, ASCSIM_V(T) src, vector_bool mask), __VA_ARGS__(dst, src, mask))
ASCSIM_UNARY(asc_abs, Abs)
ASCSIM_UNARY(asc_neg, Neg)
ASCSIM_UNARY(asc_relu, Relu)
ASCSIM_UNARY(asc_not, Not)
ASCSIM_UNARY(asc_exp, Exp)
ASCSIM_UNARY(asc_ln, Ln)
ASCSIM_UNARY(asc_sqrt, Sqrt)
ASCSIM_UNARY(asc_rint, Truncate<T, AscendC::RoundMode::CAST_RINT>)
ASCSIM_UNARY(asc_round, Truncate<T, AscendC::RoundMode::CAST_ROUND>)
ASCSIM_UNARY(asc_floor, Truncate<T, AscendC::RoundMode::CAST_FLOOR>)
ASCSIM_UNARY(asc_ceil, Truncate<T, AscendC::RoundMode::CAST_CEIL>)
ASCSIM_UNARY(asc_trunc, Truncate<T, AscendC::RoundMode::CAST_TRUNC>)
ASCSIM_UNARY(asc_copy, Move)
ASCSIM_UNARY(asc_duplicate, Duplicate<T, HighLowPart::LOWEST>)
ASCSIM_UNARY(asc_squeeze, Squeeze)
ASCSIM_UNARY(asc_squeeze_with_status, Squeeze<T, GatherMaskMode::STORE_REG>)
ASCSIM_UNARY(asc_squeeze_v2, Squeeze<T, GatherMaskMode::STORE_REG>)
ASCSIM_UNARY(asc_pair_reduce_sum, PairReduceElem)
#undef ASCSIM_UNARY

#define ASCSIM_MIXED(name, ...)                                                      \
  ASCSIM_FORWARD_MIXED(name, (ASCSIM_V(T) & dst, ASCSIM_V(U) src, vector_bool mask), \
                       __VA_ARGS__(dst, src, mask))
#define ASCSIM_REDUCE(name, type)                    \
  ASCSIM_MIXED(name, Reduce<ReduceType::type, T, U>) \
  ASCSIM_MIXED(name##_datablock, ReduceDataBlock<ReduceType::type, T, U>)
ASCSIM_REDUCE(asc_reduce_sum, SUM)
ASCSIM_REDUCE(asc_reduce_max, MAX)
ASCSIM_REDUCE(asc_reduce_min, MIN)
ASCSIM_MIXED(asc_frequency_histogram_bin0,
             Histograms<U, T, HistogramsBinType::BIN0, HistogramsType::FREQUENCY>)
ASCSIM_MIXED(asc_frequency_histogram_bin1,
             Histograms<U, T, HistogramsBinType::BIN1, HistogramsType::FREQUENCY>)
ASCSIM_MIXED(asc_cumulative_histogram_bin0,
             Histograms<U, T, HistogramsBinType::BIN0, HistogramsType::ACCUMULATE>)
ASCSIM_MIXED(asc_cumulative_histogram_bin1,
             Histograms<U, T, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>)
#undef ASCSIM_REDUCE
#undef ASCSIM_MIXED

#define ASCSIM_BINARY(name, Name)                                                                 \
  ASCSIM_FORWARD(name, (ASCSIM_V(T) & dst, ASCSIM_V(T) src0, ASCSIM_V(T) src1, vector_bool mask), \
                 Name(dst, src0, src1, mask))
#define ASCSIM_LOGIC(name, Name)                                                                 \
  ASCSIM_BINARY(name, Name)                                                                      \
  ASCSIM_API void name(vector_bool& dst, vector_bool src0, vector_bool src1, vector_bool mask) { \
    AscendC::Reg::Name(dst, src0, src1, mask);                                                   \
  }
ASCSIM_BINARY(asc_add, Add)
ASCSIM_BINARY(asc_sub, Sub)
ASCSIM_BINARY(asc_mul, Mul)
ASCSIM_BINARY(asc_div, Div)
ASCSIM_BINARY(asc_max, Max)
ASCSIM_BINARY(asc_min, Min)
ASCSIM_BINARY(asc_prelu, Prelu)
ASCSIM_BINARY(asc_abs_sub, AbsSub)
ASCSIM_BINARY(asc_madd, MulDstAdd)
ASCSIM_LOGIC(asc_and, And)
ASCSIM_LOGIC(asc_or, Or)
ASCSIM_LOGIC(asc_xor, Xor)
ASCSIM_LOGIC(asc_select, Select)
#undef ASCSIM_LOGIC
#undef ASCSIM_BINARY

#define ASCSIM_WITH_SCALAR(name, Name, Scalar)                                                               \
  ASCSIM_FORWARD(name,                                                                                       \
                 (ASCSIM_V(T) & dst, ASCSIM_V(T) src, ascsim::c_api::Given<Scalar> value, vector_bool mask), \
                 Name(dst, src, value, mask))
#define ASCSIM_SHIFT(name, Name)                                                                        \
  ASCSIM_FORWARD_MIXED(name, (ASCSIM_V(T) & dst, ASCSIM_V(T) src0, ASCSIM_V(U) src1, vector_bool mask), \
                       Name(dst, src0, src1, mask))                                                     \
  ASCSIM_WITH_SCALAR(name##_scalar, Name##s, std::int16_t)
ASCSIM_WITH_SCALAR(asc_add_scalar, Adds, T)
ASCSIM_WITH_SCALAR(asc_mul_scalar, Muls, T)
ASCSIM_WITH_SCALAR(asc_max_scalar, Maxs, T)
ASCSIM_WITH_SCALAR(asc_min_scalar, Mins, T)
ASCSIM_WITH_SCALAR(asc_leakyrelu, LeakyRelu, T)
ASCSIM_WITH_SCALAR(asc_axpy, Axpy, T)
ASCSIM_SHIFT(asc_shiftleft, ShiftLeft)
ASCSIM_SHIFT(asc_shiftright, ShiftRight)
#undef ASCSIM_SHIFT
#undef ASCSIM_WITH_SCALAR

#define ASCSIM_COMPARE(name, mode)                                                                      \
  ASCSIM_FORWARD(name, (vector_bool & dst, ASCSIM_V(T) src0, ASCSIM_V(T) src1, vector_bool mask),       \
                 Compare<T, AscendC::CMPMODE::mode>(dst, src0, src1, mask))                             \
  ASCSIM_FORWARD(name##_scalar,                                                                         \
                 (vector_bool & dst, ASCSIM_V(T) src, ascsim::c_api::Given<T> value, vector_bool mask), \
                 Compares<T, AscendC::CMPMODE::mode>(dst, src, value, mask))
ASCSIM_COMPARE(asc_lt, LT)
ASCSIM_COMPARE(asc_gt, GT)
ASCSIM_COMPARE(asc_eq, EQ)
ASCSIM_COMPARE(asc_le, LE)
ASCSIM_COMPARE(asc_ge, GE)
ASCSIM_COMPARE(asc_ne, NE)
#undef ASCSIM_COMPARE

#define ASCSIM_CARRYING(name, Name)                                                                        \
  ASCSIM_FORWARD(name,                                                                                     \
                 (vector_bool & carry, ASCSIM_V(T) & dst, ASCSIM_V(T) a, ASCSIM_V(T) b, vector_bool mask), \
                 Name(carry, dst, a, b, mask))                                                             \
  ASCSIM_FORWARD(name##c,                                                                                  \
                 (vector_bool & carry, ASCSIM_V(T) & dst, ASCSIM_V(T) a, ASCSIM_V(T) b,                    \
                  vector_bool carry_in, vector_bool mask),                                                 \
                 Name##C(carry, dst, a, b, carry_in, mask))
ASCSIM_CARRYING(asc_add, Add)
ASCSIM_CARRYING(asc_sub, Sub)
#undef ASCSIM_CARRYING

// clang-format off
ASCSIM_FORWARD(asc_mull, (ASCSIM_V(T)& low, ASCSIM_V(T)& high, ASCSIM_V(T) a, ASCSIM_V(T) b, vector_bool mask),
               Mull(low, high, a, b, mask))
ASCSIM_FORWARD(asc_intlv, (ASCSIM_V(T)& dst0, ASCSIM_V(T)& dst1, ASCSIM_V(T) a, ASCSIM_V(T) b),
               Interleave(dst0, dst1, a, b))
ASCSIM_FORWARD(asc_deintlv, (ASCSIM_V(T)& dst0, ASCSIM_V(T)& dst1, ASCSIM_V(T) a, ASCSIM_V(T) b),
               DeInterleave(dst0, dst1, a, b))
ASCSIM_FORWARD(asc_duplicate_scalar, (ASCSIM_V(T)& dst, ascsim::c_api::Given<T> value), Duplicate(dst, value))
ASCSIM_FORWARD(asc_duplicate_scalar, (ASCSIM_V(T)& dst, ascsim::c_api::Given<T> value, vector_bool mask),
               Duplicate(dst, value, mask))
ASCSIM_FORWARD(asc_arange, (ASCSIM_V(T)& dst, ascsim::c_api::Given<T> value), Arange(dst, value))
ASCSIM_FORWARD(asc_arange_descend, (ASCSIM_V(T)& dst, ascsim::c_api::Given<T> value),
               Arange<T, IndexOrder::DECREASE_ORDER>(dst, value))
ASCSIM_FORWARD(asc_unsqueeze, (ASCSIM_V(T)& dst, vector_bool mask), Unsqueeze(dst, mask))
ASCSIM_FORWARD_MIXED(asc_gather, (ASCSIM_V(T)& dst, ASCSIM_V(T) src, ASCSIM_V(U) index), Gather(dst, src, index))
// clang-format on

#define ASCSIM_HALF(name, Name, part)                                                                       \
  ASCSIM_FORWARD_MIXED(name, (ASCSIM_V(T) & dst, ASCSIM_V(U) src), Name<T, U, HighLowPart::part>(dst, src)) \
  ASCSIM_API void name(vector_bool& dst, vector_bool src) {                                                 \
    AscendC::Reg::Name<AscendC::Reg::HighLowPart::part>(dst, src);                                          \
  }
ASCSIM_HALF(asc_pack, Pack, LOWEST)
ASCSIM_HALF(asc_pack_v2, Pack, HIGHEST)
ASCSIM_HALF(asc_unpack_lower, UnPack, LOWEST)
ASCSIM_HALF(asc_unpack_upper, UnPack, HIGHEST)
#undef ASCSIM_HALF

#define ASCSIM_FUSED_CAST(suffix, layout)                                                                   \
  ASCSIM_FORWARD(asc_exp_sub##suffix, (vector_float & dst, ASCSIM_V(T) a, ASCSIM_V(T) b, vector_bool mask), \
                 ExpSub<float, T, RegLayout::layout>(dst, a, b, mask))                                      \
  ASCSIM_FORWARD(asc_muls##suffix, (ASCSIM_V(T) & dst, vector_float src, float value, vector_bool mask),    \
                 MulsCast<T, float, float, RegLayout::layout>(dst, src, value, mask))
ASCSIM_FUSED_CAST(, ZERO)
ASCSIM_FUSED_CAST(_v2, ONE)
#undef ASCSIM_FUSED_CAST
#undef ASCSIM_FORWARD_MIXED
#undef ASCSIM_FORWARD
#undef ASCSIM_V

ASCSIM_API void asc_not(vector_bool& dst, vector_bool src, vector_bool mask) {
  AscendC::Reg::Not(dst, src, mask);
}
ASCSIM_API void asc_copy(vector_bool& dst, vector_bool src) { AscendC::Reg::Move(dst, src); }
ASCSIM_API void asc_copy(vector_bool& dst, vector_bool src, vector_bool mask) {
  AscendC::Reg::Move(dst, src, mask);
}
template <class T>
ASCSIM_API void asc_copy(vector_bool& dst, ascsim::c_api::Vector<T> src, std::int16_t part) {
  dst.reg = ascsim::isa::reg::mask_from_vector(ascsim::api::mask_shape<T>(), *src.reg, part);
}
ASCSIM_API void asc_clear_ar_spr() { ascsim::isa::reg::clear_ar(); }
