// `c ? h : 0.0f`, where one operand is a narrow number.
#include "tools/rewrite/passes.h"

namespace ascsim::rewrite {

void widen_conditionals(Source& source, const Lines& lines) {
  if (lines.empty()) return;
  for (Index at = 0; at < source.size(); ++at) {
    if (!source.is(at, "?") || !lines.contains({source.files()[source[at].file], source[at].line})) continue;
    const Index colon = expression_end(source, at + 1);
    if (colon == at + 1 || !source.is(colon, ":")) continue;
    for (const Index before : {at, colon}) {
      source.insert_after(before, " ::ascsim::numbers::widened(");
      source.insert_before(expression_end(source, before + 1), ")");
    }
  }
}

}  // namespace ascsim::rewrite
