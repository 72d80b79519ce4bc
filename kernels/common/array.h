// A row-major array on the host.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace demo {

/// Something that the user can put right. The programs print it and exit with status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Type { f32, f16, i8, u8 };

struct TypeInfo {
  const char* name;
  const char* npy_code;
  uint32_t size;
};

inline constexpr TypeInfo kTypes[] = {
    {"float", "f4", 4}, {"half", "f2", 2}, {"int8", "i1", 1}, {"uint8", "u1", 1}};

inline const TypeInfo& info(Type type) { return kTypes[static_cast<int>(type)]; }

using Shape = std::vector<int64_t>;

inline constexpr int kMaxRank = 8;
inline constexpr int64_t kMaxElements = int64_t{1} << 28;

inline std::string to_string(const Shape& shape, const char* separator = "x") {
  std::string text;
  for (const int64_t extent : shape) text += (text.empty() ? "" : separator) + std::to_string(extent);
  return text;
}

inline std::string describe(const Shape& shape) { return shape.empty() ? "scalar" : to_string(shape); }

/// Throws for a shape beyond the limits.
inline int64_t element_count(const Shape& shape) {
  if (shape.size() > kMaxRank) {
    throw UsageError("the shape has rank " + std::to_string(shape.size()) + ", and the limit is 8");
  }
  int64_t count = 1;
  bool empty = false;
  for (const int64_t extent : shape) {
    empty |= extent == 0;
    if (extent > kMaxElements / count) {
      throw UsageError("the shape " + to_string(shape) + " is over the limit of 2^28 elements");
    }
    if (extent != 0) count *= extent;
  }
  return empty ? 0 : count;
}

/// Reads the digits at `at` and moves past them. Returns -1 if there are none.
inline int64_t read_number(const std::string& text, size_t& at) {
  int64_t number = -1;
  for (; at < text.size() && text[at] >= '0' && text[at] <= '9'; ++at) {
    if (number > INT64_MAX / 16) throw UsageError("a number is too large");
    number = (number < 0 ? 0 : number * 10) + (text[at] - '0');
  }
  return number;
}

struct Array {
  Array(Type element, const Shape& extents)
      : type(element), shape(extents), count(element_count(extents)), bytes(count * info(element).size) {}

  Type type;
  Shape shape;
  int64_t count;
  std::vector<uint8_t> bytes;
};

/// Steps through the indices of `shape` in row-major order, keeping an offset by `strides` up to date.
class Walk {
 public:
  Walk(const Shape& shape, const Shape& strides) : shape_(shape), strides_(strides), index_(shape.size()) {}

  /// The current index's offset. It then moves on.
  int64_t next() {
    const int64_t current = offset_;
    for (size_t axis = shape_.size(); axis-- > 0;) {
      offset_ += strides_[axis];
      if (++index_[axis] < shape_[axis]) break;
      offset_ -= strides_[axis] * shape_[axis];
      index_[axis] = 0;
    }
    return current;
  }

 private:
  Shape shape_;
  Shape strides_;
  Shape index_;
  int64_t offset_ = 0;
};

}  // namespace demo
