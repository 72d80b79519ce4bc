// Comparisons that give a bit a lane, and selection by those bits.
#pragma once

#include "ascsim/api/arguments.h"

namespace ascsim::api {

constexpr isa::Relation relation_of(AscendC::CMPMODE mode) { return static_cast<isa::Relation>(mode); }

/// The right side of `dst = src0 < src1`, which works on the whole of `src0`.
struct Comparison {
  isa::Relation relation;
  std::uint32_t count;
  isa::Argument src0;
  isa::Argument src1;

  template <class T>
  ASCSIM_API void assign_to(const AscendC::LocalTensor<T>& dst) const {
    isa::compare(relation, isa::Extent::first(count), lanes_of(dst), src0, src1);
  }
};

}  // namespace ascsim::api

namespace AscendC {

enum class SELMODE : std::uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

template <class T, class U>
ASCSIM_API void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                        CMPMODE cmpMode, std::int64_t count) {
  using namespace ascsim;
  isa::compare(api::relation_of(cmpMode), isa::Extent::first(count), api::lanes_of(dst), api::lanes_of(src0),
               api::lanes_of(src1));
}

template <class T, class U, bool isSetMask = true>
ASCSIM_API void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                        CMPMODE cmpMode, ascsim::api::AnyMask mask, std::int64_t repeatTime,
                        const BinaryRepeatParams& repeatParams) {
  ascsim::isa::compare(ascsim::api::relation_of(cmpMode), mask.repeated(repeatTime, isSetMask),
                       ascsim::api::lanes_of(dst), ascsim::api::src0_of(src0, repeatParams),
                       ascsim::api::src1_of(src1, repeatParams));
}

/// One repeat, into the compare register.
template <class T, bool isSetMask = true>
ASCSIM_API void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
                        ascsim::api::AnyMask mask, const BinaryRepeatParams& repeatParams) {
  ascsim::isa::compare(ascsim::api::relation_of(cmpMode), mask.repeated(1, isSetMask), {},
                       ascsim::api::src0_of(src0, repeatParams), ascsim::api::src1_of(src1, repeatParams));
}

#define ASCSIM_COMPARES(Name)                                                                     \
  template <class = BinaryDefaultType, class = BinaryDefaultType, bool isSetMask = true,          \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class U, class S, class V>        \
  ASCSIM_API void Name(const LocalTensor<U>& dst, const S& src0, const V& src1, CMPMODE cmpMode,  \
                       std::int64_t count) {                                                      \
    const auto in = ascsim::api::either_order<config.scalarTensorIndex>(src0, src1);              \
    ascsim::isa::compare(ascsim::api::relation_of(cmpMode), ascsim::isa::Extent::first(count),    \
                         ascsim::api::lanes_of(dst), in.first, in.second);                        \
  }                                                                                               \
  template <class = BinaryDefaultType, class = BinaryDefaultType, bool isSetMask = true,          \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class U, class S, class V>        \
  ASCSIM_API void Name(const LocalTensor<U>& dst, const S& src0, const V& src1, CMPMODE cmpMode,  \
                       ascsim::api::AnyMask mask, std::int64_t repeatTime,                        \
                       const UnaryRepeatParams& repeatParams) {                                   \
    const auto in = ascsim::api::either_order<config.scalarTensorIndex>(                          \
        src0, src1, repeatParams.srcBlkStride, repeatParams.srcRepStride);                        \
    ascsim::isa::compare(ascsim::api::relation_of(cmpMode), mask.repeated(repeatTime, isSetMask), \
                         ascsim::api::lanes_of(dst), in.first, in.second);                        \
  }
ASCSIM_COMPARES(Compares)
ASCSIM_COMPARES(CompareScalar)
#undef ASCSIM_COMPARES

#define ASCSIM_COMPARISON(symbol, relation)                                               \
  template <class T>                                                                      \
  ASCSIM_API ascsim::api::Comparison operator symbol(const LocalTensor<T>& src0,          \
                                                     const LocalTensor<T>& src1) {        \
    return {ascsim::isa::Relation::relation, src0.GetSize(), ascsim::api::lanes_of(src0), \
            ascsim::api::lanes_of(src1)};                                                 \
  }
