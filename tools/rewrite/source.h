// Preprocessed C++ as a list of tokens that can be edited without moving any of them to another line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ascsim::rewrite {

/// A position in the list of tokens.
using Index = std::size_t;
inline constexpr Index kNone = SIZE_MAX;

struct Token {
  enum class Kind : std::uint8_t { word, literal, punctuation };

  std::string_view text;  // punctuation is one character, or `::` or `->`
  Kind kind = Kind::punctuation;
  bool in_system_header = false;
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  Index partner = kNone;  // of a bracket
};

/// A fault in the user's source. what() reads like a compiler's message.
class SourceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Source {
 public:
  /// `text` must outlive this.
  explicit Source(std::string_view text);

  Index size() const { return tokens_.size(); }
  /// Positions outside the list read as an empty token, so looking around needs no checks.
  const Token& operator[](Index at) const;
  bool is(Index at, std::string_view text) const { return (*this)[at].text == text; }
  bool is_word(Index at) const { return (*this)[at].kind == Token::Kind::word; }
  bool opens(Index at) const { return (*this)[at].partner != kNone && (*this)[at].partner > at; }
  bool closes(Index at) const { return (*this)[at].partner < at; }
  bool touches_next(Index at) const;
  /// The token after `at`, or after its partner if it opens a bracket.
  Index skip(Index at) const { return (opens(at) ? (*this)[at].partner : at) + 1; }
  /// The first token of the declaration or statement that holds `at`.
  Index statement_start(Index at) const;
  /// The `<` that matches the `>` at `at`, or kNone.
  Index template_open(Index at) const;

  /// The argument of a `#pragma unroll` just before `at`, with macros expanded; null if there is none.
  const std::string* unroll_before(Index at) const;
  /// Every file that a line marker names.
  const std::vector<std::string>& files() const { return files_; }

  /// No edit may hold a line break. A later insertion goes nearer to its token than an earlier one.
  void insert_before(Index at, std::string_view text);
  void insert_after(Index at, std::string_view text);
  /// After the last token, and after all that has been inserted there.
  void append(std::string_view text);
  void replace(Index at, std::string_view text);
  /// The token with its edits.
  std::string edited(Index at) const;
  void erase_with_edits(Index at);

  [[noreturn]] void fail(Index at, std::string_view message) const;

  std::string str() const;
  /// The tokens from `first` to `last` with their edits, after a line marker: the one insertion that may hold
  /// line breaks, if it goes just after `last`.
  std::string copy(Index first, Index last) const;

 private:
  class Lexer;
  struct Edit {
    std::string before, text, after;
  };
  Edit& edit(Index at);
  std::string str(std::string_view part) const;

  std::string_view text_;
  std::vector<Token> tokens_;
  std::vector<std::string> files_{"<input>"};
  std::map<Index, std::string> unrolls_;
  std::vector<std::string_view> dropped_;  // directives that the compiler must not see
  std::map<Index, Edit> edits_;
};

}  // namespace ascsim::rewrite
