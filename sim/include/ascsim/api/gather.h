// Gather, Gatherb and Scatter. Offsets count bytes. A `Mask` is a number of lanes or an array of mask bits.
#pragma once

#include <cstdint>

#include "ascsim/api/copy.h"
#include "models/isa/rearrange/gather.h"

namespace AscendC {

struct GatherRepeatParams : ascsim::api::RetiredRepeatParams {
  constexpr GatherRepeatParams() = default;
  ASCSIM_API constexpr GatherRepeatParams(std::int64_t dst_block, std::int64_t dst_repeat)
      : dstBlkStride(ascsim::api::narrow<decltype(dstBlkStride)>("dstBlkStride", dst_block)),
        dstRepStride(ascsim::api::narrow<std::uint8_t>("dstRepStride", dst_repeat)) {}

  std::uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
  std::uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
};

template <class T>
ASCSIM_API void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                       const LocalTensor<std::uint32_t>& srcOffset, std::uint32_t srcBaseAddr,
                       std::uint32_t count) {
  using ascsim::api::ref;
  ascsim::isa::gather(ascsim::dtype_of<PrimT<T>>, {ref(dst)}, {ref(src), ref(srcOffset), srcBaseAddr},
                      ascsim::isa::Extent::first(count));
}

template <class T, class Mask>
ASCSIM_API void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                       const LocalTensor<std::uint32_t>& srcOffset, std::uint32_t srcBaseAddr, Mask mask,
                       std::int64_t repeatTime, std::uint16_t dstRepStride) {
  using ascsim::api::ref;
  ascsim::isa::gather(ascsim::dtype_of<PrimT<T>>, {ref(dst), 1, dstRepStride},
                      {ref(src), ref(srcOffset), srcBaseAddr}, ascsim::isa::Extent::masked(mask, repeatTime));
}

template <class T>
ASCSIM_API void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LocalTensor<std::uint32_t>& offset, std::int64_t repeatTime,
                        const GatherRepeatParams& params) {
  using ascsim::api::ref;
  ascsim::isa::gather_blocks(ascsim::dtype_of<PrimT<T>>, {ref(dst), params.dstBlkStride, params.dstRepStride},
                             {ref(src), ref(offset)}, repeatTime);
}

template <class T>
ASCSIM_API void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LocalTensor<std::uint32_t>& dstOffset, std::uint32_t dstBaseAddr,
                        std::uint32_t count) {
  using ascsim::api::ref;
  ascsim::isa::scatter(ascsim::dtype_of<PrimT<T>>, {ref(dst), ref(dstOffset), dstBaseAddr}, {ref(src)},
                       ascsim::isa::Extent::first(count));
}

template <class T, class Mask>
ASCSIM_API void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LocalTensor<std::uint32_t>& dstOffset, std::uint32_t dstBaseAddr, Mask mask,
                        std::int64_t repeatTime, std::int64_t srcRepStride) {
  using ascsim::api::ref;
  ascsim::isa::scatter(ascsim::dtype_of<PrimT<T>>, {ref(dst), ref(dstOffset), dstBaseAddr},
                       {ref(src), 1, ascsim::api::narrow<std::uint8_t>("srcRepStride", srcRepStride)},
                       ascsim::isa::Extent::masked(mask, repeatTime));
}

}  // namespace AscendC
