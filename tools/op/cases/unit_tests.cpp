// The unit tests of tiling and inference functions, which build a context in one call or with a chain of
// them.
#include <fmt/core.h>

#include <algorithm>

#include "tools/op/cases/case.h"

namespace ascsim::op {
namespace {

using Tensors = std::vector<std::optional<CaseTensor>>;

/// {shape, type, format, is constant, values}, or only the shape.
Tensors tensors_in(const Value& list) {
  Tensors tensors;
  for (const Value& item : list.items) {
    const bool described = item[1].kind == Value::name;
    const std::optional<Shape> shape = shape_in(described ? item[0] : item);
    tensors.emplace_back();
    if (!shape) continue;
    tensors.back() = {*shape};
    if (!described) continue;
    tensors.back() = {*shape, type_in(item[1]), format_in(item[2]),
                      item[4].numbers().value_or(std::vector<Number>{})};
  }
  return tensors;
}

class Reader {
 public:
  Reader(const Subject& subject, const std::string& file) : subject_(subject), file_(file) {}

  bool read(const WrittenCall& call) {
    const Value& arguments = call.arguments;
    if (call.name.ends_with("ContextPara")) {
      read_whole(call);
    } else if (call.name == "InputShapes" || call.name == "InputTensors") {
      draft_.inputs = tensors_in(arguments[0]);
    } else if (call.name == "OutputShapes") {
      draft_.outputs = tensors_in(arguments[0]);
    } else if (call.name == "IrInstanceNum") {
      draft_.counts = arguments;
    } else if (call.name == "NodeInputTd" || call.name == "NodeOutputTd") {
      (call.name == "NodeInputTd" ? draft_.input_types : draft_.output_types).push_back(arguments);
    } else if (call.name == "SetConstInput") {
      draft_.constants.push_back(arguments);
      return true;
    } else if (call.name == "NodeAttrs") {
      draft_.attributes = arguments[0];
    } else if (call.name == "Attr") {
      draft_.attributes.items.push_back(arguments);
    } else if (call.name == "Build" && !draft_.inputs.empty()) {
      finish(call.line);
    }
    return false;
  }

  Cases cases;

 private:
  struct Draft {
    Tensors inputs, outputs;
    Value counts, attributes;
    std::vector<Value> input_types, output_types, constants;  // each starts with a tensor's index
  };

  /// The name, the inputs and the outputs; then perhaps the attributes, and the counts of each side.
  void read_whole(const WrittenCall& call) {
    const Value& arguments = call.arguments;
    if (arguments[0].kind == Value::text && arguments[0].word != subject_.op) return;
    draft_ = {tensors_in(arguments[1]), tensors_in(arguments[2])};
    for (std::size_t index = 3; index < arguments.items.size(); ++index) {
      const Value& argument = arguments[index];
      if (argument[0][0].kind == Value::text) draft_.attributes = argument;
      if (argument[0].kind == Value::number && arguments[index + 1][0].kind == Value::number &&
          draft_.counts.items.empty())
        draft_.counts.items = {argument, arguments[index + 1]};
    }
    finish(call.line);
  }

  static CaseTensor* indexed(Tensors& tensors, const Value& index) {
    if (index.kind != Value::number || index.value < 0 || index.value >= tensors.size()) return nullptr;
    std::optional<CaseTensor>& tensor = tensors[static_cast<std::size_t>(index.value)];
    return tensor ? &*tensor : nullptr;
  }

  static void set_types(Tensors& tensors, const std::vector<Value>& types) {
    for (const Value& given : types) {
      CaseTensor* tensor = indexed(tensors, given[0]);
      if (tensor != nullptr) *tensor = {tensor->shape, type_in(given[1]), format_in(given[3])};
    }
  }

  void finish(int line) {
    set_types(draft_.inputs, draft_.input_types);
    set_types(draft_.outputs, draft_.output_types);
    for (const Value& given : draft_.constants) {
      if (CaseTensor* tensor = indexed(draft_.inputs, given[0]))
        tensor->values = given[2].numbers().value_or(std::vector<Number>{});
    }
    const Signature& signature = subject_.signature;
    Case found{fmt::format("{}:{}", file_, line), Case::Trust::host_test,
               deal(signature.inputs, draft_.inputs, draft_.counts[0])};
    // A test of shape inference leaves the outputs' shapes empty.
    if (std::ranges::any_of(draft_.outputs,
                            [](const auto& tensor) { return tensor && !tensor->shape.empty(); }))
      found.outputs = deal(signature.outputs, draft_.outputs, draft_.counts[1]);
    // Host functions read attributes by position, so a test may call them anything.
    for (std::size_t index = 0; index < std::min(draft_.attributes.items.size(), subject_.attributes.size());
         ++index)
      found.attributes[plain_name(subject_.attributes[index].name)] = draft_.attributes[index][1];
    cases.push_back(std::move(found));
    draft_ = {};
  }

  const Subject& subject_;
  const std::string& file_;
  Draft draft_;
};

}  // namespace

Cases cases_in_unit_test(const Subject& subject, const std::string& file, const std::string& text) {
  Reader reader(subject, file);
  follow_calls(text, [&](const WrittenCall& call, Variables&) { return reader.read(call); });
  return reader.cases;
}

}  // namespace ascsim::op
