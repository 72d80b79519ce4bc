#include "tools/rewrite/pointer_tracer.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "tools/rewrite/passes.h"
#include "tools/rewrite/pointer_expression.h"

namespace ascsim::rewrite {
namespace {

using Kind = PointerTracer::Kind;
using Aliases = std::set<std::string_view>;
using Use = PointerExpression::Use;

bool is_qualifier(std::string_view word) {
  return is_one_of(word, {"const", "volatile", "__restrict", "__restrict__"});
}

/// The first token of the type of the variable that is declared at `name`.
Index type_start(const Source& source, Index name) {
  Index at = name;
  for (;; --at) {
    if (source.is(at - 1, ">") && source.template_open(at - 1) != kNone) {
      at = source.template_open(at - 1) + 1;
    } else if (!source.is_word(at - 1) && !is_one_of(source[at - 1].text, {"*", "&", "::"})) {
      return at;
    }
  }
}

/// Whether the word is the name in a declaration that is no parameter.
bool is_declared(const Source& source, Index name) {
  if (!is_one_of(source[name + 1].text, {"=", ";", ",", ")", "[", "{", "(", ":"})) return false;
  if (source.is_word(name - 1)) return ends_operand(source, name - 1);
  if (source.is(name - 1, ")")) return source.is(source[name - 1].partner - 1, "decltype");
  const Index type = type_start(source, name);
  if (!is_one_of(source[name - 1].text, {"*", "&", ">"}) ||
      !(source.is(type, "::") || (source.is_word(type) && ends_operand(source, type))))
    return false;
  // `a * p[i]` looks the same, but is no statement.
  if (source.is(type - 1, "("))
    return is_one_of(source[type - 2].text, {"for", "if", "while"}) && !source.is(name + 1, "[");
  const bool is_first = type == 0 || is_one_of(source[type - 1].text, {";", "{", "}"}) ||
                        is_one_of(source[type - 2].text, {"public", "protected", "private"}) ||
                        holds(source, type, name, {"__ubuf__", "auto"});
  Index end = name;
  while (end < source.size() && !source.is(end, ";") && !source.closes(end)) end = source.skip(end);
  // The condition of a `for` follows a `;` too.
  Index after = end + 1;
  while (source.is(name + 1, "[") && after < source.size() && !source.is(after, ";") && !source.closes(after))
    after = source.skip(after);
  return is_first && source.is(end, ";") && !(source.is(name + 1, "[") && source.is(after, ")"));
}

/// Of the variable at `name`, whose type is written from `type` to `end`.
Kind kind_of(const Source& source, const Aliases& aliases, Index type, Index end, Index name,
             bool any_pointer) {
  bool in_ub = false;
  int stars = 0;
  for (Index at = type; at < end; at = source.is(at, "<") ? after_angles(source, at) : at + 1) {
    const bool is_alias = aliases.contains(source[at].text);
    in_ub |= is_alias || source.is(at, "__ubuf__");
    stars += is_alias ? 1 : 0;
    if (source.is(at, "array") && source.is(at + 2, "__ubuf__") && !source.is(name + 1, "[") &&
        !source.is(name - 1, "*"))
      return Kind::table;
  }
  if (!in_ub && (!any_pointer || holds(source, type, end, {"__gm__", "char"}))) return Kind::other;
  for (Index at = name - 1; is_qualifier(source[at].text) || source.is(at, "*") || source.is(at, "&"); --at)
    stars += source.is(at, "*") ? 1 : 0;
  const bool is_grid = source.is(name + 1, "[") && source.is(source.skip(name + 1), "[");
  if (source.is(name + 1, "(")) return in_ub && stars == 1 ? Kind::function : Kind::other;
  if (is_grid && stars != 0) return Kind::other;
  if (stars == 0) return in_ub && source.is(name + 1, "[") ? Kind::array : Kind::other;
  const int levels = stars + (source.is(name + 1, "[") ? 1 : 0);
  return levels == 1 ? Kind::pointer : levels == 2 ? Kind::table : Kind::other;
}

/// The names after the first in `T *a = x, *b;`.
std::vector<Index> further_names(const Source& source, Index name) {
  std::vector<Index> names;
  for (Index at = name; at < source.size() && !source.is(at, ";") && !source.closes(at);
       at = source.skip(at)) {
    if (source.is(at, ",") && source.is(at + 1, "*") && source.is_word(at + 2) &&
        !is_qualifier(source[at + 2].text))
      names.push_back(at + 2);
  }
  return names;
}

unsigned key_of(std::string_view function, unsigned position) {
  unsigned key = 0;
  for (const char letter : function) key = key * 31 + static_cast<unsigned char>(letter);
  return key * 17 + position + 1;
}

}  // namespace

/// One function or lambda. Its `Origin`s are declared at its top, where no jump passes them.
class PointerTracer::Body {
 public:
  Body(const PointerTracer& file, bool is_helper)
      : file_(file), source_(file.source_), is_helper_(is_helper) {}

