// Finds the counts and strides that a kernel's own code cuts to 8 or 16 bits on their way to the API.
// ascsim/narrowing.h has what it inserts.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "tools/rewrite/passes.h"
#include "tools/rewrite/pointer_expression.h"

namespace ascsim::rewrite {
namespace {

/// A call's scalar operand may be cut on purpose. It is among the first three arguments, and is the last of
/// three only in an atomic.
bool is_count(std::string_view callee, std::size_t position, std::size_t arguments) {
  return position >= 3 || (position == 2 && arguments == 3 && callee.find("tomic") == std::string_view::npos);
}

bool is_narrow_type(std::string_view word) { return is_one_of(word, {"uint8_t", "uint16_t", "int16_t"}); }

bool is_stride(std::string_view field) {
  return field.ends_with("Stride") || field.ends_with("Gap") || field.ends_with("Padding");
}

class Narrowing {
 public:
  Narrowing(Source& source, const std::vector<Declaration>& declarations) : source_(source) {
    for (const Declaration& declaration : declarations) {
      own_.insert(declaration.owner);
      if (declaration.name != kNone) own_.insert(source[declaration.name].text);
      if (declaration.name != kNone && declaration.body != kNone) learn_parameters(declaration);
    }
    for (const Declaration& declaration : declarations) {
      for (Index at = declaration.begin; at < declaration.end; ++at) learn(at);
    }
  }

  /// Uses come first, since only the variables that they name are followed.
  void wrap_uses(Index body) {
    for (Index at = body; at < source_[body].partner; ++at) {
      if (source_.opens(at) && !source_.is(at, "[")) list(at);
      if (is_assignment(source_, at) && is_field(at - 1)) field(at);
    }
  }

  void wrap_stores(Index body) {
    for (Index at = body; at < source_[body].partner; ++at) {
      if (source_.is(at, "(")) store_arguments(at);
      if (!used_.contains(source_[at].text) || !is_assignment(source_, at + 1) || is_field(at)) continue;
      store(right_side(at + 1), is_deduced(at) ? "" : type_of(at), source_[at].text);
    }
  }

 private:
  struct Cast {
    std::string type;
    Span operand;
  };

  using Parameters = std::map<unsigned, Index>;  // the names of the narrow ones, by position

  bool is_params_type(Index at) const {
    return source_.is_word(at) && source_[at].text.find("Params") != std::string_view::npos &&
           std::isupper(source_[at].text.front()) != 0 && !own_.contains(source_[at].text);
  }

  Index after_type(Index name) const {
    return source_.is(name + 1, "<") ? after_angles(source_, name + 1) : name + 1;
  }

  void learn(Index at) {
    if (is_params_type(at)) {
      const Index name = after_type(at) + (is_one_of(source_[after_type(at)].text, {"&", "*"}) ? 1 : 0);
      if (source_.is_word(name)) structs_.insert(source_[name].text);
    } else if (is_narrow_type(source_[at].text) && source_.is_word(at + 1)) {
      variables_.insert(source_[at + 1].text);
    } else if (source_.is(at, "auto") && source_.is(at + 2, "=") && cast_in(right_side(at + 2))) {
      variables_.insert(source_[at + 1].text);
    }
  }

  /// Of overloads, only what they have in common is kept.
  void learn_parameters(const Declaration& function) {
    Parameters narrow;
    const Index close = source_[function.parameters].partner;
    unsigned position = 0;
    for (Index at = function.parameters + 1; at < close;
         at = parameter_end(source_, at, close) + 1, ++position) {
      const Index type = at + (source_.is(at, "const") ? 1 : 0);
      if (is_narrow_type(source_[type].text) && source_.is_word(type + 1)) narrow[position] = type + 1;
    }
    Parameters& known = functions_.emplace(source_[function.name].text, narrow).first->second;
    std::erase_if(known, [&](const auto& each) {
      return !narrow.contains(each.first) ||
             !source_.is(narrow[each.first] - 1, source_[each.second - 1].text);
    });
  }

