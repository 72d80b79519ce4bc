#include "tools/driver/second_try.h"

#include <algorithm>
#include <regex>

#include "tools/driver/diagnostics.h"
#include "tools/driver/installation.h"
#include "tools/driver/missing_names.h"
#include "tools/driver/user_macros.h"

namespace ascsim::tools {
namespace {

/// The vendor's `half` is built in. Ours is a class that converts both ways, so `c ? h : 0.0f` is ambiguous.
bool mixes_narrow_operands(const CompilerError& error) {
  const bool is_conditional = error.text.find("operands to '?:'") != std::string::npos ||
                              error.text.find("conditional expression is ambiguous") != std::string::npos;
  return is_conditional && (error.text.find("half'") != std::string::npos ||
                            error.text.find("bfloat16_t'") != std::string::npos);
}

/// `ReduceSum<float>(tensor, ...)` without its namespace. clang always looks in the namespaces of the
/// arguments; g++ does so from C++20 on.
bool calls_template_by_arguments(const CompilerError& error) {
  const std::size_t end = error.text.find("' was not declared in this scope");
  if (end == std::string::npos) return false;
  const std::size_t begin = error.text.find('\'') + 1;
  return source_line(error.file, error.line).find(error.text.substr(begin, end - begin) + '<') !=
         std::string::npos;
}

/// The vendor's compiler keeps a host function apart from an `__aicore__` one of the same signature.
std::optional<std::string> redefined_function(const CompilerError& error) {
  if (!error.text.starts_with("error: redefinition of '")) return std::nullopt;
  const std::size_t end = std::min(error.text.find('('), error.text.rfind('\''));
  const std::size_t begin = error.text.find_last_of(" ':*&", end - 1) + 1;
  return error.text.substr(begin, end - begin);
}

/// `#define T float` breaks a header of ours that comes later and has a parameter called `T`.
bool breaks_our_header(const CompilerError& error) {
  return is_syntax_error(error) && error.file.starts_with(home_folder().string());
}

/// See ascsim/open_assert.h.
bool asserts_unqualified_name(const CompilerError& error) {
  static const std::regex kAssertion(R"(\b(ASSERT|ASSERT_MSG|ASCENDC_ASSERT)\s*\()");
  return is_missing_name(error.text) && std::regex_search(source_line(error.file, error.line), kAssertion);
}

}  // namespace

bool adapt_to_errors(BuildOptions& options, const std::string& log) {
  bool changed = false;
  for (const CompilerError& error : errors_in(log)) {
    if (mixes_narrow_operands(error))
      changed |= options.mixed_conditionals.emplace(error.file, error.line).second;
    if (const auto name = redefined_function(error)) changed |= options.twins.insert(*name).second;
    if (breaks_our_header(error)) {
      for (const std::string& header : our_headers_in(log))
        changed |= options.early_headers.insert(header).second;
    }
    if (asserts_unqualified_name(error))
      changed |= options.early_headers.insert("ascsim/open_assert.h").second;
    if (options.standard.ends_with("++17") && calls_template_by_arguments(error)) {
      options.standard = "gnu++20";
      changed = true;
    }
  }
  if (options.compiler.empty() && only_clang_accepts(log) && is_on_path("clang++")) {
    options.compiler = "clang++";
    changed = true;
  }
  return changed;
}

bool only_clang_accepts(std::string_view log) {
  constexpr std::string_view kErrors[] = {"explicit specialization in non-namespace scope",
                                          "changes meaning of",
                                          "cannot bind packed field",
                                          "designator order for field",
                                          "non-trivial designated initializers",
                                          "error: duplicate 'const'",
                                          "error: duplicate 'inline'"};
  return std::ranges::any_of(
      kErrors, [&](std::string_view error) { return log.find(error) != std::string_view::npos; });
}

}  // namespace ascsim::tools
