// Element-wise arithmetic and logic on tensors in UB. Each call has a count form and a form with a mask,
// repeats and strides.
#pragma once

#include "ascsim/api/arguments.h"
#include "ascsim/api/precision.h"

// A template cannot give a function its name, so these macros declare the overloads that the calls share.
// `Source` is T, or U where the sources may have a type of their own. `keep` is whether the call keeps
// subnormal numbers. The rest is the template's header.
// clang-format off
#define ASCSIM_UNARY_COUNT(Name, op, Source, keep, ...)                                                      \
  template <__VA_ARGS__>                                                                                     \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src, std::int64_t count) {      \
    using namespace ascsim;                                                                                  \
    isa::arithmetic(isa::Arithmetic::op, isa::Extent::first(count), api::lanes_of(dst), api::lanes_of(src),  \
                    {}, keep);                                                                               \
  }
#define ASCSIM_UNARY_MASKED(Name, op, keep, ...)                                                             \
  template <__VA_ARGS__>                                                                                     \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascsim::api::AnyMask mask,      \
                       std::int64_t repeatTime, const UnaryRepeatParams& params) {                           \
    using namespace ascsim;                                                                                  \
    isa::arithmetic(isa::Arithmetic::op, mask.repeated(repeatTime, isSetMask), api::dst_of(dst, params),     \
                    api::src_of(src, params), {}, keep);                                                     \
  }
#define ASCSIM_BINARY_COUNT(Name, op, Source0, Source1, keep, ...)                                           \
  template <__VA_ARGS__>                                                                                     \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<Source0>& src0,                          \
                       const LocalTensor<Source1>& src1, std::int64_t count) {                               \
    using namespace ascsim;                                                                                  \
    isa::arithmetic(isa::Arithmetic::op, isa::Extent::first(count), api::lanes_of(dst), api::lanes_of(src0), \
                    api::lanes_of(src1), keep);                                                              \
  }
#define ASCSIM_BINARY_MASKED(Name, op, Source, keep, ...)                                                    \
  template <__VA_ARGS__>                                                                                     \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,                           \
                       const LocalTensor<Source>& src1, ascsim::api::AnyMask mask, std::int64_t repeatTime,  \
                       const BinaryRepeatParams& params) {                                                   \
    using namespace ascsim;                                                                                  \
    isa::arithmetic(isa::Arithmetic::op, mask.repeated(repeatTime, isSetMask), api::dst_of(dst, params),     \
                    api::src0_of(src0, params), api::src1_of(src1, params), keep);                           \
  }
#define ASCSIM_SCALAR_COUNT(Name, op, Source, Scalar, ...)                                                   \
  template <__VA_ARGS__, bool isSetMask = true>                                                              \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src,                            \
                       const ascsim::api::Given<Scalar>& scalarValue, std::int64_t count) {                  \
    using namespace ascsim;                                                                                  \
    isa::arithmetic(isa::Arithmetic::op, isa::Extent::first(count, isSetMask), api::lanes_of(dst),           \
                    api::lanes_of(src), api::scalar_for<Source>(scalarValue));                               \
  }

#define ASCSIM_UNARY(Name, op)                                                                               \
  ASCSIM_UNARY_COUNT(Name, op, T, false, class T)                                                            \
  ASCSIM_UNARY_MASKED(Name, op, false, class T, bool isSetMask = true)
