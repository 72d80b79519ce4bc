#include "tools/aclnn/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "ascsim/api/system.h"
#include "ascsim/dialect.h"
#include "ascsim/launch.h"
#include "models/machine/chip_spec.h"
#include "models/memory/gm_space.h"
#include "sim/issue/host_pointers.h"
#include "tools/op/kernel_arguments.h"

namespace ascsim::aclnn {
namespace {

using acl::Failure;
using isa::GmSpace;
using op::Addresses;

constexpr std::uint64_t kSystemWorkspace = AscendC::RESERVED_WORKSPACE;

void require_success(aclError status, const char* what) {
  if (status != ACL_SUCCESS) throw Failure{ACLNN_ERR_RUNTIME_ERROR, fmt::format("{} failed", what)};
}

/// As large as aclrtMalloc would make it. Unlike that, it can be released while the stream is busy.
std::uint8_t* allocate(std::uint64_t bytes) {
  void* address = GmSpace::current().allocate(round_up(std::max<std::uint64_t>(bytes, 1), kBlockBytes) +
                                              active_chip().gm.guard_bytes);
  if (address == nullptr)
    throw Failure{ACLNN_ERR_RUNTIME_ERROR, fmt::format("GM has no room for {} bytes", bytes)};
  return static_cast<std::uint8_t*>(address);
}

std::uint64_t room_for_copy(const Tensor& tensor) {
  return round_up(op::element_count(tensor.shape) * aclDataTypeSize(tensor.type), GmSpace::kAlignment);
}

/// Copies a strided tensor, a line of its longest axis at a time.
void gather(std::uint8_t* to, const std::uint8_t* from, const Tensor& tensor, aclrtStream stream) {
  Tensor dense;
  dense.reshape(tensor.shape);
  Extents lines = tensor.shape;
  const std::size_t size = aclDataTypeSize(tensor.type);
  std::size_t width = size;
  for (std::size_t axis = lines.size(); axis-- > 0 && tensor.strides[axis] == dense.strides[axis];)
    width *= std::exchange(lines[axis], 1);
  std::size_t longest = 0;
  std::int64_t height = 1;
  for (std::size_t axis = 0; axis < lines.size(); ++axis) {
    if (lines[axis] > height && tensor.strides[axis] * size >= width) height = lines[longest = axis];
  }
  lines[longest] /= height;
  for (std::size_t line = 0; line < op::element_count(lines); ++line) {
    std::size_t source = 0;
    std::size_t target = 0;
    for (std::size_t axis = lines.size(), rest = line; axis-- > 0; rest /= lines[axis]) {
      source += rest % lines[axis] * tensor.strides[axis];
      target += rest % lines[axis] * dense.strides[axis];
    }
    require_success(aclrtMemcpy2dAsync(to + target * size, std::max(width, dense.strides[longest] * size),
                                       from + source * size, std::max(width, tensor.strides[longest] * size),
                                       width, height, ACL_MEMCPY_DEVICE_TO_DEVICE, stream),
                    "making an input contiguous");
  }
}

/// One run, with the GM that the framework lends it. A captured run lives as long as its graph.
class Task {
 public:
  Task(std::shared_ptr<const Launch> launch, std::uint8_t* workspace, aclrtStream stream)
      : launch_(std::move(launch)), stream_(stream) {
    const op::Plan& plan = launch_->plan;
    copies_ = workspace + round_up(plan.tiling.workspace, GmSpace::kAlignment);
    for (const op::Argument& input : plan.inputs) pass(input, launch_->inputs);
    for (const op::Argument& output : plan.outputs) pass(output, launch_->outputs);
    if (const auto count = std::ranges::count(plan.outputs, true, &op::Argument::shape_from_kernel)) {
      arguments_.push_back(lend(std::vector<std::uint64_t>(count * op::kShapeWords)));
      shapes_ = reinterpret_cast<const std::uint64_t*>(arguments_.back());
    }
    // A tiling function that uses no system workspace may leave it out of the size.
    static std::uint8_t* const spare = allocate(kSystemWorkspace);
    system_workspace_ = plan.tiling.workspace == 0                 ? spare
                        : plan.tiling.workspace < kSystemWorkspace ? workspace - kSystemWorkspace
                                                                   : workspace;
    arguments_.push_back(system_workspace_ + kSystemWorkspace);
    arguments_.push_back(lend(op::padded_data(plan.tiling)));
    op::append_data(arguments_, plan.tiling);
  }

