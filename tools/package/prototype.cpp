#include "tools/package/prototype.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <boost/json.hpp>

#include "graph/utils/type_utils.h"
#include "tools/op/description.h"
#include "tools/support/process.h"

namespace ascsim::tools {
namespace {

namespace json = boost::json;

constexpr const char* kHost = R"(#include "../op_kernel/{stem}_tiling.h"
#include "register/op_def_registry.h"

namespace {{

ge::graphStatus Tile(gert::TilingContext* context) {{
  auto* tiling = context->GetTilingData<{op}TilingData>();
  tiling->size = context->GetOutputShape(0)->GetStorageShape().GetShapeSize();
  context->SetBlockDim(1);
  return ge::GRAPH_SUCCESS;
}}

}}  // namespace

namespace ops {{

class {op} : public OpDef {{
 public:
  explicit {op}(const char* name) : OpDef(name) {{
{definition}  }}
}};

OP_ADD({op});

}}  // namespace ops
)";

constexpr const char* kTiling = R"(#pragma once

#include <cstdint>

struct {op}TilingData {{
  uint32_t size;
}};
)";

constexpr const char* kKernel = R"(#include "kernel_operator.h"
#include "{stem}_tiling.h"

extern "C" __global__ __aicore__ void {stem}({parameters}GM_ADDR workspace, GM_ADDR tiling) {{
  REGISTER_TILING_DEFAULT({op}TilingData);
  GET_TILING_DATA(tilingData, tiling);
  // The kernel's work goes here.
}}
)";

/// A number or a list counts as its JSON text.
std::string text_of(const json::value& value) {
  return value.is_string() ? std::string(value.as_string()) : json::serialize(value);
}

const json::value& member(const json::value& entry, const char* key) {
  if (entry.is_object() && entry.as_object().contains(key)) return entry.at(key);
  throw std::runtime_error(fmt::format("an entry has no \"{}\": {}", key, json::serialize(entry)));
}

/// One item counts as a list, and a missing key as an empty one.
json::array list_at(const json::value& entry, const char* key) {
  const json::value* value = entry.as_object().if_contains(key);
  return value == nullptr ? json::array() : value->is_array() ? value->as_array() : json::array(1, *value);
}

std::string identifier(const json::value& entry, const char* key) {
  std::string name = text_of(member(entry, key));
  if (name.empty() || std::isdigit(name[0]) != 0 ||
      !boost::all(name, boost::is_alnum() || boost::is_any_of("_")))
    throw std::runtime_error(fmt::format("'{}' cannot be a name in C++", name));
  return name;
}

std::string option_of(const json::value& entry) {
  const json::array given = list_at(entry, "param_type");
  std::string option = given.empty() ? "REQUIRED" : boost::to_upper_copy(text_of(given.front()));
  if (option == "REQUIRED" || option == "OPTIONAL" || option == "DYNAMIC") return option;
  throw std::runtime_error(
      fmt::format("param_type is required, optional or dynamic, not {}", text_of(given.front())));
}

std::string data_type(const std::string& name) {
  static const std::map<std::string, std::string> kSpellings = {
      {"FP16", "FLOAT16"}, {"HALF", "FLOAT16"},   {"FP32", "FLOAT"},   {"FLOAT32", "FLOAT"},
      {"FP64", "DOUBLE"},  {"FLOAT64", "DOUBLE"}, {"BFLOAT16", "BF16"}};
  std::string upper = boost::to_upper_copy(name);
  if (upper.starts_with("DT_")) upper.erase(0, 3);
  upper = "DT_" + (kSpellings.contains(upper) ? kSpellings.at(upper) : upper);
  for (int type = 0; type < ge::DT_MAX; ++type) {
    if (ge::TypeUtils::DataTypeToSerialString(static_cast<ge::DataType>(type)) == upper)
      return "ge::" + upper;
  }
  throw std::runtime_error(fmt::format("'{}' is not a type of tensor", name));
}

std::string format_name(const std::string& name) {
  const std::string upper = boost::to_upper_copy(name);
  for (int format = 0; format < ge::FORMAT_RESERVED; ++format) {
    if (ge::TypeUtils::FormatToSerialString(static_cast<ge::Format>(format)) == upper)
      return "ge::FORMAT_" + upper;
  }
  throw std::runtime_error(fmt::format("'{}' is not a format", name));
}

