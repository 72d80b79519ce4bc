// The high-level Broadcast: repeats a tensor along the axes on which its extent is 1.
#pragma once

#include <cstdint>

#include "ascsim/api/tensor.h"
#include "models/isa/rearrange/copy.h"

namespace AscendC {

struct BroadcastTiling {
  std::uint32_t rank = 0;
  std::uint32_t dstShape[ascsim::isa::kMaxBroadcastRank] = {};
  std::uint32_t srcShape[ascsim::isa::kMaxBroadcastRank] = {};
};

}  // namespace AscendC

namespace ascsim::api {

struct BroadcastArgs {
  DType type = DType::none;
  isa::UbRef dst;
  isa::UbRef src;
  const std::uint32_t* dst_shape = nullptr;
  const std::uint32_t* src_shape = nullptr;
};

/// With a null `scratch` it works in the UB that has not been handed out.
void broadcast(const BroadcastArgs& args, std::uint32_t rank, std::uint32_t axis, const LocalView* scratch);

/// `fixed_rank` is -1 unless the caller's template arguments state the rank.
void plan_broadcast(std::int32_t fixed_rank, std::uint32_t rank, const std::uint32_t* dst_shape,
                    const std::uint32_t* src_shape, bool padded_rows, AscendC::BroadcastTiling& tiling);
/// `fixed` is null unless the template arguments state extents; 0 leaves one open.
void check_fixed_shape(const char* name, const std::uint32_t* fixed, const std::uint32_t* shape,
                       const AscendC::BroadcastTiling& tiling);
void broadcast(const BroadcastArgs& args, std::int32_t fixed_rank, const AscendC::BroadcastTiling* tiling);

template <class T>
ASCSIM_API BroadcastArgs broadcast_args(const AscendC::LocalTensor<T>& dst,
                                        const AscendC::LocalTensor<T>& src, const std::uint32_t* dst_shape,
                                        const std::uint32_t* src_shape) {
  return {dtype_of<AscendC::PrimT<T>>, ref(dst), ref(src), dst_shape, src_shape};
}

}  // namespace ascsim::api

namespace AscendC {

template <class T, std::int32_t dim, std::int32_t axis, bool isReuseSource = false>
ASCSIM_API void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const std::uint32_t dstShape[dim], const std::uint32_t srcShape[dim],
                          const LocalTensor<std::uint8_t>& sharedTmpBuffer) {
  ascsim::api::broadcast(ascsim::api::broadcast_args(dst, src, dstShape, srcShape), dim, axis,
                         &sharedTmpBuffer.view());
}

template <class T, std::int32_t dim, std::int32_t axis, bool isReuseSource = false>
ASCSIM_API void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const std::uint32_t dstShape[dim], const std::uint32_t srcShape[dim]) {
  ascsim::api::broadcast(ascsim::api::broadcast_args(dst, src, dstShape, srcShape), dim, axis, nullptr);
}

template <class T, int constRank = -1, std::uint32_t* constDstShape = nullptr,
          std::uint32_t* constSrcShape = nullptr>
ASCSIM_API void GetBroadcastTilingInfo(std::uint32_t rank, const std::uint32_t* dstShape,
                                       const std::uint32_t* srcShape, bool srcInnerPad,
                                       BroadcastTiling& tiling) {
  ascsim::api::plan_broadcast(constRank, rank, dstShape, srcShape, srcInnerPad, tiling);
  ascsim::api::check_fixed_shape("constDstShape", constDstShape, dstShape, tiling);
  ascsim::api::check_fixed_shape("constSrcShape", constSrcShape, srcShape, tiling);
}

template <class T, int constRank = -1, std::uint32_t* constDstShape = nullptr,
          std::uint32_t* constSrcShape = nullptr, bool constSrcInnerPad = false>
ASCSIM_API void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const std::uint32_t* dstShape,
                          const std::uint32_t* srcShape, BroadcastTiling* tiling) {
  ascsim::api::broadcast(ascsim::api::broadcast_args(dst, src, dstShape, srcShape), constRank, tiling);
  ascsim::api::check_fixed_shape("constDstShape", constDstShape, dstShape, *tiling);
  ascsim::api::check_fixed_shape("constSrcShape", constSrcShape, srcShape, *tiling);
}

/// The old name.
template <class T, std::int32_t dim, std::int32_t axis, bool isReuseSource = false, class... Scratch>
ASCSIM_API void BroadCast(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const std::uint32_t dstShape[dim], const std::uint32_t srcShape[dim],
                          const Scratch&... sharedTmpBuffer) {
  Broadcast<T, dim, axis, isReuseSource>(dst, src, dstShape, srcShape, sharedTmpBuffer...);
}

}  // namespace AscendC
