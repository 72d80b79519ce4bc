// Element types and formats as host code names them.
#pragma once

#include <cstdint>

#include "graph/c_types.h"

namespace ge {

using graphStatus = std::uint32_t;
inline constexpr graphStatus GRAPH_SUCCESS = 0;
inline constexpr graphStatus GRAPH_FAILED = 0xffffffff;
inline constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
inline constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644;
inline constexpr graphStatus GRAPH_NULL_PTR = 50331538;

using Status = std::uint32_t;
inline constexpr Status SUCCESS = 0;
inline constexpr Status FAILED = 0xffffffff;

#define ASCSIM_ENUMERATOR(name) DT_##name,
enum DataType { ASCSIM_DATA_TYPES(ASCSIM_ENUMERATOR) };
#undef ASCSIM_ENUMERATOR

#define ASCSIM_ENUMERATOR(name) FORMAT_##name,
enum Format { ASCSIM_FORMATS(ASCSIM_ENUMERATOR) FORMAT_END, FORMAT_MAX = 0xff };
#undef ASCSIM_ENUMERATOR

using char_t = char;
using float32_t = float;
using float64_t = double;
inline constexpr std::int64_t UNKNOWN_DIM = -1;
inline constexpr std::int64_t UNKNOWN_DIM_NUM = -2;

/// The low byte names the format; the others may hold its block sizes.
constexpr std::int32_t GetPrimaryFormat(std::int32_t format) { return format & 0xff; }

constexpr std::int32_t GetSubFormat(std::int32_t format) { return (format >> 8) & 0xffff; }
const char* GetFormatName(Format format);

template <class A, class B, class Result>
bool AddOverflow(A a, B b, Result& result) {
  return __builtin_add_overflow(a, b, &result);
}
template <class A, class B, class Result>
bool MulOverflow(A a, B b, Result& result) {
  return __builtin_mul_overflow(a, b, &result);
}

inline constexpr int kDataTypeSizeBitOffset = 1000;

/// In bytes; for a type narrower than a byte, `kDataTypeSizeBitOffset` plus its bits; -1 if it has no size.
constexpr int GetSizeByDataType(DataType type) {
  // clang-format off
  switch (type) {
    case DT_UINT1: return kDataTypeSizeBitOffset + 1;
    case DT_INT2: case DT_UINT2: return kDataTypeSizeBitOffset + 2;
    case DT_INT4: case DT_FLOAT4_E2M1: case DT_FLOAT4_E1M2: return kDataTypeSizeBitOffset + 4;
    case DT_FLOAT6_E3M2: case DT_FLOAT6_E2M3: return kDataTypeSizeBitOffset + 6;
    case DT_INT8: case DT_UINT8: case DT_BOOL: case DT_HIFLOAT8: return 1;
    case DT_FLOAT8_E5M2: case DT_FLOAT8_E4M3FN: case DT_FLOAT8_E8M0: return 1;
    case DT_FLOAT16: case DT_BF16: case DT_INT16: case DT_UINT16: return 2;
    case DT_FLOAT: case DT_INT32: case DT_UINT32: case DT_COMPLEX32: return 4;
    case DT_INT64: case DT_UINT64: case DT_DOUBLE: case DT_COMPLEX64: return 8;
    case DT_COMPLEX128: return 16;
    default: return -1;
  }
  // clang-format on
}

constexpr std::int64_t GetSizeInBytes(std::int64_t elements, DataType type) {
  const int size = GetSizeByDataType(type);
  if (elements < 0 || size < 0) return -1;
  return size < kDataTypeSizeBitOffset ? elements * size
                                       : (elements * (size - kDataTypeSizeBitOffset) + 7) / 8;
}

}  // namespace ge