std::string tensor_definition(const char* side, const json::value& entry) {
  Words types;
  Words formats;
  member(entry, "type");
  for (const json::value& type : list_at(entry, "type")) types.push_back(data_type(text_of(type)));
  for (const json::value& format : list_at(entry, "format")) formats.push_back(format_name(text_of(format)));
  if (formats.size() <= 1) formats = Words(types.size(), formats.empty() ? "ge::FORMAT_ND" : formats.front());
  if (formats.size() != types.size()) {
    throw std::runtime_error(fmt::format("'{}' has {} types and {} formats", identifier(entry, "name"),
                                         types.size(), formats.size()));
  }
  return fmt::format(
      "    this->{}(\"{}\")\n        .ParamType({})\n        .DataType({{{}}})\n        .Format({{{}}});\n",
      side, identifier(entry, "name"), option_of(entry), op::listed(types), op::listed(formats));
}

std::string attribute_definition(const json::value& entry) {
  static const std::map<std::string, std::string> kCalls = {{"bool", "Bool"},
                                                            {"int", "Int"},
                                                            {"float", "Float"},
                                                            {"string", "String"},
                                                            {"str", "String"},
                                                            {"listbool", "ListBool"},
                                                            {"listint", "ListInt"},
                                                            {"listfloat", "ListFloat"},
                                                            {"listlistint", "ListListInt"}};
  const std::string type = text_of(member(entry, "type"));
  const auto call = kCalls.find(boost::to_lower_copy(boost::erase_all_copy(type, "_")));
  if (call == kCalls.end()) throw std::runtime_error(fmt::format("'{}' is not a type of attribute", type));
  std::string value;
  if (const json::value* given = entry.as_object().if_contains("default_value"); given && !given->is_null()) {
    value = boost::to_lower_copy(text_of(*given));
    boost::replace_all(value, "[", "{");
    boost::replace_all(value, "]", "}");
    if (call->second == "String") value = json::serialize(json::value(text_of(*given)));
  }
  return fmt::format("    this->Attr(\"{}\").AttrType({}).{}({});\n", identifier(entry, "name"),
                     option_of(entry), call->second, value);
}

void add_sources(std::map<fs::path, std::string>& files, const json::value& entry, const Words& units) {
  const std::string op = identifier(entry, "op");
  const std::string stem = op::snake_case(op);
  std::string definition;
  std::string parameters;
  Words names;
  for (const auto& [key, side] : {std::pair{"input_desc", "Input"}, {"output_desc", "Output"}}) {
    for (const json::value& tensor : list_at(entry, key)) {
      const std::string name = identifier(tensor, "name");
      definition += tensor_definition(side, tensor);
      parameters += fmt::format("GM_ADDR {}{}, ", name, std::ranges::count(names, name) != 0 ? "_ref" : "");
      names.push_back(name);
    }
  }
  for (const json::value& attribute : list_at(entry, "attr")) definition += attribute_definition(attribute);
  definition += "    this->AICore().SetTiling(Tile);\n";
  for (const std::string& unit : units)
    definition += fmt::format("    this->AICore().AddConfig(\"{}\");\n", unit);

  const auto filled = [&](const char* text) {
    return fmt::format(fmt::runtime(text), fmt::arg("op", op), fmt::arg("stem", stem),
                       fmt::arg("definition", definition), fmt::arg("parameters", parameters));
  };
  files["op_host/" + stem + ".cpp"] = filled(kHost);
  files["op_kernel/" + stem + ".cpp"] = filled(kKernel);
  files["op_kernel/" + stem + "_tiling.h"] = filled(kTiling);
}

json::value parse(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  json::parser parser;
  json::error_code error;
  const std::size_t read = parser.write(text, error);
  if (error) {
    throw std::runtime_error(
        fmt::format("line {}: {}", 1 + std::ranges::count(text.substr(0, read), '\n'), error.message()));
  }
  return parser.release();
}

}  // namespace

std::map<fs::path, std::string> sources_for(const fs::path& prototype, const std::string& only,
                                            const Words& units) {
  const std::string text = read_file(prototype);
  try {
    const json::value all = parse(text);
    std::map<fs::path, std::string> files;
    for (const json::value& entry : all.is_array() ? all.as_array() : json::array(1, all)) {
      if (only.empty() || only == identifier(entry, "op")) add_sources(files, entry, units);
    }
    if (files.empty()) throw std::runtime_error(boost::trim_copy("it has no operator " + only));
    return files;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: {}", prototype.string(), error.what()));
  }
}

}  // namespace ascsim::tools
