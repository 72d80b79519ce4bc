// Leaves a report behind when the program crashes, is interrupted, or spins.
#pragma once

namespace ascsim {

void install_signal_handlers();

/// Asks the launch in progress, on whichever thread, to end the run. Safe in a signal handler.
void request_stop(int signal);
/// The same for a program that is ending for a reason of its own.
void request_stop();
/// Ends the process if a signal asked for that too late for the launch to see it.
void obey_late_signal();

/// In a forked child, which inherits neither timers nor signals.
void reset_signals_after_fork();

/// While one lives, this thread's kernel is stopped if it uses the processor for `max_idle_seconds` without
/// issuing an instruction or writing to memory, and a launch that takes long says where it is.
class Watchdog {
 public:
  Watchdog();
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
};

}  // namespace ascsim
