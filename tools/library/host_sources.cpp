#include "tools/library/host_sources.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <set>
#include <sstream>

#include "tools/driver/build.h"
#include "tools/library/build_settings.h"
#include "tools/op/cases/tokens.h"
#include "tools/op/description.h"

namespace ascsim::library {
namespace {

using op::Tokens;
using Paths = std::vector<fs::path>;

/// The layers above a launch: the aclnn calls, the graph's plug-ins, and kernels for the CPU.
bool is_other_layer(const fs::path& path) {
  const std::string name = path.stem();
  return name == "op_api" || name == "framework" || name == "tests" || name.starts_with("aclnn_") ||
         name.find("fallback") != std::string::npos || name.find("aicpu") != std::string::npos ||
         name.ends_with("_plugin");
}

/// Those of a folder come before those of the folders inside it.
Paths sources_in(const fs::path& folder) {
  std::set<fs::path> entries;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    if (!is_other_layer(entry)) entries.insert(entry.path().lexically_normal());
  }
  Paths sources;
  std::ranges::copy_if(entries, std::back_inserter(sources), tools::is_source);
  for (const fs::path& entry : entries) {
    if (fs::is_directory(fs::symlink_status(entry)))
      std::ranges::copy(sources_in(entry), std::back_inserter(sources));
  }
  return sources;
}

/// The folders, such as arch35, that hold tiling code for `arch` alone.
Words tiling_folders(const fs::path& folder, Arch arch) {
  for (const CmakeCommand& command : read_operator_cmake(folder, arch)) {
    const Words units = command.values("COMPUTE_UNIT");
    const Words folders = command.values("TILING_DIR");
    for (std::size_t index = 0; index < std::min(units.size(), folders.size()); ++index) {
      if (is_unit_of(units[index], arch)) return {folders[index]};
    }
  }
  return arch == Arch::dav_3510 ? Words{"arch35"} : Words{"arch22", "arch32"};
}

Paths sources_for(const fs::path& folder, Arch arch) {
  const Words ours = tiling_folders(folder, arch);
  Paths sources = sources_in(folder / "op_host");
  std::erase_if(sources, [&](const fs::path& source) {
    return std::ranges::any_of(source.parent_path().lexically_relative(folder), [&](const fs::path& part) {
      return part.native().starts_with("arch") && std::ranges::count(ours, part.native()) == 0;
    });
  });
  return sources;
}

/// The first argument of each use of the macro.
Words arguments_of(const Tokens& tokens, std::string_view macro) {
  Words arguments;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens.is(at, macro) && tokens.is(at + 1, "(")) arguments.emplace_back(tokens[at + 2].text);
  }
  return arguments;
}

struct Registration {
  const char* macro;
  const char* setter;  // of the OpDef
};
constexpr Registration kTiling{"IMPL_OP_OPTILING", "SetTiling"};
constexpr Registration kInference{"IMPL_OP_INFERSHAPE", "SetInferShape"};

bool registers(const fs::path& source, const std::string& op, Registration what) {
  const std::string text = tools::read_file(source);
  if (text.find(op) == std::string::npos) return false;
  const Tokens tokens(text);
  const auto names_it = [&](const char* macro) {
    return std::ranges::count(arguments_of(tokens, macro), op) != 0;
  };
  if (names_it(what.macro) || names_it("IMPL_OP")) return true;
  if (names_it("OP_ADD")) return !arguments_of(tokens, what.setter).empty();
  // A macro of the file's own may register one operator after another.
  return text.find("#define") != std::string::npos && text.find(what.macro) != std::string::npos &&
         (text.find('(' + op + ')') != std::string::npos || text.find('(' + op + ',') != std::string::npos);
}

/// Whether the file enters one of its classes in some registry under the operator's name.
bool registers_class_for(const fs::path& source, const std::string& op) {
  const std::string text = tools::read_file(source);
  if (text.find(op) == std::string::npos) return false;
  const Tokens tokens(text);
  for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
    if (tokens[at].text.starts_with("REGISTER_") && tokens.is(at + 1, "(") &&
        (tokens.is(at + 2, op) || tokens.unquoted(at + 2) == op))
      return true;
  }
  return false;
}

/// From "optiling::Tiler::Run(int) const" come its last scope and its name.
std::pair<std::string, std::string> scope_and_name(std::string symbol) {
  const bool is_table = symbol.starts_with("vtable for ") || symbol.starts_with("typeinfo for ");
  symbol = symbol.substr(0, symbol.find_first_of("([<"));
  Words parts;
  boost::split(parts, symbol, boost::is_any_of(": "), boost::token_compress_on);
  if (is_table) return {parts.back(), ""};
  return {parts.size() > 1 ? parts[parts.size() - 2] : "", parts.back()};
}

