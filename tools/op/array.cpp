#include "tools/op/array.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "graph/utils/type_utils.h"
#include "models/isa/numbers/types.h"
#include "tools/op/npy.h"
#include "traces/files/npy.h"

namespace ascsim::op {
namespace {

constexpr ElementType::Family kInteger = ElementType::integer;
constexpr ElementType::Family kReal = ElementType::real;

template <class T>
Number load(const void* part) {
  T value;
  std::memcpy(&value, part, sizeof value);
  return value;
}

template <class T>
void store(void* part, Number number) {
  const auto value = static_cast<T>(number);
  std::memcpy(part, &value, sizeof value);
}

template <class Format>
Number decode(const void* part) {
  return Format::decode(static_cast<std::uint32_t>(load<typename Format::Code>(part)));
}

template <class Format>
void encode(void* part, Number number) {
  store<typename Format::Code>(part, Format::encode(static_cast<float>(number)));
}

Number load_int4(const void* part) { return ((*static_cast<const std::uint8_t*>(part) & 15) ^ 8) - 8; }
void store_int4(void* part, Number number) {
  store<std::uint8_t>(part, static_cast<std::int64_t>(number) & 15);
}

using numbers::Bfloat16, numbers::E4m3, numbers::E5m2, numbers::E8m0, numbers::Half, numbers::Hifloat8;
using numbers::E1m2, numbers::E2m1;

// clang-format off
const ElementType kTypes[] = {
    {"float32", "float", "f4", ge::DT_FLOAT, kReal, 1e-4, 1e-5, load<float>, store<float>},
    {"float16", "half", "f2", ge::DT_FLOAT16, kReal, 2e-3, 1e-3, decode<Half>, encode<Half>},
    {"bfloat16", "bfloat16_t", nullptr, ge::DT_BF16, kReal, 1.6e-2, 8e-3, decode<Bfloat16>, encode<Bfloat16>},
    {"float64", "double", "f8", ge::DT_DOUBLE, kReal, 1e-7, 1e-7, load<double>, store<double>},
    {"bool", "bool", "b1", ge::DT_BOOL, kInteger, 0, 0, load<std::uint8_t>, store<bool>},
    {"int8", "int8_t", "i1", ge::DT_INT8, kInteger, 0, 0, load<std::int8_t>, store<std::int8_t>},
    {"uint8", "uint8_t", "u1", ge::DT_UINT8, kInteger, 0, 0, load<std::uint8_t>, store<std::uint8_t>},
    {"int16", "int16_t", "i2", ge::DT_INT16, kInteger, 0, 0, load<std::int16_t>, store<std::int16_t>},
    {"uint16", "uint16_t", "u2", ge::DT_UINT16, kInteger, 0, 0, load<std::uint16_t>, store<std::uint16_t>},
    {"int32", "int32_t", "i4", ge::DT_INT32, kInteger, 0, 0, load<std::int32_t>, store<std::int32_t>},
    {"uint32", "uint32_t", "u4", ge::DT_UINT32, kInteger, 0, 0, load<std::uint32_t>, store<std::uint32_t>},
    {"int64", "int64_t", "i8", ge::DT_INT64, kInteger, 0, 0, load<std::int64_t>, store<std::int64_t>},
    {"uint64", "uint64_t", "u8", ge::DT_UINT64, kInteger, 0, 0, load<std::uint64_t>, store<std::uint64_t>},
    {"complex64", "complex64", "c8", ge::DT_COMPLEX64, ElementType::complex, 1e-4, 1e-5, load<float>, store<float>},
    {"complex32", "complex32", nullptr, ge::DT_COMPLEX32, ElementType::complex, 2e-3, 1e-3, decode<Half>, encode<Half>},
    {"float8_e4m3fn", "fp8_e4m3fn_t", nullptr, ge::DT_FLOAT8_E4M3FN, kReal, 0.125, 2e-3, decode<E4m3>, encode<E4m3>},
    {"float8_e5m2", "fp8_e5m2_t", nullptr, ge::DT_FLOAT8_E5M2, kReal, 0.25, 2e-5, decode<E5m2>, encode<E5m2>},
    {"float8_e8m0", "fp8_e8m0_t", nullptr, ge::DT_FLOAT8_E8M0, kReal, 0, 0, decode<E8m0>, encode<E8m0>},
    {"hifloat8", "hifloat8_t", nullptr, ge::DT_HIFLOAT8, kReal, 0.125, 2e-3, decode<Hifloat8>, encode<Hifloat8>},
    {"uint1", "uint8_t", nullptr, ge::DT_UINT1, kInteger, 0, 0, load<std::uint8_t>, store<bool>},
    {"int4", "int4b_t", nullptr, ge::DT_INT4, kInteger, 0, 0, load_int4, store_int4},
    {"float4_e2m1", "fp4x2_e2m1_t", nullptr, ge::DT_FLOAT4_E2M1, kReal, 0, 0, decode<E2m1>, encode<E2m1>},
    {"float4_e1m2", "fp4x2_e1m2_t", nullptr, ge::DT_FLOAT4_E1M2, kReal, 0, 0, decode<E1m2>, encode<E1m2>}};
// clang-format on

const ElementType& stored_type(const std::string& descr, const ElementType* wanted) {
  const std::string code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  if (wanted != nullptr && wanted->npy_code == nullptr) {
    for (const char* raw : {"V", "u"}) {
      if (code == raw + std::to_string(wanted->bytes())) return *wanted;
    }
  }
  for (const ElementType& type : kTypes) {
    if (type.npy_code != nullptr && code == type.npy_code) return type;
  }
  throw std::runtime_error(fmt::format(
      "its dtype is '{}'; {}", descr,
      code.starts_with('V') ? "say what that holds, as in dtype = \"bfloat16\"" : "no tensor can hold that"));
}

Array read(std::FILE* file, const ElementType* wanted) {
  const NpyHeader header = read_npy_header(file);
  Array array(stored_type(header.descr, wanted), header.shape);
  read_npy_data(file, header, array);
  const bool rounds = wanted != nullptr && wanted->npy_code == nullptr && wanted != array.type &&
                      wanted->family == array.type->family;
  if (!rounds) return array;
  Array rounded = array.converted(*wanted);
  for (std::size_t part = 0; wanted->family == kInteger && part < array.part_count(); ++part) {
    if (rounded.at(part) != array.at(part))
      throw std::runtime_error(fmt::format("{} cannot hold {}", wanted->name, array.at(part)));
  }
  return rounded;
}

}  // namespace

std::span<const ElementType> element_types() { return kTypes; }

const ElementType& type_named(const std::string& name) {
  std::string names;
  for (const ElementType& type : kTypes) {
    if (name == type.name || name == type.cpp_name) return type;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", type.name);
  }
  throw std::runtime_error(fmt::format("'{}' is not a dtype; these are: {}", name, names));
}

const ElementType* find_type(ge::DataType number) {
  const auto* found = std::ranges::find(kTypes, number, &ElementType::number);
  return found != std::end(kTypes) ? found : nullptr;
}

std::string name_of(ge::DataType number) {
  return find_type(number) != nullptr ? find_type(number)->name
                                      : ge::TypeUtils::DataTypeToSerialString(number);
}

std::string to_text(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

std::size_t element_count(const Shape& shape) {
  if (shape.size() > 8)
    throw std::runtime_error(fmt::format("the shape has rank {}, and the limit is 8", shape.size()));
  // An empty shape's other extents are held to the limit too.
  double product = 1;
  for (const std::int64_t extent : shape) product *= static_cast<double>(std::max<std::int64_t>(extent, 1));
  if (product > 1 << 28) {
    throw std::runtime_error(
        fmt::format("the shape {} is over the limit of 2^28 elements", fmt::join(shape, "x")));
  }
  return std::ranges::any_of(shape, [](std::int64_t extent) { return extent <= 0; }) ? 0 : product;
}

Array::Array(const ElementType& element, Shape extents)
    : type(&element),
      part_bytes(element.bytes() / element.parts()),
      shape(std::move(extents)),
      bytes(element_count(shape) * element.bytes()) {}

Array Array::converted(const ElementType& to) const {
  Array result(to, shape);
  for (std::size_t part = 0, parts = part_count(); part < parts; ++part) result.set(part, at(part));
  return result;
}

std::vector<std::uint8_t> Array::packed() const {
  if (type->packing() == 1) return bytes;
  const std::size_t share = type->packing();
  const std::size_t bits = 8 / share;
  std::vector<std::uint8_t> shared(type->bytes_in_gm(count()));
  for (std::size_t index = 0; index < count(); ++index)
    shared[index / share] |= (bytes[index] & ((1 << bits) - 1)) << (index % share * bits);
  return shared;
}

void Array::unpack(std::vector<std::uint8_t> from) {
  if (type->packing() == 1) return bytes.swap(from);
  const std::size_t share = type->packing();
  const std::size_t bits = 8 / share;
  for (std::size_t index = 0; index < count(); ++index)
    bytes[index] = from[index / share] >> (index % share * bits) & ((1 << bits) - 1);
}

Array read_npy(const fs::path& path, const ElementType* wanted) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  try {
    if (!file) throw std::runtime_error(std::strerror(errno));
    return read(file.get(), wanted);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("cannot read {}: {}", path.string(), error.what()));
  }
}

void write_npy(traces::OutputFile& file, const Array& array) {
  if (array.type->npy_code == nullptr) {
    constexpr const char* kWider[] = {"int8", "float32", "complex64"};
    return write_npy(file, array.converted(type_named(kWider[array.type->family])));
  }
  file << traces::npy_preamble(array.type->npy_code, array.shape)
       << std::string_view(reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size());
}

}  // namespace ascsim::op
