#include "tools/aclnn/package.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <utility>

#include "models/machine/chip_spec.h"
#include "sim/acl/state.h"
#include "tools/support/process.h"
#include "traces/terminal.h"

namespace ascsim::aclnn {
namespace {

namespace fs = std::filesystem;
using acl::Failure;
using tools::ScratchFolder;
using tools::Words;

/// The program that was installed with this library.
fs::path ascsim_program() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&ascsim_program), &library);
  return fs::canonical(library.dli_fname).parent_path().parent_path() / "bin/ascsim";
}

/// Runs a step of `ascsim opbuild`, and returns the path of what it made.
fs::path build_step(Words words, const ScratchFolder& scratch, const Failure& failure) {
  words.insert(words.begin(), {ascsim_program(), "opbuild"});
  words.push_back(scratch / "result");
  const tools::Ending ending = tools::execute({.words = words, .log = scratch / "log"});
  traces::say(tools::read_file(scratch / "log"));
  if (!ending.ok()) throw failure;
  return tools::read_file(scratch / "result");
}

}  // namespace

void* load_library(const fs::path& library) {
  void* handle = dlopen(fs::absolute(library).c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  return handle;
}

Package& Package::of(const Archive& archive) {
  static auto& all = *new std::map<const char*, Package>;
  const auto found = all.find(archive.begin);
  return (found != all.end() ? found : all.emplace(archive.begin, Package(archive)).first)->second;
}

Package::Package(const Archive& archive) {
  const ScratchFolder scratch;
  tools::write_file(scratch / "package.tar", {archive.begin, archive.end});
  folder_ = build_step({"unpack", scratch / "package.tar"}, scratch,
                       {ACLNN_ERR_INNER, "the operator's package could not be unpacked"});
  runtime::registered_tiling_structs().clear();
  load_library(folder_ / kHostLibrary);
  tiling_structs_ = runtime::registered_tiling_structs();
}

const framework::Definition& Package::definition(const std::string& op) const {
  const auto found = framework::definitions().find(op);
  if (found != framework::definitions().end()) return found->second;
  throw Failure{ACLNN_ERR_INNER, fmt::format("the package does not define {}; build it afresh", op)};
}

op::Plan Package::plan(const op::Description& call) const try {
  framework::Functions& functions = framework::functions_of(call.op);
  if (functions.tiling == nullptr)
    throw op::Refusal(fmt::format("the package has no tiling function for {}", call.op));
  // The caller has chosen the outputs' types and shapes.
  functions.infer_type = nullptr;
  runtime::registered_tiling_structs() = tiling_structs_;
  return op::make_plan(call);
} catch (const op::Refusal& refusal) {
  throw Failure{ACLNN_ERR_INNER_TILING_ERROR, refusal.what()};
} catch (const std::runtime_error& error) {
  throw Failure{ACLNN_ERR_PARAM_INVALID, error.what()};
}

const op::Kernel& Package::kernel(const std::string& op, const op::Plan& plan) {
  std::string variant = fmt::format("{} {}", op, plan.tiling.key);
  for (const auto* side : {&plan.inputs, &plan.outputs}) {
    for (const op::Argument& argument : *side) {
      variant += fmt::format(" {}:{}", static_cast<int>(argument.type),
                             static_cast<int>(argument.tensors.empty() ? -1 : argument.tensors[0].format));
    }
  }
  const op::Kernel*& kernel = kernels_[variant];
  if (kernel != nullptr) return *kernel;

  const ScratchFolder scratch;
  op::save_plan(scratch / "plan.toml", plan);
  const fs::path library =
      build_step({"kernel", folder_, op, name(active_chip().arch), scratch / "plan.toml"}, scratch,
                 {ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
                  fmt::format("{} has no kernel for these types and the tiling key {}, for the reason above",
                              op, plan.tiling.key)});
  kernel = static_cast<const op::Kernel*>(dlsym(load_library(library), "ascsim_kernel"));
  return *kernel;
}

}  // namespace ascsim::aclnn
