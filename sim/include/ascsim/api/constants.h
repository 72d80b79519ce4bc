// Sizes and type tests that the vendor's headers leak, and that programs have come to rely on.
#pragma once

#include <cstdint>
#include <type_traits>

#include "graph/c_types.h"
#include "models/isa/numbers/types.h"

namespace AscendC {

// An operator's build has these as macros.
#ifndef DT_FLOAT
#define ASCSIM_ENUMERATOR(name) DT_##name,
enum { ASCSIM_DATA_TYPES(ASCSIM_ENUMERATOR) };
#undef ASCSIM_ENUMERATOR
#endif

inline constexpr std::uint16_t ONE_BLK_SIZE = 32;
inline constexpr std::uint16_t TWO_BLK_SIZE = 64;
inline constexpr std::int32_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr std::int32_t DEFAULT_BLOCK_SIZE = 256;
inline constexpr std::int32_t ONE_BYTE_BIT_SIZE = 8;
inline constexpr std::int32_t MAX_REPEAT_TIMES = 255;
inline constexpr std::int32_t BLOCK_CUBE = 16;
inline constexpr std::int32_t BYTE_PER_FRACTAL = 512;
inline constexpr std::int32_t PAD_SIZE = 4;
inline constexpr std::uint32_t TOTAL_L1_SIZE = 512 * 1024;
inline constexpr std::uint32_t TOTAL_L0A_SIZE = 64 * 1024;
inline constexpr std::uint32_t TOTAL_L0B_SIZE = 64 * 1024;
inline constexpr std::int32_t FULL_MASK_LEN = 128;
inline constexpr std::int32_t HALF_MASK_LEN = 64;
inline constexpr std::uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
inline constexpr std::uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
inline constexpr std::uint8_t B8_BYTE_SIZE = 1;
inline constexpr std::uint8_t B16_BYTE_SIZE = 2;
inline constexpr std::uint8_t B32_BYTE_SIZE = 4;
inline constexpr std::uint8_t B64_BYTE_SIZE = 8;
inline constexpr std::uint8_t B16_DATA_NUM_PER_BLOCK = 16;
inline constexpr std::uint8_t B32_DATA_NUM_PER_BLOCK = 8;
inline constexpr std::int32_t B16_DATA_NUM_PER_REPEAT = 128;
inline constexpr std::int32_t B32_DATA_NUM_PER_REPEAT = 64;
inline constexpr std::uint32_t B64_DATA_NUM_PER_REPEAT = 32;
inline constexpr std::uint32_t ONE_BLK_HALF_NUM = 16;
inline constexpr std::uint32_t ONE_BLK_FLOAT_NUM = 8;
inline constexpr std::uint32_t BRCB_BROADCAST_NUMBER = 8;
inline constexpr std::int32_t DEFAULT_C0_SIZE = 32;
inline constexpr std::uint8_t DEFAULT_DATA_COPY_NBURST = 1;
inline constexpr std::uint8_t DEFAULT_DATA_COPY_STRIDE = 0;
inline constexpr std::uint64_t FULL_MASK = UINT64_MAX;
inline constexpr std::uint32_t F32_INF = 0x7f800000;
inline constexpr std::uint32_t F32_NEG_INF = 0xff800000;

// Programs for dav-2201 are free to define the dav-3510 names themselves.
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 2201
inline constexpr std::uint32_t TOTAL_L0C_SIZE = 128 * 1024;
inline constexpr std::uint32_t TOTAL_UB_SIZE = 192 * 1024;
inline constexpr std::uint32_t TOTAL_VEC_LOCAL_SIZE = 184 * 1024;
#else
inline constexpr std::uint32_t TOTAL_L0C_SIZE = 256 * 1024;
inline constexpr std::uint32_t TOTAL_UB_SIZE = 248 * 1024;
inline constexpr std::uint32_t TOTAL_VEC_LOCAL_SIZE = 248 * 1024;
inline constexpr std::uint32_t ONE_BLOCK_SIZE = 32;
inline constexpr std::uint32_t VECTOR_REG_WIDTH = 256;
inline constexpr std::uint32_t VECTOR_REG_WIDTH_2XVL = 512;
#endif
/// Where the library's own part of UB starts, and its size.
inline constexpr std::uint32_t TMP_UB_OFFSET = TOTAL_VEC_LOCAL_SIZE;
inline constexpr std::uint32_t TMP_UB_SIZE = 8 * 1024;

template <class T, class U>
struct IsSameType : std::is_same<T, U> {};

template <class T>
struct SizeOfBits {
  static constexpr std::uint32_t value = std::is_same_v<std::remove_cv_t<T>, int4b_t> ? 4 : 8 * sizeof(T);
};

template <bool condition, class T, class U>
struct Conditional : std::conditional<condition, T, U> {};

template <class T, class... Types>
constexpr bool SupportType() {
  return (std::is_same_v<T, Types> || ...);
}

}  // namespace AscendC
