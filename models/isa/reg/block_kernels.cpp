#include "models/isa/reg/block_kernels.h"

#include <array>
#include <memory>
#include <numeric>

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#endif

namespace ascsim::isa::reg {
namespace {

using lanes::Flags;
using lanes::Op;
using numbers::Half;

template <Op op, DType type = DType::f16>
[[gnu::noinline]] void in_general(void* dst, const void* a, const void* b, const void* c, std::size_t count,
                                  Flags flags) {
  lanes::find(op, type)(dst, a, b, c, count, flags);
}

/// A function of one half has few enough arguments to list its results.
template <Op op, Flags flags>
const std::uint16_t* table() {
  using Table = std::array<std::uint16_t, 1 << 16>;
  static const std::unique_ptr<const Table> kResults = [] {
    auto codes = std::make_unique<Table>();
    std::iota(codes->begin(), codes->end(), 0);
    lanes::find(op, DType::f16)(codes->data(), codes->data(), nullptr, nullptr, codes->size(), flags);
    return codes;
  }();
  return kResults->data();
}

template <Op op>
void looked_up(void* dst, const void* a, const void* b, const void* c, std::size_t count, Flags flags) {
  if ((flags & ~lanes::kFlush) != 0) return in_general<op>(dst, a, b, c, count, flags);
  const std::uint16_t* const results = flags != 0 ? table<op, lanes::kFlush>() : table<op, 0>();
  for (std::size_t first = 0; first < count; first += 16) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < 16; ++i)
      static_cast<std::uint16_t*>(dst)[first + i] = results[static_cast<const std::uint16_t*>(a)[first + i]];
  }
}

#if defined(__x86_64__)
#define ASCSIM_F16C gnu::target("avx2,f16c")
#define ASCSIM_AVX512 gnu::target("avx512f,avx2,f16c")

const bool kHostConverts = [] {
  unsigned words[4] = {};
  return __get_cpuid(1, &words[0], &words[1], &words[2], &words[3]) != 0 && (words[2] & bit_F16C) != 0;
}();

/// Subnormals become zeros, with their signs.
[[ASCSIM_F16C]] inline __m256i flushed(__m256i codes) {
  const __m256i subnormal = _mm256_cmpeq_epi16(codes & _mm256_set1_epi16(0x7c00), _mm256_setzero_si256());
  return codes & ~_mm256_srli_epi16(subnormal, 1);
}

template <bool flush>
[[ASCSIM_F16C]] inline __m256i sixteen_at(const void* halves, std::size_t first) {
  const __m256i codes =
      _mm256_loadu_si256(reinterpret_cast<const __m256i*>(static_cast<const std::uint16_t*>(halves) + first));
  return flush ? flushed(codes) : codes;
}

// A float has more than twice the precision of a half, so rounding twice does no harm.
template <Op op, class Floats>
inline void apply(Floats& x, const Floats& y) {
  x = op == Op::add ? x + y : op == Op::sub ? x - y : op == Op::mul ? x * y : x / y;
}

template <Op op>
[[ASCSIM_F16C]] inline __m128i on_eight(__m128i a, __m128i b) {
  __m256 x = _mm256_cvtph_ps(a);
  apply<op>(x, _mm256_cvtph_ps(b));
  return _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT);
}

template <Op op>
[[ASCSIM_F16C]] inline __m256i on_two_eights(__m256i a, __m256i b) {
  return _mm256_set_m128i(on_eight<op>(_mm256_extracti128_si256(a, 1), _mm256_extracti128_si256(b, 1)),
                          on_eight<op>(_mm256_castsi256_si128(a), _mm256_castsi256_si128(b)));
}

template <Op op>
[[ASCSIM_AVX512]] inline __m256i on_sixteen(__m256i a, __m256i b) {
  constexpr __mmask16 kAll = 0xffff;  // the forms with no mask draw a false warning from g++ 12
  __m512 x = _mm512_maskz_cvtph_ps(kAll, a);
  apply<op>(x, _mm512_maskz_cvtph_ps(kAll, b));
  return _mm512_maskz_cvtps_ph(kAll, x, _MM_FROUND_TO_NEAREST_INT);
}

template <auto compute, Flags flags>
[[ASCSIM_F16C, gnu::flatten]] void loop(void* dst, const void* a, const void* b, std::size_t count) {
  constexpr bool kFlushes = (flags & lanes::kFlush) != 0;
  const __m256i one = _mm256_set1_epi16(*static_cast<const std::int16_t*>(b));
  const __m256i chips_nan = _mm256_set1_epi16(Half::kNan);
  for (std::size_t first = 0; first < count; first += 16) {
    __m256i codes = compute(sixteen_at<kFlushes>(a, first),
                            (flags & lanes::kScalar) != 0 ? one : sixteen_at<kFlushes>(b, first));
    if (kFlushes) codes = flushed(codes);
    const __m256i is_nan = _mm256_cmpgt_epi16(codes & chips_nan, _mm256_set1_epi16(0x7c00));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(static_cast<std::uint16_t*>(dst) + first),
                        _mm256_blendv_epi8(codes, chips_nan, is_nan));
  }
}

