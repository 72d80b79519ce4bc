// Element types and formats as host code names them.
#pragma once

#include <cstdint>

namespace ge {

using graphStatus = std::uint32_t;
inline constexpr graphStatus GRAPH_SUCCESS = 0;
inline constexpr graphStatus GRAPH_FAILED = 0xffffffff;

// clang-format off
enum DataType {
  DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
  DT_DOUBLE, DT_BOOL, DT_STRING, DT_COMPLEX64 = 16, DT_COMPLEX128, DT_BF16 = 27, DT_UNDEFINED, DT_INT4, DT_UINT1,
  DT_INT2, DT_UINT2, DT_COMPLEX32, DT_HIFLOAT8, DT_FLOAT8_E5M2, DT_FLOAT8_E4M3FN, DT_FLOAT8_E8M0, DT_FLOAT6_E3M2,
  DT_FLOAT6_E2M3, DT_FLOAT4_E2M1, DT_FLOAT4_E1M2, DT_MAX
};

enum Format {
  FORMAT_NCHW, FORMAT_NHWC, FORMAT_ND, FORMAT_NC1HWC0, FORMAT_FRACTAL_Z, FORMAT_HWCN = 16, FORMAT_NDHWC = 27,
  FORMAT_FRACTAL_NZ = 29, FORMAT_NCDHW, FORMAT_NDC1HWC0 = 32, FORMAT_NC = 35, FORMAT_NCL = 47
};
// clang-format on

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

}  // namespace ge
