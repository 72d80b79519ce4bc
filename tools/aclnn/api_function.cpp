#include "tools/aclnn/api_function.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace ascsim::aclnn {
namespace {

using framework::ApiForm;
using framework::Attribute;
using framework::Definition;
using framework::Parameter;
using enum ApiParameter::Type;

std::string camel_case(const std::string& name) {
  std::string camel;
  for (bool starts_word = false; const unsigned char letter : name) {
    const bool capital = std::exchange(starts_word, letter == '_') && !camel.empty();
    if (letter != '_') camel += static_cast<char>(capital ? std::toupper(letter) : letter);
  }
  return camel;
}

ApiParameter::Type type_of(const Parameter& input, bool takes_only_tensors) {
  if (input.api.kind == ApiForm::scalar) return scalar;
  if (input.api.kind == ApiForm::scalars) return scalars;
  if (input.api.kind == ApiForm::tensor || takes_only_tensors) return input.list ? tensors : tensor;
  const ge::DataType first = input.types.empty() ? ge::DT_INT64 : input.types.front();
  return first == ge::DT_FLOAT ? reals : first == ge::DT_BOOL ? booleans : integers;
}

ApiParameter::Type type_of(const Attribute& attribute) {
  switch (attribute.type) {
    case Attribute::Type::boolean: return boolean;
    case Attribute::Type::integer: return integer;
    case Attribute::Type::real: return real;
    case Attribute::Type::text: return text;
    case Attribute::Type::booleans: return booleans;
    case Attribute::Type::integers: return integers;
    case Attribute::Type::reals: return reals;
    default:
      throw std::runtime_error(
          fmt::format("aclnn has no type for the attribute '{}', a list of lists", attribute.name));
  }
}

bool names(const std::deque<ops::OpParamDef>& side, const std::string& name) {
  return std::ranges::any_of(side, [&](const ops::OpParamDef& entry) { return entry.declared.name == name; });
}

ApiFunction api_function(const Definition& definition, std::uint32_t version, bool takes_only_tensors) {
  ApiFunction function{version, takes_only_tensors};
  const auto add = [&](ApiParameter parameter) {
    if (parameter.optional) parameter.name += "Optional";
    while (parameter.name == "workspaceSize" || parameter.name == "executor" ||
           std::ranges::count(function.parameters, parameter.name, &ApiParameter::name) != 0)
      parameter.name += '_';
    function.parameters.push_back(parameter);
  };
  const auto& inputs = definition.common.inputs;
  const auto& outputs = definition.common.outputs;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const Parameter& input = inputs[index].declared;
    const bool changed = names(outputs, input.name);
    if (input.api.version > version) continue;
    add({ApiParameter::input, index, type_of(input, takes_only_tensors),
         camel_case(input.name) + (changed ? "Ref" : ""), input.optional, changed});
  }
  for (std::size_t index = 0; index < definition.attributes.size(); ++index) {
    const Attribute& attribute = definition.attributes[index].declared;
    const ApiParameter::Type type = type_of(attribute);
    const bool is_pointer = type != boolean && type != integer && type != real;
    if (attribute.version > version) continue;
    add({ApiParameter::attribute, index, type, camel_case(attribute.name),
         !attribute.required && is_pointer});
  }
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    const Parameter& output = outputs[index].declared;
    if (names(inputs, output.name)) continue;
    add({ApiParameter::output, index, output.list ? tensors : tensor,
         outputs.size() == 1 ? "out" : camel_case(output.name) + "Out", output.optional,
         output.shape_from_kernel});
  }
  return function;
}

}  // namespace

std::vector<ApiFunction> api_functions(const Definition& definition) {
  std::map<std::uint32_t, bool> versions{{0, false}};  // and whether each adds an input of values
  for (const ops::OpParamDef& input : definition.common.inputs)
    versions[input.declared.api.version] |= input.declared.api.kind == ApiForm::values;
  for (const ops::OpAttrDef& attribute : definition.attributes)
    versions.emplace(attribute.declared.version, false);

  std::vector<ApiFunction> functions;
  for (bool has_values = false; const auto& [version, adds_values] : versions) {
    functions.push_back(api_function(definition, version, false));
    has_values |= adds_values;
    if (has_values) functions.push_back(api_function(definition, version, true));
  }
  return functions;
}

}  // namespace ascsim::aclnn
