// The high-level Sort and TopK, and the calls that prepare and unpack sort records.
#pragma once

#include "ascsim/api/sort.h"
#include "ascsim/api/typed.h"
#include "kernel_tiling/tensor.h"

namespace AscendC {

inline constexpr SortConfig DEFAULT_SORT_CONFIG{};

inline constexpr TopKConfig defaultTopKConfig{};
struct TopKInfo {
  std::int32_t outter = 1, inner, n;
};

}  // namespace AscendC

namespace ascsim::api {

/// The operands that a call lacks stay empty.
struct SortOperands {
  const LocalView* scratch;
  Typed dst, dst_index, src, src_index;
};

void sort_records(const SortOperands& operands, std::int32_t repeats, bool whole);
void extract_records(const SortOperands& operands, std::int32_t repeats);
void check_concat(DType type, std::int32_t repeats);
void check_merge_repeats(std::int32_t repeats);
void sort_values(const SortOperands& operands, std::uint32_t count, AscendC::SortConfig config);
void top_k(const SortOperands& operands, Typed finished, std::int32_t k, AscendC::TopKInfo shape,
           AscendC::TopKMode mode, AscendC::TopKConfig config, bool largest);

}  // namespace ascsim::api

namespace AscendC {

/// These count elements of `T`, so that the result can index a tensor of records.
template <class T>
constexpr std::uint32_t GetSortLen(std::uint32_t elemCount) {
  return elemCount * (ascsim::isa::kSortRecordBytes / sizeof(T));
}
template <class T>
constexpr std::uint32_t GetSortOffset(std::uint32_t elemOffset) {
  return GetSortLen<T>(elemOffset);
}

/// These cores sort scores as they are, so `concat` only becomes another name for `src`.
template <class T>
ASCSIM_API void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>&,
                       std::int32_t repeatTime) {
  ascsim::api::check_concat(ascsim::dtype_of<PrimT<T>>, repeatTime);
  concat = src;
}

template <class T, bool isFullSort>
ASCSIM_API void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat,
                     const LocalTensor<std::uint32_t>& index, const LocalTensor<T>& tmp,
                     std::int32_t repeatTime) {
  using namespace ascsim::api;
  sort_records({&tmp.view(), typed(dst), {}, typed(concat), typed(index)}, repeatTime, isFullSort);
}

template <class T>
ASCSIM_API void Extract(const LocalTensor<T>& dstValue, const LocalTensor<std::uint32_t>& dstIndex,
                        const LocalTensor<T>& sorted, std::int32_t repeatTime) {
  using namespace ascsim::api;
  extract_records({nullptr, typed(dstValue), typed(dstIndex), typed(sorted), {}}, repeatTime);
}

template <class T, bool isExhaustedSuspension = false>
ASCSIM_API void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList,
                        const std::uint16_t elementCountList[4], std::uint32_t sortedNum[4],
                        std::uint16_t validBit, std::int32_t repeatTime) {
  ascsim::api::check_merge_repeats(repeatTime);
  MrgSort(dst, sortList,
          {elementCountList, isExhaustedSuspension, validBit, static_cast<std::uint16_t>(repeatTime)});
  if constexpr (isExhaustedSuspension) {
    const auto taken = ascsim::isa::read_merged_counts("MrgSort");
    for (int i = 0; i < MRG_SORT_ELEMENT_LEN; ++i) sortedNum[i] = taken[i];
  }
}

#define ASCSIM_FORM(scratch, ...)                                                                            \
  template <class T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>             \
  ASCSIM_API void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                 \
                       __VA_ARGS__ std::uint32_t calCount) {                                                 \
    using namespace ascsim::api;                                                                             \
    sort_values({scratch, typed(dst), {}, typed(src), {}}, calCount, config);                                \
  }                                                                                                          \
  template <class T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>             \
  ASCSIM_API void Sort(const LocalTensor<T>& dst, const LocalTensor<std::uint32_t>& dstIndex,                \
                       const LocalTensor<T>& src, __VA_ARGS__ std::uint32_t calCount) {                      \
    using namespace ascsim::api;                                                                             \
    sort_values({scratch, typed(dst), typed(dstIndex), typed(src), {}}, calCount, config);                   \
  }                                                                                                          \
  template <class T, class U, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>    \
  ASCSIM_API void Sort(const LocalTensor<T>& dst, const LocalTensor<U>& dstIndex, const LocalTensor<T>& src, \
                       const LocalTensor<U>& srcIndex, __VA_ARGS__ std::uint32_t calCount) {                 \
    using namespace ascsim::api;                                                                             \
    sort_values({scratch, typed(dst), typed(dstIndex), typed(src), typed(srcIndex)}, calCount, config);      \
  }                                                                                                          \
  template <class T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,            \
            TopKMode topkMode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig>         \
  ASCSIM_API void TopK(const LocalTensor<T>& dst, const LocalTensor<std::int32_t>& dstIndex,                 \
                       const LocalTensor<T>& src, const LocalTensor<std::int32_t>& srcIndex,                 \
                       const LocalTensor<bool>& finish, __VA_ARGS__ std::int32_t k, const TopkTiling&,       \
                       const TopKInfo& topKInfo, bool isLargest = true) {                                    \
    using namespace ascsim::api;                                                                             \
    top_k({scratch, typed(dst), typed(dstIndex), typed(src), isInitIndex ? typed(srcIndex) : Typed{}},       \
          isHasfinish ? typed(finish) : Typed{}, k, topKInfo, topkMode, config, isLargest);                  \
  }
ASCSIM_BOTH_FORMS(ASCSIM_FORM)
#undef ASCSIM_FORM

}  // namespace AscendC
