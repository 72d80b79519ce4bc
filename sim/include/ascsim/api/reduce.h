// Reductions. A `Mask` is a number of lanes or an array of mask bits.
#pragma once

#include <cstdint>

#include "ascsim/api/tensor.h"
#include "models/isa/reduction/reduce.h"

namespace AscendC {

enum class ReduceType : std::uint8_t { SUM, MAX, MIN };
enum class ReduceOrder : std::uint8_t {
  ORDER_VALUE_INDEX,
  ORDER_INDEX_VALUE,
  ORDER_ONLY_VALUE,
  ORDER_ONLY_INDEX
};

}  // namespace AscendC

namespace ascsim::api {

template <class T, class U>
ASCSIM_API void reduce_parts(isa::ReducedPart part, AscendC::ReduceType reduction,
                             const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src,
                             const isa::Extent& extent, std::int32_t dst_repeat_stride,
                             std::int32_t src_block_stride, std::int32_t src_repeat_stride,
                             AscendC::ReduceOrder order = {}) {
  isa::reduce_parts({part, static_cast<isa::Reduction>(reduction), dtype_of<AscendC::PrimT<T>>,
                     dtype_of<AscendC::PrimT<U>>, ref(dst), ref(src), extent, dst_repeat_stride,
                     src_block_stride, src_repeat_stride, static_cast<isa::ResultOrder>(order)});
}

void reduce_tensor(const isa::TensorReductionArgs& args);

template <class T>
ASCSIM_API void reduce_tensor(isa::Reduction reduction, const AscendC::LocalTensor<T>& dst,
                              const AscendC::LocalTensor<T>& src, const AscendC::LocalTensor<T>& scratch,
                              const isa::Extent& extent, std::int32_t src_repeat_stride, bool with_index) {
  reduce_tensor({reduction, dtype_of<AscendC::PrimT<T>>, ref(dst), ref(src), ref(scratch), extent,
                 src_repeat_stride, with_index});
}

}  // namespace ascsim::api

namespace AscendC {

template <ReduceType reduceType, class T, class U, bool isSetMask = true, class Mask>
ASCSIM_API void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask,
                             std::int32_t repeatTime, std::int32_t dstRepStride, std::int32_t srcBlkStride,
                             std::int32_t srcRepStride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
  ascsim::api::reduce_parts(ascsim::isa::ReducedPart::repeat, reduceType, dst, src,
                            ascsim::isa::Extent::masked(mask, repeatTime, isSetMask), dstRepStride,
                            srcBlkStride, srcRepStride, order);
}

#define ASCSIM_REDUCE_PARTS(Name, part)                                                               \
  template <ReduceType reduceType, class T, class U, bool isSetMask = true, class Mask>               \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask,               \
                       std::int32_t repeatTime, std::int32_t dstRepStride, std::int32_t srcBlkStride, \
                       std::int32_t srcRepStride) {                                                   \
    ascsim::api::reduce_parts(ascsim::isa::ReducedPart::part, reduceType, dst, src,                   \
                              ascsim::isa::Extent::masked(mask, repeatTime, isSetMask), dstRepStride, \
                              srcBlkStride, srcRepStride);                                            \
  }
ASCSIM_REDUCE_PARTS(ReduceDataBlock, block)
ASCSIM_REDUCE_PARTS(ReducePairElem, pair)
#undef ASCSIM_REDUCE_PARTS

template <class T, bool isSetMask = true>
ASCSIM_API void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LocalTensor<T>& sharedTmpBuffer, std::int32_t count) {
  ascsim::api::reduce_tensor(ascsim::isa::Reduction::sum, dst, src, sharedTmpBuffer,
                             ascsim::isa::Extent::first(count, isSetMask), ascsim::kBlocksPerVector, false);
}

template <class T, class Mask>
ASCSIM_API void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LocalTensor<T>& sharedTmpBuffer, Mask mask, std::int32_t repeatTime,
                          std::int32_t srcRepStride) {
  ascsim::api::reduce_tensor(ascsim::isa::Reduction::sum, dst, src, sharedTmpBuffer,
                             ascsim::isa::Extent::masked(mask, repeatTime), srcRepStride, false);
}

