// The types and settings that a Matmul object is declared with.
#pragma once

#include <cstdint>

#include "ascsim/api/tensor.h"
#include "kernel_tiling/matmul.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum IterateMode : std::uint8_t {
  ITERATE_MODE_NORMAL = 1,
  ITERATE_MODE_ALL = 2,
  ITERATE_MODE_BATCH = 4,
  ITERATE_MODE_N_BATCH = 8,
  ITERATE_MODE_DEFAULT = 255
};
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };

/// Programs name its fields in this order.
struct MatmulConfig {
  bool doNorm = false, doBasicBlock = false, doMultiDataLoad = false;
  std::uint32_t basicM = 0, basicN = 0, basicK = 0;
  bool intrinsicsCheck = false, isNBatch = false, enVecND2NZ = false, doSpecialBasicBlock = false;
  std::uint32_t doMTE2Preload = 0, singleCoreM = 0, singleCoreN = 0, singleCoreK = 0, stepM = 0, stepN = 0,
                baseMN = 0, singleCoreMN = 0;
  bool enUnitFlag = true, isPerTensor = false, hasAntiQuantOffset = false, doIBShareNorm = false,
       doSpecialMDL = false, enableInit = true;
  BatchMode batchMode = BatchMode::NONE;
  bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true,
       enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
  std::uint8_t iterateMode = ITERATE_MODE_DEFAULT;
  bool enableReuse = true, enableUBReuse = true, enableL1CacheUB = false, intraBlockPartSum = false;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableDoubleCache = false, isBiasBatch = true, enableStaticPadZeros = false, isPartialOutput = false,
       enableMixDualMaster = false, isA2B2Shared = false, isEnableChannelSplit = false,
       enableKdimReorderLoad = false, isCO1Shared = false;
  std::uint32_t sharedCO1BufferSize = 64 * 1024;
  BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
  bool enableL1BankConflictOptimise = false, enableRelu = false;
};

struct MatmulShapeParams {
  std::uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;
};

struct MatmulQuantParams {
  bool isPerTensor, hasAntiQuantOffset;
};

struct MatmulBatchParams {
  bool isNBatch;
  BatchMode batchMode;
  bool isBiasBatch = true;
  BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
};

struct MatmulFuncParams {
  bool intrinsicsCheck, enVecND2NZ, enableDoubleCache, enableL1CacheUB;
  std::uint32_t doMTE2Preload;
  IterateOrder iterateOrder;
  ScheduleType scheduleType;
  bool enableReuse = true, enableUBReuse = false, isPartialOutput = false, isA2B2Shared = false,
       isEnableChannelSplit = false, enableKdimReorderLoad = false, enableL1BankConflictOptimise = false,
       enableRelu = false;
};

struct MatmulBiasParams {
  bool enableSetBias = true;
};

/// A field that is not above 0 comes from the tiling data.
struct MatmulApiStaticTiling : AscendC::tiling::TCubeTiling {
  MatmulConfig cfg;
};

namespace ascsim::api {

constexpr void apply(MatmulConfig& to, const MatmulShapeParams& shape) {
  to.singleCoreM = shape.singleCoreM, to.singleCoreN = shape.singleCoreN, to.singleCoreK = shape.singleCoreK;
  to.basicM = shape.basicM, to.basicN = shape.basicN, to.basicK = shape.basicK;
}

constexpr void apply(MatmulConfig& to, const MatmulQuantParams& from) {
  to.isPerTensor = from.isPerTensor, to.hasAntiQuantOffset = from.hasAntiQuantOffset;
}

constexpr void apply(MatmulConfig& to, const MatmulBatchParams& from) {
  to.isNBatch = from.isNBatch, to.batchMode = from.batchMode, to.isBiasBatch = from.isBiasBatch,
  to.bmmOutMode = from.bmmOutMode;
}

constexpr void apply(MatmulConfig& to, const MatmulFuncParams& from) {
  to.intrinsicsCheck = from.intrinsicsCheck, to.enVecND2NZ = from.enVecND2NZ,
  to.doMTE2Preload = from.doMTE2Preload;
  to.iterateOrder = from.iterateOrder, to.scheduleType = from.scheduleType,
  to.isPartialOutput = from.isPartialOutput;
  to.isA2B2Shared = from.isA2B2Shared, to.isEnableChannelSplit = from.isEnableChannelSplit,
  to.enableRelu = from.enableRelu;
}

constexpr void apply(MatmulConfig& to, const MatmulBiasParams& from) {
  to.enableSetBias = from.enableSetBias;
}

}  // namespace ascsim::api

