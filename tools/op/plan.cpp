#include "tools/op/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "ascsim/framework/template_arguments.h"
#include "ascsim/framework/utilities.h"
#include "register/tilingdata_base.h"
#include "tools/op/attributes.h"

namespace ascsim::op {
namespace {

using framework::Parameter;
using Names = std::vector<std::string>;

template <class Items>
Names names_of(const Items& items) {
  Names names;
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

/// What stands in for a definition: the entries in order. Several of one name make a list.
std::vector<Parameter> parameters_of(const std::vector<TensorEntry>& entries) {
  std::vector<Parameter> parameters;
  for (const TensorEntry& entry : entries) {
    const auto known = std::ranges::find(parameters, entry.name, &Parameter::name);
    if (known != parameters.end()) {
      known->list = true;
    } else {
      parameters.push_back({entry.name, entry.absent, entry.list});
    }
  }
  return parameters;
}

class Planner {
 public:
  explicit Planner(const Description& description)
      : description_(description), functions_(framework::functions_of(description.op)) {
    const auto& definitions = framework::definitions();
    if (definitions.contains(description.op)) {
      definition_ = &definitions.at(description.op);
      signature_ = Signature(*definition_, Ops::Base::IsRegbaseSocVersion(nullptr));
    } else if (definitions.empty()) {
      signature_.inputs = parameters_of(description.inputs);
      signature_.outputs = parameters_of(description.outputs);
    } else {
      Names names;
      for (const auto& [name, definition] : definitions) names.push_back(name);
      description.fail(description.lines, "operator",
                       fmt::format("the host files define no operator '{}'; they define: {}", description.op,
                                   listed(names)));
    }
    combinations_.resize(signature_.combinations());
    std::iota(combinations_.begin(), combinations_.end(), 0);
  }

  Plan make() {
    const Attributes attributes(description_, definition_);
    node_.type = description_.op;
    node_.attrs = attributes.runtime();
    plan_.inputs = bind(signature_.inputs, description_.inputs, "input");
    plan_.outputs = bind(signature_.outputs, description_.outputs, "output");
    load_inputs();
    node_.outputs = side_of(plan_.outputs);
    settle_output_types();
    settle_formats_and_absent_types(signature_.inputs, plan_.inputs, description_.inputs, node_.inputs);
    settle_formats_and_absent_types(signature_.outputs, plan_.outputs, description_.outputs, node_.outputs);
    settle_output_shapes();
    plan_.tiling = description_.tiling ? *description_.tiling : run_tiling();
    plan_.overrides = description_.overrides;
    return plan_;
  }

 private:
  std::vector<Argument> bind(const std::vector<Parameter>& parameters,
                             const std::vector<TensorEntry>& entries, const std::string& what) const {
    std::vector<Argument> arguments;
    for (const Parameter& parameter : parameters)
      arguments.push_back({parameter.name, parameter.list, parameter.shape_from_kernel, parameter.optional});
    for (std::size_t index = 0; index < entries.size(); ++index) {
      const TensorEntry& entry = entries[index];
      const auto argument = std::ranges::find(arguments, entry.name, &Argument::name);
      if (argument == arguments.end()) {
        description_.fail(entry.lines, "name",
                          fmt::format("{} has no {} '{}'; it has: {}", description_.op, what, entry.name,
                                      listed(names_of(parameters))));
      }
      if (!argument->list && !argument->tensors.empty()) {
        description_.fail(entry.lines, "name",
                          fmt::format("the {} '{}' is given twice, and is not a list", what, entry.name));
      }
      if (entry.type != nullptr) argument->type = entry.type->number;
      if (!entry.absent) argument->tensors.push_back({index, entry.type});
    }
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      if (!arguments[index].tensors.empty() || parameters[index].optional) continue;
      if (what == "input") {
        description_.fail(description_.lines, "operator",
                          fmt::format("{} needs the input '{}'", description_.op, parameters[index].name));
      }
      arguments[index].tensors.push_back({entries.size()});
    }
    return arguments;
  }

  static framework::Side side_of(const std::vector<Argument>& arguments) {
    framework::Side side;
    for (const Argument& argument : arguments) {
      side.anchors.push_back({side.tensors.size(), argument.tensors.size()});
      side.tensors.resize(side.tensors.size() + argument.tensors.size());
    }
    return side;
  }

  /// Calls `visit(parameter, tensor, entry, its counterpart in the node)`.
  template <class Visit>
  void each_output(Visit visit) {
    for (std::size_t index = 0; index < plan_.outputs.size(); ++index) {
      std::size_t member = 0;
      for (PlannedTensor& tensor : plan_.outputs[index].tensors) {
        visit(signature_.outputs[index], tensor, description_.output(tensor.entry),
              *node_.outputs.at(index, member++));
      }
    }
  }

  static void set_shape(PlannedTensor& tensor, gert::Tensor& counterpart, const Shape& shape) {
    tensor.shape = shape;
    counterpart.MutableOriginShape() = counterpart.MutableStorageShape() = framework::shape_of(shape);
  }

  /// A member beyond the end of a list is its last.
  const PlannedTensor* input_named(const std::string& name, std::size_t member = 0) const {
    const auto found = std::ranges::find(plan_.inputs, name, &Argument::name);
    if (found == plan_.inputs.end() || found->tensors.empty()) return nullptr;
    return &found->tensors[std::min(member, found->tensors.size() - 1)];
  }

  /// Those that the definition allows beside the types settled so far. None if it does not say.
  std::vector<ge::DataType> allowed_types(const Parameter& parameter) const {
    if (const PlannedTensor* leader = input_named(parameter.type_follows);
        leader != nullptr && leader->type != nullptr)
      return {leader->type->number};
    if (parameter.any_combination || parameter.types.empty()) return parameter.types;
    std::vector<ge::DataType> types;
    for (const std::size_t combination : combinations_) {
      const ge::DataType type = parameter.types[combination % parameter.types.size()];
      if (std::ranges::count(types, type) == 0) types.push_back(type);
    }
    return types;
  }

  void settle_type(const Parameter& parameter, const ElementType& type, const Lines& lines) {
    const std::vector<ge::DataType> allowed = allowed_types(parameter);
    if (!allowed.empty() && std::ranges::count(allowed, type.number) == 0) {
      Names names;
      for (const ge::DataType number : allowed) names.push_back(name_of(number));
      description_.fail(lines, lines.contains("dtype") ? "dtype" : "file",
                        fmt::format("'{}' cannot be {}; {}{} takes: {}", parameter.name, type.name,
                                    settled_.empty() ? "" : "with " + listed(settled_) + ", ",
                                    description_.op, listed(names)));
    }
    if (parameter.any_combination || parameter.types.empty() || !parameter.type_follows.empty()) return;
    const auto differs = [&](std::size_t combination) {
      return parameter.types[combination % parameter.types.size()] != type.number;
    };
    if (std::erase_if(combinations_, differs) != 0)
      settled_.push_back(fmt::format("'{}' as {}", parameter.name, type.name));
  }

  void load_inputs() {
    node_.inputs = side_of(plan_.inputs);
    for (std::size_t index = 0; index < plan_.inputs.size(); ++index) {
      std::size_t member = 0;
      for (PlannedTensor& tensor : plan_.inputs[index].tensors) {
        const TensorEntry& entry = description_.inputs[tensor.entry];
        const Array* array =
            entry.callers_data ? nullptr : &arrays_.emplace_back(description_.load_input(tensor.entry));
        tensor.type = array != nullptr ? array->type : entry.type;
        settle_type(signature_.inputs[index], *tensor.type, entry.lines);
        gert::Tensor& counterpart = *node_.inputs.at(index, member++);
        set_shape(tensor, counterpart, array != nullptr ? array->shape : *entry.shape);
        counterpart.SetDataType(tensor.type->number);
        counterpart.SetData(array != nullptr ? array->bytes.data() : *entry.callers_data);
      }
    }
  }

  std::optional<Array> expected(const TensorEntry& entry, const ElementType* type) const {
    if (entry.expect.empty()) return std::nullopt;
    return description_.at(entry.lines, "expect", [&] { return read_npy(entry.expect, type); });
  }

  void require_success(ge::graphStatus status, const char* function) const {
    if (status != ge::GRAPH_SUCCESS)
      throw Refusal(fmt::format("the {} function of {} failed", function, description_.op));
  }

  void settle_output_types() {
    if (functions_.infer_type != nullptr) {
      gert::InferDataTypeContext context(node_);
      require_success(functions_.infer_type(&context), "type inference");
    }
    each_output([&](const Parameter& parameter, PlannedTensor& tensor, const TensorEntry& entry,
                    gert::Tensor& counterpart) {
      const std::vector<ge::DataType> allowed = allowed_types(parameter);
      const auto consider = [&](const ElementType* type) {
        if (tensor.type == nullptr && type != nullptr &&
            (allowed.empty() || std::ranges::count(allowed, type->number) != 0))
          tensor.type = type;
      };
      consider(find_type(counterpart.GetDataType()));
      if (tensor.type == nullptr && allowed.size() != 1 && !entry.expect.empty())
        consider(expected(entry, nullptr)->type);
      if (!allowed.empty()) consider(find_type(allowed.front()));
      if (tensor.type == nullptr)
        description_.fail(entry.lines, "", fmt::format("the output '{}' needs a dtype", parameter.name));
      settle_type(parameter, *tensor.type, entry.lines);
      counterpart.SetDataType(tensor.type->number);
      if (entry.values) {
        tensor.initial_value = entry.values->front();
      } else if (!parameter.initial_values.empty()) {
        tensor.initial_value =
            parameter.initial_values[combinations_.front() % parameter.initial_values.size()];
      }
    });
  }

  void settle_formats_and_absent_types(const std::vector<Parameter>& parameters,
                                       std::vector<Argument>& arguments,
                                       const std::vector<TensorEntry>& entries, framework::Side& side) const {
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const std::vector<ge::Format>& formats = parameters[index].formats;
      const bool takes_any = formats.empty() || std::ranges::count(formats, ge::FORMAT_ND) != 0;
      const ge::Format usual = takes_any ? ge::FORMAT_ND : formats[combinations_.front() % formats.size()];
      const std::vector<ge::DataType> allowed = allowed_types(parameters[index]);
      if (!allowed.empty()) arguments[index].type = allowed.front();
      std::size_t member = 0;
      for (PlannedTensor& tensor : arguments[index].tensors) {
        arguments[index].type = tensor.type->number;
        tensor.format = tensor.entry < entries.size() ? entries[tensor.entry].format.value_or(usual) : usual;
        side.at(index, member++)->SetStorageFormat(tensor.format);
      }
    }
  }

