// LoadData: from L1 or GM to L0A and L0B.
#pragma once

#include "ascsim/api/data_copy.h"
#include "models/isa/cube/calls.h"

namespace AscendC {

struct LoadData2DParams {
  constexpr LoadData2DParams() {}
  constexpr LoadData2DParams(std::uint16_t start, std::uint8_t repeats, std::uint16_t stride, std::uint8_t id,
                             std::uint16_t gap, bool transposed, std::uint8_t backwards)
      : startIndex(start),
        dstGap(gap),
        srcStride(stride),
        ifTranspose(transposed),
        repeatTimes(repeats),
        sid(id),
        addrMode(backwards) {}

  std::uint16_t startIndex = 0, dstGap = 0, srcStride = 0;
  bool ifTranspose = false;
  std::uint8_t repeatTimes = 0, sid = 0, addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
  constexpr LoadData2DParamsV2() {}
  constexpr LoadData2DParamsV2(std::uint32_t m_start, std::uint32_t k_start, std::uint16_t m_step,
                               std::uint16_t k_step, std::int32_t src_stride, std::uint16_t dst_stride,
                               bool transposed, std::uint8_t id)
      : mStartPosition(m_start),
        kStartPosition(k_start),
        mStep(m_step),
        kStep(k_step),
        srcStride(src_stride),
        dstStride(dst_stride),
        ifTranspose(transposed),
        sid(id) {}

  std::uint32_t mStartPosition = 0, kStartPosition = 0;
  std::uint16_t mStep = 0, kStep = 0;
  std::int32_t srcStride = 0;
  std::uint16_t dstStride = 0;
  bool ifTranspose = false;
  std::uint8_t sid = 0;
};

struct LoadData2DMxParams {
  std::uint16_t xStartPosition = 0, yStartPosition = 0;
  std::uint8_t xStep = 0, yStep = 0;
  std::uint16_t srcStride = 0, dstStride = 0;

  constexpr LoadData2DMxParams() {}
  constexpr LoadData2DMxParams(std::uint16_t x, std::uint16_t y, std::uint8_t rows, std::uint8_t columns,
                               std::uint16_t src, std::uint16_t dst)
      : xStartPosition(x), yStartPosition(y), xStep(rows), yStep(columns), srcStride(src), dstStride(dst) {}
};

struct LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParams() {}
  constexpr LoadData2dTransposeParams(std::uint16_t start, std::uint8_t repeats, std::uint16_t stride,
                                      std::uint16_t gap, std::uint16_t fractal_gap,
                                      std::uint8_t backwards = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        dstGap(gap),
        dstFracGap(fractal_gap),
        addrMode(backwards) {}

  std::uint16_t startIndex = 0;
  std::uint8_t repeatTimes = 0;
  std::uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0;
  std::uint8_t addrMode = 0;
};

struct LoadData2dTransposeParamsV2 : LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParamsV2() {}
  constexpr LoadData2dTransposeParamsV2(std::uint16_t start, std::uint8_t repeats, std::uint16_t stride,
                                        std::uint16_t gap, std::uint16_t dst_fractal_gap,
                                        std::uint16_t src_fractal_gap, std::uint8_t backwards = 0)
      : LoadData2dTransposeParams(start, repeats, stride, gap, dst_fractal_gap, backwards),
        srcFracGap(src_fractal_gap) {}

  std::uint16_t srcFracGap = 0;
};

template <class T>
struct LoadData3DParamsV2 {
  constexpr LoadData3DParamsV2() {}
  constexpr LoadData3DParamsV2(const std::uint8_t padding[4], std::uint16_t height, std::uint16_t width,
                               std::uint16_t channels, std::uint16_t k_extent, std::uint16_t m_extent,
                               std::uint16_t k_start, std::uint16_t m_start, std::uint8_t stride_w,
                               std::uint8_t stride_h, std::uint8_t filter_w, std::uint8_t filter_h,
                               std::uint8_t dilation_w, std::uint8_t dilation_h, bool transposed,
                               bool small_k, T value, bool wide_w = false, bool wide_h = false,
                               bool right_map = false)
      : padList{padding[0], padding[1], padding[2], padding[3]},
        l1H(height),
        l1W(width),
        channelSize(channels),
        kExtension(k_extent),
        mExtension(m_extent),
        kStartPt(k_start),
        mStartPt(m_start),
        strideW(stride_w),
        strideH(stride_h),
        filterW(filter_w),
        filterH(filter_h),
        dilationFilterW(dilation_w),
        dilationFilterH(dilation_h),
        enTranspose(transposed),
        enSmallK(small_k),
        padValue(value),
        filterSizeW(wide_w),
        filterSizeH(wide_h),
        fMatrixCtrl(right_map) {}

