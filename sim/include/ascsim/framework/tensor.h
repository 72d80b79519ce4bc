// Shapes, tensors and attributes as an operator's host functions see them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "graph/types.h"

namespace gert {

class Shape {
 public:
  static constexpr std::size_t kMaxDimNum = 25;
  static constexpr std::int64_t kInvalidDimValue = INT64_MIN;

  Shape() = default;
  Shape(const std::initializer_list<std::int64_t>& dims);

  bool operator==(const Shape& other) const;
  bool operator!=(const Shape& other) const { return !(*this == other); }

  /// The number of elements: 1 for a scalar, kInvalidDimValue if it overflows.
  std::int64_t GetShapeSize() const;
  bool IsScalar() const { return rank_ == 0; }
  void SetScalar() { rank_ = 0; }
  std::size_t GetDimNum() const { return rank_; }
  void SetDimNum(std::size_t rank) { rank_ = rank; }
  std::int64_t GetDim(std::size_t axis) const { return axis < kMaxDimNum ? dims_[axis] : kInvalidDimValue; }
  void SetDim(std::size_t axis, std::int64_t extent);
  Shape& AppendDim(std::int64_t extent);
  const std::int64_t& operator[](std::size_t axis) const { return dims_[axis]; }
  std::int64_t& operator[](std::size_t axis) { return dims_[axis]; }

 private:
  std::size_t rank_ = 0;
  std::int64_t dims_[kMaxDimNum] = {};
};

/// In elements, for each axis.
class Stride : public Shape {
 public:
  using Shape::Shape;

  std::int64_t GetStride(std::size_t axis) const { return GetDim(axis); }
  void SetStride(std::size_t axis, std::int64_t stride) { SetDim(axis, stride); }
  Stride& AppendStride(std::int64_t stride) { return static_cast<Stride&>(AppendDim(stride)); }
};

class StorageShape {
 public:
  StorageShape() = default;
  StorageShape(const std::initializer_list<std::int64_t>& origin,
               const std::initializer_list<std::int64_t>& storage)
      : origin_(origin), storage_(storage) {}

  const Shape& GetShape() const { return origin_; }
  const Shape& GetOriginShape() const { return origin_; }
  const Shape& GetStorageShape() const { return storage_; }
  Shape& MutableShape() { return origin_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }
  bool operator==(const StorageShape& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_;
  Shape storage_;
};

/// Formats are never rearranged, so no axis is ever added.
struct ExpandDimsType {};

struct StorageFormat {
  StorageFormat() = default;
  StorageFormat(ge::Format /*origin*/, ge::Format storage, const ExpandDimsType& /*added*/)
      : format(storage) {}

  ge::Format GetOriginFormat() const { return format; }
  ge::Format GetStorageFormat() const { return format; }

  ge::Format format = ge::FORMAT_ND;
};

class CompileTimeTensorDesc {
 public:
  ge::DataType GetDataType() const { return type_; }
  void SetDataType(ge::DataType type) { type_ = type; }
  const StorageFormat& GetFormat() const { return format_; }
  ge::Format GetOriginFormat() const { return format_.format; }
  ge::Format GetStorageFormat() const { return format_.format; }
  void SetStorageFormat(ge::Format format) { format_.format = format; }

 private:
  ge::DataType type_ = ge::DT_UNDEFINED;
  StorageFormat format_;
};

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing };

class Tensor : public CompileTimeTensorDesc {
 public:
  Tensor() = default;
  Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement /*placement*/,
         ge::DataType type, const void* data)
      : shape_(shape), data_(data) {
    SetDataType(type);
    SetStorageFormat(format.format);
  }

  const StorageShape& GetShape() const { return shape_; }
  StorageShape& GetShape() { return shape_; }
  const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
  const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
  Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
  Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
  std::int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  /// In bytes.
  std::size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), GetDataType()); }
  TensorPlacement GetPlacement() const { return kOnHost; }

  template <class T>
  const T* GetData() const {
    return static_cast<const T*>(data_);
  }
  const void* GetAddr() const { return data_; }
  void SetData(const void* data) { data_ = data; }

 private:
  StorageShape shape_;
  const void* data_ = nullptr;
};

template <class T>
class Range {
 public:
  Range() = default;
  explicit Range(T* both) : min_(both), max_(both) {}
  Range(T* min, T* max) : min_(min), max_(max) {}

  T* GetMin() const { return min_; }
  T* GetMax() const { return max_; }
  void SetMin(T* min) { min_ = min; }
  void SetMax(T* max) { max_ = max; }

 private:
  T* min_ = nullptr;
  T* max_ = nullptr;
};

/// A list attribute.
class ContinuousVector {
 public:
  ContinuousVector(void* data, std::size_t size) : data_(data), size_(size) {}

  std::size_t GetSize() const { return size_; }
  std::size_t GetCapacity() const { return size_; }
  const void* GetData() const { return data_; }
  void* MutableData() { return data_; }

 private:
  void* data_;
  std::size_t size_;
};

template <class T>
class TypedContinuousVector : public ContinuousVector {
 public:
  const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
  T* MutableData() { return static_cast<T*>(ContinuousVector::MutableData()); }
};

struct ContinuousVectorVector {
  std::size_t GetSize() const { return rows.size(); }
  const ContinuousVector* Get(std::size_t index) const {
    return index < rows.size() ? &rows[index] : nullptr;
  }

  std::vector<ContinuousVector> rows;
};

/// In the order of the operator's definition. Each getter gives null beyond the last attribute.
struct RuntimeAttrs {
  template <class T>
  const T* GetAttrPointer(std::size_t index) const {
    return index < values.size() ? static_cast<const T*>(values[index]) : nullptr;
  }
  std::size_t GetAttrNum() const { return values.size(); }
  const std::int64_t* GetInt(std::size_t index) const { return GetAttrPointer<std::int64_t>(index); }
  const float* GetFloat(std::size_t index) const { return GetAttrPointer<float>(index); }
  const bool* GetBool(std::size_t index) const { return GetAttrPointer<bool>(index); }
  const char* GetStr(std::size_t index) const { return GetAttrPointer<char>(index); }
  auto GetListInt(std::size_t index) const {
    return GetAttrPointer<TypedContinuousVector<std::int64_t>>(index);
  }
  auto GetListFloat(std::size_t index) const { return GetAttrPointer<TypedContinuousVector<float>>(index); }
  auto GetListListInt(std::size_t index) const { return GetAttrPointer<ContinuousVectorVector>(index); }

  std::vector<const void*> values;
};

}  // namespace gert
