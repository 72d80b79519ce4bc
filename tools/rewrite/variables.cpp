// Variables that each block has its own copy of.
#include <fmt/core.h>

#include <map>
#include <set>

#include "tools/rewrite/passes.h"

namespace ascsim::rewrite {
namespace {

struct Declarator {
  Index name = kNone;
  Index end = kNone;  // the `,` or `;` after it
  bool is_array = false;
  bool is_pointer = false;
  bool has_initialiser = false;
};

/// The variables that the statement declares after the keyword at `keyword`; none if it is another kind of
/// statement.
std::vector<Declarator> declarators(const Source& source, Index keyword) {
  std::vector<Declarator> found;
  Declarator next;
  int angles = 0;
  for (Index at = keyword + 1; at < source.size() && !source.closes(at); at = source.skip(at)) {
    if (source.is(at, ";") || (source.is(at, ",") && angles == 0)) {
      if (next.name == kNone) break;
      next.end = at;
      found.push_back(next);
      if (source.is(at, ";")) return found;
      next = {};
    } else if (source.is(at, "<") && source.is_word(at - 1)) {
      ++angles;
    } else if (source.is(at, ">")) {
      if (--angles < 0 && !next.has_initialiser) break;
      angles = std::max(angles, 0);
    } else if (angles > 0 || next.has_initialiser) {
      continue;
    } else if (source.is(at, "__attribute__") || source.is(at, "alignas") || source.is(at, "decltype")) {
      ++at;
    } else if (source.is_word(at)) {
      next.name = at;
    } else if (source.is(at, "(")) {
      break;
    } else {
      next.is_array |= source.is(at, "[");
      next.is_pointer |= source.is(at, "*") || source.is(at, "&");
      next.has_initialiser |= source.is(at, "=") || source.is(at, "{");
    }
  }
  return {};
}

/// The position of `word` among the specifiers of a declaration, or kNone.
Index specifier(const Source& source, Index start, Index name, std::string_view word) {
  for (Index at = start; at < name; ++at) {
    if (source.is(at, word)) return at;
  }
  return kNone;
}

void register_block_locals(Source& source, Index keyword, Side side) {
  const std::vector<Declarator> variables = declarators(source, keyword);
  if (variables.empty())
    source.fail(keyword, "__BLOCK_LOCAL__ takes the form `type name;` or `type name = value;`");
  if (specifier(source, source.statement_start(keyword), variables.front().name, "extern") != kNone) return;
  for (const Declarator& variable : variables) {
    source.insert_after(
        variables.back().end,
        fmt::format(" [[maybe_unused]] static const bool ascsim_block_local_{} = "
                    "::ascsim::api::block_local{}<&{}>();",
                    variable.name, side == Side::cube ? "_of_cube" : "", source[variable.name].text));
  }
}

/// Each block's UB is at another address, so an array becomes a reference that is bound as the block runs.
class UbArrays {
 public:
  explicit UbArrays(Source& source) : source_(source) {}

  void declare(Index keyword, bool in_function) {
    const std::vector<Declarator> variables = declarators(source_, keyword);
    const Index start = source_.statement_start(keyword);
    for (const Declarator& variable : variables) {
      // With a value, one that is no array is a pointer under another name.
      if (variable.is_pointer || (!variable.is_array && (variable.has_initialiser || !in_function))) continue;
      if (specifier(source_, start, variable.name, "typedef") != kNone) return;
      if (specifier(source_, start, variable.name, "=") != kNone) return;
      if (variable.has_initialiser)
        source_.fail(variable.name, "a __ubuf__ array cannot have an initialiser");
      const bool dynamic = specifier(source_, start, variable.name, "extern") != kNone;
      for (const std::string_view word : {"extern", "static", "inline"}) {
        const Index at = specifier(source_, start, variable.name, word);
        if (at != kNone) source_.replace(at, "");
      }
      if (in_function) {
        declare_local(variable, dynamic);
      } else {
        source_.replace(keyword, "typedef");
        declare_global(variable, variables.back().end, dynamic);
      }
    }
  }

  /// Binds the arrays of namespace scope that `function` uses.
  void bind_globals(const DeviceFunction& function) {
    if (globals_.empty()) return;
    std::set<std::string_view> seen;
    std::string bindings;
    const Index end = source_[function.body].partner;
    for (Index at = function.start; at < end; ++at) {
      const auto global = globals_.find(source_[at].text);
      if (global == globals_.end() || source_.is(at - 1, ".") || source_.is(at - 1, "->")) continue;
      const bool is_parameter = at < function.body;
      if (seen.insert(global->first).second && !is_parameter) bindings += global->second;
    }
    if (bindings.empty()) return;
    source_.insert_before(function.body, "{ " + bindings);
    source_.insert_after(end, " }");
  }

 private:
  static std::string storage(std::string_view type, std::string_view key, bool dynamic) {
    return dynamic ? fmt::format("::ascsim::api::dynamic_ub_array<{}>()", type)
                   : fmt::format("::ascsim::api::ub_array<{}>({})", type, key);
  }

  void declare_local(const Declarator& variable, bool dynamic) {
    const std::string_view name = source_[variable.name].text;
    source_.replace(variable.name, fmt::format("(&{})", name));
    source_.insert_before(variable.end, " = " + storage(fmt::format("decltype({})", name),
                                                        "[] { static char key; return &key; }()", dynamic));
  }

  void declare_global(const Declarator& variable, Index semicolon, bool dynamic) {
    const std::string_view name = source_[variable.name].text;
    const std::string type = fmt::format("ascsim_ub_{}", name);
    const std::string key = fmt::format("{}_key_{}", type, variable.name);
    source_.replace(variable.name, type);
    source_.insert_after(semicolon, fmt::format(" [[maybe_unused]] static char {};", key));
    globals_[name] =
        fmt::format("[[maybe_unused]] auto& {} = {}; ", name, storage(type + "&", "&" + key, dynamic));
  }

  Source& source_;
  std::map<std::string_view, std::string> globals_;  // name to binding
};

bool opens_namespace(const Source& source, Index brace) {
  return source.is(brace, "{") &&
         (source[brace - 1].kind == Token::Kind::literal ||
          specifier(source, source.statement_start(brace), brace, "namespace") != kNone);
}

}  // namespace

void place_variables(Source& source, const DeviceFunctions& functions, Side side) {
  UbArrays arrays(source);
  std::vector<Index> brackets;
  auto function = functions.begin();
  Index function_end = 0;
  for (Index at = 0; at < source.size(); ++at) {
    if (function != functions.end() && function->body == at) {
      if (at >= function_end) arrays.bind_globals(*function);
      function_end = std::max(function_end, source[at].partner);
      ++function;
    }
    if (source.opens(at)) brackets.push_back(at);
    if (source.closes(at)) brackets.pop_back();

    if (source.is(at, "__BLOCK_LOCAL__")) {
      source.replace(at, "");
      register_block_locals(source, at, side);
    } else if (source.is(at, "__ubuf__")) {
      source.replace(at, "");
      if (at < function_end && source.is(brackets.back(), "{")) {
        arrays.declare(at, true);
      } else if (brackets.empty() || opens_namespace(source, brackets.back())) {
        arrays.declare(at, false);
      }
    }
  }
}

}  // namespace ascsim::rewrite
