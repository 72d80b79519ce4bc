// The host side of the program that holds an operator's kernel. It is run as PROGRAM DESCRIPTION PLAN_FILE.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "ascsim/api/system.h"
#include "ascsim/dialect.h"
#include "ascsim/framework/entry.h"
#include "models/isa/gm_space.h"
#include "sim/runtime/program_run.h"
#include "tools/op/comparison.h"
#include "tools/op/plan.h"
#include "tools/op/writers.h"

namespace ascsim::op {
namespace {

/// For each output whose shape the kernel decides: its rank, and eight extents.
constexpr std::size_t kShapeWords = 9;

/// The framework hands out whole blocks.
std::uint8_t* allocate(std::uint64_t bytes, const char* what) {
  void* address =
      bytes < isa::GmSpace::kBytes
          ? isa::GmSpace::instance().allocate(round_up(std::max<std::uint64_t>(bytes, 1), kBlockBytes))
          : nullptr;
  if (address == nullptr)
    throw std::runtime_error(fmt::format("GM has no room for {} of {} bytes", what, bytes));
  return static_cast<std::uint8_t*>(address);
}

template <class T>
std::uint8_t* upload(const std::vector<T>& items) {
  std::uint8_t* address = allocate(items.size() * sizeof(T), "a tensor");
  std::ranges::copy(items, reinterpret_cast<T*>(address));
  return address;
}

using Addresses = std::vector<std::uint8_t*>;

/// In the layout that ListTensorDesc reads.
std::uint8_t* upload_list(const Argument& argument, const Addresses& addresses) {
  std::vector<std::uint64_t> words(1);
  std::uint64_t index = 0;
  for (const PlannedTensor& tensor : argument.tensors) {
    words.push_back(index++ << 32 | tensor.shape.size());
    words.insert(words.end(), tensor.shape.begin(), tensor.shape.end());
    if (tensor.shape.empty()) words.push_back(UINT32_MAX);
  }
  words[0] = words.size() * sizeof words[0];
  for (std::uint8_t* address : addresses) words.push_back(reinterpret_cast<std::uintptr_t>(address));
  return upload(words);
}

class OperatorRun {
 public:
  OperatorRun(const fs::path& description, const fs::path& plan)
      : description_(read_description(description)),
        plan_(load_plan(plan)),
        folder_(ProgramRun::current()->options().output.folder) {
    for (const Argument& input : plan_.inputs) pass(input, inputs_[input.name] = place_input(input));
    for (const Argument& output : plan_.outputs) pass(output, outputs_[output.name] = place_output(output));
    if (const auto count = std::ranges::count(plan_.outputs, true, &Argument::shape_from_kernel)) {
      arguments_.push_back(upload(std::vector<std::uint64_t>(count * kShapeWords)));
      next_shape_ = reinterpret_cast<const std::uint64_t*>(arguments_.back());
    }
    // A tiling function that uses no system workspace may leave it out of the size.
    constexpr std::uint64_t kSystem = AscendC::RESERVED_WORKSPACE;
    const std::uint64_t size = plan_.tiling.workspace;
    workspace_ = allocate(size < kSystem ? size + kSystem : size, "a workspace");
    arguments_.push_back(workspace_ + kSystem);
    const std::vector<std::uint8_t>& data = plan_.tiling.data;
    arguments_.push_back(upload(data));
    // A kernel that calls get_para_base finds the tiling data itself after the last argument.
    const std::size_t count = arguments_.size();
    arguments_.resize(count + ceil_div(data.size(), sizeof(void*)));
    std::ranges::copy(data, reinterpret_cast<std::uint8_t*>(arguments_.data() + count));
  }

  void launch(const char* kernel, bool auto_sync, KernelCaller call) {
    fmt::print(stderr, "{}: {} blocks, tiling key {}, {} bytes of tiling data, {} of workspace\n",
               description_.op, plan_.tiling.blocks, plan_.tiling.key, plan_.tiling.data.size(),
               plan_.tiling.workspace);
    ProgramRun& run = *ProgramRun::current();
    run.device().observers().add(writers_);
    api::set_tiling_key(plan_.tiling.key);
    run.launch({kernel, static_cast<std::uint32_t>(plan_.tiling.blocks), 0, auto_sync}, [&] {
      api::system_workspace() = workspace_;
      call(arguments_.data());
    });
    run.device().observers().remove(writers_);
  }

