#include "tools/op_build/kernel_caller.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "graph/utils/type_utils.h"
#include "tools/op/attributes.h"
#include "tools/op_build/declarations.h"
#include "tools/op_build/host_program.h"
#include "tools/rewrite/source.h"
#include "tools/support/process.h"

namespace ascsim::tools {
namespace {

using rewrite::Index;
using rewrite::Source;

Entry choose_entry(const op::Description& description, const std::vector<Entry>& entries) {
  const auto found = std::ranges::find(
      entries, description.entry.empty() ? op::snake_case(description.op) : description.entry, &Entry::name);
  if (found != entries.end()) return *found;
  if (entries.size() == 1 && description.entry.empty()) return entries.front();
  Words names;
  for (const Entry& entry : entries) names.push_back(entry.name);
  description.fail(description.lines, description.entry.empty() ? "kernel" : "entry",
                   fmt::format("{} has no __global__ function {}; `entry` can name one of: {}",
                               description.kernel.string(),
                               description.entry.empty() ? op::snake_case(description.op) : description.entry,
                               op::listed(names)));
}

/// Scalars go to parameters by name, and the addresses to the others in order.
Words call_arguments(const op::Description& description, const op::Plan& plan, const Entry& entry) {
  Words names;
  for (const auto* side : {&plan.inputs, &plan.outputs}) {
    for (const op::Argument& argument : *side) names.push_back(argument.name);
  }
  if (std::ranges::any_of(plan.outputs, &op::Argument::shape_from_kernel))
    names.emplace_back("the output shapes");
  const std::size_t tensors = names.size();
  names += {"workspace", "tiling"};
  for (const op::ScalarEntry& scalar : description.scalars) {
    if (std::ranges::count(entry.parameters, scalar.name) != 0) continue;
    description.fail({{"", scalar.line}}, "",
                     fmt::format("{} has no parameter '{}'; it has: {}", entry.name, scalar.name,
                                 op::listed(entry.parameters)));
  }
  // A kernel that takes scalars needs no tiling data, and often no workspace.
  const std::size_t addresses = entry.parameters.size() - description.scalars.size();
  if (addresses != names.size() &&
      (description.scalars.empty() || addresses < tensors || addresses > names.size())) {
    description.fail(
        description.lines, "kernel",
        fmt::format("{} has {} parameters, but {} passes {}: {}; [scalars] gives those that are numbers",
                    entry.name, entry.parameters.size(), description.op,
                    names.size() + description.scalars.size(), op::listed(names)));
  }
  Words arguments;
  std::size_t next = 0;
  for (const std::string& parameter : entry.parameters) {
    const auto scalar = std::ranges::find(description.scalars, parameter, &op::ScalarEntry::name);
    if (scalar != description.scalars.end()) {
      arguments.push_back(scalar->literal);
      continue;
    }
    if (next == tensors && addresses == tensors + 1 && parameter.find("iling") != std::string::npos) ++next;
    arguments.push_back(fmt::format("::ascsim::op::Address{{ascsim_arguments[{}]}}", next++));
  }
  return arguments;
}

/// The numbers that TILING_KEY_IS is given, if `key` is surely not among them.
Words other_keys(const Source& source, std::uint64_t key) {
  const std::string ours = fmt::format("{}UL", key);
  Words keys;
  for (Index at = 0; at < source.size(); ++at) {
    if (!source.is(at, ours) || !source.is(at + 1, "=") || !source.is(at + 3, "(")) continue;
    const std::string given(source[at + 4].text);
    if (!source.is(at + 5, ")") || std::isdigit(given[0]) == 0 || std::stoull(given, nullptr, 0) == key)
      return {};
    if (std::ranges::count(keys, given) == 0) keys.push_back(given);
  }
  return keys;
}

std::string template_arguments(const Entry& entry, const std::string& declaration) {
  Words arguments;
  for (const std::string& parameter : entry.template_parameters) {
    const bool takes_type = parameter.starts_with("typename") || parameter.starts_with("class ");
    const std::string value =
        fmt::format("::ascsim::framework::decode_key({}, TILING_KEY_VAR, {})", declaration, arguments.size());
    arguments.push_back(takes_type ? "::ascsim::op::Element<" + value + ">::Type"
                                   : "::ascsim::op::Constant<" + value + ">{}");
  }
  return arguments.empty() || declaration.empty() ? "" : '<' + op::listed(arguments) + '>';
}

std::string tiling_structs(const op::Tiling& tiling, const Declarations& declared) {
  std::string text;
  for (const auto& [name, body] : tiling.structs) {
    // A kernel that registers a structure declares its own.
    if (declared.default_struct.empty() && !declared.structs.contains(name))
      text += fmt::format("struct {} {{ {}}};\n", name, body);
  }
  std::string type = declared.default_struct.empty() ? tiling.default_struct : declared.default_struct;
  for (const auto& [name, condition] : declared.keyed_structs)
    type = fmt::format("std::conditional_t<({}), {}, {}>", condition, name, type);
  if (!tiling.selected_struct.empty()) type = tiling.selected_struct;
  if (type.empty()) return text;
  return text + fmt::format(
                    "#undef GET_TILING_DATA\n#define GET_TILING_DATA(name, tiling) {} name; "
                    "::ascsim::api::read_tiling(&name, tiling, sizeof name);\n",
                    type);
}

}  // namespace

std::string type_macros() {
  std::string text;
  for (int type = 0; type < ge::DT_MAX; ++type) {
    text += fmt::format("#define {} {}\n",
                        ge::TypeUtils::DataTypeToSerialString(static_cast<ge::DataType>(type)), type);
  }
  for (int format = 0; format < ge::FORMAT_RESERVED; ++format) {
    text += fmt::format("#define FORMAT_{} {}\n",
                        ge::TypeUtils::FormatToSerialString(static_cast<ge::Format>(format)), format);
  }
  return text;
}

std::string tiling_header(const op::Tiling& tiling) {
  return tiling_structs(tiling, Declarations(Source("")));
}

std::string KernelCaller::macros() const {
  std::string text = fmt::format(
      "#include <ascsim/framework/entry.h>\n#include <kernel_tiling/kernel_tiling.h>\n"
      "#undef TILING_KEY_IS\n#define TILING_KEY_IS(key) (TILING_KEY_VAR "
      "== (key))\n#define TILING_KEY_VAR {}UL\n",
      plan_.tiling.key);
  if (!plan_.tiling.kernel_type.empty())
    text += fmt::format("KERNEL_TASK_TYPE_OF_FILE({})\n", plan_.tiling.kernel_type);
  text += type_macros();
  std::set<std::string> done;
  for (const auto* side : {&plan_.inputs, &plan_.outputs}) {
    for (const op::Argument& argument : *side) {
      std::string name = argument.name;
      for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
      const op::ElementType* type = op::find_type(argument.type);
      if (side == &plan_.inputs && argument.tensors.empty() && !types_absent_inputs_) continue;
      if (type == nullptr || !done.insert(name).second) continue;
      text += fmt::format(
          "#ifndef DTYPE_{0}\n#define DTYPE_{0} {1}\n#endif\n#define ORIG_DTYPE_{0} {2}\n#define FORMAT_{0} "
          "{3}\n",
          name, type->cpp_name, static_cast<int>(type->number),
          static_cast<int>(argument.tensors.empty() ? ge::FORMAT_ND : argument.tensors[0].format));
    }
  }
  return text;
}

std::string KernelCaller::include() const {
  return fmt::format("#include <{}>\n", description_.kernel.filename().string());
}

/// The vendor's builds differ in whether an absent input has its macros, so the way that has the key is
/// taken.
std::string KernelCaller::probe(const std::function<std::string(const std::string& text)>& translate) {
  std::string usual = translate(macros() + include());
  const Words keys = other_keys(Source(usual), plan_.tiling.key);
  if (keys.empty()) return usual;
  types_absent_inputs_ = false;
  std::string bare = translate(macros() + include());
  if (other_keys(Source(bare), plan_.tiling.key).empty()) return bare;
  types_absent_inputs_ = true;
  fmt::print(stderr, "note: the tiling key of {} is {}, but its kernel has TILING_KEY_IS only for {}\n",
             description_.op, plan_.tiling.key, op::listed(keys));
  return usual;
}

std::string KernelCaller::source(const std::string& translated, bool auto_sync) const {
  const Declarations declared{Source(translated)};
  const Entry entry = choose_entry(description_, declared.entries);
  const Words actual = call_arguments(description_, plan_, entry);

  std::string text = as_own_header() + macros() + tiling_structs(plan_.tiling, declared);
  // A kernel named `round` or `cos` would clash with the C library's function.
  if (entry.extern_c && dlsym(RTLD_DEFAULT, entry.name.c_str()) != nullptr)
    text += fmt::format("#define {0} {0}_kernel\n", entry.name);
  // dav-2201 has no complex types built in, so its kernels may take the names.
  for (const auto& [type, part] : {std::pair("complex32", "half"), {"complex64", "float"}}) {
    text += declared.aliases.contains(type) ? fmt::format("#define {0} {0}_of_kernel\n", type)
                                            : fmt::format("using {} = AscendC::Complex<{}>;\n", type, part);
  }
  text += include();
  for (const op::ElementType& type : op::element_types()) {
    text += fmt::format("template <> struct ascsim::op::Element<{}> {{ using Type = {}{}; }};\n",
                        static_cast<int>(type.number),
                        std::string_view(type.cpp_name).starts_with("complex") ? "::" : "", type.cpp_name);
  }
  return text +
         fmt::format(
             R"(static __aicore__ void ascsim_call(uint8_t* const* ascsim_arguments) {{ ::ascsim::op::arguments = ascsim_arguments; {}{}{}({}); }}
extern "C" const ::ascsim::op::Kernel ascsim_kernel{{"{}", {}, ascsim_call}};
int main(int argc, char** argv) {{ return ::ascsim::op::kernel_main(argc, argv, ascsim_kernel); }}
)",
             entry.scope, entry.name, template_arguments(entry, declared.template_parameters),
             op::listed(actual), entry.name, auto_sync);
}

}  // namespace ascsim::tools
