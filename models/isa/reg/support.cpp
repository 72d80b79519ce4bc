#include "models/isa/reg/support.h"

#include <array>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "models/isa/scalar.h"

namespace ascsim::isa::reg {
namespace {

/// Byte i of an entry is all ones if bit i of its index is set.
constexpr std::array<std::uint64_t, 256> kByteMasks = [] {
  std::array<std::uint64_t, 256> masks{};
  for (std::uint32_t bits = 0; bits < 256; ++bits) {
    for (int i = 0; i < 8; ++i) masks[bits] |= (bits >> i & 1) * (0xffULL << 8 * i);
  }
  return masks;
}();

#if defined(__x86_64__)
/// Of 32 bytes, with a bit for each.
[[gnu::target("avx2")]] inline void select_block(Byte* result, const Byte* active, const Byte* inactive,
                                                 std::uint32_t bits) {
  constexpr std::int64_t kOnes = 0x0101010101010101;
  const __m256i own_bit = _mm256_set1_epi64x(static_cast<std::int64_t>(0x8040201008040201));
  const __m256i spread = _mm256_shuffle_epi8(_mm256_set1_epi32(static_cast<int>(bits)),
                                             _mm256_setr_epi64x(0, kOnes, 2 * kOnes, 3 * kOnes));
  const __m256i chosen = _mm256_cmpeq_epi8(spread & own_bit, own_bit);
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(result),
                      (_mm256_loadu_si256(reinterpret_cast<const __m256i*>(active)) & chosen) |
                          (_mm256_loadu_si256(reinterpret_cast<const __m256i*>(inactive)) & ~chosen));
}

[[gnu::target("avx2")]] void select_wide(Byte* result, const Byte* active, const Byte* inactive,
                                         const std::array<std::uint64_t, kMaskWords>& bits) {
#pragma GCC unroll 8
  for (std::uint32_t at = 0; at < kVectorBytes; at += 32)
    select_block(result + at, active + at, inactive + at,
                 static_cast<std::uint32_t>(bits[at / 64] >> at % 64));
}
#endif

/// Entry i selects the low half of every group of 2^(i+1) bits.
constexpr std::uint64_t kLowHalves[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f,
                                        0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff};

/// Calls `body` with zeros of the two unsigned types.
template <class Body>
void with_widths(std::uint32_t wide, std::uint32_t narrow, Body&& body) {
  if (wide == 8) return body(std::uint64_t{}, std::uint32_t{});
  if (wide == 2) return body(std::uint16_t{}, std::uint8_t{});
  if (narrow == 2) return body(std::uint32_t{}, std::uint16_t{});
  body(std::uint32_t{}, std::uint8_t{});
}

// The loops below have fixed counts and distinct arrays, so that the compiler vectorises them.
template <class T>
void zip_as(Byte* __restrict both, const Byte* __restrict even, const Byte* __restrict odd) {
  for (std::size_t i = 0; i < kVectorBytes / sizeof(T); ++i) {
    set_element(both, 2 * i, element<T>(even, i));
    set_element(both, 2 * i + 1, element<T>(odd, i));
  }
}

template <class T>
void unzip_as(Byte* __restrict even, Byte* __restrict odd, const Byte* __restrict both) {
  for (std::size_t i = 0; i < kVectorBytes / sizeof(T); ++i) {
    set_element(even, i, element<T>(both, 2 * i));
    set_element(odd, i, element<T>(both, 2 * i + 1));
  }
}

template <class From, class To>
void resize_as(Byte* __restrict to, const Byte* __restrict from, std::uint32_t shift) {
  constexpr bool kWidens = sizeof(To) > sizeof(From);
  for (std::size_t i = 0; i < kVectorBytes / (kWidens ? sizeof(To) : sizeof(From)); ++i) {
    const From value = element<From>(from, i);
    set_element(to, i, kWidens ? static_cast<To>(To(value) << shift) : static_cast<To>(value >> shift));
  }
}

}  // namespace

