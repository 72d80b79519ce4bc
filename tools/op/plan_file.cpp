// A plan on its way from one process to the next.
#include <toml++/toml.h>

#include <sstream>

#include "tools/op/plan.h"

namespace ascsim::op {
namespace {

template <class Items, class Convert>
toml::array array_of(const Items& items, Convert convert) {
  toml::array array;
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

template <class Convert>
auto vector_of(toml::node_view<const toml::node> array, Convert convert) {
  std::vector<decltype(convert(array))> items;
  for (const toml::node& item : *array.as_array()) items.push_back(convert(toml::node_view(item)));
  return items;
}

std::int64_t as_integer(std::uint64_t value) { return static_cast<std::int64_t>(value); }
std::int64_t integer(toml::node_view<const toml::node> node) { return node.value_or(std::int64_t{0}); }
std::uint64_t natural(toml::node_view<const toml::node> node) { return integer(node); }
std::string text(toml::node_view<const toml::node> node) { return node.value_or(""); }

toml::table saved_tensor(const PlannedTensor& tensor) {
  toml::table table{{"entry", as_integer(tensor.entry)},
                    {"type", tensor.type->name},
                    {"shape", array_of(tensor.shape, as_integer)},
                    {"format", as_integer(tensor.format)}};
  if (tensor.initial_value) table.insert("initial", *tensor.initial_value);
  return table;
}

PlannedTensor loaded_tensor(toml::node_view<const toml::node> node) {
  return {natural(node["entry"]), &type_named(text(node["type"])), vector_of(node["shape"], integer),
          static_cast<ge::Format>(integer(node["format"])), node["initial"].value<double>()};
}

toml::table saved_argument(const Argument& argument) {
  return toml::table{{"name", argument.name},
                     {"list", argument.list},
                     {"shape_from_kernel", argument.shape_from_kernel},
                     {"optional", argument.optional},
                     {"type", as_integer(argument.type)},
                     {"tensors", array_of(argument.tensors, saved_tensor)}};
}

Argument loaded_argument(toml::node_view<const toml::node> node) {
  return {text(node["name"]),
          node["list"].value_or(false),
          node["shape_from_kernel"].value_or(false),
          node["optional"].value_or(false),
          static_cast<ge::DataType>(integer(node["type"])),
          vector_of(node["tensors"], loaded_tensor)};
}

}  // namespace

void save_plan(const fs::path& path, const Plan& plan) {
  const Tiling& tiling = plan.tiling;
  const auto saved_struct = [](const auto& entry) { return toml::array{entry.first, entry.second}; };
  const toml::table table{{"inputs", array_of(plan.inputs, saved_argument)},
                          {"outputs", array_of(plan.outputs, saved_argument)},
                          {"blocks", as_integer(tiling.blocks)},
                          {"key", as_integer(tiling.key)},
                          {"workspace", as_integer(tiling.workspace)},
                          {"data", array_of(tiling.data, as_integer)},
                          {"default_struct", tiling.default_struct},
                          {"selected_struct", tiling.selected_struct},
                          {"kernel_type", tiling.kernel_type},
                          {"structs", array_of(tiling.structs, saved_struct)},
                          {"dynamic_ub_bytes", as_integer(tiling.dynamic_ub_bytes)},
                          {"overrides", array_of(plan.overrides, std::identity{})}};
  tools::write_file(path, (std::ostringstream() << table).str());
}

Plan load_plan(const fs::path& path) {
  const toml::table table = toml::parse(tools::read_file(path));
  const auto byte = [](auto node) { return static_cast<std::uint8_t>(integer(node)); };
  const auto loaded_struct = [](auto node) { return std::pair(text(node[0]), text(node[1])); };
  return {vector_of(table["inputs"], loaded_argument),
          vector_of(table["outputs"], loaded_argument),
          {natural(table["blocks"]), natural(table["key"]), natural(table["workspace"]),
           vector_of(table["data"], byte), text(table["default_struct"]), text(table["selected_struct"]),
           text(table["kernel_type"]), vector_of(table["structs"], loaded_struct),
           natural(table["dynamic_ub_bytes"])},
          vector_of(table["overrides"], text)};
}

}  // namespace ascsim::op
