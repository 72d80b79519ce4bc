// Example programs. They reach the operator through an aclnn call, whose parameters need not be the
// definition's, or through a graph.
#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "tools/op/cases/case.h"

namespace ascsim::op {
namespace {

using framework::Attribute;
using framework::Parameter;
using Arguments = std::list<Value>;

/// The items of a tensor's value.
enum { kShape, kType, kFormat, kData };

bool is_tensor(const Value& value) { return value.kind == Value::tensor || value[0].kind == Value::tensor; }
bool is_tensor_or_null(const Value& value) { return is_tensor(value) || value.is_null(); }

/// A helper takes the data before the shape, and the tensor's address last.
void note_tensor(const Value& arguments, Variables& variables) {
  Value tensor{.kind = Value::tensor, .items = std::vector<Value>(4)};
  for (const Value& argument : arguments.items) {
    if (type_in(argument) != ge::DT_UNDEFINED) tensor.items[kType] = argument;
    if (argument.word.starts_with("ACL_FORMAT_")) tensor.items[kFormat] = argument;
  }
  const std::size_t shape = arguments[1].kind == Value::list || arguments.items.size() > 4 ? 1 : 0;
  tensor.items[kShape] = arguments[shape];
  if (shape == 1) tensor.items[kData] = arguments[0];
  const auto last = std::find_if(arguments.items.rbegin(), arguments.items.rend(), [](const Value& argument) {
    return !argument.variable.empty() &&
           (argument.is_null() || argument.kind == Value::tensor || argument.word == argument.variable) &&
           !argument.word.starts_with("ACL_");
  });
  if (last != arguments.items.rend()) variables[last->variable] = tensor;
}

/// An aclScalar or an aclIntArray becomes a tensor too.
std::vector<CaseTensor> tensors_of(const Value& value) {
  if (value.kind == Value::tensor) {
    const std::optional<Shape> shape = shape_in(value[kShape]);
    if (!shape) return {};
    return {{*shape, type_in(value[kType]), format_in(value[kFormat]),
             value[kData].numbers().value_or(std::vector<Number>{})}};
  }
  if (const auto numbers = value.numbers())
    return {{.shape = {static_cast<std::int64_t>(numbers->size())}, .values = *numbers}};
  std::vector<CaseTensor> tensors;
  for (const Value& item : value.items) std::ranges::copy(tensors_of(item), std::back_inserter(tensors));
  return tensors;
}

template <class Test>
std::optional<Value> take(Arguments& arguments, Test test) {
  const auto found = std::ranges::find_if(arguments, test);
  if (found == arguments.end()) return std::nullopt;
  const Value value = *found;
  arguments.erase(found);
  return value;
}

bool is_named(const Value& value, const std::string& parameter) {
  const std::string variable = plain_name(value.variable);
  const std::string name = plain_name(parameter);
  return std::ranges::any_of(std::array{"", "tensor", "optional", "ref", "out", "array", "list", "value"},
                             [&](const char* suffix) { return variable == name + suffix; });
}

bool suits(const Value& value, Attribute::Type type) {
  using enum Attribute::Type;
  if (type == text) return value.kind == Value::text;
  if (type >= booleans) return value.kind == Value::list && value.numbers();
  if (value.kind != Value::number) return type == integer && type_in(value) != ge::DT_UNDEFINED;
  return type == real || value.value == static_cast<std::int64_t>(value.value);
}

/// Arguments go to parameters by name, and those left over by order.
Case bind(const Subject& subject, Arguments arguments) {
  const std::vector<Parameter>& inputs = subject.signature.inputs;
  const std::vector<Parameter>& outputs = subject.signature.outputs;
  Case found{.inputs = CaseSide(inputs.size()), .outputs = CaseSide(outputs.size())};
  const auto in_place = [&](const Parameter& output) {
    return std::ranges::count(inputs, output.name, &Parameter::name) != 0;
  };
  const std::size_t expected = inputs.size() + outputs.size() - std::ranges::count_if(outputs, in_place);
  const bool in_order =
      static_cast<std::size_t>(std::ranges::count_if(arguments, is_tensor_or_null)) == expected &&
      std::ranges::none_of(subject.attributes, [&](const Attribute& attribute) {
        return std::ranges::any_of(arguments, [&](const Value& value) {
          return is_tensor(value) && is_named(value, attribute.name);
        });
      });

  std::vector<std::optional<Value>> given(inputs.size());
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    given[index] = take(arguments, [&](const Value& value) {
      return is_named(value, inputs[index].name) && (!in_order || is_tensor_or_null(value));
    });
  }
  for (const Attribute& attribute : subject.attributes) {
    const auto value = take(
        arguments, [&](const Value& each) { return is_named(each, attribute.name) && !is_tensor(each); });
    if (value) found.attributes[plain_name(attribute.name)] = *value;
  }

