// Device functions: finding them, and turning kernels into launches of their bodies.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "tools/rewrite/kernel_types.h"
#include "tools/rewrite/outline.h"
#include "tools/rewrite/passes.h"

namespace ascsim::rewrite {
namespace {

/// Older programs define `__aicore__` themselves, as `[aicore]` or `[host, aicore]`.
bool is_spelt_out_keyword(const Source& source, Index at) {
  if (!source.is(at, "[") || !source.opens(at)) return false;
  const Index close = source[at].partner;
  return (close == at + 2 || source.is(at + 1, "host")) && source.is(close - 1, "aicore") &&
         (source.is_word(close + 1) || source.is(close + 1, "~"));
}

/// The definition that the keyword at `keyword` belongs to. It has no body if this is only a declaration.
DeviceFunction definition_at(const Source& source, Index keyword) {
  DeviceFunction function{.start = source.statement_start(keyword)};
  bool in_initialisers = false;
  for (Index at = source.skip(keyword); at < source.size() && !source.is(at, ";") && !source.closes(at);
       at = source.skip(at)) {
    if (source.is(at, "(") && function.parameters == kNone && !takes_parentheses(source[at - 1].text)) {
      function.parameters = at;
    }
    if (source.is(at, ":") && function.parameters != kNone) in_initialisers = true;
    if (!source.is(at, "{")) continue;
    if (in_initialisers && (source.is_word(at - 1) || source.is(at - 1, ">"))) continue;
    if (source.opens(at)) function.body = at;
    break;
  }
  return function;
}

void mark_lambda(Source& source, Index introducer, const Attribute& attribute) {
  const Index next = source.skip(introducer);
  if (source.is(next, "{")) source.insert_before(next, "() " + attribute.text);
  if (!source.is(next, "(") || !source.opens(next)) return;
  Index last = source[next].partner;
  while (!attribute.precedes_mutable && (source.is_word(last + 1) || source.is(last + 1, "(")))
    last = source.skip(last + 1) - 1;
  source.insert_after(last, " " + attribute.text + " ");
}

/// With a constant size the compiler would copy in line, unseen.
void keep_memory_call(Source& source, Index name) {
  const Index open = name + 1;
  if (!source.is(open, "(") || !source.opens(open) || source.is(name - 1, ".") || source.is(name - 1, "->"))
    return;
  Index last_comma = kNone;
  for (Index at = open + 1; at < source[open].partner; at = source.skip(at)) {
    if (source.is(at, ",")) last_comma = at;
  }
  if (last_comma == kNone) return;
  source.insert_after(last_comma, "::ascsim::api::opaque(");
  source.insert_before(source[open].partner, ")");
}

Index name_of(const Source& source, const DeviceFunction& function) {
  const Index before = function.parameters - 1;
  return source.is(before, ">") ? source.template_open(before) - 1 : before;
}

bool is_users_class(const Source& source, Index name) {
  for (Index at = 1; at < name; ++at) {
    if (source[at].in_system_header || !source.is(at, source[name].text)) continue;
    if (source.is(at - 1, "struct") || source.is(at - 1, "class")) return true;
  }
  return false;
}

Kernel describe(const Source& source, const DeviceFunction& function, bool extern_c) {
  Kernel kernel{.name = std::string(source[name_of(source, function)].text), .extern_c = extern_c};
  for (Index at = function.parameters + 1; at < source[function.parameters].partner; ++at) {
    kernel.parameters += std::string(source[at].text) + (source.touches_next(at) ? "" : " ");
    if (source.is_word(at) && is_users_class(source, at)) kernel.classes.emplace_back(source[at].text);
  }
  return kernel;
}

/// Gives the kernel the user's part of its workspace, as the vendor's launch wrapper does.
void enter_workspace(Source& source, const DeviceFunction& function, unsigned from_end) {
  std::vector<Index> names;
  const Index close = source[function.parameters].partner;
  for (Index at = function.parameters + 1; at <= close; at = source.skip(at)) {
    if (at == close || source.is(at, ",")) names.push_back(at - 1);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (holds(source, i == 0 ? function.parameters : names[i - 1], names[i], {"__kfc_workspace__"}))
      from_end = names.size() - i;
  }
  if (from_end == 0 || from_end > names.size()) return;
  const Index name = names[names.size() - from_end];
  const bool is_pointer = source.is(name - 1, "*") || source[name - 1].text.starts_with("__restrict");
  if (!source.is_word(name) || !is_pointer) return;
  source.insert_after(function.body,
                      fmt::format(" {0} = ::ascsim::api::enter_workspace({0});", source[name].text));
}

/// A statement for each parameter that is written as a pointer with a name.
std::string naming_of_pointers(const Source& source, const DeviceFunction& function) {
  std::string text;
  const Index close = source[function.parameters].partner;
  for (Index at = function.parameters + 1; at < close; at = source.skip(at)) {
    const auto qualifies = [&](Index word) {
      return source.is(word, "const") || source[word].text.starts_with("__restrict");
    };
    Index star = at - 1;
    while (qualifies(star)) --star;
    if (source.is_word(at) && !qualifies(at) && source.is(star, "*") &&
        (at + 1 == close || source.is(at + 1, ",")))
      text += fmt::format(" ::ascsim::api::name_parameter(\"{0}\", {0});", source[at].text);
  }
  return text;
}

/// As a list of captures.
std::string parameter_names(const Source& source, const DeviceFunction& function) {
  std::string names;
  const Index close = source[function.parameters].partner;
  for (Index first = function.parameters + 1, end = first; first < close; first = ++end) {
    end = parameter_end(source, first, close);
    Index last = first;
    while (source.skip(last) < end && !source.is(source.skip(last), "=") &&
           !(source.is(source.skip(last), "[") && source.is_word(last)))
      last = source.skip(last);
    const auto is_qualifier = [&](Index at) {
      return is_one_of(source[at].text, {"const", "volatile", "struct", "enum", "typename", "::"}) ||
             source[at].text.starts_with("__restrict");
    };
    Index before = last - 1;
    while (before >= first && is_qualifier(before) && !source.is(before, "::")) --before;
    if (before < first || source.is(before, "::") || !source.is_word(last) || is_qualifier(last) ||
        is_number_type(source[last].text))
      continue;
    names += fmt::format("{}{}{}", names.empty() ? "" : ", ", source[last].text,
                         source.is(last - 1, ".") ? "..." : "");
  }
  return names;
}

/// Follows the braces that enclose a rising series of positions.
class Scopes {
 public:
  explicit Scopes(const Source& source) : source_(source) {}

