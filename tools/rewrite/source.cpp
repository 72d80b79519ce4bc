#include "tools/rewrite/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

namespace ascsim::rewrite {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v'; }
bool is_word_char(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         c == '\\' || static_cast<unsigned char>(c) >= 0x80;
}

/// Removes the leading run of characters that `accept` takes, and returns it.
std::string_view take(std::string_view& text, bool (*accept)(char)) {
  const std::string_view run = text.substr(0, std::ranges::find_if_not(text, accept) - text.begin());
  text.remove_prefix(run.size());
  return run;
}

std::string_view take_word(std::string_view& text) {
  take(text, is_blank);
  return take(text, is_word_char);
}

/// The file name of a line marker; `text` starts after the opening quote.
std::string unquote(std::string_view text) {
  std::string name;
  for (std::size_t i = 0; i < text.size() && text[i] != '"'; ++i) {
    if (text[i] != '\\' || ++i == text.size()) {
      name += text[std::min(i, text.size() - 1)];
    } else if (is_digit(text[i])) {
      unsigned code = 0;
      const std::string_view digits = text.substr(i, 3);
      std::from_chars(digits.data(), digits.data() + digits.size(), code, 8);
      name += static_cast<char>(code);
      i += digits.size() - 1;
    } else {
      name += text[i] == 'n' ? '\n' : text[i] == 't' ? '\t' : text[i];
    }
  }
  return name;
}

}  // namespace

class Source::Lexer {
 public:
  explicit Lexer(Source& source) : source_(source), text_(source.text_) {}

  void run() {
    bool line_start = true;
    while (at_ < text_.size()) {
      const char c = text_[at_];
      if (c == '\n') {
        ++at_;
        ++line_;
        line_start = true;
      } else if (is_blank(c)) {
        ++at_;
      } else if (c == '#' && line_start) {
        directive();
      } else {
        token();
        line_start = false;
      }
    }
  }

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

  void directive() {
    const std::string_view whole = text_.substr(at_, text_.find('\n', at_) - at_);
    at_ += whole.size();
    std::string_view rest = whole.substr(1);
    const std::string_view name = take_word(rest);
    if (!name.empty() && is_digit(name.front())) {
      line_marker(name, rest);
    } else if (name == "define" || name == "undef") {
      const std::string_view macro = take_word(rest);
      macros_.erase(macro);
      if (name == "define" && !rest.starts_with('(')) macros_[macro] = rest;
      source_.dropped_.push_back(whole);
    } else if (name == "pragma") {
      const std::string_view pragma = take_word(rest);
      if (pragma != "unroll" && pragma != "nounroll") return;
      take(rest, is_blank);
      source_.unrolls_[source_.size()] = pragma == "unroll" ? expand(rest) : "1";
      source_.dropped_.push_back(whole);
    }
  }

  void line_marker(std::string_view number, std::string_view rest) {
    std::from_chars(number.data(), number.data() + number.size(), line_);
    --line_;  // the marker's own line break is still to come
    take(rest, is_blank);
    if (!rest.starts_with('"')) return;
    const auto [entry, is_new] = file_numbers_.try_emplace(unquote(rest.substr(1)), source_.files_.size());
    if (is_new) source_.files_.push_back(entry->first);
    file_ = entry->second;
    in_system_header_ = rest.find('3', rest.rfind('"')) != std::string_view::npos;
  }

  /// g++ leaves macros alone in a pragma that it does not know.
  std::string expand(std::string_view text) const {
    int budget = 64;
    return expand(text, budget);
  }

  std::string expand(std::string_view text, int& budget) const {
    std::string result;
    while (!text.empty()) {
      const std::string_view word = take(text, is_word_char);
      const auto macro = macros_.find(word);
      if (word.empty()) {
        result += text.front();
        text.remove_prefix(1);
      } else if (macro != macros_.end() && budget-- > 0) {
        result += expand(macro->second, budget);
      } else {
        result += word;
      }
    }
    return result;
  }

