// High-level changes of layout: Pad, UnPad, Transpose and TransData.
#pragma once

#include "ascsim/api/std.h"
#include "ascsim/api/transpose.h"
#include "ascsim/api/typed.h"
#include "kernel_tiling/tensor.h"

namespace AscendC {

struct PadParams {
  std::uint16_t leftPad = 0, rightPad = 0;
  std::int32_t padValue = 0;
};
struct UnPadParams {
  std::uint16_t leftPad = 0, rightPad = 0;
};
template <class T, class U>
struct TransDataParams {
  T srcLayout;
  U dstLayout;
};

}  // namespace AscendC

namespace ascsim::api {

struct VolumeShape {
  std::int64_t n, c, d, h, w;
};

void pad(Typed dst, Typed src, const LocalView* scratch, AscendC::PadParams params, const PadTiling& tiling);
void unpad(Typed dst, Typed src, AscendC::UnPadParams params, const UnPadTiling& tiling);
void transpose(Typed dst, Typed src, const LocalView* scratch, AscendC::TransposeType kind,
               const ConfusionTransposeTiling& tiling);
void trans_data(Typed dst, Typed src, const LocalView* scratch, AscendC::TransDataConfig config,
                VolumeShape shape, std::size_t other_rank);

template <class Layout>
ASCSIM_API std::size_t rank_of(const Layout& layout) {
  return std::apply([](auto... extent) { return sizeof...(extent); }, layout.GetShape());
}

/// The extents of whichever side is NCDHW.
template <bool is_source, class Params>
ASCSIM_API VolumeShape volume_shape(const Params& params) {
  const auto extents = [](auto... extent) { return VolumeShape{static_cast<std::int64_t>(extent)...}; };
  if constexpr (is_source) {
    return std::apply(extents, params.srcLayout.GetShape());
  } else {
    return std::apply(extents, params.dstLayout.GetShape());
  }
}

}  // namespace ascsim::api

namespace AscendC {

#define ASCSIM_FORM(scratch, ...)                                                                        \
  template <class T>                                                                                     \
  ASCSIM_API void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& params,     \
                      __VA_ARGS__ const PadTiling& tiling) {                                             \
    ascsim::api::pad(ascsim::api::typed(dst), ascsim::api::typed(src), scratch, params, tiling);         \
  }                                                                                                      \
  template <class T>                                                                                     \
  ASCSIM_API void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& params, \
                        [[maybe_unused]] __VA_ARGS__ const UnPadTiling& tiling) {                        \
    ascsim::api::unpad(ascsim::api::typed(dst), ascsim::api::typed(src), params, tiling);                \
  }                                                                                                      \
  template <class T>                                                                                     \
  ASCSIM_API void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,                        \
                            __VA_ARGS__ TransposeType transposeType,                                     \
                            const ConfusionTransposeTiling& tiling) {                                    \
    ascsim::api::transpose(ascsim::api::typed(dst), ascsim::api::typed(src), scratch, transposeType,     \
                           tiling);                                                                      \
  }                                                                                                      \
  template <const TransDataConfig& config, class T, class U, class S>                                    \
  ASCSIM_API void TransData(const LocalTensor<T>& dst, const LocalTensor<T>& src,                        \
                            __VA_ARGS__ const TransDataParams<U, S>& params) {                           \
    using namespace ascsim::api;                                                                         \
    trans_data(                                                                                          \
        typed(dst), typed(src), scratch, config,                                                         \
        volume_shape<config.srcFormat == DataFormat::NCDHW>(params),                                     \
        config.srcFormat == DataFormat::NCDHW ? rank_of(params.dstLayout) : rank_of(params.srcLayout));  \
  }
ASCSIM_BOTH_FORMS(ASCSIM_FORM)
#undef ASCSIM_FORM

/// The old name.
template <class T, class... Rest>
ASCSIM_API void ConfusionTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                   const Rest&... rest) {
  Transpose(dst, src, rest...);
}

}  // namespace AscendC