template <Op op, Flags flags>
[[ASCSIM_AVX512, gnu::flatten]] void widest_loop(void* dst, const void* a, const void* b, std::size_t count) {
  loop<on_sixteen<op>, flags>(dst, a, b, count);
}

template <Op op, Flags flags, bool widest>
void by_host_conversions(void* dst, const void* a, const void* b, std::size_t count) {
  (widest ? widest_loop<op, flags> : loop<on_two_eights<op>, flags>)(dst, a, b, count);
}

/// Of the sixteen floats from `first` on, those that `some` selects.
template <Op op, bool scalar>
[[ASCSIM_AVX512]] inline void on_some_floats(float* dst, const float* a, const float* b, __m512 one,
                                             std::size_t first, __mmask16 some) {
  // Both kinds of NaN take the first operand of the fix-up, and every other value stays.
  const __m512i choices = _mm512_set1_epi32(0x11111100);
  __m512 x = _mm512_maskz_loadu_ps(some, a + first);
  apply<op>(x, scalar ? one : _mm512_maskz_loadu_ps(some, b + first));
  _mm512_mask_storeu_ps(
      dst + first, some,
      _mm512_fixupimm_ps(_mm512_set1_ps(numbers::as_float(numbers::kFloatNan)), x, choices, 0));
}

template <Op op, bool scalar>
[[ASCSIM_AVX512, gnu::flatten]] inline void float_loop(float* dst, const float* a, const float* b,
                                                       std::size_t count) {
  const __m512 one = _mm512_set1_ps(*b);
  std::size_t first = 0;
  for (; first + 64 <= count; first += 64) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 64; i += 16) on_some_floats<op, scalar>(dst, a, b, one, first + i, 0xffff);
  }
  for (; first < count; first += 16)
    on_some_floats<op, scalar>(dst, a, b, one, first, count - first < 16 ? 0xff : 0xffff);
}

template <Op op>
[[ASCSIM_AVX512]] void widest_on_floats(void* dst, const void* a, const void* b, const void* c,
                                        std::size_t count, Flags flags) {
  if (!lanes::use_wide_instructions) return in_general<op, DType::f32>(dst, a, b, c, count, flags);
  ((flags & lanes::kScalar) != 0 ? float_loop<op, true> : float_loop<op, false>)(static_cast<float*>(dst),
                                                                                 static_cast<const float*>(a),
                                                                                 static_cast<const float*>(b),
                                                                                 count);
}
#endif

template <Op op, bool widest>
void on_halves(void* dst, const void* a, const void* b, const void* c, std::size_t count, Flags flags) {
#if defined(__x86_64__)
  if (lanes::use_wide_instructions && kHostConverts) {
    if (flags == 0) return by_host_conversions<op, 0, widest>(dst, a, b, count);
    if (flags == lanes::kScalar) return by_host_conversions<op, lanes::kScalar, widest>(dst, a, b, count);
    if (op == Op::div && flags == lanes::kFlush)
      return by_host_conversions<Op::div, lanes::kFlush, widest>(dst, a, b, count);
  }
#endif
  in_general<op>(dst, a, b, c, count, flags);
}

template <Op op>
lanes::Kernel arithmetic_for(DType type, [[maybe_unused]] bool may_be_widest) {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (may_be_widest && __builtin_cpu_supports("avx512f")) {
    if (type == DType::f16) return on_halves<op, true>;
    if constexpr (op != Op::div) {
      if (type == DType::f32) return widest_on_floats<op>;
    }
  }
#endif
  return type == DType::f16 ? on_halves<op, false> : lanes::find(op, type);
}

}  // namespace

lanes::Kernel find_for_blocks(Op op, DType type, bool may_be_widest) {
  const bool half = type == DType::f16;
  switch (op) {
    case Op::add: return arithmetic_for<Op::add>(type, may_be_widest);
    case Op::sub: return arithmetic_for<Op::sub>(type, may_be_widest);
    case Op::mul: return arithmetic_for<Op::mul>(type, may_be_widest);
    case Op::div: return arithmetic_for<Op::div>(type, may_be_widest);
    case Op::exp: return half ? looked_up<Op::exp> : lanes::find(op, type);
    case Op::ln: return half ? looked_up<Op::ln> : lanes::find(op, type);
    case Op::sqrt: return half ? looked_up<Op::sqrt> : lanes::find(op, type);
    default: return lanes::find(op, type);
  }
}

}  // namespace ascsim::isa::reg
