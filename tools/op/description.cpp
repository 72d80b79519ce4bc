#include "tools/op/description.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>

#include "graph/utils/type_utils.h"
#include "tools/op/overrides.h"

namespace ascsim::op {
namespace {

using framework::Attribute;
using Names = std::vector<std::string>;

bool is_identifier(const std::string& name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

Array filled(const ElementType& type, const Shape& shape, const std::vector<Number>& values) {
  Array array(type, shape);
  if (values.size() != 1 && values.size() != array.part_count()) {
    throw std::runtime_error(fmt::format("value has {} numbers, but the shape {} takes {}", values.size(),
                                         to_text(shape), array.part_count()));
  }
  for (std::size_t part = 0, parts = array.part_count(); part < parts; ++part) {
    const Number value = values[part % values.size()];
    array.set(part, value);
    if (type.family == ElementType::integer && array.at(part) != value) {
      throw std::runtime_error(fmt::format("{} cannot hold {}", type.name, value));
    }
  }
  return array;
}

/// Reads one table, and refuses keys that are not in `known`.
class Table {
 public:
  Table(const Description& description, const toml::table& table, const char* what, const Names& known)
      : description_(description), table_(table) {
    lines[""] = table.source().begin.line;
    for (const auto& [key, node] : table) lines[std::string(key.str())] = node.source().begin.line;
    for (const auto& [key, line] : lines) {
      if (key.empty() || std::ranges::count(known, key) != 0) continue;
      fail(key, fmt::format("'{}' is not a key of {}; these are: {}", key, what, listed(known)));
    }
  }

  [[noreturn]] void fail(const std::string& key, const std::string& message) const {
    description_.fail(lines, key, message);
  }
  bool has(const char* key) const { return table_.contains(key); }
  void require(const char* key) const {
    if (!has(key)) fail(key, fmt::format("the key '{}' is missing", key));
  }

  std::string text(const char* key) const { return single<std::string>(key, "a string").value_or(""); }
  bool flag(const char* key, bool otherwise) const {
    return single<bool>(key, "true or false").value_or(otherwise);
  }

  std::string identifier(const char* key) const {
    if (has(key) && !is_identifier(text(key)))
      fail(key, fmt::format("{} takes a C identifier, not '{}'", key, text(key)));
    return text(key);
  }

  std::uint64_t natural(const char* key, std::int64_t least, std::int64_t most = INT64_MAX) const {
    const std::int64_t value = single<std::int64_t>(key, "an integer").value_or(least);
    if (value < least || value > most)
      fail(key, fmt::format("{} takes {} to {}, not {}", key, least, most, value));
    return value;
  }

  std::optional<double> tolerance(const char* key) const {
    if (!has(key)) return std::nullopt;
    const double value = table_[key].value_or(-1.0);
    if (!(value >= 0)) fail(key, fmt::format("{} takes a number that is 0 or more", key));
    return value;
  }

  /// One string stands for a list of one.
  Names texts(const char* key) const {
    Names texts;
    for (const toml::node* item : items(key)) {
      if (!item->is_string()) fail(key, fmt::format("{} takes a list of strings", key));
      texts.push_back(item->value_or(""));
    }
    return texts;
  }

  std::vector<Number> numbers(const char* key) const {
    std::vector<Number> numbers;
    flatten(key, *table_.get(key), numbers);
    return numbers;
  }

  Shape shape(const char* key) const {
    Shape shape;
    for (const toml::node* item : items(key)) shape.push_back(item->value_exact<std::int64_t>().value_or(-1));
    if (std::ranges::any_of(shape, [](std::int64_t extent) { return extent < 0; })) {
      fail(key, fmt::format("{} takes a list of integers that are 0 or more", key));
    }
    description_.at(lines, key, [&] { return element_count(shape); });
    return shape;
  }

  /// The shape that the brackets around some numbers imply.
  Shape nesting(const char* key) const {
    Shape shape;
    for (const toml::array* list = table_[key].as_array(); list != nullptr;
         list = list->get_as<toml::array>(0)) {
      shape.push_back(static_cast<std::int64_t>(list->size()));
    }
    return shape;
  }

  const ElementType* type(const char* key) const {
    const std::string name = text(key);
    return has(key) ? description_.at(lines, key, [&] { return &type_named(name); }) : nullptr;
  }

  fs::path resolved(const std::string& path) const {
    return (description_.path.parent_path() / path).lexically_normal();
  }
  fs::path path(const char* key) const { return has(key) ? resolved(text(key)) : fs::path(); }

  Names existing(const char* key, fs::file_type type) const {
    Names paths;
    for (const std::string& text : texts(key)) {
      paths.push_back(resolved(text));
      if (fs::status(paths.back()).type() == type) continue;
      fail(key, fmt::format("{}: there is no {} {}", key, type == fs::file_type::regular ? "file" : "folder",
                            paths.back()));
    }
    return paths;
  }

  std::vector<const toml::table*> tables(const char* key) const {
    std::vector<const toml::table*> tables;
    for (const toml::node* item : items(key)) {
      if (!item->is_table()) fail(key, fmt::format("{} takes tables", key));
      tables.push_back(item->as_table());
    }
    return tables;
  }

  Lines lines;

 private:
  template <class T>
  std::optional<T> single(const char* key, const char* what) const {
    const std::optional<T> value = table_[key].value_exact<T>();
    if (has(key) && !value) fail(key, fmt::format("{} takes {}", key, what));
    return value;
  }

  std::vector<const toml::node*> items(const char* key) const {
    if (!has(key)) return {};
    if (!table_[key].is_array()) return {table_.get(key)};
    std::vector<const toml::node*> items;
    for (const toml::node& item : *table_[key].as_array()) items.push_back(&item);
    return items;
  }

  void flatten(const char* key, const toml::node& node, std::vector<Number>& numbers) const {
    if (node.is_array()) {
      for (const toml::node& item : *node.as_array()) flatten(key, item, numbers);
    } else if (node.is_floating_point()) {
      numbers.push_back(node.value_or(0.0));
    } else if (node.is_integer() || node.is_boolean()) {
      numbers.push_back(node.value_or(std::int64_t{0}));
    } else {
      fail(key, fmt::format("{} takes numbers", key));
    }
  }

  const Description& description_;
  const toml::table& table_;
};

TensorEntry read_tensor(const Table& table) {
  table.require("name");
  TensorEntry entry{table.identifier("name"), table.lines, table.path("file")};
  if (table.has("shape")) entry.shape = table.shape("shape");
  entry.like = table.identifier("like");
  if (entry.shape && table.has("like")) table.fail("like", "an output can have only one of shape and like");
  entry.type = table.type("dtype");
  if (table.has("format")) {
    entry.format = ge::TypeUtils::SerialStringToFormat(table.text("format"));
    if (entry.format == ge::FORMAT_RESERVED)
      table.fail("format", fmt::format("'{}' is not a format", table.text("format")));
  }
  if (table.has("value")) entry.values = table.numbers("value");
  if (table.has("range")) {
    entry.range = table.numbers("range");
    if (entry.range.size() != 2 || !(entry.range[0] < entry.range[1]) ||
        std::isinf(entry.range[1] - entry.range[0])) {
      table.fail("range", "range takes [low, high], with low below high");
    }
  }
  entry.list = table.flag("list", false);
  entry.absent = table.flag("absent", false);
  entry.partial = table.flag("partial", false);
  if (table.has("expect"))
    entry.expect = table.existing("expect", fs::file_type::regular).empty() ? "" : table.path("expect");
  entry.rtol = table.tolerance("rtol");
  entry.atol = table.tolerance("atol");
  return entry;
}

TensorEntry read_input(const Table& table) {
  TensorEntry entry = read_tensor(table);
  if (int{table.has("file")} + int{table.has("value")} + int{table.has("range")} > 1) {
    table.fail("", fmt::format("the input '{}' can have only one of file, value and range", entry.name));
  }
  if (entry.values && !entry.shape) entry.shape = table.nesting("value");
  if (!entry.absent && (entry.file.empty() || entry.file.extension() == ".bin") &&
      (!entry.shape || entry.type == nullptr)) {
    table.fail("", fmt::format("the input '{}' needs a .npy file, or a shape and a dtype", entry.name));
  }
  return entry;
}

/// Adds a number to both kinds of list, since the definition may want either. False if it is none.
bool add_number(const toml::node& node, Attribute::Value& value) {
  if (node.is_integer() || node.is_boolean()) value.integers.push_back(node.value_or(std::int64_t{0}));
  if (node.is_number())
    value.reals.push_back(node.is_integer() ? static_cast<float>(value.integers.back())
                                            : static_cast<float>(node.value_or(0.0)));
  return node.is_number() || node.is_boolean();
}

std::optional<Attribute::Type> read_attribute(const toml::node& node, Attribute::Value& value) {
  using enum Attribute::Type;
  if (node.is_string()) {
    value.text = node.value_or("");
    return text;
  }
  if (add_number(node, value)) return node.is_boolean() ? boolean : node.is_integer() ? integer : real;
  const toml::array* list = node.as_array();
  if (list == nullptr) return std::nullopt;
  for (const toml::node& item : *list) {
    Attribute::Value row;
    if (item.is_array() && read_attribute(item, row) == integers) value.lists.push_back(row.integers);
    add_number(item, value);
  }
  if (value.integers.size() == list->size() && value.reals.size() == list->size()) return integers;
  if (value.reals.size() == list->size()) return reals;
  if (list->is_homogeneous<bool>()) return booleans;
  if (value.lists.size() == list->size()) return integer_lists;
  return std::nullopt;
}

void read_attributes(Description& description, const toml::table& table) {
  for (const auto& [key, node] : table) {
    AttributeEntry entry{{.name = std::string(key.str())}, node.source().begin.line};
    const auto type = read_attribute(node, entry.attribute.value.emplace());
    if (!type)
      description.fail({{"", entry.line}}, "",
                       fmt::format("no attribute can hold the value of '{}'", key.str()));
    entry.attribute.type = *type;
    description.attributes.push_back(entry);
  }
  std::ranges::stable_sort(description.attributes, {}, &AttributeEntry::line);
}

void read_scalars(Description& description, const toml::table& table) {
  for (const auto& [key, node] : table) {
    ScalarEntry scalar{std::string(key.str()), "", node.source().begin.line};
    if (node.is_floating_point()) {
      scalar.literal = fmt::format("__builtin_bit_cast(double, {:#x}ULL)",
                                   std::bit_cast<std::uint64_t>(node.value_or(0.0)));
    } else if (node.is_integer() || node.is_boolean()) {
      scalar.literal = fmt::format("{}LL", node.value_or(std::int64_t{0}));
    } else {
      description.fail({{"", scalar.line}}, "",
                       fmt::format("the scalar '{}' takes a number, or true or false", scalar.name));
    }
    description.scalars.push_back(scalar);
  }
}

Tiling read_tiling(const Description& description, const Table& table) {
  Tiling tiling{table.natural("blocks", 1, 65535), table.natural("key", 0), table.natural("workspace", 0)};
  tiling.default_struct = table.has("struct") ? table.identifier("struct") : description.op + "TilingData";
  if (table.has("file")) {
    if (table.has("data")) table.fail("file", "the tiling can have only one of file and data");
    const fs::path file = table.path("file");
    const std::string bytes = description.at(table.lines, "file", [&] { return tools::read_file(file); });
    tiling.data.assign(bytes.begin(), bytes.end());
  }
  std::string body;
  for (const toml::table* source : table.tables("data")) {
    const Table field(description, *source, "a field of the tiling data", {"name", "dtype", "value"});
    for (const char* key : {"name", "dtype", "value"}) field.require(key);
    const ElementType& type = *field.type("dtype");
    const std::vector<Number> values = field.numbers("value");
    const Shape shape = field.nesting("value");
    const Array array = description.at(field.lines, "value", [&] { return filled(type, shape, values); });
    tiling.data.resize((tiling.data.size() + array.part_bytes - 1) / array.part_bytes * array.part_bytes);
    tiling.data.insert(tiling.data.end(), array.bytes.begin(), array.bytes.end());
    body += fmt::format("{} {}", type.cpp_name, field.identifier("name"));
    for (const std::int64_t extent : shape) body += fmt::format("[{}]", extent);
    body += "; ";
  }
  if (!body.empty()) tiling.structs.emplace_back(tiling.default_struct, body);
  return tiling;
}

Array random_array(const TensorEntry& entry, std::mt19937_64 random) {
  const bool whole = entry.type->family == ElementType::integer;
  std::vector<Number> range = entry.range;
  if (range.empty())
    range = {whole ? 0.0 : -1.0, !whole ? 1.0
                                 : entry.type->number == ge::DT_BOOL || entry.type->number == ge::DT_UINT1
                                     ? 2.0
                                     : 100.0};
  if (entry.range.empty() && entry.type->number == ge::DT_INT4) range = {-8.0, 8.0};
  // It has no sign and no zero.
  if (entry.range.empty() && entry.type->number == ge::DT_FLOAT8_E8M0) range = {0.25, 4.0};
  if (whole) filled(*entry.type, {2}, {range[0], range[1] - 1});
  Array array(*entry.type, *entry.shape);
  for (std::size_t part = 0, parts = array.part_count(); part < parts; ++part) {
    const Number value = range[0] + (range[1] - range[0]) * (static_cast<double>(random() >> 11) * 0x1p-53);
    array.set(part, whole ? std::floor(value) : value);
  }
  return array;
}

Array raw_array(const TensorEntry& entry) {
  Array array(*entry.type, *entry.shape);
  const std::string bytes = tools::read_file(entry.file);
  const std::size_t expected = entry.type->bytes_in_gm(array.count());
  if (bytes.size() != expected) {
    throw std::runtime_error(fmt::format("{} has {} bytes, but {} of shape {} takes {}", entry.file.string(),
                                         bytes.size(), entry.type->name, to_text(array.shape), expected));
  }
  array.unpack({bytes.begin(), bytes.end()});
  return array;
}

}  // namespace

void Description::fail(const Lines& table, const std::string& key, const std::string& message) const {
  if (path.empty()) throw std::runtime_error(message);
  const unsigned line = table.at(table.contains(key) ? key : "");
  if (line == 0) throw std::runtime_error("--set: " + message);
  if (path.native().ends_with(kFoundSuffix)) throw std::runtime_error(message);
  throw std::runtime_error(fmt::format("{}:{}: {}", path.string(), line, message));
}

TensorEntry Description::output(std::size_t index) const {
  return index < outputs.size() ? outputs[index] : TensorEntry{.lines = {{"", lines.at("operator")}}};
}

Array Description::load_input(std::size_t index) const {
  const TensorEntry& input = inputs[index];
  if (input.values)
    return at(input.lines, "value", [&] { return filled(*input.type, *input.shape, *input.values); });
  if (input.file.empty())
    return at(input.lines, "range",
              [&] { return random_array(input, std::mt19937_64(seed * 1000003 + index)); });
  Array array = at(input.lines, "file", [&] {
    return input.file.extension() == ".bin" ? raw_array(input) : read_npy(input.file, input.type);
  });
  if (input.type != nullptr && input.type != array.type) {
    fail(input.lines, "dtype",
         fmt::format("the input '{}' has the dtype {}, but {} holds {}", input.name, input.type->name,
                     input.file.string(), array.type->name));
  }
  if (input.shape && input.shape != array.shape) {
    fail(input.lines, "shape",
         fmt::format("the input '{}' has the shape {}, but {} holds {}", input.name, to_text(*input.shape),
                     input.file.string(), to_text(array.shape)));
  }
  return array;
}

const Names& description_keys() {
  static const Names kKeys = {"operator",  "kernel",  "entry",  "host",    "include", "defines",
                              "auto_sync", "opbase",  "arch",   "soc",     "seed",    "infer_shapes",
                              "attrs",     "scalars", "inputs", "outputs", "tiling"};
  return kKeys;
}

Description read_description(const fs::path& path, const Names& overrides) {
  return parse_description(tools::read_file(path), path, overrides);
}

Description parse_description(const std::string& text, const fs::path& path, const Names& overrides) {
  Description description{.path = path, .overrides = overrides};
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    description.fail({{"", error.source().begin.line}}, "", std::string(error.description()));
  }
  for (const std::string& setting : overrides) apply_override(root, setting);
  const Table table(description, root, "a description", description_keys());
  description.lines = table.lines;
  table.require("operator");
  table.require("kernel");
  description.op = table.identifier("operator");
  description.kernel = table.path("kernel");
  table.existing("kernel", fs::file_type::regular);
  description.entry = table.identifier("entry");
  description.host = table.existing("host", fs::file_type::regular);
  description.include = table.existing("include", fs::file_type::directory);
  description.defines = table.texts("defines");
  description.arch = table.text("arch");
  description.soc = table.text("soc");
  description.seed = table.natural("seed", 0);
  description.infer_shapes = table.flag("infer_shapes", true);
  if (table.has("auto_sync")) description.auto_sync = table.flag("auto_sync", true);
  description.opbase = table.path("opbase");

