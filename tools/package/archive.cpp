#include "tools/package/archive.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <sstream>

#include "tools/aclnn/package.h"
#include "tools/driver/build.h"
#include "tools/driver/cache.h"
#include "tools/package/kernel_build.h"

namespace ascsim::tools {
namespace {

constexpr const char* kManifest = "package.toml";
constexpr const char* kSources = "sources";

void tar(const Words& words) {
  if (!execute({.words = Words{"tar"} + words}).ok()) throw std::runtime_error("tar failed");
}

fs::path copy_in(const fs::path& folder, const fs::path& original) {
  return folder / kSources / original.relative_path();
}

std::string setting(const op::Signature& signature, const char* key, const std::string& otherwise) {
  const bool is_set = signature.config != nullptr && signature.config->settings.contains(key);
  return is_set ? signature.config->settings.at(key) : otherwise;
}

/// The definition's first combination of types, with the tiling key 0.
op::Plan first_plan(const std::string& op, const op::Signature& signature) {
  const auto arguments = [&](const std::vector<framework::Parameter>& parameters) {
    std::vector<op::Argument> all;
    for (const framework::Parameter& parameter : parameters) {
      const auto leader =
          std::ranges::find(signature.inputs, parameter.type_follows, &framework::Parameter::name);
      const framework::Parameter& typed = leader != signature.inputs.end() ? *leader : parameter;
      op::Argument& argument =
          all.emplace_back(op::Argument{parameter.name, parameter.list, parameter.shape_from_kernel});
      if (!typed.types.empty()) argument.type = typed.types.front();
      if (!typed.formats.empty()) argument.tensors.push_back({.format = typed.formats.front()});
    }
    return all;
  };
  op::Plan plan{arguments(signature.inputs), arguments(signature.outputs)};
  op::add_structs(op, plan.tiling);
  return plan;
}

/// Other types and keys may include other headers than the check did.
void add_headers(std::set<fs::path>& files, const fs::path& folder) {
  for (auto entry = fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied);
       entry != fs::recursive_directory_iterator(); ++entry) {
    const fs::path extension = entry->path().extension();
    if (entry->is_directory() && fs::exists(entry->path() / "CMakeCache.txt"))
      entry.disable_recursion_pending();
    if (entry->is_regular_file() && (extension == ".h" || extension == ".hpp" || extension == ".inc"))
      files.insert(entry->path());
  }
}

class Packer {
 public:
  explicit Packer(const Recipe& recipe) : recipe_(recipe) {}

  void add(const std::string& op, const framework::Definition& definition) {
    const std::vector<Arch> architectures = architectures_of(recipe_.units);
    const bool names_any = std::ranges::any_of(architectures, [&](Arch arch) {
      return op::Signature(definition, arch == Arch::dav_3510).config != nullptr;
    });
    toml::table variants;
    for (const Arch arch : architectures) {
      const op::Signature signature(definition, arch == Arch::dav_3510);
      const bool is_meant = signature.config != nullptr || !names_any;
      const std::string stem = setting(signature, "opFile.value", op::snake_case(op));
      const std::optional<KernelSource> source = recipe_.kernel(op, stem, arch);
      if (!source && is_meant && !definition.cores.configs.empty()) {
        throw std::runtime_error(fmt::format(
            "{} has no kernel: there is no {}.cpp under SRC_BASE, and npu_op_kernel_sources names none", op,
            stem));
      }
      if (!source) continue;
      const std::string entry = setting(signature, "opInterface.value", "");
      if (is_meant) check(op, *source, entry, arch, first_plan(op, signature));
      files_.insert(source->file);
      add_headers(files_, source->file.parent_path());
      toml::array options;
      for (const std::string& option : source->options) options.push_back(option);
      variants.insert(name(arch),
                      toml::table{{"file", source->file.string()}, {"entry", entry}, {"options", options}});
    }
    manifest_.insert(op, variants);
  }

  Words write(const fs::path& archive) const {
    const ScratchFolder stage;
    fs::copy_file(recipe_.host_library, stage / aclnn::kHostLibrary);
    write_file(stage / kManifest, (std::ostringstream() << manifest_).str());
    fs::create_directory(stage / kSources);
    for (const fs::path& file : files_) write_file(copy_in(stage.path(), file), read_file(file));
    tar({"--create", "--force-local", "--sort=name", "--mtime=@0", "--file", archive, "-C", stage.path(),
         aclnn::kHostLibrary, kManifest, kSources});
    return {files_.begin(), files_.end()};
  }

