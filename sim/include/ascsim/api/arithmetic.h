// Element-wise arithmetic and logic on tensors in UB. Each call has a count form and a form with a mask,
// repeats and strides.
#pragma once

#include "ascsim/api/arguments.h"
#include "ascsim/api/precision.h"

// clang-format off
#define ASCSIM_ISSUE(op, ...) ascsim::isa::arithmetic(ascsim::isa::Arithmetic::op, __VA_ARGS__)
#define ASCSIM_MASKED(Params) ascsim::api::AnyMask mask, std::int64_t repeatTime, const Params& repeatParams
#define ASCSIM_REPEATS mask.repeated(repeatTime, isSetMask)
#define ASCSIM_ALGO(name) (ascsim::api::checked_algo<PrimT<T>, config.algo>(name))

// `Source` is T, or U where the sources may have a type of their own; the rest is the template's header.
#define ASCSIM_UNARY_COUNT(Name, op, Source, keep, ...)                                                       \
  template <__VA_ARGS__>                                                                                      \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src, std::int64_t count) {       \
    ASCSIM_ISSUE(op, ascsim::isa::Extent::first(count), ascsim::api::lanes_of(dst),                           \
                 ascsim::api::lanes_of(src), {}, keep);                                                       \
  }
#define ASCSIM_UNARY_MASKED(Name, op, keep, ...)                                                              \
  template <__VA_ARGS__>                                                                                      \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ASCSIM_MASKED(UnaryRepeatParams)) { \
    ASCSIM_ISSUE(op, ASCSIM_REPEATS, ASCSIM_STRIDED(dst), ASCSIM_STRIDED(src), {}, keep);                     \
  }
#define ASCSIM_BINARY_COUNT(Name, op, Source, keep, ...)                                                      \
  template <__VA_ARGS__>                                                                                      \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,                            \
                       const LocalTensor<Source>& src1, std::int64_t count) {                                 \
    ASCSIM_ISSUE(op, ascsim::isa::Extent::first(count), ascsim::api::lanes_of(dst),                           \
                 ascsim::api::lanes_of(src0), ascsim::api::lanes_of(src1), keep);                             \
  }
#define ASCSIM_BINARY_MASKED(Name, op, Source, keep, ...)                                                     \
  template <__VA_ARGS__>                                                                                      \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,                            \
                       const LocalTensor<Source>& src1, ASCSIM_MASKED(BinaryRepeatParams)) {                  \
    ASCSIM_ISSUE(op, ASCSIM_REPEATS, ASCSIM_STRIDED(dst), ASCSIM_STRIDED(src0), ASCSIM_STRIDED(src1), keep);  \
  }
#define ASCSIM_SCALAR_COUNT(Name, op, Source, Scalar, ...)                                                    \
  template <__VA_ARGS__>                                                                                      \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src,                             \
                       const ascsim::api::Given<Scalar>& scalarValue, std::int64_t count) {                   \
    ASCSIM_ISSUE(op, ascsim::isa::Extent::first(count, isSetMask), ascsim::api::lanes_of(dst),                \
                 ascsim::api::lanes_of(src), ascsim::api::scalar_for<Source>(scalarValue));                   \
  }
#define ASCSIM_SCALAR_MASKED(Name, op, Source, Scalar, ...)                                                   \
  template <__VA_ARGS__>                                                                                      \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src,                             \
                       const ascsim::api::Given<Scalar>& scalarValue, ASCSIM_MASKED(UnaryRepeatParams)) {     \
    ASCSIM_ISSUE(op, ASCSIM_REPEATS, ASCSIM_STRIDED(dst), ASCSIM_STRIDED(src),                                \
                 ascsim::api::scalar_for<Source>(scalarValue));                                               \
  }

#define ASCSIM_UNARY(Name, op)                                                                                \
  ASCSIM_UNARY_COUNT(Name, op, T, false, class T)                                                             \
  ASCSIM_UNARY_MASKED(Name, op, false, class T, bool isSetMask = true)