  for (const toml::table* scalars : table.tables("scalars")) read_scalars(description, *scalars);
  for (const toml::table* attributes : table.tables("attrs")) read_attributes(description, *attributes);
  for (const toml::table* input : table.tables("inputs")) {
    description.inputs.push_back(
        read_input({description,
                    *input,
                    "an input",
                    {"name", "file", "shape", "dtype", "format", "value", "range", "list", "absent"}}));
  }
  for (const toml::table* output : table.tables("outputs")) {
    description.outputs.push_back(read_tensor({description,
                                               *output,
                                               "an output",
                                               {"name", "file", "shape", "like", "dtype", "format", "value",
                                                "expect", "rtol", "atol", "partial", "list", "absent"}}));
    const TensorEntry& entry = description.outputs.back();
    if (entry.values && entry.values->size() != 1)
      description.fail(entry.lines, "value", "an output's value takes one number");
    const auto is_overwritten = [&](const TensorEntry& other) {
      return entry.file == other.expect || (&other != &entry && entry.file == other.file);
    };
    if (!entry.file.empty() && (std::ranges::any_of(description.inputs, is_overwritten) ||
                                std::ranges::any_of(description.outputs, is_overwritten))) {
      description.fail(entry.lines, "file",
                       fmt::format("saving the output '{}' would replace {}, which the description also uses",
                                   entry.name, entry.file.string()));
    }
  }
  for (const toml::table* tiling : table.tables("tiling")) {
    description.tiling = read_tiling(
        description,
        {description, *tiling, "the tiling", {"blocks", "key", "workspace", "struct", "data", "file"}});
  }
  if (description.host.empty() && !description.tiling) {
    table.fail("", "the description needs host files with a tiling function, or a [tiling] table");
  }
  return description;
}

std::string listed(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return text.empty() ? "none" : text;
}

std::string snake_case(const std::string& name) {
  std::string text;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool starts_word = i != 0 && std::isupper(name[i]) != 0 &&
                             (std::isupper(name[i - 1]) == 0 || std::islower(name[i + 1]) != 0);
    if (starts_word) text += '_';
    text += static_cast<char>(std::tolower(name[i]));
  }
  return text;
}

}  // namespace ascsim::op
