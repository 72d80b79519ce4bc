#include "ascsim/framework/op_def.h"

#include <utility>

namespace ascsim::framework {

Functions& functions_of(const std::string& op) {
  static std::map<std::string, Functions> all;
  return all[op];
}

std::map<std::string, Definition>& definitions() {
  static std::map<std::string, Definition> all;
  return all;
}

bool add_config(const char* op, const char* soc, ops::OpAICoreConfig (*make)()) {
  return definitions()[op].cores.configs.try_emplace(soc, make()).second;
}

}  // namespace ascsim::framework

namespace gert {

OpImplRegisterV2& OpImplRegisterV2::InferShape(decltype(Functions::infer_shape) function) {
  functions_->infer_shape = function;
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InferDataType(decltype(Functions::infer_type) function) {
  functions_->infer_type = function;
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InferOutDataTypeSameWithFirstInput() {
  return InferDataType([](InferDataTypeContext* context) {
    for (std::size_t index = 0; index < context->GetComputeNodeOutputNum(); ++index)
      context->SetOutputDataType(index, context->GetInputDataType(0));
    return ge::GRAPH_SUCCESS;
  });
}

OpImplRegisterV2& OpImplRegisterV2::Tiling(decltype(Functions::tiling) function,
                                           std::size_t /*maxTilingDataSize*/) {
  functions_->tiling = function;
  return *this;
}

}  // namespace gert

namespace ops {
namespace {

using ascsim::framework::Attribute;
using ascsim::framework::Functions;
using ascsim::framework::functions_of;
using Type = Attribute::Type;

template <class Entry>
Entry& find_or_add(std::deque<Entry>& entries, const char* name) {
  for (Entry& entry : entries) {
    if (entry.declared.name == name) return entry;
  }
  entries.emplace_back().declared.name = name;
  return entries.back();
}

OpAttrDef& declare(OpAttrDef& attribute, Type type, std::optional<Attribute::Value> value = {}) {
  attribute.declared.type = type;
  attribute.declared.value = std::move(value);
  return attribute;
}

}  // namespace

OpParamDef& OpParamDef::ParamType(Option option) {
  declared.optional = option == OPTIONAL;
  declared.list = option == DYNAMIC;
  return *this;
}

OpParamDef& OpParamDef::DataType(std::vector<ge::DataType> types) {
  declared.types = std::move(types);
  return *this;
}

OpParamDef& OpParamDef::DataTypeList(std::vector<ge::DataType> types) {
  declared.any_combination = true;
  return DataType(std::move(types));
}

OpParamDef& OpParamDef::Format(std::vector<ge::Format> formats) {
  declared.formats = std::move(formats);
  return *this;
}

OpParamDef& OpParamDef::FormatList(std::vector<ge::Format> formats) { return Format(std::move(formats)); }

OpParamDef& OpParamDef::Follow(const char* input, FollowType what) {
  if (what == FollowType::ALL || what == FollowType::DTYPE) declared.type_follows = input;
  if (what == FollowType::ALL || what == FollowType::SHAPE) declared.shape_follows = input;
  return *this;
}

OpParamDef& OpParamDef::InitValue(std::uint64_t value) {
  return InitValue(ScalarVar(ScalarType::UINT64, value));
}
OpParamDef& OpParamDef::InitValue(const ScalarVar& value) { return InitValue(std::vector{value}); }

OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& values) {
  declared.initial_values.clear();
  for (const ScalarVar& scalar : values) declared.initial_values.push_back(scalar.value);
  return *this;
}

OpParamDef& OpParamDef::OutputShapeDependOnCompute() {
  declared.shape_from_kernel = true;
  return *this;
}

OpAttrDef& OpAttrDef::AttrType(Option option) {
  declared.required = option == REQUIRED;
  return *this;
}

OpAttrDef& OpAttrDef::Bool() { return declare(*this, Type::boolean); }
OpAttrDef& OpAttrDef::Int() { return declare(*this, Type::integer); }
OpAttrDef& OpAttrDef::Float() { return declare(*this, Type::real); }
OpAttrDef& OpAttrDef::String() { return declare(*this, Type::text); }
OpAttrDef& OpAttrDef::ListBool() { return declare(*this, Type::booleans); }
OpAttrDef& OpAttrDef::ListInt() { return declare(*this, Type::integers); }
OpAttrDef& OpAttrDef::ListFloat() { return declare(*this, Type::reals); }
OpAttrDef& OpAttrDef::ListListInt() { return declare(*this, Type::integer_lists); }

using Value = Attribute::Value;

OpAttrDef& OpAttrDef::Bool(bool value) { return declare(*this, Type::boolean, Value{.integers = {value}}); }
OpAttrDef& OpAttrDef::Int(std::int64_t value) {
  return declare(*this, Type::integer, Value{.integers = {value}});
}
OpAttrDef& OpAttrDef::Float(float value) { return declare(*this, Type::real, Value{.reals = {value}}); }
OpAttrDef& OpAttrDef::String(const char* value) { return declare(*this, Type::text, Value{.text = value}); }
OpAttrDef& OpAttrDef::ListBool(std::vector<bool> value) {
  return declare(*this, Type::booleans, Value{.integers = {value.begin(), value.end()}});
}
OpAttrDef& OpAttrDef::ListInt(std::vector<std::int64_t> value) {
  return declare(*this, Type::integers, Value{.integers = std::move(value)});
}
OpAttrDef& OpAttrDef::ListFloat(std::vector<float> value) {
  return declare(*this, Type::reals, Value{.reals = std::move(value)});
}
OpAttrDef& OpAttrDef::ListListInt(std::vector<std::vector<std::int64_t>> value) {
  return declare(*this, Type::integer_lists, Value{.lists = std::move(value)});
}

OpAICoreConfig::OpAICoreConfig() = default;
OpAICoreConfig::OpAICoreConfig(const char* /*soc*/) {}
OpParamDef& OpAICoreConfig::Input(const char* name) { return find_or_add(inputs, name); }
OpParamDef& OpAICoreConfig::Output(const char* name) { return find_or_add(outputs, name); }

OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value) {
  settings[key] = value;
  return *this;
}

OpAICoreDef& OpAICoreDef::SetTiling(decltype(Functions::tiling) function) {
  functions_of(op).tiling = function;
  return *this;
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& config) {
  configs[soc] = config;
  return *this;
}

OpDef::OpDef(const char* type) : definition_(&ascsim::framework::definitions()[type]) {
  definition_->cores.op = type;
}

OpAttrDef& OpDef::Attr(const char* name) { return find_or_add(definition_->attributes, name); }

OpDef& OpDef::SetInferShape(decltype(Functions::infer_shape) function) {
  functions_of(definition_->cores.op).infer_shape = function;
  return *this;
}

OpDef& OpDef::SetInferDataType(decltype(Functions::infer_type) function) {
  functions_of(definition_->cores.op).infer_type = function;
  return *this;
}

}  // namespace ops
