// Filling, moving, rearranging and reducing the lanes of registers.
#pragma once

#include "ascsim/api/reduce.h"
#include "ascsim/api/reg/registers.h"
#include "ascsim/api/system.h"
#include "models/isa/reg/permute.h"
#include "models/isa/reg/reduce.h"
#include "models/isa/reg/unaligned.h"

namespace AscendC::Reg {

using AscendC::GetSpr;
using AscendC::ReduceType;

enum class PairReduce { SUM };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };

template <class T = DefaultType, class U, class S>
ASCSIM_API void Duplicate(S& dstReg, U scalarValue) {
  ascsim::isa::reg::duplicate(ascsim::api::shape_of<T, S>(), MaskMergeMode::ZEROING, dstReg.reg,
                              ascsim::api::lane_value<S>(scalarValue), nullptr);
}

template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U, class S>
ASCSIM_API void Duplicate(S& dstReg, U scalarValue, MaskReg& mask) {
  ascsim::isa::reg::duplicate(ascsim::api::shape_of<T, S>(), mode, dstReg.reg,
                              ascsim::api::lane_value<S>(scalarValue), &mask.reg);
}

template <class T = DefaultType, HighLowPart pos = HighLowPart::LOWEST,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
ASCSIM_API void Duplicate(S& dstReg, S& srcReg, MaskReg& mask) {
  ascsim::isa::reg::duplicate_lane(ascsim::api::shape_of<T, S>(), mode, pos, dstReg.reg, srcReg.reg,
                                   mask.reg);
}

template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, class U>
ASCSIM_API void Move(U& dstReg, U& srcReg, const MaskReg& mask) {
  ascsim::isa::reg::move(ascsim::api::shape_of<T, U>(), mode, dstReg.reg, srcReg.reg, &mask.reg);
}

template <class T = DefaultType, class U>
ASCSIM_API void Move(U& dstReg, U& srcReg) {
  ascsim::isa::reg::move(ascsim::api::shape_of<T, U>(), MaskMergeMode::MERGING, dstReg.reg, srcReg.reg,
                         nullptr);
}

template <class T = DefaultType, class U>
ASCSIM_API void Select(U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask) {
  ascsim::isa::reg::select(ascsim::api::shape_of<T, U>(), dstReg.reg, srcReg0.reg, srcReg1.reg, mask.reg);
}

template <class T = DefaultType, class U>
ASCSIM_API void Interleave(U& dstReg0, U& dstReg1, U& srcReg0, U& srcReg1) {
  ascsim::isa::reg::interleave(ascsim::api::shape_of<T, U>(), false, dstReg0.reg, dstReg1.reg, srcReg0.reg,
                               srcReg1.reg);
}

template <class T = DefaultType, class U>
ASCSIM_API void DeInterleave(U& dstReg0, U& dstReg1, U& srcReg0, U& srcReg1) {
  ascsim::isa::reg::interleave(ascsim::api::shape_of<T, U>(), true, dstReg0.reg, dstReg1.reg, srcReg0.reg,
                               srcReg1.reg);
}

template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST, class S,
          class V>
ASCSIM_API void Pack(S& dstReg, V& srcReg) {
  ascsim::isa::reg::pack(ascsim::api::shape_of<T, S>(), ascsim::api::shape_of<U, V>(), part, *dstReg.reg,
                         srcReg.reg);
}

template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST, class S,
          class V>
ASCSIM_API void UnPack(S& dstReg, V& srcReg) {
  ascsim::isa::reg::unpack(ascsim::api::shape_of<T, S>(), ascsim::api::shape_of<U, V>(), part, dstReg.reg,
                           *srcReg.reg);
}

template <class T = DefaultType, class U = DefaultType, class S, class V>
ASCSIM_API void Gather(S& dstReg, S& srcReg, V& indexReg) {
  ascsim::isa::reg::permute(ascsim::api::shape_of<T, S>(), *dstReg.reg, *srcReg.reg,
                            ascsim::api::shape_of<U, V>(), *indexReg.reg);
}

template <class T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, class U>
ASCSIM_API void Squeeze(U& dstReg, U& srcReg, MaskReg& mask) {
  ascsim::isa::reg::squeeze(ascsim::api::shape_of<T, U>(), store == GatherMaskMode::STORE_REG, *dstReg.reg,
                            *srcReg.reg, mask.reg);
}

template <class T = DefaultType, class U>
ASCSIM_API void Unsqueeze(U& dstReg, MaskReg& mask) {
  ascsim::isa::reg::count_active(ascsim::api::shape_of<T, U>(), *dstReg.reg, mask.reg);
}

template <SpecialPurposeReg spr>
ASCSIM_API void ClearSpr() {
  ascsim::isa::reg::clear_ar();
}

template <class T = DefaultType, class U = DefaultType, HistogramsBinType mode, HistogramsType type, class S,
          class V>
ASCSIM_API void Histograms(V& dstReg, S& srcReg, MaskReg& mask) {
  ascsim::isa::reg::histogram(ascsim::api::shape_of<U, V>(), ascsim::api::shape_of<T, S>(),
                              static_cast<int>(mode), type == HistogramsType::ACCUMULATE, *dstReg.reg,
                              *srcReg.reg, mask.reg);
}

}  // namespace AscendC::Reg

namespace ascsim::api {

template <isa::reg::Group group, AscendC::ReduceType type, class T, class U, isa::reg::MaskMergeMode mode,
          class S, class V>
ASCSIM_API void reduce_register(S& dst, const V& src, const AscendC::Reg::MaskReg& mask) {
  using AscendC::GetSpr;
  using AscendC::ReduceType;
  using isa::reg::Fold;
  static_assert(type == ReduceType::SUM || type == ReduceType::MAX || type == ReduceType::MIN);
  constexpr Fold kFold = type == ReduceType::SUM   ? Fold::sum
                         : type == ReduceType::MAX ? Fold::max
                                                   : Fold::min;
  isa::reg::reduce(kFold, group, shape_of<T, S>(), shape_of<U, V>(), mode, dst.reg, src.reg, mask.reg);
}

}  // namespace ascsim::api

namespace AscendC::Reg {

template <ReduceType type = ReduceType::SUM, class T = DefaultType, class U = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>
ASCSIM_API void Reduce(S& dstReg, const V& srcReg, const MaskReg& mask) {
  ascsim::api::reduce_register<ascsim::isa::reg::Group::vector, type, T, U, mode>(dstReg, srcReg, mask);
}

template <ReduceType type = ReduceType::SUM, class T = DefaultType, class U = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>
ASCSIM_API void ReduceDataBlock(S& dstReg, const V& srcReg, const MaskReg& mask) {
  ascsim::api::reduce_register<ascsim::isa::reg::Group::block, type, T, U, mode>(dstReg, srcReg, mask);
}

template <ReduceType type, class T, MaskMergeMode mode, class U>
ASCSIM_API void ReduceDataBlock(U& dstReg, const U& srcReg, const MaskReg& mask) {
  ReduceDataBlock<type, T, T, mode>(dstReg, srcReg, mask);
}

template <PairReduce type = PairReduce::SUM, class T = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class U>
ASCSIM_API void PairReduceElem(U& dstReg, const U& srcReg, const MaskReg& mask) {
  ascsim::api::reduce_register<ascsim::isa::reg::Group::pair, ReduceType::SUM, T, T, mode>(dstReg, srcReg,
                                                                                           mask);
}

}  // namespace AscendC::Reg
