#include "tools/op/cases/tokens.h"

#include <algorithm>

namespace ascsim::op {
namespace {

using Token = Tokens::Token;
constexpr std::size_t kNone = std::string_view::npos;

bool is_letter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t through(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t at = text.find(end, from);
  return at == kNone ? text.size() : at + end.size();
}

/// The length of the blank, comment or directive that `rest` starts with, or 0.
std::size_t ignored(std::string_view rest) {
  if (rest.starts_with("//")) return through(rest, "\n", 0);
  if (rest.starts_with("/*")) return through(rest, "*/", 2);
  if (rest[0] != '#') return static_cast<unsigned char>(rest[0]) <= ' ' || (rest[0] & 0x80) != 0 ? 1 : 0;
  std::size_t end = through(rest, "\n", 0);
  while (end < rest.size() && rest[rest.find_last_not_of("\r\n", end - 1)] == '\\')
    end = through(rest, "\n", end);
  return end;
}

Token first_token(std::string_view rest) {
  std::size_t end = 1;
  if (rest.starts_with("R\"(")) return {rest.substr(1, through(rest, ")\"", 0) - 1), Token::quoted};
  if (rest[0] == '"' || rest[0] == '\'') {
    while (end < rest.size() && rest[end] != rest[0] && rest[end] != '\n') end += rest[end] == '\\' ? 2 : 1;
    return {rest.substr(0, end + 1), Token::quoted};
  }
  if (is_digit(rest[0]) || (rest.size() > 1 && rest[0] == '.' && is_digit(rest[1]))) {
    const auto in_exponent = [&] {
      return (rest[end] == '-' || rest[end] == '+') && (rest[end - 1] | 0x20) == 'e';
    };
    while (end < rest.size() && (is_letter(rest[end]) || rest[end] == '.' || in_exponent())) ++end;
    return {rest.substr(0, end), Token::number};
  }
  if (is_letter(rest[0])) return {{rest.begin(), std::ranges::find_if_not(rest, is_letter)}, Token::word};
  return {rest.substr(0, rest.starts_with("::") || rest.starts_with("->") || rest.starts_with("==") ? 2 : 1)};
}

}  // namespace

Tokens::Tokens(std::string_view text) {
  std::vector<std::size_t> open;
  for (int line = 1; !text.empty();) {
    std::size_t length = ignored(text);
    if (length == 0) {
      Token& token = tokens_.emplace_back(first_token(text));
      token.line = line;
      length = token.text.end() - text.begin();
      if (token.text == "(" || token.text == "[" || token.text == "{") open.push_back(size() - 1);
      if ((token.text == ")" || token.text == "]" || token.text == "}") && !open.empty()) {
        tokens_[open.back()].partner = size() - 1;
        open.pop_back();
      }
    }
    line += static_cast<int>(std::count(text.begin(), text.begin() + length, '\n'));
    text.remove_prefix(length);
  }
}

const Token& Tokens::operator[](std::size_t at) const {
  static const Token kEmpty;
  return at < size() ? tokens_[at] : kEmpty;
}

std::string Tokens::unquoted(std::size_t at) const {
  const Token& token = (*this)[at];
  return token.kind == Token::quoted ? std::string(token.text.substr(1, token.text.size() - 2)) : "";
}

}  // namespace ascsim::op
