// What the scalar unit does by itself: bit counts, and access to GM around or through its data cache.
#pragma once

#include <cstdint>

#include "ascsim/api/sync.h"
#include "ascsim/api/tensor.h"

namespace ascsim::api {

enum class ScalarAtomic : std::uint8_t { add, max, min, exchange, compare_and_swap };

void read_uncached(const void* address, DType type, void* value);
void write_uncached(void* address, DType type, const void* value);
/// Replaces `*value` with what GM held. Only compare-and-swap reads `expected`.
void scalar_atomic(ScalarAtomic op, void* address, DType type, void* value, const void* expected);
void preload_line(const void* address);
void preload_code(std::int64_t length);
void idle(int cycles);
void report_negative_division(std::int32_t dividend, std::int32_t divisor);

template <class T>
ASCSIM_API T atomic(ScalarAtomic op, T* address, T value, T expected = {}) {
  scalar_atomic(op, address, dtype_of<T>, &value, &expected);
  return value;
}

}  // namespace ascsim::api

namespace AscendC {

template <int countValue>
constexpr std::int64_t GetBitCount(std::uint64_t valueIn) {
  static_assert(countValue == 0 || countValue == 1, "GetBitCount counts the bits that are 0, or 1");
  return __builtin_popcountll(countValue == 1 ? valueIn : ~valueIn);
}

template <int countValue>
constexpr std::int64_t GetSFFValue(std::uint64_t valueIn) {
  static_assert(countValue == 0 || countValue == 1, "GetSFFValue finds the first bit that is 0, or 1");
  return __builtin_ffsll(countValue == 1 ? valueIn : ~valueIn) - 1;
}

constexpr std::int64_t CountLeadingZero(std::uint64_t valueIn) {
  return valueIn == 0 ? 64 : __builtin_clzll(valueIn);
}

constexpr std::int64_t CountBitsCntSameAsSignBit(std::int64_t valueIn) {
  return valueIn == 0 || valueIn == -1 ? -1 : __builtin_clrsbll(valueIn);
}

template <int countValue>
constexpr std::int64_t ScalarGetCountOfValue(std::uint64_t valueIn) {
  return GetBitCount<countValue>(valueIn);
}
template <int countValue>
constexpr std::int64_t ScalarGetSFFValue(std::uint64_t valueIn) {
  return GetSFFValue<countValue>(valueIn);
}
constexpr std::int64_t ScalarCountLeadingZero(std::uint64_t valueIn) { return CountLeadingZero(valueIn); }

ASCSIM_API constexpr std::int32_t CeilDivision(std::int32_t num1, std::int32_t num2) {
  if ((num1 < 0 || num2 < 0) && !__builtin_is_constant_evaluated())
    ascsim::api::report_negative_division(num1, num2);
  return num2 == 0 ? 0 : static_cast<std::int32_t>((std::int64_t{num1} + num2 - 1) / num2);
}
constexpr std::uint32_t DivCeil(std::uint32_t a, std::uint32_t b) { return ascsim::ceil_div(a, b); }
constexpr std::uint32_t Ceil(std::uint32_t a, std::uint32_t b) { return ascsim::ceil_div(a, b); }
constexpr std::uint32_t AlignUp(std::uint32_t a, std::uint32_t b) { return ascsim::round_up(a, b); }

template <int count = 1>
ASCSIM_API void Nop() {
  ascsim::api::idle(count);
}

template <class T>
ASCSIM_API T ReadGmByPassDCache(T* addr) {
  T value{};
  ascsim::api::read_uncached(addr, ascsim::dtype_of<T>, const_cast<void*>(static_cast<const void*>(&value)));
  return value;
}

template <class T>
ASCSIM_API void WriteGmByPassDCache(T* addr, T value) {
  ascsim::api::write_uncached(addr, ascsim::dtype_of<T>, &value);
}

#define ASCSIM_SCALAR_ATOMIC(Name, op)                                         \
  template <class T>                                                           \
  ASCSIM_API T Name(T* address, T value) {                                     \
    return ascsim::api::atomic(ascsim::api::ScalarAtomic::op, address, value); \
  }
ASCSIM_SCALAR_ATOMIC(AtomicAdd, add)
ASCSIM_SCALAR_ATOMIC(AtomicMax, max)
ASCSIM_SCALAR_ATOMIC(AtomicMin, min)
ASCSIM_SCALAR_ATOMIC(AtomicExch, exchange)
#undef ASCSIM_SCALAR_ATOMIC

template <class T>
ASCSIM_API T AtomicCas(T* address, T value1, T value2) {
  return ascsim::api::atomic(ascsim::api::ScalarAtomic::compare_and_swap, address, value2, value1);
}

enum class CacheLine : std::uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : std::uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <class T, CacheLine entireType, DcciDst dcciDst = DcciDst::CACHELINE_OUT>
ASCSIM_API void DataCacheCleanAndInvalid(const GlobalTensor<T>& dst) {
  ::dcci(dst.GetPhyAddr(), static_cast<std::uint64_t>(entireType), static_cast<std::uint64_t>(dcciDst));
}

template <class T, CacheLine entireType, DcciDst dcciDst>
ASCSIM_API void DataCacheCleanAndInvalid(const LocalTensor<T>& dst) {
  ::dcci(reinterpret_cast<void*>(dst.GetPhyAddr()), static_cast<std::uint64_t>(entireType),
         static_cast<std::uint64_t>(dcciDst));
}

template <class T>
ASCSIM_API void DataCachePreload(const GlobalTensor<std::uint64_t>& src, T cacheOffset) {
  ascsim::api::preload_line((src.place() + cacheOffset).address);
}

// The model has no instruction cache, so a preload is over at once.
ASCSIM_API void ICachePreLoad(std::int64_t preFetchLen) { ascsim::api::preload_code(preFetchLen); }
ASCSIM_API std::int64_t GetICachePreloadStatus() { return 0; }

}  // namespace AscendC
