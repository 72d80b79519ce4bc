#include "tools/op/overrides.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <filesystem>

#include "tools/op/description.h"

namespace ascsim::op {
namespace {

using Names = std::vector<std::string>;

bool is_one_of(const std::string& word, const Names& words) { return std::ranges::count(words, word) != 0; }

/// A shell takes the quotes off a string, and `sweep` splits at commas, so a shape may be written 8x256.
toml::table parsed(const std::string& key, std::string text) {
  if (key == "shape" && !text.starts_with('[')) text = '[' + boost::replace_all_copy(text, "x", ",") + ']';
  if (is_one_of(key, {"file", "expect", "kernel", "opbase"}))
    return toml::table{{"value", fs::absolute(text).string()}};
  try {
    return toml::parse("value = " + text);
  } catch (const toml::parse_error&) {
    return toml::table{{"value", text}};
  }
}

void set(toml::table& table, const std::string& key, const std::string& text) {
  const toml::table holder = parsed(key, text);
  table.insert_or_assign(key, *holder.get("value"));
}

void set_in_tensor(toml::table& tensor, const std::string& key, const std::string& text, bool is_input) {
  const Names sources = {"file", "value", "range"};
  if (is_input && is_one_of(key, sources))
    std::ranges::for_each(sources, [&](const std::string& other) { tensor.erase(other); });
  if (key == "shape") tensor.erase("like");
  if (key == "like" || (is_input && key == "file" && !text.ends_with(".bin"))) tensor.erase("shape");
  set(tensor, key, text);
}

/// NAME.KEY is for every tensor of that name, and NAME.N.KEY for one of a list.
bool set_in_side(toml::table& description, const std::string& side, const Names& path,
                 const std::string& text) {
  toml::array* tensors = description[side].as_array();
  if (tensors == nullptr) return false;
  bool found = false;
  std::size_t member = 0;
  for (toml::node& node : *tensors) {
    toml::table* tensor = node.as_table();
    if (tensor == nullptr || (*tensor)["name"] != path[0]) continue;
    if (path.size() == 3 && path[1] != std::to_string(member++)) continue;
    set_in_tensor(*tensor, path.back(), text, side == "inputs");
    found = true;
  }
  return found;
}

}  // namespace

void apply_override(toml::table& description, const std::string& setting) {
  const auto refuse = [&](const std::string& why) {
    throw std::runtime_error(fmt::format("--set {}: {}", setting, why));
  };
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos || equals == 0) refuse("it takes KEY=VALUE, such as x.shape=8x256");
  const std::string text = setting.substr(equals + 1);
  Names path;
  boost::split(path, setting.substr(0, equals), boost::is_any_of("."));
  if (path.size() == 1 && is_one_of(path[0], description_keys())) return set(description, path[0], text);
  if (path.size() == 1) path.insert(path.begin(), "attrs");

  if (path.size() == 2 && is_one_of(path[0], {"attrs", "scalars", "tiling"})) {
    toml::table* table = description.emplace<toml::table>(path[0]).first->second.as_table();
    if (table != nullptr) set(*table, path[1], text);
    return;
  }
  if (path.size() == 3 && path[0] == "tiling" && path[1] == "data") {
    if (!description["tiling"].is_table() ||
        !set_in_side(*description["tiling"].as_table(), "data", {path[2], "value"}, text))
      refuse(fmt::format("the tiling data has no field '{}'", path[2]));
    return;
  }
  const bool has_side = path.size() > 2 && is_one_of(path[0], {"inputs", "outputs"});
  const Names sides = has_side ? Names{path[0]} : Names{"inputs", "outputs"};
  if (has_side) path.erase(path.begin());
  if (path.size() > 3) refuse("that is no key of a description");
  if (std::ranges::any_of(
          sides, [&](const std::string& side) { return set_in_side(description, side, path, text); }))
    return;
  if (!has_side || path.size() != 2)
    refuse(fmt::format("the description has no such tensor; inputs.{0}.KEY or outputs.{0}.KEY adds one",
                       path[0]));
  if (toml::array* tensors = description.emplace<toml::array>(sides[0]).first->second.as_array())
    tensors->push_back(toml::table{{"name", path[0]}});
  set_in_side(description, sides[0], path, text);
}

}  // namespace ascsim::op
