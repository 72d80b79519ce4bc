#include "sim/runtime/signals.h"

#include <fmt/core.h>
#include <sys/time.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <utility>

#include "models/isa/scalar.h"
#include "models/supervision.h"
#include "sim/runtime/program_run.h"

namespace ascsim {
namespace {

constexpr int kTicksPerSecond = 4;

std::uint64_t work_at_last_tick = 0;
std::uint32_t idle_ticks = 0;

void set_ticking(bool on) {
  const timeval period{0, on ? 1'000'000 / kTicksPerSecond : 0};
  const itimerval timer{period, period};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

void die_of(int signal) {
  std::fflush(nullptr);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

[[noreturn]] void stop_kernel() {
  ProgramRun& run = *ProgramRun::current();
  Finding finding{.kind = Kind::limit,
                  .site = unwound_site(),
                  .message = "the kernel was interrupted here",
                  .fatal = true};
  if (supervision::stop_request == SIGVTALRM) {
    finding.message = fmt::format(
        "the kernel has spun here for {} seconds without issuing an instruction or writing to UB or GM",
        run.options().max_idle_seconds);
    finding.fix = "check the loop's condition; if it does end, raise --max-idle-seconds";
  }
  set_ticking(false);
  run.device().findings().add(std::move(finding));
  run.quit();
}

void on_tick(int signal) {
  // The library answers a request at its next safe point. Code that never calls it is stopped from here.
  if (supervision::stop_request != 0 && isa::in_kernel()) stop_kernel();
  idle_ticks =
      std::exchange(work_at_last_tick, supervision::work_done) == supervision::work_done ? idle_ticks + 1 : 0;
  if (idle_ticks >= ProgramRun::current()->options().max_idle_seconds * kTicksPerSecond)
    supervision::stop_request = signal;
}

void on_interrupt(int signal) {
  ProgramRun& run = *ProgramRun::current();
  if (run.device().launching()) {
    supervision::stop_request = signal;
    return;
  }
  if (run.finish()) run.quit();
  die_of(signal);
}

void on_crash(int signal) {
  ProgramRun& run = *ProgramRun::current();
  set_ticking(false);
  if (run.device().launching()) {
    run.device().findings().add(
        {.kind = Kind::crash,
         .site = unwound_site(),
         .message = fmt::format("the kernel crashed here: {}", strsignal(signal)),
         .fix = signal == SIGFPE ? "check for a division by zero" : "check its pointers and indices",
         .fatal = true});
    run.quit();
  }
  if (run.finish()) run.quit();
  die_of(signal);
}

void handle(int signal, void (*handler)(int), int flags) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK | SA_RESTART | flags;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void install_signal_handlers() {
  // Reports are written from the handler, which a kernel may have reached by overflowing its own stack.
  static char handler_stack[4 << 20];
  const stack_t stack{handler_stack, 0, sizeof(handler_stack)};
  sigaltstack(&stack, nullptr);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
    handle(signal, on_crash, SA_RESETHAND | SA_NODEFER);
  for (const int signal : {SIGINT, SIGTERM}) handle(signal, on_interrupt, 0);
  handle(SIGVTALRM, on_tick, 0);
  supervision::on_stop_request = stop_kernel;
}

Watchdog::Watchdog() {
  idle_ticks = 0;
  set_ticking(true);
}

Watchdog::~Watchdog() { set_ticking(false); }

}  // namespace ascsim
