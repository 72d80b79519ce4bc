#include "ascsim/framework/utilities.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "ascsim/framework/tiling_steps.h"

namespace ascsim::framework {
namespace {

template <class T>
std::vector<std::int64_t> widened(const gert::Tensor& tensor) {
  return {tensor.GetData<T>(), tensor.GetData<T>() + tensor.GetShapeSize()};
}

}  // namespace

bool read_integers(const gert::Tensor* tensor, std::vector<std::int64_t>& values) {
  switch (tensor != nullptr ? tensor->GetDataType() : ge::DT_UNDEFINED) {
    case ge::DT_INT32: values = widened<std::int32_t>(*tensor); return true;
    case ge::DT_UINT32: values = widened<std::uint32_t>(*tensor); return true;
    case ge::DT_INT64:
    case ge::DT_UINT64: values = widened<std::int64_t>(*tensor); return true;
    default: return false;
  }
}

gert::Shape shape_of(const std::vector<std::int64_t>& extents) {
  gert::Shape shape;
  for (const std::int64_t extent : extents) shape.AppendDim(extent);
  return shape;
}

ge::graphStatus reduce_shape(const gert::Shape& shape, const std::vector<std::int64_t>& axes, bool keep,
                             gert::Shape& result) {
  const auto rank = static_cast<std::int64_t>(shape.GetDimNum());
  const std::int64_t bound = std::max<std::int64_t>(rank, 1);
  if (std::ranges::any_of(axes, [&](std::int64_t axis) { return axis < -bound || axis >= bound; }))
    return ge::GRAPH_FAILED;
  gert::Shape reduced;
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    const bool goes = std::ranges::count(axes, axis) + std::ranges::count(axes, axis - rank) != 0;
    if (!goes || keep) reduced.AppendDim(goes ? 1 : shape[axis]);
  }
  result = reduced;
  return ge::GRAPH_SUCCESS;
}

}  // namespace ascsim::framework

namespace Ops::Base {
namespace {

platform_ascendc::PlatformAscendC platform() { return platform_ascendc::PlatformAscendC(nullptr); }

}  // namespace

std::uint32_t GetAivCoreNum(AnyContext /*context*/) { return platform().GetCoreNumAiv(); }
std::uint32_t GetAicCoreNum(AnyContext /*context*/) { return platform().GetCoreNumAic(); }
bool IsRegbaseSocVersion(AnyContext /*context*/) { return platform().GetVecRegLen() != 0; }

std::uint32_t GetUbSize(AnyContext /*context*/) {
  std::uint64_t bytes = 0;
  platform().GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
  return bytes;
}

std::uint32_t GetWorkspaceSize(AnyContext /*context*/) { return platform().GetLibApiWorkSpaceSize(); }

// Austin Appleby's MurmurHash3, for 32 bits.
std::uint32_t MurmurHash(const void* bytes, std::uint32_t count, std::uint32_t seed) {
  std::uint32_t hash = seed;
  for (std::uint32_t at = 0; at < count; at += 4) {
    std::uint32_t word = 0;
    std::memcpy(&word, static_cast<const char*>(bytes) + at, std::min(4U, count - at));
    hash ^= std::rotl(word * 0xcc9e2d51, 15) * 0x1b873593;
    if (count - at >= 4) hash = std::rotl(hash, 13) * 5 + 0xe6546b64;
  }
  hash ^= count;
  hash = (hash ^ hash >> 16) * 0x85ebca6b;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35;
  return hash ^ hash >> 16;
}

const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
  static const gert::Shape kOneElement{1};
  return shape.IsScalar() ? kOneElement : shape;
}

bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
bool IsUnknownShape(const gert::Shape& shape) {
  return std::count(&shape[0], &shape[0] + shape.GetDimNum(), ge::UNKNOWN_DIM) != 0;
}
void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }

void SetUnknownShape(std::int64_t rank, gert::Shape& shape) {
  shape = ascsim::framework::shape_of(std::vector(rank, ge::UNKNOWN_DIM));
}

bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
  std::vector<std::int64_t> extents;
  for (const gert::Shape* shape : shapes) {
    if (shape == nullptr) return false;
    const std::size_t rank = shape->GetDimNum();
    if (rank > extents.size()) extents.insert(extents.begin(), rank - extents.size(), 1);
    for (std::size_t axis = 0; axis < rank; ++axis) {
      std::int64_t& extent = extents[extents.size() - rank + axis];
      if (extent == 1) extent = shape->GetDim(axis);
      if (shape->GetDim(axis) != 1 && shape->GetDim(axis) != extent) return false;
    }
  }
  *result = ascsim::framework::shape_of(extents);
  return true;
}

bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* result) {
  return BroadcastShape({first, second}, result);
}

ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
  if (context->GetInputShape(0) == nullptr) return ge::GRAPH_FAILED;
  for (std::size_t index = 0; index < context->GetComputeNodeOutputNum(); ++index) {
    *context->GetOutputShape(index) = *context->GetInputShape(0);
  }
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, std::size_t inputs) {
  std::vector<const gert::Shape*> shapes(inputs);
  for (std::size_t index = 0; index < inputs; ++index) shapes[index] = context->GetInputShape(index);
  return BroadcastShape(shapes, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
  return InferShape4Broadcast(context, context->GetComputeNodeInputNum());
}

ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
  std::vector<std::int64_t> axes;
  if (!ascsim::framework::read_integers(context->GetInputTensor(1), axes)) return ge::GRAPH_FAILED;
  const bool* keep = context->GetAttrs()->GetBool(0);
  return ascsim::framework::reduce_shape(*context->GetInputShape(0), axes, keep != nullptr && *keep,
                                         *context->GetOutputShape(0));
}

ge::graphStatus TilingBaseClass::DoTiling() {
  for (const auto step : {&TilingBaseClass::GetShapeAttrsInfo, &TilingBaseClass::GetPlatformInfo}) {
    if (const ge::graphStatus status = (this->*step)(); status != ge::GRAPH_SUCCESS) return status;
  }
  if (!IsCapable()) return ge::GRAPH_PARAM_INVALID;
  for (const auto step : {&TilingBaseClass::DoOpTiling, &TilingBaseClass::DoLibApiTiling,
                          &TilingBaseClass::GetWorkspaceSize, &TilingBaseClass::PostTiling}) {
    if (const ge::graphStatus status = (this->*step)(); status != ge::GRAPH_SUCCESS) return status;
  }
  context_->SetTilingKey(GetTilingKey());
  DumpTilingInfo();
  return ge::GRAPH_SUCCESS;
}

}  // namespace Ops::Base
