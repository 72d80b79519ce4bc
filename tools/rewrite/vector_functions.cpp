// The marks that tell the recorder where a vector function and its loops begin and end.
// Each is an `if` with an initialiser and an `else`, which scopes it to the user's own statement, whatever
// that is, and cannot capture the user's `else`.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "tools/rewrite/outline.h"
#include "tools/rewrite/passes.h"

namespace ascsim::rewrite {
namespace {

/// The token after which the body of the loop at `at` starts, or kNone if no loop with a body starts there.
Index loop_head_end(const Source& source, Index at) {
  if (source.is(at, "do")) {
    const Index tail = source.skip(at + 1);
    const bool runs_once = source.is(tail, "while") && source.is(tail + 3, ")") &&
                           (source.is(tail + 2, "0") || source.is(tail + 2, "false"));
    return runs_once ? kNone : at;
  }
  if (!(source.is(at, "for") || source.is(at, "while")) || !source.opens(at + 1)) return kNone;
  const Index close = source[at + 1].partner;
  return source.is(close + 1, ";") ? kNone : close;
}

void mark_loop(Source& source, Index at) {
  const Index head_end = loop_head_end(source, at);
  if (head_end == kNone) return;
  std::string unroll = "1";
  if (const std::string* given = source.unroll_before(at)) {
    unroll = given->empty() ? "::ascsim::isa::VfLoop::kUnrollFully" : *given;
  }
  source.insert_before(
      at, fmt::format("if (const ::ascsim::isa::VfLoop ascsim_loop_{}(({})); false) {{}} else ", at, unroll));
  source.insert_after(head_end, fmt::format(" if (ascsim_loop_{}.trip(); false) {{}} else ", at));
}

/// The last token of the statement that starts at `at`, to the extent that it has no `else`.
Index statement_end(const Source& source, Index at) {
  while (at < source.size() && !source.is(at, "{") && !source.is(at, ";") && !source.closes(at)) {
    at = source.skip(at);
  }
  return source.skip(at) - 1;
}

}  // namespace

void mark_vector_functions(Source& source, const DeviceFunctions& functions) {
  std::map<Index, Index> spans;  // where loops may run inside a vector function
  for (const DeviceFunction& function : functions) {
    const Index end = source[function.body].partner;
    if (function.is_vf) source.insert_after(function.body, " const ::ascsim::isa::VfScope ascsim_vf_scope; ");
    if (holds(source, function.start, function.body, {"constexpr", "consteval"})) continue;
    // An __aicore__ function that uses registers and opens no scope is called from inside one.
    const bool uses_registers =
        holds(source, function.start, end, {"RegTensor", "MaskReg", "Reg", "MicroAPI"}) &&
        !holds(source, function.body, end, {"__VEC_SCOPE__"}) && !function.is_kernel;
    if (function.is_vf || function.is_vf_callee || uses_registers) spans[function.body] = end;
  }
  for (Index at = 0; at < source.size(); ++at) {
    if (!source.is(at, "__VEC_SCOPE__")) continue;
    source.replace(at,
                   fmt::format("if (const ::ascsim::isa::VfScope ascsim_vf_scope_{}; false) {{}} else", at));
    spans[at] = statement_end(source, at + 1);
  }
  Index done = 0;
  for (const auto& [begin, end] : spans) {
    for (Index at = std::max(begin, done); at < end; done = ++at) mark_loop(source, at);
  }
}

}  // namespace ascsim::rewrite
