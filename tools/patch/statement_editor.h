// Finds statements in a source file as the user wrote it, and edits around them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/advise/source_edit.h"
#include "tools/rewrite/source.h"

namespace ascsim::tools {

/// Keeps the file's line ends, indentation and comments. Positions always refer to the original text.
class StatementEditor {
 public:
  explicit StatementEditor(std::string text);
  StatementEditor(const StatementEditor&) = delete;
  StatementEditor& operator=(const StatementEditor&) = delete;

  /// Returns false, and changes nothing, if there is no statement there that it is sure of.
  bool apply(advise::SourceEdit::Action action, const advise::SourcePlace& place,
             const std::vector<std::string>& statements);

  std::string str() const;

 private:
  using Index = rewrite::Index;

  struct Statement {
    enum class Kind : std::uint8_t { simple, block, branch, loop };
    Kind kind;
    Index begin;
    Index end;  // one past its last token
  };
  using Path = std::vector<Statement>;  // outermost first

  struct Splice {
    std::size_t begin;
    std::size_t end;
    std::string text;
    bool operator==(const Splice&) const = default;
  };

  Index parse(Index at, Index target, Path& path) const;
  Path path_to(Index token) const;
  std::optional<Path> find(const advise::SourcePlace& place, bool must_be_sure) const;
  bool mentions(const Statement& statement, const std::string& word) const;
  bool in_vector_function(const Path& path) const;

  std::size_t offset(Index token) const { return tokens_[token].text.data() - code_.data(); }
  std::size_t end_offset(const Statement& statement) const;
  std::size_t line_start(std::size_t at) const;
  std::string separator(std::size_t statement_start) const;
  void insert(const Path& path, bool after, const std::vector<std::string>& statements);
  bool replace(Path path, const std::vector<std::string>& statements);
  void add(Splice splice);

  const std::string text_;
  const std::string code_;  // the same, with comments and directives blanked
  const rewrite::Source tokens_;
  std::vector<Splice> splices_;
};

}  // namespace ascsim::tools
