// What the user's own files define, found without parsing C++.
#pragma once

#include <string_view>
#include <vector>

#include "tools/rewrite/source.h"

namespace ascsim::rewrite {

/// A declaration at namespace or class scope.
struct Declaration {
  Index begin = kNone;           // after its template head
  Index end = kNone;             // its last token
  Index name = kNone;            // of a function, if that is a plain word
  Index qualified_name = kNone;  // of a function: where its name starts
  Index parameters = kNone;      // of a function: the `(`
  Index body = kNone;            // of a function that it defines: the `{`
  std::string_view owner{};      // the class that it is a member of, or that it is
  bool in_class = false;
  bool has_c_linkage = false;
  bool is_private_to_file = false;  // a template, or in a namespace with no name
};

/// In order. A class gives one for its head, and one for each member.
std::vector<Declaration> outline(const Source& source, Index begin, Index end);

using Texts = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view text, Texts texts);
/// Such as `__aicore__`, which makes a function device code.
bool is_function_keyword(std::string_view word);
/// Whether a `(` after this word belongs to a specifier, and not to a function.
bool takes_parentheses(std::string_view word);
bool is_number_type(std::string_view word);
bool holds(const Source& source, Index begin, Index end, Texts texts);
/// Whether the head of a function, from `begin` to `end`, makes it `constexpr`.
inline bool is_constant(const Source& source, Index begin, Index end) {
  return holds(source, begin, end, {"constexpr", "consteval"});
}
/// The `,` after the parameter that starts at `at`, or `close`.
Index parameter_end(const Source& source, Index at, Index close);
/// The word before `at`, passing over template arguments; kNone if something else stands there.
Index word_before(const Source& source, Index at);

/// The `,`, `;`, `:` or closing bracket after the expression that starts at `at`.
Index expression_end(const Source& source, Index at);

/// The token after the `>` that closes the `<` at `at`.
Index after_angles(const Source& source, Index at);

}  // namespace ascsim::rewrite
