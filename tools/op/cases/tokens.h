// C++ as people write it, or a Python literal, as a list of tokens. Unlike the rewriter, which needs
// preprocessed text, it reads a library's files whose headers we lack, and refuses nothing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ascsim::op {

class Tokens {
 public:
  struct Token {
    enum Kind { punctuation, word, number, quoted };

    std::string_view text;
    Kind kind = punctuation;
    int line = 0;
    std::size_t partner = 0;  // of an opening bracket
  };

  /// Leaves out comments and directives. `text` must outlive this.
  explicit Tokens(std::string_view text);

  std::size_t size() const { return tokens_.size(); }
  /// Positions outside the list read as an empty token.
  const Token& operator[](std::size_t at) const;
  bool is(std::size_t at, std::string_view text) const { return (*this)[at].text == text; }
  bool is_word(std::size_t at) const { return (*this)[at].kind == Token::word; }
  /// The token after `at`, or after its partner if it opens a bracket.
  std::size_t skip(std::size_t at) const { return std::max(at, (*this)[at].partner) + 1; }
  /// Empty unless the token is a string.
  std::string unquoted(std::size_t at) const;

 private:
  std::vector<Token> tokens_;
};

}  // namespace ascsim::op
