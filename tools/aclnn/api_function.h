// The aclnnXxxGetWorkspaceSize functions that an operator's definition gives. The generator declares them
// from this, and their calls are read by it.
#pragma once

#include "ascsim/framework/op_def.h"

namespace ascsim::aclnn {

struct ApiParameter {
  enum Role { input, attribute, output };
  enum Type { tensor, tensors, scalar, scalars, booleans, integers, reals, boolean, integer, real, text };

  Role role;
  std::size_t index;  // among the definition's own of that role
  Type type;
  std::string name;
  bool optional = false;
  bool changed = false;  // an input that is also an output, or an output whose shape the kernel sets
};

struct ApiFunction {
  std::uint32_t version = 0;
  bool takes_only_tensors = false;
  std::vector<ApiParameter> parameters;  // those before workspaceSize
};

/// Throws if the definition has an attribute that no aclnn type holds.
std::vector<ApiFunction> api_functions(const framework::Definition& definition);

}  // namespace ascsim::aclnn
