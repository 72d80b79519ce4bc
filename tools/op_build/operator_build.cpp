#include "tools/op_build/operator_build.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "sim/runtime/options.h"
#include "sim/runtime/verdict_file.h"
#include "tools/driver/cache.h"
#include "tools/driver/installation.h"
#include "tools/op/saved_files.h"
#include "tools/op_build/kernel_caller.h"

namespace ascsim::tools {
namespace {

fs::path op_library() { return library_folder() / "libascsim_op.so"; }

/// Equal texts get equal paths, so that what is built from them stays in the cache.
fs::path generated(const std::string& name, const std::string& text) {
  const Shelf shelf(cache_folder() / "generated", 1000);
  return shelf.find_or_make(hash_of({name, text}), [&](const fs::path& folder) {
    write_file(folder / name, text);
  }) / name;
}

/// The folder that holds `part` (op_host or op_kernel), if `file` is inside one.
std::optional<fs::path> operator_folder(const fs::path& file, const char* part) {
  for (fs::path folder = fs::absolute(file).lexically_normal(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (folder.filename() == part) return folder.parent_path();
  }
  return std::nullopt;
}

/// An operator's build looks in its own folders, and a library's also in its root and its common/inc.
void add_library_folders(BuildOptions& build, const fs::path& file, const char* part) {
  const std::optional<fs::path> own = operator_folder(file, part);
  if (!own) return;
  build.include_folders +=
      {fs::proximate(*own / part), fs::proximate(*own / "op_kernel"), fs::proximate(*own)};
  for (fs::path root = *own; root.has_relative_path(); root = root.parent_path()) {
    if (!fs::is_directory(root / "common/inc")) continue;
    // These come after ascsim's own headers, which stand in for those whose code the library does not hold.
    for (const char* folder : {"common/inc", "common/inc/op_host", "common/inc/op_api", ""}) {
      build.compile_flags += {"-idirafter", fs::proximate(root / folder)};
    }
    return;
  }
}

/// A library installs each op_kernel under its operator's name, side by side, and its kernels include their
/// neighbours as "../name/file.h". This lays the neighbours out so, as links.
Words neighbour_flags(const fs::path& kernel) {
  const std::optional<fs::path> own = operator_folder(kernel, "op_kernel");
  if (!own) return {};
  std::set<fs::path> neighbours;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(own->parent_path(), unreadable)) {
    if (fs::is_directory(entry.path() / "op_kernel", unreadable)) neighbours.insert(entry.path());
  }
  if (neighbours.size() < 2) return {};
  const Shelf shelf(cache_folder() / "neighbours", 100);
  const fs::path links =
      shelf.find_or_make(hash_of({neighbours.begin(), neighbours.end()}), [&](const fs::path& folder) {
        fs::create_directories(folder / "-/-");
        for (const fs::path& neighbour : neighbours)
          fs::create_directory_symlink(neighbour / "op_kernel", folder / neighbour.filename());
      });
  return {"-idirafter", links / "-", "-idirafter", links / "-/-"};
}

BuildOptions host_options(BuildOptions build, const Words& sources) {
  build.arch = std::nullopt;
  build.level = "0";
  build.host_prelude = "ascsim/framework/host_prelude.h";
  if (!sources.empty()) add_library_folders(build, sources.front(), "op_host");
  return build;
}

void run_host(const Words& sources, const BuildOptions& build, const RunRequest& run,
              const Words& arguments) {
  const fs::path main = generated("host.cpp",
                                  "#include <ascsim/framework/entry.h>\nint main(int argc, char** argv) { "
                                  "return ascsim::op::host_main(argc, argv); }\n");
  const fs::path program =
      build_program(Words{main} + sources + Words{op_library()}, host_options(build, sources));
  const VerdictFile refusals;
  Process process{Words{program, name(*build.arch)} + arguments, refusals.environment()};
  process.environment["ASCSIM_OPTIONS"] = join_option_words(run.option_words);
  const Ending ending = execute(process);
  if (ending.signal != 0) {
    fmt::print(stderr, "ascsim: the operator's host code crashed: {}\nTo debug it: gdb --args {} {}\n",
               strsignal(ending.signal), program.string(),
               join_option_words(Words{name(*build.arch)} + arguments));
  }
  if (ending.ok()) return;
  std::string message = ending.signal != 0
                            ? fmt::format("the operator's host code crashed: {}", strsignal(ending.signal))
                            : fmt::format("the operator's host code exited with status {}", ending.status);
  for (const RunVerdict& refusal : refusals.read()) message = refusal.message;
  throw Exit{ending.status == kBadUsage ? kBadUsage : kProgramFailed, message};
}

Words sources_in(const fs::path& folder) {
  std::set<std::string> sources;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(folder, missing)) {
    if (is_source(entry.path()) && !entry.path().filename().string().starts_with("aclnn_"))
      sources.insert(entry.path().lexically_normal());
  }
  return {sources.begin(), sources.end()};
}

/// Adds the source beside each header that the files include from another operator's op_host.
void add_shared_sources(Words& sources, const BuildOptions& build) {
  const BuildOptions options = host_options(build, sources);
  const std::optional<fs::path> own = operator_folder(sources.front(), "op_host");
  for (std::size_t next = 0; next < sources.size(); ++next) {
    for (const std::string& file : compile(sources[next], options).files) {
      const std::string source = fs::path(file).replace_extension(".cpp").lexically_normal();
      const std::optional<fs::path> owner = operator_folder(source, "op_host");
      if (!owner || owner == own || !fs::exists(source)) continue;
      if (std::ranges::none_of(sources,
                               [&](const std::string& known) { return fs::equivalent(known, source); }))
        sources.push_back(source);
    }
  }
}

}  // namespace

