// The names and sizes of element types and formats.
#pragma once

#include <cstdint>
#include <string>

#include "graph/types.h"

namespace ge {

class AscendString {
 public:
  AscendString(const char* text = "") : text_(text) {}  // NOLINT(google-explicit-constructor)
  const char* GetString() const { return text_.c_str(); }

 private:
  std::string text_;
};

struct TypeUtils {
  /// "DT_FLOAT16", "NCHW".
  static std::string DataTypeToSerialString(DataType type);
  static std::string FormatToSerialString(Format format);
  static AscendString DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
  static AscendString FormatToAscendString(Format format) { return FormatToSerialString(format).c_str(); }
  /// FORMAT_RESERVED if there is no such format.
  static Format SerialStringToFormat(const std::string& name);
  static bool GetDataTypeLength(DataType type, std::uint32_t& length);
};

}  // namespace ge
