// The host side of the high-level calls on matrices. `minValue` is the least scratch space that a call works
// in, and `maxValue` that with which it takes the fewest passes.
#pragma once

#include <cstdint>

#include "graph/tensor.h"
#include "kernel_tiling/configs.h"
#include "kernel_tiling/tensor.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

// The host's class of each tiling is the kernel's structure, with accessors.
#define ASCSIM_ACCESSORS(name)                            \
  void set_##name(decltype(name) value) { name = value; } \
  auto get_##name() const { return name; }
#define ASCSIM_CLASS(Name, accessors)                                      \
  struct Name : AscendC::tiling::Name, ascsim::runtime::TilingData<Name> { \
    accessors                                                              \
  };
namespace optiling {
ASCSIM_TENSOR_TILINGS(ASCSIM_CLASS, ASCSIM_ACCESSORS, ASCSIM_ACCESSORS, ASCSIM_ACCESSORS, ASCSIM_ACCESSORS,
                      ASCSIM_ACCESSORS)
}  // namespace optiling
#undef ASCSIM_CLASS
#undef ASCSIM_ACCESSORS

namespace AscendC {

// Reductions.
#define ASCSIM_AXIS_REDUCTIONS(X) X(Sum) X(Mean) X(Max) X(Min) X(Prod) X(Any) X(All)
#define ASCSIM_DECLARE(Name)                                                                         \
  void GetReduce##Name##MaxMinTmpSize(const ge::Shape& srcShape, ge::DataType dataType,              \
                                      ReducePattern pattern, bool isSrcInnerPad, bool isReuseSource, \
                                      std::uint32_t& maxValue, std::uint32_t& minValue);
ASCSIM_AXIS_REDUCTIONS(ASCSIM_DECLARE)
#undef ASCSIM_DECLARE
void GetMeanMaxMinTmpSize(std::uint32_t n, std::uint32_t srcTypeSize, std::uint32_t accTypeSize,
                          bool isReuseSource, std::uint32_t& maxSize, std::uint32_t& minSize);
void GetMeanTmpBufferFactorSize(std::uint32_t typeSize, std::uint32_t& maxLiveNodeCount,
                                std::uint32_t& extraBuffer);
void GetReduceXorSumMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, bool isReuseSource,
                                  std::uint32_t& maxValue, std::uint32_t& minValue);
void GetSumMaxMinTmpSize(std::uint32_t n, std::uint32_t typeSize, bool isReuseSource, std::uint32_t& maxSize,
                         std::uint32_t& minSize);

// Sorting.
std::uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform,
                               std::uint32_t elemCount, std::uint32_t dataTypeSize);
void GetSortMaxMinTmpSize(const ge::Shape& srcShape, ge::DataType valueType, ge::DataType indexType,
                          bool isReuseSource, const SortConfig& config, std::uint32_t& maxValue,
                          std::uint32_t& minValue);
std::uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform,
                             std::uint32_t elemCount, std::uint32_t dataTypeSize);
bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform, std::int32_t inner,
                          std::int32_t outter, bool isReuseSource, bool isInitIndex, TopKMode mode,
                          bool isLargest, std::uint32_t dataTypeSize, std::uint32_t& maxValue,
                          std::uint32_t& minValue);
bool GetTopKMaxMinTmpSize(std::int32_t inner, std::int32_t outter, std::int32_t k, bool isReuseSource,
                          bool isInitIndex, TopKMode mode, bool isLargest, ge::DataType dataType,
                          const TopKConfig& config, std::uint32_t& maxValue, std::uint32_t& minValue);
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& ascendcPlatform, std::int32_t inner,
                    std::int32_t outter, std::int32_t k, std::uint32_t dataTypeSize, bool isInitIndex,
                    TopKMode mode, bool isLargest, tiling::TopkTiling& topKTiling);

// Normalisation.
bool GetBatchNormMaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                               std::uint32_t typeSize, bool isReuseSource, std::uint32_t& maxValue,
                               std::uint32_t& minValue, bool isBasicBlock = false);
bool GetBatchNormNDTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                              std::uint32_t stackBufferByteSize, std::uint32_t typeSize, bool isReuseSource,
                              tiling::BatchNormTiling& tiling, bool isBasicBlock = false);
bool GetDeepNormMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, bool isReuseSource,
                              bool isBasicBlock, std::uint32_t& maxValue, std::uint32_t& minValue);
bool GetDeepNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                           std::uint32_t stackBufferSize, std::uint32_t typeSize, bool isReuseSource,
                           bool isBasicBlock, tiling::DeepNormTiling& tiling);
void GetGroupNormMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, bool isReuseSource,
                               std::uint32_t groupNum, std::uint32_t& maxValue, std::uint32_t& minValue);
void GetGroupNormNDTilingInfo(const ge::Shape& srcShape, std::uint32_t stackBufferSize,
                              std::uint32_t typeSize, bool isReuseSource, std::uint32_t groupNum,
                              tiling::GroupNormTiling& tiling);
void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, bool isReuseSource,
                               std::uint32_t& maxValue, std::uint32_t& minValue);
void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, bool isReuseSource,
                               bool isComputeRstd, bool isOnlyOutput, std::uint32_t& maxValue,
                               std::uint32_t& minValue);
void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, std::uint32_t stackBufferSize,
                              std::uint32_t typeSize, bool isReuseSource, tiling::LayerNormTiling& tiling);
void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, std::uint32_t stackBufferSize,
                              std::uint32_t typeSize, bool isReuseSource, bool isComputeRstd,
                              tiling::LayerNormSeparateTiling& tiling);
void GetLayerNormGradMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, bool isReuseSource,
                                   std::uint32_t& maxValue, std::uint32_t& minValue);
void GetLayerNormGradNDTilingInfo(const ge::Shape& srcShape, std::uint32_t stackBufferSize,
                                  std::uint32_t typeSize, bool isReuseSource,
                                  tiling::LayerNormGradTiling& tiling);
void GetLayerNormGradBetaMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, bool isReuseSource,
                                       std::uint32_t& maxValue, std::uint32_t& minValue);
void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& srcShape, std::uint32_t stackBufferSize,
                                      std::uint32_t typeSize, bool isReuseSource,
                                      tiling::LayerNormGradBetaTiling& tiling);
void GetNormalizeMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSizeU, std::uint32_t typeSizeT,
                               bool isReuseSource, bool isComputeRstd, bool isOnlyOutput,
                               std::uint32_t& maxValue, std::uint32_t& minValue);
bool GetRmsNormMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, std::uint32_t& maxValue,
                             std::uint32_t& minValue, bool isBasicBlock = false);
bool GetRmsNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                          std::uint32_t stackBufferByteSize, std::uint32_t typeSize,
                          tiling::RmsNormTiling& tiling, bool isBasicBlock = false);
void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, bool isReuseSource,
                                     std::uint32_t& maxValue, std::uint32_t& minValue);
void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSizeT,
                                   std::uint32_t typeSizeU, bool isReuseSource, bool isInplace,
                                   std::uint32_t& maxValue, std::uint32_t& minValue);

// Quantisation.
void GetAntiQuantizeMaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape& scaleShape, bool isTranspose,
                                  ge::DataType inputDataType, ge::DataType outputDataType,
                                  std::uint32_t& maxValue, std::uint32_t& minValue);
void GetAntiQuantizeTmpBufferFactorSize(const ge::Shape& srcShape, const ge::Shape& scaleShape,
                                        ge::DataType inputDataType, ge::DataType outputDataType,
                                        std::uint32_t& maxLiveNodeCount, std::uint32_t& extraBuf);
void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape& scaleShape, bool isTranspose,
                                     ge::DataType inputDataType, ge::DataType outputDataType,
                                     std::uint32_t& maxValue, std::uint32_t& minValue);
std::uint32_t GetAscendAntiQuantMaxTmpSize(const ge::Shape& srcShape, const ge::Shape& scaleShape,
                                           bool isTranspose, ge::DataType inputDataType,
                                           ge::DataType outputDataType);
std::uint32_t GetAscendAntiQuantMinTmpSize(const ge::Shape& srcShape, const ge::Shape& scaleShape,
                                           bool isTranspose, ge::DataType inputDataType,
                                           ge::DataType outputDataType);
void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape& srcShape, const ge::Shape& scaleShape,
                                           bool isTranspose, ge::DataType inputDataType,
                                           ge::DataType outputDataType, std::uint32_t& maxLiveNodeCount,
                                           std::uint32_t& extraBuf);
void GetAscendDequantMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, std::uint32_t& maxValue,
                                   std::uint32_t& minValue);
void GetAscendDequantTmpBufferFactorSize(const ge::Shape& srcShape, std::uint32_t& maxLiveNodeCount,
                                         std::uint32_t& extraBuf);
void GetAscendQuantMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, std::uint32_t& maxValue,
                                 std::uint32_t& minValue);
