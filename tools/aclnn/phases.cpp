// The two calls of an operator: aclnnXxxGetWorkspaceSize plans a launch, and aclnnXxx submits it.
#include <fmt/core.h>

#include <algorithm>

#include "tools/aclnn/launch.h"
#include "tools/aclnn/package.h"

namespace ascsim::aclnn {
namespace {

using acl::Failure;
using SharedLaunch = std::shared_ptr<const Launch>;

/// Gives every failure one of aclnn's codes.
template <class Body>
auto with_aclnn_codes(Body body) {
  return [body] {
    try {
      body();
    } catch (const Failure& failure) {
      const bool is_acls = failure.code / 1000 % 100 != ACLNN_ERR_INNER / 1000 % 100;  // ours are x61xxx
      throw Failure{is_acls ? ACLNN_ERR_RUNTIME_ERROR : failure.code, failure.reason};
    } catch (const std::exception& error) {
      throw Failure{ACLNN_ERR_INNER, error.what()};
    }
  };
}

ApiFunction find_function(const framework::Definition& definition, const Function& wanted) {
  for (const ApiFunction& function : api_functions(definition)) {
    if (function.version == wanted.version && function.takes_only_tensors == wanted.takes_only_tensors)
      return function;
  }
  throw Failure{ACLNN_ERR_INNER, "the operator's definition has no such call; build the package afresh"};
}

bool makes_nothing(const OperatorCall& call) {
  const auto is_empty = [](const Operand& output) {
    return std::ranges::count(output.tensor->shape, 0) != 0;
  };
  return !call.outputs.empty() && std::ranges::all_of(call.outputs, is_empty);
}

Executor::Side tensors_of(const std::deque<ops::OpParamDef>& parameters,
                          const std::vector<op::TensorEntry>& entries, const std::deque<Operand>& operands) {
  Executor::Side side;
  for (const ops::OpParamDef& parameter : parameters) {
    std::vector<SharedTensor>& tensors = side.emplace_back();
    for (std::size_t index = 0; index < entries.size(); ++index) {
      if (entries[index].name == parameter.declared.name) tensors.push_back(operands[index].tensor);
    }
    if (tensors.empty()) tensors.emplace_back();
  }
  return side;
}

}  // namespace

aclnnStatus prepare(const char* api, const Function& function, const void* const* arguments,
                    uint64_t* workspace_size, aclOpExecutor** executor) {
  return acl::call(
      api, with_aclnn_codes([&] {
        required(executor, "executor") = nullptr;
        required(workspace_size, "workspaceSize") = 0;
        Package& package = Package::of(*function.archive);
        const framework::Definition& definition = package.definition(function.op);
        const OperatorCall call(function.op, definition, find_function(definition, function), arguments);
        Launch launch{.op = function.op, .inputs = call.inputs, .outputs = call.outputs};
        if (!makes_nothing(call) || definition.cores.launches_for_nothing) {
          launch.plan = package.plan(call.description);
          launch.kernel = &package.kernel(function.op, launch.plan);
        }
        *workspace_size = launch.workspace_bytes();
        *executor = add_executor(
            {.inputs = tensors_of(definition.common.inputs, call.description.inputs, call.inputs),
             .outputs = tensors_of(definition.common.outputs, call.description.outputs, call.outputs),
             .launch = std::make_shared<const Launch>(std::move(launch))});
      }));
}

aclnnStatus run(const char* api, const char* op, void* workspace, uint64_t workspace_size,
                aclOpExecutor* executor, aclrtStream stream) {
  return acl::essential_call(
      api, with_aclnn_codes([&] {
        const Executor& given = object(executor, "executor");
        const auto launch = std::any_cast<SharedLaunch>(given.launch);
        if (launch->op != op)
          throw Failure{ACLNN_ERR_PARAM_INVALID, fmt::format("the executor was made for {}", launch->op)};
        const std::uint64_t needed = launch->workspace_bytes();
        if (needed != 0) required(static_cast<std::uint8_t*>(workspace), "workspace");
        if (workspace_size < needed) {
          throw Failure{
              ACLNN_ERR_PARAM_INVALID,
              fmt::format("workspaceSize is {}, but the operator asked for {}", workspace_size, needed)};
        }
        if (!given.repeatable) aclDestroyAclOpExecutor(executor);
        submit(launch, static_cast<std::uint8_t*>(workspace), stream);
      }));
}

}  // namespace ascsim::aclnn
