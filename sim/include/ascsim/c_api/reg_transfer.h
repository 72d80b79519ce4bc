// The C API's loads and stores between UB and registers. Offsets count elements; those of masks, bytes.
#pragma once

#include "ascsim/c_api/reg_types.h"

namespace ascsim::c_api {

/// The distribution for elements of `T`, from the one for the narrowest elements that it takes.
template <class T, int narrowest, int widest, class Dist>
constexpr Dist sized(Dist first) {
  static_assert(sizeof(T) >= narrowest && sizeof(T) <= widest,
                "this asc_ load or store has no form for the type");
  return static_cast<Dist>(static_cast<int>(first) + __builtin_ctz(sizeof(T) / narrowest));
}

/// Moves the pointer on, and returns it as it was.
template <class T>
ASCSIM_API T* advance(T*& pointer, std::int64_t bytes) {
  return api::post_step<AscendC::Reg::PostLiteral::POST_MODE_UPDATE>(pointer, bytes);
}

}  // namespace ascsim::c_api

#define ASCSIM_V(T) ascsim::c_api::Vector<T>
#define ASCSIM_SIZED(Kind, first, narrowest, widest) \
  ascsim::c_api::sized<T, narrowest, widest>(AscendC::Reg::Kind::first)
#define ASCSIM_NEXT(pointer) ascsim::c_api::advance(pointer, offset* ascsim::api::kBytesOf<T>)

#define ASCSIM_LOAD(name, dist)                                                         \
  template <class T>                                                                    \
  ASCSIM_API void name(ASCSIM_V(T) & dst, const T* src, std::int32_t offset = 0) {      \
    constexpr AscendC::Reg::LoadDist kDist = dist;                                      \
    ascsim::isa::reg::load(ascsim::api::mask_shape<T>(), kDist, dst.reg, src + offset); \
  }                                                                                     \
  template <class T>                                                                    \
  ASCSIM_API void name##_postupdate(ASCSIM_V(T) & dst, T * &src, std::int32_t offset) { \
    name(dst, ASCSIM_NEXT(src));                                                        \
  }
ASCSIM_LOAD(asc_loadalign, AscendC::Reg::LoadDist::DIST_NORM)
ASCSIM_LOAD(asc_loadalign_brc_datablock, AscendC::Reg::LoadDist::DIST_BLK)
ASCSIM_LOAD(asc_loadalign_brc_elem, ASCSIM_SIZED(LoadDist, DIST_BRC_B8, 1, 4))
ASCSIM_LOAD(asc_loadalign_brc_elem2datablock, ASCSIM_SIZED(LoadDist, DIST_E2B_B16, 2, 4))
ASCSIM_LOAD(asc_loadalign_upsample, ASCSIM_SIZED(LoadDist, DIST_US_B8, 1, 2))
ASCSIM_LOAD(asc_loadalign_downsample, ASCSIM_SIZED(LoadDist, DIST_DS_B8, 1, 2))
ASCSIM_LOAD(asc_loadalign_unpack, ASCSIM_SIZED(LoadDist, DIST_UNPACK_B8, 1, 4))
ASCSIM_LOAD(asc_loadalign_unpack4, ASCSIM_SIZED(LoadDist, DIST_UNPACK4_B8, 1, 1))
#undef ASCSIM_LOAD

#define ASCSIM_STORE(name, dist)                                                                       \
  template <class T>                                                                                   \
  ASCSIM_API void name(T* dst, ASCSIM_V(T) src, vector_bool mask) {                                    \
    constexpr AscendC::Reg::StoreDist kDist = dist;                                                    \
    ascsim::isa::reg::store(ascsim::api::mask_shape<T>(), kDist, dst, src.reg, mask.reg);              \
  }                                                                                                    \
  template <class T>                                                                                   \
  ASCSIM_API void name(T* dst, ASCSIM_V(T) src, std::int32_t offset, vector_bool mask) {               \
    name(dst + offset, src, mask);                                                                     \
  }                                                                                                    \
  template <class T>                                                                                   \
  ASCSIM_API void name##_postupdate(T*& dst, ASCSIM_V(T) src, std::int32_t offset, vector_bool mask) { \
    name(ASCSIM_NEXT(dst), src, mask);                                                                 \
  }
ASCSIM_STORE(asc_storealign, AscendC::Reg::StoreDist::DIST_NORM)
ASCSIM_STORE(asc_storealign_pack, ASCSIM_SIZED(StoreDist, DIST_PACK_B16, 2, 8))
ASCSIM_STORE(asc_storealign_pack_quarter, ASCSIM_SIZED(StoreDist, DIST_PACK4_B32, 4, 4))
#undef ASCSIM_STORE

