// Transpose, TransDataTo5HD, Interleave and DeInterleave.
#pragma once

#include <cstdint>

#include "ascsim/api/narrow.h"
#include "ascsim/api/tensor.h"
#include "models/isa/rearrange/transpose.h"

namespace AscendC {

inline constexpr std::int32_t NCHW_CONV_ADDR_LIST_SIZE = ascsim::isa::kTransposedBlocks;

enum class TransposeType : std::uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_NZ2ND_0213,
  TRANSPOSE_NZ2NZ_0213,
  TRANSPOSE_NZ2NZ_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITHOUT_N,
  TRANSPOSE_NZ2NZ_012_WITHOUT_N,
  TRANSPOSE_ND2ND_ONLY,
  TRANSPOSE_ND_UB_GM,
  TRANSPOSE_GRAD_ND_UB_GM,
  TRANSPOSE_ND2ND_B16 = static_cast<std::uint8_t>(ascsim::isa::TransposeKind::matrix),
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW,
  TRANSPOSE_ND2ND_021,
  TRANSPOSE_ND2ND_102,
  TRANSPOSE_ND2ND_210,
  TRANSPOSE_ND2NZ_WITH_INTLV,
};

struct TransposeParamsExt {
  constexpr TransposeParamsExt() = default;
  constexpr TransposeParamsExt(std::uint16_t n, std::uint16_t c, std::uint16_t h, std::uint16_t w,
                               TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

  std::uint16_t nSize = 0;
  std::uint16_t cSize = 0;
  std::uint16_t hSize = 0;
  std::uint16_t wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct TransDataTo5HDParams {
  constexpr TransDataTo5HDParams() = default;
  ASCSIM_API constexpr TransDataTo5HDParams(bool dst_high_half, bool src_high_half, std::int64_t repeats,
                                            std::uint16_t dst_stride, std::uint16_t src_stride)
      : dstHighHalf(dst_high_half),
        srcHighHalf(src_high_half),
        repeatTimes(
            ascsim::api::narrow<decltype(repeatTimes)>("repeatTimes", repeats, ascsim::Severity::error)),
        dstRepStride(dst_stride),
        srcRepStride(src_stride) {}

  bool dstHighHalf = false;
  bool srcHighHalf = false;
  std::uint8_t repeatTimes = 1;
  std::uint16_t dstRepStride = 0;
  std::uint16_t srcRepStride = 0;
};

}  // namespace AscendC

namespace ascsim::api {

template <class T>
ASCSIM_API isa::BlockTransposeArgs block_transpose_args(const AscendC::TransDataTo5HDParams& params) {
  return {dtype_of<AscendC::PrimT<T>>, params.dstHighHalf,  params.srcHighHalf,
          params.repeatTimes,          params.dstRepStride, params.srcRepStride};
}

}  // namespace ascsim::api

namespace AscendC {

template <class T>
ASCSIM_API void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  ascsim::isa::transpose(ascsim::dtype_of<PrimT<T>>, ascsim::api::ref(dst), ascsim::api::ref(src));
}

template <class T>
ASCSIM_API void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LocalTensor<std::uint8_t>& sharedTmpBuffer,
                          const TransposeParamsExt& params) {
  using ascsim::api::ref;
  ascsim::isa::transpose(ascsim::dtype_of<PrimT<T>>, ref(dst), ref(src), ref(sharedTmpBuffer),
                         static_cast<ascsim::isa::TransposeKind>(params.transposeType),
                         {params.nSize, params.cSize, params.hSize, params.wSize});
}

template <class T>
ASCSIM_API void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                               const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE],
                               const TransDataTo5HDParams& params) {
  ascsim::isa::UbRef dst[NCHW_CONV_ADDR_LIST_SIZE];
  ascsim::isa::UbRef src[NCHW_CONV_ADDR_LIST_SIZE];
  for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    dst[i] = ascsim::api::ref(dstList[i]);
    src[i] = ascsim::api::ref(srcList[i]);
  }
  ascsim::isa::transpose_blocks(ascsim::api::block_transpose_args<T>(params), dst, src);
}

template <class T>
ASCSIM_API void TransDataTo5HD(const std::uint64_t dstList[NCHW_CONV_ADDR_LIST_SIZE],
                               const std::uint64_t srcList[NCHW_CONV_ADDR_LIST_SIZE],
                               const TransDataTo5HDParams& params) {
  ascsim::isa::transpose_blocks(ascsim::api::block_transpose_args<T>(params), dstList, srcList);
}

template <class T>
ASCSIM_API void TransDataTo5HD(const LocalTensor<std::uint64_t>& dst, const LocalTensor<std::uint64_t>& src,
                               const TransDataTo5HDParams& params) {
  ascsim::isa::transpose_blocks(ascsim::api::block_transpose_args<T>(params), ascsim::api::ref(dst),
                                ascsim::api::ref(src));
}

template <class T>
ASCSIM_API void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                           const LocalTensor<T>& src1, std::int32_t count) {
  using ascsim::api::ref;
  ascsim::isa::interleave(ascsim::dtype_of<PrimT<T>>, ref(dst0), ref(dst1), ref(src0), ref(src1), count);
}

template <class T>
ASCSIM_API void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,
                             const LocalTensor<T>& src0, const LocalTensor<T>& src1, std::int32_t count) {
  using ascsim::api::ref;
  ascsim::isa::deinterleave(ascsim::dtype_of<PrimT<T>>, ref(dst0), ref(dst1), ref(src0), ref(src1), count);
}

template <class T>
ASCSIM_API void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,
                             const LocalTensor<T>& src, std::int32_t srcCount) {
  using ascsim::api::ref;
  ascsim::isa::deinterleave(ascsim::dtype_of<PrimT<T>>, ref(dst0), ref(dst1), ref(src), srcCount);
}

}  // namespace AscendC