bool is_description(const fs::path& path) { return path.extension() == ".toml"; }

Words prepare_operator(const op::Description& description, BuildOptions& build, RunRequest& run) {
  if (!run.arguments.empty())
    throw std::runtime_error("an operator takes no arguments after --; its description gives them");
  build.defines = description.defines + build.defines;
  build.include_folders += description.include;

  const fs::path out = parse_run_options(run.option_words).output.folder;
  op::remove_saved_tensors(description, out);
  const ScratchFolder scratch;
  if (description.host.empty()) {
    op::save_plan(scratch / "plan.toml", op::make_plan(description));
  } else {
    run_host(description.host, build, run, {"plan", description.path, scratch / "plan.toml"});
  }
  const fs::path plan_file = generated("plan.toml", read_file(scratch / "plan.toml"));
  const op::Plan plan = op::load_plan(plan_file);
  op::make_way_for_tensors(description, plan, out);
  run.arguments = {description.path, plan_file};

  // The kernel is found through an include folder, so that `advise --patch` can put a copy before it.
  const fs::path folder = description.kernel.parent_path();
  build.include_folders.insert(build.include_folders.begin(), folder.empty() ? "." : folder);
  add_library_folders(build, description.kernel, "op_kernel");
  build.compile_flags += neighbour_flags(description.kernel);
  const KernelCaller caller(description, plan);
  const std::string translated = translate(generated("probe.asc", caller.probe()), build).text;
  return {generated("operator.asc", caller.source(translated, build.auto_sync)), op_library()};
}

Arch arch_of_operator(const fs::path& folder) {
  std::string text;
  for (const std::string& source : sources_in(folder / "op_host")) text += read_file(source);
  const auto names = [&](const char* soc) {
    return text.find(fmt::format("\"{}\"", soc)) != std::string::npos;
  };
  return (names("ascend910b") || names("ascend910_93")) && !names("ascend950") && !names("ascend910_95")
             ? Arch::dav_2201
             : kDefaultArch;
}

void init_operator(const fs::path& folder, const BuildOptions& build, const RunRequest& run) {
  for (const char* part : {"op_host", "op_kernel"}) {
    if (!fs::is_directory(folder / part))
      throw std::runtime_error(fmt::format("--init: there is no folder {}", (folder / part).string()));
  }
  Words sources = sources_in(folder / "op_host");
  for (const std::string& place : build.arch == Arch::dav_3510 ? Words{"arch35"} : Words{"arch22", "arch32"})
    sources += sources_in(folder / "op_host" / place);
  if (sources.empty())
    throw std::runtime_error(fmt::format("--init: {} holds no source file", (folder / "op_host").string()));
  add_shared_sources(sources, build);
  run_host(sources, build, run, Words{"init", folder} + sources);
}

}  // namespace ascsim::tools
