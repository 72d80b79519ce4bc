// LayerNorm and its relatives.
#pragma once

#include "ascsim/api/axis_reduce.h"
#include "kernel_tiling/tensor.h"

namespace AscendC {

struct LayerNormConfig {
  bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;
};
struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  std::int32_t aLength = -1;
  bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
};
struct WelfordUpdateConfig {
  bool isInplace = false;
};
struct WelfordFinalizeConfig {
  bool isCorrection = false;
};
inline constexpr LayerNormConfig LNCFG_NORM{};
inline constexpr NormalizeConfig NLCFG_NORM{};
inline constexpr NormalizeConfig NLCFG_NOBETA{ReducePattern::AR, -1, true, false};
inline constexpr NormalizeConfig NLCFG_NOGAMMA{ReducePattern::AR, -1, false, true};
inline constexpr NormalizeConfig NLCFG_NOOPT{ReducePattern::AR, -1, true, true};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG{};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG{};

struct LayerNormPara {
  std::uint32_t aLength, rLength, rLengthWithPadding;
};
struct NormalizePara {
  std::uint32_t aLength, rLength, rLengthWithPadding;
};
struct LayerNormGradShapeInfo {
  DataFormat dataFormat = DataFormat::ND;
};
struct WelfordUpdateParam {
  std::uint32_t rnLength, abLength, abComputeLength;
  float nRec;
};
struct WelfordFinalizePara {
  std::uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
  float abRec, rRec, rRecWithCorrection = 0;
};

}  // namespace AscendC

namespace ascsim::api {

/// The template arguments that only allow a faster way.
struct NormHints {
  bool reuse_source = false, basic_block = false;
};

/// The operands that a call lacks stay empty.
struct NormOperands {
  const LocalView* scratch;
  Typed y, x, gamma, beta, epsilon;
  Typed mean{}, variance{}, rstd{};
};

void layer_norm(const NormOperands& operands, const LayerNormTiling& tiling, NormHints hints);
void layer_norm(NormOperands operands, AscendC::LayerNormPara shape, AscendC::LayerNormConfig config,
                const LayerNormSeparateTiling& tiling);
void normalize(NormOperands operands, AscendC::NormalizePara shape, AscendC::NormalizeConfig config);
void rms_norm(const NormOperands& operands, const RmsNormTiling& tiling, NormHints hints);
void deep_norm(const NormOperands& operands, Typed gx, Typed alpha, const DeepNormTiling& tiling,
               NormHints hints);
void group_norm(const NormOperands& operands, const GroupNormTiling& tiling, NormHints hints);
void batch_norm(const NormOperands& operands, const BatchNormTiling& tiling, NormHints hints);
/// `y` is the gradient of x.
void layer_norm_grad(const NormOperands& operands, Typed dy, Typed for_gamma,
                     const LayerNormGradTiling& tiling, NormHints hints, AscendC::DataFormat format);
void layer_norm_grad_beta(Typed pd_gamma, Typed pd_beta, Typed for_gamma, Typed dy, const LocalView* scratch,
                          const LayerNormGradBetaTiling& tiling, NormHints hints);

struct WelfordOperands {
  const LocalView* scratch;
  Typed new_mean, new_variance, mean, variance;
};

void welford_update(const WelfordOperands& operands, Typed x, const AscendC::WelfordUpdateParam& para,
                    bool keep_rest);
void welford_finalize(const WelfordOperands& operands, Typed counts, const AscendC::WelfordFinalizePara& para,
                      bool corrected);

}  // namespace ascsim::api