ASCSIM_COMPARISON(<, less)
ASCSIM_COMPARISON(>, greater)
ASCSIM_COMPARISON(==, equal)
ASCSIM_COMPARISON(<=, less_equal)
ASCSIM_COMPARISON(>=, greater_equal)
ASCSIM_COMPARISON(!=, not_equal)
#undef ASCSIM_COMPARISON

template <class T>
ASCSIM_API void SetCmpMask(const LocalTensor<T>& src) {
  ascsim::isa::set_compare_register(ascsim::api::ref(src));
}

template <class T>
ASCSIM_API void GetCmpMask(const LocalTensor<T>& dst) {
  ascsim::isa::get_compare_register(ascsim::api::ref(dst), ascsim::dtype_of<PrimT<T>>);
}

template <class T, class U>
ASCSIM_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                       const LocalTensor<T>& src1, SELMODE selMode, std::int64_t count) {
  using namespace ascsim;
  isa::select(static_cast<isa::SelectMode>(selMode), isa::Extent::first(count), api::lanes_of(dst),
              api::lanes_of(selMask), api::lanes_of(src0), api::lanes_of(src1));
}

template <class T, class U, bool isSetMask = true>
ASCSIM_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                       const LocalTensor<T>& src1, SELMODE selMode, ascsim::api::AnyMask mask,
                       std::int64_t repeatTime, const BinaryRepeatParams& repeatParams) {
  ascsim::isa::select(static_cast<ascsim::isa::SelectMode>(selMode), mask.repeated(repeatTime, isSetMask),
                      ascsim::api::dst_of(dst, repeatParams), ascsim::api::lanes_of(selMask),
                      ascsim::api::src0_of(src0, repeatParams), ascsim::api::src1_of(src1, repeatParams));
}

/// With a scalar on either side. One in a tensor needs `config` spelled out, or the forms above are chosen.
template <class = BinaryDefaultType, class U, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T,
          class S, class V>
ASCSIM_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const S& src0, const V& src1,
                       SELMODE selMode, std::int64_t count) {
  const auto in = ascsim::api::either_order<config.scalarTensorIndex>(src0, src1);
  ascsim::isa::select(static_cast<ascsim::isa::SelectMode>(selMode), ascsim::isa::Extent::first(count),
                      ascsim::api::lanes_of(dst), ascsim::api::lanes_of(selMask), in.first, in.second);
}

template <class = BinaryDefaultType, class U, bool isSetMask = true,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class S, class V>
ASCSIM_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const S& src0, const V& src1,
                       SELMODE selMode, ascsim::api::AnyMask mask, std::int64_t repeatTime,
                       const BinaryRepeatParams& repeatParams) {
  using ascsim::api::either;
  ascsim::isa::select(
      static_cast<ascsim::isa::SelectMode>(selMode), mask.repeated(repeatTime, isSetMask),
      ascsim::api::dst_of(dst, repeatParams), ascsim::api::lanes_of(selMask),
      either<0, config.scalarTensorIndex>(src0, src1, repeatParams.src0BlkStride, repeatParams.src0RepStride),
      either<1, config.scalarTensorIndex>(src1, src0, repeatParams.src1BlkStride,
                                          repeatParams.src1RepStride));
}

/// The mask registers give the lanes, and the compare register the scalar.
template <class T, class U>
ASCSIM_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                       std::int64_t repeatTime, const BinaryRepeatParams& repeatParams) {
  using namespace ascsim;
  isa::select(isa::SelectMode::scalar, isa::Extent::masked(MASK_PLACEHOLDER, repeatTime, false),
              ascsim::api::dst_of(dst, repeatParams), api::lanes_of(selMask),
              ascsim::api::src0_of(src0, repeatParams), {});
}

/// The mask registers give the lanes, and the compare register the bits or their address.
template <class T, SELMODE selMode>
ASCSIM_API void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                       std::int64_t repeatTime, const BinaryRepeatParams& repeatParams) {
  using namespace ascsim;
  isa::select(static_cast<isa::SelectMode>(selMode), isa::Extent::masked(MASK_PLACEHOLDER, repeatTime, false),
              ascsim::api::dst_of(dst, repeatParams), {}, ascsim::api::src0_of(src0, repeatParams),
              ascsim::api::src1_of(src1, repeatParams));
}

}  // namespace AscendC
