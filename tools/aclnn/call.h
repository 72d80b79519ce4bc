// The arguments of one aclnnXxxGetWorkspaceSize, as a description that can be planned.
#pragma once

#include <deque>

#include "sim/acl/aclnn_state.h"
#include "tools/aclnn/api_function.h"
#include "tools/op/plan.h"

namespace ascsim::aclnn {

/// What stands behind an entry of the description.
struct Operand {
  SharedTensor tensor;               // null for numbers that the host passed
  std::vector<std::uint8_t> values;  // those, or what host functions may read of a tensor
  bool gathered = false;             // the kernel gets a contiguous copy
};

struct OperatorCall {
  /// `arguments` are the addresses of the function's parameters. Throws acl::Failure.
  OperatorCall(const std::string& op, const framework::Definition& definition, const ApiFunction& function,
               const void* const* arguments);
  OperatorCall(const OperatorCall&) = delete;
  OperatorCall& operator=(const OperatorCall&) = delete;

  op::Description description;
  std::deque<Operand> inputs;
  std::deque<Operand> outputs;
};

}  // namespace ascsim::aclnn
