#include "tools/op_build/operator_folder.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/library/build_settings.h"
#include "tools/library/host_sources.h"
#include "tools/op/attributes.h"
#include "tools/op_build/host_program.h"

namespace ascsim::tools {
namespace {

/// The last value that --set gives a top-level key.
std::string setting_of(const OperatorOptions& options, const std::string& key) {
  std::string value;
  for (const std::string& setting : options.overrides) {
    if (setting.starts_with(key + '=')) value = setting.substr(key.size() + 1);
  }
  return value;
}

Words operators_in(const fs::path& folder, const OperatorOptions& options) {
  for (const char* part : {"op_host", "op_kernel"}) {
    if (fs::is_directory(folder / part)) continue;
    const bool is_library = fs::is_directory(folder) && library::operator_folders_in(folder).size() > 1;
    throw std::runtime_error(fmt::format("{} is not a file or an operator's folder: there is no folder {}{}",
                                         folder.string(), (folder / part).string(),
                                         is_library ? "; op --all runs every operator of a library" : ""));
  }
  const Words names = library::operators_defined_in(folder);
  if (names.empty())
    throw std::runtime_error(
        fmt::format("no file in {} defines an operator with OP_ADD", (folder / "op_host").string()));
  const std::string chosen = setting_of(options, "operator");
  return chosen.empty() ? names : Words{chosen};
}

template <class Show>
std::string list_line(const char* key, const Words& items, Show show) {
  Words shown;
  std::ranges::transform(items, std::back_inserter(shown), show);
  return items.empty() ? "" : fmt::format("{} = [{}]\n", key, op::listed(shown));
}

/// Paths count from `place`, or are in full if that is empty. Only a description that is kept needs the -I
/// and -D.
std::string description_text(const char* job, const fs::path& folder, const std::string& op,
                             const fs::path& place, const BuildOptions& build, const RunRequest& run,
                             const OperatorOptions& options) {
  const Arch arch = *build.arch;
  const std::string opbase = setting_of(options, "opbase");
  const library::Library library(folder, opbase);
  const HostProgram host(library::host_sources(library, fs::canonical(folder), op, arch), &library, build);

  const auto path = [&](const std::string& file) { return op::toml_path(file, place); };
  std::string head = list_line("host", host.sources(), path) + fmt::format("arch = \"{}\"\n", name(arch));
  if (!place.empty())
    head += list_line("include", build.include_folders, path) +
            list_line("defines", build.defines, op::toml_string);
  if (!opbase.empty()) head += fmt::format("opbase = {}\n", path(opbase));
  const std::string chosen = setting_of(options, "kernel");
  const fs::path kernel =
      chosen.empty() ? library::named_kernel(folder, arch).value_or("") : fs::path(chosen);
  const ScratchFolder scratch;
  host.run(run, Words{job, op, folder, kernel, head, place, scratch / "found"} + options.overrides);
  return read_file(scratch / "found");
}

}  // namespace

fs::path describe_folder(const fs::path& folder, const BuildOptions& build, const RunRequest& run,
                         const OperatorOptions& options) {
  const Words names = operators_in(folder, options);
  const std::string& op = names.front();
  if (names.size() > 1)
    fmt::print(stderr, "note: the folder defines {}; --set operator=NAME chooses\n", op::listed(names));
  const std::string text = description_text("find", folder, op, "", build, run, options);
  const std::size_t source = std::string_view("# The inputs are ").size();
  fmt::print(stderr, "{}{}{}\n", op, kInputsRemark, text.substr(source, text.find('\n') - source));
  return generated(op::snake_case(op) + op::kFoundSuffix, text);
}

std::string outline_of_folder(const fs::path& folder, const BuildOptions& build, const RunRequest& run,
                              const OperatorOptions& options) {
  return description_text("outline", folder, operators_in(folder, options).front(), "", build, run, options);
}

void init_operator(const fs::path& folder, const BuildOptions& build, const RunRequest& run,
                   const OperatorOptions& options) {
  for (const std::string& setting : options.overrides) {
    if (!setting.starts_with("operator=") && !setting.starts_with("kernel=") &&
        !setting.starts_with("opbase="))
      throw std::runtime_error(
          fmt::format("--init takes no --set {}; edit the file that it writes", setting));
  }
  for (const std::string& op : operators_in(folder, options)) {
    const fs::path path = (folder / (op::snake_case(op) + ".toml")).lexically_normal();
    if (fs::exists(fs::symlink_status(path)))
      throw std::runtime_error(fmt::format("{} exists, and --init replaces nothing", path.string()));
    write_file(path, description_text("find", folder, op, folder, build, run, options));
    fmt::print("{}\n", path.string());
  }
}

}  // namespace ascsim::tools
