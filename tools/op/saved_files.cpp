#include "tools/op/saved_files.h"

#include <fmt/core.h>

#include <set>

#include "traces/files/output_folder.h"

namespace ascsim::op {

std::string label_of(const Argument& argument, std::size_t member) {
  return argument.list ? fmt::format("{}.{}", argument.name, member) : argument.name;
}

fs::path input_file(const Description& description, const Argument& input, std::size_t member,
                    const fs::path& folder) {
  const bool has_file = !description.inputs[input.tensors[member].entry].file.empty();
  return has_file ? "" : folder / "inputs" / (label_of(input, member) + ".npy");
}

fs::path changed_file(const Argument& input, std::size_t member, const fs::path& folder) {
  return folder / "inputs" / (label_of(input, member) + ".changed.npy");
}

fs::path output_file(const Description& description, const Argument& output, std::size_t member,
                     const fs::path& folder) {
  const fs::path given = description.output(output.tensors[member].entry).file;
  return given.empty() ? folder / (label_of(output, member) + ".npy") : given;
}

std::vector<fs::path> files_in_use(const Description& description) {
  std::vector<fs::path> files;
  for (const TensorEntry& input : description.inputs) files.push_back(input.file);
  for (const TensorEntry& output : description.outputs) files.push_back(output.expect);
  std::erase(files, fs::path());
  return files;
}

void remove_saved_tensors(const Description& description, const fs::path& folder) {
  if (fs::is_directory(folder)) traces::OutputFolder(folder).remove_tensors(files_in_use(description));
}

void make_way_for_tensors(const Description& description, const Plan& plan, const fs::path& path) {
  std::vector<std::pair<fs::path, Lines>> saved;
  std::set<fs::path> taken;
  for (const fs::path& file : files_in_use(description))
    taken.insert(fs::weakly_canonical(fs::absolute(file)));
  const auto add = [&](const char* what, const Argument& argument, const TensorEntry& entry,
                       const fs::path& file) {
    if (file.empty()) return;
    if (!taken.insert(fs::weakly_canonical(fs::absolute(file))).second) {
      description.fail(
          entry.lines, "file",
          fmt::format(
              "saving the {} '{}' would replace {}, which the description also uses; choose another {}", what,
              argument.name, file.lexically_normal().string(), entry.file.empty() ? "--out" : "file"));
    }
    saved.emplace_back(file, entry.lines);
  };
  for (const Argument& input : plan.inputs) {
    for (std::size_t member = 0; member < input.tensors.size(); ++member) {
      const TensorEntry& entry = description.inputs[input.tensors[member].entry];
      add("input", input, entry, input_file(description, input, member, path));
      add("input", input, entry, changed_file(input, member, path));
    }
  }
  for (const Argument& output : plan.outputs) {
    for (std::size_t member = 0; member < output.tensors.size(); ++member)
      add("output", output, description.output(output.tensors[member].entry),
          output_file(description, output, member, path));
  }
  const traces::OutputFolder folder(path);
  for (const auto& entry : saved) description.at(entry.second, "file", [&] { folder.claim(entry.first); });
}

}  // namespace ascsim::op
