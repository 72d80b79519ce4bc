// The C library's ways out of a process. These come before its own in the link order, so that none of them
// skips the report.
#include "sim/process/exits.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "sim/process/program_run.h"
#include "traces/terminal.h"

namespace ascsim {
namespace {

int quick_status = 0;

[[noreturn]] void leave(int status) {
  for (;;) syscall(SYS_exit_group, status);
}

void refuse_in_kernel(const char* call, int status) {
  ProgramRun* run = ProgramRun::current();
  if (run == nullptr || !run->in_kernel()) return;
  run->simulation().findings().add(
      {.kind = Kind::crash,
       .site = unwound_site(),
       .message = fmt::format("the kernel calls {}({}), which only host code can", call, status),
       .fix = "return from the kernel, or stop it with Trap()",
       .fatal = true});
  run->quit();
}

/// Returns whether an error stands.
bool finish(const char* call, int status) {
  refuse_in_kernel(call, status);
  ProgramRun* run = ProgramRun::current();
  return run != nullptr && run->finish({traces::ProgramEnd::How::exited, status & 0xff});
}

[[noreturn]] void call_library(const char* call, int status) {
  refuse_in_kernel(call, status);
  reinterpret_cast<void (*)(int)>(dlsym(RTLD_NEXT, call))(status);
  leave(status);
}

}  // namespace

void abort_program() { std::abort(); }

void exit_now(int status) {
  traces::flush_program_output();
  fcloseall();  // flushes as `exit` does, without waiting for a thread that is reading
  leave(status);
}

void install_exit_handlers() {
  on_exit(
      [](int status, void* /*unused*/) {
        if (finish("exit", status)) exit_now(ProgramRun::kErrorStatus);
      },
      nullptr);
  std::at_quick_exit([] {
    if (finish("quick_exit", quick_status)) leave(ProgramRun::kErrorStatus);
  });
}

}  // namespace ascsim

extern "C" {

void _exit(int status) {
  ascsim::leave(ascsim::finish("_exit", status) ? ascsim::ProgramRun::kErrorStatus : status);
}

void _Exit(int status) noexcept {
  ascsim::leave(ascsim::finish("_Exit", status) ? ascsim::ProgramRun::kErrorStatus : status);
}

// These two run the program's handlers first, which must not happen in the middle of a kernel.
void exit(int status) noexcept { ascsim::call_library("exit", status); }

void quick_exit(int status) noexcept {
  ascsim::quick_status = status;
  ascsim::call_library("quick_exit", status);
}
}
