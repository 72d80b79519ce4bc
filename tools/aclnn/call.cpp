#include "tools/aclnn/call.h"

#include <fmt/core.h>

#include <algorithm>

namespace ascsim::aclnn {
namespace {

using acl::Failure;
using framework::ApiForm;
using framework::Attribute;
using framework::Parameter;
using enum ApiParameter::Type;

[[noreturn]] void refuse(const std::string& why) { throw Failure{ACLNN_ERR_PARAM_INVALID, why}; }

template <class T>
T value_at(const void* argument) {
  return *static_cast<const T*>(argument);
}

const op::ElementType& element_type(int type, const std::string& name) {
  if (const op::ElementType* found = op::find_type(static_cast<ge::DataType>(type))) return *found;
  refuse(fmt::format("{} has the aclDataType {}, which ascsim cannot pass to an operator", name, type));
}

op::Array array_of(const Numbers& numbers, const std::string& name) {
  op::Array array(element_type(numbers.type, name), {static_cast<std::int64_t>(numbers.count)});
  array.bytes = numbers.bytes;
  return array;
}

/// One array for each scalar of a list, and else one.
std::vector<op::Array> arrays_at(const ApiParameter& parameter, const void* argument) {
  const std::string& name = parameter.name;
  switch (parameter.type) {
    case scalar: return {array_of(object(value_at<const aclScalar*>(argument), name), name)};
    case booleans: return {array_of(object(value_at<const aclBoolArray*>(argument), name), name)};
    case integers: return {array_of(object(value_at<const aclIntArray*>(argument), name), name)};
    case reals: return {array_of(object(value_at<const aclFloatArray*>(argument), name), name)};
    default: break;
  }
  std::vector<op::Array> arrays;
  for (const Numbers& one : object(value_at<const aclScalarList*>(argument), name))
    arrays.push_back(array_of(one, name));
  return arrays;
}

Attribute::Value attribute_value(const ApiParameter& parameter, const void* argument) {
  switch (parameter.type) {
    case boolean: return {.integers = {value_at<bool>(argument)}};
    case integer: return {.integers = {value_at<std::int64_t>(argument)}};
    case real: return {.reals = {static_cast<float>(value_at<double>(argument))}};
    case text: return {.text = &required(value_at<const char*>(argument), parameter.name)};
    default: break;
  }
  Attribute::Value value;
  const op::Array array = arrays_at(parameter, argument).front();
  for (std::size_t index = 0; index < array.count(); ++index) {
    parameter.type == reals ? value.reals.push_back(static_cast<float>(array.at(index)))
                            : value.integers.push_back(static_cast<std::int64_t>(array.at(index)));
  }
  return value;
}

/// These only name the axes, and count as ND unless the definition is strict.
bool is_plain(ge::Format format) {
  constexpr ge::Format kPlain[] = {ge::FORMAT_ND,    ge::FORMAT_NCHW,  ge::FORMAT_NHWC,
                                   ge::FORMAT_DHWCN, ge::FORMAT_NCDHW, ge::FORMAT_NCL};
  return std::ranges::count(kPlain, format) != 0;
}

class Reader {
 public:
  Reader(OperatorCall& call, const framework::Definition& definition)
      : call_(call), definition_(definition) {}

  void read(const ApiParameter& parameter, const void* argument) {
    if (parameter.optional && value_at<const void*>(argument) == nullptr) return;
    if (parameter.role == ApiParameter::attribute) {
      Attribute attribute = definition_.attributes[parameter.index].declared;
      attribute.value = attribute_value(parameter, argument);
      call_.description.attributes.push_back({attribute});
    } else if (parameter.type == tensor) {
      add_tensor(parameter, object(value_at<const aclTensor*>(argument), parameter.name));
    } else if (parameter.type == tensors) {
      const auto members = object(value_at<const aclTensorList*>(argument), parameter.name);
      if (members.empty()) refuse(parameter.name + " holds no tensor");
      for (const SharedTensor& member : members) add_tensor(parameter, member);
    } else {
      add_numbers(parameter, arrays_at(parameter, argument));
    }
  }

 private:
  const Parameter& declared(const ApiParameter& parameter) const {
    const ops::OpAICoreConfig& common = definition_.common;
    return (parameter.role == ApiParameter::input ? common.inputs : common.outputs)[parameter.index].declared;
  }

  void add_input(op::TensorEntry entry, Operand operand) {
    const Operand& kept = call_.inputs.emplace_back(std::move(operand));
    entry.callers_data = kept.values.empty() ? nullptr : kept.values.data();
    call_.description.inputs.push_back(std::move(entry));
  }

