#include "sim/process/cpu_debug.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "models/isa/fault.h"
#include "models/memory/gm_space.h"
#include "sim/acl/state.h"
#include "sim/issue/host_pointers.h"
#include "sim/process/built_units.h"
#include "tikicpulib.h"

namespace ascsim {
namespace {

constexpr int kEnteredKernel = 75;
bool is_probe = false;
KernelMetaType chosen_type = KERNEL_TYPE_MAX;

/// Only running the callable can tell. If it is plain device code it cannot run on the host, and nothing of
/// the attempt may remain, so a child tries. That child is made behind the C library's back, and so reports
/// nothing.
bool leads_to_kernel(void (*call)(void*), void* closure) {
  const pid_t child = _Fork();
  if (child == 0) {
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    for (const int signal : {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV})
      std::signal(signal, [](int) { syscall(SYS_exit_group, 0); });
    alarm(2);
    is_probe = true;
    call(closure);
    syscall(SYS_exit_group, 0);
  }
  int status = 0;
  // With no answer, it is taken for what it nearly always is.
  return child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 ||
         (WIFEXITED(status) && WEXITSTATUS(status) == kEnteredKernel);
}

bool is_built_with_auto_sync() {
  return std::ranges::none_of(built_units(), [](const traces::BuiltUnit& unit) {
    return std::ranges::count(unit.options, "--cce-auto-sync=off") != 0;
  });
}

}  // namespace

KernelMetaType type_in_cpu_debugging() { return chosen_type; }

void end_callable_probe() {
  if (is_probe) syscall(SYS_exit_group, kEnteredKernel);
}

void api::run_callable(const char* name, std::uint64_t blocks, void (*call)(void*), void* closure) {
  if (leads_to_kernel(call, closure)) {
    const LaunchConfig config(blocks);
    return call(closure);
  }
  acl::launch(nullptr, name, [&] {
    // The callable's arguments are variables of its caller.
    constexpr std::size_t kCallersFrames = 1 << 20;
    note_launching_thread(__builtin_frame_address(0), kCallersFrames);
    runtime::launch({.kernel = name,
                     .blocks = blocks,
                     .auto_sync = is_built_with_auto_sync(),
                     .body = call,
                     .closure = closure,
                     .mix = mix_of(chosen_type)});
  });
}

}  // namespace ascsim

using ascsim::Kind;
using ascsim::isa::GmSpace;

void* AscendC::GmAlloc(std::size_t size) {
  void* memory = GmSpace::current().allocate(std::max<std::size_t>(size, 1));
  if (!memory) ascsim::stop(Kind::limit, fmt::format("GmAlloc: GM has no room for {} bytes", size));
  return memory;
}

void AscendC::GmFree(void* pointer) {
  if (pointer && !GmSpace::current().release(pointer)) {
    ascsim::error(Kind::bad_argument, "GmFree: the pointer is not from GmAlloc, or was freed before");
  }
}

void AscendC::SetKernelMode(KernelMode mode) {
  ascsim::chosen_type = mode == KernelMode::AIC_MODE ? KERNEL_TYPE_AIC_ONLY : KERNEL_TYPE_MAX;
}
