#include "sim/process/signals.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <memory>
#include <optional>
#include <utility>

#include "models/isa/scalar.h"
#include "models/support/supervision.h"
#include "sim/acl/gm_access.h"
#include "sim/acl/pinned_memory.h"
#include "sim/process/exits.h"
#include "sim/process/program_run.h"
#include "traces/findings/findings.h"
#include "traces/terminal.h"
#include "traces/text.h"

namespace ascsim {
namespace {

using Clock = std::chrono::steady_clock;
using How = traces::ProgramEnd::How;

constexpr int kTicksPerSecond = 4;
constexpr std::chrono::seconds kLatestHint{20};
constexpr std::size_t kHandlerStackBytes = 4 << 20;

/// Why the launch has to stop: a signal, or one of these.
std::atomic<int> stop_reason = 0;
constexpr int kIdle = -1;
constexpr int kProgramEnds = -2;

// Of the launch in progress.
std::uint64_t work_at_last_tick = 0;
std::uint32_t idle_ticks = 0;
Clock::time_point began;
Clock::duration next_hint;

/// What the handlers need of a thread.
class HostThread {
 public:
  HostThread() = default;
  HostThread(const HostThread&) = delete;
  HostThread& operator=(const HostThread&) = delete;

  ~HostThread() {
    // The first thread goes on to run the program's destructors, which may launch or crash.
    if (gettid() == getpid()) return;
    if (timer_) timer_delete(*std::exchange(timer_, std::nullopt));
    const stack_t none{nullptr, SS_DISABLE, 0};
    if (stack_ != nullptr && sigaltstack(&none, nullptr) == 0)
      munmap(std::exchange(stack_, nullptr), kHandlerStackBytes);
  }

  /// Reports are written from the handler, which a thread may have reached by overflowing its own stack.
  void give_stack() {
    if (stack_ != nullptr) return;
    stack_ = mmap(nullptr, kHandlerStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const stack_t stack{stack_, 0, kHandlerStackBytes};
    if (stack_ != MAP_FAILED) sigaltstack(&stack, nullptr);
  }

  /// The ticks count this thread's processor time, and go to this thread.
  void set_ticking(bool on) {
    if (on && !timer_) make_timer();
    const timespec period{0, on ? 1'000'000'000 / kTicksPerSecond : 0};
    const itimerspec setting{period, period};
    if (timer_) timer_settime(*timer_, 0, &setting, nullptr);
  }

  void forget_timer() { timer_.reset(); }

 private:
  void make_timer() {
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGVTALRM;
    event._sigev_un._tid = gettid();
    if (timer_t made; timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &made) == 0) timer_ = made;
    // Worker threads often block every signal.
    sigset_t ours;
    sigemptyset(&ours);
    for (const int signal : {SIGVTALRM, SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigaddset(&ours, signal);
    pthread_sigmask(SIG_UNBLOCK, &ours, nullptr);
  }

  void* stack_ = nullptr;
  std::optional<timer_t> timer_;
};

thread_local HostThread this_thread;

void handle(int signal, void (*handler)(int, siginfo_t*, void*), int flags = 0) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | flags;
  sigaction(signal, &action, nullptr);
}

[[noreturn]] void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  for (;;) std::raise(signal);
}

/// A signal can find the allocator locked or an output blocked, and the report would then wait for ever.
void die_if_stuck(int signal) {
  static int cause;
  static std::clock_t used;
  cause = signal;
  used = std::clock();
  handle(
      SIGALRM,
      [](int, siginfo_t*, void*) {
        const std::clock_t now = std::clock();
        if (now - std::exchange(used, now) < CLOCKS_PER_SEC / 200) die_of(cause);
      },
      SA_NODEFER);
  const itimerval period{{10, 0}, {10, 0}};
  setitimer(ITIMER_REAL, &period, nullptr);
}

[[noreturn]] void end_by(int signal, bool crashed) {
  ProgramRun& run = *ProgramRun::current();
  die_if_stuck(signal);
  if (run.finish({How::killed, signal}, crashed)) exit_now(ProgramRun::kErrorStatus);
  if (run.is_first_process()) fcloseall();  // a child's buffers may hold what its parent printed
  die_of(signal);
}

[[noreturn]] void stop_kernel() {
  ProgramRun& run = *ProgramRun::current();
  this_thread.set_ticking(false);
  const int reason = stop_reason;
  Finding finding{.kind = Kind::limit, .site = unwound_site(), .fatal = true};
  if (reason == kIdle) {
    finding.message = fmt::format(
        "the kernel has spun here for {} seconds without issuing an instruction or writing to UB or GM",
        run.options().max_idle_seconds);
    finding.fix = "check the loop's condition; if it does end, raise --max-idle-seconds";
  } else if (reason == kProgramEnds) {
    finding.message = "the kernel was still running here when another thread ended the program";
  } else {
    finding.message = fmt::format("the kernel was interrupted here by {}", traces::signal_name(reason));
  }
  run.simulation().findings().add(std::move(finding));
  if (reason > 0) run.finish({How::killed, reason});
  run.quit();
}

void give_hint() {
  DwarfSourceMap sources;
  const std::vector<Location>& frames = sources.locate(unwound_site());
  traces::say(traces::printable(fmt::format(
      "{}: note: the launch has run for {} seconds, and is now here in block {}; if this loop never ends, "
      "Ctrl-C or --max-cycles stops it with a report\n",
      frames.empty() ? "ascsim" : traces::file_and_line(frames.front()),
      std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - began).count(),
      isa::core().block_index)));
}

/// At a safe point of the kernel.
void answer_request() {
  supervision::stop_request = 0;
  if (stop_reason != 0) stop_kernel();
  give_hint();
}

void on_tick(int /*signal*/, siginfo_t* /*info*/, void* /*context*/) {
  ProgramRun& run = *ProgramRun::current();
  if (!run.in_kernel()) return;
  run.show_life();
  // The library answers a request at its next safe point. Code that never calls it is stopped from here.
  if (stop_reason != 0 && isa::in_kernel()) stop_kernel();
  idle_ticks =
      std::exchange(work_at_last_tick, supervision::work_done) == supervision::work_done ? idle_ticks + 1 : 0;
  if (idle_ticks >= run.options().max_idle_seconds * kTicksPerSecond) request_stop(kIdle);
  if (idle_ticks == 0 && Clock::now() - began >= next_hint) {
    next_hint = 3 * (Clock::now() - began);
    supervision::stop_request = 1;
  }
}

void on_interrupt(int signal, siginfo_t* /*info*/, void* /*context*/) {
  // Whoever read the program's output has had enough. That is no reason to leave its kernels unchecked.
  if (signal == SIGPIPE && traces::drop_closed_outputs()) return;
  ProgramRun& run = *ProgramRun::current();
  if (run.postpones(signal)) return die_if_stuck(signal);
  request_stop(signal);
  if (!run.in_launch()) end_by(signal, false);
}

void on_crash(int signal, siginfo_t* info, void* context) {
  using acl::PinnedMemory;
  if (signal == SIGSEGV &&
      (PinnedMemory::let_through(info->si_addr, context) || open_for_host(info->si_addr)))
    return;
  if (signal == SIGTRAP && PinnedMemory::close_behind(context)) return;
  ProgramRun& run = *ProgramRun::current();
  if (run.is_reporting()) die_of(signal);
  if (!run.in_kernel()) end_by(signal, true);
  this_thread.set_ticking(false);
  die_if_stuck(signal);
  run.simulation().findings().add(
      {.kind = Kind::crash,
       .site = unwound_site(),
       .message = fmt::format("the kernel crashed here: {}", strsignal(signal)),
       .fix = signal == SIGFPE ? "check for a division by zero" : "check its pointers and indices",
       .fatal = true});
  run.quit();
}

}  // namespace

void install_signal_handlers() {
  this_thread.give_stack();
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP})
    handle(signal, on_crash, SA_NODEFER);
  for (const int signal : {SIGINT, SIGTERM}) handle(signal, on_interrupt);
  for (const int signal : {SIGHUP, SIGPIPE, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU}) {
    // One that is ignored, as under nohup, stays so.
    struct sigaction inherited {};
    sigaction(signal, nullptr, &inherited);
    if (inherited.sa_handler == SIG_DFL) handle(signal, on_interrupt);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // the write then fails, with a reason
  handle(SIGVTALRM, on_tick);
  supervision::on_stop_request = answer_request;
}

