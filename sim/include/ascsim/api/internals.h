// Functions that the vendor's headers have only for their own use, and that published kernels call. Those on
// pointers are what the calls on tensors consist of, so they get the same automatic synchronisation.
#pragma once

#include <cstdint>

#include "ascsim/api/constants.h"
#include "ascsim/api/data_copy.h"
#include "ascsim/api/intrinsics.h"
#include "ascsim/api/transpose.h"

namespace ascsim::api {

ASCSIM_API isa::UbRef ub_at(const void* pointer, const char* api) {
  return isa::UbRef::at(isa::ub_target(pointer, api));
}

ASCSIM_API isa::GmRef gm_at(const void* pointer) { return {const_cast<void*>(pointer)}; }

}  // namespace ascsim::api

namespace AscendC {

struct AscendCUtils {
  template <class T, bool isSetMask = true, class... Mask>
  ASCSIM_API static void SetMask(Mask... mask) {
    if constexpr (isSetMask) SetVectorMask<T>(mask...);
  }
  template <class T = void>
  ASCSIM_API static void SetMaskCount() {
    AscendC::SetMaskCount();
  }
  template <class T = void>
  ASCSIM_API static void SetMaskNorm() {
    AscendC::SetMaskNorm();
  }
  ASCSIM_API static void ResetMask() { AscendC::ResetMask(); }
  /// 1 lets 16-bit floats overflow to infinity, and 0 makes them saturate.
  ASCSIM_API static void SetOverflow(std::uint64_t mode) { ascsim::api::set_overflow(mode != 0); }
  ASCSIM_API static std::int64_t GetRsvdCnt() { return get_rsvd_cnt(); }

  static constexpr std::int32_t GetBitSize(std::int32_t bytes) { return bytes * ONE_BYTE_BIT_SIZE; }
  static constexpr std::int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
  static constexpr std::int32_t GetC0Count(std::int32_t element_bytes) { return GetC0Size() / element_bytes; }
};

template <class T>
ASCSIM_API std::uint64_t GetScalarBitcodeValue(T scalarValue) {
  return ascsim::scalar_bits(scalarValue);
}

template <class T>
ASCSIM_API void DataCopyGM2UBImpl(T* dst, const T* src, const DataCopyParams& params) {
  using namespace ascsim::api;
  ascsim::isa::data_copy(ub_at(dst, "DataCopyGM2UBImpl"), gm_at(src), moved_as<T>, bursts(params));
}

template <class T>
ASCSIM_API void DataCopyUB2GMImpl(T* dst, const T* src, const DataCopyParams& params) {
  using namespace ascsim::api;
  ascsim::isa::data_copy(gm_at(dst), ub_at(src, "DataCopyUB2GMImpl"), moved_as<T>, bursts(params));
}

#define ASCSIM_PADDED(Params, PadParams)                                                                    \
  template <class T, PaddingMode mode = PaddingMode::Normal>                                                \
  ASCSIM_API void DataCopyPadGm2UBImpl(T* dst, const T* src, const Params& params, const PadParams& pad) {  \
    using namespace ascsim::api;                                                                            \
    ascsim::isa::data_copy_pad(ub_at(dst, "DataCopyPadGm2UBImpl"), gm_at(src), moved_as<T>, bursts(params), \
                               padding(pad), mode == PaddingMode::Compact);                                 \
  }                                                                                                         \
  template <class T, PaddingMode mode = PaddingMode::Normal>                                                \
  ASCSIM_API void DataCopyPadUB2GMImpl(T* dst, const T* src, const Params& params) {                        \
    using namespace ascsim::api;                                                                            \
    ascsim::isa::data_copy_pad(gm_at(dst), ub_at(src, "DataCopyPadUB2GMImpl"), moved_as<T>, bursts(params), \
                               mode == PaddingMode::Compact);                                               \
  }
ASCSIM_PADDED(DataCopyExtParams, DataCopyPadExtParams<T>)
ASCSIM_PADDED(DataCopyParams, DataCopyPadParams)
#undef ASCSIM_PADDED

template <class T>
ASCSIM_API void TransDataTo5HDImpl(T* const* dstList, T* const* srcList, const TransDataTo5HDParams& params) {
  ascsim::isa::UbRef dst[NCHW_CONV_ADDR_LIST_SIZE];
  ascsim::isa::UbRef src[NCHW_CONV_ADDR_LIST_SIZE];
  for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    dst[i] = ascsim::api::ub_at(dstList[i], "TransDataTo5HDImpl");
    src[i] = ascsim::api::ub_at(srcList[i], "TransDataTo5HDImpl");
  }
  ascsim::isa::transpose_blocks(ascsim::api::block_transpose_args<T>(params), dst, src);
}

template <class T>
ASCSIM_API void TransDataTo5HDImpl(const std::uint64_t* dstList, const std::uint64_t* srcList,
                                   const TransDataTo5HDParams& params) {
  TransDataTo5HD<T>(dstList, srcList, params);
}

template <class T>
ASCSIM_API void DuplicateImpl(T* dst, const ascsim::api::Given<T>& scalarValue, std::int64_t count) {
  using ascsim::isa::Argument;
  ascsim::isa::duplicate(
      ascsim::isa::Extent::first(count),
      {Argument::Kind::lanes, ascsim::dtype_of<T>, {ascsim::api::ub_at(dst, "DuplicateImpl")}},
      ascsim::api::scalar_for<T>(scalarValue));
}

#if !defined(__NPU_ARCH__) || __NPU_ARCH__ == 2201
/// It holds back the compiler, and no pipe.
ASCSIM_API void Barrier() { asm volatile("" ::: "memory"); }
#endif

}  // namespace AscendC

#define PRELOAD(length) ::AscendC::ICachePreLoad(length)
