// SoftMax and its simple, flash, logarithmic and gradient forms.
#pragma once

#include <cstdint>

#include "ascsim/api/arguments.h"
#include "kernel_tiling/softmax.h"

namespace AscendC {

struct SoftMaxShapeInfo {
  std::uint32_t srcM = 0;
  std::uint32_t srcK = 0;
  std::uint32_t oriSrcM = 0;
  std::uint32_t oriSrcK = 0;
};

struct SoftMaxParams {
  std::uint32_t srcM = 0;
  std::uint32_t srcK = 0;
  std::uint32_t oriSrcM = 0;
  std::uint32_t oriSrcK = 0;
  std::uint32_t loopCnt = 1;
  std::uint32_t splitMeanCnt = 8;
  float alpha = 0.9375F;
};

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
  bool isCheckTiling = true;
  std::uint32_t oriSrcM = 0;
  std::uint32_t oriSrcK = 0;
  SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG{};

}  // namespace AscendC

namespace ascsim::api {

enum class Softmax : std::uint8_t { plain, simple, log, flash, flash_v2, flash_v3, grad, grad_front };

struct SoftmaxOptions {
  bool fractal = false;  // the NZ format
  bool update = false;   // for the gradient: only the sums
  bool compact = false;  // a statistic is one element for each row, not a block
  bool basic_block = false;
  AscendC::SoftmaxConfig config{};
};

/// Tensors that a form lacks are left empty.
struct SoftmaxTensors {
  isa::Argument dst, src, sum{}, max{}, in_sum{}, in_max{}, exp_max{}, row_max{}, mean{}, in_mean{}, grad{};
};

void softmax(Softmax form, SoftmaxOptions options, const AscendC::SoftMaxParams& params,
             const SoftmaxTensors& tensors, const LocalView* scratch);
bool adjust_softmax(const isa::Argument& result, const isa::Argument& max, std::uint32_t from,
                    std::uint64_t to, SoftmaxOptions options, const AscendC::SoftMaxParams& shape);

/// The shape that the call gives, or else that of the tensor, or else that of the tiling.
AscendC::SoftMaxParams softmax_shape(const AscendC::SoftMaxShapeInfo& given,
                                     const AscendC::ShapeInfo& of_tensor, std::uint32_t tiled_rows,
                                     std::uint32_t tiled_columns);

}  // namespace ascsim::api

// Defines a call with and without `sharedTmpBuffer`. Each group of arguments is in parentheses. `D` is the
// type of the data and `S` that of the statistics.
#define ASCSIM_LIST(...) __VA_ARGS__
#define ASCSIM_SOFTMAX(Name, Template, Before, After, ...)                                   \
  template <class T = void, ASCSIM_LIST Template>                                            \
  ASCSIM_API void Name(ASCSIM_LIST Before, const LocalTensor<std::uint8_t>& sharedTmpBuffer, \
                       ASCSIM_LIST After) {                                                  \
    using namespace ascsim::api;                                                             \
    softmax(__VA_ARGS__, &sharedTmpBuffer.view());                                           \
  }                                                                                          \
  template <class T = void, ASCSIM_LIST Template>                                            \
  ASCSIM_API void Name(ASCSIM_LIST Before, ASCSIM_LIST After) {                              \
    using namespace ascsim::api;                                                             \
    softmax(__VA_ARGS__, nullptr);                                                           \
  }
#define ASCSIM_D(name) const LocalTensor<D>& name
#define ASCSIM_S(name) const LocalTensor<S>& name
#define ASCSIM_FLAGS                                                                  \
  bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false, \
       const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG
#define ASCSIM_TILING const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shape = {}
#define ASCSIM_SHAPE softmax_shape(shape, src.GetShapeInfo(), tiling.srcM, tiling.srcK)
#define ASCSIM_RUNNING                                                                          \
  lanes_of(dst), lanes_of(src), lanes_of(sum), lanes_of(max), lanes_of(inSum), lanes_of(inMax), \
      lanes_of(expMax)

namespace AscendC {

// clang-format off
ASCSIM_SOFTMAX(SoftMax, (ASCSIM_FLAGS, class D, class S), (ASCSIM_D(dst), ASCSIM_S(sum), ASCSIM_S(max), ASCSIM_D(src)),
               (ASCSIM_TILING), Softmax::plain, {isDataFormatNZ, false, false, isBasicBlock, config}, ASCSIM_SHAPE,
               {lanes_of(dst), lanes_of(src), lanes_of(sum), lanes_of(max)})
ASCSIM_SOFTMAX(SoftMax,
               (bool isReuseSource = false, bool isBasicBlock = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class D),
               (ASCSIM_D(dst), ASCSIM_D(src)), (ASCSIM_TILING), Softmax::plain, {false, false, false, isBasicBlock, config},
               ASCSIM_SHAPE, {lanes_of(dst), lanes_of(src)})
ASCSIM_SOFTMAX(SimpleSoftMax, (ASCSIM_FLAGS, class D, class S), (ASCSIM_D(dst), ASCSIM_S(inSum), ASCSIM_S(inMax), ASCSIM_D(src)),
               (ASCSIM_TILING), Softmax::simple, {isDataFormatNZ, false, false, isBasicBlock, config}, ASCSIM_SHAPE,
               {lanes_of(dst), lanes_of(src), {}, {}, lanes_of(inSum), lanes_of(inMax)})
ASCSIM_SOFTMAX(LogSoftMax, (bool isReuseSource = false, bool isDataFormatNZ = false, class D),
               (ASCSIM_D(dst), ASCSIM_D(sum), ASCSIM_D(max), ASCSIM_D(src)),
               (const LogSoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}), Softmax::log, {isDataFormatNZ},
               ASCSIM_SHAPE, {lanes_of(dst), lanes_of(src), lanes_of(sum), lanes_of(max)})

