#include "tools/rewrite/rewrite.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/rewrite/member_traits.h"
#include "tools/rewrite/passes.h"

namespace ascsim::rewrite {
namespace {

/// Those that lie in no other, and are not constexpr.
DeviceFunctions outermost_of(const Source& source, const DeviceFunctions& functions) {
  DeviceFunctions outermost;
  Index done = 0;
  for (const DeviceFunction& function : functions) {
    if (function.body < done || is_constant(source, function.start, function.body)) continue;
    outermost.push_back(function);
    done = source[function.body].partner;
  }
  return outermost;
}

}  // namespace

void reject_ai_cpu_code(const Source& source) {
  for (Index at = 0; at < source.size(); ++at) {
    if (source.is(at, "__aicpu__"))
      source.fail(at, "__aicpu__ marks code for the AI CPU, which ascsim lacks");
  }
}

bool have_same_tokens(std::string_view first, std::string_view second) {
  const Source a(first);
  const Source b(second);
  for (Index at = 0; at < a.size(); ++at) {
    if (!b.is(at, a[at].text)) return false;
  }
  return a.size() == b.size();
}

bool is_ascend_c(std::string_view preprocessed) {
  constexpr std::string_view kKeywords[] = {
      "__global__", "__aicore__", "__host_aicore__", "__simd_vf__", "__simd_callee__",
      "__gm__",     "__ubuf__",   "__BLOCK_LOCAL__", "__simt_vf__", "__simt_callee__"};
  const Source source(preprocessed);
  for (Index at = 0; at < source.size(); ++at) {
    if (opens_config(source, at) || std::ranges::count(kKeywords, source[at].text) != 0) return true;
  }
  return std::ranges::any_of(source.files(),
                             [](const std::string& file) { return file.ends_with("ascsim/dialect.h"); });
}

Result rewrite(std::string_view preprocessed, const Options& options) {
  Source source(preprocessed);
  reject_ai_cpu_code(source);
  const DeviceFunctions functions = mark_device_functions(source, options);
  charge_scalar_code(source, functions);
  mark_thread_code(source, functions);
  Result result;
  wrap_kernels(source, functions, options, result);
  separate_twins(source, functions, options.twins);
  supply_builtins(source, functions);
  place_variables(source, functions, options.side);
  mark_vector_functions(source, functions);
  widen_conditionals(source, options.mixed_conditionals);
  make_member_traits_dependent(source);
  rewrite_launches(source);
  const std::vector<Declaration> declarations = outline(source, 0, source.size());
  const DeviceFunctions outermost = outermost_of(source, functions);
  check_narrowing(source, declarations, outermost);
  PointerTracer tracer(source, declarations);
  MarkedHelpers helpers = mark_helpers(source, declarations, functions, tracer, options);
  for (const DeviceFunction& function : outermost) tracer.trace(function.parameters, function.body, false);
  result.text = source.str();
  result.files = source.files();
  result.calls_library = helpers.calls_library;
  result.inline_helpers = std::move(helpers.inline_names);
  return result;
}

}  // namespace ascsim::rewrite
