// Quantisation and its two inverses.
#pragma once

#include "ascsim/api/typed.h"

namespace AscendC {

enum class QuantizePolicy : std::int32_t {
  PER_TENSOR,
  PER_CHANNEL,
  PER_TOKEN,
  PER_GROUP,
  PER_CHANNEL_PER_GROUP,
  PER_TOKEN_PER_GROUP
};
using DequantizePolicy = QuantizePolicy;
using AntiQuantizePolicy = QuantizePolicy;
using AscendQuantPolicy = QuantizePolicy;
using AscendDeQuantPolicy = QuantizePolicy;
using AscendAntiQuantPolicy = QuantizePolicy;

struct QuantizeConfig {
  QuantizePolicy policy;
  bool hasOffset;
  RoundMode roundMode = RoundMode::CAST_RINT;
  std::int32_t kDim = 1;
};
struct DequantizeConfig {
  QuantizePolicy policy;
  bool hasOffset = false;
  std::int32_t kDim = 1;
};
using AntiQuantizeConfig = DequantizeConfig;

struct QuantizeParams {
  std::uint32_t m, n, groupSize = 0;
};
using DequantizeParams = QuantizeParams;
using AntiQuantizeParams = QuantizeParams;

/// The forms with a policy take {hasOffset, kDim, roundMode}, and the others four counts.
struct AscendQuantConfig {
  constexpr AscendQuantConfig(std::uint32_t count, std::uint32_t offsets, std::uint32_t scales,
                              std::uint32_t scratch)
      : calcCount(count), offsetCount(offsets), scaleCount(scales), workLocalSize(scratch) {}
  constexpr AscendQuantConfig(bool with_offset = false, std::int32_t axis = 1,
                              RoundMode mode = RoundMode::CAST_RINT)
      : hasOffset(with_offset), kDim(axis), roundMode(mode) {}