  bool needs_gathering(const ApiParameter& parameter, const Tensor& given) const {
    if (given.is_contiguous() || declared(parameter).api.any_strides) return false;
    const bool allowed = std::ranges::any_of(definition_.common.inputs, [](const ops::OpParamDef& input) {
      return input.declared.api.made_contiguous;
    });
    const bool has_whole_bytes = aclDataTypeSize(given.type) != 0;
    if (allowed && has_whole_bytes && parameter.role == ApiParameter::input && !parameter.changed)
      return true;
    refuse(fmt::format("{} is not contiguous: it has the shape {} and the strides {}", parameter.name,
                       op::to_text(given.shape), op::to_text(given.strides)));
  }

  void add_tensor(const ApiParameter& parameter, const SharedTensor& given) {
    const Parameter& own = declared(parameter);
    op::TensorEntry entry{.name = own.name, .lines = {{"", 0}}, .shape = given->shape};
    entry.type = &element_type(given->type, parameter.name);
    const auto format = static_cast<ge::Format>(given->format);
    if (definition_.strict_formats || !is_plain(format)) {
      if (!own.formats.empty() && std::ranges::count(own.formats, format) == 0) {
        refuse(fmt::format("{} has the aclFormat {}, which {} does not take", parameter.name,
                           static_cast<int>(format), call_.description.op));
      }
      entry.format = format;
    }
    Operand operand{.tensor = given, .gathered = needs_gathering(parameter, *given)};
    const std::size_t bytes = op::element_count(given->shape) * entry.type->bytes();
    if (parameter.role == ApiParameter::output || parameter.changed) {
      call_.description.outputs.push_back(entry);
      call_.outputs.push_back(operand);
    }
    if (parameter.role == ApiParameter::output) return;
    if (own.api.kind == ApiForm::values && given->storage != nullptr && given->is_contiguous()) {
      operand.values.resize(bytes);
      aclrtSynchronizeDevice();
      aclrtMemcpy(operand.values.data(), bytes,
                  static_cast<std::uint8_t*>(given->storage) + given->offset * entry.type->bytes(), bytes,
                  ACL_MEMCPY_DEVICE_TO_HOST);
    }
    add_input(entry, operand);
  }

  const op::ElementType& type_for_kernel(const Parameter& own, const op::ElementType& given) const {
    if (own.api.converted_to != ge::DT_UNDEFINED) return element_type(own.api.converted_to, own.name);
    const std::vector<op::TensorEntry>& inputs = call_.description.inputs;
    const auto leader = std::ranges::find(inputs, own.api.converted_like, &op::TensorEntry::name);
    if (leader != inputs.end()) return *leader->type;
    const bool is_narrowed = own.api.kind == ApiForm::values && !own.types.empty() &&
                             std::ranges::count(own.types, given.number) == 0;
    return is_narrowed ? element_type(own.types.front(), own.name) : given;
  }

  void add_numbers(const ApiParameter& parameter, const std::vector<op::Array>& arrays) {
    if (arrays.empty()) refuse(parameter.name + " holds no scalar");
    const Parameter& own = declared(parameter);
    const op::ElementType& type = type_for_kernel(own, *arrays.front().type);
    Operand operand;
    for (const op::Array& array : arrays) {
      if (array.type->parts() != type.parts())
        refuse(fmt::format("{} is {}, and cannot become {}", parameter.name, array.type->name, type.name));
      std::ranges::copy((array.type == &type ? array : array.converted(type)).bytes,
                        back_inserter(operand.values));
    }
    const op::Shape shape = {static_cast<std::int64_t>(operand.values.size() / type.bytes())};
    add_input({.name = own.name, .lines = {{"", 0}}, .shape = shape, .type = &type}, operand);
  }

  OperatorCall& call_;
  const framework::Definition& definition_;
};

}  // namespace

OperatorCall::OperatorCall(const std::string& op, const framework::Definition& definition,
                           const ApiFunction& function, const void* const* arguments) try {
  description.op = op;
  description.lines = {{"", 0}};
  description.infer_shapes = false;
  Reader reader(*this, definition);
  // Tensors come first, since a scalar may take the type of a later one.
  for (const bool of_tensors : {true, false}) {
    for (std::size_t index = 0; const ApiParameter& parameter : function.parameters) {
      const void* argument = arguments[index++];
      if ((parameter.type == tensor || parameter.type == tensors) == of_tensors)
        reader.read(parameter, argument);
    }
  }
} catch (const std::runtime_error& beyond_a_limit) {
  refuse(beyond_a_limit.what());
}

}  // namespace ascsim::aclnn