  /// Whether the word names a field of one of the API's parameter structs.
  bool is_field(Index name) const {
    if (!is_one_of(source_[name - 1].text, {".", "->"})) return false;
    const Index object = source_.is(name - 2, "]") ? source_[name - 2].partner - 1 : name - 2;
    const std::string_view text = source_[name].text;
    return text != "paddingValue" && (structs_.contains(source_[object].text) || is_stride(text) ||
                                      is_one_of(text, {"blockLen", "blockCount", "repeatTimes"}));
  }

  /// Whether `decltype` may not know it before its `=`.
  bool is_deduced(Index name) const {
    return is_one_of(source_[name - 1].text, {"auto", "const", "using", "&", "*", "[", ","});
  }

  /// Empty if it cannot simply be repeated.
  std::string text_of(Span span) const {
    if (span.first == kNone || holds(source_, span.first, span.last, {"(", "{", "template", "+", "-", "="}))
      return "";
    std::string text;
    for (Index at = span.first; at <= span.last; ++at)
      text += fmt::format("{}{}", source_[at].text, source_.touches_next(at) ? "" : " ");
    return text;
  }

  /// Empty for a designator too.
  std::string type_of(Index name) const {
    const std::string text = text_of({postfix_start(source_, name), name});
    return text.empty() ? "" : "decltype(" + text + ")";
  }

  Span right_side(Index equals) const { return {equals + 1, expression_end(source_, equals + 1) - 1}; }

  /// Of the list that opens there.
  std::vector<Span> elements_of(Index open) const {
    std::vector<Span> elements;
    for (Index at = open + 1; at < source_[open].partner; at = elements.back().last + 2)
      elements.push_back({at, expression_end(source_, at) - 1});
    return elements;
  }

  bool is_postfix(Span span) const {
    Index at = span.first;
    while (at <= span.last && ((source_.is_word(at) && !source_.is_word(at + 1)) || source_.opens(at) ||
                               is_one_of(source_[at].text, {".", "->", "::"})))
      at = source_.skip(at);
    return span.first <= span.last && at == span.last + 1;
  }

  /// If all of the expression is a cast to a narrow type.
  std::optional<Cast> cast_in(Span span) const {
    Index type = span.first + (source_.is(span.first, "static_cast") ? 2
                               : source_.is(span.first, "(")         ? 1
                                                                     : 0);
    const bool is_bare = type == span.first;
    if (source_.is(type, "std")) type += 2;
    if (!is_narrow_type(source_[type].text)) return std::nullopt;
    const Span operand{type + (is_bare ? 1 : 2), span.last};
    const bool is_group = source_.is(operand.first, "(") && source_[operand.first].partner == span.last;
    const std::string name = "::" + std::string(source_[type].text);
    if (is_group && operand.first + 1 < span.last) return Cast{name, {operand.first + 1, span.last - 1}};
    return source_.is(type + 1, ")") && is_postfix(operand) ? std::optional(Cast{name, operand})
                                                            : std::nullopt;
  }

  void wrap(Span span, std::string_view call) {
    source_.insert_after(span.first - 1, fmt::format(" ::ascsim::narrowing::{}", call));
    source_.insert_before(span.last + 1, ")");
  }

  /// `type` is empty if only a cast can tell it.
  void store(Span value, std::string type, std::string_view name) {
    if (const std::optional<Cast> cast = cast_in(value))
      std::tie(type, value) = std::tie(cast->type, cast->operand);
    if (!type.empty() && !source_.is(value.first, "{"))
      wrap(value, fmt::format("stored<{}>(\"{}\", ", type, name));
  }

  void store_arguments(Index open) {
    const auto callee = functions_.find(source_[word_before(source_, open)].text);
    if (callee == functions_.end() || callee->second.empty()) return;
    const std::vector<Span> arguments = elements_of(open);
    for (const auto& [position, name] : callee->second) {
      if (position >= arguments.size() || !used_.contains(source_[name].text)) continue;
      const auto [first, last] = arguments[position];
      const bool is_declaration = source_.is_word(first) && source_.is_word(first + 1);
      const bool is_narrow_already = first == last && variables_.contains(source_[first].text);
      if (is_declaration || is_narrow_already || source_.is(last, ".")) continue;
      store({first, last}, fmt::format("::{}", source_[name - 1].text), source_[name].text);
    }
  }

