#include "tools/driver/user_macros.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "tools/driver/installation.h"

namespace ascsim::tools {
namespace {

std::string name_in(std::string_view define) {
  return std::string(define.substr(0, define.find_first_of("=( ")));
}

std::string include_folder() { return (home_folder() / "include").string() + '/'; }

struct Macros {
  std::map<std::string, std::string> ours;  // with what follows the name
  std::set<std::string> programs;
};

Macros macros_in(const std::string& preprocessed) {
  constexpr std::string_view kDefine = "#define ";
  const std::string folder = '"' + include_folder();
  Macros macros;
  bool in_ours = false;
  bool in_system = false;
  std::istringstream lines(preprocessed);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("# ")) {
      in_ours = line.find(folder) != std::string::npos;
      in_system = line.find('3', line.rfind('"')) != std::string::npos;
    } else if (line.starts_with(kDefine)) {
      const std::string name = name_in(line.substr(kDefine.size()));
      if (in_ours) {
        macros.ours[name] = line.substr(kDefine.size() + name.size());
      } else if (!in_system && time_of(name) == MacroTime::late) {
        macros.programs.insert(name);
      }
    }
  }
  return macros;
}

/// In the program's own text, only a qualified name is sure to be meant as a name. Our macros are looked into
/// once each.
std::string replaced_name(const std::string& text, bool is_ours, Macros& macros) {
  static const std::regex kWord(R"((::)?\s*\b([A-Za-z_]\w*))");
  for (std::sregex_iterator word(text.begin(), text.end(), kWord), end; word != end; ++word) {
    std::string name = word->str(2);
    if (macros.programs.contains(name) && (is_ours || (*word)[1].matched)) return name;
    if (const auto ours = macros.ours.extract(name)) {
      if (name = replaced_name(ours.mapped(), true, macros); !name.empty()) return name;
    }
  }
  return "";
}

}  // namespace

MacroTime time_of(std::string_view define) {
  const std::string name = name_in(define);
  if (name == "NDEBUG" || name == kDeviceLibrary || name.starts_with("ASCENDC_"))
    return MacroTime::precompiled;
  // dialect.h leaves these two to a program that has them.
  if (name == "likely" || name == "unlikely") return MacroTime::first;
  return std::isalpha(static_cast<unsigned char>(name[0])) != 0 ? MacroTime::late : MacroTime::first;
}

std::string preamble(const BuildOptions& options) {
  std::map<std::string, std::string> late;
  for (const std::string& define : options.defines) {
    if (time_of(define) != MacroTime::late) continue;
    const std::size_t equals = define.find('=');
    late[name_in(define)] = equals == std::string::npos
                                ? define + " 1"
                                : define.substr(0, define.find('\n')).replace(equals, 1, " ");
  }
  for (const std::string& flag : options.compile_flags) {
    if (flag.starts_with("-U")) late.erase(flag.substr(2));
  }
  std::string text;
  for (const std::string& header : options.early_headers) text += fmt::format("#include <{}>\n", header);
  // A header's macro replaces one of the command line, as it would if that came first.
  for (const auto& [name, definition] : late)
    text += fmt::format("#ifndef {}\n#line 1 \"<command-line>\"\n#define {}\n\n#endif\n", name, definition);
  return text;
}

bool is_syntax_error(const CompilerError& error) {
  return error.text.find("expected") != std::string::npos || error.text.find("macro") != std::string::npos;
}

std::set<std::string> our_headers_in(const std::string& log) {
  const std::string folder = include_folder();
  std::set<std::string> headers;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t at = line.find(folder);
    if (at == std::string::npos) continue;
    const bool is_error = at == 0 && line.find(" error: ") != std::string::npos;
    const std::size_t name = at + folder.size();
    if (is_error || line.substr(0, at).ends_with(" from "))
      headers.insert(line.substr(name, line.find(':', name) - name));
  }
  return headers;
}

std::string name_clash(const CompilerError& error, const std::string& preprocessed) {
  Macros macros = macros_in(preprocessed);
  const std::string name =
      replaced_name(source_line(error.file, error.line), error.file.starts_with(include_folder()), macros);
  if (name.empty()) return "";
  return fmt::format("note: the program's macro {0} replaces the name {0} on line {1}; rename the macro\n",
                     name, error.line);
}

}  // namespace ascsim::tools