#define ASCSIM_CONFIGURED(Name, op, kDefault)                                                                 \
  ASCSIM_UNARY_COUNT(Name, op, T, ASCSIM_ALGO(#Name), class T,                                                \
                     const Name##Config& config = kDefault)                                                   \
  ASCSIM_UNARY_MASKED(Name, op, ASCSIM_ALGO(#Name), class T, bool isSetMask = true,                           \
                      const Name##Config& config = kDefault)
#define ASCSIM_BINARY(Name, op)                                                                               \
  ASCSIM_BINARY_COUNT(Name, op, T, false, class T)                                                            \
  ASCSIM_BINARY_MASKED(Name, op, T, false, class T, bool isSetMask = true)
#define ASCSIM_MIXED(Name, op)                                                                                \
  ASCSIM_BINARY_COUNT(Name, op, U, false, class T, class U)                                                   \
  ASCSIM_BINARY_MASKED(Name, op, U, false, class T, class U, bool isSetMask = true)
#define ASCSIM_SCALAR(Name, op, Source, Scalar, ...)                                                          \
  ASCSIM_SCALAR_COUNT(Name, op, Source, Scalar, __VA_ARGS__, bool isSetMask = true)                           \
  ASCSIM_SCALAR_MASKED(Name, op, Source, Scalar, __VA_ARGS__, bool isSetMask = true)
// The form that names the scalar's type too, as in Adds<TensorTrait<half>, half>.
#define ASCSIM_TYPED_SCALAR(Name, op) ASCSIM_SCALAR(Name, op, T, U, class T, class U)
// The scalar may come first or second, and may be the first element of a tensor.
#define ASCSIM_FLEXIBLE(Name, op)                                                                             \
  ASCSIM_TYPED_SCALAR(Name, op)                                                                               \
  template <class = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, \
            class T, class S, class V>                                                                        \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const S& src0, const V& src1, std::int64_t count) {         \
    ASCSIM_ISSUE(op, ascsim::isa::Extent::first(count, isSetMask), ascsim::api::lanes_of(dst),                \
                 ASCSIM_EITHER(1, 8));                                                                        \
  }                                                                                                           \
  template <class = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, \
            class T, class S, class V>                                                                        \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const S& src0, const V& src1, ASCSIM_MASKED(UnaryRepeatParams)) { \
    ASCSIM_ISSUE(op, ASCSIM_REPEATS, ASCSIM_STRIDED(dst),                                                     \
                 ASCSIM_EITHER(repeatParams.srcBlkStride, repeatParams.srcRepStride));                        \
  }
#define ASCSIM_SHIFT_BY_TENSOR(Name, op)                                                                      \
  template <class T, class U>                                                                                 \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1,     \
                       std::int64_t count) {                                                                  \
    ASCSIM_ISSUE(op, ascsim::isa::Extent::first(count), ascsim::api::lanes_of(dst),                           \
                 ascsim::api::lanes_of(src0), ascsim::api::lanes_of(src1));                                   \
  }
#define ASCSIM_ROUNDING_SHIFT(Scalar, ...)                                                                    \
  template <__VA_ARGS__, bool isSetMask = true>                                                               \
  ASCSIM_API void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src,                            \
                             const ascsim::api::Given<Scalar>& scalarValue, ASCSIM_MASKED(UnaryRepeatParams), \
                             bool roundEn = false) {                                                          \
    using ascsim::isa::Arithmetic;                                                                            \
    ascsim::isa::arithmetic(roundEn ? Arithmetic::shift_right_rounded : Arithmetic::shift_right, ASCSIM_REPEATS, \
                            ASCSIM_STRIDED(dst), ASCSIM_STRIDED(src), ascsim::api::scalar_for<T>(scalarValue)); \
  }