  /// A stub leaves an output as it found it, which looks like a scalar until it is given another to start
  /// from.
  void infer_shapes() {
    const auto infer = [&](const gert::ComputeNodeInfo& node) {
      gert::InferShapeContext context(node);
      return functions_.infer_shape(&context);
    };
    require_success(infer(node_), "shape inference");
    std::vector<gert::Tensor>& outputs = node_.outputs.tensors;
    if (std::ranges::none_of(outputs,
                             [](const gert::Tensor& output) { return output.GetOriginShape().IsScalar(); }))
      return;
    const gert::Shape unknown{ge::UNKNOWN_DIM};
    const gert::ComputeNodeInfo again = node_;
    for (gert::Tensor& output : again.outputs.tensors) output.MutableOriginShape() = unknown;
    infer(again);
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      if (outputs[index].GetOriginShape().IsScalar() &&
          again.outputs.tensors[index].GetOriginShape() == unknown)
        outputs[index].MutableOriginShape() = unknown;
    }
  }

  std::optional<Shape> inferred_shape(const Parameter& parameter, std::size_t member,
                                      const gert::Shape& result) const {
    if (!description_.infer_shapes) return std::nullopt;
    if (functions_.infer_shape == nullptr) {
      const PlannedTensor* leader = input_named(parameter.shape_follows, member);
      return leader != nullptr ? std::optional(leader->shape) : std::nullopt;
    }
    const Shape shape(&result[0], &result[0] + std::min(result.GetDimNum(), gert::Shape::kMaxDimNum));
    return std::ranges::all_of(shape, [](std::int64_t extent) { return extent >= 0; }) ? std::optional(shape)
                                                                                       : std::nullopt;
  }