#define ASCSIM_LOAD_MASK(name, dist)                                                  \
  template <class T>                                                                  \
  ASCSIM_API void name(vector_bool& dst, const T* src, std::int32_t offset = 0) {     \
    ascsim::isa::reg::load_mask(AscendC::Reg::MaskDist::dist, dst.reg,                \
                                ascsim::api::plus_bytes(src, offset));                \
  }                                                                                   \
  template <class T>                                                                  \
  ASCSIM_API void name##_postupdate(vector_bool& dst, T*& src, std::int32_t offset) { \
    name(dst, ascsim::c_api::advance(src, offset));                                   \
  }
#define ASCSIM_STORE_MASK(name, dist)                                                                \
  template <class T>                                                                                 \
  ASCSIM_API void name(T* dst, vector_bool src, std::int32_t offset = 0) {                           \
    ascsim::isa::reg::store_mask(AscendC::Reg::MaskDist::dist, ascsim::api::plus_bytes(dst, offset), \
                                 src.reg);                                                           \
  }                                                                                                  \
  template <class T>                                                                                 \
  ASCSIM_API void name##_postupdate(T*& dst, vector_bool src, std::int32_t offset) {                 \
    name(ascsim::c_api::advance(dst, offset), src);                                                  \
  }
ASCSIM_LOAD_MASK(asc_loadalign, DIST_NORM)
ASCSIM_LOAD_MASK(asc_loadalign_upsample, DIST_US)
ASCSIM_LOAD_MASK(asc_loadalign_downsample, DIST_DS)
ASCSIM_STORE_MASK(asc_storealign, DIST_NORM)
ASCSIM_STORE_MASK(asc_storealign_pack, DIST_PACK)
#undef ASCSIM_STORE_MASK
#undef ASCSIM_LOAD_MASK

template <class T>
ASCSIM_API void asc_loadalign_deintlv(ASCSIM_V(T) & dst0, ASCSIM_V(T) & dst1, const T* src,
                                      std::int32_t offset = 0) {
  AscendC::Reg::LoadAlign<const T, ASCSIM_SIZED(LoadDist, DIST_DINTLV_B8, 1, 4)>(dst0, dst1, src + offset);
}
template <class T>
ASCSIM_API void asc_loadalign_deintlv_postupdate(ASCSIM_V(T) & dst0, ASCSIM_V(T) & dst1, T*& src,
                                                 std::int32_t offset) {
  ascsim::api::aligned_step<AscendC::Reg::LoadDist::DIST_DINTLV_B8>(offset * ascsim::api::kBytesOf<T>);
  asc_loadalign_deintlv(dst0, dst1, ASCSIM_NEXT(src));
}
template <class T>
ASCSIM_API void asc_storealign_intlv(T* dst, ASCSIM_V(T) src0, ASCSIM_V(T) src1, std::int32_t offset = 0) {
  vector_bool unused;
  AscendC::Reg::StoreAlign<T, ASCSIM_SIZED(StoreDist, DIST_INTLV_B8, 1, 4)>(dst + offset, src0, src1, unused);
}
template <class T>
ASCSIM_API void asc_storealign_1st(T* dst, ASCSIM_V(T) src, std::int32_t offset = 0) {
  vector_bool all = AscendC::Reg::CreateMask<T>();
  AscendC::Reg::StoreAlign<T, ASCSIM_SIZED(StoreDist, DIST_FIRST_ELEMENT_B8, 1, 4)>(dst + offset, src, all);
}
template <class T>
ASCSIM_API void asc_storealign_1st_postupdate(T*& dst, ASCSIM_V(T) src, std::int32_t offset) {
  asc_storealign_1st(ASCSIM_NEXT(dst), src);
}