  std::uint8_t padList[4] = {};
  std::uint16_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
  std::uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
  bool enTranspose = false, enSmallK = false;
  T padValue{};
  bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

struct LoadData3DParamsV2Pro {
  constexpr LoadData3DParamsV2Pro() {}
  constexpr LoadData3DParamsV2Pro(std::uint16_t channels, bool transposed, bool small_k, bool wide_w,
                                  bool wide_h, bool right_map, std::uint64_t extents, std::uint64_t filter)
      : channelSize(channels),
        enTranspose(transposed),
        enSmallK(small_k),
        filterSizeW(wide_w),
        filterSizeH(wide_h),
        fMatrixCtrl(right_map),
        extConfig(extents),
        filterConfig(filter) {}

  std::uint16_t channelSize = 0;
  bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
  std::uint64_t extConfig = 0, filterConfig = 0x0101'0101'0101;
};

struct LoadDataRepeatParam {
  constexpr LoadDataRepeatParam() {}
  constexpr LoadDataRepeatParam(std::uint16_t stride, std::uint8_t repeats, std::uint8_t along_k,
                                std::uint16_t dst_stride = 0)
      : repeatStride(stride), repeatTime(repeats), repeatMode(along_k), dstStride(dst_stride) {}

  std::uint16_t repeatStride = 0;
  std::uint8_t repeatTime = 1, repeatMode = 0;
  std::uint16_t dstStride = 0;
};
using LoadDataRepeatParamWithStride = LoadDataRepeatParam;

struct IsResetLoad3dConfig {
  bool isSetFMatrix = true, isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{};

enum class FmatrixMode : std::uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

ASCSIM_API void SetFmatrix(std::uint16_t l1H, std::uint16_t l1W, const std::uint8_t padList[4],
                           const FmatrixMode& mode) {
  ascsim::isa::cube::set_feature_map({l1H, l1W, {padList[0], padList[1], padList[2], padList[3]}},
                                     mode == FmatrixMode::FMATRIX_RIGHT);
}

ASCSIM_API void Load3DSetFMatrixCal(std::uint16_t l1H, std::uint16_t l1W, const std::uint8_t padList[4]) {
  SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}

template <class T>
ASCSIM_API void SetLoadDataPaddingValue(T padValue) {
  ascsim::isa::cube::set_load_padding(ascsim::scalar_bits(padValue));
}

ASCSIM_API void SetLoadDataBoundary(std::uint32_t boundaryValue) {
  ascsim::isa::cube::set_load_boundary(boundaryValue);
}

ASCSIM_API void SetLoadDataRepeat(const LoadDataRepeatParam& p) {
  ascsim::isa::cube::set_load_repeats({p.repeatStride, p.repeatTime, p.repeatMode != 0, p.dstStride});
}

ASCSIM_API void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& params) {
  SetLoadDataRepeat(params);
}

}  // namespace AscendC

namespace ascsim::api {

ASCSIM_API isa::cube::Load2d shape_of(const AscendC::LoadData2DParams& p) {
  return {p.startIndex, p.repeatTimes, p.srcStride, p.dstGap, p.ifTranspose, p.addrMode != 0};
}

ASCSIM_API isa::cube::LoadTile shape_of(const AscendC::LoadData2DParamsV2& p) {
  return {p.mStartPosition, p.kStartPosition, p.mStep, p.kStep, p.srcStride, p.dstStride, p.ifTranspose};
}

ASCSIM_API isa::cube::Load2d shape_of(const AscendC::LoadData2dTransposeParams& p,
                                      std::int32_t src_fractal_gap) {
  return {p.startIndex,    p.repeatTimes, p.srcStride,  p.dstGap,       true,
          p.addrMode != 0, true,          p.dstFracGap, src_fractal_gap};
}

template <class T>
ASCSIM_API void load_3d(isa::UbRef dst, isa::UbRef src, DType type, const AscendC::LoadData3DParamsV2<T>& p,
                        AscendC::IsResetLoad3dConfig config, bool with_stride) {
  if (config.isSetFMatrix) AscendC::SetFmatrix(p.l1H, p.l1W, p.padList, AscendC::FmatrixMode::FMATRIX_LEFT);
  if (config.isSetPadding) AscendC::SetLoadDataPaddingValue(p.padValue);
  isa::cube::load(
      dst, src, type,
      isa::cube::Load3d{p.channelSize, p.kExtension, p.mExtension, p.kStartPt, p.mStartPt, p.strideW,
                        p.strideH, p.filterW + 256U * p.filterSizeW, p.filterH + 256U * p.filterSizeH,
                        p.dilationFilterW, p.dilationFilterH, p.enTranspose, p.fMatrixCtrl, with_stride});
}

}  // namespace ascsim::api