  void settle_output_shapes() {
    if (functions_.infer_shape != nullptr && description_.infer_shapes) infer_shapes();
    std::map<std::string, std::size_t> members;
    each_output([&](const Parameter& parameter, PlannedTensor& tensor, TensorEntry entry,
                    gert::Tensor& counterpart) {
      const std::size_t member = members[parameter.name]++;
      if (const PlannedTensor* leader = input_named(entry.like, member)) entry.shape = leader->shape;
      if (!entry.like.empty() && !entry.shape)
        description_.fail(entry.lines, "like", fmt::format("there is no input '{}'", entry.like));
      const auto differ = [&](const Shape& a, const Shape& b) {
        return !parameter.shape_from_kernel && a != b && (element_count(a) != 1 || element_count(b) != 1);
      };
      std::optional<Shape> shape = inferred_shape(parameter, member, counterpart.GetOriginShape());
      if (shape) description_.at(entry.lines, "", [&] { return element_count(*shape); });
      if (shape && entry.shape && differ(*shape, *entry.shape)) {
        description_.fail(
            entry.lines, "shape",
            fmt::format(
                "the output '{}' has the shape {}, but {} infers {}; infer_shapes = false overrules it",
                parameter.name, to_text(*entry.shape), description_.op, to_text(*shape)));
      }
      if (entry.shape) shape = entry.shape;
      if (const std::optional<Array> expect = expected(entry, tensor.type)) {
        if (!shape && functions_.infer_shape != nullptr && description_.infer_shapes) {
          fmt::print(stderr, "note: {} infers no shape for '{}', so it has that of {}\n", description_.op,
                     parameter.name, entry.expect.string());
        }
        if (!shape) shape = expect->shape;
        if (differ(*shape, expect->shape) || expect->type->family != tensor.type->family) {
          description_.fail(entry.lines, "expect",
                            fmt::format("the output '{}' is {} of shape {}, but {} holds {} of shape {}",
                                        parameter.name, tensor.type->name, to_text(*shape),
                                        entry.expect.string(), expect->type->name, to_text(expect->shape)));
        }
      }
      if (const PlannedTensor* same = input_named(parameter.name, member); !shape && same != nullptr)
        shape = same->shape;
      if (!shape)
        description_.fail(entry.lines, "",
                          fmt::format("the output '{}' needs a shape: {} does not infer one", parameter.name,
                                      description_.op));
      set_shape(tensor, counterpart, *shape);
    });
  }