const Definition& instruction(const char* api, const char* mnemonic, const char* summary, CostClass cost,
                              TypeSet types, Unit unit) {
  return define(
      {.api = api, .mnemonic = mnemonic, .summary = summary, .unit = unit, .cost = cost, .on_3510 = types});
}

std::uint32_t rest_of_ub(const void* pointer, const Definition& definition) {
  const std::uint32_t offset = ub_offset(pointer, definition.api);
  const CoreState& state = core();
  return (offset < state.ub_bytes ? state.ub_bytes : state.ub_physical_bytes) - offset;
}

void Mask::select(Byte* result, const Byte* active, const Byte* inactive) const {
#if defined(__x86_64__)
  if (lanes::use_wide_instructions)
    return select_wide(result, active, inactive, {byte_bits(0), byte_bits(1), byte_bits(2), byte_bits(3)});
#endif
  for (std::uint32_t i = 0; i < kMaskWords; ++i) {
    std::uint64_t bits = byte_bits(i);
    for (std::uint32_t k = 8 * i; k < 8 * i + 8; ++k, bits >>= 8) {
      const std::uint64_t chosen = kByteMasks[bits & 0xff];
      set_element(
          result, k,
          (element<std::uint64_t>(active, k) & chosen) | (element<std::uint64_t>(inactive, k) & ~chosen));
    }
  }
}

void spread_bits(Byte* to, const Byte* from, std::uint32_t bytes, bool repeat) {
  for (std::uint32_t i = 0; i < bytes / 8; ++i) {
    std::uint64_t bits = element<std::uint32_t>(from, i);
    for (int step = 4; step >= 0; --step) bits = (bits | bits << (1 << step)) & kLowHalves[step];
    set_element(to, i, repeat ? bits * 3 : bits);
  }
}

void keep_even_bits(Byte* to, const Byte* from, std::uint32_t bytes) {
  for (std::uint32_t i = 0; i < bytes / 4; ++i) {
    std::uint64_t bits = element<std::uint64_t>(from, i) & kLowHalves[0];
    for (int step = 0; step < 5; ++step) bits = (bits | bits >> (1 << step)) & kLowHalves[step + 1];
    set_element(to, i, static_cast<std::uint32_t>(bits));
  }
}

void expand_mask(Byte* mask, const Byte* packed, std::uint32_t lane_bytes, bool repeat) {
  std::uint32_t bytes = kMaskBytes / lane_bytes;
  std::memcpy(mask, packed, bytes);
  for (; bytes < kMaskBytes; bytes *= 2) {
    Byte before[kMaskBytes / 2];
    std::memcpy(before, mask, sizeof before);
    spread_bits(mask, before, 2 * bytes, repeat);
  }
}

void fill(Byte* vector, std::uint64_t bits, std::uint32_t lane_bytes) {
  if (lane_bytes < 8) bits &= (1ULL << 8 * lane_bytes) - 1;
  for (std::uint32_t bytes = lane_bytes; bytes < 8; bytes *= 2) bits |= bits << 8 * bytes;
  for (std::size_t i = 0; i < kVectorBytes / 8; ++i) set_element(vector, i, bits);
}

void zip(Byte* both, const Byte* even, const Byte* odd, std::uint32_t lane_bytes) {
  with_width(lane_bytes, [&](auto zero) { zip_as<decltype(zero)>(both, even, odd); });
}

void unzip(Byte* even, Byte* odd, const Byte* both, std::uint32_t lane_bytes) {
  with_width(lane_bytes, [&](auto zero) { unzip_as<decltype(zero)>(even, odd, both); });
}

void narrow(Byte* packed, const Byte* vector, std::uint32_t wide, std::uint32_t narrow, std::uint32_t place) {
  with_widths(wide, narrow, [&](auto from, auto to) {
    resize_as<decltype(from), decltype(to)>(packed, vector, 8 * narrow * place);
  });
}

void widen(Byte* vector, const Byte* packed, std::uint32_t wide, std::uint32_t narrow, std::uint32_t place) {
  with_widths(wide, narrow, [&](auto to, auto from) {
    resize_as<decltype(from), decltype(to)>(vector, packed, 8 * narrow * place);
  });
}

}  // namespace ascsim::isa::reg