#define ASCSIM_REDUCE_EXTREME(Name, reduction)                                                             \
  template <class T>                                                                                       \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                               \
                       const LocalTensor<T>& sharedTmpBuffer, std::int32_t count, bool calIndex = false) { \
    ascsim::api::reduce_tensor(ascsim::isa::Reduction::reduction, dst, src, sharedTmpBuffer,               \
                               ascsim::isa::Extent::first(count), ascsim::kBlocksPerVector, calIndex);     \
  }                                                                                                        \
  template <class T, class Mask>                                                                           \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                               \
                       const LocalTensor<T>& sharedTmpBuffer, Mask mask, std::int32_t repeatTime,          \
                       std::int32_t srcRepStride, bool calIndex = false) {                                 \
    ascsim::api::reduce_tensor(ascsim::isa::Reduction::reduction, dst, src, sharedTmpBuffer,               \
                               ascsim::isa::Extent::masked(mask, repeatTime), srcRepStride, calIndex);     \
  }
ASCSIM_REDUCE_EXTREME(ReduceMax, max)
ASCSIM_REDUCE_EXTREME(ReduceMin, min)
#undef ASCSIM_REDUCE_EXTREME

template <class T>
ASCSIM_API T GetReduceRepeatSumSpr() {
  T sum{};
  ascsim::isa::read_sum_register(ascsim::dtype_of<T>, &sum);
  return sum;
}

template <class T>
ASCSIM_API void GetReduceRepeatMaxMinSpr(T& maxMinValue, T& maxMinIndex) {
  ascsim::isa::read_extreme_registers(ascsim::dtype_of<T>, &maxMinValue, &maxMinIndex);
}

template <class T>
ASCSIM_API void GetReduceRepeatMaxMinSpr(T& maxMinValue) {
  ascsim::isa::read_extreme_registers(ascsim::dtype_of<T>, &maxMinValue, nullptr);
}

// The old names. All but WholeReduce take the repeat count before the mask.

#define ASCSIM_WHOLE_REDUCE(Name, reduceType)                                                           \
  template <class T, bool isSetMask = true, class U, class Mask>                                        \
  ASCSIM_API void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, Mask mask,                 \
                       std::int32_t repeatTime, std::int32_t dstRepStride, std::int32_t srcBlkStride,   \
                       std::int32_t srcRepStride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) { \
    ReduceRepeat<ReduceType::reduceType, U, T, isSetMask>(dst, src, mask, repeatTime, dstRepStride,     \
                                                          srcBlkStride, srcRepStride, order);           \
  }
ASCSIM_WHOLE_REDUCE(WholeReduceSum, SUM)
ASCSIM_WHOLE_REDUCE(WholeReduceMax, MAX)
ASCSIM_WHOLE_REDUCE(WholeReduceMin, MIN)
#undef ASCSIM_WHOLE_REDUCE

#define ASCSIM_REPEATS_FIRST(Name, NewName, reduceType)                                                      \
  template <class T, bool isSetMask = true, class Mask>                                                      \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, std::int32_t repeatTime,        \
                       Mask mask, std::int32_t dstRepStride, std::int32_t srcBlkStride,                      \
                       std::int32_t srcRepStride) {                                                          \
    NewName<ReduceType::reduceType, T, T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride, \
                                                     srcRepStride);                                          \
  }
ASCSIM_REPEATS_FIRST(BlockReduceSum, ReduceDataBlock, SUM)
ASCSIM_REPEATS_FIRST(BlockReduceMax, ReduceDataBlock, MAX)
ASCSIM_REPEATS_FIRST(BlockReduceMin, ReduceDataBlock, MIN)
ASCSIM_REPEATS_FIRST(PairReduceSum, ReducePairElem, SUM)
#undef ASCSIM_REPEATS_FIRST

template <class T, bool isSetMask = true, class U>
ASCSIM_API void RepeatReduceSum(const LocalTensor<U>& dst, const LocalTensor<T>& src, std::int32_t repeatTime,
                                std::int32_t mask, std::int32_t /*dstBlkStride*/, std::int32_t srcBlkStride,
                                std::int32_t dstRepStride, std::int32_t srcRepStride) {
  WholeReduceSum<T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride);
}

template <class T>
ASCSIM_API T GetAccVal() {
  return GetReduceRepeatSumSpr<T>();
}

ASCSIM_API std::int64_t GetAccVal() { return ascsim::isa::read_accumulator(); }

template <class T, class... Index>
ASCSIM_API void GetReduceMaxMinCount(T& maxMinValue, Index&... maxMinIndex) {
  GetReduceRepeatMaxMinSpr<T>(maxMinValue, maxMinIndex...);
}

}  // namespace AscendC
