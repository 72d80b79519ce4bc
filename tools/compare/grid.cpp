#include "tools/compare/grid.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>

namespace ascsim::compare {
namespace {

Cells split(const std::string& text, char separator) {
  Cells parts(1);
  for (const char c : text) c == separator ? void(parts.emplace_back()) : parts.back().push_back(c);
  return parts;
}

bool holds(const Cells& cells, const std::string& cell) {
  return std::find(cells.begin(), cells.end(), cell) != cells.end();
}

bool is_name(const std::string& text) {
  return !text.empty() && std::all_of(text.begin(), text.end(),
                                      [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

std::string fill_in(std::string word, const std::map<std::string, std::string>& values) {
  for (std::size_t open = word.find('{'); open != std::string::npos;) {
    const std::size_t close = word.find('}', open);
    const auto value =
        close == std::string::npos ? values.end() : values.find(word.substr(open + 1, close - open - 1));
    if (value != values.end()) word.replace(open, close + 1 - open, value->second);
    open = word.find('{', open + (value != values.end() ? value->second.size() : 1));
  }
  return word;
}

}  // namespace

Grid::Grid(Cells axes, Cells command, Cells groups)
    : axes(std::move(axes)), command(std::move(command)), groups(std::move(groups)) {
  for (const std::string& axis : this->axes) {
    const auto fail = [&](const std::string& why) {
      throw std::runtime_error(fmt::format("--vary {}: {}", axis, why));
    };
    const std::size_t equals = axis.find('=');
    if (equals == std::string::npos || equals + 1 == axis.size()) fail("write it as NAME=VALUE,VALUE,...");
    const Cells names = split(axis.substr(0, equals), ':');
    for (const std::string& name : names) {
      if (!is_name(name)) fail(fmt::format("a name is made of letters, digits and _, and '{}' is not", name));
      if (name == "dir" || holds(names_, name)) fail(fmt::format("the name {} is taken", name));
      names_.push_back(name);
    }
    std::vector<Cells>& points = points_.emplace_back();
    for (const std::string& point : split(axis.substr(equals + 1), ',')) {
      points.push_back(names.size() == 1 ? Cells{point} : split(point, ':'));
      if (points.back().size() != names.size())
        fail(fmt::format("'{}' does not have {} parts", point, names.size()));
    }
    size_ *= points.size();
    if (size_ > kMostVariants) fail(fmt::format("a sweep has at most {} variants", kMostVariants));
  }
  for (const std::string& name : this->groups) {
    if (!holds(names_, name))
      throw std::runtime_error(fmt::format("--group {}: no --vary has that name", name));
  }
}

Cells Grid::values(std::size_t variant) const {
  Cells all;
  for (auto axis = points_.rbegin(); axis != points_.rend(); ++axis) {
    const Cells& point = (*axis)[variant % axis->size()];
    all.insert(all.begin(), point.begin(), point.end());
    variant /= axis->size();
  }
  return all;
}

Cells Grid::command_for(std::size_t variant, const std::string& folder) const {
  const Cells given = values(variant);
  std::map<std::string, std::string> by_name{{"dir", folder}};
  Cells defines;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    by_name[names_[i]] = given[i];
    const auto mentions = [&](const std::string& word) {
      return word.find('{' + names_[i] + '}') != std::string::npos;
    };
    if (std::none_of(command.begin(), command.end(), mentions))
      defines.push_back(fmt::format("-D{}={}", names_[i], given[i]));
  }
  Cells words;
  for (const std::string& word : command) words.push_back(fill_in(word, by_name));
  words.insert(std::find(words.begin(), words.end(), "--"), defines.begin(), defines.end());
  return words;
}

std::string Grid::label(std::size_t variant, bool of_group) const {
  const Cells given = values(variant);
  std::string text;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (holds(groups, names_[i]) == of_group)
      text += fmt::format("{}{}={}", text.empty() ? "" : " ", names_[i], given[i]);
  }
  return text;
}

}  // namespace ascsim::compare
