// The host side of the program that holds an operator's kernel. It is run as PROGRAM DESCRIPTION PLAN_FILE.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "acl/acl.h"
#include "ascsim/api/system.h"
#include "ascsim/dialect.h"
#include "ascsim/framework/entry.h"
#include "ascsim/launch.h"
#include "sim/acl/gm_access.h"
#include "sim/process/program_run.h"
#include "tools/op/comparison.h"
#include "tools/op/device_memory.h"
#include "tools/op/kernel_arguments.h"
#include "tools/op/saved_files.h"
#include "tools/op/writers.h"
#include "traces/files/run_files.h"
#include "traces/terminal.h"
#include "traces/text.h"

namespace ascsim::op {
namespace {

template <class T>
std::uint8_t* upload_all(const std::vector<T>& items) {
  return upload(std::as_bytes(std::span(items)));
}

/// What is tracked of a tensor of 4-bit or 1-bit elements is its bytes.
std::size_t units_of(const ElementType& type, std::size_t count) {
  return type.bytes_in_gm(count) / type.bytes();
}

std::vector<bool> by_element(std::vector<bool> units, const Array& array) {
  if (units.empty() || array.type->packing() == 1) return units;
  std::vector<bool> elements(array.count());
  for (std::size_t index = 0; index < elements.size(); ++index)
    elements[index] = units[index / array.type->packing()];
  return elements;
}

/// What every block of the launch starts from.
struct Entry {
  KernelCaller call;
  std::uint8_t* const* arguments;
  std::uint8_t* workspace;
} entry_point;

class OperatorRun {
 public:
  OperatorRun(const fs::path& description, const fs::path& plan)
      : plan_(load_plan(plan)), description_(read_description(description, plan_.overrides)) {
    const Tiling& tiling = plan_.tiling;
    record_.outcome().op = {description_.op, tiling.key, tiling.blocks, tiling.workspace};
    record_.files().keep(files_in_use(description_));
    aclInit(nullptr);
    aclrtSetDevice(0);
    for (const Argument& input : plan_.inputs) pass(input, inputs_[input.name] = place_input(input));
    for (const Argument& output : plan_.outputs) pass(output, outputs_[output.name] = place_output(output));
    if (const auto count = std::ranges::count(plan_.outputs, true, &Argument::shape_from_kernel)) {
      arguments_.push_back(upload_all(std::vector<std::uint64_t>(count * kShapeWords)));
      next_shape_ = arguments_.back();
    }
    place_workspace();
    arguments_.push_back(upload_all(padded_data(tiling)));
    append_data(arguments_, tiling);
  }

  void launch(const char* kernel, bool auto_sync, KernelCaller call) {
    traces::say(fmt::format("{}: {} blocks, tiling key {}, {} bytes of tiling data, {} of workspace\n",
                            description_.op, plan_.tiling.blocks, plan_.tiling.key, plan_.tiling.data.size(),
                            plan_.tiling.workspace));
    run_.simulation().observers().add(writers_);
    api::set_tiling_key(plan_.tiling.key);
    entry_point = {call, arguments_.data(), workspace_};
    const KernelMetaType type =
        api::type_of_kernel([](const void*) { entry_point.call(entry_point.arguments); }, nullptr);
    const api::LaunchConfig config(plan_.tiling.blocks, plan_.tiling.dynamic_ub_bytes);
    api::kernel_entry(
        kernel, auto_sync,
        [] {
          api::system_workspace() = entry_point.workspace;
          entry_point.call(entry_point.arguments);
        },
        false, type);
    aclrtSynchronizeDevice();
    run_.simulation().observers().remove(writers_);
  }

  void collect() {
    if (run_.options().output.timing_only)
      return traces::say("--timing-only: no output is saved or compared\n");
    for (const Argument& output : plan_.outputs) {
      for (std::size_t member = 0; member < output.tensors.size(); ++member) collect(output, member);
    }
    for (const Argument& input : plan_.inputs) {
      if (outputs_.contains(input.name)) continue;
      for (std::size_t member = 0; member < input.tensors.size(); ++member) save_if_changed(input, member);
    }
  }

 private:
  void pass(const Argument& argument, const Addresses& addresses) {
    for (std::size_t member = 0; member < std::min(addresses.size(), argument.tensors.size()); ++member)
      api::name_parameter(label_of(argument, member).c_str(), addresses[member],
                          dtype_named(argument.tensors[member].type->cpp_name));
    arguments_.push_back(addresses.empty() ? nullptr
                         : argument.list   ? upload_all(list_words(argument, addresses))
                                           : addresses.front());
  }

