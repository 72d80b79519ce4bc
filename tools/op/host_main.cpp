// The program that holds an operator's host files. It is run as
//   PROGRAM ARCH plan DESCRIPTION PLAN_FILE OVERRIDE...
//   PROGRAM ARCH find|outline OPERATOR FOLDER KERNEL HEAD PLACE RESULT OVERRIDE...
//   PROGRAM ARCH structs OPERATOR PLAN_FILE
// The second writes to RESULT a description that is to lie in the folder PLACE. KERNEL may be empty.
// An outline gives only the names of the tensors.
#include <fmt/core.h>

#include <algorithm>

#include "ascsim/framework/entry.h"
#include "sim/process/program_run.h"
#include "tools/op/attributes.h"
#include "tools/op/cases/search.h"
#include "tools/op/plan.h"

namespace ascsim::op {
namespace {

using Words = std::vector<std::string>;

fs::path find_kernel(const fs::path& folder, const Subject& subject, Arch arch) {
  Words stems = {snake_case(subject.op), fs::canonical(folder).filename()};
  if (arch == Arch::dav_3510) stems.insert(stems.begin(), {stems[0] + "_apt", stems[1] + "_apt"});
  const ops::OpAICoreConfig* config = subject.signature.config;
  if (config != nullptr && config->settings.contains("opFile.value"))
    stems.insert(stems.begin(), config->settings.at("opFile.value"));
  for (const std::string& stem : stems) {
    for (const std::string& place :
         arch == Arch::dav_3510 ? Words{"arch35", ""} : Words{"arch22", "arch32", ""}) {
      fs::path path = folder / "op_kernel" / place / (stem + ".cpp");
      if (fs::exists(path)) return path;
    }
  }
  std::vector<fs::path> sources;
  std::error_code missing;
  for (const auto& entry : fs::recursive_directory_iterator(folder / "op_kernel", missing)) {
    if (entry.path().extension() == ".cpp" || entry.path().extension() == ".asc")
      sources.push_back(entry.path());
  }
  if (sources.size() == 1) return sources.front();
  throw std::runtime_error(
      fmt::format("{} has no op_kernel/{}.cpp", folder.string(), snake_case(subject.op)));
}

void find(const Words& words, Arch arch) {
  const std::string& op = words.at(3);
  const fs::path folder = words.at(4);
  const fs::path place = words.at(7);
  if (!framework::definitions().contains(op))
    throw std::runtime_error(
        fmt::format("no host file of {} defines '{}' for {}", folder.string(), op, name(arch)));
  if (framework::functions_of(op).tiling == nullptr)
    throw std::runtime_error(
        fmt::format("no file of the library registers a tiling function for '{}' on {}", op, name(arch)));
  const framework::Definition& definition = framework::definitions().at(op);
  Subject subject{op, Signature(definition, arch == Arch::dav_3510)};
  for (const ops::OpAttrDef& attribute : definition.attributes)
    subject.attributes.push_back(attribute.declared);

  const fs::path kernel = words.at(5).empty() ? find_kernel(folder, subject, arch) : fs::path(words.at(5));
  const std::string head =
      fmt::format("operator = {}\nkernel = {}\n{}", toml_string(op), toml_path(kernel, place), words.at(6));
  if (words.at(2) == "outline") {
    std::string text = head;
    for (const framework::Parameter& input : subject.signature.inputs)
      text += fmt::format("[[inputs]]\nname = {}\n", toml_string(input.name));
    for (const framework::Parameter& output : subject.signature.outputs)
      text += fmt::format("[[outputs]]\nname = {}\n", toml_string(output.name));
    return tools::write_file(words.at(8), text);
  }
  const fs::path path = place / (snake_case(op) + ".toml");
  tools::write_file(words.at(8),
                    find_description(subject, {folder, head, path, {words.begin() + 9, words.end()}}));
}

void note_other_chips(const std::string& op, Arch arch) {
  const auto found = framework::definitions().find(op);
  if (found == framework::definitions().end() ||
      Signature(found->second, arch == Arch::dav_3510).config != nullptr)
    return;
  Words chips;
  for (const auto& [soc, config] : found->second.cores.configs) chips.push_back(soc);
  if (!chips.empty())
    fmt::print(stderr, "note: {} is defined for {}, and this run is on {}; --arch chooses\n", op,
               listed(chips), name(arch));
}

}  // namespace

int host_main(int argc, char** argv) try {
  const Words words(argv, argv + argc);
  const Arch arch = words.at(1) == name(Arch::dav_2201) ? Arch::dav_2201 : Arch::dav_3510;
  const Simulation simulation(choose_chip(options_from_environment(), arch), {.check = false});
  if (words.at(2) == "find" || words.at(2) == "outline") {
    find(words, arch);
  } else if (words.at(2) == "structs") {
    Plan plan;
    add_structs(words.at(3), plan.tiling);
    save_plan(words.at(4), plan);
  } else {
    const Description description = read_description(words.at(3), {words.begin() + 5, words.end()});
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
