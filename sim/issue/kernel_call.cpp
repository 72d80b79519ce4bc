// The way from `kernel<<<...>>>(...)` to a launch.
#include <fmt/core.h>

#include <cstring>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ascsim/dialect.h"
#include "ascsim/launch.h"
#include "ascsim/simt/threads.h"
#include "models/events/observer.h"
#include "models/isa/fault.h"
#include "models/isa/issuer.h"
#include "models/memory/gm_space.h"
#include "sim/acl/state.h"
#include "sim/issue/host_pointers.h"
#include "sim/process/cpu_debug.h"

namespace ascsim::api {
namespace {

thread_local const LaunchConfig* pending = nullptr;
thread_local std::uint64_t dynamic_ub_bytes = 0;
thread_local std::vector<Parameter> named;
thread_local KernelMetaType* asked_type = nullptr;
std::uint64_t current_tiling_key = 0;

/// Programs add to it before `main`, and may launch after it.
auto& cube_bodies() {
  static auto& bodies = *new std::map<std::pair<std::uint64_t, std::string>, void (*)(void*)>;
  return bodies;
}

/// One block of the kernel, on whichever kind of core is running.
void run_body(void* kernel_call) {
  const KernelCall& call = *static_cast<const KernelCall*>(kernel_call);
  if (call.type == KERNEL_TYPE_AIV_ONLY) set_vector_only();
  if (call.identity == nullptr || !isa::core().on_cube) return call.body(call.closure);
  const auto body = cube_bodies().find({call.file, call.identity->name()});
  if (body == cube_bodies().end()) {
    stop(Kind::unsupported, fmt::format("{} was not compiled for cube cores", call.name),
         "define and launch the kernel outside `#if` blocks that test the kind of core");
  }
  body->second(call.closure);
}

}  // namespace

const LaunchConfig* LaunchConfig::push(const LaunchConfig* config) { return std::exchange(pending, config); }

void name_parameter(const char* name, const volatile void* pointer, DType type) {
  const void* const address = const_cast<const void*>(pointer);
  if (!isa::in_kernel() && asked_type == nullptr && isa::GmSpace::contains(address))
    named.push_back({name, isa::GmSpace::offset_of(address), type});
}

void enter_kernel(const KernelCall& call) {
  if (asked_type != nullptr) return void(*asked_type = call.type);
  end_callable_probe();
  const LaunchConfig* config = std::exchange(pending, nullptr);
  if (isa::Issuer::running) {
    if (config)
      stop(Kind::bad_argument, fmt::format("a kernel cannot launch {}: only the host can", call.name));
    KernelCall inner = call;
    return run_body(&inner);
  }
  if (!config) {
    stop(Kind::bad_argument, fmt::format("the kernel {} is called like a host function", call.name),
         fmt::format("launch it: {}<<<blocks, 0, stream>>>(...)", call.name));
  }
  // A captured launch runs after this call has returned, so it keeps its own copy of the arguments.
  std::vector<std::max_align_t> arguments(call.closure_bytes / sizeof(std::max_align_t) + 1);
  std::memcpy(arguments.data(), call.closure, call.closure_bytes);
  runtime::Launch launch{call.name, config->blocks, config->dynamic_ub_bytes, call.auto_sync,
                         run_body,  nullptr,        call.batch_mode};
  launch.mix = mix_of(call.type == KERNEL_TYPE_MAX ? type_in_cpu_debugging() : call.type);
  const auto work = [launch, own = call, arguments, bytes = call.closure_bytes,
                     parameters = std::exchange(named, {}),
                     threads = simt::Call{config->threads, call.body, nullptr, call.closure_bytes,
                                          config->grid}]() mutable {
    note_launching_thread(arguments.data(), bytes);
    dynamic_ub_bytes = launch.dynamic_ub_bytes;
    threads.closure = own.closure = arguments.data();
    launch.closure = &own;
    if (threads.grid.x != 0) {
      launch.closure = &threads;
      launch.body = [](void* block) { simt::call(*static_cast<simt::Call*>(block)); };
    }
    launch.parameters = parameters.data();
    launch.parameter_count = parameters.size();
    runtime::launch(launch);
  };
  if (acl::launch(config->stream, call.name, work) != ACL_SUCCESS) {
    stop(Kind::bad_argument,
         fmt::format("{} is launched on a stream that does not exist on this thread's device", call.name),
         "pass a stream that aclrtCreateStream made on this device and that has not been destroyed, or "
         "nullptr");
  }
}

void* dynamic_ub() {
  if (dynamic_ub_bytes == 0) {
    stop(Kind::bad_argument, "the kernel has an extern __ubuf__ array, but its launch asks for no dynamic UB",
         "give the size in bytes as the second argument of <<<...>>>");
  }
  static const char key = 0;
  return runtime::ub_array(&key, dynamic_ub_bytes, kBlockBytes);
}

std::uint64_t tiling_key() { return current_tiling_key; }
void set_tiling_key(std::uint64_t key) { current_tiling_key = key; }

void add_cube_body(std::uint64_t file, const std::type_info& identity, void (*body)(void* closure)) {
  cube_bodies()[{file, identity.name()}] = body;
}

KernelMetaType type_of_kernel(void (*call)(const void* context), const void* context) {
  KernelMetaType type = KERNEL_TYPE_MAX;
  asked_type = &type;
  call(context);
  asked_type = nullptr;
  return type;
}

}  // namespace ascsim::api
