// The program that holds an operator's host files. It is run as
//   PROGRAM ARCH plan DESCRIPTION PLAN_FILE
//   PROGRAM ARCH init FOLDER HOST_FILE...
#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "ascsim/framework/entry.h"
#include "sim/runtime/program_run.h"
#include "tools/op/attributes.h"
#include "tools/op/plan.h"

namespace ascsim::op {
namespace {

using framework::Parameter;

std::string find_kernel(const fs::path& folder, const std::string& op, const Signature& signature,
                        Arch arch) {
  std::vector<std::string> stems = {snake_case(op), fs::canonical(folder).filename()};
  if (arch == Arch::dav_3510) stems.insert(stems.begin(), {stems[0] + "_apt", stems[1] + "_apt"});
  if (signature.config != nullptr && signature.config->settings.contains("opFile.value")) {
    stems.insert(stems.begin(), signature.config->settings.at("opFile.value"));
  }
  for (const std::string& stem : stems) {
    for (const char* place : {arch == Arch::dav_3510 ? "arch35/" : "arch22/", ""}) {
      std::string path = fmt::format("op_kernel/{}{}.cpp", place, stem);
      if (fs::exists(folder / path)) return path;
    }
  }
  std::vector<fs::path> sources;
  for (const auto& entry : fs::recursive_directory_iterator(folder / "op_kernel")) {
    if (entry.path().extension() == ".cpp" || entry.path().extension() == ".asc")
      sources.push_back(entry.path());
  }
  if (sources.size() == 1) return sources.front().lexically_relative(folder);
  throw std::runtime_error(fmt::format("{} has no op_kernel/{}.cpp", folder.string(), snake_case(op)));
}

std::string tensor_text(const Parameter& parameter, const Signature& signature, bool is_input,
                        bool with_shape) {
  const auto leader = std::ranges::find(signature.inputs, parameter.type_follows, &Parameter::name);
  std::vector<std::string> types;
  for (const ge::DataType type : (leader != signature.inputs.end() ? *leader : parameter).types) {
    if (std::ranges::count(types, name_of(type)) == 0) types.push_back(name_of(type));
  }
  const char* off = parameter.optional ? "# " : "";
  std::string text = parameter.optional ? "\n# Optional.\n"
                     : parameter.list   ? "\n# A list: repeat the table for each tensor.\n"
                                        : "\n";
  text += fmt::format("{0}[[{1}]]\n{0}name = {2}\n", off, is_input ? "inputs" : "outputs",
                      toml_string(parameter.name));
  if (with_shape) text += fmt::format("{}shape = [8, 256]\n", off);
  if (is_input)
    text += fmt::format("{}dtype = \"{}\"  # of: {}\n", off, types.empty() ? "float32" : types.front(),
                        listed(types));
  return text + fmt::format("# {} = \"{}.npy\"\n", is_input ? "file" : "expect", parameter.name);
}

void write_description(const fs::path& folder, const std::string& op, const std::vector<std::string>& host,
                       Arch arch) {
  const framework::Definition& definition = framework::definitions().at(op);
  const Signature signature(definition, arch == Arch::dav_3510);
  std::string text =
      fmt::format("operator = {}\nkernel = {}\nhost = [{}]\narch = \"{}\"\n", toml_string(op),
                  toml_string(find_kernel(folder, op, signature, arch)), listed(host), name(arch));
  if (!definition.attributes.empty()) text += "\n[attrs]\n";
  for (const ops::OpAttrDef& attribute : definition.attributes) {
    text += fmt::format("{} = {}{}\n", attribute.declared.name, example_value(attribute.declared),
                        attribute.declared.value ? "" : "  # it has no default");
  }
  for (const Parameter& input : signature.inputs) text += tensor_text(input, signature, true, true);
  for (const Parameter& output : signature.outputs) {
    text += tensor_text(output, signature, false,
                        framework::functions_of(op).infer_shape == nullptr && output.shape_follows.empty());
  }
  const fs::path path = (folder / (snake_case(op) + ".toml")).lexically_normal();
  if (fs::exists(fs::symlink_status(path)))
    throw std::runtime_error(fmt::format("{} exists, and --init replaces nothing", path.string()));
  tools::write_file(path, text);
  fmt::print("{}\n", path.string());
}

void init(const fs::path& folder, std::vector<std::string> host, Arch arch) {
  if (framework::definitions().empty())
    throw std::runtime_error(
        fmt::format("no file in {} defines an operator with OP_ADD", (folder / "op_host").string()));
  for (std::string& file : host) file = toml_string(fs::relative(file, folder));
  for (const auto& [op, definition] : framework::definitions()) write_description(folder, op, host, arch);
}

void note_other_chips(const std::string& op, Arch arch) {
  const auto found = framework::definitions().find(op);
  if (found == framework::definitions().end() ||
      Signature(found->second, arch == Arch::dav_3510).config != nullptr)
    return;
  std::vector<std::string> chips;
  for (const auto& [soc, config] : found->second.cores.configs) chips.push_back(soc);
  if (!chips.empty())
    fmt::print(stderr, "note: {} is defined for {}, and this run is on {}; --arch chooses\n", op,
               listed(chips), name(arch));
}

}  // namespace

int host_main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  const Arch arch = words.at(1) == name(Arch::dav_2201) ? Arch::dav_2201 : Arch::dav_3510;
  const Device device(choose_chip(options_from_environment(), arch), {.check = false});
  if (words.at(2) == "init") {
    init(words.at(3), {words.begin() + 4, words.end()}, arch);
  } else {
    const Description description = read_description(words.at(3));
    note_other_chips(description.op, arch);
    save_plan(words.at(4), make_plan(description));
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "ascsim: {}\n", error.what());
  const int status = dynamic_cast<const Refusal*>(&error) != nullptr ? 1 : ProgramRun::kUsageStatus;
  VerdictSender().send({status, 0, error.what()});
  return status;
}

}  // namespace ascsim::op
