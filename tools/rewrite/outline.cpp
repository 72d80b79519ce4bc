#include "tools/rewrite/outline.h"

#include <algorithm>
#include <set>

namespace ascsim::rewrite {
namespace {

class Outliner {
 public:
  Outliner(const Source& source, Index begin, Index end) : source_(source) {
    for (Index at = begin; at < end; ++at) {
      if (!source[at].in_system_header) users_files_.insert(source[at].file);
    }
  }

  /// `around` has what the scope gives to each declaration in it.
  void scope(Index begin, Index end, const Declaration& around) {
    for (Index at = begin; at < end;) at = declaration(at, end, around) + 1;
  }

  std::vector<Declaration> found;

 private:
  void name_function(Declaration& function, Index first) const {
    if (source_.is(first - 1, "~")) --first;
    if (const Index owner = source_.is(first - 1, "::") ? word_before(source_, first - 1) : kNone;
        owner != kNone)
      function.owner = source_[owner].text;
    while (source_.is(first - 1, "::") && word_before(source_, first - 1) != kNone)
      first = word_before(source_, first - 1);
    function.qualified_name = first;
  }

  Index class_body(Declaration head, Index key, Index brace) {
    Index name = key;
    for (Index at = key + 1; at < brace && !source_.is(at, ":") && !source_.is(at, "<");
         at = source_.skip(at)) {
      if (source_.is_word(at) && !source_.is(at, "final") && !source_.is(at + 1, "(")) name = at;
    }
    // A class with no name goes by that of its variable or typedef.
    head.owner = source_[name != key ? name : source_[brace].partner + 1].text;
    head.end = brace;
    found.push_back(head);
    scope(brace + 1, source_[brace].partner,
          {.owner = head.owner, .in_class = true, .is_private_to_file = head.is_private_to_file});
    return source_[brace].partner;
  }

  /// g++ marks what a system header's macro expands to, though it stands in the user's file.
  bool is_from_macro(Index at) const { return users_files_.contains(source_[at].file); }

  /// Returns its last token.
  Index declaration(Index at, Index end, const Declaration& around) {
    if (source_[at].in_system_header && !is_from_macro(at)) return source_.skip(at) - 1;
    if (is_one_of(source_[at].text, {"public", "protected", "private"})) return at + 1;
    Declaration made = around;
    while (source_.is(at, "template") && source_.is(at + 1, "<")) {
      at = after_angles(source_, at + 1);
      made.is_private_to_file = true;
    }
    made.begin = at;
    Index key = kNone;
    bool is_namespace = false;
    bool is_value = false;
    bool in_initialisers = false;
    for (; at < end && !source_.is(at, ";"); at = source_.skip(at)) {
      const std::string_view text = source_[at].text;
      const bool in_head = made.parameters == kNone && !is_value;
      made.has_c_linkage |= text == "\"C\"";
      is_namespace |= text == "namespace";
      is_value |= text == "=" || text == "enum";
      in_initialisers |= text == ":" && made.parameters != kNone;
      if (in_head && key == kNone && is_one_of(text, {"struct", "class", "union"})) key = at;
      if (in_head && text == "<") at = after_angles(source_, at) - 1;
      if (in_head && text == "operator") {
        name_function(made, at);
        for (at += 2; at < end && !source_.is(at, "(");) ++at;
        made.parameters = at;
      } else if (in_head && text == "(" && !takes_parentheses(source_[at - 1].text)) {
        made.parameters = at;
        made.name = word_before(source_, at);
        made.qualified_name = made.begin;
        if (made.name != kNone) name_function(made, made.name);
      }
      if (text != "{" || !source_.opens(at) || is_value) continue;

      if (is_namespace || (source_[at - 1].kind == Token::Kind::literal && source_.is(at - 2, "extern"))) {
        scope(at + 1, source_[at].partner,
              {.has_c_linkage = made.has_c_linkage,
               .is_private_to_file = around.is_private_to_file || source_.is(at - 1, "namespace")});
        return source_[at].partner;
      }
      if (made.parameters == kNone && key != kNone) return class_body(made, key, at);
      if (made.parameters == kNone || (in_initialisers && word_before(source_, at) != kNone)) continue;
      if (source_.opens(made.parameters)) made.body = at;
      at = source_[at].partner;
      break;
    }
    made.end = std::min(at, end - 1);
    found.push_back(made);
    return at;
  }

  const Source& source_;
  std::set<std::uint32_t> users_files_;
};

}  // namespace

std::vector<Declaration> outline(const Source& source, Index begin, Index end) {
  Outliner outliner(source, begin, end);
  outliner.scope(begin, end, {});
  return outliner.found;
}

bool is_one_of(std::string_view text, Texts texts) { return std::ranges::find(texts, text) != texts.end(); }

bool is_function_keyword(std::string_view word) {
  return word.starts_with("__") && is_one_of(word, {"__aicore__", "__global__", "__simd_vf__",
                                                    "__simd_callee__", "__simt_vf__", "__simt_callee__"});
}

bool takes_parentheses(std::string_view word) {
  return is_one_of(word, {"__attribute__", "decltype", "alignas", "__mix__", "__schedmode__",
                          "__launch_bounds__", "__maxnreg__"});
}

bool is_number_type(std::string_view word) {
  return is_one_of(word, {"const", "signed", "unsigned", "bool", "char", "short", "int", "long", "float",
                          "double"}) ||
         ((word.starts_with("int") || word.starts_with("uint") || word == "size_t") && word.ends_with("_t"));
}

bool holds(const Source& source, Index begin, Index end, Texts texts) {
  for (Index at = begin; at < end; ++at) {
    if (is_one_of(source[at].text, texts)) return true;
  }
  return false;
}

Index parameter_end(const Source& source, Index at, Index close) {
  while (at < close && !source.is(at, ","))
    at = source.is(at, "<") ? after_angles(source, at) : source.skip(at);
  return std::min(at, close);
}

Index word_before(const Source& source, Index at) {
  const Index before = source.is(at - 1, ">") ? source.template_open(at - 1) - 1 : at - 1;
  return source.is_word(before) ? before : kNone;
}

Index expression_end(const Source& source, Index at) {
  int unanswered = 0;  // the `?` of conditionals within it
  while (at < source.size() && !source.closes(at) && !source.is(at, ";")) {
    if (source.is(at, "?")) ++unanswered;
    if ((source.is(at, ":") && unanswered-- == 0) || (source.is(at, ",") && unanswered == 0)) break;
    const Index after = source.is(at, "<") ? after_angles(source, at) : at;
    const bool is_template = after != at && source.is(after - 1, ">") && !source.is_word(after) &&
                             source[after].kind != Token::Kind::literal &&
                             !holds(source, at, after, {"?", ":"});
    at = is_template ? after : source.skip(at);
  }
  return at;
}

Index after_angles(const Source& source, Index at) {
  for (int depth = 0; at < source.size() && !source.is(at, ";") && !source.closes(at); at = source.skip(at)) {
    if (source.is(at, "<")) ++depth;
    if (source.is(at, ">") && --depth == 0) return at + 1;
  }
  return at;
}

}  // namespace ascsim::rewrite