  void run() {
    const op::Tiling& tiling = launch_->plan.tiling;
    const auto block = [](void* closure) {
      const auto* task = static_cast<const Task*>(closure);
      api::system_workspace() = task->system_workspace_;
      task->launch_->kernel->call(task->arguments_.data());
    };
    const std::uint64_t hosts_key = api::tiling_key();
    api::set_tiling_key(tiling.key);
    note_launching_thread(arguments_.data(), arguments_.size() * sizeof arguments_[0]);
    const auto call = [](const void* closure) {
      const auto* task = static_cast<const Task*>(closure);
      task->launch_->kernel->call(task->arguments_.data());
    };
    runtime::launch({.kernel = launch_->kernel->name,
                     .blocks = tiling.blocks,
                     .dynamic_ub_bytes = tiling.dynamic_ub_bytes,
                     .auto_sync = launch_->kernel->auto_sync,
                     .body = block,
                     .closure = this,
                     .mix = api::mix_of(api::type_of_kernel(call, this))});
    api::set_tiling_key(hosts_key);
  }

  /// The call waits for the shapes that the kernel decides, and gives them to the caller's tensors.
  void take_shapes() const {
    if (shapes_ == nullptr) return;
    require_success(aclrtSynchronizeStream(stream_), "waiting for the outputs' shapes");
    const std::uint64_t* words = shapes_;
    for (const op::Argument& output : launch_->plan.outputs) {
      if (!output.shape_from_kernel) continue;
      const std::span<const std::uint64_t, op::kShapeWords> own(words, op::kShapeWords);
      words += op::kShapeWords;
      if (output.tensors.empty()) continue;
      launch_->outputs[output.tensors[0].entry].tensor->reshape(
          op::shape_from_kernel(own, output.name, output.tensors[0].shape));
    }
  }

 private:
  template <class T>
  std::uint8_t* lend(const std::vector<T>& items) {
    std::uint8_t* address = allocate(items.size() * sizeof(T));
    lent_.emplace_back(address, [](void* memory) { GmSpace::current().release(memory); });
    std::ranges::copy(items, reinterpret_cast<T*>(address));
    return address;
  }

  std::uint8_t* place(const std::string& name, const op::PlannedTensor& planned, const Operand& operand) {
    if (!operand.tensor) return lend(operand.values);
    const Tensor& tensor = *operand.tensor;
    const std::size_t bytes = planned.type->bytes_in_gm(op::element_count(planned.shape));
    if (tensor.storage == nullptr && bytes != 0)
      throw Failure{ACLNN_ERR_PARAM_NULLPTR, fmt::format("the address of the tensor '{}' is null", name)};
    std::uint8_t* address =
        static_cast<std::uint8_t*>(tensor.storage) + planned.type->bytes_in_gm(tensor.offset);
    if (planned.initial_value) {
      require_success(aclrtMemcpyAsync(address, bytes, lend(op::initial_contents(planned).packed()), bytes,
                                       ACL_MEMCPY_DEVICE_TO_DEVICE, stream_),
                      "giving an output its InitValue");
    }
    if (!operand.gathered) return address;
    gather(copies_, address, tensor, stream_);
    return std::exchange(copies_, copies_ + room_for_copy(tensor));
  }

  void pass(const op::Argument& argument, const std::deque<Operand>& operands) {
    Addresses addresses;
    for (const op::PlannedTensor& tensor : argument.tensors)
      addresses.push_back(place(argument.name, tensor, operands.at(tensor.entry)));
    arguments_.push_back(addresses.empty() ? nullptr
                         : argument.list   ? lend(op::list_words(argument, addresses))
                                           : addresses.front());
  }

  const std::shared_ptr<const Launch> launch_;
  const aclrtStream stream_;
  std::vector<std::shared_ptr<void>> lent_;
  Addresses arguments_;
  std::uint8_t* copies_ = nullptr;
  std::uint8_t* system_workspace_ = nullptr;
  const std::uint64_t* shapes_ = nullptr;
};

}  // namespace

std::uint64_t Launch::workspace_bytes() const {
  std::uint64_t copies = 0;
  for (const Operand& input : inputs) copies += input.gathered ? room_for_copy(*input.tensor) : 0;
  const std::uint64_t own = plan.tiling.workspace;
  return copies == 0 ? own : round_up(own, GmSpace::kAlignment) + copies;
}

void submit(const std::shared_ptr<const Launch>& launch, std::uint8_t* workspace, aclrtStream stream) {
  acl::require_context();
  acl::lane_of(stream);
  if (launch->kernel == nullptr) return;
  const auto task = std::make_shared<Task>(launch, workspace, stream);
  require_success(acl::launch(stream, launch->kernel->name, [task] { task->run(); }), "the launch");
  task->take_shapes();
}

}  // namespace ascsim::aclnn
