// The C library's ways to wait for any child. These come before its own in the link order.
#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "sim/advise/advisor.h"

namespace {

/// A call that does not block may come from a signal handler, where nothing can be judged.
void before_waiting(bool for_any, int options) {
  if (for_any && (options & WNOHANG) == 0) ascsim::advise::Advisor::leave_no_children();
}

// Looked up at the start, which a signal handler could not do.
auto* const real_wait4 = reinterpret_cast<decltype(wait4)*>(dlsym(RTLD_NEXT, "wait4"));
auto* const real_waitid = reinterpret_cast<decltype(waitid)*>(dlsym(RTLD_NEXT, "waitid"));

}  // namespace

extern "C" {

pid_t wait4(pid_t child, int* status, int options, rusage* usage) noexcept {
  before_waiting(child <= 0, options);
  return real_wait4(child, status, options, usage);
}

pid_t wait3(int* status, int options, rusage* usage) noexcept { return wait4(-1, status, options, usage); }
pid_t wait(int* status) { return waitpid(-1, status, 0); }

pid_t waitpid(pid_t child, int* status, int options) {
  before_waiting(child <= 0, options);
  return real_wait4(child, status, options, nullptr);
}

int waitid(idtype_t kind, id_t id, siginfo_t* about, int options) {
  before_waiting(kind == P_ALL || kind == P_PGID, options);
  return real_waitid(kind, id, about, options);
}
}