void request_stop(int signal) {
  int none = 0;
  stop_reason.compare_exchange_strong(none, signal);
  supervision::stop_request = 1;
}

void request_stop() { request_stop(kProgramEnds); }

void obey_late_signal() {
  if (const int reason = stop_reason; reason > 0 && !ProgramRun::current()->postpones(reason))
    end_by(reason, false);
}

void reset_signals_after_fork() {
  this_thread.forget_timer();
  stop_reason = 0;
  supervision::stop_request = 0;
}

Watchdog::Watchdog() {
  idle_ticks = 0;
  began = Clock::now();
  next_hint =
      std::min(kLatestHint, 2 * std::chrono::seconds(ProgramRun::current()->options().max_idle_seconds));
  this_thread.give_stack();
  this_thread.set_ticking(true);
}

Watchdog::~Watchdog() {
  this_thread.set_ticking(false);
  // A request that came too late for this launch is not for the next.
  int idle = kIdle;
  stop_reason.compare_exchange_strong(idle, 0);
  supervision::stop_request = 0;
  if (stop_reason != 0) supervision::stop_request = 1;
}

}  // namespace ascsim

/// Stands in front of the C library's, since only a thread itself can set the stack of its handlers.
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                              void* argument) noexcept {
  static auto* const real = reinterpret_cast<decltype(pthread_create)*>(dlsym(RTLD_NEXT, "pthread_create"));
  if (ascsim::ProgramRun::current() == nullptr) return real(thread, attributes, body, argument);
  using Start = std::pair<decltype(body), void*>;
  const auto begin = [](void* start) {
    const Start own = *std::unique_ptr<Start>(static_cast<Start*>(start));
    ascsim::this_thread.give_stack();
    return own.first(own.second);
  };
  auto* start = new Start(body, argument);
  const int error = real(thread, attributes, begin, start);
  if (error != 0) delete start;
  return error;
}
