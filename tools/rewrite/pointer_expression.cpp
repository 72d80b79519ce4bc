#include "tools/rewrite/pointer_expression.h"

#include "tools/rewrite/outline.h"

namespace ascsim::rewrite {
namespace {

using Use = PointerExpression::Use;

bool is_pair(const Source& source, Index at, std::string_view first, std::string_view second) {
  return source.is(at, first) && source.is(at + 1, second) && source.touches_next(at);
}

bool is_step(const Source& source, Index at) {
  return is_pair(source, at, "+", "+") || is_pair(source, at, "-", "-");
}

/// Whether the type that ends before `end` is a pointer, or a reference to one.
bool ends_pointer_type(const Source& source, Index end) {
  while (is_one_of(source[end - 1].text, {"&", "const", "__restrict", "__restrict__"})) --end;
  return source.is(end - 1, "*");
}

bool closes_pointer_cast(const Source& source, Index at) {
  return source.is(at, ")") && source.closes(at) && ends_pointer_type(source, at);
}

/// The keyword of `static_cast<T>` and its kin, if their `(` is at `open`.
Index named_cast(const Source& source, Index open) {
  const Index keyword = source.is(open - 1, ">") ? source.template_open(open - 1) - 1 : kNone;
  return is_one_of(source[keyword].text, {"static_cast", "reinterpret_cast", "const_cast"}) ? keyword : kNone;
}

bool is_control(std::string_view word) {
  return is_one_of(word, {"if", "for", "while", "switch", "constexpr"});
}

bool opens_group(const Source& source, Index open) {
  if (!source.is(open, "(") || source.is(open - 1, ">")) return false;
  return !ends_operand(source, open - 1) || closes_pointer_cast(source, open - 1);
}

bool ends_expression(const Source& source, Index at) {
  return source.is(at, ",") || source.is(at, ";") || source.closes(at);
}

/// The last token of the terms that start at `at`; kNone if an operator of lower precedence follows them.
Index terms_end(const Source& source, Index at) {
  for (; at < source.size() && !ends_expression(source, at); at = source.skip(at)) {
    if (source.is(at, "<") && source.is_word(at - 1)) {
      const Index after = after_angles(source, at);
      if (!source.is(after - 1, ">") || !is_one_of(source[after].text, {"(", "::", "{"})) return kNone;
      at = after;
    } else if (is_one_of(source[at].text, {"<", ">", "=", "&", "|", "^", "?", ":", "!"}) ||
               is_pair(source, at, ".", ".")) {
      return kNone;
    }
  }
  return at - 1;
}

/// `asc_vf_call<f>(...)` hands its arguments on to `f`.
Index callee_before(const Source& source, Index open) {
  const Index angle = source.is(open - 1, ">") ? source.template_open(open - 1) : open;
  if (angle == kNone || !source.is_word(angle - 1)) return kNone;
  if (angle == open || !is_one_of(source[angle - 1].text, {"asc_vf_call", "VF_CALL"})) return angle - 1;
  Index name = angle + 1;
  while (name + 2 < open && !source.is(name + 1, "<")) ++name;
  return name;
}

/// For an expression between commas or brackets.
void find_list(const Source& source, PointerExpression& expression) {
  Index at = expression.span.first - 1;
  for (; at < source.size() && !source.opens(at) && !source.is(at, ";"); --at) {
    expression.position += source.is(at, ",") ? 1 : 0;
    if (source.closes(at)) {
      at = source[at].partner;
    } else if (source.is(at, ">") && is_one_of(source[at + 1].text, {"(", "::"})) {
      if (const Index angle = source.template_open(at); angle != kNone) at = angle;
    }
  }
  if (!source.is(at, "(") || named_cast(source, at) != kNone) return;
  expression.callee = callee_before(source, at);
  const std::string_view name = source[expression.callee].text;
  if (expression.callee != kNone && !is_control(name) && !name.starts_with("__") &&
      !is_one_of(name, {"sizeof", "alignof", "decltype", "noexcept", "return", "static_assert"}))
    expression.use = Use::argument;
}

void find_use(const Source& source, PointerExpression& expression) {
  const Index before = expression.span.first - 1;
  if (!ends_expression(source, expression.span.last + 1)) return;
  if (is_assignment(source, before)) expression.use = Use::assigned;
  if (is_one_of(source[before].text, {"(", ","}) && !source.is(expression.span.last + 1, ";"))
    find_list(source, expression);
}

}  // namespace

bool is_assignment(const Source& source, Index at) {
  const bool continues =
      source.touches_next(at - 1) &&
      is_one_of(source[at - 1].text, {"=", "!", "<", ">", "+", "-", "*", "/", "%", "&", "|", "^"});
  return source.is(at, "=") && !continues && !is_pair(source, at, "=", "=");
}

bool ends_operand(const Source& source, Index at) {
  if (source.is(at, ")")) return !is_control(source[source[at].partner - 1].text);
  if (source.is_word(at)) return !is_one_of(source[at].text, {"return", "else", "do", "case"});
  return source.is(at, "]") || source[at].kind == Token::Kind::literal;
}

Index postfix_start(const Source& source, Index name) {
  Index at = name;
  for (;;) {
    if (source.is(at - 1, "template")) --at;
    if (!is_one_of(source[at - 1].text, {".", "->", "::"})) return at;
    if (source.is(at - 1, "::") && !source.is_word(at - 2) && !source.is(at - 2, ">")) return at - 1;
    at -= 2;
    while (source.closes(at) || source.is(at, ">")) {
      const Index open = source.closes(at) ? source[at].partner : source.template_open(at);
      if (open == kNone || source.is(at, "}")) return kNone;
      if (opens_group(source, open)) return open;
      at = open - 1;
    }
    if (!source.is_word(at)) return kNone;
  }
}

bool is_updated(const Source& source, Span element) {
  const Index next = element.last + 1;
  return is_step(source, next) || is_step(source, element.first - 2) ||
         (is_one_of(source[next].text, {"+", "-", "*", "/", "%", "&", "|", "^"}) && source.is(next + 1, "="));
}

bool is_subtracted(const Source& source, Span root) {
  if (is_one_of(source[root.last + 1].text, {"[", "->", ".", "(", "::", "<"})) return false;
  Index at = root.first - 1;
  for (;;) {
    if (source.is(at, "(") && named_cast(source, at) != kNone) {
      at = named_cast(source, at) - 1;
    } else if (source.is(at, "(")) {
      --at;
    } else if (source.is(at, ")") && source.closes(at)) {
      at = source[at].partner - 1;
    } else {
      return source.is(at, "-") && !is_step(source, at - 1);
    }
  }
}

PointerExpression expression_around(const Source& source, Span root) {
  PointerExpression expression{.span = root};
  auto& [first, last] = expression.span;
  if (is_step(source, last + 1)) {
    expression.step = {first, last += 2};
  } else if (is_step(source, first - 2) && !is_one_of(source[last + 1].text, {"[", "->"})) {
    expression.step = {first -= 2, last};
  }
  for (;;) {
    if (source.is(last + 1, "[") && source.opens(last + 1)) {
      while (source.is(last + 1, "[") && source.opens(last + 1)) last = source[last + 1].partner;
      const bool is_address = source.is(first - 1, "&") && !is_pair(source, first - 2, "&", "&") &&
                              (!ends_operand(source, first - 2) || closes_pointer_cast(source, first - 2));
      if (!is_address) expression.use = Use::element;
      if (!is_address || is_one_of(source[last + 1].text, {".", "->"})) return expression;
      --first;
      expression.is_moved = true;
    } else if (source.is(last + 1, "->")) {
      expression.use = Use::pointee;
      return expression;
    } else if (closes_pointer_cast(source, first - 1)) {
      first = source[first - 1].partner;
      expression.is_cast = true;
    } else if (source.is(first - 1, "*")) {
      --first;
      if (!source.is(first - 1, "&") || is_pair(source, first - 2, "&", "&")) expression.use = Use::element;
      return expression;
    } else if (source.is(last + 1, "+") || source.is(last + 1, "-")) {
      const Index end = terms_end(source, last + 1);
      if (end == kNone) return expression;
      last = end;
      expression.is_moved = true;
    } else if (source[first - 1].partner != last + 1) {
      break;
    } else if (const Index keyword = named_cast(source, first - 1); keyword != kNone) {
      if (!ends_pointer_type(source, first - 2)) return expression;
      expression.span = {keyword, last + 1};
      expression.is_cast = true;
    } else if (opens_group(source, first - 1)) {
      expression.span = {first - 1, last + 1};
    } else {
      break;
    }
  }
  find_use(source, expression);
  return expression;
}

}  // namespace ascsim::rewrite