#define ASCSIM_MULS_CAST(Name)                                                                                \
  template <class = BinaryDefaultType, class = BinaryDefaultType, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, \
            class T, class S, class V>                                                                        \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const S& src0, const V& src1, std::int64_t count) {         \
    ASCSIM_ISSUE(muls_cast, ascsim::isa::Extent::first(count), ascsim::api::lanes_of(dst), ASCSIM_EITHER(1, 8)); \
  }
#define ASCSIM_OPERATOR(symbol, op)                                                                           \
  template <class T>                                                                                          \
  ASCSIM_API ascsim::api::Expression operator symbol(const LocalTensor<T>& src0, const LocalTensor<T>& src1) { \
    return {ascsim::isa::Arithmetic::op, ascsim::api::lanes_of(src0), ascsim::api::lanes_of(src1)};           \
  }

namespace ascsim::api {

template <class Algo>
constexpr bool algo_takes(Algo algo, DType type) {
  if constexpr (std::is_same_v<Algo, AscendC::DivAlgo>) {
    return type == DType::f32 || algo == Algo::PRECISION_1ULP_FTZ_TRUE || algo == Algo::PRECISION_1ULP_FTZ_FALSE;
  } else if constexpr (std::is_same_v<Algo, AscendC::SqrtAlgo> || std::is_same_v<Algo, AscendC::RsqrtAlgo>) {
    return algo == Algo::PRECISION_1ULP_FTZ_TRUE ||
           type == (algo == Algo::PRECISION_1ULP_FTZ_FALSE ? DType::f16 : DType::f32);
  } else {
    return true;
  }
}

/// Returns whether the algorithm keeps subnormal numbers.
template <class T, auto algo>
ASCSIM_API bool checked_algo([[maybe_unused]] const char* api) {
  if constexpr (algo != decltype(algo)::INTRINSIC) {
    constexpr bool kSuitsType = algo_takes(algo, dtype_of<T>);
    isa::check_algorithm(api, dtype_of<T>, kSuitsType);
  }
  constexpr bool kKeeps = keeps_subnormals(algo);
  return kKeeps;
}

/// The right side of `dst = src0 + src1`, which works on the whole of `dst`.
struct Expression {
  isa::Arithmetic instruction;
  isa::Argument src0;
  isa::Argument src1;

  template <class T>
  ASCSIM_API void assign_to(const AscendC::LocalTensor<T>& dst) const {
    isa::arithmetic_on_whole(instruction, dst.GetSize(), lanes_of(dst), src0, src1);
  }
};

}  // namespace ascsim::api