void GetAscendQuantTmpBufferFactorSize(std::uint32_t& maxLiveNodeCount, std::uint32_t& extraBuf);
void GetDequantizeMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, std::uint32_t& maxValue,
                                std::uint32_t& minValue);
void GetDequantizeTmpBufferFactorSize(const ge::Shape& srcShape, std::uint32_t& maxLiveNodeCnt,
                                      std::uint32_t& extraBuf);
void GetQuantizeMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, std::uint32_t& maxValue,
                              std::uint32_t& minValue);
void GetQuantizeTmpBufferFactorSize(std::uint32_t& maxLiveNodeCount, std::uint32_t& extraBuf);

// Changes of layout.
bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, const ge::Shape& srcShape,
                               const ge::Shape& dstShape, ge::DataType dataType,
                               const TransDataConfig& config, std::uint32_t& maxValue,
                               std::uint32_t& minValue);
void GetPadMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, std::uint32_t& maxValue,
                         std::uint32_t& minValue);
void PadTilingFunc(const ge::Shape& srcShape, const ge::Shape& oriSrcShape, std::uint32_t stackBufferSize,
                   std::uint32_t typeSize, tiling::PadTiling& tiling);
void GetTransposeMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize,
                               std::uint32_t transposeTypeIn, std::uint32_t& maxValue,
                               std::uint32_t& minValue);
void GetTransposeTilingInfo(const ge::Shape& srcShape, std::uint32_t stackBufferSize, std::uint32_t typeSize,
                            std::uint32_t transposeTypeIn, tiling::ConfusionTransposeTiling& tiling);
void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& srcShape, std::uint32_t stackBufferSize,
                                         std::uint32_t typeSize, tiling::ConfusionTransposeTiling& tiling);
void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform,
                           const ge::Shape& srcShape, std::uint32_t typeSize, std::uint32_t& maxValue,
                           std::uint32_t& minValue);
void UnPadTilingFunc(const ge::Shape& srcShape, std::uint32_t stackBufferSize, std::uint32_t typeSize,
                     tiling::UnPadTiling& tiling);

// Filters and sequences.
void GetArangeMaxMinTmpSize(std::uint32_t& maxValue, std::uint32_t& minValue);
std::uint32_t GetDropOutMaxTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, bool isReuseSource);
std::uint32_t GetDropOutMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, bool isReuseSource);
void GetDropOutMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize, bool isReuseSource,
                             std::uint32_t& maxValue, std::uint32_t& minValue);
std::uint32_t GetSelectMinTmpSize(const ge::Shape& src0Shape, const ge::Shape& src1Shape,
                                  std::uint32_t srcTypeSize, const ge::Shape& maskShape,
                                  std::uint32_t maskTypeSize, bool isReuseMask);
std::uint32_t GetSelectMaxTmpSize(const ge::Shape& src0Shape, const ge::Shape& src1Shape,
                                  std::uint32_t srcTypeSize, const ge::Shape& maskShape,
                                  std::uint32_t maskTypeSize, bool isReuseMask);
void GetSelectMaxMinTmpSize(const ge::Shape& src0Shape, const ge::Shape& src1Shape, std::uint32_t srcTypeSize,
                            const ge::Shape& maskShape, std::uint32_t maskTypeSize, bool isReuseMask,
                            std::uint32_t& maxValue, std::uint32_t& minValue);

// The old names.
#define ASCSIM_OLD_NAME(Old, New)      \
  template <class... Arguments>        \
  auto Old(Arguments&&... arguments) { \
    return New(arguments...);          \
  }
ASCSIM_OLD_NAME(GetArithProgressionMaxMinTmpSize, GetArangeMaxMinTmpSize)
ASCSIM_OLD_NAME(GetConfusionTransposeMaxMinTmpSize, GetTransposeMaxMinTmpSize)
ASCSIM_OLD_NAME(GetConfusionTransposeTilingInfo, GetTransposeTilingInfo)
ASCSIM_OLD_NAME(GetLayerNormNDTillingInfo, GetLayerNormNDTilingInfo)
ASCSIM_OLD_NAME(GetSelectWithBytesMaskMaxMinTmpSize, GetSelectMaxMinTmpSize)
ASCSIM_OLD_NAME(GetSelectWithBytesMaskMaxTmpSize, GetSelectMaxTmpSize)
ASCSIM_OLD_NAME(GetSelectWithBytesMaskMinTmpSize, GetSelectMinTmpSize)
#undef ASCSIM_OLD_NAME

}  // namespace AscendC