  /// A lambda that captures by default shares the variables of `outer`.
  void run(std::string_view name, Index parameters, Index body, Body* outer, bool shares) {
    outer_ = outer;
    shares_ = shares;
    end_ = source_[body].partner;
    if (source_.opens(parameters)) declare_parameters(name, parameters, body);
    std::vector<Index> scope_ends{end_};
    for (Index at = body + 1; at < end_; ++at) {
      if (source_.is(at, "{") && source_.opens(at)) scope_ends.push_back(source_[at].partner);
      if (source_.is(at, "for") && source_.is(source_.skip(at + 1), "{"))
        scope_ends.push_back(source_[source_.skip(at + 1)].partner);
      while (scope_ends.size() > 1 && at >= scope_ends.back()) scope_ends.pop_back();
      if (is_one_of(source_[at].text, {"struct", "class", "union", "static", "constexpr", "using", "typedef",
                                       "asm", "__asm__"}) &&
          !source_.is(at - 1, "if")) {
        // Nothing in these can name a local variable.
        for (; at < end_ && !source_.is(at, ";") && !source_.closes(at); at = source_.skip(at)) {
          if (source_.is_word(at) && is_declared(source_, at)) declare(at, Kind::other, scope_ends.back());
        }
        --at;
      } else if (starts_lambda(source_, at)) {
        at = lambda(at);
      } else if (source_.is_word(at)) {
        word(at, scope_ends.back());
      }
    }
    if (!top_.empty()) source_.insert_after(body, top_);
    if (outer_ != nullptr) return;
    std::ranges::stable_sort(wraps_, [](const Wrap& a, const Wrap& b) {
      return std::pair(a.span.first, b.span.last) < std::pair(b.span.first, a.span.last);
    });
    for (const auto& [span, call] : wraps_) {
      source_.insert_before(span.first, call);
      source_.insert_after(span.last, ")");
    }
  }

 private:
  struct Variable {
    Index name = kNone;
    Kind kind = Kind::other;
    Index scope_end = kNone;
    bool is_followed = false;  // every write of it is seen, so it may keep its buffer as it moves
    std::string start = "{}";  // of its Origin; empty once that is declared
    Body* owner = nullptr;
  };

  struct Wrap {
    Span span;
    std::string call;
  };

  void wrap(Span span, std::string_view function, std::string_view arguments) {
    if (outer_ != nullptr) return outer_->wrap(span, function, arguments);
    wraps_.push_back({span, fmt::format(" ::ascsim::origins::{}({}", function, arguments)});
  }

  /// Declares it on first use. It comes with the comma that follows it as an argument.
  static std::string origin_of(Variable& variable) {
    if (!variable.start.empty()) {
      variable.owner->top_ +=
          fmt::format(" [[maybe_unused]] const ::ascsim::origins::Origin ascsim_origin_{}{};", variable.name,
                      std::exchange(variable.start, ""));
    }
    return fmt::format("ascsim_origin_{}, ", variable.name);
  }

  std::string origin_for_one_use(Index at) {
    Variable unnamed{.name = at, .owner = this};
    return origin_of(unnamed);
  }

  Variable& declare(Index name, Kind kind, Index scope_end) {
    const std::string_view text = source_[name].text;
    Variable variable{name, kind, scope_end, kind == Kind::pointer, "{}", this};
    for (Index at = name + 1; variable.is_followed && at < scope_end; ++at) {
      if (!source_.is(at, text) || is_one_of(source_[at + 1].text, {"[", "->"})) continue;
      const bool has_address_taken = source_.is(at - 1, "&") && !source_.is(at - 2, "&");
      const bool is_bound = source_.is(at - 1, "=") && source_.is(at - 3, "&");
      variable.is_followed = !has_address_taken && !is_bound;
    }
    return variables_.emplace(text, std::move(variable))->second;
  }