namespace AscendC {

ASCSIM_UNARY_COUNT(Abs, abs, U, false, class T, class U)
ASCSIM_UNARY_MASKED(Abs, abs, false, class T, bool isSetMask = true)
ASCSIM_UNARY_COUNT(Neg, neg, T, false, class T)
ASCSIM_UNARY(Relu, relu)
ASCSIM_UNARY(Not, bit_not)
ASCSIM_CONFIGURED(Exp, exp, DEFAULT_EXP_CONFIG)
ASCSIM_CONFIGURED(Ln, ln, DEFAULT_LN_CONFIG)
ASCSIM_CONFIGURED(Reciprocal, reciprocal, DEFAULT_RECIPROCAL_CONFIG)
ASCSIM_CONFIGURED(Sqrt, sqrt, DEFAULT_SQRT_CONFIG)
ASCSIM_CONFIGURED(Rsqrt, rsqrt, DEFAULT_RSQRT_CONFIG)

ASCSIM_BINARY(Add, add)
ASCSIM_BINARY(Sub, sub)
ASCSIM_BINARY(Mul, mul)
ASCSIM_BINARY(Max, max)
ASCSIM_BINARY(Min, min)
ASCSIM_BINARY(And, bit_and)
ASCSIM_BINARY(Or, bit_or)
ASCSIM_BINARY_COUNT(Div, div, T, ASCSIM_ALGO("Div"), class T,
                    const DivConfig& config = DEFAULT_DIV_CONFIG)
ASCSIM_BINARY_MASKED(Div, div, T, ASCSIM_ALGO("Div"), class T, bool isSetMask = true,
                     const DivConfig& config = DEFAULT_DIV_CONFIG)
ASCSIM_BINARY_COUNT(Prelu, prelu, T, false, class T)

ASCSIM_OPERATOR(+, add)
ASCSIM_OPERATOR(-, sub)
ASCSIM_OPERATOR(*, mul)
ASCSIM_OPERATOR(/, div)
ASCSIM_OPERATOR(&, bit_and)
ASCSIM_OPERATOR(|, bit_or)

ASCSIM_FLEXIBLE(Adds, adds)
ASCSIM_FLEXIBLE(Subs, subs)
ASCSIM_FLEXIBLE(Muls, muls)
ASCSIM_FLEXIBLE(Divs, divs)
ASCSIM_FLEXIBLE(Maxs, maxs)
ASCSIM_FLEXIBLE(Mins, mins)
ASCSIM_FLEXIBLE(Ands, ands)
ASCSIM_FLEXIBLE(Ors, ors)
ASCSIM_SCALAR(LeakyRelu, leaky_relu, T, PrimT<T>, class T)
ASCSIM_TYPED_SCALAR(LeakyRelu, leaky_relu)

ASCSIM_SCALAR(ShiftLeft, shift_left, T, PrimT<T>, class T)
ASCSIM_TYPED_SCALAR(ShiftLeft, shift_left)
ASCSIM_SHIFT_BY_TENSOR(ShiftLeft, shift_left)
ASCSIM_SCALAR_COUNT(ShiftRight, shift_right, T, PrimT<T>, class T, bool isSetMask = true)
ASCSIM_SCALAR_COUNT(ShiftRight, shift_right, T, U, class T, class U, bool isSetMask = true)
ASCSIM_ROUNDING_SHIFT(PrimT<T>, class T)
ASCSIM_ROUNDING_SHIFT(U, class T, class U)
ASCSIM_SHIFT_BY_TENSOR(ShiftRight, shift_right)

ASCSIM_BINARY(AddRelu, add_relu)
ASCSIM_BINARY(SubRelu, sub_relu)
ASCSIM_BINARY(FusedMulAdd, fused_mul_add)
ASCSIM_BINARY(MulAddRelu, mul_add_relu)
ASCSIM_BINARY_COUNT(AbsSub, abs_sub, T, false, class T)
ASCSIM_BINARY_COUNT(ExpSub, exp_sub, U, false, class T, class U)
ASCSIM_SCALAR(Axpy, axpy, U, PrimT<U>, class T, class U)
ASCSIM_MIXED(MulAddDst, mul_add_dst)
ASCSIM_MIXED(AddReluCast, add_relu_cast)
ASCSIM_MIXED(SubReluCast, sub_relu_cast)
ASCSIM_MIXED(MulCast, mul_cast)
ASCSIM_MULS_CAST(MulsCast)
ASCSIM_MIXED(AddDeqRelu, add_deq_relu)

// Older names.
ASCSIM_BINARY(FusedMulAddRelu, mul_add_relu)
ASCSIM_BINARY_COUNT(FusedAbsSub, abs_sub, T, false, class T)
ASCSIM_BINARY_COUNT(FusedExpSub, exp_sub, U, false, class T, class U)
ASCSIM_MULS_CAST(FusedMulsCast)
// clang-format on

template <bool isSetMask>
ASCSIM_API void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<std::int32_t>& src0,
                           const LocalTensor<std::int32_t>& src1, ASCSIM_MASKED(BinaryRepeatParams)) {
  AddDeqRelu<half, std::int32_t, isSetMask>(dst, src0, src1, mask, repeatTime, repeatParams);
}

template <class T>
ASCSIM_API void Mull(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                     const LocalTensor<T>& src1, std::int64_t count) {
  using ascsim::api::lanes_of;
  ascsim::isa::multiply_wide(count, lanes_of(dst0), lanes_of(dst1), lanes_of(src0), lanes_of(src1));
}

