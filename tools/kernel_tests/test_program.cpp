#include "tools/kernel_tests/test_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "tools/library/build_settings.h"
#include "tools/library/host_sources.h"
#include "tools/op/plan.h"
#include "tools/op_build/host_program.h"
#include "tools/op_build/kernel_caller.h"

namespace ascsim::tools {
namespace {

using library::Library;

bool registers_own_struct(const fs::path& folder) {
  std::error_code missing;
  return std::ranges::any_of(
      fs::recursive_directory_iterator(folder / "op_kernel", missing), [](const auto& entry) {
        return entry.is_regular_file() && boost::contains(read_file(entry), "REGISTER_TILING_DEFAULT");
      });
}

/// The structures of BEGIN_TILING_DATA_DEF, which only the operator's host files can describe.
std::string generated_tiling(const std::string& op, const fs::path& folder, const Library& library,
                             const BuildOptions& build, const RunRequest& run) {
  if (op.empty() || registers_own_struct(folder)) return "";
  const ScratchFolder scratch;
  HostProgram(library::host_sources(library, folder, op, *build.arch), &library, build)
      .run(run, {"structs", op, scratch / "plan.toml"});
  return tiling_header(op::load_plan(scratch / "plan.toml").tiling);
}

void apply_auto_sync(const std::vector<library::Setting>& settings, const std::string& op,
                     BuildOptions& build) {
  const auto last = std::find_if(settings.rbegin(), settings.rend(), [](const library::Setting& setting) {
    return setting.option.starts_with("--cce-auto-sync=");
  });
  if (last == settings.rend()) return;
  fmt::print(stderr, "{}: the kernel is built with {}, from {}\n", op, last->option, last->place);
  build.auto_sync = parse_auto_sync(last->option.substr(last->option.find('=') + 1));
}

/// The helpers that the library's tests share, without its own main, which needs the vendor's registry.
void add_helpers(std::vector<Input>& inputs, const Library& library, BuildOptions build) {
  if (library.root().empty()) return;
  build.arch = std::nullopt;
  std::error_code missing;
  std::set<fs::path> sources;
  for (const auto& entry : fs::directory_iterator(library.root() / kKernelTests, missing)) {
    if (is_source(entry) && !entry.path().stem().native().ends_with("main")) sources.insert(entry);
  }
  for (const fs::path& source : sources) inputs.push_back({shown(source), build});
}

/// Tests find their data from build/tests/ut/op_kernel, so that folder is made among links to the library.
fs::path working_folder(const ScratchFolder& mirror, const Library& library) {
  if (!library.root().empty()) {
    for (const fs::directory_entry& entry : fs::directory_iterator(library.root())) {
      if (entry.path().filename() != "build") fs::create_symlink(entry, mirror / entry.path().filename());
    }
  }
  fs::create_directories(mirror / "build" / kKernelTests);
  return mirror / "build" / kKernelTests;
}

}  // namespace

Status run_suite(const Suite& suite, const fs::path& folder, const Library& library, BuildOptions build,
                 RunRequest run, bool names_auto_sync) {
  build.arch = suite.arch;
  const Words defined = library::operators_defined_in(folder);
  const std::string op = defined.empty() ? "" : defined.front();
  const std::string tiling = suite.tiling_header
                                 ? fmt::format("#include \"{}\"\n", suite.tiling_header->string())
                                 : generated_tiling(op, folder, library, build, run);
  const BuildOptions plain = build;
  if (!names_auto_sync) apply_auto_sync(library::kernel_settings(library, folder, op, suite.arch), op, build);
  Words defines = {
      "__CCE_KT_TEST__=1", "ASCENDC_CPU_DEBUG=1", "KERNELUT=1",
      fmt::format("UT_SOC_VERSION=\"{}\"", boost::replace_first_copy(suite.unit, "ascend", "Ascend"))};
  for (const std::string& option : suite.options) {
    option.starts_with("-D") ? defines.push_back(option.substr(2)) : build.compile_flags.push_back(option);
  }
  build.defines = defines + build.defines;
  // The tests define many of the API's macros again, and g++ has no narrower switch.
  build.compile_flags +=
      {"-w", "-include",
       generated("kernel_test.h", "#include <ascsim/kernel_test.h>\n" + type_macros() + tiling)};
  build.include_folders += Words{shown(folder / kKernelTests), shown(folder / "op_kernel")};
  if (suite.kernel) build.include_folders.push_back(shown(suite.kernel->parent_path()));
  if (!library.root().empty())
    build.include_folders +=
        Words{shown(library.root() / kKernelTests), shown(library.root() / "tests/ut/common")};
  build.include_folders += library.kernel_includes();

  std::vector<Input> inputs;
  fs::path program;
  try {
    bool includes_kernel = false;
    for (const std::string& test : suite.tests) {
      inputs.push_back({shown(test), build});
      includes_kernel |= std::ranges::any_of(compile(shown(test), build).files, [&](const fs::path& file) {
        return is_source(file) && library::operator_folder_of(file) == folder;
      });
    }
    if (suite.kernel && !includes_kernel) inputs.push_back({shown(*suite.kernel), build});
    add_helpers(inputs, library, plain);
    build.link_flags += {"-lgtest_main", "-lgtest"};
    program = build_program(inputs, build);
  } catch (const CompileError& error) {
    explain_missing_header(error, &library);
    throw;
  }
  const ScratchFolder mirror;
  run.folder = working_folder(mirror, library);
  return run_program(fs::absolute(program), run).status;
}

}  // namespace ascsim::tools