 private:
  void check(const std::string& op, const KernelSource& source, const std::string& entry, Arch arch,
             const op::Plan& plan) try {
    const KernelBuild build(op, source, entry, arch, plan);
    files_.insert(build.files().begin(), build.files().end());
    if (!build.is_template()) build.library();
  } catch (const CompileError& error) {
    // An operator that needs what we lack is no fault of the project's, and the others can still run.
    if (std::strstr(error.what(), "which ascsim lacks") == nullptr) throw;
    fmt::print(stderr, "ascsim: warning: calls of {} will fail:\n{}", op, error.what());
  }

  const Recipe& recipe_;
  toml::table manifest_;
  std::set<fs::path> files_;
};

/// Nothing if the project still has each file as it was packed.
std::optional<fs::path> changed_file(const fs::path& folder) {
  for (const auto& entry : fs::recursive_directory_iterator(folder / kSources)) {
    const fs::path original = "/" / entry.path().lexically_relative(folder / kSources);
    std::error_code unreadable;
    if (entry.is_regular_file() &&
        (!fs::is_regular_file(original, unreadable) || read_file(original) != read_file(entry.path())))
      return original;
  }
  return std::nullopt;
}

void use_copies(KernelSource& source, const fs::path& folder) {
  source.file = copy_in(folder, source.file);
  for (std::string& option : source.options) {
    const std::size_t path = option.starts_with("-I/") ? 2 : option.starts_with('/') ? 0 : std::string::npos;
    if (path != std::string::npos && fs::exists(copy_in(folder, option.substr(path))))
      option = option.substr(0, path) + copy_in(folder, option.substr(path)).string();
  }
}

void require_key(const Words& options, std::uint64_t key) {
  constexpr std::string_view kOption = "--tiling_key=";
  const auto last = std::find_if(options.rbegin(), options.rend(),
                                 [&](const std::string& option) { return option.starts_with(kOption); });
  if (last == options.rend()) return;
  if (fmt::format(",{},", last->substr(kOption.size())).find(fmt::format(",{},", key)) == std::string::npos)
    throw std::runtime_error(fmt::format("the package was built with {}", *last));
}

}  // namespace

Words pack(const Recipe& recipe, const fs::path& archive) {
  aclnn::load_library(recipe.host_library);
  Packer packer(recipe);
  for (const auto& [op, definition] : framework::definitions()) packer.add(op, definition);
  return packer.write(archive);
}

fs::path unpack(const fs::path& archive) {
  const auto extract = [&](const fs::path& folder) {
    tar({"--extract", "--force-local", "--touch", "--no-same-owner", "--file", archive, "-C", folder});
  };
  return fs::absolute(
      Shelf(cache_folder() / "packages", 100).find_or_make(hash_of({read_file(archive)}), extract));
}

fs::path packaged_kernel(const fs::path& folder, const std::string& op, Arch arch, const op::Plan& plan) {
  const toml::table manifest = toml::parse(read_file(folder / kManifest));
  const auto variant = manifest[op][name(arch)];
  if (!variant) {
    throw std::runtime_error(
        fmt::format("the package has no kernel of {} for {}: see its ASCEND_COMPUTE_UNIT, or choose another "
                    "chip with --soc",
                    op, name(arch)));
  }
  KernelSource source{variant["file"].value_or("")};
  for (const toml::node& option : *variant["options"].as_array())
    source.options.emplace_back(option.value_or(""));
  require_key(source.options, plan.tiling.key);
  // Findings are of most use with the project's own paths.
  if (const std::optional<fs::path> changed = changed_file(folder)) {
    if (fs::exists(*changed)) {
      fmt::print(stderr, "note: {} has changed since the package was built; the package's copy runs\n",
                 changed->string());
    }
    use_copies(source, folder);
  }
  return fs::absolute(KernelBuild(op, source, variant["entry"].value_or(""), arch, plan).library());
}

}  // namespace ascsim::tools
