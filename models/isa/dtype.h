// Element types as run-time values, so that arithmetic is compiled once, in the library.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace ascsim {

// clang-format off
enum class DType : std::uint8_t {
  none, boolean, i4, i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64,
  f8_e4m3, f8_e5m2, f8_e8m0, hif8, f4_e2m1, f4_e1m2, c32, c64
};

struct DTypeInfo {
  const char* name;
  std::uint32_t bits;
};

inline constexpr DTypeInfo kDTypes[] = {
    {"void", 8}, {"bool", 8}, {"int4b_t", 4}, {"int8_t", 8}, {"uint8_t", 8}, {"int16_t", 16}, {"uint16_t", 16},
    {"int32_t", 32}, {"uint32_t", 32}, {"int64_t", 64}, {"uint64_t", 64}, {"half", 16}, {"bfloat16_t", 16},
    {"float", 32}, {"double", 64}, {"fp8_e4m3fn_t", 8}, {"fp8_e5m2_t", 8}, {"fp8_e8m0_t", 8}, {"hifloat8_t", 8},
    {"fp4x2_e2m1_t", 4}, {"fp4x2_e1m2_t", 4}, {"complex32", 32}, {"complex64", 64}};
// clang-format on

constexpr const char* name(DType type) { return kDTypes[static_cast<int>(type)].name; }
constexpr std::uint32_t bits_of(DType type) { return kDTypes[static_cast<int>(type)].bits; }
/// The 4-bit types take the byte that holds two of them.
constexpr std::uint32_t size_of(DType type) { return (bits_of(type) + 7) / 8; }

/// By its name in a kernel. None if there is no such type.
constexpr DType dtype_named(std::string_view cpp_name) {
  for (const DTypeInfo& each : kDTypes) {
    if (cpp_name == each.name) return static_cast<DType>(&each - kDTypes);
  }
  return DType::none;
}

class TypeSet {
 public:
  constexpr TypeSet() = default;
  constexpr TypeSet(std::initializer_list<DType> types) {
    for (const DType type : types) members_ |= 1U << static_cast<int>(type);
  }
  /// For an instruction that has no element type, or that only moves bytes.
  static constexpr TypeSet any() { return TypeSet(~0U, 0); }

  constexpr bool contains(DType type) const { return (members_ >> static_cast<int>(type) & 1U) != 0; }
  constexpr bool empty() const { return members_ == 0; }
  constexpr bool operator==(TypeSet other) const { return members_ == other.members_; }
  constexpr TypeSet operator|(TypeSet other) const { return TypeSet(members_ | other.members_, 0); }

 private:
  constexpr TypeSet(std::uint32_t members, int /*raw*/) : members_(members) {}
  std::uint32_t members_ = 0;
};

inline constexpr TypeSet kHalfAndFloat{DType::f16, DType::f32};
/// The floats of 16 and 32 bits.
inline constexpr TypeSet kWideFloats{DType::f16, DType::bf16, DType::f32};

/// The number formats specialise this beside their definitions.
template <class T>
inline constexpr DType dtype_of = DType::none;
template <class T>
inline constexpr DType dtype_of<const T> = dtype_of<T>;

// clang-format off
template <> inline constexpr DType dtype_of<bool> = DType::boolean;
template <> inline constexpr DType dtype_of<char> = DType::i8;
template <> inline constexpr DType dtype_of<std::int8_t> = DType::i8;
template <> inline constexpr DType dtype_of<std::uint8_t> = DType::u8;
template <> inline constexpr DType dtype_of<std::int16_t> = DType::i16;
template <> inline constexpr DType dtype_of<std::uint16_t> = DType::u16;
template <> inline constexpr DType dtype_of<std::int32_t> = DType::i32;
template <> inline constexpr DType dtype_of<std::uint32_t> = DType::u32;
template <> inline constexpr DType dtype_of<long> = DType::i64;
template <> inline constexpr DType dtype_of<unsigned long> = DType::u64;
template <> inline constexpr DType dtype_of<long long> = DType::i64;
template <> inline constexpr DType dtype_of<unsigned long long> = DType::u64;
template <> inline constexpr DType dtype_of<float> = DType::f32;
template <> inline constexpr DType dtype_of<double> = DType::f64;
// clang-format on

/// A scalar operand as the instruction holds it: its bytes, zero-extended.
template <class T>
__attribute__((always_inline)) inline std::uint64_t scalar_bits(T value) {
  static_assert(sizeof(T) <= sizeof(std::uint64_t), "a scalar operand has at most 64 bits");
  std::uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return bits;
}

}  // namespace ascsim
