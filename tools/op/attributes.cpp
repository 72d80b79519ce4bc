#include "tools/op/attributes.h"

#include <fmt/core.h>

#include <algorithm>

namespace ascsim::op {
namespace {

using framework::Attribute;
using enum Attribute::Type;

constexpr const char* kTypeNames[] = {"true or false",
                                      "an integer",
                                      "a number",
                                      "a string",
                                      "a list of true and false",
                                      "a list of integers",
                                      "a list of numbers",
                                      "a list of lists of integers"};

bool fits(const Attribute& given, Attribute::Type wanted) {
  const bool is_empty_list = given.type == integers && given.value->integers.empty();
  return given.type == wanted || (given.type == integer && wanted == real) ||
         (given.type == integers && wanted == reals) || (is_empty_list && wanted >= booleans);
}

template <class Items, class Show>
std::string list_text(const Items& items, Show show) {
  std::string all;
  for (const auto& item : items) all += (all.empty() ? "" : ", ") + show(item);
  return '[' + all + ']';
}

std::string boolean_text(std::int64_t value) { return value != 0 ? "true" : "false"; }
std::string real_text(float value) {
  const std::string digits = fmt::format("{}", value);
  return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
}

}  // namespace

Attributes::Attributes(const Description& description, const framework::Definition* definition) {
  if (definition == nullptr) {
    for (const AttributeEntry& entry : description.attributes)
      add(entry.attribute.type, *entry.attribute.value);
    return;
  }
  std::vector<std::string> names;
  for (const ops::OpAttrDef& attribute : definition->attributes) names.push_back(attribute.declared.name);
  for (const auto& [given, line] : description.attributes) {
    if (std::ranges::count(names, given.name) != 0) continue;
    description.fail(
        {{"", line}}, "",
        fmt::format("{} has no attribute '{}'; it has: {}", description.op, given.name, listed(names)));
  }
  for (const ops::OpAttrDef& attribute : definition->attributes) {
    const Attribute& wanted = attribute.declared;
    const char* type_name = kTypeNames[static_cast<int>(wanted.type)];
    const auto given = std::ranges::find_if(description.attributes, [&](const AttributeEntry& entry) {
      return entry.attribute.name == wanted.name;
    });
    if (given != description.attributes.end()) {
      if (!fits(given->attribute, wanted.type))
        description.fail({{"", given->line}}, "",
                         fmt::format("the attribute '{}' takes {}", wanted.name, type_name));
      add(wanted.type, *given->attribute.value);
    } else if (wanted.value || !wanted.required) {
      add(wanted.type, wanted.value.value_or(Attribute::Value{}));
    } else {
      description.fail(
          description.lines, "attrs",
          fmt::format("{} needs the attribute '{}' in [attrs]: {}", description.op, wanted.name, type_name));
    }
  }
}

void Attributes::add(Attribute::Type type, const Attribute::Value& value) {
  Stored& stored = stored_.emplace_back(Stored{value, {value.integers.begin(), value.integers.end()}});
  const auto view = [](auto& items) { return gert::ContinuousVector(items.data(), items.size()); };
  if (type == boolean || type == booleans) stored.list = view(stored.booleans);
  if (type == integer || type == integers) stored.list = view(stored.value.integers);
  if (type == real || type == reals) stored.list = view(stored.value.reals);
  for (auto& row : stored.value.lists) stored.lists.rows.push_back(view(row));

  const void* pointer = type >= booleans ? &stored.list : stored.list.GetData();
  if (type == text) pointer = stored.value.text.c_str();
  if (type == integer_lists) pointer = &stored.lists;
  runtime_.values.push_back(pointer);
}

std::string example_value(const Attribute& attribute) {
  const Attribute::Value value =
      attribute.value.value_or(Attribute::Value{{attribute.type == boolean ? 0 : 1}, {1}});
  switch (attribute.type) {
    case boolean: return boolean_text(value.integers[0]);
    case integer: return std::to_string(value.integers[0]);
    case real: return real_text(value.reals[0]);
    case text: return toml_string(value.text);
    case booleans: return list_text(value.integers, boolean_text);
    case integers: return to_text(value.integers);
    case reals: return list_text(value.reals, real_text);
    default: return list_text(value.lists, to_text);
  }
}

std::string toml_string(const std::string& text) {
  std::string all = "\"";
  for (const char c : text)
    all += c == '"' || c == '\\' || std::iscntrl(static_cast<unsigned char>(c)) != 0
               ? fmt::format("\\u{:04x}", int{c})
               : std::string{c};
  return all + '"';
}

std::string toml_path(const fs::path& path, const fs::path& folder) {
  return toml_string(folder.empty() ? fs::absolute(path).lexically_normal()
                                    : fs::relative(fs::absolute(path), folder));
}

}  // namespace ascsim::op
