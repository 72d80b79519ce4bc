#include "tools/patch/statement_editor.h"

#include <algorithm>
#include <string_view>

namespace ascsim::tools {
namespace {

using Action = advise::SourceEdit::Action;
constexpr auto npos = std::string::npos;
constexpr const char* kBlanks = " \t\r";

/// The end of the line at `at`, with any lines that a backslash joins to it.
std::size_t logical_line_end(const std::string& text, std::size_t at) {
  for (at = text.find('\n', at); at != npos; at = text.find('\n', at + 1)) {
    if (text[text.find_last_not_of('\r', at - 1)] != '\\') return at;
  }
  return text.size();
}

std::string blank_comments_and_directives(std::string text) {
  const auto blank = [&](std::size_t begin, std::size_t end) {
    std::replace_if(
        &text[begin], &text[end], [](char c) { return c != '\n'; }, ' ');
    return end;
  };
  bool line_start = true;
  for (std::size_t at = text.starts_with("\xEF\xBB\xBF") ? blank(0, 3) : 0; at < text.size();) {
    const std::string_view rest = std::string_view(text).substr(at);
    if (rest.starts_with("//") || (line_start && rest[0] == '#')) {
      at = blank(at, logical_line_end(text, at));
    } else if (rest.starts_with("/*")) {
      at = blank(at, std::min(text.find("*/", at + 2), text.size() - 2) + 2);
    } else if (rest[0] == '"' || rest.starts_with("'\"'")) {
      const char quote = text[at++];
      while (at < text.size() && text[at] != quote && text[at] != '\n') at += text[at] == '\\' ? 2 : 1;
      ++at;
    } else {
      line_start = rest[0] == '\n' || (line_start && std::string_view(kBlanks).find(rest[0]) != npos);
      ++at;
    }
  }
  return text;
}

std::string joined(const std::vector<std::string>& statements, const std::string& between) {
  std::string text;
  for (const std::string& statement : statements) text += (text.empty() ? "" : between) + statement;
  return text;
}

}  // namespace

StatementEditor::StatementEditor(std::string text)
    : text_(std::move(text)), code_(blank_comments_and_directives(text_)), tokens_(code_) {}

/// Returns the end of the statement at `at`. If it holds `target`, adds it and what inside it does to `path`.
StatementEditor::Index StatementEditor::parse(Index at, Index target, Path& path) const {
  using Kind = Statement::Kind;
  const auto is = [&](std::string_view word) { return tokens_.is(at, word); };
  const auto outer = static_cast<std::ptrdiff_t>(path.size());
  Statement statement{Kind::simple, at, at + 1};
  Index& end = statement.end;
  if (is("{") && tokens_.opens(at)) {
    statement.kind = Kind::block;
    const Index close = tokens_[at].partner;
    for (Index inner = at + 1; inner < close && inner <= target && target < close;)
      inner = parse(inner, target, path);
    end = close + 1;
  } else if (is("if") || is("switch") || is("for") || is("while")) {
    statement.kind = is("for") || is("while") ? Kind::loop : Kind::branch;
    // `if constexpr (...)`, and `if ASCEND_IS_AIV`, whose macro holds the parentheses.
    Index head = tokens_.is(at + 1, "constexpr") ? at + 2 : at + 1;
    end = parse(tokens_.skip(head), target, path);
    if (is("if") && tokens_.is(end, "else")) end = parse(end + 1, target, path);
  } else if (is("do")) {
    statement.kind = Kind::loop;
    end = tokens_.skip(parse(at + 1, target, path) + 1) + 1;
  } else if (is("__VEC_SCOPE__")) {
    statement.kind = Kind::branch;
    end = parse(at + 1, target, path);
  } else if (is("case") || is("default")) {
    while (end < tokens_.size() && !tokens_.is(end - 1, ":")) ++end;
  } else {
    for (end = at; end < tokens_.size() && !tokens_.is(end, ";") && !tokens_.closes(end);
         end = tokens_.skip(end)) {
      // The body of a lambda, perhaps among the arguments of a call.
      for (Index inner = end; inner < target && target < tokens_.skip(end); ++inner) {
        const bool body =
            tokens_.is(inner, "{") && (tokens_.is(inner - 1, ")") || tokens_.is(inner - 1, "]"));
        if (body && target < tokens_.skip(inner)) inner = parse(inner, target, path);
      }
    }
    end = std::max(at + 1, tokens_.is(end, ";") ? end + 1 : end);
  }
  if (at <= target && target < end) path.insert(path.begin() + outer, statement);
  return end;
}

StatementEditor::Path StatementEditor::path_to(Index token) const {
  Path path;
  for (Index at = 0; at < token && path.empty(); ++at) {
    Index before = at - 1;
    while (tokens_.is(before, "const") || tokens_.is(before, "noexcept") || tokens_.is(before, "override"))
      --before;
    if (tokens_.is(at, "{") && tokens_.is(before, ")") && token < tokens_.skip(at)) parse(at, token, path);
  }
  return path;
}

bool StatementEditor::mentions(const Statement& statement, const std::string& word) const {
  for (Index at = statement.begin; at < statement.end; ++at) {
    if (tokens_.is(at, word)) return true;
  }
  return false;
}

std::optional<StatementEditor::Path> StatementEditor::find(const advise::SourcePlace& place,
                                                           bool must_be_sure) const {
  std::size_t begin = 0;
  for (int line = 1; line < place.line && begin < code_.size(); ++line)
    begin = std::min(code_.find('\n', begin), code_.size()) + 1;
  const std::size_t end = code_.find('\n', begin);

  std::vector<Path> candidates;
  for (Index at = 0; at < tokens_.size() && offset(at) < end; ++at) {
    if (offset(at) < begin || !tokens_.is_word(at)) continue;
    Path path = path_to(at);
    const bool usable = path.size() > 1 && (!must_be_sure || path.back().kind == Statement::Kind::simple);
    if (usable && (candidates.empty() || candidates.back().back().begin != path.back().begin))
      candidates.push_back(std::move(path));
  }
  for (const std::string& word : place.words) {
    const auto lacks = [&](const Path& path) { return !mentions(path.back(), word); };
    if (!std::ranges::all_of(candidates, lacks)) std::erase_if(candidates, lacks);
  }
  if (candidates.empty() || (must_be_sure && candidates.size() > 1)) return std::nullopt;
  // `if (c) Add(...);` mentions the call twice over: take the statement itself.
  const auto simple = std::ranges::find_if(candidates, [&](const Path& path) {
    return path.back().kind == Statement::Kind::simple && mentions(path.back(), place.words.front());
  });
  return simple != candidates.end() ? *simple : candidates.front();
}

bool StatementEditor::in_vector_function(const Path& path) const {
  const Index body = path.front().begin;
  const auto is_scope = [&](const Statement& outer) { return tokens_.is(outer.begin, "__VEC_SCOPE__"); };
  const Statement head{Statement::Kind::simple, tokens_.statement_start(body - 1), body};
  return mentions(head, "__simd_vf__") || mentions(head, "__simd_callee__") ||
         std::any_of(path.begin(), path.end() - 1, is_scope);
}

std::size_t StatementEditor::end_offset(const Statement& statement) const {
  return offset(statement.end - 1) + tokens_[statement.end - 1].text.size();
}

std::size_t StatementEditor::line_start(std::size_t at) const {
  return at == 0 ? 0 : text_.rfind('\n', at - 1) + 1;
}

/// A line break with the statement's indentation if it begins its line, and otherwise a space.
std::string StatementEditor::separator(std::size_t statement_start) const {
  const std::size_t line = line_start(statement_start);
  if (text_.find_first_not_of(kBlanks, line) != statement_start) return " ";
  return (line > 1 && text_[line - 2] == '\r' ? "\r\n" : "\n") + text_.substr(line, statement_start - line);
}

void StatementEditor::add(Splice splice) {
  if (std::ranges::count(splices_, splice) == 0) splices_.push_back(std::move(splice));
}

void StatementEditor::insert(const Path& path, bool after, const std::vector<std::string>& statements) {
  std::size_t begin = offset(path.back().begin);
  std::size_t end = end_offset(path.back());
  const std::string between = separator(begin);
  // `#pragma unroll` must stay next to its loop.
  std::string indent;
  if (const std::size_t above = line_start(line_start(begin) - 1);
      between != " " && text_.compare(text_.find_first_not_of(kBlanks, above), 7, "#pragma") == 0) {
    begin = above;
    indent = between.substr(between.find('\n') + 1);
  }
  const bool needs_braces = path[path.size() - 2].kind != Statement::Kind::block;
  if (needs_braces) add({begin, begin, "{" + between});
  if (after) {
    const std::size_t line_end = std::min(text_.find_first_of("\r\n", end), text_.size());
    if (between != " " && !needs_braces && code_.find_first_not_of(kBlanks, end) >= line_end) end = line_end;
    add({end, end, between + joined(statements, between)});
  } else {
    add({begin, begin,
         indent + joined(statements, between) + between.substr(0, between.size() - indent.size())});
  }
  if (needs_braces) add({end, end, between + "}"});
}

bool StatementEditor::replace(Path path, const std::vector<std::string>& statements) {
  using Kind = Statement::Kind;
  // Only a plain call can go: a declaration or an assignment would take something else with it.
  const Statement call = path.back();
  for (Index at = call.begin; at < call.end; at = tokens_.skip(at)) {
    if (tokens_.is(at, "=") || tokens_.is(at, "return") || (tokens_.is_word(at) && tokens_.is_word(at + 1)))
      return false;
  }
  const Statement& parent = path[path.size() - 2];
  const auto is_pure = [&](Index open) {
    const std::string_view condition =
        std::string_view(code_).substr(offset(open), offset(tokens_.skip(open)) - offset(open));
    return condition.find("++") == npos && condition.find("--") == npos && condition.find('(', 1) == npos;
  };
  if (statements.empty() && tokens_.is(parent.begin, "if") && !mentions(parent, "else") &&
      is_pure(parent.begin + 1))
    path.pop_back();

  std::size_t begin = offset(path.back().begin);
  std::size_t end = end_offset(path.back());
  std::string text = joined(statements, separator(begin));
  if (path[path.size() - 2].kind != Kind::block && statements.size() != 1)
    text = "{ " + joined(statements, " ") + " }";
  if (text.empty()) end = std::min(text_.find_first_not_of(" \t", end), text_.size());
  add({begin, end, text});
  return true;
}

bool StatementEditor::apply(Action action, const advise::SourcePlace& place,
                            const std::vector<std::string>& statements) {
  std::optional<Path> path = find(place, action == Action::replace);
  if (!path) return false;
  if (action == Action::replace) return replace(*path, statements);
  if (action != Action::insert_before) {
    while (!path->empty() && path->back().kind != Statement::Kind::loop) path->pop_back();
    if (path->empty()) return false;
  }
  const bool is_local_barrier = statements.front().find("LocalMemBar") != npos;
  if (!is_local_barrier && in_vector_function(*path)) return false;
  insert(*path, action == Action::insert_after_loop, statements);
  return true;
}

std::string StatementEditor::str() const {
  std::vector<Splice> splices = splices_;
  std::ranges::stable_sort(splices, {},
                           [](const Splice& splice) { return std::pair(splice.begin, splice.end); });
  std::string result;
  std::size_t done = 0;
  for (auto splice = splices.begin(); splice != splices.end(); ++splice) {
    if (splice->begin < done) continue;
    result += text_.substr(done, splice->begin - done) + splice->text;
    done = splice->end;
    if (!splice->text.empty()) continue;
    // A line that is left with nothing, or only the comment on what it held, goes too.
    const std::size_t line = result.rfind('\n') + 1;
    const std::size_t line_end = std::min(text_.find('\n', done), text_.size() - 1);
    const bool rest_is_empty =
        text_.find_first_not_of(kBlanks, done) >= line_end || text_.compare(done, 2, "//") == 0;
    const bool more_on_line = splice + 1 != splices.end() && (splice + 1)->begin <= line_end;
    if (result.find_first_not_of(kBlanks, line) != npos || !rest_is_empty || more_on_line) continue;
    result.erase(line);
    done = line_end + 1;
  }
  return result + text_.substr(done);
}

}  // namespace ascsim::tools
