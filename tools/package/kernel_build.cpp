#include "tools/package/kernel_build.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/driver/build.h"
#include "tools/driver/cache.h"
#include "tools/driver/installation.h"
#include "tools/op_build/host_program.h"
#include "tools/op_build/kernel_caller.h"
#include "tools/rewrite/source.h"

namespace ascsim::tools {
namespace {

/// Libraries for other types define the same names, so each keeps all but ascsim's to itself.
constexpr const char* kExports = "{ global: ascsim_kernel; _ZN6ascsim*; local: *; };\n";

/// These steer the vendor's build of every variant, and mean nothing to its compiler.
bool is_build_option(const std::string& option) {
  return option.starts_with("--tiling_key") || option.starts_with("--kernel-template-input") ||
         option.starts_with("--op_") || option == "--save-temp-files";
}

bool is_projects(const fs::path& file) {
  const Words others = {home_folder(), fs::absolute(cache_folder()).lexically_normal(), "/usr/include/",
                        "/usr/lib/"};
  return fs::is_regular_file(file) && std::ranges::none_of(others, [&](const std::string& folder) {
           return file.native().starts_with(folder);
         });
}

}  // namespace

KernelBuild::KernelBuild(const std::string& op, const KernelSource& source, const std::string& entry,
                         Arch arch, const op::Plan& plan)
    : options_{fmt::format("--npu-arch={}", name(arch)), "-I", source.file.parent_path()} {
  if (!fs::exists(source.file))
    throw std::runtime_error(fmt::format("{}: no such file", source.file.string()));
  bool auto_sync = true;
  for (const std::string& option : source.options) {
    if (!is_build_option(option)) options_.push_back(option);
    if (option.starts_with("--cce-auto-sync")) auto_sync = option != "--cce-auto-sync=off";
  }
  const op::Description description{.lines = {{"", 0}}, .op = op, .kernel = source.file, .entry = entry};
  KernelCaller caller(description, plan);
  const ScratchFolder scratch;
  const std::string translated = caller.probe([&](const std::string& text) {
    run_driver({"-E", fs::absolute(generated("probe.asc", text)), "-o", scratch / "probe.ii"});
    return read_file(scratch / "probe.ii");
  });
  const rewrite::Source tokens(translated);
  for (const std::string& file : tokens.files()) {
    if (const fs::path path = fs::path(file).lexically_normal(); path.is_absolute() && is_projects(path))
      files_.push_back(path);
  }
  is_template_ = translated.find("ascsim_template_parameters_") != std::string::npos;
  caller_ = caller.source(translated, auto_sync);
}

void KernelBuild::run_driver(const Words& words) const {
  const ScratchFolder scratch;
  // The folder is part of the cache's key, and a host may run anywhere.
  const Ending ending = execute({.words = Words{own_program(), "cc"} + options_ + words,
                                 .environment = {{"ASCSIM_CACHE_DIR", fs::absolute(cache_folder())}},
                                 .folder = "/",
                                 .log = scratch / "log"});
  const std::string log = read_file(scratch / "log");
  if (!ending.ok()) throw CompileError(log);
  fmt::print(stderr, "{}", log);
}

fs::path KernelBuild::library() const {
  const ScratchFolder scratch;
  run_driver({"-c", fs::absolute(generated("operator.asc", caller_)), "-o", scratch / "kernel.o"});
  const auto make = [&](const fs::path& folder) {
    write_file(scratch / "exports", kExports);
    link({"-shared", scratch / "kernel.o", op_library(), "-Xlinker", "--version-script", "-Xlinker",
          scratch / "exports", "-Wl,--no-undefined"},
         folder / "kernel.so", {});
  };
  const std::string key =
      hash_of({read_file(scratch / "kernel.o"), library_folder(), file_stamp(own_program())});
  return Shelf(cache_folder() / "kernels", 500).find_or_make(key, make) / "kernel.so";
}

}  // namespace ascsim::tools
