// The C API's conversions between registers. A name is asc_FROM2TO, then a rounding, `_sat` if it saturates,
// and `_v2` to `_v4` for the second to the fourth of the narrow lanes within a wide one.
#pragma once

#include "ascsim/c_api/reg_types.h"

// Templates only so that a program pays for none but those that it calls.
#define ASCSIM_ONE(name, From, To, round, saturation, layout)                                 \
  template <class = void>                                                                     \
  ASCSIM_API void name(vector_##To& dst, vector_##From src, vector_bool mask) {               \
    using namespace ascsim::isa::reg;                                                         \
    cast({ascsim::api::mask_shape<To>(), ascsim::api::mask_shape<From>(), RegLayout::layout}, \
         SatMode::saturation, ascsim::numbers::Round::round, dst.reg, src.reg, mask.reg);     \
  }

// How many narrow lanes a wide one has.
#define ASCSIM_TWO(name, ...) ASCSIM_ONE(name, __VA_ARGS__, ZERO) ASCSIM_ONE(name##_v2, __VA_ARGS__, ONE)
#define ASCSIM_FOUR(name, ...)  \
  ASCSIM_TWO(name, __VA_ARGS__) \
  ASCSIM_ONE(name##_v3, __VA_ARGS__, TWO) ASCSIM_ONE(name##_v4, __VA_ARGS__, THREE)
#define ASCSIM_SAME(name, ...) ASCSIM_ONE(name, __VA_ARGS__, ZERO)

// Whether there is a saturating form.
#define ASCSIM_EXACT(width, name, ...) width(name, __VA_ARGS__, UNKNOWN)
#define ASCSIM_LOSSY(width, name, ...) width(name, __VA_ARGS__, NO_SAT) width(name##_sat, __VA_ARGS__, SAT)

#define ASCSIM_PLAIN(range, width, name, From, To) ASCSIM_##range(ASCSIM_##width, name, From, To, none)
#define ASCSIM_ONLY(range, width, name, From, To, round) ASCSIM_##range(ASCSIM_##width, name, From, To, round)
#define ASCSIM_ROUNDED(range, width, name, From, To)    \
  ASCSIM_ONLY(range, width, name##_rn, From, To, even)  \
  ASCSIM_ONLY(range, width, name##_rna, From, To, away) \
  ASCSIM_ONLY(range, width, name##_rd, From, To, floor) \
  ASCSIM_ONLY(range, width, name##_ru, From, To, ceil)  \
  ASCSIM_ONLY(range, width, name##_rz, From, To, trunc)

ASCSIM_PLAIN(EXACT, TWO, asc_bfloat162float, bfloat16_t, float)
ASCSIM_ROUNDED(LOSSY, SAME, asc_bfloat162half, bfloat16_t, half)
ASCSIM_ROUNDED(LOSSY, TWO, asc_bfloat162int32, bfloat16_t, int32_t)
ASCSIM_ROUNDED(LOSSY, TWO, asc_float2bfloat16, float, bfloat16_t)
ASCSIM_ROUNDED(LOSSY, TWO, asc_float2half, float, half)
ASCSIM_ONLY(LOSSY, TWO, asc_float2half_ro, float, half, odd)
ASCSIM_ROUNDED(LOSSY, TWO, asc_float2int16, float, int16_t)
ASCSIM_ROUNDED(LOSSY, SAME, asc_float2int32, float, int32_t)
ASCSIM_ROUNDED(LOSSY, TWO, asc_float2int64, float, int64_t)
ASCSIM_ROUNDED(EXACT, SAME, asc_half2bfloat16, half, bfloat16_t)
ASCSIM_PLAIN(EXACT, TWO, asc_half2float, half, float)
ASCSIM_ONLY(LOSSY, TWO, asc_half2hif8_rna, half, hifloat8_t, away)
ASCSIM_ONLY(LOSSY, TWO, asc_half2hif8_rh, half, hifloat8_t, hybrid)
ASCSIM_ROUNDED(LOSSY, SAME, asc_half2int16, half, int16_t)
ASCSIM_ROUNDED(EXACT, TWO, asc_half2int32, half, int32_t)
ASCSIM_ROUNDED(LOSSY, TWO, asc_half2int8, half, int8_t)
ASCSIM_ROUNDED(LOSSY, TWO, asc_half2uint8, half, uint8_t)
ASCSIM_PLAIN(EXACT, TWO, asc_hif82half, hifloat8_t, half)
ASCSIM_PLAIN(EXACT, TWO, asc_int82half, int8_t, half)
ASCSIM_PLAIN(EXACT, TWO, asc_int82int16, int8_t, int16_t)
ASCSIM_PLAIN(EXACT, FOUR, asc_int82int32, int8_t, int32_t)
ASCSIM_PLAIN(EXACT, TWO, asc_int162float, int16_t, float)
ASCSIM_ROUNDED(EXACT, SAME, asc_int162half, int16_t, half)
ASCSIM_PLAIN(EXACT, TWO, asc_int162int32, int16_t, int32_t)
ASCSIM_PLAIN(EXACT, TWO, asc_int162uint32, int16_t, uint32_t)
ASCSIM_PLAIN(LOSSY, TWO, asc_int162uint8, int16_t, uint8_t)
ASCSIM_ROUNDED(EXACT, SAME, asc_int322float, int32_t, float)
ASCSIM_PLAIN(LOSSY, TWO, asc_int322int16, int32_t, int16_t)
ASCSIM_PLAIN(EXACT, TWO, asc_int322int64, int32_t, int64_t)
ASCSIM_PLAIN(LOSSY, TWO, asc_int322uint16, int32_t, uint16_t)
ASCSIM_PLAIN(LOSSY, FOUR, asc_int322uint8, int32_t, uint8_t)
ASCSIM_ROUNDED(EXACT, TWO, asc_int642float, int64_t, float)
ASCSIM_PLAIN(LOSSY, TWO, asc_int642int32, int64_t, int32_t)
ASCSIM_PLAIN(EXACT, TWO, asc_uint82half, uint8_t, half)
ASCSIM_PLAIN(EXACT, TWO, asc_uint82uint16, uint8_t, uint16_t)
ASCSIM_PLAIN(EXACT, FOUR, asc_uint82uint32, uint8_t, uint32_t)
ASCSIM_PLAIN(EXACT, TWO, asc_uint162uint32, uint16_t, uint32_t)
ASCSIM_PLAIN(LOSSY, TWO, asc_uint162uint8, uint16_t, uint8_t)
ASCSIM_PLAIN(LOSSY, TWO, asc_uint322int16, uint32_t, int16_t)
ASCSIM_PLAIN(LOSSY, TWO, asc_uint322uint16, uint32_t, uint16_t)
ASCSIM_PLAIN(LOSSY, FOUR, asc_uint322uint8, uint32_t, uint8_t)
ASCSIM_PLAIN(EXACT, FOUR, asc_e4m32float, fp8_e4m3fn_t, float)
ASCSIM_PLAIN(EXACT, FOUR, asc_e5m22float, fp8_e5m2_t, float)
ASCSIM_PLAIN(EXACT, FOUR, asc_hif82float, hifloat8_t, float)
ASCSIM_ONLY(LOSSY, FOUR, asc_float2e4m3_rn, float, fp8_e4m3fn_t, even)
ASCSIM_ONLY(LOSSY, FOUR, asc_float2e5m2_rn, float, fp8_e5m2_t, even)
ASCSIM_ONLY(LOSSY, FOUR, asc_float2hif8_rna, float, hifloat8_t, away)
ASCSIM_ONLY(LOSSY, FOUR, asc_float2hif8_rh, float, hifloat8_t, hybrid)

#undef ASCSIM_ROUNDED
#undef ASCSIM_ONLY
#undef ASCSIM_PLAIN
#undef ASCSIM_LOSSY
#undef ASCSIM_EXACT
#undef ASCSIM_SAME
#undef ASCSIM_FOUR
#undef ASCSIM_TWO
#undef ASCSIM_ONE
