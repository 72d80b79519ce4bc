// A planned call, and its run on a stream.
#pragma once

#include "ascsim/framework/entry.h"
#include "tools/aclnn/call.h"

namespace ascsim::aclnn {

struct Launch {
  /// The tiling function's, and after it the contiguous copies of inputs.
  std::uint64_t workspace_bytes() const;

  std::string op;
  op::Plan plan;
  std::deque<Operand> inputs;
  std::deque<Operand> outputs;
  const op::Kernel* kernel = nullptr;  // null if the outputs are empty, so that nothing runs
};

/// Throws acl::Failure.
void submit(const std::shared_ptr<const Launch>& launch, std::uint8_t* workspace, aclrtStream stream);

}  // namespace ascsim::aclnn