  Tiling run_tiling() const {
    if (functions_.tiling == nullptr) {
      description_.fail(description_.lines, "host",
                        fmt::format("no host file registers a tiling function for '{}'", description_.op));
    }
    void* compile_info = functions_.parse != nullptr ? functions_.make_compile_info() : nullptr;
    if (functions_.parse != nullptr) {
      gert::TilingParseContext context(node_, compile_info);
      require_success(functions_.parse(&context), "TilingParse");
    }
    gert::TilingContext context(node_, compile_info);
    const ge::graphStatus status = functions_.tiling(&context);
    runtime::deliver_all_tiling_data();
    require_success(status, "tiling");
    const auto refuse = [&](const std::string& what) {
      throw Refusal(fmt::format("the tiling function of {} {}", description_.op, what));
    };
    const gert::TilingData& data = *context.GetRawTilingData();
    if (context.GetTilingKey() == framework::kInvalidKey)
      refuse("chose a template that the kernel does not have");
    if (context.GetBlockDim() < 1 || context.GetBlockDim() > 65535)
      refuse(fmt::format("set {} blocks; SetBlockDim takes 1 to 65535", context.GetBlockDim()));
    if (data.GetDataSize() > data.GetCapacity())
      refuse(fmt::format("set {} bytes of tiling data; the limit is {}", data.GetDataSize(),
                         data.GetCapacity()));

    for (const Parameter& output : signature_.outputs) {
      if (output.initial_values.empty() || context.NeedAtomic()) continue;
      fmt::print(stderr,
                 "note: '{}' has an InitValue, which a chip may ignore unless the tiling function calls "
                 "SetNeedAtomic(true)\n",
                 output.name);
    }

    const auto* bytes = static_cast<const std::uint8_t*>(data.GetData());
    Tiling tiling{context.GetBlockDim(),
                  context.GetTilingKey(),
                  *context.GetWorkspaceSizes(1),
                  {bytes, bytes + data.GetDataSize()}};
    const framework::Selected selected = framework::selected_by(tiling.key);
    tiling.selected_struct = selected.tiling_struct;
    tiling.kernel_type = selected.kernel_type;
    tiling.dynamic_ub_bytes = context.GetLocalMemorySize();
    add_structs(description_.op, tiling);
    return tiling;
  }