  const std::vector<Index>& around(Index position) {
    for (; at_ < position; ++at_) {
      if (source_.is(at_, "{")) open_.push_back(at_);
      if (source_.is(at_, "}") && !open_.empty()) open_.pop_back();
    }
    return open_;
  }

 private:
  const Source& source_;
  Index at_ = 0;
  std::vector<Index> open_;
};

}  // namespace

Attributes take_attribute(Source& source, std::string_view keyword) {
  Attributes attributes;
  for (Index at = 0; at < source.size(); ++at) {
    if (!source.is(at, keyword) || !source.opens(at + 1)) continue;
    std::string arguments;
    for (Index token = at; token <= source[at + 1].partner; ++token) {
      if (token != at) arguments += std::string(source[token].text) + (source.touches_next(token) ? "" : " ");
      source.replace(token, "");
    }
    const DeviceFunction function = definition_at(source, at);
    if (function.body != kNone) {
      attributes.by_body[function.body] = arguments;
    } else if (function.parameters != kNone) {
      attributes.by_name[source[name_of(source, function)].text] = arguments;
    }
  }
  return attributes;
}

const std::string* find_attribute(const Attributes& attributes, const Source& source,
                                  const DeviceFunction& function) {
  if (const auto own = attributes.by_body.find(function.body); own != attributes.by_body.end())
    return &own->second;
  if (function.parameters == kNone) return nullptr;
  const auto declared = attributes.by_name.find(source[name_of(source, function)].text);
  return declared != attributes.by_name.end() ? &declared->second : nullptr;
}

bool starts_lambda(const Source& source, Index at) {
  if (!source.is(at, "[") || !source.opens(at) || source.is(at + 1, "[")) return false;
  constexpr std::string_view kBeforeExpression = "=(,{;}?:";
  const std::string_view before = source[at - 1].text;
  return before == "return" ||
         (before.size() == 1 && kBeforeExpression.find(before) != std::string_view::npos);
}

void expose_accesses(Source& source, Index begin, Index end, const Attribute& attribute) {
  for (Index at = begin; at < end; ++at) {
    if (!attribute.text.empty() && starts_lambda(source, at)) mark_lambda(source, at, attribute);
    if (is_one_of(source[at].text, {"memcpy", "memmove", "memset", "memcmp", "memchr", "strncmp", "strncpy"}))
      keep_memory_call(source, at);
  }
}

DeviceFunctions mark_device_functions(Source& source, const Options& options) {
  std::map<Index, DeviceFunction> by_body;
  for (Index at = 0; at < source.size(); ++at) {
    if (source.is(at, "g_coreType") && options.side == Side::cube && !source.is(at - 1, "int32_t"))
      source.replace(at, source.is(at - 1, "::") ? "AscendC::AIC" : "::AscendC::AIC");
    if (!is_function_keyword(source[at].text) && !is_spelt_out_keyword(source, at)) continue;
    for (Index part = at + 1; part < source.skip(at); ++part) source.replace(part, "");
    source.replace(at, (source.is(at, "[") ? " " : "") + options.device_attribute.text);
    const DeviceFunction found = definition_at(source, at);
    if (found.body == kNone) continue;
    DeviceFunction& function = by_body.try_emplace(found.body, found).first->second;
    function.is_kernel |= source.is(at, "__global__");
    function.is_vf |= source.is(at, "__simd_vf__");
    function.is_simt_vf |= source.is(at, "__simt_vf__");
    function.is_simt_callee |= source.is(at, "__simt_callee__");
    function.is_vf_callee |= source.is(at, "__simd_callee__");
  }

  DeviceFunctions functions;
  Index done = 0;  // a nested definition is covered by the one around it
  for (const auto& [body, function] : by_body) {
    functions.push_back(function);
    if (body >= done) expose_accesses(source, body, done = source[body].partner, options.device_attribute);
  }
  return functions;
}

void separate_twins(Source& source, const DeviceFunctions& functions, const std::set<std::string>& names) {
  for (const std::string& name : names) {
    std::vector<Index> device_uses;
    bool has_host_twin = false;
    for (Index at = 0; at < source.size(); ++at) {
      if (!source.is(at, name) || source.is(at - 1, ".") || source.is(at - 1, "->")) continue;
      const bool on_device = std::ranges::any_of(functions, [&](const DeviceFunction& function) {
        return function.start <= at && at < source[function.body].partner;
      });
      if (on_device) device_uses.push_back(at);
      has_host_twin |= !on_device && source.is(at + 1, "(") && source.is(source.skip(at + 1), "{");
    }
    if (!has_host_twin) continue;
    for (const Index at : device_uses) source.replace(at, name + "_on_device");
  }
}

void wrap_kernels(Source& source, const DeviceFunctions& functions, const Options& options, Result& result) {
  const KernelTypes types(source, options);
  Scopes scopes(source);
  const Attributes modes = take_attribute(source, "__schedmode__");
  for (const DeviceFunction& function : functions) {
    if (!function.is_kernel || !source.opens(function.parameters)) continue;
    const Index name = name_of(source, function);
    if (!source.is_word(name)) continue;
    const std::string quoted_name = fmt::format("\"{}\"", source[name].text);
    const Index end = source[function.body].partner;
    const KernelTypes::Type type = types.of(function, name);
    if (type.may_start_cubes) result.cube_kernels.emplace(source[name].text);
    const bool twice = options.side != Side::both;
    const std::string entry =
        !twice ? "kernel_entry"
               : fmt::format("{}_entry<{}ULL>", options.side == Side::cube ? "cube" : "vector", options.file);
    source.insert_before(
        function.body,
        fmt::format("{{{} ::ascsim::api::{}({}, {}, [{}]() {} -> void ", naming_of_pointers(source, function),
                    entry, quoted_name, options.auto_sync, twice ? parameter_names(source, function) : "=",
                    options.device_attribute.with_mutable()));
    const std::string* const mode = find_attribute(modes, source, function);
    source.insert_after(
        end, fmt::format(", {}, {}); }}", mode == nullptr ? "false" : *mode + " == 1", type.expression));
    enter_workspace(source, function, options.workspace_from_end);
    if (!options.vf_fusion) source.insert_after(function.body, " ::ascsim::runtime::keep_vfs_apart();");
    for (Index at = function.body; at < end; ++at) {
      if (source.is(at, "__func__") || source.is(at, "__FUNCTION__")) source.replace(at, quoted_name);
    }

    const std::vector<Index>& braces = scopes.around(function.start);
    const bool in_extern_c = braces.size() == 1 && source.is(braces.front() - 1, "\"C\"");
    bool extern_c = in_extern_c;
    bool has_symbol = braces.empty() || in_extern_c;
    for (Index at = function.start; at < name; ++at) {
      extern_c |= source.is(at, "\"C\"");
      has_symbol &= !source.is(at, "template") && !source.is(at, "static");
    }
    if (has_symbol) result.kernels.push_back(describe(source, function, extern_c));
  }
  for (Index at = 0; at < source.size(); ++at) {
    if (source.is(at, "__kfc_workspace__")) source.replace(at, "");
    result.tests_core_type |= source.is(at, "g_coreType") && !source.is(at - 1, "int32_t");
  }
}

}  // namespace ascsim::rewrite
