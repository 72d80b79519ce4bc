// `c ? h : 0.0f`, where one operand is a narrow number.
#include "tools/rewrite/passes.h"

namespace ascsim::rewrite {
namespace {

/// The token after the operand that starts at `at`.
Index operand_end(const Source& source, Index at) {
  int unanswered = 0;  // the `?` of nested conditionals
  for (; at < source.size() && !source.closes(at) && !source.is(at, ";"); at = source.skip(at)) {
    if (source.is(at, "?")) ++unanswered;
    if (source.is(at, ":") && unanswered-- == 0) break;
    if (source.is(at, ",") && unanswered == 0) break;
  }
  return at;
}

}  // namespace

void widen_conditionals(Source& source, const Lines& lines) {
  if (lines.empty()) return;
  for (Index at = 0; at < source.size(); ++at) {
    if (!source.is(at, "?") || !lines.contains({source.files()[source[at].file], source[at].line})) continue;
    const Index colon = operand_end(source, at + 1);
    if (colon == at + 1 || !source.is(colon, ":")) continue;
    for (const Index before : {at, colon}) {
      source.insert_after(before, " ::ascsim::numbers::widened(");
      source.insert_before(operand_end(source, before + 1), ")");
    }
  }
}

}  // namespace ascsim::rewrite