  Addresses place_input(const Argument& input) const {
    Addresses addresses;
    for (const PlannedTensor& tensor : input.tensors) {
      Array array = description_.load_input(tensor.entry);
      const fs::path file = input_file(description_, input, addresses.size(), folder_);
      addresses.push_back(upload_all(array.packed()));
      if (description_.path.native().ends_with(kFoundSuffix) && addresses.size() == 1) {
        traces::say(fmt::format(
            "{}: {} {}{}\n", input.name, array.type->name, to_text(array.shape),
            input.tensors.size() > 1 ? fmt::format(", the first of {}", input.tensors.size()) : ""));
      }
      if (!file.empty()) save(file, std::move(array));
    }
    return addresses;
  }

  Addresses place_output(const Argument& output) {
    // An output with an input's name is that input, changed in place.
    Addresses addresses = inputs_[output.name];
    for (std::size_t member = 0; member < output.tensors.size(); ++member) {
      const PlannedTensor& tensor = output.tensors[member];
      const std::size_t count = element_count(tensor.shape);
      if (member == addresses.size() && tensor.initial_value) {
        addresses.push_back(upload_all(initial_contents(tensor).packed()));
      } else if (member == addresses.size()) {
        addresses.push_back(allocate_garbage(tensor.type->bytes_in_gm(count), "a tensor"));
      }
      writers_.watch(addresses[member], units_of(*tensor.type, count), tensor.type->bytes());
    }
    return addresses;
  }

  void place_workspace() {
    // A tiling function that uses no system workspace may leave it out of the size.
    constexpr std::uint64_t kSystem = AscendC::RESERVED_WORKSPACE;
    const std::uint64_t size = plan_.tiling.workspace + (plan_.tiling.workspace < kSystem ? kSystem : 0);
    workspace_ = allocate(size, "a workspace");
    if (size > kSystem) poison_gm(workspace_ + kSystem, size - kSystem);
    arguments_.push_back(workspace_ + kSystem);
    api::name_parameter("workspace", workspace_ + kSystem);
  }

  void save(const fs::path& file, Array array) const {
    record_.files().add(
        {file, [array = std::move(array)](traces::OutputFile& out) { write_npy(out, array); }});
  }

  Shape final_shape(const Argument& output, const Shape& room) {
    if (!output.shape_from_kernel) return room;
    std::uint64_t words[kShapeWords];
    download(std::exchange(next_shape_, next_shape_ + sizeof words),
             std::as_writable_bytes(std::span(words)));
    return shape_from_kernel(words, output.name, room);
  }

  Site site_of(const TensorEntry& entry, const char* key) const {
    // A description that nobody wrote is no place to send the user to.
    if (description_.path.native().ends_with(kFoundSuffix) || entry.lines.at("") == 0) {
      const std::vector<std::string> lines = traces::source_lines(description_.kernel);
      const auto is_entry = [](const std::string& line) {
        return line.find("__global__") != std::string::npos;
      };
      const auto found = std::ranges::find_if(lines, is_entry);
      return record_.site_at(tools::shown(description_.kernel),
                             found != lines.end() ? static_cast<int>(found - lines.begin()) + 1 : 1);
    }
    return record_.site_at(description_.path,
                           static_cast<int>(entry.lines.at(entry.lines.contains(key) ? key : "")));
  }

