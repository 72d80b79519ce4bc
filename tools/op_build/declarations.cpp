#include "tools/op_build/declarations.h"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <utility>

namespace ascsim::tools {
namespace {

using rewrite::Index;
using rewrite::Source;

std::string spelling(const Source& source, Index first, Index end) {
  std::string text;
  for (Index at = first; at < end; ++at)
    text += std::string(source[at].text) + (source.touches_next(at) ? "" : " ");
  return text;
}

Index next(const Source& source, Index at, std::string_view text) {
  while (at < source.size() && !source.is(at, text)) ++at;
  return at;
}

/// The rewriter has made the kernel's body `{ ... ::ascsim::api::kernel_entry("name", ...`; `call` is that
/// word.
Entry entry_at(const Source& source, Index call, const std::string& scope) {
  const std::string_view quoted = source[call + 2].text;
  Entry entry{std::string(quoted.substr(1, quoted.size() - 2)), scope};
  Index body = call;
  while (!source.is(body, "{")) --body;
  Index at = source.statement_start(body);
  if (source.is(at, "template")) {
    int depth = 0;
    Index first = at + 2;
    do {
      ++at;
      depth += int{source.is(at, "<")} - int{source.is(at, ">")};
      if (depth == 0 || (depth == 1 && source.is(at, ",")))
        entry.template_parameters.push_back(spelling(source, std::exchange(first, at + 1), at));
    } while (depth > 0 && at < body);
  }
  for (; at < body && !(source.is(at, entry.name) && source.is(at + 1, "(")); ++at)
    entry.extern_c |= source.is(at, "\"C\"");
  const Index end = std::min(source[at + 1].partner, body);
  int depth = 0;
  Index first = at + 2;
  for (Index inside = at + 2; inside <= end && end != at + 2; inside = source.skip(inside)) {
    depth += int{source.is(inside, "<")} - int{source.is(inside, ">")};
    if (inside != end && (!source.is(inside, ",") || depth != 0)) continue;
    entry.parameters.emplace_back(source.is_word(inside - 1) ? source[inside - 1].text : "");
    entry.declarations.push_back(spelling(source, std::exchange(first, inside + 1), inside));
  }
  return entry;
}

}  // namespace

Declarations::Declarations(const Source& source) {
  std::vector<std::string> scopes = {"::"};
  for (Index at = 0; at < source.size(); ++at) {
    if (source.is(at, "{")) {
      const Index start =
          source.is(at - 2, "namespace") || source.is(at - 2, "::") ? source.statement_start(at) : at;
      scopes.push_back(scopes.back() + (source.is(start, "namespace") && start + 1 < at
                                            ? boost::trim_copy(spelling(source, start + 1, at)) + "::"
                                            : ""));
    }
    if (source.is(at, "}") && scopes.size() > 1) scopes.pop_back();
    if ((source.is(at, "struct") || source.is(at, "class")) && scopes.back() == "::" &&
        (source.is(at + 2, "{") || source.is(at + 2, ":"))) {
      structs.emplace(source[at + 1].text);
    }
    if (source.is(at, "kernel_entry") && source[at + 2].text.starts_with('"'))
      entries.push_back(entry_at(source, at, scopes.back()));
    if (source[at].text.starts_with("ascsim_template_parameters_"))
      template_parameters = scopes.back() + std::string(source[at].text);
    const bool is_alias = (source.is(at - 1, "using") && source.is(at + 1, "=")) ||
                          (source.is(at + 1, ";") && source.is(at - 2, "typedef"));
    if (is_alias && !source[at].in_system_header) aliases.emplace(source[at].text);
    if (source.is(at, "ascsim_default_tiling") && source.is(at - 1, "using")) {
      default_struct = spelling(source, next(source, at, "=") + 1, next(source, at, ";"));
    }
    if (source.is(at, "ascsim_keyed_tiling") && source.is(at + 1, "<")) {
      const std::string_view condition = source[next(source, at, ";") - 2].text;
      keyed_structs.emplace_back(spelling(source, at + 2, next(source, at, "*") - 1),
                                 condition.substr(1, condition.size() - 2));
    }
  }
}

}  // namespace ascsim::tools