  const Description& description_;
  const framework::Functions& functions_;
  const framework::Definition* definition_ = nullptr;
  Signature signature_;
  std::vector<std::size_t> combinations_;  // of types, that are still possible
  Names settled_;                          // the choices that ruled the others out
  std::deque<Array> arrays_;
  gert::ComputeNodeInfo node_;
  Plan plan_;
};

}  // namespace

Signature::Signature(const framework::Definition& definition, bool for_3510) {
  for (const char* soc :
       for_3510 ? std::array{"ascend910_95", "ascend950"} : std::array{"ascend910_93", "ascend910b"}) {
    if (definition.cores.configs.contains(soc)) config = &definition.cores.configs.at(soc);
  }
  const auto merged = [&](auto side) {
    std::vector<Parameter> parameters;
    for (const ops::OpAICoreConfig* source : {&definition.common, config}) {
      if (source == nullptr) continue;
      for (const ops::OpParamDef& entry : source->*side) {
        const auto known = std::ranges::find(parameters, entry.declared.name, &Parameter::name);
        (known != parameters.end() ? *known : parameters.emplace_back()) = entry.declared;
      }
    }
    return parameters;
  };
  inputs = merged(&ops::OpAICoreConfig::inputs);
  outputs = merged(&ops::OpAICoreConfig::outputs);
}

std::size_t Signature::combinations() const {
  std::size_t count = 1;
  for (const auto* side : {&inputs, &outputs}) {
    for (const Parameter& parameter : *side) {
      if (!parameter.any_combination) count = std::max(count, parameter.types.size());
    }
  }
  return count;
}

void add_structs(const std::string& name, Tiling& tiling) {
  std::vector<runtime::TilingStruct> structs;
  for (const auto describe : runtime::registered_tiling_structs()) structs.push_back(describe());
  std::ranges::stable_sort(structs, {}, &runtime::TilingStruct::depth);
  for (const std::string& op : {name, fmt::format("{}_{}", name, tiling.key)}) {
    const auto found = std::ranges::find(structs, op, &runtime::TilingStruct::op);
    if (found != structs.end()) tiling.default_struct = found->name;
  }
  for (const runtime::TilingStruct& entry : structs) {
    if (std::ranges::count(tiling.structs, std::pair(entry.name, entry.body)) == 0)
      tiling.structs.emplace_back(entry.name, entry.body);
  }
}

Plan make_plan(const Description& description) { return Planner(description).make(); }

}  // namespace ascsim::op
