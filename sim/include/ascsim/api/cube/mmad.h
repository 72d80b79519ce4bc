// Mmad: the product of L0A and L0B, into L0C.
#pragma once

#include "ascsim/api/number_types.h"
#include "ascsim/api/tensor.h"
#include "models/isa/cube/calls.h"
#include "models/isa/scalar.h"

namespace AscendC {

struct MmadParams {
  constexpr MmadParams() {}
  constexpr MmadParams(std::uint16_t rows, std::uint16_t columns, std::uint16_t depth, std::uint8_t unit_flag,
                       bool from_bias, bool from_zero)
      : m(rows),
        n(columns),
        k(depth),
        unitFlag(unit_flag),
        cmatrixSource(from_bias),
        cmatrixInitVal(from_zero) {}
  constexpr MmadParams(std::uint16_t rows, std::uint16_t columns, std::uint16_t depth, bool adds,
                       std::int32_t offset, bool sparse, bool winograd_a, bool winograd_b)
      : m(rows),
        n(columns),
        k(depth),
        isBias(adds),
        fmOffset(offset),
        enSsparse(sparse),
        enWinogradA(winograd_a),
        enWinogradB(winograd_b) {}

  std::uint16_t m = 0, n = 0, k = 0;
  bool isBias = false;
  std::int32_t fmOffset = 0;  // reserved, as the next three
  bool enSsparse = false, enWinogradA = false, enWinogradB = false;
  std::uint8_t unitFlag = 0;
  bool kDirectionAlign = false, cmatrixSource = false, cmatrixInitVal = true, disableGemv = false;
};

/// In L0A and L0B: fp8 that has MX scales beside it.
struct mx_fp8_e4m3_t : fp8_e4m3fn_t {};
struct mx_fp8_e5m2_t : fp8_e5m2_t {};

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };

}  // namespace AscendC

namespace ascsim {
template <>
inline constexpr DType dtype_of<AscendC::mx_fp8_e4m3_t> = DType::f8_e4m3;
template <>
inline constexpr DType dtype_of<AscendC::mx_fp8_e5m2_t> = DType::f8_e5m2;
}  // namespace ascsim

namespace ascsim::api {

/// For these types a plain Mmad is MmadMx.
template <class T>
inline constexpr bool kHasScales =
    std::is_same_v<T, AscendC::mx_fp8_e4m3_t> || std::is_same_v<T, AscendC::mx_fp8_e5m2_t> ||
    std::is_same_v<T, fp4x2_e2m1_t> || std::is_same_v<T, fp4x2_e1m2_t>;

/// `bias` is null for the forms without one. If it lies in L0C, the product is added to what is there.
void mmad(isa::cube::Product product, const isa::UbRef* bias, const AscendC::MmadParams& params);

template <class C, class A, class B>
ASCSIM_API isa::cube::Product product_of(const C& c, const A& a, const B& b, isa::cube::Product::Kind kind) {
  return {c.place(),
          a.place(),
          b.place(),
          {},
          dtype_of<typename C::PrimType>,
          dtype_of<typename A::PrimType>,
          dtype_of<typename B::PrimType>,
          0,
          0,
          0,
          kHasScales<typename A::PrimType> ? isa::cube::Product::Kind::scaled : kind};
}

}  // namespace ascsim::api

namespace AscendC {

#define ASCSIM_MMAD(Name, kind)                                                                           \
  template <class T, class U, class S>                                                                    \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, \
                       const MmadParams& params) {                                                        \
    ascsim::api::mmad(ascsim::api::product_of(dst, fm, filter, ascsim::isa::cube::Product::Kind::kind),   \
                      nullptr, params);                                                                   \
  }                                                                                                       \
  template <class T, class U, class S, class V>                                                           \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, \
                       const LocalTensor<V>& bias, const MmadParams& params) {                            \
    const ascsim::isa::UbRef place = bias.place();                                                        \
    ascsim::api::mmad(ascsim::api::product_of(dst, fm, filter, ascsim::isa::cube::Product::Kind::kind),   \
                      &place, params);                                                                    \
  }
ASCSIM_MMAD(Mmad, plain)
ASCSIM_MMAD(MmadMx, scaled)
ASCSIM_MMAD(MmadWithSparse, sparse)
#undef ASCSIM_MMAD

ASCSIM_API void SetHF32Mode(bool hf32Mode) { ascsim::isa::cube::set_hf32(hf32Mode); }
ASCSIM_API void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
ASCSIM_API void SetHF32TransMode(bool toZero) { ascsim::isa::cube::set_hf32_rounding(!toZero); }
ASCSIM_API void SetHF32TransMode(HF32TransMode mode) {
  SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO);
}

// These choose the order in which the fractals of a result are made. Here they all appear at its end.
ASCSIM_API void SetMMRowMajor() { ascsim::isa::spend(1); }
ASCSIM_API void SetMMColumnMajor() { ascsim::isa::spend(1); }
ASCSIM_API void SetMMLayoutTransform(bool /*mmLayoutMode*/) { ascsim::isa::spend(1); }

}  // namespace AscendC
