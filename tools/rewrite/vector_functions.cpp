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

/// Null if a vector function may have this parameter.
const char* refused_kind(const Source& source, Index begin, Index end) {
  for (Index at = begin; at < end && !source.is(at, "=");
       at = source.is(at, "<") ? after_angles(source, at) : source.skip(at)) {
    if (source.is(at, "&")) return "a reference";
    if (source.is(at, "__gm__")) return "a pointer to GM";
    if (source.is(at, "(") && source.is(at + 1, "*") && source.is(source.skip(at), "("))
      return "a pointer to a function";
  }
  return nullptr;
}

/// `is_vf` tells of each name whether all its functions are `__simd_vf__`.
void check_structure(Source& source, const DeviceFunction& function,
                     const std::map<std::string_view, bool>& is_vf) {
  if (!source.opens(function.parameters)) return;
  const Index close = source[function.parameters].partner;
  for (Index first = function.parameters + 1, end = first, number = 1; first < close;
       first = ++end, ++number) {
    end = parameter_end(source, first, close);
    if (const char* kind = refused_kind(source, first, end))
      source.insert_after(function.body,
                          fmt::format(" ::ascsim::api::report_vf_parameter({}, \"{}\");", number, kind));
  }
  for (Index at = function.body; at < source[function.body].partner; ++at) {
    const auto callee = is_vf.find(source[at].text);
    if (callee == is_vf.end() || !callee->second || source.is(at - 1, "::") || source.is(at - 1, ".") ||
        !source.is_word(at) || source.is(function.parameters - 1, callee->first) ||
        !source.is(source.is(at + 1, "<") ? after_angles(source, at + 1) : at + 1, "("))
      continue;
    return source.insert_after(function.body,
                               fmt::format(" ::ascsim::api::report_nested_vf(\"{}\");", callee->first));
  }
}

}  // namespace

void mark_vector_functions(Source& source, const DeviceFunctions& functions) {
  std::map<std::string_view, bool> is_vf;
  for (const DeviceFunction& function : functions)
    is_vf.try_emplace(source[function.parameters - 1].text, true).first->second &= function.is_vf;
  std::map<Index, Index> spans;  // where loops may run inside a vector function
  for (const DeviceFunction& function : functions) {
    const Index end = source[function.body].partner;
    if (function.is_vf) check_structure(source, function, is_vf);
    if (function.is_vf) source.insert_after(function.body, " const ::ascsim::isa::VfScope ascsim_vf_scope; ");
    if (is_constant(source, function.start, function.body)) continue;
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