  void declare_parameters(std::string_view function, Index open, Index body) {
    unsigned position = 0;
    for (Index at = open + 1; at < source_[open].partner;
         at = source_.is(at, "<") ? after_angles(source_, at) : source_.skip(at)) {
      position += source_.is(at, ",") ? 1 : 0;
      if (!source_.is_word(at) || !is_one_of(source_[at + 1].text, {",", ")", "=", "["}) ||
          is_qualifier(source_[at].text) || type_start(source_, at) == at)
        continue;
      const Kind kind = kind_of(source_, file_.aliases_, type_start(source_, at), at, at, is_helper_);
      Variable& variable = declare(at, kind == Kind::array ? Kind::pointer : kind, source_[body].partner);
      if (variable.kind == Kind::pointer) {
        variable.start = fmt::format(" = ::ascsim::origins::parameter({}U, {})", key_of(function, position),
                                     source_[at].text);
      }
    }
  }

  /// Null if no local variable has the name. `is_near` is cleared if its Origin is out of reach.
  Variable* find(Index at, bool& is_near) {
    const auto [first, last] = variables_.equal_range(source_[at].text);
    for (auto each = last; each != first;) {
      if (at < (--each)->second.scope_end) return &each->second;
    }
    is_near = is_near && shares_;
    return outer_ != nullptr ? outer_->find(at, is_near) : nullptr;
  }

  Index lambda(Index introducer) {
    Index body = introducer;
    while (body < end_ && !source_.is(body, "{") && !source_.is(body, ";") && !source_.closes(body))
      body = source_.skip(body);
    if (!source_.is(body, "{") || !source_.opens(body)) return introducer;
    const bool shares = is_one_of(source_[introducer + 1].text, {"&", "="}) &&
                        is_one_of(source_[introducer + 2].text, {"]", ","});
    const Index parameters = source_.skip(introducer);
    Body(file_, is_helper_)
        .run(source_[introducer - 2].text, source_.is(parameters, "(") ? parameters : kNone, body, this,
             shares);
    return source_[body].partner;
  }

  void declaration(Index name, Index scope_end) {
    const Index type = type_start(source_, name);
    Kind kind = kind_of(source_, file_.aliases_, type, name, name, is_helper_);
    if (kind == Kind::other && holds(source_, type, name, {"auto"}) && source_.is(name + 1, "=")) {
      // It proves to be a pointer if one that is known is assigned to it, or it starts with a cast.
      const Index cast = source_[name + 2].text.ends_with("_cast") ? after_angles(source_, name + 3)
                                                                   : source_.skip(name + 2);
      const bool is_cast = !source_.is(name + 2, "{") && source_.is(cast - 2, "*") &&
                           holds(source_, name + 2, cast, {"__ubuf__"});
      kind = is_cast ? Kind::pointer : kind;
      undecided_ = is_cast ? kNone : name;
    }
    declare_local(name, kind, scope_end);
    for (const Index next : further_names(source_, name))
      further_[next] = kind == Kind::other ? kind : kind_of(source_, file_.aliases_, type, name, next, true);
  }

  void declare_local(Index name, Kind kind, Index scope_end) {
    Variable& variable = declare(name, kind, scope_end);
    const bool has_value = source_.is(name + 1, "=");
    // A loop declares it again, and its Origin must then start afresh.
    if (source_.is(name - 1, "&") || source_.is(name + 1, ":") || source_.is(name + (has_value ? 2 : 1), "{"))
      variable.is_followed = false;
    const bool is_null = source_[name + 2].kind == Token::Kind::literal ||
                         is_one_of(source_[name + 2].text, {"nullptr", "__null"});
    if (!variable.is_followed || !has_value || is_null) return;
    origin_of(variable);
    source_.insert_after(name + 1,
                         fmt::format(" ::ascsim::origins::forget(ascsim_origin_{}) ? nullptr : ", name));
  }

