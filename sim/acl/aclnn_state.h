// What the handles of aclnn/acl_meta.h stand for. Everything here needs ACL's lock.
#pragma once

#include <any>
#include <memory>
#include <vector>

#include "aclnn/acl_meta.h"
#include "sim/acl/state.h"

namespace ascsim::aclnn {

using Extents = std::vector<std::int64_t>;

struct Tensor {
  void reshape(const Extents& extents);
  bool is_contiguous() const;

  Extents shape;
  Extents strides;
  Extents storage_shape;
  std::int64_t offset = 0;
  aclDataType type = ACL_DT_UNDEFINED;
  aclFormat format = ACL_FORMAT_ND;
  void* storage = nullptr;
};

/// An executor shares it, and so may outlive the handle.
using SharedTensor = std::shared_ptr<Tensor>;

/// A scalar, or an array.
struct Numbers {
  aclDataType type = ACL_DT_UNDEFINED;
  std::size_t count = 0;
  std::vector<std::uint8_t> bytes;
};

struct Executor {
  /// For each parameter of the definition. An absent one, or one that came as numbers, has a null tensor.
  using Side = std::vector<std::vector<SharedTensor>>;

  Side inputs;
  Side outputs;
  bool repeatable = false;
  std::any launch;  // for the operator's second call
};

/// These fail for a handle that is null or stale, and call it `name`.
SharedTensor object(const aclTensor* handle, const std::string& name);
std::vector<SharedTensor> object(const aclTensorList* handle, const std::string& name);
const Numbers& object(const aclScalar* handle, const std::string& name);
std::vector<Numbers> object(const aclScalarList* handle, const std::string& name);
const Numbers& object(const aclIntArray* handle, const std::string& name);
const Numbers& object(const aclFloatArray* handle, const std::string& name);
const Numbers& object(const aclBoolArray* handle, const std::string& name);
Executor& object(const aclOpExecutor* handle, const std::string& name);

aclOpExecutor* add_executor(Executor executor);

/// For a result.
template <class T>
T& required(T* pointer, const std::string& name) {
  if (pointer == nullptr) throw acl::Failure{ACLNN_ERR_PARAM_NULLPTR, name + " is null"};
  return *pointer;
}

}  // namespace ascsim::aclnn