template <MatmulConfigMode mode, class... Parts>
constexpr MatmulConfig GetMMConfig(const Parts&... parts) {
  MatmulConfig config{mode == MatmulConfigMode::CONFIG_NORM, false, mode == MatmulConfigMode::CONFIG_MDL};
  config.doSpecialMDL = mode == MatmulConfigMode::CONFIG_SPECIALMDL;
  config.doIBShareNorm = mode == MatmulConfigMode::CONFIG_IBSHARE;
  config.enUnitFlag = config.doNorm || config.doIBShareNorm;
  (ascsim::api::apply(config, parts), ...);
  return config;
}

constexpr MatmulConfig GetNormalConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                       bool isVecND2NZ = false,
                                       BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1,
                                       bool isMsgReuse = true,
                                       IterateOrder iterateOrder = IterateOrder::UNDEF,
                                       ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
                                       bool enUnitFlag = true, bool enableMixDualMaster = false,
                                       BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH) {
  MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_NORM>(
      MatmulBatchParams{batchLoop, bmmMode, true, bmmOutMode},
      MatmulFuncParams{intrinsicsLimit, isVecND2NZ, false, false, 0, iterateOrder, scheduleType});
  config.enableReuse = isMsgReuse, config.enUnitFlag = enUnitFlag,
  config.enableMixDualMaster = enableMixDualMaster;
  return config;
}

constexpr MatmulConfig GetMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                    std::uint32_t doMTE2Preload = 0, bool isVecND2NZ = false,
                                    bool isPerTensor = false, bool hasAntiQuantOffset = false,
                                    bool enUnitFlag = false, bool isMsgReuse = true,
                                    bool enableUBReuse = true, bool enableL1CacheUB = false,
                                    bool enableMixDualMaster = false, bool enableKdimReorderLoad = false,
                                    bool enableL1BankConflictOptimise = false) {
  MatmulConfig config =
      GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulQuantParams{isPerTensor, hasAntiQuantOffset});
  config.intrinsicsCheck = intrinsicsLimit, config.isNBatch = batchLoop, config.doMTE2Preload = doMTE2Preload,
  config.enVecND2NZ = isVecND2NZ;
  config.enUnitFlag = enUnitFlag, config.enableReuse = isMsgReuse, config.enableUBReuse = enableUBReuse,
  config.enableL1CacheUB = enableL1CacheUB;
  config.enableMixDualMaster = enableMixDualMaster, config.enableKdimReorderLoad = enableKdimReorderLoad;
  config.enableL1BankConflictOptimise = enableL1BankConflictOptimise;
  return config;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                           std::uint32_t doMTE2Preload = 0, bool isVecND2NZ = false,
                                           bool isPerTensor = false, bool hasAntiQuantOffset = false) {
  MatmulConfig config =
      GetMDLConfig(intrinsicsLimit, batchLoop, doMTE2Preload, isVecND2NZ, isPerTensor, hasAntiQuantOffset);
  config.doMultiDataLoad = false, config.doSpecialMDL = true;
  return config;
}

constexpr MatmulConfig GetBasicConfig(std::uint32_t basicM, std::uint32_t basicN, std::uint32_t basicK,
                                      bool intrinsicsLimit = false, bool batchLoop = false,
                                      BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1) {
  MatmulConfig config{false, true, false, basicM, basicN, basicK, intrinsicsLimit, batchLoop};
  config.batchMode = bmmMode;
  return config;
}