  void word(Index at, Index scope_end) {
    const std::string_view text = source_[at].text;
    if (const auto further = further_.find(at); further != further_.end())
      return declare_local(at, further->second, scope_end);
    if (is_declared(source_, at)) return declaration(at, scope_end);
    if (source_.is(at - 1, "::") || source_.is(at - 1, "goto")) return;
    const bool is_member = source_.is(at - 1, ".") || source_.is(at - 1, "->");
    if (is_member && text == "GetPhyAddr" && source_.opens(at + 1)) return address(at);

    bool is_near = true;
    Variable* const local = is_member ? nullptr : find(at, is_near);
    const auto outer = file_.outer_.find(text);
    const Kind kind = local != nullptr              ? local->kind
                      : outer != file_.outer_.end() ? outer->second
                                                    : Kind::other;
    Span root{postfix_start(source_, at), at};
    if (kind == Kind::function && local == nullptr) {
      const Index open = source_.is(at + 1, "<") ? after_angles(source_, at + 1) : at + 1;
      root.last = source_.is(open, "(") ? source_[open].partner : kNone;
    } else if ((kind == Kind::table || kind == Kind::other) && source_.is(at + 1, "[")) {
      root.last = source_[at + 1].partner;
    }
    if (root.first == kNone || root.last == kNone || is_one_of(source_[root.last + 1].text, {"(", ".", "::"}))
      return;
    if ((kind != Kind::other || file_.numbers_.contains(text)) && is_subtracted(source_, root))
      return wrap(root, "subtracted", "");
    const bool has_origin = local != nullptr && is_near;
    if (kind == Kind::array || (kind == Kind::pointer && has_origin))
      use(root, kind, has_origin ? local : nullptr);
  }

  void address(Index name) {
    const Span root{postfix_start(source_, name), source_[name + 1].partner};
    if (root.first == kNone) return;
    if (is_subtracted(source_, root)) return wrap(root, "subtracted", "");
    const PointerExpression expression = expression_around(source_, root);
    if (!expression.is_cast || !holds(source_, expression.span.first, root.first, {"__ubuf__"})) return;
    const std::string origin = origin_for_one_use(name);
    if (wrap_use(expression, origin)) wrap(root, "taken", origin);
  }

  /// `variable` is null for an array that has no Origin here.
  void use(Span root, Kind kind, Variable* variable) {
    const bool is_followed = variable != nullptr && variable->is_followed;
    const bool is_dereferenced = source_.is(root.first - 1, "*");
    if (!is_dereferenced && is_assignment(source_, root.last + 1)) {
      // `target` takes this back if the right side has a known origin.
      if (is_followed) wrap(root, "replaced", origin_of(*variable));
      return;
    }
    if (!is_dereferenced && is_one_of(source_[root.last + 1].text, {"+", "-"}) &&
        source_.is(root.last + 2, "=")) {
      if (is_followed) wrap(root, "moving", origin_of(*variable));
      return;
    }
    const PointerExpression expression = expression_around(source_, root);
    const bool is_stepped = expression.step.first != kNone;
    if (expression.use == Use::other && !(is_stepped && is_followed)) return;
    const std::string origin = variable != nullptr ? origin_of(*variable) : origin_for_one_use(root.last);
    if (!wrap_use(expression, origin) && !is_stepped) return;
    // A `Reg::` call may advance the variable that it is given.
    const bool moves = is_stepped || (is_operand(expression) && !expression.is_moved);
    wrap(root, kind == Kind::array ? "array" : moves && is_followed ? "moving" : "of", origin);
  }

  /// Whether it is given to a call of the API that reaches memory.
  bool is_operand(const PointerExpression& expression) const {
    if (expression.use != Use::argument) return false;
    const Index callee = expression.callee;
    const std::string_view name = source_[callee].text;
    if (source_.is(callee - 1, "::") && is_one_of(source_[callee - 2].text, {"Reg", "MicroAPI"})) return true;
    return !file_.functions_.contains(name) && !is_one_of(source_[callee - 1].text, {".", "->", "<"}) &&
           std::ranges::any_of(Texts{"Load", "Store", "Gather", "Scatter", "DataCopy", "asc_", "copy_", "v"},
                               [&](std::string_view start) { return name.starts_with(start); });
  }

