#include "models/isa/lanes/matrix.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "models/isa/numbers/formats.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace ascsim::lanes {
namespace {

constexpr std::size_t kEdge = 16;

void accumulate_anywhere(float* sums, const Strip& a, const float* b, std::size_t k) {
  for (std::size_t step = 0; step < k; ++step, b += kEdge) {
    const float* const column = a.first + step / a.c0 * a.fractal_step + step % a.c0;
    for (std::size_t i = 0; i < kEdge * kEdge; ++i)
      sums[i] = std::fma(column[i / kEdge * a.c0], b[i % kEdge], sums[i]);
  }
}

#ifdef __x86_64__
template <std::size_t kC0>
[[gnu::target("avx512f")]] void accumulate_wide(float* sums, const Strip& a, const float* b, std::size_t k) {
  __m512 rows[kEdge];
#pragma GCC unroll 16
  for (std::size_t row = 0; row < kEdge; ++row) rows[row] = _mm512_loadu_ps(sums + row * kEdge);
  for (const float* fractal = a.first; k != 0; fractal += a.fractal_step, k -= std::min(k, kC0)) {
    for (const float* column = fractal; column != fractal + std::min(k, kC0); ++column, b += kEdge) {
      const __m512 right = _mm512_loadu_ps(b);
#pragma GCC unroll 16
      for (std::size_t row = 0; row < kEdge; ++row)
        rows[row] = _mm512_fmadd_ps(_mm512_set1_ps(column[row * kC0]), right, rows[row]);
    }
  }
#pragma GCC unroll 16
  for (std::size_t row = 0; row < kEdge; ++row) _mm512_storeu_ps(sums + row * kEdge, rows[row]);
}

/// Four rows at a time, which is what sixteen registers hold.
template <std::size_t kC0>
[[gnu::target("avx2,fma")]] void accumulate_narrow(float* sums, const Strip& a, const float* first_b,
                                                   std::size_t all) {
  for (std::size_t top = 0; top < kEdge; top += 4, sums += 4 * kEdge) {
    __m256 halves[8];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) halves[i] = _mm256_loadu_ps(sums + i * 8);
    const float* b = first_b;
    std::size_t k = all;
    for (const float* fractal = a.first + top * kC0; k != 0;
         fractal += a.fractal_step, k -= std::min(k, kC0)) {
      for (const float* column = fractal; column != fractal + std::min(k, kC0); ++column, b += kEdge) {
        const __m256 right[] = {_mm256_loadu_ps(b), _mm256_loadu_ps(b + 8)};
#pragma GCC unroll 8
        for (std::size_t i = 0; i < 8; ++i)
          halves[i] = _mm256_fmadd_ps(_mm256_set1_ps(column[i / 2 * kC0]), right[i % 2], halves[i]);
      }
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) _mm256_storeu_ps(sums + i * 8, halves[i]);
  }
}

[[gnu::target("avx2,f16c")]] void widen_halves(float* to, const std::uint8_t* from, std::size_t count) {
  for (std::size_t i = 0; i < count; i += 8)
    _mm256_storeu_ps(to + i,
                     _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from + 2 * i))));
}

bool has_fma() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

template <std::size_t kC0>
void accumulate_as(float* sums, const Strip& a, const float* b, std::size_t k) {
  __builtin_cpu_supports("avx512f") ? accumulate_wide<kC0>(sums, a, b, k)
                                    : accumulate_narrow<kC0>(sums, a, b, k);
}
#endif

template <class Format>
void decode(float* to, const std::uint8_t* from, std::size_t count) {
  const auto* const codes = reinterpret_cast<const typename Format::Code*>(from);
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) to[i] = Format::decode(codes[i]);
}

struct Int8 {
  using Code = std::int8_t;
  static constexpr float decode(Code code) { return code; }
};

struct Int4 {
  static constexpr float decode(std::uint32_t code) {
    return static_cast<float>(static_cast<int>(code ^ 8) - 8);
  }
};

/// By a table of what each byte holds.
template <class Format, std::size_t kPerByte>
void look_up(float* to, const std::uint8_t* from, std::size_t count) {
  static constexpr auto kValues = [] {
    std::array<std::array<float, kPerByte>, 256> values{};
    for (std::uint32_t i = 0; i < 256 * kPerByte; ++i)
      values[i / kPerByte][i % kPerByte] = Format::decode(kPerByte == 1 ? i : i / 2 >> i % 2 * 4 & 0xF);
    return values;
  }();
  for (std::size_t i = 0; i < count / kPerByte; ++i)
    std::memcpy(to + i * kPerByte, &kValues[from[i]], sizeof kValues[0]);
}

}  // namespace

void widen(float* to, const std::uint8_t* from, std::size_t count, DType type) {
  switch (type) {
    case DType::f16:
#ifdef __x86_64__
      if (has_fma()) return widen_halves(to, from, count);
#endif
      return decode<numbers::Half>(to, from, count);
    case DType::bf16: return decode<numbers::Bfloat16>(to, from, count);
    case DType::i8: return decode<Int8>(to, from, count);
    case DType::i4: return look_up<Int4, 2>(to, from, count);
    case DType::f8_e4m3: return look_up<numbers::E4m3, 1>(to, from, count);
    case DType::f8_e5m2: return look_up<numbers::E5m2, 1>(to, from, count);
    case DType::hif8: return look_up<numbers::Hifloat8, 1>(to, from, count);
    case DType::f4_e2m1: return look_up<numbers::E2m1, 2>(to, from, count);
    case DType::f4_e1m2: return look_up<numbers::E1m2, 2>(to, from, count);
    default: std::memcpy(to, from, count * sizeof(float));
  }
}

void accumulate(float* sums, const Strip& a, const float* b, std::size_t k) {
#ifdef __x86_64__
  if (has_fma()) {
    return (a.c0 == 8    ? accumulate_as<8>
            : a.c0 == 16 ? accumulate_as<16>
            : a.c0 == 32 ? accumulate_as<32>
                         : accumulate_as<64>)(sums, a, b, k);
  }
#endif
  accumulate_anywhere(sums, a, b, k);
}

}  // namespace ascsim::lanes
