// SIMT code: its built-in names, its launch bounds, and the scopes by which the lanes of a warp meet again.
#include <fmt/core.h>

#include <set>

#include "tools/rewrite/outline.h"
#include "tools/rewrite/passes.h"

namespace ascsim::rewrite {
namespace {

bool is_index(std::string_view word) {
  return is_one_of(word, {"threadIdx", "blockIdx", "blockDim", "gridDim"});
}

bool is_unqualified(const Source& source, Index at) {
  return !is_one_of(source[at - 1].text, {".", "->", "::"});
}

/// The built-in variables' names that the program has declared for things of its own.
std::set<std::string_view> own_indices(const Source& source) {
  std::set<std::string_view> names;
  for (Index at = 1; at < source.size(); ++at) {
    const bool follows_type = source.is(at - 1, "&") ? source.is_word(at - 2) : source.is_word(at - 1);
    if (is_index(source[at].text) && !source[at].in_system_header && !source.is(at + 1, ".") && follows_type)
      names.insert(source[at].text);
  }
  return names;
}

bool is_warp_call(const Source& source, Index at) {
  const std::string_view word = source[at].text;
  return word.starts_with("asc_shfl") || word.starts_with("__shfl") || word.starts_with("asc_reduce_") ||
         (word.starts_with("Warp") && (word.ends_with("Sync") || word.ends_with("Mask"))) ||
         is_one_of(word, {"asc_ballot", "asc_all", "asc_any", "asc_activemask"});
}

}  // namespace

bool has_warp_calls(const Source& source, const DeviceFunctions& functions) {
  for (const DeviceFunction& function : functions) {
    if (function.is_vf || function.is_vf_callee) continue;
    for (Index at = function.body; at < source[function.body].partner; ++at) {
      if (is_warp_call(source, at)) return true;
    }
  }
  return false;
}

void mark_thread_code(Source& source, const DeviceFunctions& functions) {
  const Attributes bounds = take_attribute(source, "__launch_bounds__");
  const Attributes registers = take_attribute(source, "__maxnreg__");
  const std::set<std::string_view> own = own_indices(source);
  for (const DeviceFunction& function : functions) {
    const Index end = source[function.body].partner;
    Index index = kNone;
    bool may_have_index = false;
    for (Index at = function.body; at < end; ++at) {
      if (!source.is_word(at) || !is_unqualified(source, at)) continue;
      if (source.is(at, "clock") && source.is(at + 1, "(") && source.is(at + 2, ")"))
        source.replace(at, " ::ascsim::simt::clock");
      // The C library's would store through their pointers unseen.
      if (is_one_of(source[at].text, {"sincosf", "frexpf", "modff", "remquof"}) && source.is(at + 1, "("))
        source.replace(at, fmt::format(" ::ascsim::simt::seen::{}", source[at].text));
      if (!is_index(source[at].text) || !source.is(at + 1, ".")) continue;
      may_have_index = true;
      // Scalar code may ask for its block too.
      if (!own.contains(source[at].text) && is_one_of(source[at].text, {"threadIdx", "blockDim"})) index = at;
    }
    const std::string* const bound = find_attribute(bounds, source, function);
    const std::string* const most_registers = find_attribute(registers, source, function);
    const bool is_marked = function.is_simt_vf || function.is_simt_callee;
    if (!is_marked && !may_have_index && bound == nullptr && most_registers == nullptr) continue;

    // A function that was evaluated while compiling could call none of these.
    std::string text = " using namespace ::ascsim::simt::builtins;";
    if (!is_constant(source, function.start, function.body)) {
      if (function.is_simt_vf) text += " ::ascsim::simt::require_thread(\"a __simt_vf__ function\");";
      if (!is_marked && index != kNone)
        text += fmt::format(" ::ascsim::simt::require_thread(\"{}\");", source[index].text);
      if (function.is_simt_vf || function.is_kernel) {
        // The threads of a block share a fixed number of registers.
        text += fmt::format(" ::ascsim::simt::check_bound({});", bound != nullptr ? *bound
                                                                 : most_registers != nullptr
                                                                     ? "32768 / " + *most_registers
                                                                     : "1024");
      }
    }
    source.insert_after(function.body, text);
  }
}

}  // namespace ascsim::rewrite
