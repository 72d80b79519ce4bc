#include "tools/library/cmake_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <map>
#include <optional>

namespace ascsim::library {
namespace {

class Reader {
 public:
  Reader(const fs::path& file, Arch arch) : file_(file), text_(tools::read_text(file)), arch_(arch) {
    const Words folder = {fs::absolute(file).parent_path()};
    variables_ = {{"CMAKE_CURRENT_SOURCE_DIR", folder}, {"CMAKE_CURRENT_LIST_DIR", folder}};
  }

  std::vector<CmakeCommand> read() {
    std::vector<CmakeCommand> commands;
    for (std::string name; skip_blanks();) {
      if (text_[at_] != '(') {
        name = boost::to_lower_copy(word());
        continue;
      }
      CmakeCommand command{.name = name, .place = fmt::format("{}:{}", shown(file_).string(), line_)};
      command.words = arguments();
      if (follow_branches(command) && !follow_variables(command)) commands.push_back(std::move(command));
    }
    return commands;
  }

 private:
  struct Branch {
    bool taken = true;
    bool decided = false;  // an earlier branch was the one for our chip
  };

  char take() {
    line_ += text_[at_] == '\n' ? 1 : 0;
    return text_[at_++];
  }

  bool skip_blanks() {
    while (at_ < text_.size()) {
      if (text_[at_] == '#') {
        const bool bracketed = text_.compare(at_, 3, "#[[") == 0;
        const std::size_t end = std::min(text_.find(bracketed ? "]]" : "\n", at_), text_.size());
        while (at_ < end) take();
      } else if (std::isspace(static_cast<unsigned char>(text_[at_])) != 0) {
        take();
      } else {
        return true;
      }
    }
    return false;
  }

  /// Quotes inside a word stay, as in NAME="text".
  std::string word() {
    std::string text;
    for (bool quoted = false; at_ < text_.size();) {
      const char next = text_[at_];
      const bool ends = std::isspace(static_cast<unsigned char>(next)) != 0 || next == '(' || next == ')';
      if (ends && !quoted && !text.empty()) break;
      text += take();
      if (next == '\\' && at_ < text_.size()) text.back() = take();
      if (next == '"') quoted = !quoted;
      if (next == ')' && !quoted) break;
    }
    return text.size() > 1 && text.front() == '"' ? text.substr(1, text.size() - 2) : text;
  }

  Words arguments() {
    Words words;
    for (int depth = 0; skip_blanks();) {
      if (text_[at_] != '(' && text_[at_] != ')') {
        expand(word(), words);
      } else if ((depth += take() == '(' ? 1 : -1) == 0) {
        break;
      }
    }
    return words;
  }

  /// An unknown variable stays as it is written.
  void expand(std::string text, Words& words) const {
    for (const auto& [name, value] : variables_) {
      if (text.find("${") != std::string::npos)
        boost::replace_all(text, "${" + name + '}', boost::join(value, ";"));
    }
    Words parts;
    boost::split(parts, text, boost::is_any_of(";"));
    words.insert(words.end(), parts.begin(), parts.end());
  }

  /// Nothing unless the condition compares with the names of chips.
  std::optional<bool> holds(const Words& condition) const {
    std::optional<bool> any;
    for (const std::string& word : condition) {
      const std::string name = boost::to_lower_copy(word);
      if (name.starts_with("ascend") && std::isdigit(name[6]) != 0)
        any = any.value_or(false) || is_unit_of(name, arch_);
    }
    return any && condition.front() == "NOT" ? !*any : any;
  }

  /// False for a command that only branches, or that lies in a branch not taken.
  bool follow_branches(const CmakeCommand& command) {
    if (command.name == "if") branches_.emplace_back();
    if (branches_.empty()) return true;
    if (command.name == "endif") {
      branches_.pop_back();
      return false;
    }
    if (command.name == "if" || command.name == "elseif" || command.name == "else") {
      const std::optional<bool> ours = command.name == "else" ? std::nullopt : holds(command.words);
      Branch& branch = branches_.back();
      branch = {!branch.decided && ours.value_or(true), branch.decided || ours.value_or(false)};
      return false;
    }
    return std::ranges::all_of(branches_, &Branch::taken);
  }

  /// True for a command that has then done its work.
  bool follow_variables(const CmakeCommand& command) {
    const Words& words = command.words;
    if (words.size() < 2) return false;
    if (command.name == "set") variables_[words[0]] = {words.begin() + 1, std::ranges::find(words, "CACHE")};
    if (command.name == "list" && words[0] == "APPEND") {
      variables_[words[1]].insert(variables_[words[1]].end(), words.begin() + 2, words.end());
      return true;
    }
    if (command.name == "get_filename_component" && words.size() > 2 && !words[2].starts_with("NAME")) {
      const fs::path path = words[1];
      variables_[words[0]] = {words[2] == "DIRECTORY" ? path.parent_path() : path};
      return true;
    }
    return false;
  }

  const fs::path file_;
  const std::string text_;
  const Arch arch_;
  std::size_t at_ = 0;
  int line_ = 1;
  std::map<std::string, Words> variables_;
  std::vector<Branch> branches_;
};

}  // namespace

Words CmakeCommand::values(const std::string& keyword) const {
  const auto is_keyword = [](const std::string& word) {
    return word.size() > 2 && boost::all(word, boost::is_upper() || boost::is_any_of("_")) &&
           word != "TRUE" && word != "FALSE" && word != "OFF" && word != "ALL";
  };
  const auto found = std::ranges::find(words, keyword);
  return found == words.end() ? Words{} : Words(found + 1, std::find_if(found + 1, words.end(), is_keyword));
}

std::vector<CmakeCommand> read_cmake(const fs::path& file, Arch arch) {
  return fs::is_regular_file(file) ? Reader(file, arch).read() : std::vector<CmakeCommand>{};
}

std::vector<CmakeCommand> read_operator_cmake(const fs::path& folder, Arch arch) {
  std::vector<CmakeCommand> commands;
  for (const char* file : {"CMakeLists.txt", "op_host/CMakeLists.txt", "op_kernel/CMakeLists.txt"})
    std::ranges::move(read_cmake(folder / file, arch), std::back_inserter(commands));
  return commands;
}

bool is_unit_of(const std::string& unit, Arch arch) {
  const auto is = [&](const char* family) { return boost::istarts_with(unit, family); };
  return arch == Arch::dav_3510 ? is("ascend950") || is("ascend910_95")
                                : is("ascend910b") || is("ascend910_93");
}

}  // namespace ascsim::library
