// DataCopy and DataCopyPad, and the registers that change what they do.
#pragma once

#include <cstdint>

#include "ascsim/api/data_copy_params.h"
#include "ascsim/api/tensor.h"

namespace ascsim::api {

/// The type that a copy moves `T` as. One that the chip does not know goes as bytes.
template <class T>
inline constexpr DType moved_as =
    dtype_of<AscendC::PrimT<T>> != DType::none ? dtype_of<AscendC::PrimT<T>> : DType::u8;

ASCSIM_API isa::Bursts bursts(const AscendC::DataCopyParams& params) {
  return {params.blockCount, params.blockLen, params.srcGap, params.dstGap};
}

ASCSIM_API isa::Bursts bursts(const AscendC::DataCopyExtParams& params) {
  return {params.blockCount, params.blockLen, params.srcStride, params.dstStride};
}

template <class Params>
ASCSIM_API isa::Padding padding(const Params& params) {
  return {params.isPad, params.leftPadding, params.rightPadding, scalar_bits(params.paddingValue)};
}

static_assert(sizeof(AscendC::SliceInfo) == sizeof(isa::Slice),
              "arrays of one are read as arrays of the other");

}  // namespace ascsim::api

namespace AscendC {

#define ASCSIM_OPERANDS ascsim::api::ref(dst), ascsim::api::ref(src), ascsim::api::moved_as<T>

#define ASCSIM_DATA_COPY(Dst, Src)                                                               \
  template <class T>                                                                             \
  ASCSIM_API void DataCopy(const Dst<T>& dst, const Src<T>& src, std::uint32_t count) {          \
    ascsim::isa::data_copy(ASCSIM_OPERANDS, ascsim::api::bytes_of<PrimT<T>>(count));             \
  }                                                                                              \
  template <class T>                                                                             \
  ASCSIM_API void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& params) { \
    ascsim::isa::data_copy(ASCSIM_OPERANDS, ascsim::api::bursts(params));                        \
  }
ASCSIM_DATA_COPY(LocalTensor, GlobalTensor)
ASCSIM_DATA_COPY(GlobalTensor, LocalTensor)
ASCSIM_DATA_COPY(LocalTensor, LocalTensor)
#undef ASCSIM_DATA_COPY

template <class T>
ASCSIM_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                         const SliceInfo dstSliceInfo[], const SliceInfo srcSliceInfo[],
                         std::uint32_t dimValue = 1) {
  ascsim::isa::data_copy(ASCSIM_OPERANDS, dstSliceInfo, srcSliceInfo, dimValue);
}

template <class T>
ASCSIM_API void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                         const SliceInfo dstSliceInfo[], const SliceInfo srcSliceInfo[],
                         std::uint32_t dimValue = 1) {
  ascsim::isa::data_copy(ASCSIM_OPERANDS, dstSliceInfo, srcSliceInfo, dimValue);
}

template <class T, bool enableSmallC0 = false>
ASCSIM_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params) {
  ascsim::isa::data_copy(ASCSIM_OPERANDS, params, enableSmallC0);
}

template <class T>
ASCSIM_API void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                         const Nz2NdParamsFull& params) {
  ascsim::isa::data_copy(ASCSIM_OPERANDS, params);
}

template <class T, std::uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig>
ASCSIM_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                         const NdDmaParams<T, dim>& params) {
  ascsim::isa::NdDma shape{{}, config.isNearestValueMode, ascsim::scalar_bits(params.constantValue)};
  const NdDmaLoopInfo<dim>& loops = params.loopInfo;
  for (int i = 0; i < dim; ++i) {
    shape.axes[i] = {loops.loopSrcStride[i], loops.loopDstStride[i], loops.loopSize[i], loops.loopLpSize[i],
                     loops.loopRpSize[i]};
    if (config.loopLpSize != NdDmaConfig::unsetPad) shape.axes[i].left = config.loopLpSize;
    if (config.loopRpSize != NdDmaConfig::unsetPad) shape.axes[i].right = config.loopRpSize;
  }
  ascsim::isa::data_copy(ASCSIM_OPERANDS, shape);
}

ASCSIM_API void NdDmaDci() { ascsim::isa::invalidate_nddma_cache(); }

#define ASCSIM_DATA_COPY_PAD(Params, PadParams)                                                              \
  template <class T, PaddingMode mode = PaddingMode::Normal>                                                 \
  ASCSIM_API void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params,   \
                              const PadParams& padParams) {                                                  \
    ascsim::isa::data_copy_pad(ASCSIM_OPERANDS, ascsim::api::bursts(params),                                 \
                               ascsim::api::padding(padParams), mode == PaddingMode::Compact);               \
  }                                                                                                          \
  template <class T, PaddingMode mode = PaddingMode::Normal>                                                 \
  ASCSIM_API void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params) { \
    ascsim::isa::data_copy_pad(ASCSIM_OPERANDS, ascsim::api::bursts(params), mode == PaddingMode::Compact);  \
  }
ASCSIM_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<PrimT<T>>)
ASCSIM_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams)
#undef ASCSIM_DATA_COPY_PAD
#undef ASCSIM_OPERANDS

template <class T, TPosition pos = TPosition::MAX>
ASCSIM_API void SetPadValue(T paddingValue) {
  ascsim::isa::set_pad_value(ascsim::scalar_bits(paddingValue), ascsim::api::moved_as<T>,
                             pos == TPosition::VECIN || pos == TPosition::VECOUT || pos == TPosition::MAX);
}

ASCSIM_API void SetLoopModePara(const LoopModeParams& loops, DataCopyMVType type) {
  ascsim::isa::set_loop_mode(type == DataCopyMVType::OUT_TO_UB,
                             {loops.loop1Size, loops.loop1SrcStride, loops.loop1DstStride},
                             {loops.loop2Size, loops.loop2SrcStride, loops.loop2DstStride});
}

ASCSIM_API void ResetLoopModePara(DataCopyMVType type) {
  ascsim::isa::reset_loop_mode(type == DataCopyMVType::OUT_TO_UB);
}

#define ASCSIM_SET_ATOMIC(Name, op)                                                    \
  template <class T>                                                                   \
  ASCSIM_API void Name() {                                                             \
    ascsim::isa::set_atomic_op(#Name, ascsim::isa::AtomicOp::op, ascsim::dtype_of<T>); \
  }
ASCSIM_SET_ATOMIC(SetAtomicAdd, add)
ASCSIM_SET_ATOMIC(SetAtomicMax, max)
ASCSIM_SET_ATOMIC(SetAtomicMin, min)
#undef ASCSIM_SET_ATOMIC

template <class T>
ASCSIM_API void SetAtomicType() {
  ascsim::isa::set_atomic_type("SetAtomicType", ascsim::dtype_of<T>);
}

ASCSIM_API void DisableDmaAtomic() { ascsim::isa::disable_atomic(); }
ASCSIM_API void SetAtomicNone() { ascsim::isa::disable_atomic(); }

}  // namespace AscendC
