// Leaves a report behind however the program exits.
#pragma once

namespace ascsim {

void install_exit_handlers();

/// For a failed assertion of the program's host code.
[[noreturn]] void abort_program();

/// Sends on what the program has printed, and ends the process without its handlers and destructors.
[[noreturn]] void exit_now(int status);

}  // namespace ascsim
