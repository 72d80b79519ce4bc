// ACL: descriptions of tensors, and data buffers.
#include <fmt/core.h>

#include <vector>

#include "graph/types.h"
#include "sim/acl/state.h"

using namespace ascsim::acl;

namespace {

struct Desc {
  aclDataType type;
  aclFormat format;
  std::vector<std::int64_t> shape;

  /// 0 if an extent is unknown.
  std::size_t count() const {
    std::size_t count = 1;
    for (const std::int64_t extent : shape) count *= std::max<std::int64_t>(extent, 0);
    return count;
  }
};

struct Buffer {
  void* data;
  std::size_t size;
};

Handles<Desc>& descs() {
  static auto& all = *new Handles<Desc>("the description", ACL_ERROR_INVALID_PARAM);
  return all;
}

Handles<Buffer>& buffers() {
  static auto& all = *new Handles<Buffer>("the data buffer", ACL_ERROR_INVALID_PARAM);
  return all;
}

}  // namespace

aclTensorDesc* aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t* dims, aclFormat format) {
  void* handle = nullptr;
  call(__func__, [&] {
    if (numDims < 0 || (numDims > 0 && dims == nullptr))
      throw Failure{ACL_ERROR_INVALID_PARAM, "numDims is negative, or dims is null"};
    handle = descs().add({dataType, format, {dims, dims + numDims}});
  });
  return static_cast<aclTensorDesc*>(handle);
}

void aclDestroyTensorDesc(const aclTensorDesc* desc) {
  if (desc != nullptr) call(__func__, [&] { descs().remove(desc); });
}

aclDataType aclGetTensorDescType(const aclTensorDesc* desc) {
  aclDataType type = ACL_DT_UNDEFINED;
  call(__func__, [&] { type = descs().at(desc).type; });
  return type;
}

aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) {
  aclFormat format = ACL_FORMAT_UNDEFINED;
  call(__func__, [&] { format = descs().at(desc).format; });
  return format;
}

size_t aclGetTensorDescSize(const aclTensorDesc* desc) {
  std::int64_t bytes = 0;
  call(__func__, [&] {
    const Desc& found = descs().at(desc);
    bytes = ge::GetSizeInBytes(std::int64_t(found.count()), static_cast<ge::DataType>(found.type));
  });
  return std::max<std::int64_t>(bytes, 0);
}

size_t aclGetTensorDescElementCount(const aclTensorDesc* desc) {
  std::size_t count = 0;
  call(__func__, [&] { count = descs().at(desc).count(); });
  return count;
}

size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) {
  std::size_t rank = 0;
  call(__func__, [&] { rank = descs().at(desc).shape.size(); });
  return rank;
}

int64_t aclGetTensorDescDim(const aclTensorDesc* desc, size_t index) {
  std::int64_t extent = -1;
  aclGetTensorDescDimV2(desc, index, &extent);
  return extent;
}

aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* dimSize) {
  return call(__func__, [&] {
    const std::vector<std::int64_t>& shape = descs().at(desc).shape;
    if (index >= shape.size()) {
      throw Failure{ACL_ERROR_INVALID_PARAM,
                    fmt::format("index is {}, but the rank is {}", index, shape.size())};
    }
    output(dimSize) = shape[index];
  });
}

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) {
  const Lock lock;
  return static_cast<aclDataBuffer*>(buffers().add({data, size}));
}

aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer) {
  return call(__func__, [&] { buffers().remove(dataBuffer); });
}

void* aclGetDataBufferAddr(const aclDataBuffer* dataBuffer) {
  void* data = nullptr;
  call(__func__, [&] { data = buffers().at(dataBuffer).data; });
  return data;
}

size_t aclGetDataBufferSizeV2(const aclDataBuffer* dataBuffer) {
  std::size_t size = 0;
  call(__func__, [&] { size = buffers().at(dataBuffer).size; });
  return size;
}
