// Lane-by-lane arithmetic, logic, comparison and conversion on registers.
#pragma once

#include "ascsim/api/precision.h"
#include "ascsim/api/reg/registers.h"
#include "ascsim/api/repeat_params.h"
#include "models/isa/reg/arithmetic.h"
#include "models/isa/reg/convert.h"

namespace AscendC {

enum class LogAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log2Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log10Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };

namespace Reg {

using ascsim::isa::reg::RegLayout;
using ascsim::isa::reg::SatMode;

enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };

#define ASCSIM_SPECIFIC_MODE(name)                  \
  struct name##SpecificMode {                       \
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING; \
    name##Algo algo = name##Algo::INTRINSIC;        \
  };
ASCSIM_SPECIFIC_MODE(Exp)
ASCSIM_SPECIFIC_MODE(Ln)
ASCSIM_SPECIFIC_MODE(Log)
ASCSIM_SPECIFIC_MODE(Log2)
ASCSIM_SPECIFIC_MODE(Log10)
#undef ASCSIM_SPECIFIC_MODE

struct DivSpecificMode {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  bool precisionMode = false;
  DivAlgo algo = DivAlgo::INTRINSIC;
};

struct SqrtSpecificMode {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  bool precisionMode = false;
  SqrtAlgo algo = SqrtAlgo::INTRINSIC;
};

struct CastTrait {
  RegLayout layoutMode = RegLayout::UNKNOWN;
  SatMode satMode = SatMode::UNKNOWN;
  MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
  RoundMode roundMode = RoundMode::UNKNOWN;
};
inline constexpr CastTrait castTrait{};

}  // namespace Reg

// Ready-made traits. The names give layout ZERO, SAT or NO_SAT, ZEROING, and a rounding: Away, Ceil, Floor,
// Hybrid, Rint or toward Zero.
#define ASCSIM_CAST_TRAIT(name, saturation, rounding)                                  \
  inline constexpr Reg::CastTrait name{Reg::RegLayout::ZERO, Reg::SatMode::saturation, \
                                       Reg::MaskMergeMode::ZEROING, RoundMode::rounding};
ASCSIM_CAST_TRAIT(layoutZMrgZ, UNKNOWN, UNKNOWN)
ASCSIM_CAST_TRAIT(layoutZMrgZRndA, UNKNOWN, CAST_ROUND)
ASCSIM_CAST_TRAIT(layoutZMrgZRndC, UNKNOWN, CAST_CEIL)
ASCSIM_CAST_TRAIT(layoutZMrgZRndF, UNKNOWN, CAST_FLOOR)
ASCSIM_CAST_TRAIT(layoutZMrgZRndR, UNKNOWN, CAST_RINT)
ASCSIM_CAST_TRAIT(layoutZMrgZRndZ, UNKNOWN, CAST_TRUNC)
ASCSIM_CAST_TRAIT(layoutZSatSMrgZ, SAT, UNKNOWN)
ASCSIM_CAST_TRAIT(layoutZSatSMrgZRndA, SAT, CAST_ROUND)
ASCSIM_CAST_TRAIT(layoutZSatSMrgZRndH, SAT, CAST_HYBRID)
ASCSIM_CAST_TRAIT(layoutZSatSMrgZRndR, SAT, CAST_RINT)
ASCSIM_CAST_TRAIT(LayoutZMrgZRndASatS, SAT, CAST_ROUND)
ASCSIM_CAST_TRAIT(LayoutZMrgZRndASatNS, NO_SAT, CAST_ROUND)
ASCSIM_CAST_TRAIT(LayoutZMrgZRndRSatS, SAT, CAST_RINT)
ASCSIM_CAST_TRAIT(LayoutZMrgZRndRSatNS, NO_SAT, CAST_RINT)
#undef ASCSIM_CAST_TRAIT

}  // namespace AscendC

