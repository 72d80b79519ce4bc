// Loads and stores between UB and registers, and the barrier that orders them.
#pragma once

#include "ascsim/api/reg/registers.h"
#include "models/isa/reg/indexed.h"
#include "models/isa/reg/transfer.h"
#include "models/isa/reg/unaligned.h"

namespace AscendC::Reg {

using ascsim::isa::reg::LoadDist;
using ascsim::isa::reg::MaskDist;
using ascsim::isa::reg::MemType;
using ascsim::isa::reg::StoreDist;

enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };

}  // namespace AscendC::Reg

namespace ascsim::api {

template <class T>
ASCSIM_API T* plus_bytes(T* pointer, std::int64_t bytes) {
  return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(pointer) + bytes);
}

/// The address of an access that has a stride: before the step if it updates the pointer, else after.
template <AscendC::Reg::PostLiteral postMode, bool normalIsDocumented = false, class T>
ASCSIM_API T* post_step(T*& pointer, std::int64_t bytes) {
  T* const before = pointer;
  if constexpr (postMode == AscendC::Reg::PostLiteral::POST_MODE_UPDATE) {
    pointer = plus_bytes(before, bytes);
    return before;
  } else {
    if (!normalIsDocumented && bytes != 0) isa::reg::warn_of_normal_mode();
    return plus_bytes(before, bytes);
  }
}

template <class T>
inline constexpr std::int64_t kBytesOf = sizeof(T);

/// Checks the bytes by which an aligned access of this distribution moves its address, and returns them.
template <auto dist>
ASCSIM_API std::int64_t aligned_step(std::int64_t bytes) {
  if (bytes % kBlockBytes != 0) isa::reg::check_step(dist, bytes);
  return bytes;
}

template <class U>
ASCSIM_API void require_single([[maybe_unused]] const char* form) {
  if constexpr (U::REG_NUM == 2) isa::reg::report_pair(form);
}

}  // namespace ascsim::api

