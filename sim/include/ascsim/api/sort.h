// Sort32 and MrgSort, on records of eight bytes that hold a score and an index.
#pragma once

#include <cstdint>

#include "ascsim/api/tensor.h"
#include "models/isa/rearrange/sort.h"
#include "models/isa/scalar.h"

namespace AscendC {

inline constexpr std::uint8_t MRG_SORT_ELEMENT_LEN = ascsim::isa::kMergeQueues;

struct MrgSort4Info {
  constexpr MrgSort4Info() = default;
  constexpr MrgSort4Info(const std::uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool stop_when_exhausted,
                         std::uint16_t valid_bits, std::uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stop_when_exhausted),
        validBit(valid_bits),
        repeatTimes(repeats) {}

  std::uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
  bool ifExhaustedSuspension = false;
  std::uint16_t validBit = 0;
  std::uint16_t repeatTimes = 1;  // wider than on the chip, so that a count above 255 can be reported
};

template <class T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third,
                 const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1, src2, src3, src4;
};

template <class T>
ASCSIM_API void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                       const LocalTensor<std::uint32_t>& src1, std::int32_t repeatTime) {
  using ascsim::api::ref;
  ascsim::isa::sort32(ascsim::dtype_of<PrimT<T>>, ref(dst), ref(src0), ref(src1), repeatTime);
}

template <class T>
ASCSIM_API void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params) {
  using ascsim::api::ref;
  const std::uint16_t* lengths = params.elementLengths;
  ascsim::isa::merge_sort({ascsim::dtype_of<PrimT<T>>,
                           ref(dst),
                           {ref(src.src1), ref(src.src2), ref(src.src3), ref(src.src4)},
                           {lengths[0], lengths[1], lengths[2], lengths[3]},
                           params.ifExhaustedSuspension,
                           params.validBit,
                           params.repeatTimes});
}

ASCSIM_API void GetMrgSortResult(std::uint16_t& mrgSortList1, std::uint16_t& mrgSortList2,
                                 std::uint16_t& mrgSortList3, std::uint16_t& mrgSortList4) {
  const auto taken = ascsim::isa::read_merged_counts("GetMrgSortResult");
  mrgSortList1 = taken[0];
  mrgSortList2 = taken[1];
  mrgSortList3 = taken[2];
  mrgSortList4 = taken[3];
}

// Only older chips have these. Portable kernels name them in branches that are never taken here.
#define ASCSIM_OLDER_CHIPS_ONLY(Name)                                \
  template <class T, class... Arguments>                             \
  ASCSIM_API void Name(const LocalTensor<T>&, const Arguments&...) { \
    ascsim::isa::stop_at_older_call(#Name);                          \
  }
ASCSIM_OLDER_CHIPS_ONLY(MrgSort4)
ASCSIM_OLDER_CHIPS_ONLY(ProposalConcat)
ASCSIM_OLDER_CHIPS_ONLY(ProposalExtract)
ASCSIM_OLDER_CHIPS_ONLY(RpSort16)
ASCSIM_OLDER_CHIPS_ONLY(VectorPadding)
#undef ASCSIM_OLDER_CHIPS_ONLY

}  // namespace AscendC