  std::size_t needed = 0;
  for (std::size_t index = 0; index < inputs.size(); ++index)
    needed += !given[index] && !inputs[index].optional ? 1 : 0;
  // A call may have outputs that the definition lacks, so names go before places here too.
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    const auto named = [&](const Value& value) {
      return is_tensor(value) && is_named(value, outputs[index].name);
    };
    if (const auto value = in_order || in_place(outputs[index]) ? std::nullopt : take(arguments, named))
      found.outputs[index] = tensors_of(*value);
  }
  arguments.reverse();
  for (std::size_t index = outputs.size(); index-- > 0;) {
    if (!found.outputs[index].empty()) continue;
    // An in-place call has no argument for its output.
    const auto left = static_cast<std::size_t>(std::ranges::count_if(arguments, is_tensor));
    if (in_place(outputs[index]) || (left <= std::min<std::size_t>(needed, 1) && !in_order)) continue;
    if (const auto value = take(arguments, is_tensor_or_null)) found.outputs[index] = tensors_of(*value);
  }
  arguments.reverse();

  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (!given[index]) given[index] = take(arguments, is_tensor_or_null);
    if (!given[index] && !inputs[index].optional)
      given[index] = take(arguments, [](const Value& value) { return value.numbers().has_value(); });
    if (given[index]) found.inputs[index] = tensors_of(*given[index]);
  }
  for (const Attribute& attribute : subject.attributes) {
    if (found.attributes.contains(plain_name(attribute.name))) continue;
    if (const auto value = take(arguments, [&](const Value& each) { return suits(each, attribute.type); }))
      found.attributes[plain_name(attribute.name)] = *value;
  }
  return found;
}

/// ADD_INPUT(number, name, type, shape, values), and likewise for outputs.
void add_to_graph(const WrittenCall& call, const std::vector<Parameter>& parameters, CaseSide& side) {
  const Value& arguments = call.arguments;
  const auto parameter = std::ranges::find(parameters, arguments[1].variable, &Parameter::name);
  const std::optional<Shape> shape = shape_in(arguments[3]);
  if (parameter == parameters.end() || !shape) return;
  side.resize(parameters.size());
  side[parameter - parameters.begin()] = {
      {*shape, type_in(arguments[2]), std::nullopt, arguments[4].numbers().value_or(std::vector<Number>{})}};
}

}  // namespace

Cases cases_in_example(const Subject& subject, const std::string& file, const std::string& text) {
  Cases cases;
  Case graph{.trust = Case::Trust::example};
  follow_calls(text, [&](const WrittenCall& call, Variables& variables) {
    const std::string& name = call.name;
    const auto place = [&] { return fmt::format("{}:{}", file, call.line); };
    const std::vector<Value>& arguments = call.arguments.items;
    if (name.starts_with("Create") && name.find("Tensor") != std::string::npos) {
      note_tensor(call.arguments, variables);
      return true;
    }
    if (name.starts_with("aclnn") && name.ends_with("GetWorkspaceSize") && arguments.size() > 2) {
      Case& found = cases.emplace_back(bind(subject, {arguments.begin(), arguments.end() - 2}));
      found.source = place();
      const bool is_own = plain_name(name) == plain_name("aclnn" + subject.op + "GetWorkspaceSize");
      found.trust = is_own ? Case::Trust::example : Case::Trust::other_example;
    } else if (name.starts_with("ADD_") && name.ends_with("_ATTR")) {
      graph.attributes[plain_name(call.arguments[0].variable)] = call.arguments[1];
    } else if (name.starts_with("ADD_") && name.find("INPUT") != std::string::npos) {
      add_to_graph(call, subject.signature.inputs, graph.inputs);
      if (graph.source.empty()) graph.source = place();
    } else if (name.starts_with("ADD_OUTPUT")) {
      add_to_graph(call, subject.signature.outputs, graph.outputs);
    } else if (name.starts_with("set_attr_")) {
      graph.attributes[plain_name(name.substr(9))] = call.arguments[0];
    }
    return false;
  });
  if (!graph.inputs.empty()) cases.push_back(graph);
  return cases;
}

}  // namespace ascsim::op