namespace AscendC::Reg {

template <MemType src, MemType dst>
ASCSIM_API void LocalMemBar() {
  ascsim::isa::reg::local_barrier(src, dst);
}

// Aligned loads of one register.

template <class T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, class U>
ASCSIM_API void LoadAlign(U& dstReg, T* srcAddr) {
  ascsim::isa::reg::load(ascsim::api::shape_of<DefaultType, U>(), dist, dstReg.reg, srcAddr);
}

template <class T = DefaultType, PostLiteral postMode, LoadDist dist = LoadDist::DIST_NORM, class U>
ASCSIM_API void LoadAlign(U& dstReg, T*& srcAddr, std::int32_t postUpdateStride) {
  LoadAlign<T, dist>(
      dstReg, ascsim::api::post_step<postMode>(
                  srcAddr, ascsim::api::aligned_step<dist>(postUpdateStride * ascsim::api::kBytesOf<T>)));
}

template <class T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, class U, class = typename U::ActualT>
ASCSIM_API void LoadAlign(U& dstReg, T* srcAddr, AddrReg offset) {
  ascsim::api::require_single<U>("Reg::LoadAlign with an AddrReg");
  LoadAlign<T, dist>(dstReg,
                     ascsim::api::plus_bytes(srcAddr, ascsim::api::aligned_step<dist>(offset.offset_bytes)));
}

// Aligned loads of even and odd elements into two registers.

template <class T = DefaultType, LoadDist dist, class U>
ASCSIM_API void LoadAlign(U& dstReg0, U& dstReg1, T* srcAddr) {
  ascsim::isa::reg::load_two(ascsim::api::shape_of<DefaultType, U>(), dist, *dstReg0.reg, *dstReg1.reg,
                             srcAddr);
}

template <class T = DefaultType, PostLiteral postMode, LoadDist dist, class U>
ASCSIM_API void LoadAlign(U& dstReg0, U& dstReg1, T*& srcAddr, std::int32_t postUpdateStride) {
  LoadAlign<T, dist>(
      dstReg0, dstReg1,
      ascsim::api::post_step<postMode>(
          srcAddr, ascsim::api::aligned_step<dist>(postUpdateStride * ascsim::api::kBytesOf<T>)));
}

template <class T = DefaultType, LoadDist dist, class U>
ASCSIM_API void LoadAlign(U& dstReg0, U& dstReg1, T* srcAddr, AddrReg offset) {
  LoadAlign<T, dist>(dstReg0, dstReg1,
                     ascsim::api::plus_bytes(srcAddr, ascsim::api::aligned_step<dist>(offset.offset_bytes)));
}

// Aligned stores of one register, and of two interleaved.

template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U>
ASCSIM_API void StoreAlign(T* dstAddr, U& srcReg, MaskReg& mask) {
  ascsim::isa::reg::store(ascsim::api::shape_of<DefaultType, U>(), dist, dstAddr, srcReg.reg, mask.reg);
}

template <class T = DefaultType, PostLiteral postMode, StoreDist dist = StoreDist::DIST_NORM, class U>
ASCSIM_API void StoreAlign(T*& dstAddr, U& srcReg, std::int32_t postUpdateStride, MaskReg& mask) {
  StoreAlign<T, dist>(
      ascsim::api::post_step<postMode>(
          dstAddr, ascsim::api::aligned_step<dist>(postUpdateStride * ascsim::api::kBytesOf<T>)),
      srcReg, mask);
}

template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U>
ASCSIM_API void StoreAlign(T* dstAddr, U& srcReg, AddrReg offset, MaskReg& mask) {
  ascsim::api::require_single<U>("Reg::StoreAlign with an AddrReg");
  StoreAlign<T, dist>(ascsim::api::plus_bytes(dstAddr, ascsim::api::aligned_step<dist>(offset.offset_bytes)),
                      srcReg, mask);
}

template <class T = DefaultType, StoreDist dist, class U>
ASCSIM_API void StoreAlign(T* dstAddr, U& srcReg0, U& srcReg1, MaskReg& /*ignored by the chip*/) {
  ascsim::isa::reg::store_two(ascsim::api::shape_of<DefaultType, U>(), dist, dstAddr, *srcReg0.reg,
                              *srcReg1.reg);
}

template <class T = DefaultType, StoreDist dist, class U>
ASCSIM_API void StoreAlign(T* dstAddr, U& srcReg0, U& srcReg1, AddrReg offset, MaskReg& mask) {
  StoreAlign<T, dist>(ascsim::api::plus_bytes(dstAddr, ascsim::api::aligned_step<dist>(offset.offset_bytes)),
                      srcReg0, srcReg1, mask);
}

// Eight blocks, `dataBlockStride` blocks apart.

template <class T = DefaultType, DataCopyMode dataMode, class U>
ASCSIM_API void LoadAlign(U& dstReg, T* srcAddr, std::uint32_t dataBlockStride, MaskReg& mask) {
  ascsim::isa::reg::load_blocks(ascsim::api::shape_of<DefaultType, U>(), *dstReg.reg, srcAddr,
                                dataBlockStride, mask.reg);
}

template <class T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, class U>
ASCSIM_API void LoadAlign(U& dstReg, T*& srcAddr, std::uint32_t dataBlockStride, std::uint32_t repeatStride,
                          MaskReg& mask) {
  const std::int64_t bytes = static_cast<std::int32_t>(repeatStride) * std::int64_t{ascsim::kBlockBytes};
  LoadAlign<T, dataMode>(dstReg, ascsim::api::post_step<postMode, true>(srcAddr, bytes), dataBlockStride,
                         mask);
}

template <class T = DefaultType, DataCopyMode dataMode, class U>
ASCSIM_API void StoreAlign(T* dstAddr, U& srcReg, std::uint32_t dataBlockStride, MaskReg& mask) {
  ascsim::isa::reg::store_blocks(ascsim::api::shape_of<DefaultType, U>(), dstAddr, *srcReg.reg,
                                 dataBlockStride, mask.reg);
}

template <class T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, class U>
ASCSIM_API void StoreAlign(T*& dstAddr, U& srcReg, std::uint32_t dataBlockStride, std::uint32_t repeatStride,
                           MaskReg& mask) {
  const std::int64_t bytes = static_cast<std::int32_t>(repeatStride) * std::int64_t{ascsim::kBlockBytes};
  StoreAlign<T, dataMode>(ascsim::api::post_step<postMode, true>(dstAddr, bytes), srcReg, dataBlockStride,
                          mask);
}

// Masks. Their post-update offset is in bytes.

template <class T, MaskDist dist = MaskDist::DIST_NORM>
ASCSIM_API void LoadAlign(MaskReg& mask, T* srcAddr) {
  ascsim::isa::reg::load_mask(dist, mask.reg, srcAddr);
}

template <class T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>
ASCSIM_API void LoadAlign(MaskReg& mask, T*& srcAddr, std::int32_t offset) {
  LoadAlign<T, dist>(mask,
                     ascsim::api::post_step<postMode>(srcAddr, ascsim::api::aligned_step<dist>(offset)));
}

template <class T, MaskDist dist = MaskDist::DIST_NORM>
ASCSIM_API void LoadAlign(MaskReg& mask, T* srcAddr, AddrReg offset) {
  LoadAlign<T, dist>(mask,
                     ascsim::api::plus_bytes(srcAddr, ascsim::api::aligned_step<dist>(offset.offset_bytes)));
}

template <class T, MaskDist dist = MaskDist::DIST_NORM>
ASCSIM_API void StoreAlign(T* dstAddr, MaskReg& mask) {
  ascsim::isa::reg::store_mask(dist, dstAddr, mask.reg);
}

template <class T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>
ASCSIM_API void StoreAlign(T*& dstAddr, MaskReg& mask, std::int32_t offset) {
  StoreAlign<T, dist>(ascsim::api::post_step<postMode>(dstAddr, ascsim::api::aligned_step<dist>(offset)),
                      mask);
}

template <class T, MaskDist dist = MaskDist::DIST_NORM>
ASCSIM_API void StoreAlign(T* dstAddr, MaskReg& mask, AddrReg offset) {
  StoreAlign<T, dist>(ascsim::api::plus_bytes(dstAddr, ascsim::api::aligned_step<dist>(offset.offset_bytes)),
                      mask);
}

// Unaligned loads.

template <class T>
ASCSIM_API void LoadUnAlignPre(UnalignRegForLoad& ureg, T* srcAddr) {
  ascsim::isa::reg::prime_load(ascsim::api::mask_shape<T>(), ureg, srcAddr);
}

template <class T>
ASCSIM_API void LoadUnAlignPre(UnalignRegForLoad& ureg, T* srcAddr, AddrReg& areg) {
  LoadUnAlignPre(ureg, ascsim::api::plus_bytes(srcAddr, areg.offset_bytes));
}

template <class T = DefaultType, class U>
ASCSIM_API void LoadUnAlign(U& dstReg, UnalignRegForLoad& ureg, T* srcAddr) {
  ascsim::api::require_single<U>("Reg::LoadUnAlign without a stride");
  ascsim::isa::reg::load_unaligned(ascsim::api::shape_of<T, U>(), dstReg.reg, ureg, srcAddr,
                                   U::REG_NUM * ascsim::kVectorBytes);
}

template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U>
ASCSIM_API void LoadUnAlign(U& dstReg, UnalignRegForLoad& ureg, T*& srcAddr, std::uint32_t postUpdateStride) {
  static_assert(postMode == PostLiteral::POST_MODE_UPDATE, "LoadUnAlign has no POST_MODE_NORMAL");
  const std::int64_t bytes = postUpdateStride * ascsim::api::kBytesOf<T>;
  ascsim::isa::reg::load_unaligned(ascsim::api::shape_of<T, U>(), dstReg.reg, ureg,
                                   ascsim::api::post_step<postMode>(srcAddr, bytes), bytes);
}

template <class T = DefaultType, class U>
ASCSIM_API void LoadUnAlign(U& dstReg, UnalignRegForLoad& ureg, T*& srcAddr, AddrReg& areg,
                            std::uint32_t /*unused*/) {
  ascsim::api::require_single<U>("Reg::LoadUnAlign with an AddrReg");
  ascsim::isa::reg::load_unaligned(ascsim::api::shape_of<T, U>(), dstReg.reg, ureg,
                                   ascsim::api::plus_bytes(srcAddr, areg.offset_bytes),
                                   areg.innermost_stride * sizeof(T));
}

template <class T = DefaultType, class U>
ASCSIM_API void Load(U& dstReg, T* srcAddr) {
  ascsim::api::require_single<U>("Reg::Load");
  ascsim::isa::reg::load_anywhere(ascsim::api::shape_of<T, U>(), dstReg.reg, srcAddr);
}

// Unaligned stores.

template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U>
ASCSIM_API void StoreUnAlign(T*& dstAddr, U& srcReg, UnalignRegForStore& ureg,
                             std::uint32_t postUpdateStride) {
  T* const start = dstAddr;
  ascsim::api::post_step<postMode>(dstAddr, postUpdateStride * ascsim::api::kBytesOf<T>);
  ascsim::isa::reg::store_unaligned(ascsim::api::shape_of<T, U>(), start, srcReg.reg, ureg, postUpdateStride);
}

template <class T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE>
ASCSIM_API void StoreUnAlignPost(T*& dstAddr, UnalignRegForStore& ureg, std::int32_t postUpdateStride) {
  ascsim::isa::reg::flush_store(
      ascsim::api::mask_shape<T>(),
      ascsim::api::post_step<postMode>(dstAddr, postUpdateStride * ascsim::api::kBytesOf<T>), ureg);
}

/// Stores as many elements as the address moves on in one trip.
template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U>
ASCSIM_API void StoreUnAlign(T*& dstAddr, U& srcReg, UnalignRegForStore& ureg, AddrReg& areg) {
  ascsim::api::require_single<U>("Reg::StoreUnAlign with an AddrReg");
  constexpr std::uint32_t kLanes = ascsim::api::shape_of<T, U>().lanes();
  const std::uint32_t stride = areg.innermost_stride;
  ascsim::isa::reg::store_unaligned(ascsim::api::shape_of<T, U>(),
                                    ascsim::api::plus_bytes(dstAddr, areg.offset_bytes), srcReg.reg, ureg,
                                    stride != 0 && stride < kLanes ? stride : kLanes);
}

template <class T>
ASCSIM_API void StoreUnAlignPost(T*& dstAddr, UnalignRegForStore& ureg, AddrReg& /*areg*/) {
  ascsim::isa::reg::flush_store_after(ascsim::api::mask_shape<T>(), dstAddr, ureg);
}

template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U,
          class = typename U::ActualT>
ASCSIM_API void StoreUnAlign(T* dstAddr, U& srcReg, UnalignRegForStore& ureg) {
  ascsim::api::require_single<U>("Reg::StoreUnAlign without a count");
  ascsim::isa::reg::store_squeezed(ascsim::api::shape_of<T, U>(), dstAddr, *srcReg.reg, ureg,
                                   postMode == PostLiteral::POST_MODE_UPDATE);
}

template <class T>
ASCSIM_API void StoreUnAlignPost(T* dstAddr, UnalignRegForStore& ureg) {
  ascsim::isa::reg::flush_store_after(ascsim::api::mask_shape<T>(), dstAddr, ureg);
}

template <class T>
ASCSIM_API void StoreUnAlign(T*& dstAddr, MaskReg& mask, UnalignRegForStore& ureg) {
  T* const start = ascsim::api::post_step<PostLiteral::POST_MODE_UPDATE>(
      dstAddr, ascsim::api::mask_shape<T>().lanes() / 8);
  ascsim::isa::reg::store_mask_unaligned(ascsim::api::mask_shape<T>(), start, mask.reg, ureg);
}

template <class T = DefaultType, class U>
ASCSIM_API void Store(T* dstAddr, U& srcReg,
                      std::uint32_t count = U::REG_NUM * ascsim::kVectorBytes / sizeof(T)) {
  ascsim::isa::reg::store_anywhere(ascsim::api::shape_of<T, U>(), dstAddr, srcReg.reg, count);
}

// By index.

template <class T0 = DefaultType, class T1, class T2 = DefaultType, class T3, class T4>
ASCSIM_API void Gather(T3& dstReg, T1* baseAddr, T4& index, MaskReg& mask) {
  ascsim::isa::reg::gather(ascsim::api::shape_of<T0, T3>(), dstReg.reg, baseAddr, sizeof(T1),
                           ascsim::api::shape_of<T2, T4>(), index.reg, mask.reg);
}

template <class T = DefaultType, class U, class S>
ASCSIM_API void GatherB(U& dstReg, T* baseAddr, S& index, MaskReg& mask) {
  ascsim::isa::reg::gather_blocks(ascsim::api::shape_of<T, U>(), *dstReg.reg, baseAddr,
                                  ascsim::api::shape_of<DefaultType, S>(), *index.reg, mask.reg);
}

template <class T = DefaultType, class U = DefaultType, class S, class V>
ASCSIM_API void Scatter(T* baseAddr, S& srcReg, V& index, MaskReg& mask) {
  ascsim::isa::reg::scatter(ascsim::api::shape_of<T, S>(), baseAddr, srcReg.reg,
                            ascsim::api::shape_of<U, V>(), index.reg, mask.reg);
}

}  // namespace AscendC::Reg