  /// Returns whether it needs the root's Origin.
  bool wrap_use(const PointerExpression& expression, const std::string& origin) {
    const Span span = expression.span;
    if (expression.use == Use::element || expression.use == Use::pointee) {
      wrap(span, expression.use == Use::element ? "element" : "pointee", origin);
      // One claim for its read, and one for its write.
      if (expression.use == Use::element && is_updated(source_, span)) wrap(span, "element", origin);
    } else if (is_operand(expression)) {
      wrap(span, "operand", origin);
    } else if (expression.use == Use::argument) {
      wrap(span, "passed",
           fmt::format("{}{}U, ", origin, key_of(source_[expression.callee].text, expression.position)));
    } else if (Variable* const to = expression.use == Use::assigned ? target(span.first - 2) : nullptr) {
      wrap(span, "assigned", origin_of(*to) + origin);
    } else {
      return false;
    }
    return true;
  }

  /// The pointer variable that is named before an `=`, if it has an Origin here.
  Variable* target(Index name) {
    bool is_near = true;
    Variable* variable =
        source_.is_word(name) && postfix_start(source_, name) == name ? find(name, is_near) : nullptr;
    if (variable == nullptr || !is_near || (variable->name != name && source_.is(name - 1, "*")))
      return nullptr;
    if (name == undecided_ && !source_.is(name - 1, "&"))
      variable = &declare(name, Kind::pointer, variable->scope_end);
    if (variable->kind != Kind::pointer) return nullptr;
    std::erase_if(outermost().wraps_, [&](const Wrap& wrap) { return wrap.span.last == name; });
    return variable;
  }

  Body& outermost() { return outer_ != nullptr ? outer_->outermost() : *this; }

  const PointerTracer& file_;
  Source& source_;
  const bool is_helper_;
  Body* outer_ = nullptr;
  bool shares_ = false;
  Index end_ = kNone;
  std::multimap<std::string_view, Variable> variables_;  // of one name, in the order of their declarations
  std::map<Index, Kind> further_;
  Index undecided_ = kNone;  // the last `auto` variable
  std::string top_;
  std::vector<Wrap> wraps_;
};

PointerTracer::PointerTracer(Source& source, const std::vector<Declaration>& declarations) : source_(source) {
  const auto add = [&](Index name, Kind kind) {
    const auto [known, added] = outer_.emplace(source[name].text, kind);
    if (!added && known->second != kind) known->second = Kind::other;
  };
  for (Index at = 0; at < source.size(); ++at) {
    if (!source.is(at, "__ubuf__")) continue;
    const Index start = source.statement_start(at);
    Index end = at;
    while (source.is_word(end) || source.is(end, "::")) ++end;
    if (!source.is(end, "*")) continue;
    if (source.is(start, "using") && source.is(end + 1, ";")) aliases_.insert(source[start + 1].text);
    if (source.is(start, "typedef") && source.is(end + 2, ";")) aliases_.insert(source[end + 1].text);
  }
  for (const Declaration& declaration : declarations) {
    if (declaration.name != kNone && source.is(declaration.name + 1, "("))
      add(declaration.name,
          kind_of(source, aliases_, declaration.begin, declaration.qualified_name, declaration.name, false));
    if (declaration.name != kNone) functions_.insert(source[declaration.name].text);
    for (Index at = declaration.begin; at < declaration.end; ++at) {
      if (source.is(at, "=") && starts_lambda(source, at + 1)) functions_.insert(source[at - 1].text);
      if (!source.is(at, "GetPhyAddr")) continue;
      Index assignment = source.statement_start(at);
      while (source.opens(assignment - 1) && !source.is(assignment - 1, "{"))
        assignment = source.statement_start(assignment - 1);
      while (assignment < at && !source.is(assignment, "=")) assignment = source.skip(assignment);
      if (assignment < at && !holds(source, assignment, at, {"*"}))
        numbers_.insert(source[assignment - 1].text);
    }
    if (declaration.parameters != kNone ||
        holds(source, declaration.begin, declaration.end, {"typedef", "using"}))
      continue;
    Index name = declaration.begin;
    while (name < declaration.end && !(source.is_word(name) && is_declared(source, name))) ++name;
    if (name == declaration.end) continue;
    add(name, kind_of(source, aliases_, declaration.begin, name, name, false));
    for (const Index next : further_names(source, name))
      add(next, kind_of(source, aliases_, declaration.begin, name, next, false));
  }
}

void PointerTracer::trace(Index parameters, Index body, bool is_helper) {
  const Index name = word_before(source_, parameters);
  Body(*this, is_helper).run(source_[name].text, parameters, body, nullptr, false);
}

}  // namespace ascsim::rewrite