namespace ascsim::api {

template <class Mode>
constexpr bool keeps_subnormals_in(const Mode& mode) {
  return keeps_subnormals(mode.algo);
}
constexpr bool keeps_subnormals_in(const AscendC::Reg::SqrtSpecificMode& mode) {
  return mode.precisionMode || keeps_subnormals(mode.algo);
}

constexpr isa::reg::Call call_of(isa::reg::Operation operation, isa::reg::Shape shape,
                                 isa::reg::MaskMergeMode mode) {
  return {operation, shape, mode};
}
template <class SpecificMode>
constexpr isa::reg::Call call_of(isa::reg::Operation operation, isa::reg::Shape shape,
                                 const SpecificMode* mode) {
  return {operation, shape, mode->mrgMode, keeps_subnormals_in(*mode)};
}

/// A constant, so that a call passes only its address.
template <isa::reg::Operation operation, class T, class U, auto mode>
inline constexpr isa::reg::Call kCall = call_of(operation, shape_of<T, U>(), mode);

}  // namespace ascsim::api

namespace AscendC::Reg {

#define ASCSIM_CALL(operation, U) ascsim::api::kCall<ascsim::isa::reg::Operation::operation, T, U, mode>

#define ASCSIM_UNARY(name, operation, Mode)                                                        \
  template <class T = DefaultType, Mode mode = MaskMergeMode::ZEROING, class U>                    \
  ASCSIM_API void name(U& dstReg, U& srcReg, MaskReg& mask) {                                      \
    ascsim::isa::reg::compute(ASCSIM_CALL(operation, U), dstReg.reg, srcReg.reg, nullptr, nullptr, \
                              mask.reg);                                                           \
  }
ASCSIM_UNARY(Abs, abs, MaskMergeMode)
ASCSIM_UNARY(Neg, neg, MaskMergeMode)
ASCSIM_UNARY(Relu, relu, MaskMergeMode)
ASCSIM_UNARY(Not, bit_not, MaskMergeMode)
ASCSIM_UNARY(Exp, exp, auto)
ASCSIM_UNARY(Ln, ln, auto)
ASCSIM_UNARY(Log, log, auto)
ASCSIM_UNARY(Log2, log2, auto)
ASCSIM_UNARY(Log10, log10, auto)
ASCSIM_UNARY(Sqrt, sqrt, auto)
#undef ASCSIM_UNARY

/// The last arguments are the sources, in the order that `compute` takes them.
#define ASCSIM_BINARY(name, operation, Mode, ...)                                            \
  template <class T = DefaultType, Mode mode = MaskMergeMode::ZEROING, class U>              \
  ASCSIM_API void name(U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask) {                   \
    ascsim::isa::reg::compute(ASCSIM_CALL(operation, U), dstReg.reg, __VA_ARGS__, mask.reg); \
  }
#define ASCSIM_SOURCES srcReg0.reg, srcReg1.reg, nullptr
ASCSIM_BINARY(Add, add, MaskMergeMode, ASCSIM_SOURCES)
ASCSIM_BINARY(Sub, sub, MaskMergeMode, ASCSIM_SOURCES)
ASCSIM_BINARY(Mul, mul, MaskMergeMode, ASCSIM_SOURCES)
ASCSIM_BINARY(Div, div, auto, ASCSIM_SOURCES)
ASCSIM_BINARY(Max, max, MaskMergeMode, ASCSIM_SOURCES)
ASCSIM_BINARY(Min, min, MaskMergeMode, ASCSIM_SOURCES)
ASCSIM_BINARY(Prelu, prelu, MaskMergeMode, ASCSIM_SOURCES)
ASCSIM_BINARY(AbsSub, abs_sub, MaskMergeMode, ASCSIM_SOURCES)
ASCSIM_BINARY(And, bit_and, MaskMergeMode, ASCSIM_SOURCES)
ASCSIM_BINARY(Or, bit_or, MaskMergeMode, ASCSIM_SOURCES)
ASCSIM_BINARY(Xor, bit_xor, MaskMergeMode, ASCSIM_SOURCES)
ASCSIM_BINARY(MulAddDst, mul_add_dst, MaskMergeMode, srcReg0.reg, srcReg1.reg, dstReg.reg)
ASCSIM_BINARY(MulDstAdd, mul_dst_add, MaskMergeMode, dstReg.reg, srcReg0.reg, srcReg1.reg)
#undef ASCSIM_SOURCES
#undef ASCSIM_BINARY

#define ASCSIM_SHIFT(name, operation)                                                                     \
  template <class T = DefaultType, class U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,    \
            class S, class V>                                                                             \
  ASCSIM_API void name(S& dstReg, S& srcReg0, V& srcReg1, MaskReg& mask) {                                \
    static_assert(sizeof(typename S::ActualT) == sizeof(typename V::ActualT) && S::REG_NUM == V::REG_NUM, \
                  "the shift counts must be as wide as the elements");                                    \
    ascsim::isa::reg::compute(ASCSIM_CALL(operation, S), dstReg.reg, srcReg0.reg, srcReg1.reg, nullptr,   \
                              mask.reg);                                                                  \
  }
ASCSIM_SHIFT(ShiftLeft, shift_left)
ASCSIM_SHIFT(ShiftRight, shift_right)
#undef ASCSIM_SHIFT

#define ASCSIM_WITH_SCALAR(name, operation, scalar, addend)                                       \
  template <class T = DefaultType, class U, MaskMergeMode mode = MaskMergeMode::ZEROING, class S> \
  ASCSIM_API void name(S& dstReg, S& srcReg, U scalarValue, MaskReg& mask) {                      \
    ascsim::isa::reg::compute_with_scalar(ASCSIM_CALL(operation, S), dstReg.reg, srcReg.reg,      \
                                          scalar(scalarValue), addend, mask.reg);                 \
  }
ASCSIM_WITH_SCALAR(Adds, adds, ascsim::api::lane_value<S>, nullptr)
ASCSIM_WITH_SCALAR(Muls, muls, ascsim::api::lane_value<S>, nullptr)
ASCSIM_WITH_SCALAR(Maxs, maxs, ascsim::api::lane_value<S>, nullptr)
ASCSIM_WITH_SCALAR(Mins, mins, ascsim::api::lane_value<S>, nullptr)
ASCSIM_WITH_SCALAR(LeakyRelu, leaky_relu, ascsim::api::lane_value<S>, nullptr)
ASCSIM_WITH_SCALAR(Axpy, axpy, ascsim::api::lane_value<S>, dstReg.reg)
ASCSIM_WITH_SCALAR(ShiftLefts, shift_lefts, static_cast<std::int16_t>, nullptr)
ASCSIM_WITH_SCALAR(ShiftRights, shift_rights, static_cast<std::int16_t>, nullptr)
#undef ASCSIM_WITH_SCALAR
#undef ASCSIM_CALL

#define ASCSIM_CARRYING(name, with_carry_in, subtract)                                                \
  template <class T = DefaultType, class U>                                                           \
  ASCSIM_API void name(MaskReg& carry, U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask) {            \
    ascsim::isa::reg::add_with_carry(ascsim::api::shape_of<T, U>(), subtract, carry.reg, *dstReg.reg, \
                                     *srcReg0.reg, *srcReg1.reg, nullptr, mask.reg);                  \
  }                                                                                                   \
  template <class T = DefaultType, class U>                                                           \
  ASCSIM_API void with_carry_in(MaskReg& carry, U& dstReg, U& srcReg0, U& srcReg1, MaskReg& carrySrc, \
                                MaskReg& mask) {                                                      \
    ascsim::isa::reg::add_with_carry(ascsim::api::shape_of<T, U>(), subtract, carry.reg, *dstReg.reg, \
                                     *srcReg0.reg, *srcReg1.reg, &carrySrc.reg, mask.reg);            \
  }
ASCSIM_CARRYING(Add, AddC, false)
ASCSIM_CARRYING(Sub, SubC, true)
#undef ASCSIM_CARRYING

template <class T = DefaultType, class U>
ASCSIM_API void Mull(U& dstReg0, U& dstReg1, U& srcReg0, U& srcReg1, MaskReg& mask) {
  ascsim::isa::reg::multiply_wide(ascsim::api::shape_of<T, U>(), *dstReg0.reg, *dstReg1.reg, *srcReg0.reg,
                                  *srcReg1.reg, mask.reg);
}

template <class T = DefaultType, class U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class S,
          class V>
ASCSIM_API void Abs(S& dstReg, V& srcReg, MaskReg& mask) {
  static_assert(mode != MaskMergeMode::MERGING, "Abs of a complex number has no MaskMergeMode::MERGING");
  ascsim::isa::reg::modulus(ascsim::api::shape_of<T, S>(), ascsim::api::shape_of<U, V>(), *dstReg.reg,
                            srcReg.reg, mask.reg);
}

template <class T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, class U, class S>
ASCSIM_API void Arange(S& dstReg, U scalarValue) {
  ascsim::isa::reg::arange(ascsim::api::shape_of<T, S>(), order == IndexOrder::DECREASE_ORDER, dstReg.reg,
                           ascsim::api::lane_value<S>(scalarValue));
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U>
ASCSIM_API void Compare(MaskReg& dst, U& srcReg0, U& srcReg1, MaskReg& mask) {
  dst.reg =
      ascsim::isa::reg::compare(ascsim::api::shape_of<T, U>(), static_cast<ascsim::isa::reg::Relation>(mode),
                                srcReg0.reg, srcReg1.reg, 0, mask.reg);
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U, class S>
ASCSIM_API void Compares(MaskReg& dst, U& srcReg, S scalarValue, MaskReg& mask) {
  dst.reg =
      ascsim::isa::reg::compare(ascsim::api::shape_of<T, U>(), static_cast<ascsim::isa::reg::Relation>(mode),
                                srcReg.reg, nullptr, ascsim::api::lane_value<U>(scalarValue), mask.reg);
}

template <class T = DefaultType, RoundMode roundMode = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
ASCSIM_API void Truncate(S& dstReg, S& srcReg, MaskReg& mask) {
  static constexpr ascsim::isa::reg::Call kCall{ascsim::isa::reg::Operation::truncate,
                                                ascsim::api::shape_of<T, S>(), mode, true,
                                                ascsim::api::round_of(roundMode)};
  ascsim::isa::reg::compute(kCall, dstReg.reg, srcReg.reg, nullptr, nullptr, mask.reg);
}

template <class T = DefaultType, class U = DefaultType, const CastTrait& trait = castTrait, class S, class V>
ASCSIM_API void Cast(S& dstReg, V& srcReg, MaskReg& mask) {
  constexpr ascsim::isa::reg::Conversion kConversion{ascsim::api::shape_of<T, S>(),
                                                     ascsim::api::shape_of<U, V>(), trait.layoutMode,
                                                     trait.mrgMode, trait.roundMode != RoundMode::UNKNOWN};
  constexpr ascsim::numbers::Round kRound = ascsim::api::round_of(trait.roundMode);
  ascsim::isa::reg::cast(kConversion, trait.satMode, kRound, dstReg.reg, srcReg.reg, mask.reg);
}

template <class T = DefaultType, class U = DefaultType, RegLayout layout = RegLayout::ZERO,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>
ASCSIM_API void ExpSub(S& dstReg, V& srcReg0, V& srcReg1, MaskReg& mask) {
  ascsim::isa::reg::exp_sub({ascsim::api::shape_of<T, S>(), ascsim::api::shape_of<U, V>(), layout, mode},
                            *dstReg.reg, *srcReg0.reg, *srcReg1.reg, mask.reg);
}

template <class T0 = DefaultType, class T1 = DefaultType, class T2, RegLayout layout = RegLayout::ZERO,
          class T3, class T4>
ASCSIM_API void MulsCast(T3& dstReg, T4& srcReg, T2 scalarValue, MaskReg& mask) {
  ascsim::isa::reg::muls_cast({ascsim::api::shape_of<T0, T3>(), ascsim::api::shape_of<T1, T4>(), layout},
                              *dstReg.reg, *srcReg.reg, ascsim::api::lane_value<T4>(scalarValue), mask.reg);
}

}  // namespace AscendC::Reg