namespace AscendC {

#define ASCSIM_OPERANDS dst.place(), src.place(), ascsim::api::moved_as<T>

#define ASCSIM_LOAD_2D(Source, Params)                                                              \
  template <class T>                                                                                \
  ASCSIM_API void LoadData(const LocalTensor<T>& dst, const Source<T>& src, const Params& params) { \
    ascsim::isa::cube::load(ASCSIM_OPERANDS, ascsim::api::shape_of(params));                        \
  }
ASCSIM_LOAD_2D(LocalTensor, LoadData2DParams)
ASCSIM_LOAD_2D(GlobalTensor, LoadData2DParams)
ASCSIM_LOAD_2D(LocalTensor, LoadData2DParamsV2)
ASCSIM_LOAD_2D(GlobalTensor, LoadData2DParamsV2)
#undef ASCSIM_LOAD_2D

template <class T, class U = T, class Scale>
ASCSIM_API void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src,
                         const LocalTensor<Scale>& srcMx, const LoadData2DParamsV2& params,
                         const LoadData2DMxParams& mx) {
  ascsim::isa::cube::load(ASCSIM_OPERANDS, ascsim::api::shape_of(params));
  ascsim::isa::cube::load_scales(
      dst.place(), srcMx.place(),
      {mx.xStartPosition, mx.yStartPosition, mx.xStep, mx.yStep, mx.srcStride, mx.dstStride});
}

template <class T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
ASCSIM_API void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                         const LoadData3DParamsV2<U>& params) {
  ascsim::api::load_3d(ASCSIM_OPERANDS, params, config, false);
}

template <class T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
ASCSIM_API void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                   const LoadData3DParamsV2<U>& params) {
  ascsim::api::load_3d(ASCSIM_OPERANDS, params, config, true);
}

template <class T, class Params, std::enable_if_t<std::is_same_v<Params, LoadData3DParamsV2Pro>, int> = 0>
ASCSIM_API void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& p) {
  const std::uint8_t unused[4] = {};
  const std::uint64_t extents = p.extConfig;
  const std::uint64_t filter = p.filterConfig;
  const LoadData3DParamsV2<int> unpacked(unused, 0, 0, p.channelSize, extents, extents >> 16, extents >> 32,
                                         extents >> 48, filter, filter >> 8, filter >> 16, filter >> 24,
                                         filter >> 32, filter >> 40, p.enTranspose, p.enSmallK, 0,
                                         p.filterSizeW, p.filterSizeH, p.fMatrixCtrl);
  ascsim::api::load_3d(ASCSIM_OPERANDS, unpacked, {false, false}, false);
}

template <class T>
ASCSIM_API void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                      const LoadData2dTransposeParams& params) {
  ascsim::isa::cube::load(ASCSIM_OPERANDS, ascsim::api::shape_of(params, -1));
}

template <class T, class Params,
          std::enable_if_t<std::is_same_v<Params, LoadData2dTransposeParamsV2>, int> = 0>
ASCSIM_API void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                      const Params& params) {
  ascsim::isa::cube::load(ASCSIM_OPERANDS, ascsim::api::shape_of(params, params.srcFracGap));
}

template <class T = std::int8_t, class U = std::uint8_t>
ASCSIM_API void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                   const LocalTensor<U>& idx, const LoadData2DParams& params) {
  ascsim::isa::cube::load_sparse(dst.place(), src.place(), idx.place(), params.startIndex,
                                 params.repeatTimes);
}

#undef ASCSIM_OPERANDS

}  // namespace AscendC