#define ASCSIM_CONFIGURED(Name, op, kDefault)                                                                \
  ASCSIM_UNARY_COUNT(Name, op, T, api::checked_algo<config.algo>(#Name, dst), class T,                       \
                     const Name##Config& config = kDefault)                                                  \
  ASCSIM_UNARY_MASKED(Name, op, api::checked_algo<config.algo>(#Name, dst), class T, bool isSetMask = true,  \
                      const Name##Config& config = kDefault)
#define ASCSIM_BINARY(Name, op)                                                                              \
  ASCSIM_BINARY_COUNT(Name, op, T, T, false, class T)                                                        \
  ASCSIM_BINARY_MASKED(Name, op, T, false, class T, bool isSetMask = true)
#define ASCSIM_MIXED(Name, op)                                                                               \
  ASCSIM_BINARY_COUNT(Name, op, U, U, false, class T, class U)                                               \
  ASCSIM_BINARY_MASKED(Name, op, U, false, class T, class U, bool isSetMask = true)
// With a `Scalar` of U, the call names the scalar's type too, as in Adds<TensorTrait<half>, half>.
#define ASCSIM_SCALAR(Name, op, Source, Scalar, ...)                                                         \
  ASCSIM_SCALAR_COUNT(Name, op, Source, Scalar, __VA_ARGS__)                                                 \
  template <__VA_ARGS__, bool isSetMask = true>                                                              \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src,                            \
                       const ascsim::api::Given<Scalar>& scalarValue, ascsim::api::AnyMask mask,             \
                       std::int64_t repeatTime, const UnaryRepeatParams& params) {                           \
    using namespace ascsim;                                                                                  \
    isa::arithmetic(isa::Arithmetic::op, mask.repeated(repeatTime, isSetMask), api::dst_of(dst, params),     \
                    api::src_of(src, params), api::scalar_for<Source>(scalarValue));                         \
  }
// The scalar may come first or second, and may be the first element of a tensor.
#define ASCSIM_FLEXIBLE_COUNT(Name, op, sets_mask, ...)                                                      \
  template <class = BinaryDefaultType, __VA_ARGS__, const BinaryConfig& config = DEFAULT_BINARY_CONFIG,      \
            class T, class S, class V>                                                                       \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const S& src0, const V& src1, std::int64_t count) {        \
    using namespace ascsim;                                                                                  \
    const api::Sources in = api::either_order<config.scalarTensorIndex>(src0, src1);                         \
    isa::arithmetic(isa::Arithmetic::op, isa::Extent::first(count, sets_mask), api::lanes_of(dst), in.first, \
                    in.second);                                                                              \
  }
#define ASCSIM_FLEXIBLE(Name, op)                                                                            \
  ASCSIM_SCALAR(Name, op, T, U, class T, class U)                                                            \
  ASCSIM_FLEXIBLE_COUNT(Name, op, isSetMask, bool isSetMask = true)                                          \
  template <class = BinaryDefaultType, bool isSetMask = true,                                                \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class S, class V>                   \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const S& src0, const V& src1, ascsim::api::AnyMask mask,   \
                       std::int64_t repeatTime, const UnaryRepeatParams& params) {                           \
    using namespace ascsim;                                                                                  \
    const api::Sources in =                                                                                  \
        api::either_order<config.scalarTensorIndex>(src0, src1, params.srcBlkStride, params.srcRepStride);   \
    isa::arithmetic(isa::Arithmetic::op, mask.repeated(repeatTime, isSetMask), api::dst_of(dst, params),     \
                    in.first, in.second);                                                                    \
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
template <auto algo, class T>
ASCSIM_API bool checked_algo([[maybe_unused]] const char* api, const AscendC::LocalTensor<T>& /*dst*/) {
  if constexpr (algo != decltype(algo)::INTRINSIC) {
    constexpr DType kType = dtype_of<AscendC::PrimT<T>>;
    constexpr bool kSuitsType = algo_takes(algo, kType);
    isa::check_algorithm(api, kType, kSuitsType);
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
ASCSIM_BINARY_COUNT(Div, div, T, T, api::checked_algo<config.algo>("Div", dst), class T,
                    const DivConfig& config = DEFAULT_DIV_CONFIG)
ASCSIM_BINARY_MASKED(Div, div, T, api::checked_algo<config.algo>("Div", dst), class T, bool isSetMask = true,
                     const DivConfig& config = DEFAULT_DIV_CONFIG)
ASCSIM_BINARY_COUNT(Prelu, prelu, T, T, false, class T)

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
ASCSIM_SCALAR(LeakyRelu, leaky_relu, T, U, class T, class U)

ASCSIM_SCALAR(ShiftLeft, shift_left, T, PrimT<T>, class T)
ASCSIM_SCALAR(ShiftLeft, shift_left, T, U, class T, class U)
ASCSIM_BINARY_COUNT(ShiftLeft, shift_left, T, U, false, class T, class U)
ASCSIM_SCALAR_COUNT(ShiftRight, shift_right, T, PrimT<T>, class T)
ASCSIM_SCALAR_COUNT(ShiftRight, shift_right, T, U, class T, class U)
ASCSIM_BINARY_COUNT(ShiftRight, shift_right, T, U, false, class T, class U)

ASCSIM_BINARY(AddRelu, add_relu)
ASCSIM_BINARY(SubRelu, sub_relu)
ASCSIM_BINARY(FusedMulAdd, fused_mul_add)
ASCSIM_BINARY(MulAddRelu, mul_add_relu)
ASCSIM_BINARY_COUNT(AbsSub, abs_sub, T, T, false, class T)
ASCSIM_BINARY_COUNT(ExpSub, exp_sub, U, U, false, class T, class U)
ASCSIM_SCALAR(Axpy, axpy, U, PrimT<U>, class T, class U)
ASCSIM_MIXED(MulAddDst, mul_add_dst)
ASCSIM_MIXED(AddReluCast, add_relu_cast)
ASCSIM_MIXED(SubReluCast, sub_relu_cast)
ASCSIM_MIXED(MulCast, mul_cast)
ASCSIM_FLEXIBLE_COUNT(MulsCast, muls_cast, true, class = BinaryDefaultType)
ASCSIM_MIXED(AddDeqRelu, add_deq_relu)

// Older names.
ASCSIM_BINARY(FusedMulAddRelu, mul_add_relu)
ASCSIM_BINARY_COUNT(FusedAbsSub, abs_sub, T, T, false, class T)
ASCSIM_BINARY_COUNT(FusedExpSub, exp_sub, U, U, false, class T, class U)
ASCSIM_FLEXIBLE_COUNT(FusedMulsCast, muls_cast, true, class = BinaryDefaultType)
// clang-format on

template <class T, class U, bool isSetMask = true>
ASCSIM_API void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const ascsim::api::Given<U>& scalarValue, ascsim::api::AnyMask mask,
                           std::int64_t repeatTime, const UnaryRepeatParams& params, bool roundEn = false) {
  using namespace ascsim;
  isa::arithmetic(roundEn ? isa::Arithmetic::shift_right_rounded : isa::Arithmetic::shift_right,
                  mask.repeated(repeatTime, isSetMask), api::dst_of(dst, params), api::src_of(src, params),
                  api::scalar_for<T>(scalarValue));
}

template <class T, bool isSetMask = true>
ASCSIM_API void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalarValue,
                           ascsim::api::AnyMask mask, std::int64_t repeatTime,
                           const UnaryRepeatParams& params, bool roundEn = false) {
  ShiftRight<T, PrimT<T>, isSetMask>(dst, src, scalarValue, mask, repeatTime, params, roundEn);
}

template <bool isSetMask>
ASCSIM_API void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<std::int32_t>& src0,
                           const LocalTensor<std::int32_t>& src1, ascsim::api::AnyMask mask,
                           std::int64_t repeatTime, const BinaryRepeatParams& repeatParams) {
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
      mask.repeated(repeatTime, isSetMask),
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

#undef ASCSIM_UNARY_COUNT
#undef ASCSIM_UNARY_MASKED
#undef ASCSIM_BINARY_COUNT
#undef ASCSIM_BINARY_MASKED
#undef ASCSIM_SCALAR_COUNT
#undef ASCSIM_UNARY
#undef ASCSIM_CONFIGURED
#undef ASCSIM_BINARY
#undef ASCSIM_MIXED
#undef ASCSIM_SCALAR
#undef ASCSIM_FLEXIBLE_COUNT
#undef ASCSIM_FLEXIBLE
#undef ASCSIM_OPERATOR
