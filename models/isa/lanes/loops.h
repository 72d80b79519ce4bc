// What the lane kernels are built from. A kernel is a scalar function with no branch, in a loop that the
// compiler vectorises once for every CPU and, on x86-64, once more for those with AVX2. The shortest also
// have a version for AVX-512.
#pragma once

#include <algorithm>
#include <cstring>
#include <iterator>

#include "models/isa/lanes/lanes.h"

#define ASCSIM_LANE_PARAMETERS                                                                               \
  void *dst, [[maybe_unused]] const void *a, [[maybe_unused]] const void *b, [[maybe_unused]] const void *c, \
      [[maybe_unused]] std::size_t lanes, [[maybe_unused]] ascsim::lanes::Flags flags

namespace ascsim::lanes {

/// Lanes in a buffer on the stack, for a kernel that works in stages.
inline constexpr std::size_t kChunk = 512;

/// Calls `stage(first, count)` for each chunk.
template <class Stage>
void in_chunks(std::size_t lanes, Stage&& stage) {
  for (std::size_t first = 0; first < lanes; first += kChunk) stage(first, std::min(kChunk, lanes - first));
}

inline const void* advance(const void* lanes, std::size_t count, std::uint32_t bits) {
  return static_cast<const char*>(lanes) + count * bits / 8;
}
inline void* advance(void* lanes, std::size_t count, std::uint32_t bits) {
  return static_cast<char*>(lanes) + count * bits / 8;
}

#if defined(__x86_64__)
#define ASCSIM_WIDE_TARGET gnu::target("avx2,fma")
#else
#define ASCSIM_WIDE_TARGET
#endif

template <Kernel body>
[[gnu::flatten, ASCSIM_WIDE_TARGET]] void wide_version(ASCSIM_LANE_PARAMETERS) {
  body(dst, a, b, c, lanes, flags);
}

#if defined(__x86_64__)
template <Kernel body>
[[gnu::flatten, gnu::target("avx512f,avx2,fma")]] void widest_version(ASCSIM_LANE_PARAMETERS) {
  body(dst, a, b, c, lanes, flags);
}
#endif

template <Kernel body>
[[gnu::flatten, gnu::noinline]] void plain_version(ASCSIM_LANE_PARAMETERS) {
  body(dst, a, b, c, lanes, flags);
}

template <Kernel body>
Kernel version_for_host() {
#if defined(__x86_64__)
  if (use_wide_instructions) return wide_version<body>;
#endif
  return plain_version<body>;
}

template <Kernel body>
void vectorised(ASCSIM_LANE_PARAMETERS) {
  version_for_host<body>()(dst, a, b, c, lanes, flags);
}

/// dst[i] = lane(i)
template <class T, class Lane>
[[gnu::always_inline]] inline void generate(void* dst, std::size_t lanes, Lane lane) {
  T* const to = static_cast<T*>(dst);
#pragma omp simd
  for (std::size_t i = 0; i < lanes; ++i) to[i] = static_cast<T>(lane(i));
}

template <class T>
[[gnu::always_inline]] inline T at(const void* lanes, std::size_t index) {
  return static_cast<const T*>(lanes)[index];
}

/// Calls a kernel that knows nothing of `kScalar`, giving it a run of copies of `b` if that flag is set.
void spread_scalar(Kernel kernel, std::uint32_t bytes, ASCSIM_LANE_PARAMETERS);

// The parts of `find`.
Kernel find_for_floats(Op op, DType type);
Kernel find_for_complex(Op op, DType type);
Kernel find_for_integers(Op op, DType type);
Kernel find_select(std::uint32_t bytes);

/// Between float and half or bfloat16, with the rounding and saturation of the flags. For half they also
/// heed `kFlush`.
void widen_half(ASCSIM_LANE_PARAMETERS);
void widen_bfloat16(ASCSIM_LANE_PARAMETERS);
void narrow_to_half(ASCSIM_LANE_PARAMETERS);
void narrow_to_bfloat16(ASCSIM_LANE_PARAMETERS);

/// The whole number that `value` rounds to, with its sign.
[[gnu::always_inline]] inline float whole(float value, numbers::Rounding rounding) {
  using numbers::bits;
  constexpr float kNoFraction = 0x1p23F;
  const float size = __builtin_fabsf(value);
  const float even = (size + kNoFraction) - kNoFraction;
  const float below = even - (even > size ? 1.0F : 0.0F);
  const std::uint32_t if_nearest =
      -std::uint32_t{even > size} | (rounding.ties_away & -std::uint32_t{size - below == 0.5F});
  const std::uint32_t if_inexact = rounding.outward(value < 0) & -std::uint32_t{size > below};
  const float step = numbers::as_float(bits(1.0F) & ((rounding.nearest & if_nearest) | if_inexact));
  return size < kNoFraction ? __builtin_copysignf(below + step, value) : value;
}

}  // namespace ascsim::lanes
