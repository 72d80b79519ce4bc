// The names that the register calls had in earlier releases, which most production code still uses.
#pragma once

#include "ascsim/api/reg/across_lanes.h"
#include "ascsim/api/reg/arithmetic.h"
#include "ascsim/api/reg/masks.h"
#include "ascsim/api/reg/transfer.h"

namespace ascsim::api {

template <class T>
inline constexpr bool is_register =
    std::is_same_v<T, AscendC::Reg::MaskReg> || std::is_same_v<T, AscendC::Reg::UnalignReg>;
template <class T, const AscendC::Reg::RegTrait& regTrait>
inline constexpr bool is_register<AscendC::Reg::RegTensor<T, regTrait>> = true;

/// Keeps a forwarding name from hiding the call of the same name that works on tensors.
template <class... Args>
using IfRegisters = std::enable_if_t<(is_register<std::decay_t<Args>> || ...)>;

template <class First, class... Rest>
inline constexpr bool starts_with_pointer = std::is_pointer_v<std::decay_t<First>>;

}  // namespace ascsim::api

namespace AscendC::Reg {

// For calls whose template arguments are a type and then values. With no type named, all is deduced.
#define ASCSIM_FORWARD(call)                                               \
  if constexpr (std::is_same_v<T, DefaultType> && sizeof...(modes) == 0) { \
    call(static_cast<Args&&>(args)...);                                    \
  } else {                                                                 \
    call<T, modes...>(static_cast<Args&&>(args)...);                       \
  }
#define ASCSIM_OLD_NAME(name, body)                                   \
  template <class T = DefaultType, auto... modes, class... Args>      \
  ASCSIM_API ascsim::api::IfRegisters<Args...> name(Args&&... args) { \
    body                                                              \
  }
#define ASCSIM_RENAMED(name, call) ASCSIM_OLD_NAME(name, ASCSIM_FORWARD(call))
#define ASCSIM_SPLIT(name, store, load)                                \
  ASCSIM_OLD_NAME(                                                     \
      name, if constexpr (ascsim::api::starts_with_pointer<Args...>) { \
        ASCSIM_FORWARD(store)                                          \
      } else {ASCSIM_FORWARD(load)})

ASCSIM_SPLIT(DataCopy, StoreAlign, LoadAlign)
ASCSIM_SPLIT(DataCopyUnAlign, StoreUnAlign, LoadUnAlign)
ASCSIM_RENAMED(DataCopyUnAlignPre, LoadUnAlignPre)
ASCSIM_RENAMED(DataCopyUnAlignPost, StoreUnAlignPost)
ASCSIM_RENAMED(DataCopyGatherB, GatherB)
ASCSIM_RENAMED(Copy, Move)
ASCSIM_RENAMED(GatherMask, Squeeze)
ASCSIM_RENAMED(PrefixSum, Unsqueeze)
ASCSIM_RENAMED(Mula, MulAddDst)
ASCSIM_RENAMED(FusedAbsSub, AbsSub)
ASCSIM_RENAMED(FusedMulDstAdd, MulDstAdd)
ASCSIM_RENAMED(AddCarryOut, Add)
ASCSIM_RENAMED(SubCarryOut, Sub)
ASCSIM_RENAMED(AddCarryOuts, AddC)
ASCSIM_RENAMED(SubCarryOuts, SubC)
ASCSIM_RENAMED(MaskAnd, And)
ASCSIM_RENAMED(MaskOr, Or)
ASCSIM_RENAMED(MaskXor, Xor)
ASCSIM_RENAMED(MaskNot, Not)
ASCSIM_RENAMED(MaskMov, Move)
ASCSIM_RENAMED(MaskSel, Select)
ASCSIM_RENAMED(MaskInterleave, Interleave)
ASCSIM_RENAMED(MaskDeInterleave, DeInterleave)
#undef ASCSIM_SPLIT
#undef ASCSIM_RENAMED
#undef ASCSIM_OLD_NAME
#undef ASCSIM_FORWARD

#define ASCSIM_OLD_REDUCTION(name, ...)                                                  \
  template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U> \
  ASCSIM_API void name(U& dstReg, const U& srcReg, const MaskReg& mask) {                \
    __VA_ARGS__(dstReg, srcReg, mask);                                                   \
  }
ASCSIM_OLD_REDUCTION(ReduceMax, Reduce<ReduceType::MAX, T, T, mode>)
ASCSIM_OLD_REDUCTION(ReduceMin, Reduce<ReduceType::MIN, T, T, mode>)
ASCSIM_OLD_REDUCTION(ReduceSumWithDataBlock, ReduceDataBlock<ReduceType::SUM, T, mode>)
ASCSIM_OLD_REDUCTION(ReduceMaxWithDataBlock, ReduceDataBlock<ReduceType::MAX, T, mode>)
ASCSIM_OLD_REDUCTION(ReduceMinWithDataBlock, ReduceDataBlock<ReduceType::MIN, T, mode>)
ASCSIM_OLD_REDUCTION(PairReduceSum, PairReduceElem<PairReduce::SUM, T, mode>)
#undef ASCSIM_OLD_REDUCTION

template <class T = DefaultType, class U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class S,
          class V>
ASCSIM_API void ReduceSum(S& dstReg, const V& srcReg, const MaskReg& mask) {
  Reduce<ReduceType::SUM, T, U, mode>(dstReg, srcReg, mask);
}

template <HighLowPart part = HighLowPart::LOWEST>
ASCSIM_API void MaskPack(MaskReg& dst, MaskReg& src) {
  Pack<part>(dst, src);
}

template <HighLowPart part = HighLowPart::LOWEST>
ASCSIM_API void MaskUnPack(MaskReg& dst, MaskReg& src) {
  UnPack<part>(dst, src);
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U, class S>
ASCSIM_API void CompareScalar(MaskReg& dst, U& srcReg, S scalarValue, MaskReg& mask) {
  Compares<T, mode>(dst, srcReg, scalarValue, mask);
}

template <class T0 = DefaultType, class T1, class T2 = DefaultType, class T3, class T4>
ASCSIM_API void DataCopyGather(T3& dstReg, T1* baseAddr, T4& index, MaskReg& mask) {
  Gather<T0, T1, T2>(dstReg, baseAddr, index, mask);
}

template <class T = DefaultType, class U = DefaultType, class S, class V>
ASCSIM_API void DataCopyScatter(T* baseAddr, S& srcReg, V& index, MaskReg& mask) {
  Scatter<T, U>(baseAddr, srcReg, index, mask);
}

template <class T = DefaultType, class U = DefaultType, RegLayout layout = RegLayout::ZERO,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>
ASCSIM_API void FusedExpSub(S& dstReg, V& srcReg0, V& srcReg1, MaskReg& mask) {
  ExpSub<T, U, layout, mode>(dstReg, srcReg0, srcReg1, mask);
}

template <class T0 = DefaultType, class T1 = DefaultType, class T2, RegLayout layout = RegLayout::ZERO,
          class T3, class T4>
ASCSIM_API void FusedMulsCast(T3& dstReg, T4& srcReg, T2 scalarValue, MaskReg& mask) {
  MulsCast<T0, T1, T2, layout>(dstReg, srcReg, scalarValue, mask);
}

}  // namespace AscendC::Reg