  std::uint32_t calcCount = 0, offsetCount = 0, scaleCount = 0, workLocalSize = 0;
  bool hasOffset = false;
  std::int32_t kDim = 1;
  RoundMode roundMode = RoundMode::CAST_RINT;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG{};
struct AscendDeQuantConfig {
  bool hasOffset;
  std::int32_t kDim = 1;
};
struct AscendAntiQuantConfig {
  bool hasOffset, isTranspose;
  std::int32_t kDim = 1;
};

struct AscendQuantParam {
  std::uint32_t m, n, calCount, groupSize = 0;
};
using AscendDeQuantParam = AscendQuantParam;
using AscendAntiQuantParam = AscendQuantParam;

enum class DeQuantMode { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
struct DequantParams {
  std::uint32_t m, n, calCount;
};
struct AntiQuantShapeInfo {
  std::uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

}  // namespace AscendC

namespace ascsim::api {

enum class Quantiser : std::uint8_t {
  AscendQuant,
  AscendDequant,
  AscendAntiQuant,
  Quantize,
  Dequantize,
  AntiQuantize
};

struct QuantOperands {
  const LocalView* scratch;
  Typed dst, src, scale, offset{};
};

void quantise_by_policy(Quantiser call, QuantOperands operands, AscendC::QuantizeConfig config,
                        AscendC::QuantizeParams shape);
void quantise_by_policy(Quantiser call, const QuantOperands& operands, AscendC::QuantizeConfig config,
                        AscendC::AscendQuantParam shape);
/// `channels` is 0 if the scale is a scalar.
void ascend_quant(const QuantOperands& operands, std::uint32_t count, std::uint32_t channels,
                  std::uint32_t offsets, const AscendC::AscendQuantConfig& config);
void ascend_dequant(const QuantOperands& operands, AscendC::DequantParams shape, AscendC::DeQuantMode mode);
/// `scales` is the number of scales, or 0 if that is not known.
void ascend_antiquant(const QuantOperands& operands, std::uint32_t count, std::uint32_t k,
                      std::uint32_t scales, bool transposed);

/// The number of scales: from `shape`, else from a tensor's own shape, else its size.
template <class T>
ASCSIM_API std::uint32_t scale_count(const AscendC::LocalTensor<T>& tensor,
                                     const AscendC::AntiQuantShapeInfo& shape) {
  if (shape.scaleHeight * shape.scaleWidth != 0) return shape.scaleHeight * shape.scaleWidth;
  if (shape.offsetHeight * shape.offsetWidth != 0) return shape.offsetHeight * shape.offsetWidth;
  const AscendC::ShapeInfo own = tensor.GetShapeInfo();
  return own.shapeDim == 2 ? own.shape[0] * own.shape[1] : tensor.GetSize();
}

}  // namespace ascsim::api

namespace AscendC {

#define ASCSIM_TENSORS const LocalTensor<D>&dst, const LocalTensor<S>&src
#define ASCSIM_CALL(function, scratch, scale, offset, ...) \
  using namespace ascsim::api;                             \
  function({scratch, typed(dst), typed(src), typed(scale), offset}, __VA_ARGS__);
#define ASCSIM_BY_POLICY(Name, scratch, ...)                                                          \
  using namespace ascsim::api;                                                                        \
  quantise_by_policy(Quantiser::Name, {scratch, typed(dst), typed(src), typed(scale), typed(offset)}, \
                     __VA_ARGS__, params);

// AscendQuant has one set of overloads for int8_t results, and one for any type.
#define ASCSIM_TO_INT8 \
  template <class S, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
#define ASCSIM_TO_ANY template <class D, class S, bool isReuseSource = false>
#define ASCSIM_ASCEND_QUANT(Template, D, config, scratch, ...)                                               \
  Template ASCSIM_API void AscendQuant(const LocalTensor<D>& dst, const LocalTensor<S>& src,                 \
                                       __VA_ARGS__ float scale, float offset,                                \
                                       std::uint32_t calCount){ASCSIM_CALL(                                  \
      ascend_quant, scratch, scale, typed(offset), calCount, 0, 0, config)} Template ASCSIM_API void         \
  AscendQuant(const LocalTensor<D>& dst, const LocalTensor<S>& src, __VA_ARGS__ float scale,                 \
              float offset){ASCSIM_CALL(ascend_quant, scratch, scale, typed(offset), src.GetSize(), 0, 0,    \
                                        config)} Template ASCSIM_API void                                    \
  AscendQuant(const LocalTensor<D>& dst, const LocalTensor<S>& src, __VA_ARGS__ const LocalTensor<S>& scale, \
              S offset, std::uint32_t scaleCount,                                                            \
              std::uint32_t calCount){ASCSIM_CALL(ascend_quant, scratch, scale, typed(offset), calCount,     \
                                                  scaleCount, scaleCount, config)} Template ASCSIM_API void  \
  AscendQuant(const LocalTensor<D>& dst, const LocalTensor<S>& src, __VA_ARGS__ const LocalTensor<S>& scale, \
              const LocalTensor<S>& offset, std::uint32_t scaleCount, std::uint32_t offsetCount,             \
              std::uint32_t calCount){ASCSIM_CALL(ascend_quant, scratch, scale, typed(offset), calCount,     \
                                                  scaleCount, offsetCount, config)} Template ASCSIM_API void \
  AscendQuant(const LocalTensor<D>& dst, const LocalTensor<S>& src, __VA_ARGS__ const LocalTensor<S>& scale, \
              S offset){ASCSIM_CALL(ascend_quant, scratch, scale, typed(offset), src.GetSize(),              \
                                    scale.GetSize(), scale.GetSize(), config)} Template ASCSIM_API void      \
  AscendQuant(const LocalTensor<D>& dst, const LocalTensor<S>& src, __VA_ARGS__ const LocalTensor<S>& scale, \
              const LocalTensor<S>& offset) {                                                                \
    ASCSIM_CALL(ascend_quant, scratch, scale, typed(offset), src.GetSize(), scale.GetSize(),                 \
                offset.GetSize(), config)                                                                    \
  }

#define ASCSIM_DEQUANT                                                                 \
  template <class D, class F, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW> \
  ASCSIM_API void AscendDequant
#define ASCSIM_INTEGERS const LocalTensor<D>&dst, const LocalTensor<std::int32_t>&src
#define ASCSIM_ANTIQUANT                        \
  template <class S, class D, bool isTranspose> \
  ASCSIM_API void AscendAntiQuant

#define ASCSIM_FORM(scratch, ...)                                                                            \
  template <const QuantizeConfig& config, class D, class S, class Scale, class Offset>                       \
  ASCSIM_API void Quantize(ASCSIM_TENSORS, __VA_ARGS__ const Scale& scale, const Offset& offset,             \
                           const QuantizeParams& params) {                                                   \
    ASCSIM_BY_POLICY(Quantize, scratch, config)                                                              \
  }                                                                                                          \
  template <const DequantizeConfig& config, class D, class S, class Scale, class Offset>                     \
  ASCSIM_API void Dequantize(ASCSIM_TENSORS, const Scale& scale, const Offset& offset,                       \
                             __VA_ARGS__ const QuantizeParams& params) {                                     \
    ASCSIM_BY_POLICY(Dequantize, scratch,                                                                    \
                     {config.policy, config.hasOffset, RoundMode::CAST_RINT, config.kDim})                   \
  }                                                                                                          \
  template <const AntiQuantizeConfig& config, class D, class S, class Scale, class Offset>                   \
  ASCSIM_API void AntiQuantize(ASCSIM_TENSORS, const Scale& scale, const Offset& offset,                     \
                               __VA_ARGS__ const QuantizeParams& params){ASCSIM_BY_POLICY(                   \
      AntiQuantize, scratch,                                                                                 \
      {config.policy, config.hasOffset, RoundMode::CAST_RINT,                                                \
       config.kDim})} ASCSIM_ASCEND_QUANT(ASCSIM_TO_INT8, std::int8_t, config, scratch, __VA_ARGS__)         \
      ASCSIM_ASCEND_QUANT(ASCSIM_TO_ANY, D, ASCEND_QUANT_DEFAULT_CFG, scratch,                               \
                          __VA_ARGS__) template <class D, class S, class F, bool isReuseSource,              \
                                                 const AscendQuantConfig& config,                            \
                                                 const QuantizePolicy& policy, class Offset>                 \
      ASCSIM_API void AscendQuant(ASCSIM_TENSORS, __VA_ARGS__ const LocalTensor<F>& scale,                   \
                                  const Offset& offset, const AscendQuantParam& params){                     \
          ASCSIM_BY_POLICY(AscendQuant, scratch,                                                             \
                           {policy, config.hasOffset, config.roundMode,                                      \
                            config.kDim})} ASCSIM_DEQUANT(ASCSIM_INTEGERS, const LocalTensor<F>& scale,      \
                                                          __VA_ARGS__ DequantParams params){                 \
          ASCSIM_CALL(ascend_dequant, scratch, scale, {}, params,                                            \
                      mode)} ASCSIM_DEQUANT(ASCSIM_INTEGERS, F scale, __VA_ARGS__ DequantParams params){     \
          ASCSIM_CALL(ascend_dequant, scratch, scale, {}, params,                                            \
                      mode)} ASCSIM_DEQUANT(ASCSIM_INTEGERS, const LocalTensor<F>& scale,                    \
                                            __VA_ARGS__ std::uint32_t calCount = UINT32_MAX) {               \
    ASCSIM_CALL(ascend_dequant, scratch, scale, {},                                                          \
                {1, src.GetSize(), calCount == UINT32_MAX ? scale.GetSize() : calCount}, mode)               \
  }                                                                                                          \
  template <class D, class S, class F, const AscendDeQuantConfig& config, const QuantizePolicy& policy>      \
  ASCSIM_API void AscendDequant(ASCSIM_TENSORS, const LocalTensor<F>& scale, const LocalTensor<F>& offset,   \
                                __VA_ARGS__ const AscendQuantParam& params){ASCSIM_BY_POLICY(                \
      AscendDequant, scratch,                                                                                \
      {policy, config.hasOffset, RoundMode::CAST_RINT,                                                       \
       config.kDim})} ASCSIM_ANTIQUANT(ASCSIM_TENSORS, const LocalTensor<D>& offset,                         \
                                       const LocalTensor<D>& scale, __VA_ARGS__ std::uint32_t k,             \
                                       const AntiQuantShapeInfo& shape = {}){ASCSIM_CALL(                    \
      ascend_antiquant, scratch, scale, typed(offset), src.GetSize(), k, scale_count(offset, shape),         \
      isTranspose)} ASCSIM_ANTIQUANT(ASCSIM_TENSORS, const LocalTensor<D>& scale,                            \
                                     __VA_ARGS__ std::uint32_t k, const AntiQuantShapeInfo& shape = {}){     \
      ASCSIM_CALL(ascend_antiquant, scratch, scale, {}, src.GetSize(), k, scale_count(scale, shape),         \
                  isTranspose)} ASCSIM_ANTIQUANT(ASCSIM_TENSORS, const LocalTensor<fp8_e8m0_t>& scale,       \
                                                 __VA_ARGS__ std::uint32_t k,                                \
                                                 const AntiQuantShapeInfo& = {}){ASCSIM_CALL(                \
      ascend_antiquant, scratch, scale, {}, dst.GetSize(), k, 0,                                             \
      isTranspose)} ASCSIM_ANTIQUANT(ASCSIM_TENSORS, D offset, D scale, __VA_ARGS__ std::uint32_t k,         \
                                     const AntiQuantShapeInfo& = {}){                                        \
      ASCSIM_CALL(ascend_antiquant, scratch, scale, typed(offset), src.GetSize(), k, 0,                      \
                  isTranspose)} ASCSIM_ANTIQUANT(ASCSIM_TENSORS, D scale, __VA_ARGS__ std::uint32_t k,       \
                                                 const AntiQuantShapeInfo& = {}) {                           \
    ASCSIM_CALL(ascend_antiquant, scratch, scale, {}, src.GetSize(), k, 0, isTranspose)                      \
  }                                                                                                          \
  template <class D, class S, class F, const AscendAntiQuantConfig& config, const QuantizePolicy& policy>    \
  ASCSIM_API void AscendAntiQuant(ASCSIM_TENSORS, const LocalTensor<F>& scale, const LocalTensor<F>& offset, \
                                  __VA_ARGS__ const AscendQuantParam& params) {                              \
    ASCSIM_BY_POLICY(AscendAntiQuant, scratch,                                                               \
                     {policy, config.hasOffset, RoundMode::CAST_RINT,                                        \
                      config.isTranspose ? 1 - config.kDim : config.kDim})                                   \
  }
ASCSIM_BOTH_FORMS(ASCSIM_FORM)
#undef ASCSIM_FORM
#undef ASCSIM_ANTIQUANT
#undef ASCSIM_INTEGERS
#undef ASCSIM_DEQUANT
#undef ASCSIM_ASCEND_QUANT
#undef ASCSIM_TO_ANY
#undef ASCSIM_TO_INT8
#undef ASCSIM_BY_POLICY
#undef ASCSIM_CALL
#undef ASCSIM_TENSORS

}  // namespace AscendC
