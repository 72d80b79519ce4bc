// Lets a kernel pass a call as a function pointer. The calls themselves take wider counts than the vendor's,
// to report one that does not fit, so their types match no pointer that a kernel declares.
#pragma once

#include "ascsim/api/arithmetic.h"
#include "ascsim/api/cast.h"
#include "ascsim/api/math.h"
#include "ascsim/api/reduce.h"

// Only a pointer's type can give `Result`, so an ordinary call never picks these.
// clang-format off
#define ASCSIM_ONE_TYPE(Name)                                                                 \
  template <class T, auto... modes, class Result, class... Rest>                              \
  inline Result Name(const LocalTensor<T>& dst, Rest... rest) {                               \
    if constexpr (sizeof...(modes) == 0) Name(dst, rest...); else Name<T, modes...>(dst, rest...); \
  }
#define ASCSIM_TWO_TYPES(Name)                                                                \
  template <class T, class U, auto... modes, class Result, class... Rest>                     \
  inline Result Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, Rest... rest) {    \
    Name<T, U, modes...>(dst, src, rest...);                                                  \
  }

namespace AscendC {

ASCSIM_ONE_TYPE(Abs) ASCSIM_ONE_TYPE(Neg) ASCSIM_ONE_TYPE(Relu) ASCSIM_ONE_TYPE(Not)
ASCSIM_ONE_TYPE(Exp) ASCSIM_ONE_TYPE(Ln) ASCSIM_ONE_TYPE(Reciprocal) ASCSIM_ONE_TYPE(Sqrt)
ASCSIM_ONE_TYPE(Rsqrt) ASCSIM_ONE_TYPE(Add) ASCSIM_ONE_TYPE(Sub) ASCSIM_ONE_TYPE(Mul)
ASCSIM_ONE_TYPE(Div) ASCSIM_ONE_TYPE(Max) ASCSIM_ONE_TYPE(Min) ASCSIM_ONE_TYPE(And)
ASCSIM_ONE_TYPE(Or) ASCSIM_ONE_TYPE(Prelu) ASCSIM_ONE_TYPE(Adds) ASCSIM_ONE_TYPE(Subs)
ASCSIM_ONE_TYPE(Muls) ASCSIM_ONE_TYPE(Divs) ASCSIM_ONE_TYPE(Maxs) ASCSIM_ONE_TYPE(Mins)
ASCSIM_ONE_TYPE(Ands) ASCSIM_ONE_TYPE(Ors) ASCSIM_ONE_TYPE(LeakyRelu)
ASCSIM_ONE_TYPE(ShiftLeft) ASCSIM_ONE_TYPE(ShiftRight) ASCSIM_ONE_TYPE(AddRelu)
ASCSIM_ONE_TYPE(SubRelu) ASCSIM_ONE_TYPE(FusedMulAdd) ASCSIM_ONE_TYPE(MulAddRelu)
ASCSIM_ONE_TYPE(FusedMulAddRelu) ASCSIM_ONE_TYPE(AbsSub) ASCSIM_ONE_TYPE(Duplicate)
ASCSIM_ONE_TYPE(ReduceSum) ASCSIM_ONE_TYPE(ReduceMax) ASCSIM_ONE_TYPE(ReduceMin)
ASCSIM_ONE_TYPE(WholeReduceSum) ASCSIM_ONE_TYPE(WholeReduceMax) ASCSIM_ONE_TYPE(WholeReduceMin)
ASCSIM_ONE_TYPE(BlockReduceSum) ASCSIM_ONE_TYPE(BlockReduceMax) ASCSIM_ONE_TYPE(BlockReduceMin)
ASCSIM_ONE_TYPE(Sigmoid) ASCSIM_ONE_TYPE(Silu) ASCSIM_ONE_TYPE(Swish) ASCSIM_ONE_TYPE(Gelu)
ASCSIM_ONE_TYPE(FasterGelu) ASCSIM_ONE_TYPE(FasterGeluV2) ASCSIM_ONE_TYPE(SwiGLU)
ASCSIM_ONE_TYPE(GeGLU) ASCSIM_ONE_TYPE(ReGlu) ASCSIM_ONE_TYPE(Floor) ASCSIM_ONE_TYPE(Ceil)
ASCSIM_ONE_TYPE(Round) ASCSIM_ONE_TYPE(Trunc) ASCSIM_ONE_TYPE(Frac) ASCSIM_ONE_TYPE(Sign)
ASCSIM_ONE_TYPE(Fmod) ASCSIM_ONE_TYPE(Hypot) ASCSIM_ONE_TYPE(ClampMin) ASCSIM_ONE_TYPE(ClampMax)
ASCSIM_ONE_TYPE(Log) ASCSIM_ONE_TYPE(Log2) ASCSIM_ONE_TYPE(Log10) ASCSIM_ONE_TYPE(Power)
ASCSIM_ONE_TYPE(Sin) ASCSIM_ONE_TYPE(Cos) ASCSIM_ONE_TYPE(Tan) ASCSIM_ONE_TYPE(Asin)
ASCSIM_ONE_TYPE(Acos) ASCSIM_ONE_TYPE(Atan) ASCSIM_ONE_TYPE(Sinh) ASCSIM_ONE_TYPE(Cosh)
ASCSIM_ONE_TYPE(Tanh) ASCSIM_ONE_TYPE(Asinh) ASCSIM_ONE_TYPE(Acosh) ASCSIM_ONE_TYPE(Atanh)
ASCSIM_ONE_TYPE(Erf) ASCSIM_ONE_TYPE(Erfc) ASCSIM_ONE_TYPE(Lgamma) ASCSIM_ONE_TYPE(Digamma)
ASCSIM_ONE_TYPE(Xor)

ASCSIM_TWO_TYPES(Cast) ASCSIM_TWO_TYPES(Axpy) ASCSIM_TWO_TYPES(MulAddDst)
ASCSIM_TWO_TYPES(MulCast) ASCSIM_TWO_TYPES(AddReluCast) ASCSIM_TWO_TYPES(SubReluCast)

}  // namespace AscendC

#undef ASCSIM_ONE_TYPE
#undef ASCSIM_TWO_TYPES
// clang-format on
