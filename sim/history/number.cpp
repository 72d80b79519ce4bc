#include "sim/history/number.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "models/isa/numbers/formats.h"

namespace ascsim::history {
namespace {

std::int64_t with_sign(const Number& number) {
  const std::uint32_t unused = 64 - 8 * number.size;
  return static_cast<std::int64_t>(number.bits << unused) >> unused;
}

}  // namespace

Number Number::at(const std::uint8_t* bytes, DType type, std::uint32_t size) {
  Number number{type, std::min<std::uint32_t>(size, sizeof bits)};
  std::memcpy(&number.bits, bytes, number.size);
  return number;
}

double Number::value() const {
  using namespace numbers;
  const auto code = static_cast<std::uint32_t>(bits);
  switch (type) {
    case DType::f64: return std::bit_cast<double>(bits);
    case DType::f32: return as_float(code);
    case DType::f16: return Half::decode(code);
    case DType::bf16: return Bfloat16::decode(code);
    case DType::f8_e4m3: return E4m3::decode(code);
    case DType::f8_e5m2: return E5m2::decode(code);
    case DType::f8_e8m0: return E8m0::decode(code);
    case DType::hif8: return Hifloat8::decode(code);
    case DType::i8:
    case DType::i16:
    case DType::i32:
    case DType::i64: return static_cast<double>(with_sign(*this));
    default: return static_cast<double>(bits);
  }
}

std::string Number::text() const {
  using enum DType;
  if (TypeSet{i8, i16, i32, i64}.contains(type)) return std::to_string(with_sign(*this));
  if (TypeSet{boolean, u8, u16, u32, u64}.contains(type)) return std::to_string(bits);
  if (std::isnan(value())) return "nan";
  if (type == f64) return fmt::format("{}", value());
  if (type == f32) return fmt::format("{}", static_cast<float>(value()));
  if (TypeSet{f16, bf16, f8_e4m3, f8_e5m2, f8_e8m0, hif8}.contains(type))
    return fmt::format("{:.5g}", value());
  const bool may_be_float = type == none && size == sizeof(float) && bits >> 23 != 0;
  return fmt::format("{:#x}", bits) +
         (may_be_float ? fmt::format(" ({} as a float)", Number{f32, size, bits}.text()) : "");
}

}  // namespace ascsim::history
