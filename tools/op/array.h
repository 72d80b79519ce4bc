// Tensors on the host: their element types, and their files.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graph/types.h"
#include "tools/support/files.h"
#include "traces/files/output_file.h"

namespace ascsim::op {

namespace fs = std::filesystem;

using Shape = std::vector<std::int64_t>;
/// Holds any element exactly.
using Number = long double;

struct ElementType {
  enum Family { integer, real, complex };

  const char* name;  // NumPy's
  const char* cpp_name;
  const char* npy_code;  // null if NumPy lacks the type
  ge::DataType number;
  Family family;
  double rtol;
  double atol;
  /// Of one part: a complex element has two.
  Number (*load)(const void* part);
  void (*store)(void* part, Number value);

  /// In an Array, where a narrower element has a byte to itself.
  std::size_t bytes() const { return ge::GetSizeInBytes(1, number); }
  /// How many elements share those bytes in GM.
  std::size_t packing() const { return 8 * bytes() / ge::GetSizeInBytes(8, number); }
  std::size_t bytes_in_gm(std::size_t count) const { return (count + packing() - 1) / packing() * bytes(); }
  std::size_t parts() const { return family == complex ? 2 : 1; }
};

std::span<const ElementType> element_types();
/// By NumPy's name, the kernel's or the definition's. Throws with the valid names.
const ElementType& type_named(const std::string& name);
const ElementType* find_type(ge::DataType number);
std::string name_of(ge::DataType number);

/// "[2, 3]".
std::string to_text(const Shape& shape);
/// Throws for a shape beyond the limits.
std::size_t element_count(const Shape& shape);

struct Array {
  Array(const ElementType& element, Shape extents);

  std::size_t count() const { return bytes.size() / type->bytes(); }
  std::size_t part_count() const { return count() * type->parts(); }
  Number at(std::size_t part) const { return type->load(&bytes[part * part_bytes]); }
  void set(std::size_t part, Number value) { type->store(&bytes[part * part_bytes], value); }
  Array converted(const ElementType& to) const;
  /// As GM holds them: elements narrower than a byte share one, the first in its low bits.
  std::vector<std::uint8_t> packed() const;
  void unpack(std::vector<std::uint8_t> from);

  const ElementType* type;
  std::size_t part_bytes;
  Shape shape;
  std::vector<std::uint8_t> bytes;
};

/// A `wanted` type that NumPy lacks comes from floats, which are rounded, or from raw bits of its size.
/// Otherwise the result has the file's own type. Throws with the path and the reason.
Array read_npy(const fs::path& path, const ElementType* wanted);
/// A type that NumPy lacks is widened to one that it has.
void write_npy(traces::OutputFile& file, const Array& array);

}  // namespace ascsim::op
