// Leaves a report behind when the program crashes, is interrupted, or spins.
#pragma once

namespace ascsim {

void install_signal_handlers();

/// While one lives, a kernel that uses the processor for `max_idle_seconds` without issuing an instruction
/// or writing to memory is stopped.
class Watchdog {
 public:
  Watchdog();
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
};

}  // namespace ascsim
