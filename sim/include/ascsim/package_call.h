// What the generated aclnn files of a package call. Projects compile them as C++11, with either string ABI.
#pragma once

#include "aclnn/acl_meta.h"

namespace ascsim {  // NOLINT(modernize-concat-nested-namespaces)
namespace aclnn {

/// The operators' host library, their kernels' sources and a manifest, as the package's library holds them.
struct Archive {
  const char* begin;
  const char* end;
};

/// One aclnnXxxGetWorkspaceSize.
struct Function {
  const Archive* archive;
  const char* op;
  uint32_t version;
  bool takes_only_tensors;  // it is aclnnXxxTensorGetWorkspaceSize
};

/// Starts the run on the chip that ASCSIM_OPTIONS names, or else on one of `arch`. A host that the C++
/// compiler built starts it in no other way. Returns true.
bool start_run(int arch);

/// `arguments` are the addresses of the function's parameters.
aclnnStatus prepare(const char* api, const Function& function, const void* const* arguments,
                    uint64_t* workspace_size, aclOpExecutor** executor);
aclnnStatus run(const char* api, const char* op, void* workspace, uint64_t workspace_size,
                aclOpExecutor* executor, aclrtStream stream);

}  // namespace aclnn
}  // namespace ascsim