  /// Returns whether every output is as expected.
  bool collect() {
    bool agree = true;
    for (const Argument& output : plan_.outputs) {
      for (std::size_t member = 0; member < output.tensors.size(); ++member) agree &= collect(output, member);
    }
    return agree;
  }

 private:
  static std::string label_of(const Argument& argument, std::size_t member) {
    return argument.list ? fmt::format("{}.{}", argument.name, member) : argument.name;
  }

  void pass(const Argument& argument, const Addresses& addresses) {
    arguments_.push_back(addresses.empty() ? nullptr
                         : argument.list   ? upload_list(argument, addresses)
                                           : addresses.front());
  }

  Addresses place_input(const Argument& input) const {
    Addresses addresses;
    for (const PlannedTensor& tensor : input.tensors) {
      const Array array = description_.load_input(tensor.entry);
      if (description_.inputs[tensor.entry].file.empty())
        write_npy(folder_ / "inputs" / (label_of(input, addresses.size()) + ".npy"), array);
      addresses.push_back(upload(array.bytes));
    }
    return addresses;
  }

  Addresses place_output(const Argument& output) {
    // An output with an input's name is that input, changed in place.
    Addresses addresses = inputs_[output.name];
    for (std::size_t member = 0; member < output.tensors.size(); ++member) {
      const PlannedTensor& tensor = output.tensors[member];
      Array array(*tensor.type, tensor.shape);
      for (std::size_t part = 0; tensor.initial_value && part < array.part_count(); ++part)
        array.set(part, *tensor.initial_value);
      if (member == addresses.size()) addresses.push_back(upload(array.bytes));
      writers_.watch(addresses[member], array.count(), tensor.type->bytes());
    }
    return addresses;
  }

  Shape final_shape(const Argument& output, const Shape& room) {
    if (!output.shape_from_kernel) return room;
    const std::uint64_t* words = std::exchange(next_shape_, next_shape_ + kShapeWords);
    Shape shape(words + 1, words + 1 + std::min<std::size_t>(words[0] & 0xff, kShapeWords - 1));
    if (std::ranges::any_of(shape, [](std::int64_t extent) { return extent < 0; }) ||
        element_count(shape) > element_count(room)) {
      throw Refusal(fmt::format("the kernel gives '{}' the shape {}, but it has room for {}", output.name,
                                to_text(shape), to_text(room)));
    }
    return shape;
  }

  bool collect(const Argument& output, std::size_t member) {
    const PlannedTensor& tensor = output.tensors[member];
    const TensorEntry entry =
        tensor.entry < description_.outputs.size() ? description_.outputs[tensor.entry] : TensorEntry{};
    const std::uint8_t* address = outputs_.at(output.name)[member];
    Array array(*tensor.type, final_shape(output, tensor.shape));
    std::copy_n(address, array.bytes.size(), array.bytes.begin());

    const std::string label = label_of(output, member);
    const fs::path file = entry.file.empty() ? folder_ / (label + ".npy") : entry.file;
    if (std::error_code unused; fs::equivalent(file, entry.expect, unused)) {
      description_.fail(
          entry.lines, "expect",
          fmt::format("saving the output '{}' would replace {}; choose another --out", label, file.string()));
    }
    write_npy(file, array);
    fmt::print(stderr, "{}: {} {}, saved as {}\n", label, tensor.type->name, to_text(array.shape),
               file.string());
    const bool may_skip = tensor.initial_value || output.shape_from_kernel || !inputs_[output.name].empty();
    if (const std::size_t count = writers_.unwritten(address); count != 0 && !may_skip) {
      fmt::print(stderr,
                 "{}: the kernel never wrote {} elements; they read as 0 here, and as anything on a chip\n",
                 label, count);
    }
    return entry.expect.empty() || compare(label, array, entry, [&](std::size_t element) {
             return writers_.describe(address, element);
           });
  }

  const Description description_;
  const Plan plan_;
  const fs::path folder_;
  std::map<std::string, Addresses> inputs_;
  std::map<std::string, Addresses> outputs_;
  Addresses arguments_;
  std::uint8_t* workspace_ = nullptr;
  const std::uint64_t* next_shape_ = nullptr;
  Writers writers_;
};

}  // namespace

int kernel_main(int argc, char** argv, const char* kernel, bool auto_sync, KernelCaller call) try {
  const std::vector<std::string> words(argv, argv + argc);
  OperatorRun run(words.at(1), words.at(2));
  run.launch(kernel, auto_sync, call);
  return run.collect() ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "ascsim: {}\n", error.what());
  return 1;
}

}  // namespace ascsim::op