  /// A count or a stride, which `what` names.
  void use(Span span, std::string_view what) {
    if (const std::optional<Cast> cast = cast_in(span)) {
      wrap(cast->operand, fmt::format("cast<{}>(\"{}\", ", cast->type, what));
      return;
    }
    const std::string_view name = source_[span.last].text;
    const std::string text = variables_.contains(name) && is_postfix(span) ? text_of(span) : "";
    if (text.empty()) return;
    used_.insert(name);
    // The call may take it by reference.
    source_.insert_after(span.first - 1,
                         fmt::format(" (::ascsim::narrowing::load(\"{}\", {}), ", name, text));
    source_.insert_before(span.last + 1, ")");
  }

  void field(Index equals) {
    const Span value = right_side(equals);
    if (source_.is(value.first, "{") ||
        (value.first == value.last && is_one_of(source_[value.last].text, {"0", "__null"})))
      return;
    const std::string_view name = source_[equals - 1].text;
    if (const std::string type = type_of(equals - 1); !type.empty())
      wrap(value, fmt::format("field<{}>(\"{}\", {}, ", type, name, !is_stride(name)));
    use(value, name);
  }

  bool calls_api(Index open) const {
    const Index callee = source_.is(open, "(") ? word_before(source_, open) : kNone;
    const std::string_view name = source_[callee].text;
    if (callee == kNone || own_.contains(name) || is_one_of(source_[callee - 1].text, {".", "->"}) ||
        is_one_of(name, {"asc_vf_call", "VF_CALL"}) || source_[open + 1].kind == Token::Kind::literal)
      return false;
    return std::isupper(name.front()) != 0 ||
           std::ranges::any_of(Texts{"asc_", "copy_", "v"},
                               [&](std::string_view start) { return name.starts_with(start); });
  }

  /// `is_argument` is for braces that an API call takes as a struct.
  void list(Index open, bool is_argument = false) {
    const Index name = word_before(source_, source_.is(open - 1, "=") ? open - 1 : open);
    const bool is_struct = is_argument || is_params_type(name) ||
                           (structs_.contains(source_[name].text) &&
                            (source_.is(open, "{") || is_params_type(word_before(source_, name))));
    if (source_.is(open - 1, "=") && !source_.is(open, "{")) return;
    if ((!is_struct && !calls_api(open)) || holds(source_, open, source_[open].partner, {";"})) return;
    const std::vector<Span> elements = elements_of(open);
    for (std::size_t position = 0; position < elements.size(); ++position) {
      const Span element = elements[position];
      // The last of four in a struct with a flag first is a padding's value.
      if (position == 3 && is_one_of(source_[open + 1].text, {"true", "false"})) continue;
      if (source_.is(element.first, "{") && !is_struct) {
        list(element.first, true);
      } else if (is_struct || is_count(source_[name].text, position, elements.size())) {
        use(element, fmt::format("{} {}", is_struct ? "field" : "argument", position + 1));
      }
    }
  }

  Source& source_;
  std::set<std::string_view> own_;        // functions and classes
  std::set<std::string_view> structs_;    // variables of the API's parameter types
  std::set<std::string_view> variables_;  // of narrow types
  std::map<std::string_view, Parameters> functions_;
  std::set<std::string_view> used_;  // those that reach the API
};

}  // namespace

void check_narrowing(Source& source, const std::vector<Declaration>& declarations,
                     const DeviceFunctions& outermost) {
  Narrowing narrowing(source, declarations);
  for (const DeviceFunction& function : outermost) narrowing.wrap_uses(function.body);
  for (const DeviceFunction& function : outermost) narrowing.wrap_stores(function.body);
}

}  // namespace ascsim::rewrite