  void token() {
    const std::size_t begin = at_;
    Token token{.in_system_header = in_system_header_, .file = file_, .line = line_};
    if (is_digit(peek())) {
      // A quote between digits is a separator.
      while (is_word_char(peek()) || peek() == '.' || (peek() == '\'' && is_word_char(peek(1)))) ++at_;
      token.kind = Token::Kind::literal;
    } else if (is_word_char(peek())) {
      while (is_word_char(peek())) ++at_;
      const std::string_view word = text_.substr(begin, at_ - begin);
      const bool raw =
          peek() == '"' && (word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R");
      if (raw) raw_string();
      token.kind = raw ? Token::Kind::literal : Token::Kind::word;
    } else if (peek() == '"' || peek() == '\'') {
      quoted();
      token.kind = Token::Kind::literal;
    } else {
      const std::string_view pair = text_.substr(at_, 2);
      at_ += pair == "::" || pair == "->" ? 2 : 1;
    }
    token.text = text_.substr(begin, at_ - begin);
    source_.tokens_.push_back(token);
    if (token.kind == Token::Kind::punctuation) pair_bracket();
  }

  void quoted() {
    const char quote = text_[at_++];
    while (at_ < text_.size() && peek() != '\n') {
      const char c = text_[at_++];
      if (c == quote) return;
      if (c == '\\' && at_ < text_.size() && peek() != '\n') ++at_;
    }
  }

  void raw_string() {
    constexpr std::size_t kLongestDelimiter = 16;
    const std::string_view head = text_.substr(at_ + 1, kLongestDelimiter + 1);
    const std::string closing = fmt::format("){}\"", head.substr(0, head.find('(')));
    const std::size_t found = text_.find(closing, at_);
    const std::size_t end = found == std::string_view::npos ? text_.size() : found + closing.size();
    line_ += std::ranges::count(text_.substr(at_, end - at_), '\n');
    at_ = end;
  }

  /// A bracket that does not match gets no partner; the compiler will report it.
  void pair_bracket() {
    constexpr std::string_view kOpening = "([{";
    constexpr std::string_view kClosing = ")]}";
    auto& tokens = source_.tokens_;
    const char c = tokens.back().text.front();
    if (kOpening.find(c) != std::string_view::npos) open_.push_back(tokens.size() - 1);
    const std::size_t kind = kClosing.find(c);
    if (kind == std::string_view::npos || open_.empty()) return;
    if (tokens[open_.back()].text.front() != kOpening[kind]) return;
    tokens.back().partner = open_.back();
    tokens[open_.back()].partner = tokens.size() - 1;
    open_.pop_back();
  }

  Source& source_;
  const std::string_view text_;
  std::size_t at_ = 0;
  bool in_system_header_ = false;
  std::uint32_t file_ = 0;
  std::uint32_t line_ = 1;
  std::vector<Index> open_;
  std::unordered_map<std::string, std::uint32_t> file_numbers_;
  std::unordered_map<std::string_view, std::string_view> macros_;
};

Source::Source(std::string_view text) : text_(text) { Lexer(*this).run(); }

const Token& Source::operator[](Index at) const {
  static const Token kEmpty;
  return at < tokens_.size() ? tokens_[at] : kEmpty;
}

bool Source::touches_next(Index at) const {
  return at + 1 < size() && tokens_[at].text.data() + tokens_[at].text.size() == (*this)[at + 1].text.data();
}

Index Source::statement_start(Index at) const {
  while (at > 0 && !is(at - 1, ";") && !is(at - 1, "}") && !is(at - 1, ":") && !opens(at - 1)) {
    at = closes(at - 1) ? (*this)[at - 1].partner : at - 1;
  }
  return at;
}

Index Source::template_open(Index at) const {
  for (int depth = 0; at < size() && !is(at, ";") && !opens(at); --at) {
    if (is(at, ">")) ++depth;
    if (is(at, "<") && --depth == 0) return at;
    if (closes(at)) at = (*this)[at].partner;
  }
  return kNone;
}

const std::string* Source::unroll_before(Index at) const {
  const auto found = unrolls_.find(at);
  return found == unrolls_.end() ? nullptr : &found->second;
}

Source::Edit& Source::edit(Index at) {
  return edits_.try_emplace(at, Edit{.text = std::string(tokens_.at(at).text)}).first->second;
}

void Source::insert_before(Index at, std::string_view text) { edit(at).before += text; }
void Source::insert_after(Index at, std::string_view text) { edit(at).after.insert(0, text); }
void Source::append(std::string_view text) { edit(size() - 1).after += text; }
void Source::replace(Index at, std::string_view text) { edit(at).text = text; }
void Source::erase_with_edits(Index at) { edit(at) = {}; }

std::string Source::edited(Index at) const {
  const auto found = edits_.find(at);
  if (found == edits_.end()) return std::string((*this)[at].text);
  return found->second.before + found->second.text + found->second.after;
}

void Source::fail(Index at, std::string_view message) const {
  throw SourceError(fmt::format("{}:{}: error: {}", files_[(*this)[at].file], (*this)[at].line, message));
}

std::string Source::str() const { return str(text_); }

std::string Source::copy(Index first, Index last) const {
  const std::string_view part(tokens_[first].text.begin(), tokens_[last].text.end());
  return fmt::format("\n# {}\n{}", tokens_[first].line, str(part));
}

std::string Source::str(std::string_view part) const {
  std::string result;
  result.reserve(part.size());
  const char* copied = part.data();
  auto dropped = std::ranges::find_if(dropped_, [&](std::string_view line) { return line.data() >= copied; });
  const auto copy_up_to = [&](const char* end) {
    for (; dropped != dropped_.end() && dropped->data() < end; ++dropped) {
      result.append(copied, dropped->data());
      copied = dropped->data() + dropped->size();
    }
    result.append(copied, end);
  };
  for (const auto& entry : edits_) {
    const std::string_view original = tokens_[entry.first].text;
    if (original.data() < part.data() || original.data() >= part.data() + part.size()) continue;
    copy_up_to(original.data());
    result += edited(entry.first);
    copied = original.data() + original.size();
  }
  copy_up_to(part.data() + part.size());
  return result;
}

}  // namespace ascsim::rewrite
