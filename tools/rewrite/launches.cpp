// The launch syntax.
#include "tools/rewrite/passes.h"

namespace ascsim::rewrite {
namespace {

/// The first `>` of the `>>>`. Nested templates can end in `>>>(` too, but only earlier.
Index config_end(const Source& source, Index open) {
  Index end = kNone;
  for (Index at = open + 3;
       at < source.size() && !source.is(at, ";") && !source.closes(at) && !opens_config(source, at);
       at = source.skip(at)) {
    if (source.is(at, ">") && source.is(at + 1, ">") && source.is(at + 2, ">") && source.is(at + 3, "("))
      end = at;
  }
  return end;
}

bool is_name(const Source& source, Index at) {
  const std::string_view word = source[at].text;
  return source.is_word(at) && word != "return" && word != "else" && word != "do";
}

/// The first token of the expression that names the kernel and ends at `last`, or kNone.
Index kernel_start(const Source& source, Index last) {
  Index at = last;
  while (true) {
    if (source.is(at, "]") && source.closes(at)) {
      at = source[at].partner - 1;
      continue;
    }
    if (source.is(at, ")") && source.closes(at)) {
      at = source[at].partner;
      if (!is_name(source, at - 1) && !source.is(at - 1, ">")) return at;
      --at;
      continue;
    }
    if (source.is(at, ">")) at = source.template_open(at) - 1;
    if (!is_name(source, at)) return kNone;
    if (source.is(at - 1, "template")) --at;
    if (source.is(at - 1, "::") && !is_name(source, at - 2) && !source.is(at - 2, ">")) return at - 1;
    if (!source.is(at - 1, "::") && !source.is(at - 1, ".") && !source.is(at - 1, "->")) return at;
    at -= 2;
  }
}

}  // namespace

bool opens_config(const Source& source, Index at) {
  return source.is(at, "<") && source.is(at + 1, "<") && source.is(at + 2, "<") && source.touches_next(at) &&
         !source.is(at - 1, "operator");
}

void rewrite_launches(Source& source) {
  for (Index open = 0; open < source.size(); ++open) {
    if (!opens_config(source, open)) continue;
    const Index start = kernel_start(source, open - 1);
    const Index end = config_end(source, open);
    if (start == kNone || end == kNone || end == open + 3 || !source.opens(end + 3)) {
      source.fail(open, "a launch takes the form kernel<<<blocks, dynamic_ub_bytes, stream>>>(arguments)");
    }
    std::string config;
    for (Index at = open + 3; at < end; ++at) {
      if (source[at].text.find('\n') != std::string_view::npos) {
        source.fail(at, "a string between <<< and >>> cannot span lines");
      }
      config += source.edited(at) + (source.touches_next(at) ? "" : " ");
    }
    for (Index at = open; at < end + 3; ++at) source.erase_with_edits(at);
    source.insert_before(start, "((void)::ascsim::api::LaunchConfig(" + config + "), ");
    source.insert_after(source[end + 3].partner, ")");
    open = end + 2;
  }
}

}  // namespace ascsim::rewrite