template <class T>
ASCSIM_API void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                                      const LocalTensor<std::uint32_t>& src0Offset,
                                      const LocalTensor<T>& src1, ascsim::api::AnyMask mask,
                                      std::uint32_t hRepeat, bool repeatMode, std::uint16_t dstBlkStride,
                                      std::uint32_t vROffset, std::int64_t vRepeat,
                                      const LocalTensor<std::uint8_t>& sharedTmpBuffer) {
  using ascsim::api::ref;
  ascsim::isa::interpolate(mask.repeated(vRepeat, true), {{ref(dst), dstBlkStride},
                                                          ref(src0),
                                                          ref(src0Offset),
                                                          ref(src1),
                                                          ascsim::dtype_of<PrimT<T>>,
                                                          hRepeat,
                                                          repeatMode,
                                                          vROffset,
                                                          std::uint64_t{src0.GetSize()} + src1.GetSize(),
                                                          sharedTmpBuffer.GetSize()});
}

template <class T, bool isSetMask = true>
ASCSIM_API void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& scalarValue, std::int64_t count) {
  ascsim::isa::duplicate(ascsim::isa::Extent::first(count, isSetMask), ascsim::api::lanes_of(dst),
                         ascsim::api::scalar_for<T>(scalarValue));
}

template <class T>
ASCSIM_API void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, std::int64_t count) {
  ascsim::isa::duplicate(ascsim::isa::Extent::first(count), ascsim::api::lanes_of(dst),
                         ascsim::api::scalar_for<T>(src));
}

template <class T, bool isSetMask = true>
ASCSIM_API void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& scalarValue, ascsim::api::AnyMask mask,
                          std::int64_t repeatTime, std::uint16_t dstBlockStride,
                          std::int64_t dstRepeatStride) {
  ascsim::isa::duplicate(
      ASCSIM_REPEATS,
      ascsim::api::lanes_of(dst, dstBlockStride,
                            ascsim::api::narrow<std::uint8_t>("dstRepeatStride", dstRepeatStride)),
      ascsim::api::scalar_for<T>(scalarValue));
}

template <class T>
ASCSIM_API void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue, std::int64_t count) {
  ascsim::isa::create_index(ascsim::isa::Extent::first(count), ascsim::api::lanes_of(dst),
                            ascsim::api::scalar_for<T>(firstValue));
}

template <class T>
ASCSIM_API void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue,
                               ascsim::api::AnyMask mask, std::int64_t repeatTime, std::uint16_t dstBlkStride,
                               std::int64_t dstRepStride) {
  ascsim::isa::create_index(
      mask.repeated(repeatTime, true),
      ascsim::api::lanes_of(dst, dstBlkStride,
                            ascsim::api::narrow<std::uint8_t>("dstRepStride", dstRepStride)),
      ascsim::api::scalar_for<T>(firstValue));
}

}  // namespace AscendC

#undef ASCSIM_ISSUE
#undef ASCSIM_MASKED
#undef ASCSIM_REPEATS
#undef ASCSIM_ALGO
#undef ASCSIM_UNARY_COUNT
#undef ASCSIM_UNARY_MASKED
#undef ASCSIM_BINARY_COUNT
#undef ASCSIM_BINARY_MASKED
#undef ASCSIM_SCALAR_COUNT
#undef ASCSIM_SCALAR_MASKED
#undef ASCSIM_UNARY
#undef ASCSIM_CONFIGURED
#undef ASCSIM_BINARY
#undef ASCSIM_MIXED
#undef ASCSIM_SCALAR
#undef ASCSIM_TYPED_SCALAR
#undef ASCSIM_FLEXIBLE
#undef ASCSIM_SHIFT_BY_TENSOR
#undef ASCSIM_ROUNDING_SHIFT
#undef ASCSIM_MULS_CAST
#undef ASCSIM_OPERATOR