namespace AscendC {

#define ASCSIM_IN(name) const LocalTensor<T>& name
#define ASCSIM_FLOATS(name) const LocalTensor<float>& name
#define ASCSIM_WITH_STATISTICS(Name, function, scratch, ...)                                               \
  template <class T, bool isReuseSource = false, bool isBasicBlock = false>                                \
  ASCSIM_API void Name(ASCSIM_IN(y), ASCSIM_IN(mean), ASCSIM_IN(variance), ASCSIM_IN(x), ASCSIM_IN(gamma), \
                       ASCSIM_IN(beta), __VA_ARGS__ ascsim::api::Given<T> epsilon,                         \
                       const Name##Tiling& tiling) {                                                       \
    using namespace ascsim::api;                                                                           \
    function({scratch, typed(y), typed(x), typed(gamma), typed(beta), typed(epsilon), typed(mean),         \
              typed(variance)},                                                                            \
             tiling, {isReuseSource, isBasicBlock});                                                       \
  }
#define ASCSIM_FORM(scratch, ...)                                                                            \
  ASCSIM_WITH_STATISTICS(LayerNorm, layer_norm, scratch, __VA_ARGS__)                                        \
  ASCSIM_WITH_STATISTICS(GroupNorm, group_norm, scratch, __VA_ARGS__)                                        \
  ASCSIM_WITH_STATISTICS(BatchNorm, batch_norm, scratch, __VA_ARGS__)                                        \
  template <class U, class T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM>        \
  ASCSIM_API void LayerNorm(ASCSIM_IN(y), ASCSIM_FLOATS(mean), ASCSIM_FLOATS(rstd), ASCSIM_IN(x),            \
                            const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,          \
                            __VA_ARGS__ const LayerNormPara& para, const LayerNormSeparateTiling& tiling) {  \
    using namespace ascsim::api;                                                                             \
    layer_norm({scratch,                                                                                     \
                typed(y),                                                                                    \
                typed(x),                                                                                    \
                typed(gamma),                                                                                \
                typed(beta),                                                                                 \
                typed(epsilon),                                                                              \
                typed(mean),                                                                                 \
                {},                                                                                          \
                typed(rstd)},                                                                                \
               para, config, tiling);                                                                        \
  }                                                                                                          \
  template <class U, class T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM>        \
  ASCSIM_API void Normalize(ASCSIM_IN(y), ASCSIM_FLOATS(rstd), ASCSIM_FLOATS(mean), ASCSIM_FLOATS(variance), \
                            ASCSIM_IN(x), const LocalTensor<U>& gamma, const LocalTensor<U>& beta,           \
                            __VA_ARGS__ float epsilon, const NormalizePara& para) {                          \
    using namespace ascsim::api;                                                                             \
    normalize({scratch, typed(y), typed(x), typed(gamma), typed(beta), typed(epsilon), typed(mean),          \
               typed(variance), typed(rstd)},                                                                \
              para, config);                                                                                 \
  }                                                                                                          \
  template <class T, bool isBasicBlock = false>                                                              \
  ASCSIM_API void RmsNorm(ASCSIM_IN(y), ASCSIM_IN(x), ASCSIM_IN(gamma),                                      \
                          __VA_ARGS__ ascsim::api::Given<T> epsilon, const RmsNormTiling& tiling) {          \
    using namespace ascsim::api;                                                                             \
    rms_norm({scratch, typed(y), typed(x), typed(gamma), {}, typed(epsilon)}, tiling,                        \
             {false, isBasicBlock});                                                                         \
  }                                                                                                          \
  template <class T, bool isReuseSrc = false, bool isBasicBlock = false>                                     \
  ASCSIM_API void DeepNorm(ASCSIM_IN(y), ASCSIM_IN(mean), ASCSIM_IN(variance), ASCSIM_IN(x), ASCSIM_IN(gx),  \
                           ASCSIM_IN(beta), ASCSIM_IN(gamma), __VA_ARGS__ ascsim::api::Given<T> alpha,       \
                           ascsim::api::Given<T> epsilon, const DeepNormTiling& tiling) {                    \
    using namespace ascsim::api;                                                                             \
    deep_norm({scratch, typed(y), typed(x), typed(gamma), typed(beta), typed(epsilon), typed(mean),          \
               typed(variance)},                                                                             \
              typed(gx), typed(alpha), tiling, {isReuseSrc, isBasicBlock});                                  \
  }                                                                                                          \
  template <class T, bool isReuseSource = false>                                                             \
  ASCSIM_API void LayerNormGrad(                                                                             \
      ASCSIM_IN(pdX), ASCSIM_IN(resForGamma), ASCSIM_IN(dy), ASCSIM_IN(x), ASCSIM_IN(variance),              \
      ASCSIM_IN(mean), ASCSIM_IN(gamma), __VA_ARGS__ ascsim::api::Given<T> epsilon,                          \
      const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& shapeInfo = {}) {                     \
    using namespace ascsim::api;                                                                             \
    layer_norm_grad(                                                                                         \
        {scratch, typed(pdX), typed(x), typed(gamma), {}, typed(epsilon), typed(mean), typed(variance)},     \
        typed(dy), typed(resForGamma), tiling, {isReuseSource}, shapeInfo.dataFormat);                       \
  }                                                                                                          \
  template <class T, bool isReuseSource = false>                                                             \
  ASCSIM_API void LayerNormGradBeta(ASCSIM_IN(pdGamma), ASCSIM_IN(pdBeta), ASCSIM_IN(resForGamma),           \
                                    ASCSIM_IN(dy), __VA_ARGS__ const LayerNormGradBetaTiling& tiling) {      \
    using namespace ascsim::api;                                                                             \
    layer_norm_grad_beta(typed(pdGamma), typed(pdBeta), typed(resForGamma), typed(dy), scratch, tiling,      \
                         {isReuseSource});                                                                   \
  }                                                                                                          \
  template <class X, class T, bool isReuseSource = false,                                                    \
            const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG>                                        \
  ASCSIM_API void WelfordUpdate(ASCSIM_IN(newMean), ASCSIM_IN(newVariance), ASCSIM_IN(mean),                 \
                                ASCSIM_IN(variance), const LocalTensor<X>& x,                                \
                                __VA_ARGS__ const WelfordUpdateParam& para) {                                \
    using namespace ascsim::api;                                                                             \
    welford_update({scratch, typed(newMean), typed(newVariance), typed(mean), typed(variance)}, typed(x),    \
                   para, config.isInplace);                                                                  \
  }                                                                                                          \
  template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>        \
  ASCSIM_API void WelfordFinalize(ASCSIM_FLOATS(newMean), ASCSIM_FLOATS(newVariance), ASCSIM_FLOATS(mean),   \
                                  ASCSIM_FLOATS(variance), __VA_ARGS__ const WelfordFinalizePara& para) {    \
    using namespace ascsim::api;                                                                             \
    welford_finalize({scratch, typed(newMean), typed(newVariance), typed(mean), typed(variance)}, {}, para,  \
                     config.isCorrection);                                                                   \
  }                                                                                                          \
  template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>        \
  ASCSIM_API void WelfordFinalize(ASCSIM_FLOATS(newMean), ASCSIM_FLOATS(newVariance), ASCSIM_FLOATS(mean),   \
                                  ASCSIM_FLOATS(variance), const LocalTensor<std::int32_t>& counts,          \
                                  __VA_ARGS__ const WelfordFinalizePara& para) {                             \
    using namespace ascsim::api;                                                                             \
    welford_finalize({scratch, typed(newMean), typed(newVariance), typed(mean), typed(variance)},            \
                     typed(counts), para, config.isCorrection);                                              \
  }
ASCSIM_BOTH_FORMS(ASCSIM_FORM)
#undef ASCSIM_FORM
#undef ASCSIM_WITH_STATISTICS
#undef ASCSIM_FLOATS
#undef ASCSIM_IN

}  // namespace AscendC
