#include "tools/rewrite/operands.h"

#include "tools/rewrite/passes.h"

namespace ascsim::rewrite {
namespace {

constexpr std::string_view kCallOperator = "()";

bool is_sign(const Source& source, Index at) {
  return source[at].text.size() == 1 && std::string_view("+-*/%&|^<>=!~").find(source[at].text) != kNone;
}

std::string_view spelling(const Source& source, Index first, Index last) {
  return {source[first].text.begin(), source[last].text.end()};
}

bool is_name(const Source& source, Index at) {
  return source.is_word(at) && !is_one_of(source[at].text, {"return", "else", "do", "case", "if", "while",
                                                            "for", "switch", "constexpr", "new", "delete"});
}

/// Whether `at` comes after what shows its statement to be no declaration up to there.
bool is_in_expression(const Source& source, Index at) {
  for (--at; at < source.size() && !is_one_of(source[at].text, {";", "{", "}"}); --at) {
    if (source.closes(at)) {
      at = source[at].partner;
    } else if (is_one_of(source[at].text, {"=", "return", "("})) {
      const Index start = source.statement_start(at);
      return !source.is(start, "template") || !source.is(at, "=") || at >= after_angles(source, start + 1);
    }
  }
  return false;
}

/// False for what only looks like an argument, such as a parameter or a piece of a list of template
/// arguments.
bool is_one_expression(const Source& source, Index first, Index last) {
  for (Index at = first; at <= last; at = source.skip(at)) {
    if (is_one_of(source[at].text, {"const", "sizeof", "typename"})) return false;
    if (source.is(at, "?")) return true;
    if (source.is(at, ">")) return holds(source, at, last, {"?"});
    if (!source.is(at, "<")) continue;
    const Index after = after_angles(source, at);
    if (after > last) return holds(source, at, last, {"?"});
    at = after - 1;
  }
  return true;
}

}  // namespace

CallOperands::CallOperands(Source& source, const std::vector<Declaration>& declarations) : source_(source) {
  for (const Declaration& declaration : declarations) {
    if (declaration.in_class) classes_.insert(declaration.owner);
    if (!source.opens(declaration.parameters)) continue;
    parameter_lists_.insert(declaration.parameters);
    if (declaration.name != kNone) {
      learn(source[declaration.name].text, declaration.parameters, 0);
      continue;
    }
    Index word = declaration.parameters;
    while (word > declaration.begin && !source.is(word, "operator")) --word;
    if (!source.is(word, "operator")) continue;
    const bool is_member = !declaration.owner.empty() && !holds(source, declaration.begin, word, {"friend"});
    const std::string_view signs = spelling(source, word + 1, declaration.parameters - 1);
    learn(signs, declaration.parameters, is_member && signs != kCallOperator ? 1 : 0);
    has_operators_ = true;
  }
  for (const Declaration& declaration : declarations) learn_local_names(declaration.begin, declaration.end);
}

void CallOperands::learn(std::string_view name, Index open, unsigned position) {
  Parameters& parameters = functions_[name];
  const Index close = source_[open].partner;
  for (Index first = open + 1, end = first; first < close; first = end + 1, ++position) {
    end = parameter_end(source_, first, close);
    bool is_const = false;
    bool is_reference = false;
    bool is_plain = false;
    std::uint64_t bits = std::uint64_t{1} << std::min(position, 63U);
    for (Index at = first; at < end && !source_.is(at, "=");
         at = source_.is(at, "<") ? after_angles(source_, at) : source_.skip(at)) {
      const std::string_view text = source_[at].text;
      is_const = text == "const" || (is_const && text != "*");
      is_reference |= text == "&";
      is_plain |= (text != "const" && is_number_type(text)) ||
                  is_one_of(text, {"*", "[", "(", "LocalTensor", "GlobalTensor", "RegTensor", "MaskReg"});
      if (text == ".") bits |= ~(bits - 1);  // a pack
    }
    if (is_reference && !is_const) parameters.written |= bits;
    if (!is_reference && !is_plain) parameters.copied |= bits;
  }
}

void CallOperands::learn_local_names(Index begin, Index end) {
  for (Index at = begin; at <= end; ++at) {
    if (source_.is(at, "=") && starts_lambda(source_, at + 1) && source_.is(source_.skip(at + 1), "(") &&
        source_.opens(source_.skip(at + 1)))
      learn(source_[at - 1].text, source_.skip(at + 1), 0);
    if (!source_.is_word(at) || !is_one_of(source_[at + 1].text, {"=", ",", ")", ":", ";", "{", "("}))
      continue;
    const Index type = source_.is(at - 1, "&") ? at - 2 : at - 1;
    const Index word = source_.is(type, ">") ? source_.template_open(type) - 1 : type;
    if (!is_name(source_, word)) continue;
    if (type != at - 1) references_.insert(source_[at].text);
    if (!source_.is(at + 1, "(") && !is_number_type(source_[word].text)) objects_.insert(source_[at].text);
  }
}

/// A variable of the kernel's own lies on its stack, which is not watched.
bool CallOperands::may_be_in_memory(Index first, Index last) const {
  if (source_.is(first, "{") || source_.is(first, "&") || source_.is(last, ".") ||
      starts_lambda(source_, first))
    return false;
  for (Index at = first; at <= last; ++at) {
    if (is_one_of(source_[at].text, {"[", "->", "*"}) || references_.contains(source_[at].text)) return true;
  }
  return source_.is(last, ")") && !source_.is(source_[last].partner - 1, "GetPhyAddr");
}

/// Of an expression such as `a.b[i]->c` that ends at `last`; kNone if none does.
Index CallOperands::postfix_start(Index last) const {
  for (Index at = last;; --at) {
    if (source_.closes(at) && !source_.is(at, "}")) {
      at = source_[at].partner;
      if (source_.is(at - 1, ">")) return kNone;
      if (is_name(source_, at - 1) || source_.is(at - 1, "]")) continue;
      return source_.is(at, "(") && !source_.is(at - 1, ")") ? at : kNone;
    }
    if (!is_name(source_, at)) return kNone;
    if (!is_one_of(source_[at - 1].text, {".", "->", "::"})) return at;
    --at;
  }
}

/// The name under which `functions_` has what the bracket at `open` calls. Empty if it is no call.
std::string_view CallOperands::callee(Index open) const {
  const auto word_before = [&](Index at) {
    return source_.is(at - 1, ">") ? source_.template_open(at - 1) - 1 : at - 1;
  };
  const Index name = word_before(open);
  if (!is_name(source_, name)) return {};
  if (source_.is(name - 1, "::") && is_one_of(source_[name - 2].text, {"std", "AscendC"})) return {};
  // `Type variable(...)` calls a constructor; after any other word a function is declared.
  const Index type = word_before(name);
  if (is_name(source_, type) && !source_.is(type, "template"))
    return classes_.contains(source_[type].text) && !source_.is(source_.skip(open), "{") ? source_[type].text
                                                                                         : "";
  const bool is_object = !functions_.contains(source_[name].text) && objects_.contains(source_[name].text);
  return is_object && source_.is(open, "(") ? kCallOperator : source_[name].text;
}

void CallOperands::copy(Index first, Index last) {
  if (!may_be_in_memory(first, last) || !is_one_expression(source_, first, last)) return;
  source_.insert_before(first, " ::ascsim::api::copied(");
  source_.insert_after(last, ")");
}

void CallOperands::copy_arguments(Index open) {
  const auto function = functions_.find(callee(open));
  if (function == functions_.end() || (source_.is(open, "{") && !classes_.contains(function->first))) return;
  const Index close = source_[open].partner;
  if (source_.is(open, "{") && holds(source_, open, close, {";"})) return;
  unsigned position = 0;
  for (Index first = open + 1, end = first; first < close; first = ++end, ++position) {
    while (end < close && !source_.is(end, ",")) {
      const Index after = source_.is(end, "<") ? after_angles(source_, end) : close;
      end = after < close && is_one_of(source_[after].text, {"(", "{", "::", ",", ")"}) ? after
                                                                                        : source_.skip(end);
    }
    const bool declares = is_name(source_, end - 1) && end > first + 1 && postfix_start(end - 1) != first &&
                          !is_in_expression(source_, open) && source_.is_word(first);
    if (function->second.copies(position) && end > first && !declares) copy(first, end - 1);
  }
}

/// Of the operator whose signs are `first` to `last`.
void CallOperands::copy_operands(Index first, Index last) {
  const auto function = functions_.find(spelling(source_, first, last));
  if (function == functions_.end() || !is_in_expression(source_, last + 1)) return;
  // `Type& name` and `Type* name` declare, even between brackets.
  const std::string_view before = source_[first - 1].text;
  if (is_one_of(source_[first].text, {"&", "*"}) && (source_.is_word(first - 1) || before == ">") &&
      !objects_.contains(before) && !references_.contains(before) && before != "return" &&
      !is_one_of(source_[first - 2].text, {".", "->"}))
    return;
  const Index left = postfix_start(first - 1);
  const bool is_binary =
      left != kNone || source_.closes(first - 1) || source_[first - 1].kind == Token::Kind::literal;
  const bool may_be_cast = left != kNone && source_.is(left, "(") && source_[left].partner == first - 1 &&
                           source_.is_word(left + 1);
  if (left != kNone && !may_be_cast && function->second.copies(0) && !source_.is(left - 1, "&")) {
    const bool is_dereferenced = source_.is(left - 1, "*") && postfix_start(left - 2) == kNone &&
                                 source_[left - 2].kind != Token::Kind::literal && !source_.closes(left - 2);
    if (is_dereferenced || source_.is(first - 1, "]") || !source_.is(first, "<"))
      copy(is_dereferenced ? left - 1 : left, first - 1);
  }
  if (!function->second.copies(is_binary ? 1 : 0) || (!is_binary && source_.is(first, "&"))) return;
  const Index start = source_.is(last + 1, "*") ? last + 2 : last + 1;
  if (!is_name(source_, start) && !source_.is(start, "(")) return;
  Index end = source_.skip(start);
  while (is_one_of(source_[end].text, {"[", "(", ".", "->", "::"}))
    end = source_.opens(end) ? source_.skip(end) : end + 2;
  const bool is_whole = !source_.is_word(end) && !is_one_of(source_[end].text, {"<", "{", "="}) &&
                        !(is_sign(source_, end) && source_.is(end + 1, source_[end].text) &&
                          !source_.is(end, "&") && !source_.is(end, "|")) &&
                        !(source_.is(start, "(") && end == source_.skip(start) && !source_.closes(end) &&
                          !source_.is(end, ";"));
  if (is_whole) copy(last + 1, end - 1);
}

void CallOperands::hold_result(Index equals) {
  if (source_.is(equals + 1, "=") || source_.is(equals + 1, "{") || is_sign(source_, equals - 1)) return;
  Index first = postfix_start(equals - 1);
  if (first == kNone && !source_.is(equals - 1, ")") && !source_.is(equals - 1, "]")) return;
  if (first != kNone) {
    if (source_.is(first - 1, "*")) --first;
    const bool starts_statement = is_one_of(source_[first - 1].text, {";", "{", "}", ")", "else", ":", "do"});
    if (!starts_statement || source_.is(first, "auto") || !may_be_in_memory(first, equals - 1)) return;
  } else if (is_one_of(source_[source_[equals - 1].partner - 1].text, {"auto", "&"})) {
    return;
  }
  bool calls = false;
  Index end = equals + 1;
  while (end < source_.size() && !is_one_of(source_[end].text, {";", ","}) && !source_.closes(end)) {
    calls |= (has_operators_ && is_sign(source_, end)) ||
             (source_.is(end, "(") && (source_.is_word(end - 1) || source_.is(end - 1, ">") ||
                                       source_.closes(end - 1) || has_operators_));
    if (source_.is(end, "GetPhyAddr")) return;
    end = source_.is(end, "<") && source_.is(after_angles(source_, end), "(") ? after_angles(source_, end)
                                                                              : source_.skip(end);
  }
  if (!calls || !source_.is(end, ";")) return;
  source_.insert_after(equals, " ::ascsim::api::returned(");
  source_.insert_before(end, ")");
}

void CallOperands::expose(Index begin, Index end) {
  for (Index at = begin; at < end; ++at) {
    if (parameter_lists_.contains(at)) at = source_[at].partner;
    if (is_one_of(source_[at].text, {"using", "typedef", "static_assert"})) {
      while (at < end && !source_.is(at, ";")) at = source_.skip(at);
    }
    if (source_.opens(at) && !source_.is(at, "[")) copy_arguments(at);
    if (source_.is(at, "=")) hold_result(at);
    if (!has_operators_ || !is_sign(source_, at) || source_.is(at - 1, "operator") ||
        (is_sign(source_, at - 1) && source_.touches_next(at - 1)))
      continue;
    Index last = at;
    while (is_sign(source_, last + 1) && source_.touches_next(last) && !source_.is(last + 1, "*")) ++last;
    copy_operands(at, last);
  }
}

}  // namespace ascsim::rewrite