bool defines(const std::string& text, const std::string& scope, const std::string& name) {
  if (text.find(scope) == std::string::npos || text.find(name) == std::string::npos) return false;
  const Tokens tokens(text);
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    if (!name.empty() && !tokens.is(at, name) && !(name[0] == '~' && tokens.is(at, name.substr(1)))) continue;
    const std::size_t before = tokens.is(at - 1, "~") ? at - 2 : at - 1;
    const bool in_scope = tokens.is(before, "::") && tokens.is(before - 1, scope);
    const bool after_type =
        tokens.is_word(before) || tokens.is(before, "&") || tokens.is(before, "*") || tokens.is(before, ">");
    if (!in_scope && (name.empty() || !after_type)) continue;
    if (tokens.is(at + 1, "=") && !name.empty()) return true;
    if (!tokens.is(at + 1, "(")) continue;
    const std::size_t after = tokens.skip(at + 1);
    if (tokens.is(after, "{") || tokens.is(after, "const") || (in_scope && tokens.is(after, ":")))
      return true;
  }
  return false;
}

std::string definitions_in(const fs::path& folder) {
  std::string all;
  for (const fs::path& source : sources_in(folder / "op_host")) {
    const std::string text = tools::read_file(source);
    if (text.find("OP_ADD") != std::string::npos || text.find("AICORE_CONFIG") != std::string::npos)
      all += text + '\n';
  }
  return all;
}

Words units_of(const fs::path& folder) {
  const std::string text = definitions_in(folder);
  const Tokens tokens(text);
  Words units;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string word =
        tokens.is(at - 4, "REGISTER_OP_AICORE_CONFIG") ? std::string(tokens[at].text) : tokens.unquoted(at);
    if (word.starts_with("ascend")) units.push_back(word);
  }
  return units;
}

}  // namespace

Words operators_defined_in(const fs::path& folder) {
  const std::string text = definitions_in(folder);
  Words names;
  for (const std::string& name : arguments_of(Tokens(text), "OP_ADD")) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  const std::string own = boost::erase_all_copy(fs::canonical(folder).filename().string(), "_");
  std::stable_partition(names.begin(), names.end(),
                        [&](const std::string& name) { return boost::iequals(name, own); });
  return names;
}

bool is_defined_for(const fs::path& folder, Arch arch) {
  const Words units = units_of(folder);
  return units.empty() ||
         std::ranges::any_of(units, [&](const std::string& unit) { return is_unit_of(unit, arch); });
}

Arch arch_of_operator(const fs::path& folder) {
  return !is_defined_for(folder, Arch::dav_3510) && is_defined_for(folder, Arch::dav_2201) ? Arch::dav_2201
                                                                                           : Arch::dav_3510;
}

Words host_sources(const Library& library, const fs::path& folder, const std::string& op, Arch arch) {
  Paths sources = sources_for(folder, arch);
  Paths others = dependencies(library, folder, arch);
  for (const Registration what : {kInference, kTiling}) {
    const auto has_it = [&](const fs::path& source) { return registers(source, op, what); };
    if (std::ranges::any_of(sources, has_it)) continue;
    if (what.macro == kTiling.macro) std::ranges::copy(library.operators(), std::back_inserter(others));
    for (const fs::path& other : others) {
      Paths theirs = sources_for(other, arch);
      if (std::ranges::none_of(theirs, has_it)) continue;
      // A tiling function finds its classes by their own registrations, which no linker asks for.
      std::erase_if(theirs, [&](const fs::path& source) {
        const bool tiles = source.filename().native().find("tiling") != std::string::npos;
        return std::ranges::count(sources, source) != 0 ||
               !(has_it(source) || (what.macro == kTiling.macro && tiles));
      });
      sources.insert(sources.begin(), theirs.begin(), theirs.end());
      break;
    }
  }
  for (const fs::path& other : dependencies(library, folder, arch)) {
    for (const fs::path& source : sources_for(other, arch)) {
      if (std::ranges::count(sources, source) == 0 && registers_class_for(source, op))
        sources.push_back(source);
    }
  }
  Words words;
  std::ranges::transform(sources, std::back_inserter(words), shown);
  return words;
}

Words sources_that_define(const Library& library, const std::string& log, const Words& known,
                          const Words& included) {
  std::set<std::pair<std::string, std::string>> missing;
  constexpr std::string_view kLead = "undefined reference to `";
  for (std::size_t at = log.find(kLead); at != std::string::npos; at = log.find(kLead, at)) {
    at += kLead.size();
    missing.insert(scope_and_name(log.substr(at, log.find('\'', at) - at)));
  }
  if (missing.empty()) return {};

  Paths candidates;
  const auto add = [&](const fs::path& folder) {
    std::ranges::copy(sources_in(folder), std::back_inserter(candidates));
  };
  if (!library.opbase().empty()) add(library.opbase() / "src/op_common/atvoss");
  for (const fs::path& shared : library.shared_folders()) add(shared);
  for (const fs::path& folder : library.operators()) add(folder / "op_host");
  std::set<fs::path> stems;
  for (const std::string& header : included)
    stems.insert(fs::absolute(header).lexically_normal().replace_extension());
  std::stable_partition(candidates.begin(), candidates.end(), [&](const fs::path& source) {
    return stems.contains(fs::path(source).replace_extension());
  });

  Words found;
  for (const fs::path& source : candidates) {
    if (missing.empty()) break;
    if (std::ranges::any_of(known, [&](const std::string& other) { return fs::equivalent(other, source); }))
      continue;
    const std::string text = tools::read_file(source);
    if (std::erase_if(missing,
                      [&](const auto& symbol) { return defines(text, symbol.first, symbol.second); }) != 0)
      found.push_back(shown(source));
  }
  return found;
}

}  // namespace ascsim::library
