#include "ascsim/framework/context.h"

#include <algorithm>

namespace ascsim::framework {

gert::Tensor* Side::at(std::size_t index) { return index < tensors.size() ? &tensors[index] : nullptr; }

gert::Tensor* Side::at(std::size_t ir_index, std::size_t member) {
  const gert::AnchorInstanceInfo* place = anchor(ir_index);
  return place != nullptr && member < place->count ? at(place->start + member) : nullptr;
}

const gert::AnchorInstanceInfo* Side::anchor(std::size_t ir_index) const {
  return ir_index < anchors.size() ? &anchors[ir_index] : nullptr;
}

}  // namespace ascsim::framework

namespace gert {
namespace {

const Shape* origin_shape(const Tensor* tensor) {
  return tensor != nullptr ? &tensor->GetOriginShape() : nullptr;
}
const StorageShape* both_shapes(const Tensor* tensor) {
  return tensor != nullptr ? &tensor->GetShape() : nullptr;
}
ge::DataType type_of(const Tensor* tensor) {
  return tensor != nullptr ? tensor->GetDataType() : ge::DT_UNDEFINED;
}

}  // namespace

Shape::Shape(const std::initializer_list<std::int64_t>& dims) {
  for (const std::int64_t extent : dims) AppendDim(extent);
}

bool Shape::operator==(const Shape& other) const {
  return rank_ == other.rank_ && std::equal(dims_, dims_ + std::min(rank_, kMaxDimNum), other.dims_);
}

std::int64_t Shape::GetShapeSize() const {
  std::int64_t size = 1;
  for (std::size_t axis = 0; axis < rank_; ++axis) {
    if (__builtin_mul_overflow(size, GetDim(axis), &size)) return kInvalidDimValue;
  }
  return size;
}

void Shape::SetDim(std::size_t axis, std::int64_t extent) {
  if (axis >= kMaxDimNum) return;
  dims_[axis] = extent;
  rank_ = std::max(rank_, axis + 1);
}

Shape& Shape::AppendDim(std::int64_t extent) {
  SetDim(rank_, extent);
  return *this;
}

const Shape* InferShapeContext::GetInputShape(std::size_t index) const {
  return origin_shape(GetInputTensor(index));
}

const Shape* InferShapeContext::GetDynamicInputShape(std::size_t irIndex, std::size_t member) const {
  return origin_shape(GetDynamicInputTensor(irIndex, member));
}

Shape* InferShapeContext::GetOutputShape(std::size_t index) {
  return output(index) != nullptr ? &output(index)->MutableOriginShape() : nullptr;
}

ge::DataType InferDataTypeContext::GetInputDataType(std::size_t index) const {
  return type_of(GetInputTensor(index));
}

ge::DataType InferDataTypeContext::GetDynamicInputDataType(std::size_t irIndex, std::size_t member) const {
  return type_of(GetDynamicInputTensor(irIndex, member));
}

ge::DataType InferDataTypeContext::GetOutputDataType(std::size_t index) const {
  return type_of(output(index));
}

ge::graphStatus InferDataTypeContext::SetOutputDataType(std::size_t index, ge::DataType type) {
  if (output(index) == nullptr) return ge::GRAPH_FAILED;
  output(index)->SetDataType(type);
  return ge::GRAPH_SUCCESS;
}

const StorageShape* TilingContext::GetInputShape(std::size_t index) const {
  return both_shapes(GetInputTensor(index));
}

const StorageShape* TilingContext::GetDynamicInputShape(std::size_t irIndex, std::size_t member) const {
  return both_shapes(GetDynamicInputTensor(irIndex, member));
}

const StorageShape* TilingContext::GetOutputShape(std::size_t index) const {
  return both_shapes(output(index));
}

std::size_t* TilingContext::GetWorkspaceSizes(std::size_t count) {
  if (count > kMaxWorkspaces) return nullptr;
  workspace_count_ = count;
  return workspaces_;
}

}  // namespace gert
