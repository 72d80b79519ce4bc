// Copy, Brcb and GatherMask. A `Mask` is a number of lanes or an array of mask bits.
#pragma once

#include <cstdint>

#include "ascsim/api/repeat_params.h"
#include "ascsim/api/tensor.h"
#include "models/isa/rearrange/copy.h"
#include "models/isa/rearrange/gather_mask.h"

namespace ascsim::api {

/// The fields that Brcb and Gatherb still declare and no longer read.
struct RetiredRepeatParams {
  std::uint32_t blockNumber = AscendC::DEFAULT_BLK_NUM;
  std::uint8_t src0BlkStride = AscendC::DEFAULT_BLK_STRIDE;
  std::uint8_t src1BlkStride = AscendC::DEFAULT_BLK_STRIDE;
  std::uint8_t src0RepStride = AscendC::DEFAULT_REPEAT_STRIDE;
  std::uint8_t src1RepStride = AscendC::DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
};

}  // namespace ascsim::api

namespace AscendC {

struct CopyRepeatParams {
  constexpr CopyRepeatParams() = default;
  constexpr CopyRepeatParams(std::uint16_t dst_block, std::uint16_t src_block, std::uint16_t dst_repeat,
                             std::uint16_t src_repeat)
      : dstStride(dst_block), srcStride(src_block), dstRepeatSize(dst_repeat), srcRepeatSize(src_repeat) {}

  std::uint16_t dstStride = 0;
  std::uint16_t srcStride = 0;
  std::uint16_t dstRepeatSize = DEFAULT_REPEAT_STRIDE;
  std::uint16_t srcRepeatSize = DEFAULT_REPEAT_STRIDE;
};

struct BrcbRepeatParams : ascsim::api::RetiredRepeatParams {
  constexpr BrcbRepeatParams() = default;
  constexpr BrcbRepeatParams(std::uint16_t dst_block, std::uint16_t dst_repeat)
      : dstBlkStride(dst_block), dstRepStride(dst_repeat) {}

  std::uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
  std::uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
};

struct GatherMaskParams {
  constexpr GatherMaskParams() = default;
  ASCSIM_API constexpr GatherMaskParams(std::int64_t src0_block, std::int64_t repeats,
                                        std::int64_t src0_repeat, std::int64_t src1_repeat)
      : src0BlockStride(ascsim::api::narrow<decltype(src0BlockStride)>("src0BlockStride", src0_block)),
        repeatTimes(
            ascsim::api::narrow<decltype(repeatTimes)>("repeatTimes", repeats, ascsim::Severity::error)),
        src0RepeatStride(ascsim::api::narrow<decltype(src0RepeatStride)>("src0RepeatStride", src0_repeat)),
        src1RepeatStride(ascsim::api::narrow<decltype(src1RepeatStride)>("src1RepeatStride", src1_repeat)) {}

  std::uint8_t src0BlockStride = DEFAULT_BLK_STRIDE;
  std::uint16_t repeatTimes = 0;
  std::uint16_t src0RepeatStride = DEFAULT_REPEAT_STRIDE;
  std::uint8_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;
};

/// Reserved: it changes nothing.
enum class GatherMaskMode : std::uint8_t { VERSION_V1, VERSION_V2 };
inline constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

template <class T, bool isSetMask = true, class Mask>
ASCSIM_API void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask, std::int64_t repeatTime,
                     const CopyRepeatParams& params) {
  ascsim::isa::copy(ascsim::dtype_of<PrimT<T>>,
                    {ascsim::api::ref(dst), params.dstStride, params.dstRepeatSize},
                    {ascsim::api::ref(src), params.srcStride, params.srcRepeatSize},
                    ascsim::isa::Extent::masked(mask, repeatTime, isSetMask));
}

template <class T, bool isSetMask = true>
ASCSIM_API void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, std::uint32_t count) {
  ascsim::isa::copy(ascsim::dtype_of<PrimT<T>>, {ascsim::api::ref(dst)}, {ascsim::api::ref(src)},
                    ascsim::isa::Extent::first(count));
}

template <class T>
ASCSIM_API void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, std::int64_t repeatTime,
                     const BrcbRepeatParams& params) {
  ascsim::isa::brcb(ascsim::dtype_of<PrimT<T>>,
                    {ascsim::api::ref(dst), params.dstBlkStride, params.dstRepStride}, ascsim::api::ref(src),
                    repeatTime);
}

}  // namespace AscendC

namespace ascsim::api {

template <class T>
ASCSIM_API isa::GatherMaskArgs gather_mask_args(const AscendC::LocalTensor<T>& dst,
                                                const AscendC::LocalTensor<T>& src, bool counter_mode,
                                                std::uint32_t count,
                                                const AscendC::GatherMaskParams& params) {
  return {dtype_of<AscendC::PrimT<T>>,
          ref(dst),
          {ref(src), params.src0BlockStride, params.src0RepeatStride},
          counter_mode,
          count,
          params.repeatTimes};
}

}  // namespace ascsim::api

namespace AscendC {

template <class T, class U, GatherMaskMode mode = defaultGatherMaskMode>
ASCSIM_API void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                           const LocalTensor<U>& src1Pattern, bool reduceMode, std::uint32_t mask,
                           const GatherMaskParams& params, std::uint64_t& rsvdCnt) {
  ascsim::isa::gather_mask(ascsim::api::gather_mask_args(dst, src0, reduceMode, mask, params),
                           ascsim::api::ref(src1Pattern), ascsim::dtype_of<PrimT<U>>,
                           params.src1RepeatStride);
  rsvdCnt = ascsim::isa::finish_gather_mask();
}

template <class T, GatherMaskMode mode = defaultGatherMaskMode>
ASCSIM_API void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, std::uint8_t src1Pattern,
                           bool reduceMode, std::uint32_t mask, const GatherMaskParams& params,
                           std::uint64_t& rsvdCnt) {
  ascsim::isa::gather_mask(ascsim::api::gather_mask_args(dst, src0, reduceMode, mask, params), src1Pattern);
  rsvdCnt = ascsim::isa::finish_gather_mask();
}

}  // namespace AscendC