// Eight blocks, `block_stride` blocks apart. `repeat_stride` is an offset in blocks or, when the pointer is
// updated, its step.
#define ASCSIM_BLOCKS(suffix, Pointer, mode)                                                               \
  template <class T>                                                                                       \
  ASCSIM_API void asc_loadalign##suffix(ASCSIM_V(T) & dst, Pointer src, std::uint16_t block_stride,        \
                                        std::uint16_t repeat_stride, vector_bool mask) {                   \
    using namespace AscendC::Reg;                                                                          \
    LoadAlign<T, DataCopyMode::DATA_BLOCK_COPY, PostLiteral::mode>(dst, src, block_stride, repeat_stride,  \
                                                                   mask);                                  \
  }                                                                                                        \
  template <class T>                                                                                       \
  ASCSIM_API void asc_storealign##suffix(Pointer dst, ASCSIM_V(T) src, std::uint16_t block_stride,         \
                                         std::uint16_t repeat_stride, vector_bool mask) {                  \
    using namespace AscendC::Reg;                                                                          \
    StoreAlign<T, DataCopyMode::DATA_BLOCK_COPY, PostLiteral::mode>(dst, src, block_stride, repeat_stride, \
                                                                    mask);                                 \
  }
ASCSIM_BLOCKS(, T*, POST_MODE_NORMAL)
ASCSIM_BLOCKS(_postupdate, T*&, POST_MODE_UPDATE)
#undef ASCSIM_BLOCKS

template <class T>
ASCSIM_API void asc_load(ASCSIM_V(T) & dst, const T* src) {
  ascsim::isa::reg::load_anywhere(ascsim::api::mask_shape<T>(), dst.reg, src);
}
template <class T>
ASCSIM_API void asc_store(T* dst, ASCSIM_V(T) src, std::uint32_t count = ascsim::kVectorBytes / sizeof(T)) {
  if (count == 0) ascsim::isa::reg::report_empty_store();
  AscendC::Reg::Store(dst, src, count);
}

template <class T>
ASCSIM_API void asc_loadunalign_pre(vector_load_unalign& carried, T* src) {
  AscendC::Reg::LoadUnAlignPre(carried, src);
}
template <class T>
ASCSIM_API void asc_loadunalign(ASCSIM_V(T) & dst, vector_load_unalign& carried, T* src) {
  AscendC::Reg::LoadUnAlign(dst, carried, src);
}
template <class T>
ASCSIM_API void asc_loadunalign_postupdate(ASCSIM_V(T) & dst, vector_load_unalign& carried, T*& src,
                                           std::uint32_t count) {
  AscendC::Reg::LoadUnAlign(dst, carried, src, count);
}
template <class T>
ASCSIM_API void asc_storeunalign_postupdate(T*& dst, vector_store_unalign& carried, ASCSIM_V(T) src,
                                            std::uint32_t count) {
  AscendC::Reg::StoreUnAlign(dst, src, carried, count);
}
template <class T>
ASCSIM_API void asc_storeunalign(T* dst, vector_store_unalign& carried, ASCSIM_V(T) src,
                                 std::uint32_t count) {
  asc_storeunalign_postupdate(dst, carried, src, count);
}
/// Stores what `asc_squeeze_with_status` kept.
template <class T>
ASCSIM_API void asc_storeunalign_postupdate(T* dst, vector_store_unalign& carried, ASCSIM_V(T) src) {
  AscendC::Reg::StoreUnAlign(dst, src, carried);
}
template <class T>
ASCSIM_API void asc_storeunalign_post(T* dst, vector_store_unalign& carried) {
  AscendC::Reg::StoreUnAlignPost(dst, carried);
}
template <class T>
ASCSIM_API void asc_storeunalign_post(T* dst, vector_store_unalign& carried, std::int32_t offset) {
  ascsim::isa::reg::flush_store(ascsim::api::mask_shape<T>(), dst + offset, carried);
}
template <class T>
ASCSIM_API void asc_storeunalign_post_postupdate(T*& dst, vector_store_unalign& carried,
                                                 std::int32_t offset) {
  AscendC::Reg::StoreUnAlignPost(dst, carried, offset);
}

template <class T, class S, class Index>
ASCSIM_API void asc_gather(ASCSIM_V(T) & dst, S* src, ASCSIM_V(Index) index, vector_bool mask) {
  AscendC::Reg::Gather(dst, src, index, mask);
}
template <class T>
ASCSIM_API void asc_gather_datablock(ASCSIM_V(T) & dst, T* src, vector_uint32_t index,
                                     vector_bool mask = AscendC::Reg::CreateMask<std::uint8_t>()) {
  AscendC::Reg::GatherB(dst, src, index, mask);
}
template <class T, class Index>
ASCSIM_API void asc_scatter(T* dst, ASCSIM_V(T) src, ASCSIM_V(Index) index, vector_bool mask) {
  AscendC::Reg::Scatter(dst, src, index, mask);
}

#undef ASCSIM_NEXT
#undef ASCSIM_SIZED
#undef ASCSIM_V