constexpr MatmulConfig GetIBShareNormConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                            bool isVecND2NZ = false,
                                            BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1,
                                            bool isDoubleCache = false, bool enUnitFlag = true) {
  MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_IBSHARE>(MatmulBatchParams{batchLoop, bmmMode});
  config.intrinsicsCheck = intrinsicsLimit, config.enVecND2NZ = isVecND2NZ,
  config.enableDoubleCache = isDoubleCache, config.enUnitFlag = enUnitFlag;
  return config;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();

namespace AscendC {

template <TPosition POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false, TPosition SRCPOS = TPosition::GM>
struct MatmulType {
  using T = TYPE;
  static constexpr TPosition pos = POSITION, srcPos = SRCPOS;
  static constexpr CubeFormat format = FORMAT, scaleFormat = FORMAT;
  static constexpr bool isTrans = ISTRANS, ibShare = IBSHARE;
  static constexpr LayoutMode layout = LAYOUT;
};

template <TPosition POSITION, TPosition SCALE_POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          TPosition SRCPOS = TPosition::GM, CubeFormat SCALE_FORMAT = FORMAT, bool SCALE_ISTRANS = ISTRANS,
          TPosition SCALE_SRCPOS = SRCPOS>
struct MatmulTypeWithScale : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LayoutMode::NONE, false, SRCPOS> {
  static constexpr TPosition scalePosition = SCALE_POSITION, srcScalePos = SCALE_SRCPOS;
  static constexpr CubeFormat scaleFormat = SCALE_FORMAT;
  static constexpr bool isScaleTrans = SCALE_ISTRANS;
};

template <TPosition POSITION, TPosition INDEX_POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false>
struct SparseMatmulType : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LAYOUT, IBSHARE> {
  static constexpr TPosition indexPosition = INDEX_POSITION;
};

/// The type of the sums in L0C.
template <class T>
struct GetMmDstType {
  using Type =
      std::conditional_t<ascsim::dtype_of<T> == ascsim::DType::i8 || ascsim::dtype_of<T> == ascsim::DType::i4,
                         std::int32_t, float>;
};
template <class T>
using GetDstType = GetMmDstType<T>;

struct DataCopyOutParams {
  std::uint16_t cBurstNum = 0, burstLen = 0, srcStride = 0;
  std::uint32_t dstStride = 0;
  std::uint16_t oriNSize = 0;
  bool enUnitFlag = false;
  std::uint64_t quantScalar = 0, cbufWorkspaceAddr = 0;
};

using MatmulCopyOut = void (*)(const void* gm, const LocalTensor<std::int8_t>& sums, const void* params,
                               std::uint64_t tiling, std::uint64_t data);
using MatmulCopyIn = void (*)(const LocalTensor<std::int8_t>& block, const void* gm, int row, int column,
                              int rows, int columns, std::uint64_t tiling, std::uint64_t data);

template <MatmulCopyOut copyOut = nullptr, MatmulCopyIn copyA = nullptr, MatmulCopyIn copyB = nullptr>
struct MatmulCallBackFunc {
  static constexpr MatmulCopyOut DataCopyOutPtr = copyOut;
  static constexpr MatmulCopyIn CopyA1Ptr = copyA, CopyB1Ptr = copyB;
};

namespace Impl {
inline constexpr std::int32_t L1_SIZE = 512 * 1024;
inline constexpr std::int32_t QUEUE_DEPTH = 1;
}  // namespace Impl

/// The block and the part of one core come from `config`. L1 gets two buffers of up to four blocks along k.
template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                   std::int32_t l1Size = Impl::L1_SIZE) {
  MatmulApiStaticTiling tiling{{}, config};
  tiling.singleCoreM = config.singleCoreM, tiling.singleCoreN = config.singleCoreN,
  tiling.singleCoreK = config.singleCoreK;
  tiling.baseM = config.basicM, tiling.baseN = config.basicN, tiling.baseK = config.basicK;
  const std::uint64_t bytes =
      ascsim::api::bytes_of<typename A::T>((config.basicM + config.basicN) * config.basicK);
  if (bytes == 0) return tiling;
  const auto fitting = static_cast<std::int32_t>(l1Size / bytes / 2);
  tiling.stepM = tiling.stepN = 1;
  tiling.stepKa = tiling.stepKb = fitting < 1 ? 1 : fitting > 4 ? 4 : fitting;
  tiling.depthA1 = tiling.depthB1 = 2 * tiling.stepKa;
  tiling.dbL0A = tiling.dbL0B = 2;
  return tiling;
}

}  // namespace AscendC

namespace ascsim::api {
enum class MatmulPolicy : std::uint8_t { plain, upper_triangle, lower_triangle, split_m, split_n };
}

namespace AscendC::Impl::Detail {

#define ASCSIM_POLICY(Name, kind)                                            \
  template <const auto& config, class...>                                    \
  struct Name {                                                              \
    static constexpr auto ascsim_policy = ::ascsim::api::MatmulPolicy::kind; \
  };
ASCSIM_POLICY(MatmulPolicy, plain)
ASCSIM_POLICY(MatmulWithScalePolicy, plain)
ASCSIM_POLICY(NBuffer33MatmulPolicy, plain)
ASCSIM_POLICY(TrianUpperMatmulPolicy, upper_triangle)
ASCSIM_POLICY(TrianLowerMatmulPolicy, lower_triangle)
ASCSIM_POLICY(SplitMMatmulPolicy, split_m)
ASCSIM_POLICY(SplitNMatmulPolicy, split_n)
#undef ASCSIM_POLICY

}  // namespace AscendC::Impl::Detail