ASCSIM_SOFTMAX(SoftmaxFlash, (bool isReuseSource = false, bool isBasicBlock = false, class D, class S),
               (ASCSIM_D(dst), ASCSIM_S(sum), ASCSIM_S(max), ASCSIM_D(src), ASCSIM_D(expMax), ASCSIM_S(inSum), ASCSIM_S(inMax)),
               (const SoftMaxTiling& tiling, bool isUpdate = false, const SoftMaxShapeInfo& shape = {}),
               Softmax::flash, {false, isUpdate, false, isBasicBlock}, ASCSIM_SHAPE, {ASCSIM_RUNNING})
ASCSIM_SOFTMAX(SoftmaxFlashV2, (bool isUpdate = false, ASCSIM_FLAGS, class D, class S),
               (ASCSIM_D(dst), ASCSIM_S(sum), ASCSIM_S(max), ASCSIM_D(src), ASCSIM_D(expMax), ASCSIM_S(inSum), ASCSIM_S(inMax)),
               (ASCSIM_TILING), Softmax::flash_v2,
               {isDataFormatNZ, isUpdate, config.mode != SoftmaxMode::SOFTMAX_NORMAL, isBasicBlock, config},
               ASCSIM_SHAPE, {ASCSIM_RUNNING})
ASCSIM_SOFTMAX(SoftmaxFlashV2, (bool isUpdate = false, ASCSIM_FLAGS, class D),
               (ASCSIM_D(dst), ASCSIM_D(outReduceMax), ASCSIM_D(sum), ASCSIM_D(max), ASCSIM_D(src), ASCSIM_D(expMax),
                ASCSIM_D(inSum), ASCSIM_D(inMax)),
               (ASCSIM_TILING), Softmax::flash_v2,
               {false, isUpdate, config.mode != SoftmaxMode::SOFTMAX_NORMAL, isBasicBlock, config},
               ASCSIM_SHAPE, {ASCSIM_RUNNING, lanes_of(outReduceMax)})
ASCSIM_SOFTMAX(SoftmaxFlashV3, (class U = void, bool isUpdate = false, ASCSIM_FLAGS, class D, class S),
               (ASCSIM_D(dst), ASCSIM_S(mean), ASCSIM_S(sum), ASCSIM_S(max), ASCSIM_D(src), ASCSIM_D(expMax),
                ASCSIM_S(inMean), ASCSIM_S(inSum), ASCSIM_S(inMax)),
               (const SoftMaxTiling& /*tiling*/, const SoftMaxParams& params), Softmax::flash_v3, {false, isUpdate}, params,
               {ASCSIM_RUNNING, {}, lanes_of(mean), lanes_of(inMean)})

ASCSIM_SOFTMAX(SoftmaxGrad, (bool isReuseSource = false, bool isDataFormatNZ = false, class D),
               (ASCSIM_D(dst), ASCSIM_D(grad), ASCSIM_D(src)),
               (const SoftMaxTiling& tiling, bool isFront = false, const SoftMaxShapeInfo& shape = {}),
               Softmax::grad, {isDataFormatNZ, isFront}, ASCSIM_SHAPE,
               {lanes_of(dst), lanes_of(src), {}, {}, {}, {}, {}, {}, {}, {}, lanes_of(grad)})
ASCSIM_SOFTMAX(SoftmaxGradFront, (bool isBasicBlock = false, bool isDataFormatNZ = false, class D),
               (ASCSIM_D(dst), ASCSIM_D(grad), ASCSIM_D(src)), (ASCSIM_TILING), Softmax::grad_front,
               {isDataFormatNZ, true, false, isBasicBlock},
               ASCSIM_SHAPE, {lanes_of(dst), lanes_of(src), {}, {}, {}, {}, {}, {}, {}, {}, lanes_of(grad)})

template <class T1, class T2, bool isDataFormatNZ = false, std::uint8_t stepSizeMode = 0>
// clang-format on
ASCSIM_API bool AdjustSoftMaxRes(const LocalTensor<T1>& softMaxRes, const LocalTensor<T2>& maxTensor,
                                 std::uint32_t from, ascsim::api::Given<T1> to,
                                 const SoftMaxShapeInfo& shape) {
  using namespace ascsim::api;
  return adjust_softmax(lanes_of(softMaxRes), lanes_of(maxTensor), from, ascsim::scalar_bits(to),
                        {isDataFormatNZ, false, stepSizeMode != 0},
                        softmax_shape(shape, softMaxRes.GetShapeInfo(), 0, 0));
}

/// The calls choose their own split from the scratch space that they find, so this one is an estimate.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shapeInfo,
                                                 std::uint32_t /*dataTypeSize1*/, std::uint32_t dataTypeSize2,
                                                 std::uint32_t localWorkSpaceSize, bool /*isUpdate*/ = false,
                                                 bool /*isBasicBlock*/ = false,
                                                 bool /*isDataFormatNZ*/ = false,
                                                 bool /*isFlashOutputBrc*/ = false) {
  return ascsim::api::softmax_tiling<SoftMaxTiling>(
      shapeInfo.srcM, shapeInfo.srcK, dataTypeSize2,
      localWorkSpaceSize / (6 * shapeInfo.srcK + ascsim::kVectorBytes));
}

}  // namespace AscendC

#undef ASCSIM_LIST
#undef ASCSIM_SOFTMAX
#undef ASCSIM_D
#undef ASCSIM_S
#undef ASCSIM_FLAGS
#undef ASCSIM_TILING
#undef ASCSIM_SHAPE
#undef ASCSIM_RUNNING
