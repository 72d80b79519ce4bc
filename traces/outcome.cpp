#include "traces/outcome.h"

#include <fmt/core.h>

#include <cstring>

namespace ascsim::traces {

std::string signal_name(int signal) {
  const char* known = sigabbrev_np(signal);
  return known != nullptr ? fmt::format("SIG{}", known) : fmt::format("signal {}", signal);
}

std::string ProgramEnd::phrase() const {
  switch (how) {
    case How::exited: return fmt::format("exited with status {}", number);
    case How::killed: return fmt::format("was killed by {} ({})", signal_name(number), strsignal(number));
    case How::stopped: return "was stopped by ascsim";
    case How::never_ran: break;
  }
  return "never ran";
}

const char* name(ExitCause cause) {
  constexpr const char* kNames[] = {"clean",    "warning", "no-launch",     "failure", "signal",
                                    "mismatch", "usage",   "compile-error", "error"};
  return kNames[static_cast<int>(cause)];
}

int exit_status(ExitCause cause) {
  return cause <= ExitCause::no_launch  ? 0
         : cause <= ExitCause::mismatch ? 1
         : cause < ExitCause::error     ? 2
                                        : 3;
}

}  // namespace ascsim::traces