  void collect(const Argument& output, std::size_t member) {
    const PlannedTensor& tensor = output.tensors[member];
    const TensorEntry entry = description_.output(tensor.entry);
    const std::uint8_t* address = outputs_.at(output.name)[member];
    Array array(*tensor.type, final_shape(output, tensor.shape));
    const std::vector<bool> unwritten = by_element(
        unwritten_elements(address, units_of(*tensor.type, array.count()), tensor.type->bytes()), array);
    std::vector<std::uint8_t> bytes(tensor.type->bytes_in_gm(array.count()));
    download(address, std::as_writable_bytes(std::span(bytes)));
    array.unpack(std::move(bytes));

    traces::OperatorOutput facts{label_of(output, member), tensor.type->name, array.shape,
                                 output_file(description_, output, member, folder_).lexically_normal(),
                                 array.count()};
    traces::say(
        fmt::format("{}: {} {}, saved as {}\n", facts.name, facts.dtype, to_text(array.shape), facts.file));
    if (run_.options().check) facts.unwritten = std::ranges::count(unwritten, true);
    const bool left_out = output.optional && entry.expect.empty() && facts.unwritten == facts.elements;
    if (!unwritten.empty() && !entry.partial && !left_out) report_unwritten(facts, entry, unwritten);
    if (!entry.expect.empty()) {
      const Compared compared =
          compare(facts.name, array, entry,
                  entry.partial ? by_element(writers_.untouched(address), array) : std::vector<bool>{});
      report_comparison(facts.name, compared, entry, address, tensor.type->packing());
      facts.comparison = compared.figures;
      if (!compared.worst.empty()) facts.comparison->worst_element = compared.worst.front().first;
    }
    save(facts.file, std::move(array));
    record_.outcome().op->outputs.push_back(std::move(facts));
  }

  /// Optimisers and the operators that work in place often declare no output at all.
  void save_if_changed(const Argument& input, std::size_t member) {
    Array array = description_.load_input(input.tensors[member].entry);
    std::vector<std::uint8_t> bytes(array.type->bytes_in_gm(array.count()));
    download(inputs_.at(input.name)[member], std::as_writable_bytes(std::span(bytes)));
    if (bytes == array.packed()) return;
    array.unpack(std::move(bytes));
    const fs::path file = changed_file(input, member, folder_).lexically_normal();
    traces::say(fmt::format("{}: the kernel changed this input, saved as {}\n", label_of(input, member),
                            file.string()));
    save(file, std::move(array));
  }

  void report_unwritten(const traces::OperatorOutput& output, const TensorEntry& entry,
                        const std::vector<bool>& unwritten) {
    const std::size_t first = std::ranges::find(unwritten, true) - unwritten.begin();
    run_.simulation().findings().add(
        {.kind = Kind::uninitialized,
         .site = site_of(entry, "name"),
         .message = fmt::format(
             "the kernel never wrote {} of the {} elements of the output '{}', the first being {}; "
             "on a chip they hold whatever was there before",
             *output.unwritten, output.elements, output.name, element_name(output.name, output.shape, first)),
         .fix = "write them, or give the output an InitValue; a description says so with `value`, or allows "
                "gaps with `partial = true`"});
  }

  void report_comparison(const std::string& label, const Compared& compared, const TensorEntry& entry,
                         const std::uint8_t* address, std::size_t packing) {
    std::string text =
        fmt::format("{}: {}{}\n", label, compared.verdict, compared.worst.empty() ? "" : "; the worst:");
    for (const auto& [element, sentence] : compared.worst)
      text += fmt::format("  {}; {}\n", sentence, writers_.describe(address, element / packing));
    traces::say(text);
    if (compared.figures.differing == 0) return;
    Finding finding{.kind = Kind::mismatch,
                    .site = site_of(entry, "expect"),
                    .message = fmt::format("the output '{}' is wrong: {}", label, compared.verdict)};
    if (!compared.worst.empty()) {
      const auto& [element, sentence] = compared.worst.front();
      finding.notes.push_back({writers_.site_of(address, element / packing), sentence});
    }
    record_.outcome().failures.push_back(std::move(finding));
  }

  ProgramRun& run_ = *ProgramRun::current();
  traces::RunRecord& record_ = run_.record();
  const fs::path folder_ = run_.options().output.folder;
  const Plan plan_;
  const Description description_;
  std::map<std::string, Addresses> inputs_;
  std::map<std::string, Addresses> outputs_;
  Addresses arguments_;
  std::uint8_t* workspace_ = nullptr;
  const std::uint8_t* next_shape_ = nullptr;
  Writers writers_;
};

}  // namespace

int kernel_main(int argc, char** argv, const Kernel& kernel) {
  std::vector<Finding>& failures = ProgramRun::current()->record().outcome().failures;
  try {
    const std::vector<std::string> words(argv, argv + argc);
    OperatorRun run(words.at(1), words.at(2));
    run.launch(kernel.name, kernel.auto_sync, kernel.call);
    run.collect();
  } catch (const std::exception& error) {
    failures.push_back({.kind = Kind::failure, .message = error.what()});
  }
  return failures.empty() ? 0 : 1;
}

}  // namespace ascsim::op
